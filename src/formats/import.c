#include "formats/import.h"

#include "analysis/runs.h"
#include "base/error.h"
#include "base/temporary-folder.h"
#include "code/links.h"
#include "code/loop-notes.h"
#include "formats/chrome/packages.h"
#include "formats/convert.h"
#include "formats/folder.h"
#include "formats/merge.h"
#include "formats/repeats.h"

#include <glib/gi18n.h>

#define MOST_NAMED_FILES 10
#define MOST_KEPT_OPEN 8

static gboolean finish(WplWriter *writer, const char *const *source_dirs, const WplProgress *progress,
                       GError **error) {
  wpl_writer_set_analysis(writer, wpl_analyse_runs);
  if (!wpl_writer_index(writer, progress, error))
    return FALSE;
  if (source_dirs != NULL) {
    wpl_packages_judge_by_sources(writer, source_dirs);
    wpl_link_sources(writer,
                     &(WplLinkOptions){.source_dirs = source_dirs, .store_text = TRUE, .untrusted = TRUE});
    if (!wpl_add_loop_notes(writer, NULL, progress, error))
      return FALSE;
  }
  return wpl_writer_finish(writer, progress, error);
}

static gboolean convert(const char *path, const char *const *source_dirs, const char *output,
                        const WplProgress *progress, GError **error) {
  g_autoptr(WplWriter) writer = wpl_writer_new(output, WPL_WRITER_DEFAULT, error);
  if (writer == NULL || !wpl_convert_trace(path, writer, progress, error))
    return FALSE;
  wpl_draft_restrict_to(wpl_writer_draft(writer), path);
  if (finish(writer, source_dirs, progress, error))
    return TRUE;
  wpl_name_file_in_error(error, path);
  return FALSE;
}

static WplSession *open_file(const char *path, const WplProgress *progress, GError **error) {
  WplFileSort sort;
  if (!wpl_inspect_file(path, &sort, error))
    return NULL;
  if (sort == WPL_FILE_SESSION)
    return wpl_session_open_with_progress(path, progress, error);
  g_autoptr(WplTemporaryFolder) folder = wpl_temporary_folder_new(error);
  if (folder == NULL)
    return NULL;
  g_autofree char *session = g_build_filename(folder, "imported.warpline", NULL);
  return convert(path, NULL, session, progress, error) ? wpl_session_open(session, error) : NULL;
}

/* Merging. Only a few inputs are open at a time, so that any number of them can be merged. */

typedef struct {
  WplWriter *writer;
  WplMerge *merge;
  GPtrArray *without_clock; /* the paths to come back to, when the start is known */
  const char *output;
  guint n_merged, n_passed_over, n_repeated, n_overlapping;
  const WplProgress *progress;
} Merging;

static gboolean merge_session(Merging *merging, WplSession *session, const char *path, GError **error) {
  wpl_draft_restrict_to(wpl_writer_draft(merging->writer), path);
  merging->n_merged++;
  if (wpl_session_info(session)->epoch_ns > 0)
    return wpl_merge_add(merging->merge, session, merging->progress, error);
  g_ptr_array_add(merging->without_clock, g_strdup(path));
  return TRUE;
}

typedef struct {
  char *path;
  const char *folder;  /* in which it was found; NULL if the user has named it */
  WplHolding *holding; /* if Warpline wrote the file */
  WplSession *session; /* if it was left open */
  gboolean is_left_out, is_no_trace;
} File;

static void file_free(File *file) {
  g_clear_pointer(&file->holding, wpl_holding_free);
  g_clear_pointer(&file->session, wpl_session_unref);
  g_free(file->path);
  g_free(file);
}

/* Adds the files that Warpline wrote to `own` as well. What cannot be opened is reported when its turn comes
 * to be merged. */
static void survey(const GPtrArray *files, GPtrArray *own, const WplProgress *progress) {
  for (guint i = 0; i < files->len; i++) {
    File *file = files->pdata[i];
    WplFileSort sort;
    if (!wpl_inspect_file(file->path, &sort, NULL) || sort == WPL_FILE_TRACE)
      continue;
    g_autoptr(WplSession) session = open_file(file->path, progress, NULL);
    if (session == NULL)
      continue;
    file->holding = wpl_holding_new(session, file->path, sort == WPL_FILE_SESSION);
    file->session = own->len < MOST_KEPT_OPEN ? g_steal_pointer(&session) : NULL;
    g_ptr_array_add(own, file);
  }
}

static int holders_first(gconstpointer left, gconstpointer right) {
  return wpl_holding_compare((*(File *const *)left)->holding, (*(File *const *)right)->holding);
}

/* Says so too. Whoever names two equal files means both. */
static gboolean is_held(Merging *merging, const WplRepeats *repeats, const File *file,
                        const WplHolding *holding) {
  WplRepeat repeat = wpl_repeats_find(repeats, holding);
  if (repeat.holder == NULL || (file->folder == NULL && wpl_holding_is_equal(repeat.holder, holding)))
    return FALSE;
  g_autofree char *name = g_filename_display_basename(holding->path);
  g_autofree char *holder = g_filename_display_basename(repeat.holder->path);
  if (!repeat.is_all && merging->n_overlapping++ < MOST_NAMED_FILES)
    wpl_writer_warn(
        merging->writer,
        _("%s was left out, since it holds some of the same work as %s and cannot be joined to it."), name,
        holder);
  else if (repeat.is_all && merging->n_repeated++ < MOST_NAMED_FILES)
    wpl_writer_note(merging->writer, _("%s was left out, since %s holds its GPU work already."), name,
                    holder);
  return TRUE;
}

static gboolean is_range(const File *file) {
  return file->holding != NULL && file->holding->n_whole == 0;
}

static void leave_out_if_held(Merging *merging, WplRepeats *repeats, File *file) {
  file->is_left_out = is_held(merging, repeats, file, file->holding);
  if (!file->is_left_out)
    wpl_repeats_add(repeats, file->holding);
}

/* Other profilers' traces never hold each other, so they join `repeats` only when all have been merged. */
static gboolean merge_file(Merging *merging, const WplRepeats *repeats, File *file, GPtrArray *traces,
                           GError **error) {
  const char *const inputs[] = {file->path, NULL};
  if (file->is_left_out)
    return wpl_check_output(merging->output, inputs, error);
  g_autoptr(GError) fault = NULL;
  g_autoptr(WplSession) session =
      g_steal_pointer(&file->session) ?: open_file(file->path, merging->progress, &fault);
  file->is_no_trace = file->folder != NULL && g_error_matches(fault, WPL_ERROR, WPL_ERROR_UNKNOWN_FORMAT);
  if (file->is_no_trace) {
    g_autofree char *name = g_filename_display_basename(file->path);
    if (merging->n_passed_over++ < MOST_NAMED_FILES)
      wpl_writer_note(merging->writer, _("%s in the folder is no trace, and was left out."), name);
    return TRUE;
  }
  if (session == NULL) {
    g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
  }
  if (!wpl_check_output(merging->output, inputs, error))
    return FALSE;
  if (file->holding == NULL) {
    g_autoptr(WplHolding) holding = wpl_holding_new(session, file->path, FALSE);
    if (is_held(merging, repeats, file, holding))
      return TRUE;
    g_ptr_array_add(traces, g_steal_pointer(&holding));
  }
  return merge_session(merging, session, file->path, error);
}

static int by_time(gconstpointer left, gconstpointer right) {
  return wpl_piece_compare(&(*(File *const *)left)->holding->piece, &(*(File *const *)right)->holding->piece);
}

static gboolean merge_family(Merging *merging, GPtrArray *files, GError **error) {
  g_ptr_array_sort(files, by_time);
  g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(WplPiece));
  for (guint i = 0; i < files->len; i++)
    g_array_append_val(pieces, ((File *)files->pdata[i])->holding->piece);
  g_autoptr(WplSeams) seams = wpl_seams_new(pieces);
  for (guint i = 0; i < files->len; i++) {
    File *file = files->pdata[i];
    g_autoptr(WplSession) session =
        g_steal_pointer(&file->session) ?: open_file(file->path, merging->progress, error);
    if (session == NULL || !wpl_check_output(merging->output, (const char *[]){file->path, NULL}, error) ||
        !wpl_merge_add_piece(merging->merge, session, seams, merging->progress, error))
      return FALSE;
    wpl_draft_restrict_to(wpl_writer_draft(merging->writer), file->path);
    merging->n_merged++;
  }
  wpl_merge_finish_pieces(merging->merge, seams);
  return TRUE;
}

static gboolean is_piece(const File *file) {
  return is_range(file) && file->holding->family != 0 && !file->is_left_out;
}

/* Each family where its first file stands. */
static gboolean merge_pieces(Merging *merging, const GPtrArray *files, GError **error) {
  g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) by_number = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint i = 0; i < files->len; i++) {
    File *file = files->pdata[i];
    if (!is_piece(file))
      continue;
    GPtrArray *family = g_hash_table_lookup(by_number, &file->holding->family);
    if (family == NULL) {
      g_hash_table_insert(by_number, &file->holding->family, family = g_ptr_array_new());
      g_ptr_array_add(families, family);
    }
    g_ptr_array_add(family, file);
  }
  for (guint i = 0; i < families->len; i++)
    if (!merge_family(merging, families->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* A trace is converted only once, so what it holds is known late. Exported ranges therefore come last. */
static gboolean merge_files(Merging *merging, const GPtrArray *files, GError **error) {
  g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)wpl_holding_free);
  g_autoptr(GPtrArray) own = g_ptr_array_new();
  g_autoptr(WplRepeats) repeats = wpl_repeats_new();
  survey(files, own, merging->progress);
  g_ptr_array_sort(own, holders_first);
  guint next = 0;
  for (; next < own->len && !is_range(own->pdata[next]); next++)
    leave_out_if_held(merging, repeats, own->pdata[next]);
  for (guint i = 0; i < files->len; i++)
    if (!is_range(files->pdata[i]) && !merge_file(merging, repeats, files->pdata[i], traces, error))
      return FALSE;
  for (guint i = 0; i < traces->len; i++)
    wpl_repeats_add(repeats, traces->pdata[i]);
  for (; next < own->len; next++)
    leave_out_if_held(merging, repeats, own->pdata[next]);
  for (guint i = 0; i < files->len; i++)
    if (is_range(files->pdata[i]) && !is_piece(files->pdata[i]) &&
        !merge_file(merging, repeats, files->pdata[i], traces, error))
      return FALSE;
  return merge_pieces(merging, files, error);
}

static gboolean list_files(const char *path, GPtrArray *files, GError **error) {
  g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
  const char *folder = g_file_test(path, G_FILE_TEST_IS_DIR) ? path : NULL;
  if (folder == NULL)
    g_ptr_array_add(found, g_strdup(path));
  else if (!wpl_list_traces(folder, found, error))
    return FALSE;
  for (guint i = 0; i < found->len; i++)
    g_ptr_array_add(files, g_memdup2(&(File){g_strdup(found->pdata[i]), folder}, sizeof(File)));
  return TRUE;
}

static gboolean check_holds_trace(const char *folder, const GPtrArray *files, GError **error) {
  for (guint i = 0; i < files->len; i++) {
    const File *file = files->pdata[i];
    if (file->folder == folder && !file->is_no_trace)
      return TRUE;
  }
  g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
              _("The folder %s holds no session or trace. Their names end in .warpline, .json, .json.gz, "
                ".sqlite, .nsys-rep, .nvprof or .nvvp."),
              folder);
  return FALSE;
}

static gboolean merge_paths(Merging *merging, const char *const *paths, GError **error) {
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)file_free);
  for (const char *const *path = paths; *path != NULL; path++)
    if (!list_files(*path, files, error))
      return FALSE;
  if (!merge_files(merging, files, error))
    return FALSE;
  for (const char *const *path = paths; *path != NULL; path++)
    if (g_file_test(*path, G_FILE_TEST_IS_DIR) && !check_holds_trace(*path, files, error))
      return FALSE;
  return TRUE;
}

static gboolean merge(const char *const *paths, WplWriter *writer, const WplProgress *progress,
                      GError **error) {
  g_autoptr(WplMerge) merge = wpl_merge_new(writer);
  g_autoptr(GPtrArray) without_clock = g_ptr_array_new_with_free_func(g_free);
  Merging merging = {writer, merge, without_clock, wpl_writer_draft(writer)->target, .progress = progress};
  if (!merge_paths(&merging, paths, error))
    return FALSE;
  for (guint i = 0; i < without_clock->len; i++) {
    g_autoptr(WplSession) session = open_file(without_clock->pdata[i], progress, error);
    if (session == NULL || !wpl_merge_add(merge, session, progress, error))
      return FALSE;
    if (merging.n_merged > 1)
      wpl_writer_warn(writer, _("%s has no wall-clock time, so it was placed at the start."),
                      wpl_session_info(session)->title);
  }
  wpl_merge_finish(merge);
  if (paths[1] == NULL && merging.n_merged > 1) {
    g_autofree char *absolute = g_canonicalize_filename(paths[0], NULL);
    g_autofree char *name = g_filename_display_basename(absolute);
    wpl_writer_info(writer)->title = wpl_writer_text(writer, name);
  }
  return TRUE;
}

gboolean wpl_import(const char *const *paths, const char *const *source_dirs, const char *output,
                    const WplProgress *progress, GError **error) {
  WplFileSort sort = WPL_FILE_SESSION;
  for (const char *const *path = paths; *path != NULL; path++)
    if (!g_file_test(*path, G_FILE_TEST_IS_DIR) && !wpl_inspect_file(*path, &sort, error))
      return FALSE;
  if (!wpl_check_output(output, paths, error))
    return FALSE;
  if (paths[1] == NULL && sort != WPL_FILE_SESSION)
    return convert(paths[0], source_dirs, output, progress, error);
  g_autoptr(WplWriter) writer = wpl_writer_new(output, WPL_WRITER_DEFAULT, error);
  return writer != NULL && merge(paths, writer, progress, error) &&
         finish(writer, source_dirs, progress, error);
}

WplSession *wpl_open(const char *path, const WplProgress *progress, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    return open_file(path, progress, error);
  g_autoptr(WplTemporaryFolder) folder = wpl_temporary_folder_new(error);
  if (folder == NULL)
    return NULL;
  g_autofree char *session = g_build_filename(folder, "merged.warpline", NULL);
  return wpl_import((const char *[]){path, NULL}, NULL, session, progress, error)
             ? wpl_session_open(session, error)
             : NULL;
}
