#include "analysis/diagnostics/copies.h"

static void check(WplDiagnosis *diagnosis) {
  WplCost cost;
  WplFinding *finding = wpl_report_copies_of_every_run(diagnosis, WPL_COPY_HOST_TO_DEVICE, &cost);
  if (finding == NULL)
    return;
  finding->message =
      g_strdup_printf(_("The run starts by copying %s to the GPU, which takes %s."),
                      wpl_format_bytes(cost.bytes).text, wpl_format_time(finding->saving).text);
  wpl_finding_explain(
      finding,
      _("The run next to it starts the same way. No kernel is launched until the input has been sent."));
  wpl_finding_suggest(finding, _("If the input does not change, or was made on the GPU, keep it there and "
                                 "pass a device pointer (in MATLAB, a gpuArray). If it is new each time, "
                                 "upload it on another stream while the run before is still working."));
}

const WplRule wpl_rule_input_copied_every_run = {"input-copied-every-run",
                                                 N_("Input is copied to the GPU in every run"), check};
