/* Record…: the form, and then the recording's progress and output. Closing hides it.
 *
 * Signal: recorded (const char *path, const WplInvocation *), when the session is to be opened. */
#pragma once

#include "app/record/invocation.h"

#include <adwaita.h>

#define WPL_TYPE_RECORD_DIALOG (wpl_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(WplRecordDialog, wpl_record_dialog, WPL, RECORD_DIALOG, AdwWindow)

/* `invocation` fills the form, and may be NULL. */
GtkWindow *wpl_record_dialog_new(GtkWindow *parent, const WplInvocation *invocation);
void wpl_record_dialog_start(WplRecordDialog *self);
/* Warns that the form was filled from a file, or for a sample says that its program has to be built. Enter
 * then no longer starts it. */
void wpl_record_dialog_ask_for_review(WplRecordDialog *self, gboolean of_sample);
/* Once a recording has ended. */
void wpl_record_dialog_present_output(WplRecordDialog *self);
