#include "base/error.h"
#include "formats/export.h"
#include "formats/sql/query.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "traces.h"

#include <pty.h>

static const char *lifelike(void) {
  static const char *path;
  if (path == NULL) {
    path = wpl_scratch_path("lifelike.warpline");
    wpl_write_lifelike_session(path, 6000, 1);
  }
  return path;
}

static char *random_condition(WplSession *session, GRand *random) {
  static const char *const relations[] = {"=", "<", "<=", ">", ">=", "!="};
  static const char *const fixed[] = {
      "kind = 'kernel'",
      "kind IN ('copy', 'loop')",
      "kind = 'KERNEL' COLLATE NOCASE",
      "kind = 'none'",
      "name LIKE '%MEM%'",
      "name GLOB 'cuda*'",
      "name = 'cudaLaunchKernel'",
      "name = NULL",
      "label = 3",
      "label = 99999",
      "thread = 2",
      "thread = 0",
      "stream IN (1, 3)",
      "start_ns > '50000'",
      "start_ns > -0.5",
      "start_ns < 1e300",
      "(start_ns < 90000 OR duration_ns > 90000)",
  };
  if (g_rand_boolean(random))
    return g_strdup(fixed[g_rand_int_range(random, 0, G_N_ELEMENTS(fixed))]);
  /* A value that some event has, so that the bounds are met exactly. */
  const char *column = g_rand_boolean(random) ? "start_ns" : "duration_ns";
  g_autofree char *sql =
      g_strdup_printf("SELECT %s FROM events LIMIT 1 OFFSET %d", column, g_rand_int_range(random, 0, 5000));
  g_autofree char *value = wpl_rows_of(session, sql);
  return g_strdup_printf("%s %s %s%s", column,
                         relations[g_rand_int_range(random, 0, G_N_ELEMENTS(relations))], value,
                         g_rand_int_range(random, 0, 4) == 0 ? ".5" : "");
}

static void test_conditions_equal_a_plain_table(void) {
  g_autoptr(WplSession) session = wpl_must_import(lifelike());
  const char *path = wpl_scratch_path("plain.sqlite");
  g_assert_true(
      wpl_export(session, &(WplExport){WPL_EXPORT_SQLITE, wpl_focus_of_session(session)}, path, NULL, NULL));
  g_autoptr(sqlite3) plain = wpl_database_open_untrusted(path, NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  int n_with_rows = 0;
  for (int i = 0; i < 200; i++) {
    g_autofree char *first = random_condition(session, random), *second = random_condition(session, random);
    g_autofree char *sql =
        g_strdup_printf("SELECT count(*) + total(start_ns) FROM (SELECT start_ns FROM events WHERE %s AND %s"
                        " ORDER BY start_ns %s LIMIT %d)",
                        first, second, i % 2 ? "DESC" : "ASC", i % 3 ? -1 : 10);
    int64_t expected;
    g_assert_true(wpl_database_integer(plain, sql, &expected));
    g_autofree char *found = wpl_rows_of(session, sql);
    if (g_ascii_strtoll(found, NULL, 10) != expected)
      g_error("%s gives %s, not %" G_GINT64_FORMAT, sql, found, expected);
    n_with_rows += expected > 0;
  }
  g_assert_cmpint(n_with_rows, >, 50);
}

static void test_join_to_the_call_uses_the_index(void) {
#define JOIN                                                                                                 \
  " FROM events work JOIN events call ON call.start_ns = work.launched_ns AND call.correlation = "           \
  "work.correlation"
  g_autoptr(WplSession) session = wpl_must_import(lifelike());
  g_autofree char *n_launched = wpl_rows_of(session, "SELECT count(launched_ns) FROM events");
  wpl_assert_rows(session, "SELECT count(*)" JOIN " WHERE call.kind LIKE 'call%'", n_launched);
  g_autofree char *plan = wpl_rows_of(session, "EXPLAIN QUERY PLAN SELECT 1" JOIN);
  wpl_assert_contains(plan, "INDEX 0:C");
}

static void test_only_reads(void) {
  const char *target = wpl_scratch_path("made.db");
  g_autofree char *attach = g_strdup_printf("ATTACH '%s' AS other", target);
  g_autofree char *vacuum = g_strdup_printf("VACUUM INTO '%s'", target);
  const char *statements[] = {attach,
                              vacuum,
                              "DELETE FROM labels",
                              "CREATE TEMP TABLE t (x)",
                              "DROP VIEW events",
                              "PRAGMA writable_schema = ON",
                              "SELECT 1; DELETE FROM labels",
                              "SELECT load_extension('x')",
                              "SELECT \"no_such_column\" FROM labels",
                              ""};
  for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
    g_auto(WplOutcome) outcome = wpl_run("warpline", "sql", lifelike(), statements[i]);
    g_assert_cmpint(outcome.status, >, 0);
    g_assert_cmpstr(outcome.out, ==, "");
    wpl_assert_contains(outcome.err, "warpline: ");
  }
  g_assert_false(g_file_test(target, G_FILE_TEST_EXISTS));
}

static void test_formats_keep_text_harmless(void) {
  static const char *const cases[][2] = {
      {"text", "name         n\n=1\\x1b[2J\"  -5\n"},
      {"csv", "name,n\n\"'=1\033[2J\"\"\",-5\n"},
      {"json", "[\n  {\n    \"name\": \"=1\\u001B[2J\\\"\",\n    \"n\": -5\n  }\n]\n"},
  };
  const char *trace =
      wpl_scratch_file("a.json", "[{\"ph\":\"i\",\"ts\":1,\"name\":\"=1\\u001b[2J\\\"\"}]", -1);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(WplOutcome) outcome = wpl_run(
        "warpline", "sql", trace, "SELECT name, -5 AS n FROM events; -- done", "--format", cases[i][0]);
    g_assert_cmpstr(outcome.out, ==, cases[i][1]);
  }
}

static void test_csv_cannot_steer_a_terminal(void) {
  int terminal = -1, program_side = -1;
  g_assert_no_errno(openpty(&terminal, &program_side, NULL, NULL, NULL));
  FILE *stream = fdopen(program_side, "w");
  g_autoptr(WplSession) session = wpl_open_text("[{\"ph\":\"i\",\"ts\":1,\"name\":\"a\\u001b[2J\"}]");
  WplFocus focus = wpl_focus_of_session(session);
  g_assert_true(wpl_sql_query(session, &focus, "SELECT name FROM events", WPL_ROWS_CSV, stream, NULL, NULL));
  fflush(stream);
  g_autoptr(GString) shown = g_string_new(NULL);
  for (char byte; !g_str_has_suffix(shown->str, "J"); g_string_append_c(shown, byte))
    g_assert_cmpint(read(terminal, &byte, 1), ==, 1);
  g_assert_cmpstr(shown->str, ==, "name\r\na\\x1b[2J");
  fclose(stream);
  close(terminal);
}

static void test_json_keeps_every_digit(void) {
  g_auto(WplOutcome) outcome =
      wpl_run("warpline", "sql", lifelike(), "--format=json", "SELECT 1234567890123.5 AS a, 1e999 AS b");
  wpl_assert_contains(outcome.out, "\"a\": 1234567890123.5,\n    \"b\": null");
}

static ssize_t cancel_on_write(void *cancellable, const char *bytes, size_t length) {
  g_cancellable_cancel(cancellable);
  return (ssize_t)length;
}

/* It yields one row, and then looks for another for ever. */
static void test_endless_query_is_cancelled(void) {
  g_autoptr(WplSession) session = wpl_must_import(lifelike());
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  FILE *stream = fopencookie(cancellable, "w", (cookie_io_functions_t){.write = cancel_on_write});
  setvbuf(stream, NULL, _IONBF, 0);
  WplFocus focus = wpl_focus_of_session(session);
  g_autoptr(GError) error = NULL;
  wpl_sql_query(session, &focus,
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 2 FROM n) SELECT i FROM n WHERE i = 1",
                WPL_ROWS_CSV, stream, &(WplProgress){cancellable}, &error);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  fclose(stream);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sql/conditions-equal-a-plain-table", test_conditions_equal_a_plain_table);
  g_test_add_func("/sql/join-to-the-call-uses-the-index", test_join_to_the_call_uses_the_index);
  g_test_add_func("/sql/only-reads", test_only_reads);
  g_test_add_func("/sql/formats-keep-text-harmless", test_formats_keep_text_harmless);
  g_test_add_func("/sql/csv-cannot-steer-a-terminal", test_csv_cannot_steer_a_terminal);
  g_test_add_func("/sql/json-keeps-every-digit", test_json_keeps_every_digit);
  g_test_add_func("/sql/endless-query-is-cancelled", test_endless_query_is_cancelled);
  return g_test_run();
}
