#include "analysis/steps/stored.h"

#include "analysis/tally.h"
#include "session/codec/bytes.h"
#include "session/results.h"

#define KEY "runs"
#define PAGE_RUNS 1024

/* A run opens with its role, shifted above these bits. */
enum {
  HAS_GPU_WORK = 1,
  HAS_NEW_NAME = 2,
  ROLE_SHIFT = 2
};

/* What is added to either must be stored too. */
G_STATIC_ASSERT(sizeof(WplRun) == sizeof(WplRunMark) + sizeof(WplRange) + 2 * sizeof(guint));
G_STATIC_ASSERT(sizeof(WplSteps) ==
                8 * sizeof(guint) + 2 * sizeof(int64_t) + sizeof(WplSpread) + sizeof(WplRange));

struct WplRunTable {
  WplSession *session;
  WplRunTableHead head;
  guint n_pages;
  guint *steady_before; /* by page, and one more */
  WplRun **pages;       /* filled on first use and then never changed */
  GArray *all;          /* that the pages lie in, unless they come from the session */
  GMutex mutex;
  GStringChunk *names;
};

static WplRunTable *table_new(WplSession *session, WplRunTableHead head) {
  WplRunTable *table = g_new(WplRunTable, 1);
  guint n_pages = (head.count - 1) / PAGE_RUNS + 1;
  *table = (WplRunTable){
      wpl_session_ref(session),         head, n_pages, g_new0(guint, n_pages + 1), g_new0(WplRun *, n_pages),
      .names = g_string_chunk_new(4096)};
  g_mutex_init(&table->mutex);
  return table;
}

void wpl_run_table_free(WplRunTable *table) {
  for (guint page = 0; table->all == NULL && page < table->n_pages; page++)
    g_free(table->pages[page]);
  g_clear_pointer(&table->all, g_array_unref);
  g_string_chunk_free(table->names);
  g_mutex_clear(&table->mutex);
  g_free(table->pages);
  g_free(table->steady_before);
  wpl_session_unref(table->session);
  g_free(table);
}

static guint count_in_page(const WplRunTable *table, guint page) {
  return MIN(PAGE_RUNS, table->head.count - page * PAGE_RUNS);
}

WplRunTable *wpl_run_table_new(WplSession *session, GArray *runs, WplRunTableHead head) {
  head.count = runs->len;
  WplRunTable *table = table_new(session, head);
  table->all = g_array_ref(runs);
  guint n_steady = 0;
  for (guint page = 0; page < table->n_pages; page++) {
    const WplRun *first = table->pages[page] = &g_array_index(runs, WplRun, (size_t)page * PAGE_RUNS);
    for (const WplRun *run = first, *end = first + count_in_page(table, page); run < end; run++) {
      n_steady += wpl_run_is_steady(run);
      if (run->role == WPL_RUN_SLOW)
        wpl_add_to(&table->head.slow_excess, wpl_run_duration(run) - head.steps.duration.median);
    }
    table->steady_before[page + 1] = n_steady;
  }
  return table;
}

const WplRunTableHead *wpl_run_table_head(const WplRunTable *table) {
  return &table->head;
}

static char *key_of_page(guint page) {
  return g_strdup_printf(KEY "/%u", page);
}

static void keep(const WplRunTable *table, const char *key, WplPacker *packer) {
  g_autoptr(GBytes) bytes = g_bytes_new(packer->data, packer->size);
  wpl_session_keep_result(table->session, key, WPL_STORED_RUNS_VERSION, bytes);
  packer->size = 0;
}

static void pack_page(const WplRun *runs, guint count, WplPacker *out) {
  WplRunMark before = {""};
  for (const WplRun *run = runs; run < runs + count; before = run++->mark) {
    gboolean has_new_name = run->mark.name != before.name && !g_str_equal(run->mark.name, before.name);
    wpl_pack(out, run->role << ROLE_SHIFT | (has_new_name ? HAS_NEW_NAME : 0) |
                      (run->has_gpu_work ? HAS_GPU_WORK : 0));
    if (has_new_name) {
      size_t length = strlen(run->mark.name);
      wpl_pack(out, length);
      wpl_pack_bytes(out, run->mark.name, length);
    }
    wpl_pack_signed(out, run->mark.start - before.end);
    wpl_pack(out, run->mark.end - run->mark.start);
    wpl_pack(out, run->period.start - run->mark.start);
    wpl_pack(out, run->period.end - MAX(run->period.start, run->mark.end));
  }
}

void wpl_run_table_store(WplRunTable *table) {
  g_auto(WplPacker) packer = {0};
  for (guint page = 0; page < table->n_pages; page++) {
    g_autofree char *key = key_of_page(page);
    pack_page(table->pages[page], count_in_page(table, page), &packer);
    keep(table, key, &packer);
  }
  const WplRunTableHead *head = &table->head;
  const WplSteps *steps = &head->steps;
  const int64_t numbers[] = {head->count,
                             head->are_marked,
                             head->are_found,
                             head->all_alike,
                             head->slow_excess,
                             steps->count,
                             steps->n_warm_up,
                             steps->n_steady,
                             steps->n_slow,
                             steps->typical,
                             steps->slowest,
                             steps->n_long,
                             steps->are_uneven,
                             steps->mean,
                             steps->long_mean,
                             steps->duration.median,
                             steps->duration.shortest,
                             steps->duration.longest,
                             steps->duration.spread,
                             steps->span.start,
                             wpl_range_duration(steps->span)};
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
    wpl_pack(&packer, numbers[i]);
  for (guint page = 0; page < table->n_pages; page++)
    wpl_pack(&packer, table->steady_before[page + 1] - table->steady_before[page]);
  keep(table, KEY, &packer);
}

static WplUnpacker unpacker_of(GBytes *bytes) {
  if (bytes == NULL)
    return (WplUnpacker){.failed = TRUE};
  return wpl_unpacker(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* A time from `earliest` to `latest`. */
static int64_t unpack_time(WplUnpacker *bytes, int64_t earliest, int64_t latest) {
  return earliest + wpl_unpack_at_most(bytes, latest - earliest);
}

static WplRunTableHead unpack_head(WplUnpacker *bytes, WplSession *session) {
  int64_t latest = wpl_session_extent(session).end;
  int64_t most_runs = wpl_session_info(session)->n_events + wpl_session_count(session, WPL_TABLE_RUNS) + 1;
  WplRunTableHead head = {(guint)wpl_unpack_at_most(bytes, MIN(most_runs, G_MAXINT))};
  head.are_marked = wpl_unpack(bytes) != 0;
  head.are_found = wpl_unpack(bytes) != 0;
  head.all_alike = wpl_unpack(bytes) != 0;
  head.slow_excess = wpl_unpack_at_most(bytes, INT64_MAX);
  WplSteps *steps = &head.steps;
  guint *counts[] = {&steps->count,   &steps->n_warm_up, &steps->n_steady, &steps->n_slow,
                     &steps->typical, &steps->slowest,   &steps->n_long};
  for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
    *counts[i] = (guint)wpl_unpack_at_most(bytes, head.count);
  steps->are_uneven = wpl_unpack(bytes) != 0;
  int64_t *times[] = {&steps->mean,
                      &steps->long_mean,
                      &steps->duration.median,
                      &steps->duration.shortest,
                      &steps->duration.longest,
                      &steps->duration.spread,
                      &steps->span.start};
  for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
    *times[i] = wpl_unpack_at_most(bytes, latest);
  steps->span.end = unpack_time(bytes, steps->span.start, latest);
  bytes->failed |=
      steps->n_steady == 0 || steps->typical == 0 || steps->slowest == 0 || steps->n_long > steps->n_steady;
  bytes->failed |= !head.are_marked && !head.are_found && head.count > 1;
  return head;
}

WplRunTable *wpl_run_table_load(WplSession *session) {
  g_autoptr(GBytes) stored = wpl_session_result(session, KEY, WPL_STORED_RUNS_VERSION);
  WplUnpacker bytes = unpacker_of(stored);
  WplRunTableHead head = unpack_head(&bytes, session);
  if (bytes.failed)
    return NULL;
  WplRunTable *table = table_new(session, head);
  for (guint page = 0; page < table->n_pages; page++)
    table->steady_before[page + 1] =
        table->steady_before[page] + (guint)wpl_unpack_at_most(&bytes, count_in_page(table, page));
  if (bytes.failed || table->steady_before[table->n_pages] != head.steps.n_steady)
    g_clear_pointer(&table, wpl_run_table_free);
  return table;
}

static const char *unpack_name(WplRunTable *table, WplUnpacker *bytes) {
  int64_t length = wpl_unpack_at_most(bytes, INT32_MAX);
  const char *text = wpl_unpack_bytes(bytes, (size_t)length);
  bytes->failed |= length > 0 && text != NULL && !g_utf8_validate(text, length, NULL);
  g_autofree char *name = bytes->failed ? NULL : g_strndup(text, (size_t)length);
  return name != NULL ? g_string_chunk_insert_const(table->names, name) : "";
}

static gboolean unpack_page(WplRunTable *table, guint page, WplUnpacker bytes, WplRun *runs) {
  int64_t latest = wpl_session_extent(table->session).end;
  WplRunMark before = {""};
  guint n_steady = 0;
  for (WplRun *run = runs; run < runs + count_in_page(table, page); before = run++->mark) {
    int64_t head = wpl_unpack_at_most(&bytes, ((WPL_RUN_TRACED_BY_NODE + 1) << ROLE_SHIFT) - 1);
    run->role = (WplRunRole)(head >> ROLE_SHIFT);
    run->has_gpu_work = (head & HAS_GPU_WORK) != 0;
    run->mark.name = head & HAS_NEW_NAME ? unpack_name(table, &bytes) : before.name;
    int64_t gap = wpl_unpack_signed(&bytes);
    if (gap < before.start - before.end || gap > latest - before.end)
      return FALSE;
    run->mark.start = before.end + gap;
    run->mark.end = unpack_time(&bytes, run->mark.start, latest);
    run->period.start = unpack_time(&bytes, run->mark.start, latest);
    run->period.end = unpack_time(&bytes, MAX(run->period.start, run->mark.end), latest);
    n_steady += wpl_run_is_steady(run);
  }
  return !bytes.failed && n_steady == table->steady_before[page + 1] - table->steady_before[page];
}

/* The runs of a damaged page are empty, and as many of them steady as the head says. */
static WplRun *load_page(WplRunTable *table, guint page) {
  g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&table->mutex);
  if (table->pages[page] != NULL)
    return table->pages[page];
  g_autofree char *key = key_of_page(page);
  g_autoptr(GBytes) stored = wpl_session_result(table->session, key, WPL_STORED_RUNS_VERSION);
  WplRun *runs = g_new0(WplRun, count_in_page(table, page));
  if (!unpack_page(table, page, unpacker_of(stored), runs)) {
    wpl_session_reject_results(table->session);
    guint n_steady = table->steady_before[page + 1] - table->steady_before[page];
    for (guint i = 0; i < count_in_page(table, page); i++)
      runs[i] = (WplRun){{""}, .role = i < n_steady ? WPL_RUN_STEADY : WPL_RUN_OTHER};
  }
  g_atomic_pointer_set(&table->pages[page], runs);
  return runs;
}

const WplRun *wpl_run_table_get(WplRunTable *table, guint index) {
  const WplRun *page = g_atomic_pointer_get(&table->pages[index / PAGE_RUNS]);
  return (page != NULL ? page : load_page(table, index / PAGE_RUNS)) + index % PAGE_RUNS;
}

void wpl_run_table_find_steady(WplRunTable *table, guint *places, guint count) {
  guint page = 0, index = 0, n_passed = 0;
  for (guint i = 0; i < count; i++) {
    while (table->steady_before[page + 1] <= places[i]) {
      index = ++page * PAGE_RUNS;
      n_passed = table->steady_before[page];
    }
    while (n_passed <= places[i])
      n_passed += wpl_run_is_steady(wpl_run_table_get(table, index++));
    places[i] = index - 1;
  }
}
