#include "record/code-links.h"

#include "code/edits.h"
#include "code/links.h"
#include "code/loop-notes.h"
#include "code/source-paths.h"
#include "record/stacks/decode.h"

#include <glib/gi18n.h>

/* Triton compiles again when a kernel's text or place changes, and keeps its cubin through other changes. */
static void check_edits(WplEdits *edits, WplCubin *cubin) {
  for (const WplCompiledFile *file = wpl_cubin_files(cubin); file->path != NULL; file++)
    if (!wpl_path_is_library(file->path) && !g_str_has_suffix(file->path, ".py"))
      wpl_edits_check(edits, file->path, file->modified_at, file->size);
}

static gboolean link_kernels(WplConversion *conversion, const WplProgress *progress, GError **error) {
  g_autoptr(WplKernelLinker) linker =
      wpl_kernel_linker_new(conversion->writer, !conversion->options->no_sources);
  g_autoptr(WplEdits) edits = wpl_edits_new();
  for (guint i = 0; i < conversion->cubins->len; i++) {
    if (!wpl_progress_step(progress, _("Reading line tables"), (double)i / conversion->cubins->len, error))
      return FALSE;
    g_autoptr(WplCubin) cubin = wpl_cubin_open(conversion->cubins->pdata[i]);
    if (cubin != NULL) {
      wpl_kernel_linker_add_cubin(linker, cubin);
      check_edits(edits, cubin);
    }
  }
  wpl_edits_warn(edits, conversion->writer);
  if (conversion->spool->is_foreign)
    return TRUE;
  WplStackLinker *stacks = wpl_conversion_stack_linker(conversion);
  for (guint i = 0; i < conversion->executables->len; i++)
    if (!wpl_stack_linker_is_replaced(stacks, conversion->executables->pdata[i]))
      wpl_kernel_linker_add_program(linker, conversion->executables->pdata[i]);
  g_autoptr(GPtrArray) modules = wpl_stack_linker_modules(stacks);
  for (guint i = 0; i < modules->len; i++)
    wpl_kernel_linker_add_host_code(linker, modules->pdata[i]);
  return TRUE;
}

gboolean wpl_link_code(WplConversion *conversion, const WplProgress *progress, GError **error) {
  if (!link_kernels(conversion, progress, error) ||
      !wpl_progress_step(progress, _("Reading sources"), -1, error))
    return FALSE;
  gboolean is_foreign = conversion->spool->is_foreign;
  const WplLinkOptions options = {
      .directory = conversion->options->directory,
      .source_dirs = is_foreign ? NULL : conversion->options->source_dirs,
      .store_text = !conversion->options->no_sources,
      .untrusted = is_foreign,
  };
  wpl_link_sources(conversion->writer, &options);
  if (is_foreign)
    wpl_writer_note(conversion->writer, _("The spool was a copy or another user's, so the sources that it "
                                          "names were not read."));
  return is_foreign || conversion->options->no_loop_notes ||
         wpl_add_loop_notes(conversion->writer, options.directory, progress, error);
}
