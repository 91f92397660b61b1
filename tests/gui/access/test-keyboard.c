/* Tab reaches every control. */
#include "app/timeline/timeline.h"
#include "gui/access/tour.h"

#define MOST_STAYS 8 /* a label has a stop for each link */

static gboolean has_link(GtkWidget *widget) {
  return GTK_IS_LABEL(widget) && strstr(gtk_label_get_label(GTK_LABEL(widget)), "<a href") != NULL;
}

static gboolean is_control(GtkWidget *widget) {
  /* The window manager has keys for these, and a field's own keys do what its buttons do. */
  const GType parts[] = {GTK_TYPE_WINDOW_CONTROLS, GTK_TYPE_SPIN_BUTTON, GTK_TYPE_TREE_EXPANDER};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    if (gtk_widget_get_ancestor(gtk_widget_get_parent(widget) ?: widget, parts[i]) != NULL)
      return FALSE;
  return gtk_widget_is_sensitive(widget) &&
         (GTK_IS_BUTTON(widget) || GTK_IS_CHECK_BUTTON(widget) || GTK_IS_SWITCH(widget) ||
          GTK_IS_TEXT(widget) || GTK_IS_TEXT_VIEW(widget) || GTK_IS_COLUMN_VIEW(widget) ||
          GTK_IS_LIST_BOX(widget) || WPL_IS_TIMELINE(widget) || has_link(widget));
}

/* One stop serves a group in which the arrow keys move, and a row that works its own switch. */
static GtkWidget *stop_for(GtkWidget *control) {
  GtkWidget *row = gtk_widget_get_ancestor(control, ADW_TYPE_ACTION_ROW);
  if (row != NULL && adw_action_row_get_activatable_widget(ADW_ACTION_ROW(row)) == control)
    return row;
  return gtk_widget_get_ancestor(control, GTK_TYPE_STACK_SWITCHER) ?: control;
}

static char *describe(GtkWidget *widget) {
  g_autofree char *text = wpl_gui_text(widget);
  return g_strdup_printf("%s “%.40s” in %s", G_OBJECT_TYPE_NAME(widget),
                         gtk_widget_get_tooltip_text(widget) ?: g_strdelimit(text, "\n", ' '),
                         G_OBJECT_TYPE_NAME(gtk_widget_get_parent(widget)));
}

static void tab_around(GtkWidget *root, const char *screen) {
  g_autoptr(GPtrArray) widgets = wpl_tour_widgets(root);
  g_autoptr(GHashTable) reached = g_hash_table_new_full(NULL, NULL, g_object_unref, NULL);
  g_autoptr(GHashTable) stops = g_hash_table_new(NULL, NULL);
  GtkWidget *previous = NULL;
  for (int stays = 0; stays < MOST_STAYS;) {
    wpl_gui_key("Tab");
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(root));
    stays = focus == previous || focus == NULL ? stays + 1 : 0;
    if (stays > 0)
      continue;
    if (!g_hash_table_add(stops, focus))
      break;
    previous = focus;
    g_autofree char *stop = describe(focus);
    g_test_message("%s: %s", screen, stop);
    for (GtkWidget *widget = focus; widget != NULL; widget = gtk_widget_get_parent(widget))
      g_hash_table_add(reached, g_object_ref(widget));
  }
  for (guint i = 0; i < widgets->len; i++) {
    GtkWidget *widget = widgets->pdata[i];
    if (gtk_widget_get_mapped(widget) && is_control(widget) &&
        !g_hash_table_contains(reached, stop_for(widget))) {
      g_autofree char *control = describe(widget);
      g_test_message("%s: Tab misses %s", screen, control);
      g_test_fail();
    }
  }
}

static void test_sorting(void) {
  GtkWindow *window = wpl_tour_open_sample("fog_serial");
  wpl_gui_key("alt+2");
  WplTableView *table = wpl_gui_find(window, WPL_TYPE_TABLE_VIEW);
  wpl_tour_tab_to(table);
  for (int press = 0; press < 2; press++) {
    wpl_gui_key("ctrl+4");
    g_assert_cmpuint(wpl_table_view_get_order(table).column, ==, 3);
    g_assert_cmpint(wpl_table_view_get_order(table).descending, ==, press);
  }
  wpl_gui_key("ctrl+9");
  g_assert_cmpuint(wpl_table_view_get_order(table).column, ==, 3);
  wpl_gui_finish(window);
}

static void test_divider(void) {
  GtkWindow *window = wpl_tour_open_sample("fog_serial");
  GtkPaned *rows = wpl_gui_find_named(window, "rows");
  int position = gtk_paned_get_position(rows);
  wpl_gui_key("F8 Down Return");
  g_assert_cmpint(gtk_paned_get_position(rows), >, position);
  wpl_gui_finish(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_set_nonfatal_assertions();
  wpl_tour_add_tests("/keyboard/tab", tab_around);
  g_test_add_func("/keyboard/sorting", test_sorting);
  g_test_add_func("/keyboard/divider", test_divider);
  return g_test_run();
}
