#include "code/stacks.h"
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

  g_autoptr(WplSymbols) symbols = wpl_symbols_new();
  const GArray *frames = wpl_symbols_frames(symbols, program, (uintptr_t)address - module->l_addr - 1);
  g_assert_cmpuint(frames->len, ==, 2);
  const WplFrame *frame = &g_array_index(frames, WplFrame, 0);
  g_assert_cmpstr(frame[0].function, ==, "inlined_caller");
  g_assert_cmpuint(frame[0].line, ==, inner_line);
  g_assert_cmpstr(frame[1].function, ==, "test_own_frames");
  g_assert_cmpuint(frame[1].line, ==, outer_line);
  g_assert_true(g_str_has_suffix(frame[1].path, "/test-stacks.c"));
  g_assert_null(strstr(frame[1].path, "/../"));
  g_assert_cmpuint(wpl_symbols_frames(symbols, "/no/such/module", 4096)->len, ==, 0);
}

typedef struct {
  const char *function, *path;
  uint32_t line;
} Frame;

static void assert_stack(const Frame *frames, const char *expected) {
  WplSketch sketch = wpl_sketch_new();
  g_autoptr(GPtrArray) stack = g_ptr_array_new_with_free_func(g_free);
  for (; frames->function != NULL; frames++)
    g_ptr_array_add(stack,
                    g_memdup2(&(WplFrame){(char *)frames->function, (char *)frames->path, frames->line},
                              sizeof(WplFrame)));
  g_autoptr(GString) text = g_string_new(NULL);
  for (WplId id = wpl_link_stack(sketch.writer, stack); id != 0;) {
    const WplSite *site = wpl_writer_get(sketch.writer, WPL_TABLE_SITES, id);
    g_string_append_printf(text, "%s:%u ", site->function, site->line);
    id = site->caller;
  }
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
  wpl_writer_free(sketch.writer);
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
               "setup():8 std::invoke():0");
  assert_stack((const Frame[]){{"cudaMemcpy"}, {"copy()"}, {"main"}, {NULL}}, "copy():0 main:0");
  assert_stack((const Frame[]){{"cuLaunchKernel"}, {NULL}}, "");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/stacks/own-frames", test_own_frames);
  g_test_add_func("/stacks/launch-stubs", test_launch_stubs);
  g_test_add_func("/stacks/callers-named-in-the-stub", test_callers_named_in_the_stub);
  g_test_add_func("/stacks/libraries", test_libraries);
  return g_test_run();
}
