/* Long C++ names, made readable. */
#pragma once

#include <glib.h>

/* The name without return type, arguments, template arguments and "(anonymous namespace)::":
 * "void at::native::reduce<512, Op<float>>(Op<float>)" gives "at::native::reduce". Text that is no C++
 * function's name comes back unchanged. O(length). */
char *wpl_name_bare(const char *name);

/* The most telling form of at most `width` characters. It gives up, in this order, the return type and
 * arguments, namespaces, template arguments from the deepest outwards, and then the end. */
char *wpl_name_shortened(const char *name, guint width);
