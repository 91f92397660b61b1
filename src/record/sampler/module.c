#include "record/sampler/module.h"

#include "code/elf-section.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#define DWARF_BP 6
#define DWARF_SP 7
#define MAX_KNOWN_RULES 200000

struct WplModule {
  Elf *elf;
  char *bytes;    /* NULL for a file */
  Dwarf_CFI *cfi; /* may be NULL */
  gboolean has_debug_info;
  /* The table of .eh_frame_hdr: pairs of 32-bit offsets from `table_base`, a function's start first. */
  const char *table;
  uint32_t table_length;
  uint64_t table_base;
  GHashTable *rules; /* by address */
};

static void find_function_table(WplModule *module) {
  static const uint8_t usual_head[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                       DW_EH_PE_datarel | DW_EH_PE_sdata4};
  size_t size = 0;
  const char *file = elf_rawfile(module->elf, &size);
  GElf_Phdr segment;
  for (int i = 0; file != NULL && gelf_getphdr(module->elf, i, &segment) != NULL; i++) {
    if (segment.p_type != PT_GNU_EH_FRAME || segment.p_offset > size || size - segment.p_offset < 12 ||
        memcmp(file + segment.p_offset, usual_head, sizeof usual_head) != 0)
      continue;
    memcpy(&module->table_length, file + segment.p_offset + 8, 4);
    module->table_length = MIN(module->table_length, (size - segment.p_offset - 12) / 8);
    module->table = file + segment.p_offset + 12;
    module->table_base = segment.p_vaddr;
  }
}

static gboolean names_debug_info(Elf *elf) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
    const char *name = gelf_getshdr(section, &header) != NULL ? elf_strptr(elf, names, header.sh_name) : NULL;
    if (name != NULL && (g_str_has_suffix(name, "debug_info") || g_str_equal(name, ".gnu_debuglink")))
      return TRUE;
  }
  return FALSE;
}

static WplModule *module_new(Elf *elf, char *bytes) {
  if (elf_kind(elf) != ELF_K_ELF) {
    elf_end(elf);
    g_free(bytes);
    return NULL;
  }
  WplModule *module = g_new(WplModule, 1);
  *module = (WplModule){elf, bytes, dwarf_getcfi_elf(elf), names_debug_info(elf),
                        .rules = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  find_function_table(module);
  return module;
}

WplModule *wpl_module_open(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return NULL;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
  elf_cntl(elf, ELF_C_FDDONE);
  close(fd);
  return module_new(elf, NULL);
}

WplModule *wpl_module_from_memory(char *bytes, size_t size) {
  elf_version(EV_CURRENT);
  return module_new(elf_memory(bytes, size), bytes);
}

void wpl_module_free(WplModule *module) {
  if (module == NULL)
    return;
  if (module->cfi != NULL)
    dwarf_cfi_end(module->cfi);
  elf_end(module->elf);
  g_hash_table_unref(module->rules);
  g_free(module->bytes);
  g_free(module);
}

uint64_t wpl_module_bias(WplModule *module, uint64_t start, uint64_t offset) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(module->elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
        offset < segment.p_offset + segment.p_filesz)
      return start - (offset + segment.p_vaddr - segment.p_offset);
  return start - offset;
}

gboolean wpl_module_save(const WplModule *module, const char *path) {
  size_t size = 0;
  const char *bytes = elf_rawfile(module->elf, &size);
  return bytes != NULL && g_file_set_contents_full(
                              path, bytes, (gssize)size,
                              G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}

gboolean wpl_module_is_build(const WplModule *module, uint32_t build) {
  return wpl_elf_build(module->elf) == build;
}

gboolean wpl_module_has_debug_info(const WplModule *module) {
  return module->has_debug_info;
}

uint64_t wpl_module_find_symbol(WplModule *module, const char *name) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section)) != NULL;) {
    if (gelf_getshdr(section, &header) == NULL || header.sh_type != SHT_DYNSYM)
      continue;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol) != NULL; i++)
      if (symbol.st_shndx != SHN_UNDEF &&
          g_strcmp0(elf_strptr(module->elf, header.sh_link, symbol.st_name), name) == 0)
        return symbol.st_value;
  }
  return 0;
}

static uint64_t function_at(const WplModule *module, uint64_t address) {
  uint64_t found = 0;
  for (size_t low = 0, high = module->table_length; low < high;) {
    size_t middle = (low + high) / 2;
    int32_t offset;
    memcpy(&offset, module->table + 8 * middle, sizeof offset);
    if (module->table_base + offset <= address) {
      found = module->table_base + offset;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return found;
}

static WplUnwindPlace place_of(const Dwarf_Op *operation) {
  if (operation->atom == DW_OP_call_frame_cfa)
    return (WplUnwindPlace){WPL_BASE_CFA};
  if (operation->atom == DW_OP_plus_uconst)
    return (WplUnwindPlace){WPL_BASE_CFA, (int64_t)operation->number};
  gboolean is_extended = operation->atom == DW_OP_bregx;
  Dwarf_Word number = is_extended ? operation->number : (Dwarf_Word)operation->atom - DW_OP_breg0;
  return (WplUnwindPlace){number == DWARF_SP   ? WPL_BASE_SP
                          : number == DWARF_BP ? WPL_BASE_BP
                                               : WPL_BASE_NONE,
                          (int64_t)(is_extended ? operation->number2 : operation->number)};
}

static WplUnwindPlace place_of_register(Dwarf_Frame *frame, int number) {
  Dwarf_Op room[3];
  Dwarf_Op *operations = NULL;
  size_t count = 0;
  if (dwarf_frame_register(frame, number, room, &operations, &count) != 0 || count == 0)
    return (WplUnwindPlace){WPL_BASE_NONE};
  return place_of(&operations[count - 1]);
}

/* Compilers give the CFA as a register and an offset, or as what is stored there. The one longer expression
 * is that of the PLT, whose first term holds while a stub jumps. */
static void read_rule(WplModule *module, uint64_t address, WplUnwindRule *rule) {
  Dwarf_Frame *frame = NULL;
  if (module->cfi == NULL || dwarf_cfi_addrframe(module->cfi, address, &frame) != 0)
    return;
  Dwarf_Op *operations = NULL;
  size_t count = 0;
  bool is_signal_frame = false;
  int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
  if (return_register >= 0 && dwarf_frame_cfa(frame, &operations, &count) == 0 && count > 0)
    *rule = (WplUnwindRule){
        .cfa = place_of(&operations[0]),
        .cfa_is_stored = count == 2 && operations[1].atom == DW_OP_deref,
        .return_address = place_of_register(frame, return_register),
        .saved_bp = place_of_register(frame, DWARF_BP),
        .is_signal_frame = is_signal_frame,
        .function = function_at(module, address),
    };
  free(frame);
}

const WplUnwindRule *wpl_module_rule(WplModule *module, uint64_t address) {
  WplUnwindRule *rule = g_hash_table_lookup(module->rules, GSIZE_TO_POINTER(address));
  if (rule != NULL)
    return rule;
  if (g_hash_table_size(module->rules) >= MAX_KNOWN_RULES)
    g_hash_table_remove_all(module->rules);
  rule = g_new0(WplUnwindRule, 1);
  read_rule(module, address, rule);
  g_hash_table_insert(module->rules, GSIZE_TO_POINTER(address), rule);
  return rule;
}
