#include "app/timeline/selector.h"

#include "app/timeline/neighbours.h"
#include "base/job.h"
#include "base/units.h"
#include "scene/titles.h"
#include "session/lookup.h"

#include <glib/gi18n.h>

#define LEAST_GAP_SHARE 0.1 /* of the view, for a gap to stand out */

#define MOST_WAITING_REQUESTS 16 /* a held key must not run on after it is let go */

struct WplSelector {
  GtkWidget *widget;
  WplModel *model;
  const WplScene *scene;
  WplRowView *rows;
  WplNavigation *navigation;
  WplHover *hover;

  WplOutlinedEvent selected;
  GQueue requests;
  WplJob search_job, launch_job;
};

typedef struct {
  WplSelectAction action;
  WplSpot spot;
} Request;

typedef struct {
  WplSession *session;
  Request request;
  int64_t view_start;
  WplEvent from, found;
  WplQuery among; /* holds a reference to its labels */
} Search;

static void search_work(gpointer data, const WplProgress *progress) {
  Search *search = data;
  WplSession *session = search->session;
  const WplSpot *spot = &search->request.spot;
  WplEvent event = search->from;
  gboolean found = FALSE;
  switch (search->request.action) {
  case WPL_SELECT_AT:
    found = spot->lane != 0 && wpl_session_event_at(session, spot->lane, spot->time, spot->tolerance, &event);
    break;
  case WPL_SELECT_NEAREST:
    found = spot->lane != 0 && wpl_find_nearest(session, spot->lane, spot->time, &event);
    break;
  case WPL_SELECT_PREVIOUS:
  case WPL_SELECT_NEXT:
    found = wpl_find_neighbour(session, &search->from, &search->among, progress->cancellable, &event);
    break;
  case WPL_SELECT_CALLER: found = wpl_find_caller(session, &search->from, &event); break;
  case WPL_SELECT_CALLEE:
    found = wpl_find_callee(session, &search->from, search->view_start, progress->cancellable, &event);
    break;
  case WPL_SELECT_FIT: found = event.lane != 0; break;
  }
  if (found && event.label != 0) /* a counter's interval is no event */
    search->found = event;
}

static void search_free(gpointer data) {
  Search *search = data;
  if (search->among.labels != NULL)
    wpl_label_set_unref((WplLabelSet *)search->among.labels);
  wpl_session_unref(search->session);
  g_free(search);
}

/* Going from one event to another keeps the zoom. */
static void follow(WplSelector *self, const WplEvent *event) {
  wpl_hover_hide(self->hover);
  if (wpl_layout_place_event(wpl_row_view_layout(self->rows), event).row == NULL)
    wpl_row_view_unfold_lane(self->rows, event->lane);
  wpl_row_view_scroll_to_event(self->rows, event);
  WplView view = wpl_view_panned_to(wpl_navigation_target(self->navigation), wpl_event_range(event));
  wpl_navigation_move(self->navigation, view, WPL_MOVE_NUDGE);
}

static void start_search(WplSelector *self);

static void search_done(gpointer owner, gpointer data) {
  WplSelector *self = owner;
  const Search *search = data;
  const WplEvent *found = search->found.lane != 0 ? &search->found : NULL;
  if (search->request.action == WPL_SELECT_AT) {
    wpl_model_select(self->model, found);
  } else if (found != NULL && search->request.action == WPL_SELECT_FIT) {
    wpl_row_view_scroll_to_event(self->rows, found);
    wpl_navigation_move(self->navigation, wpl_view_around(wpl_event_range(found)), WPL_MOVE_JUMP);
  } else if (found != NULL) {
    wpl_model_select(self->model, found);
    follow(self, found);
  }
  start_search(self);
}

static gboolean has_events(const WplTimelineRow *row) {
  return row != NULL && row->kinds != 0 && row->lanes.count > 0;
}

/* With nothing selected, the arrow keys begin in the middle of the view. */
static Request first_request(WplSelector *self) {
  WplView view = wpl_navigation_target(self->navigation);
  Request request = {WPL_SELECT_NEAREST, {.time = wpl_view_pan(view, view.duration / 2).origin}};
  const WplTimelineRow *current = wpl_row_view_get_current(self->rows);
  if (has_events(current))
    request.spot.lane = current->lanes.first;
  const GArray *all = wpl_row_view_layout(self->rows)->rows->all;
  for (guint i = 0; request.spot.lane == 0 && i < all->len; i++) {
    const WplTimelineRow *row = &g_array_index(all, WplTimelineRow, i);
    if (row->shown && has_events(row))
      request.spot.lane = row->lanes.first;
  }
  return request;
}

static WplTimelineRow *row_of(WplSelector *self, const WplEvent *event) {
  return wpl_row_view_layout(self->rows)->rows->by_lane[event->lane];
}

/* Left and Right stay in the row that the event is seen in, and pass over what is faint. */
static WplQuery neighbours_of(WplSelector *self, const WplEvent *event) {
  const WplQuery *filter = wpl_scene_get_filter(self->scene);
  WplQuery query = filter != NULL ? *filter : (WplQuery){0};
  const WplTimelineRow *own = row_of(self, event);
  if (own != NULL && own->parent != NULL && own->parent == wpl_row_view_get_current(self->rows))
    query.device = own->parent->owner;
  else
    query.lane = event->lane;
  if (query.labels != NULL)
    wpl_label_set_ref((WplLabelSet *)query.labels);
  return query;
}

static void start_search(WplSelector *self) {
  static const WplJobKind kind = {search_work, search_done, search_free};
  if (wpl_job_is_busy(&self->search_job) || g_queue_is_empty(&self->requests))
    return;
  g_autofree Request *request = g_queue_pop_head(&self->requests);
  const WplEvent *selected = wpl_model_get_selection(self->model);
  Search search = {wpl_session_ref(wpl_model_get_session(self->model)), *request,
                   wpl_navigation_target(self->navigation).origin};
  if (selected != NULL) {
    search.from = *selected;
    search.among = neighbours_of(self, selected);
    search.among.backwards = request->action == WPL_SELECT_PREVIOUS;
  } else if (request->action >= WPL_SELECT_PREVIOUS && request->action <= WPL_SELECT_CALLEE) {
    search.request = first_request(self);
  }
  wpl_job_start(&self->search_job, &kind, self, g_memdup2(&search, sizeof search));
}

void wpl_selector_request(WplSelector *self, WplSelectAction action, WplSpot spot) {
  if (action == WPL_SELECT_AT) { /* needs nothing that came before, which may be a long search */
    wpl_job_cancel(&self->search_job);
    g_queue_clear_full(&self->requests, g_free);
  }
  Request request = {action, spot};
  if (self->requests.length < MOST_WAITING_REQUESTS)
    g_queue_push_tail(&self->requests, g_memdup2(&request, sizeof request));
  start_search(self);
}

static void update_accessible_name(WplSelector *self) {
  WplSession *session = wpl_model_get_session(self->model);
  const WplEvent *event = wpl_model_get_selection(self->model);
  const WplTimelineRow *row = wpl_row_view_get_current(self->rows);
  g_autofree char *place = row != NULL ? wpl_row_full_title(session, row) : g_strdup(_("Profiling Timeline"));
  g_autofree char *name = NULL;
  if (event != NULL) {
    g_autofree char *short_name = wpl_label_caption(wpl_session_label(session, event->label));
    g_autofree char *figures = wpl_event_figures(session, event);
    /* Translators: read out for the selected event: its name, its kind and duration, its start, its row. */
    name = g_strdup_printf(_("%s, %s, at %s, in %s"), short_name, figures,
                           wpl_format_time(wpl_model_run_time(self->model, event->start)).text, place);
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->widget), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 name != NULL ? name : place, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 _("The arrow keys select events, and W, A, S and D move the view."), -1);
}

void wpl_selector_change_row(WplSelector *self, int direction) {
  const WplTimelineRow *row = wpl_row_view_move_current(self->rows, direction);
  if (row == NULL)
    return;
  const WplEvent *selected = wpl_model_get_selection(self->model);
  WplRange visible = wpl_view_range(wpl_navigation_target(self->navigation));
  WplRange near = selected != NULL ? wpl_event_range(selected) : visible;
  int64_t time = CLAMP(near.start + wpl_range_duration(near) / 2, visible.start, visible.end);
  if (has_events(row))
    wpl_selector_request(self, WPL_SELECT_NEAREST, (WplSpot){row->lanes.first, time});
  else
    wpl_model_select(self->model, NULL);
  update_accessible_name(self);
}

/* The event of a finding about idle time may only lie beside the gap, or far around it. */
static WplView view_to_show(WplSelector *self, const WplEvent *event) {
  WplView now = wpl_navigation_target(self->navigation);
  WplFindings *findings = wpl_model_get_findings(self->model);
  for (guint i = 0; findings != NULL && i < wpl_findings_count(findings); i++) {
    const WplFinding *finding = wpl_findings_get(findings, i);
    int64_t gap = wpl_range_duration(finding->gap);
    if (!wpl_event_is_same(&finding->event, event) || gap <= 0)
      continue;
    return (double)gap < now.duration * LEAST_GAP_SHARE
               ? wpl_view_of_range((WplRange){finding->gap.start - gap, finding->gap.end + gap})
               : wpl_view_showing(now, finding->gap);
  }
  return wpl_view_showing(now, wpl_event_range(event));
}

static void reveal(WplSelector *self, const WplEvent *event) {
  wpl_row_view_unfold_lane(self->rows, event->lane);
  wpl_row_view_scroll_to_event(self->rows, event);
  wpl_navigation_move(self->navigation, view_to_show(self, event), WPL_MOVE_JUMP);
}

typedef struct {
  WplSession *session;
  WplOutlinedEvent outlined;
} Launch;

static void launch_work(gpointer data, const WplProgress *progress) {
  Launch *launch = data;
  launch->outlined = wpl_outlined_event_read(launch->session, &launch->outlined.event);
}

static void launch_done(gpointer owner, gpointer data) {
  WplSelector *self = owner;
  Launch *launch = data;
  self->selected = launch->outlined;
  launch->outlined.work = NULL;
  gtk_widget_queue_draw(self->widget);
}

static void launch_free(gpointer data) {
  Launch *launch = data;
  wpl_outlined_event_clear(&launch->outlined);
  wpl_session_unref(launch->session);
  g_free(launch);
}

/* The keyboard goes to the row that the selection is seen in; a device's row keeps it for all its streams. */
static void follow_with_current_row(WplSelector *self, const WplEvent *event) {
  WplTimelineRow *own = row_of(self, event);
  gboolean in_parent = own != NULL && own->parent != NULL &&
                       (wpl_row_view_get_current(self->rows) == own->parent || !own->shown);
  wpl_row_view_set_current(self->rows, in_parent ? own->parent : own);
}

static void show_selection(WplSelector *self) {
  static const WplJobKind kind = {launch_work, launch_done, launch_free};
  const WplEvent *event = wpl_model_get_selection(self->model);
  wpl_outlined_event_clear(&self->selected);
  if (event != NULL) {
    self->selected.event = *event;
    follow_with_current_row(self, event);
    Launch launch = {wpl_session_ref(wpl_model_get_session(self->model)), self->selected};
    wpl_job_start(&self->launch_job, &kind, self, g_memdup2(&launch, sizeof launch));
  } else {
    wpl_job_cancel(&self->launch_job);
  }
  update_accessible_name(self);
  gtk_widget_queue_draw(self->widget);
}

WplOutlinedEvent wpl_selector_event(const WplSelector *self) {
  return self->selected;
}

WplSelector *wpl_selector_new(GtkWidget *widget, WplModel *model, const WplScene *scene, WplRowView *rows,
                              WplNavigation *navigation, WplHover *hover) {
  WplSelector *self = g_new(WplSelector, 1);
  *self = (WplSelector){widget, model, scene, rows, navigation, hover};
  g_signal_connect_swapped(model, "selection-changed", G_CALLBACK(show_selection), self);
  g_signal_connect_swapped(model, "reveal-event", G_CALLBACK(reveal), self);
  show_selection(self);
  return self;
}

void wpl_selector_free(WplSelector *self) {
  g_signal_handlers_disconnect_by_data(self->model, self);
  wpl_job_cancel(&self->search_job);
  wpl_job_cancel(&self->launch_job);
  g_queue_clear_full(&self->requests, g_free);
  wpl_outlined_event_clear(&self->selected);
  g_free(self);
}
