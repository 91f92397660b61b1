/* Records unmarked programs, with the machine's own permissions and as a container would. */
#include "base/paths.h"
#include "collector/recorded.h"

#include "record/sampler/format.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#define MS INT64_C(1000000)
#define SAMPLE_FLAGS                                                                                         \
  (WPL_LABEL_OFF_CPU | WPL_LABEL_SLEEP | WPL_LABEL_IO | WPL_LABEL_LOCK | WPL_LABEL_GIL |                     \
   WPL_LABEL_GARBAGE_COLLECTION)

static const char *source_path(const char *name) {
  g_autofree char *path = g_test_build_filename(G_TEST_DIST, "sampler", name, NULL);
  return g_intern_string(path);
}

static uint32_t line_with(const char *name, const char *mark) {
  g_autofree char *text = wpl_contents_of(source_path(name));
  wpl_assert_contains(text, mark);
  uint32_t line = 1;
  for (const char *at = strstr(text, mark); at > text; at--)
    line += *at == '\n';
  return line;
}

static const char *compile(const char *flags) {
  const char *path = wpl_scratch_path("subject");
  g_autofree char *command = g_strdup_printf("c++ -g -pthread %s \"$0\" -o \"$1\"", flags);
  g_auto(WplOutcome) outcome = wpl_run("sh", "-c", command, source_path("subject.cpp"), path);
  g_assert_cmpstr(outcome.err, ==, "");
  return path;
}

static const char *subject(void) {
  static const char *path;
  return path = path != NULL ? path : compile("-O2 -fno-optimize-sibling-calls");
}

/* LeakSanitizer needs ptrace. */
static WplSession *record_words(gconstpointer is_confined, const char *const *words) {
  const char *path = wpl_scratch_path("out.warpline");
  g_autofree char *warpline = wpl_path_of_program("warpline");
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (is_confined != NULL)
    g_strv_builder_add_many(builder, "env", "ASAN_OPTIONS=detect_leaks=0", wpl_beside_test("confine"), NULL);
  g_strv_builder_add_many(builder, warpline, "record", "-o", path, NULL);
  g_strv_builder_addv(builder, (const char **)words);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  g_auto(WplOutcome) outcome = wpl_run_in(NULL, (const char *const *)argv);
  g_test_message("%s", outcome.err);
  g_assert_cmpstr(outcome.out, ==, "");
  g_assert_cmpint(outcome.status, ==, 0);
  return wpl_must_open(path);
}

#define record(is_confined, ...) record_words(is_confined, (const char *const[]){__VA_ARGS__, NULL})

/* Of the samples with just these flags that lie in a function, and at `line` of it unless that is 0. */
static int64_t time_at(WplSession *session, const char *pattern, uint32_t line, uint32_t flags) {
  g_autoptr(GArray) samples = wpl_events_named(session, WPL_KINDS(WPL_KIND_SAMPLE), "*");
  int64_t time = 0;
  for (guint i = 0; i < samples->len; i++) {
    const WplEvent *sample = &g_array_index(samples, WplEvent, i);
    const WplLabel *label = wpl_session_label(session, sample->label);
    WplId id = label->site;
    for (const WplSite *site; id != 0; id = site->caller) {
      site = wpl_session_site(session, id);
      if (g_pattern_match_simple(pattern, site->function) && (line == 0 || site->line == line))
        break;
    }
    time += id != 0 && (label->flags & SAMPLE_FLAGS) == flags ? wpl_event_duration(sample) : 0;
  }
  return time;
}

#define assert_seen(session, pattern, line, flags, least_ms)                                                 \
  g_assert_cmpint(time_at(session, pattern, line, flags), >, (least_ms)*MS)

/* Asserts that it was inferred for at least so long, and returns its site. */
static const WplSite *inferred(WplSession *session, WplKind kind, const char *pattern, int least_ms) {
  g_autoptr(GArray) events = wpl_events_named(session, WPL_KINDS(kind), pattern);
  int64_t time = 0;
  for (guint i = 0; i < events->len; i++)
    time += wpl_event_duration(&g_array_index(events, WplEvent, i));
  g_test_message("%s: %" G_GINT64_FORMAT " ms", pattern, time / MS);
  g_assert_cmpint(time, >, least_ms * MS);
  const WplLabel *label = wpl_session_label(session, g_array_index(events, WplEvent, 0).label);
  g_assert_true(label->flags & WPL_LABEL_INFERRED);
  return wpl_session_site(session, label->site);
}

static void assert_steps(WplSession *session) {
  wpl_assert_whole(session);
  assert_seen(session, "work::recur*", 0, 0, 100);
  assert_seen(session, "nap*", line_with("subject.cpp", "NAP"), WPL_LABEL_OFF_CPU | WPL_LABEL_SLEEP, 50);
  assert_seen(session, "main", 0, WPL_LABEL_OFF_CPU | WPL_LABEL_SLEEP, 50);
  inferred(session, WPL_KIND_FUNCTION, "work::burn(double)", 100);
  const WplSite *steps = inferred(session, WPL_KIND_LOOP, "steps_loop_0", 300);
  g_assert_cmpuint(steps->line, ==, line_with("subject.cpp", "STEPS"));
  g_assert_cmpuint(steps->last_line, ==, steps->line + 3);
  const WplSite *recurrence = inferred(session, WPL_KIND_LOOP, "recur_loop_0", 100);
  g_assert_cmpuint(recurrence->line, ==, line_with("subject.cpp", "RECURRENCE"));
  g_assert_cmpint(recurrence->dependency, ==,
                  WPL_HAVE_LIBCLANG ? WPL_DEPENDENCY_RECURRENCE : WPL_DEPENDENCY_UNKNOWN);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_FUNCTION, "*sleep*"), ==, 0);
}

static void test_steps(gconstpointer is_confined) {
  g_autoptr(WplSession) session = record(is_confined, subject(), "steps");
  assert_steps(session);
}

/* The kernel does not tell a blocked thread's frame pointer, on which such code's frames depend. */
static void test_unoptimized(gconstpointer is_confined) {
  g_autoptr(WplSession) session = record(is_confined, compile("-O0 -no-pie"), "steps");
  assert_steps(session);
}

static void test_sanitized(gconstpointer is_confined) {
  g_autoptr(WplSession) session = record(is_confined, compile("-O1 -fsanitize=address"), "steps");
  assert_seen(session, "work::recur*", 0, 0, 100);
}

static void test_threads(gconstpointer is_confined) {
  g_autoptr(WplSession) session = record(is_confined, subject(), "threads");
  assert_seen(session, "late_worker*", 0, 0, 50);
  assert_seen(session, "read_pipe*", 0, WPL_LABEL_OFF_CPU | WPL_LABEL_IO, 200);
  assert_seen(session, "take_lock*", 0, WPL_LABEL_OFF_CPU | WPL_LABEL_LOCK, 200 * 100);
  /* A thread that stays blocked is one event. */
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_FUNCTION, "take_lock*"), <=, 200);
}

static void test_processes(gconstpointer is_confined) {
  g_autoptr(WplSession) session = record(is_confined, "sh", "-c", "\"$0\" processes; true", subject());
  wpl_assert_whole(session);
  inferred(session, WPL_KIND_FUNCTION, "in_child*", 30);
  inferred(session, WPL_KIND_FUNCTION, "after_exec*", 30);
  g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_PROCESSES), ==, 2); /* not the shell */
}

static void test_system_calls(gconstpointer is_confined) {
  g_autoptr(WplSession) session = record(is_confined, subject(), "system-calls");
  assert_seen(session, "system_calls*", 0, 0, 100);
}

static void test_signals(gconstpointer is_confined) {
  g_autoptr(WplSession) session = record(is_confined, subject(), "signals");
  assert_seen(session, "with_handlers*", 0, 0, 50);
  assert_seen(session, "with_all_blocked*", 0, 0, 50);
}

static void test_static_program(void) {
  g_autoptr(WplSession) session = record("confined", compile("-O2 -static"), "system-calls");
  wpl_assert_contains(wpl_warnings_of(session), "Native code of “subject” was not sampled");
}

static void test_lapse(void) {
  g_autoptr(WplSession) session = record(NULL, subject(), "unwatched");
  int64_t waiting = time_at(session, "unwatched*", 0, WPL_LABEL_OFF_CPU | WPL_LABEL_IO);
  assert_seen(session, "unwatched*", 0, 0, MAX(500, 3 * waiting / 2 / MS));
}

static void test_no_stacks(void) {
  g_autoptr(WplSession) session = record(NULL, "--no-stacks", subject(), "after-exec");
  g_assert_cmpint(wpl_session_info(session)->n_events, ==, 0);
}

static void test_delay(void) {
  int64_t start = g_get_monotonic_time() * 1000;
  g_autoptr(WplSession) session = record(NULL, "--delay", "300ms", subject(), "threads");
  int64_t wall = g_get_real_time() * 1000 - (g_get_monotonic_time() * 1000 - start);
  assert_seen(session, "late_worker*", 0, 0, 50);
  g_assert_cmpint(wpl_session_info(session)->epoch_ns - wall, >=, 299 * MS);
}

static int64_t size_of(const char *path) {
  GStatBuf status;
  return g_stat(path, &status) == 0 ? status.st_size : 0;
}

/* The recorder is killed, and the sampler's files end in rubbish. */
static void test_recovery(void) {
  const char *path = wpl_scratch_path("out.warpline");
  const char *stop = wpl_scratch_path("stop");
  g_autofree char *warpline = wpl_path_of_program("warpline");
  g_autofree char *spool = g_strconcat(path, ".spool", NULL);
  g_autofree char *samples = g_build_filename(spool, "0" WPL_SAMPLES_SUFFIX, NULL);
  g_autofree char *table = g_build_filename(spool, WPL_SAMPLER_TABLE_FILE, NULL);
  g_autoptr(GSubprocess) recorder =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, NULL, warpline,
                       "record", "-o", path, subject(), "until-told", stop, NULL);
  for (int64_t deadline = g_get_monotonic_time() + 120 * G_USEC_PER_SEC;
       size_of(samples) < 400 * (int64_t)sizeof(WplObservation) && g_get_monotonic_time() < deadline;)
    g_usleep(20000);
  g_subprocess_force_exit(recorder);
  g_assert_true(g_file_set_contents(stop, "", 0, NULL));
  g_assert_true(g_subprocess_communicate(recorder, NULL, NULL, NULL, NULL, NULL));
  const char *const damaged[] = {samples, table};
  for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
    FILE *file = fopen(damaged[i], "a");
    for (int k = 0; k < 999; k++)
      fputc(g_test_rand_int(), file);
    fclose(file);
  }
  g_auto(WplOutcome) outcome = wpl_run("warpline", "recover", spool);
  g_assert_cmpint(outcome.status, ==, 0);
  g_autoptr(WplSession) session = wpl_must_open(path);
  inferred(session, WPL_KIND_FUNCTION, "work::burn*", 20);
}

static void assert_python(WplSession *session) {
  wpl_assert_whole(session);
  assert_seen(session, "nap", line_with("subject.py", "# NAP"), WPL_LABEL_OFF_CPU | WPL_LABEL_SLEEP, 30);
  assert_seen(session, "größe", 0, 0, 30);
  assert_seen(session, "collect", 0, WPL_LABEL_GARBAGE_COLLECTION, 30);
  assert_seen(session, "wait_for_queue", 0, WPL_LABEL_OFF_CPU | WPL_LABEL_LOCK, 30);
  assert_seen(session, "read_pipe", 0, WPL_LABEL_OFF_CPU | WPL_LABEL_IO, 30);
  assert_seen(session, "in_worker", 0, 0, 30);
  assert_seen(session, "compete", 0, WPL_LABEL_OFF_CPU | WPL_LABEL_GIL, 10);
  g_assert_cmpuint(inferred(session, WPL_KIND_PYTHON, "nap", 30)->line, ==,
                   line_with("subject.py", "def nap"));
  const WplSite *steps = inferred(session, WPL_KIND_LOOP, "main_loop_0", 80);
  g_assert_cmpuint(steps->line, ==, line_with("subject.py", "# STEPS"));
  g_assert_cmpuint(steps->last_line, ==, steps->line + 2);
  g_assert_cmpint(steps->dependency, ==, WPL_DEPENDENCY_NOT_ANALYSED);
  g_assert_cmpuint(inferred(session, WPL_KIND_LOOP, "burn_loop_0", 200)->line, ==,
                   line_with("subject.py", "# BURN"));
  /* Of a library there is only the function that was called: Queue.get, and not Condition.wait inside it. */
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_PYTHON, "*get"), >=, 1);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_PYTHON, "*wait"), ==, 0);
  /* No frame that was read as it changed has cut the outermost in two. */
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_PYTHON, "subject.py"), ==, 2);
}

static void test_python(gconstpointer version) {
  g_autofree char *name = g_strconcat("python", version, NULL);
  g_autofree char *given =
      g_build_filename(g_getenv("WARPLINE_TEST_PYTHONS") ?: "/", version, "bin", name, NULL);
  g_autofree char *python = g_find_program_in_path(g_str_equal(version, "3") ? name : given);
  if (python == NULL) {
    g_test_skip("This version is not in WARPLINE_TEST_PYTHONS.");
    return;
  }
  g_autoptr(WplSession) session =
      record(g_str_equal(version, "3") ? "confined" : NULL, python, source_path("subject.py"));
  assert_python(session);
}

static void test_extension(gconstpointer is_confined) {
  const char *script =
      wpl_scratch_file("caller.py",
                       "import ctypes, sys\n"
                       "def call(library):\n    library.from_python()\n"
                       "library = ctypes.CDLL(sys.argv[1])\nfor _ in range(4):\n    call(library)\n",
                       -1);
  g_autofree char *library =
      g_strconcat(compile("-O2 -shared -fPIC -fno-optimize-sibling-calls"), ".so", NULL);
  g_autofree char *compiled = g_strndup(library, strlen(library) - strlen(".so"));
  g_assert_cmpint(g_rename(compiled, library), ==, 0);
  g_autoptr(WplSession) session = record(is_confined, "python3", script, library);
  assert_seen(session, "call", 3, 0, 500);
  inferred(session, WPL_KIND_LOOP, "recur_loop_0", 100);
  inferred(session, WPL_KIND_FUNCTION, "nap*", 100);
}

/* The second build has another function where the first one slept. */
static WplSession *record_and_rebuild(const char *build_id, const char *replace) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(folder, "nap.c",
                  "#include <unistd.h>\nvoid NAME(void) { usleep(300000); }\nint main(void) { NAME(); }\n");
  const char *script =
      "cc -g -Wl,--build-id=$0 -DNAME=first nap.c -o nap && ./nap && "
      "cc -g -Wl,--build-id=$0 -DNAME=second -fstack-protector-all nap.c -o new && $1 new nap";
  WplSession *session = record(NULL, "--directory", folder, "sh", "-c", script, build_id, replace);
  g_assert_cmpint(time_at(session, "second", 0, WPL_LABEL_OFF_CPU | WPL_LABEL_SLEEP), ==, 0);
  return session;
}

static void test_rebuilt(void) {
  g_autoptr(WplSession) replaced = record_and_rebuild("sha1", "mv");
  assert_seen(replaced, "first", 2, WPL_LABEL_OFF_CPU | WPL_LABEL_SLEEP, 0);
  g_assert_null(strstr(wpl_warnings_of(replaced), "rebuilt"));
  g_autoptr(WplSession) overwritten = record_and_rebuild("none", "cp");
  wpl_assert_contains(wpl_warnings_of(overwritten), "nap was rebuilt or removed");
}

/* The header cannot be parsed alone, and the debugging information is split. */
static void test_lambda_and_header(void) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(folder, "naps.h",
                  "inline void naps(Times &times) {\n  for (int time : times)\n    usleep(time);\n}\n");
  wpl_scratch_put(folder, "main.cpp",
                  "#include <unistd.h>\nusing Times = int[2];\n#include \"naps.h\"\nint main() {\n"
                  "  Times times = {100000, 100000};\n"
                  "  for (int i = 0; i < 1; i++)\n    [&] {\n      naps(times);\n    }();\n}\n");
  g_auto(WplOutcome) built =
      wpl_run_in(folder, (const char *[]){"c++", "-g", "-gsplit-dwarf", "-O1", "main.cpp", NULL});
  g_autoptr(WplSession) session = record(NULL, "--directory", folder, "./a.out");
  g_assert_cmpuint(inferred(session, WPL_KIND_FUNCTION, "*operator()*", 0)->line, ==, 7);
  g_assert_cmpuint(inferred(session, WPL_KIND_LOOP, "naps_loop_0", 0)->line, ==, 2);
  g_assert_cmpuint(wpl_count_named(session, WPL_KIND_LOOP, "operator*"), ==, 0);
}

static void test_unknown_python(void) {
  const char *other = wpl_scratch_file("other.cpp", "extern \"C\" void Py_Initialize() {}\n", -1);
  g_autofree char *flags = g_strdup_printf("-O2 -rdynamic '%s'", other);
  g_autoptr(WplSession) session = record(NULL, compile(flags), "threads");
  wpl_assert_contains(wpl_warnings_of(session), "The Python code of “subject” was not sampled");
  assert_seen(session, "late_worker*", 0, 0, 50);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  static const struct {
    const char *name;
    GTestDataFunc run;
  } both_ways[] = {{"steps", test_steps},         {"threads", test_threads},
                   {"processes", test_processes}, {"system-calls", test_system_calls},
                   {"signals", test_signals},     {"extension", test_extension}};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(both_ways); i++) {
    g_autofree char *path = g_strconcat(i % 2 ? "/confined/" : "/native/", both_ways[i / 2].name, NULL);
    g_test_add_data_func(path, i % 2 ? "confined" : NULL, both_ways[i / 2].run);
  }
  g_test_add_data_func("/native/unoptimized", NULL, test_unoptimized);
  g_test_add_data_func("/confined/sanitized", "confined", test_sanitized);
  g_test_add_func("/confined/static-program", test_static_program);
  g_test_add_func("/native/lapse", test_lapse);
  g_test_add_func("/native/no-stacks", test_no_stacks);
  g_test_add_func("/native/delay", test_delay);
  g_test_add_func("/native/recovery", test_recovery);
  g_test_add_func("/native/rebuilt", test_rebuilt);
  g_test_add_func("/native/lambda-and-header", test_lambda_and_header);
  static const char *const versions[] = {"3", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14"};
  for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
    g_autofree char *path = g_strconcat("/python/", versions[i], NULL);
    g_test_add_data_func(path, versions[i], test_python);
  }
  g_test_add_func("/python/unknown", test_unknown_python);
  return g_test_run();
}
