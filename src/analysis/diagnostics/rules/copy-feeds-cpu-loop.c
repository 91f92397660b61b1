#include "analysis/diagnostics/cpu-loops.h"

/* The same copies in a loop around this one are no second finding. */
static void claim(WplDiagnosis *diagnosis, const WplLoopCopies *copies) {
  for (guint i = 0; i < diagnosis->evidence->activities->len; i++) {
    WplActivity *activity = diagnosis->evidence->activities->pdata[i];
    if (activity->key.work == copies->longest.label && activity->all.count <= copies->count &&
        wpl_range_overlap(activity->starts, copies->starts) > 0)
      activity->reported = activity->claimed = TRUE;
  }
}

static void report(WplDiagnosis *diagnosis, const WplCpuLoop *loop) {
  WplLoopCopies copies = wpl_copies_next_to(diagnosis, loop, WPL_COPY_DEVICE_TO_HOST);
  if (copies.count == 0)
    return;
  const char *name = wpl_label(diagnosis, loop->label)->name;
  WplFinding *finding = wpl_finding_add(diagnosis, name, copies.time, &copies.longest);
  wpl_finding_flag(diagnosis, finding, copies.longest.label, copies.starts);
  claim(diagnosis, &copies);

  finding->message =
      g_strdup_printf(_("Copying %s from the GPU just as %s starts on the CPU takes %s."),
                      wpl_format_bytes(copies.bytes).text, name, wpl_format_time(copies.time).text);
  wpl_finding_explain(
      finding,
      _("The loop probably reads this data, so the copy is part of the price of running it on the CPU."));
  wpl_finding_suggest(finding, _("Move the loop to the GPU, and the copy goes with it. If the loop must "
                                 "stay, copy only what it reads."));
}

static void check(WplDiagnosis *diagnosis) {
  g_autoptr(GPtrArray) loops = wpl_long_cpu_loops(diagnosis);
  for (guint i = 0; i < loops->len; i++)
    report(diagnosis, loops->pdata[i]);
}

const WplRule wpl_rule_copy_feeds_cpu_loop = {"copy-feeds-cpu-loop", N_("Copy from the GPU feeds a CPU loop"),
                                              check};
