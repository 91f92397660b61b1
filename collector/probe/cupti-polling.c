#include "probe/cupti-polling.h"

#include "probe/stacks/stacks.h"

#define LONGEST_BUSY_GAP_NS 20000
/* An interrupt counts as the thread's CPU time. Longer gaps may make up this part of a spell. */
#define SPELL_PER_INTERRUPTED_TIME 16
#define LONGEST_INTERRUPT_NS 500000
#define LONGEST_SLEEP_NS 50000000
#define LEAST_QUERIES 8
#define LEAST_QUERIES_WITH_SLEEP 3
/* The end of a spell shows only at the thread's next call, which may never come. So a spell is written again
 * whenever it has grown by this part, which takes under 400 records in a day. */
#define GROWTH_BETWEEN_WRITES 16
#define LEAST_GROWTH_NS 100000

static int64_t cpu_time(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static bool is_spell(const WplPolling *polling) {
  return polling->n_queries >= (polling->has_slept ? LEAST_QUERIES_WITH_SLEEP : LEAST_QUERIES);
}

static void write_spell(WplPolling *polling) {
  if (is_spell(polling) && polling->record.end != polling->written_end) {
    wpl_probe_write(&polling->record, sizeof polling->record);
    polling->written_end = polling->record.end;
  }
}

void wpl_polling_end(WplPolling *polling) {
  write_spell(polling);
  polling->n_queries = 0;
}

/* Reading the CPU time is a system call, so it is done only after a long gap. All the time from one reading
 * to that gap is taken to have been spent on the CPU. */
static bool has_only_waited(WplPolling *polling, const WplSpoolPolling *query) {
  int64_t gap = query->start - polling->returned_at;
  if (gap <= LONGEST_BUSY_GAP_NS)
    return true;
  int64_t now = cpu_time();
  int64_t busy_in_gap = now - polling->cpu_time - (polling->returned_at - polling->cpu_read_at);
  bool was_asleep = gap <= LONGEST_SLEEP_NS && busy_in_gap < gap / 2;
  polling->cpu_read_at = query->end;
  polling->cpu_time = now;
  polling->has_slept |= was_asleep;
  if (was_asleep)
    return true;
  polling->interrupted += gap;
  return gap <= LONGEST_INTERRUPT_NS &&
         polling->interrupted <= (query->start - polling->record.start) / SPELL_PER_INTERRUPTED_TIME;
}

bool wpl_polling_add(WplPolling *polling, const WplSpoolPolling *query, uint64_t subject, bool was_ready) {
  if (polling->n_queries > 0 && !has_only_waited(polling, query))
    wpl_polling_end(polling);
  if (polling->n_queries == 0) {
    if (!was_ready)
      *polling = (WplPolling){*query, query->start, query->end, query->end, cpu_time(), subject, 1};
    return false;
  }
  polling->n_queries++;
  bool takes_stack = !polling->has_stack && is_spell(polling);
  if (takes_stack) {
    polling->record.stack = wpl_stack_here();
    polling->has_stack = true;
  }
  polling->record.head.small = query->head.small;
  polling->record.end = query->end;
  polling->record.stream = query->stream;
  polling->record.event = query->event;
  int64_t growth = query->end - polling->written_end;
  if (was_ready && subject == polling->failed_subject)
    wpl_polling_end(polling);
  else if (growth > LEAST_GROWTH_NS && growth > (query->end - polling->record.start) / GROWTH_BETWEEN_WRITES)
    write_spell(polling);
  polling->failed_subject = was_ready ? 0 : subject;
  polling->returned_at =
      polling->record.end == polling->written_end || takes_stack ? wpl_probe_now() : query->end;
  return true;
}
