#include "analysis/graph/path.h"

#include "analysis/graph/sites.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "base/units.h"
#include "code/names.h"

#include <glib/gi18n.h>
#include <math.h>

/* A second name is worth giving if it has this share of the first one's time. */
#define COMPARABLE_SHARE 0.4
/* A longer pause before a kernel is no part of running it. */
#define MOST_KERNEL_LAG_NS 20000
#define MOST_NAME_CHARACTERS 60

struct WplPath {
  WplGraph *graph;
  GArray *pieces, *items;
  GHashTable *times; /* a set of Time */
  int64_t bounds[WPL_N_BOUNDS], total;
};

/* Of the labels with one kind and name. */
typedef struct {
  WplKind kind;
  const char *name;
  int64_t inside;
  guint item;   /* 1 + its index, or 0 */
  int64_t most; /* own time of the item's label */
} Time;

/* What is added up for each label. */
typedef struct {
  double own, inside;
  WplTaskId longest;
  WplBound bound;
} Sum;

const char *wpl_bound_key(WplBound bound) {
  static const char *const keys[WPL_N_BOUNDS] = {"kernels",       "launching",   "cpu_code", "copies",
                                                 "communication", "other_calls", "startup"};
  return keys[bound];
}

static void add_piece(WplPath *path, WplTaskId id, WplRange part, gboolean is_lag) {
  const WplTask *task = &wpl_graph_tasks(path->graph)->tasks[id];
  if (part.end > part.start)
    g_array_append_vals(path->pieces,
                        &(WplPathPiece){part, id, task->type == WPL_TASK_WORK ? 0 : task->owner, is_lag}, 1);
}

/* Adds the pieces from the last to the first. */
static void trace_back(WplPath *path, const WplReplay *replay, const WplStretch *stretch) {
  int64_t first = stretch->focus.range.start, until = wpl_replay_range(replay, stretch->last_task).end;
  for (WplTaskId id = stretch->last_task; until > first;) {
    /* The path goes on at the rank that a collective waited for. */
    int64_t end = wpl_replay_range(replay, id).end;
    id = wpl_replay_awaited_part(replay, id);
    WplRange range = {wpl_replay_range(replay, id).start, end};
    add_piece(path, id, (WplRange){MAX(range.start, first), MIN(range.end, until)}, FALSE);
    until = MIN(until, range.start);
    const WplLink *link = wpl_replay_holding_link(replay, id);
    int64_t ready = link != NULL ? MAX(first, wpl_replay_range(replay, link->from).end) : first;
    add_piece(path, id, (WplRange){ready, until}, TRUE);
    until = MIN(until, ready);
    id = link != NULL ? link->from : 0;
  }
}

static WplBound bound_of_label(const WplLabel *label) {
  if ((label->flags & WPL_LABEL_COMMUNICATION) != 0)
    return WPL_BOUND_COMMUNICATION;
  switch (label->kind) {
  case WPL_KIND_COPY:
  case WPL_KIND_CALL_COPY: return WPL_BOUND_COPIES;
  case WPL_KIND_CALL_LAUNCH: return WPL_BOUND_LAUNCHING;
  default: return wpl_kind_is(label->kind, WPL_KINDS_GPU) ? WPL_BOUND_KERNELS : WPL_BOUND_OTHER_CALLS;
  }
}

static WplBound bound_of(const WplPath *path, const WplReplay *replay, const WplPathPiece *piece) {
  const WplTasks *tasks = wpl_graph_tasks(path->graph);
  const WplTask *task = &tasks->tasks[piece->task];
  if (task->type == WPL_TASK_WAIT && (task->flags & WPL_TASK_UNTIMED) != 0)
    return WPL_BOUND_KERNELS;
  if (task->label == 0)
    return (task->flags & WPL_TASK_DISPATCH) != 0 ? WPL_BOUND_LAUNCHING : WPL_BOUND_CPU_CODE;
  WplBound bound = bound_of_label(wpl_session_label(wpl_graph_session(path->graph), task->label));
  const WplLink *link = wpl_replay_holding_link(replay, piece->task);
  return piece->is_lag && bound == WPL_BOUND_KERNELS && link != NULL &&
                 (link->kind == WPL_LINK_LAUNCH || link->lag > MOST_KERNEL_LAG_NS)
             ? WPL_BOUND_LAUNCHING
             : bound;
}

static guint hash_time(gconstpointer key) {
  const Time *time = key;
  return g_direct_hash(time->name) + time->kind;
}

static gboolean times_equal(gconstpointer left, gconstpointer right) {
  const Time *a = left, *b = right;
  return a->kind == b->kind && a->name == b->name;
}

static void add_label(WplPath *path, WplId id, const Sum *sum) {
  const WplLabel *label = wpl_session_label(wpl_graph_session(path->graph), id);
  Time key = {label->kind, label->name}, *time = g_hash_table_lookup(path->times, &key);
  if (time == NULL)
    g_hash_table_add(path->times, time = g_memdup2(&key, sizeof key));
  time->inside += llround(sum->inside);
  int64_t own = llround(sum->own);
  if (own == 0)
    return;
  if (time->item == 0) {
    g_array_append_vals(path->items, &(WplPathItem){wpl_kind_key(label->kind), label->name}, 1);
    time->item = path->items->len;
  }
  WplPathItem *item = &g_array_index(path->items, WplPathItem, time->item - 1);
  item->total += own;
  if (own > time->most) {
    time->most = own;
    item->label = id;
    item->bound = sum->bound;
    item->site = wpl_graph_own_site(path->graph, id, sum->longest);
  }
}

static int compare_items(gconstpointer left, gconstpointer right) {
  return WPL_COMPARE(((const WplPathItem *)right)->total, ((const WplPathItem *)left)->total);
}

static void add_to(Sum *sum, const WplTasks *tasks, WplTaskId task, double time, WplBound bound) {
  sum->own += time;
  if (sum->longest == 0 ||
      wpl_task_duration(&tasks->tasks[task]) > wpl_task_duration(&tasks->tasks[sum->longest])) {
    sum->longest = task;
    sum->bound = bound;
  }
}

/* A scope inside another of its label adds nothing to that label. */
static void add_scopes(const WplTasks *tasks, double *in_scopes, Sum *sums, WplId n_labels) {
  for (uint32_t id = tasks->n_scopes - 1; id > 0; id--)
    in_scopes[tasks->scopes[id].outer] += in_scopes[id];
  g_autofree uint32_t *outermost = g_new0(uint32_t, n_labels);
  for (uint32_t id = 1; id < tasks->n_scopes; id++) {
    const WplScope *scope = &tasks->scopes[id], *before = &tasks->scopes[outermost[scope->label]];
    if (before->thread == scope->thread && before->start < scope->start && before->end >= scope->end)
      continue;
    outermost[scope->label] = id;
    sums[scope->label].inside += in_scopes[id];
  }
}

static void add_unnamed(WplPath *path, const char *kind_key, const char *name, const Sum *sum,
                        gboolean placed) {
  WplPathItem item = {kind_key, name, .bound = sum->bound, .total = llround(sum->own)};
  if (item.total == 0)
    return;
  item.site = placed ? wpl_graph_user_site(path->graph, sum->longest) : 0;
  g_array_append_val(path->items, item);
}

/* A recording's totals are those of the run that is shown, so that they agree with its tables, unless that
 * run is unlike the mean. */
static void add_up(WplPath *path, const WplReplay *replay, gboolean is_recording) {
  const WplTasks *tasks = wpl_graph_tasks(path->graph);
  WplId n_labels = wpl_session_count(wpl_graph_session(path->graph), WPL_TABLE_LABELS) + 1;
  g_autofree Sum *sums = g_new0(Sum, n_labels);
  g_autofree double *in_scopes = g_new0(double, tasks->n_scopes);
  Sum lags = {0};
  double bounds[WPL_N_BOUNDS] = {0};
  gboolean shown_run_only =
      is_recording && !wpl_graph_is_sampled(path->graph) && !wpl_graph_is_of_mean_run(path->graph);
  for (guint i = 0, stretch = 0; i < path->pieces->len; i++) {
    const WplPathPiece *piece = &g_array_index(path->pieces, WplPathPiece, i);
    while (wpl_graph_stretch(path->graph, stretch)->last_task < piece->task)
      stretch++;
    double time = shown_run_only ? (double)wpl_range_overlap(piece->part, wpl_graph_focus(path->graph)->range)
                                 : (double)wpl_range_duration(piece->part) *
                                       wpl_graph_stretch(path->graph, stretch)->weight;
    if (time == 0)
      continue;
    const WplTask *task = &tasks->tasks[piece->task];
    WplBound bound = bound_of(path, replay, piece);
    double startup = piece->is_lag ? 0 : time * wpl_share(task->startup, wpl_task_duration(task));
    bounds[WPL_BOUND_STARTUP] += startup;
    bounds[bound] += time - startup;
    if (piece->is_lag) {
      add_to(task->label != 0 ? &lags : &sums[0], tasks, piece->task, time, bound);
      continue;
    }
    add_to(&sums[task->label != 0 ? task->label : tasks->scopes[task->scope].label], tasks, piece->task, time,
           bound);
    sums[task->label].inside += time;
    in_scopes[task->type != WPL_TASK_WORK ? task->scope : 0] += time;
  }
  add_scopes(tasks, in_scopes, sums, n_labels);
  for (WplId label = 1; label < n_labels; label++) {
    if (sums[label].inside > 0 || sums[label].own > 0)
      add_label(path, label, &sums[label]);
  }
  add_unnamed(path, "cpu_code", N_("CPU code"), &sums[0], TRUE);
  add_unnamed(path, "latency", N_("Pauses before GPU work"), &lags, FALSE);
  g_array_sort(path->items, compare_items);
  for (WplBound bound = 0; bound < WPL_N_BOUNDS; bound++) {
    path->bounds[bound] = llround(bounds[bound]);
    path->total += path->bounds[bound];
  }
}

static WplPath *path_new(const WplReplay *replay, gboolean is_recording) {
  WplPath *path = g_atomic_rc_box_new0(WplPath);
  path->graph = wpl_graph_ref(wpl_replay_graph(replay));
  path->pieces = g_array_new(FALSE, FALSE, sizeof(WplPathPiece));
  path->items = g_array_new(FALSE, FALSE, sizeof(WplPathItem));
  path->times = g_hash_table_new_full(hash_time, times_equal, g_free, NULL);
  for (guint i = wpl_graph_count_stretches(path->graph); i > 0; i--)
    trace_back(path, replay, wpl_graph_stretch(path->graph, i - 1));
  WplPathPiece *pieces = (WplPathPiece *)path->pieces->data;
  for (guint i = 0, n = path->pieces->len; i < n / 2; i++) {
    WplPathPiece early = pieces[n - 1 - i];
    pieces[n - 1 - i] = pieces[i];
    pieces[i] = early;
  }
  add_up(path, replay, is_recording);
  return path;
}

WplPath *wpl_path_new(WplGraph *graph) {
  g_autoptr(WplReplay) replay = wpl_replay_new(graph, NULL, WPL_REPLAY_TRACED);
  return path_new(replay, TRUE);
}

WplPath *wpl_path_of_replay(const WplReplay *replay) {
  return path_new(replay, FALSE);
}

WplPath *wpl_path_ref(WplPath *path) {
  return g_atomic_rc_box_acquire(path);
}

static void path_clear(gpointer data) {
  WplPath *path = data;
  g_hash_table_unref(path->times);
  g_array_unref(path->items);
  g_array_unref(path->pieces);
  wpl_graph_unref(path->graph);
}

void wpl_path_unref(WplPath *path) {
  g_atomic_rc_box_release_full(path, path_clear);
}

WplGraph *wpl_path_graph(const WplPath *path) {
  return path->graph;
}

const WplPathPiece *wpl_path_pieces(const WplPath *path, guint *count) {
  *count = path->pieces->len;
  return (const WplPathPiece *)path->pieces->data;
}

const WplPathItem *wpl_path_items(const WplPath *path, guint *count) {
  *count = path->items->len;
  return (const WplPathItem *)path->items->data;
}

char *wpl_path_item_name(const WplPathItem *item) {
  return item->label != 0 ? wpl_name_shorten(item->name) : g_strdup(_(item->name));
}

int64_t wpl_path_time_of(const WplPath *path, WplKind kind, const char *name) {
  const Time *time = g_hash_table_lookup(path->times, &(Time){kind, name});
  return time != NULL ? time->inside : 0;
}

int64_t wpl_path_time_bound_by(const WplPath *path, WplBound bound) {
  return path->bounds[bound];
}

WplBound wpl_path_bound(const WplPath *path) {
  WplBound most = 0;
  for (WplBound bound = 1; bound < WPL_N_BOUNDS; bound++)
    most = path->bounds[bound] > path->bounds[most] ? bound : most;
  return most;
}

static char *brief_name(const WplPathItem *item) {
  g_autofree char *name = wpl_path_item_name(item);
  return wpl_text_cut(name, MOST_NAME_CHARACTERS);
}

/* The one or two largest named items of a bound, or NULL. */
static char *names_of(const WplPath *path, WplBound bound) {
  const WplPathItem *first = NULL;
  for (guint i = 0; i < path->items->len; i++) {
    const WplPathItem *item = &g_array_index(path->items, WplPathItem, i);
    /* No name leads the CPU's code if more of it has none. */
    if (item->label == 0 && item->bound == bound && bound == WPL_BOUND_CPU_CODE && first == NULL)
      return NULL;
    if (item->label == 0 || item->bound != bound)
      continue;
    if (first == NULL) {
      first = item;
    } else if (wpl_share(item->total, first->total) >= COMPARABLE_SHARE) {
      g_autofree char *one = brief_name(first), *other = brief_name(item);
      /* Translators: two names of kernels or functions. */
      return g_str_equal(one, other) ? g_steal_pointer(&one) : g_strdup_printf(_("%s and %s"), one, other);
    }
  }
  gboolean says_little =
      first == NULL ||
      (bound == WPL_BOUND_CPU_CODE && wpl_share(first->total, path->bounds[bound]) < COMPARABLE_SHARE / 2);
  return says_little ? NULL : brief_name(first);
}

static char *describe_with_names(WplBound bound, gboolean is_range, const char *share, const char *names) {
  switch (bound) {
  case WPL_BOUND_KERNELS:
    return g_strdup_printf(is_range
                               ? _("Kernels bound this range: they are %s of its critical path, led by %s.")
                               : _("Kernels bound this run: they are %s of its critical path, led by %s."),
                           share, names);
  case WPL_BOUND_CPU_CODE:
    return g_strdup_printf(is_range
                               ? _("CPU code bounds this range: it is %s of its critical path, led by %s.")
                               : _("CPU code bounds this run: it is %s of its critical path, led by %s."),
                           share, names);
  case WPL_BOUND_COMMUNICATION:
    return g_strdup_printf(
        is_range ? _("Communication bounds this range: it is %s of its critical path, led by %s.")
                 : _("Communication bounds this run: it is %s of its critical path, led by %s."),
        share, names);
  case WPL_BOUND_OTHER_CALLS:
    return g_strdup_printf(
        is_range ? _("CUDA calls bound this range: they are %s of its critical path, led by %s.")
                 : _("CUDA calls bound this run: they are %s of its critical path, led by %s."),
        share, names);
  default: return NULL;
  }
}

static char *describe_plainly(WplBound bound, gboolean is_range, const char *share) {
  switch (bound) {
  case WPL_BOUND_KERNELS:
    return g_strdup_printf(is_range ? _("Kernels bound this range: they are %s of its critical path.")
                                    : _("Kernels bound this run: they are %s of its critical path."),
                           share);
  case WPL_BOUND_LAUNCHING:
    return g_strdup_printf(is_range ? _("Launching bounds this range: it is %s of its critical path.")
                                    : _("Launching bounds this run: it is %s of its critical path."),
                           share);
  case WPL_BOUND_CPU_CODE:
    return g_strdup_printf(is_range ? _("CPU code bounds this range: it is %s of its critical path.")
                                    : _("CPU code bounds this run: it is %s of its critical path."),
                           share);
  case WPL_BOUND_COPIES:
    return g_strdup_printf(is_range ? _("Copies bound this range: they are %s of its critical path.")
                                    : _("Copies bound this run: they are %s of its critical path."),
                           share);
  case WPL_BOUND_COMMUNICATION:
    return g_strdup_printf(is_range ? _("Communication bounds this range: it is %s of its critical path.")
                                    : _("Communication bounds this run: it is %s of its critical path."),
                           share);
  case WPL_BOUND_OTHER_CALLS:
    return g_strdup_printf(is_range ? _("CUDA calls bound this range: they are %s of its critical path.")
                                    : _("CUDA calls bound this run: they are %s of its critical path."),
                           share);
  default:
    return g_strdup_printf(is_range ? _("Start-up bounds this range: it is %s of its critical path.")
                                    : _("Start-up bounds this run: it is %s of its critical path."),
                           share);
  }
}

static char *describe_bound(const WplPath *path) {
  const WplFocus *focus = wpl_graph_focus(path->graph);
  WplFocus whole = wpl_focus_of_session(wpl_graph_session(path->graph));
  gboolean is_range = focus->run == 0 && !focus->typical && !wpl_focus_equal(focus, &whole);
  WplBound bound = wpl_path_bound(path);
  const WplPathItem *largest = (const WplPathItem *)path->items->data;
  if (bound == WPL_BOUND_LAUNCHING && path->items->len > 0 && largest->label == 0 &&
      g_str_equal(largest->kind_key, "latency") && 2 * largest->total > path->total)
    return g_strdup_printf(
        is_range ? _("Pauses before launched work starts bound this range: they are %s of its critical path.")
                 : _("Pauses before launched work starts bound this run: they are %s of its critical path."),
        wpl_format_percent(wpl_share(largest->total, path->total)).text);
  WplQuantity share = wpl_format_percent(wpl_share(path->bounds[bound], path->total));
  g_autofree char *names = names_of(path, bound);
  char *sentence = names != NULL ? describe_with_names(bound, is_range, share.text, names) : NULL;
  return sentence != NULL ? sentence : describe_plainly(bound, is_range, share.text);
}

char *wpl_path_describe(const WplPath *path) {
  if (path->total == 0)
    return NULL;
  g_autofree char *sentence = describe_bound(path);
  if (g_str_has_suffix(sentence, "…."))
    sentence[strlen(sentence) - 1] = '\0';
  if (!wpl_graph_is_of_mean_run(path->graph))
    return g_steal_pointer(&sentence);
  /* Translators: the second %s is a sentence such as "CPU code bounds this run". */
  return g_strdup_printf(_("The steps are uneven, so the path and the savings are those of the mean run, of "
                           "%s, and not of the typical one. %s"),
                         wpl_format_time(path->total).text, sentence);
}
