/* --line-profile: samples the program counters of all kernels as they run. Nothing is replayed or serialized.
 */
#include "probe/counters/counters.h"

#include <cupti_pcsampling.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MOST_CONTEXTS 64
#define MOST_REASONS 128
#define MOST_PCS 16384 /* what is still unread at the end must fit */
#define SIZED(Type, ...) ((Type){.size = Type##Size, __VA_ARGS__})

typedef struct {
  CUcontext context; /* NULL if this place is free */
  CUpti_PCSamplingData data;
  CUpti_PCSamplingStallReason *reasons;
  uint32_t reason_names[MOST_REASONS]; /* by CUPTI's index */
} Sampler;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Sampler samplers[MOST_CONTEXTS];

static bool start(void) {
  return wpl_probe_has_option(WPL_SPOOL_LINE_PROFILE) &&
         wpl_cupti_enable_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED) &&
         wpl_cupti_enable_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) &&
         wpl_cupti_enable_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

/* Leaves in `indexes` the reasons worth collecting. Those that end in _not_issued count the same samples
 * again. */
static size_t choose_reasons(Sampler *sampler, CUcontext context, uint32_t *indexes) {
  static const char prefix[] = "smsp__pcsamp_warps_issue_stalled_";
  static char texts[MOST_REASONS][CUPTI_STALL_REASON_STRING_SIZE];
  char *names[MOST_REASONS];
  for (size_t i = 0; i < MOST_REASONS; i++)
    names[i] = texts[i];
  size_t count = 0;
  if (!WPL_COUNTERS_CALL(
          cuptiPCSamplingGetNumStallReasons,
          &SIZED(CUpti_PCSamplingGetNumStallReasonsParams, .ctx = context, .numStallReasons = &count)) ||
      count > MOST_REASONS ||
      !WPL_COUNTERS_CALL(cuptiPCSamplingGetStallReasons,
                         &SIZED(CUpti_PCSamplingGetStallReasonsParams, .ctx = context,
                                .numStallReasons = count, .stallReasonIndex = indexes,
                                .stallReasons = names)))
    return 0;

  size_t n_chosen = 0;
  for (size_t i = 0; i < count; i++) {
    if (indexes[i] < MOST_REASONS && strncmp(names[i], prefix, strlen(prefix)) == 0 &&
        strstr(names[i], "_not_issued") == NULL) {
      sampler->reason_names[indexes[i]] = wpl_probe_define_text(names[i] + strlen(prefix));
      indexes[n_chosen++] = indexes[i];
    }
  }
  return n_chosen;
}

static bool configure(Sampler *sampler, CUcontext context) {
  uint32_t indexes[MOST_REASONS];
  size_t n_reasons = choose_reasons(sampler, context, indexes);
  if (n_reasons == 0)
    return false;
  sampler->reasons = calloc(MOST_PCS * n_reasons, sizeof *sampler->reasons);
  sampler->data = (CUpti_PCSamplingData){sizeof sampler->data, MOST_PCS,
                                         .pPcData = calloc(MOST_PCS, sizeof(CUpti_PCSamplingPCData))};
  if (sampler->reasons == NULL || sampler->data.pPcData == NULL)
    return false;
  for (size_t i = 0; i < MOST_PCS; i++)
    sampler->data.pPcData[i] = (CUpti_PCSamplingPCData){sizeof(CUpti_PCSamplingPCData),
                                                        .stallReason = sampler->reasons + i * n_reasons};

  CUpti_PCSamplingConfigurationInfo settings[] = {
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON,
       .attributeData.stallReasonData = {n_reasons, indexes}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
       .attributeData.samplingDataBufferData = {&sampler->data}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE,
       .attributeData.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD,
       .attributeData.samplingPeriodData = {wpl_probe_control->pc_sampling_period}},
  };
  return WPL_COUNTERS_CALL(cuptiPCSamplingSetConfigurationAttribute,
                           &SIZED(CUpti_PCSamplingConfigurationInfoParams, .ctx = context,
                                  .numAttributes = sizeof settings / sizeof *settings,
                                  .pPCSamplingConfigurationInfo = settings));
}

static void write_samples(Sampler *sampler) {
  CUpti_PCSamplingData *data = &sampler->data;
  if (data->droppedSamples > 0 || data->hardwareBufferFull)
    wpl_probe_write(&(WplSpoolRecord){WPL_RECORD_SAMPLES_LOST}, sizeof(WplSpoolRecord));
  for (const CUpti_PCSamplingPCData *pc = data->pPcData; pc < data->pPcData + data->totalNumPcs; pc++) {
    for (size_t i = 0; i < pc->stallReasonCount && pc->functionName != NULL; i++) {
      uint32_t index = pc->stallReason[i].pcSamplingStallReasonIndex;
      WplSpoolPcSamples record = {{WPL_RECORD_PC_SAMPLES, .id = wpl_probe_define_text(pc->functionName)},
                                  pc->cubinCrc,
                                  pc->pcOffset,
                                  index < MOST_REASONS ? sampler->reason_names[index] : 0,
                                  pc->stallReason[i].samples};
      if (record.reason != 0)
        wpl_probe_write(&record, sizeof record);
    }
  }
  data->totalNumPcs = 0;
  data->droppedSamples = 0;
}

static void collect(Sampler *sampler) {
  while (
      WPL_COUNTERS_CALL(cuptiPCSamplingGetData, &SIZED(CUpti_PCSamplingGetDataParams, .ctx = sampler->context,
                                                       .pcSamplingData = &sampler->data))) {
    write_samples(sampler);
    if (sampler->data.remainingNumPcs == 0)
      break;
  }
}

/* Disabling hands over the last samples. */
static void release(Sampler *sampler, CUcontext context) {
  if (WPL_COUNTERS_CALL(cuptiPCSamplingDisable, &SIZED(CUpti_PCSamplingDisableParams, .ctx = context)) &&
      sampler->context != NULL)
    write_samples(sampler);
  free(sampler->reasons);
  free(sampler->data.pPcData);
  *sampler = (Sampler){0};
}

/* NULL stands for every context. */
static void stop_sampling(CUcontext context) {
  pthread_mutex_lock(&mutex);
  for (Sampler *sampler = samplers; sampler < samplers + MOST_CONTEXTS; sampler++) {
    if (sampler->context != NULL && (context == NULL || context == sampler->context)) {
      collect(sampler);
      release(sampler, sampler->context);
    }
  }
  pthread_mutex_unlock(&mutex);
}

static void finish(void) {
  stop_sampling(NULL);
}

static void start_sampling(CUcontext context) {
  pthread_mutex_lock(&mutex);
  Sampler *sampler = samplers;
  while (sampler < samplers + MOST_CONTEXTS && sampler->context != NULL)
    sampler++;
  if (sampler < samplers + MOST_CONTEXTS &&
      WPL_COUNTERS_CALL(cuptiPCSamplingEnable, &SIZED(CUpti_PCSamplingEnableParams, .ctx = context))) {
    if (configure(sampler, context))
      sampler->context = context;
    else
      release(sampler, context);
    wpl_counters_stop_at_exit(finish);
  }
  pthread_mutex_unlock(&mutex);
}

static void note_module(const CUpti_ModuleResourceData *module) {
  if (module == NULL || module->pCubin == NULL)
    return;
  __auto_type crc = SIZED(CUpti_GetCubinCrcParams, .cubinSize = module->cubinSize, .cubin = module->pCubin);
  if (WPL_COUNTERS_CALL(cuptiGetCubinCrc, &crc)) {
    WplSpoolModule record = {
        {WPL_RECORD_MODULE}, crc.cubinCrc, wpl_probe_hash(module->pCubin, module->cubinSize)};
    wpl_probe_write(&record, sizeof record);
  }
}

static void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
  const CUpti_ResourceData *resource = data;
  if (domain != CUPTI_CB_DOMAIN_RESOURCE)
    return;
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
    start_sampling(resource->context);
  else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
    stop_sampling(resource->context);
  else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    note_module(resource->resourceDescriptor);
}

static void tick(void) {
  pthread_mutex_lock(&mutex);
  for (Sampler *sampler = samplers; sampler < samplers + MOST_CONTEXTS; sampler++)
    if (sampler->context != NULL)
      collect(sampler);
  pthread_mutex_unlock(&mutex);
}

const WplCuptiClient wpl_line_profile_client = {start, on_callback, tick, finish};
