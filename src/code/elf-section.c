#include "code/elf-section.h"

#include "spool/module-build.h"

#include <glib.h>

Elf_Data *wpl_elf_section(Elf *elf, const char *name) {
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0)
    return NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == NULL ||
        g_strcmp0(elf_strptr(elf, names, header.sh_name), name) != 0)
      continue;
    Elf_Data *data = elf_getdata(section, NULL);
    return data != NULL && data->d_buf != NULL ? data : NULL;
  }
  return NULL;
}

uint32_t wpl_elf_build(Elf *elf) {
  uint8_t head[WPL_MODULE_HEAD_BYTES] = {0};
  size_t size = 0;
  const char *bytes = elf_rawfile(elf, &size);
  if (bytes != NULL)
    memcpy(head, bytes, size < sizeof head ? size : sizeof head);
  return wpl_module_build(head);
}
