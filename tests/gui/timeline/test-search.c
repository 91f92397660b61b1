#include "app/find/search.h"
#include "app/timeline/neighbours.h"
#include "scene/sessions.h"
#include "session/random-session.h"

static int64_t count_named(WplSession *session, const char *text, WplKinds kinds) {
  g_autoptr(WplLabelSet) labels = wpl_search_labels(session, text, kinds, NULL);
  return wpl_search_count(&(WplSearch){session, labels}, &(WplEvent){0}, NULL).total;
}

static void test_names(void) {
  g_autoptr(WplSession) session = wpl_fog_like_session(1);
  g_assert_cmpint(count_named(session, "BLUR", 0), ==, 4);
  g_assert_cmpint(count_named(session, "fog", 0), ==, 6);
  g_assert_cmpint(count_named(session, "fog", WPL_KINDS(WPL_KIND_FUNCTION)), ==, 2);
  g_assert_cmpint(count_named(session, " loop  histogram ", 0), ==, 2);
  g_assert_cmpint(count_named(session, "b.*r", 0), ==, 0);
}

/* Walks all the way round, forwards and backwards, and counts at every match. */
static void check_search(WplRandomSession *made, const WplSearch *search) {
  int64_t total = 0;
  for (size_t i = 0; i < made->count; i++)
    total += wpl_label_set_has(search->labels, made->events[i].label) &&
             made->events[i].end - made->events[i].start >= search->least_duration;
  g_assert_cmpint(total, >, 10);

  WplEvent event = {0}, first = {0};
  for (int64_t position = 1; position <= total; position++) {
    WplEvent next, back;
    g_assert_true(wpl_search_step(search, &event, FALSE, NULL, &next));
    g_assert_true(wpl_search_step(search, &next, TRUE, NULL, &back));
    g_assert_true(position == 1 || wpl_event_is_same(&back, &event));
    event = next;
    first = position == 1 ? next : first;
    if (position % 16 == 1 || position == total) {
      WplSearchCount count = wpl_search_count(search, &event, NULL);
      g_assert_cmpint(count.total, ==, total);
      g_assert_cmpint(count.position, ==, position);
    }
  }
  WplEvent round;
  g_assert_true(wpl_search_step(search, &event, FALSE, NULL, &round) && wpl_event_is_same(&round, &first));
  g_assert_true(wpl_search_step(search, &first, TRUE, NULL, &round) && wpl_event_is_same(&round, &event));
}

static void test_search_equals_brute_force(void) {
  g_auto(WplRandomSession) made = wpl_random_session(21, 2000);
  g_autoptr(WplLabelSet) labels = wpl_label_set_new(made.session);
  for (WplId label = 1; label <= wpl_session_count(made.session, WPL_TABLE_LABELS); label += 3)
    wpl_label_set_add(labels, label);
  check_search(&made, &(WplSearch){made.session, labels});
  check_search(&made, &(WplSearch){made.session, labels, 40});
}

static void test_nearest_event_equals_brute_force(void) {
  g_auto(WplRandomSession) made = wpl_random_session(22, 3000);
  for (int i = 0; i < 300; i++) {
    WplId lane = g_rand_int_range(made.random, 1, (int)wpl_session_count(made.session, WPL_TABLE_LANES) + 1);
    if (wpl_session_lane(made.session, lane)->track > WPL_TRACK_STREAM)
      continue;
    int64_t time = wpl_random_range(&made).start, least = INT64_MAX;
    g_autoptr(WplCursor) cursor = wpl_cursor_new(made.session, &(WplQuery){WPL_ALL_TIME, .lane = lane}, NULL);
    for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;)
      least = MIN(least, MAX(0, MAX(event->start - time, time - event->end)));
    WplEvent found;
    g_assert_true(wpl_find_nearest(made.session, lane, time, &found));
    g_assert_cmpint(MAX(0, MAX(found.start - time, time - found.end)), ==, least);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/search/names", test_names);
  g_test_add_func("/search/brute-force", test_search_equals_brute_force);
  g_test_add_func("/search/nearest", test_nearest_event_equals_brute_force);
  return g_test_run();
}
