/* This process's file in the spool, and the lock under which it grows. */
#pragma once

#include "probe/probe.h"

/* A mapped chunk and the room that is left in it. */
typedef struct {
  char *next, *end;
  WplSpoolChunk *chunk;
  WplSpoolControl *control; /* of the spool that it lies in */
} WplChunkCursor;

typedef struct {
  int saved_errno, cancel_state;
} WplSpoolLock;

/* Fails, so that a signal handler cannot deadlock, if this thread is inside the probe already. */
bool wpl_spool_lock(WplSpoolLock *lock);
void wpl_spool_unlock(const WplSpoolLock *lock);

/* Under the lock. Moves `cursor` to a new chunk with room for `size` bytes, or leaves it as it is. */
bool wpl_spool_grow(WplChunkCursor *cursor, size_t size, bool for_definitions);
void wpl_spool_drop_chunk(WplChunkCursor *cursor);

/* Makes the file if need be. Never NULL: failing that, it gives a stand-in that nobody reads. */
WplSpoolProcess *wpl_spool_process(void);

/* Turns the probe to the spool in `folder`. */
bool wpl_spool_attach(const char *folder);

/* What the other files do at these moments. The first runs under the lock. */
void wpl_definitions_rewrite(void);
void wpl_definitions_forget_parent(void);
void wpl_records_forget_parent(void);
bool wpl_thread_enter(void);
void wpl_thread_leave(void);
