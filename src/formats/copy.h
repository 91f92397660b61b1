/* Writes a session, or a part of it, anew. Linear in the rows and in the events copied. */
#pragma once

#include "formats/contents.h"
#include "formats/seams.h"

/* Where time 0 goes: the writer takes GPU work that starts and ends at 0 for untimed. */
#define WPL_COPY_ORIGIN 1

typedef struct {
  int64_t shift; /* added to each time */
  /* Adds a row in place of wpl_writer_add, and may change it first. Its ids are already the writer's. */
  WplId (*add_row)(WplTable table, WplId old_id, void *row, gpointer user_data);
  gpointer user_data;
  /* Sees each event but those of counters, likewise with the writer's ids. May be NULL. */
  gboolean (*keeps_event)(const WplRecord *record, gpointer user_data);
  WplSeams *seams; /* where the session is one of several pieces; else NULL */
} WplCopyOptions;

/* All but the info row. */
gboolean wpl_copy_rows_and_events(const WplContents *contents, WplWriter *writer,
                                  const WplCopyOptions *options, const WplProgress *progress, GError **error);
void wpl_copy_info(const WplContents *contents, WplWriter *writer);
gboolean wpl_copy_contents(const WplContents *contents, WplWriter *writer, const WplProgress *progress,
                           GError **error);

/* Adds an event that was read from a session, of which `waiting` is WplEvent.waiting. */
void wpl_copy_event(WplWriter *writer, const WplRecord *record, int64_t waiting);
