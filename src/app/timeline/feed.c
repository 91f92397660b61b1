#include "app/timeline/feed.h"

#include "app/job.h"

#include <math.h>

/* A worker hands over what it has after this long, so that lanes fill in one after another. */
#define BATCH_US 60000

typedef struct {
  WplRange range;
  double ns_per_pixel;
} Window;

/* A lane's spans. */
typedef struct {
  Window window; /* in which they are exact; all zero for a stand-in */
  GArray *spans;
  guint frame; /* that last asked for them */
} Held;

struct WplFeed {
  WplSession *session;
  gboolean has_query;
  WplQuery query;
  void (*arrived)(gpointer owner);
  gpointer owner;

  GHashTable *held; /* by lane */
  GArray *scratch;
  Window window, sent_for;
  guint frame, n_asked;
  GArray *missing; /* lanes */
  WplJob job;
};

typedef struct {
  WplSession *session;
  gboolean has_query;
  WplQuery query;
  Window window;
  GArray *lanes;
  GPtrArray *answers; /* for the first of `lanes` */
} Request;

int64_t wpl_bucket_length(double ns_per_pixel) {
  return INT64_C(1) << CLAMP(ilogb(ns_per_pixel), 0, 61);
}

static GArray *spans_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(WplSpan));
}

static void held_free(void *data) {
  Held *held = data;
  g_array_unref(held->spans);
  g_free(held);
}

static WplQuery query_copy(const WplQuery *query) {
  if (query->labels != NULL)
    wpl_label_set_ref((WplLabelSet *)query->labels);
  return *query;
}

static void query_clear(WplQuery *query) {
  if (query->labels != NULL)
    wpl_label_set_unref((WplLabelSet *)query->labels);
}

WplFeed *wpl_feed_new(WplSession *session, const WplQuery *query, void (*arrived)(gpointer owner),
                      gpointer owner) {
  WplFeed *feed = g_new(WplFeed, 1);
  *feed = (WplFeed){
      .session = wpl_session_ref(session),
      .has_query = query != NULL,
      .query = query != NULL ? query_copy(query) : (WplQuery){.labels = NULL},
      .arrived = arrived,
      .owner = owner,
      .held = g_hash_table_new_full(NULL, NULL, NULL, held_free),
      .scratch = spans_new(),
      .missing = g_array_new(FALSE, FALSE, sizeof(WplId)),
  };
  return feed;
}

void wpl_feed_free(WplFeed *feed) {
  wpl_job_cancel(&feed->job);
  query_clear(&feed->query);
  g_hash_table_unref(feed->held);
  g_array_unref(feed->scratch);
  g_array_unref(feed->missing);
  wpl_session_unref(feed->session);
  g_free(feed);
}

const WplQuery *wpl_feed_query(const WplFeed *feed) {
  return &feed->query;
}

static gboolean contains(WplRange outer, WplRange inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

static gboolean serves(Window have, Window wanted) {
  return have.ns_per_pixel > 0 && contains(have.range, wanted.range) &&
         wpl_bucket_length(have.ns_per_pixel) == wpl_bucket_length(wanted.ns_per_pixel);
}

static void read_spans(WplSession *session, const WplQuery *filter, WplId lane, Window window,
                       GCancellable *cancellable, GArray *spans) {
  if (filter == NULL) {
    wpl_session_spans(session, lane, window.range, window.ns_per_pixel, WPL_FETCH_WAIT, spans);
    return;
  }
  WplQuery query = *filter;
  query.lane = lane;
  query.range = window.range;
  query.match = WPL_MATCH_OVERLAPS;
  wpl_session_matching_spans(session, &query, window.ns_per_pixel, cancellable, spans);
}

/* Brings the tiles on both sides into the session's cache, ahead of a pan. */
static void read_ahead(WplSession *session, WplId lane, Window window) {
  g_autoptr(GArray) unused = spans_new();
  int64_t ahead = wpl_range_duration(window.range) / 4;
  WplRange sides[] = {{window.range.start - ahead, window.range.start},
                      {window.range.end, window.range.end + ahead}};
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
    wpl_session_spans(session, lane, sides[i], window.ns_per_pixel, WPL_FETCH_WAIT, unused);
}

static void request_work(gpointer data, const WplProgress *progress) {
  Request *request = data;
  gint64 deadline = g_get_monotonic_time() + BATCH_US;
  do {
    GArray *spans = spans_new();
    WplId lane = g_array_index(request->lanes, WplId, request->answers->len);
    read_spans(request->session, request->has_query ? &request->query : NULL, lane, request->window,
               progress->cancellable, spans);
    if (!request->has_query)
      read_ahead(request->session, lane, request->window);
    /* Rows are read on first use, which should not be on the main thread. */
    for (guint i = 0; i < spans->len; i++)
      wpl_session_label(request->session, g_array_index(spans, WplSpan, i).label);
    g_ptr_array_add(request->answers, spans);
  } while (request->answers->len < request->lanes->len && g_get_monotonic_time() < deadline &&
           !g_cancellable_is_cancelled(progress->cancellable));
}

static void request_done(gpointer owner, gpointer data) {
  WplFeed *feed = owner;
  Request *request = data;
  for (guint i = 0; i < request->answers->len; i++) {
    Held *held = g_hash_table_lookup(feed->held, GUINT_TO_POINTER(g_array_index(request->lanes, WplId, i)));
    if (held == NULL || serves(held->window, feed->window))
      continue;
    g_array_unref(held->spans);
    held->spans = g_array_ref(request->answers->pdata[i]);
    held->window = request->window;
  }
  feed->arrived(feed->owner);
}

static void request_free(gpointer data) {
  Request *request = data;
  query_clear(&request->query);
  g_array_unref(request->lanes);
  g_ptr_array_unref(request->answers);
  wpl_session_unref(request->session);
  g_free(request);
}

static void send_for_missing(WplFeed *feed) {
  static const WplJobKind tiles = {request_work, request_done, request_free, .keeps_up = TRUE};
  static const WplJobKind scan = {request_work, request_done, request_free};
  if (wpl_job_is_busy(&feed->job) && serves(feed->sent_for, feed->window))
    return;

  feed->sent_for = feed->window;
  Request *request = g_new(Request, 1);
  *request = (Request){
      .session = wpl_session_ref(feed->session),
      .has_query = feed->has_query,
      .query = query_copy(&feed->query),
      .window = feed->sent_for,
      .lanes = g_array_copy(feed->missing),
      .answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
  };
  wpl_job_start(&feed->job, feed->has_query ? &scan : &tiles, feed, request);
}

void wpl_feed_begin(WplFeed *feed, WplRange range, double ns_per_pixel) {
  feed->window = (Window){range, ns_per_pixel};
  feed->frame++;
  feed->n_asked = 0;
  g_array_set_size(feed->missing, 0);
}

static void refresh(WplFeed *feed, WplId lane, Held *held) {
  gboolean exact = feed->arrived == NULL;
  g_array_set_size(feed->scratch, 0);
  if (exact)
    read_spans(feed->session, feed->has_query ? &feed->query : NULL, lane, feed->window, NULL, feed->scratch);
  else if (!feed->has_query)
    exact = wpl_session_spans(feed->session, lane, feed->window.range, feed->window.ns_per_pixel,
                              WPL_FETCH_CACHED, feed->scratch);
  if (!exact) {
    g_array_append_val(feed->missing, lane);
    /* Of the two stand-ins, the earlier frame's has no holes as far as it reaches. */
    WplRange wanted = feed->window.range;
    if (feed->scratch->len == 0 ||
        wpl_range_overlap(held->window.range, wanted) > wpl_range_duration(wanted) / 4 * 3)
      return;
  }
  GArray *spans = feed->scratch;
  feed->scratch = held->spans;
  *held = (Held){exact ? feed->window : (Window){.ns_per_pixel = 0}, spans, held->frame};
}

/* The first span that starts at or after `time`. */
static guint find_start(const GArray *spans, int64_t time) {
  guint low = 0, high = spans->len;
  while (low < high) {
    guint middle = (low + high) / 2;
    if (g_array_index(spans, WplSpan, middle).start < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

WplSpans wpl_feed_spans(WplFeed *feed, WplId lane) {
  Held *held = g_hash_table_lookup(feed->held, GUINT_TO_POINTER(lane));
  if (held == NULL) {
    held = g_new(Held, 1);
    *held = (Held){.spans = spans_new()};
    g_hash_table_insert(feed->held, GUINT_TO_POINTER(lane), held);
  }
  if (held->frame != feed->frame) {
    held->frame = feed->frame;
    feed->n_asked++;
    if (!serves(held->window, feed->window))
      refresh(feed, lane, held);
  }
  if (held->spans->len == 0)
    return (WplSpans){0};

  const WplSpan *spans = &g_array_index(held->spans, WplSpan, 0);
  /* A bucket and a long event that starts in it may both reach into the range; of a device's matches, any. */
  guint first = feed->has_query ? 0 : find_start(held->spans, feed->window.range.start);
  first -= MIN(first, 2);
  return (WplSpans){spans + first, spans + find_start(held->spans, feed->window.range.end)};
}

static gboolean is_unused(gpointer lane, gpointer held, gpointer feed) {
  return ((Held *)held)->frame != ((WplFeed *)feed)->frame;
}

double wpl_feed_end(WplFeed *feed) {
  g_hash_table_foreach_remove(feed->held, is_unused, feed);
  if (feed->missing->len == 0) {
    if (feed->has_query)
      wpl_job_cancel(&feed->job);
    return 1;
  }
  send_for_missing(feed);
  return 1 - (double)feed->missing->len / feed->n_asked;
}
