#include "probe/cupti-records.h"

#include "probe/cupti-calls.h"
#include "probe/module-image.h"
#include "probe/spool-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

/* An odd size, which tells our buffers from those of a client that was there before. */
#define BUFFER_BYTES ((1 << 20) - 72)
#define N_SPARE_BUFFERS 8
#define N_NAMED_THREADS 256

/* Numbers that the headers of CUDA 12.0 do not name. */
#define OVERHEAD_MODULE_LOADING (4 << 16)
#define OVERHEAD_FUNCTION_LOADING (5 << 16)
#define OVERHEAD_COMMAND_BUFFER_FULL (6 << 16)
#define OVERHEAD_BUFFER_REQUEST (7 << 16)

static uint8_t *_Atomic spare_buffers[N_SPARE_BUFFERS];
static _Atomic int n_outstanding, n_device_records;
static _Atomic uint32_t devices[WPL_SPOOL_MAX_DEVICES], named_threads[N_NAMED_THREADS];

static void write_event(const void *record, size_t size) {
  if (!wpl_probe_write(record, size))
    wpl_probe_count_dropped(1);
}

/* Threads that only call CUDA write nothing themselves. */
static void name_thread(uint32_t tid) {
  if (named_threads[tid % N_NAMED_THREADS] == tid)
    return;
  named_threads[tid % N_NAMED_THREADS] = tid;
  char path[64];
  char name[32] = "";
  snprintf(path, sizeof path, "/proc/self/task/%u/comm", tid);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return;
  ssize_t length = read(fd, name, sizeof name - 1);
  close(fd);
  if (length > 0) {
    name[length - 1] = '\0';
    WplSpoolName record = {{WPL_RECORD_THREAD_NAME, .id = wpl_probe_intern(name)}, tid};
    wpl_probe_write(&record, sizeof record);
  }
}

static void decode_call(CUpti_CallbackDomain domain, const CUpti_ActivityAPI *api) {
  const WplCall *call = wpl_call(domain, api->cbid);
  if (call->name != NULL && !(call->roles & WPL_CALL_TRACED) && !wpl_probe_has_option(WPL_SPOOL_ALL_API))
    return;
  name_thread(api->threadId);
  WplSpoolCall record = {
      {WPL_RECORD_CALL, .id = wpl_probe_define_text(call->name)},
      api->start,
      api->end,
      api->threadId,
      api->correlationId,
  };
  write_event(&record, sizeof record);
}

#define WORK_OF(activity, more_flags)                                                                        \
  (WplSpoolWork) {                                                                                           \
    (activity)->start, (activity)->end, (activity)->deviceId, (activity)->streamId,                          \
        (activity)->correlationId, ((activity)->graphNodeId != 0 ? WPL_WORK_GRAPH_NODE : 0) | (more_flags)   \
  }

static void decode_kernel(const CUpti_ActivityKernel9 *kernel) {
  WplSpoolKernel record = {{WPL_RECORD_KERNEL}, WORK_OF(kernel, 0)};
  WplSpoolLaunch launch = {
      .symbol = wpl_probe_define_text(kernel->name),
      .device = kernel->deviceId,
      .flags = record.work.flags,
      .grid = {kernel->gridX, kernel->gridY, kernel->gridZ},
      .block = {kernel->blockX, kernel->blockY, kernel->blockZ},
      .registers = kernel->registersPerThread,
      .static_shared_bytes = kernel->staticSharedMemory,
      .dynamic_shared_bytes = kernel->dynamicSharedMemory,
      .local_bytes = kernel->localMemoryPerThread != 0 ? kernel->localMemoryPerThread
                                                       : wpl_module_stack_bytes(kernel->name),
  };
  record.head.id = wpl_probe_intern_bytes(&launch, sizeof launch);
  write_event(&record, sizeof record);
}

/* Peer copies have the same members in another struct. */
#define COPY_OF(copy)                                                                                        \
  (WplSpoolCopy) {                                                                                           \
    {WPL_RECORD_COPY}, WORK_OF(copy, (copy)->flags &CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC ? WPL_WORK_ASYNC : 0),  \
        (copy)->bytes, (copy)->copyKind, (copy)->srcKind, (copy)->dstKind                                    \
  }

static void decode_copy(const CUpti_ActivityMemcpy5 *copy) {
  write_event(&COPY_OF(copy), sizeof(WplSpoolCopy));
}

static void decode_peer_copy(const CUpti_ActivityMemcpyPtoP4 *copy) {
  write_event(&COPY_OF(copy), sizeof(WplSpoolCopy));
}

static void decode_memset(const CUpti_ActivityMemset4 *set) {
  WplSpoolCopy record = {
      {WPL_RECORD_MEMSET},
      WORK_OF(set, set->flags & CUPTI_ACTIVITY_FLAG_MEMSET_ASYNC ? WPL_WORK_ASYNC : 0),
      set->bytes,
      .to_memory = set->memoryKind,
  };
  write_event(&record, sizeof record);
}

static void decode_migration(const CUpti_ActivityUnifiedMemoryCounter2 *counter) {
  bool to_device = counter->counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
  WplSpoolCopy record = {
      {WPL_RECORD_COPY},
      {counter->start, counter->end, to_device ? counter->dstId : counter->srcId,
       .flags = WPL_WORK_MIGRATION},
      counter->value,
      to_device ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
      CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
      CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
  };
  write_event(&record, sizeof record);
}

static void decode_memory(const CUpti_ActivityMemory3 *memory) {
  bool freed = memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
  WplSpoolMemory record = {
      {WPL_RECORD_MEMORY, .small = memory->memoryKind},
      memory->timestamp,
      freed ? -memory->bytes : memory->bytes,
      memory->address,
      memory->deviceId,
      memory->correlationId,
  };
  wpl_probe_write(&record, sizeof record);
}

static void decode_device(const CUpti_ActivityDevice4 *device) {
  n_device_records++;
  if (device->id >= WPL_SPOOL_MAX_DEVICES)
    return;
  WplSpoolDevice description = {
      .memory_bytes = device->globalMemorySize,
      .memory_bytes_per_s = device->globalMemoryBandwidth * 1000,
      .name = wpl_probe_define_text(device->name),
      .compute_major = device->computeCapabilityMajor,
      .compute_minor = device->computeCapabilityMinor,
      .multiprocessors = device->numMultiprocessors,
      .max_threads_per_multiprocessor = device->maxWarpsPerMultiprocessor * device->numThreadsPerWarp,
      .max_blocks_per_multiprocessor = device->maxBlocksPerMultiprocessor,
      .registers_per_multiprocessor = device->maxRegistersPerMultiprocessor,
      .shared_bytes_per_multiprocessor = device->maxSharedMemoryPerMultiprocessor,
      .copy_engines = device->numMemcpyEngines,
  };
  memcpy(description.uuid, device->isMigEnabled ? &device->migUuid : &device->uuid, sizeof description.uuid);
  devices[device->id] = wpl_probe_define(&description, sizeof description);
  wpl_spool_process()->devices[device->id] = devices[device->id];
}

void wpl_records_start_spool(void) {
  for (int i = 0; i < N_NAMED_THREADS; i++)
    named_threads[i] = 0;
  WplSpoolProcess *process = wpl_spool_process();
  for (int i = 0; i < WPL_SPOOL_MAX_DEVICES; i++)
    process->devices[i] = devices[i];
}

void wpl_write_overhead(WplSpoolOverheadKind kind, uint32_t tid, int64_t start, int64_t end) {
  WplSpoolOverhead record = {{WPL_RECORD_OVERHEAD, .small = kind, .id = tid}, start, end};
  wpl_probe_write(&record, sizeof record);
}

static void decode_overhead(const CUpti_ActivityOverhead *overhead) {
  WplSpoolOverheadKind kind;
  switch ((int)overhead->overheadKind) {
  case CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER: kind = WPL_OVERHEAD_JIT; break;
  case CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH: kind = WPL_OVERHEAD_FLUSH; break;
  case CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION: kind = WPL_OVERHEAD_INSTRUMENTATION; break;
  case OVERHEAD_MODULE_LOADING: kind = WPL_OVERHEAD_MODULE_LOADING; break;
  case OVERHEAD_FUNCTION_LOADING: kind = WPL_OVERHEAD_FUNCTION_LOADING; break;
  case OVERHEAD_BUFFER_REQUEST: kind = WPL_OVERHEAD_BUFFER; break;
  case OVERHEAD_COMMAND_BUFFER_FULL: return; /* the program's own wait, which its call shows */
  default: kind = WPL_OVERHEAD_PROFILER;
  }
  if (overhead->objectKind == CUPTI_ACTIVITY_OBJECT_THREAD)
    wpl_write_overhead(kind, overhead->objectId.pt.threadId, overhead->start, overhead->end);
}

static void decode_buffer(uint8_t *buffer, size_t used) {
  int64_t n_kernels = 0;
  int64_t n_copies = 0;
  CUpti_Activity *activity = NULL;
  CUptiResult result;
  while ((result = wpl_cupti.cuptiActivityGetNextRecord(buffer, used, &activity)) == CUPTI_SUCCESS) {
    const void *record = activity;
    n_kernels += activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    n_copies += activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY || activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY2;
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_RUNTIME: decode_call(CUPTI_CB_DOMAIN_RUNTIME_API, record); break;
    case CUPTI_ACTIVITY_KIND_DRIVER: decode_call(CUPTI_CB_DOMAIN_DRIVER_API, record); break;
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: decode_kernel(record); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY: decode_copy(record); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2: decode_peer_copy(record); break;
    case CUPTI_ACTIVITY_KIND_MEMSET: decode_memset(record); break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER: decode_migration(record); break;
    case CUPTI_ACTIVITY_KIND_MEMORY2: decode_memory(record); break;
    case CUPTI_ACTIVITY_KIND_DEVICE: decode_device(record); break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD: decode_overhead(record); break;
    default: break;
    }
  }
  /* A forced flush may end in a record that was only begun, and has no kind yet. */
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED && result != CUPTI_ERROR_INVALID_KIND)
    wpl_cupti_check(result, "cuptiActivityGetNextRecord");
  wpl_probe_control->kernels += n_kernels;
  wpl_probe_control->copies += n_copies;
}

/* Buffers come from malloc, since a client that takes CUPTI over is handed them and may free them. */
void CUPTIAPI wpl_buffer_requested(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = NULL;
  for (int i = 0; *buffer == NULL && i < N_SPARE_BUFFERS; i++)
    *buffer = atomic_exchange(&spare_buffers[i], NULL);
  if (*buffer == NULL)
    *buffer = malloc(BUFFER_BYTES);
  *size = *buffer != NULL ? BUFFER_BYTES : 0;
  *max_records = 0;
  n_outstanding += *buffer != NULL;
}

void CUPTIAPI wpl_buffer_completed(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                   size_t used) {
  int saved_errno = errno;
  if (used > 0)
    decode_buffer(buffer, used);
  if (size == BUFFER_BYTES) {
    for (int i = 0; buffer != NULL && i < N_SPARE_BUFFERS; i++)
      buffer = atomic_exchange(&spare_buffers[i], buffer);
    free(buffer);
    n_outstanding--;
  }
  errno = saved_errno;
}

int wpl_buffers_outstanding(void) {
  return n_outstanding;
}

int wpl_device_records_seen(void) {
  return n_device_records;
}
