/* What a compiler's command line means for parsing its sources. */
#pragma once

#include <glib.h>

typedef enum {
  WPL_LANGUAGE_OTHER,
  WPL_LANGUAGE_C,
  WPL_LANGUAGE_CXX,
  WPL_LANGUAGE_CUDA,
} WplLanguage;

typedef struct {
  const char *path; /* as it was given */
  WplLanguage language;
} WplInput;

typedef struct {
  GStringChunk *texts;
  const char *compiler;
  gboolean is_nvcc;
  gboolean makes_code; /* FALSE if it only preprocesses, checks or tells what it would do */
  gboolean has_parallel_pragmas;
  GArray *inputs;   /* WplInput */
  GPtrArray *flags; /* those that change how sources read, spelled for Clang */
  const char *standard;
} WplCommandLine;

/* `argv` begins with the compiler, or with ccache or distcc before it. Response files are read. */
WplCommandLine *wpl_command_line_new(const char *const *argv);
void wpl_command_line_free(WplCommandLine *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplCommandLine, wpl_command_line_free)

WplLanguage wpl_language_of_path(const char *path);
