#include "config.h"

#include "base/error.h"
#include "base/json.h"
#include "base/library-code.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "support/scratch.h"

#include <math.h>

static void test_quantities(void) {
  g_assert_cmpstr(wpl_format_time(999).text, ==, "999 ns");
  g_assert_cmpstr(wpl_format_time(1520000).text, ==, "1.52 ms");
  g_assert_cmpstr(wpl_format_time(9996).text, ==, "10.0 µs");
  g_assert_cmpstr(wpl_format_time(999600).text, ==, "1.00 ms");
  g_assert_cmpstr(wpl_format_time(-INT64_C(3600000000000)).text, ==, "-3600 s");
  g_assert_cmpstr(wpl_format_bytes(6220800).text, ==, "6.22 MB");
  g_assert_cmpstr(wpl_format_throughput(25000, 1000).text, ==, "25.0 GB/s");
  g_assert_cmpstr(wpl_format_percent(0.413).text, ==, "41 %");
  g_assert_cmpstr(wpl_format_percent(0.004).text, ==, "0.4 %");
}

static void test_parse_time(void) {
  static const struct {
    const char *text;
    int64_t ns;
  } times[] = {{"12.5ms", 12500000}, {"3 s", 3000000000}, {"40µs", 40000}, {"0", 0},     {"12", -1},
               {"ms", -1},           {"-1s", -1},         {"nans", -1},    {"1e30s", -1}};
  for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
    int64_t ns = -1;
    g_autoptr(GError) error = NULL;
    g_assert_cmpint(wpl_parse_time(times[i].text, &ns, &error), ==, times[i].ns >= 0);
    g_assert_cmpint(ns, ==, times[i].ns);
    g_assert_true(ns >= 0 || g_error_matches(error, WPL_ERROR, WPL_ERROR_USAGE));
  }
}

static void test_text_stays_text(void) {
  g_assert_cmpuint(wpl_text_width("µs 核e\u0301"), ==, 6);
  g_autofree char *shown = wpl_text_for_terminal("a\033[2J\xc2\x9b\xffé");
  g_assert_cmpstr(shown, ==, "a\\x1b[2J\\x9b\uFFFDé");
  g_autoptr(GString) row = g_string_new(NULL);
  wpl_text_append_csv(row, "=f(\"a\", 1)");
  g_assert_cmpstr(row->str, ==, "\"'=f(\"\"a\"\", 1)\"");
}

static void test_json(void) {
  g_autofree char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  g_autoptr(WplJson) json = wpl_json_new(stream, FALSE);
  wpl_json_begin_object(json, NULL);
  wpl_json_string(json, "name", "\"\n\xc2\x9bµ\xc2\x80");
  wpl_json_begin_array(json, "values");
  wpl_json_integer(json, NULL, INT64_MAX);
  wpl_json_double(json, NULL, 0.25);
  wpl_json_double(json, NULL, NAN);
  wpl_json_end_array(json);
  wpl_json_end_object(json);
  fclose(stream);
  g_assert_cmpstr(text, ==,
                  "{\"name\":\"\\\"\\n\\u009Bµ\\u0080\",\"values\":[9223372036854775807,0.25,null]}");
}

static const char *prefix;

static void assert_path(const char *program_folder, char *(*find)(const char *), const char *expected) {
  g_autofree char *folder = g_build_filename(prefix, program_folder, NULL);
  g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
  g_setenv("WARPLINE_PROGRAM_DIR", folder, TRUE);
  g_autofree char *found = find("name");
  g_autofree char *path = g_build_filename(prefix, expected, "name", NULL);
  g_assert_cmpstr(found, ==, path);
}

static void test_paths(void) {
  prefix = wpl_scratch_folder();
  assert_path("build", wpl_path_of_private, "build");
  assert_path("build", wpl_path_of_data, "build/data");
  /* By itself, this is a build folder or bundle of that name. */
  assert_path(WPL_BIN_DIR, wpl_path_of_private, WPL_BIN_DIR);

  assert_path(WPL_PRIVATE_DIR, wpl_path_of_private, WPL_PRIVATE_DIR);
  assert_path(WPL_PRIVATE_DIR, wpl_path_of_program, WPL_BIN_DIR);
  assert_path(WPL_PRIVATE_DIR, wpl_path_of_data, WPL_DATA_DIR);
  assert_path(WPL_BIN_DIR, wpl_path_of_private, WPL_PRIVATE_DIR);
  assert_path(WPL_BIN_DIR, wpl_path_of_data, WPL_DATA_DIR);
}

static void assert_absolute(const char *typed, const char *below_prefix) {
  g_autofree char *found = wpl_path_absolute(typed);
  g_autofree char *expected = g_strconcat(prefix, below_prefix, NULL);
  g_assert_cmpstr(found, ==, expected);
}

static void test_paths_through_a_link(void) {
  prefix = wpl_scratch_folder();
  wpl_scratch_put(prefix, "disk/work/file", "");
  g_autofree char *link = g_build_filename(prefix, "link", NULL), *before = g_get_current_dir();
  g_assert_no_errno(symlink("disk/work", link));
  g_assert_no_errno(chdir(link));
  g_setenv("PWD", link, TRUE);
  assert_absolute("./new", "/link/new");
  assert_absolute("a..b/", "/link/a..b");
  assert_absolute("..", "/disk");
  assert_absolute("..//new", "/disk/new");
  assert_absolute("../../link/../work/file", "/disk/work/file");
  assert_absolute("absent/../file", "/link/absent/../file");
  g_assert_no_errno(chdir(before));
}

static void test_python_files_without_their_folder(void) {
  g_assert_true(wpl_traced_path_is_library("contextlib.py"));
  g_assert_true(wpl_traced_path_is_library("logging/__init__.py"));
  g_assert_true(wpl_traced_path_is_library("numpy/_core/numeric.py"));
  g_assert_false(wpl_traced_path_is_library("logging_setup.py"));
  g_assert_false(wpl_traced_path_is_library("model/typing.py"));
  g_assert_false(wpl_traced_path_is_library("/queue.py"));
  g_assert_false(wpl_traced_path_is_library("random/kernel.cu"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/base/quantities", test_quantities);
  g_test_add_func("/base/parse-time", test_parse_time);
  g_test_add_func("/base/text-stays-text", test_text_stays_text);
  g_test_add_func("/base/json", test_json);
  g_test_add_func("/base/paths", test_paths);
  g_test_add_func("/base/paths-through-a-link", test_paths_through_a_link);
  g_test_add_func("/base/python-files-without-their-folder", test_python_files_without_their_folder);
  return g_test_run();
}
