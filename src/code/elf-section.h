#pragma once

#include <gelf.h>

/* The contents of the first section of that name; NULL if there is none, or it has none in the file. */
Elf_Data *wpl_elf_section(Elf *elf, const char *name);

/* wpl_module_build of the file. */
uint32_t wpl_elf_build(Elf *elf);
