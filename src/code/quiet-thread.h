#pragma once

#include <glib.h>
#include <signal.h>

/* A thread that leaves signals to the others, but for its own faults on mapped files. NULL if it cannot be
 * made. */
static inline GThread *wpl_quiet_thread_new(const char *name, GThreadFunc run, gpointer data,
                                            GError **error) {
  sigset_t all, former;
  sigfillset(&all);
  sigdelset(&all, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  GThread *thread = g_thread_try_new(name, run, data, error);
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  return thread;
}
