#include "support/sketch.h"

#include "session/labels.h"
#include "support/open.h"
#include "support/scratch.h"

WplSketch wpl_sketch_at(const char *path) {
  g_autoptr(GError) error = NULL;
  WplSketch sketch = {.path = path, .writer = wpl_writer_new(path, WPL_WRITER_DEFAULT, &error)};
  g_assert_no_error(error);
  WplDevice device = {.name = "Test GPU",
                      .memory_bytes = INT64_C(80) << 30,
                      .memory_bytes_per_s = INT64_C(3350000000000),
                      .compute_major = 9,
                      .multiprocessors = 132,
                      .max_threads_per_multiprocessor = 2048,
                      .max_blocks_per_multiprocessor = 32,
                      .registers_per_multiprocessor = 65536,
                      .shared_bytes_per_multiprocessor = 233472,
                      .copy_engines = 3};
  wpl_writer_info(sketch.writer)->title = "sketch";
  sketch.process =
      wpl_writer_add(sketch.writer, WPL_TABLE_PROCESSES, &(WplProcess){.name = "sketch", .pid = 100});
  sketch.thread = wpl_writer_add(sketch.writer, WPL_TABLE_THREADS, &(WplThread){NULL, 100, sketch.process});
  sketch.device = wpl_writer_add(sketch.writer, WPL_TABLE_DEVICES, &device);
  sketch.stream =
      wpl_writer_add(sketch.writer, WPL_TABLE_STREAMS, &(WplStream){NULL, 7, sketch.process, sketch.device});
  return sketch;
}

WplSketch wpl_sketch_new(void) {
  return wpl_sketch_at(wpl_scratch_path("sketch.warpline"));
}

void wpl_sketch_add(WplSketch *sketch, WplLabel label, int64_t start, int64_t end, int64_t value) {
  gboolean is_on_gpu = wpl_kind_is(label.kind, WPL_KINDS_GPU);
  wpl_writer_add_event(sketch->writer, &(WplRecord){start, end, value, is_on_gpu ? sketch->correlation : 0,
                                                    wpl_writer_add(sketch->writer, WPL_TABLE_LABELS, &label),
                                                    is_on_gpu ? sketch->stream : sketch->thread});
}

void wpl_sketch_call(WplSketch *sketch, const char *name, int64_t start, int64_t end) {
  WplLabel label = wpl_label_of_call(name);
  wpl_writer_add_event(sketch->writer, &(WplRecord){start, end, 0, ++sketch->correlation,
                                                    wpl_writer_add(sketch->writer, WPL_TABLE_LABELS, &label),
                                                    sketch->thread});
}

WplSession *wpl_sketch_finish(WplSketch *sketch) {
  g_autoptr(GError) error = NULL;
  wpl_writer_finish(sketch->writer, NULL, &error);
  g_assert_no_error(error);
  g_clear_pointer(&sketch->writer, wpl_writer_free);
  return wpl_must_open(sketch->path);
}
