#include "record/spool/reader.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <sys/file.h>

static void test_only_its_writer_keeps_a_file_alive(void) {
  WplSpoolProcess process = {WPL_SPOOL_MAGIC};
  const char *path = wpl_scratch_file("image", &process, sizeof process);
  g_autoptr(WplSpoolFile) first = wpl_spool_file_open(path), second = wpl_spool_file_open(path);
  g_assert_false(first->is_alive);
  g_assert_false(second->is_alive);

  int writer = open(path, O_RDONLY | O_CLOEXEC);
  g_assert_no_errno(flock(writer, LOCK_EX | LOCK_NB));
  g_autoptr(WplSpoolFile) written = wpl_spool_file_open(path);
  g_assert_true(written->is_alive);
  close(writer);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/spool-file/only-its-writer-keeps-it-alive", test_only_its_writer_keeps_a_file_alive);
  return g_test_run();
}
