#pragma once

#include "session/reader.h"

/* A session's warnings, one a line. The string lasts until the program ends. */
const char *wpl_warnings_of(WplSession *session);
