#pragma once

#include "app/model.h"

#include <adwaita.h>

#define WPL_TYPE_EXPORT_DIALOG (wpl_export_dialog_get_type())
G_DECLARE_FINAL_TYPE(WplExportDialog, wpl_export_dialog, WPL, EXPORT_DIALOG, AdwWindow)

/* `input` is the file that the session was opened from. `picture` is the timeline's. */
GtkWindow *wpl_export_dialog_new(GtkWindow *parent, WplModel *model, const char *input, GdkTexture *picture);
