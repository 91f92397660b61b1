/* The records of instrumented functions and loops. */
#pragma once

#include "spool/records.h"

typedef enum {
  WPL_RECORD_SCOPE_BEGIN = WPL_FAMILY_SCOPES, /* WplSpoolMoment; id: the site; small: depth */
  WPL_RECORD_SCOPE_END = WPL_FAMILY_SCOPES + WPL_FAMILY_NOTES, /* WplSpoolScopeEnd; small: depth */
  WPL_RECORD_SCOPE_FOLD,                                       /* WplSpoolScopeFold; id: the site */
} WplSpoolScopeType;

/* A definition. */
typedef struct {
  uint32_t name, function, file, variable, reason, skipped; /* texts */
  uint32_t line, last_line;
  uint32_t is_loop, dependency;
} WplSpoolScopeSite;

typedef struct {
  WplSpoolRecord head;
  int64_t time;
  int64_t iterations; /* left off for a function */
} WplSpoolScopeEnd;

/* Occurrences up to `time` that were only counted. */
typedef struct {
  WplSpoolRecord head;
  int64_t time;
  int64_t occurrences, iterations;
  uint64_t tid;
} WplSpoolScopeFold;
