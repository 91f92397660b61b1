#include "formats/repeats.h"

#include "base/compare.h"
#include "formats/made-from.h"

#include <inttypes.h>

/* Bounds the work that a file with made-up rows can cause. */
#define MOST_PARTS_OF_A_RECORDING 1024

static void note_program(WplHolding *holding, WplSession *session) {
  const WplInfo *info = wpl_session_info(session);
  const WplProcess *process =
      wpl_session_process(session, MIN(1, wpl_session_count(session, WPL_TABLE_PROCESSES)));
  const WplDevice *device =
      wpl_session_device(session, MIN(1, wpl_session_count(session, WPL_TABLE_DEVICES)));
  int64_t end;
  if (!holding->is_session || !holding->is_original || info->epoch_ns <= 0 ||
      __builtin_add_overflow(info->epoch_ns, info->duration, &end))
    return;
  holding->program =
      g_strdup_printf("%" PRId64 " %s %s %s", process->pid, process->rank, process->host, device->uuid);
  holding->wall_clock = (WplRange){info->epoch_ns, end};
}

WplHolding *wpl_holding_new(WplSession *session, const char *path, gboolean is_session) {
  WplFocus whole = wpl_focus_of_session(session);
  WplHolding holding = {path,
                        wpl_made_from(session, &whole),
                        wpl_session_digest(session),
                        wpl_session_info(session)->n_events,
                        .is_session = is_session,
                        .is_original = wpl_session_count(session, WPL_TABLE_MADE_FROM) == 0};
  for (guint i = 0; i < holding.made_from->len; i++)
    holding.n_whole += g_array_index(holding.made_from, WplMadeFrom, i).cut_from == 0;
  note_program(&holding, session);
  return g_memdup2(&holding, sizeof holding);
}

void wpl_holding_free(WplHolding *holding) {
  g_array_unref(holding->made_from);
  g_free(holding->program);
  g_free(holding);
}

int wpl_holding_compare(const WplHolding *one, const WplHolding *other) {
  return WPL_COMPARE(other->n_whole, one->n_whole)
             ?: (one->n_whole == 0 ? WPL_COMPARE(other->n_events, one->n_events) : 0)
             ?: WPL_COMPARE(other->is_session, one->is_session)
             ?: WPL_COMPARE(other->is_original, one->is_original);
}

typedef struct {
  WplMadeFrom row;
  int64_t digest; /* of the file */
  const char *path;
} Part;

struct WplRepeats {
  GHashTable *parts;   /* a recording → its Part in each file */
  GPtrArray *holdings; /* those that name their program */
};

WplRepeats *wpl_repeats_new(void) {
  WplRepeats repeats = {
      g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_array_unref),
      g_ptr_array_new()};
  return g_memdup2(&repeats, sizeof repeats);
}

void wpl_repeats_free(WplRepeats *repeats) {
  g_hash_table_unref(repeats->parts);
  g_ptr_array_unref(repeats->holdings);
  g_free(repeats);
}

void wpl_repeats_add(WplRepeats *repeats, const WplHolding *holding) {
  if (holding->program != NULL && repeats->holdings->len < MOST_PARTS_OF_A_RECORDING)
    g_ptr_array_add(repeats->holdings, (gpointer)holding);
  for (guint i = 0; i < holding->made_from->len; i++) {
    const WplMadeFrom *row = &g_array_index(holding->made_from, WplMadeFrom, i);
    GArray *parts = g_hash_table_lookup(repeats->parts, &row->recording);
    if (parts == NULL) {
      parts = g_array_new(FALSE, FALSE, sizeof(Part));
      g_hash_table_insert(repeats->parts, g_memdup2(&row->recording, sizeof row->recording), parts);
    }
    if (parts->len < MOST_PARTS_OF_A_RECORDING)
      g_array_append_vals(parts, &(Part){*row, holding->digest, holding->path}, 1);
  }
}

/* After its code has ended, a run holds only its own GPU work, and none of the next run's. */
static gboolean covers(const WplMadeFrom *one, const WplMadeFrom *other) {
  gboolean is_same_run = one->start == other->start && one->end == other->end;
  return one->start <= other->start && other->work_end <= (is_same_run ? one->work_end : one->end);
}

static gboolean holds(const Part *part, const WplMadeFrom *row) {
  return part->row.cut_from == 0 || part->digest == row->cut_from ||
         (part->row.cut_from == row->cut_from && covers(&part->row, row));
}

static gboolean overlaps(const Part *part, const WplMadeFrom *row) {
  return row->cut_from == 0 || (part->row.cut_from == row->cut_from && part->row.start < row->work_end &&
                                row->start < part->row.work_end);
}

WplRepeat wpl_repeats_find(const WplRepeats *repeats, const WplHolding *holding) {
  WplRepeat repeat = {NULL, TRUE};
  for (guint i = 0; i < holding->made_from->len; i++) {
    const WplMadeFrom *row = &g_array_index(holding->made_from, WplMadeFrom, i);
    const GArray *parts = g_hash_table_lookup(repeats->parts, &row->recording);
    gboolean is_held = FALSE;
    for (guint j = 0; parts != NULL && j < parts->len && !is_held; j++) {
      const Part *part = &g_array_index(parts, Part, j);
      is_held = holds(part, row);
      if (is_held || overlaps(part, row))
        repeat.path = part->path;
    }
    repeat.is_all &= is_held;
  }
  for (guint i = 0; i < repeats->holdings->len && holding->program != NULL && repeat.path == NULL; i++) {
    const WplHolding *other = repeats->holdings->pdata[i];
    if (g_str_equal(other->program, holding->program) &&
        wpl_range_overlap(other->wall_clock, holding->wall_clock) > 0)
      repeat.path = other->path;
  }
  return repeat;
}
