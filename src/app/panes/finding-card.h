/* One finding in the Diagnostics list. */
#pragma once

#include "app/model.h"

#include <gtk/gtk.h>

#define WPL_TYPE_FINDING_CARD (wpl_finding_card_get_type())
G_DECLARE_FINAL_TYPE(WplFindingCard, wpl_finding_card, WPL, FINDING_CARD, GtkListBoxRow)

GtkWidget *wpl_finding_card_new(WplModel *model, WplFindings *findings, guint index);
const WplFinding *wpl_finding_card_get_finding(WplFindingCard *self);
void wpl_finding_card_expand(WplFindingCard *self);
/* Shows its events in the timeline, and its line in the Code pane. */
void wpl_finding_card_reveal(WplFindingCard *self);
