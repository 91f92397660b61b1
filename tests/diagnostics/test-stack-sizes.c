/* The local memory that the probe reads from a module, which local-memory goes by. */
#include "probe/module-image.h"
#include "probe/probe.h"

#include <glib.h>

#define WITH_ARRAY "_Z16spread_from_copyPKfiPf"
#define WITHOUT "_Z15spread_in_placePKfiPf"

static WplModuleBytes cubin;

uint64_t wpl_probe_hash(const void *bytes, size_t size) {
  g_autoptr(GBytes) name = g_bytes_new_static(bytes, size);
  return g_bytes_hash(name) * UINT64_C(0x9e3779b97f4a7c15);
}

static void test_sizes(void) {
  g_assert_cmpuint(wpl_module_stack_bytes(WITH_ARRAY), ==, 0);
  wpl_module_note_stacks(cubin);
  g_assert_cmpuint(wpl_module_stack_bytes(WITH_ARRAY), ==, 128 * sizeof(float));
  g_assert_cmpuint(wpl_module_stack_bytes(WITHOUT), ==, 0);
  g_assert_cmpuint(wpl_module_section(cubin, ".debug_line").size, ==, 0);
}

static void test_damaged(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < 500; round++) {
    size_t size = round % 2 == 0 ? cubin.size : (size_t)g_rand_int_range(random, 1, (gint32)cubin.size);
    g_autofree char *bytes = g_memdup2(cubin.bytes, size);
    for (int i = 0; i < round; i++)
      bytes[g_rand_int(random) % size] = (char)g_rand_int(random);
    WplModuleBytes image = {bytes, size}, info = wpl_module_section(image, ".nv.info");
    g_assert_true(info.size == 0 || (info.bytes >= bytes && info.bytes + info.size <= bytes + size));
    wpl_module_note_stacks(image);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autofree char *bytes = NULL;
  g_autofree char *path =
      g_test_build_filename(G_TEST_BUILT, "diagnostics", "programs", "kernel-cases.cubin", NULL);
  g_assert_true(g_file_get_contents(path, &bytes, &cubin.size, NULL));
  cubin.bytes = bytes;
  g_test_add_func("/stack-sizes/sizes", test_sizes);
  g_test_add_func("/stack-sizes/damaged", test_damaged);
  return g_test_run();
}
