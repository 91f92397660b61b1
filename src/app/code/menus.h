/* The Code pane's menus, whose items activate code.show-site and code.show-source. */
#pragma once

#include "session/reader.h"

#include <gio/gio.h>

GMenuModel *wpl_code_menu_of_sources(WplSession *session);           /* NULL unless there are several */
GMenuModel *wpl_code_menu_of_stack(WplSession *session, WplId site); /* NULL unless it has callers */
