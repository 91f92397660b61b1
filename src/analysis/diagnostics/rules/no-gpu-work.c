#include "analysis/diagnostics/rule.h"

static void check(WplDiagnosis *diagnosis) {
  const WplFocus *focus = diagnosis->focus;
  const WplInfo *info = wpl_session_info(diagnosis->session);
  gboolean whole_session = focus->range.start <= 0 && focus->range.end >= info->duration;
  if (diagnosis->evidence->n_work > 0 || (focus->run == 0 && !whole_session) || info->n_events == 0)
    return;

  const WplEvent *scope = &diagnosis->evidence->longest_scope;
  g_autofree char *name =
      scope->lane != 0 ? wpl_label_short_name(diagnosis, scope->label) : g_strdup(info->title);
  WplFinding *finding = wpl_finding_add(diagnosis, name, WPL_NO_ESTIMATE, scope);

  finding->message = g_strdup_printf(_("No kernel, copy or memset was recorded in this run of %s."),
                                     wpl_format_time(wpl_range_duration(focus->range)).text);
  wpl_finding_explain(finding, _("Either all its work is done on the CPU, or its launches failed, or GPU "
                                 "activity was not being recorded."));
  wpl_finding_suggest(finding, _("Check what the CUDA calls return, and that the program takes its GPU path. "
                                 "Then move its longest loops into kernels."));
}

const WplRule wpl_rule_no_gpu_work = {"no-gpu-work", N_("Run does nothing on the GPU"), check};
