/* Saves the modules that can lead a kernel to its source. The large ones of libraries and frameworks have no
 * line table, so they cost a look at their section names and no more. */
#include "probe/cupti-client.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

static bool has_line_table(const char *cubin, size_t size) {
  static const char wanted[] = ".debug_line";
  Elf64_Ehdr header;
  Elf64_Shdr names;
  if (cubin == NULL || size < sizeof header)
    return false;
  memcpy(&header, cubin, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_shoff > size || (header.e_shstrndx + 1) * sizeof names > size - header.e_shoff)
    return false;
  memcpy(&names, cubin + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
  if (names.sh_offset > size || names.sh_size > size - names.sh_offset)
    return false;
  for (size_t i = 0; i < header.e_shnum && (i + 1) * sizeof names <= size - header.e_shoff; i++) {
    Elf64_Shdr section;
    memcpy(&section, cubin + header.e_shoff + i * sizeof section, sizeof section);
    if (section.sh_size > 0 && section.sh_name + sizeof wanted <= names.sh_size &&
        memcmp(cubin + names.sh_offset + section.sh_name, wanted, sizeof wanted) == 0)
      return true;
  }
  return false;
}

static bool start(void) {
  return !wpl_probe_has_option(WPL_SPOOL_LIGHT) &&
         wpl_cupti_enable_callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

static void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
  if (domain != CUPTI_CB_DOMAIN_RESOURCE || id != CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return;
  const CUpti_ModuleResourceData *module = ((const CUpti_ResourceData *)data)->resourceDescriptor;
  if (module == NULL || !has_line_table(module->pCubin, module->cubinSize))
    return;
  int64_t began = wpl_probe_now();
  char name[64];
  snprintf(name, sizeof name, "%016" PRIx64 WPL_SPOOL_CUBIN_SUFFIX,
           wpl_probe_hash(module->pCubin, module->cubinSize));
  wpl_probe_save_file(name, module->pCubin, module->cubinSize);
  wpl_probe_note_own_work("Saving line information", began);
}

const WplCuptiClient wpl_cubins_client = {.start = start, .callback = on_callback};
