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
  gboolean is_in_folder; /* else the user has named each file */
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
  const char *path;
  WplHolding *holding; /* if Warpline wrote the file */
  WplSession *session; /* if it was left open */
  gboolean is_left_out;
} File;

static void file_free(File *file) {
  g_clear_pointer(&file->holding, wpl_holding_free);
  g_clear_pointer(&file->session, wpl_session_unref);
  g_free(file);
}

/* Adds the files that Warpline wrote to `own` as well. What cannot be opened is reported when its turn comes
 * to be merged. */
static void survey(const GPtrArray *paths, GPtrArray *files, GPtrArray *own, const WplProgress *progress) {
  for (guint i = 0; i < paths->len; i++) {
    File *file = g_memdup2(&(File){paths->pdata[i]}, sizeof(File));
    g_ptr_array_add(files, file);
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
static gboolean is_held(Merging *merging, const WplRepeats *repeats, const WplHolding *holding) {
  WplRepeat repeat = wpl_repeats_find(repeats, holding);
  if (repeat.holder == NULL || (!merging->is_in_folder && repeat.holder->digest == holding->digest))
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
  file->is_left_out = is_held(merging, repeats, file->holding);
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
  if (merging->is_in_folder && g_error_matches(fault, WPL_ERROR, WPL_ERROR_UNKNOWN_FORMAT)) {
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
    if (is_held(merging, repeats, holding))
      return TRUE;
    g_ptr_array_add(traces, g_steal_pointer(&holding));
  }
  return merge_session(merging, session, file->path, error);
}

static int by_family_and_time(gconstpointer left, gconstpointer right) {
  const WplHolding *one = (*(File *const *)left)->holding, *other = (*(File *const *)right)->holding;
  return WPL_COMPARE(one->family, other->family) ?: wpl_piece_compare(&one->piece, &other->piece);
}

static gboolean merge_family(Merging *merging, File *const *files, guint count, GError **error) {
  g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(WplPiece));
  for (guint i = 0; i < count; i++)
    g_array_append_val(pieces, files[i]->holding->piece);
  g_autoptr(WplSeams) seams = wpl_seams_new(pieces);
  for (guint i = 0; i < count; i++) {
    const char *path = files[i]->path;
    g_autoptr(WplSession) session =
        g_steal_pointer(&files[i]->session) ?: open_file(path, merging->progress, error);
    if (session == NULL || !wpl_check_output(merging->output, (const char *[]){path, NULL}, error) ||
        !wpl_merge_add_piece(merging->merge, session, seams, merging->progress, error))
      return FALSE;
    wpl_draft_restrict_to(wpl_writer_draft(merging->writer), path);
    merging->n_merged++;
  }
  wpl_merge_finish_pieces(merging->merge, seams);
  return TRUE;
}

static gboolean merge_pieces(Merging *merging, GPtrArray *pieces, GError **error) {
  g_ptr_array_sort(pieces, by_family_and_time);
  File *const *files = (File *const *)pieces->pdata;
  for (guint first = 0, end = 0; first < pieces->len; first = end) {
    while (end < pieces->len && files[end]->holding->family == files[first]->holding->family)
      end++;
    if (!merge_family(merging, files + first, end - first, error))
      return FALSE;
  }
  return TRUE;
}

/* A trace is converted only once, so what it holds is known late. Exported ranges therefore come last. */
static gboolean merge_files(Merging *merging, const GPtrArray *paths, GError **error) {
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)file_free);
  g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)wpl_holding_free);
  g_autoptr(GPtrArray) own = g_ptr_array_new();
  g_autoptr(WplRepeats) repeats = wpl_repeats_new();
  survey(paths, files, own, merging->progress);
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
  g_autoptr(GPtrArray) pieces = g_ptr_array_new();
  for (guint i = 0; i < files->len; i++) {
    File *file = files->pdata[i];
    if (is_range(file) && file->holding->family != 0 && !file->is_left_out)
      g_ptr_array_add(pieces, file);
    else if (is_range(file) && !merge_file(merging, repeats, file, traces, error))
      return FALSE;
  }
  return merge_pieces(merging, pieces, error);
}

static gboolean merge_folder(Merging *merging, const char *folder, GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  guint n_before = merging->n_merged;
  if (!wpl_list_traces(folder, paths, error) || !merge_files(merging, paths, error))
    return FALSE;
  if (merging->n_merged == n_before)
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                _("The folder %s holds no session or trace. Their names end in .warpline, .json, .json.gz, "
                  ".sqlite, .nsys-rep, .nvprof or .nvvp."),
                folder);
  return merging->n_merged > n_before;
}

static gboolean merge_paths(Merging *merging, const char *const *paths, GError **error) {
  g_autoptr(GPtrArray) files = g_ptr_array_new(), folders = g_ptr_array_new();
  for (const char *const *path = paths; *path != NULL; path++)
    g_ptr_array_add(g_file_test(*path, G_FILE_TEST_IS_DIR) ? folders : files, (gpointer)*path);
  if (!merge_files(merging, files, error))
    return FALSE;
  merging->is_in_folder = TRUE;
  for (guint i = 0; i < folders->len; i++)
    if (!merge_folder(merging, folders->pdata[i], error))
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
