/* Opens a file of code in the user's editor: $VISUAL, or else the desktop's editor for plain text. */
#pragma once

#include "app/code/listing.h"

#include <gio/gio.h>

/* A document that is only in the session is opened as a read-only copy in the user's cache. */
gboolean wpl_editor_open(const WplDocument *document, uint32_t line, GAppLaunchContext *context,
                         GError **error);

/* The shell-quoted command with which `editor`, itself a command, opens `file` at `line`. */
char *wpl_editor_command(const char *editor, const char *file, uint32_t line);
