#include "probe/cupti-calls.h"

#include <fnmatch.h>

static const CUpti_CallbackDomain domains[] = {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API};
static WplCall calls[2][WPL_MAX_CALL_ID];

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

/* Once the driver has started, CUPTI 13.0 accepts calls that are switched on one by one, but records none of
 * them. From then on we switch on all, and the others off again. */
void wpl_calls_trace(bool enable, bool is_in_driver_start) {
  static bool is_one_by_one;
  bool can_choose = !wpl_probe_has_option(WPL_SPOOL_ALL_API) &&
                    wpl_cupti.cuptiActivityEnableRuntimeApi != NULL &&
                    wpl_cupti.cuptiActivityEnableDriverApi != NULL;
  if (enable)
    is_one_by_one = can_choose && is_in_driver_start;
  if (is_one_by_one) {
    switch_calls(WPL_CALL_TRACED, enable);
    return;
  }
  wpl_cupti_switch_kind(CUPTI_ACTIVITY_KIND_RUNTIME, enable);
  wpl_cupti_switch_kind(CUPTI_ACTIVITY_KIND_DRIVER, enable);
  if (enable && can_choose)
    switch_calls(0, false);
}
