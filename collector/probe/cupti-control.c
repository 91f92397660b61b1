/* The callbacks that steer tracing, and the start-up that CUPTI does not time itself. */
#include "probe/cupti-calls.h"
#include "probe/cupti-records.h"
#include "probe/cupti-session.h"
#include "probe/gpu.h"

/* When this thread began to start the driver, or entered a call that may create a context. */
static _Thread_local int64_t initializing_since, creating_since;
static _Thread_local bool has_created;
static _Atomic int n_contexts;

static void note_startup(WplSpoolOverheadKind kind, int64_t *since) {
  if (*since != 0 && wpl_probe_is_recording())
    wpl_write_overhead(kind, gettid(), *since, wpl_probe_now());
  *since = 0;
}

void wpl_time_driver_start(void) {
  initializing_since = wpl_probe_now();
}

static bool start(void) {
  wpl_cupti_enable_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
  wpl_cupti_enable_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  wpl_cupti_enable_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
  wpl_calls_enable_callbacks(WPL_CALL_CREATES_CONTEXT | WPL_CALL_ALLOCATES_MANAGED | WPL_CALL_REACHES_PEER);
  if (wpl_probe_has_option(WPL_SPOOL_PROFILER_API))
    wpl_calls_enable_callbacks(WPL_CALL_STARTS_PROFILER | WPL_CALL_STOPS_PROFILER);
  return true;
}

static void on_call(WplCallRoles roles, bool is_entry) {
  if ((roles & WPL_CALL_CREATES_CONTEXT) && is_entry) {
    creating_since = wpl_probe_now();
    has_created = false;
  } else if ((roles & WPL_CALL_CREATES_CONTEXT) && has_created) {
    note_startup(WPL_OVERHEAD_CONTEXT, &creating_since);
    if (n_contexts > 1)
      wpl_gpu_trace_peer_copies();
  }
  if ((roles & WPL_CALL_ALLOCATES_MANAGED) && is_entry)
    wpl_gpu_trace_migrations();
  if ((roles & WPL_CALL_REACHES_PEER) && is_entry)
    wpl_gpu_trace_peer_copies();
  if (roles & (is_entry ? WPL_CALL_STOPS_PROFILER : WPL_CALL_STARTS_PROFILER) &&
      wpl_probe_has_option(WPL_SPOOL_PROFILER_API)) {
    wpl_spool_switch(wpl_probe_control, is_entry ? WPL_SPOOL_PAUSED : WPL_SPOOL_RECORDING);
    wpl_gpu_follow_state();
  }
}

static void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API || domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
    on_call(wpl_call(domain, id)->roles, ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER);
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) {
    note_startup(WPL_OVERHEAD_INITIALIZATION, &initializing_since);
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    has_created = true;
    n_contexts++;
    wpl_gpu_watch_new_objects();
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    n_contexts--;
  }
}

const WplCuptiClient wpl_control_client = {.start = start, .callback = on_callback};
