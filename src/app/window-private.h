/* Shared by window.c (pages), window-open.c (files) and window-record.c (recordings). */
#pragma once

#include "app/job.h"
#include "app/window.h"

/* A session, with the file that it came from. */
typedef struct {
  char *path;
  WplSession *session;
} WplDocument;

struct _WplWindow {
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *title;
  GtkWidget *back, *file_controls, *session_controls, *run_again, *find;
  GtkMenuButton *filter;
  AdwBin *run_chooser, *workspace, *comparison;
  GMenu *recent_menu, *compare_menu;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  AdwStatusPage *opening_page;
  GtkProgressBar *progress;

  WplDocument document;
  WplModel *model;
  WplJob opening;

  GtkWindow *record_dialog;  /* the latest, until it has made a session */
  GtkWindow *output_dialog;  /* the last one that has; hidden until its output is asked for */
  WplInvocation *invocation; /* that made `document`, if it was recorded here */
  WplDocument previous;      /* what was open before it, if that was the same program */
  AdwToast *offer;           /* to compare with that */
};

WplDocument wpl_document_copy(const WplDocument *document);
void wpl_document_clear(WplDocument *document);

/* window.c */
void wpl_window_show_session(WplWindow *self, const char *path, WplModel *model); /* NULLs close it */
void wpl_window_update(WplWindow *self); /* the page, title and actions, from the state */
void wpl_window_complain(WplWindow *self, const char *heading, const char *message);

/* window-open.c */
void wpl_window_init_opening(WplWindow *self);
/* Takes `invocation`, which made the session at `path`. */
void wpl_window_open_recorded(WplWindow *self, const char *path, WplInvocation *invocation);
void wpl_window_list_recent_files(WplWindow *self);

/* window-record.c */
void wpl_window_init_recording(WplWindow *self);
/* Call it when another session is about to be shown. Takes `invocation`, which is NULL unless that session
 * was just recorded. */
void wpl_window_note_origin(WplWindow *self, WplInvocation *invocation);
