#include "scene/titles.h"

#include "analysis/places.h"
#include "base/text.h"
#include "base/units.h"
#include "code/names.h"

#include <glib/gi18n.h>
#include <math.h>

#define MOST_CHARACTERS 160
#define LONGEST_NAME 200

static char *on_one_line(const char *text, int most_characters) {
  return g_strdelimit(wpl_text_cut(text, most_characters), "\t\n\r\f\v", ' ');
}

void wpl_title_add(GString *text, char *part) {
  g_autofree char *cut = on_one_line(part, MOST_CHARACTERS);
  if (*part != '\0')
    g_string_append_printf(text, "%s%s", text->len > 0 ? " · " : "", cut);
  g_free(part);
}

static void add_process(GString *text, WplSession *session, WplId id) {
  const WplProcess *process = wpl_session_process(session, id);
  if (*process->rank != '\0')
    wpl_title_add(text, g_strdup_printf(_("rank %s"), process->rank));
  else if (id != 0 && wpl_session_count(session, WPL_TABLE_PROCESSES) > 1)
    wpl_title_add(text, g_strdup_printf(_("process %lld"), (long long)process->pid));
}

/* Whether another thread would have the same title: workers inherit their rank, and threads their name. */
static gboolean has_namesake(WplSession *session, const WplThread *thread) {
  const WplProcess *process = wpl_session_process(session, thread->process);
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_THREADS); id++) {
    const WplThread *other = wpl_session_thread(session, id);
    if (other != thread && other->name == thread->name &&
        (other->process == thread->process ||
         (*process->rank != '\0' && wpl_session_process(session, other->process)->rank == process->rank)))
      return TRUE;
  }
  return FALSE;
}

/* Whether it is the main thread of a rank's first process, or of one with no rank. */
static gboolean is_main_thread(WplSession *session, const WplThread *thread) {
  const WplProcess *process = wpl_session_process(session, thread->process);
  for (WplId id = 1; *process->rank != '\0' && id <= wpl_session_count(session, WPL_TABLE_PROCESSES); id++) {
    const WplProcess *other = wpl_session_process(session, id);
    if (other->rank == process->rank && other->pid < process->pid)
      return FALSE;
  }
  return thread->tid == process->pid;
}

char *wpl_thread_title(WplSession *session, WplId id, gboolean in_full) {
  GString *text = g_string_new(NULL);
  const WplThread *thread = wpl_session_thread(session, id);
  const WplProcess *process = wpl_session_process(session, thread->process);
  if (in_full)
    wpl_title_add(text, g_strdup(process->name));
  add_process(text, session, thread->process);
  gboolean has_name = *thread->name != '\0' && thread->name != process->name;
  if (has_name && !has_namesake(session, thread))
    wpl_title_add(text, g_strdup(thread->name));
  else if (is_main_thread(session, thread))
    wpl_title_add(text, g_strdup(_("main thread")));
  else if (has_name)
    wpl_title_add(text, g_strdup_printf("%s (%lld)", thread->name, (long long)thread->tid));
  else
    wpl_title_add(text, g_strdup_printf(_("thread %lld"), (long long)thread->tid));
  return g_string_free(text, FALSE);
}

static gboolean serves_another_rank(WplSession *session, WplId device, const char *rank) {
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_STREAMS); id++) {
    const WplStream *stream = wpl_session_stream(session, id);
    if (stream->device != device || wpl_session_lanes(session, WPL_TRACK_STREAM, id).count == 0)
      continue;
    const char *own = wpl_session_process(session, stream->process)->rank;
    if (*own != '\0' && own != rank)
      return TRUE;
  }
  return FALSE;
}

char *wpl_device_title(WplSession *session, WplId id, gboolean in_full) {
  GString *text = g_string_new(NULL);
  const WplDevice *device = wpl_session_device(session, id);
  gboolean has_rank = *device->rank != '\0';
  if (has_rank && !serves_another_rank(session, id, device->rank))
    wpl_title_add(text, g_strdup_printf(_("rank %s"), device->rank));
  if (in_full || !has_rank)
    wpl_title_add(text, g_strdup(device->host));
  wpl_title_add(text, id != 0 ? g_strdup_printf(_("GPU %u"), device->index) : g_strdup(_("GPU")));
  if (in_full)
    wpl_title_add(text, g_strdup(device->name));
  return g_string_free(text, FALSE);
}

char *wpl_process_title(WplSession *session, WplId id) {
  GString *text = g_string_new(NULL);
  wpl_title_add(text, g_strdup(wpl_session_process(session, id)->name));
  add_process(text, session, id);
  wpl_title_add(text, g_strdup(_("Counters")));
  return g_string_free(text, FALSE);
}

char *wpl_stream_title(WplSession *session, WplId id) {
  GString *text = g_string_new(NULL);
  const WplStream *stream = wpl_session_stream(session, id);
  wpl_title_add(text, g_strdup_printf(_("Stream %lld"), (long long)stream->number));
  wpl_title_add(text, g_strdup(stream->name));
  add_process(text, session, stream->process);
  return g_string_free(text, FALSE);
}

char *wpl_counter_title(WplSession *session, WplId id) {
  const WplCounter *counter = wpl_session_counter(session, id);
  const char *known[WPL_N_COUNTER_KINDS] = {
      [WPL_COUNTER_GPU_MEMORY] = _("GPU memory"),
      [WPL_COUNTER_SM_ACTIVITY] = _("SM activity"),
      [WPL_COUNTER_DRAM_THROUGHPUT] = _("DRAM throughput"),
  };
  const char *name = known[counter->kind] != NULL ? known[counter->kind] : counter->name;
  return on_one_line(*name != '\0' ? name : _("Unnamed"), MOST_CHARACTERS);
}

char *wpl_counter_value_text(const WplCounter *counter, int64_t value) {
  double real = (double)value / pow(10, counter->decimals);
  if (g_str_equal(counter->unit, "bytes") && fabs(real) < 0x1p62)
    return g_strdup(wpl_format_bytes(llround(real)).text);
  if (g_str_equal(counter->unit, "%"))
    return g_strdup(wpl_format_percent(real / 100).text);
  g_autofree char *unit = on_one_line(counter->unit, MOST_CHARACTERS);
  const char *space = *unit != '\0' ? " " : "";
  return fabs(real) >= 1e5 ? g_strdup_printf("%'.0f%s%s", real, space, unit)
                           : g_strdup_printf("%'.6g%s%s", real, space, unit);
}

char *wpl_name_caption(const char *name) {
  if (*name == '\0')
    return g_strdup(_("Unnamed"));
  g_autofree char *shortened = wpl_name_shorten(name);
  return on_one_line(shortened, LONGEST_NAME);
}

char *wpl_label_caption(const WplLabel *label) {
  g_autofree char *name = wpl_name_caption(label->name), *cut = wpl_text_cut(name, MOST_CHARACTERS);
  return g_strconcat((label->flags & WPL_LABEL_INFERRED) != 0 ? WPL_INFERRED_SIGN : "", cut, NULL);
}

const char *wpl_label_caveat(const WplLabel *label) {
  if ((label->flags & WPL_LABEL_INFERRED) != 0 && label->kind == WPL_KIND_GRAPH)
    return _("This launch could not be timed, so its times are estimated from the others.");
  if ((label->flags & WPL_LABEL_INFERRED) != 0)
    return _("Inferred from stacks and samples: its start and end are estimates.");
  if (label->kind == WPL_KIND_SAMPLE)
    return _("The thread was seen here when it was sampled. It may have done other things in between.");
  if ((label->flags & WPL_LABEL_UNTIMED) != 0)
    return _("This work was not timed. It is shown where it was launched.");
  if (label->kind == WPL_KIND_UNTIMED)
    return _("Work may have run here that was not timed. The GPU counts as neither busy nor idle.");
  return NULL;
}

static char *value_text(const WplLabel *label, const WplEvent *event) {
  WplQuantity count = wpl_format_count(event->value), bytes = wpl_format_bytes(ABS(event->value));
  switch (wpl_kind_traits[label->kind].value) {
  case WPL_VALUE_FOLDED: return g_strdup_printf(ngettext("%s call", "%s calls", event->value), count.text);
  case WPL_VALUE_ITERATIONS:
    return g_strdup_printf(ngettext("%s iteration", "%s iterations", event->value), count.text);
  case WPL_VALUE_BYTES:
    if (label->kind == WPL_KIND_CALL_ALLOCATION)
      return g_strdup_printf(event->value > 0 ? _("%s allocated") : _("%s freed"), bytes.text);
    if (!wpl_kind_is(label->kind, WPL_KINDS_GPU) || wpl_event_duration(event) == 0)
      return g_strdup(bytes.text);
    return g_strdup_printf(_("%s at %s"), bytes.text,
                           wpl_format_throughput(event->value, wpl_event_duration(event)).text);
  default: return g_strdup("");
  }
}

static const char *thread_state(uint32_t flags) {
  if ((flags & WPL_LABEL_GARBAGE_COLLECTION) != 0)
    return _("collecting garbage");
  return (flags & WPL_LABEL_GIL) != 0       ? _("waiting for the GIL")
         : (flags & WPL_LABEL_LOCK) != 0    ? _("waiting for a lock")
         : (flags & WPL_LABEL_IO) != 0      ? _("waiting for input or output")
         : (flags & WPL_LABEL_SLEEP) != 0   ? _("sleeping")
         : (flags & WPL_LABEL_OFF_CPU) != 0 ? _("not running")
                                            : "";
}

char *wpl_event_figures(WplSession *session, const WplEvent *event) {
  const WplLabel *label = wpl_session_label(session, event->label);
  GString *text = g_string_new(wpl_kind_title(label->kind));
  WplQuantity duration = wpl_format_time(wpl_event_duration(event));
  if ((label->flags & WPL_LABEL_INFERRED) != 0)
    wpl_title_add(text, g_strdup_printf(_("about %s"), duration.text));
  else if (label->kind != WPL_KIND_MARK && (label->flags & WPL_LABEL_UNTIMED) == 0)
    wpl_title_add(text, g_strdup(duration.text));
  if (event->value != 0 && label->kind != WPL_KIND_SAMPLE)
    wpl_title_add(text, value_text(label, event));
  if (wpl_kind_is(label->kind, WPL_KINDS_CALLS) && event->waiting > 0)
    wpl_title_add(text, g_strdup_printf(_("waited %s for the GPU"), wpl_format_time(event->waiting).text));
  wpl_title_add(text, g_strdup(thread_state(label->flags)));
  const WplLaunch *launch = wpl_session_launch(session, label->launch);
  if (launch->grid_x != 0)
    wpl_title_add(text, g_strdup_printf(_("grid %u×%u×%u, block %u×%u×%u"), launch->grid_x, launch->grid_y,
                                        launch->grid_z, launch->block_x, launch->block_y, launch->block_z));
  if ((label->flags & WPL_LABEL_UNFINISHED) != 0)
    wpl_title_add(text, g_strdup(_("unfinished when its process ended")));
  return g_string_free(text, FALSE);
}

char *wpl_site_caption(WplSession *session, WplId id) {
  const WplSite *site = wpl_session_site(session, id);
  if (site->source == 0 || site->line == 0)
    return NULL;
  g_autofree char *file = g_path_get_basename(wpl_session_source(session, site->source)->path);
  g_autofree char *cut = on_one_line(file, LONGEST_NAME);
  return g_strdup_printf("%s:%u", cut, site->line);
}

char *wpl_stack_place(WplSession *session, WplId stack) {
  GString *text = g_string_new(NULL);
  for (WplId site = wpl_calling_line(session, stack); text->len < MOST_CHARACTERS;
       site = wpl_session_site(session, site)->origin) {
    g_autofree char *place = wpl_site_caption(session, site);
    if (place == NULL)
      break;
    g_string_append_printf(text, "%s%s", text->len > 0 ? " ← " : "", place);
  }
  return g_string_free(text, text->len == 0);
}
