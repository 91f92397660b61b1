#include "app/what-if/assumptions.h"

#include "scene/titles.h"

#define FIRST_FACTOR 0.5

struct _WplAssumptions {
  GObject parent_instance;
  GArray *list;
};

G_DEFINE_FINAL_TYPE(WplAssumptions, wpl_assumptions, G_TYPE_OBJECT)

static void assumption_clear(gpointer data) {
  WplAssumption *assumption = data;
  g_free(assumption->title);
  g_free(assumption->finding);
  g_free(assumption->subject);
}

static GArray *list_new(void) {
  GArray *list = g_array_new(FALSE, FALSE, sizeof(WplAssumption));
  g_array_set_clear_func(list, assumption_clear);
  return list;
}

static void emit_list_changed(WplAssumptions *self) {
  g_signal_emit_by_name(self, "list-changed");
  g_signal_emit_by_name(self, "changed");
}

guint wpl_assumptions_count(WplAssumptions *self) {
  return self->list->len;
}

const WplAssumption *wpl_assumptions_get(WplAssumptions *self, guint index) {
  return &g_array_index(self->list, WplAssumption, index);
}

gboolean wpl_can_assume_faster(const WplLabel *label) {
  return wpl_kind_is(label->kind, WPL_KINDS_SCOPES | WPL_KINDS_CALLS | WPL_KINDS_GPU) &&
         (label->flags & WPL_LABEL_UNTIMED) == 0;
}

void wpl_assumptions_add_faster(WplAssumptions *self, const WplLabel *label) {
  for (guint i = 0; i < self->list->len; i++)
    if (wpl_assumptions_get(self, i)->name == label->name &&
        wpl_assumptions_get(self, i)->kind == label->kind)
      return;
  WplAssumption assumption = {wpl_label_caption(label), label->kind, label->name, FIRST_FACTOR};
  g_array_append_val(self->list, assumption);
  emit_list_changed(self);
}

void wpl_assumptions_set_factor(WplAssumptions *self, guint index, double factor) {
  g_array_index(self->list, WplAssumption, index).factor = factor;
  g_signal_emit_by_name(self, "changed");
}

static gboolean is_about(const WplFinding *finding, const char *rule, const char *subject) {
  return g_strcmp0(rule, finding->id) == 0 && g_str_equal(subject, finding->subject);
}

static gboolean has_twin(const WplFindings *findings, const WplFinding *finding) {
  guint n_alike = 0;
  for (guint i = 0; i < wpl_findings_count(findings); i++)
    n_alike += is_about(wpl_findings_get(findings, i), finding->id, finding->subject);
  return n_alike > 1;
}

/* A finding's line, event and title may change from run to run, so they only decide between twins. */
const WplFinding *wpl_assumption_finding(const WplAssumption *assumption, const WplFindings *findings) {
  const WplFinding *best = NULL;
  int best_likeness = assumption->has_twin ? 1 : -1;
  for (guint i = 0; i < wpl_findings_count(findings); i++) {
    const WplFinding *finding = wpl_findings_get(findings, i);
    if (!is_about(finding, assumption->finding, assumption->subject))
      continue;
    int likeness = 2 * (finding->site == assumption->site && finding->event.label == assumption->label) +
                   g_str_equal(finding->title, assumption->title);
    if (likeness > best_likeness) {
      best = finding;
      best_likeness = likeness;
    }
  }
  return best;
}

static guint find_fix(WplAssumptions *self, const WplFindings *findings, const WplFinding *finding) {
  guint index = 0;
  while (index < self->list->len &&
         wpl_assumption_finding(wpl_assumptions_get(self, index), findings) != finding)
    index++;
  return index;
}

gboolean wpl_assumptions_get_fixed(WplAssumptions *self, const WplFindings *findings,
                                   const WplFinding *finding) {
  return find_fix(self, findings, finding) < self->list->len;
}

void wpl_assumptions_set_fixed(WplAssumptions *self, const WplFindings *findings, const WplFinding *finding,
                               gboolean fixed) {
  if (fixed == wpl_assumptions_get_fixed(self, findings, finding))
    return;
  if (!fixed) {
    wpl_assumptions_remove(self, find_fix(self, findings, finding));
    return;
  }
  WplAssumption assumption = {.title = g_strdup(finding->title),
                              .finding = g_strdup(finding->id),
                              .subject = g_strdup(finding->subject),
                              .site = finding->site,
                              .label = finding->event.label,
                              .has_twin = has_twin(findings, finding)};
  g_array_append_val(self->list, assumption);
  emit_list_changed(self);
}

void wpl_assumptions_remove(WplAssumptions *self, guint index) {
  g_array_remove_index(self->list, index);
  emit_list_changed(self);
}

void wpl_assumptions_clear(WplAssumptions *self) {
  g_array_set_size(self->list, 0);
  emit_list_changed(self);
}

GArray *wpl_assumptions_copy(WplAssumptions *self) {
  GArray *copy = list_new();
  for (guint i = 0; i < self->list->len; i++) {
    WplAssumption assumption = *wpl_assumptions_get(self, i);
    assumption.title = g_strdup(assumption.title);
    assumption.finding = g_strdup(assumption.finding);
    assumption.subject = g_strdup(assumption.subject);
    g_array_append_val(copy, assumption);
  }
  return copy;
}

WplAssumptions *wpl_assumptions_new(void) {
  return g_object_new(WPL_TYPE_ASSUMPTIONS, NULL);
}

static void wpl_assumptions_finalize(GObject *object) {
  g_array_unref(WPL_ASSUMPTIONS(object)->list);
  G_OBJECT_CLASS(wpl_assumptions_parent_class)->finalize(object);
}

static void wpl_assumptions_class_init(WplAssumptionsClass *class) {
  G_OBJECT_CLASS(class)->finalize = wpl_assumptions_finalize;
  g_signal_new("list-changed", WPL_TYPE_ASSUMPTIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("changed", WPL_TYPE_ASSUMPTIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void wpl_assumptions_init(WplAssumptions *self) {
  self->list = list_new();
}
