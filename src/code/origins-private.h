/* What the readers of each convention share. */
#pragma once

#include "code/origins.h"

struct WplOrigins {
  WplOrigin *of_line; /* from 1 */
  uint32_t n_lines;
  GPtrArray *files;       /* owns the names; ends in NULL */
  GHashTable *file_names; /* the same, as a set */
  GHashTable *full_paths; /* base name → path */
  GString *notes;
  GHashTable *note_lines; /* text → line */
  const char *notes_title;
  gboolean by_matlab_coder, needs_wrapper;
};

WplOrigin wpl_origins_intern(WplOrigins *origins, const char *file, size_t length, uint32_t line);
/* `title` is marked with N_(). */
WplOrigin wpl_origins_add_note(WplOrigins *origins, const char *title, const char *text);

/* Reads decimal digits and moves past them. 0 if there are none, or too many. */
uint32_t wpl_origins_read_number(const char **at);

void wpl_origins_read_c(WplOrigins *origins, const WplLines *lines);
void wpl_origins_read_ptx(WplOrigins *origins, const WplLines *lines);
void wpl_origins_read_inductor(WplOrigins *origins, const WplLines *lines);
