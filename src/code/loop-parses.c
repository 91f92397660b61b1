#include "code/loop-parses.h"

#include "code/loop-notes.h"
#include "code/quiet-thread.h"

#include <glib/gi18n.h>

#define CANCELLATION_PERIOD_US 50000

typedef struct {
  WplLoopParses *parses;
  char *path;
  GBytes *text;
  WplParserPriority priority;
  GThread *thread; /* NULL if none could be made */
  gboolean is_done;
  GArray *loops;
  const char *reason;
} Parse;

struct WplLoopParses {
  GMutex mutex; /* guards the list and the results in it */
  GCond changed;
  GPtrArray *list;
  GCancellable *ending;
};

static void free_parse(Parse *parse) {
  g_clear_pointer(&parse->thread, g_thread_join);
  g_clear_pointer(&parse->loops, g_array_unref);
  g_bytes_unref(parse->text);
  g_free(parse->path);
  g_free(parse);
}

WplLoopParses *wpl_loop_parses_new(void) {
  WplLoopParses *parses = g_new(WplLoopParses, 1);
  g_mutex_init(&parses->mutex);
  g_cond_init(&parses->changed);
  parses->list = g_ptr_array_new_with_free_func((GDestroyNotify)free_parse);
  parses->ending = g_cancellable_new();
  return parses;
}

void wpl_loop_parses_cancel(WplLoopParses *parses) {
  g_cancellable_cancel(parses->ending);
}

void wpl_loop_parses_free(WplLoopParses *parses) {
  wpl_loop_parses_cancel(parses);
  g_ptr_array_unref(parses->list);
  g_object_unref(parses->ending);
  g_cond_clear(&parses->changed);
  g_mutex_clear(&parses->mutex);
  g_free(parses);
}

static gpointer run(gpointer data) {
  Parse *parse = data;
  const char *reason = NULL;
  GArray *loops = wpl_source_loops(parse->path, parse->priority, parse->parses->ending, &reason);
  g_autoptr(GBytes) text = wpl_source_read(parse->path, NULL);
  if (text == NULL || !g_bytes_equal(text, parse->text)) {
    g_clear_pointer(&loops, g_array_unref);
    reason = N_("its file was changed while it was analysed");
  }
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&parse->parses->mutex);
  parse->loops = loops;
  parse->reason = reason;
  parse->is_done = TRUE;
  g_cond_broadcast(&parse->parses->changed);
  return NULL;
}

/* One that has the file's loops, or else the one of this priority, or NULL. */
static const Parse *find(const WplLoopParses *parses, const WplCodeFile *file, WplParserPriority priority) {
  const Parse *found = NULL;
  for (guint i = 0; i < parses->list->len && (found == NULL || found->loops == NULL); i++) {
    const Parse *parse = parses->list->pdata[i];
    if ((parse->loops != NULL || parse->priority == priority) && g_str_equal(parse->path, file->path) &&
        g_bytes_equal(parse->text, file->text))
      found = parse;
  }
  return found;
}

void wpl_loop_parses_start(WplLoopParses *parses, const WplCodeFile *file, WplParserPriority priority) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&parses->mutex);
  if (find(parses, file, priority) != NULL)
    return;
  Parse *parse = g_new(Parse, 1);
  *parse = (Parse){parses, g_strdup(file->path), g_bytes_ref(file->text), priority,
                   .reason = N_("the analysis of its file was killed or took too long")};
  g_ptr_array_add(parses->list, parse);
  parse->thread = wpl_quiet_thread_new("loops", run, parse, NULL);
  parse->is_done = parse->thread == NULL;
}

gboolean wpl_loop_parses_are_running(WplLoopParses *parses) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&parses->mutex);
  for (guint i = 0; i < parses->list->len; i++)
    if (!((const Parse *)parses->list->pdata[i])->is_done)
      return TRUE;
  return FALSE;
}

GArray *wpl_loop_parses_wait(WplLoopParses *parses, const WplCodeFile *file, GCancellable *cancellable,
                             const char **reason) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&parses->mutex);
  const Parse *parse;
  for (;;) {
    parse = find(parses, file, WPL_PARSER_NORMAL);
    g_assert(parse != NULL);
    if (parse->is_done || g_cancellable_is_cancelled(cancellable))
      break;
    g_cond_wait_until(&parses->changed, &parses->mutex, g_get_monotonic_time() + CANCELLATION_PERIOD_US);
  }
  *reason = parse->reason;
  return parse->loops != NULL ? g_array_ref(parse->loops) : NULL;
}
