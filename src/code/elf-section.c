#include "code/elf-section.h"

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
