#include "analysis/diagnostics/kernels.h"

#include "analysis/summary.h"
#include "base/compare.h"

#include <math.h>
#include <string.h>

#define CAUSE_SHARE 0.4

/* Tiled kernels give up occupancy for registers and shared memory. */
#define TILED_REGISTERS 128
#define TILED_SHARED_BYTES 16384
#define DEFAULT_SHARED_BYTES 49152 /* a kernel must ask for more */

static gboolean is_tuned(const WplLabel *label, const WplLaunch *launch) {
  static const char *const libraries[] = {"cublas", "cudnn",  "cutlass", "xmma", "nvjet",  "nccl",
                                          "gemm_",  "gemmk1", "gemmSN",  "gemv", "flash_", "fmha"};
  for (size_t i = 0; label->site == 0 && i < G_N_ELEMENTS(libraries); i++) {
    if (strstr(label->name, libraries[i]) != NULL)
      return TRUE;
  }
  int64_t shared = (int64_t)launch->static_shared_bytes + launch->dynamic_shared_bytes;
  uint32_t least_registers = shared > DEFAULT_SHARED_BYTES ? TILED_REGISTERS / 2 : TILED_REGISTERS;
  return launch->registers >= least_registers && shared >= TILED_SHARED_BYTES;
}

static WplKernel kernel_of(const WplDiagnosis *diagnosis, WplActivity *activity) {
  WplSession *session = diagnosis->session;
  const WplLabel *label = wpl_label(diagnosis, activity->key.work);
  const WplLaunch *launch = wpl_session_launch(session, label->launch);
  WplKernel kernel = {.activity = activity,
                      .label = label,
                      .launch = launch,
                      .device = wpl_launch_device(session, launch, activity->stream),
                      .metrics = wpl_kernel_metrics(session, activity->key.work),
                      .blocks = (double)launch->grid_x * launch->grid_y * launch->grid_z,
                      .threads = (double)launch->block_x * launch->block_y * launch->block_z,
                      .tuned = is_tuned(label, launch)};
  kernel.has_occupancy = wpl_occupancy_of(kernel.device, launch, &kernel.occupancy);
  return kernel;
}

static int compare_kernels(gconstpointer left, gconstpointer right) {
  const WplKernel *a = left, *b = right;
  if (a->label->name != b->label->name)
    return strcmp(a->label->name, b->label->name);
  return WPL_COMPARE(a->launch->device, b->launch->device);
}

/* By name, then device. */
static GArray *list_kernels(const WplDiagnosis *diagnosis) {
  GArray *kernels = g_array_new(FALSE, FALSE, sizeof(WplKernel));
  for (guint i = 0; i < diagnosis->evidence->activities->len; i++) {
    WplActivity *activity = diagnosis->evidence->activities->pdata[i];
    if (wpl_label(diagnosis, activity->key.work)->kind == WPL_KIND_KERNEL) {
      WplKernel kernel = kernel_of(diagnosis, activity);
      g_array_append_val(kernels, kernel);
    }
  }
  g_array_sort(kernels, compare_kernels);
  return kernels;
}

static double savable_share(const WplKernelRule *rule, const WplKernel *kernel) {
  return kernel->activity->claimed ? 0 : rule->savable(kernel);
}

static void judge_namesakes(WplDiagnosis *diagnosis, const WplKernelRule *rule, const WplKernel *kernels,
                            guint count) {
  const WplKernel *lead = NULL;
  double lead_saving = 0, on_device = 0, saving = 0;
  for (guint i = 0; i < count; i++) {
    const WplActivity *activity = kernels[i].activity;
    double own = savable_share(rule, &kernels[i]) * (activity->all.exposed - activity->unawaited);
    /* Devices work side by side, so the run gains only what the busiest does. */
    on_device = (i > 0 && kernels[i].launch->device == kernels[i - 1].launch->device ? on_device : 0) + own;
    saving = MAX(saving, on_device);
    if (own > lead_saving) {
      lead = &kernels[i];
      lead_saving = own;
    }
  }
  if (lead == NULL)
    return;

  g_autofree char *name = wpl_label_short_name(diagnosis, lead->activity->key.work);
  WplFinding *finding = wpl_finding_add(diagnosis, name, (int64_t)ceil(saving), &lead->activity->longest);
  if (wpl_session_site(diagnosis->session, lead->label->site)->line != 0)
    finding->site = lead->label->site;
  if (rule->no_estimate)
    finding->saving = WPL_NO_ESTIMATE;
  rule->describe(diagnosis, finding, lead);

  WplCost cost = {0};
  for (guint i = 0; i < count; i++) {
    WplActivity *activity = kernels[i].activity;
    double share = savable_share(rule, &kernels[i]);
    if (share <= 0)
      continue;
    wpl_cost_add(&cost, &activity->all);
    wpl_finding_flag(diagnosis, finding, activity->key.work, activity->starts);
    activity->claimed = rule->names_cause && share >= CAUSE_SHARE;
  }
  if (cost.count == 1)
    wpl_finding_explain(finding, _("This launch takes %s."), wpl_format_time(cost.duration).text);
  else
    wpl_finding_explain(finding, _("Its %s launches like this take %s in all."),
                        wpl_format_count(cost.count).text, wpl_format_time(cost.duration).text);
}

void wpl_judge_kernels(WplDiagnosis *diagnosis, const WplKernelRule *rule) {
  if (diagnosis->kernels == NULL)
    diagnosis->kernels = list_kernels(diagnosis);
  const WplKernel *kernels = (const WplKernel *)diagnosis->kernels->data;
  for (guint first = 0, end = 0; first < diagnosis->kernels->len; first = end) {
    while (end < diagnosis->kernels->len && kernels[end].label->name == kernels[first].label->name)
      end++;
    judge_namesakes(diagnosis, rule, &kernels[first], end - first);
  }
}

double wpl_fraction(double percent) {
  return isnan(percent) ? 0 : CLAMP(percent / 100, 0, 1);
}

double wpl_arithmetic_share(const WplKernel *kernel) {
  const WplMetrics *metrics = kernel->metrics;
  return metrics != NULL ? wpl_fraction(fmax(metrics->tensor_pct, fmax(metrics->fp32_pct, metrics->fp64_pct)))
                         : 0;
}

double wpl_essential_share(const WplKernel *kernel) {
  return kernel->metrics != NULL ? fmax(wpl_arithmetic_share(kernel), wpl_fraction(kernel->metrics->dram_pct))
                                 : 0;
}

double wpl_throughput(const WplKernel *kernel) {
  return kernel->metrics != NULL
             ? wpl_fraction(fmax(kernel->metrics->compute_pct, kernel->metrics->memory_pct))
             : 0;
}
