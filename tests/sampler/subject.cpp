/* An unmarked program for the sampler. Its argument chooses what it does; it fails if it notices anything. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(1)))

static volatile double sink;

static double cpu_ms() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

namespace work {

APART void recur(int count) {
  double value = sink;
  for (int i = 0; i < count; i++) /* RECURRENCE */
    value = value * 0.999 + 1;
  sink = value;
}

/* By CPU time, so that a loaded machine gives as many samples. */
APART void burn(double ms) {
  for (double end = cpu_ms() + ms; cpu_ms() < end;)
    recur(20000);
}

} // namespace work

APART static void nap(int ms) {
  volatile char locals[600] = {1};
  CHECK(usleep(ms * 1000 * locals[0]) == 0); /* NAP */
}

APART static void steps() {
  for (int step = 0; step < 20; step++) { /* STEPS */
    work::burn(15);
    nap(10);
  }
}

static int channel[2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

APART static void *read_pipe(void *) {
  char byte;
  CHECK(read(channel[0], &byte, 1) == 1);
  return nullptr;
}

APART static void *take_lock(void *) {
  CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
  return nullptr;
}

APART static void *late_worker(void *) {
  nap(600);
  work::burn(300);
  return nullptr;
}

static pthread_t start(void *(*routine)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, nullptr, routine, nullptr) == 0);
  return thread;
}

APART static void threads() {
  CHECK(pipe(channel) == 0 && pthread_mutex_lock(&mutex) == 0);
  for (int i = 0; i < 200; i++)
    pthread_detach(start(take_lock));
  pthread_t reader = start(read_pipe);
  pthread_join(start(late_worker), nullptr);
  CHECK(write(channel[1], "", 1) == 1 && pthread_join(reader, nullptr) == 0);
}

APART static void in_child() {
  work::burn(200);
  sink = 0;
}

APART static void after_exec() {
  work::burn(200);
  sink = 1;
}

static void processes(char *program) {
  pid_t child = fork();
  if (child == 0) {
    in_child();
    execl(program, program, "after-exec", nullptr);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static char block[1 << 20];

static void *receive(void *) {
  static char into[sizeof block];
  for (ssize_t size; (size = recv(channel[0], into, sizeof into, MSG_WAITALL)) != 0;)
    CHECK(size == sizeof into);
  return nullptr;
}

/* Any signal, even one that is restarted, would make these calls fail or fall short. */
APART static void system_calls() {
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, channel) == 0);
  pthread_t receiver = start(receive);
  int events = epoll_create(1);
  FILE *zero = fopen("/dev/zero", "r");
  for (int round = 0; cpu_ms() < 700; round++) {
    work::recur(30000);
    epoll_event event;
    CHECK(round % 4 != 0 || usleep(1) == 0);
    CHECK(round % 32 != 0 || epoll_wait(events, &event, 1, 1) == 0);
    CHECK(round % 32 != 0 || write(channel[1], block, sizeof block) == sizeof block);
    CHECK(read(fileno(zero), block, sizeof block) == sizeof block);
  }
  close(channel[1]);
  pthread_join(receiver, nullptr);
}

static volatile sig_atomic_t received[NSIG];

static void *wait_for_ever(void *) {
  for (;;)
    pause();
}

APART static void with_handlers() {
  for (int number = 1; number < NSIG; number++)
    signal(number, [](int got) { received[got] = received[got] + 1; });
  work::burn(150);
  for (int number = 1; number < NSIG; number++)
    CHECK(received[number] == 0);
  itimerval once = {{0, 0}, {0, 1000}};
  setitimer(ITIMER_PROF, &once, nullptr);
  work::burn(50);
  CHECK(received[SIGPROF] == 1);
  /* libc does these two with signals of its own. */
  pthread_t other = start(wait_for_ever);
  CHECK(setuid(getuid()) == 0 && pthread_cancel(other) == 0 && pthread_join(other, nullptr) == 0);
}

APART static void with_all_blocked() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  work::burn(150);
  timespec none = {0, 0};
  CHECK(sigtimedwait(&all, nullptr, &none) < 0 && errno == EAGAIN);
}

/* The recorder stands still through most of the work, and wakes when this thread is blocked. */
APART static void unwatched() {
  pid_t recorder = getppid();
  work::burn(100);
  CHECK(pipe(channel) == 0 && kill(recorder, SIGSTOP) == 0);
  work::burn(600);
  if (fork() == 0) {
    nap(20);
    kill(recorder, SIGCONT);
    nap(100);
    _exit(write(channel[1], "", 1) != 1);
  }
  read_pipe(nullptr);
}

extern "C" void from_python() {
  steps();
  sink = 2;
}

int main(int argc, char **argv) {
  const char *mode = argc > 1 ? argv[1] : "";
  if (strcmp(mode, "steps") == 0)
    steps();
  if (strcmp(mode, "threads") == 0)
    threads();
  if (strcmp(mode, "processes") == 0)
    processes(argv[0]);
  if (strcmp(mode, "after-exec") == 0)
    after_exec();
  if (strcmp(mode, "system-calls") == 0)
    system_calls();
  if (strcmp(mode, "signals") == 0) {
    with_handlers();
    with_all_blocked();
  }
  if (strcmp(mode, "unwatched") == 0)
    unwatched();
  if (strcmp(mode, "until-told") == 0)
    while (access(argv[2], F_OK) != 0)
      work::burn(5);
  return 0;
}
