#include "analysis/runs.h"

#include "base/compare.h"
#include "base/error.h"
#include "session/lookup.h"

#include <glib/gi18n.h>

struct WplRuns {
  WplSession *session;
  GArray *marks; /* WplRunMark */
  gboolean marked;
};

typedef struct {
  guint index;    /* in the merged runs */
  WplRange first; /* the mark that began it */
} OpenRun;

/* Takes marks by start, longer first. */
typedef struct {
  GArray *marks;
  GHashTable *latest; /* name → OpenRun */
} Merger;

/* One rank's step may end a little after another's next step has begun, so to overlap is not enough: that
 * would chain all steps into one. */
static gboolean belongs_to(WplRange mark, const OpenRun *open, const WplRunMark *merged) {
  int64_t shorter = MIN(wpl_range_duration(mark), wpl_range_duration(open->first));
  gboolean inside = mark.start < merged->end && mark.end <= merged->end;
  return inside || wpl_range_overlap(mark, open->first) > shorter / 2;
}

static void merge(Merger *merger, WplRunMark mark) {
  WplRange range = {mark.start, mark.end};
  OpenRun *open = g_hash_table_lookup(merger->latest, mark.name);
  if (open == NULL) {
    open = g_new(OpenRun, 1);
    g_hash_table_insert(merger->latest, (gpointer)mark.name, open);
  } else {
    WplRunMark *merged = &g_array_index(merger->marks, WplRunMark, open->index);
    if (belongs_to(range, open, merged)) {
      merged->end = MAX(merged->end, mark.end);
      return;
    }
  }
  *open = (OpenRun){merger->marks->len, range};
  g_array_append_val(merger->marks, mark);
}

static int by_start_longer_first(gconstpointer left, gconstpointer right) {
  const WplRunMark *a = left, *b = right;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  return WPL_COMPARE(b->end, a->end);
}

static void merge_run_marks(Merger *merger, WplSession *session) {
  WplId count = wpl_session_count(session, WPL_TABLE_RUNS);
  g_autoptr(GArray) marks = g_array_sized_new(FALSE, FALSE, sizeof(WplRunMark), count);
  for (WplId id = 1; id <= count; id++) {
    WplRunMark mark = *wpl_session_run_mark(session, id);
    mark.start = CLAMP(mark.start, WPL_ALL_TIME.start, WPL_ALL_TIME.end);
    mark.end = CLAMP(mark.end, mark.start, WPL_ALL_TIME.end);
    g_array_append_val(marks, mark);
  }
  g_array_sort(marks, by_start_longer_first);
  for (guint i = 0; i < marks->len; i++)
    merge(merger, g_array_index(marks, WplRunMark, i));
}

/* Whether `name` is `entry` with a return type, namespace, template arguments or parameters around it. */
static gboolean is_qualified_form(const char *name, const char *entry) {
  const char *end = name + strcspn(name, "<");
  for (const char *at = strstr(name, entry); at != NULL && at < end; at = strstr(at + 1, entry)) {
    char next = at[strlen(entry)];
    gboolean called = next == '(' || next == '<';
    if (at == name ? called : at[-1] == ':' ? called || next == '\0' : at[-1] == ' ' && called)
      return TRUE;
  }
  return FALSE;
}

static void merge_occurrences(Merger *merger, WplSession *session, const char *entry, gboolean exactly,
                              GCancellable *cancellable) {
  g_autoptr(WplLabelSet) labels = wpl_label_set_new(session);
  gboolean any = FALSE;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LABELS); id++) {
    const WplLabel *label = wpl_session_label(session, id);
    if (wpl_kind_is(label->kind, WPL_KINDS_SCOPES) &&
        (exactly ? g_str_equal(label->name, entry) : is_qualified_form(label->name, entry))) {
      wpl_label_set_add(labels, id);
      any = TRUE;
    }
  }
  if (!any)
    return;
  WplQuery query = {.range = WPL_ALL_TIME, .kinds = WPL_KINDS_SCOPES, .labels = labels};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, cancellable);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;)
    merge(merger, (WplRunMark){wpl_session_label(session, event->label)->name, event->start, event->end});
}

WplRuns *wpl_runs_new(WplSession *session, const char *entry, GCancellable *cancellable, GError **error) {
  g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(WplRunMark));
  g_autoptr(GHashTable) latest = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Merger merger = {marks, latest};
  const WplInfo *info = wpl_session_info(session);

  gboolean asked = entry != NULL && entry[0] != '\0';
  if (!asked)
    entry = info->entry;
  if (entry[0] != '\0')
    merge_occurrences(&merger, session, entry, TRUE, cancellable);
  if (entry[0] != '\0' && marks->len == 0)
    merge_occurrences(&merger, session, entry, FALSE, cancellable);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  if (asked && marks->len == 0) {
    if (wpl_session_check(session, error))
      g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                  _("No function or range named “%s” was recorded. Check the name, and either build with "
                    "“warpline cc” or mark it as an NVTX range."),
                  entry);
    return NULL;
  }
  if (marks->len == 0)
    merge_run_marks(&merger, session);

  WplRuns *runs = g_atomic_rc_box_new(WplRuns);
  *runs = (WplRuns){wpl_session_ref(session), g_array_ref(marks), marks->len > 0};
  if (!runs->marked)
    g_array_append_vals(marks, &(WplRunMark){info->title, 0, info->duration}, 1);
  return runs;
}

WplRuns *wpl_runs_ref(WplRuns *runs) {
  return g_atomic_rc_box_acquire(runs);
}

static void clear_runs(gpointer data) {
  WplRuns *runs = data;
  g_array_unref(runs->marks);
  wpl_session_unref(runs->session);
}

void wpl_runs_unref(WplRuns *runs) {
  g_atomic_rc_box_release_full(runs, clear_runs);
}

WplSession *wpl_runs_session(const WplRuns *runs) {
  return runs->session;
}

guint wpl_runs_count(const WplRuns *runs) {
  return runs->marks->len;
}

gboolean wpl_runs_are_marked(const WplRuns *runs) {
  return runs->marked;
}

const WplRunMark *wpl_runs_mark(const WplRuns *runs, guint number) {
  g_assert(number >= 1 && number <= runs->marks->len);
  return &g_array_index(runs->marks, WplRunMark, number - 1);
}

static size_t length_without_number(const char *name) {
  size_t length = strlen(name);
  while (length > 0 && g_ascii_isdigit(name[length - 1]))
    length--;
  return length;
}

gboolean wpl_runs_are_alike(const WplRuns *runs, guint one, guint other) {
  const char *a = wpl_runs_mark(runs, one)->name, *b = wpl_runs_mark(runs, other)->name;
  size_t length = length_without_number(a);
  return length == length_without_number(b) && strncmp(a, b, length) == 0;
}

WplFocus wpl_runs_focus(const WplRuns *runs, guint number) {
  const WplRunMark *mark = wpl_runs_mark(runs, number);
  if (!runs->marked)
    return wpl_focus_of_session(runs->session);
  WplRange on_cpu = {mark->start, mark->end};
  return (WplFocus){
      .range = {on_cpu.start, wpl_session_launched_until(runs->session, on_cpu)},
      .counted = on_cpu,
      .match = WPL_MATCH_LAUNCHED_IN,
      .run = number,
  };
}

guint wpl_runs_at(const WplRuns *runs, int64_t time) {
  guint low = 0, high = runs->marks->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(runs->marks, WplRunMark, middle).start <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
