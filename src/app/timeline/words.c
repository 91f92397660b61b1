#include "app/timeline/words.h"

#include "base/units.h"
#include "code/names.h"

#include <glib/gi18n.h>

#define MOST_CHARACTERS 160

char *wpl_text_cut(const char *text, int n_characters) {
  const char *end = text;
  for (int i = 0; i < n_characters && *end != '\0'; i++)
    end = g_utf8_next_char(end);
  return g_strdup_printf("%.*s%s", (int)(end - text), text, *end != '\0' ? "…" : "");
}

/* Frees `part`. */
static void add_part(GString *text, char *part) {
  g_autofree char *cut = wpl_text_cut(part, MOST_CHARACTERS);
  if (*part != '\0')
    g_string_append_printf(text, "%s%s", text->len > 0 ? " · " : "", cut);
  g_free(part);
}

static void add_process(GString *text, WplSession *session, WplId id) {
  const WplProcess *process = wpl_session_process(session, id);
  if (*process->rank != '\0')
    add_part(text, g_strdup_printf(_("rank %s"), process->rank));
  else if (wpl_session_count(session, WPL_TABLE_PROCESSES) > 1)
    add_part(text, g_strdup_printf(_("process %lld"), (long long)process->pid));
}

static void add_thread(GString *text, WplSession *session, WplId id, gboolean in_full) {
  const WplThread *thread = wpl_session_thread(session, id);
  const WplProcess *process = wpl_session_process(session, thread->process);
  if (in_full)
    add_part(text, g_strdup(process->name));
  add_process(text, session, thread->process);
  if (*thread->name != '\0' && thread->name != process->name)
    add_part(text, g_strdup(thread->name));
  else if (thread->tid == process->pid)
    add_part(text, g_strdup(_("main thread")));
  else
    add_part(text, g_strdup_printf(_("thread %lld"), (long long)thread->tid));
}

static void add_device(GString *text, WplSession *session, WplId id, gboolean in_full) {
  const WplDevice *device = wpl_session_device(session, id);
  add_part(text, g_strdup(device->host));
  add_part(text, id != 0 ? g_strdup_printf(_("GPU %u"), device->index) : g_strdup(_("GPU")));
  if (in_full)
    add_part(text, g_strdup(device->name));
}

static void add_heading(GString *text, WplSession *session, const WplTimelineRow *heading, gboolean in_full) {
  if (heading->type == WPL_TIMELINE_THREAD)
    add_thread(text, session, heading->owner, in_full);
  else
    add_device(text, session, heading->owner, in_full);
}

static const char *counter_title(WplSession *session, WplId id) {
  const char *titles[WPL_N_COUNTER_KINDS] = {
      [WPL_COUNTER_GPU_MEMORY] = _("GPU memory"),
      [WPL_COUNTER_SM_ACTIVITY] = _("SM activity"),
      [WPL_COUNTER_DRAM_THROUGHPUT] = _("DRAM throughput"),
  };
  return id != 0 ? titles[wpl_session_counter(session, id)->kind] : _("GPU metrics");
}

static void add_row(GString *text, WplSession *session, const WplTimelineRow *row) {
  if (row->content == WPL_ROW_STREAM) {
    const WplStream *stream = wpl_session_stream(session, row->owner);
    add_part(text, g_strdup_printf(_("Stream %lld"), (long long)stream->number));
    add_part(text, g_strdup(stream->name));
    add_process(text, session, stream->process);
  } else if (row->content == WPL_ROW_COUNTER) {
    add_part(text, g_strdup(counter_title(session, row->owner)));
  } else {
    const char *titles[WPL_N_ROWS] = {[WPL_ROW_FUNCTIONS] = _("Functions"),
                                      [WPL_ROW_LOOPS] = _("Loops"),
                                      [WPL_ROW_CALLS] = _("CPU Overhead"),
                                      [WPL_ROW_DEVICE] = _("GPU Activities")};
    add_part(text, g_strdup(titles[row->content]));
  }
}

char *wpl_row_title(WplSession *session, const WplTimelineRow *row) {
  GString *text = g_string_new(NULL);
  if (row == row->heading) /* a folded one shares its line with events */
    add_heading(text, session, row, !row->folded);
  else
    add_row(text, session, row);
  return g_string_free(text, FALSE);
}

char *wpl_row_full_title(WplSession *session, const WplTimelineRow *row) {
  GString *text = g_string_new(NULL);
  if (row != row->heading)
    add_row(text, session, row);
  add_heading(text, session, row->heading, row == row->heading);
  return g_string_free(text, FALSE);
}

char *wpl_label_short_name(const WplLabel *label) {
  g_autofree char *name = wpl_name_shorten(label->name);
  return wpl_text_cut(name, MOST_CHARACTERS);
}

static char *value_text(const WplLabel *label, const WplEvent *event) {
  WplQuantity count = wpl_format_count(event->value), bytes = wpl_format_bytes(ABS(event->value));
  switch (label->kind) {
  case WPL_KIND_FUNCTION: return g_strdup_printf(ngettext("%s call", "%s calls", event->value), count.text);
  case WPL_KIND_LOOP:
    return g_strdup_printf(ngettext("%s iteration", "%s iterations", event->value), count.text);
  case WPL_KIND_CALL_ALLOCATION:
    return g_strdup_printf(event->value > 0 ? _("%s allocated") : _("%s freed"), bytes.text);
  case WPL_KIND_COPY:
  case WPL_KIND_MEMSET:
    return g_strdup_printf(_("%s at %s"), bytes.text,
                           wpl_format_throughput(event->value, wpl_event_duration(event)).text);
  default: return g_strdup("");
  }
}

char *wpl_event_figures(WplSession *session, const WplEvent *event) {
  const WplLabel *label = wpl_session_label(session, event->label);
  GString *text = g_string_new(wpl_kind_title(label->kind));
  if (label->kind != WPL_KIND_MARK)
    add_part(text, g_strdup(wpl_format_time(wpl_event_duration(event)).text));
  if (event->value != 0)
    add_part(text, value_text(label, event));
  if (wpl_kind_is(label->kind, WPL_KINDS_CALLS) && event->waiting > 0)
    add_part(text, g_strdup_printf(_("waited %s for the GPU"), wpl_format_time(event->waiting).text));
  const WplLaunch *launch = wpl_session_launch(session, label->launch);
  if (launch->grid_x != 0)
    add_part(text, g_strdup_printf(_("grid %u×%u×%u, block %u×%u×%u"), launch->grid_x, launch->grid_y,
                                   launch->grid_z, launch->block_x, launch->block_y, launch->block_z));
  if ((label->flags & WPL_LABEL_UNFINISHED) != 0)
    add_part(text, g_strdup(_("unfinished when its process ended")));
  return g_string_free(text, FALSE);
}

char *wpl_label_place(WplSession *session, const WplLabel *label) {
  GString *text = g_string_new(NULL);
  const WplSite *site = wpl_session_site(session, label->site);
  for (; site->source != 0 && text->len < MOST_CHARACTERS; site = wpl_session_site(session, site->origin)) {
    g_autofree char *file = g_path_get_basename(wpl_session_source(session, site->source)->path);
    g_autofree char *cut = wpl_text_cut(file, MOST_CHARACTERS);
    g_string_append_printf(text, "%s%s:%u", text->len > 0 ? " ← " : "", cut, site->line);
  }
  return g_string_free(text, text->len == 0);
}

char *wpl_counter_value_text(WplSession *session, const WplTimelineRow *row, int64_t value) {
  if (wpl_session_counter(session, row->owner)->kind == WPL_COUNTER_GPU_MEMORY)
    return g_strdup(wpl_format_bytes(value).text);
  return g_strdup(wpl_format_percent((double)value / 10000).text);
}
