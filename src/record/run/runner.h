/* Runs a job's program under the probe, into a spool. It passes each signal on once, adopts the program's
 * orphans and reaps every child of the main thread, on which it must run. It reads no record and writes no
 * session. */
#pragma once

#include "record/job.h"
#include "record/run/signals.h"

typedef struct WplRunner WplRunner;

/* Asks for a session of what has happened until `time`, which is in the spool by then. */
typedef void (*WplInterimFunc)(int64_t time, gpointer user_data);

/* Refers to all of its arguments. */
WplRunner *wpl_runner_new(WplJob *job, WplSpool *spool, WplSignalWatch *watch);
void wpl_runner_free(WplRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplRunner, wpl_runner_free)

/* Needed with --keep-last. */
void wpl_runner_set_interim_func(WplRunner *runner, WplInterimFunc save_interim, gpointer user_data);

/* Has the program load a library first, for which wpl_can_preload holds. */
void wpl_runner_preload(WplRunner *runner, const char *library);

/* Returns when the recording is over and the spool closed. After --duration the program is then still
 * running. Fails only if it cannot be started, or the spool cannot be kept small. */
gboolean wpl_runner_record(WplRunner *runner, GError **error);
/* Deals with the signals that have come. Call it often between wpl_runner_record and wpl_runner_wait. */
void wpl_runner_poll(WplRunner *runner);
/* Returns when the program has ended. */
void wpl_runner_wait(WplRunner *runner);

/* Sends the job's `on_status` the spool's counts with this stage, unless it did so a moment ago. `text` may
 * be NULL and `fraction` negative. */
void wpl_runner_report(WplRunner *runner, WplRecordStage stage, const char *text, double fraction);

/* The program's, 128 + its signal, or 127 or 126 if it could not be started. */
int wpl_runner_exit_status(const WplRunner *runner);
