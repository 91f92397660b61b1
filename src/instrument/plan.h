/* Chooses the functions and loops to mark, and where their marks go. */
#pragma once

#include "instrument/dependency.h"
#include "instrument/placement.h"

#include <sys/stat.h>

/* A file with marks in it, or a source that was named on the command line. */
typedef struct {
  const char *path;
  const char *given_as; /* on the command line; NULL for a header */
  struct stat status;
  GBytes *text;
  GPtrArray *marks;    /* WplMark, outer ones first */
  GHashTable *claimed; /* offsets of the functions seen, as several sources may share a header */
} WplPlannedFile;

typedef struct {
  unsigned id;
  const char *name, *function;
  const char *skipped; /* the tiny functions and inner loops in it that have no mark, one a line */
  unsigned line, last_line;
  unsigned function_id; /* of the function's own mark */
  gboolean is_loop, is_dropped;
  WplLoopNote note;
  WplBounds bounds; /* a function's: just inside its braces */
  WplBounds body;   /* a loop's, if it is counted */
  WplLoopPragmas pragmas;
} WplMark;

typedef struct {
  GPtrArray *files; /* WplPlannedFile */
  GPtrArray *notes; /* for the user: what was left out, and why */
  unsigned n_marks;
} WplPlan;

/* Parses each of the command's sources. */
WplPlan *wpl_plan_new(const WplCommandLine *line);
void wpl_plan_free(WplPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplPlan, wpl_plan_free)

void wpl_plan_note(WplPlan *plan, const char *format, ...) G_GNUC_PRINTF(2, 3);
