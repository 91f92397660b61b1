/* The fields of a WplInvocation. Emits "changed". */
#pragma once

#include "app/record/invocation.h"

#include <adwaita.h>

#define WPL_TYPE_RECORD_FORM (wpl_record_form_get_type())
G_DECLARE_FINAL_TYPE(WplRecordForm, wpl_record_form, WPL, RECORD_FORM, AdwBin)

/* Options that have no row of their own go to Other Options, so nothing is lost or hidden. */
void wpl_record_form_set(WplRecordForm *self, const WplInvocation *invocation);
WplInvocation *wpl_record_form_get(WplRecordForm *self);
/* "" for this machine. */
char *wpl_record_form_get_host(WplRecordForm *self);
/* How many times the program will be started. */
guint wpl_record_form_count_starts(WplRecordForm *self);
