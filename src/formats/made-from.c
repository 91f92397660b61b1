#include "formats/made-from.h"

#include <inttypes.h>

static uint64_t digest_of_text(const char *text) {
  g_autofree char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  digits[WPL_DIGEST_BITS / 4] = '\0';
  return g_ascii_strtoull(digits, NULL, 16);
}

int64_t wpl_session_digest(WplSession *session) {
  uint64_t of_streams = 0, of_others = 0;
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LANES); id++) {
    const WplLane *lane = wpl_session_lane(session, id);
    gboolean is_stream = lane->track == WPL_TRACK_STREAM;
    if (!is_stream && (of_streams != 0 || wpl_track_owner_table(lane->track) != WPL_TABLE_THREADS))
      continue;
    const WplProcess *process = wpl_session_process(session, wpl_session_lane_process(session, id));
    const char *uuid =
        is_stream ? wpl_session_device(session, wpl_session_stream(session, lane->owner)->device)->uuid : "";
    g_autofree char *text =
        g_strdup_printf("%" PRId64 " %.20s %.255s %.64s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
                        wpl_session_info(session)->epoch_ns, process->rank, process->host, uuid, process->pid,
                        lane->n_events, lane->start, lane->end);
    *(is_stream ? &of_streams : &of_others) += digest_of_text(text);
  }
  uint64_t digest = of_streams ?: of_others ?: (uint64_t)wpl_session_info(session)->epoch_ns;
  /* A range may have all the streams of its source, and must not pass for that. */
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_MADE_FROM); id++) {
    const WplMadeFrom *row = wpl_session_row(session, WPL_TABLE_MADE_FROM, id);
    digest += (uint64_t)row->start * 31 + (uint64_t)row->end;
  }
  return (int64_t)(digest % (UINT64_C(1) << WPL_DIGEST_BITS)) + 1;
}

static int by_recording_and_start(gconstpointer left, gconstpointer right) {
  const WplMadeFrom *a = left, *b = right;
  return WPL_COMPARE(a->recording, b->recording) ?: WPL_COMPARE(a->start, b->start);
}

gboolean wpl_made_from_has_gaps(GArray *rows) {
  g_autoptr(GArray) sorted = g_array_copy(rows);
  g_array_sort(sorted, by_recording_and_start);
  int64_t end = 0;
  for (guint i = 0; i < sorted->len; i++) {
    const WplMadeFrom *row = &g_array_index(sorted, WplMadeFrom, i);
    gboolean goes_on = i > 0 && row->recording == row[-1].recording;
    if (row->has_gaps || (goes_on && (row->cut_from != row[-1].cut_from || row->start > end)))
      return TRUE;
    end = goes_on ? MAX(end, row->end) : row->end;
  }
  return FALSE;
}

GArray *wpl_made_from(WplSession *session, int64_t digest, const WplFocus *focus) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(WplMadeFrom));
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_MADE_FROM); id++)
    g_array_append_vals(rows, wpl_session_row(session, WPL_TABLE_MADE_FROM, id), 1);
  if (rows->len == 0)
    g_array_append_vals(rows, &(WplMadeFrom){digest}, 1);
  WplFocus whole = wpl_focus_of_session(session);
  gboolean has_gaps = wpl_made_from_has_gaps(rows);
  for (guint i = 0; i < rows->len && !wpl_focus_equal(focus, &whole); i++) {
    WplMadeFrom *row = &g_array_index(rows, WplMadeFrom, i);
    *row = (WplMadeFrom){row->recording,
                         digest,
                         focus->counted.start,
                         focus->counted.end,
                         MAX(focus->counted.end, focus->range.end),
                         has_gaps};
  }
  return rows;
}
