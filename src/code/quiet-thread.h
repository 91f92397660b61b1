#pragma once

#include <glib.h>
#include <signal.h>

/* A thread that leaves every signal to the others. NULL if it cannot be made. */
static inline GThread *wpl_quiet_thread_new(const char *name, GThreadFunc run, gpointer data) {
  sigset_t all, former;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  GThread *thread = g_thread_try_new(name, run, data, NULL);
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  return thread;
}
