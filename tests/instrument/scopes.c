#include "scopes.h"

#include "session/cursor.h"

const char *wpl_test_program(const char *name) {
  return g_test_get_filename(G_TEST_DIST, "instrument", "programs", name, NULL);
}

WplSession *wpl_record_program(const char *program) {
  const char *path = wpl_scratch_path("recorded.warpline");
  g_auto(WplOutcome) outcome = wpl_run("warpline", "record", "-o", path, "--", program);
  g_autoptr(GError) error = NULL;
  WplSession *session = wpl_session_open(path, &error);
  if (session == NULL)
    g_error("%s: %s", error->message, outcome.err);
  return session;
}

WplScopeTotal wpl_scope_total(WplSession *session, const char *name) {
  WplScopeTotal total = {.site = wpl_session_site(session, 0)};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){WPL_ALL_TIME}, NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;) {
    const WplLabel *label = wpl_session_label(session, event->label);
    if (!g_str_equal(label->name, name))
      continue;
    gboolean is_folded = (label->flags & WPL_LABEL_FOLDED) != 0, is_loop = label->kind == WPL_KIND_LOOP;
    /* A busy machine holds a folded function up for long enough to be seen in the samples. */
    gboolean is_measured = !is_folded && (label->flags & WPL_LABEL_INFERRED) == 0;
    total.events += is_measured;
    total.calls += is_folded && !is_loop ? event->value : is_measured;
    total.iterations += is_loop ? event->value : 0;
    total.longest = MAX(total.longest, wpl_event_duration(event));
    total.flags |= label->flags;
    total.site = wpl_session_site(session, label->site);
  }
  return total;
}
