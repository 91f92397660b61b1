#pragma once

#include "session/write/rows.h"

/* Renumbers the sites so that each one's caller and origin have lower ids, and cuts any circle. A reader can
 * then tell from each row alone that following them ends. */
void wpl_order_sites(WplRows *rows);
