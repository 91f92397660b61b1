#include "scene/span-cache.h"

#include "base/job.h"
#include "scene/phases.h"

#include <math.h>

/* A worker hands over what it has after this long, so that lanes fill in one after another. */
#define BATCH_US 60000

typedef struct {
  WplRange range;
  double ns_per_pixel;
} Window;

/* A lane, and in the upper half the device for which its events stand as phases, if any. */
typedef uint64_t Key;

/* A lane's spans. */
typedef struct {
  Window window; /* in which they are exact; all zero for a stand-in */
  GArray *spans;
  guint frame; /* that last asked for them */
} Held;

struct WplSpanCache {
  WplSession *session;
  gboolean has_query;
  WplQuery query;
  void (*arrived)(gpointer owner);
  gpointer owner;

  GHashTable *held; /* by Key */
  GArray *scratch;
  Window window, sent_for;
  guint frame, n_asked;
  GArray *missing; /* Key */
  WplJob job;
};

typedef struct {
  WplSession *session;
  gboolean has_query;
  WplQuery query;
  Window window;
  GArray *keys;
  GPtrArray *answers; /* for the first of `keys` */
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

WplSpanCache *wpl_span_cache_new(WplSession *session, const WplQuery *query, void (*arrived)(gpointer owner),
                                 gpointer owner) {
  WplSpanCache *cache = g_new(WplSpanCache, 1);
  *cache = (WplSpanCache){
      .session = wpl_session_ref(session),
      .has_query = query != NULL,
      .query = query != NULL ? query_copy(query) : (WplQuery){.labels = NULL},
      .arrived = arrived,
      .owner = owner,
      .held = g_hash_table_new_full(NULL, NULL, NULL, held_free),
      .scratch = spans_new(),
      .missing = g_array_new(FALSE, FALSE, sizeof(Key)),
  };
  return cache;
}

void wpl_span_cache_free(WplSpanCache *cache) {
  wpl_job_cancel(&cache->job);
  query_clear(&cache->query);
  g_hash_table_unref(cache->held);
  g_array_unref(cache->scratch);
  g_array_unref(cache->missing);
  wpl_session_unref(cache->session);
  g_free(cache);
}

const WplQuery *wpl_span_cache_query(const WplSpanCache *cache) {
  return &cache->query;
}

static gboolean contains(WplRange outer, WplRange inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

static gboolean serves(Window have, Window wanted) {
  return have.ns_per_pixel > 0 && contains(have.range, wanted.range) &&
         wpl_bucket_length(have.ns_per_pixel) == wpl_bucket_length(wanted.ns_per_pixel);
}

static WplId device_of(Key key) {
  return key >> 32;
}

/* Phases take long to find, so they are read on both sides too, and serve at any zoom once told apart. */
static Window window_read(Key key, Window window) {
  int64_t more = device_of(key) != 0 ? wpl_range_duration(window.range) / 2 : 0;
  return (Window){{window.range.start - more, window.range.end + more}, window.ns_per_pixel};
}

static gboolean is_exact(const Held *held, Key key, Window wanted) {
  return serves(held->window, wanted) ||
         (device_of(key) != 0 && held->spans->len > 0 && !g_array_index(held->spans, WplSpan, 0).shared &&
          contains(held->window.range, wanted.range));
}

static void read_spans(WplSession *session, const WplQuery *filter, Key key, Window window,
                       GCancellable *cancellable, GArray *spans) {
  WplId lane = (WplId)key;
  if (device_of(key) != 0) {
    wpl_phases_on_device(session, lane, device_of(key), window_read(key, window).range, spans);
    return;
  }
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
    Key key = g_array_index(request->keys, Key, request->answers->len);
    read_spans(request->session, request->has_query ? &request->query : NULL, key, request->window,
               progress->cancellable, spans);
    if (!request->has_query && device_of(key) == 0)
      read_ahead(request->session, key, request->window);
    /* Rows are read on first use, which should not be on the main thread. */
    for (guint i = 0; i < spans->len; i++)
      wpl_session_label(request->session, g_array_index(spans, WplSpan, i).label);
    g_ptr_array_add(request->answers, spans);
  } while (request->answers->len < request->keys->len && g_get_monotonic_time() < deadline &&
           !g_cancellable_is_cancelled(progress->cancellable));
}

static void request_done(gpointer owner, gpointer data) {
  WplSpanCache *cache = owner;
  Request *request = data;
  for (guint i = 0; i < request->answers->len; i++) {
    Key key = g_array_index(request->keys, Key, i);
    Held *held = g_hash_table_lookup(cache->held, GSIZE_TO_POINTER(key));
    if (held == NULL || is_exact(held, key, cache->window))
      continue;
    g_array_unref(held->spans);
    held->spans = g_array_ref(request->answers->pdata[i]);
    held->window = window_read(key, request->window);
  }
  cache->arrived(cache->owner);
}

static void request_free(gpointer data) {
  Request *request = data;
  query_clear(&request->query);
  g_array_unref(request->keys);
  g_ptr_array_unref(request->answers);
  wpl_session_unref(request->session);
  g_free(request);
}

static void send_for_missing(WplSpanCache *cache) {
  static const WplJobKind tiles = {request_work, request_done, request_free, .keeps_up = TRUE};
  static const WplJobKind scan = {request_work, request_done, request_free};
  if (wpl_job_is_busy(&cache->job) && serves(cache->sent_for, cache->window))
    return;

  cache->sent_for = cache->window;
  Request *request = g_new(Request, 1);
  *request = (Request){
      .session = wpl_session_ref(cache->session),
      .has_query = cache->has_query,
      .query = query_copy(&cache->query),
      .window = cache->sent_for,
      .keys = g_array_copy(cache->missing),
      .answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
  };
  wpl_job_start(&cache->job, cache->has_query ? &scan : &tiles, cache, request);
}

void wpl_span_cache_begin(WplSpanCache *cache, WplRange range, double ns_per_pixel) {
  cache->window = (Window){range, ns_per_pixel};
  cache->frame++;
  cache->n_asked = 0;
  g_array_set_size(cache->missing, 0);
}

static void refresh(WplSpanCache *cache, Key key, Held *held) {
  gboolean exact = cache->arrived == NULL;
  g_array_set_size(cache->scratch, 0);
  if (exact)
    read_spans(cache->session, cache->has_query ? &cache->query : NULL, key, cache->window, NULL,
               cache->scratch);
  else if (!cache->has_query && device_of(key) == 0)
    exact = wpl_session_spans(cache->session, key, cache->window.range, cache->window.ns_per_pixel,
                              WPL_FETCH_CACHED, cache->scratch);
  if (!exact) {
    g_array_append_val(cache->missing, key);
    /* Of the two stand-ins, the earlier frame's has no holes as far as it reaches. */
    WplRange wanted = cache->window.range;
    if (cache->scratch->len == 0 ||
        wpl_range_overlap(held->window.range, wanted) > wpl_range_duration(wanted) / 4 * 3)
      return;
  }
  GArray *spans = cache->scratch;
  cache->scratch = held->spans;
  *held = (Held){exact ? cache->window : (Window){.ns_per_pixel = 0}, spans, held->frame};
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

static WplSpans spans_of(WplSpanCache *cache, Key key) {
  Held *held = g_hash_table_lookup(cache->held, GSIZE_TO_POINTER(key));
  if (held == NULL) {
    held = g_new(Held, 1);
    *held = (Held){.spans = spans_new()};
    g_hash_table_insert(cache->held, GSIZE_TO_POINTER(key), held);
  }
  if (held->frame != cache->frame) {
    held->frame = cache->frame;
    cache->n_asked++;
    if (!is_exact(held, key, cache->window))
      refresh(cache, key, held);
  }
  if (held->spans->len == 0)
    return (WplSpans){0};

  const WplSpan *spans = &g_array_index(held->spans, WplSpan, 0);
  /* A bucket and a long event that starts in it may both reach into the range; of a device's matches, any. */
  guint first = cache->has_query ? 0 : find_start(held->spans, cache->window.range.start);
  first -= MIN(first, 2);
  return (WplSpans){spans + first, spans + find_start(held->spans, cache->window.range.end)};
}

WplSpans wpl_span_cache_spans(WplSpanCache *cache, WplId lane) {
  return spans_of(cache, lane);
}

WplSpans wpl_span_cache_phases(WplSpanCache *cache, WplId lane, WplId device) {
  return spans_of(cache, (Key)device << 32 | lane);
}

static gboolean is_unused(gpointer key, gpointer held, gpointer cache) {
  return ((Held *)held)->frame != ((WplSpanCache *)cache)->frame;
}

double wpl_span_cache_end(WplSpanCache *cache) {
  g_hash_table_foreach_remove(cache->held, is_unused, cache);
  if (cache->missing->len == 0) {
    if (cache->has_query)
      wpl_job_cancel(&cache->job);
    return 1;
  }
  send_for_missing(cache);
  return 1 - (double)cache->missing->len / cache->n_asked;
}
