/* A seeded session of unruly events, beside the plain list that it was written from. */
#pragma once

#include "session/reader.h"

typedef struct {
  int64_t start, end, value;
  uint64_t correlation;
  int64_t launched, call_end; /* GPU work: its call's times, or WPL_NO_TIME */
  WplId label, owner;
  WplKind kind;
} WplPlainEvent;

typedef struct {
  WplSession *session;
  GRand *random;
  WplPlainEvent *events;
  size_t count;
  int64_t duration;
} WplRandomSession;

/* Has overlaps, ties, events of no length and rare long ones, and is written in random order. No call blocks,
 * apart from those that synchronize, and none lies inside another. */
WplRandomSession wpl_random_session(guint32 seed, size_t count);
void wpl_random_session_clear(WplRandomSession *made);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplRandomSession, wpl_random_session_clear)

/* Of any size, sometimes reaching outside the session. */
WplRange wpl_random_range(WplRandomSession *made);
