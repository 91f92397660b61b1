#include "collector/fake-cupti.h"

#include <glib.h>
#include <unistd.h>

#define N_IDS 2048
#define MAY_FAIL()                                                                                           \
  if (g_strcmp0(g_getenv("FAKE_FAIL"), __func__) == 0)                                                       \
  return CUPTI_ERROR_UNKNOWN

static GRecMutex mutex;
static GPtrArray *captured; /* of WplCaptured */
static GQueue queued;       /* of GBytes */
static const char *names[CUPTI_CB_DOMAIN_SIZE][N_IDS];
static gboolean kinds[CUPTI_ACTIVITY_KIND_COUNT], calls[CUPTI_CB_DOMAIN_SIZE][N_IDS];
static gboolean callbacks[CUPTI_CB_DOMAIN_SIZE][N_IDS];
static size_t sizes[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static CUpti_TimestampCallbackFunc timestamp;
static CUpti_CallbackFunc on_callback;
static int n_launches;
static gboolean has_run;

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
      [CUPTI_ACTIVITY_KIND_RUNTIME] = offsetof(CUpti_ActivityAPI, start),
      [CUPTI_ACTIVITY_KIND_DRIVER] = offsetof(CUpti_ActivityAPI, start),
      [CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL] = offsetof(CUpti_ActivityKernel9, start),
      [CUPTI_ACTIVITY_KIND_MEMCPY] = offsetof(CUpti_ActivityMemcpy5, start),
      [CUPTI_ACTIVITY_KIND_MEMSET] = offsetof(CUpti_ActivityMemset4, start),
      [CUPTI_ACTIVITY_KIND_OVERHEAD] = offsetof(CUpti_ActivityOverhead, start),
      [CUPTI_ACTIVITY_KIND_MEMORY2] = offsetof(CUpti_ActivityMemory3, timestamp),
      [CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER] = offsetof(CUpti_ActivityUnifiedMemoryCounter2, start),
  };
  CUpti_ActivityKind kind = ((CUpti_Activity *)record)->kind;
  *times = (uint64_t *)((char *)record + offsets[kind]);
  return offsets[kind] == 0 ? 0 : kind == CUPTI_ACTIVITY_KIND_MEMORY2 ? 1 : 2;
}

static gboolean is_enabled(const CUpti_Activity *record) {
  const CUpti_ActivityAPI *api = (const CUpti_ActivityAPI *)record;
  if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME)
    return calls[CUPTI_CB_DOMAIN_RUNTIME_API][api->cbid];
  return record->kind == CUPTI_ACTIVITY_KIND_DRIVER ? calls[CUPTI_CB_DOMAIN_DRIVER_API][api->cbid]
                                                    : kinds[record->kind];
}

/* Like the real one, it ignores a call that is switched on by itself late, unless another has stayed on. */
static gboolean is_heeded(void) {
  return !has_run || memchr(calls, TRUE, sizeof calls) != NULL;
}

static void switch_kind(CUpti_ActivityKind kind, gboolean enable) {
  kinds[kind] = enable;
  for (int id = 0; id < N_IDS && (kind == CUPTI_ACTIVITY_KIND_RUNTIME || kind == CUPTI_ACTIVITY_KIND_DRIVER);
       id++)
    calls[kind == CUPTI_ACTIVITY_KIND_RUNTIME ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API]
         [id] = enable;
}

static void queue_devices(void) {
  for (guint i = 0; i < captured->len; i++) {
    CUpti_ActivityDevice4 *device = record_of(captured->pdata[i]);
    /* Two of a kind, for the twists that use a second one. */
    for (uint32_t id = 0; device->kind == CUPTI_ACTIVITY_KIND_DEVICE && id < 2; id++) {
      device->id = id;
      device->uuid.bytes[0] = (char)id;
      g_queue_push_tail(&queued, g_bytes_new(device, sizes[device->kind]));
    }
  }
}

/* Times are moved to the present and keep their distances. */
void fake_cupti_replay(FakeTwist twist) {
  g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&mutex);
  uint64_t *times;
  uint64_t latest = 0;
  has_run = TRUE;
  for (guint i = 0; i < captured->len; i++)
    if (find_times(record_of(captured->pdata[i]), &times) > 0)
      latest = MAX(latest, times[0]);
  uint64_t shift = (timestamp != NULL ? timestamp() : 0) - latest;
  for (guint i = 0; i < captured->len; i++) {
    size_t size = ((WplCaptured *)captured->pdata[i])->record_size;
    g_autofree CUpti_Activity *record = g_memdup2(record_of(captured->pdata[i]), size);
    for (int k = find_times(record, &times); k > 0; k--)
      times[k - 1] += shift;
    if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME || record->kind == CUPTI_ACTIVITY_KIND_DRIVER)
      ((CUpti_ActivityAPI *)record)->threadId = gettid();
    if (record->kind == CUPTI_ACTIVITY_KIND_OVERHEAD)
      ((CUpti_ActivityOverhead *)record)->objectId.pt.threadId = gettid();
    if (twist != NULL)
      twist(record);
    sizes[record->kind] = size;
    if (is_enabled(record) && record->kind != CUPTI_ACTIVITY_KIND_DEVICE)
      g_queue_push_tail(&queued, g_bytes_new(record, size));
  }
}

void fake_cupti_call(const char *name) {
  const CUpti_CallbackDomain domain = CUPTI_CB_DOMAIN_RUNTIME_API;
  for (CUpti_CallbackId id = 0; id < N_IDS; id++) {
    if (callbacks[domain][id] && on_callback != NULL && g_str_has_prefix(names[domain][id], name)) {
      on_callback(NULL, domain, id, &(CUpti_CallbackData){.callbackSite = CUPTI_API_ENTER});
      on_callback(NULL, domain, id, &(CUpti_CallbackData){.callbackSite = CUPTI_API_EXIT});
    }
  }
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

bool fake_cupti_is_flushed(void) {
  g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&mutex);
  return queued.length == 0;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  MAY_FAIL();
  while (g_getenv("FAKE_HANG") != NULL)
    pause();
  g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&mutex);
  while (queued.length > 0) {
    uint8_t *buffer;
    size_t size;
    size_t max_records;
    size_t used = 0;
    request_buffer(&buffer, &size, &max_records);
    while (queued.length > 0 && used + g_bytes_get_size(queued.head->data) <= size) {
      g_autoptr(GBytes) record = g_queue_pop_head(&queued);
      memcpy(buffer + used, g_bytes_get_data(record, NULL), g_bytes_get_size(record));
      used += g_bytes_get_size(record);
    }
    complete_buffer(NULL, 0, buffer, size, used);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
  MAY_FAIL();
  uint8_t *next = *record == NULL ? buffer : (uint8_t *)*record + sizes[(*record)->kind];
  *record = (CUpti_Activity *)next;
  return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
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
SETTER(cuptiActivityEnable, (CUpti_ActivityKind kind), switch_kind(kind, TRUE))
SETTER(cuptiActivityDisable, (CUpti_ActivityKind kind), switch_kind(kind, FALSE))
SETTER(cuptiActivityEnableRuntimeApi, (CUpti_CallbackId cbid, uint8_t enable),
       calls[CUPTI_CB_DOMAIN_RUNTIME_API][cbid] = enable && is_heeded())
SETTER(cuptiActivityEnableDriverApi, (CUpti_CallbackId cbid, uint8_t enable),
       calls[CUPTI_CB_DOMAIN_DRIVER_API][cbid] = enable && is_heeded())
SETTER(cuptiActivityConfigureUnifiedMemoryCounter,
       (CUpti_ActivityUnifiedMemoryCounterConfig *config, uint32_t count))
SETTER(cuptiActivityRegisterCallbacks, (CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                        CUpti_BuffersCallbackCompleteFunc funcBufferCompleted),
       request_buffer = funcBufferRequested, complete_buffer = funcBufferCompleted)
SETTER(cuptiActivityRegisterTimestampCallback, (CUpti_TimestampCallbackFunc funcTimestamp),
       timestamp = funcTimestamp)
SETTER(cuptiEnableCallback, (uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                             CUpti_CallbackId cbid), callbacks[domain][cbid] = enable)
SETTER(cuptiSetThreadIdType, (CUpti_ActivityThreadIdType type))
SETTER(cuptiUnsubscribe, (CUpti_SubscriberHandle subscriber), on_callback = NULL)
SETTER(cuptiGetResultString, (CUptiResult result, const char **str), *str = "CUPTI_ERROR_UNKNOWN")
SETTER(cuptiGetVersion, (uint32_t *version),
       *version = g_ascii_strtoull(g_getenv("FAKE_VERSION") ?: "130001", NULL, 10))
SETTER(cuptiGetStreamIdEx, (CUcontext context, CUstream stream, uint8_t perThreadStream, uint32_t *streamId),
       *streamId = GPOINTER_TO_UINT(stream))
/* clang-format on */

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *userdata) {
  MAY_FAIL();
  if (on_callback != NULL)
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  on_callback = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
  MAY_FAIL();
  *name = names[domain][cbid];
  return *name != NULL ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}
