#include "analysis/diagnostics/copies.h"

static void check(WplDiagnosis *diagnosis) {
  WplCost cost;
  WplFinding *finding = wpl_report_copies_of_every_run(diagnosis, WPL_COPY_DEVICE_TO_HOST, &cost);
  if (finding == NULL)
    return;
  finding->message =
      g_strdup_printf(_("The run ends by copying %s from the GPU, which takes %s."),
                      wpl_format_bytes(cost.bytes).text, wpl_format_time(finding->saving).text);
  wpl_finding_explain(finding,
                      _("The run next to it ends the same way, with a download after its last kernel."));
  wpl_finding_suggest(finding,
                      _("If the next step could use the result on the GPU, leave it there (in MATLAB, return "
                        "a gpuArray). Otherwise download it on another stream while the next run works."));
}

const WplRule wpl_rule_output_copied_every_run = {"output-copied-every-run",
                                                  N_("Output is copied from the GPU in every run"), check};
