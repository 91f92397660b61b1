/* Records programs that call the stand-in CUPTI, and checks the stack of each call. */
#include "code/lines.h"
#include "collector/recorded.h"

#include <dlfcn.h>

#define NATIVE wpl_beside_test("native-subject")
/* LeakSanitizer needs ptrace. */
#define CONFINED "env", "ASAN_OPTIONS=detect_leaks=0", wpl_beside_test("../sampler/confine")
#define PYTHON_SUBJECT g_test_get_filename(G_TEST_DIST, "stacks", "python-subject.py", NULL)

/* The word after the @ in the frame's line, or its operator in brackets. */
static void append_mark(GString *text, WplSession *session, const WplSite *site) {
  if ((site->flags & WPL_SITE_OPERATOR) != 0)
    g_string_append_printf(text, "[%s] ", site->function);
  g_autoptr(GBytes) source = site->line != 0 ? wpl_session_source_text(session, site->source) : NULL;
  if ((site->flags & WPL_SITE_LIBRARY) != 0)
    g_assert_null(source);
  g_autoptr(WplLines) lines = source != NULL ? wpl_lines_new(source) : NULL;
  const char *mark = lines != NULL ? strstr(wpl_lines_get(lines, site->line), " @") : NULL;
  if (mark != NULL)
    g_string_append_printf(text, "%.*s ", (int)strcspn(mark + 2, " "), mark + 2);
}

static void append_stack(GString *text, WplSession *session, WplId stack) {
  for (; stack != 0; stack = wpl_session_site(session, stack)->caller)
    append_mark(text, session, wpl_session_site(session, stack));
  g_string_append(text, "| ");
}

static GArray *calls_of(WplSession *session) {
  return wpl_events_named(session, WPL_KINDS_CALLS, "cudaDeviceSynchronize");
}

static WplId stack_of(WplSession *session, const GArray *calls, guint index) {
  g_assert_cmpuint(index, <, calls->len);
  return wpl_session_label(session, g_array_index(calls, WplEvent, index).label)->site;
}

/* Each call's marks from the inside out, with a bar after each call. */
static char *describe_calls(WplSession *session) {
  GString *text = g_string_new(NULL);
  g_autoptr(GArray) calls = calls_of(session);
  for (guint i = 0; i < calls->len; i++)
    append_stack(text, session, stack_of(session, calls, i));
  return g_strchomp(g_string_free(text, FALSE));
}

#define assert_calls(run, expected)                                                                          \
  G_STMT_START {                                                                                             \
    g_assert_cmpint((run).outcome.status, ==, 0);                                                            \
    g_autofree char *described = describe_calls((run).session);                                              \
    g_assert_cmpstr(described, ==, expected);                                                                \
  }                                                                                                          \
  G_STMT_END

static const WplSite *find_frame(WplSession *session, guint call, const char *pattern) {
  g_autoptr(GArray) calls = calls_of(session);
  WplId id = stack_of(session, calls, call);
  while (id != 0 && !g_pattern_match_simple(pattern, wpl_session_site(session, id)->function))
    id = wpl_session_site(session, id)->caller;
  return id != 0 ? wpl_session_site(session, id) : NULL;
}

#define LARGE "inlined leaf alloca realigned large "

static void test_native_frames(void) {
  g_auto(WplRecorded) run = RECORD(NATIVE, "frames");
  assert_calls(run,
               LARGE "one | " LARGE "other | " LARGE "one | " LARGE "other | inlined leaf compare qsort |");
  g_assert_cmpuint(find_frame(run.session, 0, "main")->caller, ==, 0);
  g_assert_cmpstr(find_frame(run.session, 0, "leaf")->module, ==, "native-subject");
  const WplSite *sorting = wpl_session_site(run.session, find_frame(run.session, 4, "compare")->caller);
  g_assert_cmpuint(sorting->flags, ==, WPL_SITE_LIBRARY);
}

static void test_other_stacks(gconstpointer is_confined) {
  g_auto(WplRecorded) run =
      is_confined != NULL ? RECORD(CONFINED, NATIVE, "other_stacks") : RECORD(NATIVE, "other_stacks");
  assert_calls(run, "inlined leaf thread | inlined leaf alloca coroutine | inlined leaf handler |");
  g_assert_null(strstr(wpl_warnings_of(run.session), "could not open a pipe"));
}

static void test_unreadable_memory(void) {
  g_auto(WplRecorded) run = RECORD(CONFINED, NATIVE, "no_descriptors");
  g_assert_cmpint(run.outcome.status, ==, 0);
  wpl_assert_contains(wpl_warnings_of(run.session), "could not open a pipe");
}

static void test_deep_stack(void) {
  g_auto(WplRecorded) run = RECORD(NATIVE, "deep");
  assert_calls(run, "inlined leaf bottom |");
}

static void test_closed_modules(void) {
  g_auto(WplRecorded) run = RECORD(NATIVE, "plugins", wpl_beside_test("."));
  assert_calls(run, "first host | second host | first host | second host |");
}

static void test_no_stacks(void) {
  g_auto(WplRecorded) run = RECORD("--no-stacks", NATIVE, "plugins", wpl_beside_test("."));
  assert_calls(run, "| | | |");
  g_assert_cmpuint(wpl_session_count(run.session, WPL_TABLE_SOURCES), ==, 0);
}

static void test_without_lines(void) {
  const char *stripped = wpl_scratch_path("stripped");
  g_auto(WplOutcome) copied = wpl_run("objcopy", "--strip-debug", NATIVE, stripped);
  g_autofree char *search = g_strconcat("LD_LIBRARY_PATH=", wpl_beside_test("."), NULL);
  g_auto(WplRecorded) run = RECORD("--env", search, stripped, "frames");
  g_assert_cmpuint(find_frame(run.session, 0, "realigned")->line, ==, 0);
  g_assert_cmpuint(find_frame(run.session, 0, "realigned")->flags, ==, 0);
}

static void test_edited_source(void) {
  const char *older = wpl_scratch_path("older");
  g_auto(WplOutcome) copied =
      wpl_run("sh", "-c", "cp \"$0\" \"$1\" && touch -d 1970-01-02 \"$1\"", NATIVE, older);
  g_autofree char *search = g_strconcat("LD_LIBRARY_PATH=", wpl_beside_test("."), NULL);
  g_auto(WplRecorded) run = RECORD("--env", search, older, "frames");
  wpl_assert_contains(run.outcome.err, "native-subject.c");
  wpl_assert_contains(run.outcome.err, "changed after the program was built");
  g_auto(WplRecorded) fresh = RECORD(NATIVE, "frames");
  g_assert_null(strstr(fresh.outcome.err, "changed after"));
}

/* Runs copies of the program and its plugins, and then `change` in their folder. */
static WplRecorded record_and_change(const char *change) {
  g_autofree char *script = g_strconcat("cd \"$1\" && cp \"$0\"/native-subject \"$0\"/libplugin-?.so . && "
                                        "LD_LIBRARY_PATH=\"$0\" ./native-subject plugins . && ",
                                        change, NULL);
  return RECORD("sh", "-c", script, wpl_beside_test("."), wpl_scratch_folder());
}

static void test_rebuilt(void) {
  g_auto(WplRecorded) library = record_and_change("cp -p libplugin-0.so libplugin-1.so");
  assert_calls(library, "host | second host | host | second host |");
  wpl_assert_contains(library.outcome.err, "libplugin-1.so was rebuilt or removed");
  g_assert_null(strstr(library.outcome.err, "libplugin-0.so"));

  g_auto(WplRecorded) program = record_and_change("cp -p \"$0\"/kernels-subject native-subject");
  assert_calls(program, "first | second | first | second |");
  wpl_assert_contains(program.outcome.err, "native-subject was rebuilt or removed");

  g_auto(WplRecorded) touched = record_and_change("touch -d '2 seconds' *");
  assert_calls(touched, "first host | second host | first host | second host |");
  g_assert_null(strstr(touched.outcome.err, "rebuilt"));
}

static void test_kernels(void) {
  const char *first = wpl_beside_test("namesakes-1.cubin"), *second = wpl_beside_test("namesakes-0.cubin");
  if (!g_file_test(first, G_FILE_TEST_EXISTS)) {
    g_test_skip("There was no nvcc to compile the kernels with.");
    return;
  }
  g_auto(WplRecorded) run = RECORD(wpl_beside_test("kernels-subject"), first, second);
  g_assert_cmpint(run.outcome.status, ==, 0);
  g_autoptr(GArray) kernels = wpl_events_named(run.session, WPL_KINDS(WPL_KIND_KERNEL), "fill*");
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < kernels->len; i++) {
    const WplEvent *kernel = &g_array_index(kernels, WplEvent, i);
    append_stack(text, run.session, wpl_session_label(run.session, kernel->label)->site);
    append_stack(text, run.session, kernel->stack);
  }
  g_assert_cmpstr(text->str, ==,
                  "first | direct-first | second | direct-second | "
                  "first | captured-first | second | captured-second | ");
}

/* Python */

/* From build-aux/get-pythons, or else from the PATH. It skips the test if there is none. */
static char *find_python(const char *version) {
  g_autofree char *name = g_strconcat("python", version, NULL);
  g_autofree char *installed =
      g_build_filename(g_getenv("WARPLINE_TEST_PYTHONS") ?: "/", version, "bin", name, NULL);
  char *python = g_find_program_in_path(installed) ?: g_find_program_in_path(name);
  g_auto(WplOutcome) tried = python != NULL ? wpl_run(python, "-c", "import ctypes") : (WplOutcome){1};
  if (tried.status != 0) {
    g_test_skip_printf("Python %s is missing. build-aux/get-pythons installs it.", version);
    g_clear_pointer(&python, g_free);
  }
  return python;
}

/* A probe that is built with AddressSanitizer loads only where its runtime came first. */
static const char *preload(void) {
  static char setting[PATH_MAX];
  Dl_info runtime = {""};
  dladdr(dlsym(RTLD_DEFAULT, "__asan_init"), &runtime);
  g_snprintf(setting, sizeof setting, "LD_PRELOAD=%s", runtime.dli_fname);
  return setting;
}

#define PYTHON(python, ...)                                                                                  \
  "env", preload(), "ASAN_OPTIONS=detect_leaks=0", python, PYTHON_SUBJECT, __VA_ARGS__

#define PYTHON_FRAMES "leaf one | leaf other | leaf init class | leaf managed with | leaf generator thread |"

static const char *folder_of_scripts(void) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(folder, "a.py", "leaf()  # @a\n");
  wpl_scratch_put(folder, "b.py", "leaf()  # @b\n");
  return folder;
}

static void test_python(gconstpointer version) {
  g_autofree char *python = find_python(version);
  if (python == NULL)
    return;
  g_auto(WplRecorded) run = RECORD(PYTHON(python, "frames"));
  assert_calls(run, PYTHON_FRAMES);
  const WplSite *leaf = find_frame(run.session, 0, "leaf");
  g_assert_cmpuint(leaf->flags, ==, WPL_SITE_PYTHON);
  g_assert_cmpuint(leaf->function_line, ==, leaf->line - 1);
  g_assert_null(find_frame(run.session, 0, "driver_call"));
  gboolean is_qualified = !g_str_equal(version, "3.9") && !g_str_equal(version, "3.10");
  g_assert_nonnull(find_frame(run.session, 2, is_qualified ? "Größe.__init__" : "__init__"));
  const WplSite *library = find_frame(run.session, 3, "*__enter__");
  g_assert_cmpuint(library->flags, ==, WPL_SITE_PYTHON | WPL_SITE_LIBRARY);
  g_assert_cmpstr(library->module, ==, "contextlib");

  g_auto(WplRecorded) workers = RECORD(PYTHON(python, "workers"));
  assert_calls(workers, "leaf worker | leaf worker |");
  g_auto(WplRecorded) reused = RECORD(PYTHON(python, "reused_code", folder_of_scripts()));
  assert_calls(reused, "leaf a | leaf b | leaf a | leaf b | leaf a | leaf b |");
  g_auto(WplRecorded) daemons = RECORD(PYTHON(python, "daemons"));
  g_assert_cmpint(daemons.outcome.status, ==, 0);
}

static void test_both_stacks(void) {
  g_auto(WplRecorded) run = RECORD("--call-sites", PYTHON("python3", "workers"));
  assert_calls(run, "leaf worker | leaf worker |");
  g_assert_cmpuint(find_frame(run.session, 0, "driver_call")->line, >, 0);
  g_assert_null(find_frame(run.session, 0, "_PyEval*"));
}

static void test_edited_script(void) {
  g_auto(WplRecorded) run = RECORD(PYTHON("python3", "edited", folder_of_scripts()));
  wpl_assert_contains(run.outcome.err, "a.py was changed after the program was built or started");
}

static void assert_backward(WplRecorded run) {
  assert_calls(run, "leaf tanh | leaf no-gradient | leaf after-view | [TanhBackward0] leaf tanh | "
                    "[SliceBackward0] backward | leaf [AccumulateGrad] backward |");
  g_assert_cmpstr(run.outcome.out, ==, "2\n2\n2\n");
  g_assert_true(find_frame(run.session, 3, "TanhBackward0")->flags & WPL_SITE_BORROWED);
}

static void test_backward(gconstpointer is_intrusive) {
  g_auto(WplRecorded) run = RECORD(PYTHON("python3", "backward", is_intrusive));
  assert_backward(run);
}

static void test_confined_python(void) {
  g_auto(WplRecorded) threads = RECORD(CONFINED, PYTHON("python3", "frames"));
  assert_calls(threads, PYTHON_FRAMES);
  g_auto(WplRecorded) backward = RECORD(CONFINED, PYTHON("python3", "backward", "0"));
  assert_backward(backward);
}

static void test_unknown_python(gconstpointer version) {
  g_autofree char *python = find_python(version);
  if (python == NULL)
    return;
  g_auto(WplRecorded) run = RECORD(PYTHON(python, "frames"));
  assert_calls(run, "| | | | |");
  g_assert_nonnull(find_frame(run.session, 0, "driver_call"));
  wpl_assert_contains(run.outcome.err, "CUDA calls have no Python stacks");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autofree char *capture = g_test_build_filename(G_TEST_DIST, "collector", "mixed.cupti", NULL);
  g_autofree char *subjects = g_test_build_filename(G_TEST_BUILT, "stacks", NULL);
  g_setenv("CAPTURE", capture, TRUE);
  g_setenv("SUBJECTS", subjects, TRUE);
  g_test_add_func("/stacks/native/frames", test_native_frames);
  g_test_add_data_func("/stacks/native/other-stacks", NULL, test_other_stacks);
  g_test_add_data_func("/stacks/confined/other-stacks", "confined", test_other_stacks);
  g_test_add_func("/stacks/confined/python", test_confined_python);
  g_test_add_func("/stacks/confined/unreadable", test_unreadable_memory);
  g_test_add_func("/stacks/native/deep", test_deep_stack);
  g_test_add_func("/stacks/native/closed-modules", test_closed_modules);
  g_test_add_func("/stacks/native/no-stacks", test_no_stacks);
  g_test_add_func("/stacks/native/without-lines", test_without_lines);
  g_test_add_func("/stacks/native/edited", test_edited_source);
  g_test_add_func("/stacks/native/rebuilt", test_rebuilt);
  g_test_add_func("/stacks/kernels", test_kernels);
  static const char *const versions[] = {"3.9", "3.10", "3.11", "3.12", "3.13", "3.14"};
  for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
    g_autofree char *path = g_strconcat("/stacks/python/", versions[i], NULL);
    g_test_add_data_func(path, versions[i], test_python);
  }
  g_test_add_data_func("/stacks/python/too-old", "3.8", test_unknown_python);
  g_test_add_data_func("/stacks/python/free-threaded", "3.14t", test_unknown_python);
  g_test_add_func("/stacks/python/with-native", test_both_stacks);
  g_test_add_func("/stacks/python/edited", test_edited_script);
  g_test_add_data_func("/stacks/backward/shared-nodes", "0", test_backward);
  g_test_add_data_func("/stacks/backward/intrusive-nodes", "1", test_backward);
  return g_test_run();
}
