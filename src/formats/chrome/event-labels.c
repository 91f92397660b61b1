#include "formats/chrome/event-labels.h"

#include "code/source-paths.h"
#include "session/labels.h"

#define MAX_STACK_FRAMES 256

/* Older PyTorch capitalizes them. Calls get their exact kind from their name. */
static const struct {
  const char *name;
  WplKind kind;
  WplSliceSort sort;
} categories[] = {
    {"cpu_op", WPL_KIND_OPERATOR},
    {"python_function", WPL_KIND_PYTHON},
    {"cuda_runtime", WPL_KIND_CALL_OTHER},
    {"kernel", WPL_KIND_KERNEL},
    {"cuda_driver", WPL_KIND_CALL_OTHER},
    {"user_annotation", WPL_KIND_RANGE},
    {"gpu_memcpy", WPL_KIND_COPY},
    {"gpu_memset", WPL_KIND_MEMSET},
    {"operator", WPL_KIND_OPERATOR},
    {"runtime", WPL_KIND_CALL_OTHER},
    {"memcpy", WPL_KIND_COPY},
    {"memset", WPL_KIND_MEMSET},
    {"overhead", WPL_KIND_PROFILER},
    {"function", WPL_KIND_FUNCTION},
    {"loop", WPL_KIND_LOOP},
    {"graph", WPL_KIND_GRAPH},
    {"startup", WPL_KIND_STARTUP},
    {"profiler", WPL_KIND_PROFILER},
    {"trace", .sort = WPL_SLICE_SKIPPED},
    {"cuda_sync", .sort = WPL_SLICE_WAIT},
    {"warpline_run", .sort = WPL_SLICE_RUN},
    {"gpu_user_annotation", .sort = WPL_SLICE_SKIPPED},
    {"cuda_profiler_range", .sort = WPL_SLICE_COUNTED},
};

WplSliceSort wpl_chrome_sort(const WplFields *fields, WplKind *kind) {
  const char *category = wpl_fields_text(fields, WPL_FIELD_CATEGORY);
  for (size_t i = 0; i < G_N_ELEMENTS(categories); i++) {
    if ((category[0] | ('a' - 'A')) != categories[i].name[0] ||
        g_ascii_strcasecmp(category, categories[i].name) != 0)
      continue;
    *kind = categories[i].kind;
    if (g_str_equal(category, "overhead"))
      *kind = wpl_overhead_kind(wpl_fields_text(fields, WPL_FIELD_NAME));
    return categories[i].sort;
  }
  *kind = WPL_KIND_FUNCTION;
  return wpl_fields_have(fields, WPL_FIELD_STREAM) && wpl_fields_have(fields, WPL_FIELD_DEVICE)
             ? WPL_SLICE_ON_A_GPU
             : WPL_SLICE_FOREIGN;
}

/* Copies */

static WplCopyDirection direction_in(const char *name) {
  /* An array is device memory. ROCm and ONNX Runtime spell the words out. */
  static const char *const spellings[WPL_N_COPY_DIRECTIONS][6] = {
      [WPL_COPY_HOST_TO_DEVICE] = {"HtoD", "HtoA", "HostToDevice", "H2D"},
      [WPL_COPY_DEVICE_TO_HOST] = {"DtoH", "AtoH", "DeviceToHost", "D2H"},
      [WPL_COPY_DEVICE_TO_DEVICE] = {"DtoD", "AtoA", "AtoD", "DtoA", "DeviceToDevice", "D2D"},
      [WPL_COPY_HOST_TO_HOST] = {"HtoH", "HostToHost", "H2H"},
      [WPL_COPY_PEER_TO_PEER] = {"PtoP", "P2P"},
  };
  for (WplCopyDirection direction = 0; direction < WPL_N_COPY_DIRECTIONS; direction++)
    for (size_t i = 0; i < G_N_ELEMENTS(spellings[0]) && spellings[direction][i] != NULL; i++)
      if (strstr(name, spellings[direction][i]) != NULL)
        return direction;
  return WPL_COPY_UNKNOWN;
}

/* As in "Memcpy HtoD (Pageable -> Device)". */
static WplMemoryKind memory_after(const char *name, const char *before) {
  const char *found = strstr(name, before);
  for (WplMemoryKind kind = 1; found != NULL && kind < WPL_N_MEMORY_KINDS; kind++)
    if (g_ascii_strncasecmp(found + strlen(before), wpl_memory_kind_key(kind),
                            strlen(wpl_memory_kind_key(kind))) == 0)
      return kind;
  return WPL_MEMORY_UNKNOWN;
}

/* Code */

/* Splits "path/model.py(125): forward" in place. */
static gboolean split_frame(char *frame, WplSite *site) {
  char *close = strstr(frame, "): "), *open = close;
  while (open != NULL && open > frame && g_ascii_isdigit(open[-1]))
    open--;
  if (open == close || open - frame < 2 || open[-1] != '(')
    return FALSE;
  open[-1] = '\0';
  site->line = MIN(g_ascii_strtoull(open, NULL, 10), G_MAXINT32);
  site->function = close + strlen("): ");
  site->flags = WPL_SITE_PYTHON | (wpl_traced_path_is_library(frame) ? WPL_SITE_LIBRARY : 0);
  return TRUE;
}

/* The frames are separated by semicolons, innermost first. The site is the innermost outside installed
 * packages, since that is the line which the user can change. */
static WplId site_of_stack(WplImporter *importer, const char *stack) {
  g_auto(GStrv) frames = g_strsplit(stack, ";", MAX_STACK_FRAMES + 1);
  WplId caller = 0, own = 0;
  for (guint i = MIN(g_strv_length(frames), MAX_STACK_FRAMES); i-- > 0;) {
    WplSite site = {.caller = caller};
    if (!split_frame(frames[i], &site))
      continue;
    caller = wpl_importer_site(importer, frames[i], site);
    if (!(site.flags & WPL_SITE_LIBRARY))
      own = caller;
  }
  return own != 0 ? own : caller;
}

static uint32_t count_in(const WplFields *fields, WplField field) {
  int64_t number = wpl_fields_number(fields, field);
  return number >= 0 && number <= G_MAXINT32 ? number : 0;
}

static WplId site_of(WplImporter *importer, const WplFields *fields) {
  if (wpl_fields_have(fields, WPL_FIELD_CALL_STACK))
    return site_of_stack(importer, wpl_fields_text(fields, WPL_FIELD_CALL_STACK));
  WplSite site = {
      .variable = wpl_fields_text(fields, WPL_FIELD_VARIABLE),
      .line = count_in(fields, WPL_FIELD_LINE),
      .last_line = count_in(fields, WPL_FIELD_LAST_LINE),
      .origin = wpl_importer_site(importer, wpl_fields_text(fields, WPL_FIELD_ORIGIN_FILE),
                                  (WplSite){.line = count_in(fields, WPL_FIELD_ORIGIN_LINE)}),
      .dependency = MIN(count_in(fields, WPL_FIELD_DEPENDENCY), WPL_DEPENDENCY_UNKNOWN),
  };
  return wpl_importer_site(importer, wpl_fields_text(fields, WPL_FIELD_FILE), site);
}

/* Puts the function first, where a narrow bar shows it: "forward (model.py:125)". */
static char *name_python_frame(WplImporter *importer, WplLabel *label) {
  g_autofree char *frame = g_strdup(label->name);
  WplSite site = {0};
  if (split_frame(frame, &site)) {
    site.function_line = site.line;
    label->site = wpl_importer_site(importer, frame, site);
    const char *slash = strrchr(frame, '/');
    return g_strdup_printf("%s (%s:%u)", site.function, slash != NULL ? slash + 1 : frame, site.line);
  }
  /* "<built-in method keys of dict object at 0x7f…>" would be a new name for each object. */
  const char *address = frame[0] == '<' ? strstr(frame, " at 0x") : NULL;
  return address != NULL ? g_strdup_printf("%.*s>", (int)(address - frame), frame) : g_steal_pointer(&frame);
}

static void read_dimensions(const char *list, uint32_t *x, uint32_t *y, uint32_t *z) {
  uint32_t *sizes[] = {x, y, z};
  list += list[0] == '[';
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    *sizes[i] = list[0] != '\0' ? MIN(g_ascii_strtoull(list, NULL, 10), G_MAXUINT32) : *x != 0;
    list += strcspn(list, ",");
    list += list[0] == ',';
  }
}

static WplLaunch launch_of(WplImporter *importer, const WplFields *fields, uint32_t device) {
  WplLaunch launch = {
      .registers = count_in(fields, WPL_FIELD_REGISTERS),
      .static_shared_bytes = count_in(fields, WPL_FIELD_SHARED_BYTES),
      .local_bytes = count_in(fields, WPL_FIELD_LOCAL_BYTES),
      .device = wpl_owners_device(importer->owners, device),
  };
  /* "shared memory" is the sum of both sorts. */
  launch.dynamic_shared_bytes =
      MIN(count_in(fields, WPL_FIELD_DYNAMIC_SHARED_BYTES), launch.static_shared_bytes);
  launch.static_shared_bytes -= launch.dynamic_shared_bytes;
  read_dimensions(wpl_fields_text(fields, WPL_FIELD_GRID), &launch.grid_x, &launch.grid_y, &launch.grid_z);
  read_dimensions(wpl_fields_text(fields, WPL_FIELD_BLOCK), &launch.block_x, &launch.block_y,
                  &launch.block_z);
  return launch;
}

gboolean wpl_chrome_label(WplImporter *importer, const WplFields *fields, WplKind kind, uint32_t device,
                          WplRecord *event) {
  const char *name = wpl_fields_text(fields, WPL_FIELD_NAME);
  WplLabel label = {.name = name, .kind = kind};
  if (kind == WPL_KIND_CALL_OTHER)
    label = wpl_label_of_call(name);
  else if (kind == WPL_KIND_COPY)
    label = wpl_label_of_copy(direction_in(name), memory_after(name, "("), memory_after(name, "-> "), 0);
  else if (kind == WPL_KIND_MEMSET)
    label = wpl_label_of_memset(memory_after(name, "("), 0);
  label.domain = wpl_fields_text(fields, WPL_FIELD_DOMAIN);
  label.site = site_of(importer, fields);
  label.flags |= count_in(fields, WPL_FIELD_FLAGS);
  if (wpl_fields_number(fields, WPL_FIELD_GRAPH) != 0 && wpl_kind_is(kind, WPL_KINDS_GPU))
    label.flags |= WPL_LABEL_GRAPH_NODE;

  if (kind == WPL_KIND_KERNEL) {
    WplLaunch launch = launch_of(importer, fields, device);
    event->label = wpl_importer_kernel_label(importer, label, &launch);
    return TRUE;
  }
  if ((kind == WPL_KIND_FUNCTION || kind == WPL_KIND_RANGE) && !wpl_annotation_is_step(name))
    return wpl_writer_name_event(importer->writer, &label, event);
  g_autofree char *python_name = kind == WPL_KIND_PYTHON ? name_python_frame(importer, &label) : NULL;
  if (python_name != NULL)
    label.name = python_name;
  event->label = wpl_writer_add(importer->writer, WPL_TABLE_LABELS, &label);
  return TRUE;
}
