/* Spans, stored and made on the spot, against brute force. */
#include "random-session.h"

#include "session/spans.h"

static GArray *new_spans(void) {
  return g_array_new(FALSE, FALSE, sizeof(WplSpan));
}

static uint8_t share(int64_t length, int64_t bucket) {
  return (uint8_t)MIN(255, length * 256 / bucket);
}

static uint8_t mostly(const int64_t *by_kind, WplKind own) {
  WplKind best = own;
  for (WplKind kind = 0; kind < WPL_N_KINDS; kind++)
    best = by_kind[kind] > by_kind[best] ? kind : best;
  return best == own ? 0 : 1 + best;
}

static GArray *spans_by_brute_force(WplSession *session, WplId lane, WplRange range, int64_t bucket) {
  GArray *spans = new_spans();
  int64_t busy = 0;
  int64_t longest = 0;
  int64_t by_kind[WPL_N_KINDS] = {0};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){WPL_ALL_TIME, .lane = lane}, NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;) {
    int64_t duration = wpl_event_duration(event);
    int64_t floor = event->start / bucket * bucket;
    WplSpan span = duration < bucket
                       ? (WplSpan){floor, floor + bucket, .shared = TRUE}
                       : (WplSpan){event->start, event->end, event->value, event->label, FALSE, 255, 255};
    if (wpl_range_overlap((WplRange){span.start, span.end}, range) == 0)
      continue;
    if (!span.shared || spans->len == 0 || g_array_index(spans, WplSpan, spans->len - 1).start != floor ||
        !g_array_index(spans, WplSpan, spans->len - 1).shared) {
      g_array_append_val(spans, span);
      busy = 0;
      longest = -1;
      memset(by_kind, 0, sizeof by_kind);
    }
    WplSpan *last = &g_array_index(spans, WplSpan, spans->len - 1);
    if (span.shared) {
      last->label = duration > longest ? event->label : last->label;
      longest = MAX(longest, duration);
      busy += duration;
      last->coverage = share(busy, bucket);
      last->longest = share(longest, bucket);
      by_kind[wpl_session_label(session, event->label)->kind] += duration;
      last->mostly = mostly(by_kind, wpl_session_label(session, last->label)->kind);
    }
  }
  return spans;
}

static void assert_same_spans(const GArray *found, const GArray *expected) {
  g_assert_cmpuint(found->len, ==, expected->len);
  const size_t used_bytes = offsetof(WplSpan, mostly) + 1;
  for (guint i = 0; i < found->len; i++)
    g_assert_cmpmem(&g_array_index(found, WplSpan, i), used_bytes, &g_array_index(expected, WplSpan, i),
                    used_bytes);
}

static void test_spans(void) {
  g_auto(WplRandomSession) made = wpl_random_session(1, 250000);
  WplId n_lanes = wpl_session_count(made.session, WPL_TABLE_LANES);
  int n_checked_with_tiles = 0;
  for (int round = 0; round < 1500; round++) {
    WplId lane = 1 + round % n_lanes;
    WplRange range = wpl_random_range(&made);
    double ns_per_pixel = (double)wpl_range_duration(range) / g_rand_int_range(made.random, 20, 2000);
    int64_t bucket = INT64_C(1) << (g_bit_storage((gulong)ns_per_pixel) - 1);
    g_autoptr(GArray) expected = spans_by_brute_force(made.session, lane, range, bucket);
    g_autoptr(GArray) spans = new_spans();
    g_assert_true(wpl_session_spans(made.session, lane, range, ns_per_pixel, WPL_FETCH_WAIT, spans));
    assert_same_spans(spans, expected);
    n_checked_with_tiles +=
        wpl_session_lane(made.session, lane)->n_events * bucket * 1024 / made.duration > 10000;
  }
  g_assert_cmpint(n_checked_with_tiles, >, 10);
}

static void test_matching_spans(void) {
  g_auto(WplRandomSession) made = wpl_random_session(2, 20000);
  WplQuery query = {wpl_session_extent(made.session), .lane = 1};
  g_autoptr(GArray) expected = spans_by_brute_force(made.session, 1, query.range, 64);
  g_autoptr(GArray) spans = new_spans();
  wpl_session_matching_spans(made.session, &query, 100, NULL, spans);
  assert_same_spans(spans, expected);
}

static void test_coarser_spans_stand_in(void) {
  g_auto(WplRandomSession) made = wpl_random_session(3, 20000);
  WplRange range = {0, made.duration / 4};
  g_autoptr(GArray) coarse = new_spans();
  g_autoptr(GArray) fine = new_spans();
  g_assert_false(wpl_session_spans(made.session, 1, range, 1024, WPL_FETCH_CACHED, coarse));
  g_assert_cmpuint(coarse->len, ==, 0);
  g_assert_true(wpl_session_spans(made.session, 1, range, 1024, WPL_FETCH_WAIT, coarse));
  g_assert_cmpuint(coarse->len, >, 0);
  g_assert_false(wpl_session_spans(made.session, 1, range, 32, WPL_FETCH_CACHED, fine));
  assert_same_spans(fine, coarse);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/spans/equal-brute-force", test_spans);
  g_test_add_func("/spans/matching", test_matching_spans);
  g_test_add_func("/spans/coarser-stand-in", test_coarser_spans_stand_in);
  return g_test_run();
}
