#include "app/what-if/prediction.h"

#include "analysis/graph/predicted-timeline.h"
#include "analysis/totals.h"
#include "base/temporary-folder.h"

/* FALSE if it changes nothing. */
static gboolean add_to_edit(WplEdit *edit, const WplFindings *findings, const WplAssumption *assumption,
                            WplPrediction *prediction) {
  WplGraph *graph = wpl_findings_graph(findings);
  g_autoptr(WplEdit) own = wpl_edit_new();
  if (assumption->name != NULL) {
    g_autoptr(WplLabelSet) labels =
        wpl_labels_named(wpl_graph_session(graph), assumption->kind, assumption->name);
    wpl_edit_scale(own, graph, labels, assumption->factor);
  }
  const WplFinding *finding = wpl_assumption_finding(assumption, findings);
  if (finding != NULL && finding->edit != NULL) {
    wpl_edit_add(own, finding->edit);
    prediction->is_best_case |= finding->least_saving < finding->saving;
  }
  wpl_edit_add(edit, own);
  guint n_changes;
  wpl_edit_changes(own, &n_changes);
  return n_changes > 0;
}

static WplSession *write_session(const WplReplay *replay, const WplProgress *progress, GError **error) {
  g_autoptr(WplTemporaryFolder) folder = wpl_temporary_folder_new(error);
  if (folder == NULL)
    return NULL;
  g_autofree char *path = g_build_filename(folder, "predicted.warpline", NULL);
  WplWriter *writer = wpl_writer_new(path, WPL_WRITER_LENIENT, error);
  WplSession *session = NULL;
  if (writer != NULL) {
    wpl_replay_write(replay, writer);
    if (wpl_writer_finish(writer, progress, error))
      session = wpl_session_open(path, error);
    wpl_writer_free(writer);
  }
  return session;
}

/* Where the CPU runs ahead, a run's period begins only when the run before it completes. That one is not
 * drawn, so the predicted period is counted back from its end. */
static WplRange period_of(WplSession *predicted, const WplFocus *recorded, int64_t duration) {
  int64_t end = MAX(1, wpl_session_info(predicted)->duration);
  gboolean runs_ahead = recorded->counted.start < recorded->range.start;
  return (WplRange){runs_ahead ? CLAMP(end - duration, 0, end - 1) : 0, end};
}

WplPrediction wpl_predict(const WplFindings *findings, const GArray *assumptions,
                          const WplProgress *progress) {
  WplGraph *graph = wpl_findings_graph(findings);
  const WplFocus *focus = wpl_graph_focus(graph);
  WplPrediction prediction = {wpl_graph_duration(graph), wpl_predict_duration(graph, NULL)};
  g_autoptr(WplEdit) edit = wpl_edit_new();
  for (guint i = 0; i < assumptions->len; i++)
    prediction.n_absent +=
        !add_to_edit(edit, findings, &g_array_index(assumptions, WplAssumption, i), &prediction);
  g_autoptr(WplReplay) replay = wpl_replay_new(graph, edit, WPL_REPLAY_UNTRACED);
  prediction.after = wpl_replay_duration(replay);

  g_autoptr(WplSession) session = write_session(replay, progress, &prediction.error);
  if (session != NULL)
    prediction.model =
        wpl_model_new_for_runs(wpl_runs_new_for_range(session, period_of(session, focus, prediction.after)));
  return prediction;
}

void wpl_prediction_clear(WplPrediction *prediction) {
  g_clear_object(&prediction->model);
  g_clear_error(&prediction->error);
}
