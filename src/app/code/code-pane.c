#include "app/code/code-pane.h"

#include "app/code/code-sheet.h"
#include "app/code/editor.h"
#include "app/code/files-button.h"
#include "app/code/launch-bar.h"
#include "app/code/menus.h"
#include "app/code/notices.h"
#include "app/widgets/file-dialog.h"
#include "app/widgets/wording.h"
#include "base/job.h"

#include <glib/gi18n.h>

struct _WplCodePane {
  GtkBox parent_instance;
  GtkLabel *subject, *notice, *empty_title, *empty_text;
  GtkMenuButton *stack_button;
  WplFilesButton *files_button;
  GtkToggleButton *ptx_button, *sass_button;
  GtkWidget *editor_button;
  GtkStack *pages;
  WplLaunchBar *launch_bar;
  WplCodeSheet *sheet;

  WplModel *model;
  WplJob loading, timing, selecting, disassembling;
  WplListingRequest shown;
  const char *kernel;      /* the name of the one whose figures are shown on shared lines, or NULL */
  GPtrArray *located;      /* as WplListingRequest.located */
  WplId compiled;          /* the site of the one whose instructions are shown, or 0 */
  WplSass *sass;           /* the last that was asked for, or NULL */
  gboolean is_selecting;   /* the selection comes from a click here, so the text stays where it is */
  gboolean has_been_asked; /* to show anything */
  gboolean has_text;       /* on screen, and no note that a file is missing in its place */
  char *sought;            /* the recorded path that the file chooser is open for */
};

enum {
  PROP_EMPTY = 1
};

G_DEFINE_FINAL_TYPE(WplCodePane, wpl_code_pane, GTK_TYPE_BOX)

static WplSession *session_of(WplCodePane *self) {
  return wpl_model_get_session(self->model);
}

static void set_notice(WplCodePane *self, const char *text) {
  gtk_label_set_text(self->notice, text != NULL ? text : "");
  gtk_widget_set_visible(GTK_WIDGET(self->notice), text != NULL);
}

static void set_menu(GtkMenuButton *button, GMenuModel *menu) {
  gtk_menu_button_set_menu_model(button, menu);
  gtk_widget_set_visible(GTK_WIDGET(button), menu != NULL);
  g_clear_object(&menu);
}

static void on_range_changed(WplCodePane *self);
static void refresh(WplCodePane *self);

static void set_kernel(WplCodePane *self, const char *kernel) {
  if (kernel != self->kernel) {
    self->kernel = kernel;
    on_range_changed(self);
  }
}

static void show_page(WplCodePane *self, const char *name, gboolean has_text) {
  gtk_stack_set_visible_child_name(self->pages, name);
  if (has_text == self->has_text)
    return;
  self->has_text = has_text;
  g_object_notify(G_OBJECT(self), "empty");
}

static void set_subject(WplCodePane *self, WplId label, WplId stack) {
  const WplLabel *subject = wpl_session_label(session_of(self), label);
  g_autofree char *name =
      wpl_name_caption(label != 0 ? subject->name : wpl_session_site(session_of(self), stack)->function);
  gtk_label_set_text(self->subject, name);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->subject), name);
  set_menu(self->stack_button, wpl_code_menu_of_stack(session_of(self), stack));
  gtk_widget_set_visible(GTK_WIDGET(self->launch_bar), FALSE);
  set_kernel(self, subject->kind == WPL_KIND_KERNEL && subject->site != 0 ? subject->name : NULL);
}

/* Loading */

typedef struct {
  WplSession *session;
  WplListingRequest request;
  WplEvent event; /* if there is one, its site is what is asked for */
  gboolean reveal, is_refresh;
  WplSiteFit fit;
  WplId launch; /* the line that launched a kernel which has its own source */
  char *launch_code;
  WplListing *listing;
} Load;

static void load_work(gpointer data, const WplProgress *progress) {
  Load *load = data;
  if (load->event.lane != 0)
    load->fit = wpl_site_of_event(load->session, &load->event, &load->request.site);
  if (load->event.lane != 0 && load->fit == WPL_SITE_OWN) {
    load->launch = wpl_launching_line(load->session, &load->event);
    load->launch_code = wpl_listing_text_at(load->session, load->launch);
  }
  if (load->fit != WPL_SITE_NONE)
    load->listing = wpl_listing_new(load->session, &load->request);
}

static void show_empty(WplCodePane *self, const char *title, const char *text) {
  gtk_label_set_text(self->empty_title, title);
  gtk_label_set_text(self->empty_text, text);
  show_page(self, "empty", FALSE);
  gtk_widget_set_visible(GTK_WIDGET(self->ptx_button), FALSE);
  gtk_widget_set_visible(GTK_WIDGET(self->sass_button), FALSE);
  gtk_widget_set_visible(self->editor_button, FALSE);
  self->shown = (WplListingRequest){0};
  set_notice(self, NULL);
}

static WplId stack_of(WplSession *session, const WplEvent *event) {
  return event->stack != 0 ? event->stack : wpl_session_label(session, event->label)->site;
}

static void load_done(gpointer owner, gpointer data) {
  WplCodePane *self = owner;
  Load *load = data;
  const WplLabel *label = wpl_session_label(load->session, load->event.label);
  if (load->event.lane != 0) {
    set_subject(self, load->event.label, stack_of(load->session, &load->event) ?: load->request.site);
    wpl_launch_bar_set(self->launch_bar, load->session, label->site, load->launch, load->launch_code);
  }
  WplDocument *const *documents = load->listing != NULL ? load->listing->documents : NULL;
  if (documents == NULL || (documents[WPL_SIDE_CODE] == NULL && documents[WPL_SIDE_PTX] == NULL)) {
    show_empty(self, _("No Code for This Event"), wpl_code_remedy(label->kind));
    return;
  }
  if (!load->is_refresh) {
    gboolean is_python = (wpl_session_site(load->session, load->request.site)->flags & WPL_SITE_PYTHON) != 0;
    g_autofree char *notice = wpl_code_notice(load->listing, label->kind, load->fit, is_python);
    set_notice(self, notice);
  }
  self->shown = load->request;
  self->shown.located = NULL;
  self->shown.sass = NULL;
  if (load->listing->kernel != 0)
    set_kernel(self, wpl_session_site(load->session, load->listing->kernel)->function);
  gtk_widget_set_visible(GTK_WIDGET(self->sass_button), documents[WPL_SIDE_SASS] != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->ptx_button),
                         documents[WPL_SIDE_CODE] != NULL && documents[WPL_SIDE_PTX] != NULL);
  gtk_widget_set_visible(self->editor_button,
                         documents[WPL_SIDE_CODE] != NULL && documents[WPL_SIDE_CODE]->text != NULL);
  gboolean has_text = FALSE;
  for (size_t side = 0; side < G_N_ELEMENTS(load->listing->documents); side++)
    has_text |= documents[side] != NULL && documents[side]->text != NULL;
  wpl_code_sheet_set_listing(self->sheet, g_steal_pointer(&load->listing), load->reveal);
  show_page(self, "code", has_text);
  /* It was disassembled while this listing was being read. */
  if (self->sass != load->request.sass)
    refresh(self);
}

static void load_free(gpointer data) {
  Load *load = data;
  wpl_session_unref(load->session);
  g_strfreev(load->request.located);
  g_clear_pointer(&load->request.sass, wpl_sass_unref);
  g_free(load->launch_code);
  g_clear_pointer(&load->listing, wpl_listing_free);
  g_free(load);
}

static void start_load(WplCodePane *self, Load load) {
  static const WplJobKind kind = {load_work, load_done, load_free};
  load.session = wpl_session_ref(session_of(self));
  load.request.located = g_strdupv((char **)self->located->pdata);
  load.request.sass = self->sass != NULL ? wpl_sass_ref(self->sass) : NULL;
  self->has_been_asked = TRUE;
  wpl_job_start(&self->loading, &kind, self, g_memdup2(&load, sizeof load));
}

static void on_selection_changed(WplCodePane *self) {
  const WplEvent *event = wpl_model_get_selection(self->model);
  if (event != NULL)
    start_load(self, (Load){.event = *event, .reveal = !self->is_selecting});
}

static void show_site(WplCodePane *self, guint site) {
  const WplEvent *event = wpl_model_get_selection(self->model);
  WplId selected = wpl_session_label(session_of(self), event != NULL ? event->label : 0)->site;
  start_load(self, (Load){.request = {.site = site, .selected = selected}, .reveal = TRUE});
}

/* Another pane asks for it. A link selects its event and then names a site, which cancels the loading of that
 * event. */
static void on_site_wanted(WplCodePane *self, guint site) {
  const WplEvent *event = wpl_model_get_selection(self->model);
  if (event != NULL && wpl_job_is_busy(&self->loading))
    set_subject(self, event->label, stack_of(session_of(self), event));
  else if (event == NULL || wpl_session_label(session_of(self), event->label)->site != site)
    set_subject(self, 0, site);
  show_site(self, site);
}

/* Reads the same files again, leaving the text where it is. */
static void refresh(WplCodePane *self) {
  if ((self->shown.site != 0 || self->shown.source != 0) && !wpl_job_is_busy(&self->loading))
    start_load(self, (Load){.request = self->shown, .is_refresh = TRUE});
}

static void on_origin_wanted(WplCodePane *self, guint line) {
  self->shown.line = line;
  refresh(self);
}

/* PTX and SASS */

typedef struct {
  WplSession *session;
  WplId source;
  WplSass *sass;
} Disassembly;

static void disassembly_work(gpointer data, const WplProgress *progress) {
  Disassembly *disassembly = data;
  disassembly->sass = wpl_sass_new(disassembly->session, disassembly->source, progress->cancellable);
}

static void disassembly_done(gpointer owner, gpointer data) {
  WplCodePane *self = owner;
  Disassembly *disassembly = data;
  g_clear_pointer(&self->sass, wpl_sass_unref);
  self->sass = g_steal_pointer(&disassembly->sass);
  refresh(self);
}

static void disassembly_free(gpointer data) {
  Disassembly *disassembly = data;
  wpl_session_unref(disassembly->session);
  g_clear_pointer(&disassembly->sass, wpl_sass_unref);
  g_free(disassembly);
}

/* nvdisasm runs only for SASS that is on the screen. */
static void on_sides_changed(WplCodePane *self) {
  static const WplJobKind kind = {disassembly_work, disassembly_done, disassembly_free};
  gboolean shows_sass = wpl_code_sheet_shows(self->sheet, WPL_SIDE_SASS);
  gtk_toggle_button_set_active(self->ptx_button, wpl_code_sheet_shows(self->sheet, WPL_SIDE_PTX));
  gtk_toggle_button_set_active(self->sass_button, shows_sass);
  WplId compiled = shows_sass ? wpl_code_sheet_get_listing(self->sheet)->kernel : 0;
  if (compiled == self->compiled)
    return;
  self->compiled = compiled;
  wpl_job_cancel(&self->disassembling);
  if (compiled == 0)
    return;
  on_range_changed(self);
  WplId source = wpl_session_site(session_of(self), compiled)->machine_code;
  if (self->sass == NULL || self->sass->source != source || self->sass->text == NULL)
    wpl_job_start(&self->disassembling, &kind, self,
                  g_memdup2(&(Disassembly){wpl_session_ref(session_of(self)), source}, sizeof(Disassembly)));
}

static void on_side_clicked(WplCodePane *self, GtkToggleButton *button) {
  wpl_code_sheet_show(self->sheet, button == self->ptx_button ? WPL_SIDE_PTX : WPL_SIDE_SASS,
                      gtk_toggle_button_get_active(button));
}

/* Times */

typedef struct {
  WplRuns *runs;
  WplFocus focus;
  const char *kernel;
  WplId compiled;
  gboolean wants_costliest;
  WplCodeTimes times;
  WplId costliest, costliest_kernel;
} Timing;

static void timing_work(gpointer data, const WplProgress *progress) {
  Timing *timing = data;
  WplSession *session = wpl_runs_session(timing->runs);
  g_autoptr(WplStackTimes) stacks =
      wpl_stack_times_new(timing->runs, &timing->focus, WPL_STACK_TIMES_EVENTS, progress->cancellable);
  g_autoptr(GArray) lines = wpl_line_times(stacks);
  timing->times =
      (WplCodeTimes){wpl_line_times_with_origins(session, lines),
                     wpl_kernel_lines(session, &timing->focus, timing->kernel, progress->cancellable),
                     stacks->duration, stacks->n_runs};
  if (timing->compiled != 0)
    timing->times.instructions = wpl_kernel_instructions(session, timing->compiled);
  if (timing->wants_costliest)
    timing->costliest = wpl_costliest_site(session, &timing->focus, lines, &timing->costliest_kernel);
}

static void open_on(WplCodePane *self, WplId site, WplId kernel) {
  start_load(self, (Load){.request.site = site, .reveal = TRUE});
  set_subject(self, kernel, site);
}

static void timing_done(gpointer owner, gpointer data) {
  WplCodePane *self = owner;
  Timing *timing = data;
  wpl_code_sheet_take_times(self->sheet, &timing->times);
  if (!self->has_been_asked && timing->costliest != 0)
    open_on(self, timing->costliest, timing->costliest_kernel);
}

static void timing_free(gpointer data) {
  Timing *timing = data;
  wpl_runs_unref(timing->runs);
  wpl_code_times_clear(&timing->times);
  g_free(timing);
}

static gboolean is_diagnosed(WplCodePane *self) {
  return wpl_model_get_findings(self->model) != NULL || wpl_model_get_diagnosis_cancelled(self->model);
}

static void on_range_changed(WplCodePane *self) {
  static const WplJobKind kind = {timing_work, timing_done, timing_free, .keeps_up = TRUE};
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || wpl_session_count(session_of(self), WPL_TABLE_SOURCES) == 0)
    return;
  Timing timing = {wpl_runs_ref(wpl_model_get_runs(self->model)), *wpl_model_get_focus(self->model),
                   self->kernel, self->compiled, !self->has_been_asked && is_diagnosed(self)};
  wpl_job_start(&self->timing, &kind, self, g_memdup2(&timing, sizeof timing));
}

/* The pane opens on the line of the first finding, or else on the costliest line. */
static void on_findings_changed(WplCodePane *self) {
  if (self->has_been_asked || !is_diagnosed(self))
    return;
  const WplFindings *findings = wpl_model_get_findings(self->model);
  const WplFinding *first =
      findings != NULL && wpl_findings_count_major(findings) > 0 ? wpl_findings_get(findings, 0) : NULL;
  if (first == NULL || wpl_session_site(session_of(self), first->site)->line == 0) {
    on_range_changed(self);
    return;
  }
  const WplLabel *label = wpl_session_label(session_of(self), first->event.label);
  gboolean is_in_kernel = label->kind == WPL_KIND_KERNEL && label->site != 0 &&
                          wpl_session_site(session_of(self), label->site)->source ==
                              wpl_session_site(session_of(self), first->site)->source;
  open_on(self, first->site, is_in_kernel ? first->event.label : 0);
}

/* From a line to its events */

typedef struct {
  WplSession *session;
  WplSourceLines lines[2];
  WplFocus focus;
  WplEvent after, event;
  WplLabelSet *labels;
} Choice;

static void choice_work(gpointer data, const WplProgress *progress) {
  Choice *choice = data;
  choice->labels = wpl_labels_of_lines(choice->session, choice->lines, G_N_ELEMENTS(choice->lines));
  if (choice->labels != NULL)
    wpl_next_event_of(choice->session, choice->labels, &choice->focus, &choice->after, progress->cancellable,
                      &choice->event);
}

static void choice_done(gpointer owner, gpointer data) {
  WplCodePane *self = owner;
  const Choice *choice = data;
  self->is_selecting = TRUE;
  if (choice->event.lane != 0)
    wpl_model_reveal(self->model, &choice->event);
  self->is_selecting = FALSE;
  wpl_model_set_highlight(self->model, choice->labels);
}

static void choice_free(gpointer data) {
  Choice *choice = data;
  wpl_session_unref(choice->session);
  for (size_t i = 0; i < G_N_ELEMENTS(choice->lines); i++)
    g_clear_pointer(&choice->lines[i].runs, g_array_unref);
  g_clear_pointer(&choice->labels, wpl_label_set_unref);
  g_free(choice);
}

static void on_line_activated(WplCodePane *self, guint side, guint line) {
  static const WplJobKind kind = {choice_work, choice_done, choice_free};
  const WplListing *listing = wpl_code_sheet_get_listing(self->sheet);
  const WplEvent *selection = wpl_model_get_selection(self->model);
  Choice choice = {wpl_session_ref(session_of(self)), .focus = *wpl_model_get_run_focus(self->model),
                   .after = selection != NULL ? *selection : (WplEvent){0}};
  g_auto(WplPartners) partners = wpl_listing_partners(listing, side, line);
  if (side <= WPL_SIDE_CODE) {
    choice.lines[0] =
        (WplSourceLines){listing->documents[side]->source, g_array_new(FALSE, FALSE, sizeof(WplLineRun))};
    g_array_append_val(choice.lines[0].runs, ((WplLineRun){line, line}));
  }
  if (side != WPL_SIDE_CODE && listing->documents[WPL_SIDE_CODE] != NULL)
    choice.lines[1] = (WplSourceLines){listing->documents[WPL_SIDE_CODE]->source,
                                       g_array_ref(partners.runs[WPL_SIDE_CODE])};
  wpl_job_start(&self->selecting, &kind, self, g_memdup2(&choice, sizeof choice));
}

/* Commands */

static void on_line_opened(WplCodePane *self, guint side, guint line) {
  const WplDocument *document = wpl_code_sheet_get_listing(self->sheet)->documents[side];
  g_autoptr(GdkAppLaunchContext) context =
      gdk_display_get_app_launch_context(gtk_widget_get_display(GTK_WIDGET(self)));
  g_autoptr(GError) error = NULL;
  if (document->text != NULL && !wpl_editor_open(document, line, G_APP_LAUNCH_CONTEXT(context), &error))
    set_notice(self, error->message);
}

/* What the user would edit is the source, where there is one. */
static void open_in_editor(GtkWidget *widget, const char *action, GVariant *unused) {
  WplCodePane *self = WPL_CODE_PANE(widget);
  const WplListing *listing = wpl_code_sheet_get_listing(self->sheet);
  if (listing == NULL || listing->documents[WPL_SIDE_CODE] == NULL)
    return;
  const WplDocument *origin = listing->documents[WPL_SIDE_ORIGIN];
  WplSide side =
      origin != NULL && origin->text != NULL && !origin->is_embedded ? WPL_SIDE_ORIGIN : WPL_SIDE_CODE;
  on_line_opened(self, side, wpl_code_view_get_cursor(wpl_code_sheet_get_view(self->sheet, side)));
}

static void activate_show(GtkWidget *widget, const char *action, GVariant *id) {
  WplCodePane *self = WPL_CODE_PANE(widget);
  if (g_str_equal(action, "code.show-site")) {
    show_site(self, g_variant_get_uint32(id));
  } else {
    set_subject(self, 0, 0);
    start_load(self, (Load){.request.source = g_variant_get_uint32(id), .reveal = TRUE});
  }
}

static void on_located(gpointer owner, const char *path) {
  WplCodePane *self = owner;
  g_ptr_array_insert(self->located, 0, g_strdup(path));
  g_ptr_array_insert(self->located, 0, g_strdup(self->sought));
  start_load(self, (Load){.request = self->shown, .reveal = TRUE, .is_refresh = TRUE});
}

static void locate(GtkWidget *widget, const char *action, GVariant *path) {
  WplCodePane *self = WPL_CODE_PANE(widget);
  g_autofree char *name = g_filename_display_basename(g_variant_get_string(path, NULL));
  g_autofree char *title = g_strdup_printf(_("Locate “%s”"), name);
  g_free(self->sought);
  self->sought = g_variant_dup_string(path, NULL);
  wpl_file_dialog_run(wpl_file_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), title,
                                          GTK_FILE_CHOOSER_ACTION_OPEN, wpl_session_path(session_of(self))),
                      on_located, self);
}

/* Coming back from the editor is when a file is likely to have changed. */
static void on_window_activated(WplCodePane *self, GParamSpec *property, GtkWindow *window) {
  if (self->model != NULL && gtk_window_is_active(window))
    refresh(self);
}

static void root(GtkWidget *widget) {
  GTK_WIDGET_CLASS(wpl_code_pane_parent_class)->root(widget);
  g_signal_connect_object(gtk_widget_get_root(widget), "notify::is-active", G_CALLBACK(on_window_activated),
                          widget, G_CONNECT_SWAPPED);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *property) {
  g_value_set_boolean(value, !WPL_CODE_PANE(object)->has_text);
}

static void dispose(GObject *object) {
  WplCodePane *self = WPL_CODE_PANE(object);
  wpl_job_cancel(&self->loading);
  wpl_job_cancel(&self->timing);
  wpl_job_cancel(&self->selecting);
  wpl_job_cancel(&self->disassembling);
  g_clear_pointer(&self->sass, wpl_sass_unref);
  if (self->model != NULL)
    g_signal_handlers_disconnect_by_data(self->model, self);
  g_clear_object(&self->model);
  g_clear_pointer(&self->sought, g_free);
  g_clear_pointer(&self->located, g_ptr_array_unref);
  G_OBJECT_CLASS(wpl_code_pane_parent_class)->dispose(object);
}

static void wpl_code_pane_class_init(WplCodePaneClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->get_property = get_property;
  g_object_class_install_property(
      G_OBJECT_CLASS(class), PROP_EMPTY,
      g_param_spec_boolean("empty", NULL, NULL, TRUE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  widget_class->root = root;
  gtk_source_init();
  g_type_ensure(WPL_TYPE_CODE_SHEET);
  g_type_ensure(WPL_TYPE_FILES_BUTTON);
  g_type_ensure(WPL_TYPE_LAUNCH_BAR);
  g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
  gtk_css_provider_load_from_resource(style, "/dev/warpline/Warpline/code/code.css");
  gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);

  gtk_widget_class_set_template_from_resource(widget_class, "/dev/warpline/Warpline/code/code-pane.ui");
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, subject);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, notice);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, empty_title);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, empty_text);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, stack_button);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, files_button);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, ptx_button);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, sass_button);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, editor_button);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, pages);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, launch_bar);
  gtk_widget_class_bind_template_child(widget_class, WplCodePane, sheet);
  gtk_widget_class_bind_template_callback(widget_class, on_line_activated);
  gtk_widget_class_bind_template_callback(widget_class, on_line_opened);
  gtk_widget_class_bind_template_callback(widget_class, on_origin_wanted);
  gtk_widget_class_bind_template_callback(widget_class, on_side_clicked);
  gtk_widget_class_bind_template_callback(widget_class, on_sides_changed);
  gtk_widget_class_install_action(widget_class, "code.show-site", "u", activate_show);
  gtk_widget_class_install_action(widget_class, "code.show-source", "u", activate_show);
  gtk_widget_class_install_action(widget_class, "code.open-editor", NULL, open_in_editor);
  gtk_widget_class_install_action(widget_class, "code.locate", "s", locate);
}

static void wpl_code_pane_init(WplCodePane *self) {
  self->located = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *wpl_code_pane_new(WplModel *model) {
  WplCodePane *self = g_object_new(WPL_TYPE_CODE_PANE, NULL);
  self->model = g_object_ref(model);
  g_signal_connect_swapped(model, "selection-changed", G_CALLBACK(on_selection_changed), self);
  g_signal_connect_swapped(model, "show-site", G_CALLBACK(on_site_wanted), self);
  g_signal_connect_swapped(model, "range-changed", G_CALLBACK(on_range_changed), self);
  g_signal_connect_swapped(model, "findings-changed", G_CALLBACK(on_findings_changed), self);
  wpl_files_button_set_session(self->files_button, session_of(self));
  if (wpl_session_count(session_of(self), WPL_TABLE_SOURCES) > 0)
    show_empty(self, _("No Event Selected"), _("Select a kernel, function or loop to see its code."));
  else
    show_empty(self, _("No Code in This Session"),
               _("Record without --no-stacks to see your lines. Build native code with -g, and kernels with "
                 "-lineinfo."));
  g_signal_connect_after(self, "map", G_CALLBACK(on_range_changed), NULL);
  on_selection_changed(self);
  on_findings_changed(self);
  return GTK_WIDGET(self);
}
