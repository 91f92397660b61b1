/* Turns a thread's queries of streams and events into one wait for each spell of polling. Queries with work
 * between them, as a framework's allocator makes, are no spell. */
#pragma once

#include "probe/probe.h"

/* Starts out zeroed. */
typedef struct {
  WplSpoolPolling record; /* from the first query to the latest */
  int64_t written_end;
  int64_t returned_at; /* from the latest query, with the probe's own work */
  int64_t cpu_read_at, cpu_time;
  uint64_t failed_subject; /* what the latest query asked about, if that was not ready */
  uint64_t n_queries;      /* 0 outside a spell */
  int64_t interrupted;     /* the long gaps that were spent on the CPU */
  bool has_slept, has_stack;
} WplPolling;

/* `query` describes one query as a spell of its own. `subject` is the stream or event that it asked about.
 * Returns whether it went on with a spell that had begun before. */
bool wpl_polling_add(WplPolling *polling, const WplSpoolPolling *query, uint64_t subject, bool was_ready);
/* Call it when the thread does something else. */
void wpl_polling_end(WplPolling *polling);
