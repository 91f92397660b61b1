#include "probe/cupti-calls.h"

#include <fnmatch.h>

static const CUpti_CallbackDomain domains[] = {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API};
static WplCall calls[2][WPL_MAX_CALL_ID];
static bool is_held_open;

/* Launches, copies, memsets, allocation, waiting and loading. Frameworks make twenty other calls for each. */
static const char *const traced[] = {
    "cu*Launch*",       "cudaMemcpy*",      "cuMemcpy*",       "cudaMemset*",     "cuMemset*",
    "cu*MemPrefetch*",  "cudaMalloc*",      "cudaFree*",       "cudaHostAlloc*",  "cu*Host[RU]*egister*",
    "cuMemAlloc*",      "cuMemFree*",       "cuMemHostAlloc*", "cuMemCreate*",    "cuMemRelease*",
    "cuMemMap*",        "cuMemUnmap*",      "cuArray*Create*", "cuArrayDestroy*", "cu*Synchronize*",
    "cu*GraphInstant*", "cu*LibraryLoad*",  "cuModuleLoad*",   "cuLinkComplete*", "cuLinkAdd*",
    "cuCtxCreate*",     "cudaDeviceReset*",
};

static const struct {
  const char *pattern;
  WplCallRoles role;
} other_roles[] = {
    {"cuCtxCreate*", WPL_CALL_CREATES_CONTEXT},
    {"cuDevicePrimaryCtxRetain*", WPL_CALL_CREATES_CONTEXT},
    {"cu*ProfilerStart*", WPL_CALL_STARTS_PROFILER},
    {"cu*ProfilerStop*", WPL_CALL_STOPS_PROFILER},
    {"cu*Memcpy*Peer*", WPL_CALL_REACHES_PEER},
    {"cu*EnablePeerAccess*", WPL_CALL_REACHES_PEER},
    {"cu*IpcOpenMemHandle*", WPL_CALL_REACHES_PEER},
    {"cuMemImportFromShareableHandle*", WPL_CALL_REACHES_PEER},
    {"cuMemAllocManaged*", WPL_CALL_ALLOCATES_MANAGED},
    {"cudaMallocManaged*", WPL_CALL_ALLOCATES_MANAGED},
};

static WplCallRoles roles_of(const char *name) {
  WplCallRoles roles = 0;
  for (size_t i = 0; i < sizeof traced / sizeof *traced; i++)
    if (fnmatch(traced[i], name, 0) == 0)
      roles |= WPL_CALL_TRACED;
  for (size_t i = 0; i < sizeof other_roles / sizeof *other_roles; i++)
    if (fnmatch(other_roles[i].pattern, name, 0) == 0)
      roles |= other_roles[i].role;
  return roles;
}

void wpl_calls_learn(void) {
  for (int d = 0; d < 2; d++) {
    for (CUpti_CallbackId id = 1; id < WPL_MAX_CALL_ID; id++) {
      const char *name = NULL;
      CUptiResult result = wpl_cupti.cuptiGetCallbackName(domains[d], id, &name);
      if (id == 1)
        wpl_cupti_check(result, "cuptiGetCallbackName");
      if (result == CUPTI_SUCCESS && name != NULL && strcmp(name, "INVALID") != 0)
        calls[d][id] = (WplCall){name, roles_of(name)};
    }
  }
  /* Asking past the last id has left an error, which the program might pick up. */
  __typeof__(&cuptiGetLastError) clear_error = WPL_CUPTI_FUNCTION(cuptiGetLastError);
  if (clear_error != NULL)
    clear_error();
}

const WplCall *wpl_call(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return &calls[domain == CUPTI_CB_DOMAIN_RUNTIME_API][id < WPL_MAX_CALL_ID ? id : 0];
}

void wpl_calls_enable_callbacks(WplCallRoles roles) {
  for (int d = 0; d < 2; d++)
    for (CUpti_CallbackId id = 1; id < WPL_MAX_CALL_ID; id++)
      if (calls[d][id].roles & roles)
        wpl_cupti_enable_callback(domains[d], id);
}

void wpl_cupti_enable_traced_callbacks(void) {
  wpl_calls_enable_callbacks(WPL_CALL_TRACED);
}

static void switch_calls(WplCallRoles role, bool enable) {
  for (CUpti_CallbackId id = 1; id < WPL_MAX_CALL_ID; id++) {
    const WplCall *call = wpl_call(CUPTI_CB_DOMAIN_RUNTIME_API, id);
    if (call->name != NULL && (call->roles & WPL_CALL_TRACED) == role)
      WPL_CUPTI_CALL(cuptiActivityEnableRuntimeApi, id, enable);
  }
  for (CUpti_CallbackId id = 1; id < WPL_MAX_CALL_ID; id++) {
    const WplCall *call = wpl_call(CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (call->name != NULL && (call->roles & WPL_CALL_TRACED) == role)
      WPL_CUPTI_CALL(cuptiActivityEnableDriverApi, id, enable);
  }
}

static bool can_choose(void) {
  return !wpl_probe_has_option(WPL_SPOOL_ALL_API) && wpl_cupti.cuptiActivityEnableRuntimeApi != NULL &&
         wpl_cupti.cuptiActivityEnableDriverApi != NULL;
}

/* CUPTI 13.0 records calls that are switched on one by one only if some call has been on ever since the
 * driver started. Two that are rarely made see to that. */
void wpl_calls_hold_open(bool hold) {
  if (hold == is_held_open || !can_choose())
    return;
  is_held_open = hold;
  WPL_CUPTI_CALL(cuptiActivityEnableRuntimeApi, CUPTI_RUNTIME_TRACE_CBID_cudaDriverGetVersion_v3020, hold);
  WPL_CUPTI_CALL(cuptiActivityEnableDriverApi, CUPTI_DRIVER_TRACE_CBID_cuDriverGetVersion, hold);
}

/* Too late for that, all are switched on and the others off again, which costs twice as much. */
void wpl_calls_trace(bool enable) {
  if (is_held_open) {
    switch_calls(WPL_CALL_TRACED, enable);
    return;
  }
  wpl_cupti_switch_kind(CUPTI_ACTIVITY_KIND_RUNTIME, enable);
  wpl_cupti_switch_kind(CUPTI_ACTIVITY_KIND_DRIVER, enable);
  if (enable && can_choose())
    switch_calls(0, false);
}
