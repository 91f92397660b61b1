#include "gpu/machine.h"

#include "collector/recorded.h"

#include <dlfcn.h>

static const char *reason_to_skip;

static const char *find_what_is_missing(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == NULL)
    return "There is no NVIDIA driver.";
  int (*initialize)(unsigned) = dlsym(driver, "cuInit");
  if (initialize(0) != 0)
    return "There is no usable GPU.";
  if (!g_file_test(wpl_beside_test("workloads"), G_FILE_TEST_EXISTS))
    return "The CUDA programs were not built, for want of nvcc.";
  return NULL;
}

void wpl_gpu_test_init(int *argc, char ***argv) {
  g_test_init(argc, argv, NULL);
  g_setenv("WARPLINE_PROGRAM_DIR", wpl_beside_test(".."), FALSE);
  reason_to_skip = find_what_is_missing();
}

static void skip(gconstpointer reason) {
  g_test_skip(reason);
}

void wpl_gpu_test_add(const char *path, GTestFunc test) {
  if (reason_to_skip != NULL)
    g_test_add_data_func(path, reason_to_skip, skip);
  else
    g_test_add_func(path, test);
}

static gboolean has_module(const char *module) {
  g_auto(WplOutcome) found =
      wpl_run("env", "python3", "-c",
              "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))", module);
  return found.status == 0;
}

void wpl_gpu_test_add_python(const char *path, const char *module, GTestFunc test) {
  if (reason_to_skip == NULL && !has_module(module))
    g_test_add_data_func_full(path, g_strdup_printf("The Python module %s is not installed.", module), skip,
                              g_free);
  else
    wpl_gpu_test_add(path, test);
}
