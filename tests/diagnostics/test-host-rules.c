/* The edges of the rules about how the CPU drives the GPU. */
#include "program.h"
#include "support/process.h"

#define UP WPL_COPY_HOST_TO_DEVICE
#define DOWN WPL_COPY_DEVICE_TO_HOST
#define MB INT64_C(1000000)

static void cpu_loop(Program *program, const char *name, int64_t duration, WplSite site) {
  program->now += duration;
  add_scope(program, WPL_KIND_LOOP, name, program->now - duration, site);
}

static void compute(Program *program, int64_t duration) {
  launch(program, "step", duration);
  synchronize(program);
}

static void test_dependencies(void) {
  static const struct {
    WplDependency dependency;
    const char *details, *suggestion;
  } cases[] = {
      {WPL_DEPENDENCY_NONE, "look independent", "one thread for each iteration"},
      {WPL_DEPENDENCY_SCATTER, "same element of bins", "atomicAdd"},
      {WPL_DEPENDENCY_REDUCTION, "accumulates into bins", "parallel reduction"},
      {WPL_DEPENDENCY_RECURRENCE, "value of bins", "scan"},
      {WPL_DEPENDENCY_UNKNOWN, "cannot be told: it calls a function.", "If they are independent"},
      {WPL_DEPENDENCY_NOT_ANALYSED, "source was not analysed", "If they are independent"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    Program program = program_new();
    compute(&program, MS);
    cpu_loop(&program, "count_loop_0", MS,
             (WplSite){.variable = "bins",
                       .reason = "it calls a function",
                       .line = 12,
                       .dependency = cases[i].dependency});
    g_auto(Diagnosed) result = diagnose(&program);
    assert_major(result.findings, "long-cpu-loop");
    const WplFinding *finding = wpl_findings_get(result.findings, 0);
    g_assert_cmpint(finding->saving, ==, MS);
    g_assert_cmpuint(wpl_session_site(wpl_runs_session(result.runs), finding->site)->line, ==, 12);
    wpl_assert_contains(finding->details, cases[i].details);
    wpl_assert_contains(finding->suggestion, cases[i].suggestion);
  }
}

static void test_loop_beside_kernel(void) {
  Program program = program_new();
  launch(&program, "step", 10 * MS);
  cpu_loop(&program, "prepare_loop_0", 9 * MS, (WplSite){0});
  synchronize(&program);
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "");
}

static void check_nest(WplDependency outer, const char *named) {
  Program program = program_new();
  compute(&program, MS);
  int64_t start = program.now;
  for (int row = 0; row < 5; row++)
    cpu_loop(&program, "inner", MS, (WplSite){.dependency = WPL_DEPENDENCY_NONE});
  add_scope(&program, WPL_KIND_LOOP, "outer", start, (WplSite){.line = 1, .dependency = outer});
  compute(&program, MS);
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "long-cpu-loop");
  g_assert_cmpstr(wpl_findings_get(result.findings, 0)->subject, ==, named);
}

static void test_nest_is_one_finding(void) {
  check_nest(WPL_DEPENDENCY_NONE, "outer");
  check_nest(WPL_DEPENDENCY_RECURRENCE, "inner");
}

static void test_parallel_loop_counts_once(void) {
  Program program = program_new();
  compute(&program, 8 * MS);
  for (int tid = 101; tid <= 104; tid++) {
    program.sketch.thread = wpl_writer_add(program.sketch.writer, WPL_TABLE_THREADS,
                                           &(WplThread){NULL, tid, program.sketch.process});
    program.now = 9 * MS;
    cpu_loop(&program, "share_loop_0", 2 * MS, (WplSite){0});
  }
  g_auto(Diagnosed) result = diagnose(&program);
  g_assert_cmpint(find(result.findings, "long-cpu-loop")->saving, ==, 2 * MS);
}

/* Generated code copies in the first iteration that needs the data. */
static void test_copy_at_start_of_loop(void) {
  Program program = program_new();
  compute(&program, MS);
  int64_t start = program.now;
  copy(&program, DOWN, WPL_MEMORY_PINNED, 25 * MB, FALSE);
  int64_t copying = program.now - start;
  program.now += 3 * MS;
  add_scope(&program, WPL_KIND_LOOP, "count_loop_0", start, (WplSite){0});
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "long-cpu-loop copy-feeds-cpu-loop");
  g_assert_cmpint(wpl_findings_get(result.findings, 0)->saving, ==, 3 * MS + copying);
  g_assert_cmpint(wpl_findings_get(result.findings, 1)->saving, ==, copying);
}

static void check_repeats(int count, gboolean marked, const char *ids) {
  Program program = program_new();
  for (int i = 0; i < count; i++) {
    copy(&program, UP, WPL_MEMORY_PINNED, 4000, FALSE);
    launch(&program, "step", 50 * US);
  }
  if (marked)
    add_scope(&program, WPL_KIND_LOOP, "main_loop_0", 0, (WplSite){0});
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, ids);
}

static void test_what_counts_as_a_loop(void) {
  check_repeats(9, FALSE, "");
  check_repeats(10, FALSE, "copy-in-loop");
  check_repeats(2, TRUE, "");
  check_repeats(3, TRUE, "copy-in-loop");
}

/* What tensor.item() does. */
static void test_copy_and_its_wait_are_one_cause(void) {
  Program program = program_new();
  for (int i = 0; i < 20; i++) {
    launch(&program, "step", 50 * US);
    copy(&program, DOWN, WPL_MEMORY_PAGEABLE, 4, TRUE);
    synchronize(&program);
  }
  int64_t without_copies = CALL_TIME + LATENCY + 20 * (50 * US) + 19 * US /* between kernels */,
          with_copies = program.now;
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "copy-in-loop");
  assert_about(wpl_findings_get(result.findings, 0)->saving, with_copies - without_copies);
}

static void test_wait_after_copy_adds_to_its_cost(void) {
  Program program = program_new();
  int64_t kernel_end = 0;
  for (int run = 0; run < 2; run++) {
    int64_t start = program.now;
    launch(&program, "step", MS);
    kernel_end = program.gpu_free;
    copy(&program, DOWN, WPL_MEMORY_PINNED, 10 * MB, FALSE);
    synchronize(&program);
    add_run(&program, start);
  }
  int64_t after_kernel = program.now - kernel_end;
  g_auto(Diagnosed) result = diagnose(&program);
  assert_about(find(result.findings, "output-copied-every-run")->saving, after_kernel);
}

static void test_allocations_that_set_up(void) {
  Program program = program_new();
  for (int i = 0; i < 30; i++)
    call(&program, "cudaMalloc", 100 * US);
  compute(&program, MS);
  for (int i = 0; i < 30; i++)
    call(&program, "cudaFree", 100 * US);
  g_auto(Diagnosed) result = diagnose(&program);
  g_assert_null(find(result.findings, "allocation-in-loop"));
}

static void whole_job(Program *program) {
  int64_t start = program->now;
  call(program, "cudaMalloc", 500 * US);
  copy(program, UP, WPL_MEMORY_PINNED, 20 * MB, FALSE);
  launch(program, "step", MS);
  copy(program, DOWN, WPL_MEMORY_PINNED, 10 * MB, FALSE);
  call(program, "cudaFree", 300 * US);
  add_run(program, start);
}

static void test_every_run(void) {
  Program program = program_new();
  whole_job(&program);
  whole_job(&program);
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "allocation-in-loop input-copied-every-run output-copied-every-run");
}

static void test_runs_in_separate_processes(void) {
  Program program = program_new();
  whole_job(&program);
  WplSketch *sketch = &program.sketch;
  sketch->process = wpl_writer_add(sketch->writer, WPL_TABLE_PROCESSES, &(WplProcess){.pid = 200});
  sketch->thread =
      wpl_writer_add(sketch->writer, WPL_TABLE_THREADS, &(WplThread){NULL, 200, sketch->process});
  use_stream(&program, 7);
  whole_job(&program);
  g_auto(Diagnosed) result = diagnose(&program);
  g_assert_null(find(result.findings, "input-copied-every-run"));
  g_assert_null(find(result.findings, "allocation-in-loop"));
}

static void test_earlier_run_keeps_gpu_busy(void) {
  Program program = program_new();
  for (int run = 0; run < 3; run++) {
    int64_t start = program.now;
    cpu_loop(&program, "load_loop_0", 8 * MS, (WplSite){0});
    launch(&program, "step", 10 * MS);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "");
}

static void test_gaps_name_the_innermost_scope(void) {
  Program program = program_new();
  for (int batch = 0; batch < 300; batch++) {
    int64_t start = program.now;
    program.now += 4 * MS;
    add_scope(&program, WPL_KIND_FUNCTION, "decode", start, (WplSite){0});
    program.now += MS;
    add_scope(&program, WPL_KIND_FUNCTION, "load_batch", start, (WplSite){0});
    launch(&program, "step", 200 * US);
  }
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "gpu-gap");
  g_assert_cmpstr(wpl_findings_get(result.findings, 0)->subject, ==, "decode");
  wpl_assert_contains(wpl_findings_get(result.findings, 0)->details, "300 such stretches");
}

static void test_queued_work_is_not_the_cpus_fault(void) {
  Program program = program_new();
  compute(&program, MS);
  program.gpu_free = program.now + CALL_TIME + 2 * MS;
  compute(&program, MS);
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "gpu-gap");
  assert_about(wpl_findings_get(result.findings, 0)->saving, 2 * MS);
  wpl_assert_contains(wpl_findings_get(result.findings, 0)->message, "although work has been launched");
}

static void check_turns(gboolean async, const char *ids) {
  Program program = program_new();
  for (int chunk = 0; chunk < 12; chunk++) {
    copy(&program, UP, WPL_MEMORY_PINNED, 50 * MB, async);
    launch(&program, "step", MS);
  }
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, ids);
}

static void test_taking_turns_is_one_finding(void) {
  check_turns(TRUE, "no-overlap");
  check_turns(FALSE, "copy-in-loop");
}

/* Eight pieces of 1 ms up, 1 ms of work and 1 ms down take 10 ms when they overlap. */
static void test_pipeline_fills_and_drains(void) {
  Program program = program_new();
  for (int step = 0; step < 6; step++) {
    int64_t start = program.now;
    for (int piece = 0; piece < 8; piece++) {
      copy(&program, UP, WPL_MEMORY_PINNED, 50 * MB, TRUE);
      launch(&program, "step", MS);
      copy(&program, DOWN, WPL_MEMORY_PINNED, 50 * MB, TRUE);
    }
    synchronize(&program);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_about(find(result.findings, "no-overlap")->saving, 14 * MS);
}

static void test_helper_works_for_the_waiting_range(void) {
  Program program = program_new();
  for (int i = 0; i < 10; i++)
    launch(&program, "forward", 200 * US);
  wpl_sketch_add(&program.sketch, (WplLabel){.name = "backward", .kind = WPL_KIND_RANGE}, program.now,
                 program.now + 60 * MS, 0);
  program.sketch.thread =
      wpl_writer_add(program.sketch.writer, WPL_TABLE_THREADS, &(WplThread){NULL, 2, program.sketch.process});
  for (int i = 0; i < 10; i++) {
    program.now += i == 0 ? 20 * US : 5 * MS;
    launch(&program, "gradient", 200 * US);
  }
  g_auto(Diagnosed) result = diagnose(&program);
  g_assert_cmpstr(wpl_findings_get(result.findings, 0)->subject, ==, "backward");
  g_assert_cmpint(wpl_findings_get(result.findings, 0)->saving, >, 40 * MS);
}

static void check_startup(gboolean recorded) {
  Program program = program_new();
  if (recorded)
    wpl_sketch_add(&program.sketch, (WplLabel){.name = "JIT", .kind = WPL_KIND_STARTUP}, 0, 300 * MS, 0);
  call(&program, "cudaLaunchKernel", 300 * MS);
  wpl_sketch_add(&program.sketch, (WplLabel){.name = "first", .kind = WPL_KIND_KERNEL}, program.now,
                 program.now + US, 0);
  for (int i = 0; i < 2; i++)
    copy(&program, UP, WPL_MEMORY_PAGEABLE, 5 * MB, FALSE);
  compute(&program, MS);
  int64_t rest = program.now - 300 * MS;
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "cold-run pageable-copy");
  g_assert_cmpint(wpl_findings_basis(result.findings), ==, rest);
}

static void test_startup_hides_nothing(void) {
  check_startup(TRUE);
  check_startup(FALSE);
}

static void test_brief_startup_comes_last(void) {
  Program program = program_new();
  wpl_sketch_add(&program.sketch, (WplLabel){.name = "JIT", .kind = WPL_KIND_STARTUP}, 0, 300 * MS, 0);
  call(&program, "cudaMalloc", 300 * MS);
  cpu_loop(&program, "prepare", 200 * MS, (WplSite){0});
  compute(&program, 400 * MS);
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "long-cpu-loop cold-run");
}

static void check_range_beside(int64_t cpu_time, const char *ids) {
  Program program = program_new();
  cpu_loop(&program, "prepare", cpu_time, (WplSite){0});
  configure(&program, (WplLaunch){.grid_x = 1, .block_x = 256});
  compute(&program, 10 * MS);
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, ids);
}

/* The kernel's saving is 4.5 to 10 ms. */
static void test_range_goes_by_its_middle(void) {
  check_range_beside(9 * MS, "long-cpu-loop small-grid");
  check_range_beside(6 * MS, "small-grid long-cpu-loop");
}

static Diagnosed diagnose_uploads(int count) {
  Program program = program_new();
  for (int i = 0; i < count; i++)
    copy(&program, WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PAGEABLE, 100000000, FALSE);
  launch(&program, "solve", MS);
  synchronize(&program);
  return diagnose(&program);
}

static void test_pinning_does_not_pay_for_one_copy(void) {
  g_auto(Diagnosed) once = diagnose_uploads(1), often = diagnose_uploads(8);
  g_assert_null(find(once.findings, "pageable-copy"));
  assert_about(find(often.findings, "pageable-copy")->saving, 8 * (10 * MS - 1850 * US));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/cpu-loop/dependencies", test_dependencies);
  g_test_add_func("/cpu-loop/beside-kernel", test_loop_beside_kernel);
  g_test_add_func("/cpu-loop/nest-is-one-finding", test_nest_is_one_finding);
  g_test_add_func("/cpu-loop/parallel-loop-counts-once", test_parallel_loop_counts_once);
  g_test_add_func("/cpu-loop/copy-at-its-start", test_copy_at_start_of_loop);
  g_test_add_func("/copies/what-counts-as-a-loop", test_what_counts_as_a_loop);
  g_test_add_func("/copies/copy-and-its-wait-are-one-cause", test_copy_and_its_wait_are_one_cause);
  g_test_add_func("/copies/taking-turns-is-one-finding", test_taking_turns_is_one_finding);
  g_test_add_func("/copies/wait-after-copy-adds-to-its-cost", test_wait_after_copy_adds_to_its_cost);
  g_test_add_func("/allocations/that-set-up", test_allocations_that_set_up);
  g_test_add_func("/runs/every-run", test_every_run);
  g_test_add_func("/runs/in-separate-processes", test_runs_in_separate_processes);
  g_test_add_func("/runs/earlier-run-keeps-gpu-busy", test_earlier_run_keeps_gpu_busy);
  g_test_add_func("/gaps/name-the-innermost-scope", test_gaps_name_the_innermost_scope);
  g_test_add_func("/gaps/queued-work-is-not-the-cpus-fault", test_queued_work_is_not_the_cpus_fault);
  g_test_add_func("/startup/pipeline-fills-and-drains", test_pipeline_fills_and_drains);
  g_test_add_func("/startup/helper-works-for-the-waiting-range", test_helper_works_for_the_waiting_range);
  g_test_add_func("/startup/hides-nothing", test_startup_hides_nothing);
  g_test_add_func("/startup/brief-startup-comes-last", test_brief_startup_comes_last);
  g_test_add_func("/startup/range-goes-by-its-middle", test_range_goes_by_its_middle);
  g_test_add_func("/copies/pinning-for-one-copy", test_pinning_does_not_pay_for_one_copy);
  return g_test_run();
}
