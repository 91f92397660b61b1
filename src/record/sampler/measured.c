#include "record/sampler/measured.h"

#define MAX_KEPT 2000000
#define CALL_MARGIN_NS 100

typedef struct {
  GArray *calls; /* WplStretch */
  GArray *sites; /* WplStretch of no length: a moment in or just before a call, and its stack */
  GArray *scopes;
  gboolean lacks_scopes;
} Thread;

struct WplMeasured {
  WplWriter *writer;
  GHashTable *threads;
  GHashTable *is_own; /* by site */
  guint n_calls, n_sites, n_scopes;
};

static void free_thread(gpointer data) {
  Thread *thread = data;
  g_array_unref(thread->calls);
  g_array_unref(thread->sites);
  g_array_unref(thread->scopes);
  g_free(thread);
}

static Thread *thread_of(WplMeasured *measured, WplId id) {
  Thread *thread = g_hash_table_lookup(measured->threads, GUINT_TO_POINTER(id));
  if (thread == NULL) {
    thread = g_new(Thread, 1);
    *thread =
        (Thread){g_array_new(FALSE, FALSE, sizeof(WplStretch)), g_array_new(FALSE, FALSE, sizeof(WplStretch)),
                 g_array_new(FALSE, FALSE, sizeof(WplMeasuredScope))};
    g_hash_table_insert(measured->threads, GUINT_TO_POINTER(id), thread);
  }
  return thread;
}

static void note_event(gpointer data, const WplRecord *record, const WplLabel *label) {
  WplMeasured *measured = data;
  if (wpl_kind_is(label->kind, WPL_KINDS_CALLS) && measured->n_calls < MAX_KEPT) {
    measured->n_calls++;
    WplStretch call = {record->start, record->end, label->site};
    g_array_append_val(thread_of(measured, record->owner)->calls, call);
  } else if (wpl_kind_is(label->kind, WPL_KINDS_SCOPES) && record->start < record->end) {
    Thread *thread = thread_of(measured, record->owner);
    WplMeasuredScope scope = {record->start, record->end, record->label};
    thread->lacks_scopes = measured->n_scopes == MAX_KEPT;
    measured->n_scopes += !thread->lacks_scopes;
    if (!thread->lacks_scopes)
      g_array_append_val(thread->scopes, scope);
  }
}

static void note_call_site(gpointer data, WplId thread, int64_t time, WplId site) {
  WplMeasured *measured = data;
  if (measured->n_sites == MAX_KEPT)
    return;
  measured->n_sites++;
  WplStretch moment = {time, time, site};
  g_array_append_val(thread_of(measured, thread)->sites, moment);
}

WplMeasured *wpl_measured_new(WplWriter *writer) {
  WplMeasured *measured = g_new(WplMeasured, 1);
  *measured = (WplMeasured){writer, g_hash_table_new_full(NULL, NULL, NULL, free_thread),
                            g_hash_table_new(NULL, NULL)};
  wpl_writer_watch(writer, (WplWriterWatch){note_event, note_call_site, measured});
  return measured;
}

void wpl_measured_stop(WplMeasured *measured) {
  wpl_writer_watch(measured->writer, (WplWriterWatch){0});
}

void wpl_measured_free(WplMeasured *measured) {
  wpl_measured_stop(measured);
  g_hash_table_unref(measured->threads);
  g_hash_table_unref(measured->is_own);
  g_free(measured);
}

gboolean wpl_measured_is_full(const WplMeasured *measured) {
  return measured->n_calls == MAX_KEPT || measured->n_scopes == MAX_KEPT;
}

/* Calls and scopes both begin with their times. */
static int compare_ranges(gconstpointer left, gconstpointer right) {
  const int64_t *a = left, *b = right;
  return a[0] != b[0] ? WPL_COMPARE(a[0], b[0]) : WPL_COMPARE(b[1], a[1]);
}

static gboolean is_own_stack(WplMeasured *measured, WplId stack) {
  gpointer known;
  if (g_hash_table_lookup_extended(measured->is_own, GUINT_TO_POINTER(stack), NULL, &known))
    return known != NULL;
  gboolean is_own = stack != 0;
  for (WplId id = stack; id != 0 && is_own;) {
    const WplSite *site = wpl_writer_get(measured->writer, WPL_TABLE_SITES, id);
    is_own = (site->flags & WPL_SITE_BORROWED) == 0;
    id = site->caller;
  }
  g_hash_table_insert(measured->is_own, GUINT_TO_POINTER(stack), GINT_TO_POINTER(is_own));
  return is_own;
}

GArray *wpl_measured_take_calls(WplMeasured *measured, WplId thread_id, WplRange kept) {
  Thread *thread = thread_of(measured, thread_id);
  g_array_sort(thread->calls, compare_ranges);
  g_array_sort(thread->sites, compare_ranges);
  WplStretch *calls = (WplStretch *)thread->calls->data;
  guint count = 0;
  for (guint i = 0, next_site = 0; i < thread->calls->len; i++) {
    WplStretch call = calls[i];
    const WplStretch *sites = (const WplStretch *)thread->sites->data;
    for (; next_site < thread->sites->len && sites[next_site].start < call.end; next_site++)
      if (call.site == 0 || sites[next_site].start <= call.start)
        call.site = sites[next_site].site;
    int64_t free_from = count > 0 ? calls[count - 1].end : kept.start;
    int64_t end = MIN(call.end + CALL_MARGIN_NS, MAX(call.end, kept.end));
    if (end > free_from && is_own_stack(measured, call.site))
      calls[count++] = (WplStretch){MAX(call.start - CALL_MARGIN_NS, free_from), end, call.site};
  }
  return g_array_ref(g_array_set_size(thread->calls, count));
}

GArray *wpl_measured_take_scopes(WplMeasured *measured, WplId thread_id) {
  Thread *thread = thread_of(measured, thread_id);
  if (thread->lacks_scopes)
    return NULL;
  g_array_sort(thread->scopes, compare_ranges);
  return g_array_ref(thread->scopes);
}
