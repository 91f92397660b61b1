#include "analysis/diagnostics/cpu-loops.h"

#include "base/language.h"

static void explain_dependency(WplFinding *finding, const WplSite *site) {
  switch (site->dependency) {
  case WPL_DEPENDENCY_NONE:
    wpl_finding_explain(finding, _("Its iterations look independent of each other."));
    wpl_finding_suggest(finding, _("Make it a kernel, with one thread for each iteration."));
    return;
  case WPL_DEPENDENCY_SCATTER:
    wpl_finding_explain(
        finding, _("Iterations may write the same element of %s, so they cannot simply run in parallel."),
        site->variable);
    wpl_finding_suggest(finding,
                        _("Make it a kernel that updates %s with an atomic operation, such as atomicAdd."),
                        site->variable);
    return;
  case WPL_DEPENDENCY_REDUCTION:
    wpl_finding_explain(finding, _("Every iteration accumulates into %s: it is a reduction."),
                        site->variable);
    wpl_finding_suggest(
        finding,
        _("Compute %s with a parallel reduction on the GPU, such as cub::DeviceReduce or thrust::reduce."),
        site->variable);
    return;
  case WPL_DEPENDENCY_RECURRENCE:
    wpl_finding_explain(
        finding, _("Each iteration needs the value of %s that an earlier one left: it is a recurrence."),
        site->variable);
    wpl_finding_suggest(finding,
                        _("If it is a running sum or product, use a parallel scan such as cub::DeviceScan. "
                          "Otherwise launch other GPU work before it, so that the two overlap."));
    return;
  case WPL_DEPENDENCY_UNKNOWN: {
    g_autofree char *reason = wpl_translate_stored(site->reason);
    wpl_finding_explain(finding, _("Whether its iterations are independent cannot be told: %s."), reason);
    break;
  }
  default:
    wpl_finding_explain(
        finding,
        _("Whether its iterations are independent cannot be told, since its source was not analysed."));
    break;
  }
  wpl_finding_suggest(finding, _("If they are independent, make it a kernel. Otherwise launch other GPU work "
                                 "before it, so that the two overlap."));
}

static void report(WplDiagnosis *diagnosis, WplCpuLoop *loop) {
  /* Once the loop is a kernel, its data need not come to the host and go back. */
  int64_t copying = wpl_copies_next_to(diagnosis, loop, WPL_COPY_DEVICE_TO_HOST).time +
                    wpl_copies_next_to(diagnosis, loop, WPL_COPY_HOST_TO_DEVICE).time;
  const WplLabel *label = wpl_label(diagnosis, loop->label);
  WplFinding *finding = wpl_finding_add(diagnosis, label->name, loop->idle + copying, &loop->longest);
  wpl_finding_flag(diagnosis, finding, loop->label, loop->starts);
  loop->reported = TRUE;

  finding->message =
      g_strdup_printf(_("%s runs on the CPU for %s, %s of the run, while the GPU is idle."), label->name,
                      wpl_format_time(loop->idle).text, wpl_format_share(diagnosis, loop->idle).text);
  explain_dependency(finding, wpl_session_site(diagnosis->session, label->site));
  if (loop->iterations > 0)
    wpl_finding_explain(finding,
                        ngettext("It made %s iteration.", "It made %s iterations.", loop->iterations),
                        wpl_format_count(loop->iterations).text);
  if (copying > 0)
    wpl_finding_explain(finding,
                        _("The saving includes %s for the copies next to it, which a kernel might not need."),
                        wpl_format_time(copying).text);
}

static void check(WplDiagnosis *diagnosis) {
  g_autoptr(GPtrArray) loops = wpl_long_cpu_loops(diagnosis);
  for (guint i = 0; i < loops->len; i++)
    report(diagnosis, loops->pdata[i]);
}

const WplRule wpl_rule_long_cpu_loop = {"long-cpu-loop", N_("Long CPU loop leaves the GPU idle"), check};
