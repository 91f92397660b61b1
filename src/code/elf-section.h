#pragma once

#include <gelf.h>

/* The contents of the first section of that name; NULL if there is none, or it has none in the file. */
Elf_Data *wpl_elf_section(Elf *elf, const char *name);
