/* What the timeline calls its rows and events. Plain text, translated. Nothing here reads events. */
#pragma once

#include "app/timeline/rows.h"
#include "formats/appearance.h"

char *wpl_row_title(WplSession *session, const WplTimelineRow *row);
/* With the thread or device that it belongs to, for where its heading is not beside it. */
char *wpl_row_full_title(WplSession *session, const WplTimelineRow *row);

/* Shortened, and never longer than a window is wide. */
char *wpl_label_caption(const WplLabel *label);
/* "1.52 ms · 2,073,600 iterations" */
char *wpl_event_figures(WplSession *session, const WplEvent *event);
/* "fog.cu:88 ← fog.m:31", or NULL. */
char *wpl_label_place(WplSession *session, const WplLabel *label);

/* A counter's value with its unit. */
char *wpl_counter_value_text(WplSession *session, const WplTimelineRow *row, int64_t value);
