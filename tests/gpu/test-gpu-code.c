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

static const WplSite *site_of(WplSession *session, WplKind kind, const char *pattern, guint index) {
  g_autoptr(GArray) events = wpl_events_named(session, WPL_KINDS(kind), pattern);
  g_assert_cmpuint(events->len, >, index);
  return wpl_session_site(session,
                          wpl_session_label(session, g_array_index(events, WplEvent, index).label)->site);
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
  g_autofree char *nvcc = g_find_program_in_path("nvcc");
  if (nvcc == NULL) {
    g_test_skip("nvcc is not on the PATH.");
    return;
  }
  const char *program = wpl_scratch_path("call-sites");
  g_auto(WplOutcome) built =
      wpl_run(nvcc, "-g", optimization, "-lineinfo", "-o", program, wpl_beside_test("call-sites.cu"));
  g_assert_cmpint(built.status, ==, 0);
  g_auto(WplRecorded) run = RECORD("--call-sites", program);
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
    const WplSite *site = wpl_session_site(
        session, wpl_session_label(session, g_array_index(launches, WplEvent, i).label)->site);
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
}

int main(int argc, char **argv) {
  wpl_gpu_test_init(&argc, &argv);
  wpl_gpu_test_add("/code/call-sites/plain", test_plain_call_sites);
  wpl_gpu_test_add("/code/call-sites/optimized", test_optimized_call_sites);
  wpl_gpu_test_add_python("/code/python-kernels", "triton", test_python_kernels);
  return g_test_run();
}
