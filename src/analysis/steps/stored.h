/* A session's runs with their periods and roles. The session stores its default ones as results, in pages
 * that are read when needed, so opening them takes no longer for a million steps than for ten. */
#pragma once

#include "analysis/steps/run.h"
#include "session/reader.h"

/* Raise it whenever a change gives a session other runs, periods or roles. */
#define WPL_STORED_RUNS_VERSION 7

typedef struct {
  guint count;
  gboolean are_marked, are_found; /* neither, where the whole session is the one run */
  gboolean all_alike;
  WplSteps steps;
  int64_t slow_excess; /* of all slow runs over the median */
} WplRunTableHead;

/* May be used from any thread. */
typedef struct WplRunTable WplRunTable;

/* Keeps `runs` (WplRun), which have their roles, and `session`. Sets `count` and `slow_excess` itself. */
WplRunTable *wpl_run_table_new(WplSession *session, GArray *runs, WplRunTableHead head);
/* NULL if the session has nothing sound of this version. */
WplRunTable *wpl_run_table_load(WplSession *session);
void wpl_run_table_store(WplRunTable *table);
void wpl_run_table_free(WplRunTable *table);

const WplRunTableHead *wpl_run_table_head(const WplRunTable *table);
/* From 0. It lives as long as the table. */
const WplRun *wpl_run_table_get(WplRunTable *table, guint index);
/* Turns rising places among the steady runs into the indexes of those runs, all from 0. */
void wpl_run_table_find_steady(WplRunTable *table, guint *places, guint count);
