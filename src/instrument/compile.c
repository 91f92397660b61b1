#include "instrument/compile.h"

#include "base/text.h"
#include "instrument/overlay.h"
#include "instrument/rewrite.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Times that marks are taken out of functions which the compiler objects to, before all are. */
#define MAX_RETREATS 3

static int exit_status_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

static void say(const char *message) {
  g_autofree char *safe = wpl_text_for_terminal(message);
  fprintf(stderr, "warpline cc: %s\n", safe);
}

static int run_unchanged(const char *const *argv, gboolean quietly) {
  int wait_status = 0;
  g_autoptr(GError) error = NULL;
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                      (quietly ? G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_STDOUT_TO_DEV_NULL : 0);
  if (g_spawn_sync(NULL, (char **)argv, NULL, flags, NULL, NULL, NULL, NULL, &wait_status, &error))
    return exit_status_of(wait_status);
  say(error->message);
  return 127;
}

static GStrv with_option(const char *const *argv, const char *option) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)argv);
  if (option != NULL)
    g_strv_builder_add(builder, option);
  return g_strv_builder_end(builder);
}

/* The compiler cannot see that its messages end up on a terminal. */
static const char *colour_option(const char *const *argv, const WplCommandLine *line) {
  for (; *argv != NULL; argv++)
    if (strstr(*argv, "color") != NULL)
      return NULL;
  gboolean has_colours = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
  return has_colours && !line->is_nvcc ? "-fdiagnostics-color=always" : NULL;
}

static char *messages_of(const WplAttempt *attempt) {
  gsize size = 0;
  const char *bytes = g_bytes_get_data(attempt->err, &size);
  return g_strndup(bytes != NULL ? bytes : "", size);
}

/* The lines of `file` that messages name, as "name:12" or, in nvcc's way, "name(12)". */
static GArray *lines_named(const char *messages, const WplPlannedFile *file) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(unsigned));
  g_autofree char *name = g_path_get_basename(file->given_as != NULL ? file->given_as : file->path);
  for (const char *at = strstr(messages, name); at != NULL; at = strstr(at, name)) {
    at += strlen(name);
    unsigned line = *at == ':' || *at == '(' ? g_ascii_strtoull(at + 1, NULL, 10) : 0;
    if (line != 0)
      g_array_append_val(lines, line);
  }
  return lines;
}

/* Whether the messages may differ from those about the files as they are. */
static gboolean marks_show(const WplPlan *plan, const char *messages) {
  if (strstr(messages, "<built-in>") != NULL || strstr(messages, "warpline_") != NULL ||
      strstr(messages, "WARPLINE_") != NULL)
    return TRUE;
  for (guint i = 0; i < plan->files->len; i++) {
    g_autoptr(GArray) lines = lines_named(messages, plan->files->pdata[i]);
    for (guint j = 0; j < lines->len; j++)
      if (wpl_rewrite_changes_line(plan->files->pdata[i], g_array_index(lines, unsigned, j)))
        return TRUE;
  }
  return FALSE;
}

/* Takes the marks out of the innermost function around a line. */
static void drop_function_at(WplPlan *plan, const WplPlannedFile *file, unsigned line, GHashTable *dropped) {
  const WplMark *culprit = NULL;
  for (guint i = 0; i < file->marks->len; i++) {
    const WplMark *mark = file->marks->pdata[i];
    if (!mark->is_loop && mark->line <= line && line <= mark->last_line &&
        (!mark->is_dropped || g_hash_table_contains(dropped, mark)))
      culprit = mark;
  }
  if (culprit == NULL || !g_hash_table_add(dropped, (gpointer)culprit))
    return;
  for (guint i = 0; i < file->marks->len; i++) {
    WplMark *mark = file->marks->pdata[i];
    mark->is_dropped |= mark->function_id == culprit->id;
  }
  wpl_plan_note(plan, _("%s:%u: “%s” is not instrumented, because the compiler does not accept it so."),
                file->path, culprit->line, culprit->name);
}

static gboolean retreat(WplPlan *plan, const WplAttempt *failed) {
  g_autofree char *messages = messages_of(failed);
  g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < plan->files->len; i++) {
    g_autoptr(GArray) lines = lines_named(messages, plan->files->pdata[i]);
    for (guint j = 0; j < lines->len; j++)
      drop_function_at(plan, plan->files->pdata[i], g_array_index(lines, unsigned, j), dropped);
  }
  return g_hash_table_size(dropped) > 0;
}

static void print(GBytes *bytes, FILE *stream) {
  if (g_bytes_get_size(bytes) > 0)
    fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), stream);
}

static void tell_unchanged(const WplCommandLine *line, const char *cause) {
  for (guint i = 0; i < line->inputs->len; i++) {
    g_autofree char *message = g_strdup_printf(_("%s is compiled without instrumentation. %s"),
                                               g_array_index(line->inputs, WplInput, i).path, cause);
    say(message);
  }
}

static void tell_notes(const WplPlan *plan) {
  for (guint i = 0; i < plan->notes->len; i++)
    say(plan->notes->pdata[i]);
}

static void tell_success(const WplCommandLine *line, const WplPlan *plan, const WplAttempt *attempt) {
  if (attempt->read_copies)
    tell_notes(plan);
  else
    tell_unchanged(line, _("The compiler is linked statically, or runs in a server such as sccache's."));
}

/* The command is known to succeed as it was given, and its warnings have been shown. */
static int compile_silently(const char *const *argv, const WplCommandLine *line, WplPlan *plan) {
  g_auto(GStrv) quiet_argv = with_option(argv, "-w");
  for (int retreats = 0; retreats <= MAX_RETREATS; retreats++) {
    g_auto(WplAttempt) attempt = {0};
    if (!wpl_overlay_run(plan, (const char *const *)quiet_argv, &attempt, NULL))
      break;
    if (attempt.wait_status == 0) {
      tell_success(line, plan, &attempt);
      return 0;
    }
    if (g_getenv("WARPLINE_CC_VERBOSE") != NULL)
      print(attempt.err, stderr);
    if (!retreat(plan, &attempt))
      break;
  }
  tell_unchanged(line,
                 _("The compiler does not accept the instrumented code; WARPLINE_CC_VERBOSE=1 shows why."));
  return run_unchanged(argv, TRUE);
}

static int compile_marked(const char *const *argv, const WplCommandLine *line) {
  g_autoptr(WplPlan) plan = wpl_plan_new(line);

  g_auto(GStrv) first_argv = with_option(argv, colour_option(argv, line));
  g_auto(WplAttempt) attempt = {0};
  g_autoptr(GError) error = NULL;
  if (plan->n_marks == 0 || !wpl_overlay_run(plan, (const char *const *)first_argv, &attempt, &error)) {
    int status = run_unchanged(argv, FALSE);
    if (status == 0 && error != NULL)
      tell_unchanged(line, error->message);
    else if (status == 0)
      tell_notes(plan);
    return status;
  }
  g_autofree char *messages = messages_of(&attempt);
  if (attempt.wait_status == 0 && !marks_show(plan, messages)) {
    print(attempt.out, stdout);
    print(attempt.err, stderr);
    tell_success(line, plan, &attempt);
    return 0;
  }
  int status = run_unchanged(argv, FALSE);
  return status != 0 ? status : compile_silently(argv, line, plan);
}

int wpl_compile(const char *const *argv) {
  g_autoptr(WplCommandLine) line = wpl_command_line_new(argv);
  if (!line->makes_code || line->inputs->len == 0)
    return run_unchanged(argv, FALSE);

  /* libclang can crash, as on an expression thousands of levels deep. That must not fail the build. */
  pid_t worker = fork();
  if (worker == 0)
    return compile_marked(argv, line);
  int wait_status = 0;
  if (worker > 0 && waitpid(worker, &wait_status, 0) == worker && WIFEXITED(wait_status))
    return WEXITSTATUS(wait_status);
  int status = run_unchanged(argv, FALSE);
  if (status == 0)
    tell_unchanged(line, _("Parsing it ended in a crash."));
  return status;
}
