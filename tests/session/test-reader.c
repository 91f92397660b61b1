/* Files that are no session, or no longer a sound one. */
#include "base/error.h"
#include "session/database.h"
#include "session/spans.h"
#include "session/sums.h"
#include "support/open.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/sketch.h"

static GBytes *sound;

static const char *changed_session(const char *sql) {
  const char *path =
      wpl_scratch_file("changed.warpline", g_bytes_get_data(sound, NULL), (gssize)g_bytes_get_size(sound));
  g_autoptr(sqlite3) database = NULL;
  g_assert_cmpint(sqlite3_open(path, &database), ==, SQLITE_OK);
  g_assert_cmpint(sqlite3_exec(database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  return path;
}

static gboolean read_everything(const char *path, GError **error) {
  g_autoptr(WplSession) session = wpl_session_open(path, error);
  if (session == NULL)
    return FALSE;
  WplRange extent = wpl_session_extent(session);
  for (WplTable table = 0; table < WPL_N_TABLES; table++)
    for (WplId id = 1; id <= wpl_session_count(session, table); id++)
      wpl_session_row(session, table, id);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){extent}, NULL);
  while (wpl_cursor_next(cursor) != NULL)
    continue;
  g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(WplSpan));
  for (WplId lane = 1; lane <= wpl_session_count(session, WPL_TABLE_LANES); lane++)
    wpl_session_spans(session, lane, extent, (double)extent.end / 500, WPL_FETCH_WAIT, spans);
  g_array_unref(wpl_session_tally(session, extent, WPL_MATCH_LAUNCHED_IN, NULL));
  wpl_session_times(session, extent);
  return wpl_session_check(session, error);
}

static void assert_refused(const char *path, WplError code, const char *words) {
  g_autoptr(GError) error = NULL;
  g_assert_false(read_everything(path, &error));
  g_assert_error(error, WPL_ERROR, (int)code);
  wpl_assert_contains(error->message, path);
  wpl_assert_contains(error->message, words);
}

static void test_no_session(void) {
  assert_refused(wpl_scratch_path("missing"), WPL_ERROR_NOT_FOUND, "No such file");
  assert_refused(g_get_tmp_dir(), WPL_ERROR_FAILED, "not an ordinary file");
  assert_refused(wpl_scratch_file("empty", "", 0), WPL_ERROR_UNKNOWN_FORMAT, "not a Warpline session");
  assert_refused(wpl_scratch_file("text", "some words\n", -1), WPL_ERROR_UNKNOWN_FORMAT,
                 "not a Warpline session");
  assert_refused(changed_session("PRAGMA application_id = 5"), WPL_ERROR_UNKNOWN_FORMAT,
                 "not a Warpline session");
}

static void test_newer_format(void) {
  assert_refused(changed_session("PRAGMA user_version = 999"), WPL_ERROR_NEWER_FORMAT, "Update Warpline");
}

static void test_damage(void) {
  static const char *const changes[] = {
      "DROP TABLE chunks",
      "DELETE FROM info",
      "DELETE FROM strings WHERE id = 9",
      "DELETE FROM labels WHERE id = 9",
      "DELETE FROM tiles",
      "DELETE FROM states",
      "UPDATE chunks SET data = substr(data, 2)",
      "UPDATE info SET duration = 5",
      "UPDATE labels SET kind = 99",
      "UPDATE labels SET kind = 0",
      "UPDATE labels SET id = 2000000000 WHERE id = 1",
      "UPDATE lanes SET n_events = n_events + 1",
      "UPDATE lanes SET owner = 500",
      "UPDATE streams SET device = 2",
      "UPDATE strings SET text = x'ff' WHERE id = 1",
      "ALTER TABLE runs RENAME TO old; CREATE VIEW runs AS SELECT * FROM old",
  };
  g_assert_true(read_everything(changed_session("SELECT 1"), NULL));
  for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
    g_test_message("%s", changes[i]);
    assert_refused(changed_session(changes[i]), WPL_ERROR_DAMAGED, "is damaged");
  }
  assert_refused(wpl_scratch_file("half", g_bytes_get_data(sound, NULL), (gssize)g_bytes_get_size(sound) / 2),
                 WPL_ERROR_DAMAGED, "is damaged");
}

static void test_odd_file_names(void) {
  const char *const names[] = {"a b?mode=memory#c%20.warpline", "file:x", "\xff.warpline"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *path = wpl_scratch_path(names[i]);
    wpl_write_lifelike_session(path, 10, 1);
    g_assert_true(read_everything(path, NULL));
  }
}

static gpointer count_events(gpointer session) {
  size_t count = 0;
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){WPL_ALL_TIME}, NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;)
    count += wpl_session_label(session, event->label)->name[0] != '\0';
  return GSIZE_TO_POINTER(count);
}

static void test_threads_share_a_deleted_file(void) {
  const char *path = changed_session("SELECT 1");
  g_autoptr(WplSession) session = wpl_must_open(path);
  g_assert_no_errno(unlink(path));
  GThread *threads[4];
  for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
    threads[i] = g_thread_new(NULL, count_events, session);
  for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
    size_t count = GPOINTER_TO_SIZE(g_thread_join(threads[i]));
    g_assert_cmpint(count, ==, wpl_session_info(session)->n_events);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  const char *path = wpl_scratch_path("sound.warpline");
  wpl_write_lifelike_session(path, 100000, 1);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  sound = g_mapped_file_get_bytes(file);
  g_test_add_func("/reader/no-session", test_no_session);
  g_test_add_func("/reader/newer-format", test_newer_format);
  g_test_add_func("/reader/damage", test_damage);
  g_test_add_func("/reader/odd-file-names", test_odd_file_names);
  g_test_add_func("/reader/threads-share-a-deleted-file", test_threads_share_a_deleted_file);
  return g_test_run();
}
