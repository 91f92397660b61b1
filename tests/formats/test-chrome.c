#include "base/error.h"
#include "formats/chrome/records.h"
#include "support/process.h"
#include "support/scratch.h"
#include "traces.h"

#include <sys/stat.h>
#include <zlib.h>

#define KERNEL(ts, dur)                                                                                      \
  "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"pid\":0,\"tid\":7,\"ts\":" ts ",\"dur\":" dur "}"

static WplSession *open_fixture(void) {
  g_autofree char *text = wpl_fixture("pytorch.json");
  return wpl_open_text(text);
}

static void test_events(void) {
  g_autoptr(WplSession) session = open_fixture();
  wpl_assert_rows(session,
                  "SELECT kind, name, start_ns, duration_ns, pid, stream_number, launched_ns FROM events",
                  "range,ProfilerStep#4,0,100000,40,,\n"
                  "operator,load,1000,2000,41,,\n"
                  "python,forward (model.py:125),5000,60000,40,,\n"
                  "python,<built-in method mul of Tensor object>,6000,20000,40,,\n"
                  "call_launch,cudaLaunchKernel,10000,5000,40,,\n"
                  "startup,Lazy Function Loading,11000,2000,40,,\n"
                  "kernel,\"scale(float*, int)\",20001,10500,40,7,10000\n"
                  "call_copy,cuMemcpyDtoHAsync,35000,4000,40,,\n"
                  "copy,Memcpy DtoH,40000,2000,40,7,35000\n"
                  "memset,Memset,50000,1000,40,9,");
}

static void test_tables(void) {
  g_autoptr(WplSession) session = open_fixture();
  wpl_assert_rows(session, "SELECT name, start, end FROM runs", "ProfilerStep#4,0,100000");
  wpl_assert_rows(session, "SELECT \"index\", name, multiprocessors FROM devices", "1,Test GPU,132");
  wpl_assert_rows(session, "SELECT pid, name, rank FROM processes ORDER BY pid", "40,python3,3\n41,,");
  wpl_assert_rows(session, "SELECT name FROM threads WHERE tid = 40", "trainer");
  wpl_assert_rows(session, "SELECT grid_x, grid_y, block_x, registers, static_shared_bytes FROM launches",
                  "4,2,128,32,64");
  wpl_assert_rows(session, "SELECT direction, from_memory, to_memory FROM labels WHERE kind = 'copy'",
                  "DtoH,Device,Pinned");
  wpl_assert_rows(session, "SELECT start_ns, value FROM counter_values", "8000,2048");
  wpl_assert_rows(session,
                  "SELECT name, path, s.line, c.line FROM labels JOIN sites s ON s.id = site"
                  " JOIN sources ON sources.id = s.source LEFT JOIN sites c ON c.id = s.caller",
                  "load,data.py,7,3\nforward (model.py:125),lib/model.py,125,\n"
                  "cudaLaunchKernel,lib/model.py,125,\ncuMemcpyDtoHAsync,lib/model.py,125,");
  wpl_assert_rows(session, "SELECT epoch_ns, cut_short, producer FROM info",
                  "1700000000001000000,0,PyTorch profiler");
}

static const char *gzip_file(const char *text) {
  const char *path = wpl_scratch_path("trace.bin");
  size_t half = strlen(text) / 2;
  for (int member = 0; member < 2; member++) { /* as `cat` joins two of them */
    gzFile file = gzopen(path, "ab");
    gzwrite(file, text + member * half, member == 0 ? half : strlen(text) - half);
    gzclose(file);
  }
  return path;
}

static char *replace(const char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
  char *changed = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
  g_assert_cmpstr(changed, !=, text);
  return changed;
}

static void test_variations_give_the_same(void) {
  static const char *const changes[][2] = {
      {"\\A", "\xef\xbb\xbf"},
      {"\n", "\r\n"},
      {"\"args\": \\{\"",
       "\"args\": {\"a\": N/A, \"External id\": [[nan], -Infinity, {\"c\":inf}], \"d\":NaN,\""},
      {"([,{\\[])(\\s|(?=\"))", "\\1\n\t  "},
      {"^\\{(\"ph\": \"X\", .*), (\"args\": .*)\\},$", "{\\2, \\1},"},
      {"(?s)(\"deviceProperties\".*?\n\\]),(.*)\\}", "\\2, \\1}"},
      {"\"ts\": 1020.001", "\"ts\": 1.020001e3"},
      {"\"(ts|dur|correlation)\": ([0-9.]+)", "\"\\1\": \"\\2\""},
      {"\"name\": \"load\"", "\"n\\\\u0061me\": \"lo\\\\u0061d\""},
  };
  g_autofree char *text = wpl_fixture("pytorch.json");
  g_autoptr(WplSession) clean = wpl_open_text(text);
  g_autofree char *expected = wpl_describe_session(clean);
  for (size_t i = 0; i <= G_N_ELEMENTS(changes); i++) {
    g_autofree char *changed = i < G_N_ELEMENTS(changes) ? replace(text, changes[i][0], changes[i][1]) : NULL;
    g_autoptr(WplSession) session =
        changed != NULL ? wpl_open_text(changed) : wpl_must_import(gzip_file(text));
    g_autofree char *found = wpl_describe_session(session);
    g_assert_cmpstr(found, ==, expected);
  }
}

static void test_decimals(void) {
  static const struct {
    const char *text;
    int64_t ns;
  } valid[] = {
      {"1750000000000000.001", INT64_C(1750000000000000001)},
      {"1.75e15", INT64_C(1750000000000000000)},
      {"-2.5", -2500},
      {"0.0004", 0},
      {"0.0005", 1},
      {"5E-4", 1},
      {"9e-5", 0},
      {"12345e-2", 123450},
      {"0e999999999999999999999", 0},
  };
  int64_t ns;
  for (size_t i = 0; i < G_N_ELEMENTS(valid); i++) {
    g_assert_true(wpl_parse_decimal(valid[i].text, 3, &ns));
    g_assert_cmpint(ns, ==, valid[i].ns);
  }
  for (const char *const *text =
           (const char *[]){"", "-", "1x", "stream 7", "1e19", "9300000000000000", NULL};
       *text != NULL; text++)
    g_assert_false(wpl_parse_decimal(*text, 3, &ns));
}

static void test_begin_and_end(void) {
  g_autoptr(WplSession) session =
      wpl_open_text("[{\"ph\":\"E\",\"pid\":1,\"tid\":1,\"ts\":0},"
                    "{\"ph\":\"B\",\"name\":\"open\",\"pid\":1,\"tid\":1,\"ts\":1},"
                    "{\"ph\":\"B\",\"name\":\"inner\",\"pid\":1,\"tid\":1,\"ts\":2},"
                    "{\"ph\":\"B\",\"name\":\"other\",\"pid\":1,\"tid\":\"io\",\"ts\":3},"
                    "{\"ph\":\"b\",\"name\":\"async\",\"id\":\"0xa\",\"pid\":1,\"tid\":2,\"ts\":4},"
                    "{\"ph\":\"E\",\"pid\":1,\"tid\":1,\"ts\":5},"
                    "{\"ph\":\"E\",\"pid\":1,\"tid\":\"io\",\"ts\":6},"
                    "{\"ph\":\"e\",\"id\":\"0xa\",\"pid\":1,\"tid\":1,\"ts\":9},\n]");
  wpl_assert_rows(session,
                  "SELECT e.name, start_ns, end_ns, flags, t.name FROM events e JOIN labels l ON l.id = label"
                  " JOIN threads t ON t.id = thread",
                  "open,0,8000,1,\ninner,1000,4000,0,\nother,2000,5000,0,io\nasync,3000,8000,0,");
  g_assert_false(wpl_session_info(session)->cut_short);
}

static void test_memory_without_totals(void) {
  g_autoptr(WplSession) session =
      wpl_open_text("[" KERNEL("1", "9") ","
                                         "{\"ph\":\"i\",\"name\":\"[memory]\",\"ts\":2,\"args\":{\"Device "
                                         "Type\":1,\"Device Id\":0,\"Bytes\":5}},"
                                         "{\"ph\":\"i\",\"name\":\"[memory]\",\"ts\":3,\"args\":{\"Device "
                                         "Type\":1,\"Device Id\":0,\"Bytes\":-25}},"
                                         "{\"ph\":\"i\",\"name\":\"[memory]\",\"ts\":4,\"args\":{\"Device "
                                         "Type\":1,\"Device Id\":0,\"Bytes\":7}}");
  wpl_assert_rows(session, "SELECT start_ns, value FROM counter_values WHERE value != 0", "1000,25\n3000,7");
}

static void test_untimed_events(void) {
  g_autoptr(WplSession) session = wpl_open_text("[" KERNEL("50", "0") "," KERNEL("0", "0") "," KERNEL(
      "60", "-1") "," KERNEL("null", "1") "," KERNEL("1e99", "1") "]");
  wpl_assert_rows(session, "SELECT n_events, dropped, (SELECT count(*) FROM warnings) FROM info", "1,4,2");
}

static void test_bad_utf8_in_every_kind(void) {
  for (const char *const *category =
           (const char *[]){"cuda_runtime", "kernel", "user_annotation", "python_function", NULL};
       *category != NULL; category++) {
    g_autofree char *text = g_strdup_printf(
        "[{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"cudaWaitForEverything\xf0\",\"ts\":1,\"dur\":1}]",
        *category);
    g_autoptr(WplSession) session = wpl_open_text(text);
    wpl_assert_rows(session, "SELECT name FROM events", "cudaWaitForEverything\xef\xbf\xbd");
  }
}

/* Each stack is a list of frames, outermost first. They follow each other on one thread. */
static const char *trace_of_stacks(const char *const *stacks) {
  g_autoptr(GString) text = g_string_new("[");
  for (int i = 0; stacks[i] != NULL; i++) {
    g_auto(GStrv) files = g_strsplit(stacks[i], " ", -1);
    for (int depth = 0; files[depth] != NULL; depth++)
      g_string_append_printf(text, "{'ph':'X','cat':'python_function','name':'%s(1): %s','ts':%d,'dur':%d},",
                             files[depth], depth == 0 ? "<module>" : "f", 100 * i + depth, 90 - 2 * depth);
  }
  return wpl_scratch_file("stacks.json", g_strdelimit(g_string_append_c(text, ']')->str, "'", '"'), -1);
}

static void assert_own_files(const char *path, const char *expected) {
  g_autoptr(WplSession) session = wpl_must_import(path);
  wpl_assert_rows(session,
                  "SELECT DISTINCT path FROM sites JOIN sources ON sources.id = source WHERE site_flags & 2 "
                  "= 0 ORDER BY 1",
                  expected);
}

static void test_installed_packages_by_their_callers(void) {
  static const struct {
    const char *stacks[3], *own;
  } cases[] = {
      {{"/usr/local/bin/serve multiprocessing/process.py vllm/worker.py torch/_ops.py rare/kernels.py"}, ""},
      {{"train.py transformers/trainer.py mine/loss.py"}, "mine/loss.py\ntrain.py"},
      {{"ray/worker.py mine/job.py transformers/model.py"}, "mine/job.py"},
      {{"vllm/worker.py mine/model.py", "concurrent/thread.py mine/main.py"}, "mine/main.py\nmine/model.py"},
      {{"signal.py json/decoder.py"}, "signal.py"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_own_files(trace_of_stacks(cases[i].stacks), cases[i].own);
}

static void test_installed_packages_by_the_sources(void) {
  const char *trace =
      trace_of_stacks((const char *[]){"run.py timm/model.py logging.py rare/model.py other/a.py", NULL});
  const char *folder = wpl_scratch_folder(), *session = wpl_scratch_path("packages.warpline");
  wpl_scratch_put(folder, "src/timm/model.py", "pass\n");
  wpl_scratch_put(folder, "src/timm/logging.py", "pass\n");
  wpl_scratch_put(folder, "env/lib/python3.12/site-packages/other/a.py", "pass\n");
  assert_own_files(trace, "other/a.py\nrare/model.py\nrun.py");
  g_assert_true(
      wpl_import((const char *[]){trace, NULL}, (const char *[]){folder, NULL}, session, NULL, NULL));
  g_autoptr(WplSession) imported = wpl_must_import(session);
  wpl_assert_rows(imported,
                  "SELECT count(*), sum(path = 'run.py'), sum(path LIKE '%timm/model.py') FROM sites "
                  "JOIN sources ON sources.id = source WHERE site_flags & 2 = 0",
                  "2,1,1");
}

/* Wherever a file stops, each event that ended before that point is kept. */
static void test_cut_anywhere(void) {
  static const char text[] = "{\"traceEvents\":[" KERNEL("1", "1") "," KERNEL("3", "1") "]}";
  size_t first_end = strchr(text, '}') + 1 - text;
  for (size_t length = 1; length < strlen(text); length += 3) {
    g_autoptr(GError) error = NULL;
    g_autoptr(WplSession) session =
        wpl_open(wpl_scratch_file("cut.json", text, (gssize)length), NULL, &error);
    g_autofree char *offset = g_strdup_printf("at byte %zu", length);
    if (length < first_end) {
      wpl_assert_contains(error->message, offset);
      continue;
    }
    g_assert_true(wpl_session_info(session)->cut_short);
    g_assert_cmpint(wpl_session_info(session)->n_events, ==, length >= strlen(text) - 2 ? 2 : 1);
    wpl_assert_contains(wpl_session_warning(session, 1)->message, offset);
  }
}

static void test_cut_gzip(void) {
  g_autofree char *text = wpl_fixture("pytorch.json");
  const char *path = gzip_file(text);
  struct stat status;
  g_assert_cmpint(stat(path, &status), ==, 0);
  g_assert_cmpint(truncate(path, status.st_size - 150), ==, 0);
  g_autoptr(WplSession) session = wpl_must_import(path);
  g_assert_true(wpl_session_info(session)->cut_short);
  wpl_assert_rows(session, "SELECT count(*) FROM events WHERE kind = 'kernel'", "1");
}

static const char *repeated(const char *head, const char *part, size_t count, const char *tail) {
  g_autoptr(GString) text = g_string_new(head);
  for (size_t i = 0; i < count; i++)
    g_string_append(text, part);
  g_string_append(text, tail);
  return wpl_scratch_file("big.json", text->str, (gssize)text->len);
}

static void test_limits(void) {
  wpl_assert_unreadable(repeated("", "[", 100000, ""), WPL_ERROR_LIMIT, "nested more than 256");
  wpl_assert_unreadable(repeated("[{\"name\":\"", "abcdefgh", WPL_MAX_TEXT_BYTES / 8 + 1, "\"}]"),
                        WPL_ERROR_LIMIT, "1 MiB");
  wpl_assert_unreadable(
      repeated("[{\"unused\":\"", "abcdefghabcdefgh", WPL_MAX_JSON_TOKEN_BYTES / 14, "\"}]"), WPL_ERROR_LIMIT,
      "16 MiB");
  wpl_assert_unreadable(repeated("[", "{\"ph\":\"B\",\"ts\":1},", WPL_MAX_DEPTH + 1, ""), WPL_ERROR_LIMIT,
                        "4096");
  wpl_assert_unreadable(repeated("[", KERNEL("1", "9") ",", WPL_MAX_DEPTH + 1, ""), WPL_ERROR_LIMIT, "4096");
}

static void test_other_files(void) {
  static const char *const cases[][2] = {
      {"", "empty"},
      {"<?xml version=\"1.0\"?><session/>", "XML"},
      {"{\"name\": \"a package\"}", "traceEvents"},
      {"[1, 2, {\"a\": 3}]", "traceEvents"},
      {"\x7f"
       "ELF",
       "not a Warpline session"},
      {"\xff\xfe{", "UTF-8"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    wpl_assert_unreadable(wpl_scratch_file("a.nvvp", cases[i][0], -1), WPL_ERROR_UNKNOWN_FORMAT, cases[i][1]);
  wpl_assert_unreadable(wpl_scratch_file("a.gz", "\x1f\x8b\x08garbage of some length", -1), WPL_ERROR_DAMAGED,
                        "compressed");
  wpl_assert_unreadable(wpl_scratch_path("missing"), WPL_ERROR_NOT_FOUND, "No such file");
  const char *pipe = wpl_scratch_path("pipe");
  g_assert_cmpint(mkfifo(pipe, 0600), ==, 0);
  wpl_assert_unreadable(pipe, WPL_ERROR_FAILED, "ordinary file");

  g_autoptr(WplSession) empty = wpl_open_text("{\"traceEvents\": []}");
  wpl_assert_contains(wpl_session_warning(empty, 1)->message, "holds no");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/chrome/events", test_events);
  g_test_add_func("/chrome/tables", test_tables);
  g_test_add_func("/chrome/variations-give-the-same", test_variations_give_the_same);
  g_test_add_func("/chrome/decimals", test_decimals);
  g_test_add_func("/chrome/begin-and-end", test_begin_and_end);
  g_test_add_func("/chrome/memory-without-totals", test_memory_without_totals);
  g_test_add_func("/chrome/untimed-events", test_untimed_events);
  g_test_add_func("/chrome/bad-utf8-in-every-kind", test_bad_utf8_in_every_kind);
  g_test_add_func("/chrome/cut-anywhere", test_cut_anywhere);
  g_test_add_func("/chrome/cut-gzip", test_cut_gzip);
  g_test_add_func("/chrome/limits", test_limits);
  g_test_add_func("/chrome/other-files", test_other_files);
  g_test_add_func("/chrome/installed-packages-by-their-callers", test_installed_packages_by_their_callers);
  g_test_add_func("/chrome/installed-packages-by-the-sources", test_installed_packages_by_the_sources);
  return g_test_run();
}
