/* Plays a long CUDA job for --keep-last. It paces itself by the recorder, so no test depends on timing. */
#include "collector/fake-cupti.h"
#include "collector/subject.h"
#include "spool/format.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glib.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <warpline.h>

#define N_ROUNDS 110
#define RANGES_IN_A_ROUND 40000

static const WplSpoolControl *control;

/* Returns once all that has happened so far lies before the kept stretch, and has been trimmed. */
static void outlast_stretch(void) {
  for (int64_t time = wpl_spool_now(), trims = 0; trims < 2; trims++, time = control->kept_since)
    while (control->kept_since <= time)
      usleep(1000);
}

static void ranges(const char *name, int count) {
  for (int i = 0; i < count; i++) {
    nvtxRangePushA(name);
    nvtxRangePop();
  }
}

static void print_spool_size(void) {
  g_spawn_command_line_sync("sh -c 'cat \"$WARPLINE_SPOOL\"/*.events* | wc -c'", NULL, NULL, NULL, NULL);
}

static gpointer end_range(gpointer id) {
  nvtxRangeEnd(GPOINTER_TO_SIZE(id));
  return NULL;
}

static void begin_job(void) {
  nvtxNameOsThreadA(gettid(), "trainer");
  nvtxRangePushA("job");
  nvtxRangeStartA("open");
  g_thread_join(g_thread_new(NULL, end_range, GSIZE_TO_POINTER(nvtxRangeStartA("old"))));
  ranges("old", RANGES_IN_A_ROUND);
}

/* Every round outlasts the stretch, and every tenth has a child. */
static void soak(const char *argument) {
  begin_job();
  for (int i = 0; i < N_ROUNDS; i++) {
    pid_t child = i % 10 == 0 ? fork() : -1;
    ranges("old", RANGES_IN_A_ROUND);
    if (child == 0)
      _exit(0);
    wait(NULL);
    outlast_stretch();
  }
  print_spool_size();
}

/* Runs at full speed for that many seconds. */
static void flood(const char *seconds) {
  int64_t end = wpl_spool_now() + strtol(seconds, NULL, 10) * 1000000000;
  begin_job();
  for (int64_t i = 0; wpl_spool_now() < end; i++) {
    char name[32];
    g_snprintf(name, sizeof name, "request %" G_GINT64_FORMAT, i);
    warpline_run_begin("step");
    ranges(name, 1);
    ranges("layer", 20);
    warpline_run_end();
  }
}

/* The new ranges fill chunks that lie in the file in another order than they were written in. */
static void ends(const char *how) {
  fake_cupti_start_driver();
  begin_job();
  warpline_run_begin("cut");
  fake_cupti_replay(NULL);
  ranges("old", RANGES_IN_A_ROUND);
  outlast_stretch();
  warpline_run_end();
  warpline_run_begin("whole");
  nvtxRangePushA("around");
  ranges("new", 3 * RANGES_IN_A_ROUND);
  nvtxRangePop();
  warpline_run_end();
  fake_cupti_wait_for_flush();
  end_by(how);
}

/* Writing its core takes longer than a short stretch. */
static void dumps_core(const char *argument) {
  size_t size = (size_t)512 << 20;
  memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
  ranges("last", 10);
  raise(SIGSEGV);
}

static void linger(void) {
  usleep(1000000);
}

/* As the CUDA runtime ends its context, after the probe has stopped tracing. */
static void exits_slowly(const char *argument) {
  atexit(linger);
  fake_cupti_start_driver();
  ranges("last", 10);
}

/* Asks for a session, and waits until `path` is there. */
static void interim(const char *path) {
  begin_job();
  outlast_stretch();
  ranges("before", 10);
  kill(getppid(), SIGUSR1);
  wait_for_file(path);
  ranges("after", 10);
}

static void wait_for_ever(void) {
  ranges("old", RANGES_IN_A_ROUND);
  outlast_stretch();
  syscall(SYS_kill, getpid(), SIGKILL);
}

/* The second kernel hangs for longer than the stretch. */
static void hang(const char *argument) {
  fake_cupti_start_driver();
  fake_cupti_hang_at(3);
  fake_cupti_replay(NULL);
  fake_cupti_wait_for_flush();
  fake_cupti_make_call(&(FakeCall){"cudaDeviceSynchronize", .meanwhile = wait_for_ever});
}

/* Once the probe has remembered all the names that it will, it defines each anew. */
static void names(const char *argument) {
  char name[1000];
  for (int i = 0; i < 12000; i++) {
    g_snprintf(name, sizeof name, "%900d", i);
    ranges(name, 1);
    if (i == 10000)
      nvtxRangePushA("late name");
  }
  ranges("old", RANGES_IN_A_ROUND);
  outlast_stretch();
  nvtxRangePop();
}

/* The child uses a name that only its parent, which is long dead by then, has defined. */
static void orphan(const char *argument) {
  int child_lives[2];
  if (pipe(child_lives) != 0)
    return;
  if (fork() == 0) {
    ranges("inherited", 1);
    if (fork() == 0) {
      outlast_stretch();
      outlast_stretch();
      ranges("inherited", 5);
    }
    _exit(0);
  }
  close(child_lives[1]);
  G_GNUC_UNUSED ssize_t got = read(child_lives[0], child_lives, 1);
}

int main(int argc, char **argv) {
  const Scene scenes[] = {SCENE(soak),  SCENE(flood),  SCENE(ends),       SCENE(interim),     SCENE(hang),
                          SCENE(names), SCENE(orphan), SCENE(dumps_core), SCENE(exits_slowly)};
  g_autofree char *path = g_build_filename(g_getenv(WPL_SPOOL_VARIABLE), WPL_SPOOL_CONTROL_FILE, NULL);
  control = mmap(NULL, sizeof *control, PROT_READ, MAP_SHARED, open(path, O_RDONLY | O_CLOEXEC), 0);
  if (g_getenv("CAPTURE") != NULL)
    fake_cupti_load(g_getenv("CAPTURE"));
  return play_scene(scenes, argv);
}
