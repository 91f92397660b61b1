/* Saves the modules that can lead a kernel to its source. The large ones of libraries and frameworks have no
 * line table, so they cost a look at their section names and stack sizes. */
#include "probe/cupti-client.h"
#include "probe/module-image.h"

#include <inttypes.h>
#include <stdio.h>

static bool start(void) {
  return !wpl_probe_has_option(WPL_SPOOL_LIGHT) &&
         wpl_cupti_enable_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

static void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
  if (domain != CUPTI_CB_DOMAIN_RESOURCE || id != CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return;
  const CUpti_ModuleResourceData *module = ((const CUpti_ResourceData *)data)->resourceDescriptor;
  if (module == NULL)
    return;
  WplModuleBytes image = {module->pCubin, module->cubinSize};
  wpl_module_note_stacks(image);
  if (wpl_module_section(image, ".debug_line").size == 0)
    return;
  int64_t began = wpl_probe_now();
  char name[64];
  snprintf(name, sizeof name, "%016" PRIx64 WPL_SPOOL_CUBIN_SUFFIX,
           wpl_probe_hash(module->pCubin, module->cubinSize));
  wpl_probe_save_file(name, module->pCubin, module->cubinSize);
  wpl_probe_note_own_work("Saving line information", began);
}

const WplCuptiClient wpl_cubins_client = {.start = start, .callback = on_callback};
