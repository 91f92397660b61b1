#include "analysis/diagnostics/copies.h"

#define LEAST_TURNS 2
/* Copies that would also have to be rewritten are worth overlapping only with kernels of comparable length.
 */
#define MOST_IMBALANCE 5

static gboolean is_kernel(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  return wpl_label(diagnosis, activity->key.work)->kind == WPL_KIND_KERNEL;
}

/* A loop of copies that are not even streamed is copy-in-loop's. */
static gboolean belongs(const WplDiagnosis *diagnosis, const WplActivity *activity) {
  return is_kernel(diagnosis, activity) ||
         (!activity->claimed && wpl_is_host_copy(diagnosis, activity) && wpl_is_large_copy(activity) &&
          activity->turns >= LEAST_TURNS &&
          (wpl_is_streamed(diagnosis, activity) || !wpl_is_repeated(activity, activity->all.count)));
}

typedef struct {
  WplCause copies;
  int64_t least[WPL_N_COPY_DIRECTIONS]; /* the time that each direction needs at full speed */
  int64_t kernels;
  gboolean streamed;
} Stages;

/* FALSE if there are no copies, or they are spread over streams already. */
static gboolean add_copies(const WplDiagnosis *diagnosis, const WplCause *cause, Stages *stages) {
  WplCause *copies = &stages->copies;
  for (guint i = 0; i < cause->members->len; i++) {
    WplActivity *member = cause->members->pdata[i];
    if (is_kernel(diagnosis, member))
      continue;
    if (member->several_streams || (copies->lead != NULL && member->stream != copies->lead->stream))
      return FALSE;
    wpl_cause_add(copies, member);
    stages->least[wpl_label(diagnosis, member->key.work)->direction] +=
        wpl_least_transfer_time(diagnosis, member);
    stages->streamed &= wpl_is_streamed(diagnosis, member);
  }
  return copies->lead != NULL;
}

static void judge(WplDiagnosis *diagnosis, const WplCause *cause) {
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  Stages stages = {.copies.members = members, .streamed = TRUE};
  if (!add_copies(diagnosis, cause, &stages))
    return;
  const WplCause *copies = &stages.copies;
  for (guint i = 0; i < cause->members->len; i++) {
    const WplActivity *member = cause->members->pdata[i];
    if (is_kernel(diagnosis, member) && member->stream == copies->lead->stream)
      stages.kernels += member->all.exposed;
  }
  int64_t shorter = MIN(stages.kernels, copies->cost.duration),
          longer = MAX(stages.kernels, copies->cost.duration);
  if (shorter == 0 || (!stages.streamed && longer / MOST_IMBALANCE > shorter))
    return;

  /* A pipeline is as slow as its slowest stage. */
  const WplStream *stream = wpl_session_stream(diagnosis->session, copies->lead->stream);
  int64_t up = stages.least[WPL_COPY_HOST_TO_DEVICE], down = stages.least[WPL_COPY_DEVICE_TO_HOST];
  int64_t copying =
      wpl_session_device(diagnosis->session, stream->device)->copy_engines == 1 ? up + down : MAX(up, down);
  int64_t saving = copies->removing + stages.kernels - MAX(copying, stages.kernels);
  if (saving <= 0)
    return;
  WplFinding *finding = wpl_cause_report(diagnosis, copies, saving, TRUE);
  finding->message =
      g_strdup_printf(_("%s of copies and %s of kernels take turns on one stream."),
                      wpl_format_time(copies->cost.duration).text, wpl_format_time(stages.kernels).text);
  wpl_finding_explain(finding,
                      _("A stream does one thing at a time, though the GPU could copy and compute at once. "
                        "These %s copies move %s."),
                      wpl_format_count(copies->cost.count).text, wpl_format_bytes(copies->cost.bytes).text);
  wpl_finding_suggest(finding,
                      _("If the pieces of work are independent, deal them out to three or more streams."));
  if (stages.streamed)
    wpl_cause_claim(copies);
  else
    wpl_finding_suggest(finding,
                        _("Copies overlap only when made with cudaMemcpyAsync, from or to pinned memory."));
}

static void check(WplDiagnosis *diagnosis) {
  wpl_judge_causes(diagnosis, WPL_MERGE_BY_LOOP, belongs, judge);
}

const WplRule wpl_rule_no_overlap = {"no-overlap", N_("Copies and kernels do not overlap"), check};
