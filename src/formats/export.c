#include "formats/export.h"

#include "base/draft.h"
#include "formats/chrome/write.h"
#include "formats/copy.h"
#include "formats/folder.h"
#include "formats/html/page.h"
#include "formats/private-matter.h"
#include "formats/sql/query.h"
#include "formats/sql/tables.h"

#include <glib/gi18n.h>

const char *wpl_export_picture_private_matter(void) {
  return _("The picture shows the names of functions, kernels, threads and hosts.");
}

static gboolean write_draft(const WplContents *contents, const WplExport *request, const WplDraft *draft,
                            const WplProgress *progress, GError **error) {
  WplSession *session = wpl_contents_session(contents);
  switch (request->format) {
  case WPL_EXPORT_HTML: return wpl_write_html(session, request, draft->stream, progress, error);
  case WPL_EXPORT_CHROME: return wpl_write_chrome(contents, draft->stream, progress, error);
  case WPL_EXPORT_SQLITE: return wpl_sql_save(contents, draft, progress, error);
  default:
    return wpl_sql_query(session, &request->focus, "SELECT * FROM events", WPL_ROWS_CSV, draft->stream,
                         progress, error);
  }
}

static void restrict_to_all(WplDraft *draft, GPtrArray *inputs) {
  for (guint i = 0; i < inputs->len; i++)
    wpl_draft_restrict_to(draft, inputs->pdata[i]);
}

static gboolean write_file(const WplContents *contents, const WplExport *request, GPtrArray *inputs,
                           const char *output, const WplProgress *progress, GError **error) {
  if (request->format == WPL_EXPORT_SESSION) {
    g_autoptr(WplWriter) writer = wpl_writer_new(output, WPL_WRITER_DEFAULT, error);
    if (writer == NULL)
      return FALSE;
    wpl_writer_set_analysis(writer, wpl_analyse_runs);
    restrict_to_all(wpl_writer_draft(writer), inputs);
    return wpl_copy_contents(contents, writer, progress, error) && wpl_writer_finish(writer, progress, error);
  }
  g_autoptr(WplDraft) draft = wpl_draft_new(output, error);
  if (draft == NULL)
    return FALSE;
  restrict_to_all(draft, inputs);
  return write_draft(contents, request, draft, progress, error) && wpl_draft_commit(draft, error);
}

static WplContentsFlags flags_for(const WplExport *request) {
  if (!wpl_export_format_is_complete(request->format))
    return request->format == WPL_EXPORT_HTML ? WPL_WITH_USED_SOURCES : 0; /* it quotes a few lines */
  return (request->with_sources ? WPL_WITH_ALL_SOURCES : 0) | (request->with_command ? WPL_WITH_COMMAND : 0) |
         (request->format == WPL_EXPORT_SESSION ? WPL_WITH_USED_SOURCES : 0);
}

gboolean wpl_export(WplSession *session, const WplExport *request, const char *output,
                    const WplProgress *progress, GError **error) {
  const char *input = request->input != NULL ? request->input : wpl_session_path(session);
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
  if (g_file_test(input, G_FILE_TEST_IS_REGULAR))
    g_ptr_array_add(inputs, g_strdup(input));
  else if (g_file_test(input, G_FILE_TEST_IS_DIR) && !wpl_list_traces(input, inputs, error))
    return FALSE;
  for (guint i = 0; i < inputs->len; i++)
    if (!wpl_check_output(output, (const char *[]){inputs->pdata[i], NULL}, error))
      return FALSE;
  /* The report's timeline names the rows of the whole session. */
  WplFocus focus = request->format == WPL_EXPORT_HTML ? wpl_focus_of_session(session) : request->focus;
  g_autoptr(WplContents) contents = wpl_contents_new(session, &focus, flags_for(request), progress, error);
  if (contents == NULL || !write_file(contents, request, inputs, output, progress, error))
    return FALSE;
  if (request->private_matter != NULL)
    *request->private_matter = wpl_describe_private_matter(contents, request->format);
  return TRUE;
}
