/* A timeline under a find bar and a Filter button, in a window of their own. */
#pragma once

#include "app/timeline/timeline.h"
#include "gui/window/support.h"
#include "scene/sessions.h"

typedef struct {
  WplModel *model;
  WplTimeline *timeline;
  WplRowList *rows;
  GtkWidget *find_bar, *filter_button;
  GtkWindow *window;
} WplStage;

/* Takes `session`. The timeline has the keyboard, and the pointer is not over it. */
WplStage wpl_stage_new(WplSession *session);
void wpl_stage_clear(WplStage *stage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplStage, wpl_stage_clear)

/* Times are in µs from the start of the shown run. */
double wpl_stage_x(const WplStage *stage, double time);
double wpl_stage_time(const WplStage *stage, double x);
/* The middle of the shallowest lane of the first row that holds `content`. */
double wpl_stage_y(const WplStage *stage, WplTrack content);
double wpl_stage_zone_y(const WplStage *stage, WplZone zone);

/* "name@start", or "" with nothing selected. */
void wpl_stage_assert_selected(const WplStage *stage, const char *expected);
void wpl_stage_assert_range(const WplStage *stage, WplRange range, double start, double end,
                            double tolerance);
guint wpl_stage_count_shapes(const WplStage *stage, WplShapeType type);
