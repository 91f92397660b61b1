#include "app/timeline/words.h"

#include "app/widgets/wording.h"
#include "base/units.h"

#include <glib/gi18n.h>

#define MOST_CHARACTERS 160

static char *heading_title(WplSession *session, const WplTimelineRow *heading, gboolean in_full) {
  return (heading->type == WPL_TIMELINE_THREAD ? wpl_thread_title : wpl_device_title)(session, heading->owner,
                                                                                      in_full);
}

char *wpl_row_title(WplSession *session, const WplTimelineRow *row) {
  if (row == row->heading) /* a folded one shares its line with events */
    return heading_title(session, row, !row->folded);
  return wpl_lanes_title(session, row->content, row->owner);
}

char *wpl_row_full_title(WplSession *session, const WplTimelineRow *row) {
  if (row == row->heading)
    return heading_title(session, row, TRUE);
  g_autofree char *title = wpl_lanes_title(session, row->content, row->owner);
  g_autofree char *heading = heading_title(session, row->heading, FALSE);
  return g_strjoin(" · ", title, heading, NULL);
}

char *wpl_label_caption(const WplLabel *label) {
  g_autofree char *name = wpl_wording_name(label->name);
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
    wpl_title_add(text, g_strdup(wpl_format_time(wpl_event_duration(event)).text));
  if (event->value != 0)
    wpl_title_add(text, value_text(label, event));
  if (wpl_kind_is(label->kind, WPL_KINDS_CALLS) && event->waiting > 0)
    wpl_title_add(text, g_strdup_printf(_("waited %s for the GPU"), wpl_format_time(event->waiting).text));
  const WplLaunch *launch = wpl_session_launch(session, label->launch);
  if (launch->grid_x != 0)
    wpl_title_add(text, g_strdup_printf(_("grid %u×%u×%u, block %u×%u×%u"), launch->grid_x, launch->grid_y,
                                        launch->grid_z, launch->block_x, launch->block_y, launch->block_z));
  if ((label->flags & WPL_LABEL_UNFINISHED) != 0)
    wpl_title_add(text, g_strdup(_("unfinished when its process ended")));
  return g_string_free(text, FALSE);
}

char *wpl_label_place(WplSession *session, const WplLabel *label) {
  GString *text = g_string_new(NULL);
  for (WplId site = label->site; text->len < MOST_CHARACTERS;
       site = wpl_session_site(session, site)->origin) {
    g_autofree char *place = wpl_wording_site(session, site);
    if (place == NULL)
      break;
    g_string_append_printf(text, "%s%s", text->len > 0 ? " ← " : "", place);
  }
  return g_string_free(text, text->len == 0);
}

char *wpl_counter_value_text(WplSession *session, const WplTimelineRow *row, int64_t value) {
  if (wpl_session_counter(session, row->owner)->kind == WPL_COUNTER_GPU_MEMORY)
    return g_strdup(wpl_format_bytes(value).text);
  return g_strdup(wpl_format_percent((double)value / 10000).text);
}
