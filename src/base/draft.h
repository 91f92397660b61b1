/* An output file in the making. It is written under a hidden name beside its target, so that a failure or
 * Ctrl+C leaves the target as it was. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Fails if `output` is one of the NULL-terminated `inputs` under any name, or is not an ordinary file. */
gboolean wpl_check_output(const char *output, const char *const *inputs, GError **error);

typedef struct {
  char *path; /* of the draft; absolute, so that SQLite cannot take it for a URI */
  char *target;
  FILE *stream; /* write here, or to `path` */
} WplDraft;

/* Fails at once if `target` cannot be written, or is not an ordinary file. */
WplDraft *wpl_draft_new(const char *target, GError **error);
/* Flushes the draft to the disk and gives it its target's name. */
gboolean wpl_draft_commit(WplDraft *draft, GError **error);
/* Removes it unless committed. */
void wpl_draft_free(WplDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplDraft, wpl_draft_free)

/* The descriptor of a nameless file on the same disk, or -1. */
int wpl_draft_open_scratch(const WplDraft *draft, GError **error);

/* Sets the error that says why the target could not be written. Returns FALSE. */
gboolean wpl_draft_fail(const WplDraft *draft, const char *cause, GError **error);
