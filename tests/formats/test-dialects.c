/* Chrome traces as other profilers write them, and what PyTorch's traces say beyond their events. */
#include "base/error.h"
#include "support/scratch.h"
#include "traces.h"

#define LAUNCH(pid, ts, id)                                                                                  \
  "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':" pid ",'tid':1,'ts':" ts                  \
  ",'dur':9,'args':{'correlation':" id "}},"
#define KERNEL(pid, ts, args)                                                                                \
  "{'ph':'X','cat':'kernel','name':'k','pid':" pid ",'tid':7,'ts':" ts ",'dur':5,'args':{" args "}},"

static void test_jax(void) {
  g_autoptr(WplSession) session = wpl_open_quoted(
      "[{'ph':'M','pid':2,'name':'process_name','args':{'name':'/device:GPU:1'}},"
      "{'ph':'M','pid':2,'tid':5,'name':'thread_name','args':{'name':'Stream #13(Compute)'}},"
      "{'ph':'M','pid':9,'name':'process_name','args':{'name':'/host:CPU'}},"
      "{'ph':'X','pid':9,'tid':1,'ts':0,'dur':90,'name':'train','args':{'step_num':'3'}},"
      "{'ph':'X','pid':9,'tid':1,'ts':1,'dur':20,'name':'$fit.py:12 step'},"
      "{'ph':'X','pid':9,'tid':1,'ts':2,'dur':1,'name':'MemcpyH2D','args':{'correlation_id':'1','memcpy_"
      "details':'size:64 async:1'}},"
      "{'ph':'X','pid':9,'tid':1,'ts':4,'dur':1,'name':'fusion','args':{'correlation_id':'2'}},"
      "{'ph':'X','pid':2,'tid':5,'ts':10,'dur':2,'name':'MemcpyH2D','args':{'correlation_id':'1',"
      "'memcpy_details':'kind_src:pinned kind_dst:device size:64 async:1'}},"
      "{'ph':'X','pid':2,'tid':5,'ts':20,'dur':9,'name':'fusion','args':{'correlation_id':'2','hlo_op':'add',"
      "'kernel_details':'regs:24 static_shared:8 dynamic_shared:16 grid:6,2,1 block:128,1,1'}},"
      "{'ph':'X','pid':2,'tid':900,'ts':20,'dur':9,'name':'repeated in XLA Ops'},{}]");
  wpl_assert_rows(
      session,
      "SELECT kind, name, device_index, stream_number, launched_ns, bytes, arguments ->> 'hlo_op' FROM "
      "events",
      "range,train,,,,,\npython,step (fit.py:12),,,,,\ncall_copy,cuMemcpyAsync,,,,,\n"
      "call_launch,cuLaunchKernel,,,,,\ncopy,Memcpy HtoD,1,13,2000,64,\nkernel,fusion,1,13,4000,,add");
  wpl_assert_rows(
      session,
      "SELECT grid_x, grid_y, block_x, registers, static_shared_bytes, dynamic_shared_bytes FROM launches",
      "6,2,128,24,8,16");
  wpl_assert_rows(session, "SELECT from_memory, to_memory FROM labels WHERE kind = 'copy'", "Pinned,Device");
  wpl_assert_rows(session, "SELECT name, end, (SELECT partly_read FROM info) FROM runs", "train,90000,0");
}

static void test_onnx_runtime(void) {
  g_autoptr(WplSession) session = wpl_open_quoted(
      "[{'ph':'X','cat':'Kernel','name':'MemcpyDeviceToHost','pid':-1,'tid':-1,'ts':1,'dur':1,'args':{'"
      "stream':'4','grid_x':'-1'}},"
      "{'ph':'X','cat':'Kernel','name':'MemcpyLike','pid':-1,'tid':-1,'ts':3,'dur':1,'args':{'stream':'4',"
      "'grid_z':'1','grid_y':'2','grid_x':'3','op_name':'Conv'}}]");
  wpl_assert_rows(session,
                  "SELECT kind, name, device_index, stream_number, arguments ->> 'op_name' FROM events",
                  "copy,Memcpy DtoH,0,4,\nkernel,MemcpyLike,0,4,Conv");
  wpl_assert_rows(session, "SELECT grid_x, grid_y, grid_z FROM launches", "3,2,1");
}

static void test_rows_that_are_not_understood(void) {
  static const char *const names[] = {"/device:GPU:0/stream:all Compute", "GPU2", "CUDA functions",
                                      "GPU Process"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *text = g_strdup_printf("[{'ph':'X','cat':'Op','name':'MatMul','pid':3,'ts':1,'dur':1},"
                                            "{'ph':'M','pid':3,'name':'process_name','args':{'name':'%s'}}]",
                                            names[i]);
    g_autoptr(WplSession) session = wpl_open_quoted(text);
    wpl_assert_rows(session, "SELECT partly_read, (SELECT count(*) FROM warnings) FROM info",
                    i < 3 ? "1,1" : "0,0");
  }
  g_autoptr(WplSession) session = wpl_open_quoted(
      "[" LAUNCH("1", "0", "1") "{'ph':'X','cat':'npu_op','ts':1,'dur':1,'args':{'device':0,'stream':1}}]");
  g_assert_true(wpl_session_info(session)->partly_read);
}

static void test_ranks_in_one_file(void) {
  g_autoptr(WplSession) session = wpl_open_quoted(
      "[" LAUNCH("'[TP03] 41'", "0", "5") LAUNCH("'[TP01] 41'", "1", "5")
          KERNEL("'[TP03] 0'", "20", "'correlation':5") KERNEL("'[TP01] 0'", "21", "'correlation':5") "]");
  wpl_assert_rows(
      session,
      "SELECT launched_ns, p.pid, p.rank, d.rank, device_index FROM events JOIN streams s ON s.id = stream"
      " JOIN processes p ON p.id = process JOIN devices d ON d.id = device",
      "0,41,3,3,0\n1000,41,1,1,0");
}

static void test_bad_characters_in_names(void) {
  static const char *const names[] = {"a\001b", "c:\\demo\\main", "say \"no\" twice",
                                      "{\"k\": \"v\", \"j\": 1}", "two\nlines"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    /* The padding moves the name across the end of the first piece that the parser reads. */
    for (int padding = 0; padding < 1 << 20; padding += (1 << 19) - (1 << 15) - 30) {
      g_autofree char *text =
          g_strdup_printf("[%*s{\"ph\":\"X\",\"name\": \"%s\", "
                          "\"ts\":1,\"dur\":1},{\"ph\":\"X\",\"name\":\"next\",\"ts\":3,\"dur\":1}]",
                          padding, "", names[i]);
      g_autoptr(WplSession) session = wpl_open_text(text);
      g_assert_cmpstr(wpl_session_label(session, 1)->name, ==, names[i]);
      wpl_assert_rows(session, "SELECT n_events, cut_short, (SELECT is_note FROM warnings) FROM info",
                      "2,0,1");
    }
  }
}

static void test_a_bad_event_is_the_only_loss(void) {
  g_autoptr(WplSession) session = wpl_open_quoted(
      "{'traceEvents':[" KERNEL("0", "1", "") KERNEL("0", "10", "'a':[1 2 @]") KERNEL("0", "20", "") "{}]}");
  wpl_assert_rows(session, "SELECT n_events, dropped, cut_short FROM info", "2,1,0");
  wpl_assert_rows(session, "SELECT message FROM warnings", "1 event is not valid JSON and was left out.");
}

static void test_begins_and_ends_in_any_order(void) {
  g_autoptr(WplSession) session =
      wpl_open_quoted("[{'ph':'B','name':'outer','ts':0},{'ph':'E','ts':5},{'ph':'B','name':'inner','ts':1},{"
                      "'ph':'E','ts':9},"
                      "{'ph':'b','name':'a','ts':10,'id2':{'local':'0x1'}},{'ph':'b','name':'b','ts':11,'id2'"
                      ":{'local':'0x2'}},"
                      "{'ph':'e','ts':12,'id2':{'local':'0x1'}},{'ph':'e','ts':19,'id2':{'local':'0x2'}},"
                      "{'ph':'b','name':'far','pid':1,'ts':20,'id2':{'global':'1'}},{'ph':'e','pid':2,'ts':"
                      "23,'id2':{'global':'1'}},"
                      "{'ph':'S','name':'old','ts':30,'id':1},{'ph':'F','name':'old','ts':36,'id':1},{'ph':'"
                      "n','name':'now','ts':40,'id':1}]");
  wpl_assert_rows(session, "SELECT name, duration_ns / 1000 FROM events",
                  "outer,9\ninner,4\na,2\nb,8\nfar,3\nold,6\nnow,0");
}

static void test_last_commas(void) {
  g_autoptr(WplSession) session = wpl_open_quoted("{'traceEvents':[{'ph':'X','name':'a','ts':1,'dur':2,'args'"
                                                  ":{'sizes':[1, 2, ], },},\n],'host_name':'h',}");
  wpl_assert_rows(
      session,
      "SELECT name, arguments ->> 'sizes', host, cut_short FROM events, info, (SELECT host FROM processes)",
      "a,\"[1, 2]\",h,0");
  wpl_assert_rows(session, "SELECT count(*) FROM warnings", "0");
}

static void test_collectives_are_told_by_whole_words(void) {
  g_autoptr(WplSession) session =
      wpl_open_quoted("[{'ph':'X','cat':'kernel','name':'small_reduce','ts':1,'dur':1},"
                      "{'ph':'X','cat':'kernel','name':'SmallGather','ts':2,'dur':1},"
                      "{'ph':'X','cat':'kernel','name':'small_gather_all_gather','ts':3,'dur':1},"
                      "{'ph':'X','cat':'kernel','name':'oneShotAllReduceKernel','ts':4,'dur':1}]");
  g_autofree char *sql = g_strdup_printf("SELECT name FROM labels WHERE flags & %d", WPL_LABEL_COMMUNICATION);
  wpl_assert_rows(session, sql, "small_gather_all_gather\noneShotAllReduceKernel");
}

static void test_kernels_under_hardware_counters(void) {
  g_autoptr(WplSession) session = wpl_open_quoted(
      "[" LAUNCH("1", "1", "1") "{'ph':'X','cat':'cuda_profiler_range','name':'k','pid':0,'ts':0,'dur':90}]");
  wpl_assert_rows(session, "SELECT count(*), partly_read FROM events, info", "1,1");
  wpl_assert_rows(session, "SELECT message LIKE '%1 kernel%counters%' FROM warnings", "1");
}

static void test_counters(void) {
  g_autoptr(WplSession) session =
      wpl_open_quoted("[{'ph':'X','name':'f','pid':4,'ts':0,'dur':9},{'name':'queue','pid':4,'ts':1,'args':{'"
                      "bytes':2.5,'items':7},'ph':'C'},"
                      "{'ph':'C','name':'loss','pid':4,'ts':2,'args':{'value':-0.125}}]");
  wpl_assert_rows(session,
                  "SELECT c.name, pid, value, decimals FROM counter_values JOIN counters c ON c.id = counter"
                  " JOIN processes p ON p.id = process",
                  "queue: bytes,4,2500,3\nqueue: items,4,7000,3\nloss,4,-125,3");
}

static void test_arguments(void) {
  g_autoptr(WplSession) session = wpl_open_quoted(
      "[{'ph':'X','cat':'cpu_op','name':'mm','ts':0,'dur':1,'args':{'External id':1,'Ev Idx':2,'Input "
      "Dims':[[64,3],[NaN]],'Input type':['float']}},"
      "{'ph':'X','name':'fetch','ts':2,'dur':1,'args':{'bytes':9,'api_key':'abcdef123456','url':'db://"
      "u:hunter2@h'}}," KERNEL(
          "0", "4",
          "'Collective name':'allreduce','In msg nelems':10,'dtype':'BFloat16','Group size':4") "]");
  wpl_assert_rows(session, "SELECT key, j.value FROM events, json_each(arguments) j WHERE kind != 'kernel'",
                  "shapes,\"[[64, 3], "
                  "[null]]\"\ntypes,\"[\"\"float\"\"]\"\nbytes,9\napi_key,<hidden>\nurl,'db://u:<hidden>@h'");
  wpl_assert_rows(session, "SELECT count(folded) FROM events", "0");
  wpl_assert_rows(session,
                  "SELECT arguments ->> 'collective', arguments ->> 'bytes', arguments ->> 'group_size' FROM "
                  "events WHERE kind = 'kernel'",
                  "allreduce,20,4");
}

static void test_unique_arguments_are_kept(void) {
  g_autoptr(GString) text = g_string_new("[");
  for (int i = 0; i < 3000; i++)
    g_string_append_printf(text, "{'ph':'X','name':'f','ts':%d,'dur':1,'args':{'request_id':%d,'size':%d}},",
                           i, i, i % 7);
  g_autoptr(WplSession) session = wpl_open_quoted(text->str);
  wpl_assert_rows(
      session, "SELECT count(DISTINCT arguments ->> 'request_id'), count(arguments ->> 'size') FROM events",
      "3000,3000");
}

static WplSession *open_linked(void) {
  g_autofree char *text = wpl_fixture("pytorch-links.json");
  return wpl_open_text(text);
}

static void test_edges(void) {
  g_autoptr(WplSession) session = open_linked();
  wpl_assert_rows(
      session,
      "SELECT kind, time_ns, correlation, iif(kind = 'collective', \"from\" & 0xffffffff, \"from\"), "
      "s.number, f.number"
      " FROM edges LEFT JOIN streams s ON s.id = stream LEFT JOIN streams f ON f.id = from_stream",
      "forward,2000,,8,,\nstream_waits_for_event,31000,3,2,9,7\ncollective,40000,4,1,,\n"
      "host_waits_for_device,61000,5,,9,\nbackward,90000,,8,,");
}

#define IN_FORWARD "\"forward (model.py:5); main (train.py:1)\""

static void test_stacks_and_allocations(void) {
  g_autoptr(WplSession) session = open_linked();
  wpl_assert_rows(session, "SELECT call_stack FROM events WHERE correlation IN (1, 4)",
                  IN_FORWARD "\n" IN_FORWARD "\nmain (train.py:1)\nmain (train.py:1)");
  wpl_assert_rows(session,
                  "SELECT function FROM events JOIN sites ON id = stack WHERE kind = 'kernel' LIMIT 1",
                  "linear");
  wpl_assert_rows(session, "SELECT start_ns, bytes, call_stack FROM allocations",
                  "3000,512," IN_FORWARD "\n80000,-512," IN_FORWARD);
  wpl_assert_rows(session, "SELECT host, rank, uuid FROM devices",
                  "node7,2,GPU-0a0b0c0d-1111-2222-3333-444455556666");
}

#define IN_MAIN " < main (train.py:1)\n"

static void test_backward_kernels_have_their_forward_line(void) {
  g_autofree char *text = wpl_fixture("pytorch-backward.json");
  g_autoptr(WplSession) session = wpl_open_text(text);
  wpl_assert_rows(
      session,
      "SELECT own.function, above.function, replace(call_stack, ';', ' <') FROM events "
      "LEFT JOIN sites own ON own.id = stack LEFT JOIN sites above ON above.id = own.caller "
      "WHERE kind = 'kernel' ORDER BY start_ns",
      /* By the last operator with its number, also for the sum that follows it */
      "MmBackward0,forward,forward (model.py:5)" IN_MAIN "MmBackward0,forward,forward (model.py:5)" IN_MAIN
      /* With no forward operator */
      "AccumulateGrad,backward,learn (train.py:9)" IN_MAIN
      /* In Python */
      "backward,ClipBackward,backward (model.py:40) < forward (model.py:5)" IN_MAIN
      /* Two threads used this number, and only one operator has an arrow. */
      "TanhBackward0,left,left (model.py:20)" IN_MAIN "TanhBackward0,backward,learn (train.py:9)" IN_MAIN
      /* The forward operator ran before the trace began. */
      "AddBackward0,backward,learn (train.py:9)" IN_MAIN
      /* After the last operator */
      "Backward pass,backward,learn (train.py:9)" IN_MAIN
      /* After the pass */
      ",,");
}

static void test_full_command_buffer_is_waiting(void) {
  g_autoptr(WplSession) session = open_linked();
  wpl_assert_rows(session, "SELECT correlation, waiting_ns FROM events WHERE kind = 'call_launch'",
                  "1,0\n4,7000");
}

static WplSession *open_queries(const char *name, int count, int period_us) {
  g_autoptr(GString) text = g_string_new("[");
  for (int i = 0; i < count; i++)
    g_string_append_printf(text, "{'ph':'X','cat':'cuda_runtime','name':'%s','ts':%d,'dur':1},", name,
                           i * period_us);
  return wpl_open_quoted(text->str);
}

static void test_polling(void) {
  static const struct {
    const char *name;
    int count, period_us;
    const char *rows;
  } cases[] = {{"cudaStreamQuery", 5, 2, "call_wait,1,5,9000"},
               {"cudaStreamQuery", 5, 1000, "call_other,5,,0"},
               {"cudaEventQuery", 50, 2, "call_other,50,,0"},
               {"cuEventQuery", 500, 2, "call_wait,1,500,999000"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(WplSession) session = open_queries(cases[i].name, cases[i].count, cases[i].period_us);
    wpl_assert_rows(session, "SELECT kind, count(*), sum(folded), sum(waiting_ns) FROM events GROUP BY 1",
                    cases[i].rows);
  }
}

static void test_archives(void) {
  char tar[512] = "trace.json";
  memcpy(tar + 257, "ustar", sizeof "ustar");
  wpl_assert_unreadable(wpl_scratch_file("a", tar, sizeof tar), WPL_ERROR_UNKNOWN_FORMAT, "Unpack it");
  wpl_assert_unreadable(wpl_scratch_file("b", "PK\x03\x04...", -1), WPL_ERROR_UNKNOWN_FORMAT, "Unpack it");
}

/* As the first release wrote it, with no rows. */
static void test_export_of_the_first_release(void) {
  g_autoptr(WplSession) session = wpl_open_quoted(
      "{'warpline':{'cutShort':true,'dropped':2},'traceEvents':["
      "{'ph':'M','name':'warpline_warning','args':{'name':'100 % full'}},"
      "{'ph':'X','cat':'warpline_run','name':'run','ts':0,'dur':9},"
      "{'ph':'X','cat':'loop','name':'l','ts':1,'dur':2,'args':{'iterations':7,'file':'a.c','line':3}}]}");
  wpl_assert_rows(session, "SELECT kind, iterations, arguments FROM events", "loop,7,");
  wpl_assert_rows(session, "SELECT cut_short, dropped, message, name FROM info, warnings, runs",
                  "1,2,100 % full,run");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/dialects/jax", test_jax);
  g_test_add_func("/dialects/onnx-runtime", test_onnx_runtime);
  g_test_add_func("/dialects/rows-that-are-not-understood", test_rows_that_are_not_understood);
  g_test_add_func("/dialects/ranks-in-one-file", test_ranks_in_one_file);
  g_test_add_func("/dialects/bad-characters-in-names", test_bad_characters_in_names);
  g_test_add_func("/dialects/a-bad-event-is-the-only-loss", test_a_bad_event_is_the_only_loss);
  g_test_add_func("/dialects/begins-and-ends-in-any-order", test_begins_and_ends_in_any_order);
  g_test_add_func("/dialects/last-commas", test_last_commas);
  g_test_add_func("/dialects/collectives-are-told-by-whole-words", test_collectives_are_told_by_whole_words);
  g_test_add_func("/dialects/kernels-under-hardware-counters", test_kernels_under_hardware_counters);
  g_test_add_func("/dialects/counters", test_counters);
  g_test_add_func("/dialects/arguments", test_arguments);
  g_test_add_func("/dialects/unique-arguments-are-kept", test_unique_arguments_are_kept);
  g_test_add_func("/dialects/edges", test_edges);
  g_test_add_func("/dialects/stacks-and-allocations", test_stacks_and_allocations);
  g_test_add_func("/dialects/backward-kernels-have-their-forward-line",
                  test_backward_kernels_have_their_forward_line);
  g_test_add_func("/dialects/full-command-buffer-is-waiting", test_full_command_buffer_is_waiting);
  g_test_add_func("/dialects/polling", test_polling);
  g_test_add_func("/dialects/archives", test_archives);
  g_test_add_func("/dialects/export-of-the-first-release", test_export_of_the_first_release);
  return g_test_run();
}
