/* Tests that need a GPU. They run from the build folder or from a bundle, and skip, saying why, where they
 * cannot. */
#pragma once

#include <glib.h>

void wpl_gpu_test_init(int *argc, char ***argv);
void wpl_gpu_test_add(const char *path, GTestFunc test);
/* For a test that also needs this Python module. */
void wpl_gpu_test_add_python(const char *path, const char *module, GTestFunc test);
