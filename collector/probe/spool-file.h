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

/* Set while the thread holds the lock or writes a record, so that a signal handler does neither. */
extern _Thread_local volatile bool wpl_thread_is_in_probe __attribute__((visibility("hidden")));

/* Fails, so that a signal handler cannot deadlock, if this thread is inside the probe already. Fails too if
 * another thread keeps the lock for seconds. */
bool wpl_spool_lock(WplSpoolLock *lock);
void wpl_spool_unlock(const WplSpoolLock *lock);

/* Under the lock. Moves `cursor` to a new chunk with room for `size` bytes, or leaves it as it is. */
bool wpl_spool_grow(WplChunkCursor *cursor, size_t size, WplSpoolContents contents);
/* Lets go of a chunk that nobody will write to again. */
void wpl_spool_leave_chunk(WplChunkCursor *cursor);
/* The same for one that is the parent process's. */
void wpl_spool_drop_chunk(WplChunkCursor *cursor);

/* Makes the file if need be. Never NULL: failing that, it gives a stand-in that nobody reads. */
WplSpoolProcess *wpl_spool_process(void);

/* Under the lock. Makes the probe write to the spool in `folder`. */
bool wpl_spool_use_folder(const char *folder);
void wpl_spool_forget_parent(void);
