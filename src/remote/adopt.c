#include "remote/adopt.h"

#include "analysis/runs.h"
#include "base/draft.h"
#include "code/edits.h"
#include "code/links.h"
#include "code/loop-notes.h"
#include "formats/copy.h"
#include "record/sampler/late-loops.h"
#include "record/sampler/source-loops.h"
#include "record/write.h"

static void name_sources_as_here(WplWriter *writer, const char *mirror, gboolean holds_text) {
  for (WplId id = 1; id <= wpl_writer_count(writer, WPL_TABLE_SOURCES); id++) {
    WplSource source = *(const WplSource *)wpl_writer_get(writer, WPL_TABLE_SOURCES, id);
    if (source.path != NULL && g_str_has_prefix(source.path, mirror)) {
      source.path += strlen(mirror);
      wpl_writer_set(writer, WPL_TABLE_SOURCES, id, &source);
      if (holds_text)
        wpl_draft_restrict_to(wpl_writer_draft(writer), source.path);
    }
  }
}

/* The other machine has checked the sources that it could read. */
static void check_edits(WplWriter *writer, const WplRecordOptions *options, const WplDeployment *deployment) {
  g_autoptr(WplCodeFiles) files = wpl_code_files_new(options->directory, options->source_dirs, FALSE);
  g_autoptr(WplEdits) edits = wpl_edits_new();
  g_autofree gboolean *is_checked = g_new0(gboolean, wpl_writer_count(writer, WPL_TABLE_SOURCES) + 1);
  for (WplId id = 1; deployment->program != NULL && id <= wpl_writer_count(writer, WPL_TABLE_SITES); id++) {
    const WplSite *site = wpl_writer_get(writer, WPL_TABLE_SITES, id);
    WplSource source = *(const WplSource *)wpl_writer_get(writer, WPL_TABLE_SOURCES, site->source);
    if (is_checked[site->source] || !wpl_source_is_unread(&source) ||
        g_strcmp0(site->module, deployment->program) != 0)
      continue;
    is_checked[site->source] = TRUE;
    source.path = wpl_code_files_find(files, source.path)->path;
    wpl_writer_set(writer, WPL_TABLE_SOURCES, site->source, &source);
    wpl_edits_check(edits, source.path, deployment->built_at, 0);
  }
  wpl_edits_warn(edits, writer);
}

static gboolean keeps_event(const WplRecord *record, gpointer late) {
  return late == NULL || wpl_late_loops_keeps(late, record);
}

static gboolean copy(WplSession *session, const WplRecordOptions *options, WplWriter *writer,
                     const WplProgress *progress, GError **error) {
  WplFocus whole = wpl_focus_of_session(session);
  g_autoptr(WplContents) contents = wpl_contents_new(session, &whole, WPL_WITH_EVERYTHING, progress, error);
  if (contents == NULL)
    return FALSE;
  g_autoptr(WplLateLoops) late = wpl_late_loops_new(session, writer, options);
  wpl_copy_info(contents, writer);
  WplCopyOptions copying = {WPL_COPY_ORIGIN, .user_data = late, .keeps_event = keeps_event};
  if (!wpl_copy_rows_and_events(contents, writer, &copying, progress, error) ||
      !wpl_session_check(session, error))
    return FALSE;
  if (late != NULL)
    wpl_late_loops_infer(late, wpl_progress_cancellable(progress));
  return TRUE;
}

gboolean wpl_adopt_session(WplSession *session, const WplRecordOptions *options,
                           const WplDeployment *deployment, WplWriter *writer, const WplProgress *progress,
                           GError **error) {
  g_autofree char *directory = g_canonicalize_filename(options->directory, NULL);
  if (!copy(session, options, writer, progress, error))
    return FALSE;
  wpl_store_command(writer, options);
  wpl_writer_set_analysis(writer, wpl_analyse_runs);
  if (!wpl_writer_index(writer, progress, error))
    return FALSE;

  check_edits(writer, options, deployment);
  name_sources_as_here(writer, deployment->mirror, !options->no_sources);
  wpl_link_sources(writer, &(WplLinkOptions){directory, options->source_dirs, !options->no_sources});
  return wpl_add_loop_notes(writer, directory, progress, error) && wpl_writer_finish(writer, progress, error);
}
