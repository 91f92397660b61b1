#include "formats/chrome/call-links.h"

#define MOST_CALLS_AT_ONCE 64

/* Each of these starts with its time. */
typedef struct {
  int64_t start, end;
  WplId thread;
  uint32_t correlation;
} Call;

typedef struct {
  WplAllocation allocation;
  WplId thread;
} Allocation;

typedef struct {
  WplRange range;
  int32_t rank;
} FullBuffer;

typedef struct {
  uint32_t group;
  int64_t sequence;
} Collective;

struct WplCallLinks {
  WplImporter *importer;
  WplCallStacks *stacks;
  GArray *calls, *allocations, *full_buffers, *collectives;
  WplMemo *numbers;
};

/* What a key of `numbers` leads to. */
enum {
  KEY_COLLECTIVE,
  KEY_COUNT_IN_GROUP
};

WplCallLinks *wpl_call_links_new(WplImporter *importer) {
  WplCallLinks links = {importer,
                        wpl_call_stacks_new(importer->writer),
                        g_array_new(FALSE, FALSE, sizeof(Call)),
                        g_array_new(FALSE, FALSE, sizeof(Allocation)),
                        g_array_new(FALSE, FALSE, sizeof(FullBuffer)),
                        g_array_new(FALSE, FALSE, sizeof(Collective)),
                        wpl_memo_new()};
  return g_memdup2(&links, sizeof links);
}

void wpl_call_links_free(WplCallLinks *links) {
  wpl_call_stacks_free(links->stacks);
  g_array_unref(links->calls);
  g_array_unref(links->allocations);
  g_array_unref(links->full_buffers);
  g_array_unref(links->collectives);
  wpl_memo_free(links->numbers);
  g_free(links);
}

WplCallStacks *wpl_call_links_stacks(WplCallLinks *links) {
  return links->stacks;
}

void wpl_call_links_add_event(WplCallLinks *links, const WplRecord *event) {
  WplWriter *writer = links->importer->writer;
  const WplLabel *label = wpl_writer_get(writer, WPL_TABLE_LABELS, event->label);
  if (event->start > event->end)
    return;
  if (wpl_kind_is(label->kind, WPL_KINDS_CALLS))
    g_array_append_vals(links->calls, &(Call){event->start, event->end, event->owner, event->correlation}, 1);
  else
    wpl_call_stacks_add_event(links->stacks, event);
}

void wpl_call_links_add_allocation(WplCallLinks *links, WplId thread, const WplAllocation *allocation) {
  g_array_append_vals(links->allocations, &(Allocation){*allocation, thread}, 1);
}

void wpl_call_links_add_full_buffer(WplCallLinks *links, WplRange range) {
  g_array_append_vals(links->full_buffers,
                      &(FullBuffer){range, wpl_owners_selected_rank(links->importer->owners)}, 1);
}

void wpl_call_links_add_collective(WplCallLinks *links, uint32_t correlation, const char *group,
                                   int64_t sequence) {
  g_array_append_vals(links->collectives, &(Collective){g_str_hash(group), sequence}, 1);
  wpl_memo_start_with(links->numbers, KEY_COLLECTIVE, wpl_owners_selected_rank(links->importer->owners),
                      correlation);
  *wpl_memo_slot(links->numbers) = links->collectives->len;
}

static void give_stacks(WplCallLinks *links, gboolean with_stacks) {
  WplWriter *writer = links->importer->writer;
  const Call *calls = (const Call *)links->calls->data;
  Allocation *allocations = (Allocation *)links->allocations->data;
  guint n_calls = with_stacks ? links->calls->len : 0, n_allocations = links->allocations->len;
  for (guint i = 0, j = 0; i < n_calls || j < n_allocations;) {
    if (j == n_allocations || (i < n_calls && calls[i].start <= allocations[j].allocation.time)) {
      const Call *call = &calls[i++];
      wpl_writer_add_call_site(writer, call->thread, call->start,
                               wpl_call_stacks_at(links->stacks, call->thread, call->start));
    } else {
      Allocation *kept = &allocations[j++];
      if (with_stacks && kept->allocation.bytes > 0)
        kept->allocation.site = wpl_call_stacks_at(links->stacks, kept->thread, kept->allocation.time);
      wpl_writer_add_allocation(writer, &kept->allocation);
    }
  }
}

/* Waits and collectives */

static WplId process_of(const WplCallLinks *links, const Call *call) {
  return ((const WplThread *)wpl_writer_get(links->importer->writer, WPL_TABLE_THREADS, call->thread))
      ->process;
}

/* Until the importer is finished, only processes of a file with several ranks have one. */
static int32_t rank_of(const WplCallLinks *links, const Call *call) {
  const WplProcess *process =
      wpl_writer_get(links->importer->writer, WPL_TABLE_PROCESSES, process_of(links, call));
  return process->rank != NULL && process->rank[0] != '\0' ? (int32_t)g_ascii_strtoll(process->rank, NULL, 10)
                                                           : WPL_NO_RANK;
}

/* The trace does not say on which thread. */
static void give_waits(WplCallLinks *links) {
  const Call *calls = (const Call *)links->calls->data;
  guint n_started = 0;
  for (guint i = 0; i < links->full_buffers->len; i++) {
    const FullBuffer *wait = &g_array_index(links->full_buffers, FullBuffer, i);
    while (n_started < links->calls->len && calls[n_started].start <= wait->range.start)
      n_started++;
    for (guint back = 1; back <= MIN(n_started, MOST_CALLS_AT_ONCE); back++) {
      const Call *call = &calls[n_started - back];
      if (call->end >= wait->range.end && rank_of(links, call) == wait->rank) {
        wpl_writer_add_call_wait(links->importer->writer, call->thread, wait->range);
        break;
      }
    }
  }
}

static void add_collective_edges(WplCallLinks *links) {
  for (guint i = 0; i < links->calls->len && links->collectives->len > 0; i++) {
    const Call *call = &g_array_index(links->calls, Call, i);
    int32_t rank = rank_of(links, call);
    wpl_memo_start_with(links->numbers, KEY_COLLECTIVE, rank, call->correlation);
    uint32_t number = wpl_memo_peek(links->numbers);
    if (number == 0)
      continue;
    *wpl_memo_slot(links->numbers) = 0; /* a driver call inside it has the same id */
    const Collective *collective = &g_array_index(links->collectives, Collective, number - 1);
    wpl_memo_start_with(links->numbers, KEY_COUNT_IN_GROUP, rank, collective->group);
    uint32_t counted = ++*wpl_memo_slot(links->numbers);
    uint32_t sequence = collective->sequence >= 0 ? (uint32_t)collective->sequence : counted;
    wpl_writer_add_edge(links->importer->writer,
                        &(WplEdge){call->start, call->correlation,
                                   (uint64_t)(collective->group >> 1) << 32 | sequence, WPL_EDGE_COLLECTIVE,
                                   process_of(links, call)});
  }
}

static int compare_starts(gconstpointer a, gconstpointer b) {
  return WPL_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* They mostly come in order. */
static void sort_by_start(GArray *array) {
  size_t size = g_array_get_element_size(array);
  for (size_t i = 1; i < array->len; i++) {
    if (compare_starts(array->data + (i - 1) * size, array->data + i * size) > 0) {
      g_array_sort(array, compare_starts);
      return;
    }
  }
}

void wpl_call_links_finish(WplCallLinks *links, gboolean with_stacks) {
  with_stacks = with_stacks && wpl_call_stacks_have_frames(links->stacks);
  if (with_stacks)
    wpl_call_stacks_finish(links->stacks);
  if (with_stacks || links->full_buffers->len + links->collectives->len > 0)
    sort_by_start(links->calls);
  sort_by_start(links->allocations);
  sort_by_start(links->full_buffers);
  give_stacks(links, with_stacks);
  give_waits(links);
  add_collective_edges(links);
}
