#include "random-session.h"

#include "support/sketch.h"

#define N_OWNERS 3
#define LABELS_A_KIND 12
#define CLOCK_OFFSET INT64_C(1750000000000000000)

static int64_t random_length(GRand *random) {
  if (g_rand_int_range(random, 0, 5000) == 0)
    return g_rand_int_range(random, 0, 100000);
  return g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 0, 8));
}

static WplPlainEvent random_event(GRand *random, WplKind first, WplKind last, int64_t start) {
  WplKind kind = g_rand_int_range(random, first, (int)last + 1);
  /* The last label of each kind is rare, so that blocks without it are skipped. */
  int variant = g_rand_int_range(random, 0, LABELS_A_KIND - (g_rand_int_range(random, 0, 100) != 0));
  return (WplPlainEvent){.start = start,
                         .end = start + random_length(random),
                         .value = g_rand_boolean(random) ? g_rand_int_range(random, -1000, 100000) : 0,
                         .launched = WPL_NO_TIME,
                         .call_end = WPL_NO_TIME,
                         .label = kind * LABELS_A_KIND + variant + 1,
                         .owner = g_rand_int_range(random, 1, N_OWNERS + 1),
                         .kind = kind};
}

static void make_events(WplRandomSession *made) {
  GRand *random = made->random;
  int64_t time = 0;
  int64_t call_ends[N_OWNERS + 1] = {0};
  const WplPlainEvent *call = NULL;
  for (size_t i = 0; i < made->count; i++) {
    WplPlainEvent *event = &made->events[i];
    int choice = i == 0 ? 0 : g_rand_int_range(random, 0, 10);
    if (choice < 3) {
      *event = random_event(random, WPL_KIND_FUNCTION, WPL_KIND_LOOP, time);
    } else if (choice < 6) {
      *event = random_event(random, WPL_KIND_CALL_LAUNCH, WPL_KIND_PROFILER, time);
      int64_t delay = MAX(0, call_ends[event->owner] - time);
      event->start += delay;
      event->end = call_ends[event->owner] = event->end + delay;
      /* A copy call would be taken to block whenever it outlasts its work. */
      if (wpl_kind_is(event->kind, WPL_KINDS_CALLS & ~WPL_KINDS(WPL_KIND_CALL_COPY))) {
        event->correlation = i;
        call = event;
      }
    } else if (choice < 9 && call != NULL) {
      *event = random_event(random, WPL_KIND_KERNEL, WPL_KIND_GRAPH, call->start + 1 + random_length(random));
      event->correlation = call->correlation;
      event->launched = call->start;
      event->call_end = call->end;
    } else {
      *event = random_event(random, WPL_KIND_KERNEL, WPL_KIND_GRAPH, time);
    }
    made->duration = MAX(made->duration, event->end);
    time += g_rand_int_range(random, 0, 3) == 0 ? 0 : random_length(random);
  }
}

static void add_rows(WplSketch *sketch) {
  WplId second_device = wpl_writer_add(sketch->writer, WPL_TABLE_DEVICES, &(WplDevice){.index = 1});
  for (int owner = 2; owner <= N_OWNERS; owner++) {
    WplId device = owner == N_OWNERS ? second_device : sketch->device;
    wpl_writer_add(sketch->writer, WPL_TABLE_THREADS, &(WplThread){NULL, owner, sketch->process});
    wpl_writer_add(sketch->writer, WPL_TABLE_STREAMS, &(WplStream){NULL, owner, sketch->process, device});
  }
  for (int i = 0; i < WPL_N_KINDS * LABELS_A_KIND; i++) {
    g_autofree char *name = g_strdup_printf("name %d", i);
    wpl_writer_add(sketch->writer, WPL_TABLE_LABELS, &(WplLabel){name, .kind = i / LABELS_A_KIND});
  }
}

WplRandomSession wpl_random_session(guint32 seed, size_t count) {
  WplRandomSession made = {
      .random = g_rand_new_with_seed(seed), .events = g_new(WplPlainEvent, count), .count = count};
  make_events(&made);
  WplSketch sketch = wpl_sketch_new();
  add_rows(&sketch);
  for (size_t i = 0; i < count; i++) {
    WplPlainEvent *other = &made.events[g_rand_int_range(made.random, (int)i, (int)count)];
    WplPlainEvent event = *other;
    *other = made.events[i];
    made.events[i] = event;
    wpl_writer_add_event(sketch.writer,
                         &(WplRecord){event.start + CLOCK_OFFSET, event.end + CLOCK_OFFSET, event.value,
                                      event.correlation, event.label, event.owner});
  }
  made.session = wpl_sketch_finish(&sketch);
  return made;
}

void wpl_random_session_clear(WplRandomSession *made) {
  g_assert_true(wpl_session_check(made->session, NULL));
  wpl_session_unref(made->session);
  g_rand_free(made->random);
  g_free(made->events);
}

WplRange wpl_random_range(WplRandomSession *made) {
  /* Often on an event's edge, where the mistakes are. */
  const WplPlainEvent *event = &made->events[g_rand_int_range(made->random, 0, (int)made->count)];
  int64_t starts[] = {event->start, event->end, g_rand_int_range(made->random, -100, (int)made->duration + 1),
                      0};
  int64_t start = starts[g_rand_int_range(made->random, 0, G_N_ELEMENTS(starts))];
  int64_t longest = (made->duration >> g_rand_int_range(made->random, 0, 4) * 4) + 200;
  return (WplRange){start, start + g_rand_int_range(made->random, 1, (int)longest)};
}
