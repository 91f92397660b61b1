/* What the tests of `report`, `compare` and `time` share. */
#pragma once

#include "support/process.h"

#include <yajl/yajl_tree.h>

typedef struct yajl_val_s WplJsonValue;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplJsonValue, yajl_tree_free)

/* The output of a command that must have succeeded. Frees `outcome`. */
char *wpl_take_output(WplOutcome outcome);
WplJsonValue *wpl_take_json(WplOutcome outcome);
#define wpl_text_of(...) wpl_take_output(wpl_run("warpline", __VA_ARGS__))
#define wpl_json_of(command, ...) wpl_take_json(wpl_run("warpline", command, "--format=json", __VA_ARGS__))

/* The value at a path such as "kernels.0.name", as text. An array gives "[length]". Valid while `json` is. */
const char *wpl_json_at(WplJsonValue *json, const char *path);
#define wpl_assert_json(json, path, expected) g_assert_cmpstr(wpl_json_at(json, path), ==, expected)

/* A session of `n_runs` runs, 10 ms apart, of the function “filter”. Each spends `loop_time` in a CPU loop
 * and then launches a kernel named `kernel` for 1 ms and a copy for 100 µs. Returns its path. */
const char *wpl_write_filter_session(const char *kernel, int64_t loop_time, int n_runs);
