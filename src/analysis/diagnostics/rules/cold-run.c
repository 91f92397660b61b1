#include "analysis/diagnostics/rule.h"
#include "analysis/summary.h"
#include "code/names.h"

#define MOST_WARM_RUNS_READ 16

/* The shortest like run that has no start-up, or 0. */
static int64_t shortest_warm_run(const WplDiagnosis *diagnosis) {
  g_autoptr(GArray) like = wpl_like_runs(diagnosis, MOST_WARM_RUNS_READ);
  int64_t shortest = 0;
  for (guint i = 0; i < like->len; i++) {
    WplFocus focus = wpl_runs_focus(diagnosis->runs, g_array_index(like, guint, i));
    WplSummary run = wpl_summary_of(diagnosis->session, focus.range);
    if (run.startup == 0 && (shortest == 0 || run.duration < shortest))
      shortest = run.duration;
  }
  return shortest;
}

static void check(WplDiagnosis *diagnosis) {
  const WplEvent *longest = &diagnosis->evidence->longest_startup;
  int64_t startup = diagnosis->evidence->startup;
  if (startup == 0 || longest->lane == 0)
    return;
  /* A first run also touches memory and sets libraries up. A warm run shows how much that adds. */
  int64_t duration = wpl_range_duration(diagnosis->focus->range), warm = shortest_warm_run(diagnosis);
  int64_t saving = startup + diagnosis->evidence->around_startup;
  if (warm != 0)
    saving = CLAMP(duration - warm, startup, saving + startup);

  const char *name = wpl_name_translate(wpl_label(diagnosis, longest->label)->name);
  WplFinding *finding = wpl_finding_add(diagnosis, name, saving, longest);
  /* This is the one saving that comes out of the start-up, and not out of the rest. */
  finding->saving = MIN(saving, duration);
  finding->minor = wpl_share(saving, duration) < WPL_MINOR_SHARE;
  wpl_finding_flag(diagnosis, finding, longest->label, diagnosis->focus->range);
  finding->message =
      g_strdup_printf(_("Starting CUDA and loading code takes %s, %s of the run."),
                      wpl_format_time(startup).text, wpl_format_percent(wpl_share(startup, duration)).text);
  wpl_finding_explain(
      finding,
      _("The longest step is %s, at %s. A process pays for this once, so the other findings leave it out."),
      name, wpl_format_time(wpl_event_duration(longest)).text);
  if (wpl_label(diagnosis, longest->label)->kind == WPL_KIND_CALL_LAUNCH)
    wpl_finding_explain(finding,
                        _("That is the first launch of a kernel, and so slow that it must have loaded it."));
  if (warm != 0) {
    wpl_finding_explain(finding, _("A run without start-up takes %s."), wpl_format_time(warm).text);
    wpl_finding_suggest(
        finding, _("Look at a later run. If the first must be quick too, call the code once beforehand."));
  } else {
    wpl_finding_suggest(finding,
                        _("Call the entry point twice, name it with --entry, and look at the second run."));
  }
}

const WplRule wpl_rule_cold_run = {"cold-run", N_("Run includes start-up"), check};
