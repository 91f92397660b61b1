#include "base/error.h"
#include "code/untimed.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "traces.h"

#include <sys/resource.h>

static char *trace_with(const char *members) {
  g_autofree char *text = g_strdup_printf("{%s'baseTimeNanoseconds':1700000000000000000,'traceEvents':["
                                          "{'ph':'X','cat':'kernel','name':'k','pid':0,'ts':1,'dur':5}]}",
                                          members);
  return g_strdelimit(g_steal_pointer(&text), "'", '"');
}

static void put_trace(const char *folder, const char *name, const char *members) {
  g_autofree char *text = trace_with(members);
  wpl_scratch_put(folder, name, text);
}

#define RANK(number) "'distributedInfo':{'rank':" number "},"
#define UUID(digits) "'deviceProperties':[{'id':0,'uuid':'" digits "'}],"

static void test_each_gpu_is_itself(void) {
  static const char *const cases[][3] = {
      {RANK("0"), RANK("1"), "2"},
      {"'host_name':'a',", "'host_name':'b',", "2"},
      {"'host_name':'a',", "'host_name':'a',", "1"},
      {UUID("ab"), UUID("cd"), "2"},
      {UUID("ab") RANK("0"), UUID("ab") RANK("1"), "1"},
      {UUID("0000-00") RANK("0"), UUID("0000-00") RANK("1"), "2"},
      {"", "", "2"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const char *folder = wpl_scratch_folder();
    put_trace(folder, "a.json", cases[i][0]);
    put_trace(folder, "b.json", cases[i][1]);
    g_autoptr(WplSession) session = wpl_must_import(folder);
    wpl_assert_rows(session, "SELECT count(*) FROM devices", cases[i][2]);
    wpl_assert_rows(session, "SELECT count(DISTINCT process) FROM streams", "2");
  }
}

static void test_folder(void) {
  const char *folder = wpl_scratch_folder();
  wpl_assert_unreadable(folder, WPL_ERROR_NOT_FOUND, "holds no session or trace");
  put_trace(folder, "rank10.json", RANK("10"));
  put_trace(folder, "rank2.json", RANK("2"));
  wpl_scratch_put(folder, "rank2.nsys-rep", "NVIDIA Tegra Profiler Report");
  put_trace(folder, "z/plugins/profile/today/host.trace.json.gz", RANK("11"));
  put_trace(folder, "z/plugins/profile/today/perfetto_trace.json.gz", RANK("12"));
  put_trace(folder, ".hidden.json", RANK("13"));
  wpl_scratch_put(folder, "config.json", "{\"layers\": 2}");
  wpl_scratch_put(folder, "notes.txt", "text");
  g_autoptr(WplSession) session = wpl_must_import(folder);
  wpl_assert_rows(session, "SELECT rank FROM processes", "2\n10\n11");
  wpl_assert_rows(session, "SELECT message FROM warnings",
                  "\"config.json in the folder is no trace, and was left out.\"");

  g_autofree char *inside = g_build_filename(folder, "rank2.json", NULL);
  wpl_assert_refused(1, "never overwritten", "import", folder, "--force", "-o", inside);
  wpl_assert_refused(1, "never overwritten", "export", folder, "--force", "-o", inside);
  wpl_assert_refused(2, "is not a folder", "import", folder, "--source-dir", inside, "-o",
                     wpl_scratch_path("unwritten"));
}

static void import_inside(const char *folder, const char *input, const char *output) {
  g_autofree char *from = g_build_filename(folder, input, NULL), *to = g_build_filename(folder, output, NULL);
  g_assert_true(wpl_import((const char *[]){from, NULL}, NULL, to, NULL, NULL));
}

static void assert_kernels(const char *folder, const char *expected) {
  g_autoptr(WplSession) session = wpl_must_import(folder);
  wpl_assert_rows(session, "SELECT count(*) FROM events", expected);
}

static void test_sessions_of_equal_work_stay_apart(void) {
  const char *folder = wpl_scratch_folder();
  put_trace(folder, ".a.json", "'host_name':'a',");
  put_trace(folder, ".b.json", "'host_name':'b',");
  import_inside(folder, ".a.json", "a.warpline");
  import_inside(folder, ".b.json", "b.warpline");
  assert_kernels(folder, "2");
}

static void test_a_folder_counts_its_work_once(void) {
  const char *folder = wpl_scratch_folder();
  put_trace(folder, "rank0.json", RANK("0"));
  put_trace(folder, "rank1.json", RANK("1"));
  import_inside(folder, "rank0.json", "first.warpline");
  g_autoptr(WplSession) session = wpl_must_import(folder);
  wpl_assert_rows(session, "SELECT message FROM warnings",
                  "\"rank0.json was left out, since first.warpline holds its GPU work already.\"");
  assert_kernels(folder, "2");
  import_inside(folder, ".", "whole.warpline");
  assert_kernels(folder, "2");
  put_trace(folder, "rank2.json", RANK("2"));
  assert_kernels(folder, "3");
}

/* Four steps of one kernel each, on no wall clock. */
static void put_steps(const char *folder, const char *name, int rank) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "{'distributedInfo':{'rank':%d},'traceEvents':[", rank);
  for (int i = 0; i < 4; i++)
    g_string_append_printf(text, "{'ph':'X','cat':'kernel','name':'k','pid':0,'ts':%d,'dur':5},", 1 + 10 * i);
  g_string_append(text, "]}");
  wpl_scratch_put(folder, name, g_strdelimit(text->str, "'", '"'));
}

static void export_inside(const char *folder, const char *input, const char *output, const char *from,
                          const char *to) {
  g_autofree char *source = g_build_filename(folder, input, NULL),
                  *target = g_build_filename(folder, output, NULL);
  g_auto(WplOutcome) outcome =
      from != NULL ? wpl_run("warpline", "export", source, "--from", from, "--to", to, "-o", target)
                   : wpl_run("warpline", "export", source, "-o", target);
  g_assert_cmpint(outcome.status, ==, 0);
}

static void remove_inside(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_assert_no_errno(unlink(path));
}

static void test_an_export_beside_its_source(void) {
  for (const char *const *ending = (const char *const[]){"json", "sqlite", "warpline", NULL}; *ending != NULL;
       ending++) {
    const char *folder = wpl_scratch_folder();
    g_autofree char *copy = g_strconcat("copy.", *ending, NULL), *part = g_strconcat("part.", *ending, NULL);
    put_steps(folder, "rank0.json", 0);
    put_steps(folder, "rank1.json", 1);
    export_inside(folder, "rank0.json", part, "0us", "25us");
    assert_kernels(folder, "8");
    export_inside(folder, "rank1.json", copy, NULL, NULL);
    export_inside(folder, ".", "both.json", "0us", "5us");
    assert_kernels(folder, "8");
    export_inside(folder, part, "less.json", "0us", "15us");
    remove_inside(folder, "both.json");
    remove_inside(folder, "rank0.json");
    assert_kernels(folder, "7");
  }
}

static void test_ranges_without_their_source(void) {
  const char *folder = wpl_scratch_folder();
  put_steps(folder, ".source.json", 0);
  export_inside(folder, ".source.json", "a.json", "0us", "5us");
  export_inside(folder, ".source.json", "b.json", "0us", "15us");
  export_inside(folder, ".source.json", "c.json", "15us", "35us");
  assert_kernels(folder, "4");
  export_inside(folder, ".source.json", "d.json", "8us", "25us");
  g_autoptr(WplSession) session = wpl_must_import(folder);
  wpl_assert_rows(session,
                  "SELECT count(*) FROM warnings WHERE message LIKE 'd.json % cannot be joined to it.'", "1");
  wpl_assert_rows(session, "SELECT count(*) FROM events", "4");
}

/* Each call starts 3 µs after the one before, and its kernel 7 µs after it. All lie in two functions of one
 * name. */
static void put_launches(const char *folder, const char *name) {
  g_autoptr(GString) text = g_string_new("{'baseTimeNanoseconds':1700000000000000000,'traceEvents':["
                                         "{'ph':'X','cat':'cpu_op','name':'f','pid':5,'ts':0,'dur':99},"
                                         "{'ph':'X','cat':'cpu_op','name':'f','pid':5,'ts':12,'dur':50},");
  for (int i = 1; i <= 20; i++)
    g_string_append_printf(
        text,
        "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':5,'ts':%d,'dur':2,'args':{'"
        "correlation':%d}},"
        "{'ph':'X','cat':'kernel','name':'k','pid':0,'ts':%d,'dur':3,'args':{'correlation':%d,'stream':7}},",
        3 * i, i, 3 * i + 7, i);
  g_string_append(text, "]}");
  wpl_scratch_put(folder, name, g_strdelimit(text->str, "'", '"'));
}

static void test_overlapping_ranges_are_joined(void) {
  const char *folder = wpl_scratch_folder();
  put_launches(folder, ".source.json");
  export_inside(folder, ".source.json", "c.json", "0us", "35us");
  export_inside(folder, ".source.json", "b.sqlite", "12us", "50us");
  export_inside(folder, ".source.json", "a.warpline", "20us", "99us");
  export_inside(folder, "a.warpline", ".inner.json", "5us", "20us");
  g_autofree char *source = g_build_filename(folder, ".source.json", NULL);
  g_autoptr(WplSession) whole = wpl_must_import(source), joined = wpl_must_import(folder);
  g_autofree char *expected = wpl_describe_session(whole), *found = wpl_describe_session(joined);
  g_assert_cmpstr(found, ==, expected);
  wpl_assert_rows(joined, "SELECT count(*) FROM warnings", "0");
  g_auto(WplOutcome) named = wpl_run_in(folder, (const char *[]){"warpline", "import", "a.warpline", "c.json",
                                                                 ".inner.json", "-o", ".all", NULL});
  wpl_assert_contains(named.err, "42 events");
}

#define IMPORT_IN(folder, ...)                                                                               \
  wpl_must_run_in(folder, WPL_WORDS("warpline", "import", "--force", __VA_ARGS__))

static void test_named_files_and_folders_count_once(void) {
  const char *folder = wpl_scratch_folder();
  put_launches(folder, "source.json");
  wpl_scratch_put(folder, "one/notes.txt", "");
  wpl_scratch_put(folder, "two/notes.txt", "");
  export_inside(folder, "source.json", "copy.sqlite", NULL, NULL);
  export_inside(folder, "source.json", "one/a.json", "0us", "40us");
  export_inside(folder, "source.json", "two/b.json", "20us", "99us");
  wpl_assert_contains(IMPORT_IN(folder, "source.json", "copy.sqlite", "-o", "all"), "42 events");
  export_inside(folder, "source.json", "kernels.json", "5us", "99us");
  wpl_assert_contains(IMPORT_IN(folder, "kernels.json", "one", "-o", "all"), "42 events");
  wpl_assert_contains(IMPORT_IN(folder, "one", "two", "-o", "all"), "42 events");
  wpl_assert_contains(IMPORT_IN(folder, "source.json", "two", "-o", "all"), "42 events");
}

static void test_merged_pieces_are_joined_unless_they_have_a_gap(void) {
  const char *folder = wpl_scratch_folder();
  put_launches(folder, "source.json");
  export_inside(folder, "source.json", "early.json", "0us", "45us");
  export_inside(folder, "source.json", "a.json", "20us", "30us");
  export_inside(folder, "source.json", "b.json", "25us", "55us");
  export_inside(folder, "source.json", "c.json", "50us", "99us");
  IMPORT_IN(folder, "a.json", "b.json", "c.json", "-o", "late");
  wpl_assert_contains(IMPORT_IN(folder, "early.json", "late", "-o", "all"), "42 events");
  IMPORT_IN(folder, "a.json", "c.json", "-o", "gap");
  export_inside(folder, "gap", "part.json", "1us", "40us");
  wpl_assert_contains(IMPORT_IN(folder, "early.json", "part.json", "-o", "all"), "cannot be joined");
}

/* The steps touch, and each kernel is stamped before its launch. */
static void test_seams_in_and_between_steps(void) {
  const char *folder = wpl_scratch_folder();
  g_autoptr(GString) text = g_string_new("{'baseTimeNanoseconds':1700000000000000000,'traceEvents':[");
  for (int i = 0; i < 4; i++)
    g_string_append_printf(
        text,
        "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#%d','pid':5,'ts':%d,'dur':20},"
        "{'ph':'X','cat':'cpu_op','name':'work','pid':5,'ts':%d,'dur':20},"
        "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':5,'ts':%d,'dur':1,'args':{'"
        "correlation':%d}},"
        "{'ph':'X','cat':'kernel','name':'k','pid':0,'ts':%d,'dur':1,'args':{'correlation':%d,'stream':7}},",
        i, 20 * i, 20 * i, 20 * i + 8, i + 1, 20 * i + 4, i + 1);
  wpl_scratch_put(folder, ".source.json", g_strdelimit(g_string_append(text, "]}")->str, "'", '"'));
  export_inside(folder, ".source.json", "a.json", "0us", "20us");
  export_inside(folder, ".source.json", "b.json", "20us", "50us");
  export_inside(folder, ".source.json", "c.sqlite", "46us", "70us");
  export_inside(folder, ".source.json", "d.json", "66us", "80us");
  g_autoptr(WplSession) session = wpl_must_import(folder);
  wpl_assert_rows(session, "SELECT count(*) FROM events WHERE name IN ('work', 'k') GROUP BY name", "4\n4");
  for (WplId id = 1; id <= 4; id++) {
    const WplRunMark *run = wpl_session_row(session, WPL_TABLE_RUNS, id);
    g_assert_cmpint(run->end - run->start, ==, 20000);
  }
}

typedef struct {
  const char *name;
  WplKind kind;
  uint32_t flags;
  int64_t start, end;
  uint64_t correlation;
} Saved;

/* As `--keep-last` saves it, with a block that is alive throughout. */
static void put_stretch(const char *folder, const char *name, WplRange kept, const Saved *events) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  WplSketch sketch = wpl_sketch_at(path);
  wpl_writer_info(sketch.writer)->epoch_ns = INT64_C(1700000000000000000);
  wpl_writer_add(sketch.writer, WPL_TABLE_MADE_FROM, &(WplMadeFrom){7, 7, kept.start, kept.end, kept.end});
  wpl_writer_info(sketch.writer)->dropped = 10;
  WplId memory = wpl_writer_add(sketch.writer, WPL_TABLE_COUNTERS, &(WplCounter){WPL_COUNTER_GPU_MEMORY, 1});
  wpl_writer_set_counter(sketch.writer, memory, kept.start, 64);
  wpl_writer_add_allocation(sketch.writer, &(WplAllocation){kept.start, 64, 4096, memory, 1});
  WplUntimed untimed = {0};
  for (const Saved *event = events; event->name != NULL; event++) {
    WplLabel label = {.name = event->name, .kind = event->kind, .flags = event->flags};
    sketch.correlation = event->correlation;
    wpl_sketch_add(&sketch, label, event->start, event->end, 0);
    if (event->flags & WPL_LABEL_UNTIMED)
      wpl_untimed_count(&untimed,
                        &(WplRecord){.start = event->start,
                                     .label = wpl_writer_add(sketch.writer, WPL_TABLE_LABELS, &label)});
  }
  wpl_untimed_warn(&untimed, sketch.writer);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
}

static void test_stretches_of_one_program(void) {
  const char *folder = wpl_scratch_folder();
  put_stretch(folder, "train.1.warpline", (WplRange){1000, 2000},
              (const Saved[]){{"main", WPL_KIND_FUNCTION, WPL_LABEL_UNFINISHED, 1000, 2000},
                              {"helper", WPL_KIND_FUNCTION, WPL_LABEL_INFERRED, 1050, 1650},
                              {"across", WPL_KIND_KERNEL, 0, 1100, 1600, 1},
                              {"queued", WPL_KIND_KERNEL, WPL_LABEL_UNTIMED, 1400, 1400, 2},
                              {"step", WPL_KIND_RANGE, WPL_LABEL_UNFINISHED, 1700, 2000},
                              {NULL}});
  put_stretch(folder, "train.2.warpline", (WplRange){1500, 2500},
              (const Saved[]){{"main", WPL_KIND_FUNCTION, WPL_LABEL_UNFINISHED, 1500, 2500},
                              {"helper", WPL_KIND_FUNCTION, WPL_LABEL_INFERRED, 1520, 1640},
                              {"across", WPL_KIND_KERNEL, 0, 1500, 1600, 1},
                              {"step", WPL_KIND_RANGE, 0, 1700, 2200},
                              {"queued", WPL_KIND_KERNEL, 0, 1900, 2100, 2},
                              {NULL}});
  put_stretch(folder, "train.warpline", (WplRange){1800, 2800},
              (const Saved[]){{"main", WPL_KIND_FUNCTION, 0, 1800, 2800},
                              {"step", WPL_KIND_RANGE, 0, 1800, 2200},
                              {"queued", WPL_KIND_KERNEL, 0, 1900, 2100, 2},
                              {NULL}});
  g_autoptr(WplSession) session = wpl_must_import(folder);
  wpl_assert_rows(session, "SELECT name, start_ns, end_ns FROM events ORDER BY start_ns",
                  "main,0,1800\nhelper,50,640\nacross,100,600\nstep,700,1200\nqueued,900,1100");
  WplLanes blocks = wpl_session_lanes(session, WPL_TRACK_ALLOCATIONS, 1);
  g_assert_cmpuint(blocks.count, ==, 1);
  g_assert_cmpint(wpl_session_lane(session, blocks.first)->n_events, ==, 1);
  wpl_assert_rows(session, "SELECT max(value) FROM counter_values", "64");
  g_assert_cmpint(wpl_session_info(session)->dropped, ==, 10);
  wpl_assert_rows(session, "SELECT count(*) FROM processes", "1");
  wpl_assert_rows(session, "SELECT count(*) FROM warnings", "0");
}

static void test_work_that_no_stretch_times(void) {
  const char *folder = wpl_scratch_folder();
  put_stretch(folder, "train.1.warpline", (WplRange){1000, 2000},
              (const Saved[]){{"main", WPL_KIND_FUNCTION, WPL_LABEL_UNFINISHED, 1000, 2000},
                              {"slow", WPL_KIND_KERNEL, WPL_LABEL_UNTIMED, 1300, 1300, 1},
                              {"hangs", WPL_KIND_KERNEL, WPL_LABEL_UNTIMED, 1400, 1400, 2},
                              {NULL}});
  put_stretch(folder, "train.warpline", (WplRange){1500, 2500},
              (const Saved[]){{"main", WPL_KIND_FUNCTION, WPL_LABEL_UNFINISHED, 1500, 2500},
                              {"hangs", WPL_KIND_KERNEL, WPL_LABEL_UNTIMED, 1500, 1500, 2},
                              {"slow", WPL_KIND_KERNEL, 0, 1500, 2100, 1},
                              {"behind", WPL_KIND_KERNEL, WPL_LABEL_UNTIMED, 2200, 2200, 3},
                              {NULL}});
  g_autoptr(WplSession) session = wpl_must_import(folder);
  wpl_assert_rows(session, "SELECT count(*) FROM warnings", "1");
  wpl_assert_contains(wpl_session_warning(session, 1)->message,
                      "2 pieces of GPU work, beginning with “hangs”");
}

/* The first step has more events, and its kernel outlasts all of the second step. */
static void test_runs_without_their_source(void) {
  const char *folder = wpl_scratch_folder();
  g_autofree char *text = g_strdup(
      "{'baseTimeNanoseconds':1700000000000000000,'traceEvents':["
      "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#1','pid':5,'ts':0,'dur':10},"
      "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':5,'ts':1,'dur':1,'args':{'correlation':"
      "1}},"
      "{'ph':'X','cat':'kernel','name':'long','pid':0,'ts':3,'dur':99,'args':{'correlation':1,'stream':7}},"
      "{'ph':'X','cat':'cuda_runtime','name':'cudaGetDevice','pid':5,'ts':4,'dur':1},"
      "{'ph':'X','cat':'cuda_runtime','name':'cudaGetDevice','pid':5,'ts':6,'dur':1},"
      "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#2','pid':5,'ts':10,'dur':10},"
      "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':5,'ts':11,'dur':1,'args':{'correlation'"
      ":2}},"
      "{'ph':'X','cat':'kernel','name':'short','pid':0,'ts':13,'dur':5,'args':{'correlation':2,'stream':8}}"
      "]}");
  const char *source = wpl_scratch_file("source.json", g_strdelimit(text, "'", '"'), -1);
  static const char *const exports[][2] = {{"1", "a.json"}, {"2", "b.json"}, {"2", "c.sqlite"}};
  for (size_t i = 0; i < G_N_ELEMENTS(exports); i++) {
    g_autofree char *target = g_build_filename(folder, exports[i][1], NULL);
    g_auto(WplOutcome) outcome = wpl_run("warpline", "export", source, "--run", exports[i][0], "-o", target);
    g_assert_cmpint(outcome.status, ==, 0);
  }
  g_autoptr(WplSession) session = wpl_must_import(folder);
  wpl_assert_rows(session, "SELECT count(*) FROM events WHERE name IN ('short', 'long')", "2");
}

static void test_all_of_a_session_is_merged(void) {
  g_autofree char *text = wpl_fixture("pytorch-links.json");
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(folder, "only.json", text);
  g_autoptr(WplSession) alone = wpl_open_text(text), merged = wpl_must_import(folder);
  g_autofree char *expected = wpl_describe_session(alone), *found = wpl_describe_session(merged);
  g_assert_cmpstr(found, ==, expected);
}

static void test_more_sessions_than_descriptors(void) {
  static const char script[] =
      "ulimit -n 32; cd \"$1\"; exec \"$WARPLINE_PROGRAM_DIR/warpline\" import *.warpline -o all";
  const char *folder = wpl_scratch_folder(), *session = wpl_scratch_path("one.warpline");
  g_autofree char *text = trace_with("");
  g_assert_true(
      wpl_import((const char *[]){wpl_scratch_file("a.json", text, -1), NULL}, NULL, session, NULL, NULL));
  for (int i = 0; i < 40; i++) {
    g_autofree char *path = g_strdup_printf("%s/%d.warpline", folder, i);
    g_assert_no_errno(link(session, path));
  }
  g_auto(WplOutcome) outcome = wpl_run("/bin/sh", "-c", script, "sh", folder);
  wpl_assert_contains(outcome.err, "40 events");
}

static void test_no_descriptors_is_named(void) {
  g_autofree char *text = trace_with("");
  const char *path = wpl_scratch_file("a.json", text, -1);
  struct rlimit limit;
  g_assert_no_errno(getrlimit(RLIMIT_NOFILE, &limit));
  g_assert_no_errno(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, limit.rlim_max}));
  g_autoptr(GError) error = NULL;
  g_assert_null(wpl_open(path, NULL, &error));
  g_assert_no_errno(setrlimit(RLIMIT_NOFILE, &limit));
  wpl_assert_contains(error->message, "ulimit -n");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/merge/each-gpu-is-itself", test_each_gpu_is_itself);
  g_test_add_func("/merge/folder", test_folder);
  g_test_add_func("/merge/a-folder-counts-its-work-once", test_a_folder_counts_its_work_once);
  g_test_add_func("/merge/an-export-beside-its-source", test_an_export_beside_its_source);
  g_test_add_func("/merge/ranges-without-their-source", test_ranges_without_their_source);
  g_test_add_func("/merge/overlapping-ranges-are-joined", test_overlapping_ranges_are_joined);
  g_test_add_func("/merge/named-files-and-folders", test_named_files_and_folders_count_once);
  g_test_add_func("/merge/merged-pieces", test_merged_pieces_are_joined_unless_they_have_a_gap);
  g_test_add_func("/merge/seams-and-steps", test_seams_in_and_between_steps);
  g_test_add_func("/merge/stretches-of-one-program", test_stretches_of_one_program);
  g_test_add_func("/merge/work-that-no-stretch-times", test_work_that_no_stretch_times);
  g_test_add_func("/merge/runs-without-their-source", test_runs_without_their_source);
  g_test_add_func("/merge/sessions-of-equal-work-stay-apart", test_sessions_of_equal_work_stay_apart);
  g_test_add_func("/merge/all-of-a-session-is-merged", test_all_of_a_session_is_merged);
  g_test_add_func("/merge/more-sessions-than-descriptors", test_more_sessions_than_descriptors);
  g_test_add_func("/merge/no-descriptors-is-named", test_no_descriptors_is_named);
  return g_test_run();
}
