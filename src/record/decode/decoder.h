/* Turns a spool's records into a session's events. Each family of records has one decoder. The spool is
 * untrusted: a decoder must survive any bytes in any order. */
#pragma once

#include "record/options.h"
#include "record/spool/folder.h"
#include "session/writer.h"
#include "spool/records.h"

typedef struct WplKernelPlan WplKernelPlan;

/* One spool on its way into one session. */
typedef struct {
  WplWriter *writer;
  const WplRecordOptions *options; /* `directory` is absolute */
  GPtrArray *cubins;               /* paths of the loaded modules that have line information */
  GPtrArray *executables;          /* paths of the images' programs, each once */
  GHashTable *devices;             /* their ids, by UUID */
  WplKernelPlan *plan;             /* NULL without --kernel-profile */
  double kernel_ns;                /* the sum of their durations */
  struct WplStackDecoder *stacks;  /* set by the decoder of stacks, for all decoders */
  struct WplLoopParses *parses;    /* while decoding: those that began earlier, or NULL */
  const WplSpool *spool;
  const WplProgress *progress; /* may be NULL */
  WplRange kept;               /* what lies outside these times is no part of the recording */
  uint32_t cupti_version;
  gboolean is_recovered; /* the recorder died before the recording was over */
  gboolean is_interim;   /* the recording goes on */
  gboolean is_own; /* this process ran the program, so the programs that the spool names may be trusted */
} WplConversion;

/* One program image, while its records are read. Times are the probe's, which the writer takes as they are.
 */
typedef struct {
  WplConversion *conversion;
  WplWriter *writer;
  WplId process;
  const char *executable;
  uint32_t tid; /* that wrote the record at hand */
} WplImage;

/* All but `record` may be NULL. The state lasts for the whole conversion, as do definition ids. */
typedef struct {
  WplSpoolFamily family;
  gpointer (*new_state)(WplConversion *conversion);
  /* A thread's records come in the order written. `record` is followed by zeros up to WPL_SPOOL_MAX_RECORD
   * bytes, so it can be cast to the struct of its type whatever its own size. */
  void (*record)(gpointer state, WplImage *image, const WplSpoolRecord *record);
  void (*end_image)(gpointer state, WplImage *image);
  /* After the last image, and before kernels are linked to their code. */
  void (*finish)(gpointer state, WplConversion *conversion);
  GDestroyNotify free_state;
} WplDecoder;

/* Ends with NULL. */
extern const WplDecoder *const wpl_decoders[];

/* A definition, 8-aligned and followed by a NUL, or NULL. It lasts as long as the conversion. O(1). */
const void *wpl_image_definition(WplImage *image, uint32_t id, size_t *size);
/* The same as text, "" if there is none. It may not be UTF-8, which the writer mends. */
const char *wpl_image_text(WplImage *image, uint32_t id);

/* The session's thread for a tid, made on first use. O(1). */
WplId wpl_image_thread(WplImage *image, uint32_t tid);

/* Nested events of the thread at hand. `stack` keeps unrelated nestings apart: NVTX uses its domains' ids, so
 * others count down from UINT32_MAX. `depth` is the probe's own count, which lets opens and closes pair up
 * though some were never written. Closing also closes what is deeper; a close with no open does nothing. What
 * is still open when its thread or image ends is closed there and marked WPL_LABEL_UNFINISHED. */
void wpl_image_open(WplImage *image, uint32_t stack, uint32_t depth, WplId label, int64_t time);
void wpl_image_close(WplImage *image, uint32_t stack, uint32_t depth, int64_t time, int64_t value);
