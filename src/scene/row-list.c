#include "scene/row-list.h"

#include "analysis/ranks/alike.h"
#include "scene/phases.h"
#include "scene/rows/headings.h"
#include "scene/rows/launched.h"
#include "scene/rows/types.h"

#define MOST_OPEN_THREADS 4
#define MOST_THREADS_WITH_PHASES 16
#define MOST_LANES_AROUND_PHASES 4
#define LEAST_BUNDLED 2

static WplTimelineRow *row_at(const WplRowList *rows, guint index) {
  return &g_array_index(rows->all, WplTimelineRow, index);
}

/* A heading in the making. */
typedef struct {
  WplRowGroup id;
  GArray *rows; /* positions among the listed ones */
  int64_t n_calls, n_events;
  WplKinds kinds;
  gboolean folded;
  WplId like;    /* the device of the first rank that its own is like, or 0 */
  guint n_alike; /* the ranks for which that is so */
} Group;

static void group_free(gpointer group) {
  g_array_unref(((Group *)group)->rows);
  g_free(group);
}

static GPtrArray *gather(WplSession *session, const GArray *listed) {
  GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
  g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < listed->len; i++) {
    const WplTimelineRow *row = &g_array_index(listed, WplTimelineRow, i);
    if (row->group.id == WPL_FIRST_GROUP)
      continue;
    gpointer key = GSIZE_TO_POINTER((gsize)row->group.id * WPL_N_GROUP_KINDS + row->group.kind);
    Group *group = g_hash_table_lookup(by_id, key);
    if (group == NULL) {
      group = g_memdup2(&(Group){row->group, g_array_new(FALSE, FALSE, sizeof(guint))}, sizeof(Group));
      g_ptr_array_add(groups, group);
      g_hash_table_insert(by_id, key, group);
    }
    g_array_append_val(group->rows, i);
    if (row->lanes.count == 0)
      continue;
    const WplLane *lane = wpl_session_lane(session, row->lanes.first);
    group->n_events = MAX(group->n_events, lane->n_events);
    group->kinds |= lane->kinds;
    if ((lane->kinds & WPL_KINDS_CALLS) != 0)
      group->n_calls = lane->n_events;
  }
  return groups;
}

/* The other threads are the profiler's or the driver's. */
static gboolean runs_program(const Group *group) {
  return group->id.kind == WPL_GROUP_THREAD && (group->kinds & (WPL_KINDS_SCOPES | WPL_KINDS_CALLS)) != 0;
}

/* Threads first, and the busiest of them first. */
static int by_activity(const void *first, const void *second) {
  const Group *a = *(Group *const *)first, *b = *(Group *const *)second;
  if (a->like != b->like)
    return WPL_COMPARE(a->like, b->like);
  if (a->id.kind != b->id.kind)
    return WPL_COMPARE(a->id.kind, b->id.kind);
  if (runs_program(a) != runs_program(b))
    return runs_program(b) - runs_program(a);
  return a->n_calls != b->n_calls ? WPL_COMPARE(b->n_calls, a->n_calls)
                                  : WPL_COMPARE(b->n_events, a->n_events);
}

/* 0 for a folded thread. Threads that make about as many calls are alike, so that a pool keeps its order. */
static guint call_magnitude(const Group *group) {
  return group->folded ? 0 : g_bit_storage(group->n_calls) / 3;
}

/* Some traces do not tell the main thread, and their threads' ids are addresses. */
static int compare_threads(WplSession *session, const Group *first, const Group *second) {
  const WplThread *a = wpl_session_thread(session, first->id.id),
                  *b = wpl_session_thread(session, second->id.id);
  int64_t pid = wpl_session_process(session, a->process)->pid;
  return WPL_COMPARE(a->process, b->process) ?: (b->tid == pid) - (a->tid == pid) ?: WPL_COMPARE(call_magnitude(second), call_magnitude(first)) ?: WPL_COMPARE(a->tid, b->tid);
}

static int compare_devices(const WplDevice *a, const WplDevice *b) {
  if (a->rank != b->rank)
    return strverscmp(a->rank, b->rank);
  return a->host != b->host ? strcmp(a->host, b->host) : WPL_COMPARE(a->index, b->index);
}

static int by_position(const void *first, const void *second, void *session) {
  const Group *a = *(Group *const *)first, *b = *(Group *const *)second;
  /* Like ranks come after what is open and before the other threads that are folded. */
  int place = (a->like != 0 ? 1 : 2 * a->folded) - (b->like != 0 ? 1 : 2 * b->folded);
  if (place != 0 || a->like != b->like)
    return place != 0 ? place : WPL_COMPARE(a->like, b->like);
  if (a->id.kind != b->id.kind)
    return WPL_COMPARE(a->id.kind, b->id.kind);
  if (a->id.kind == WPL_GROUP_THREAD)
    return compare_threads(session, a, b);
  if (a->id.kind == WPL_GROUP_DEVICE)
    return compare_devices(wpl_session_device(session, a->id.id), wpl_session_device(session, b->id.id));
  return WPL_COMPARE(a->id.id, b->id.id);
}

static void find_alike(WplSession *session, GPtrArray *groups) {
  g_autoptr(WplRanks) ranks = wpl_ranks_new(session);
  if (ranks->count <= LEAST_BUNDLED)
    return;
  g_autofree guint *firsts = wpl_find_alike_in_session(ranks), *counts = g_new0(guint, ranks->count);
  g_autoptr(GHashTable) by_device = g_hash_table_new(NULL, NULL), by_process = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < ranks->count; i++) {
    if (firsts[i] == i || wpl_session_device(session, ranks->all[firsts[i]].device)->rank[0] == '\0')
      continue;
    counts[firsts[i]]++;
    g_hash_table_insert(by_device, GUINT_TO_POINTER(ranks->all[i].device), &firsts[i]);
    g_hash_table_insert(by_process, GUINT_TO_POINTER(ranks->all[i].process), &firsts[i]);
  }
  for (guint i = 0; i < groups->len; i++) {
    Group *group = groups->pdata[i];
    WplId id = group->id.kind == WPL_GROUP_THREAD ? wpl_session_thread(session, group->id.id)->process
                                                  : group->id.id;
    const guint *first = g_hash_table_lookup(group->id.kind == WPL_GROUP_DEVICE ? by_device : by_process,
                                             GUINT_TO_POINTER(id));
    if (first != NULL && counts[*first] >= LEAST_BUNDLED) {
      group->like = ranks->all[*first].device;
      group->n_alike = counts[*first];
    }
  }
}

/* Samples show every thread of a process, although most only wait. */
static gboolean is_only_sampled(const Group *group) {
  const WplKinds marked = WPL_KINDS(WPL_KIND_RANGE) | WPL_KINDS(WPL_KIND_OPERATOR) | WPL_KINDS_CALLS;
  return wpl_kind_is(WPL_KIND_SAMPLE, group->kinds) && (group->kinds & marked) == 0;
}

static gboolean is_other_thread(const Group *group) {
  return group->folded && group->like == 0;
}

/* The busiest threads come before the devices, and the rest after everything, folded. */
static void order_groups(WplSession *session, GPtrArray *groups) {
  find_alike(session, groups);
  g_ptr_array_sort(groups, by_activity);
  for (guint i = 1; i < groups->len; i++) {
    Group *group = groups->pdata[i];
    gboolean is_minor = i >= MOST_OPEN_THREADS || !runs_program(group) ||
                        (is_only_sampled(group) && ((Group *)groups->pdata[0])->n_calls > 0);
    group->folded = group->like != 0 || (group->id.kind == WPL_GROUP_THREAD && is_minor);
  }
  g_ptr_array_sort_with_data(groups, by_position, session);
}

static void add_group(WplRowList *rows, Group *group, const GArray *listed, gboolean is_first_of_kind,
                      gboolean is_bundled) {
  for (guint i = 0; is_first_of_kind && i < listed->len; i++) {
    WplRowGroup wanted = g_array_index(listed, WplTimelineRow, i).group;
    if (wanted.kind == group->id.kind && wanted.id == WPL_FIRST_GROUP)
      g_array_append_val(group->rows, i);
  }
  g_array_sort(group->rows, wpl_compare_ids);
  WplTimelineRow heading = {&wpl_heading_rows, group->id, .folded = group->folded, .is_bundled = is_bundled};
  g_array_append_val(rows->all, heading);
  for (guint i = 0; i < group->rows->len; i++)
    g_array_append_val(rows->all,
                       g_array_index(listed, WplTimelineRow, g_array_index(group->rows, guint, i)));
}

static void add_rows(WplRowList *rows) {
  g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(WplTimelineRow));
  for (const WplRowType *const *type = wpl_row_types; *type != NULL; type++)
    (*type)->list(rows->session, listed);
  g_autoptr(GPtrArray) groups = gather(rows->session, listed);
  order_groups(rows->session, groups);
  gboolean seen[WPL_N_GROUP_KINDS] = {0};
  guint n_others = 0;
  for (guint i = 0; i < groups->len; i++)
    n_others += is_other_thread(groups->pdata[i]);
  for (guint i = 0; i < groups->len; i++) {
    Group *group = groups->pdata[i], *before = groups->pdata[i > 0 ? i - 1 : 0];
    gboolean among_others = is_other_thread(group) && n_others >= LEAST_BUNDLED;
    WplTimelineRow bundle = {&wpl_heading_rows, .folded = TRUE};
    if (group->like != 0 && (i == 0 || before->like != group->like)) {
      bundle.group = (WplRowGroup){WPL_GROUP_DEVICE, group->like};
      bundle.n_bundled = group->n_alike;
    } else if (among_others && !is_other_thread(before)) {
      bundle.group = group->id;
      bundle.n_bundled = n_others;
    }
    if (bundle.n_bundled > 0)
      g_array_append_val(rows->all, bundle);
    add_group(rows, group, listed, !seen[group->id.kind], among_others || group->like != 0);
    seen[group->id.kind] = TRUE;
  }
}

static void link_to_parent(WplTimelineRow *row) {
  WplTimelineRow *parent = row->heading + 1;
  while (parent < row && parent->type != row->type->parent)
    parent++;
  if (parent == row || parent->lanes.count == 0)
    return;
  row->parent = parent;
  parent->n_members++;
  parent->kinds |= row->kinds;
}

static void link_rows(WplRowList *rows) {
  rows->by_lane = g_new0(WplTimelineRow *, wpl_session_count(rows->session, WPL_TABLE_LANES) + 1);
  WplTimelineRow *heading = row_at(rows, 0), *bundle = NULL;
  for (guint i = 0; i < rows->all->len; i++) {
    WplTimelineRow *row = row_at(rows, i);
    if (row->type == &wpl_heading_rows)
      heading = row;
    else
      heading->n_members++;
    row->heading = heading;
    bundle = row->n_bundled > 0 ? row : bundle;
    if (bundle != NULL && heading->is_bundled) {
      heading->bundle = bundle;
      bundle->kinds |= row->kinds;
    }
    if (row->is_empty && heading->hint == NULL)
      heading->hint = row->hint;
    heading->kinds |= row->kinds;
    rows->all_kinds |= row->kinds;
    if (row->type->parent != NULL)
      link_to_parent(row);
    for (WplId lane = 0; lane < row->lanes.count; lane++)
      rows->by_lane[row->lanes.first + lane] = row;
  }
}

WplRowList *wpl_row_list_new(WplSession *session) {
  WplRowList *rows = g_new(WplRowList, 1);
  *rows = (WplRowList){
      .session = wpl_session_ref(session),
      .all = g_array_new(FALSE, FALSE, sizeof(WplTimelineRow)),
      .pinned.rows = g_ptr_array_new(),
      .scrolled.rows = g_ptr_array_new(),
      .pitch = WPL_LEAST_PITCH,
  };
  add_rows(rows);
  link_rows(rows);
  wpl_row_list_arrange(rows);
  return rows;
}

void wpl_row_list_free(WplRowList *rows) {
  wpl_session_unref(rows->session);
  g_array_unref(rows->all);
  g_ptr_array_unref(rows->pinned.rows);
  g_ptr_array_unref(rows->scrolled.rows);
  g_free(rows->by_lane);
  g_free(rows);
}

static gboolean is_shown(const WplRowList *rows, const WplTimelineRow *row) {
  if (row->is_empty)
    return FALSE;
  if (rows->kinds != 0 && (row->kinds & rows->kinds) == 0 && !row->pinned)
    return FALSE;
  if (!row->pinned && row->heading->bundle != NULL && row->heading->bundle->folded)
    return FALSE;
  if (row->pinned || row == row->heading)
    return TRUE;
  return !row->heading->folded && !(row->parent != NULL && row->parent->folded && !row->parent->pinned);
}

void wpl_row_list_arrange(WplRowList *rows) {
  g_ptr_array_set_size(rows->pinned.rows, 0);
  g_ptr_array_set_size(rows->scrolled.rows, 0);
  rows->pinned.height = rows->scrolled.height = 0;
  for (guint i = 0; i < rows->all->len; i++) {
    WplTimelineRow *row = row_at(rows, i);
    row->shown = is_shown(rows, row);
    if (!row->shown)
      continue;
    WplRowStack *stack = row->pinned ? &rows->pinned : &rows->scrolled;
    row->top = stack->height;
    row->height = wpl_row_height(row, rows->pitch);
    stack->height += row->height;
    g_ptr_array_add(stack->rows, row);
  }
}

void wpl_row_list_set_line_height(WplRowList *rows, double line_height) {
  rows->pitch = MAX(WPL_LEAST_PITCH, line_height + 3);
  wpl_row_list_arrange(rows);
}

static void show_phases_on_devices(WplRowList *rows, WplId process, WplId lane) {
  WplSession *session = rows->session;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_STREAMS); id++) {
    const WplStream *stream = wpl_session_stream(session, id);
    WplLanes lanes = wpl_session_lanes(session, WPL_TRACK_DEVICE, stream->device);
    if (stream->process != process || lanes.count == 0 || rows->by_lane[lanes.first] == NULL)
      continue;
    WplTimelineRow *heading = rows->by_lane[lanes.first]->heading;
    for (WplTimelineRow *row = heading + 1; row <= heading + heading->n_members; row++) {
      if (row->type == &wpl_launched_rows && row->is_empty) {
        row->phases = lane;
        row->is_empty = FALSE;
      }
    }
  }
}

void wpl_row_list_show_phases(WplRowList *rows, WplRange run) {
  guint n_tried = 0;
  WplId served = 0; /* the process whose first launching thread has been met */
  for (guint i = 0; i < rows->all->len && n_tried < MOST_THREADS_WITH_PHASES; i++) {
    WplTimelineRow *row = row_at(rows, i);
    if (row->type == &wpl_heading_rows || row->track != WPL_TRACK_FUNCTIONS || row->lanes.count == 0)
      continue;
    n_tried++;
    row->phases = wpl_find_phase_lane(rows->session, row->lanes, run);
    row->folded |= (row->phases != 0 || n_tried > 1) && row->lanes.count > MOST_LANES_AROUND_PHASES;
    WplId process = wpl_session_thread(rows->session, row->owner)->process;
    if (process == served || (row->heading->kinds & WPL_KINDS(WPL_KIND_CALL_LAUNCH)) == 0)
      continue;
    served = process;
    if (row->phases != 0)
      show_phases_on_devices(rows, process, row->phases);
  }
  wpl_row_list_arrange(rows);
}

void wpl_row_list_fold_all(WplRowList *rows, gboolean folded) {
  for (guint i = 0; i < rows->all->len; i++)
    if (!folded || row_at(rows, i)->type == &wpl_heading_rows)
      row_at(rows, i)->folded = folded;
  wpl_row_list_arrange(rows);
}

void wpl_row_list_unfold_lane(WplRowList *rows, WplId lane) {
  WplTimelineRow *row = rows->by_lane[lane];
  if (row == NULL)
    return;
  guint index = lane - row->lanes.first;
  if (row->lanes.count > 1 && (index >= wpl_row_n_bands(row) ||
                               wpl_row_band(row, rows->pitch, index).height < rows->pitch - WPL_LANE_GAP))
    row->folded = FALSE;
  if (!row->pinned)
    row->heading->folded = FALSE;
  if (!row->pinned && row->heading->bundle != NULL)
    row->heading->bundle->folded = FALSE;
  wpl_row_list_arrange(rows);
}

void wpl_row_list_keep_gpu_in_sight(WplRowList *rows, double height) {
  double room = height / 3;
  gboolean hidden = FALSE;
  for (guint i = 0; i < rows->all->len; i++) {
    WplTimelineRow *row = row_at(rows, i);
    if (row->track != WPL_TRACK_DEVICE || !wpl_row_can_pin(row) || row->heading->bundle != NULL)
      continue;
    if (!hidden && row->top + row->height <= height)
      break;
    hidden = TRUE;
    room -= row->height;
    row->pinned = room >= 0;
  }
  wpl_row_list_arrange(rows);
}

guint wpl_row_stack_find(const WplRowStack *stack, double y) {
  guint low = 0, high = stack->rows->len;
  while (low < high) {
    guint middle = (low + high) / 2;
    const WplTimelineRow *row = stack->rows->pdata[middle];
    if (row->top + row->height > y)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}
