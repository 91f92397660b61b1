#include "base/error.h"
#include "base/paths.h"
#include "cli/command.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

extern const WplCommand wpl_command_cc;

static int run(int argc, char **argv, GError **error) {
  /* All options after the compiler's name are the compiler's. */
  if (argc < 2 || argv[1][0] == '-') {
    g_autoptr(GOptionContext) options =
        wpl_command_options(&wpl_command_cc, (GOptionEntry[]){G_OPTION_ENTRY_NULL});
    if (!wpl_command_parse(options, &argc, &argv, 1, G_MAXINT, error))
      return 0;
  } else {
    argv++;
  }
  g_autofree char *compiler = g_find_program_in_path(argv[0]);
  if (compiler == NULL) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND,
                _("The compiler “%s” was not found. Install it, or give its whole path."), argv[0]);
    return 127;
  }

  g_autofree char *program = wpl_path_of_private("warpline-cc");
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, program, "compile", NULL);
  g_strv_builder_addv(builder, (const char **)argv);
  g_auto(GStrv) command = g_strv_builder_end(builder);
  execv(program, command);

  wpl_command_say(
      _("Compiling without instrumentation, because %s cannot be started: %s. Build Warpline with "
        "libclang 19 (libclang-19-dev)."),
      program, g_strerror(errno));
  execv(compiler, argv);
  g_set_error(error, WPL_ERROR, WPL_ERROR_FAILED, _("Cannot start %s: %s."), compiler, g_strerror(errno));
  return 126;
}

const WplCommand wpl_command_cc = {
    "cc",
    "COMPILER [ARGUMENT…]",
    N_("Compile with functions and loops instrumented (nvcc, gcc, g++, clang)"),
    run,
};
