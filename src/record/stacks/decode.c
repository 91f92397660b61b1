/* Turns the stacks and modules that the probe defined into sites. */
#include "record/stacks/decode.h"

#include "code/links.h"
#include "code/names.h"
#include "record/decode/image.h"
#include "spool/cpython.h"
#include "spool/stacks.h"

#include <glib/gi18n.h>

/* A backward pass may run forward code again, which has a backward pass in turn. */
#define MOST_BORROWINGS 4

typedef struct WplStackDecoder {
  WplStackLinker *linker;
  GHashTable *sites;  /* a stack's definition → its site, which may be 0 */
  GHashTable *cubins; /* a module's definition → its WplCubin, or NULL */
  GStringChunk *tasks;
} WplStackDecoder;

static void close_cubin(gpointer cubin) {
  if (cubin != NULL)
    wpl_cubin_free(cubin);
}

static gpointer new_state(WplConversion *conversion) {
  WplStackDecoder *decoder = g_new(WplStackDecoder, 1);
  *decoder = (WplStackDecoder){
      wpl_stack_linker_new(conversion->writer, conversion->spool->path), g_hash_table_new(NULL, NULL),
      g_hash_table_new_full(NULL, NULL, NULL, close_cubin), g_string_chunk_new(1024)};
  return conversion->stacks = decoder;
}

static void free_state(gpointer data) {
  WplStackDecoder *decoder = data;
  wpl_stack_linker_free(decoder->linker);
  g_hash_table_unref(decoder->sites);
  g_hash_table_unref(decoder->cubins);
  g_string_chunk_free(decoder->tasks);
  g_free(decoder);
}

WplStackLinker *wpl_conversion_stack_linker(WplConversion *conversion) {
  return conversion->stacks->linker;
}

static const void *definition_of_size(WplImage *image, uint32_t id, size_t size) {
  size_t found = 0;
  const void *definition = id != 0 ? wpl_image_definition(image, id, &found) : NULL;
  return found == size ? definition : NULL;
}

/* What lies between the program's call and the probe. */
static gboolean is_below_the_call(const char *module) {
  const char *slash = strrchr(module, '/');
  const char *name = slash != NULL ? slash + 1 : module;
  return g_str_equal(name, WPL_PROBE_LIBRARY) || g_str_has_prefix(name, "libcupti.") ||
         g_str_has_prefix(name, "libcuda.") || g_str_has_prefix(name, "libcudart.");
}

static void add_native_frames(WplImage *image, uint32_t id, GArray *frames) {
  const WplSpoolFrame *frame;
  for (int i = 0; i < WPL_MAX_NATIVE_FRAMES && (frame = definition_of_size(image, id, sizeof *frame)) != NULL;
       i++) {
    const char *module = wpl_image_text(image, frame->file);
    if (!is_below_the_call(module))
      g_array_append_val(frames, ((WplStackFrame){*module != '\0' ? module : image->executable,
                                                  frame->address - 1, .build = frame->build}));
    id = frame->caller;
  }
}

/* With `ends_at_backward`, it stops at the frame that began a backward pass on this same thread, and returns
 * that. */
static uint32_t add_python_frames(WplImage *image, uint32_t id, gboolean ends_at_backward, GArray *frames) {
  const WplSpoolFrame *frame;
  for (int i = 0; i < WPL_MAX_PYTHON_FRAMES && (frame = definition_of_size(image, id, sizeof *frame)) != NULL;
       i++) {
    WplStackFrame named = {
        .function = wpl_image_text(image, frame->function),
        .path = wpl_image_text(image, frame->file),
        .line = MIN(frame->line, G_MAXINT32),
        .first_line = MIN(frame->first_line, G_MAXINT32),
    };
    if (ends_at_backward && g_str_equal(named.function, "_engine_run_backward"))
      return id;
    g_array_append_val(frames, named);
    id = frame->caller;
  }
  return 0;
}

/* "TanhBackward0" for the type torch::autograd::generated::TanhBackward0. */
static WplStackFrame task_frame(WplStackDecoder *decoder, const char *task) {
  WplStackFrame frame = {.function = task, .flags = WPL_SITE_BORROWED | WPL_SITE_LIBRARY};
  if (*task != 'N' && !g_ascii_isdigit(*task))
    return frame;
  g_autofree char *symbol = g_strconcat("_Z", task, "v", NULL);
  g_autofree char *demangled = wpl_name_demangle(symbol);
  g_autofree char *name = wpl_name_shorten(demangled);
  /* One type stands for every torch.autograd.Function. Its Python frames tell which it is. */
  frame.function =
      g_string_chunk_insert_const(decoder->tasks, g_str_equal(name, "PyNode") ? "Function.backward" : name);
  frame.flags |= WPL_SITE_OPERATOR;
  return frame;
}

static int64_t start_in_seconds(WplImage *image) {
  int64_t started_at = CLAMP(wpl_image_header(image)->started_at, 0, WPL_LATEST_TIME);
  return (wpl_writer_info(image->writer)->epoch_ns + started_at) / 1000000000;
}

static WplId link_stack(WplImage *image, uint32_t id) {
  WplStackDecoder *decoder = image->conversion->stacks;
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(WplStackFrame));
  const WplSpoolStack *stack;
  for (int i = 0; i <= MOST_BORROWINGS && (stack = definition_of_size(image, id, sizeof *stack)) != NULL;
       i++) {
    add_native_frames(image, stack->native, frames);
    uint32_t rest = add_python_frames(image, stack->python, stack->task != 0, frames);
    if (stack->task != 0) {
      WplStackFrame task = task_frame(decoder, wpl_image_text(image, stack->task));
      g_array_append_val(frames, task);
    }
    if (stack->borrowed == 0)
      add_python_frames(image, rest, FALSE, frames);
    id = stack->borrowed;
  }
  wpl_stack_linker_set_start(decoder->linker, start_in_seconds(image));
  return wpl_stack_linker_link(decoder->linker, (const WplStackFrame *)(gconstpointer)frames->data,
                               frames->len);
}

WplId wpl_image_stack(WplImage *image, uint32_t id) {
  GHashTable *sites = image->conversion->stacks->sites;
  gpointer site = NULL;
  if (id != 0 && !g_hash_table_lookup_extended(sites, GUINT_TO_POINTER(id), NULL, &site)) {
    site = GUINT_TO_POINTER(link_stack(image, id));
    g_hash_table_insert(sites, GUINT_TO_POINTER(id), site);
  }
  return GPOINTER_TO_UINT(site);
}

static WplCubin *open_cubin(const WplConversion *conversion, const char *name) {
  g_autofree char *ending = g_strconcat("/", name, NULL);
  for (guint i = 0; i < conversion->cubins->len; i++)
    if (g_str_has_suffix(conversion->cubins->pdata[i], ending))
      return wpl_cubin_open(conversion->cubins->pdata[i]);
  return NULL;
}

WplId wpl_image_kernel_site(WplImage *image, uint32_t module, const char *symbol) {
  GHashTable *cubins = image->conversion->stacks->cubins;
  gpointer cubin = NULL;
  if (module != 0 && !g_hash_table_lookup_extended(cubins, GUINT_TO_POINTER(module), NULL, &cubin)) {
    cubin = open_cubin(image->conversion, wpl_image_text(image, module));
    g_hash_table_insert(cubins, GUINT_TO_POINTER(module), cubin);
  }
  return cubin != NULL ? wpl_link_kernel(image->writer, cubin, symbol) : 0;
}

static void read_record(gpointer data, WplImage *image, const WplSpoolRecord *record) {
  if (record->type == WPL_RECORD_UNREADABLE_MEMORY)
    wpl_writer_note(
        image->writer, "%s",
        _("Some stacks of CUDA calls or texts of NVTX payloads are missing, since the program ran "
          "under a filter of system calls and could not open a pipe."));
  if (record->type != WPL_RECORD_UNKNOWN_PYTHON)
    return;
  if (record->small == WPL_PYTHON_UNKNOWN_BUILD)
    wpl_writer_note(image->writer, "%s",
                    _("CUDA calls have no Python stacks, since the program runs a free-threaded or debugging "
                      "build of Python."));
  else
    wpl_writer_note(
        image->writer, "%s",
        _("CUDA calls have no Python stacks, since the program's Python is none of 3.9 to 3.14."));
}

static void finish(gpointer data, WplConversion *conversion) {
  WplStackDecoder *decoder = data;
  wpl_stack_linker_finish(decoder->linker);
  g_hash_table_remove_all(decoder->cubins);
}

const WplDecoder wpl_call_sites_decoder = {
    .family = WPL_FAMILY_CALL_SITES,
    .new_state = new_state,
    .record = read_record,
    .finish = finish,
    .free_state = free_state,
};
