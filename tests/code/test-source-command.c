#include "support/process.h"
#include "support/scratch.h"

#include <sys/stat.h>

#define TAGGED "void fog() {\n  // 'fog:2' b = a;\n  b = a;\n}\n"
#define source(project, ...)                                                                                 \
  wpl_run_in(project, (const char *const[]){"warpline", "source", __VA_ARGS__, NULL})

/* `expected` has @ for the project's folder. */
static void assert_prints(WplOutcome outcome, const char *project, const char *expected) {
  g_autoptr(GString) text = g_string_new(expected);
  g_string_replace(text, "@", project, 0);
  g_assert_cmpstr(outcome.out, ==, text->str);
  g_assert_cmpint(outcome.status, ==, 0);
  wpl_outcome_clear(&outcome);
}

static void test_chain(void) {
  const char *project = wpl_scratch_folder();
  wpl_scratch_put(project, "fog.m", "\nb = a;\n");
  wpl_scratch_put(project, "codegen/lib/fog/fog.cu", TAGGED);
  wpl_scratch_put(project, "codegen/lib/fog/fog.ptx",
                  "{\n.loc 1 3 1\nmov;\n}\n.file 1 \"/elsewhere/fog.cu\"\n");
  assert_prints(source(project, "codegen/lib/fog/fog.cu:3"), project, "@/fog.m:2\n");
  assert_prints(source(project, "codegen/lib/fog/fog.ptx:3:7"), project, "@/fog.m:2\n");
  assert_prints(source(project, "--chain", "codegen/lib/fog/fog.ptx:3"), project,
                "@/codegen/lib/fog/fog.cu:3\n@/fog.m:2\n");
}

static void test_finding_the_source(void) {
  const char *project = wpl_scratch_folder();
  wpl_scratch_put(project, "out/fog.cu", TAGGED);
  g_auto(WplOutcome) unfound = source(project, "out/fog.cu:3");
  g_assert_cmpstr(unfound.out, ==, "fog.m:2\n");
  wpl_assert_contains(unfound.err, "--source-dir");

  wpl_scratch_put(project, "matlab/+pkg/fog.m", "");
  assert_prints(source(project, "out/fog.cu:3", "--source-dir", "matlab"), project,
                "@/matlab/+pkg/fog.m:2\n");
  wpl_scratch_put(project, "codegen/dll/fog/fog.cu", TAGGED);
  assert_prints(source(project, "codegen/dll/fog/fog.cu:3"), project, "@/matlab/+pkg/fog.m:2\n");

  wpl_scratch_put(project, "other/deep/down/fog.m", "");
  g_autofree char *mex = g_strdup_printf(TAGGED "static emlrtRTEInfo info{2, 1, \"fog\",\n  \"%.5s\"\n  "
                                                "\"%s/other/deep/down/fog.\"\n \"m\" // pName\n};\n",
                                         project, project + 5);
  wpl_scratch_put(project, "codegen/mex/fog/fog.cu", mex);
  assert_prints(source(project, "codegen/mex/fog/fog.cu:3"), project, "@/other/deep/down/fog.m:2\n");
}

static void test_notes_and_circles(void) {
  const char *project = wpl_scratch_folder();
  wpl_scratch_put(project, "model.c", "/* Gain: '<S4>/N\033ame' */\ny = 2 * u;\n");
  assert_prints(source(project, "model.c:2"), project, "Gain: '<S4>/N\\x1bame'\n");
  wpl_scratch_put(project, "a.c", "#line 2 \"b.c\"\nx;\n");
  wpl_scratch_put(project, "b.c", "#line 2 \"a.c\"\nx;\n");
  assert_prints(source(project, "a.c:2"), project, "@/a.c:2\n");
}

static void test_failures(void) {
  const char *project = wpl_scratch_folder();
  g_autofree char *pipe = g_build_filename(project, "pipe.cu", NULL);
  g_assert_cmpint(mkfifo(pipe, 0600), ==, 0);
  wpl_scratch_put(project, "fog.cu", TAGGED);
  wpl_scratch_put(project, "plain.cu", "int a;\n");
  wpl_scratch_put(project, "off.cu", "// GPU Coder version : 24.2\nint a;\n");
  wpl_check_refusal(source(project, "fog.cu:1"), 1, "Line 1");
  wpl_check_refusal(source(project, "fog.cu:9"), 1, "only 4 lines");
  wpl_check_refusal(source(project, "plain.cu:1"), 1, "names no source");
  wpl_check_refusal(source(project, "off.cu:2"), 1, "MATLABSourceComments");
  wpl_check_refusal(source(project, "absent.cu:1"), 1, "No such file");
  wpl_check_refusal(source(project, "pipe.cu:1"), 1, "not a regular file");
  wpl_check_refusal(source(project, "fog.cu"), 2, "a file and a line");
  wpl_check_refusal(source(project, "fog.cu:0"), 2, "a file and a line");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/source/chain", test_chain);
  g_test_add_func("/source/finding-the-source", test_finding_the_source);
  g_test_add_func("/source/notes-and-circles", test_notes_and_circles);
  g_test_add_func("/source/failures", test_failures);
  return g_test_run();
}
