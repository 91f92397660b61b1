#include "gui/code/support.h"

#include "app/code/code-pane.h"
#include "app/code/editor.h"
#include "base/paths.h"
#include "code/links.h"
#include "support/open.h"

#include <glib/gstdio.h>

static const char source_text[] = "function out = model(in)\n"
                                  "out = scale(in);\n"
                                  "for p = 1:numel(in)\n"
                                  "    count(p) = 1;\n"
                                  "end\n"
                                  "end\n";

static const char generated_text[] = "__global__ void scale(float *a) {\r\n"  /* 1 */
                                     "\t// 'model:2' out = scale(in);\r\n"    /* 2 */
                                     "\ta[0] *= 2;\r\n"                       /* 3 */
                                     "}\r\n"                                  /* 4 */
                                     "void model(float *a) {\r\n"             /* 5 */
                                     "\t// 'model:2' out = scale(in);\r\n"    /* 6 */
                                     "\tscale<<<1, 1>>>(a);\r\n"              /* 7 */
                                     "\t// 'model:3' for p = 1:numel(in)\r\n" /* 8 */
                                     "\tfor (int p = 0; p < 9; p++) {\r\n"    /* 9 */
                                     "\t\t// 'model:4' count(p) = 1;\r\n"     /* 10 */
                                     "\t\tcount[p] = 1; /* \r \xff */\r\n"    /* 11 */
                                     "\t}\r\n"                                /* 12 */
                                     "\t// 'helper:1' tidy();\r\n"            /* 13 */
                                     "\ttidy();\r\n"                          /* 14 */
                                     "}\r\n";

static const char ptx_text[] = ".version 9.0\n"
                               ".visible .entry scale()\n"
                               "{\n"
                               "\t.loc 1 1 0\n"
                               "\tld.param.u64 %rd1, [scale_param_0];\n"
                               "\t.loc 1 3 0\n"
                               "\tadd.f32 %f2, %f1, %f1;\n"
                               "\t.loc 1 4 0\n"
                               "\tret;\n"
                               "}\n"
                               ".file 1 \"model.cu\"\n";

typedef struct {
  char *folder;
  WplSession *session;
  WplModel *model;
  GtkWidget *pane;
  GtkWindow *window;
} Scene;

static char *put(Scene *scene, const char *name, const char *text) {
  char *path = g_build_filename(scene->folder, name, NULL);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
  return path;
}

static WplId add_site(WplSketch *sketch, const char *file, uint32_t line, uint32_t last_line, WplId caller) {
  WplId source = wpl_writer_add(sketch->writer, WPL_TABLE_SOURCES, &(WplSource){.path = file});
  return wpl_writer_add(sketch->writer, WPL_TABLE_SITES,
                        &(WplSite){"model", .source = source, line, last_line, caller});
}

static WplSketch begin(Scene *scene) {
  *scene = (Scene){g_path_get_dirname(wpl_scratch_path("any"))};
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_info(sketch.writer)->directory = wpl_writer_text(sketch.writer, scene->folder);
  return sketch;
}

static void record(Scene *scene, WplSketch *sketch, gboolean store_text) {
  g_assert_true(wpl_writer_index(sketch->writer, NULL, NULL));
  g_autoptr(WplKernelLinker) linker = wpl_kernel_linker_new(sketch->writer, store_text);
  g_autoptr(GBytes) ptx = g_bytes_new_static(ptx_text, strlen(ptx_text));
  wpl_kernel_linker_add_ptx(linker, ptx);
  wpl_link_sources(sketch->writer, &(WplLinkOptions){scene->folder, .store_text = store_text});
  scene->session = wpl_sketch_finish(sketch);
}

static void record_model(Scene *scene, gboolean store_text, gboolean with_samples) {
  WplSketch sketch = begin(scene);
  g_free(put(scene, "model.m", source_text));
  g_free(put(scene, "helper.m", "tidy();\n"));
  g_free(put(scene, "model.cu", generated_text));
  wpl_sketch_add(
      &sketch,
      (WplLabel){"model", .kind = WPL_KIND_FUNCTION, .site = add_site(&sketch, "model.cu", 5, 15, 0)}, 0,
      1000 * US, 0);
  for (int64_t start = 10 * US; start < 200 * US; start += 100 * US) {
    wpl_sketch_call(&sketch, "cudaLaunchKernel", start, start + 5 * US);
    wpl_sketch_add(&sketch, (WplLabel){"scale", .kind = WPL_KIND_KERNEL}, start + 10 * US, start + 60 * US,
                   0);
  }
  wpl_sketch_add(
      &sketch,
      (WplLabel){"model_loop_0", .kind = WPL_KIND_LOOP, .site = add_site(&sketch, "model.cu", 9, 12, 0)},
      300 * US, 900 * US, 9);
  wpl_sketch_call(&sketch, "cudaFree", 910 * US, 920 * US);
  wpl_writer_add_call_site(sketch.writer, sketch.thread, 910 * US,
                           add_site(&sketch, "model.cu", 14, 14, add_site(&sketch, "model.cu", 5, 5, 0)));
  wpl_sketch_call(&sketch, "cudaMalloc", 1100 * US, 1110 * US);
  if (with_samples) {
    wpl_writer_add(sketch.writer, WPL_TABLE_LINE_SAMPLES,
                   &(WplLineSample){"scale", "long_scoreboard", 90, add_site(&sketch, "model.cu", 3, 3, 0)});
    wpl_writer_add(sketch.writer, WPL_TABLE_LINE_SAMPLES,
                   &(WplLineSample){"scale", "selected", 10, add_site(&sketch, "model.cu", 4, 4, 0)});
  }
  record(scene, &sketch, store_text);
}

static void show_at(Scene *scene, int width) {
  scene->model = wpl_model_new(scene->session, NULL);
  scene->pane = wpl_code_pane_new(scene->model);
  scene->window = wpl_gui_host(scene->pane, width, 500);
}

static void show(Scene *scene) {
  show_at(scene, 940);
}

static void scene_clear(Scene *scene) {
  wpl_gui_close(scene->window);
  g_object_unref(scene->model);
  wpl_session_unref(scene->session);
  g_free(scene->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scene, scene_clear)

static WplCodeSheet *sheet_of(Scene *scene) {
  return wpl_gui_find(scene->pane, WPL_TYPE_CODE_SHEET);
}

static WplCodeView *view_of(Scene *scene, WplSide side) {
  return wpl_code_sheet_get_view(sheet_of(scene), side);
}

static const WplDocument *document_of(Scene *scene, WplSide side) {
  return wpl_code_sheet_get_listing(sheet_of(scene))->documents[side];
}

static void click(Scene *scene, WplSide side, uint32_t line, int x) {
  wpl_gui_click_at(view_of(scene, side), x, wpl_gui_line_y(view_of(scene, side), line), 1);
}

static void assert_lit(Scene *scene, WplSide side, const char *expected) {
  const GArray *runs = wpl_code_sheet_get_lit(sheet_of(scene), side);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; runs != NULL && i < runs->len; i++)
    g_string_append_printf(text, "%u-%u ", g_array_index(runs, WplLineRun, i).first,
                           g_array_index(runs, WplLineRun, i).last);
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void test_opens_on_the_costliest_loop(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  show(&scene);
  g_assert_cmpstr(document_of(&scene, WPL_SIDE_ORIGIN)->path, ==, "model.m");
  g_assert_cmpuint(document_of(&scene, WPL_SIDE_ORIGIN)->marked.first, ==, 3);
  g_assert_cmpuint(document_of(&scene, WPL_SIDE_ORIGIN)->marked.last, ==, 5);
  g_assert_cmpuint(document_of(&scene, WPL_SIDE_CODE)->marked.first, ==, 9);
  g_assert_cmpint(
      gtk_text_buffer_get_line_count(gtk_text_view_get_buffer(GTK_TEXT_VIEW(view_of(&scene, WPL_SIDE_CODE)))),
      ==, 15);
  wpl_gui_assert_line_time(sheet_of(&scene), WPL_SIDE_CODE, 9, "600 µs | 600 µs | –");
  wpl_gui_assert_line_time(sheet_of(&scene), WPL_SIDE_ORIGIN, 3, "600 µs | 600 µs | –");
  wpl_gui_assert_line_time(sheet_of(&scene), WPL_SIDE_CODE, 10, NULL);

  wpl_model_set_visible_range(scene.model, (WplRange){0, 100 * US});
  wpl_gui_settle();
  wpl_gui_assert_line_time(sheet_of(&scene), WPL_SIDE_CODE, 1, "kernel · 50.0 µs");
  wpl_gui_assert_line_time(sheet_of(&scene), WPL_SIDE_CODE, 9, NULL);
}

static void test_partners(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  show(&scene);
  wpl_gui_point_at_line(sheet_of(&scene), WPL_SIDE_CODE, 11);
  assert_lit(&scene, WPL_SIDE_ORIGIN, "4-4");
  wpl_gui_point_at_line(sheet_of(&scene), WPL_SIDE_CODE, 9);
  assert_lit(&scene, WPL_SIDE_ORIGIN, "3-5");
  assert_lit(&scene, WPL_SIDE_CODE, "8-12");
  wpl_gui_point_at_line(sheet_of(&scene), WPL_SIDE_ORIGIN, 2);
  assert_lit(&scene, WPL_SIDE_CODE, "1-4 6-7");

  wpl_gui_point_at_line(sheet_of(&scene), WPL_SIDE_CODE, 14);
  wpl_gui_wait_until(g_str_equal(document_of(&scene, WPL_SIDE_ORIGIN)->path, "helper.m"));
  assert_lit(&scene, WPL_SIDE_ORIGIN, "1-1");
  wpl_gui_point(scene.pane, 100, 10);
  assert_lit(&scene, WPL_SIDE_CODE, "");
}

static void test_chain_from_ptx(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  show(&scene);
  wpl_gui_select_named(scene.model, "scale");
  wpl_gui_click_label(scene.pane, "PTX");
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "scale.ptx"));
  wpl_gui_point_at_line(sheet_of(&scene), WPL_SIDE_PTX, 6);
  assert_lit(&scene, WPL_SIDE_PTX, "5-6");
  assert_lit(&scene, WPL_SIDE_CODE, "3-3");
  assert_lit(&scene, WPL_SIDE_ORIGIN, "2-2");
}

static WplId add_stored(WplSketch *sketch, const char *path, const char *text) {
  WplId source = wpl_writer_add(sketch->writer, WPL_TABLE_SOURCES, &(WplSource){.path = path});
  g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
  wpl_writer_set_source_text(sketch->writer, source, bytes);
  return source;
}

static void test_ptx_of_files_with_one_name(void) {
  static const char ptx[] = ".version 9.0\n.visible .entry scale()\n{\n"
                            "\t.loc 1 1 0\n\tmov.u32 %r1, 0;\n\t.loc 2 2 0\n\tret;\n}\n"
                            ".file 1 \"/other/util.cuh\"\n.file 2 \"/own/util.cuh\"\n";
  WplSketch sketch = wpl_sketch_new();
  WplSite site = {"scale", .line = 2};
  site.source = add_stored(&sketch, "/own/util.cuh", "a\nb\n");
  site.ptx = add_stored(&sketch, "scale.ptx", ptx);
  WplId id = wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &site);
  wpl_sketch_add(&sketch, (WplLabel){"scale", .kind = WPL_KIND_KERNEL, .site = id}, 0, US, 0);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplListing) listing = wpl_listing_new(session, &(WplListingRequest){.site = id});
  g_assert_cmpuint(listing->documents[WPL_SIDE_PTX]->origins[5], ==, WPL_ORIGIN_ELSEWHERE);
  g_assert_cmpuint(listing->documents[WPL_SIDE_PTX]->origins[7], ==, 2);
}

static void test_line_to_events(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  show(&scene);
  click(&scene, WPL_SIDE_CODE, 11, 120);
  g_assert_cmpstr(wpl_selected_name(scene.model), ==, "model_loop_0");
  click(&scene, WPL_SIDE_ORIGIN, 2, 120);
  g_assert_cmpstr(wpl_selected_name(scene.model), ==, "scale");
  WplEvent first = *wpl_model_get_selection(scene.model);
  g_assert_true(wpl_label_set_has(wpl_model_get_highlight(scene.model), first.label));
  wpl_gui_key("Return");
  g_assert_cmpint(wpl_model_get_selection(scene.model)->start, ==, first.start + 100 * US);

  wpl_gui_key("Down");
  assert_lit(&scene, WPL_SIDE_CODE, "8-12");
  wpl_gui_key("Return");
  g_assert_cmpstr(wpl_selected_name(scene.model), ==, "model_loop_0");
}

static void test_events_without_lines(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  show(&scene);
  wpl_gui_select_named(scene.model, "cudaLaunchKernel");
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "function or loop around it"));
  g_assert_cmpuint(document_of(&scene, WPL_SIDE_CODE)->marked.first, ==, 5);
  wpl_gui_select_named(scene.model, "cudaMalloc");
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "--no-stacks"));
  g_assert_null(sheet_of(&scene));

  g_autoptr(GObject) follower = g_object_ref_sink(G_OBJECT(gtk_label_new(NULL)));
  g_object_bind_property(scene.pane, "empty", follower, "visible", G_BINDING_SYNC_CREATE);
  g_assert_true(gtk_widget_get_visible(GTK_WIDGET(follower)));
  wpl_gui_select_named(scene.model, "cudaFree");
  g_assert_false(gtk_widget_get_visible(GTK_WIDGET(follower)));
  g_assert_cmpuint(document_of(&scene, WPL_SIDE_CODE)->marked.first, ==, 14);
  wpl_gui_click_label(scene.pane, "Stack");
  wpl_gui_click_label(scene.pane, "model.cu:5");
  wpl_gui_wait_until(document_of(&scene, WPL_SIDE_CODE)->marked.first == 5);
}

/* A source is always shown beside what was generated from it. */
static void test_showing_a_source(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  show(&scene);
  WplId loop = wpl_code_sheet_get_listing(sheet_of(&scene))->site;
  wpl_gui_select_named(scene.model, "scale");
  wpl_model_show_site(scene.model, wpl_session_site(scene.session, loop)->origin);
  wpl_gui_settle();
  g_assert_cmpuint(document_of(&scene, WPL_SIDE_ORIGIN)->marked.first, ==, 3);
  g_assert_cmpuint(document_of(&scene, WPL_SIDE_CODE)->marked.first, ==, 9);

  wpl_gui_click_label(scene.pane, "Files");
  wpl_gui_click_label(scene.pane, "helper.m");
  wpl_gui_wait_until(g_str_equal(document_of(&scene, WPL_SIDE_ORIGIN)->path, "helper.m"));
  g_assert_cmpstr(document_of(&scene, WPL_SIDE_CODE)->path, ==, "model.cu");
}

static void test_line_profile(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, TRUE);
  show(&scene);
  wpl_gui_assert_line_time(sheet_of(&scene), WPL_SIDE_CODE, 3, "memory · 90 %");
  wpl_gui_assert_line_time(sheet_of(&scene), WPL_SIDE_ORIGIN, 2, "memory · 100 %");
  g_autofree char *explained =
      wpl_time_gutter_explain(wpl_code_view_get_times(view_of(&scene, WPL_SIDE_CODE)), 3);
  wpl_assert_contains(explained, "90.0 µs on the GPU");
  wpl_assert_contains(explained, "long_scoreboard");
}

/* Returns how many of the lines in view have a tag. */
static int assert_nothing_hides_code(WplCodeView *view) {
  GtkTextView *text = GTK_TEXT_VIEW(view);
  WplLineRun visible = wpl_code_view_get_visible_lines(view);
  int n_tags = 0;
  for (uint32_t line = visible.first; line <= visible.last; line++) {
    graphene_rect_t tag = {0};
    n_tags += wpl_code_view_locate_time(view, line, &tag);
    GtkTextIter at;
    gtk_text_buffer_get_iter_at_line(gtk_text_view_get_buffer(text), &at, (int)line - 1);
    for (; !gtk_text_iter_ends_line(&at); gtk_text_iter_forward_char(&at)) {
      if (gtk_text_iter_get_paintable(&at) != NULL || g_unichar_isspace(gtk_text_iter_get_char(&at)))
        continue;
      GdkRectangle letter;
      gtk_text_view_get_iter_location(text, &at, &letter);
      gtk_text_view_buffer_to_window_coords(text, GTK_TEXT_WINDOW_WIDGET, letter.x, letter.y, &letter.x,
                                            &letter.y);
      g_assert_cmpint(letter.x + letter.width, <=, gtk_widget_get_width(GTK_WIDGET(view)));
      /* A letter's box is rounded outwards. */
      g_assert_false(graphene_rect_intersection(
          &tag, &GRAPHENE_RECT_INIT(letter.x, letter.y, letter.width, letter.height - 1), NULL));
    }
  }
  return n_tags;
}

static gboolean is_in_view(WplCodeView *view, uint32_t line) {
  int top = 0, bottom = 0;
  wpl_code_view_locate(view, (WplLineRun){line, line}, &top, &bottom);
  return top >= 0 && top < bottom && bottom <= gtk_widget_get_height(GTK_WIDGET(view));
}

static void test_no_code_is_hidden(gconstpointer sample) {
  g_autofree char *path = wpl_path_of_data(sample);
  for (int width = 480; width <= 1080; width += 300) {
    g_auto(Scene) scene = {.session = wpl_must_open(path)};
    show_at(&scene, width);
    for (WplSide side = WPL_SIDE_ORIGIN; side <= WPL_SIDE_CODE; side++) {
      wpl_gui_wait_until(is_in_view(view_of(&scene, side), document_of(&scene, side)->marked.first));
      wpl_gui_settle();
      g_assert_cmpint(assert_nothing_hides_code(view_of(&scene, side)), >, 0);
    }
  }
}

static void test_shrinking_keeps_the_lines_in_view(void) {
  g_autofree char *path = wpl_path_of_data("samples/fog_serial.warpline");
  g_auto(Scene) scene = {.session = wpl_must_open(path)};
  show_at(&scene, 1100);
  WplCodeView *view = view_of(&scene, WPL_SIDE_CODE);
  WplLineRun marked = document_of(&scene, WPL_SIDE_CODE)->marked;
  wpl_gui_wait_until(is_in_view(view, marked.last));
  gtk_window_set_default_size(scene.window, 480, 300);
  wpl_gui_wait_until(gtk_widget_get_width(scene.pane) < 500);
  wpl_gui_wait_until(is_in_view(view, marked.first) && is_in_view(view, marked.last));
}

static void test_copying_gives_only_the_code(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  show(&scene);
  click(&scene, WPL_SIDE_ORIGIN, 3, 120);
  wpl_gui_key("ctrl+a ctrl+c");
  g_autofree char *copied = wpl_gui_clipboard();
  g_assert_cmpstr(copied, ==, document_of(&scene, WPL_SIDE_ORIGIN)->shown);
}

static void test_changed_file(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  show(&scene);
  g_assert_null(wpl_gui_find_label(scene.pane, "changed since"));
  g_free(put(&scene, "model.m", "% rewritten\n"));
  wpl_gui_select_named(scene.model, "scale");
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "changed since"));
  g_assert_cmpstr(wpl_lines_get(document_of(&scene, WPL_SIDE_ORIGIN)->lines, 2), ==, "out = scale(in);");
}

static void test_locating_a_missing_file(void) {
  g_auto(Scene) scene;
  record_model(&scene, FALSE, FALSE);
  g_autofree char *moved = g_strconcat(scene.folder, "-moved", NULL);
  g_assert_cmpint(g_rename(scene.folder, moved), ==, 0);
  show(&scene);
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "“model.m” is not in the session"));
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "model.m:3"));
  wpl_gui_click_label(scene.pane, "Locate…");
  GtkWindow *dialog = wpl_gui_dialog(GTK_TYPE_FILE_CHOOSER_DIALOG);
  g_autoptr(GFile) file = g_file_new_build_filename(moved, "model.m", NULL);
  gtk_file_chooser_set_file(GTK_FILE_CHOOSER(dialog), file, NULL);
  g_autoptr(GFile) chosen = NULL;
  wpl_gui_wait_until((chosen = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog))) != NULL);
  wpl_gui_click(gtk_dialog_get_widget_for_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT));
  wpl_gui_wait_until(document_of(&scene, WPL_SIDE_ORIGIN)->lines != NULL);
  g_assert_nonnull(document_of(&scene, WPL_SIDE_CODE)->lines);
  g_assert_false(document_of(&scene, WPL_SIDE_CODE)->has_changed);
}

static void test_editor(void) {
  g_auto(Scene) scene;
  record_model(&scene, TRUE, FALSE);
  g_autofree char *editor =
      put(&scene, "gedit", "#!/bin/sh\necho \"$@\" > \"$0.part\" && mv \"$0.part\" \"$0.log\"\n");
  g_autofree char *log = g_strconcat(editor, ".log", NULL);
  g_chmod(editor, 0700);
  show(&scene);
  g_setenv("VISUAL", editor, TRUE);
  click(&scene, WPL_SIDE_ORIGIN, 4, 10);
  g_autofree char *arguments = NULL;
  wpl_gui_wait_until(g_file_get_contents(log, &arguments, NULL, NULL));
  g_autofree char *expected = g_strdup_printf("+4 %s\n", document_of(&scene, WPL_SIDE_ORIGIN)->file);
  g_assert_cmpstr(arguments, ==, expected);

  g_autofree char *command = wpl_editor_command("code -n", "/a b/$(x).m", 7);
  g_assert_cmpstr(command, ==, "code -n --goto '/a b/$(x).m':7");
}

static gboolean shows_around(Scene *scene, WplSide side, uint32_t line) {
  WplLineRun visible = wpl_code_view_get_visible_lines(view_of(scene, side));
  return visible.first < line && visible.last > line + 4 && visible.last < line + 50;
}

static void test_long_file(void) {
  g_auto(Scene) scene;
  WplSketch sketch = begin(&scene);
  g_autoptr(GString) generated = g_string_new("void model() {\n");
  g_autoptr(GString) source = g_string_new(NULL);
  for (int line = 1; line <= 50000; line++) {
    const char *remark = line % 3 == 0 ? " with a remark that is far too long for one row of a side" : "";
    g_string_append_printf(generated, "  // 'long:%d'%s\n  x[%d] += 1;\n", line, remark, line);
    g_string_append_printf(source, "x(%d) = x(%d) + 1;\n", line, line);
  }
  g_free(put(&scene, "long.cu", generated->str));
  g_free(put(&scene, "long.m", source->str));
  wpl_sketch_add(
      &sketch,
      (WplLabel){"late", .kind = WPL_KIND_LOOP, .site = add_site(&sketch, "long.cu", 99001, 99003, 0)}, 0, US,
      0);
  record(&scene, &sketch, TRUE);
  show(&scene);
  wpl_gui_wait_until(shows_around(&scene, WPL_SIDE_CODE, 99001) &&
                     shows_around(&scene, WPL_SIDE_ORIGIN, 49500));
  /* It stays there while the lines above are laid out. */
  GtkAdjustment *down = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(view_of(&scene, WPL_SIDE_CODE)));
  double laid_out = gtk_adjustment_get_upper(down);
  wpl_gui_wait_until(gtk_adjustment_get_upper(down) > MIN(laid_out + 20000, 1000000));
  g_assert_true(shows_around(&scene, WPL_SIDE_CODE, 99001));
  wpl_gui_point_at_line(sheet_of(&scene), WPL_SIDE_CODE, 99005);
  assert_lit(&scene, WPL_SIDE_ORIGIN, "49502-49502");
}

static void test_session_without_code(void) {
  g_auto(Scene) scene;
  WplSketch sketch = begin(&scene);
  wpl_sketch_add(&sketch, (WplLabel){"<b>other</b>", .kind = WPL_KIND_KERNEL}, US, 2 * US, 0);
  record(&scene, &sketch, TRUE);
  show(&scene);
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "No Code in This Session"));
  wpl_gui_select_named(scene.model, "<b>other</b>");
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "<b>other</b>"));
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "-lineinfo"));
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  g_test_add_func("/code-pane/opens-on-the-costliest-loop", test_opens_on_the_costliest_loop);
  g_test_add_func("/code-pane/partners", test_partners);
  g_test_add_func("/code-pane/chain-from-ptx", test_chain_from_ptx);
  g_test_add_func("/code-pane/ptx-of-files-with-one-name", test_ptx_of_files_with_one_name);
  g_test_add_func("/code-pane/line-to-events", test_line_to_events);
  g_test_add_func("/code-pane/events-without-lines", test_events_without_lines);
  g_test_add_func("/code-pane/showing-a-source", test_showing_a_source);
  g_test_add_func("/code-pane/line-profile", test_line_profile);
  g_test_add_data_func("/code-pane/nothing-hidden/times", "samples/fog_serial.warpline",
                       test_no_code_is_hidden);
  g_test_add_data_func("/code-pane/nothing-hidden/stalls", "samples/window_local.warpline",
                       test_no_code_is_hidden);
  g_test_add_func("/code-pane/shrinking", test_shrinking_keeps_the_lines_in_view);
  g_test_add_func("/code-pane/copying", test_copying_gives_only_the_code);
  g_test_add_func("/code-pane/changed-file", test_changed_file);
  g_test_add_func("/code-pane/locating-a-missing-file", test_locating_a_missing_file);
  g_test_add_func("/code-pane/editor", test_editor);
  g_test_add_func("/code-pane/long-file", test_long_file);
  g_test_add_func("/code-pane/session-without-code", test_session_without_code);
  return g_test_run();
}
