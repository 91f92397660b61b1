#include "session/event.h"

#include <glib/gi18n.h>

static const struct {
  const char *key, *title;
} kinds[WPL_N_KINDS] = {
    [WPL_KIND_FUNCTION] = {"function", N_("Function")},
    [WPL_KIND_RANGE] = {"range", N_("NVTX range")},
    [WPL_KIND_MARK] = {"mark", N_("Mark")},
    [WPL_KIND_OPERATOR] = {"operator", N_("Operator")},
    [WPL_KIND_PYTHON] = {"python", N_("Python")},
    [WPL_KIND_LOOP] = {"loop", N_("Loop")},
    [WPL_KIND_CALL_LAUNCH] = {"call_launch", N_("Launch")},
    [WPL_KIND_CALL_COPY] = {"call_copy", N_("Copy call")},
    [WPL_KIND_CALL_ALLOCATION] = {"call_allocation", N_("Allocation")},
    [WPL_KIND_CALL_WAIT] = {"call_wait", N_("Waiting")},
    [WPL_KIND_CALL_OTHER] = {"call_other", N_("Other call")},
    [WPL_KIND_STARTUP] = {"startup", N_("Start-up")},
    [WPL_KIND_PROFILER] = {"profiler", N_("Profiler")},
    [WPL_KIND_KERNEL] = {"kernel", N_("Kernel")},
    [WPL_KIND_COPY] = {"copy", N_("Copy")},
    [WPL_KIND_MEMSET] = {"memset", N_("Memset")},
    [WPL_KIND_GRAPH] = {"graph", N_("Graph")},
};

const char *wpl_kind_key(WplKind kind) {
  return kinds[kind].key;
}

const char *wpl_kind_title(WplKind kind) {
  return _(kinds[kind].title);
}
