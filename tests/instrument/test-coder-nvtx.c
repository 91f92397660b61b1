#include "scopes.h"

#include "code/coder-nvtx.h"
#include "support/sketch.h"

static void test_texts_in_any_order(void) {
  WplSketch sketch = wpl_sketch_new();
  g_autoptr(WplCoderNvtx) coder = wpl_coder_nvtx_new(sketch.writer);
  static const struct {
    const char *text;
    WplRange range;
  } ranges[] = {
      {"#loop#f_loop_0##12#40#M1,2", {20, 30}},   {"#initFcn#f_init#/c#/f.cu#3", {0, 5}},
      {"#entryPointFcn#f#/c#/f.cu#10", {11, 90}}, {"#loop#f_loop_0##12#-3", {31, 32}},
      {"#loop#f_whileloop_1##20", {40, 80}},      {"#entryPointFcn#f#/c#/f.cu#10", {200, 250}},
  };
  g_assert_true(wpl_coder_nvtx_add_mark(coder, "#entryPointEnd#", sketch.thread, 100));
  for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
    g_assert_true(wpl_coder_nvtx_add_range(coder, ranges[i].text, sketch.thread, ranges[i].range, 0));
  g_assert_true(wpl_coder_nvtx_add_mark(coder, "#entryPointStart#", sketch.thread, 10));
  g_assert_true(wpl_coder_nvtx_add_mark(coder, "#checkCudaError#21", sketch.thread, 41));
  g_assert_true(wpl_coder_nvtx_add_mark(coder, "#cudaMemcpy#22#I7", sketch.thread, 42));
  wpl_sketch_call(&sketch, "cudaMemcpy", 50, 60);
  wpl_coder_nvtx_finish(coder);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);

  wpl_assert_scope(session, "f", 2, 0);
  wpl_assert_scope(session, "f_init", 1, 0);
  wpl_assert_scope(session, "f_loop_0", 2, 40);
  const WplSite *loop = wpl_scope_total(session, "f_whileloop_1").site;
  g_assert_cmpstr(loop->function, ==, "f");
  g_assert_cmpstr(wpl_session_source(session, loop->source)->path, ==, "/c#/f.cu");
  const WplSite *call = wpl_scope_total(session, "cudaMemcpy").site;
  g_assert_cmpuint(call->line, ==, 22);
  g_assert_cmpuint(call->source, ==, loop->source);

  g_assert_cmpuint(wpl_session_count(session, WPL_TABLE_RUNS), ==, 2);
  g_assert_cmpstr(wpl_session_run_mark(session, 1)->name, ==, "f");
  g_assert_cmpint(wpl_session_run_mark(session, 1)->start, ==, 10);
  g_assert_cmpint(wpl_session_run_mark(session, 1)->end, ==, 100);
  g_assert_cmpint(wpl_session_run_mark(session, 2)->start, ==, 200);
}

static void test_other_texts_are_left(void) {
  WplSketch sketch = wpl_sketch_new();
  g_autoptr(WplCoderNvtx) coder = wpl_coder_nvtx_new(sketch.writer);
  static const char *const texts[] = {
      "",          "#",         "##",           "step#1",        "#1 priority",
      "#fcn#",     "#fcn#f#",   "#fcn#f#a.cu#", "#fcn##a#1",     "#loop#",
      "#loop###1", "#loop#l##", "#loop#l##1x",  "#a#12345678901"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_assert_false(wpl_coder_nvtx_add_range(coder, texts[i], sketch.thread, (WplRange){0, 1}, 0));
    g_assert_false(wpl_coder_nvtx_add_mark(coder, texts[i], sketch.thread, 0));
  }
  wpl_session_unref(wpl_sketch_finish(&sketch));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/coder-nvtx/any-order", test_texts_in_any_order);
  g_test_add_func("/coder-nvtx/other-texts", test_other_texts_are_left);
  return g_test_run();
}
