/* The Code pane and Event Statistics on a measured kernel. A script stands in for nvdisasm. */
#include "gui/code/support.h"

#include "app/code/code-pane.h"
#include "app/panes/pane.h"
#include "app/widgets/traffic-view.h"
#include "code/machine-code.h"

#include <glib/gstdio.h>

#define LAPTOP_WIDTH 520
#define DESKTOP_WIDTH 1200

static const char source_text[] = "__global__ void flip(float *a) {\n"
                                  "  float x = a[32 * threadIdx.x];\n"
                                  "  tile[threadIdx.x][0] = x;\n"
                                  "}\n"
                                  "__global__ void other() { helper(); }\n"
                                  "__device__ void helper() { work(); }\n";

static const char ptx_text[] = ".visible .entry flip()\n{\n"
                               "\t.loc 1 2 0\n\tshl.b32 %r2, %r1, 7;\n\tld.global.f32 %f1, [%r2];\n"
                               "\t.loc 1 3 0\n\tst.shared.f32 [%r3], %f1;\n}\n\t.file 1 \"flip.cu\"\n";

static const char disassembler[] = "#!/bin/sh\n"
                                   "echo ran >> \"$0.log\"\n"
                                   "echo '  /*0000*/  SHL R2, R1, 7 ;'\n"
                                   "echo '  /*0010*/  LDG.E R0, [R2] ;'\n"
                                   "echo '  /*0020*/  STS [R3], R0 ;'\n"
                                   "echo '  /*0030*/  NOP;'\n";

typedef struct {
  WplSession *session;
  WplModel *model;
  GtkWidget *pane;
  GtkWindow *window;
  WplCodeSheet *sheet;
  char *log;
} Scene;

static WplId add_stored(WplWriter *writer, const char *path, GBytes *text) {
  WplId source = wpl_writer_add(writer, WPL_TABLE_SOURCES,
                                &(WplSource){path, .embedded = !g_str_has_suffix(path, ".cu")});
  wpl_writer_set_source_text(writer, source, text);
  g_bytes_unref(text);
  return source;
}

static GBytes *machine_code(void) {
  g_autoptr(WplMachineCode) code = wpl_machine_code_new(90);
  const WplInstructionOrigin origins[] = {{"flip.cu", 2, 3}, {"flip.cu", 2, 4}, {"flip.cu", 3, 5}, {NULL}};
  for (size_t i = 0; i < G_N_ELEMENTS(origins); i++)
    wpl_machine_code_append(code, (guint8[WPL_INSTRUCTION_BYTES]){0}, origins[i]);
  return wpl_machine_code_write(code);
}

static WplSession *record(void) {
  WplSketch sketch = wpl_sketch_new();
  WplWriter *writer = sketch.writer;
  WplId source = add_stored(writer, "flip.cu", g_bytes_new_static(source_text, strlen(source_text)));
  WplSite flip = {"flip", .source = source, .line = 1, .last_line = 4};
  flip.ptx = add_stored(writer, "flip.ptx", g_bytes_new_static(ptx_text, strlen(ptx_text)));
  flip.machine_code = add_stored(writer, "flip.sass", machine_code());
  WplId lines[7];
  for (uint32_t line = 1; line < G_N_ELEMENTS(lines); line++)
    lines[line] = wpl_writer_add(writer, WPL_TABLE_SITES, &(WplSite){.source = source, .line = line});
  wpl_sketch_add(
      &sketch,
      (WplLabel){"flip", .kind = WPL_KIND_KERNEL, .site = wpl_writer_add(writer, WPL_TABLE_SITES, &flip)}, 0,
      9000, 0);
  wpl_sketch_add(&sketch, (WplLabel){"other", .kind = WPL_KIND_KERNEL, .site = lines[5]}, 9000, 10000, 0);
  const WplLineSample samples[] = {{"flip", "wait", 20, lines[2], 0},
                                   {"flip", "wait", 20, lines[2], 16},
                                   {"flip", "lg_throttle", 30, lines[2], 16},
                                   {"flip", "long_scoreboard", 30, lines[3], 32},
                                   {"other", "wait", 5, lines[5]},
                                   {"other", "wait", 5, lines[6]}};
  for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
    wpl_writer_add(writer, WPL_TABLE_LINE_SAMPLES, &samples[i]);
  const WplInstruction counts[] = {
      {"flip", 0, 10, 320, .site = lines[2]},
      {"flip", 16, 10, 320, .sectors = 320, .ideal_sectors = 32, .site = lines[2]},
      {"flip", 32, 10, 120, .wavefronts = 40, .ideal_wavefronts = 10, .site = lines[3]}};
  for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
    wpl_writer_add(writer, WPL_TABLE_INSTRUCTIONS, &counts[i]);
  for (const char *const *path = (const char *const[]){"b/zeta.cu", "z/step10.cu", "z/Step9.cu", NULL};
       *path != NULL; path++)
    wpl_writer_add(writer, WPL_TABLE_SITES,
                   &(WplSite){.source = add_stored(writer, *path, g_bytes_new_static("x", 1))});
  return wpl_sketch_finish(&sketch);
}

static const char *program;

static void show(Scene *scene, int width, const char *script) {
  g_assert_true(g_file_set_contents(program, script, -1, NULL));
  g_chmod(program, 0700);
  *scene = (Scene){record(), .log = g_strconcat(program, ".log", NULL)};
  g_unlink(scene->log);
  scene->model = wpl_model_new(scene->session, NULL);
  scene->pane = wpl_code_pane_new(scene->model);
  scene->window = wpl_gui_host(scene->pane, width, 300);
  wpl_gui_wait_until((scene->sheet = wpl_gui_find(scene->pane, WPL_TYPE_CODE_SHEET)) != NULL);
  wpl_gui_settle();
}

static void scene_clear(Scene *scene) {
  wpl_gui_close(scene->window);
  g_object_unref(scene->model);
  wpl_session_unref(scene->session);
  g_free(scene->log);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scene, scene_clear)

static void assert_sides(Scene *scene, const char *expected) {
  g_autoptr(GString) sides = g_string_new(NULL);
  for (WplSide side = 0; side < WPL_N_SIDES; side++)
    if (gtk_widget_get_mapped(GTK_WIDGET(wpl_code_sheet_get_view(scene->sheet, side))))
      g_string_append_c(sides, "OCPS"[side]);
  g_assert_cmpstr(sides->str, ==, expected);
}

/* `expected` has the lit run of the code, the PTX and the SASS. */
static void assert_partners(Scene *scene, WplSide side, uint32_t line, const char *expected) {
  wpl_gui_point_at_line(scene->sheet, side, line);
  g_autoptr(GString) text = g_string_new(NULL);
  for (WplSide each = WPL_SIDE_CODE; each < WPL_N_SIDES; each++) {
    const GArray *runs = wpl_code_sheet_get_lit(scene->sheet, each);
    g_assert_cmpuint(runs->len, ==, 1);
    g_string_append_printf(text, "%u-%u ", g_array_index(runs, WplLineRun, 0).first,
                           g_array_index(runs, WplLineRun, 0).last);
  }
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void test_lines_and_instructions(void) {
  g_auto(Scene) scene;
  show(&scene, DESKTOP_WIDTH, disassembler);
  assert_sides(&scene, "CP");
  wpl_gui_assert_line_time(scene.sheet, WPL_SIDE_CODE, 2, "90 % wasted | dependency · 70 %");
  wpl_gui_assert_line_time(scene.sheet, WPL_SIDE_CODE, 3, "75 % conflicts | 12/32 threads | memory · 30 %");
  /* Another kernel keeps the shares on its own lines, and loses those that could be this one's. */
  wpl_gui_assert_line_time(scene.sheet, WPL_SIDE_CODE, 5, "dependency · 50 %");
  wpl_gui_assert_line_time(scene.sheet, WPL_SIDE_CODE, 6, NULL);
  g_assert_false(g_file_test(scene.log, G_FILE_TEST_EXISTS));

  wpl_gui_click(wpl_gui_find_named(scene.pane, "sass_button"));
  assert_sides(&scene, "CS");
  wpl_gui_click(wpl_gui_find_named(scene.pane, "ptx_button"));
  assert_sides(&scene, "CPS");
  g_assert_cmpstr(wpl_code_sheet_get_listing(scene.sheet)->documents[WPL_SIDE_SASS]->shown, ==,
                  "0000  SHL R2, R1, 7\n0010  LDG.E R0, [R2]\n0020  STS [R3], R0");
  wpl_gui_assert_line_time(scene.sheet, WPL_SIDE_SASS, 1, "dependency · 20 %");
  wpl_gui_assert_line_time(scene.sheet, WPL_SIDE_SASS, 2, "90 % wasted | memory queue · 50 %");
  assert_partners(&scene, WPL_SIDE_CODE, 2, "2-2 3-5 1-2");
  assert_partners(&scene, WPL_SIDE_PTX, 5, "2-2 3-5 2-2");
  assert_partners(&scene, WPL_SIDE_SASS, 1, "2-2 4-4 1-2");
  g_autofree char *log = NULL;
  g_assert_true(g_file_get_contents(scene.log, &log, NULL, NULL));
  g_assert_cmpstr(log, ==, "ran\n");
}

static void test_laptop(void) {
  g_auto(Scene) scene;
  show(&scene, LAPTOP_WIDTH, "#!/bin/sh\necho '<b>too old</b>' >&2\nexit 1\n");
  assert_sides(&scene, "C");
  wpl_gui_click(wpl_gui_find_named(scene.pane, "ptx_button"));
  assert_sides(&scene, "P");
  wpl_gui_point_at_line(scene.sheet, WPL_SIDE_PTX, 7);
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "3: tile[threadIdx.x][0] = x;"));
  wpl_gui_click(wpl_gui_find_named(scene.pane, "sass_button"));
  g_assert_nonnull(wpl_gui_find_label(scene.pane, "sm_90. <b>too old</b>"));
  g_assert_false(gtk_toggle_button_get_active(wpl_gui_find_named(scene.pane, "ptx_button")));
  wpl_gui_click(wpl_gui_find_named(scene.pane, "sass_button"));
  assert_sides(&scene, "C");
}

/* As a finding does. */
static void test_line_of_the_selected_kernel(void) {
  g_auto(Scene) scene;
  show(&scene, DESKTOP_WIDTH, disassembler);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(scene.session, &(WplQuery){.range = WPL_ALL_TIME}, NULL);
  wpl_model_select(scene.model, wpl_cursor_next(cursor));
  wpl_gui_settle();
  wpl_model_show_site(scene.model, wpl_session_line_sample(scene.session, 1)->site);
  wpl_gui_settle();
  g_assert_cmpuint(wpl_code_sheet_get_listing(scene.sheet)->documents[WPL_SIDE_CODE]->marked.first, ==, 2);
  assert_sides(&scene, "CP");
  wpl_gui_assert_line_time(scene.sheet, WPL_SIDE_CODE, 6, NULL);
}

static void test_statistics(void) {
  extern const WplPaneType wpl_statistics_pane;
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"flip", .kind = WPL_KIND_KERNEL}, 0, 9000, 0);
  wpl_writer_add(sketch.writer, WPL_TABLE_METRICS,
                 &(WplMetrics){"flip", .load_bytes = 8e6, .load_sectors = 1e6, .l2_read_bytes = 8e6,
                               .dram_written_bytes = 2e6, .threads_per_warp = 12, .barrier_pct = 10,
                               .long_scoreboard_pct = 60});
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  g_autoptr(WplModel) model = wpl_model_new(session, NULL);
  GtkWidget *pane = wpl_statistics_pane.create(model);
  GtkWindow *window = wpl_gui_host(pane, 300, 1000);
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &(WplQuery){.range = WPL_ALL_TIME}, NULL);
  wpl_model_select(model, wpl_cursor_next(cursor));
  wpl_gui_wait_until(wpl_gui_find(pane, WPL_TYPE_TRAFFIC_VIEW) != NULL);
  wpl_gui_settle();
  g_autofree char *text = wpl_gui_text(pane);
  wpl_assert_contains(text, "Loaded bytes used\n25 %\nActive threads\n12.0 of 32");
  wpl_assert_contains(text, "Global memory\n60 %\nBarrier\n10 %");
  g_assert_cmpstr(
      gtk_widget_get_tooltip_text(wpl_gui_find(pane, WPL_TYPE_TRAFFIC_VIEW)), ==,
      "SM read 32.0 MB from L1, and wrote 0 B to it.\nL1 read 8.00 MB from L2, and wrote 0 B to it.\n"
      "L2 read 0 B from DRAM, and wrote 2.00 MB to it.");
  wpl_gui_close(window);
}

static void test_files(void) {
  g_auto(Scene) scene;
  show(&scene, LAPTOP_WIDTH, disassembler);
  wpl_gui_click_label(scene.pane, "Files");
  wpl_gui_wait_until(wpl_gui_find_label(scene.pane, "zeta.cu") != NULL);
  g_autofree char *listed = wpl_gui_text(wpl_gui_find_named(scene.pane, "list"));
  wpl_assert_contains(listed, "Step9.cu\nz\nstep10.cu\nz\nzeta.cu");
  wpl_gui_type("P1");
  wpl_gui_wait_until(wpl_gui_find_label(scene.pane, "zeta.cu") == NULL);
  wpl_gui_key("Return");
  wpl_gui_wait_until(
      g_str_equal(wpl_code_sheet_get_listing(scene.sheet)->documents[WPL_SIDE_CODE]->path, "z/step10.cu"));
}

int main(int argc, char **argv) {
  wpl_gui_test_init(&argc, &argv);
  program = wpl_scratch_file("nvdisasm", "", -1);
  g_autofree char *folder = g_path_get_dirname(program),
                  *path = g_strconcat(folder, ":", g_getenv("PATH"), NULL);
  g_setenv("PATH", path, TRUE);
  g_test_add_func("/kernel-code/lines-and-instructions", test_lines_and_instructions);
  g_test_add_func("/kernel-code/laptop", test_laptop);
  g_test_add_func("/kernel-code/line-of-the-selected-kernel", test_line_of_the_selected_kernel);
  g_test_add_func("/kernel-code/files", test_files);
  g_test_add_func("/kernel-code/statistics", test_statistics);
  return g_test_run();
}
