#include "program.h"

#include "session/cursor.h"
#include "session/labels.h"
#include "support/sketch.h"

#define LENGTH 60000
#define DEPTH 4

typedef struct {
  WplProgram *program;
  WplSketch sketch;
  WplId streams[2];
} Maker;

static int between(Maker *maker, int least, int most) {
  return g_rand_int_range(maker->program->random, least, most + 1);
}

static WplStep *add_step(Maker *maker, WplStep step) {
  WplStep *added = g_memdup2(&step, sizeof step);
  added->thread = maker->sketch.thread;
  g_ptr_array_add(maker->program->steps, added);
  maker->program->end = MAX(maker->program->end, step.end);
  return added;
}

/* Work overlaps other work, on one stream too. */
static void add_work(Maker *maker, WplStep *call) {
  static const char *const kernels[] = {"blur", "sum", "scale"};
  WplLabel label = {kernels[between(maker, 0, 2)], .kind = WPL_KIND_KERNEL};
  label.launch = wpl_writer_add(maker->sketch.writer, WPL_TABLE_LAUNCHES, &(WplLaunch){between(maker, 1, 3)});
  if (call->kind == WPL_KIND_CALL_COPY)
    label = wpl_label_of_copy(WPL_COPY_HOST_TO_DEVICE, between(maker, 1, 2), WPL_MEMORY_DEVICE, 0);
  int64_t start = call->start + between(maker, 1, 400);
  int64_t value = label.kind == WPL_KIND_COPY ? between(maker, 1, 999) : 0;
  WplStep *work = add_step(maker, (WplStep){label.kind, g_intern_string(label.name), start,
                                            start + between(maker, 0, 90), value, .parent = call});
  maker->sketch.stream = maker->streams[between(maker, 0, 1)];
  wpl_sketch_add(&maker->sketch, label, work->start, work->end, value);
}

static void add_call(Maker *maker, WplStep *parent, int64_t start, int64_t end) {
  static const char *const names[] = {"cudaLaunchKernel", "cudaGraphLaunch", "cudaMemcpyAsync",
                                      "cudaDeviceSynchronize", "cudaMalloc"};
  static const int n_launched[] = {1, 3, 1, 0, 0};
  int which = between(maker, 0, 4);
  WplStep *call = add_step(
      maker, (WplStep){wpl_label_of_call(names[which]).kind, names[which], start, end, .parent = parent});
  wpl_sketch_call(&maker->sketch, call->name, start, end);
  for (int i = 0; i < n_launched[which]; i++)
    add_work(maker, call);
  if (which == 0 && end - start > 4) {
    add_step(maker, (WplStep){WPL_KIND_CALL_LAUNCH, "cuLaunchKernel", start + 1, end - 1, .parent = call});
    maker->sketch.correlation--;
    wpl_sketch_call(&maker->sketch, "cuLaunchKernel", start + 1, end - 1);
  }
}

static void add_scope(Maker *maker, WplStep *parent, WplRange range, int depth) {
  static const char *const names[] = {"solve", "step", "load"};
  static const WplKind kinds[] = {WPL_KIND_FUNCTION, WPL_KIND_LOOP, WPL_KIND_RANGE};
  WplLabel label = {names[between(maker, 0, 2)], .kind = kinds[between(maker, 0, 2)]};
  int64_t value = label.kind == WPL_KIND_LOOP ? between(maker, 1, 50) : 0;
  WplStep *scope =
      add_step(maker, (WplStep){label.kind, label.name, range.start, range.end, value, .parent = parent});
  wpl_sketch_add(&maker->sketch, label, range.start, range.end, value);

  /* Children touch each other and their parent's start, but are always shorter than it. */
  for (int64_t at = range.start + between(maker, 0, 3); at < range.end - 1;) {
    gboolean is_call = depth == DEPTH || between(maker, 0, 2) > 0;
    int64_t length = between(maker, 1, is_call ? 60 : (int)wpl_range_duration(range) / 3 + 1);
    int64_t end = MIN(at + length, range.end - 1);
    if (is_call)
      add_call(maker, scope, at, end);
    else
      add_scope(maker, scope, (WplRange){at, end}, depth + 1);
    at = end + between(maker, 0, 2) * between(maker, 0, 150);
  }
}

static void add_thread(Maker *maker, guint number) {
  WplSketch *sketch = &maker->sketch;
  if (number == WPL_PROGRAM_THREADS) {
    sketch->process = wpl_writer_add(sketch->writer, WPL_TABLE_PROCESSES, &(WplProcess){.pid = 200});
    sketch->device = wpl_writer_add(sketch->writer, WPL_TABLE_DEVICES, &(WplDevice){.index = 1});
    sketch->correlation = 0;
  }
  sketch->thread =
      wpl_writer_add(sketch->writer, WPL_TABLE_THREADS, &(WplThread){NULL, 99 + number, sketch->process});
  g_assert_cmpuint(sketch->thread, ==, number);
  for (int i = 0; i < 2; i++)
    maker->streams[i] = wpl_writer_add(sketch->writer, WPL_TABLE_STREAMS,
                                       &(WplStream){NULL, 7 + i, sketch->process, sketch->device});
  int64_t middle = between(maker, 1000, LENGTH - 1000);
  add_scope(maker, NULL, (WplRange){0, middle}, 0);
  add_scope(maker, NULL, (WplRange){middle + between(maker, 0, 99), LENGTH}, 0);
}

static void find_event(WplSession *session, WplStep *step) {
  WplQuery query = {{step->start, step->start + 1}, .kinds = WPL_KINDS(step->kind)};
  query.thread = wpl_step_is_work(step) ? 0 : step->thread;
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;)
    if (event->end == step->end && g_str_equal(wpl_session_label(session, event->label)->name, step->name) &&
        (!wpl_step_is_work(step) || event->launched == step->parent->start))
      step->event = *event;
  g_assert_cmpuint(step->event.lane, !=, 0);
}

WplProgram wpl_program_new(guint32 seed) {
  WplProgram program = {.steps = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                        .random = g_rand_new_with_seed(seed)};
  Maker maker = {&program, wpl_sketch_new()};
  for (guint number = 1; number <= WPL_PROGRAM_THREADS; number++)
    add_thread(&maker, number);
  program.session = wpl_sketch_finish(&maker.sketch);
  program.gpu_busy = g_new0(guint8, program.end + 1);
  WPL_FOR_STEPS(step, &program) {
    find_event(program.session, step);
    if (wpl_step_is_work(step))
      memset(program.gpu_busy + step->start, 1, step->end - step->start);
  }
  return program;
}

void wpl_program_clear(WplProgram *program) {
  g_assert_true(wpl_session_check(program->session, NULL));
  wpl_session_unref(program->session);
  g_ptr_array_unref(program->steps);
  g_free(program->gpu_busy);
  g_rand_free(program->random);
}

WplRange wpl_program_random_range(WplProgram *program) {
  int64_t a = g_rand_int_range(program->random, 0, program->end);
  int64_t b = g_rand_int_range(program->random, 0, program->end);
  return (WplRange){MIN(a, b), MAX(a, b) + 1};
}

gboolean wpl_step_is_counted(const WplStep *step, WplRange range, gboolean by_launch) {
  int64_t time = by_launch && wpl_step_is_work(step) ? step->parent->start : step->start;
  return time >= range.start && time < range.end;
}

gboolean wpl_step_is_under(const WplStep *step, const WplStep *ancestor) {
  while (step->parent != NULL && step->parent != ancestor)
    step = step->parent;
  return step->parent != NULL;
}
