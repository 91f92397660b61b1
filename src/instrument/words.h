#pragma once

#include <glib.h>

#define WPL_IS_ONE_OF(text, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, text)
