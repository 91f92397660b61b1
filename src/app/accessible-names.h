/* GTK 4.8 tells screen readers the type's name, such as "GtkMenuButton", for widgets that it builds itself
 * and that a template cannot reach. This names them, in every window, after what they show. */
#pragma once

void wpl_accessible_names_install(void);
