#include "analysis/diagnostics/rule.h"

#include "base/compare.h"

static int compare_gaps(gconstpointer left, gconstpointer right) {
  const WplGaps *a = *(WplGaps *const *)left, *b = *(WplGaps *const *)right;
  if (a->queued != b->queued)
    return a->queued - b->queued;
  if (a->culprit != b->culprit)
    return a->culprit < b->culprit ? -1 : 1;
  return WPL_COMPARE(a->event.start, b->event.start);
}

/* The time of reported CPU loops that lie in or around the culprit. */
static int64_t in_reported_loops(const GPtrArray *loops, const WplGaps *gaps) {
  WplRange span = {gaps->starts.start, MAX(gaps->starts.end, gaps->event.end)};
  int64_t time = 0;
  for (guint i = 0; i < loops->len; i++) {
    const WplCpuLoop *loop = loops->pdata[i];
    if (loop->label == gaps->culprit || wpl_range_overlap(wpl_event_range(&loop->longest), span) > 0)
      time += loop->idle;
  }
  return time;
}

static void describe(const WplDiagnosis *diagnosis, WplFinding *finding, const WplGaps *gaps) {
  WplQuantity time = wpl_format_time(gaps->idle), share = wpl_format_share(diagnosis, gaps->idle);
  if (gaps->queued)
    finding->message = g_strdup_printf(
        _("The GPU is idle for %s, %s of the run, although work has been launched."), time.text, share.text);
  else if (gaps->culprit != 0)
    finding->message = g_strdup_printf(_("The GPU is idle for %s, %s of the run, while the CPU is in %s."),
                                       time.text, share.text, finding->subject);
  else
    finding->message = g_strdup_printf(
        _("The GPU is idle for %s, %s of the run, while the CPU runs code that is not marked."), time.text,
        share.text);
  if (gaps->count == 1)
    wpl_finding_explain(finding, _("This is one unbroken stretch."));
  else
    wpl_finding_explain(finding, _("There are %s such stretches, the longest of %s."),
                        wpl_format_count(gaps->count).text, wpl_format_time(gaps->longest).text);

  if (gaps->queued) {
    wpl_finding_suggest(finding, _("Check whether another process shares the GPU, or the stream waits for an "
                                   "event or a host function."));
    return;
  }
  if (gaps->culprit != 0 && wpl_kind_is(wpl_label(diagnosis, gaps->culprit)->kind, WPL_KINDS_CALLS)) {
    wpl_finding_suggest(finding, _("Make this call once at the start, or while the GPU has work queued."));
    return;
  }
  wpl_finding_suggest(
      finding,
      _("Queue GPU work before this CPU work, or move it to another thread, so that the two overlap."));
  if (gaps->culprit == 0)
    wpl_finding_suggest(finding,
                        _("To see what the CPU does here, build with “warpline cc” or add NVTX ranges."));
}

static void judge(WplDiagnosis *diagnosis, const GPtrArray *loops, WplGaps *const *gaps, guint count) {
  WplGaps sum = {.culprit = gaps[0]->culprit, .queued = gaps[0]->queued};
  for (guint i = 0; i < count; i++) {
    const WplGaps *some = gaps[i];
    int64_t explained = some->partly != NULL && some->partly->reported ? some->accounted : 0;
    if (explained > some->idle / 2)
      continue;
    sum.count += some->count;
    sum.idle += some->idle - explained;
    wpl_range_include(&sum.starts, some->starts.start);
    wpl_range_include(&sum.starts, some->starts.end - 1);
    if (some->longest > sum.longest) {
      sum.longest = some->longest;
      sum.event = some->event;
    }
  }
  int64_t in_loops = sum.culprit != 0 ? in_reported_loops(loops, &sum) : 0;
  if (sum.count == 0 || in_loops > sum.idle / 2)
    return;

  g_autofree char *name = sum.culprit != 0 ? wpl_label_short_name(diagnosis, sum.culprit)
                                           : g_strdup(sum.queued ? _("Launch latency") : _("CPU code"));
  WplFinding *finding = wpl_finding_add(diagnosis, name, sum.idle, &sum.event);
  wpl_finding_flag(diagnosis, finding, sum.culprit, sum.starts);
  describe(diagnosis, finding, &sum);
}

static void check(WplDiagnosis *diagnosis) {
  if (diagnosis->evidence->n_work == 0)
    return;
  GHashTableIter items;
  gpointer item;
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for (g_hash_table_iter_init(&items, diagnosis->evidence->cpu_loops);
       g_hash_table_iter_next(&items, NULL, &item);) {
    if (((WplCpuLoop *)item)->reported)
      g_ptr_array_add(loops, item);
  }
  g_autoptr(GPtrArray) all = g_ptr_array_new();
  for (g_hash_table_iter_init(&items, diagnosis->evidence->gaps);
       g_hash_table_iter_next(&items, &item, NULL);)
    g_ptr_array_add(all, item);
  g_ptr_array_sort(all, compare_gaps);

  WplGaps *const *gaps = (WplGaps *const *)all->pdata;
  for (guint first = 0, end = 0; first < all->len; first = end) {
    while (end < all->len && gaps[end]->culprit == gaps[first]->culprit &&
           gaps[end]->queued == gaps[first]->queued)
      end++;
    judge(diagnosis, loops, &gaps[first], end - first);
  }
}

const WplRule wpl_rule_gpu_gap = {"gpu-gap", N_("GPU is idle for long stretches"), check};
