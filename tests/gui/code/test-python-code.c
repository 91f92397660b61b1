/* The Code pane and the flame graph on a program that has only stacks. */
#include "gui/code/support.h"

#include "app/flame/flame-view.h"

static WplId add_frame(WplSketch *sketch, const char *function, WplSource file, uint32_t line, WplId caller) {
  static const char text[] =
      "def main():\n    batch = load()\n    model(batch)\n\ndef load():\n    return parse()\n";
  gboolean is_library = strstr(file.path, "site-packages") != NULL;
  WplId source = wpl_writer_add(sketch->writer, WPL_TABLE_SOURCES, &file);
  g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
  if (!is_library)
    wpl_writer_set_source_text(sketch->writer, source, bytes);
  return wpl_writer_add(sketch->writer, WPL_TABLE_SITES,
                        &(WplSite){function, .source = source, .line = line, .caller = caller,
                                   .flags = WPL_SITE_PYTHON | (is_library ? WPL_SITE_LIBRARY : 0)});
}

static void launch(WplSketch *sketch, WplId stack, WplLabel kernel, int64_t start) {
  wpl_sketch_call(sketch, "cudaLaunchKernel", start, start + 100 * US);
  wpl_writer_add_call_site(sketch->writer, sketch->thread, start, stack);
  kernel.kind = WPL_KIND_KERNEL;
  wpl_sketch_add(sketch, kernel, start + 50 * US, start + 100 * US, 0);
}

/* Line 6 keeps the GPU idle for 800 µs. Line 3 then launches a library's kernel and one of the user's. */
static GtkWindow *open_program(void) {
  const WplSource own = {"train.py"}, library = {"/lib/python3.11/site-packages/torch/module.py"};
  WplSketch sketch = wpl_sketch_new();
  WplId load = add_frame(&sketch, "load", own, 6, add_frame(&sketch, "main", own, 2, 0));
  wpl_sketch_add(&sketch, (WplLabel){"load", .kind = WPL_KIND_SAMPLE, .site = load}, 0, 800 * US, 0);
  WplId call = add_frame(&sketch, "call", library, 40, add_frame(&sketch, "main", own, 3, 0));
  WplId linear = add_frame(&sketch, "linear", library, 90, call);
  launch(&sketch, linear, (WplLabel){"gemm"}, 800 * US);
  WplId kernel = add_frame(&sketch, "fused", (WplSource){"kernels.py", .is_stale = TRUE}, 5, 0);
  launch(&sketch, linear, (WplLabel){"fused", .site = kernel}, 900 * US);
  wpl_session_unref(wpl_sketch_finish(&sketch));
  return wpl_gui_open(sketch.path);
}

static void expect_code(GtkWindow *window, const char *path, uint32_t line) {
  wpl_gui_settle();
  const WplListing *listing = wpl_code_sheet_get_listing(wpl_gui_find(window, WPL_TYPE_CODE_SHEET));
  g_assert_cmpstr(listing->documents[WPL_SIDE_CODE]->path, ==, path);
  g_assert_cmpuint(listing->documents[WPL_SIDE_CODE]->marked.first, ==, line);
}

static void test_code(void) {
  GtkWindow *window = open_program();
  expect_code(window, "train.py", 6);
  WplCodeSheet *sheet = wpl_gui_find(window, WPL_TYPE_CODE_SHEET);
  wpl_gui_assert_line_time(sheet, WPL_SIDE_CODE, 6, "≈ 800 µs | ≈ 800 µs | –");
  wpl_gui_assert_line_time(sheet, WPL_SIDE_CODE, 3, "200 µs | 100 µs | 100 µs");
  g_assert_nonnull(wpl_gui_find_label(sheet, "GPU launched"));
  g_assert_null(wpl_gui_find_label(sheet, "edited after the build"));

  wpl_gui_select_named(wpl_gui_model(window), "cudaLaunchKernel");
  expect_code(window, "train.py", 3);
  wpl_gui_select_named(wpl_gui_model(window), "fused");
  expect_code(window, "kernels.py", 5);
  g_assert_nonnull(wpl_gui_find_label(sheet, "edited after the build"));
  g_assert_nonnull(wpl_gui_find_label(window, "model(batch)"));
  wpl_gui_click_label(window, "Launched from train.py:3");
  expect_code(window, "train.py", 3);
  wpl_gui_click(wpl_gui_find_named(wpl_gui_find_named(window, "launch_bar"), "kernel"));
  expect_code(window, "kernels.py", 5);
  wpl_gui_select_named(wpl_gui_model(window), "gemm");
  expect_code(window, "train.py", 3);
  wpl_gui_close(window);
}

/* As in a trace of PyTorch's: no stacks, but scopes for functions and operators. */
static void test_kernel_of_an_operator(void) {
  const WplSource own = {"train.py"}, library = {"/lib/python3.11/site-packages/torch/module.py"};
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch,
                 (WplLabel){"main", .kind = WPL_KIND_FUNCTION, .site = add_frame(&sketch, "main", own, 1, 0)},
                 0, 900 * US, 0);
  wpl_sketch_add(
      &sketch,
      (WplLabel){"call", .kind = WPL_KIND_FUNCTION, .site = add_frame(&sketch, "call", library, 40, 0)}, US,
      800 * US, 0);
  const WplArgument arguments[] = {{WPL_ARGUMENT_SHAPES, "[[25136, 2880], [], [888, 2880]]"},
                                   {WPL_ARGUMENT_TYPES, "[\"c10::Half\", \"Scalar\", \"long\"]"}};
  wpl_writer_add_event(
      sketch.writer,
      &(WplRecord){2 * US, 700 * US,
                   .label = wpl_writer_add(sketch.writer, WPL_TABLE_LABELS,
                                           &(WplLabel){"aten::gather", .kind = WPL_KIND_OPERATOR}),
                   .owner = sketch.thread,
                   .arguments = wpl_writer_add_arguments(sketch.writer, arguments, 2)});
  launch(&sketch, 0, (WplLabel){"gather"}, 10 * US);
  wpl_session_unref(wpl_sketch_finish(&sketch));
  GtkWindow *window = wpl_gui_open(sketch.path);
  wpl_gui_select_named(wpl_gui_model(window), "gather");
  expect_code(window, "train.py", 1);
  g_autofree char *text = wpl_gui_text(window);
  g_assert_nonnull(strstr(text, "Input 1 · Half\n[25136, 2880]\nInput 3 · long\n[888, 2880]"));
  wpl_gui_close(window);
}

static void expect_boxes(WplFlameView *view, const char *expected) {
  wpl_gui_settle();
  const WplFlameGraph *graph = wpl_flame_view_get_graph(view);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 1; i < graph->boxes->len; i++) {
    g_autofree char *title = wpl_flame_box_title(graph, i);
    g_string_append_printf(text, "%s %d; ", title, (int)(wpl_flame_box_time(graph, i) / US));
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static float width_of(WplFlameView *view, guint box) {
  wpl_gui_settle();
  graphene_rect_t bounds;
  wpl_flame_view_locate(view, box, &bounds);
  return bounds.size.width / (float)gtk_widget_get_width(GTK_WIDGET(view));
}

static void test_flame_graph(void) {
  GtkWindow *window = open_program();
  wpl_gui_click_label(window, "Flame");
  WplFlameView *view = wpl_gui_find(window, WPL_TYPE_FLAME_VIEW);
  expect_boxes(view, "main · train.py:2 800; main · train.py:3 200; load · train.py:6 800; call · torch 200; "
                     "cudaLaunchKernel 200; ");
  graphene_rect_t library;
  g_assert_true(wpl_flame_view_locate(view, 4, &library));
  wpl_gui_click_at(view, library.origin.x + 5, library.origin.y + 5, 1);
  expect_code(window, "train.py", 3);
  g_assert_cmpfloat_with_epsilon(width_of(view, 4), 0.2, 0.01);
  wpl_gui_key("Return");
  g_assert_cmpfloat_with_epsilon(width_of(view, 4), 1, 0.01);
  g_assert_cmpfloat(width_of(view, 1), ==, 0);
  wpl_gui_key("Home Up Left Down");
  expect_code(window, "train.py", 6);
  g_assert_cmpfloat_with_epsilon(width_of(view, 3), 0.8, 0.01);
  g_autofree char *tip =
      wpl_flame_box_describe(wpl_flame_view_get_graph(view), wpl_flame_view_get_selected(view));
  wpl_assert_contains(tip, "GPU idle: ≈ 800 µs (89 %)");

  wpl_gui_click_label(wpl_gui_find_named(window, "measures"), "GPU launched");
  expect_boxes(view, "main · train.py:3 100; call · torch 100; gemm 50; fused 50; ");
  wpl_gui_click_label(window, "Libraries");
  expect_boxes(
      view, "main · train.py:3 100; call · module.py:40 100; linear · module.py:90 100; gemm 50; fused 50; ");
  wpl_gui_close(window);
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/python-code/code", test_code);
  g_test_add_func("/python-code/flame-graph", test_flame_graph);
  g_test_add_func("/python-code/kernel-of-an-operator", test_kernel_of_an_operator);
  return g_test_run();
}
