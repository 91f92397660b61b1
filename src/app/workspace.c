#include "app/workspace.h"

#include "app/banner.h"
#include "app/code/code-pane.h"
#include "app/find/find-bar.h"
#include "app/panes/pane-types.h"
#include "app/settings.h"
#include "app/timeline/timeline.h"

#include <glib/gi18n.h>
#include <math.h>

#define TIMELINE_SHARE 0.52      /* of the height, until the user chooses */
#define SHARE_OVER_FULL_TAB 0.45 /* such a tab holds a picture of its own */
#define LAPTOP_HEIGHT 900        /* up to here, the timeline's rows get half of the window */
#define LEAST_UPPER_HEIGHT 240
#define LEAST_LOWER_HEIGHT 190
#define ROOM_BELOW_ROWS 12
#define EMPTY_CODE_WIDTH 300
#define STATISTICS_IN_SIGHT 280
#define LEAST_SCROLL 80 /* less would only cut the summary's title */

enum {
  SIDEBAR,
  TIMELINE,
  DIAGNOSTICS,
  TABLES,
  N_SPLITS
};

/* Diagnostics and tables lie in one place, but tables need more room. */
static const char *const split_keys[N_SPLITS] = {"sidebar-width", "timeline-share", "diagnostics-share",
                                                 "tables-share"};

struct _WplWorkspace {
  GtkWidget parent_instance;
  GtkPaned *columns, *rows, *lower;
  GtkBox *upper, *sidebar_content;
  GtkWidget *sidebar, *tabs_box, *timeline, *find_bar, *code, *banner;
  GtkStack *tabs;
  WplModel *model;
  double splits[N_SPLITS];
  int timeline_height; /* the most that its rows have needed */
  gboolean timeline_was_dragged;
  gboolean code_is_wide; /* once set it stays, so that the panes do not move with each selection */
  gboolean allocating;
  gboolean seeks_statistics;
};

G_DEFINE_FINAL_TYPE(WplWorkspace, wpl_workspace, GTK_TYPE_WIDGET)

static const WplPaneType *type_of(GtkWidget *tab) {
  return g_object_get_data(G_OBJECT(tab), "wpl-pane-type");
}

static WplPanePlace shown_place(WplWorkspace *self) {
  return type_of(gtk_stack_get_visible_child(self->tabs))->place;
}

static double *share_of_tabs(WplWorkspace *self) {
  return &self->splits[shown_place(self) == WPL_PANE_WIDE_TAB ? TABLES : DIAGNOSTICS];
}

/* Only a move by the user counts: a small window must not change what is remembered. */
static void on_split_moved(GtkPaned *paned, GParamSpec *spec, WplWorkspace *self) {
  double position = gtk_paned_get_position(paned);
  double size = gtk_widget_get_size(GTK_WIDGET(paned), gtk_orientable_get_orientation(GTK_ORIENTABLE(paned)));
  if (self->allocating || size <= 0)
    return;
  if (paned == self->columns) {
    self->splits[SIDEBAR] = MAX(size - position, 0);
  } else if (paned == self->rows) {
    self->splits[TIMELINE] = CLAMP(position / size, 0, 1);
    self->timeline_was_dragged = TRUE;
  } else {
    *share_of_tabs(self) = CLAMP(position / size, 0, 1);
    self->code_is_wide = TRUE;
  }
}

static const WplRowList *timeline_rows(WplWorkspace *self) {
  return wpl_timeline_get_layout(WPL_TIMELINE(self->timeline))->rows;
}

static void on_timeline_painted(WplWorkspace *self) {
  wpl_banner_check(WPL_BANNER(self->banner));
  if (wpl_layout_natural_height(timeline_rows(self)) > self->timeline_height)
    gtk_widget_queue_allocate(GTK_WIDGET(self));
}

/* The timeline gets its share, but leaves what its rows do not need to the panes below. */
static double upper_height(WplWorkspace *self, int width, int height) {
  double share = self->splits[TIMELINE] * height;
  self->timeline_height =
      MAX(self->timeline_height, (int)ceil(wpl_layout_natural_height(timeline_rows(self))));
  if (self->timeline_was_dragged)
    return share;
  int banner;
  gtk_widget_measure(self->banner, GTK_ORIENTATION_VERTICAL, -1, &banner, NULL, NULL, NULL);
  if (share == 0) {
    WplLayout layout = wpl_layout_of(timeline_rows(self), width, height, 0);
    double around_rows =
        height - (layout.zones[WPL_ZONE_SCROLLED].bottom - layout.zones[WPL_ZONE_PINNED].top);
    int window = gtk_widget_get_height(GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(self))));
    share = MAX(TIMELINE_SHARE * height, banner + around_rows + MIN(window, LAPTOP_HEIGHT) / 2.0 + 1);
    share = MIN(share, height - LEAST_LOWER_HEIGHT);
  }
  if (gtk_widget_get_visible(self->tabs_box) && shown_place(self) == WPL_PANE_FULL_TAB) {
    GtkWidget *tab = gtk_stack_get_visible_child(self->tabs);
    share = type_of(tab)->height != NULL
                ? MAX(SHARE_OVER_FULL_TAB * height, height - type_of(tab)->height(tab))
                : MIN(share, SHARE_OVER_FULL_TAB * height);
  }
  return MIN(share, MAX(LEAST_UPPER_HEIGHT, banner + self->timeline_height + ROOM_BELOW_ROWS));
}

static void wpl_workspace_measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                                  int *natural, int *minimum_baseline, int *natural_baseline) {
  gtk_widget_measure(GTK_WIDGET(WPL_WORKSPACE(widget)->columns), orientation, for_size, minimum, natural,
                     NULL, NULL);
}

/* The template tells the paneds not to move their handles on a resize, which would come on top of this. */
static void wpl_workspace_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  WplWorkspace *self = WPL_WORKSPACE(widget);
  self->allocating = TRUE;
  int sidebar = (int)self->splits[SIDEBAR];
  int beside = MAX(width - (gtk_widget_get_visible(self->sidebar) ? sidebar + 1 : 0), 0);
  gtk_paned_set_position(self->columns, MAX(width - sidebar, 0));
  gtk_paned_set_position(self->rows, (int)lround(upper_height(self, beside, height)));
  gtk_paned_set_position(self->lower, self->code_is_wide ? (int)lround(beside * *share_of_tabs(self))
                                                         : MAX(beside - EMPTY_CODE_WIDTH, 0));
  gtk_widget_allocate(GTK_WIDGET(self->columns), width, height, baseline, NULL);
  self->allocating = FALSE;
}

static void wpl_workspace_unmap(GtkWidget *widget) {
  for (int i = 0; i < N_SPLITS; i++)
    if (WPL_WORKSPACE(widget)->splits[i] != g_settings_get_double(wpl_settings(), split_keys[i]))
      g_settings_set_double(wpl_settings(), split_keys[i], WPL_WORKSPACE(widget)->splits[i]);
  GTK_WIDGET_CLASS(wpl_workspace_parent_class)->unmap(widget);
}

static void fold_panes(WplWorkspace *self) {
  gboolean tabs = g_settings_get_boolean(wpl_settings(), "show-tabs");
  gboolean code = g_settings_get_boolean(wpl_settings(), "show-code") &&
                  wpl_session_count(wpl_model_get_session(self->model), WPL_TABLE_SOURCES) > 0 &&
                  !(tabs && shown_place(self) == WPL_PANE_FULL_TAB);
  gtk_widget_set_visible(self->sidebar, g_settings_get_boolean(wpl_settings(), "show-sidebar"));
  gtk_widget_set_visible(self->tabs_box, tabs);
  gtk_widget_set_visible(self->code, code);
  gtk_widget_set_visible(GTK_WIDGET(self->lower), tabs || code);
  gtk_widget_queue_allocate(GTK_WIDGET(self));
}

static void widen_code(WplWorkspace *self) {
  gboolean empty;
  g_object_get(self->code, "empty", &empty, NULL);
  self->code_is_wide |= !empty;
  gtk_widget_queue_allocate(GTK_WIDGET(self));
}

static gboolean holds_code(WplSession *session) {
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_SOURCES); id++)
    if (*wpl_session_source(session, id)->digest != '\0')
      return TRUE;
  return FALSE;
}

static GtkAdjustment *sidebar_adjustment(WplWorkspace *self) {
  return gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(self->sidebar));
}

/* The sidebar's last pane tells of the selected event, and a long summary may push it out of sight. Its
 * figures come a little after the selection. */
static gboolean scroll_to_statistics(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  WplWorkspace *self = WPL_WORKSPACE(widget);
  GtkAllocation pane;
  gtk_widget_get_allocation(gtk_widget_get_last_child(GTK_WIDGET(self->sidebar_content)), &pane);
  int bottom = pane.y + MIN(pane.height, STATISTICS_IN_SIGHT);
  if (bottom > gtk_widget_get_height(self->sidebar) + LEAST_SCROLL)
    gtk_adjustment_clamp_page(sidebar_adjustment(self), pane.y, bottom);
  self->seeks_statistics &= pane.height < STATISTICS_IN_SIGHT;
  return G_SOURCE_REMOVE;
}

static void on_sidebar_resized(WplWorkspace *self) {
  if (self->seeks_statistics)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_statistics, NULL, NULL);
}

static void on_selection_changed(WplWorkspace *self) {
  self->seeks_statistics = wpl_model_get_selection(self->model) != NULL;
  if (!self->seeks_statistics)
    gtk_adjustment_set_value(sidebar_adjustment(self), 0);
  on_sidebar_resized(self);
}

static void on_setting_changed(WplWorkspace *self, const char *key) {
  if (g_str_has_prefix(key, "show-"))
    fold_panes(self);
}

static void count_in_titles(WplWorkspace *self) {
  for (GtkWidget *tab = gtk_widget_get_first_child(GTK_WIDGET(self->tabs)); tab != NULL;
       tab = gtk_widget_get_next_sibling(tab)) {
    const WplPaneType *type = type_of(tab);
    guint count = type->count != NULL ? type->count(self->model) : 0;
    g_autofree char *title = count > 0 ? g_strdup_printf("%s (%u)", _(type->title), count) : NULL;
    gtk_stack_page_set_title(gtk_stack_get_page(self->tabs, tab), title != NULL ? title : _(type->title));
  }
}

static void add_pane(WplWorkspace *self, const WplPaneType *type) {
  GtkWidget *pane = type->create(self->model);
  g_object_set_data(G_OBJECT(pane), "wpl-pane-type", (gpointer)type);
  if (type->place == WPL_PANE_SIDEBAR)
    gtk_box_append(self->sidebar_content, pane);
  else
    gtk_stack_add_titled(self->tabs, pane, type->name, _(type->title));
}

static void add_panes(WplWorkspace *self, WplModel *model) {
  gtk_box_append(self->upper, self->banner = wpl_banner_new(wpl_model_get_session(model)));
  gtk_box_append(self->upper, self->find_bar = wpl_find_bar_new(model));
  gtk_box_append(self->upper, self->timeline = wpl_timeline_new(model));
  gtk_widget_set_vexpand(self->timeline, TRUE);
  for (const WplPaneType *const *type = wpl_pane_types; *type != NULL; type++)
    if ((*type)->applies == NULL || (*type)->applies(wpl_model_get_session(model)))
      add_pane(self, *type);
  gtk_paned_set_end_child(self->lower, self->code = wpl_code_pane_new(model));
}

static void show_memory(WplWorkspace *self) {
  wpl_workspace_show_tab(self, "memory");
}

GtkWidget *wpl_workspace_new(WplModel *model) {
  WplWorkspace *self = g_object_new(WPL_TYPE_WORKSPACE, NULL);
  self->model = g_object_ref(model);
  self->code_is_wide = holds_code(wpl_model_get_session(model));
  add_panes(self, model);
  fold_panes(self);
  count_in_titles(self);
  g_signal_connect_object(self->tabs, "notify::visible-child", G_CALLBACK(fold_panes), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(wpl_settings(), "changed", G_CALLBACK(on_setting_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "findings-changed", G_CALLBACK(count_in_titles), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "show-memory", G_CALLBACK(show_memory), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "assumptions-changed", G_CALLBACK(count_in_titles), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "findings-changed", G_CALLBACK(wpl_banner_check), self->banner,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->timeline, "painted", G_CALLBACK(on_timeline_painted), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->code, "notify::empty", G_CALLBACK(widen_code), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "selection-changed", G_CALLBACK(on_selection_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(sidebar_adjustment(self), "changed", G_CALLBACK(on_sidebar_resized), self,
                          G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

GtkWidget *wpl_workspace_get_timeline(WplWorkspace *self) {
  return self->timeline;
}

GtkWidget *wpl_workspace_get_find_bar(WplWorkspace *self) {
  return self->find_bar;
}

void wpl_workspace_show_tab(WplWorkspace *self, const char *name) {
  if (gtk_stack_get_child_by_name(self->tabs, name) == NULL)
    return;
  g_settings_set_boolean(wpl_settings(), "show-tabs", TRUE);
  gtk_stack_set_visible_child_name(self->tabs, name);
  gtk_widget_child_focus(gtk_stack_get_visible_child(self->tabs), GTK_DIR_TAB_FORWARD);
}

static void wpl_workspace_dispose(GObject *object) {
  WplWorkspace *self = WPL_WORKSPACE(object);
  if (self->tabs != NULL)
    g_signal_handlers_disconnect_by_data(self->tabs, self);
  gtk_widget_dispose_template(GTK_WIDGET(self), WPL_TYPE_WORKSPACE);
  g_clear_object(&self->model);
  G_OBJECT_CLASS(wpl_workspace_parent_class)->dispose(object);
}

static void wpl_workspace_class_init(WplWorkspaceClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = wpl_workspace_dispose;
  widget_class->measure = wpl_workspace_measure;
  widget_class->size_allocate = wpl_workspace_size_allocate;
  widget_class->unmap = wpl_workspace_unmap;
  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/workspace.ui");
  gtk_widget_class_bind_template_child(widget_class, WplWorkspace, columns);
  gtk_widget_class_bind_template_child(widget_class, WplWorkspace, rows);
  gtk_widget_class_bind_template_child(widget_class, WplWorkspace, lower);
  gtk_widget_class_bind_template_child(widget_class, WplWorkspace, upper);
  gtk_widget_class_bind_template_child(widget_class, WplWorkspace, sidebar);
  gtk_widget_class_bind_template_child(widget_class, WplWorkspace, sidebar_content);
  gtk_widget_class_bind_template_child(widget_class, WplWorkspace, tabs_box);
  gtk_widget_class_bind_template_child(widget_class, WplWorkspace, tabs);
  gtk_widget_class_bind_template_callback(widget_class, on_split_moved);
}

static void wpl_workspace_init(WplWorkspace *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  for (int i = 0; i < N_SPLITS; i++)
    self->splits[i] = g_settings_get_double(wpl_settings(), split_keys[i]);
}
