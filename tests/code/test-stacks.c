#include "code/fold.h"
#include "code/source-paths.h"
#include "code/stacks.h"
#include "code/symbols.h"
#include "support/sketch.h"

#include <dlfcn.h>
#include <link.h>

static uint32_t inner_line, outer_line;

static G_GNUC_NO_INLINE void note_caller(void **address) {
  *address = __builtin_return_address(0);
}

static inline __attribute__((always_inline)) void inlined_caller(void **address) {
  note_caller(address);
  inner_line = __LINE__ - 1;
}

static void test_own_frames(void) {
  void *address = NULL;
  inlined_caller(&address);
  outer_line = __LINE__ - 1;
  Dl_info info;
  struct link_map *module = NULL;
  g_assert_cmpint(dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP), !=, 0);
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);

  g_autoptr(WplSymbols) own = wpl_symbols_new(program, NULL);
  const GArray *frames = wpl_symbols_frames(own, (uintptr_t)address - module->l_addr - 1);
  g_assert_cmpuint(frames->len, ==, 2);
  const WplFrame *frame = &g_array_index(frames, WplFrame, 0);
  g_assert_cmpstr(frame[0].function, ==, "inlined_caller");
  g_assert_cmpuint(frame[0].line, ==, inner_line);
  g_assert_cmpstr(frame[1].function, ==, "test_own_frames");
  g_assert_cmpuint(frame[1].line, ==, outer_line);
  g_assert_true(g_str_has_suffix(frame[1].path, "/test-stacks.c"));
  g_assert_null(strstr(frame[1].path, "/../"));
  g_assert_cmpuint(frame[0].function_line, ==, inner_line - 1);
  g_assert_cmpuint(frame[1].function_line, ==, outer_line - 2);
  g_autoptr(WplSymbols) missing = wpl_symbols_new("/no/such/module", NULL);
  g_assert_cmpuint(wpl_symbols_frames(missing, 4096)->len, ==, 0);
}

typedef struct {
  const char *function, *path;
  uint32_t line;
  const char *library;
} Frame;

static void assert_stack(const Frame *frames, const char *expected) {
  WplSite sites[16];
  guint count = 0;
  for (; frames->function != NULL; frames++) {
    gboolean is_library =
        frames->library != NULL || (frames->path != NULL && wpl_path_is_library(frames->path));
    sites[count++] = (WplSite){frames->function, .line = is_library ? 0 : frames->line,
                               .flags = is_library ? WPL_SITE_LIBRARY : 0, .module = frames->library};
  }
  count = wpl_fold_frames(sites, count);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    g_string_append_printf(text, "%s:%u ", sites[i].function, sites[i].line);
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void test_launch_stubs(void) {
  assert_stack((const Frame[]){{"cudaLaunchKernel"},
                               {"__device_stub__Z5scaleIfEvPT_(float*)", "/tmp/tmpxft_1.cudafe1.stub.c", 13},
                               {"void __wrapper__device_stub_scale<float>(float*&)",
                                "/tmp/tmpxft_1.cudafe1.stub.c", 14},
                               {"void scale<float>(float*)", "k.cu", 3},
                               {"step()", "k.cu", 20},
                               {"main", "k.cu", 30},
                               {"__libc_start_main"},
                               {NULL}},
               "step():20 main:30");
  /* Optimized, the kernel's host function jumps to the stub and leaves no frame. */
  assert_stack((const Frame[]){{"__device_stub__Z11main_kernelv()"}, {"main", "k.cu", 30}, {NULL}},
               "main:30");
}

static void test_callers_named_in_the_stub(void) {
  const char *with_lambda = "__device_stub__Z4eachIZ6launchPfEUnvdl0_PFvS0_E6launch1_EvS0_T_(float*)";
  const char *each =
      "void each<__nv_dl_wrapper_t<__nv_dl_tag<void (*)(float*), &(launch(float*)), 1u>> >(float*)";
  assert_stack((const Frame[]){{with_lambda}, {each, "k.cu", 1}, {"launch(float*)", "k.cu", 7}, {NULL}},
               "launch(float*):7");
  assert_stack(
      (const Frame[]){{with_lambda}, {"for_all<>", "all.h", 3}, {"launch(float*)", "k.cu", 7}, {NULL}},
      "launch(float*):7");
  const char *helper = "for_all<__nv_dl_wrapper_t<__nv_dl_tag<void (*)(float*), launch, 1> > >";
  assert_stack((const Frame[]){{with_lambda}, {helper, "all.h", 3}, {"launch(float*)", "k.cu", 7}, {NULL}},
               "launch(float*):7");
  assert_stack(
      (const Frame[]){
          {"__device_stub__Z4blurv()"}, {"f<__nv_dl_wrapper_t>", "all.h", 3}, {"main", "k.cu", 7}, {NULL}},
      "f<__nv_dl_wrapper_t>:3 main:7");
  assert_stack((const Frame[]){{with_lambda}, {"launch(float*)", "k.cu", 7}, {NULL}}, "launch(float*):7");
  assert_stack((const Frame[]){{"__device_stub__ZN7kernels4blurEPf(float*)"},
                               {"kernels::blur(float*)", "k.cu", 2},
                               {"blur(float*)", "k.cu", 6},
                               {NULL}},
               "blur(float*):6");
  assert_stack(
      (const Frame[]){{"__device_stub__Z4fill5Image(Image&)"}, {"Image::Image()", "k.cu", 9}, {NULL}},
      "Image::Image():9");
}

static void test_libraries(void) {
  assert_stack((const Frame[]){{"cudaMalloc<float>", "/usr/local/cuda/include/cuda_runtime.h", 700},
                               {"cublasCreate_v2"},
                               {"setup()", "k.cu", 8},
                               {"std::invoke()", "/usr/include/c++/12/bits/invoke.h", 61},
                               {NULL}},
               "cublasCreate_v2:0 setup():8 std::invoke():0");
  assert_stack((const Frame[]){{"read", .library = "libc.so.6"},
                               {"_IO_file_underflow", .library = "libc.so.6"},
                               {"fread", .library = "libc.so.6"},
                               {"libpng.so", .library = "libpng.so"},
                               {"png_read_image", .library = "libpng.so"},
                               {"load()", "k.cu", 4},
                               {NULL}},
               "read:0 fread:0 png_read_image:0 load():4");
  assert_stack((const Frame[]){{"cudaMemcpy"}, {"copy()"}, {"main"}, {NULL}}, "copy():0 main:0");
  assert_stack((const Frame[]){{"cuLaunchKernel"}, {NULL}}, "");
}

static void test_users_code(void) {
  static const char *const libraries[] = {
      "/opt/venv/lib/python3.12/site-packages/torch/nn/modules/linear.py",
      "/usr/lib/python3/dist-packages/numpy/core/fromnumeric.py",
      "/home/me/.pyenv/versions/3.9.18/lib/python3.9/queue.py",
      "/opt/conda/lib/python3.13t/threading.py",
      "<frozen importlib._bootstrap>",
      "<eval_with_key>.3",
      "/tmp/torchinductor_me/ab/cabc.py",
      "/scratch/cache/5k/c5kxaqvz6cmmfyhbn2pzqwv5x4i7tbw3ljh2sxgyu4oa6edrk3nf.py",
      "/usr/include/c++/12/bits/stl_algo.h",
      "/opt/cuda-13/targets/x86_64-linux/include/cuda_runtime.h",
      "/app/build/_deps/cutlass-src/include/cutlass/gemm.h",
  };
  static const char *const own[] = {
      "/home/me/train.py",
      "train.py",
      "/app/lib/python3_tools/run.py",
      "/app/my-packages/model.py",
      "/usr/src/app/main.cu",
      "/tmp/ipykernel_12/345.py",
      "<stdin>",
      "/app/include/cuda/grid.cuh",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
    if (!wpl_path_is_library(libraries[i]))
      g_test_fail_printf("%s is taken for the user's", libraries[i]);
  for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
    if (wpl_path_is_library(own[i]))
      g_test_fail_printf("%s is taken for a library's", own[i]);
  g_assert_true(wpl_module_is_library("/lib/x86_64-linux-gnu/libc.so.6"));
  g_assert_true(wpl_module_is_library("/home/me/libtorch/lib/libtorch_cpu.so"));
  g_assert_true(wpl_module_is_library("/usr/bin/dash"));
  g_assert_true(wpl_module_is_library("/opt/venv/bin/python3.12"));
  g_assert_false(wpl_module_is_library("/home/me/app/lib/libsolver.so"));
}

static void test_python_frames(void) {
  WplSketch sketch = wpl_sketch_new();
  g_autoptr(WplStackLinker) linker = wpl_stack_linker_new(sketch.writer, NULL);
  const WplStackFrame frames[] = {
      {.function = "Linear.forward",
       .path = "/v/site-packages/torch/nn/linear.py",
       .line = 117,
       .first_line = 116},
      {.function = "__init__", .path = "__init__"},
      {.function = "step", .path = "/app/train.py", .line = 12, .first_line = 9},
  };
  WplId id = wpl_stack_linker_link(linker, frames, 3);
  const WplSite *inner = wpl_writer_get(sketch.writer, WPL_TABLE_SITES, id);
  g_assert_cmpuint(inner->flags, ==, WPL_SITE_PYTHON | WPL_SITE_LIBRARY);
  g_assert_cmpstr(inner->module, ==, "torch");
  g_assert_cmpuint(inner->caller, ==, wpl_stack_linker_link(linker, frames + 2, 1));
  const WplSite *outer = wpl_writer_get(sketch.writer, WPL_TABLE_SITES, inner->caller);
  g_assert_cmpuint(outer->flags, ==, WPL_SITE_PYTHON);
  g_assert_cmpuint(outer->line, ==, 12);
  g_assert_cmpuint(outer->function_line, ==, 9);
  wpl_writer_free(sketch.writer);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/stacks/own-frames", test_own_frames);
  g_test_add_func("/stacks/launch-stubs", test_launch_stubs);
  g_test_add_func("/stacks/callers-named-in-the-stub", test_callers_named_in_the_stub);
  g_test_add_func("/stacks/libraries", test_libraries);
  g_test_add_func("/stacks/users-code", test_users_code);
  g_test_add_func("/stacks/python-frames", test_python_frames);
  return g_test_run();
}
