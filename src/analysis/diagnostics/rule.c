#include "analysis/diagnostics/rule.h"

#include "analysis/summary.h"
#include "code/names.h"

WplFinding *wpl_finding_add(WplDiagnosis *diagnosis, const char *subject, int64_t saving,
                            const WplEvent *event) {
  WplFinding *finding = g_new(WplFinding, 1);
  /* Threads and devices that work at once may each have claimed the same time. */
  int64_t capped = saving == WPL_NO_ESTIMATE ? saving : CLAMP(saving, 0, diagnosis->basis);
  *finding = (WplFinding){.id = diagnosis->rule->id,
                          .title = _(diagnosis->rule->title),
                          .subject = g_strdup(subject),
                          .saving = capped,
                          .minor = capped != WPL_NO_ESTIMATE &&
                                   wpl_share(capped, diagnosis->basis) < WPL_MINOR_SHARE,
                          .event = *event,
                          .labels = g_array_new(FALSE, FALSE, sizeof(WplId))};
  g_ptr_array_add(diagnosis->findings, finding);
  wpl_finding_flag(diagnosis, finding, event->label, (WplRange){event->start, event->start + 1});
  return finding;
}

void wpl_finding_flag(WplDiagnosis *diagnosis, WplFinding *finding, WplId label, WplRange starts) {
  if (label == 0 || starts.end <= starts.start)
    return;
  g_array_append_vals(diagnosis->flags, &(WplFlag){label, starts, finding}, 1);
  g_array_append_val(finding->labels, label);
  wpl_range_include(&finding->range, starts.start);
  wpl_range_include(&finding->range, starts.end - 1);
}

G_GNUC_PRINTF(2, 0) static void add_sentence(char **text, const char *format, va_list arguments) {
  g_autofree char *before = *text;
  g_autofree char *sentence = g_strdup_vprintf(format, arguments);
  *text = before != NULL ? g_strconcat(before, " ", sentence, NULL) : g_steal_pointer(&sentence);
}

void wpl_finding_explain(WplFinding *finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_sentence(&finding->details, format, arguments);
  va_end(arguments);
}

void wpl_finding_suggest(WplFinding *finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_sentence(&finding->suggestion, format, arguments);
  va_end(arguments);
}

const WplLabel *wpl_label(const WplDiagnosis *diagnosis, WplId label) {
  return wpl_session_label(diagnosis->session, label);
}

char *wpl_label_short_name(const WplDiagnosis *diagnosis, WplId label) {
  return wpl_name_shorten(wpl_label(diagnosis, label)->name);
}

WplQuantity wpl_format_share(const WplDiagnosis *diagnosis, int64_t time) {
  return wpl_format_percent(MIN(wpl_share(time, diagnosis->basis), 1));
}
