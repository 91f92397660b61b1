/* What `warpline cc` must leave as it is, and what it does when it cannot instrument. */
#include "scopes.h"

#include "base/paths.h"

#include <glib/gstdio.h>

#define LOOP                                                                                                 \
  "#include <stdio.h>\nint main(int n, char **v) {\n  for (int i = 0; i < n; i++)\n    puts(v[i]);\n}\n"
static gboolean holds(const char *folder, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return wpl_file_holds(path, text);
}

static WplOutcome instrument(const char *folder, const char *const *command) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "warpline", "cc", NULL);
  g_strv_builder_addv(builder, (const char **)command);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  return wpl_run_in(folder, (const char *const *)argv);
}

/* Runs `command` plainly and then instrumented, each followed by `check`, whose outcome must be the same.
 * Returns what was printed beyond the compiler's own messages. */
static const char *compare(const char *folder, const char *const *command, const char *const *check) {
  g_auto(WplOutcome) plain = wpl_run_in(folder, command);
  g_auto(WplOutcome) expected = wpl_run_in(folder, check);
  g_auto(WplOutcome) marked = instrument(folder, command);
  g_auto(WplOutcome) found = wpl_run_in(folder, check);
  g_assert_cmpint(marked.status, ==, plain.status);
  g_assert_cmpstr(marked.out, ==, plain.out);
  if (!g_str_has_prefix(marked.err, plain.err))
    g_assert_cmpstr(marked.err, ==, plain.err);
  g_assert_cmpint(found.status, ==, expected.status);
  g_assert_cmpstr(found.out, ==, expected.out);
  return g_intern_string(marked.err + strlen(plain.err));
}

static void test_c_behaves_the_same(gconstpointer compiler) {
  const char *folder = wpl_scratch_folder();
  if (!wpl_test_needs(compiler))
    return;
  const char *notes = compare(folder,
                              WPL_WORDS(compiler, "-std=c89", "-pedantic-errors", "-O2",
                                        wpl_test_program("shapes.c"), "-o", "shapes"),
                              WPL_WORDS("./shapes"));
  g_auto(GStrv) lines = g_strsplit(notes, "\n", -1);
  g_assert_cmpuint(g_strv_length(lines), ==, 4);
  wpl_assert_contains(lines[0], "shapes.c:58: This loop is not instrumented, because a macro");
  wpl_assert_contains(lines[1], "shapes.c:60: This loop is not instrumented, because a jump");
  wpl_assert_contains(lines[2], "shapes.c:65: This loop is not instrumented");
  g_assert_true(holds(folder, "shapes", "header_place_loop_0"));
}

static void test_cxx_behaves_the_same(gconstpointer compiler) {
  const char *folder = wpl_scratch_folder();
  if (!wpl_test_needs(compiler))
    return;
  g_assert_cmpstr(
      compare(folder,
              WPL_WORDS(compiler, "-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Wold-style-cast",
                        "-Wpedantic", "-Werror", wpl_test_program("shapes.cpp"), "-o", "shapes"),
              WPL_WORDS("./shapes")),
      ==, "");
  g_assert_true(holds(folder, "shapes", "throws_loop_0"));
}

static void test_device_code_is_left_alone(void) {
  const char *folder = wpl_scratch_folder();
  if (!wpl_test_needs(WPL_NVCC))
    return;
  const char *without_columns = "s/((loc|inlined_at).[0-9]+ [0-9]+) [0-9]+/\\1/g";
  g_assert_cmpstr(compare(folder,
                          WPL_WORDS(WPL_NVCC, "--extended-lambda", "-lineinfo", "-keep", "-MD", "-MF",
                                    "kernels.d", "-c", wpl_test_program("kernels.cu")),
                          WPL_WORDS("sed", "-E", without_columns, "kernels.ptx", "kernels.d")),
                  ==, "");
  g_assert_true(holds(folder, "kernels.ptx", ".entry"));
  g_assert_true(holds(folder, "kernels.o", "launch_loop_0"));
  g_assert_true(holds(folder, "kernels.o", "on_both_loop_0"));
  g_assert_false(holds(folder, "kernels.o", "on_device_loop_0"));
}

static void test_names_stay(gconstpointer compiler) {
  const char *folder = wpl_scratch_folder();
  if (!wpl_test_needs(compiler))
    return;
  wpl_scratch_put(folder, "my \"src\"/main.c",
                  "\xef\xbb\xbf#include \"../lib/say.h\"\r\n#include <say.h>\r\n"
                  "int main(void) {\r\n  for (int i = 0; i < 2; i++)\r\n    say(__FILE__, __LINE__);\r\n}");
  wpl_scratch_put(
      folder, "lib/say.h",
      "#pragma once\n#include <stdio.h>\n"
      "static void say(const char *file, int line) { printf(\"%s %d %s\\n\", file, line, __FILE__); }\n");
  wpl_scratch_put(folder, "options", "-I\nlib\n");
  const char *check = "./main; cat main.d; ls -AR; addr2line -e main $(nm main | sed -n 's/ T main$//p')";
  g_assert_cmpstr(compare(folder,
                          WPL_WORDS(compiler, "-g", "-MD", "@options", "my \"src\"/main.c", "-o", "main"),
                          WPL_WORDS("sh", "-c", check)),
                  ==, "");
  g_assert_true(holds(folder, "main", "main_loop_0"));
}

static void test_messages_stay(gconstpointer compiler) {
  const char *folder = wpl_scratch_folder();
  if (!wpl_test_needs(compiler))
    return;
  wpl_scratch_put(folder, "on-marked-line.c",
                  "int f(unsigned n) { int s = 0; for (int i = 0; i < n; i++) s++; return s; }\n");
  wpl_scratch_put(folder, "elsewhere.c", LOOP "static int unused;\n");
  wpl_scratch_put(folder, "wrong.c", "int f(int n) { for (int i = 0; i < n; i++) missing++; }\n");
  wpl_scratch_put(folder, "unlinkable.c", "void missing(void);\nint main(void) { missing(); }\n");
  const char *const *nothing = WPL_WORDS("true");
  g_assert_cmpstr(compare(folder, WPL_WORDS(compiler, "-Wextra", "-c", "on-marked-line.c"), nothing), ==, "");
  g_assert_true(holds(folder, "on-marked-line.o", "f_loop_0"));
  g_assert_cmpstr(compare(folder, WPL_WORDS(compiler, "-Wall", "-c", "elsewhere.c"), nothing), ==, "");
  g_assert_cmpstr(compare(folder, WPL_WORDS(compiler, "-c", "wrong.c"), nothing), ==, "");
  g_assert_cmpstr(compare(folder, WPL_WORDS(compiler, "-c", "absent.c"), nothing), ==, "");
  g_assert_cmpstr(compare(folder, WPL_WORDS(compiler, "-E", "elsewhere.c"), nothing), ==, "");
  g_assert_cmpstr(compare(folder, WPL_WORDS(compiler, "--version"), nothing), ==, "");
  g_auto(WplOutcome) unlinkable = instrument(folder, WPL_WORDS(compiler, "unlinkable.c"));
  g_assert_cmpint(unlinkable.status, ==, 1);
  g_assert_null(strstr(unlinkable.err, "warpline cc"));
}

static void test_precompiled_header(gconstpointer compiler) {
  const char *folder = wpl_scratch_folder();
  if (!wpl_test_needs(compiler))
    return;
  wpl_scratch_put(folder, "all.h",
                  "#pragma once\nint puts(const char *);\nstatic void say(void) { puts(WORD); }\n");
  wpl_scratch_put(folder, "a.c", "#include \"all.h\"\nint main(int n, char **v) { while (n--) say(); }\n");
  wpl_must_run_in(folder, WPL_WORDS("warpline", "cc", compiler, "-DWORD=__FILE__", "-x", "c-header", "all.h",
                                    "-o", "all.h.gch"));
  g_assert_cmpstr(compare(folder, WPL_WORDS(compiler, "-DWORD=__FILE__", "-include", "all.h", "a.c"),
                          WPL_WORDS("./a.out")),
                  ==, "");
  g_assert_true(holds(folder, "a.out", "main_loop_0"));
}

/* Only the compiler finds out that this lambda must run at compile time. */
static void test_retreats_from_one_function(void) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(folder, "a.cpp",
                  LOOP "int f() {\n  auto sum = [](int n) { int s = 0; while (n) s += n--; return s; };\n"
                       "  static_assert(sum(3) == 6);\n  return sum(4);\n}\n");
  const char *notes = compare(folder, WPL_WORDS("g++", "-std=c++17", "a.cpp"), WPL_WORDS("./a.out"));
  wpl_assert_contains(notes, "a.cpp:7: “f_lambda_0” is not instrumented");
  g_assert_true(holds(folder, "a.out", "main_loop_0"));
}

static void test_what_clang_cannot_parse(void) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(
      folder, "a.c",
      LOOP "int f(int n) {\n  int nested(void) { return n; }\n  while (nested()) n--;\n  return n;\n}\n");
  wpl_assert_contains(compare(folder, WPL_WORDS("gcc", "a.c"), WPL_WORDS("./a.out")),
                      "a.c:6: The loops of “f” are not instrumented");
  g_assert_true(holds(folder, "a.out", "main_loop_0"));
}

static void test_compiles_unchanged_as_last_resort(void) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(folder, "a.c", LOOP);
  wpl_scratch_put(folder, "picky", "#!/bin/sh\ngcc -E a.c | grep -q warpline_ && exit 3\nexec gcc \"$@\"\n");
  wpl_scratch_put(folder, "remote", "#!/bin/sh\nexec env -u LD_PRELOAD gcc \"$@\"\n");
  wpl_must_run_in(folder, WPL_WORDS("chmod", "+x", "picky", "remote"));
  for (const char *const *compiler = WPL_WORDS("./picky", "./remote"); *compiler != NULL; compiler++) {
    wpl_assert_contains(compare(folder, WPL_WORDS(*compiler, "a.c"), WPL_WORDS("./a.out")),
                        "a.c is compiled without instrumentation");
    g_assert_false(holds(folder, "a.out", "main_loop_0"));
  }
}

static void test_survives_a_crash_of_the_parser(void) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(folder, "a.c", LOOP "#ifdef __clang__\n#pragma clang __debug crash\n#endif\n");
  /* libclang's own recovery is switched off, as it is in effect when the stack overflows. */
  g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", TRUE);
  g_auto(WplOutcome) outcome = instrument(folder, WPL_WORDS("gcc", "a.c"));
  g_unsetenv("LIBCLANG_DISABLE_CRASH_RECOVERY");
  g_assert_cmpint(outcome.status, ==, 0);
  wpl_assert_contains(outcome.err, "a.c is compiled without instrumentation");
  wpl_must_run_in(folder, WPL_WORDS("./a.out"));
}

static void test_tail_recursion_stays_a_loop(void) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(
      folder, "a.c",
      "int puts(const char *);\n"
      "long down(long n, long sum) { if (n == 0) return sum + !puts(\"\"); return down(n - 1, sum ^ n); }\n"
      "int main(int n, char **v) { return down(n * 50000000L, 0) & 63; }\n");
  g_assert_cmpstr(compare(folder, WPL_WORDS("gcc", "-O2", "a.c"), WPL_WORDS("./a.out")), ==, "");
}

static void test_wrong_usage(void) {
  g_auto(WplOutcome) bare = wpl_run("warpline", "cc");
  g_assert_cmpint(bare.status, ==, 2);
  g_auto(WplOutcome) absent = wpl_run("warpline", "cc", "no-such-compiler", "a.c");
  g_assert_cmpint(absent.status, ==, 127);
  wpl_assert_contains(absent.err, "no-such-compiler");
}

static void test_loops_are_still_vectorized(void) {
  const char *folder = wpl_scratch_folder();
  wpl_scratch_put(
      folder, "a.c",
      "void scale(float *a, int n) {\n  for (int i = 0; i < n; i++)\n    a[i] *= 2;\n}\n"
      "int sum(const int *a, const int *end) {\n  int s = 0;\n  while (a != end)\n    s += *a++;\n  return "
      "s;\n}\n");
  g_auto(WplOutcome) outcome =
      instrument(folder, WPL_WORDS("gcc", "-O3", "-fopt-info-vec=report", "-c", "a.c"));
  g_assert_true(holds(folder, "a.o", "sum_loop_0"));
  g_autofree char *path = g_build_filename(folder, "report", NULL);
  g_autofree char *report = wpl_contents_of(path);
  g_assert_true(g_regex_match_simple("a.c:2:.*loop vectorized", report, 0, 0));
  g_assert_true(g_regex_match_simple("a.c:7:.*loop vectorized", report, 0, 0));
}

/* The script gets Warpline as $0, and leaves `out/app`. */
static void test_build_system(gconstpointer script) {
  g_auto(GStrv) words = g_strsplit(script, " ", 2);
  const char *folder = wpl_scratch_folder();
  if (!wpl_test_needs(words[0]))
    return;
  wpl_scratch_put(folder, "app.c", LOOP);
  wpl_scratch_put(folder, "Makefile", "out/app: app.o\n\tmkdir -p out && $(CC) -o $@ $^\n");
  wpl_scratch_put(folder, "CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.18)\nproject(app C)\nadd_executable(app app.c)\n");
  wpl_scratch_put(folder, "meson.build", "project('app', 'c')\nexecutable('app', 'app.c')\n");
  g_autofree char *warpline = wpl_path_of_program("warpline");
  g_autofree char *command = g_strconcat("export CC=\"$0 cc gcc\"; ", script, NULL);
  wpl_must_run_in(folder, WPL_WORDS("sh", "-c", command, warpline));
  g_assert_true(holds(folder, "out/app", "main_loop_0"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/compile/c/gcc", "gcc", test_c_behaves_the_same);
  g_test_add_data_func("/compile/c/clang", "clang", test_c_behaves_the_same);
  g_test_add_data_func("/compile/c++/gcc", "g++", test_cxx_behaves_the_same);
  g_test_add_data_func("/compile/c++/clang", "clang++", test_cxx_behaves_the_same);
  g_test_add_func("/compile/device-code", test_device_code_is_left_alone);
  g_test_add_data_func("/compile/names/gcc", "gcc", test_names_stay);
  g_test_add_data_func("/compile/names/clang", "clang", test_names_stay);
  g_test_add_data_func("/compile/messages/gcc", "gcc", test_messages_stay);
  g_test_add_data_func("/compile/messages/clang", "clang", test_messages_stay);
  g_test_add_data_func("/compile/precompiled/gcc", "gcc", test_precompiled_header);
  g_test_add_data_func("/compile/precompiled/clang", "clang", test_precompiled_header);
  g_test_add_func("/compile/retreat", test_retreats_from_one_function);
  g_test_add_func("/compile/unparsable", test_what_clang_cannot_parse);
  g_test_add_func("/compile/unchanged", test_compiles_unchanged_as_last_resort);
  g_test_add_func("/compile/parser-crash", test_survives_a_crash_of_the_parser);
  g_test_add_func("/compile/tail-recursion", test_tail_recursion_stays_a_loop);
  g_test_add_func("/compile/wrong-usage", test_wrong_usage);
  g_test_add_func("/compile/vectorized", test_loops_are_still_vectorized);
  g_test_add_data_func("/compile/make", "make -j2", test_build_system);
  g_test_add_data_func(
      "/compile/cmake",
      "cmake -B out -DCMAKE_C_COMPILER=gcc \"-DCMAKE_C_COMPILER_LAUNCHER=$0;cc\" && cmake --build out",
      test_build_system);
  g_test_add_data_func("/compile/meson", "meson setup out && ninja -C out", test_build_system);
  return g_test_run();
}
