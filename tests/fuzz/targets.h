/* The readers of untrusted input, as functions of any bytes. libFuzzer and the seeded tests share them.
 *
 * Random bytes would get no further than SQLite's pages or a checksum. So only the Chrome target takes its
 * bytes as a file; the others take them as a list of edits to a good file. */
#pragma once

#include "session/reader.h"

typedef struct {
  const char *name;
  /* Whether the input was accepted. Ends the program if a promise is broken. */
  gboolean (*run)(const uint8_t *data, size_t size);
} WplFuzzTarget;

extern const WplFuzzTarget wpl_fuzz_targets[]; /* ends with a NULL name */

typedef struct {
  uint8_t action, table, column, row;
  uint16_t offset;
  uint8_t width, shift; /* of `value`, so that small and huge numbers are both likely */
  uint64_t value;
} WplFuzzEdit;

WplFuzzEdit wpl_edit_at(const uint8_t *data, size_t index);
/* Overwrites or adds to 1 to 8 bytes. */
void wpl_edit_bytes(const WplFuzzEdit *edit, uint8_t *bytes, size_t length);
/* Writes an edited copy of an SQLite file. A session's checksums are mended. */
void wpl_edit_database(const char *original, const char *copy, const uint8_t *data, size_t size);

gboolean wpl_fuzz_spool(const uint8_t *data, size_t size);

/* Asks the session a part of what the window, the report and the exports do. The input chooses the part. */
void wpl_exercise(WplSession *session, const uint8_t *data, size_t size);
