#include "formats/sql/events.h"

#include "formats/sql/event-texts.h"
#include "formats/walk.h"
#include "session/event-names.h"

#define EVENTS_PER_STEP 8192
#define INDEX_BITS 40 /* of a rowid; the lane is above them */
#define MAX_CONDITIONS 16
#define QUEUED_WORK "queued_work"

static const char declaration[] =
    "CREATE TABLE events (kind TEXT, name TEXT, start_ns INTEGER, end_ns INTEGER, duration_ns INTEGER,"
    " pid INTEGER, tid INTEGER, device_index INTEGER, stream_number INTEGER, depth INTEGER,"
    " bytes INTEGER, iterations INTEGER, folded INTEGER, correlation INTEGER, launched_ns INTEGER,"
    " waiting_ns INTEGER, label INTEGER, thread INTEGER, stream INTEGER,"
    " arguments TEXT, call_stack TEXT, stack INTEGER, counter INTEGER)";
typedef enum {
  KIND,
  NAME,
  START,
  END,
  DURATION,
  PID,
  TID,
  DEVICE_INDEX,
  STREAM_NUMBER,
  DEPTH,
  BYTES,
  ITERATIONS,
  FOLDED,
  CORRELATION,
  LAUNCHED,
  WAITING,
  LABEL,
  THREAD,
  STREAM,
  ARGUMENTS,
  CALL_STACK,
  STACK,
  COUNTER,
} Column;

typedef struct {
  WplSession *session;
  WplFocus focus;
  const WplProgress *progress;
  WplKinds kinds;
  WplEventTexts *texts;
  gboolean is_queued_work;
} Source;

typedef struct {
  sqlite3_vtab base;
  const Source *source;
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  const Source *source;
  WplLabelSet *labels;
  WplCursor *cursor;
  const WplEvent *event;
  int64_t count;
} Cursor;

static int connect_table(sqlite3 *connection, void *source, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  *table = g_memdup2(&(Table){.source = source}, sizeof(Table));
  return sqlite3_declare_vtab(connection, declaration);
}

static int disconnect_table(sqlite3_vtab *table) {
  g_free(table);
  return SQLITE_OK;
}

/* Planning. SQLite checks every condition again, so the cursor may give too much but never too little. */

static gboolean is_lower_bound(int relation) {
  return relation == SQLITE_INDEX_CONSTRAINT_EQ || relation == SQLITE_INDEX_CONSTRAINT_GT ||
         relation == SQLITE_INDEX_CONSTRAINT_GE;
}

static gboolean is_upper_bound(int relation) {
  return relation == SQLITE_INDEX_CONSTRAINT_EQ || relation == SQLITE_INDEX_CONSTRAINT_LT ||
         relation == SQLITE_INDEX_CONSTRAINT_LE;
}

/* The share of rows that a condition is guessed to leave; 1 if the cursor cannot use it. */
static double share_left(sqlite3_index_info *plan, int i) {
  int relation = plan->aConstraint[i].op;
  gboolean is_equality = relation == SQLITE_INDEX_CONSTRAINT_EQ &&
                         sqlite3_stricmp(sqlite3_vtab_collation(plan, i), "BINARY") == 0;
  switch (plan->aConstraint[i].iColumn) {
  case START: return is_equality ? 1e-6 : is_lower_bound(relation) || is_upper_bound(relation) ? 0.05 : 1;
  case DURATION: return is_lower_bound(relation) ? 0.5 : 1;
  case NAME:
    return is_equality || relation == SQLITE_INDEX_CONSTRAINT_LIKE || relation == SQLITE_INDEX_CONSTRAINT_GLOB
               ? 0.2
               : 1;
  case KIND:
  case LABEL:
  case THREAD:
  case STREAM: return is_equality ? 0.3 : 1;
  default: return 1;
  }
}

/* The plan's text has a column and a relation, one byte each, for each argument of `filter`. */
static int best_index(sqlite3_vtab *table, sqlite3_index_info *plan) {
  char conditions[2 * MAX_CONDITIONS + 1] = {0};
  double rows = (double)wpl_session_info(((Table *)table)->source->session)->n_events;
  int n_used = 0;
  for (int i = 0; i < plan->nConstraint && n_used < MAX_CONDITIONS; i++) {
    if (!plan->aConstraint[i].usable || share_left(plan, i) == 1)
      continue;
    rows *= share_left(plan, i);
    conditions[2 * n_used] = (char)('A' + plan->aConstraint[i].iColumn);
    conditions[2 * n_used + 1] = (char)plan->aConstraint[i].op;
    plan->aConstraintUsage[i].argvIndex = ++n_used;
  }
  plan->idxStr = sqlite3_mprintf("%s", conditions);
  plan->needToFreeIdxStr = TRUE;
  plan->estimatedRows = (int64_t)CLAMP(rows, 1, 1e15);
  plan->estimatedCost = 100 + (double)plan->estimatedRows;
  if (plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == START) {
    plan->orderByConsumed = TRUE;
    plan->idxNum = plan->aOrderBy[0].desc;
  }
  return SQLITE_OK;
}

/* Filtering */

static WplLabelSet *labels_named(WplSession *session, int relation, const char *wanted) {
  WplLabelSet *labels = wpl_label_set_new(session);
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LABELS); id++) {
    const WplLabel *label = wpl_session_label(session, id);
    if (label->flags & WPL_LABEL_PATTERN ||
        (relation == SQLITE_INDEX_CONSTRAINT_LIKE   ? sqlite3_strlike(wanted, label->name, 0)
         : relation == SQLITE_INDEX_CONSTRAINT_GLOB ? sqlite3_strglob(wanted, label->name)
                                                    : strcmp(wanted, label->name)) == 0)
      wpl_label_set_add(labels, id);
  }
  return labels;
}

static WplId id_in(WplSession *session, WplTable table, int64_t number) {
  return number >= 1 && number <= wpl_session_count(session, table) ? number : 0;
}

static void narrow_by_text(Cursor *cursor, WplQuery *query, Column column, int relation, const char *text) {
  if (column == NAME && cursor->labels == NULL)
    cursor->labels = labels_named(cursor->source->session, relation, text);
  for (WplKind kind = 0; column == KIND && kind < WPL_N_KINDS; kind++)
    if (g_str_equal(text, wpl_kind_key(kind)) && wpl_kind_is(kind, cursor->source->kinds))
      query->kinds = WPL_KINDS(kind);
}

static void narrow_by_number(Cursor *cursor, WplQuery *query, Column column, int relation,
                             sqlite3_value *value) {
  WplSession *session = cursor->source->session;
  /* A fraction is cut towards zero, which keeps it inside both inclusive bounds. */
  int64_t number = CLAMP(sqlite3_value_int64(value), WPL_ALL_TIME.start, WPL_ALL_TIME.end);
  if (column == START && query->match == WPL_MATCH_STARTS_IN) {
    if (is_lower_bound(relation))
      query->range.start = MAX(query->range.start, number);
    if (is_upper_bound(relation))
      query->range.end = MIN(query->range.end, number + 1);
  } else if (column == DURATION) {
    query->least_duration = MAX(query->least_duration, number);
  } else if (column == THREAD) {
    query->thread = id_in(session, WPL_TABLE_THREADS, number);
  } else if (column == STREAM) {
    query->stream = id_in(session, WPL_TABLE_STREAMS, number);
  } else if (column == LABEL && cursor->labels == NULL) {
    cursor->labels = wpl_label_set_new(session);
    wpl_label_set_add(cursor->labels, id_in(session, WPL_TABLE_LABELS, number));
  }
}

static int next_event(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  const Source *source = cursor->source;
  do
    cursor->event = wpl_cursor_next(cursor->cursor);
  while (source->is_queued_work && cursor->event != NULL &&
         !wpl_is_queued_work(source->session, &source->focus, cursor->event));
  if (cursor->event != NULL && cursor->count++ % EVENTS_PER_STEP == 0)
    wpl_walk_step(&source->focus, cursor->event->start, source->progress, NULL);
  return g_cancellable_is_cancelled(wpl_progress_cancellable(source->progress)) ? SQLITE_INTERRUPT
                                                                                : SQLITE_OK;
}

static void end_scan(Cursor *cursor) {
  g_clear_pointer(&cursor->cursor, wpl_cursor_free);
  g_clear_pointer(&cursor->labels, wpl_label_set_unref);
  cursor->event = NULL;
}

static int filter(sqlite3_vtab_cursor *base, int backwards, const char *conditions, int n_values,
                  sqlite3_value **values) {
  Cursor *cursor = (Cursor *)base;
  const Source *source = cursor->source;
  end_scan(cursor);
  WplQuery query = wpl_focus_query(&source->focus, source->kinds);
  for (int i = 0; i < n_values; i++) {
    Column column = conditions[2 * i] - 'A';
    int relation = (unsigned char)conditions[2 * i + 1], type = sqlite3_value_type(values[i]);
    if (type == SQLITE_NULL)
      return SQLITE_OK; /* nothing compares with NULL */
    if (type == SQLITE_TEXT)
      narrow_by_text(cursor, &query, column, relation, (const char *)sqlite3_value_text(values[i]));
    else if (type != SQLITE_BLOB)
      narrow_by_number(cursor, &query, column, relation, values[i]);
  }
  if (query.range.start >= query.range.end)
    return SQLITE_OK;
  query.labels = cursor->labels;
  query.backwards = backwards;
  cursor->cursor = wpl_cursor_new(source->session, &query, wpl_progress_cancellable(source->progress));
  return next_event(base);
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor) {
  *cursor = g_memdup2(&(Cursor){.source = ((Table *)table)->source}, sizeof(Cursor));
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor) {
  end_scan((Cursor *)cursor);
  g_free(cursor);
  return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *cursor) {
  return ((Cursor *)cursor)->event == NULL;
}

static int row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id) {
  const WplEvent *event = ((Cursor *)cursor)->event;
  *id = (sqlite3_int64)((uint64_t)event->lane << INDEX_BITS | event->index);
  return SQLITE_OK;
}

/* Cells */

#define NONE INT64_MIN

/* The sites of other kinds are their own lines. */
static WplId stack_of(WplSession *session, const WplEvent *event) {
  const WplLabel *label = wpl_session_label(session, event->label);
  if (wpl_kind_track(label->kind) == WPL_TRACK_STREAM)
    return event->stack;
  return wpl_kind_is(label->kind, WPL_KINDS_SCOPES) && label->kind != WPL_KIND_OPERATOR ? 0 : label->site;
}

static int64_t number_in(WplSession *session, const WplEvent *event, Column column) {
  const WplLane *lane = wpl_session_lane(session, event->lane);
  WplKind kind = wpl_session_label(session, event->label)->kind;
  gboolean on_gpu = lane->track == WPL_TRACK_STREAM;
  WplTable owners = wpl_track_owner_table(lane->track);
  WplValueMeaning meaning = wpl_kind_traits[kind].value;
  WplId process = wpl_session_lane_process(session, event->lane);
  const WplStream *stream = wpl_session_stream(session, on_gpu ? lane->owner : 0);
  int64_t value = event->value != 0 ? event->value : NONE;
  switch (column) {
  case START: return event->start;
  case END: return event->end;
  case DURATION: return wpl_event_duration(event);
  case PID: return process != 0 ? wpl_session_process(session, process)->pid : NONE;
  case TID: return owners != WPL_TABLE_THREADS ? NONE : wpl_session_thread(session, lane->owner)->tid;
  case DEVICE_INDEX: return on_gpu ? wpl_session_device(session, stream->device)->index : NONE;
  case STREAM_NUMBER: return on_gpu ? stream->number : NONE;
  case DEPTH: return lane->depth;
  case BYTES: return meaning == WPL_VALUE_BYTES ? value : NONE;
  case ITERATIONS: return meaning == WPL_VALUE_ITERATIONS ? event->value : NONE;
  case FOLDED: return meaning == WPL_VALUE_FOLDED ? value : NONE;
  case CORRELATION: return event->correlation != 0 ? (int64_t)event->correlation : NONE;
  case LAUNCHED: return on_gpu && event->launched != WPL_NO_TIME ? event->launched : NONE;
  case WAITING: return wpl_kind_is(kind, WPL_KINDS_CALLS) ? event->waiting : NONE;
  case LABEL: return event->label;
  case THREAD: return owners == WPL_TABLE_THREADS ? lane->owner : NONE;
  case COUNTER: return owners == WPL_TABLE_COUNTERS ? lane->owner : NONE;
  case STACK: return stack_of(session, event) != 0 ? stack_of(session, event) : NONE;
  case STREAM: return on_gpu ? lane->owner : NONE;
  default: return NONE;
  }
}

static int cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
  const Cursor *cursor = (Cursor *)base;
  WplSession *session = cursor->source->session;
  if (column == KIND || column == NAME) {
    const WplLabel *label = wpl_session_label(session, cursor->event->label);
    if (column == NAME && label->flags & WPL_LABEL_PATTERN)
      sqlite3_result_text(result, wpl_event_name(session, cursor->event), -1, g_free);
    else
      sqlite3_result_text(result, column == KIND ? wpl_kind_key(label->kind) : label->name, -1,
                          SQLITE_STATIC);
    return SQLITE_OK;
  }
  if (column == ARGUMENTS || column == CALL_STACK) {
    WplEventTexts *texts = cursor->source->texts;
    sqlite3_result_text(result,
                        column == ARGUMENTS ? wpl_event_texts_arguments(texts, cursor->event->arguments)
                                            : wpl_event_texts_stack(texts, stack_of(session, cursor->event)),
                        -1, SQLITE_TRANSIENT);
    return SQLITE_OK;
  }
  int64_t number = number_in(session, cursor->event, column);
  if (number != NONE)
    sqlite3_result_int64(result, number);
  return SQLITE_OK;
}

static const char *table_of(WplKind kind) {
  const WplTrackTraits *track = &wpl_track_traits[wpl_kind_track(kind)];
  return track->is_found_by_default ? "events" : track->key;
}

GStrv wpl_sql_event_tables(void) {
  GStrv names = g_new0(char *, WPL_N_KINDS + 2);
  for (WplKind kind = 0; kind < WPL_N_KINDS; kind++)
    if (!g_strv_contains((const char *const *)names, table_of(kind)))
      names[g_strv_length(names)] = g_strdup(table_of(kind));
  names[g_strv_length(names)] = g_strdup(QUEUED_WORK);
  return names;
}

static void free_source(void *source) {
  wpl_event_texts_free(((Source *)source)->texts);
  g_free(source);
}

void wpl_sql_add_events(sqlite3 *connection, const char *name, WplSession *session, const WplFocus *focus,
                        const WplProgress *progress) {
  static const sqlite3_module module = {
      .xConnect = connect_table,
      .xBestIndex = best_index,
      .xDisconnect = disconnect_table,
      .xOpen = open_cursor,
      .xClose = close_cursor,
      .xFilter = filter,
      .xNext = next_event,
      .xEof = is_at_end,
      .xColumn = cell,
      .xRowid = row_id,
  };
  Source source = {session, *focus, progress, .texts = wpl_event_texts_new(session)};
  for (WplKind kind = 0; kind < WPL_N_KINDS; kind++)
    if (g_str_equal(table_of(kind), name))
      source.kinds |= WPL_KINDS(kind);
  source.is_queued_work = g_str_equal(name, QUEUED_WORK);
  if (source.is_queued_work) {
    source.focus = wpl_focus_of_queued_work(focus);
    source.kinds = WPL_KINDS_GPU;
  }
  g_autofree char *module_name = g_strconcat("session_", name, NULL);
  sqlite3_create_module_v2(connection, module_name, &module, g_memdup2(&source, sizeof source), free_source);
}
