/* What the workspace needs to know of a pane. A pane observes its model, and computes on a worker. */
#pragma once

#include "app/model.h"

#include <adwaita.h>

typedef enum {
  WPL_PANE_SIDEBAR,
  WPL_PANE_TAB,      /* takes a share of the width, beside the code */
  WPL_PANE_WIDE_TAB, /* takes the width that a table needs */
  WPL_PANE_FULL_TAB, /* takes the place of the code too, and so is as wide as the timeline */
} WplPanePlace;

typedef struct {
  WplPanePlace place;
  GtkWidget *(*create)(WplModel *model);
  const char *name;  /* of a tab, for the action win.show-tab */
  const char *title; /* of a tab, marked with N_() */
  guint (*count)(
      WplModel *model); /* optional: shown after the title, and asked when findings or assumptions change */
  gboolean (*applies)(WplSession *session); /* optional: other sessions go without the pane */
  int (*height)(GtkWidget *pane);           /* optional: a full tab and its title need no more than this */
} WplPaneType;

/* Tables wait this long for a drag or zoom to end. */
#define WPL_TABLE_DELAY_MS 80
