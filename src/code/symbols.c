#include "code/symbols.h"

#include "code/names.h"
#include "code/source-paths.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

typedef struct {
  Dwfl *session;
  Dwfl_Module *module; /* NULL if the file cannot be read */
  GHashTable *frames;  /* address → GArray */
} Module;

struct WplSymbols {
  GHashTable *modules; /* path → Module */
};

static void module_free(Module *module) {
  dwfl_end(module->session);
  g_hash_table_unref(module->frames);
  g_free(module);
}

static void frame_clear(WplFrame *frame) {
  g_free(frame->function);
  g_free(frame->path);
}

WplSymbols *wpl_symbols_new(void) {
  WplSymbols *symbols = g_new(WplSymbols, 1);
  symbols->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)module_free);
  return symbols;
}

void wpl_symbols_free(WplSymbols *symbols) {
  g_hash_table_unref(symbols->modules);
  g_free(symbols);
}

/* What `objcopy --add-gnu-debuglink` names. libdw's own search would also ask debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found) {
  if (file == NULL || link == NULL)
    return -1;
  g_autofree char *folder = g_path_get_dirname(file);
  g_autofree char *path = g_build_filename(folder, link, NULL);
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static Module *module_of(WplSymbols *symbols, const char *path) {
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
  Module *module = g_hash_table_lookup(symbols->modules, path);
  if (module != NULL)
    return module;
  module = g_new0(Module, 1);
  module->frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  module->session = dwfl_begin(&callbacks);
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    module->module = dwfl_report_elf(module->session, path, path, -1, 0, true);
  dwfl_report_end(module->session, NULL, NULL);
  g_hash_table_insert(symbols->modules, g_strdup(path), module);
  return module;
}

/* clang writes no table from addresses to compilation units, and libdw 0.188 does not do without. */
static gboolean find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit) {
  if (dwarf_addrdie(dwarf, address, unit) != NULL)
    return TRUE;
  for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;)
    if (dwarf_haspc(unit, address) > 0)
      return TRUE;
  return FALSE;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
  return number;
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static void add_frame(GArray *frames, const char *symbol, Dwarf_Die *unit, const char *file, uint32_t line) {
  WplFrame frame = {.function = symbol != NULL ? wpl_name_demangle(symbol) : NULL};
  if (file != NULL && line != 0) {
    const char *folder = g_path_is_absolute(file) ? NULL : text_of(unit, DW_AT_comp_dir);
    g_autofree char *path = folder != NULL ? g_build_filename(folder, file, NULL) : g_strdup(file);
    frame.path = wpl_path_tidy(path);
    frame.line = line;
  }
  if (frame.function != NULL || frame.path != NULL)
    g_array_append_val(frames, frame);
}

/* Collects the inlined calls that hold the address, outermost first. dwarf_getscopes would stop at the
 * innermost, and misses functions that are defined inside a namespace or a class. */
static gboolean find_inlined_calls(Dwarf_Die *parent, Dwarf_Addr address, GArray *calls, int depth) {
  Dwarf_Die die;
  for (int ended = dwarf_child(parent, &die); ended == 0 && depth < 200;
       ended = dwarf_siblingof(&die, &die)) {
    int tag = dwarf_tag(&die);
    gboolean is_code =
        tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
    gboolean holds_address = is_code && dwarf_haspc(&die, address) > 0;
    if (holds_address && tag == DW_TAG_inlined_subroutine)
      g_array_append_val(calls, die);
    gboolean may_hold_code =
        is_code || tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type;
    if ((may_hold_code && find_inlined_calls(&die, address, calls, depth + 1)) || holds_address)
      return TRUE;
  }
  return FALSE;
}

static void look_up(Dwfl_Module *module, Dwarf_Addr address, GArray *frames) {
  const char *symbol = dwfl_module_addrname(module, address);
  Dwarf_Addr bias = 0;
  Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
  Dwarf_Die unit;
  if (dwarf == NULL || !find_unit(dwarf, address - bias, &unit)) {
    add_frame(frames, symbol, NULL, NULL, 0);
    return;
  }
  Dwarf_Line *row = dwarf_getsrc_die(&unit, address - bias);
  const char *file = dwarf_linesrc(row, NULL, NULL);
  int line = 0;
  dwarf_lineno(row, &line);

  Dwarf_Files *files = NULL;
  dwarf_getsrcfiles(&unit, &files, NULL);
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  find_inlined_calls(&unit, address - bias, calls, 0);
  for (guint i = calls->len; i-- > 0;) {
    Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i);
    const char *name = text_of(call, DW_AT_linkage_name);
    add_frame(frames, name != NULL ? name : text_of(call, DW_AT_name), &unit, file, line);
    file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
    line = (int)number_of(call, DW_AT_call_line);
  }
  add_frame(frames, symbol, &unit, file, line);
}

const GArray *wpl_symbols_frames(WplSymbols *symbols, const char *module, uint64_t address) {
  Module *known = module_of(symbols, module);
  GArray *frames = g_hash_table_lookup(known->frames, GSIZE_TO_POINTER(address));
  if (frames != NULL)
    return frames;
  frames = g_array_new(FALSE, FALSE, sizeof(WplFrame));
  g_array_set_clear_func(frames, (GDestroyNotify)frame_clear);
  if (known->module != NULL)
    look_up(known->module, address, frames);
  g_hash_table_insert(known->frames, GSIZE_TO_POINTER(address), frames);
  return frames;
}
