/* A list of named figures. To change it, state all of it again between begin and end: rows are reused, so
 * this is cheap enough for every frame of a drag. Texts are plain. */
#pragma once

#include "app/model.h"
#include "app/widgets/paint.h"

#define WPL_TYPE_FIGURES (wpl_figures_get_type())
G_DECLARE_FINAL_TYPE(WplFigures, wpl_figures, WPL, FIGURES, GtkBox)

void wpl_figures_begin(WplFigures *self);
void wpl_figures_end(WplFigures *self);

void wpl_figures_heading(WplFigures *self, const char *title);
void wpl_figures_value(WplFigures *self, const char *title, const char *value);
void wpl_figures_time(WplFigures *self, const char *title, int64_t ns);
/* A percentage with a bar in the colour of `kind`. */
void wpl_figures_meter(WplFigures *self, const char *title, double fraction, WplKind kind);
/* The same on one line, for long lists. */
void wpl_figures_gauge(WplFigures *self, const char *title, double fraction);
/* A smaller line for a part of the figure above, with a dot in the colour of `kind`. */
void wpl_figures_part(WplFigures *self, const char *title, const char *value, WplKind kind);
/* Links that reveal an event or show a site in `model`. They add nothing for lane 0 or an unknown line. */
void wpl_figures_event(WplFigures *self, const char *title, WplModel *model, const WplEvent *event);
void wpl_figures_site(WplFigures *self, const char *title, WplModel *model, WplId site);
/* Explains the row last added, in its tooltip. */
void wpl_figures_explain(WplFigures *self, const char *text);
