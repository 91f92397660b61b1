#include "record/run/program.h"

#include "base/error.h"
#include "base/shortage.h"
#include "record/sampler/task.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  gboolean in_chdir;
  int error;
} Failure;

/* Between fork and exec. GLib's spawning would reset signals that nohup or a shell had set to be ignored. */
G_NORETURN static void become_program(const WplProgram *program, const WplSignalWatch *watch,
                                      const sigset_t *mask, int socket) {
  wpl_signal_watch_prepare_exec(watch);
  char go;
  G_GNUC_UNUSED ssize_t size = read(socket, &go, sizeof go);
  sigprocmask(SIG_SETMASK, mask, NULL);
  int null = program->quiet ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
  for (int fd = 0; null >= 0 && fd <= STDERR_FILENO; fd++)
    dup2(null, fd);
  Failure failure = {.in_chdir = program->directory != NULL && chdir(program->directory) != 0};
  environ = program->environment;
  if (!failure.in_chdir)
    execvp(program->argv[0], (char *const *)program->argv);
  failure.error = errno;
  size = write(socket, &failure, sizeof failure);
  _exit(127);
}

static void explain_failure(Failure failure, const char *program, const char *directory, GError **error) {
  if (wpl_set_shortage_error(failure.error, error))
    return;
  if (failure.in_chdir)
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                _("Cannot run in the folder “%s”: %s. Check its path."), directory,
                g_strerror(failure.error));
  else if (failure.error == ENOENT && strchr(program, '/') == NULL &&
           g_file_test(program, G_FILE_TEST_EXISTS))
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                _("The program “%s” is not on the PATH. For the file in this folder, write “./%s”."), program,
                program);
  else if (failure.error == ENOENT)
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                _("Cannot find the program “%s”, or its interpreter. Check its path, and that it is built."),
                program);
  else
    g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED,
                _("Cannot start “%s”: %s. Check that it is a program and that you may run it."), program,
                g_strerror(failure.error));
}

/* The program is held back until the witness is there, so that neither sees a signal that the other misses.
 */
pid_t wpl_program_start(const WplProgram *program, const WplSignalWatch *watch, WplWitness **witness,
                        int *exit_status, GError **error) {
  int ends[2] = {-1, -1};
  sigset_t all, former;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  if (pid == 0) {
    close(ends[0]);
    become_program(program, watch, &former, ends[1]);
  }
  Failure failure = {.error = errno};
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  close(ends[1]);
  *witness = wpl_witness_new(program->argv);
  shutdown(ends[0], SHUT_WR);
  gboolean failed = pid < 0 || TEMP_FAILURE_RETRY(read(ends[0], &failure, sizeof failure)) > 0;
  close(ends[0]);
  if (!failed)
    return pid;
  g_clear_pointer(witness, wpl_witness_free);
  if (pid > 0)
    waitpid(pid, NULL, 0);
  *exit_status = failure.error == ENOENT ? 127 : 126;
  explain_failure(failure, program->argv[0], program->directory, error);
  return -1;
}

int wpl_exit_status_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

GArray *wpl_list_descendants(void) {
  GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
  for (const char *name; processes != NULL && (name = g_dir_read_name(processes)) != NULL;) {
    pid_t pid = g_ascii_strtoll(name, NULL, 10);
    pid_t ancestor = pid > 0 ? wpl_parent_of(pid) : 0;
    while (ancestor > 1 && ancestor != getpid())
      ancestor = wpl_parent_of(ancestor);
    if (ancestor == getpid())
      g_array_append_val(pids, pid);
  }
  return pids;
}

void wpl_signal_descendants(int number, pid_t spared_group) {
  g_autoptr(GArray) pids = wpl_list_descendants();
  for (guint i = 0; i < pids->len; i++)
    if (getpgid(g_array_index(pids, pid_t, i)) != spared_group)
      kill(g_array_index(pids, pid_t, i), number);
}
