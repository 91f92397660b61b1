#include "analysis/diagnostics/copies.h"
#include "analysis/graph/sites.h"

/* A stretch is long from a hundredth of the run, within these bounds. */
#define LEAST_LONG_NS 100000
#define ALWAYS_LONG_NS 1000000
#define MANY_SHORT_SHARE 0.1
#define LEAST_SLOW_CALL_NS 10000
#define MOST_GAPS_JUDGED 24

static const WplAdvice for_computing = {
    .cpp = N_("Queue GPU work before this CPU work, or move it to another thread, so that the two overlap."),
    .python =
        N_("Do this work on the GPU, or once before the loop. If it must stay, queue GPU work before it or "
           "move it to a worker process, so that the two overlap."),
};

static const WplAdvice for_round_trip = {
    .cpp = N_("Do this work in a kernel, and the copies go with it."),
    .python = N_("Do this work on the GPU, and the copies go with it."),
    .pytorch =
        N_("Do this work with torch operations on the GPU in place of NumPy, and the copies go with it."),
    .jax = N_("Do this work with jax.numpy inside the jitted function, and the copies go with it."),
    .cupy = N_("Do this work with CuPy or cupyx.scipy in place of NumPy, and the copies go with it."),
};

static int64_t least_long(const WplEvidence *evidence) {
  return CLAMP(evidence->basis / 100, LEAST_LONG_NS, ALWAYS_LONG_NS);
}

/* Many short stretches of one kind matter as much as a long one. */
static gboolean adds_up(const WplEvidence *evidence, double time) {
  return wpl_share(wpl_round(time), evidence->basis) >= MANY_SHORT_SHARE;
}

static void explain_stretches(const WplEvidence *evidence, WplFindingDraft *draft, double idle, double count,
                              int64_t longest) {
  if (wpl_round_count(count) == 1)
    wpl_finding_explain(draft, _("This is one unbroken stretch."));
  else if (wpl_graph_count_steps(evidence->graph) > 1)
    wpl_finding_explain(draft, _("There are %s such stretches in a step."),
                        wpl_format_count(wpl_round(count)).text);
  else if ((double)longest > idle) /* which is the mean of several GPUs then */
    wpl_finding_explain(draft, _("There are %s such stretches."), wpl_format_count(wpl_round(count)).text);
  else
    wpl_finding_explain(draft, _("There are %s such stretches, the longest of %s."),
                        wpl_format_count(wpl_round(count)).text, wpl_format_time(longest).text);
}

static void set_message(const WplEvidence *evidence, WplFindingDraft *draft, double idle) {
  draft->finding.message = g_strdup_printf(
      _("The GPU is idle for %s, %s of the run, while the CPU is in %s."), wpl_format_mean_time(idle).text,
      wpl_format_share(evidence, idle).text, draft->finding.subject);
}

static void suggest(const WplEvidence *evidence, WplFindingDraft *draft, WplCpuUse use) {
  switch (use) {
  case WPL_USE_GARBAGE_COLLECTION:
    wpl_finding_suggest(draft, _("Call gc.freeze() after the set-up, or gc.disable() and then gc.collect() "
                                 "only every so many steps."));
    break;
  case WPL_USE_IMPORTING:
    wpl_finding_suggest(draft, _("Import the modules once, at the top of the program."));
    break;
  case WPL_USE_GIL:
    wpl_finding_suggest(draft, _("Move the Python work of the other threads into processes of their own."));
    break;
  case WPL_USE_DRIVER:
    wpl_finding_suggest(draft, _("Make this call once at the start, or while the GPU has work queued."));
    break;
  case WPL_USE_SLEEP:
    wpl_finding_suggest(draft, _("Take the sleep out, or queue GPU work before it."));
    break;
  case WPL_USE_IO:
    wpl_finding_suggest(draft, _("Do this less often, or on another thread while the GPU works."));
    break;
  case WPL_USE_LOCK:
    wpl_finding_suggest(draft, _("Speed up the work that it waits for, or queue GPU work before the wait."));
    break;
  default: wpl_finding_advise(draft, evidence, &for_computing); break;
  }
}

/* Adds the removal of the copies that bring the work its data and take it back, if there are both. */
static gboolean remove_round_trips(const WplEvidence *evidence, const WplCpuWork *work, WplEdit *edit,
                                   WplFindingDraft *draft) {
  g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(WplOccurrence));
  double all = 0, in_trips = 0;
  for (guint i = 0; work->use == WPL_USE_COMPUTING && i < work->parts->len; i++) {
    const WplPausePart *part = &g_array_index(work->parts, WplPausePart, i);
    double time = part->fraction *
                  (double)(evidence->tasks[part->pause.last].end - evidence->tasks[part->pause.first].start);
    all += time;
    guint before = copies->len;
    wpl_find_copies_next_to(evidence, part->pause.first, part->pause.last, WPL_COPY_DEVICE_TO_HOST, copies);
    guint with_downloads = copies->len;
    wpl_find_copies_next_to(evidence, part->pause.first, part->pause.last, WPL_COPY_HOST_TO_DEVICE, copies);
    if (part->fraction < 0.5 || with_downloads == before || copies->len == with_downloads)
      g_array_set_size(copies, before);
    else
      in_trips += time;
  }
  if (2 * in_trips < all)
    return FALSE;
  for (guint i = 0; i < copies->len; i++) {
    wpl_edit_remove_occurrence(edit, evidence->graph, &g_array_index(copies, WplOccurrence, i));
    g_array_append_val(draft->about, g_array_index(copies, WplOccurrence, i).work);
  }
  return copies->len > 0;
}

/* No function or line of the user's is known to be at work. */
static char *describe_unnamed(const WplEvidence *evidence, WplFindingDraft *draft, const WplCpuWork *work,
                              double idle) {
  WplQuantity time = wpl_format_mean_time(idle), share = wpl_format_share(evidence, idle);
  g_autofree char *next = wpl_line_name(evidence, wpl_graph_user_site(evidence->graph, work->shown_task));
  if (next != NULL)
    return g_strdup_printf(
        _("The GPU is idle for %s, %s of the run, while the CPU runs the code that leads up to %s."),
        time.text, share.text, next);
  WplId before =
      work->shown.call_before != 0 ? wpl_graph_user_site(evidence->graph, work->shown.call_before) : 0;
  g_autofree char *last = wpl_line_name(evidence, before);
  if (last != NULL) {
    draft->finding.site = before;
    return g_strdup_printf(
        _("The GPU is idle for %s, %s of the run, while the CPU runs the code that follows %s."), time.text,
        share.text, last);
  }
  if (work->stack != 0)
    return g_strdup_printf(_("The GPU is idle for %s, %s of the run, while the CPU runs a library's code."),
                           time.text, share.text);
  wpl_finding_suggest(draft, _("To see what the CPU does here, record with stacks, or add NVTX ranges."));
  return g_strdup_printf(
      _("The GPU is idle for %s, %s of the run, while the CPU runs code that is not marked."), time.text,
      share.text);
}

static const char *title_of(WplCpuUse use) {
  switch (use) {
  case WPL_USE_COMPILING: return _("GPU is idle while code is compiled");
  case WPL_USE_IMPORTING: return _("GPU is idle during imports");
  case WPL_USE_GARBAGE_COLLECTION: return _("GPU is idle during garbage collection");
  case WPL_USE_GIL: return _("GPU is idle while its thread waits for the GIL");
  case WPL_USE_SLEEP: return _("GPU is idle while the CPU sleeps");
  case WPL_USE_IO: return _("GPU is idle during input and output");
  case WPL_USE_LOCK: return _("GPU is idle while the CPU waits for another thread");
  default: return NULL;
  }
}

static void judge_cpu_work(const WplEvidence *evidence, const WplCpuWork *work, GPtrArray *drafts) {
  g_autofree char *name = wpl_cpu_work_name(evidence, work);
  WplFindingDraft *draft = wpl_finding_add(drafts, evidence, name != NULL ? name : _("CPU code"), 0);
  wpl_finding_cover_cpu_work(draft, evidence, work);
  WplEdit *edit = wpl_edit_new();
  wpl_edit_remove_cpu_work(edit, work, 0);

  /* Off the critical path, the thread only waits while another holds the GPU up. */
  double idle = wpl_idle_time_of(evidence, MIN(work->idle, work->on_path), wpl_saving_of(evidence, edit));
  gboolean is_round_trip = remove_round_trips(evidence, work, edit, draft);
  wpl_finding_set_fix(draft, evidence, edit);

  draft->is_whole_function = work->use == WPL_USE_COMPUTING && work->line != 0;
  draft->removes_cpu_work = work->use == WPL_USE_COMPUTING;
  draft->finding.title = g_strdup(title_of(work->use));
  if (wpl_use_explanation(work->use) != NULL)
    wpl_finding_explain(draft, "%s", wpl_use_explanation(work->use));
  explain_stretches(evidence, draft, idle, work->count, work->longest);
  g_autofree char *other =
      work->use == WPL_USE_GIL || work->use == WPL_USE_LOCK
          ? wpl_line_name(evidence, wpl_cpu_work_line_elsewhere(evidence->graph, work, evidence->cancellable))
          : NULL;
  if (other != NULL)
    wpl_finding_explain(draft, _("Meanwhile, another thread or process is mostly at %s."), other);
  if (is_round_trip) {
    draft->specificity = 45;
    wpl_finding_explain(draft,
                        _("Data comes from the GPU just before it and goes back just after it, and the "
                          "saving includes those copies."));
    wpl_finding_advise(draft, evidence, &for_round_trip);
  } else {
    suggest(evidence, draft, work->use);
  }
  if (name != NULL)
    set_message(evidence, draft, idle);
  else
    draft->finding.message = describe_unnamed(evidence, draft, work, idle);
}

static gboolean is_long_call(const WplEvidence *evidence, const WplActivity *activity) {
  return activity->key.call != 0 && wpl_label(evidence, activity->key.call)->kind != WPL_KIND_CALL_WAIT &&
         !wpl_is_host_copy(evidence, activity) && activity->cost.call_time >= (double)least_long(evidence) &&
         activity->cost.on_path > 0;
}

static void judge_call(const WplEvidence *evidence, const WplActivity *activity, GPtrArray *drafts) {
  g_autoptr(WplEdit) edit = wpl_edit_new();
  double idle = 0, count = 0;
  WplTaskId shown = 0;
  gboolean all_count = wpl_label(evidence, activity->key.call)->kind == WPL_KIND_CALL_OTHER &&
                       adds_up(evidence, activity->cost.on_path) &&
                       activity->quickest_call >= LEAST_SLOW_CALL_NS;
  for (guint i = 0; i < activity->occurrences->len; i++) {
    const WplOccurrence *occurrence = wpl_activity_occurrence(activity, i);
    WplTaskId id = occurrence->wait != 0 ? occurrence->wait : occurrence->call;
    const WplTask *task = &evidence->tasks[id];
    if ((wpl_task_duration(task) - task->startup - task->tracing < least_long(evidence) && !all_count) ||
        evidence->tasks[occurrence->call].n_work > 1)
      continue;
    wpl_edit_change(edit, id, 0, 0);
    idle += wpl_measures_idle_time(evidence->measures, id);
    count += wpl_measures_share(evidence->measures, id);
    shown = wpl_measures_shows_better(evidence->measures, id, shown) ? id : shown;
  }
  if (idle == 0)
    return;
  WplFindingDraft *draft =
      wpl_finding_add(drafts, evidence, wpl_label(evidence, activity->key.call)->name, shown);
  wpl_finding_cover_activity(draft, evidence, activity);
  wpl_finding_set_fix(draft, evidence, g_steal_pointer(&edit));
  set_message(evidence, draft, wpl_idle_time_of(evidence, idle, draft->finding.saving));
  explain_stretches(evidence, draft, idle, count, wpl_task_duration(&evidence->tasks[shown]));
  wpl_finding_suggest(draft, _("Make this call once at the start, or while the GPU has work queued."));
}

/* Work that had been launched, had nothing before it, and did not start. */
static void judge_delays(const WplEvidence *evidence, GPtrArray *drafts) {
  g_autoptr(WplEdit) edit = wpl_edit_new();
  guint n_pieces;
  const WplPathPiece *pieces = wpl_path_pieces(evidence->path, &n_pieces), *longest = NULL;
  double idle = 0, count = 0;
  for (guint i = 0; i < n_pieces; i++) {
    const WplPathPiece *piece = &pieces[i];
    const WplTask *task = &evidence->tasks[piece->task];
    int64_t length = wpl_range_duration(piece->part);
    if (!piece->is_lag || task->type != WPL_TASK_WORK || task->call == 0 || length < least_long(evidence) ||
        wpl_label(evidence, task->label)->kind == WPL_KIND_COPY ||
        !wpl_measures_gpu_is_idle_at(evidence->measures, piece->part.start + length / 2))
      continue;
    wpl_edit_change(edit, piece->task, 1, WPL_EDIT_NO_DELAY);
    idle += (double)length * wpl_measures_weight(evidence->measures, piece->task);
    count += wpl_measures_share(evidence->measures, piece->task);
    longest = longest == NULL || length > wpl_range_duration(longest->part) ? piece : longest;
  }
  if (longest == NULL)
    return;
  WplFindingDraft *draft = wpl_finding_add(drafts, evidence, _("Launch latency"), longest->task);
  draft->finding.gap = longest->part;
  wpl_finding_set_fix(draft, evidence, g_steal_pointer(&edit));
  draft->finding.message =
      g_strdup_printf(_("The GPU is idle for %s, %s of the run, although work has been launched."),
                      wpl_format_mean_time(idle).text, wpl_format_share(evidence, idle).text);
  explain_stretches(evidence, draft, idle, count, wpl_range_duration(longest->part));
  wpl_finding_suggest(draft, _("Check whether another process shares the GPU, or the stream waits for an "
                               "event or a host function."));
}

static void check(const WplEvidence *evidence, GPtrArray *drafts) {
  if (!wpl_has_gpu_work(evidence))
    return;
  for (guint i = 0, n_judged = 0; i < evidence->cpu_work->len && n_judged < MOST_GAPS_JUDGED; i++) {
    const WplCpuWork *work = evidence->cpu_work->pdata[i];
    if (work->starts_up || work->on_path == 0 ||
        (work->longest < least_long(evidence) && !adds_up(evidence, work->idle)))
      continue;
    judge_cpu_work(evidence, work, drafts);
    n_judged++;
  }
  guint first = drafts->len;
  for (guint i = 0; i < evidence->activities->len && drafts->len < first + MOST_GAPS_JUDGED; i++) {
    if (is_long_call(evidence, evidence->activities->pdata[i]))
      judge_call(evidence, evidence->activities->pdata[i], drafts);
  }
  judge_delays(evidence, drafts);
}

const WplRule wpl_rule_gpu_gap = {"gpu-gap", N_("GPU is idle for long stretches"), check,
                                  .needs_all_work = TRUE};
