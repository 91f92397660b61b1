#include "probe/cupti-library.h"

#include "probe/cupti-search.h"

#include <dlfcn.h>
#include <link.h>

#define MAX_FAILURES_REPORTED 32

WplCupti wpl_cupti;
static void *library;

bool wpl_cupti_load(void) {
  if ((library = wpl_cupti_search()) == NULL) {
    const char *error = dlerror();
    wpl_probe_report(WPL_PROBLEM_NO_CUPTI, NULL, secure_getenv(WPL_CUPTI_VARIABLE) != NULL ? error : NULL, 0);
    return false;
  }
  __typeof__(&cuptiGetVersion) get_version = WPL_CUPTI_FUNCTION(cuptiGetVersion);
  uint32_t version = 0;
  bool usable =
      get_version != NULL && get_version(&version) == CUPTI_SUCCESS && wpl_cupti_major(version) != 0;
#define LOAD(name) usable &= (wpl_cupti.name = WPL_CUPTI_FUNCTION(name)) != NULL;
  WPL_CUPTI_REQUIRED(LOAD)
  wpl_cupti.cuptiActivityEnableRuntimeApi = wpl_cupti_symbol("cuptiActivityEnableRuntimeApi");
  wpl_cupti.cuptiActivityEnableDriverApi = wpl_cupti_symbol("cuptiActivityEnableDriverApi");
  if (!usable) {
    struct link_map *object;
    bool named = dlinfo(library, RTLD_DI_LINKMAP, &object) == 0;
    wpl_probe_report(WPL_PROBLEM_CUPTI_VERSION, named ? object->l_name : NULL, NULL, (int)version);
  }
  return usable;
}

void *wpl_cupti_symbol(const char *name) {
  return library != NULL ? dlsym(library, name) : NULL;
}

bool wpl_cupti_check(CUptiResult result, const char *function) {
  static const char *_Atomic last_function;
  static _Atomic int n_reported;
  if (result == CUPTI_SUCCESS)
    return true;
  if (atomic_exchange(&last_function, function) != function && n_reported++ < MAX_FAILURES_REPORTED) {
    const char *text = NULL;
    wpl_cupti.cuptiGetResultString(result, &text);
    wpl_probe_report(WPL_PROBLEM_CUPTI_CALL, function, text, (int)result);
  }
  return false;
}
