/* Tells the user's own code from that of libraries. */
#pragma once

#include <glib.h>

/* The one test of whether a file of code is not the user's own: the toolchain's, an installed package's,
 * Python's standard library, or what a framework generated into its cache. It looks only at the path. */
gboolean wpl_path_is_library(const char *path);
/* The part of these that compilers inline into any kernel, a library's too: the headers of the system and the
 * toolkit, and the built-in functions of Triton, Numba and CuPy. */
gboolean wpl_path_is_toolchain(const char *path);
/* The same as wpl_path_is_library for an executable or a shared library on this computer. */
gboolean wpl_module_is_library(const char *path);

typedef enum {
  WPL_MODULE_UNKNOWN,
  WPL_MODULE_HOST,    /* not the user's, but it may be what starts their code, as `threading` and `ray` do */
  WPL_MODULE_LIBRARY, /* it runs the user's code only where that has called it */
} WplModuleSort;

/* For a Python file that is named without the folder that it was imported from, as PyTorch's traces do. */
WplModuleSort wpl_module_sort_by_name(const char *path);
static inline gboolean wpl_traced_path_is_library(const char *path) {
  return wpl_path_is_library(path) || wpl_module_sort_by_name(path) != WPL_MODULE_UNKNOWN;
}

/* "torch" for ".../site-packages/torch/nn/modules/linear.py", "queue" for the standard library's queue.py.
 * NULL for a file that is in neither. */
char *wpl_path_python_package(const char *path);
