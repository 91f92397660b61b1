/* Plays a program whose step launches two CUDA graphs and waits for them: graph-subject STEPS [TWIST]. The
 * fake CUPTI reports each launch as the real one would, by node, as a whole or not at all. */
#include "collector/fake-cupti.h"

#include <glib.h>

#define STREAM 13
#define US UINT64_C(1000)
#define PAUSE_WHEN_TRACED (40 * US)

/* The kernels of a graph take 20, 30 and 40 µs, and the whole of it takes 100, or 150 for as long as it
 * has CUPTI's timing code. */
typedef struct {
  const char *names[3];
  CUgraphExec handle;
  gboolean has_timing_code;
  int n_queued;
  CUpti_ActivityKernel9 nodes[3]; /* of the last launch by node, until it is known what follows that */
} Graph;

static uint64_t busy_until;

static uint64_t now(void) {
  return g_get_monotonic_time() * US;
}

static void instantiate(Graph *graph, gboolean is_conditional) {
  graph->handle = (CUgraphExec)graph;
  if (is_conditional)
    fake_cupti_make_call(&(FakeCall){"cuGraphConditionalHandleCreate", {NULL, graph->names}});
  fake_cupti_make_call(&(FakeCall){"cuGraphInstantiateWithFlags", {&graph->handle, graph->names}});
}

static gboolean is_whole, has_kernels, interleaves;

static void look_at_tracing(void) {
  is_whole = fake_cupti_is_enabled(CUPTI_ACTIVITY_KIND_GRAPH_TRACE);
  has_kernels = fake_cupti_is_enabled(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

static void queue_nodes(Graph *graph, uint64_t false_end) {
  gboolean is_first = graph->nodes[0].end != 0 && graph->n_queued++ == 0;
  for (int i = 0; i < 3 && graph->nodes[i].end != 0; i++) {
    graph->nodes[i].end = false_end ?: graph->nodes[i].end;
    fake_cupti_queue(&graph->nodes[i], sizeof graph->nodes[i]);
    if (interleaves && (false_end != 0 || is_first)) {
      CUpti_ActivityKernel9 other = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .start = graph->nodes[i].start,
                                     .end = graph->nodes[i].start + US, .streamId = STREAM + 1,
                                     .name = "other"};
      fake_cupti_queue(&other, sizeof other);
    }
    graph->nodes[i].end = 0;
  }
}

static void launch(Graph *graph) {
  uint32_t correlation = fake_cupti_make_call(
      &(FakeCall){"cuGraphLaunch", {graph->handle, (void *)STREAM}, .meanwhile = look_at_tracing});
  uint64_t start = MAX(busy_until, now()) + US;
  gboolean is_by_node = has_kernels && !is_whole;
  graph->has_timing_code = is_by_node || (is_whole && graph->has_timing_code);
  busy_until = start + (graph->has_timing_code ? 150 : 100) * US;
  CUpti_ActivityGraphTrace whole = {CUPTI_ACTIVITY_KIND_GRAPH_TRACE, correlation, start, busy_until,
                                    .streamId = STREAM};
  if (is_whole)
    fake_cupti_queue(&whole, sizeof whole);
  /* Whole graphs overtake the nodes. */
  if (is_whole || is_by_node)
    queue_nodes(graph, is_by_node ? 0 : busy_until);
  for (uint64_t i = 0; is_by_node && i < 3 && graph->names[i] != NULL;
       i++, start = busy_until + PAUSE_WHEN_TRACED) {
    busy_until = start + (20 + 10 * i) * US;
    graph->nodes[i] = (CUpti_ActivityKernel9){CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                              .start = start,
                                              .end = busy_until,
                                              .streamId = STREAM,
                                              .correlationId = correlation,
                                              .name = graph->names[i],
                                              .graphNodeId = i + 1};
  }
}

static void wait_for_gpu(void) {
  while (now() <= busy_until)
    continue;
}

int main(int argc, char **argv) {
  int n_steps = (int)strtol(argv[1], NULL, 10);
  const char *twist = argc > 2 ? argv[2] : "";
  fake_cupti_load(g_getenv("CAPTURE"));
  fake_cupti_start_driver();
  interleaves = g_str_equal(twist, "interleaved");
  Graph forward = {{"embed", "attend", "project"}}, backward = {{"undo", "attend", "update"}};
  instantiate(&forward, g_str_equal(twist, "conditional"));
  instantiate(&backward, FALSE);
  for (int step = 0; step < n_steps; step++) {
    if (step == 50 && g_str_equal(twist, "update"))
      forward.names[2] = "sample";
    if (step == 50 && g_str_equal(twist, "shrink"))
      forward.names[2] = NULL;
    if (step == 150 && g_str_equal(twist, "rest"))
      g_usleep(1200 * G_TIME_SPAN_MILLISECOND);
    launch(&forward);
    launch(&backward);
    fake_cupti_make_call(&(FakeCall){"cudaStreamSynchronize", {(void *)STREAM}, .meanwhile = wait_for_gpu});
  }
  queue_nodes(&forward, 0);
  queue_nodes(&backward, 0);
  return 0;
}
