/* Lets the user say that an item that is gone and one that is new are the same. Emits "changed". */
#pragma once

#include "analysis/comparison.h"

#include <adwaita.h>

#define WPL_TYPE_PAIR_BUTTON (wpl_pair_button_get_type())
G_DECLARE_FINAL_TYPE(WplPairButton, wpl_pair_button, WPL, PAIR_BUTTON, AdwBin)

/* Offers the items that occur on one side only. Their names must outlive the button, as a session's do. */
void wpl_pair_button_offer(WplPairButton *self, const WplComparison *comparison);
/* A copy of the WplPair made so far. */
GArray *wpl_pair_button_dup_pairs(WplPairButton *self);
/* For when before and after change places. */
void wpl_pair_button_swap(WplPairButton *self);
