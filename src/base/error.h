#pragma once

#include <glib.h>

/* Messages in this domain are for users: they name the cause and, where there is one, the remedy. */
#define WPL_ERROR (wpl_error_quark())

typedef enum {
  WPL_ERROR_FAILED,
  WPL_ERROR_USAGE,          /* the command line is wrong; exit status 2 */
  WPL_ERROR_UNKNOWN_FORMAT, /* the file is of no kind that Warpline reads */
  WPL_ERROR_DAMAGED,
  WPL_ERROR_NEWER_FORMAT,
  WPL_ERROR_LIMIT, /* input past a documented limit */
  WPL_ERROR_NOT_FOUND,
} WplError;

GQuark wpl_error_quark(void);
