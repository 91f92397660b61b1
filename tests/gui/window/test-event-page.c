#include "app/panes/event-page.h"
#include "app/widgets/wording.h"
#include "gui/window/support.h"
#include "support/open.h"

typedef struct {
  WplSession *session;
  WplEventKey key;
  int sign;
} Order;

static int compare(gconstpointer first, gconstpointer second, gpointer data) {
  const WplEvent *a = first, *b = second;
  const Order *order = data;
  const WplLabel *a_label = wpl_session_label(order->session, a->label),
                 *b_label = wpl_session_label(order->session, b->label);
  switch (order->key) {
  case WPL_EVENT_KEY_NAME: return order->sign * wpl_wording_compare_names(a_label->name, b_label->name);
  case WPL_EVENT_KEY_KIND: return order->sign * WPL_COMPARE(a_label->kind, b_label->kind);
  case WPL_EVENT_KEY_DURATION: return order->sign * WPL_COMPARE(wpl_event_duration(a), wpl_event_duration(b));
  default: return order->sign * WPL_COMPARE(a->start, b->start);
  }
}

static void check_pages(const WplQuery *query, Order order) {
  WplQuery walk = *query;
  walk.backwards = order.key == WPL_EVENT_KEY_START && order.sign < 0;
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(WplEvent));
  g_autoptr(WplCursor) cursor = wpl_cursor_new(order.session, &walk, NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;)
    g_array_append_vals(all, event, 1);
  g_array_sort_with_data(all, compare, &order);
  g_assert_cmpint(wpl_event_count(order.session, &(WplEventChoice){*query}, NULL), ==, all->len);
  g_assert_cmpuint(all->len, >, 5 * WPL_EVENTS_PER_PAGE);

  const guint pages[] = {0, 1, all->len / WPL_EVENTS_PER_PAGE};
  for (size_t p = 0; p < G_N_ELEMENTS(pages); p++) {
    guint first = pages[p] * WPL_EVENTS_PER_PAGE;
    g_autoptr(GArray) page = wpl_event_page(order.session, &(WplEventChoice){*query}, NULL, order.key,
                                            order.sign < 0, pages[p], NULL);
    g_assert_cmpuint(page->len, ==, MIN(WPL_EVENTS_PER_PAGE, all->len - first));
    for (guint i = 0; i < page->len; i++)
      g_assert_true(
          wpl_event_is_same(&g_array_index(page, WplEvent, i), &g_array_index(all, WplEvent, first + i)));
  }
}

static void test_equals_full_sort(void) {
  const char *path = wpl_scratch_path("lifelike.warpline");
  wpl_write_lifelike_session(path, 6000, 7);
  g_autoptr(WplSession) session = wpl_must_open(path);
  WplRange extent = wpl_session_extent(session);
  const WplQuery queries[] = {
      {extent},
      {{extent.end / 4, extent.end}, WPL_MATCH_LAUNCHED_IN, WPL_KINDS_GPU},
      {extent, .least_duration = 2000},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
    for (WplEventKey key = 0; key < WPL_EVENT_KEY_LANE; key++)
      for (int sign = -1; sign <= 1; sign += 2)
        check_pages(&queries[i], (Order){session, key, sign});
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/event-page/equals-full-sort", test_equals_full_sort);
  return g_test_run();
}
