#include "app/widgets/progress-bar.h"

void wpl_progress_bar_show(GtkProgressBar *bar, const char *stage, double fraction) {
  gtk_progress_bar_set_text(bar, stage);
  if (fraction < 0)
    gtk_progress_bar_pulse(bar);
  else
    gtk_progress_bar_set_fraction(bar, MIN(fraction, 1));
}

void wpl_progress_bar_rest(GtkProgressBar *bar) {
  wpl_progress_bar_show(bar, "", 0);
}
