#include "code/untimed.h"

#include "base/compare.h"
#include "base/units.h"
#include "code/names.h"

/* All that was launched before a kept stretch lies at its start, so there only the ids tell the order. */
void wpl_untimed_count(WplUntimed *untimed, const WplRecord *work) {
  const WplRecord *first = &untimed->first;
  int order = WPL_COMPARE(work->start, first->start) ?: WPL_COMPARE(work->correlation, first->correlation);
  if (untimed->count++ == 0 || order < 0)
    untimed->first = *work;
}

void wpl_untimed_warn(const WplUntimed *untimed, WplWriter *writer) {
  if (untimed->count == 0)
    return;
  const WplLabel *first = wpl_writer_get(writer, WPL_TABLE_LABELS, untimed->first.label);
  g_autofree char *name = wpl_name_shorten(first->name);
  wpl_writer_warn_n(
      writer,
      "%s piece of GPU work, “%s”, has no times. It is shown at its launch, and the GPU does not "
      "count as idle while it may have run.",
      "%s pieces of GPU work, beginning with “%s”, have no times. They are shown at their "
      "launches, and the GPU does not count as idle while they may have run.",
      untimed->count, wpl_format_count(untimed->count).text, name);
}

gboolean wpl_untimed_is_told_by(const WplWarning *warning) {
  return g_str_has_prefix(warning->message_id, "%s piece of GPU work, “%s”, has no times.");
}
