/* Plays a CUDA program: starts the probe as the driver would, and has the fake CUPTI replay the capture that
 * CAPTURE names. It links that CUPTI, as PyTorch brings its own. */
#include "collector/fake-cupti.h"
#include "collector/subject.h"

#include <dlfcn.h>
#include <glib.h>
#include <nvtx3/nvToolsExtCuda.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define SIDE_STREAM 13

static void replay(const char *how_to_end) {
  fake_cupti_start_driver();
  nvtxNameCuStreamA((CUstream)SIDE_STREAM, "side stream");
  fake_cupti_call("cudaMallocManaged");
  fake_cupti_replay(NULL);
  puts("ran");
  end_by(how_to_end);
}

/* As another process would send it, which the probe cannot see coming. */
static void get_signal(int number) {
  signal(number, SIG_DFL);
  syscall(SYS_kill, getpid(), number);
}

/* Ends once the probe's own thread has flushed. */
static void replay_and_linger(const char *signal_number) {
  fake_cupti_start_driver();
  fake_cupti_replay(NULL);
  fake_cupti_wait_for_flush();
  if (*signal_number != '\0')
    get_signal((int)strtol(signal_number, NULL, 10));
}

static void get_killed_after_flush(void) {
  fake_cupti_wait_for_flush();
  get_signal(SIGKILL);
}

/* The second kernel never ends. The thread is "killed" while it waits for that, or ends as end_by does. */
static void hang(const char *how_to_end) {
  fake_cupti_start_driver();
  fake_cupti_hang_at(3);
  fake_cupti_replay(NULL);
  if (g_str_equal(how_to_end, "killed"))
    fake_cupti_make_call(&(FakeCall){"cudaDeviceSynchronize", .meanwhile = get_killed_after_flush});
  end_by(how_to_end);
}

/* The second node of the last graph never ends. */
static void hang_in_graph(const char *argument) {
  fake_cupti_start_driver();
  fake_cupti_hang_at(19);
  fake_cupti_replay(NULL);
  get_killed_after_flush();
}

static void failed_exec(const char *argument) {
  fake_cupti_start_driver();
  fake_cupti_replay(NULL);
  execl("/no/such/program", "program", NULL);
  fake_cupti_replay(NULL);
  execle("/bin/sh", "sh", "-c", "echo $0 $WORD", "zero", NULL, (const char *[]){"WORD=word", NULL});
}

static void *record_event(void *event) {
  fake_cupti_make_call(&(FakeCall){"cudaEventRecord", {event, (void *)SIDE_STREAM}});
  return NULL;
}

/* The event is recorded twice, the second time by another thread. */
static void waits(const char *argument) {
  static const CUpti_ActivityStream streams[] = {
      {CUPTI_ACTIVITY_KIND_STREAM, 1, FAKE_DEFAULT_STREAM, .flag = CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL},
      {CUPTI_ACTIVITY_KIND_STREAM, 1, SIDE_STREAM, .flag = CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NON_BLOCKING},
  };
  int event;
  fake_cupti_start_driver();
  for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
    fake_cupti_queue(&streams[i], sizeof streams[i]);
  fake_cupti_make_call(&(FakeCall){"cuEventRecord", {&event, NULL}});
  g_thread_join(g_thread_new(NULL, record_event, &event));
  fake_cupti_make_call(&(FakeCall){"cudaStreamWaitEvent", {NULL, &event}});
  fake_cupti_make_call(&(FakeCall){"cudaEventSynchronize", {&event}});
  fake_cupti_make_call(&(FakeCall){"cudaStreamSynchronize", {(void *)SIDE_STREAM}});
  fake_cupti_make_call(&(FakeCall){"cudaStreamSynchronize", {(void *)99}, CUDA_ERROR_INVALID_HANDLE});
  fake_cupti_call("cudaDeviceSynchronize");
}

static void query(CUresult result) {
  fake_cupti_make_call(&(FakeCall){"cudaStreamQuery", {(void *)SIDE_STREAM}, result});
}

/* Polls "tightly", or with "sleep" or "work" between the queries. */
static void polls(const char *how) {
  fake_cupti_start_driver();
  for (int i = 0; i < (g_str_equal(how, "tightly") ? 20000 : 10); i++) {
    query(CUDA_ERROR_NOT_READY);
    if (g_str_equal(how, "sleep"))
      g_usleep(2000);
    if (g_str_equal(how, "work"))
      fake_cupti_call("cudaMemset");
  }
  query(CUDA_SUCCESS);
}

static void fill_command_buffer(void) {
  CUpti_ActivityOverhead full = {CUPTI_ACTIVITY_KIND_OVERHEAD, 6 << 16, CUPTI_ACTIVITY_OBJECT_THREAD,
                                 .objectId.pt.threadId = gettid()};
  g_usleep(1000);
  full.start = g_get_monotonic_time() * 1000;
  full.end = full.start + 5000000;
  g_usleep(6000);
  fake_cupti_queue(&full, sizeof full);
}

static void slow_calls(const char *names) {
  fake_cupti_start_driver();
  fake_cupti_make_call(&(FakeCall){"cudaLaunchKernel", .meanwhile = fill_command_buffer});
  g_auto(GStrv) list = g_strsplit(names, " ", 0);
  for (char **name = list; *name != NULL; name++)
    fake_cupti_call(*name);
}

static void between_devices(CUpti_Activity *record) {
  CUpti_ActivityUnifiedMemoryCounter2 *counter = (CUpti_ActivityUnifiedMemoryCounter2 *)record;
  if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER &&
      counter->counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD) {
    counter->counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD;
    counter->dstId = 1;
  }
}

static void migrations_between_devices(const char *argument) {
  fake_cupti_start_driver();
  fake_cupti_replay(between_devices);
}

static void lose_times(CUpti_Activity *record) {
  CUpti_ActivityKernel9 *kernel = (CUpti_ActivityKernel9 *)record;
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && strstr(kernel->name, "increment") != NULL)
    kernel->start = kernel->end = 0;
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && strstr(kernel->name, "empty") != NULL)
    kernel->end += UINT64_C(1) << 50;
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
    ((CUpti_ActivityMemset4 *)record)->end = ((CUpti_ActivityMemset4 *)record)->start - 1;
}

static void skew_times(CUpti_Activity *record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    ((CUpti_ActivityKernel9 *)record)->start -= 2000000;
    ((CUpti_ActivityKernel9 *)record)->end -= 2000000;
  }
}

/* The copy within the device becomes one to a second device, which gets some of the kernels. */
static void add_device(CUpti_Activity *record) {
  CUpti_ActivityKernel9 *kernel = (CUpti_ActivityKernel9 *)record;
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && strstr(kernel->name, "increment") != NULL)
    kernel->deviceId = 1;
  if (record->kind != CUPTI_ACTIVITY_KIND_MEMCPY)
    return;
  CUpti_ActivityMemcpy5 copy = *(CUpti_ActivityMemcpy5 *)record;
  if (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOD)
    *(CUpti_ActivityMemcpyPtoP4 *)record = (CUpti_ActivityMemcpyPtoP4){CUPTI_ACTIVITY_KIND_MEMCPY2,
                                                                       CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                                                       copy.srcKind,
                                                                       copy.dstKind,
                                                                       copy.flags,
                                                                       copy.bytes,
                                                                       copy.start,
                                                                       copy.end,
                                                                       .streamId = copy.streamId,
                                                                       .dstDeviceId = 1,
                                                                       .correlationId = copy.correlationId};
}

/* The copy within the device ends after the graphs behind it have begun, however late those are replayed. */
static void end_copy_late(CUpti_Activity *record) {
  CUpti_ActivityMemcpy5 *copy = (CUpti_ActivityMemcpy5 *)record;
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY && copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOD)
    copy->end += UINT64_C(5000000000);
}

static void false_end(const char *argument) {
  fake_cupti_start_driver();
  fake_cupti_call("cudaDeviceEnablePeerAccess");
  fake_cupti_replay(end_copy_late);
}

static void device_graph(const char *argument) {
  fake_cupti_start_driver();
  fake_cupti_make_call(
      &(FakeCall){"cuGraphInstantiateWithFlags",
                  {&(CUgraphExec){0}, NULL, (void *)CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH}});
  uint64_t start = g_get_monotonic_time() * 1000;
  CUpti_ActivityGraphTrace graph = {
      CUPTI_ACTIVITY_KIND_GRAPH_TRACE,
      fake_cupti_make_call(&(FakeCall){"cuGraphLaunch", {NULL, (void *)SIDE_STREAM}}),
      start + 2000000,
      start + 3000000,
      .streamId = SIDE_STREAM,
  };
  g_usleep(4000);
  fake_cupti_queue(&graph, sizeof graph);
}

static void twisted(const char *how) {
  fake_cupti_start_driver();
  if (g_str_equal(how, "devices"))
    fake_cupti_call("cudaDeviceEnablePeerAccess");
  fake_cupti_replay(g_str_equal(how, "zero")   ? lose_times
                    : g_str_equal(how, "skew") ? skew_times
                                               : add_device);
}

static void forks(const char *argument) {
  fake_cupti_start_driver();
  fake_cupti_replay(NULL);
  for (int i = 0; i < 2; i++) {
    if (fork() == 0)
      end_by(i == 0 ? "_exit" : "exit");
    wait(NULL);
  }
  if (vfork() == 0) /* NOLINT(bugprone-unsafe-functions): the probe must survive it */
    _exit(0);
  fake_cupti_replay(NULL);
}

static void replay_late(void) {
  fake_cupti_replay(NULL);
  cuptiActivityFlushAll(0);
  puts("destroyed");
}

/* Like the destructor of an object that is older than the CUDA context. */
static void destructors(const char *argument) {
  atexit(replay_late);
  fake_cupti_start_driver();
  fake_cupti_replay(NULL);
}

static void profiler_api(const char *argument) {
  fake_cupti_start_driver();
  for (int i = 0; i < 2; i++) {
    fake_cupti_replay(NULL);
    fake_cupti_call("cudaProfilerStart");
    fake_cupti_replay(NULL);
    fake_cupti_call("cudaProfilerStop");
  }
}

static void CUPTIAPI ignore_callback(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                     const void *more) {}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
  *size = 1 << 20;
  *buffer = g_malloc(*size);
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
  g_free(buffer);
}

/* Another profiler comes "before" the probe, "after" it, after it through "dlsym", or "unseen", through a
 * pointer that it took before. */
static void other_client(const char *when) {
  CUpti_SubscriberHandle handle;
  __typeof__(&cuptiActivityRegisterCallbacks) unseen = dlsym(RTLD_DEFAULT, "cuptiActivityRegisterCallbacks");
  if (g_str_equal(when, "before"))
    printf("%d\n", cuptiSubscribe(&handle, ignore_callback, NULL));
  fake_cupti_start_driver();
  fake_cupti_replay(NULL);
  if (g_str_equal(when, "unseen"))
    fake_cupti_wait_for_flush();
  __typeof__(&cuptiSubscribe) found = dlsym(RTLD_DEFAULT, "cuptiSubscribe");
  if (g_str_equal(when, "after") || g_str_equal(when, "dlsym"))
    printf("%d\n", (g_str_equal(when, "dlsym") ? found : cuptiSubscribe)(&handle, ignore_callback, NULL));
  (g_str_equal(when, "unseen") ? unseen : cuptiActivityRegisterCallbacks)(give_buffer, take_buffer);
  fake_cupti_replay(NULL);
}

static GThread *other_caller;

static void *end_capture(void *unused) {
  fake_cupti_make_call(&(FakeCall){"cuStreamEndCapture", .result = CUDA_ERROR_ILLEGAL_STATE});
  return NULL;
}

static void subscribe_while_another_waits(void) {
  other_caller = g_thread_new(NULL, end_capture, NULL);
  g_usleep(50000);
  cuptiSubscribe(&(CUpti_SubscriberHandle){NULL}, ignore_callback, NULL);
}

/* Another profiler comes in the middle of a call, whose exit the probe then never sees. */
static void other_client_in_call(const char *argument) {
  alarm(20);
  replay("return");
  fake_cupti_make_call(&(FakeCall){"cuStreamEndCapture", .meanwhile = subscribe_while_another_waits});
  g_thread_join(other_caller);
}

/* Loads a file as a module, twice, and lists the spool with its permissions. */
static void load_module(const char *path) {
  g_autofree char *cubin = NULL;
  gsize size;
  fake_cupti_start_driver();
  g_file_get_contents(path, &cubin, &size, NULL);
  for (gsize cut = 0; cut <= 2; cut++)
    fake_cupti_load_module(cubin, cut < 2 ? size : size / 2);
  execlp("sh", "sh", "-c", "cd \"$WARPLINE_SPOOL\" && stat -c '%a %n' . *", NULL);
}

static void launches(const char *how) {
  replay("return");
  fake_cupti_launch_kernels(g_str_equal(how, "captured"));
}

int main(int argc, char **argv) {
  const Scene scenes[] = {
      SCENE(replay),
      SCENE(replay_and_linger),
      SCENE(twisted),
      SCENE(forks),
      SCENE(destructors),
      SCENE(profiler_api),
      SCENE(other_client),
      SCENE(load_module),
      SCENE(launches),
      SCENE(hang),
      SCENE(false_end),
      SCENE(device_graph),
      SCENE(hang_in_graph),
      SCENE(failed_exec),
      SCENE(waits),
      SCENE(polls),
      SCENE(slow_calls),
      SCENE(migrations_between_devices),
      SCENE(other_client_in_call),
  };
  fake_cupti_load(g_getenv("CAPTURE"));
  return play_scene(scenes, argv);
}
