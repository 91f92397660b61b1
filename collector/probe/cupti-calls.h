/* Which runtime and driver calls are traced. They are chosen by name, as the CUPTI in use gives them, so a
 * newer one's calls need no change here. */
#pragma once

#include "probe/cupti-library.h"

#define WPL_MAX_CALL_ID 2048

typedef enum {
  WPL_CALL_TRACED = 1 << 0, /* without --all-api */
  WPL_CALL_CREATES_CONTEXT = 1 << 1,
  WPL_CALL_STARTS_PROFILER = 1 << 2,
  WPL_CALL_STOPS_PROFILER = 1 << 3,
  WPL_CALL_ALLOCATES_MANAGED = 1 << 4,
  WPL_CALL_REACHES_PEER = 1 << 5,
} WplCallRoles;

typedef struct {
  const char *name; /* NULL if there is no such call */
  WplCallRoles roles;
} WplCall;

void wpl_calls_learn(void);
/* Never NULL. */
const WplCall *wpl_call(CUpti_CallbackDomain domain, CUpti_CallbackId id);
void wpl_calls_enable_callbacks(WplCallRoles roles);
/* Call it while the driver starts, if at all. It makes tracing cheaper. */
void wpl_calls_hold_open(bool hold);
void wpl_calls_trace(bool enable);
