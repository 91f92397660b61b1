#include "formats/contents.h"

#include "base/secrets.h"
#include "formats/made-from.h"
#include "formats/walk.h"
#include "session/edges.h"
#include "session/schema.h"

struct WplContents {
  WplSession *session;
  WplFocus focus;
  WplContentsFlags flags;
  WplRunMark added_run;
  GArray *made_from;
  const void **rows[WPL_TABLE_LANES]; /* by id */
  GPtrArray *changed;                 /* rows and texts that differ from the session's */
};

static void hold(WplContents *contents, WplTable table, WplId id) {
  if (id != 0 && contents->rows[table][id] == NULL)
    contents->rows[table][id] = wpl_session_row(contents->session, table, id);
}

static void hold_all(WplContents *contents, WplTable table) {
  for (WplId id = 1; id <= wpl_session_count(contents->session, table); id++)
    hold(contents, table, id);
}

static void hold_event(const WplEvent *event, gpointer user_data) {
  WplContents *contents = user_data;
  const WplLane *lane = wpl_session_lane(contents->session, event->lane);
  hold(contents, wpl_track_owner_table(lane->track), lane->owner);
  hold(contents, WPL_TABLE_LABELS, event->label);
  hold(contents, WPL_TABLE_SITES, event->stack);
}

static void hold_edges(WplContents *contents) {
  g_autoptr(GArray) edges = wpl_session_edges(contents->session, contents->focus.counted);
  for (guint i = 0; i < edges->len; i++) {
    const WplEdge *edge = &g_array_index(edges, WplEdge, i);
    hold(contents, WPL_TABLE_PROCESSES, edge->process);
    hold(contents, WPL_TABLE_STREAMS, edge->stream);
    hold(contents, WPL_TABLE_STREAMS, edge->from_stream);
  }
}

static void hold_graph_nodes(WplContents *contents) {
  for (WplId id = 1; id <= wpl_session_count(contents->session, WPL_TABLE_GRAPH_NODES); id++) {
    const WplGraphNode *node = wpl_session_graph_node(contents->session, id);
    if (contents->rows[WPL_TABLE_LABELS][node->graph] != NULL) {
      hold(contents, WPL_TABLE_GRAPH_NODES, id);
      hold(contents, WPL_TABLE_LABELS, node->label);
    }
  }
}

static void hold_measurements(WplContents *contents) {
  WplSession *session = contents->session;
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LABELS); id++)
    if (contents->rows[WPL_TABLE_LABELS][id] != NULL &&
        wpl_session_label(session, id)->kind == WPL_KIND_KERNEL)
      g_hash_table_add(names, (gpointer)wpl_session_label(session, id)->name);
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_METRICS); id++)
    if (g_hash_table_contains(names, wpl_session_metrics(session, id)->kernel))
      hold(contents, WPL_TABLE_METRICS, id);
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LINE_SAMPLES); id++)
    if (g_hash_table_contains(names, wpl_session_line_sample(session, id)->kernel))
      hold(contents, WPL_TABLE_LINE_SAMPLES, id);
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_INSTRUCTIONS); id++)
    if (g_hash_table_contains(names, wpl_session_instruction(session, id)->kernel))
      hold(contents, WPL_TABLE_INSTRUCTIONS, id);
}

/* A row refers only to earlier tables and to lower ids, so one pass backwards finds all. */
static void hold_what_rows_refer_to(WplContents *contents) {
  for (WplTable table = WPL_TABLE_LANES; table-- > 0;) {
    const WplSchema *schema = wpl_schema(table);
    for (WplId id = wpl_session_count(contents->session, table); id > 0; id--)
      for (size_t i = 0; i < schema->n_columns && contents->rows[table][id] != NULL; i++)
        if (schema->columns[i].type == WPL_COLUMN_ID)
          hold(contents, schema->columns[i].bound,
               WPL_CELL(WplId, contents->rows[table][id], &schema->columns[i]));
  }
}

static void *changeable_row(WplContents *contents, WplTable table, WplId id) {
  void *row = g_memdup2(wpl_session_row(contents->session, table, id), wpl_schema(table)->row_size);
  g_ptr_array_add(contents->changed, row);
  contents->rows[table][id] = row;
  return row;
}

static void hide_secrets(WplContents *contents, const char **text) {
  char *hidden = wpl_secrets_hide(*text);
  g_ptr_array_add(contents->changed, hidden);
  *text = hidden;
}

static void remove_private_matter(WplContents *contents) {
  WplInfo *info = changeable_row(contents, WPL_TABLE_INFO, 1);
  if (!(contents->flags & WPL_WITH_COMMAND))
    info->command = info->options = info->environment = info->directory = "";
  hide_secrets(contents, &info->command);
  hide_secrets(contents, &info->options);
  hide_secrets(contents, &info->environment);
  for (WplId id = 1; id <= wpl_session_count(contents->session, WPL_TABLE_WARNINGS); id++) {
    WplWarning *warning = changeable_row(contents, WPL_TABLE_WARNINGS, id);
    hide_secrets(contents, &warning->message);
    if (!g_str_equal(warning->message, wpl_session_warning(contents->session, id)->message))
      warning->message_id = warning->plural_id = warning->arguments = "";
  }
  for (WplId id = 1; id <= wpl_session_count(contents->session, WPL_TABLE_PROCESSES); id++)
    if (contents->rows[WPL_TABLE_PROCESSES][id] != NULL)
      hide_secrets(contents, &((WplProcess *)changeable_row(contents, WPL_TABLE_PROCESSES, id))->name);
}

static void clip_runs(WplContents *contents) {
  WplRange counted = contents->focus.counted;
  for (WplId id = 1; id <= wpl_session_count(contents->session, WPL_TABLE_RUNS); id++) {
    WplRunMark *run = changeable_row(contents, WPL_TABLE_RUNS, id);
    if (run->end > counted.end) {
      run->cut_off = CLAMP(run->cut_off, 0, WPL_MAX_DURATION) + (run->end - counted.end);
      run->end = counted.end;
    }
    if (run->start < counted.start || run->start >= counted.end)
      contents->rows[WPL_TABLE_RUNS][id] = NULL;
  }
}

/* A step that was found among others could not be found again alone, and its parts might pass for steps. */
static void mark_run(WplContents *contents) {
  WplRange counted = contents->focus.counted;
  const void **runs = contents->rows[WPL_TABLE_RUNS];
  WplId count = wpl_session_count(contents->session, WPL_TABLE_RUNS);
  for (WplId id = 1; id <= count; id++)
    if (runs[id] != NULL && ((const WplRunMark *)runs[id])->start == counted.start)
      return;
  for (WplId id = 1; id <= count; id++)
    runs[id] = NULL;
  contents->added_run = (WplRunMark){"", counted.start, counted.end};
  runs[count + 1] = &contents->added_run;
}

WplContents *wpl_contents_new(WplSession *session, const WplFocus *focus, WplContentsFlags flags,
                              const WplProgress *progress, GError **error) {
  g_autoptr(WplContents) contents = g_new0(WplContents, 1);
  *contents = (WplContents){session, *focus, flags, .changed = g_ptr_array_new_with_free_func(g_free)};
  WplFocus whole = wpl_focus_of_session(session);
  gboolean is_whole = wpl_focus_equal(focus, &whole);
  for (WplTable table = 0; table < WPL_TABLE_LANES; table++) {
    contents->rows[table] = g_new0(const void *, (size_t)wpl_session_count(session, table) + 2);
    if (is_whole || (table == WPL_TABLE_SOURCES && (flags & WPL_WITH_ALL_SOURCES)))
      hold_all(contents, table);
  }
  if (!is_whole) {
    if (!wpl_contents_walk(contents, hold_event, contents, progress, error))
      return NULL;
    hold_edges(contents);
    hold_graph_nodes(contents);
    hold_measurements(contents);
    hold_what_rows_refer_to(contents);
  }
  clip_runs(contents);
  if (focus->run != 0 && !is_whole)
    mark_run(contents);
  contents->made_from = wpl_made_from(session, wpl_session_digest(session), focus);
  for (guint i = 0; i < contents->made_from->len; i++)
    contents->rows[WPL_TABLE_MADE_FROM][i + 1] = &g_array_index(contents->made_from, WplMadeFrom, i);
  remove_private_matter(contents);
  return g_steal_pointer(&contents);
}

void wpl_contents_free(WplContents *contents) {
  for (WplTable table = 0; table < WPL_TABLE_LANES; table++)
    g_free((gpointer)contents->rows[table]);
  g_clear_pointer(&contents->made_from, g_array_unref);
  g_ptr_array_unref(contents->changed);
  g_free(contents);
}

WplSession *wpl_contents_session(const WplContents *contents) {
  return contents->session;
}

const WplFocus *wpl_contents_focus(const WplContents *contents) {
  return &contents->focus;
}

gboolean wpl_contents_walk(const WplContents *contents,
                           void (*on_event)(const WplEvent *event, gpointer user_data), gpointer user_data,
                           const WplProgress *progress, GError **error) {
  wpl_walk_queued_work(contents->session, &contents->focus, on_event, user_data,
                       wpl_progress_cancellable(progress));
  return wpl_walk_events(contents->session, &contents->focus, on_event, user_data, progress, error);
}

WplId wpl_contents_count(const WplContents *contents, WplTable table) {
  WplId count = wpl_session_count(contents->session, table);
  return count + (contents->rows[table][count + 1] != NULL);
}

const void *wpl_contents_row(const WplContents *contents, WplTable table, WplId id) {
  return contents->rows[table][id];
}

GBytes *wpl_contents_source_text(const WplContents *contents, WplId source) {
  gboolean is_held = (contents->flags & (WPL_WITH_USED_SOURCES | WPL_WITH_ALL_SOURCES)) &&
                     contents->rows[WPL_TABLE_SOURCES][source] != NULL;
  return is_held ? wpl_session_source_text(contents->session, source) : NULL;
}
