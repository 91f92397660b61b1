#include "formats/seams.h"

#include "session/cursor.h"

/* Halves come in the same order in both pieces, so the other half is among the first that are held. */
#define MOST_HALVES_TRIED 64
/* What is inferred begins at a thread's first sample, which comes about this soon. */
#define FIRST_SAMPLE_NS 20000000
#define ESTIMATED (WPL_LABEL_INFERRED | WPL_LABEL_POLLING | WPL_LABEL_FOLDED)

/* What two pieces agree on, however they cut an event. */
typedef struct {
  uint64_t correlation;
  const char *name;
  WplId owner;
  WplKind kind;
} Key;

typedef struct {
  WplSeamEvent event;
  gboolean is_untimed;
  gboolean is_estimate; /* so another piece may give it another end */
  gboolean may_go_on;   /* beyond its end */
} Held;

struct WplSeams {
  GArray *pieces;
  guint n_begun;
  int64_t shift;            /* from the wall clock to the writer's */
  GArray *overlapping;      /* the later WplPiece that the current one reaches, on the writer's clock */
  GHashTable *held;         /* Key → GQueue of Held */
  GHashTable *launches;     /* the correlation ids of GPU work that was held */
  GHashTable *allocations;  /* Key of each block that is alive */
  GArray *counters_written; /* by counter: until when */
};

static int64_t last_start(WplSession *session, WplKinds kinds) {
  WplQuery query = {.range = WPL_ALL_TIME, .kinds = kinds, .backwards = TRUE};
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, NULL);
  const WplEvent *last = wpl_cursor_next(cursor);
  return last != NULL ? last->start : -1;
}

WplPiece wpl_piece_of(WplSession *session) {
  const WplInfo *info = wpl_session_info(session);
  WplKinds of_threads =
      WPL_KINDS_ALL & ~(WPL_KINDS_GPU | WPL_KINDS(WPL_KIND_UNTIMED) | WPL_KINDS(WPL_KIND_ALLOCATION));
  int64_t epoch = MIN(info->epoch_ns, WPL_ALL_TIME.end), first = info->duration;
  int64_t last = last_start(session, of_threads), last_work = MAX(last, last_start(session, WPL_KINDS_GPU));
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_LANES); id++) {
    const WplLane *lane = wpl_session_lane(session, id);
    if (wpl_track_owner_table(lane->track) == (last >= 0 ? WPL_TABLE_THREADS : WPL_TABLE_STREAMS))
      first = MIN(first, lane->start);
  }
  return (WplPiece){{epoch, epoch + info->duration},
                    {epoch + first, epoch + (last >= 0 ? last : last_work) + 1},
                    epoch + last_work};
}

int wpl_piece_compare(const WplPiece *one, const WplPiece *other) {
  return WPL_COMPARE(one->all.start, other->all.start) ?: WPL_COMPARE(one->all.end, other->all.end);
}

static guint hash_key(gconstpointer data) {
  const Key *key = data;
  return (g_int64_hash(&key->correlation) * 31 + key->owner) * 31 + g_str_hash(key->name);
}

static gboolean is_same_key(gconstpointer left, gconstpointer right) {
  const Key *a = left, *b = right;
  return a->correlation == b->correlation && a->owner == b->owner && a->kind == b->kind &&
         g_str_equal(a->name, b->name);
}

static void free_queue(gpointer queue) {
  g_queue_free_full(queue, g_free);
}

WplSeams *wpl_seams_new(GArray *pieces) {
  WplSeams seams = {g_array_ref(pieces),
                    .overlapping = g_array_new(FALSE, FALSE, sizeof(WplPiece)),
                    .held = g_hash_table_new_full(hash_key, is_same_key, g_free, free_queue),
                    .launches = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                    .allocations = g_hash_table_new_full(hash_key, is_same_key, g_free, NULL),
                    .counters_written = g_array_new(FALSE, TRUE, sizeof(int64_t))};
  return g_memdup2(&seams, sizeof seams);
}

void wpl_seams_free(WplSeams *seams) {
  g_array_unref(seams->pieces);
  g_array_unref(seams->overlapping);
  g_hash_table_unref(seams->held);
  g_hash_table_unref(seams->launches);
  g_hash_table_unref(seams->allocations);
  g_array_unref(seams->counters_written);
  g_free(seams);
}

static const WplPiece *piece_at(const GArray *pieces, guint index) {
  return &g_array_index(pieces, WplPiece, index);
}

int64_t wpl_seams_duration(const WplSeams *seams) {
  int64_t end = 0;
  for (guint i = 0; i < seams->pieces->len; i++)
    end = MAX(end, piece_at(seams->pieces, i)->all.end);
  return end - piece_at(seams->pieces, 0)->all.start;
}

guint wpl_seams_next(WplSeams *seams) {
  return seams->n_begun++;
}

static WplRange shifted(const WplSeams *seams, WplRange range) {
  return (WplRange){range.start + seams->shift, range.end + seams->shift};
}

static WplRange current_range(const WplSeams *seams) {
  return shifted(seams, piece_at(seams->pieces, seams->n_begun - 1)->all);
}

int64_t wpl_seams_place(WplSeams *seams, int64_t start) {
  seams->shift = start - piece_at(seams->pieces, 0)->all.start;
  g_array_set_size(seams->overlapping, 0);
  for (guint i = seams->n_begun; i < seams->pieces->len; i++) {
    const WplPiece *later = piece_at(seams->pieces, i);
    WplPiece placed = {shifted(seams, later->all), shifted(seams, later->code),
                       later->last_work + seams->shift};
    if (placed.all.start > current_range(seams).end)
      break;
    g_array_append_val(seams->overlapping, placed);
  }
  return current_range(seams).start;
}

static gboolean later_piece_has(const WplSeams *seams, int64_t launch_time, int64_t start) {
  for (guint i = 0; i < seams->overlapping->len; i++) {
    const WplPiece *later = piece_at(seams->overlapping, i);
    if (later->code.start <= launch_time && launch_time < later->code.end && later->all.start <= start &&
        start <= later->last_work)
      return TRUE;
  }
  return FALSE;
}

gboolean wpl_seams_comes_later(const WplSeams *seams, int64_t time) {
  return later_piece_has(seams, time, time);
}

static gboolean is_other_half(const WplSeams *seams, const Held *held, const WplRecord *record) {
  const WplRecord *earlier = &held->event.record;
  if (held->is_untimed && record->correlation != 0)
    return TRUE;
  int64_t slack = held->is_estimate ? FIRST_SAMPLE_NS : 0;
  gboolean is_cut = record->start <= current_range(seams).start + slack && record->start < earlier->end;
  gboolean ends_alike =
      record->end == earlier->end || (held->may_go_on && record->end > earlier->end) || held->is_estimate;
  return (record->start == earlier->start || is_cut) && ends_alike;
}

static void join(WplSeamEvent *event, const Held *held, gboolean is_untimed) {
  const WplSeamEvent *earlier = &held->event;
  if (held->is_untimed ? is_untimed : earlier->record.end == event->record.end) {
    *event = *earlier;
  } else if (!held->is_untimed) {
    int64_t added = event->record.start - earlier->record.start;
    event->waiting = event->waiting > 0 ? event->waiting + added : earlier->waiting;
    event->record.start = earlier->record.start;
  }
}

static void join_other_half(WplSeams *seams, const Key *key, WplSeamEvent *event, gboolean is_untimed) {
  GQueue *queue = g_hash_table_lookup(seams->held, key);
  GList *link = queue != NULL ? queue->head : NULL;
  for (int i = 0; link != NULL && i < MOST_HALVES_TRIED; i++, link = link->next) {
    if (is_other_half(seams, link->data, &event->record)) {
      join(event, link->data, is_untimed);
      g_free(link->data);
      g_queue_delete_link(queue, link);
      return;
    }
  }
}

/* A piece also has what was under way at its start, and GPU work that was launched before it. */
static gboolean later_piece_may_have(const WplSeams *seams, const Held *held, WplKind kind) {
  const WplRecord *record = &held->event.record;
  gboolean is_of_thread = wpl_track_owner_table(wpl_kind_track(kind)) == WPL_TABLE_THREADS;
  for (guint i = 0; i < seams->overlapping->len; i++) {
    int64_t start = piece_at(seams->overlapping, i)->all.start;
    if (held->is_untimed || (record->end >= start && (!is_of_thread || record->start < start)))
      return TRUE;
  }
  return FALSE;
}

static void hold(WplSeams *seams, const Key *key, const Held *held) {
  GQueue *queue = g_hash_table_lookup(seams->held, key);
  if (queue == NULL)
    g_hash_table_insert(seams->held, g_memdup2(key, sizeof *key), queue = g_queue_new());
  g_queue_push_tail(queue, g_memdup2(held, sizeof *held));
  if (wpl_kind_is(key->kind, WPL_KINDS_GPU) && key->correlation != 0)
    g_hash_table_add(seams->launches, g_memdup2(&key->correlation, sizeof key->correlation));
}

/* What `--keep-last` saves has the launch of work that hangs at its start, with no length. */
static gboolean repeats_launch(const WplSeams *seams, WplKind kind, const WplRecord *record) {
  return wpl_kind_is(kind, WPL_KINDS_CALLS) && record->end == current_range(seams).start &&
         g_hash_table_contains(seams->launches, &record->correlation);
}

/* What `--keep-last` saves begins with the blocks that were alive then. */
static gboolean repeats_allocation(WplSeams *seams, const Key *key, const WplRecord *record) {
  if (record->value <= 0) {
    g_hash_table_remove(seams->allocations, key);
    return FALSE;
  }
  return !g_hash_table_add(seams->allocations, g_memdup2(key, sizeof *key)) &&
         record->start == current_range(seams).start && seams->n_begun > 1;
}

gboolean wpl_seams_take_event(WplSeams *seams, WplWriter *writer, WplSeamEvent *event, int64_t launch_time) {
  const WplRecord *record = &event->record;
  const WplLabel *label = wpl_writer_get(writer, WPL_TABLE_LABELS, record->label);
  /* These stand for a stretch of time, and are named after whatever lies in it. */
  gboolean is_stretch = label->kind == WPL_KIND_SAMPLE || label->kind == WPL_KIND_UNTIMED;
  Key key = {is_stretch ? 0 : record->correlation, is_stretch ? "" : label->name, record->owner, label->kind};
  gboolean is_untimed = !is_stretch && (label->flags & WPL_LABEL_UNTIMED) != 0;
  int64_t start = record->start;
  join_other_half(seams, &key, event, is_untimed);
  if (record->start == start && seams->n_begun > 1 && repeats_launch(seams, label->kind, record))
    return FALSE;
  if (record->start == start && later_piece_has(seams, launch_time, start))
    return FALSE;
  Held held = {*event, is_untimed, is_stretch || (label->flags & ESTIMATED) != 0,
               (label->flags & WPL_LABEL_UNFINISHED) != 0 || record->end == current_range(seams).end};
  if (later_piece_may_have(seams, &held, label->kind)) {
    hold(seams, &key, &held);
    return FALSE;
  }
  return label->kind != WPL_KIND_ALLOCATION || !repeats_allocation(seams, &key, record);
}

gboolean wpl_seams_take_run(const WplSeams *seams, WplRunMark *run) {
  if (wpl_seams_comes_later(seams, run->start))
    return FALSE;
  if (run->cut_off <= 0 || seams->n_begun == seams->pieces->len)
    return run->end != current_range(seams).end || !wpl_seams_comes_later(seams, run->end - 1);
  int64_t end_of_all = piece_at(seams->pieces, 0)->all.start + seams->shift + wpl_seams_duration(seams);
  int64_t added = MIN(run->cut_off, end_of_all - run->end);
  run->end += added;
  run->cut_off -= added;
  return TRUE;
}

gboolean wpl_seams_take_interval(WplSeams *seams, WplId counter, WplRange *interval) {
  if (counter >= seams->counters_written->len)
    g_array_set_size(seams->counters_written, counter + 1);
  int64_t *until = &g_array_index(seams->counters_written, int64_t, counter);
  if (interval->start < *until && interval->end <= *until)
    return FALSE;
  interval->start = MAX(interval->start, *until);
  *until = interval->end;
  return TRUE;
}

GArray *wpl_seams_left_over(const WplSeams *seams) {
  GArray *events = g_array_new(FALSE, FALSE, sizeof(WplSeamEvent));
  GHashTableIter each;
  g_hash_table_iter_init(&each, seams->held);
  for (gpointer queue; g_hash_table_iter_next(&each, NULL, &queue);)
    for (const GList *link = ((GQueue *)queue)->head; link != NULL; link = link->next)
      g_array_append_val(events, ((const Held *)link->data)->event);
  return events;
}
