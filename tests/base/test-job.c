#include "base/job.h"

/* Work waits at the gate until the test lets it through. */
static GAsyncQueue *arrivals, *gate;
static GString *history;

static void work(gpointer data, const WplProgress *progress) {
  wpl_progress_step(progress, "stage", 0.5, NULL);
  g_async_queue_push(arrivals, data);
  g_async_queue_pop(gate);
}

static void done(gpointer owner, gpointer data) {
  g_string_append_printf(history, "done %s, ", (char *)data);
}

static void release(gpointer data) {
  g_string_append_printf(history, "free %s, ", (char *)data);
  g_free(data);
}

static void note_progress(gpointer owner, const char *stage, double fraction) {
  *(double *)owner = fraction;
}

static void finish(int n_works, const char *expected) {
  for (int i = 0; i < n_works; i++)
    g_async_queue_push(gate, gate);
  while (wpl_jobs_are_busy())
    g_main_context_iteration(NULL, TRUE);
  while (g_async_queue_try_pop(arrivals) != NULL)
    continue;
  g_assert_cmpstr(history->str, ==, expected);
  g_string_truncate(history, 0);
}

static void start_three(WplJob *job, const WplJobKind *kind) {
  wpl_job_start(job, kind, NULL, g_strdup("a"));
  g_async_queue_pop(arrivals);
  wpl_job_start(job, kind, NULL, g_strdup("b"));
  wpl_job_start(job, kind, NULL, g_strdup("c"));
}

static void test_newest_wins(void) {
  static const WplJobKind kind = {work, done, release};
  WplJob job = {0};
  start_three(&job, &kind);
  finish(2, "free b, free a, done c, free c, ");
  g_assert_false(wpl_job_is_busy(&job));
}

static void test_keeps_up(void) {
  static const WplJobKind kind = {work, done, release, .keeps_up = TRUE};
  WplJob job = {0};
  start_three(&job, &kind);
  finish(2, "free b, done a, free a, done c, free c, ");
}

static void test_owner_goes(void) {
  static const WplJobKind kind = {work, done, release};
  WplJob *job = g_new0(WplJob, 1);
  start_three(job, &kind);
  wpl_job_cancel(job);
  g_free(job);
  finish(1, "free b, free c, free a, ");
}

static void test_progress(void) {
  static const WplJobKind kind = {work, done, release, note_progress};
  WplJob job = {0};
  double fraction = 0;
  wpl_job_start(&job, &kind, &fraction, g_strdup("a"));
  while (fraction != 0.5)
    g_main_context_iteration(NULL, TRUE);
  finish(1, "done a, free a, ");
}

static void test_delay(void) {
  static const WplJobKind kind = {work, done, release, .delay_ms = 3600 * 1000};
  WplJob job = {0};
  wpl_job_start(&job, &kind, NULL, g_strdup("a"));
  wpl_job_cancel(&job);
  finish(0, "free a, ");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  arrivals = g_async_queue_new();
  gate = g_async_queue_new();
  history = g_string_new(NULL);
  g_test_add_func("/job/newest-wins", test_newest_wins);
  g_test_add_func("/job/keeps-up", test_keeps_up);
  g_test_add_func("/job/owner-goes", test_owner_goes);
  g_test_add_func("/job/progress", test_progress);
  g_test_add_func("/job/delay", test_delay);
  return g_test_run();
}
