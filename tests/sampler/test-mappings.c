#include "collector/recorded.h"
#include "record/sampler/mappings.h"

#include <dlfcn.h>
#include <unistd.h>

static void *load(int number, uint64_t *code) {
  g_autofree char *name = g_strdup_printf("libplugin-%d.so", number);
  void *plugin = dlopen(wpl_beside_test(name), RTLD_LAZY);
  g_assert_nonnull(plugin);
  *code = (uintptr_t)dlsym(plugin, "run");
  return plugin;
}

static void assert_plugin_at(WplMappings *mappings, uint64_t code, const char *name) {
  const WplMapping *mapping = wpl_mappings_find(mappings, code);
  g_assert_nonnull(mapping);
  g_assert_true(g_str_has_suffix(mapping->path, name));
  g_assert_nonnull(mapping->module);
}

/* The list may have been used before the swap, or only read. */
static void test_library_in_the_place_of_another(gconstpointer is_used_before) {
  WplModuleCache *cache = wpl_module_cache_new();
  WplMemory *memory = wpl_memory_open(getpid());
  WplMappings *mappings = wpl_mappings_new(getpid(), memory, cache);
  uint64_t code, later_code;
  void *plugin = load(0, &code);
  g_assert_true(wpl_mappings_update(mappings));
  if (is_used_before != NULL)
    assert_plugin_at(mappings, code, "libplugin-0.so");
  dlclose(plugin);
  plugin = load(1, &later_code);
  if (later_code == code) {
    wpl_mappings_begin_walk(mappings);
    const WplMapping *found = wpl_mappings_find(mappings, code);
    g_assert_true(found == NULL || g_str_has_suffix(found->path, "libplugin-1.so"));
    while (!wpl_mappings_update(mappings))
      g_usleep(1000);
    assert_plugin_at(mappings, code, "libplugin-1.so");
  } else {
    g_test_skip("The second library was loaded elsewhere.");
  }
  dlclose(plugin);
  wpl_mappings_free(mappings);
  wpl_memory_free(memory);
  wpl_module_cache_free(cache);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/mappings/swapped-before-use", NULL, test_library_in_the_place_of_another);
  g_test_add_data_func("/mappings/swapped-after-use", "", test_library_in_the_place_of_another);
  return g_test_run();
}
