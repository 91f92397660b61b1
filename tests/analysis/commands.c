#include "commands.h"

#include "session/labels.h"
#include "support/sketch.h"

#include <math.h>

char *wpl_take_output(WplOutcome outcome) {
  g_assert_cmpstr(outcome.err, ==, "");
  g_assert_cmpint(outcome.status, ==, 0);
  g_assert_true(g_utf8_validate(outcome.out, -1, NULL));
  char *out = g_steal_pointer(&outcome.out);
  wpl_outcome_clear(&outcome);
  return out;
}

WplJsonValue *wpl_take_json(WplOutcome outcome) {
  g_autofree char *out = wpl_take_output(outcome);
  WplJsonValue *json = yajl_tree_parse(out, NULL, 0);
  g_assert_nonnull(json);
  return json;
}

const char *wpl_json_at(WplJsonValue *json, const char *path) {
  g_auto(GStrv) steps = g_strsplit(path, ".", -1);
  for (char **step = steps; *step != NULL && json != NULL; step++) {
    size_t index = g_ascii_strtoull(*step, NULL, 10);
    if (YAJL_IS_ARRAY(json))
      json = index < json->u.array.len ? json->u.array.values[index] : NULL;
    else
      json = yajl_tree_get(json, (const char *[]){*step, NULL}, yajl_t_any);
  }
  if (json == NULL)
    return NULL;
  if (YAJL_IS_ARRAY(json)) {
    g_autofree char *length = g_strdup_printf("[%zu]", json->u.array.len);
    return g_intern_string(length);
  }
  switch (json->type) {
  case yajl_t_string: return json->u.string;
  case yajl_t_number: return json->u.number.r;
  case yajl_t_true: return "true";
  case yajl_t_false: return "false";
  case yajl_t_null: return "null";
  default: return "{}";
  }
}

const char *wpl_write_filter_session(const char *kernel, int64_t loop_time, int n_runs) {
  WplSketch sketch = wpl_sketch_new();
  WplWriter *writer = sketch.writer;
  WplId written = wpl_writer_add(writer, WPL_TABLE_SOURCES, &(WplSource){"filter.m"});
  WplId generated = wpl_writer_add(writer, WPL_TABLE_SOURCES, &(WplSource){"out/filter.cu"});
  WplId origin = wpl_writer_add(writer, WPL_TABLE_SITES, &(WplSite){.source = written, .line = 31});
  WplId site =
      wpl_writer_add(writer, WPL_TABLE_SITES, &(WplSite){.source = generated, .line = 88, .origin = origin});
  WplId launch =
      wpl_writer_add(writer, WPL_TABLE_LAUNCHES, &(WplLaunch){8000, 1, 1, 256, 1, 1, 32, .device = 1});
  wpl_writer_add(writer, WPL_TABLE_METRICS,
                 &(WplMetrics){kernel, launch, 1e6, loop_time > 0 ? 62.5 : 75, 70, .fp64_pct = NAN,
                               .occupancy_pct = 90});

  for (int64_t run = 0; run < n_runs; run++) {
    int64_t start = run * 10000000, at = start + loop_time;
    if (loop_time > 0)
      wpl_sketch_add(&sketch, (WplLabel){"filter_loop_0", .kind = WPL_KIND_LOOP, .site = site}, start, at,
                     2073600);
    wpl_sketch_call(&sketch, "cudaLaunchKernel", at, at + 5000);
    wpl_sketch_add(&sketch, (WplLabel){kernel, .kind = WPL_KIND_KERNEL, .launch = launch}, at + 10000,
                   at + 1010000, 0);
    wpl_sketch_call(&sketch, "cudaMemcpyAsync", at + 6000, at + 9000);
    wpl_sketch_add(&sketch,
                   wpl_label_of_copy(WPL_COPY_DEVICE_TO_DEVICE, WPL_MEMORY_DEVICE, WPL_MEMORY_DEVICE, 0),
                   at + 1010000, at + 1110000, 6000000);
    wpl_sketch_add(&sketch, (WplLabel){"filter", .kind = WPL_KIND_FUNCTION}, start, at + 10000, 0);
    wpl_writer_add(writer, WPL_TABLE_RUNS, &(WplRunMark){"filter", start, at + 10000});
  }
  wpl_session_unref(wpl_sketch_finish(&sketch));
  return sketch.path;
}
