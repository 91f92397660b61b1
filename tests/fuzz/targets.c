#include "fuzz/targets.h"

#include "formats/export.h"
#include "session/labels.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "traces.h"

#define DENSE_EVENTS 4500 /* enough for a tile */

static const char *input_path(void) {
  static const char *path;
  if (path == NULL)
    path = wpl_scratch_path("input");
  return path;
}

static gboolean open_and_exercise(const uint8_t *data, size_t size, gboolean is_session) {
  g_autoptr(GError) error = NULL;
  g_autoptr(WplSession) session = wpl_open(input_path(), NULL, &error);
  g_assert_true((session == NULL) == (error != NULL));
  if (session == NULL)
    return FALSE;
  wpl_exercise(session, data, size);
  /* Whatever an importer accepts makes a sound session. */
  gboolean is_sound = wpl_session_check(session, is_session ? NULL : &error);
  g_assert_no_error(error);
  return is_sound;
}

static gboolean fuzz_chrome(const uint8_t *data, size_t size) {
  g_assert_true(g_file_set_contents_full(input_path(), (const char *)data, (gssize)size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return open_and_exercise(data, size, FALSE);
}

static gboolean fuzz_nsys(const uint8_t *data, size_t size) {
  static const char *original;
  if (original == NULL)
    original = wpl_make_database("nsys.sql", NULL);
  wpl_edit_database(original, input_path(), data, size);
  return open_and_exercise(data, size, FALSE);
}

static gboolean fuzz_nvprof(const uint8_t *data, size_t size) {
  static const char *original;
  if (original == NULL)
    original = wpl_make_database("nvprof.sql", NULL);
  wpl_edit_database(original, input_path(), data, size);
  return open_and_exercise(data, size, FALSE);
}

/* Something in every table, and every sort of chunk. */
static const char *write_session(int n_dense_events, WplExportFormat format) {
  static const char code[] = "for (;;) {\n  work();\n}\n";
  WplSketch sketch = wpl_sketch_new();
  WplWriter *writer = sketch.writer;
  WplId source = wpl_writer_add(writer, WPL_TABLE_SOURCES, &(WplSource){"a.cu"});
  g_autoptr(GBytes) text = g_bytes_new_static(code, strlen(code));
  wpl_writer_set_source_text(writer, source, text);
  WplId origin = wpl_writer_add(writer, WPL_TABLE_SITES, &(WplSite){.source = source, .line = 2});
  WplId site = wpl_writer_add(writer, WPL_TABLE_SITES,
                              &(WplSite){"f", .source = source, 1, 3, origin, .origin = origin});
  WplId launch = wpl_writer_add(writer, WPL_TABLE_LAUNCHES,
                                &(WplLaunch){1, 1, 1, 32, 1, 1, 16, .device = sketch.device});
  WplId counter =
      wpl_writer_add(writer, WPL_TABLE_COUNTERS, &(WplCounter){WPL_COUNTER_GPU_MEMORY, sketch.device});
  wpl_writer_add(writer, WPL_TABLE_METRICS, &(WplMetrics){"k", launch, 9000, 50, 60, 70});
  wpl_writer_add(writer, WPL_TABLE_LINE_SAMPLES, &(WplLineSample){"k", "selected", 5, site});
  wpl_writer_warn(writer, "A warning.");
  for (int64_t time = 0; time < 6000000; time += 1000000) {
    wpl_writer_add(writer, WPL_TABLE_RUNS, &(WplRunMark){"run", time, time + 900000});
    wpl_sketch_add(&sketch, (WplLabel){"f", .kind = WPL_KIND_FUNCTION, .site = site}, time, time + 900000, 0);
    wpl_sketch_add(&sketch, (WplLabel){"loop", .kind = WPL_KIND_LOOP, .site = site}, time + 10, time + 800000,
                   99);
    wpl_sketch_call(&sketch, "cudaLaunchKernel", time + 100, time + 5000);
    wpl_sketch_add(&sketch, (WplLabel){"k", .kind = WPL_KIND_KERNEL, .site = site, launch}, time + 6000,
                   time + 15000, 0);
    wpl_sketch_call(&sketch, "cudaMemcpy", time + 7000, time + 90000);
    wpl_sketch_add(&sketch,
                   wpl_label_of_copy(WPL_COPY_DEVICE_TO_HOST, WPL_MEMORY_DEVICE, WPL_MEMORY_PAGEABLE, 0),
                   time + 16000, time + 80000, 1 << 20);
    wpl_writer_set_counter(writer, counter, time, time + 1);
  }
  for (int64_t i = 0; i < n_dense_events; i++)
    wpl_sketch_add(&sketch, (WplLabel){"op", .kind = WPL_KIND_OPERATOR}, 100000 + 100 * i, 100050 + 100 * i,
                   0);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  const char *path = wpl_scratch_path("original");
  g_assert_true(wpl_export(session, &(WplExport){format, wpl_focus_of_session(session)}, path, NULL, NULL));
  return path;
}

static gboolean fuzz_rows(const uint8_t *data, size_t size) {
  static const char *original;
  if (original == NULL)
    original = write_session(3, WPL_EXPORT_SQLITE);
  wpl_edit_database(original, input_path(), data, size);
  return open_and_exercise(data, size, FALSE);
}

static gboolean fuzz_session(const uint8_t *data, size_t size) {
  static const char *original;
  if (original == NULL)
    original = write_session(DENSE_EVENTS, WPL_EXPORT_SESSION);
  wpl_edit_database(original, input_path(), data, size);
  return open_and_exercise(data, size, TRUE);
}

const WplFuzzTarget wpl_fuzz_targets[] = {
    {"chrome", fuzz_chrome},
    {"nsys", fuzz_nsys},
    {"nvprof", fuzz_nvprof},
    {"rows", fuzz_rows},
    {"session", fuzz_session},
    {"spool", wpl_fuzz_spool},
    {NULL},
};
