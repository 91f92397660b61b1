#include "remote/remote.h"

#include "base/draft.h"
#include "base/error.h"
#include "base/paths.h"
#include "record/job.h"
#include "remote/adopt.h"
#include "remote/run.h"

#include <elf.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define STATUS_PERIOD_US (200 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  WplRecordOptions options; /* `directory` is as the session will name it */
  const WplRemoteOptions *remote;
  const WplProgress *progress;
  const char *folder;  /* the program's on this machine; NULL if --directory names one that is only there */
  const char *scratch; /* a private folder on this machine */
  WplHost *host;
  const char *mirror;  /* copies lie under this at their absolute paths, so relative ones hold, ".." too */
  const char *program; /* the name of the one that was copied, or NULL */
  int64_t built_at;
  const char *session; /* its path there */
  WplRecordStatus status;
  int64_t status_at;
} RemoteRecording;

static void pass_on_status(const WplRecordStatus *status, gpointer data) {
  RemoteRecording *self = data;
  self->status = *status;
  self->status.text = NULL;
  if (self->options.on_status != NULL)
    self->options.on_status(status, self->options.user_data);
}

static void tell(RemoteRecording *self, WplRecordStage stage, double fraction) {
  WplRecordStatus status = self->status;
  if (stage == status.stage && g_get_monotonic_time() < self->status_at)
    return;
  self->status_at = g_get_monotonic_time() + STATUS_PERIOD_US;
  status.stage = stage;
  status.percent = fraction >= 0 ? fraction * 100 : -1;
  pass_on_status(&status, self);
  if (stage == WPL_STAGE_FETCHING)
    wpl_progress_step(self->progress, wpl_record_stage_title(stage), fraction, NULL);
}

static gboolean check_inputs(const RemoteRecording *self, GError **error) {
  for (const char *const *input = self->remote->deploy; input != NULL && *input != NULL; input++) {
    g_autofree char *path = g_canonicalize_filename(*input, self->folder);
    if (self->folder == NULL)
      g_set_error(error, WPL_ERROR, WPL_ERROR_USAGE,
                  _("With --deploy, --directory must name a folder on this machine, and “%s” is not one."),
                  self->options.directory);
    else if (**input == '\0' || g_str_equal(path, "/") || !g_file_test(path, G_FILE_TEST_EXISTS))
      g_set_error(error, WPL_ERROR, WPL_ERROR_USAGE,
                  _("Cannot deploy “%s”. Give a file or folder, as seen from “%s”."), *input, self->folder);
    else
      continue;
    return FALSE;
  }
  return TRUE;
}

/* NULL for a program that is to be found there, as the system's own are. */
static char *local_program(const RemoteRecording *self) {
  const char *program = self->options.argv[0];
  if (self->folder == NULL || strchr(program, '/') == NULL || g_str_has_prefix(program, "/usr/bin/") ||
      g_str_has_prefix(program, "/bin/"))
    return NULL;
  g_autofree char *path = g_canonicalize_filename(program, self->folder);
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

/* Or else the shell there would try it as a script, and complain of its syntax. */
static gboolean check_processor(const WplHost *host, const char *program, GError **error) {
  int wanted = g_str_equal(host->processor, "x86_64")    ? EM_X86_64
               : g_str_equal(host->processor, "aarch64") ? EM_AARCH64
                                                         : EM_NONE;
  g_autoptr(GMappedFile) file = program != NULL ? g_mapped_file_new(program, FALSE, NULL) : NULL;
  if (wanted == EM_NONE || file == NULL || g_mapped_file_get_length(file) < sizeof(Elf64_Ehdr))
    return TRUE;
  const Elf64_Ehdr *header = (const void *)g_mapped_file_get_contents(file);
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_machine == wanted)
    return TRUE;
  g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED,
              _("“%s” is not built for the processor of %s, which is %s. Build it for that processor."),
              program, host->ssh->host, host->processor);
  return FALSE;
}

static gboolean copy_into(RemoteRecording *self, const char *path, const char *folder, GError **error) {
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *target = g_build_filename(self->mirror, folder ?: parent, NULL);
  return wpl_host_copy(self->host, path, target, error);
}

static gboolean copy_inputs(RemoteRecording *self, GError **error) {
  for (const char *const *input = self->remote->deploy; input != NULL && *input != NULL; input++) {
    g_autofree char *path = g_canonicalize_filename(*input, self->folder);
    g_autofree char *as_folder = g_build_filename(path, "/", NULL);
    g_autofree char *prefix = g_build_filename(self->folder, "/", NULL);
    gboolean has_no_relative_path = g_path_is_absolute(*input) && !g_str_has_prefix(as_folder, prefix);
    if (!copy_into(self, path, has_no_relative_path ? self->folder : NULL, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean copy_files(RemoteRecording *self, const char *program, GError **error) {
  return wpl_host_begin_copies(self->host, error) &&
         (program == NULL || copy_into(self, program, NULL, error)) && copy_inputs(self, error) &&
         wpl_host_end_copies(self->host, error);
}

static char *enter_folder(const RemoteRecording *self, gboolean has_copies) {
  if (self->folder == NULL)
    return g_strdup("cd");
  g_autofree char *path = g_build_filename(has_copies ? self->mirror : "/", self->folder, NULL);
  g_autofree char *quoted = g_shell_quote(path);
  return has_copies ? g_strdup_printf("mkdir -p %s && cd %s || exit", quoted, quoted)
                    : g_strdup_printf("cd %s 2>/dev/null || cd", quoted);
}

static GStrv record_arguments(const RemoteRecording *self, const char *copied_program) {
  const WplRecordOptions *options = &self->options;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autoptr(GString) output = g_string_new(self->session);
  g_string_replace(output, "%", "%%", 0);
  g_strv_builder_add_many(words, "-o", output->str, NULL);
  g_auto(GStrv) others = NULL;
  if (g_shell_parse_argv(self->remote->options_text, NULL, &others, NULL))
    g_strv_builder_addv(words, (const char **)others);
  if (self->folder == NULL)
    g_strv_builder_add_many(words, "--directory", options->directory, NULL);
  g_autofree char *program = copied_program != NULL && g_path_is_absolute(options->argv[0])
                                 ? g_build_filename(self->mirror, copied_program, NULL)
                                 : g_strdup(options->argv[0]);
  g_strv_builder_add_many(words, "--", program, NULL);
  g_strv_builder_addv(words, (const char **)options->argv + 1);
  return g_strv_builder_end(words);
}

static gboolean deploy_and_run(RemoteRecording *self, int *exit_status, GError **error) {
  tell(self, WPL_STAGE_DEPLOYING, -1);
  g_autofree char *program = local_program(self);
  GStatBuf file;
  if (program != NULL && g_stat(program, &file) == 0) {
    self->program = strrchr(self->options.argv[0], '/') + 1;
    self->built_at = file.st_mtime;
  }
  gboolean has_copies = program != NULL || self->remote->deploy != NULL;
  if (!check_processor(self->host, program, error) || !wpl_host_provide_warpline(self->host, error) ||
      (has_copies && !copy_files(self, program, error)))
    return FALSE;
  g_autofree char *prologue = enter_folder(self, has_copies);
  g_auto(GStrv) arguments = record_arguments(self, program);
  WplRemoteRun run = {prologue,
                      (const char *const *)arguments,
                      self->options.environment,
                      self->options.stop_signal,
                      pass_on_status,
                      self};
  return wpl_remote_run(self->host, &run, exit_status, error);
}

static gboolean fetch(RemoteRecording *self, GOutputStream *file, gboolean *is_public, GError **error) {
  g_autofree char *quoted = g_shell_quote(self->session);
  g_autofree char *text = g_strdup_printf(
      "echo $(wc -c <%s) $(find %s -perm -044 -exec echo public \\;) && cat %s", quoted, quoted, quoted);
  g_auto(WplScript) script = {0};
  if (!wpl_script_start(&script, self->host->ssh, text, error))
    return FALSE;
  g_autofree char *size_text = NULL;
  while ((size_text = wpl_script_take_line(&script)) == NULL && wpl_script_read(&script))
    continue;
  int64_t size = size_text != NULL ? g_ascii_strtoll(size_text, NULL, 10) : 0;
  *is_public = size_text != NULL && g_str_has_suffix(size_text, "public");
  int64_t received = 0;
  do {
    if (!g_output_stream_write_all(file, script.unread->str, script.unread->len, NULL, NULL, error) ||
        !wpl_ssh_may_go_on(self->host->ssh, 0, error))
      return FALSE;
    received += (int64_t)script.unread->len;
    g_string_truncate(script.unread, 0);
    tell(self, WPL_STAGE_FETCHING, (double)received / MAX(size, 1));
  } while (wpl_script_read(&script));
  if (size == 0 || received != size)
    g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED, _("The session could not be fetched from %s."),
                self->remote->host);
  return size > 0 && received == size;
}

static void report_writing(const char *stage, double fraction, gpointer data) {
  RemoteRecording *self = data;
  tell(self, WPL_STAGE_WRITING, fraction);
  wpl_progress_step(self->progress, stage, fraction, NULL);
}

static gboolean bring_back(RemoteRecording *self, WplWriter *writer, GError **error) {
  g_autofree char *path = g_build_filename(self->scratch, "fetched", NULL);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileOutputStream) stream = g_file_create(file, G_FILE_CREATE_PRIVATE, NULL, error);
  if (stream == NULL)
    return FALSE;
  gboolean is_public = FALSE;
  g_autoptr(WplSession) session =
      fetch(self, G_OUTPUT_STREAM(stream), &is_public, error) ? wpl_session_open(path, error) : NULL;
  if (!is_public)
    wpl_draft_restrict_to(wpl_writer_draft(writer), path);
  g_unlink(path);
  WplDeployment deployment = {self->mirror, self->program, self->built_at};
  return session != NULL && wpl_adopt_session(session, &self->options, &deployment, writer,
                                              &(WplProgress){NULL, report_writing, self}, error);
}

static gboolean record_there(RemoteRecording *self, int *exit_status, GError **error) {
  g_autoptr(WplWriter) writer = wpl_writer_new(self->options.output, WPL_WRITER_LENIENT, error);
  if (writer == NULL)
    return FALSE;
  tell(self, WPL_STAGE_CONNECTING, -1);
  g_autoptr(WplHost) host = self->host = wpl_host_open(self->remote->host, error);
  if (host == NULL)
    return FALSE;
  g_autofree char *mirror = g_build_filename(host->folder, WPL_HOST_FILES, NULL);
  g_autofree char *session = g_build_filename(host->folder, "session.warpline", NULL);
  self->mirror = mirror;
  self->session = session;

  g_autoptr(GError) fault = NULL;
  gboolean is_written = deploy_and_run(self, exit_status, &fault);
  host->ssh->outlasts_stop = TRUE;
  /* If the recording is kept there after a failure, the program may still be running and need its files. */
  g_autofree char *results = is_written || !host->is_kept ? wpl_host_remove_copies(host) : NULL;
  if (results != NULL)
    wpl_writer_note(writer, _("The files that the program wrote are in %s:%s."), self->remote->host, results);
  if (is_written && bring_back(self, writer, &fault)) {
    host->is_kept = FALSE;
    return TRUE;
  }
  if (is_written)
    g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED,
                _("%s\nThe session is not lost. It is at %s:%s. Copy it with scp."), fault->message,
                self->remote->host, session);
  else if (host->is_kept)
    g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED,
                _("%s\nWhat was recorded is in %s:%s, as a session or as a spool for “warpline recover”."),
                fault->message, self->remote->host, host->folder);
  else
    g_propagate_error(error, g_steal_pointer(&fault));
  if (results != NULL) {
    g_autofree char *place =
        g_strdup_printf(_("The files that the program wrote are in %s:%s."), self->remote->host, results);
    g_prefix_error(error, "%s\n", place);
  }
  return FALSE;
}

gboolean wpl_record_remote(const WplRecordOptions *options, const WplRemoteOptions *remote, int *exit_status,
                           const WplProgress *progress, GError **error) {
  *exit_status = 0;
  g_autofree char *folder = wpl_path_absolute(options->directory ?: ".");
  RemoteRecording self = {*options, remote, progress,
                          g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder : NULL};
  self.options.directory = self.folder ?: options->directory;
  if (!check_inputs(&self, error) || !wpl_check_output(options->output, (const char *[]){NULL}, error))
    return FALSE;
  /* Nothing is recorded into it, but it holds the session's name meanwhile. */
  g_autoptr(WplJob) job = wpl_job_new(options);
  g_autoptr(WplSpool) spool = wpl_job_create_spool(job, error);
  if (spool == NULL)
    return FALSE;
  self.scratch = spool->path;
  gboolean is_back = record_there(&self, exit_status, error);
  wpl_spool_remove(spool);
  return is_back;
}
