/* Findings about the typical step of a program with stacks and samples. */
#include "program.h"
#include "session/labels.h"
#include "support/process.h"

#define STEPS 20
#define MB INT64_C(1000000)

static void at_line(Program *program, uint32_t line) {
  program->stack = frame(program, 0, "train.py", "train", line);
}

static void train(Program *program, int64_t duration) {
  at_line(program, 30);
  launch(program, "void at::native::gemm()", duration);
}

static const WplFinding *first_is(const Diagnosed *result, const char *id, uint32_t line) {
  g_assert_cmpuint(wpl_findings_count_major(result->findings), >, 0);
  const WplFinding *finding = wpl_findings_get(result->findings, 0);
  g_assert_cmpstr(finding->id, ==, id);
  g_assert_cmpuint(wpl_session_site(wpl_runs_session(result->runs), finding->site)->line, ==, line);
  return finding;
}

/* The brief pauses of the same function outnumber the one between the copies. */
static void test_round_trip(void) {
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    at_line(&program, 12);
    copy(&program, WPL_COPY_DEVICE_TO_HOST, WPL_MEMORY_PAGEABLE, 20 * MB, FALSE);
    sampled(&program, frame(&program, 0, "train.py", "train", 13), 0, 10 * MS);
    copy(&program, WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PAGEABLE, 20 * MB, FALSE);
    for (int i = 0; i < 3; i++) {
      train(&program, MS);
      sampled(&program, program.stack, 0, 400 * US);
    }
    synchronize(&program);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  const WplFinding *finding = first_is(&result, "gpu-gap", 13);
  wpl_assert_contains(finding->suggestion, "the copies go with it");
  assert_about(finding->saving, 14 * MS);
}

typedef struct {
  const char *library, *function; /* the frame that line 12 calls, or NULL */
  gboolean calls_back;            /* into line 5 */
  uint32_t flags;
  const char *id;
  uint32_t line;
  const char *details, *suggestion;
} UseCase;

static void check_use(const UseCase *each) {
  Program program = program_new();
  WplId stack = frame(&program, 0, "train.py", "train", 12);
  if (each->library != NULL)
    stack = frame(&program, stack, each->library, each->function, 100);
  if (each->calls_back)
    stack = frame(&program, stack, "train.py", "helper", 5);
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    /* Most steps have no sample. */
    if (step % 4 == 0)
      sampled(&program, stack, each->flags, 8 * MS);
    else
      program.now += 8 * MS;
    train(&program, 3 * MS);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_major(result.findings, each->id);
  const WplFinding *finding = first_is(&result, each->id, each->line);
  /* The GPU then sets the pace. */
  g_assert_cmpfloat_with_epsilon((double)finding->saving, 5.0 * MS, 0.5 * MS);
  wpl_assert_contains(finding->details, each->details);
  wpl_assert_contains(finding->suggestion, each->suggestion);
  g_assert_null(strstr(finding->message, "not marked"));
}

static void test_uses_of_the_cpu(void) {
  static const UseCase cases[] = {
      {"/lib/torch/utils/data/dataloader.py", "__next__", TRUE, 0, "slow-input", 5, "train.py:12",
       "num_workers"},
      {"/lib/python3.12/queue.py", "Queue.get", FALSE, WPL_LABEL_LOCK, "slow-input", 12, "ready in time",
       "worker"},
      {"/lib/torch/_dynamo/convert_frame.py", "_compile", TRUE, 0, "recompilation", 12, "shape",
       "TORCH_LOGS"},
      {"/lib/triton/compiler/compiler.py", "compile", FALSE, 0, "recompilation", 12, "constant",
       "tl.constexpr"},
      {NULL, NULL, FALSE, WPL_LABEL_GARBAGE_COLLECTION, "gpu-gap", 12, "garbage collection", "gc.freeze"},
      {"/lib/importlib._bootstrap.py", "_find_and_load", FALSE, 0, "gpu-gap", 12, "importing", "Import"},
      {NULL, NULL, FALSE, WPL_LABEL_GIL, "gpu-gap", 12, "GIL", "processes"},
      {NULL, NULL, FALSE, WPL_LABEL_SLEEP, "gpu-gap", 12, "asleep", "sleep"},
      {NULL, NULL, FALSE, WPL_LABEL_IO, "gpu-gap", 12, "files", "another thread"},
      {"/lib/numpy/core.py", "apply", TRUE, 0, "gpu-gap", 5, "stretch", "on the GPU"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    check_use(&cases[i]);
}

static void test_stack_without_samples(void) {
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    program.now += 8 * MS;
    train(&program, MS);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  wpl_assert_contains(first_is(&result, "gpu-gap", 30)->message, "leads up to train.py:30");
}

static void read_value(Program *program, uint32_t line) {
  at_line(program, line);
  copy(program, WPL_COPY_DEVICE_TO_HOST, WPL_MEMORY_PAGEABLE, 4, TRUE);
  synchronize(program);
}

/* Returns the mean step. Python takes 60 µs for each launch, and the GPU `kernel`. */
static int64_t solve(Program *program, gboolean reads, int64_t kernel) {
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program->now;
    for (int i = 0; i < 32; i++) {
      program->now += 60 * US;
      train(program, i % 8 == 7 ? 8 * kernel : kernel / 4);
      if (reads && i % 8 == 7)
        read_value(program, 41);
    }
    add_run(program, start);
  }
  return MAX(program->now, program->gpu_free) / STEPS;
}

static void test_waits_come_before_launches(void) {
  Program program = program_new(), fixed = program_new();
  int64_t measured = solve(&program, TRUE, 40 * US) - solve(&fixed, FALSE, 40 * US);
  wpl_writer_free(fixed.sketch.writer);
  g_auto(Diagnosed) result = diagnose_typical(&program);
  const WplFinding *finding = first_is(&result, "blocking-sync", 41);
  wpl_assert_contains(finding->suggestion, ".item()");
  g_assert_cmpfloat_with_epsilon((double)finding->saving, (double)measured, 0.1 * (double)measured);
  g_assert_true(find(result.findings, "launch-overhead-in-loop")->needs_earlier_fix);
}

/* JAX waits for the GPU on a lock, which a host function releases. */
static void test_wait_with_no_call(void) {
  Program program = program_new();
  WplId waiting = frame(&program, 0, "train.py", "train", 33),
        preparing = frame(&program, 0, "train.py", "train", 12);
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    sampled(&program, preparing, 0, 2 * MS);
    train(&program, 10 * MS);
    call(&program, "cuLaunchHostFunc", CALL_TIME);
    sampled(&program, waiting, WPL_LABEL_OFF_CPU | WPL_LABEL_LOCK, program.gpu_free - program.now + 20 * US);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  const WplFinding *finding = find(result.findings, "blocking-sync");
  g_assert_cmpuint(wpl_session_site(wpl_runs_session(result.runs), finding->site)->line, ==, 33);
  g_assert_cmpfloat_with_epsilon((double)finding->saving, 2.0 * MS, 0.3 * MS);
  g_assert_cmpint(wpl_path_bound(wpl_findings_path(result.findings)), ==, WPL_BOUND_KERNELS);
}

/* Two loops launch brief kernels through one helper. */
static void test_launching_is_one_finding(void) {
  static const char *const kernels[] = {"a", "b", "c"};
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    for (int loop = 0; loop < 2; loop++) {
      int64_t loop_start = program.now;
      for (uint32_t i = 0; i < (loop == 0 ? 30 : 20); i++) {
        uint32_t kernel = loop == 0 ? 0 : 1 + i % 2;
        program.stack =
            frame(&program, frame(&program, 0, "solve.cu", "solve", 10 + kernel), "run.h", "run", 99);
        launch(&program, kernels[kernel], US);
      }
      add_scope(&program, WPL_KIND_LOOP, loop == 0 ? "first" : "second", loop_start, (WplSite){0});
    }
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_major(result.findings, "launch-overhead-in-loop");
  wpl_assert_contains(first_is(&result, "launch-overhead-in-loop", 10)->message, "50 kernels");
}

/* A function with two helpers runs in many pauses, each far below a hundredth of the step. */
static void test_many_short_pauses(void) {
  Program program = program_new();
  WplId caller = frame(&program, frame(&program, 0, "train.py", "train", 12), "train.py", "prepare", 7);
  for (int step = 0; step < 4; step++) {
    int64_t start = program.now;
    for (int i = 0; i < 300; i++) {
      sampled(&program, frame(&program, caller, "train.py", "decode", 2), 0, 300 * US);
      sampled(&program, frame(&program, caller, "train.py", "crop", 4), 0, 200 * US);
      train(&program, 50 * US);
    }
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_major(result.findings, "gpu-gap");
  g_assert_cmpstr(first_is(&result, "gpu-gap", 2)->subject, ==, "prepare");
}

/* Each operation has brief calls around its launch, and every other one a pause too long to be only dispatch.
 */
static void test_framework_goes_with_its_launches(void) {
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    sampled(&program, frame(&program, 0, "train.py", "prepare", 12), 0, 3 * MS);
    train(&program, 100 * US);
    for (int i = 0; i < 40; i++) {
      at_line(&program, 20);
      sampled(&program, frame(&program, program.stack, "/lib/jax/api.py", "add", 1), 0,
              (i % 2 == 0 ? 100 : 300) * US);
      copy(&program, WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PINNED, 4, TRUE);
      launch(&program, "add_fusion", US);
      program.now += 45 * US;
      call(&program, "cuEventRecord", CALL_TIME);
    }
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_about(first_is(&result, "launch-overhead-in-loop", 20)->saving, 40 * 260 * US);
}

static int64_t gain_from_fusing(const char *second) {
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    for (int i = 0; i < 60; i++) {
      program.now += 2 * US;
      launch(&program, i % 3 == 0 ? second : "scale", 2500);
    }
    synchronize(&program);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  const WplFinding *finding = find(result.findings, "launch-overhead-in-loop");
  return finding->saving - finding->least_saving;
}

/* Of three kernels, the product stays, and so does one of the two between the products. */
static void test_products_are_not_fused(void) {
  g_assert_cmpfloat_with_epsilon(
      (double)gain_from_fusing("gemv2T_kernel") / (double)gain_from_fusing("shift"), 1 / 3.0, 0.1);
}

/* A helper is called from twelve places. Each call waits for the stream, stages its data and returns. */
static void test_staged_uploads_of_a_helper(void) {
  Program program = program_new();
  WplLabel upload = wpl_label_of_copy(WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PAGEABLE, WPL_MEMORY_DEVICE, 0);
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    for (uint32_t caller = 1; caller <= 12; caller++) {
      launch(&program, "sweep", 100 * US);
      program.stack =
          frame(&program, frame(&program, 0, "halo.cu", "exchange", caller), "halo.cu", "send", 50);
      call(&program, "cudaMemcpy", program.gpu_free - program.now + 15 * US);
      program.gpu_free = program.now + 6 * US;
      wpl_sketch_add(&program.sketch, upload, program.now + US, program.gpu_free, 150000);
    }
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_about(first_is(&result, "copy-in-loop", 50)->saving, 12 * 22 * US);
  /* Pinning ends the staging, and not the wait for the kernel. */
  assert_about(find(result.findings, "pageable-copy")->saving, 12 * 10 * US);
}

static void test_elements_of_a_device_vector(void) {
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    launch(&program, "assign", 100 * US);
    program.stack = frame(&program, frame(&program, 0, "means.cu", "move", 25), "/lib/thrust/reference.h",
                          "thrust::get", 7);
    for (int i = 0; i < 30; i++)
      copy(&program, WPL_COPY_DEVICE_TO_HOST, WPL_MEMORY_PAGEABLE, 4, FALSE);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  wpl_assert_contains(first_is(&result, "small-copies", 25)->suggestion, "device_vector");
}

/* One step in `period` spends `wait` in a library's function. */
static Diagnosed diagnose_bursts(const char *file, const char *function, int period, int64_t wait) {
  Program program = program_new();
  WplId waiting = frame(&program, frame(&program, 0, "train.py", "train", 12), file, function, 9);
  for (int step = 0; step <= 2 * STEPS; step++) {
    int64_t start = program.now;
    if (step % period == 0)
      sampled(&program, waiting, WPL_LABEL_OFF_CPU, wait);
    train(&program, 10 * MS);
    synchronize(&program);
    add_run(&program, start);
  }
  return diagnose_typical(&program);
}

/* A loader's workers deliver their batches at once. With two, no step is an outlier. */
static void test_input_in_bursts(void) {
  static const struct {
    int workers;
    int64_t wait;
  } cases[] = {{4, 10 * MS}, {4, 30 * MS}, {4, 130 * MS}, {2, 130 * MS}, {8, 400 * MS}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(Diagnosed) result =
        diagnose_bursts("/lib/torch/utils/data/dataloader.py", "__next__", cases[i].workers, cases[i].wait);
    assert_major(result.findings, "slow-input");
    const WplFinding *finding = first_is(&result, "slow-input", 12);
    assert_about(finding->saving, (double)cases[i].wait / cases[i].workers);
    assert_about(wpl_range_duration(finding->gap), (double)cases[i].wait);
    wpl_assert_contains(finding->suggestion, "num_workers");
  }
}

static void test_frequent_checkpoints(void) {
  g_auto(Diagnosed) result = diagnose_bursts("/lib/torch/serialization.py", "save", 5, 200 * MS);
  assert_major(result.findings, "slow-step");
  const WplFinding *finding = first_is(&result, "slow-step", 12);
  assert_about(finding->saving, 40 * MS);
  assert_about(wpl_predict_duration(wpl_findings_graph(result.findings), finding->edit), 10 * MS);
}

static void test_loop_is_part_of_its_function(void) {
  Program program = program_new();
  WplId caller = frame(&program, 0, "train.py", "train", 12);
  WplId in_loop = frame(&program, caller, "train.py", "mask", 4);
  WplLabel loop = {"mask_loop_0", .kind = WPL_KIND_LOOP, .flags = WPL_LABEL_INFERRED, .site = in_loop};
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    sampled(&program, in_loop, 0, 3 * MS);
    wpl_sketch_add(&program.sketch, loop, start, program.now, 0);
    sampled(&program, frame(&program, caller, "train.py", "mask", 6), 0, 9 * MS);
    train(&program, 2 * MS);
    synchronize(&program);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  const WplFinding *finding = first_is(&result, "gpu-gap", 6);
  assert_about(finding->saving, 12 * MS);
  wpl_assert_contains(finding->details, "mask_loop_0");
  g_assert_null(find(result.findings, "long-cpu-loop"));
}

static void test_loop_that_samples_show_in_part(void) {
  Program program = program_new();
  WplLabel loop = {"norm_loop_0", .kind = WPL_KIND_LOOP, .flags = WPL_LABEL_INFERRED};
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    for (int i = 0; i < 40; i++) {
      train(&program, 50 * US);
      read_value(&program, 41);
      if (i == 24)
        wpl_sketch_add(&program.sketch, loop, start, program.now, 0);
    }
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_major(result.findings, "copy-in-loop");
  wpl_assert_contains(first_is(&result, "copy-in-loop", 41)->message, "norm_loop_0 makes 40 copies");
}

/* Everything in some steps takes longer, as on a busy machine. */
static void test_slow_steps_with_no_cause_come_last(void) {
  static const char *const kernels[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    sampled(&program, frame(&program, 0, "train.py", "prepare", 12), 0, MS);
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++)
      launch(&program, kernels[i], step % 10 == 7 ? 6 * MS : MS);
    synchronize(&program);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_major(result.findings, "gpu-gap blocking-sync slow-step");
}

static void test_healthy(void) {
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    program.now += 300 * US;
    copy(&program, WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PINNED, MB, TRUE);
    train(&program, 10 * MS);
    read_value(&program, 41);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_major(result.findings, "");
}

static void test_slow_step(void) {
  Program program = program_new();
  WplId saving =
      frame(&program, frame(&program, 0, "train.py", "train", 50), "/lib/torch/serialization.py", "save", 9);
  for (int step = 0; step < 2 * STEPS; step++) {
    int64_t start = program.now;
    train(&program, 10 * MS);
    synchronize(&program);
    if (step % 10 == 7)
      sampled(&program, saving, 0, 50 * MS);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  const WplFinding *finding = first_is(&result, "slow-step", 50);
  g_assert_cmpfloat_with_epsilon((double)finding->saving, 5.0 * MS, 0.5 * MS);
  wpl_assert_contains(finding->details, "files");
}

static void test_set_up_comes_last(void) {
  Program program = program_new();
  train(&program, US);
  sampled(&program, frame(&program, 0, "train.py", "build", 3), 0, 5000 * MS);
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    sampled(&program, frame(&program, 0, "train.py", "prepare", 12), 0, 20 * MS);
    train(&program, MS);
    add_run(&program, start);
  }
  g_auto(Diagnosed) typical = diagnose_typical(&program);
  assert_major(typical.findings, "gpu-gap");
  WplFocus all = wpl_focus_of_session(wpl_runs_session(typical.runs));
  g_autoptr(WplFindings) findings = wpl_diagnose(typical.runs, &all, NULL);
  assert_major(findings, "gpu-gap gpu-gap");
  g_assert_cmpstr(wpl_findings_get(findings, 0)->subject, ==, "prepare");
  g_assert_true(wpl_findings_get(findings, 1)->is_set_up);
}

static void test_page_migration(void) {
  Program program = program_new();
  WplLabel migration =
      wpl_label_of_copy(WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_MANAGED, WPL_MEMORY_MANAGED, WPL_LABEL_MIGRATION);
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    train(&program, 5 * MS);
    for (int page = 0; page < 40; page++) {
      int64_t at = start + (20 + 100 * page) * US;
      wpl_writer_add_event(program.sketch.writer,
                           &(WplRecord){at, at + 20 * US, MB, 0,
                                        wpl_writer_add(program.sketch.writer, WPL_TABLE_LABELS, &migration),
                                        program.sketch.stream});
    }
    synchronize(&program);
    add_run(&program, start);
  }
  g_auto(Diagnosed) result = diagnose_typical(&program);
  assert_major(result.findings, "page-migration");
  const WplFinding *finding = first_is(&result, "page-migration", 30);
  g_assert_cmpfloat_with_epsilon((double)finding->saving, 4.0 * MS, 0.4 * MS);
  wpl_assert_contains(finding->message, "40.0 MB");
}

static Diagnosed diagnose_branches(int64_t side) {
  Program program = program_new();
  for (int step = 0; step < STEPS; step++) {
    int64_t start = program.now;
    use_stream(&program, 8);
    launch(&program, "side", side);
    use_stream(&program, 7);
    launch(&program, "first", 600 * US);
    launch(&program, "second", 600 * US);
    call(&program, "cudaDeviceSynchronize", program.gpu_free - program.now + US);
    add_run(&program, start);
  }
  return diagnose_typical(&program);
}

static void test_critical_kernels(void) {
  g_auto(Diagnosed) result = diagnose_branches(900 * US);
  assert_major(result.findings, "critical-kernels");
  const WplFinding *finding = wpl_findings_get(result.findings, 0);
  wpl_assert_contains(finding->suggestion, "first, second");
  g_assert_null(strstr(finding->suggestion, "side"));
  /* The other branch binds long before the two are halved. */
  assert_about(finding->saving, 306 * US);
  assert_about(finding->least_saving, 240 * US);
}

/* The least fix saves 240 µs, and the other branch binds just after that. */
static void test_ends_of_a_range_differ(void) {
  g_auto(Diagnosed) result = diagnose_branches(962 * US);
  const WplFinding *finding = find(result.findings, "critical-kernels");
  g_assert_cmpint(finding->saving, >, 241 * US);
  g_assert_cmpint(finding->least_saving, ==, finding->saving);
}

static void check_missing_work(gboolean partly_read) {
  Program program = program_new();
  wpl_writer_info(program.sketch.writer)->partly_read = partly_read;
  train(&program, MS);
  synchronize(&program);
  if (!partly_read)
    wpl_writer_add_event(program.sketch.writer,
                         &(WplRecord){program.now, program.now + 50 * MS, 0, 0,
                                      wpl_writer_add(program.sketch.writer, WPL_TABLE_LABELS,
                                                     &(WplLabel){"Untimed", .kind = WPL_KIND_UNTIMED}),
                                      program.sketch.stream});
  program.now += 50 * MS;
  train(&program, MS);
  g_auto(Diagnosed) result = diagnose(&program);
  assert_major(result.findings, "");
}

/* A kernel that never ends holds up those of another stream, for which the CPU waits. */
static void check_delays_beside_untimed_work(void) {
  Program program = program_new();
  WplId untimed = wpl_writer_add(program.sketch.writer, WPL_TABLE_LABELS,
                                 &(WplLabel){"Untimed", .kind = WPL_KIND_UNTIMED});
  wpl_writer_add_event(program.sketch.writer, &(WplRecord){0, 20 * MS, 0, 0, untimed, program.sketch.stream});
  use_stream(&program, 8);
  for (int i = 0; i < 5; i++) {
    program.gpu_free = program.now + 3 * MS;
    train(&program, 20 * US);
    synchronize(&program);
  }
  g_auto(Diagnosed) result = diagnose(&program);
  g_assert_null(find(result.findings, "gpu-gap"));
}

static void test_missing_work_is_not_idleness(void) {
  check_delays_beside_untimed_work();
  check_missing_work(TRUE);
  check_missing_work(FALSE);
}

static void check_link(const char *device, const char *rate) {
  Program program = program_new();
  wpl_writer_set(program.sketch.writer, WPL_TABLE_DEVICES, program.sketch.device,
                 &(WplDevice){device, .compute_major = 10});
  copy(&program, WPL_COPY_HOST_TO_DEVICE, WPL_MEMORY_PAGEABLE, 100 * MB, FALSE);
  train(&program, MS);
  add_run(&program, 0);
  g_auto(Diagnosed) result = diagnose(&program);
  const WplFinding *finding = find(result.findings, "pageable-copy");
  /* As in the table of copies. */
  wpl_assert_contains(finding->message, "10.0 GB/s");
  wpl_assert_contains(finding->details, rate);
}

static void test_throughputs(void) {
  check_link("NVIDIA B200", "54.2 GB/s");
  check_link("NVIDIA GB300", "387 GB/s");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/cpu/round-trip", test_round_trip);
  g_test_add_func("/cpu/uses", test_uses_of_the_cpu);
  g_test_add_func("/cpu/stack-without-samples", test_stack_without_samples);
  g_test_add_func("/steps/waits-come-before-launches", test_waits_come_before_launches);
  g_test_add_func("/steps/wait-with-no-call", test_wait_with_no_call);
  g_test_add_func("/steps/launching-is-one-finding", test_launching_is_one_finding);
  g_test_add_func("/cpu/many-short-pauses", test_many_short_pauses);
  g_test_add_func("/steps/framework-goes-with-its-launches", test_framework_goes_with_its_launches);
  g_test_add_func("/steps/products-are-not-fused", test_products_are_not_fused);
  g_test_add_func("/steps/staged-uploads-of-a-helper", test_staged_uploads_of_a_helper);
  g_test_add_func("/steps/input-in-bursts", test_input_in_bursts);
  g_test_add_func("/steps/frequent-checkpoints", test_frequent_checkpoints);
  g_test_add_func("/steps/elements-of-a-device-vector", test_elements_of_a_device_vector);
  g_test_add_func("/cpu/loop-is-part-of-its-function", test_loop_is_part_of_its_function);
  g_test_add_func("/cpu/loop-that-samples-show-in-part", test_loop_that_samples_show_in_part);
  g_test_add_func("/steps/slow-with-no-cause-come-last", test_slow_steps_with_no_cause_come_last);
  g_test_add_func("/steps/healthy", test_healthy);
  g_test_add_func("/steps/slow", test_slow_step);
  g_test_add_func("/steps/set-up-comes-last", test_set_up_comes_last);
  g_test_add_func("/page-migration", test_page_migration);
  g_test_add_func("/critical-kernels", test_critical_kernels);
  g_test_add_func("/ends-of-a-range-differ", test_ends_of_a_range_differ);
  g_test_add_func("/missing-work-is-not-idleness", test_missing_work_is_not_idleness);
  g_test_add_func("/throughputs", test_throughputs);
  return g_test_run();
}
