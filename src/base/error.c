#include "base/error.h"

G_DEFINE_QUARK(wpl_error, wpl_error)
