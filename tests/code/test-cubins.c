/* Reads what nvcc made of inputs/kernels.cu. */
#include "code/edits.h"
#include "code/links.h"
#include "code/names.h"
#include "code/origins.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/sketch.h"

#include <utime.h>

#define SCALE "_Z5scaleIfLi3EEvPT_i"

static const char *compiled(const char *name) {
  const char *path = g_test_get_filename(G_TEST_BUILT, "code", name, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return path;
  g_test_skip("There was no nvcc to compile the kernels with.");
  return NULL;
}

static WplCubin *open_cubin(const char *name) {
  const char *path = compiled(name);
  if (path == NULL)
    return NULL;
  WplCubin *cubin = wpl_cubin_open(path);
  g_assert_nonnull(cubin);
  return cubin;
}

static void assert_lines(WplCubin *cubin, const char *symbol, const char *file, uint32_t line,
                         uint32_t last_line) {
  WplCodeLines lines;
  g_assert_true(wpl_cubin_function_lines(cubin, symbol, &lines));
  g_assert_true(g_str_has_suffix(lines.path, file));
  g_assert_null(strstr(lines.path, "/../"));
  g_assert_cmpuint(lines.line, ==, line);
  g_assert_cmpuint(lines.last_line, ==, last_line);
}

static void test_function_lines(gconstpointer name) {
  g_autoptr(WplCubin) cubin = open_cubin(name);
  if (cubin == NULL)
    return;
  g_assert_true(g_strv_contains(wpl_cubin_functions(cubin), SCALE));
  assert_lines(cubin, SCALE, "/kernels.cu", 9, 15);
  assert_lines(cubin, "plain", "/kernels.cu", 19, 22);
  assert_lines(cubin, "directed", "spec.dsl", 40, 42);
}

static void test_instruction_lines(void) {
  g_autoptr(WplCubin) cubin = open_cubin("sm90.cubin");
  if (cubin == NULL)
    return;
  WplCodeLines lines;
  uint64_t seen = 0;
  for (uint64_t offset = 0; wpl_cubin_line_at(cubin, "plain", offset, &lines); offset += 16) {
    g_assert_true(g_str_has_suffix(lines.path, "/kernels.cu"));
    seen |= UINT64_C(1) << lines.line;
  }
  /* The kernel, with atomicAdd on its own line 21, and the bodies of helper and late. */
  uint64_t expected = 1 << 19 | 1 << 20 | 1 << 21 | 1 << 22 | 1 << 5 | 1 << 25;
  g_assert_cmphex(seen & ~(UINT64_C(1) << 4 | 1 << 6), ==, expected);
  g_assert_false(wpl_cubin_line_at(cubin, "absent", 0, &lines));
}

static const char *symbol_named(WplCubin *cubin, const char *short_name) {
  for (const char *const *symbol = wpl_cubin_functions(cubin); *symbol != NULL; symbol++) {
    g_autofree char *name = wpl_name_demangle(*symbol), *shortened = wpl_name_shorten(name);
    if (g_str_equal(shortened, short_name))
      return *symbol;
  }
  g_error("No kernel is called %s", short_name);
}

static void test_lambdas(void) {
  g_autoptr(WplCubin) cubin = open_cubin("lambdas.cubin");
  if (cubin == NULL)
    return;
  static const struct {
    const char *name;
    uint32_t line, last_line;
  } kernels[] = {{"step::lambda#1 (for_all)", 32, 33},
                 {"step::lambda#2 (for_all)", 35, 35},
                 {"for_all<Clamp>", 22, 24},
                 {"read<Grid>", 15, 17},
                 {"step::lambda#1 (of_library)", 38, 38}};
  WplCodeLines lines;
  for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
    g_assert_true(wpl_cubin_kernel_lines(cubin, symbol_named(cubin, kernels[i].name), &lines));
    g_assert_true(g_str_has_suffix(lines.path, "/lambdas.cu"));
    g_assert_cmpuint(lines.line, ==, kernels[i].line);
    g_assert_cmpuint(lines.last_line, ==, kernels[i].last_line);
  }
  uint64_t seen = 0;
  for (uint64_t at = 0; wpl_cubin_line_at(cubin, symbol_named(cubin, kernels[0].name), at, &lines); at += 16)
    seen |= UINT64_C(1) << lines.line;
  /* The load in Grid's operator counts for the line that uses it. */
  g_assert_cmphex(seen & (1 << 6 | UINT64_C(1) << 32), ==, UINT64_C(1) << 32);
}

/* The program's own PTX shows only the kernel around the lambda. */
static void test_linking_a_lambda(void) {
  g_autoptr(WplCubin) cubin = open_cubin("lambdas.cubin");
  if (cubin == NULL)
    return;
  const char *symbol = symbol_named(cubin, "step::lambda#1 (for_all)");
  g_autofree char *name = wpl_name_demangle(symbol);
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){name, .kind = WPL_KIND_KERNEL}, 1, 2, 0);
  g_assert_true(wpl_writer_index(sketch.writer, NULL, NULL));
  g_autoptr(WplKernelLinker) linker = wpl_kernel_linker_new(sketch.writer, TRUE);
  wpl_kernel_linker_add_cubin(linker, cubin);
  g_autofree char *text = g_strdup_printf(
      ".version 8.0\n.entry %s(\n)\n{\n.loc 1 9 0\nret;\n}\n.file 1 \"lambdas.cu\"\n", symbol);
  g_autoptr(GBytes) wrapper = g_bytes_new(text, strlen(text));
  wpl_kernel_linker_add_ptx(linker, wrapper);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  const WplSite *site = wpl_session_site(session, wpl_session_label(session, 1)->site);
  g_assert_cmpuint(site->line, ==, 32);

  g_autoptr(GBytes) ptx = wpl_session_source_text(session, site->ptx);
  g_autoptr(GBytes) stored = wpl_session_source_text(session, site->machine_code);
  g_autoptr(WplLines) lines = wpl_lines_new(ptx);
  g_autoptr(WplMachineCode) code = wpl_machine_code_read(stored);
  g_assert_cmpuint(code->architecture, ==, 90);
  g_assert_nonnull(g_strstr_len(g_bytes_get_data(ptx, NULL), (gssize)g_bytes_get_size(ptx), "st.global"));
  uint32_t store = 0;
  for (uint32_t line = 1; strstr(wpl_lines_get(lines, line - 1), "st.global") == NULL; line++)
    store += !wpl_lines_start_with(lines, line, ".loc");
  const WplInstructionOrigin *origin =
      &g_array_index(code->origins, WplInstructionOrigin, code->origins->len - 1);
  while (origin > &g_array_index(code->origins, WplInstructionOrigin, 0) && origin->statement != store)
    origin--;
  g_assert_cmpstr(origin->file, ==, "lambdas.cu");
  g_assert_cmpuint(origin->line, ==, 33);
}

static void test_without_lines(void) {
  g_autoptr(WplCubin) cubin = open_cubin("bare.cubin");
  if (cubin == NULL)
    return;
  WplCodeLines lines;
  g_assert_false(wpl_cubin_function_lines(cubin, "plain", &lines));
  g_assert_null(wpl_cubin_ptx(cubin));
}

static void test_damage(void) {
  const char *path = compiled("sm90.cubin");
  if (path == NULL)
    return;
  g_autoptr(GBytes) whole = wpl_source_read(path, NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  int opened = 0;
  for (int round = 0; round < 1000; round++) {
    gsize size = round % 10 == 0 ? round * g_bytes_get_size(whole) / 1000 : g_bytes_get_size(whole);
    char *bytes = g_memdup2(g_bytes_get_data(whole, NULL), size);
    for (int i = 0; i < 20 && size > 0; i++)
      bytes[g_rand_int_range(random, 0, (int)size)] = (char)g_rand_int(random);
    g_autoptr(GBytes) image = g_bytes_new_take(bytes, size);
    g_autoptr(WplCubin) cubin = wpl_cubin_new(image);
    WplCodeLines lines;
    if (cubin != NULL && wpl_cubin_kernel_lines(cubin, "plain", &lines))
      opened++;
    if (cubin != NULL)
      g_free(wpl_cubin_ptx(cubin));
    G_GNUC_UNUSED g_autoptr(WplMachineCode) code =
        cubin != NULL ? wpl_cubin_machine_code(cubin, "plain") : NULL;
  }
  g_assert_cmpint(opened, >, 100);
}

static void test_linking(gconstpointer name) {
  const char *path = compiled(name);
  if (path == NULL)
    return;
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"void scale<float, 3>(float*, int)", .kind = WPL_KIND_KERNEL}, 1, 2, 0);
  g_autofree char *inputs = g_test_build_filename(G_TEST_DIST, "code", "inputs", NULL);
  /* The build names the file through "..". `warpline cc` gives it to the host's functions as this does. */
  g_autofree char *folder = realpath(inputs, NULL);
  g_autofree char *of_host = g_build_filename(folder, "kernels.cu", NULL);
  wpl_writer_add(sketch.writer, WPL_TABLE_SOURCES, &(WplSource){.path = of_host});
  g_assert_true(wpl_writer_index(sketch.writer, NULL, NULL));
  g_autoptr(WplKernelLinker) linker = wpl_kernel_linker_new(sketch.writer, TRUE);
  g_autoptr(WplCubin) cubin = g_str_has_suffix(name, ".cubin") ? open_cubin(name) : NULL;
  if (cubin != NULL)
    wpl_kernel_linker_add_cubin(linker, cubin);
  else
    wpl_kernel_linker_add_program(linker, path);
  wpl_link_sources(sketch.writer, &(WplLinkOptions){inputs, .store_text = TRUE});
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);

  const WplSite *site = wpl_session_site(session, wpl_session_label(session, 1)->site);
  g_autoptr(GBytes) text = wpl_session_source_text(session, site->ptx);
  g_autofree char *ptx = g_strndup(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
  wpl_assert_contains(ptx, ".entry " SCALE);
  g_assert_null(strstr(ptx, "plain"));
  g_assert_null(strstr(ptx, "\"/"));
  if (g_str_has_prefix(name, "bare")) {
    g_assert_cmpuint(site->source, ==, 0);
    return;
  }
  g_assert_cmpstr(wpl_session_source(session, site->source)->path, ==, "kernels.cu");
  for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_SOURCES); id++)
    g_assert_cmpint(g_str_equal(wpl_session_source(session, id)->path, "kernels.cu"), ==, id == site->source);
  g_assert_cmpuint(site->line, ==, 9);
  g_assert_cmpuint(site->last_line, ==, 15);
  g_assert_cmpuint(wpl_session_site(session, site->origin)->line, ==, 7);
  g_autoptr(WplLines) lines = wpl_lines_new(text);
  g_autoptr(WplOrigins) origins = wpl_origins_new(lines, "scale.ptx");
  uint32_t store = 1;
  while (store <= wpl_lines_count(lines) && strstr(wpl_lines_get(lines, store), "st.global") == NULL)
    store++;
  g_assert_cmpuint(wpl_origins_at(origins, store).line, ==, 14);
}

static void add_plain_at(WplKernelLinker *linker, const char *path) {
  g_autofree char *text = g_strdup_printf(
      ".version 8.0\n.target sm_90\n.entry plain(\n)\n{\n.loc 1 40 0\nret;\n}\n.file 1 \"%s\"\n", path);
  g_autoptr(GBytes) ptx = g_bytes_new(text, strlen(text));
  wpl_kernel_linker_add_ptx(linker, ptx);
}

/* One label is known to be the cubin's kernel. The other has only its name, which a second file has too. */
static void test_namesakes(void) {
  g_autoptr(WplCubin) cubin = open_cubin("sm90.cubin");
  if (cubin == NULL)
    return;
  WplSketch sketch = wpl_sketch_new();
  WplId known = wpl_link_kernel(sketch.writer, cubin, "plain");
  wpl_sketch_add(&sketch, (WplLabel){"plain", .kind = WPL_KIND_KERNEL, .site = known}, 1, 2, 0);
  wpl_sketch_add(&sketch, (WplLabel){"plain", .kind = WPL_KIND_KERNEL}, 3, 4, 0);
  g_assert_true(wpl_writer_index(sketch.writer, NULL, NULL));
  g_autoptr(WplKernelLinker) linker = wpl_kernel_linker_new(sketch.writer, TRUE);
  add_plain_at(linker, "/other.cu");
  wpl_kernel_linker_add_cubin(linker, cubin);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);

  const WplSite *site = wpl_session_site(session, wpl_session_label(session, 1)->site);
  g_assert_true(g_str_has_suffix(wpl_session_source(session, site->source)->path, "/kernels.cu"));
  g_autoptr(GBytes) text = wpl_session_source_text(session, site->ptx);
  g_assert_nonnull(g_strstr_len(g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), "kernels.cu"));
  site = wpl_session_site(session, wpl_session_label(session, 2)->site);
  g_assert_cmpuint(site->source, ==, 0);
  g_assert_cmpuint(site->ptx, ==, 0);
}

static void test_host_lines(void) {
  const char *path = compiled("host-lines.so");
  if (path == NULL)
    return;
  WplSketch sketch = wpl_sketch_new();
  wpl_sketch_add(&sketch, (WplLabel){"void scale<float, 3>(float*, int)", .kind = WPL_KIND_KERNEL}, 1, 2, 0);
  wpl_sketch_add(&sketch, (WplLabel){"plain", .kind = WPL_KIND_KERNEL}, 3, 4, 0);
  g_assert_true(wpl_writer_index(sketch.writer, NULL, NULL));
  g_autoptr(WplKernelLinker) linker = wpl_kernel_linker_new(sketch.writer, TRUE);
  g_autoptr(WplSymbols) module = wpl_symbols_new(path, NULL);
  wpl_kernel_linker_add_host_code(linker, module);
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);

  const WplSite *site = wpl_session_site(session, wpl_session_label(session, 1)->site);
  g_assert_true(g_str_has_suffix(wpl_session_source(session, site->source)->path, "/kernels.cu"));
  g_assert_cmpuint(site->line, ==, 9);
  g_assert_cmpuint(site->last_line, ==, 15);
  g_assert_cmpuint(wpl_session_site(session, wpl_session_label(session, 2)->site)->line, ==, 19);
}

static void note_innermost_frame(WplSymbols *module, const char *symbol, uint64_t address, gpointer name) {
  /* The function may begin with a landing pad of four bytes. */
  if (g_str_equal(symbol, "on_host"))
    *(char **)name =
        wpl_name_shorten(g_array_index(wpl_symbols_frames(module, address + 4), WplFrame, 0).function);
}

static void test_host_lambda(void) {
  const char *path = compiled("host-lines.so");
  if (path == NULL)
    return;
  g_autoptr(WplSymbols) module = wpl_symbols_new(path, NULL);
  g_autofree char *name = NULL;
  wpl_symbols_each(module, note_innermost_frame, &name);
  g_assert_cmpstr(name, ==, "on_host::operator()");
}

static guint count_edit_warnings(const char *path, const WplCompiledFile *compiled_as) {
  WplSketch sketch = wpl_sketch_new();
  wpl_writer_add(sketch.writer, WPL_TABLE_SOURCES, &(WplSource){path});
  g_autoptr(WplEdits) edits = wpl_edits_new();
  wpl_edits_check(edits, path, compiled_as->modified_at, compiled_as->size);
  wpl_edits_warn(edits, sketch.writer);
  wpl_link_sources(sketch.writer, &(WplLinkOptions){0});
  g_autoptr(WplSession) session = wpl_sketch_finish(&sketch);
  guint count = wpl_session_count(session, WPL_TABLE_WARNINGS);
  g_assert_cmpuint(wpl_session_source(session, 1)->is_stale, ==, count);
  return count;
}

static void test_edited_source(void) {
  g_autoptr(WplCubin) cubin = open_cubin("sm90.cubin");
  if (cubin == NULL)
    return;
  const WplCompiledFile *file = wpl_cubin_files(cubin);
  while (!g_str_has_suffix(file->path, "/kernels.cu"))
    file++;
  g_assert_cmpuint(count_edit_warnings(file->path, file), ==, 0);

  g_autofree char *text = g_strnfill(file->size, ' ');
  const char *newer = wpl_scratch_file("kernels.cu", text, -1),
             *shorter = wpl_scratch_file("kernels.cu", "", -1);
  utime(newer, &(struct utimbuf){.modtime = file->modified_at + 1});
  utime(shorter, &(struct utimbuf){.modtime = file->modified_at});
  g_assert_cmpuint(count_edit_warnings(newer, file), ==, 1);
  g_assert_cmpuint(count_edit_warnings(shorter, file), ==, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/cubins/function-lines/sm90", "sm90.cubin", test_function_lines);
  g_test_add_data_func("/cubins/function-lines/sm75", "sm75.cubin", test_function_lines);
  g_test_add_data_func("/cubins/function-lines/debug", "debug.cubin", test_function_lines);
  g_test_add_func("/cubins/instruction-lines", test_instruction_lines);
  g_test_add_func("/cubins/lambdas", test_lambdas);
  g_test_add_func("/cubins/linking/lambda", test_linking_a_lambda);
  g_test_add_func("/cubins/without-lines", test_without_lines);
  g_test_add_func("/cubins/damage", test_damage);
  g_test_add_data_func("/cubins/linking/cubin", "sm90.cubin", test_linking);
  g_test_add_data_func("/cubins/linking/packed-ptx", "default.o", test_linking);
  g_test_add_data_func("/cubins/linking/ptx-without-lines", "bare.o", test_linking);
  g_test_add_func("/cubins/namesakes", test_namesakes);
  g_test_add_func("/cubins/edited-source", test_edited_source);
  g_test_add_func("/cubins/host-lines", test_host_lines);
  g_test_add_func("/cubins/host-lambda", test_host_lambda);
  return g_test_run();
}
