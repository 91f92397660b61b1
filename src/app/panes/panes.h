/* The panes around the timeline. Each observes its model, and computes on a worker. */
#pragma once

#include "app/model.h"

#include <adwaita.h>

#define WPL_TYPE_SUMMARY_PANE (wpl_summary_pane_get_type())
G_DECLARE_FINAL_TYPE(WplSummaryPane, wpl_summary_pane, WPL, SUMMARY_PANE, GtkBox)
GtkWidget *wpl_summary_pane_new(WplModel *model);

#define WPL_TYPE_STATISTICS_PANE (wpl_statistics_pane_get_type())
G_DECLARE_FINAL_TYPE(WplStatisticsPane, wpl_statistics_pane, WPL, STATISTICS_PANE, GtkBox)
GtkWidget *wpl_statistics_pane_new(WplModel *model);

#define WPL_TYPE_DIAGNOSTICS_PANE (wpl_diagnostics_pane_get_type())
G_DECLARE_FINAL_TYPE(WplDiagnosticsPane, wpl_diagnostics_pane, WPL, DIAGNOSTICS_PANE, AdwBin)
GtkWidget *wpl_diagnostics_pane_new(WplModel *model);

#define WPL_TYPE_KERNELS_PANE (wpl_kernels_pane_get_type())
G_DECLARE_FINAL_TYPE(WplKernelsPane, wpl_kernels_pane, WPL, KERNELS_PANE, AdwBin)
GtkWidget *wpl_kernels_pane_new(WplModel *model);

#define WPL_TYPE_CALL_TREE_PANE (wpl_call_tree_pane_get_type())
G_DECLARE_FINAL_TYPE(WplCallTreePane, wpl_call_tree_pane, WPL, CALL_TREE_PANE, AdwBin)
GtkWidget *wpl_call_tree_pane_new(WplModel *model);

#define WPL_TYPE_EVENTS_PANE (wpl_events_pane_get_type())
G_DECLARE_FINAL_TYPE(WplEventsPane, wpl_events_pane, WPL, EVENTS_PANE, AdwBin)
GtkWidget *wpl_events_pane_new(WplModel *model);

/* Tables wait this long for a drag or zoom to end. */
#define WPL_TABLE_DELAY_MS 80
