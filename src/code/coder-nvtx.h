/* GPU Coder's profiling code speaks through NVTX texts that begin with '#'. This turns them into functions,
 * loops, runs and call sites. Offer it every NVTX range and mark, in any order; it returns FALSE for those
 * that are not GPU Coder's, which the caller then adds as they are. Memory grows with distinct texts and
 * runs. */
#pragma once

#include "session/writer.h"

typedef struct WplCoderNvtx WplCoderNvtx;

WplCoderNvtx *wpl_coder_nvtx_new(WplWriter *writer);
void wpl_coder_nvtx_free(WplCoderNvtx *coder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplCoderNvtx, wpl_coder_nvtx_free)

/* `flags` is 0 or WPL_LABEL_UNFINISHED. */
gboolean wpl_coder_nvtx_add_range(WplCoderNvtx *coder, const char *text, WplId thread, WplRange range,
                                  uint32_t flags);
gboolean wpl_coder_nvtx_add_mark(WplCoderNvtx *coder, const char *text, WplId thread, int64_t time);

/* Adds the runs. Call it once, before wpl_writer_index, which gives loops and calls their files. */
void wpl_coder_nvtx_finish(WplCoderNvtx *coder);
