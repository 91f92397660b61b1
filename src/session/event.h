/* Events and the time ranges that they lie in. Time is nanoseconds from the session's first event. */
#pragma once

#include "base/compare.h"

#include <glib.h>
#include <stdint.h>

/* A row of one of the session's tables. Ids count from 1; 0 is "none". */
typedef uint32_t WplId;

static inline int wpl_compare_ids(const void *a, const void *b) {
  return WPL_COMPARE(*(const WplId *)a, *(const WplId *)b);
}

#define WPL_NO_TIME INT64_MIN

/* Half open: [start, end). */
typedef struct {
  int64_t start, end;
} WplRange;

/* Wider than any session, and safe to subtract. */
#define WPL_ALL_TIME ((WplRange){-(INT64_C(1) << 61), INT64_C(1) << 61})

static inline int64_t wpl_range_duration(WplRange range) {
  return range.end - range.start;
}

static inline int64_t wpl_range_overlap(WplRange a, WplRange b) {
  return MAX(0, MIN(a.end, b.end) - MAX(a.start, b.start));
}

/* The numbers are stored in sessions: add new kinds at the end. */
typedef enum {
  /* A thread's Functions row */
  WPL_KIND_FUNCTION, /* value: calls that this event stands for when folded, else 0 */
  WPL_KIND_RANGE,    /* NVTX range or user annotation */
  WPL_KIND_MARK,
  WPL_KIND_OPERATOR, /* a framework's operator */
  WPL_KIND_PYTHON,
  /* A thread's Loops row */
  WPL_KIND_LOOP, /* value: iterations */
  /* A thread's CPU Overhead row: runtime and driver calls, then time that is no call of the program's */
  WPL_KIND_CALL_LAUNCH,
  WPL_KIND_CALL_COPY,       /* copies and memsets */
  WPL_KIND_CALL_ALLOCATION, /* value: bytes allocated, or freed if negative */
  WPL_KIND_CALL_WAIT,
  WPL_KIND_CALL_OTHER,
  WPL_KIND_STARTUP,  /* context creation, module loading, JIT */
  WPL_KIND_PROFILER, /* the profiler's own work */
  /* A stream */
  WPL_KIND_KERNEL,
  WPL_KIND_COPY,   /* value: bytes */
  WPL_KIND_MEMSET, /* value: bytes */
  WPL_KIND_GRAPH,  /* a whole graph launch, where its nodes were not traced */
  WPL_N_KINDS,
} WplKind;

typedef uint32_t WplKinds;
#define WPL_KINDS(kind) ((WplKinds)1 << (kind))
#define WPL_KINDS_BETWEEN(first, last) (WPL_KINDS((last) + 1) - WPL_KINDS(first))
#define WPL_KINDS_SCOPES (WPL_KINDS_BETWEEN(WPL_KIND_FUNCTION, WPL_KIND_LOOP) & ~WPL_KINDS(WPL_KIND_MARK))
#define WPL_KINDS_CALLS WPL_KINDS_BETWEEN(WPL_KIND_CALL_LAUNCH, WPL_KIND_CALL_OTHER)
#define WPL_KINDS_GPU WPL_KINDS_BETWEEN(WPL_KIND_KERNEL, WPL_KIND_GRAPH)

static inline gboolean wpl_kind_is(WplKind kind, WplKinds kinds) {
  return (WPL_KINDS(kind) & kinds) != 0;
}

const char *wpl_kind_key(WplKind kind);   /* stable, for machines: "kernel", "call_launch" */
const char *wpl_kind_title(WplKind kind); /* translated, for people: "Kernel", "Launch" */

/* An event as read from a session. It is a plain value; `lane` and `index` identify it. */
typedef struct {
  int64_t start, end;
  int64_t value;        /* see WplKind; 0 if unknown */
  uint64_t correlation; /* shared by a call and the GPU work that it launched, within a process; 0 if none */
  union {
    int64_t launched; /* GPU work: the start of its call, or WPL_NO_TIME */
    int64_t waiting;  /* calls: how long, from its start, it waited for the GPU */
  };
  uint64_t index; /* position in its lane */
  WplId label;
  WplId lane; /* 0 in an empty WplEvent, which stands for "no event" */
} WplEvent;

static inline WplRange wpl_event_range(const WplEvent *event) {
  return (WplRange){event->start, event->end};
}

static inline int64_t wpl_event_duration(const WplEvent *event) {
  return event->end - event->start;
}

static inline gboolean wpl_event_is_same(const WplEvent *a, const WplEvent *b) {
  return a->lane == b->lane && a->index == b->index;
}
