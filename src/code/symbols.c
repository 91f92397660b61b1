#include "code/symbols.h"

#include "base/compare.h"
#include "code/elf-section.h"
#include "code/names.h"
#include "code/source-paths.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#define MOST_NESTING 200

/* The addresses of a function. */
typedef struct {
  uint64_t start, end;
  union {
    const char *symbol;
    Dwarf_Die entry; /* in the debugging information */
  };
} Extent;

struct WplSymbols {
  char *path, *name;
  gboolean is_users;
  Dwfl *session; /* NULL until it is opened */
  Dwarf *dwarf;  /* NULL without debugging information */
  uint32_t build;
  Dwarf_Addr bias;
  GArray *symbols;       /* Extent, by start */
  GHashTable *functions; /* a unit's Dwarf_CU → the same for its entries */
  GHashTable *frames;    /* address → GArray */
};

WplSymbols *wpl_symbols_new(const char *path, const char *copy) {
  WplSymbols *module = g_new(WplSymbols, 1);
  *module = (WplSymbols){
      .path = g_strdup(copy ?: path),
      .name = g_path_get_basename(path),
      .is_users = !wpl_module_is_library(path),
      .symbols = g_array_new(FALSE, FALSE, sizeof(Extent)),
      .functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
      .frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
  };
  return module;
}

void wpl_symbols_free(WplSymbols *module) {
  dwfl_end(module->session);
  g_array_unref(module->symbols);
  g_hash_table_unref(module->functions);
  g_hash_table_unref(module->frames);
  g_free(module->path);
  g_free(module->name);
  g_free(module);
}

const char *wpl_symbols_module(const WplSymbols *module) {
  return module->name;
}

const char *wpl_symbols_file(const WplSymbols *module) {
  return module->path;
}

gboolean wpl_symbols_are_users(const WplSymbols *module) {
  return module->is_users;
}

static int compare_starts(gconstpointer a, gconstpointer b) {
  return WPL_COMPARE(((const Extent *)a)->start, ((const Extent *)b)->start);
}

/* Of a function's several names the plainest comes last, where it is found: "read" after "__read". */
static int compare_symbols(gconstpointer a, gconstpointer b) {
  const Extent *first = a, *second = b;
  return compare_starts(a, b) ?: WPL_COMPARE(strlen(second->symbol), strlen(first->symbol));
}

static const Extent *extent_at(const GArray *extents, uint64_t address) {
  guint low = 0, high = extents->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(extents, Extent, middle).start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  const Extent *extent = low > 0 ? &g_array_index(extents, Extent, low - 1) : NULL;
  return extent != NULL && address < extent->end ? extent : NULL;
}

static gboolean read_symbols(WplSymbols *module, Elf *elf, const char *table, const char *strings) {
  Elf_Data *symbols = wpl_elf_section(elf, table), *names = wpl_elf_section(elf, strings);
  if (symbols == NULL || names == NULL || names->d_size == 0 ||
      ((const char *)names->d_buf)[names->d_size - 1] != '\0')
    return FALSE;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols, i, &symbol) != NULL; i++) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 || symbol.st_name >= names->d_size)
      continue;
    Extent extent = {
        symbol.st_value, symbol.st_value + symbol.st_size, {(const char *)names->d_buf + symbol.st_name}};
    g_array_append_val(module->symbols, extent);
  }
  g_array_sort(module->symbols, compare_symbols);
  return TRUE;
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

static void open_module(WplSymbols *module) {
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
  module->session = dwfl_begin(&callbacks);
  Dwfl_Module *file = g_file_test(module->path, G_FILE_TEST_IS_REGULAR)
                          ? dwfl_report_elf(module->session, module->path, module->path, -1, 0, true)
                          : NULL;
  dwfl_report_end(module->session, NULL, NULL);
  Elf *elf = file != NULL ? dwfl_module_getelf(file, &module->bias) : NULL;
  if (elf == NULL)
    return;
  module->build = wpl_elf_build(elf);
  if (module->is_users) {
    module->dwarf = dwfl_module_getdwarf(file, &module->bias);
    if (read_symbols(module, elf, ".symtab", ".strtab") ||
        (module->dwarf != NULL && read_symbols(module, dwarf_getelf(module->dwarf), ".symtab", ".strtab")))
      return;
  }
  read_symbols(module, elf, ".dynsym", ".dynstr");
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

/* Its declaration and what that lies in, from the inside out to the unit. This reads the unit. */
static int scopes_of(Dwarf_Die *function, Dwarf_Die **scopes) {
  Dwarf_Attribute attribute;
  Dwarf_Die declaration = *function;
  dwarf_formref_die(dwarf_attr(&declaration, DW_AT_abstract_origin, &attribute), &declaration);
  dwarf_formref_die(dwarf_attr(&declaration, DW_AT_specification, &attribute), &declaration);
  return dwarf_getscopes_die(&declaration, scopes);
}

/* GCC gives a lambda's line only to its class. */
static uint32_t first_line_of(Dwarf_Die *function, const char *path) {
  int line = 0;
  g_autofree Dwarf_Die *scopes = NULL;
  if (dwarf_decl_line(function, &line) != 0 &&
      g_str_has_prefix(text_of(function, DW_AT_name) ?: "", "operator()") && !wpl_path_is_library(path) &&
      scopes_of(function, &scopes) > 1)
    dwarf_decl_line(&scopes[1], &line);
  return MAX(line, 0);
}

/* `function` may be NULL. */
static void add_frame(GArray *frames, const char *symbol, Dwarf_Die *unit, Dwarf_Die *function,
                      const char *file, uint32_t line) {
  /* Compilers name a function's copies and parts "step.constprop.0" and "step.cold". */
  g_autofree char *whole = symbol != NULL ? g_strndup(symbol, strcspn(symbol, ".")) : NULL;
  WplFrame frame = {.function = whole != NULL ? wpl_name_demangle(whole) : NULL};
  if (file != NULL && line != 0) {
    const char *folder = g_path_is_absolute(file) ? NULL : text_of(unit, DW_AT_comp_dir);
    g_autofree char *path = folder != NULL ? g_build_filename(folder, file, NULL) : g_strdup(file);
    frame.path = wpl_path_tidy(path);
    frame.line = line;
    frame.function_line = function != NULL ? first_line_of(function, frame.path) : 0;
  }
  if (frame.function != NULL || frame.path != NULL)
    g_array_append_val(frames, frame);
}

/* Functions also lie inside namespaces, classes and, as lambdas, other functions. */
static void list_functions(Dwarf_Die *parent, GArray *functions, int depth) {
  Dwarf_Die die;
  for (int ended = dwarf_child(parent, &die); ended == 0 && depth < MOST_NESTING;
       ended = dwarf_siblingof(&die, &die)) {
    int tag = dwarf_tag(&die);
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0;
         tag == DW_TAG_subprogram && (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
      if (start != 0) /* the linker has dropped it */
        g_array_append_val(functions, ((Extent){start, end, .entry = die}));
    if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
        tag == DW_TAG_module || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
        tag == DW_TAG_union_type)
      list_functions(&die, functions, depth + 1);
  }
}

static gboolean find_function(WplSymbols *module, Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function) {
  gpointer key = unit->cu;
  GArray *functions = g_hash_table_lookup(module->functions, key);
  if (functions == NULL) {
    functions = g_array_new(FALSE, FALSE, sizeof(Extent));
    list_functions(unit, functions, 0);
    g_array_sort(functions, compare_starts);
    g_hash_table_insert(module->functions, key, functions);
  }
  const Extent *extent = extent_at(functions, address);
  if (extent != NULL)
    *function = extent->entry;
  return extent != NULL;
}

/* Collects the inlined calls that hold the address, outermost first. */
static gboolean find_inlined_calls(Dwarf_Die *parent, Dwarf_Addr address, GArray *calls, int depth) {
  Dwarf_Die die;
  for (int ended = dwarf_child(parent, &die); ended == 0 && depth < MOST_NESTING;
       ended = dwarf_siblingof(&die, &die)) {
    int tag = dwarf_tag(&die);
    gboolean is_call = tag == DW_TAG_inlined_subroutine, is_block = tag == DW_TAG_lexical_block;
    gboolean holds_address = (is_call || is_block) && dwarf_haspc(&die, address) > 0;
    if (holds_address && is_call)
      g_array_append_val(calls, die);
    /* A block may name no addresses of its own. */
    if (((holds_address || is_block) && find_inlined_calls(&die, address, calls, depth + 1)) || holds_address)
      return TRUE;
  }
  return FALSE;
}

/* An inlined lambda has no linker's name, and every one is called "operator()". It takes the name of the
 * function that it was written in. Finding that reads the unit, so libraries' lambdas go without. */
static char *name_of_call(Dwarf_Die *call, const char *file) {
  const char *name = text_of(call, DW_AT_linkage_name) ?: text_of(call, DW_AT_name), *owner = NULL;
  if (g_strcmp0(name, "operator()") != 0 || file == NULL || wpl_path_is_library(file))
    return g_strdup(name);
  g_autofree Dwarf_Die *scopes = NULL;
  int count = scopes_of(call, &scopes);
  /* The first is the operator itself, and the last the unit. */
  for (int i = 1; i + 1 < count && (owner == NULL || g_str_equal(owner, name)); i++)
    owner = text_of(&scopes[i], DW_AT_name);
  return owner != NULL ? g_strconcat(owner, "::operator()()", NULL) : g_strdup(name);
}

static void look_up(WplSymbols *module, Dwarf_Addr address, GArray *frames) {
  const Extent *extent = extent_at(module->symbols, address);
  const char *symbol = extent != NULL ? extent->symbol : NULL;
  address -= module->bias;
  Dwarf_Die unit, function;
  if (module->dwarf == NULL || !find_unit(module->dwarf, address, &unit)) {
    add_frame(frames, symbol, NULL, NULL, NULL, 0);
    return;
  }
  Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
  const char *file = dwarf_linesrc(row, NULL, NULL);
  int line = 0;
  dwarf_lineno(row, &line);

  /* With -gsplit-dwarf, the functions lie in a file beside the object file. */
  uint8_t type = 0;
  Dwarf_Die split;
  if (dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 && type == DW_UT_skeleton &&
      split.addr != NULL)
    unit = split;
  Dwarf_Files *files = NULL;
  dwarf_getsrcfiles(&unit, &files, NULL);
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  gboolean has_function = find_function(module, &unit, address, &function);
  if (has_function)
    find_inlined_calls(&function, address, calls, 0);
  for (guint i = calls->len; i-- > 0;) {
    Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i);
    g_autofree char *name = name_of_call(call, file);
    add_frame(frames, name, &unit, call, file, line);
    file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
    line = (int)number_of(call, DW_AT_call_line);
  }
  add_frame(frames, symbol, &unit, has_function ? &function : NULL, file, line);
}

static void frame_clear(WplFrame *frame) {
  g_free(frame->function);
  g_free(frame->path);
}

const GArray *wpl_symbols_frames(WplSymbols *module, uint64_t address) {
  GArray *frames = g_hash_table_lookup(module->frames, GSIZE_TO_POINTER(address));
  if (frames != NULL)
    return frames;
  if (module->session == NULL)
    open_module(module);
  frames = g_array_new(FALSE, FALSE, sizeof(WplFrame));
  g_array_set_clear_func(frames, (GDestroyNotify)frame_clear);
  look_up(module, address, frames);
  g_hash_table_insert(module->frames, GSIZE_TO_POINTER(address), frames);
  return frames;
}

uint32_t wpl_symbols_build(WplSymbols *module) {
  if (module->session == NULL)
    open_module(module);
  return module->build;
}

void wpl_symbols_each(WplSymbols *module, WplSymbolVisitor visit, gpointer data) {
  if (module->session == NULL && module->is_users)
    open_module(module);
  for (guint i = 0; module->dwarf != NULL && i < module->symbols->len; i++) {
    const Extent *extent = &g_array_index(module->symbols, Extent, i);
    visit(module, extent->symbol, extent->start, data);
  }
}
