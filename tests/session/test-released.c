/* Sessions as each format version wrote them. Once a version is released, its files are never replaced. */
#include "base/error.h"
#include "session/arguments.h"
#include "session/database.h"
#include "session/edges.h"
#include "session/spans.h"
#include "session/sums.h"
#include "support/open.h"
#include "support/scratch.h"

typedef struct {
  const char *file;
  int64_t n_events, total_ns, gpu_busy_ns, n_metrics, n_line_samples, source_bytes;
  int64_t n_samples, n_allocations, n_arguments, n_launching_frames, n_edges; /* from format 2 on */
} Released;

static const Released released[] = {
    {"1-fog.warpline", 76, 613631749, 2544084, 0, 0, 16522},
    {"1-metrics.warpline", 30, 363977097, 9707023, 1, 7502090, 8016},
    {"1-tiles.warpline", 50460, 755771584, 37217690, 0, 0, 0},
    {"2-excerpt.warpline", 311, 11871277, 11309496, 0, 0, 1388, 11, 0, 0, 2242, 0},
    {"2-metrics.warpline", 32, 1042081647, 42907064, 1, 527851, 10560, 13, 4, 0, 4, 2},
    {"2-python.warpline", 5059, 18928213862, 146035633, 0, 0, 1375, 3017, 2020, 0, 19274, 47},
    {"2-ranks.warpline", 3848, 41225826732, 1437305470, 0, 0, 2335, 1909, 7892, 176, 13648, 795},
};

static void check_events(WplSession *session, const Released *expected) {
  WplRange extent = wpl_session_extent(session);
  WplTally walked = {0};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){extent}, NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL; walked.count++)
    walked.total += wpl_event_duration(event);
  g_assert_cmpint(walked.count, ==, expected->n_events);
  g_assert_cmpint(walked.total, ==, expected->total_ns);

  g_autoptr(GArray) tallies = wpl_session_tally(session, extent, WPL_MATCH_STARTS_IN, NULL);
  int64_t tallied_ns = 0;
  for (guint i = 0; i < tallies->len; i++)
    tallied_ns += g_array_index(tallies, WplTally, i).total;
  g_assert_cmpint(tallied_ns, ==, expected->total_ns);
  g_assert_cmpint(wpl_session_times(session, extent).ns[WPL_TIME_GPU_BUSY], ==, expected->gpu_busy_ns);

  for (WplId lane = 1; lane <= wpl_session_count(session, WPL_TABLE_LANES); lane++) {
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(WplSpan));
    wpl_session_spans(session, lane, extent, (double)extent.end / 500, WPL_FETCH_WAIT, spans);
    g_assert_cmpuint(spans->len, >, 0);
  }
}

static void check_rows(WplSession *session, const Released *expected) {
  for (WplTable table = 0; table < WPL_N_TABLES; table++)
    for (WplId id = 1; id <= wpl_session_count(session, table); id++)
      wpl_session_row(session, table, id);
  g_assert_cmpint(wpl_session_count(session, WPL_TABLE_METRICS), ==, expected->n_metrics);

  int64_t n_line_samples = 0;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LINE_SAMPLES); id++)
    n_line_samples += wpl_session_line_sample(session, id)->samples;
  g_assert_cmpint(n_line_samples, ==, expected->n_line_samples);

  size_t source_bytes = 0;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_SOURCES); id++) {
    g_autoptr(GBytes) text = wpl_session_source_text(session, id);
    source_bytes += text != NULL ? g_bytes_get_size(text) : 0;
  }
  g_assert_cmpint(source_bytes, ==, expected->source_bytes);
}

static void check_further_parts(WplSession *session, const Released *expected) {
  Released found = {0};
  g_autoptr(WplCursor) cursor =
      wpl_cursor_new(session, &(WplQuery){WPL_ALL_TIME, .kinds = WPL_KINDS_ALL}, NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;) {
    WplKind kind = wpl_session_label(session, event->label)->kind;
    found.n_samples += kind == WPL_KIND_SAMPLE;
    found.n_allocations += kind == WPL_KIND_ALLOCATION;
    g_autofree WplArguments *arguments = wpl_session_arguments(session, event->arguments);
    found.n_arguments += (int64_t)arguments->count;
    for (WplId site = event->stack; site != 0; site = wpl_session_site(session, site)->caller)
      found.n_launching_frames++;
  }
  g_autoptr(GArray) edges = wpl_session_edges(session, WPL_ALL_TIME);
  g_assert_cmpint(found.n_samples, ==, expected->n_samples);
  g_assert_cmpint(found.n_allocations, ==, expected->n_allocations);
  g_assert_cmpint(found.n_arguments, ==, expected->n_arguments);
  g_assert_cmpint(found.n_launching_frames, ==, expected->n_launching_frames);
  g_assert_cmpint(edges->len, ==, expected->n_edges);
}

static void test_opens_whole(gconstpointer data) {
  const Released *expected = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(WplSession) session =
      wpl_session_open(g_test_get_filename(G_TEST_DIST, "session/released", expected->file, NULL), &error);
  g_assert_no_error(error);
  check_events(session, expected);
  check_rows(session, expected);
  if (!g_str_has_prefix(expected->file, "1-"))
    check_further_parts(session, expected);
  wpl_session_check(session, &error);
  g_assert_no_error(error);
}

static GBytes *bytes_of(const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  return g_file_load_bytes(file, NULL, NULL, NULL);
}

static const char *changed_copy(const char *sql) {
  g_autoptr(GBytes) bytes =
      bytes_of(g_test_get_filename(G_TEST_DIST, "session/released/1-fog.warpline", NULL));
  const char *path =
      wpl_scratch_file("old.warpline", g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
  g_autoptr(sqlite3) database = NULL;
  sqlite3_open(path, &database);
  g_assert_cmpint(sqlite3_exec(database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  return path;
}

static void test_is_never_written_to(void) {
  const char *path = changed_copy(
      "INSERT INTO strings VALUES (9999, 'Mind this.'); INSERT INTO warnings VALUES (NULL, 9999, 1)");
  g_autoptr(GBytes) before = bytes_of(path);
  g_autoptr(WplSession) session = wpl_must_open(path);
  const WplWarning *last = wpl_session_warning(session, wpl_session_count(session, WPL_TABLE_WARNINGS));
  g_assert_cmpstr(last->message, ==, "Mind this.");
  g_assert_true(last->is_note);
  g_assert_cmpstr(wpl_session_path(session), ==, path);
  g_autoptr(GBytes) after = bytes_of(path);
  g_assert_true(g_bytes_equal(before, after));
}

static void test_damage_is_refused(void) {
  static const char *const changes[] = {"DELETE FROM lanes WHERE id = 1", "UPDATE lanes SET owner = 99",
                                        "UPDATE labels SET kind = 0",
                                        "UPDATE chunks SET data = substr(data, 2)", "DROP TABLE lanes"};
  for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(wpl_session_open(changed_copy(changes[i]), &error));
    g_assert_error(error, WPL_ERROR, WPL_ERROR_DAMAGED);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(released); i++) {
    g_autofree char *path = g_strconcat("/released/", released[i].file, NULL);
    g_test_add_data_func(path, &released[i], test_opens_whole);
  }
  g_test_add_func("/released/is-never-written-to", test_is_never_written_to);
  g_test_add_func("/released/damage-is-refused", test_damage_is_refused);
  return g_test_run();
}
