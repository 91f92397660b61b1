#include "probe/cupti-library.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <stdio.h>

/* The members that the probe reads lie at the same offsets in all of these: later records only add more. */
#define OLDEST_VERSION 18 /* CUDA 12.0 */
#define NEWEST_VERSION 139999
#define OLDEST_MAJOR 12
#define NEWEST_MAJOR 13
#define MAX_FAILURES_REPORTED 32

WplCupti wpl_cupti;
static void *library;
static uint32_t version;

typedef struct {
  const char *pattern;
  char path[PATH_MAX];
} Search;

static int match_object(struct dl_phdr_info *object, size_t size, void *data) {
  Search *search = data;
  if (fnmatch(search->pattern, basename(object->dlpi_name), 0) != 0)
    return 0;
  snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
  return 1;
}

static void *open_in(const char *root, int major) {
  static const char *const folders[] = {"", "lib64", "lib", "extras/CUPTI/lib64", "../../cuda_cupti/lib"};
  void *found = NULL;
  for (size_t i = 0; root != NULL && *root != '\0' && found == NULL && i < sizeof folders / sizeof *folders;
       i++) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%s/libcupti.so.%d", root, folders[i], major);
    found = dlopen(path, RTLD_LAZY);
  }
  return found;
}

/* A CUPTI that is newer than the driver does not work. */
static int newest_usable_major(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  CUresult (*get_version)(int *) = driver != NULL ? dlsym(driver, "cuDriverGetVersion") : NULL;
  int driver_version = 0;
  if (get_version == NULL || get_version(&driver_version) != CUDA_SUCCESS)
    return NEWEST_MAJOR;
  return driver_version / 1000 < NEWEST_MAJOR ? driver_version / 1000 : NEWEST_MAJOR;
}

static void *open_library(void) {
  const char *chosen = secure_getenv(WPL_CUPTI_VARIABLE);
  if (chosen != NULL)
    return dlopen(chosen, RTLD_LAZY);
  Search search = {"libcupti[.-]*"};
  if (dl_iterate_phdr(match_object, &search))
    return dlopen(search.path, RTLD_LAZY);

  search.pattern = "libcudart[.-]*";
  if (dl_iterate_phdr(match_object, &search))
    *basename(search.path) = '\0';
  const char *roots[] = {search.path, secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"), WPL_TOOLKIT,
                         "/usr/local/cuda"};
  void *found = NULL;
  for (int major = newest_usable_major(); found == NULL && major >= OLDEST_MAJOR; major--) {
    char name[32];
    snprintf(name, sizeof name, "libcupti.so.%d", major);
    found = dlopen(name, RTLD_LAZY);
    for (size_t i = 0; found == NULL && i < sizeof roots / sizeof *roots; i++)
      found = open_in(roots[i], major);
  }
  return found;
}

bool wpl_cupti_load(void) {
  if ((library = open_library()) == NULL) {
    const char *error = dlerror();
    wpl_probe_report(WPL_PROBLEM_NO_CUPTI, NULL, secure_getenv(WPL_CUPTI_VARIABLE) != NULL ? error : NULL, 0);
    return false;
  }
  __typeof__(&cuptiGetVersion) get_version = WPL_CUPTI_FUNCTION(cuptiGetVersion);
  bool usable = get_version != NULL && get_version(&version) == CUPTI_SUCCESS && version >= OLDEST_VERSION &&
                version <= NEWEST_VERSION;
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

uint32_t wpl_cupti_version(void) {
  return version;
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
