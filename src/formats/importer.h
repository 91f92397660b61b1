/* What the importers share: it turns a file's own numbers for processes, threads, devices and streams into
 * rows. A row is made when an event first needs it, and may be described before or after that, so the order
 * of a file does not matter and what has no events is left out. Each call is O(1). */
#pragma once

#include "code/coder-nvtx.h"
#include "formats/memo.h"
#include "session/writer.h"

/* For WplInfo.epoch_ns where the file's clock is the wall clock, since 0 means unknown. */
#define WPL_WALL_CLOCK 1

/* GPU work whose file does not name its process: it belongs to the one that makes the most CUDA calls. */
#define WPL_MAIN_PID INT64_MIN

typedef struct {
  const char *path;
  WplWriter *writer;
  const WplProgress *progress;
  WplRange seen;          /* of the events so far; start > end while there are none */
  gboolean is_own_export; /* it marks its start-up and runs itself, so none is guessed */

  /* Private */
  int64_t first_gpu_work;
  WplMemo *rows, *annotations;
  WplCoderNvtx *coder;
  GPtrArray *descriptions;
  GArray *calls_by_thread, *steps;
} WplImporter;

void wpl_importer_init(WplImporter *importer, const char *path, WplWriter *writer,
                       const WplProgress *progress);
void wpl_importer_clear(WplImporter *importer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WplImporter, wpl_importer_clear)

/* Call it every few milliseconds. Fails when cancelled, past a limit, or when the writer has failed. */
gboolean wpl_importer_step(WplImporter *importer, double fraction, GError **error);
/* Applies the descriptions. The writer is then ready to be finished. */
void wpl_importer_finish(WplImporter *importer);

WplId wpl_importer_process(WplImporter *importer, int64_t pid);
WplId wpl_importer_thread(WplImporter *importer, int64_t pid, int64_t tid);
WplId wpl_importer_device(WplImporter *importer, uint32_t index);
WplId wpl_importer_stream(WplImporter *importer, int64_t pid, uint32_t device, int64_t number);
WplId wpl_importer_counter(WplImporter *importer, WplCounterKind kind, uint32_t device);
gboolean wpl_importer_has_thread(WplImporter *importer, int64_t pid, int64_t tid);
/* Holds overhead that the file gives to no thread. */
WplId wpl_importer_profiler_thread(WplImporter *importer);

/* These copy the row. WPL_MAIN_PID describes whichever process that turns out to be. */
void wpl_importer_describe_process(WplImporter *importer, const WplProcess *process);
void wpl_importer_describe_device(WplImporter *importer, const WplDevice *device);
void wpl_importer_name_thread(WplImporter *importer, int64_t pid, int64_t tid, const char *name);
void wpl_importer_name_stream(WplImporter *importer, uint32_t device, int64_t number, const char *name);

/* 0 for an empty path. */
WplId wpl_importer_site(WplImporter *importer, const char *path, WplSite site);
/* Demangles the name. */
WplId wpl_importer_kernel_label(WplImporter *importer, WplLabel label, const WplLaunch *launch);
/* The same label with further WplLabelFlags. */
WplId wpl_importer_flagged(WplImporter *importer, WplId label, uint32_t flags);

void wpl_importer_add(WplImporter *importer, const WplRecord *record);

/* An NVTX range or mark, or a user annotation, whose `label` needs only its kind, name, domain and flags.
 * PyTorch's steps become runs, and GPU Coder's texts become functions, loops and runs. */
void wpl_importer_add_annotation(WplImporter *importer, WplLabel label, WplId thread, WplRange range);
/* Adds a run if `name` is that of a PyTorch step. */
void wpl_importer_add_step(WplImporter *importer, const char *name, WplRange range);

/* Whether overhead of this name in CUPTI is start-up or the profiler's; FALSE if it is neither. */
gboolean wpl_overhead_kind(const char *name, WplKind *kind);
