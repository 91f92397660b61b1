/* Tells installed packages from the user's own in a PyTorch trace. PyTorch cuts any folder of `sys.path` off
 * a file's name, the script's as well as site-packages, so "vllm/x.py" and "mine/x.py" look alike.
 * Both ways here correct WPL_SITE_LIBRARY, which the sites got by their names. */
#pragma once

#include "session/writer.h"

/* By who calls whom. The script is the user's. A package is installed if it only ever runs inside a known
 * library with no code of the user's further out, since the user cannot have handed it over then. */
typedef struct WplPackages WplPackages;

WplPackages *wpl_packages_new(WplWriter *writer);
void wpl_packages_free(WplPackages *packages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplPackages, wpl_packages_free)

/* In the order of start, outer frames first. The site must be older than `packages`. O(1). */
void wpl_packages_add_frame(WplPackages *packages, WplId thread, WplRange range, WplId site);
void wpl_packages_judge(WplPackages *packages);

/* By the user's folders, which hold all of their packages and no others. Does nothing if they hold none. */
void wpl_packages_judge_by_sources(WplWriter *writer, const char *const *source_dirs);
