#include "analysis/line-times.h"

#include "analysis/tally.h"

#include <math.h>

#define MAX_STEPS 256 /* along a stack or a chain of origins */

/* Events of different layers may lie inside one another, so a line takes the largest layer's time. */
typedef enum {
  LAYER_SCOPE,
  LAYER_LOOP,
  LAYER_CALL,
  LAYER_DRIVER_CALL,
  LAYER_GPU,
  N_LAYERS,
} Layer;

typedef struct {
  WplLineTime shown;
  int64_t times[N_LAYERS];
  int64_t label_time, stall_time;
  guint last_charge;
  WplId last_loop; /* the site of the latest loop that was counted here */
} Line;

/* Some time, and what it was spent on. */
typedef struct {
  WplId label;
  Layer layer;
  int64_t time;
  double sample_share;
  const char *stall;
  WplId loop;
} Charge;

typedef struct {
  int64_t samples;
  int64_t time, label_time;
  WplId label;
} SampledKernel;

typedef struct {
  WplSession *session;
  GHashTable *lines; /* of Line, by source and line */
  guint n_charges;
} Ledger;

static guint hash_line(gconstpointer data) {
  const WplLineTime *line = data;
  return line->source * 0x9e3779b9U + line->line;
}

static int by_source_and_line(gconstpointer left, gconstpointer right) {
  const WplLineTime *a = left, *b = right;
  return a->source != b->source ? WPL_COMPARE(a->source, b->source) : WPL_COMPARE(a->line, b->line);
}

static gboolean lines_are_equal(gconstpointer left, gconstpointer right) {
  return by_source_and_line(left, right) == 0;
}

/* One source line often becomes a nest of loops, of which only the outermost may count there. */
static gboolean is_inside_loop(WplSession *session, WplId inner_id, WplId outer_id) {
  const WplSite *inner = wpl_session_site(session, inner_id), *outer = wpl_session_site(session, outer_id);
  return outer_id != 0 && inner->source == outer->source && inner->line > outer->line &&
         inner->line <= outer->last_line;
}

static void charge_line(Ledger *ledger, const WplSite *site, const Charge *charge) {
  Line key = {.shown = {.source = site->source, .line = site->line}};
  Line *line = g_hash_table_lookup(ledger->lines, &key);
  if (line == NULL) {
    line = g_memdup2(&key, sizeof key);
    g_hash_table_add(ledger->lines, line);
  }
  if (line->last_charge == ledger->n_charges ||
      is_inside_loop(ledger->session, charge->loop, line->last_loop))
    return;
  line->last_charge = ledger->n_charges;
  if (charge->loop != 0)
    line->last_loop = charge->loop;
  wpl_add_to(&line->times[charge->layer], charge->time);
  if (charge->time > line->label_time) {
    line->label_time = charge->time;
    line->shown.label = charge->label;
  }
  line->shown.sample_share = MIN(1, line->shown.sample_share + charge->sample_share);
  if (charge->stall != NULL && charge->time > line->stall_time) {
    line->stall_time = charge->time;
    line->shown.stall = charge->stall;
  }
}

static void charge_site(Ledger *ledger, WplId site, const Charge *charge) {
  if (charge->time <= 0)
    return;
  ledger->n_charges++;
  gboolean has_stack = charge->layer == LAYER_CALL || charge->layer == LAYER_DRIVER_CALL;
  guint steps = 0;
  for (WplId frame = site; frame != 0 && steps < MAX_STEPS;
       frame = has_stack ? wpl_session_site(ledger->session, frame)->caller : 0) {
    for (WplId id = frame; id != 0 && steps++ < MAX_STEPS;) {
      const WplSite *place = wpl_session_site(ledger->session, id);
      if (place->source != 0 && place->line != 0)
        charge_line(ledger, place, charge);
      id = place->origin;
    }
  }
}

static Layer layer_of(const WplLabel *label) {
  if (wpl_kind_is(label->kind, WPL_KINDS_GPU))
    return LAYER_GPU;
  if (wpl_kind_is(label->kind, WPL_KINDS_CALLS))
    return label->flags & WPL_LABEL_DRIVER ? LAYER_DRIVER_CALL : LAYER_CALL;
  return label->kind == WPL_KIND_LOOP ? LAYER_LOOP : LAYER_SCOPE;
}

/* Kernel name → SampledKernel, for the kernels that have samples on any known line. */
static GHashTable *find_sampled_kernels(WplSession *session) {
  GHashTable *kernels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  WplId count = wpl_session_count(session, WPL_TABLE_LINE_SAMPLES);
  for (WplId id = 1; id <= count; id++) {
    const WplLineSample *sample = wpl_session_line_sample(session, id);
    if (sample->site != 0 && sample->samples > 0 && !g_hash_table_contains(kernels, sample->kernel))
      g_hash_table_insert(kernels, (gpointer)sample->kernel, g_new0(SampledKernel, 1));
  }
  for (WplId id = 1; id <= count; id++) {
    const WplLineSample *sample = wpl_session_line_sample(session, id);
    SampledKernel *kernel = g_hash_table_lookup(kernels, sample->kernel);
    if (kernel != NULL)
      wpl_add_to(&kernel->samples, MAX(0, sample->samples));
  }
  return kernels;
}

static gpointer definition_of(WplSession *session, const SampledKernel *kernel) {
  const WplSite *site = wpl_session_site(session, wpl_session_label(session, kernel->label)->site);
  return site->line != 0 ? GSIZE_TO_POINTER((gsize)site->source << 32 | site->line) : (gpointer)kernel;
}

/* Where kernels are defined → their time. A template's instances share its lines, so they count as one. */
static GHashTable *sum_by_definition(WplSession *session, GHashTable *kernels) {
  GHashTable *times = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, kernels);
  for (gpointer kernel; g_hash_table_iter_next(&iterator, NULL, &kernel);) {
    gpointer definition = definition_of(session, kernel);
    if (!g_hash_table_contains(times, definition))
      g_hash_table_insert(times, definition, g_new0(int64_t, 1));
    wpl_add_to(g_hash_table_lookup(times, definition), ((SampledKernel *)kernel)->time);
  }
  return times;
}

static void charge_samples(Ledger *ledger, GHashTable *kernels) {
  g_autoptr(GHashTable) times = sum_by_definition(ledger->session, kernels);
  for (WplId id = 1; id <= wpl_session_count(ledger->session, WPL_TABLE_LINE_SAMPLES); id++) {
    const WplLineSample *sample = wpl_session_line_sample(ledger->session, id);
    const SampledKernel *kernel = g_hash_table_lookup(kernels, sample->kernel);
    if (kernel == NULL || sample->samples <= 0)
      continue;
    double time = (double)kernel->time * MIN(1, (double)sample->samples / (double)kernel->samples);
    const int64_t *whole = g_hash_table_lookup(times, definition_of(ledger->session, kernel));
    Charge charge = {kernel->label, LAYER_GPU, llround(time), time / (double)MAX(*whole, 1), sample->reason};
    charge_site(ledger, sample->site, &charge);
  }
}

static int by_place(gconstpointer left, gconstpointer right, gpointer session) {
  const WplSite *a = wpl_session_site(session, wpl_session_label(session, ((WplTally *)left)->label)->site);
  const WplSite *b = wpl_session_site(session, wpl_session_label(session, ((WplTally *)right)->label)->site);
  return by_source_and_line(&(WplLineTime){a->source, a->line}, &(WplLineTime){b->source, b->line});
}

GArray *wpl_line_times(WplSession *session, const WplFocus *focus, GCancellable *cancellable) {
  g_autoptr(GHashTable) lines = g_hash_table_new_full(hash_line, lines_are_equal, g_free, NULL);
  g_autoptr(GHashTable) sampled = find_sampled_kernels(session);
  Ledger ledger = {session, lines};

  g_autoptr(GArray) tallies = wpl_session_tally(session, focus->counted, focus->match, cancellable);
  g_array_sort_with_data(tallies, by_place, session); /* outer loops first */
  for (guint i = 0; i < tallies->len; i++) {
    const WplTally *tally = &g_array_index(tallies, WplTally, i);
    const WplLabel *label = wpl_session_label(session, tally->label);
    SampledKernel *kernel = label->kind == WPL_KIND_KERNEL ? g_hash_table_lookup(sampled, label->name) : NULL;
    if (kernel == NULL) {
      Charge charge = {tally->label, layer_of(label), tally->total};
      charge.loop = label->kind == WPL_KIND_LOOP ? label->site : 0;
      charge_site(&ledger, label->site, &charge);
      continue;
    }
    wpl_add_to(&kernel->time, tally->total);
    if (tally->total > kernel->label_time) {
      kernel->label_time = tally->total;
      kernel->label = tally->label;
    }
  }
  charge_samples(&ledger, sampled);

  GArray *times = g_array_sized_new(FALSE, FALSE, sizeof(WplLineTime), g_hash_table_size(lines));
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, lines);
  for (gpointer key; g_hash_table_iter_next(&iterator, &key, NULL);) {
    Line *line = key;
    for (Layer layer = 0; layer < LAYER_GPU; layer++)
      line->shown.cpu_time = MAX(line->shown.cpu_time, line->times[layer]);
    line->shown.gpu_time = line->times[LAYER_GPU];
    g_array_append_val(times, line->shown);
  }
  g_array_sort(times, by_source_and_line);
  return times;
}
