#include "formats/export.h"

#include "base/draft.h"
#include "formats/chrome/write.h"
#include "formats/copy.h"
#include "formats/html/page.h"
#include "formats/sql/query.h"
#include "formats/sql/tables.h"

#include <glib/gi18n.h>

static const struct {
  const char *key, *suffix, *title;
} formats[WPL_N_EXPORT_FORMATS] = {
    [WPL_EXPORT_HTML] = {"html", ".html", N_("HTML report")},
    [WPL_EXPORT_CHROME] = {"chrome", ".json", N_("Chrome JSON, for Perfetto")},
    [WPL_EXPORT_SQLITE] = {"sqlite", ".sqlite", N_("SQLite tables")},
    [WPL_EXPORT_CSV] = {"csv", ".csv", N_("CSV, one row an event")},
    [WPL_EXPORT_SESSION] = {"session", ".warpline", N_("Warpline session")},
};

const char *wpl_export_format_key(WplExportFormat format) {
  return formats[format].key;
}

const char *wpl_export_format_title(WplExportFormat format) {
  return _(formats[format].title);
}

const char *wpl_export_format_suffix(WplExportFormat format) {
  return formats[format].suffix;
}

static gboolean write_draft(WplSession *session, const WplExport *request, const WplDraft *draft,
                            const WplProgress *progress, GError **error) {
  switch (request->format) {
  case WPL_EXPORT_HTML: return wpl_write_html(session, request, draft->stream, progress, error);
  case WPL_EXPORT_CHROME: return wpl_write_chrome(session, &request->focus, draft->stream, progress, error);
  case WPL_EXPORT_SQLITE: return wpl_sql_save(session, &request->focus, draft, progress, error);
  default:
    return wpl_sql_query(session, &request->focus, "SELECT * FROM events", WPL_ROWS_CSV, draft->stream,
                         progress, error);
  }
}

gboolean wpl_export(WplSession *session, const WplExport *request, const char *output,
                    const WplProgress *progress, GError **error) {
  const char *inputs[] = {wpl_session_path(session), request->input, NULL};
  if (!wpl_check_output(output, inputs, error))
    return FALSE;
  if (request->format == WPL_EXPORT_SESSION) {
    g_autoptr(WplWriter) writer = wpl_writer_new(output, WPL_WRITER_DEFAULT, error);
    return writer != NULL && wpl_copy_part(session, &request->focus, writer, progress, error) &&
           wpl_writer_finish(writer, progress, error);
  }
  g_autoptr(WplDraft) draft = wpl_draft_new(output, error);
  return draft != NULL && write_draft(session, request, draft, progress, error) &&
         wpl_draft_commit(draft, error);
}
