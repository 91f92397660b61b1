/* Reads the window as a screen reader does: over AT-SPI, on a bus of the test's own. */
#include "app/timeline/timeline.h"
#include "gui/access/tour.h"

#include <stdio.h>

#define ACCESSIBLE "org.a11y.atspi.Accessible"
#define ROOT "/org/a11y/atspi/accessible/root"
#define STATE_FOCUSED (1U << 12)

static const char bus_settings[] =
    "<busconfig><listen>unix:tmpdir=/tmp</listen><limit name='max_replies_per_connection'>100000</limit>"
    "<policy context='default'>"
    "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy></busconfig>";

static GDBusConnection *bus;

typedef struct Node {
  GPtrArray *tree; /* every node, this one too */
  const struct Node *parent;
  char *role, *name;
  gboolean focused;
} Node;

static guint unanswered;

static void node_free(gpointer data) {
  Node *node = data;
  g_free(node->role);
  g_free(node->name);
  g_free(node);
}

static void read_node(GPtrArray *tree, const Node *parent, const char *owner, const char *path);

/* The type of an answer tells what was asked. A widget that has gone meanwhile gives none. */
static void on_answer(GObject *source, GAsyncResult *result, gpointer data) {
  Node *node = data;
  g_autoptr(GVariant) reply = g_dbus_connection_call_finish(bus, result, NULL);
  unanswered--;
  if (reply == NULL)
    return;
  g_autoptr(GVariant) value = g_variant_get_child_value(reply, 0);
  if (g_variant_is_of_type(value, G_VARIANT_TYPE_STRING)) {
    node->role = g_variant_dup_string(value, NULL);
  } else if (g_variant_is_of_type(value, G_VARIANT_TYPE_VARIANT)) {
    g_autoptr(GVariant) name = g_variant_get_variant(value);
    node->name = g_variant_dup_string(name, NULL);
  } else if (g_variant_is_of_type(value, G_VARIANT_TYPE("au"))) {
    guint32 states;
    g_variant_get_child(value, 0, "u", &states);
    node->focused = (states & STATE_FOCUSED) != 0;
  } else {
    for (gsize i = 0; i < g_variant_n_children(value); i++) {
      const char *owner, *path;
      g_variant_get_child(value, i, "(&s&o)", &owner, &path);
      read_node(node->tree, node, owner, path);
    }
  }
}

static void read_node(GPtrArray *tree, const Node *parent, const char *owner, const char *path) {
  Node *node = g_memdup2(&(Node){tree, parent}, sizeof(Node));
  g_ptr_array_add(tree, node);
  static const char *const methods[] = {"GetRoleName", "GetState", "GetChildren"};
  for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
    g_dbus_connection_call(bus, owner, path, ACCESSIBLE, methods[i], NULL, NULL, 0, G_MAXINT, NULL, on_answer,
                           node);
  g_dbus_connection_call(bus, owner, path, "org.freedesktop.DBus.Properties", "Get",
                         g_variant_new("(ss)", ACCESSIBLE, "Name"), NULL, 0, G_MAXINT, NULL, on_answer, node);
  unanswered += G_N_ELEMENTS(methods) + 1;
}

/* The window answers from this same main loop. Returns whether it has joined the desktop yet. */
static gboolean try_to_read(GPtrArray *tree) {
  g_ptr_array_set_size(tree, 0);
  read_node(tree, NULL, "org.a11y.atspi.Registry", ROOT);
  wpl_gui_wait_until(unanswered == 0);
  return tree->len > 2;
}

static GPtrArray *read_tree(void) {
  GPtrArray *tree = g_ptr_array_new_with_free_func(node_free);
  wpl_gui_wait_until(try_to_read(tree));
  return tree;
}

static gboolean is_control(const Node *node) {
  static const char *const roles[] = {"button",     "checkbox",      "combo box", "menu item", "radio",
                                      "search box", "spin button",   "switch",    "tab",       "text box",
                                      "tree grid",  "column header", NULL};
  return node->role != NULL && g_strv_contains(roles, node->role);
}

/* GTK stands in the type's name for a missing one. */
static gboolean has_name(const Node *node) {
  return node->name != NULL && *node->name != '\0' && *node->name != '_' && g_type_from_name(node->name) == 0;
}

static void check_names(GtkWidget *root, const char *screen) {
  if (GTK_IS_SHORTCUTS_WINDOW(root))
    return; /* all of it is GTK's */
  g_autoptr(GPtrArray) tree = read_tree();
  guint n_controls = 0;
  for (guint i = 0; i < tree->len; i++) {
    const Node *node = tree->pdata[i];
    n_controls += is_control(node);
    if (!is_control(node) || has_name(node))
      continue;
    g_autoptr(GString) place = g_string_new(NULL);
    for (const Node *above = node; above != NULL; above = above->parent)
      if (g_strcmp0(above->name, "") != 0)
        g_string_append_printf(place, " < %s", above->name);
    g_test_message("%s: a %s has no name:%s", screen, node->role, place->str);
    g_test_fail();
  }
  g_assert_cmpuint(n_controls, >, 3);
}

static void assert_focus_is_named(const char *part) {
  g_autoptr(GPtrArray) tree = read_tree();
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0; i < tree->len; i++)
    if (((const Node *)tree->pdata[i])->focused)
      g_string_append_printf(names, "%s\n", ((const Node *)tree->pdata[i])->name);
  wpl_assert_contains(names->str, part);
}

static void test_selection(void) {
  GtkWindow *window = wpl_tour_open_sample("fog_serial");
  WplModel *model = wpl_gui_model(window);
  WplEvent loop = wpl_longest_event(model, WPL_KIND_LOOP, "histogram");
  wpl_model_reveal(model, &loop);
  wpl_tour_tab_to(wpl_gui_find(window, WPL_TYPE_TIMELINE));
  assert_focus_is_named("build_histogram_loop_0, Loop");
  wpl_gui_key("Up");
  assert_focus_is_named("build_histogram, Function");

  wpl_gui_key("alt+2");
  wpl_tour_tab_to(wpl_gui_find(window, GTK_TYPE_COLUMN_VIEW));
  assert_focus_is_named("Memcpy");
  wpl_gui_finish(window);
}

int main(int argc, char **argv) {
  g_autofree char *daemon = g_find_program_in_path("dbus-daemon");
  const char *registry = "/usr/libexec/at-spi2-registryd";
  if (daemon == NULL || !g_file_test(registry, G_FILE_TEST_IS_EXECUTABLE))
    return puts("1..0 # SKIP dbus-daemon or at-spi2-core is not installed") < 0;
  wpl_gui_test_init(&argc, &argv);
  g_test_set_nonfatal_assertions();
  g_autofree char *address = wpl_gui_start_server((const char *const[]){
      daemon, "--print-address", "--config-file", wpl_scratch_file("bus.xml", bus_settings, -1), NULL});
  g_setenv("AT_SPI_BUS_ADDRESS", address, TRUE);
  g_setenv("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
  g_setenv("GTK_A11Y", "atspi", TRUE);
  g_free(wpl_gui_start_server((const char *const[]){registry, NULL}));
  bus = g_dbus_connection_new_for_address_sync(
      address, G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT | G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
      NULL, NULL, NULL);
  g_assert_nonnull(bus);
  wpl_tour_add_tests("/names/controls", check_names);
  g_test_add_func("/names/selection", test_selection);
  return g_test_run();
}
