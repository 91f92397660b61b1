#pragma once

#include "session/reader.h"

/* Opens a session, or ends the test with the reason. */
WplSession *wpl_must_open(const char *path);
