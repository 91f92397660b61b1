/* Records real CUDA programs and follows their events to their code. If WARPLINE_TEST_KEEP names a folder,
 * the sessions are left there to look at. */
#include "code/origins.h"
#include "collector/recorded.h"
#include "gpu/machine.h"

static void keep(WplSession *session, const char *name) {
  const char *folder = g_getenv("WARPLINE_TEST_KEEP");
  g_autofree char *path = folder != NULL ? g_build_filename(folder, name, NULL) : NULL;
  g_auto(WplOutcome) copied = path != NULL ? wpl_run("cp", wpl_session_path(session), path) : (WplOutcome){0};
}

static const WplSite *users_frame(WplSession *session, WplId stack) {
  const WplSite *site = wpl_session_site(session, stack);
  while (site->caller != 0 && (site->line == 0 || (site->flags & WPL_SITE_LIBRARY) != 0))
    site = wpl_session_site(session, site->caller);
  return site;
}

static WplEvent nth_event(WplSession *session, WplKind kind, const char *pattern, guint index) {
  g_autoptr(GArray) events = wpl_events_named(session, WPL_KINDS(kind), pattern);
  g_assert_cmpuint(events->len, >, index);
  return g_array_index(events, WplEvent, index);
}

/* A kernel's own lines, or the user's line that made a call. */
static const WplSite *site_of(WplSession *session, WplKind kind, const char *pattern, guint index) {
  WplId site = wpl_session_label(session, nth_event(session, kind, pattern, index).label)->site;
  return users_frame(session, site);
}

static WplLines *lines_of(WplSession *session, WplId source) {
  g_autoptr(GBytes) text = wpl_session_source_text(session, source);
  g_assert_nonnull(text);
  return wpl_lines_new(text);
}

static void assert_line(WplSession *session, WplId source, uint32_t line, const char *code) {
  g_autoptr(WplLines) lines = lines_of(session, source);
  wpl_assert_contains(wpl_lines_get(lines, line), code);
}

static void assert_at(WplSession *session, const WplSite *site, const char *code) {
  assert_line(session, site->source, site->line, code);
}

/* `operator` is the backward operator that must be on the way there, or NULL if there must be none. */
static void assert_launched_from(WplSession *session, const char *kernel, guint index, const char *operator,
                                 const char * code) {
  WplId stack = nth_event(session, WPL_KIND_KERNEL, kernel, index).stack;
  assert_at(session, users_frame(session, stack), code);
  while (stack != 0 && (wpl_session_site(session, stack)->flags & WPL_SITE_OPERATOR) == 0)
    stack = wpl_session_site(session, stack)->caller;
  g_assert_cmpstr(wpl_session_site(session, stack)->function, ==, operator != NULL ? operator : "");
}

static void assert_ptx_leads_to(WplSession *session, const WplSite *site, const char *instruction,
                                const char *code) {
  g_autoptr(WplLines) ptx = lines_of(session, site->ptx);
  g_autoptr(WplOrigins) origins = wpl_origins_new(ptx, "kernel.ptx");
  uint32_t line = 1;
  while (line <= wpl_lines_count(ptx) && strstr(wpl_lines_get(ptx, line), instruction) == NULL)
    line++;
  assert_line(session, site->source, wpl_origins_at(origins, line).line, code);
}

/* Built here, since a bundle's programs have their debugging information stripped. */
static void check_call_sites(const char *optimization) {
  if (!wpl_test_needs("nvcc"))
    return;
  const char *program = wpl_scratch_path("call-sites");
  wpl_must_run("nvcc", "-g", optimization, "-lineinfo", "-o", program, wpl_beside_test("call-sites.cu"));
  g_auto(WplRecorded) run = RECORD(program);
  WplSession *session = run.session;
  g_autofree char *name = g_strconcat("call-sites", optimization, ".warpline", NULL);
  keep(session, name);
  g_assert_cmpint(run.outcome.status, ==, 0);

  assert_at(session, site_of(session, WPL_KIND_CALL_ALLOCATION, "cudaMalloc", 0), "cudaMalloc(");
  assert_at(session, site_of(session, WPL_KIND_CALL_COPY, "cudaMemset", 0), "cudaMemset(");
  assert_at(session, site_of(session, WPL_KIND_CALL_COPY, "cudaMemcpy", 0), "cudaMemcpy(");
  g_autoptr(GArray) launches = wpl_events_named(session, WPL_KINDS(WPL_KIND_CALL_LAUNCH), "cudaLaunchKernel");
  g_assert_cmpuint(launches->len, ==, 2000);
  for (guint i = 0; i < launches->len; i++) {
    const WplSite *site =
        users_frame(session, wpl_session_label(session, g_array_index(launches, WplEvent, i).label)->site);
    assert_at(session, site, i % 2 == 0 ? "fill<<<" : "twice<<<");
    assert_at(session, wpl_session_site(session, site->caller), "step(values)");
    g_assert_cmpstr(wpl_session_site(session, site->caller)->function, ==, "main");
  }
  /* With no -arch, the driver compiles these from PTX on all but the oldest GPUs. */
  const WplSite *kernel = site_of(session, WPL_KIND_KERNEL, "twice*", 0);
  assert_at(session, kernel, "void twice(");
  assert_ptx_leads_to(session, kernel, "st.global", "*= 2");
}

static void test_plain_call_sites(void) {
  check_call_sites("-O0");
}

static void test_optimized_call_sites(void) {
  check_call_sites("-O2");
}

static void test_python_kernels(void) {
  g_auto(WplRecorded) run = RECORD("python3", wpl_beside_test("python-kernels.py"));
  WplSession *session = run.session;
  keep(session, "python-kernels.warpline");
  g_assert_cmpstr(run.outcome.out, ==, "1048576 2\n");

  const WplSite *written = site_of(session, WPL_KIND_KERNEL, "sum_of_squares", 0);
  assert_at(session, written, "def sum_of_squares(");
  assert_line(session, written->source, written->last_line, "tl.atomic_add(");
  assert_ptx_leads_to(session, written, "ld.global", "tl.load(");

  const WplSite *compiled = site_of(session, WPL_KIND_KERNEL, "triton_poi_fused*", 0);
  assert_at(session, compiled, "def triton_poi_fused");
  assert_at(session, wpl_session_site(session, compiled->origin), "aten.add, aten.relu");
  assert_ptx_leads_to(session, compiled, "st.global", "tl.store(");
  assert_launched_from(session, "sum_of_squares", 0, NULL, "sum_of_squares[");
}

static void test_namesakes(void) {
  if (!wpl_test_needs("nvcc"))
    return;
  const char *source = wpl_beside_test("namesakes.cu");
  const char *first = wpl_scratch_path("first.o"), *program = wpl_scratch_path("namesakes");
  wpl_must_run("nvcc", "-g", "-lineinfo", "-arch=native", "-DFIRST", "-c", "-o", first, source);
  wpl_must_run("nvcc", "-g", "-lineinfo", "-arch=native", "-o", program, first, source);
  for (int eager = 0; eager < 2; eager++) {
    g_auto(WplRecorded) run =
        RECORD("--env", eager ? "CUDA_MODULE_LOADING=EAGER" : "CUDA_MODULE_LOADING=LAZY", program);
    keep(run.session, eager ? "namesakes-eager.warpline" : "namesakes.warpline");
    g_assert_cmpint(run.outcome.status, ==, 0);
    /* The last two are a graph's. */
    for (guint i = 0; i < 4; i++) {
      assert_at(run.session, site_of(run.session, WPL_KIND_KERNEL, "fill*", i),
                i % 2 == 0 ? "// first" : "// second");
      assert_launched_from(run.session, "fill*", i, NULL,
                           i % 2 == 0 ? "launches the first" : "launches the second");
    }
  }
}

static WplRecorded record_python(const char *program) {
  WplRecorded run = RECORD("python3", wpl_beside_test("python-stacks.py"), program);
  g_autofree char *name = g_strconcat(program, "-stacks.warpline", NULL);
  keep(run.session, name);
  g_assert_cmpint(run.outcome.status, ==, 0);
  return run;
}

static void test_pytorch_stacks(void) {
  g_auto(WplRecorded) run = record_python("pytorch");
  WplSession *session = run.session;
  for (guint step = 0; step < 3; step++) {
    assert_launched_from(session, "*tanh_kernel*", step, NULL, "# tanh");
    assert_launched_from(session, "*tanh_backward*", step, "TanhBackward0", "# tanh");
    assert_launched_from(session, "*sigmoid_backward*", step, "SigmoidBackward0", "# sigmoid");
    assert_launched_from(session, "*erf_kernel*", step, "Function.backward", "# own backward");
    assert_launched_from(session, "*direct_copy*", step, "SliceBackward0", "# backward");
    /* The ceil and round before the capture come first. */
    assert_launched_from(session, "*ceil_kernel*", step + 1, NULL, "# captured ceil");
    assert_launched_from(session, "*round_kernel*", step + 1, NULL, "# captured round");
  }
  assert_launched_from(session, "*CUDAFunctor_add*", 0, "AccumulateGrad", "# backward");
  assert_launched_from(session, "*floor_kernel*", 0, NULL, "# thread");
  g_autoptr(GArray) compiled = wpl_events_named(session, WPL_KINDS(WPL_KIND_KERNEL), "triton_*");
  assert_launched_from(session, "triton_*", compiled->len - 1, "Function.backward", "@torch.compile");
  const WplSite *function = users_frame(session, g_array_index(compiled, WplEvent, compiled->len - 1).stack);
  assert_at(session, users_frame(session, function->caller), "# compiled");
}

static void test_cupy_stacks(void) {
  g_auto(WplRecorded) run = record_python("cupy");
  assert_launched_from(run.session, "cupy_tanh*", 29, NULL, "# tanh");
  assert_at(run.session, site_of(run.session, WPL_KIND_CALL_COPY, "cudaMemcpy*", 29), "# sum");
}

static void test_jax_stacks(void) {
  g_auto(WplRecorded) run = record_python("jax");
  assert_launched_from(run.session, "*fusion*", 29, NULL, "# step");
  WplId download = nth_event(run.session, WPL_KIND_COPY, "*DtoH*", 29).stack;
  assert_at(run.session, users_frame(run.session, download), "# download");
}

int main(int argc, char **argv) {
  wpl_gpu_test_init(&argc, &argv);
  wpl_gpu_test_add("/code/call-sites/plain", test_plain_call_sites);
  wpl_gpu_test_add("/code/call-sites/optimized", test_optimized_call_sites);
  wpl_gpu_test_add_python("/code/python-kernels", "triton", test_python_kernels);
  wpl_gpu_test_add("/code/namesakes", test_namesakes);
  wpl_gpu_test_add_python("/code/stacks/pytorch", "torch", test_pytorch_stacks);
  wpl_gpu_test_add_python("/code/stacks/cupy", "cupy", test_cupy_stacks);
  wpl_gpu_test_add_python("/code/stacks/jax", "jax", test_jax_stacks);
  return g_test_run();
}
