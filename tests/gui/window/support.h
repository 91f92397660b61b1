/* What the window's tests share. */
#pragma once

#include "app/widgets/table-view.h"
#include "gui/harness.h"
#include "session/labels.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/sketch.h"

#define US INT64_C(1000)
#define RUN_PERIOD (10000 * US)

typedef struct {
  const char *file;
  int n_runs;
  gboolean fixed;      /* the loop has become the kernel count_bins, and blur is called soften */
  const char *command; /* as if recorded */
  const char *warning;
} WplStory;

/* Writes a made-up session, and returns its path. Times in µs from a run's start:
 *
 *   Functions     work 0–4000 (fixed: 0–2000)
 *   Loops         count_loop_0 1500–3900, at work.cu:88, from work.m:31
 *   CPU Overhead  cudaMemcpyAsync 100–140; cudaLaunchKernel 500–510, 700–710, 900–910
 *   Stream 7      a copy of 6 MB 150–450; blur 520–620, 720–840; <b>sum</b> 920–950 */
const char *wpl_story_write(WplStory story);

/* `name` is such as "fog_serial". */
char *wpl_gui_sample_path(const char *name);
GtkWindow *wpl_gui_open_sample(const char *name);

/* Waits until a label under `root` holds `part`; or until consecutive labels do, a line each. */
void wpl_gui_expect(gpointer root, const char *part);
void wpl_gui_expect_no(gpointer root, const char *part);

/* "" with nothing selected. */
const char *wpl_selected_name(WplModel *model);
char *wpl_gui_clipboard(void);

/* Clicks the tab, and returns its pane. */
GtkWidget *wpl_gui_open_tab(GtkWindow *window, const char *title, const char *type_name);
/* Selects the session's first event of this name. */
void wpl_gui_select_named(WplModel *model, const char *name);

/* The longest event of the shown run whose name holds `part`. */
WplEvent wpl_longest_event(WplModel *model, WplKind kind, const char *part);
/* Where the middle of an event is drawn in the window's timeline, which is returned. */
GtkWidget *wpl_gui_locate(GtkWindow *window, const WplEvent *event, double *x, double *y);

/* Answers the file chooser that is opening. */
void wpl_gui_choose_file(const char *path);
/* Waits for a window of another process, whose title matches, and gives it the keyboard. */
void wpl_gui_activate_foreign(const char *pattern);
void wpl_gui_resize(GtkWindow *window, int width, int height);
/* Closes the window as a user does, checks that its model is freed, and forgets the settings. */
void wpl_gui_finish(GtkWindow *window);
