#pragma once

/* For comparison functions: -1, 0 or 1, for numbers of any type. Each argument is evaluated twice. */
#define WPL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
