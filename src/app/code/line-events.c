#include "app/code/line-events.h"

#include "session/lookup.h"

static gboolean has_lines(WplSession *session, const WplEvent *event, WplId *site) {
  *site = wpl_session_label(session, event->label)->site;
  return wpl_session_site(session, *site)->source != 0;
}

WplSiteFit wpl_site_of_event(WplSession *session, const WplEvent *event, WplId *site) {
  if (has_lines(session, event, site) || wpl_session_site(session, *site)->ptx != 0)
    return WPL_SITE_OWN;
  WplEvent inner = *event, outer;
  if (wpl_kind_is(wpl_session_label(session, event->label)->kind, WPL_KINDS_GPU)) {
    if (!wpl_session_call_of(session, event, &inner))
      return WPL_SITE_NONE;
    if (has_lines(session, &inner, site))
      return WPL_SITE_OF_CALL;
  }
  for (; wpl_session_enclosing(session, &inner, WPL_KINDS_SCOPES | WPL_KINDS_CALLS, &outer); inner = outer)
    if (has_lines(session, &outer, site))
      return WPL_SITE_OF_SCOPE;
  return WPL_SITE_NONE;
}

static gboolean touches(WplSession *session, WplId id, const WplSourceLines *lines, size_t count) {
  for (const WplSite *site; id != 0; id = site->origin) {
    site = wpl_session_site(session, id);
    for (size_t i = 0; i < count; i++)
      if (site->source != 0 && site->source == lines[i].source &&
          wpl_line_runs_touch(lines[i].runs, site->line, MAX(site->line, site->last_line)))
        return TRUE;
  }
  return FALSE;
}

static gboolean starts_on(const WplSite *site, const WplSourceLines *lines, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (site->source == lines[i].source && wpl_line_runs_touch(lines[i].runs, site->line, site->line))
      return TRUE;
  return FALSE;
}

#define NOT_HERE UINT64_MAX

/* Lower is nearer: a scope that starts on the lines, then kernels and calls, then scopes by their length. */
static uint64_t distance(WplSession *session, const WplLabel *label, const WplSourceLines *lines,
                         size_t count) {
  const WplSite *site = wpl_session_site(session, label->site);
  if (wpl_kind_is(label->kind, WPL_KINDS_SCOPES)) {
    if (!touches(session, label->site, lines, count))
      return NOT_HERE;
    return starts_on(site, lines, count) ? 0 : 2 + (uint64_t)MAX(site->line, site->last_line) - site->line;
  }
  for (WplId id = label->site; id != 0; id = wpl_session_site(session, id)->caller)
    if (touches(session, id, lines, count))
      return 1;
  return NOT_HERE;
}

WplLabelSet *wpl_labels_of_lines(WplSession *session, const WplSourceLines *lines, size_t count) {
  WplId n_labels = wpl_session_count(session, WPL_TABLE_LABELS);
  g_autofree uint64_t *distances = g_new(uint64_t, n_labels + 1);
  uint64_t least = NOT_HERE;
  for (WplId id = 1; id <= n_labels; id++) {
    distances[id] = distance(session, wpl_session_label(session, id), lines, count);
    least = MIN(least, distances[id]);
  }
  if (least == NOT_HERE)
    return NULL;
  WplLabelSet *labels = wpl_label_set_new(session);
  for (WplId id = 1; id <= n_labels; id++)
    if (distances[id] == least)
      wpl_label_set_add(labels, id);
  return labels;
}

static gboolean first_of(WplSession *session, const WplQuery *query, const WplEvent *after,
                         GCancellable *cancellable, WplEvent *event) {
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, query, cancellable);
  for (const WplEvent *found; (found = wpl_cursor_next(cursor)) != NULL;) {
    if (after == NULL || found->start > after->start) {
      *event = *found;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean wpl_next_event_of(WplSession *session, const WplLabelSet *labels, const WplFocus *focus,
                           const WplEvent *after, GCancellable *cancellable, WplEvent *event) {
  WplQuery query = {.range = focus->range, .labels = labels};
  if (after->lane != 0 && wpl_label_set_has(labels, after->label) && after->start >= focus->range.start) {
    WplQuery later = query;
    later.range.start = after->start;
    if (first_of(session, &later, after, cancellable, event))
      return TRUE;
  }
  WplQuery anywhere = {.range = wpl_session_extent(session), .labels = labels};
  return first_of(session, &query, NULL, cancellable, event) ||
         first_of(session, &anywhere, NULL, cancellable, event);
}

/* Functions hold the most time and say the least, so they count only where there is nothing else. */
WplId wpl_costliest_label(WplSession *session, const GArray *times) {
  WplId best = 0;
  double most = 0;
  for (guint i = 0; i < times->len; i++) {
    const WplLineTime *line = &g_array_index(times, WplLineTime, i);
    gboolean is_telling = wpl_kind_is(wpl_session_label(session, line->label)->kind,
                                      WPL_KINDS(WPL_KIND_KERNEL) | WPL_KINDS(WPL_KIND_LOOP));
    double weight = (double)wpl_line_time(line) * (is_telling ? 1 : 1e-12);
    if (weight > most) {
      most = weight;
      best = line->label;
    }
  }
  return best;
}
