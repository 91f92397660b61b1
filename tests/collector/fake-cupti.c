#include "collector/fake-cupti.h"

#include <dlfcn.h>
#include <glib.h>
#include <unistd.h>

#define N_IDS 2048
#define MAY_FAIL()                                                                                           \
  if (g_strcmp0(g_getenv("FAKE_FAIL"), __func__) == 0)                                                       \
  return CUPTI_ERROR_UNKNOWN

/* The mark of a record whose times CUPTI has not filled in. */
#define UNFINISHED 0x80000000U

typedef struct {
  uint8_t *bytes;
  size_t size, used;
  gboolean is_closed, is_unfinished;
} Buffer;

static GRecMutex mutex;
static GPtrArray *captured; /* of WplCaptured */
static const char *names[CUPTI_CB_DOMAIN_SIZE][N_IDS];
static gboolean kinds[CUPTI_ACTIVITY_KIND_COUNT], callbacks[CUPTI_CB_DOMAIN_SIZE][N_IDS];
static size_t sizes[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static _Atomic guint n_flushes;
static uint64_t clock_offset;
static CUpti_CallbackFunc on_callback;
static int n_launches;
static GQueue buffers;           /* of Buffer */
static guint n_work, first_hung; /* counted from 1 */
static uint32_t last_correlation = 1000;

static void *record_of(WplCaptured *head) {
  return head + 1;
}

static const char *text_of(WplCaptured *head) {
  return (const char *)(head + 1) + WPL_PADDED(head->record_size);
}

void fake_cupti_load(const char *path) {
  static char *contents;
  gsize size;
  if (!g_file_get_contents(path, &contents, &size, NULL))
    g_error("Cannot read %s", path);
  captured = g_ptr_array_new();
  for (char *next = contents; next < contents + size;) {
    WplCaptured *head = (WplCaptured *)next;
    const uint32_t *words = record_of(head);
    if (head->type == WPL_CAPTURED_CALL_NAME) {
      names[words[0]][words[1]] = text_of(head);
    } else {
      sizes[words[0]] = head->record_size;
      g_ptr_array_add(captured, head);
      if (wpl_name_in(record_of(head)) != NULL)
        *wpl_name_in(record_of(head)) = text_of(head);
    }
    next = (char *)text_of(head) + WPL_PADDED(head->text_size);
  }
}

/* Where a record's times lie: its end follows its start. */
static int find_times(void *record, uint64_t **times) {
  static const size_t offsets[CUPTI_ACTIVITY_KIND_COUNT] = {
      [CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL] = offsetof(CUpti_ActivityKernel9, start),
      [CUPTI_ACTIVITY_KIND_MEMCPY] = offsetof(CUpti_ActivityMemcpy5, start),
      [CUPTI_ACTIVITY_KIND_MEMCPY2] = offsetof(CUpti_ActivityMemcpyPtoP4, start),
      [CUPTI_ACTIVITY_KIND_GRAPH_TRACE] = offsetof(CUpti_ActivityGraphTrace, start),
      [CUPTI_ACTIVITY_KIND_MEMSET] = offsetof(CUpti_ActivityMemset4, start),
      [CUPTI_ACTIVITY_KIND_OVERHEAD] = offsetof(CUpti_ActivityOverhead, start),
      [CUPTI_ACTIVITY_KIND_MEMORY2] = offsetof(CUpti_ActivityMemory3, timestamp),
      [CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER] = offsetof(CUpti_ActivityUnifiedMemoryCounter2, start),
  };
  CUpti_ActivityKind kind = ((CUpti_Activity *)record)->kind;
  *times = (uint64_t *)((char *)record + offsets[kind]);
  return offsets[kind] == 0 ? 0 : kind == CUPTI_ACTIVITY_KIND_MEMORY2 ? 1 : 2;
}

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

/* The quickest of several readings is the best. */
static void adopt_clock(CUpti_TimestampCallbackFunc clock) {
  clock_offset = UINT64_MAX;
  for (int i = 0; i < 100; i++) {
    uint64_t before = now();
    uint64_t offset = clock() - before;
    clock_offset = MIN(clock_offset, offset);
  }
}

static gboolean is_work(CUpti_ActivityKind kind) {
  return kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kind == CUPTI_ACTIVITY_KIND_MEMCPY ||
         kind == CUPTI_ACTIVITY_KIND_MEMSET;
}

/* As with the real one, all work behind the one that hangs is unfinished too, whatever its stream. */
void fake_cupti_queue(const void *original, size_t size) {
  g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&mutex);
  CUpti_ActivityKind kind = ((const CUpti_Activity *)original)->kind;
  if (!kinds[kind] || request_buffer == NULL)
    return;
  sizes[kind] = size;
  Buffer *buffer = g_queue_peek_tail(&buffers);
  if (buffer == NULL || buffer->is_closed || buffer->used + size > buffer->size) {
    g_queue_push_tail(&buffers, buffer = g_new0(Buffer, 1));
    request_buffer(&buffer->bytes, &buffer->size, &(size_t){0});
  }
  CUpti_Activity *record = memcpy(buffer->bytes + buffer->used, original, size);
  buffer->used += size;
  uint64_t *times;
  for (int k = find_times(record, &times); k > 0; k--)
    times[k - 1] += times[k - 1] != 0 ? clock_offset : 0;
  if (first_hung == 0 || !is_work(kind) || ++n_work < first_hung)
    return;
  if (n_work == first_hung)
    times[0] = times[1] = 0;
  record->kind |= UNFINISHED;
  buffer->is_unfinished = TRUE;
}

static void queue_devices(void) {
  for (guint i = 0; i < captured->len; i++) {
    CUpti_ActivityDevice4 *device = record_of(captured->pdata[i]);
    /* Two of a kind, for the twists that use a second one. */
    for (uint32_t id = 0; device->kind == CUPTI_ACTIVITY_KIND_DEVICE && id < 2; id++) {
      device->id = id;
      device->uuid.bytes[0] = (char)id;
      fake_cupti_queue(device, sizes[device->kind]);
    }
  }
}

static void wait_until(uint64_t time) {
  for (uint64_t present; (present = now()) < time;)
    if (time - present > 200000)
      g_usleep((time - present) / 2000);
}

static void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData *call,
                      CUpti_ApiCallbackSite site) {
  call->callbackSite = site;
  fake_cupti_callback(domain, id, call);
}

static uint32_t correlation_of(const void *record) {
  switch (((const CUpti_Activity *)record)->kind) {
  case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return ((const CUpti_ActivityKernel9 *)record)->correlationId;
  case CUPTI_ACTIVITY_KIND_MEMCPY: return ((const CUpti_ActivityMemcpy5 *)record)->correlationId;
  case CUPTI_ACTIVITY_KIND_MEMSET: return ((const CUpti_ActivityMemset4 *)record)->correlationId;
  case CUPTI_ACTIVITY_KIND_MEMORY2: return ((const CUpti_ActivityMemory3 *)record)->correlationId;
  default: return 0;
  }
}

static gboolean has_records(uint32_t correlation) {
  for (guint i = 0; i < captured->len; i++)
    if (correlation_of(record_of(captured->pdata[i])) == correlation)
      return TRUE;
  return FALSE;
}

/* Returns the last kernel among them, or NULL. */
static const CUpti_ActivityKernel9 *queue_records_of(uint32_t correlation, uint64_t shift, FakeTwist twist) {
  const CUpti_ActivityKernel9 *kernel = NULL;
  for (guint i = 0; i < captured->len; i++) {
    const CUpti_Activity *original = record_of(captured->pdata[i]);
    if (correlation_of(original) != correlation || original->kind == CUPTI_ACTIVITY_KIND_DEVICE ||
        original->kind == CUPTI_ACTIVITY_KIND_RUNTIME || original->kind == CUPTI_ACTIVITY_KIND_DRIVER)
      continue;
    size_t size = ((WplCaptured *)captured->pdata[i])->record_size;
    g_autofree CUpti_Activity *record = g_memdup2(original, size);
    uint64_t *times;
    for (int k = find_times(record, &times); k > 0; k--)
      times[k - 1] += shift;
    if (record->kind == CUPTI_ACTIVITY_KIND_OVERHEAD)
      ((CUpti_ActivityOverhead *)record)->objectId.pt.threadId = gettid();
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      kernel = (const CUpti_ActivityKernel9 *)original;
    if (twist != NULL)
      twist(record);
    fake_cupti_queue(record, size);
  }
  return kernel;
}

/* The runtime launches through the driver. */
static void launch_in_driver(const CUpti_ActivityKernel9 *kernel, CUpti_CallbackData call) {
  CUstream stream = GUINT_TO_POINTER(kernel->streamId);
  cuLaunchKernel_params of_kernel = {.hStream = stream};
  cuGraphLaunch_params of_graph = {.hStream = stream};
  gboolean is_graph = kernel->graphNodeId != 0;
  CUpti_CallbackId id =
      is_graph ? CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch : CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
  call.functionParams = is_graph ? (void *)&of_graph : &of_kernel;
  call.symbolName = kernel->name;
  call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call, CUPTI_API_ENTER);
  call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call, CUPTI_API_EXIT);
}

/* The calls are made again at their captured pace, or later if this process is held up. */
void fake_cupti_replay(FakeTwist twist) {
  uint64_t shift = 0;
  for (guint i = 0; i < captured->len; i++) {
    const CUpti_ActivityAPI *api = record_of(captured->pdata[i]);
    if (api->kind != CUPTI_ACTIVITY_KIND_RUNTIME)
      continue;
    if (shift != 0)
      wait_until(api->start + shift);
    const char *name = names[CUPTI_CB_DOMAIN_RUNTIME_API][api->cbid];
    gboolean is_in_capture = g_str_has_prefix(name, "cudaMemset") && !has_records(api->correlationId);
    if (is_in_capture)
      fake_cupti_call("cuStreamBeginCapture");
    void *parameters[8] = {NULL};
    CUpti_CallbackData call = {.functionParams = parameters,
                               .functionReturnValue = &(CUresult){CUDA_SUCCESS},
                               .correlationId = api->correlationId};
    call_back(CUPTI_CB_DOMAIN_RUNTIME_API, api->cbid, &call, CUPTI_API_ENTER);
    shift = now() - api->start;
    const CUpti_ActivityKernel9 *kernel = queue_records_of(api->correlationId, shift, twist);
    if (kernel != NULL && kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL])
      launch_in_driver(kernel, call);
    wait_until(api->end + shift);
    call_back(CUPTI_CB_DOMAIN_RUNTIME_API, api->cbid, &call, CUPTI_API_EXIT);
    if (is_in_capture)
      fake_cupti_call("cuStreamEndCapture");
  }
  queue_records_of(0, shift, twist);
}

uint32_t fake_cupti_make_call(const FakeCall *made) {
  CUpti_CallbackDomain domain =
      g_str_has_prefix(made->name, "cuda") ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
  size_t length = strlen(made->name);
  CUpti_CallbackId id = 0;
  while (names[domain][id] == NULL || strcspn(names[domain][id], "_") != length ||
         !g_str_has_prefix(names[domain][id], made->name))
    g_assert_cmpuint(++id, <, N_IDS);
  CUpti_CallbackData call = {.functionParams = made->parameters,
                             .functionReturnValue = &(CUresult){made->result},
                             .correlationId = g_atomic_int_add(&last_correlation, 1) + 1};
  call_back(domain, id, &call, CUPTI_API_ENTER);
  if (made->meanwhile != NULL)
    made->meanwhile();
  call_back(domain, id, &call, CUPTI_API_EXIT);
  return call.correlationId;
}

void fake_cupti_call(const char *name) {
  fake_cupti_make_call(&(FakeCall){name});
}

void fake_cupti_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
  if (callbacks[domain][id] && on_callback != NULL)
    on_callback(NULL, domain, id, data);
}

bool fake_cupti_is_enabled(CUpti_ActivityKind kind) {
  g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&mutex);
  return kinds[kind];
}

void fake_cupti_hang_at(unsigned work) {
  first_hung = work;
}

static void call_driver(CUpti_CallbackId id, const char *symbol, const void *parameters) {
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData call = {CUPTI_API_ENTER, .functionParams = parameters, .functionReturnValue = &result,
                             .symbolName = symbol, .context = (CUcontext)&captured};
  if (!callbacks[CUPTI_CB_DOMAIN_DRIVER_API][id])
    return;
  on_callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
  n_launches += symbol != NULL;
  call.callbackSite = CUPTI_API_EXIT;
  on_callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

void fake_cupti_launch_kernels(bool while_capturing) {
  if (while_capturing)
    call_driver(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, NULL, NULL);
  for (guint i = 0; i < captured->len; i++) {
    const CUpti_ActivityKernel9 *kernel = record_of(captured->pdata[i]);
    if (kernel->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->graphNodeId == 0)
      call_driver(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, kernel->name,
                  &(cuLaunchKernel_params){NULL, kernel->gridX, kernel->gridY, kernel->gridZ, kernel->blockX,
                                           kernel->blockY, kernel->blockZ, kernel->dynamicSharedMemory});
  }
}

int fake_cupti_count_launches(void) {
  return n_launches;
}

void fake_cupti_load_module(const char *cubin, size_t size) {
  CUpti_ModuleResourceData module = {1, size, cubin};
  if (callbacks[CUPTI_CB_DOMAIN_RESOURCE][CUPTI_CBID_RESOURCE_MODULE_LOADED])
    on_callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                &(CUpti_ResourceData){.resourceDescriptor = &module});
}

/* The second flush from now begins after the probe has read all that the first gave. */
void fake_cupti_wait_for_flush(void) {
  g_rec_mutex_lock(&mutex);
  guint enough = n_flushes + 2;
  g_rec_mutex_unlock(&mutex);
  while (n_flushes < enough)
    g_usleep(10000);
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  MAY_FAIL();
  while (g_getenv("FAKE_HANG") != NULL)
    pause();
  g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&mutex);
  for (guint left = buffers.length; left > 0; left--) {
    Buffer *buffer = g_queue_pop_head(&buffers);
    buffer->is_closed = TRUE;
    if (buffer->is_unfinished && flag != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) {
      g_queue_push_tail(&buffers, buffer);
      continue;
    }
    for (size_t at = 0; at < buffer->used;) {
      CUpti_Activity *record = (CUpti_Activity *)(buffer->bytes + at);
      record->kind &= ~UNFINISHED;
      at += sizes[record->kind];
    }
    complete_buffer(NULL, 0, buffer->bytes, buffer->size, buffer->used);
    g_free(buffer);
  }
  n_flushes++;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
  MAY_FAIL();
  uint8_t *next = *record == NULL ? buffer : (uint8_t *)*record + sizes[(*record)->kind];
  if (next >= buffer + validBufferSizeBytes)
    return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = (CUpti_Activity *)next;
  uint32_t kind = (*record)->kind;
  return kind == 0 || (kind & UNFINISHED) ? CUPTI_ERROR_INVALID_KIND : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped) {
  static gboolean has_told;
  MAY_FAIL();
  *dropped = has_told ? 0 : g_ascii_strtoull(g_getenv("FAKE_DROPPED") ?: "0", NULL, 10);
  has_told = TRUE;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind) {
  MAY_FAIL();
  g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&mutex);
  kinds[kind] = TRUE;
  if (kind == CUPTI_ACTIVITY_KIND_DEVICE)
    queue_devices();
  return CUPTI_SUCCESS;
}

/* Each of these only remembers what it is told. */
#define SETTER(function, parameters, ...)                                                                    \
  CUptiResult function parameters {                                                                          \
    MAY_FAIL();                                                                                              \
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&mutex);                                      \
    __VA_ARGS__;                                                                                             \
    return CUPTI_SUCCESS;                                                                                    \
  }

/* clang-format off */
SETTER(cuptiActivityEnable, (CUpti_ActivityKind kind), kinds[kind] = TRUE)
SETTER(cuptiActivityDisable, (CUpti_ActivityKind kind), kinds[kind] = FALSE)
SETTER(cuptiGetGraphNodeId, (CUgraphNode node, uint64_t *nodeId), *nodeId = (uintptr_t)node)
SETTER(cuptiActivityEnableDeviceGraph, (uint8_t enable))
SETTER(cuptiGetDeviceId, (CUcontext context, uint32_t *deviceId), *deviceId = 0)
SETTER(cuptiActivityConfigureUnifiedMemoryCounter,
       (CUpti_ActivityUnifiedMemoryCounterConfig *config, uint32_t count))
SETTER(cuptiActivityRegisterCallbacks, (CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                        CUpti_BuffersCallbackCompleteFunc funcBufferCompleted),
       request_buffer = funcBufferRequested, complete_buffer = funcBufferCompleted)
SETTER(cuptiActivityRegisterTimestampCallback, (CUpti_TimestampCallbackFunc funcTimestamp),
       adopt_clock(funcTimestamp))
SETTER(cuptiSetThreadIdType, (CUpti_ActivityThreadIdType type))
SETTER(cuptiUnsubscribe, (CUpti_SubscriberHandle subscriber), on_callback = NULL)
SETTER(cuptiGetResultString, (CUptiResult result, const char **str), *str = "CUPTI_ERROR_UNKNOWN")
SETTER(cuptiGetVersion, (uint32_t *version),
       *version = g_ascii_strtoull(g_getenv("FAKE_VERSION") ?: "130001", NULL, 10))
SETTER(cuptiGetStreamIdEx, (CUcontext context, CUstream stream, uint8_t perThreadStream, uint32_t *streamId),
       *streamId = stream == CU_STREAM_LEGACY ? FAKE_DEFAULT_STREAM : GPOINTER_TO_UINT(stream))
/* clang-format on */

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *userdata) {
  MAY_FAIL();
  if (on_callback != NULL)
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  on_callback = callback;
  return CUPTI_SUCCESS;
}

/* As a CUPTI that is newer than the driver does, it names this function but cannot watch it. */
#define UNWATCHABLE_ID (N_IDS - 1)

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
  MAY_FAIL();
  callbacks[domain][cbid] = enable;
  return cbid != UNWATCHABLE_ID ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
  MAY_FAIL();
  *name = cbid != UNWATCHABLE_ID ? names[domain][cbid] : "cuMemcpyOfLaterDrivers";
  return *name != NULL ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

void fake_cupti_start_driver(void) {
  int (*inject)(void) = dlsym(dlopen(g_getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection");
  inject();
  fake_cupti_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, NULL);
}
