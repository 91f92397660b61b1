/* The desktop's file chooser. */
#pragma once

#include <gtk/gtk.h>

typedef void (*WplFileChosenFunc)(gpointer owner, const char *path);

/* It starts in the folder that holds `near`, which may be NULL. */
GtkFileChooser *wpl_file_dialog_new(GtkWindow *parent, const char *title, GtkFileChooserAction action,
                                    const char *near);
/* Shows and then frees it. `chosen` is not called if it is cancelled or `owner` has gone. */
void wpl_file_dialog_run(GtkFileChooser *chooser, WplFileChosenFunc chosen, gpointer owner);
