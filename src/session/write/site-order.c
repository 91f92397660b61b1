#include "session/write/site-order.h"

#include "session/schema.h"

#define ON_PATH UINT32_MAX

/* Returns each site's new id, by its old one. */
static WplId *number_sites(const WplSite *sites, WplId count) {
  WplId *numbers = g_new0(WplId, count + 1);
  g_autofree WplId *path = g_new(WplId, count + 1);
  WplId n_numbered = 0;
  for (WplId first = 1; first <= count; first++) {
    size_t length = 0;
    if (numbers[first] == 0)
      path[length++] = first;
    while (length > 0) {
      const WplSite *site = &sites[path[length - 1]];
      numbers[path[length - 1]] = ON_PATH;
      if (site->caller != 0 && numbers[site->caller] == 0)
        path[length++] = site->caller;
      else if (site->origin != 0 && numbers[site->origin] == 0)
        path[length++] = site->origin;
      else
        numbers[path[--length]] = ++n_numbered;
    }
  }
  return numbers;
}

static void renumber_references(WplRows *rows, WplTable table, const WplId *numbers) {
  const WplSchema *schema = wpl_schema(table);
  for (const WplColumn *column = schema->columns; column < schema->columns + schema->n_columns; column++) {
    if (column->type != WPL_COLUMN_ID || column->bound != WPL_TABLE_SITES)
      continue;
    for (WplId id = 1; id <= wpl_rows_count(rows, table); id++) {
      WplId site = WPL_CELL(WplId, wpl_rows_get(rows, table, id), column);
      if (numbers[site] == site)
        continue;
      g_autofree void *row = g_memdup2(wpl_rows_get(rows, table, id), schema->row_size);
      WPL_CELL(WplId, row, column) = numbers[site];
      wpl_rows_set(rows, table, id, row);
    }
  }
}

void wpl_order_sites(WplRows *rows) {
  WplId count = wpl_rows_count(rows, WPL_TABLE_SITES);
  g_autofree WplSite *sites = g_new0(WplSite, count + 1);
  for (WplId id = 1; id <= count; id++)
    sites[id] = *(const WplSite *)wpl_rows_get(rows, WPL_TABLE_SITES, id);
  g_autofree WplId *numbers = number_sites(sites, count);
  for (WplId id = 1; id <= count; id++) {
    WplSite *site = &sites[id];
    site->caller = numbers[site->caller] < numbers[id] ? numbers[site->caller] : 0;
    site->origin = numbers[site->origin] < numbers[id] ? numbers[site->origin] : 0;
    wpl_rows_set(rows, WPL_TABLE_SITES, numbers[id], site);
  }
  for (WplTable table = WPL_TABLE_SITES + 1; table < WPL_N_TABLES; table++)
    renumber_references(rows, table, numbers);
}
