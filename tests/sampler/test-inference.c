/* Inferred functions and loops beside exact ones. */
#include "record/sampler/inference.h"
#include "session/cursor.h"
#include "support/sketch.h"

#define MS INT64_C(1000000)

typedef struct {
  WplSketch sketch;
  WplMeasured *measured;
  GArray *stretches;
  WplId source;
} Fixture;

static Fixture fixture_new(void) {
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_cover(sketch.writer, (WplRange){0, 1});
  return (Fixture){sketch, wpl_measured_new(sketch.writer), g_array_new(FALSE, FALSE, sizeof(WplStretch)),
                   wpl_writer_add(sketch.writer, WPL_TABLE_SOURCES, &(WplSource){.path = "a.cpp"})};
}

/* Each function has ten lines. */
static WplId frame(Fixture *fixture, WplId caller, const char *function, uint32_t line, uint32_t flags) {
  WplSite site = {function,       .source = fixture->source,      .line = line, .caller = caller,
                  .flags = flags, .function_line = line / 10 * 10};
  return wpl_writer_add(fixture->sketch.writer, WPL_TABLE_SITES, &site);
}

static void seen(Fixture *fixture, int start_ms, int end_ms, WplId stack) {
  g_array_append_vals(fixture->stretches, &(WplStretch){start_ms * MS, end_ms * MS, stack}, 1);
}

/* The inferred events, each as "NAME START-END" in ms. Lines 12 to 15 are a loop. */
static char *infer(Fixture *fixture) {
  WplWriter *writer = fixture->sketch.writer;
  wpl_measured_stop(fixture->measured);
  g_autoptr(GHashTable) loops = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  g_hash_table_insert(loops, GUINT_TO_POINTER(fixture->source),
                      g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(WplSite)),
                                          &(WplSite){.line = 12, .last_line = 15}, 1));
  g_autoptr(WplScopeTree) tree = wpl_scope_tree_new(writer, loops);
  g_autoptr(WplInference) inference = wpl_inference_new(writer, tree);
  g_autoptr(GArray) scopes = wpl_measured_take_scopes(fixture->measured, fixture->sketch.thread);
  wpl_inference_add_thread(inference, fixture->sketch.thread, fixture->stretches, scopes);
  wpl_measured_free(fixture->measured);
  g_array_unref(fixture->stretches);

  g_autoptr(WplSession) session = wpl_sketch_finish(&fixture->sketch);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){WPL_ALL_TIME}, NULL);
  GString *text = g_string_new(NULL);
  for (const WplEvent *event; (event = wpl_cursor_next(cursor)) != NULL;) {
    const WplLabel *label = wpl_session_label(session, event->label);
    if ((label->flags & WPL_LABEL_INFERRED) != 0)
      g_string_append_printf(text, "%s%s %.0f-%.0f", text->len > 0 ? ", " : "", label->name,
                             (double)event->start / MS, (double)event->end / MS);
    else if (label->kind == WPL_KIND_RANGE)
      g_assert_cmpuint(wpl_session_lane(session, event->lane)->depth, ==, 0);
  }
  return g_string_free(text, FALSE);
}

static void test_nesting(void) {
  Fixture fixture = fixture_new();
  WplId in_loop = frame(&fixture, 0, "main", 13, 0);
  WplId library = frame(&fixture, in_loop, "qsort", 0, WPL_SITE_LIBRARY);
  seen(&fixture, 0, 2, frame(&fixture, 0, "main", 11, 0));
  seen(&fixture, 2, 4, frame(&fixture, library, "compare()", 21, 0));
  seen(&fixture, 4, 6, frame(&fixture, frame(&fixture, 0, "main", 14, 0), "compare()", 21, 0));
  seen(&fixture, 9, 10, frame(&fixture, in_loop, "compare()", 21, 0));
  g_autofree char *text = infer(&fixture);
  g_assert_cmpstr(text, ==,
                  "main 0-6, main_loop_0 2-6, compare() 2-4, compare() 4-6, "
                  "main 9-10, main_loop_0 9-10, compare() 9-10");
}

static void test_recursion(void) {
  Fixture fixture = fixture_new();
  WplId stack = 0;
  for (int depth = 0; depth < 100; depth++)
    stack = frame(&fixture, stack, "walk()", 13, 0);
  seen(&fixture, 0, 5, frame(&fixture, stack, "leaf()", 21, 0));
  g_autofree char *text = infer(&fixture);
  g_assert_cmpstr(text, ==, "walk() 0-5, walk_loop_0 0-5, leaf() 0-5");
}

static void test_python_library(void) {
  Fixture fixture = fixture_new();
  const uint32_t library = WPL_SITE_PYTHON | WPL_SITE_LIBRARY;
  WplId step = frame(&fixture, 0, "step", 21, WPL_SITE_PYTHON);
  WplId call = frame(&fixture, frame(&fixture, step, "Module._call_impl", 0, library), "Sequential.forward",
                     0, library);
  seen(&fixture, 0, 2, frame(&fixture, call, "Linear.forward", 0, library));
  seen(&fixture, 2, 4, frame(&fixture, call, "Block.forward", 31, WPL_SITE_PYTHON));
  WplId wrapper = frame(&fixture, step, "profile.<locals>.wrapper", 0, library);
  seen(&fixture, 4, 6, frame(&fixture, wrapper, "Adam.step", 0, library));
  g_autofree char *text = infer(&fixture);
  g_assert_cmpstr(text, ==, "step 0-6, Sequential.forward 0-2, Block.forward 2-4, Adam.step 4-6");
}

static void test_cut_at_ranges(void) {
  Fixture fixture = fixture_new();
  wpl_sketch_add(&fixture.sketch, (WplLabel){"step", .kind = WPL_KIND_RANGE}, 3 * MS, 7 * MS, 0);
  WplId outer = frame(&fixture, 0, "main", 11, 0);
  seen(&fixture, 0, 5, outer);
  seen(&fixture, 5, 9, frame(&fixture, outer, "work()", 21, 0));
  g_autofree char *text = infer(&fixture);
  g_assert_cmpstr(text, ==, "main 0-3, main 3-7, work() 5-7, main 7-9, work() 7-9");
}

static void test_exact_functions_win(void) {
  Fixture fixture = fixture_new();
  wpl_sketch_add(&fixture.sketch, (WplLabel){"step", .kind = WPL_KIND_FUNCTION}, MS, 30 * MS, 0);
  wpl_sketch_add(&fixture.sketch, (WplLabel){"tiny", .kind = WPL_KIND_FUNCTION, WPL_LABEL_FOLDED}, 30 * MS,
                 30 * MS, 9999);
  WplId step = frame(&fixture, frame(&fixture, 0, "main", 11, 0), "step(int)", 21, 0);
  WplId tiny = frame(&fixture, step, "tiny()", 31, 0);
  seen(&fixture, 0, 2, step);
  seen(&fixture, 2, 3, tiny);
  seen(&fixture, 3, 5, frame(&fixture, step, "unmarked()", 41, 0));
  seen(&fixture, 5, 25, tiny);
  seen(&fixture, 25, 30, step);
  g_autofree char *text = infer(&fixture);
  g_assert_cmpstr(text, ==, "main 0-1, unmarked() 3-5, tiny() 5-25");
}

static void test_calls(void) {
  Fixture fixture = fixture_new();
  WplSketch *sketch = &fixture.sketch;
  WplId own = frame(&fixture, 0, "main", 11, 0);
  WplId borrowed = frame(&fixture, own, "TanhBackward0", 0, WPL_SITE_BORROWED);
  wpl_sketch_call(sketch, "cudaFree", 8 * MS, 9 * MS);
  wpl_sketch_call(sketch, "cudaLaunchKernel", 5 * MS, 6 * MS);
  wpl_sketch_call(sketch, "cudaMemcpy", 2 * MS, 4 * MS);
  wpl_writer_add_call_site(sketch->writer, sketch->thread, 3 * MS, own);
  wpl_writer_add_call_site(sketch->writer, sketch->thread, 5 * MS, borrowed);
  g_autoptr(GArray) calls =
      wpl_measured_take_calls(fixture.measured, sketch->thread, (WplRange){0, INT64_MAX});
  g_assert_cmpuint(calls->len, ==, 1);
  const WplStretch *call = &g_array_index(calls, WplStretch, 0);
  g_assert_true(call->start < 2 * MS && call->end > 4 * MS && call->site == own);
  g_free(infer(&fixture));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/inference/nesting", test_nesting);
  g_test_add_func("/inference/cut-at-ranges", test_cut_at_ranges);
  g_test_add_func("/inference/exact-functions-win", test_exact_functions_win);
  g_test_add_func("/inference/recursion", test_recursion);
  g_test_add_func("/inference/calls", test_calls);
  g_test_add_func("/inference/python-library", test_python_library);
  return g_test_run();
}
