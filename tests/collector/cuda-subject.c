/* Plays a CUDA program: starts the probe as the driver would, and has the fake CUPTI replay the capture that
 * CAPTURE names. It links that CUPTI, as PyTorch brings its own. */
#include "collector/fake-cupti.h"
#include "collector/subject.h"

#include <dlfcn.h>
#include <glib.h>
#include <nvtx3/nvToolsExtCuda.h>
#include <sys/wait.h>

#define SIDE_STREAM 13

static void start_driver(void) {
  int (*inject)(void) = dlsym(dlopen(g_getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection");
  inject();
}

static void replay(const char *how_to_end) {
  start_driver();
  nvtxNameCuStreamA((CUstream)SIDE_STREAM, "side stream");
  fake_cupti_call("cudaMallocManaged");
  fake_cupti_replay(NULL);
  puts("ran");
  end_by(how_to_end);
}

/* Ends once the probe's own thread has flushed. */
static void replay_and_linger(const char *how_to_end) {
  start_driver();
  fake_cupti_replay(NULL);
  while (!fake_cupti_is_flushed())
    usleep(10000);
  end_by(how_to_end);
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

static void twisted(const char *how) {
  start_driver();
  fake_cupti_call("cudaDeviceEnablePeerAccess");
  fake_cupti_replay(g_str_equal(how, "zero")   ? lose_times
                    : g_str_equal(how, "skew") ? skew_times
                                               : add_device);
}

static void forks(const char *argument) {
  start_driver();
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
  fake_cupti_call("cudaMallocManaged");
  fake_cupti_replay(NULL);
  cuptiActivityFlushAll(0);
  puts("destroyed");
}

/* Like the destructor of an object that is older than the CUDA context. */
static void destructors(const char *argument) {
  atexit(replay_late);
  start_driver();
  fake_cupti_replay(NULL);
}

static void profiler_api(const char *argument) {
  start_driver();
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

/* Another profiler comes "before" the probe, "after" it, or after it "unseen", through dlsym. */
static void other_client(const char *when) {
  CUpti_SubscriberHandle handle;
  if (g_str_equal(when, "before"))
    printf("%d\n", cuptiSubscribe(&handle, ignore_callback, NULL));
  replay_and_linger("return");
  if (g_str_equal(when, "after"))
    printf("%d\n", cuptiSubscribe(&handle, ignore_callback, NULL));
  __typeof__(&cuptiActivityRegisterCallbacks) unseen = dlsym(RTLD_DEFAULT, "cuptiActivityRegisterCallbacks");
  (g_str_equal(when, "unseen") ? unseen : cuptiActivityRegisterCallbacks)(give_buffer, take_buffer);
  fake_cupti_replay(NULL);
}

/* Loads a file as a module, twice, and lists the spool with its permissions. */
static void load_module(const char *path) {
  g_autofree char *cubin = NULL;
  gsize size;
  start_driver();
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
      SCENE(replay),       SCENE(replay_and_linger), SCENE(twisted),     SCENE(forks),    SCENE(destructors),
      SCENE(profiler_api), SCENE(other_client),      SCENE(load_module), SCENE(launches),
  };
  fake_cupti_load(g_getenv("CAPTURE"));
  return play_scene(scenes, argv);
}
