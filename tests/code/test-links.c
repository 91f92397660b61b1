#include "code/lines.h"
#include "code/links.h"
#include "code/source-paths.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/sketch.h"

#include <sys/stat.h>
#include <unistd.h>

#define FOG_M "function fog\nfor p = 1:n\n  a = inner(p);\nend\nend\nfunction inner\nb = 1;\nend\n"
#define FOG_CU "void fog() {\n// 'fog:2'\nfor (;;) {\n// 'fog:7'\nb = 1;\n// 'fog:3'\na = b;\n}\n}\n"

/* A session with one loop on these lines of each path. */
static WplSession *link_loops(const char *const *paths, uint32_t line, uint32_t last_line,
                              WplLinkOptions options) {
  WplSketch sketch = wpl_sketch_new();
  for (int64_t i = 0; paths[i] != NULL; i++) {
    WplId source = wpl_writer_add(sketch.writer, WPL_TABLE_SOURCES, &(WplSource){.path = paths[i]});
    WplId site =
        wpl_writer_add(sketch.writer, WPL_TABLE_SITES, &(WplSite){.source = source, line, last_line});
    wpl_sketch_add(&sketch, (WplLabel){paths[i], .kind = WPL_KIND_LOOP, .site = site}, i * 10, i * 10 + 5, 0);
  }
  g_assert_true(wpl_writer_index(sketch.writer, NULL, NULL));
  wpl_link_sources(sketch.writer, &options);
  return wpl_sketch_finish(&sketch);
}

static const WplSite *site_of(WplSession *session, WplId label) {
  return wpl_session_site(session, wpl_session_label(session, label)->site);
}

static void assert_stored(WplSession *session, WplId source, const char *path, const char *text) {
  g_assert_cmpstr(wpl_session_source(session, source)->path, ==, path);
  g_autoptr(GBytes) stored = wpl_session_source_text(session, source);
  if (text == NULL)
    g_assert_null(stored);
  else
    g_assert_cmpmem(g_bytes_get_data(stored, NULL), g_bytes_get_size(stored), text, strlen(text));
}

static void test_generated_loop(void) {
  const char *project = wpl_scratch_folder();
  wpl_scratch_put(project, "fog.m", FOG_M);
  wpl_scratch_put(project, "codegen/lib/fog/fog.cu", FOG_CU);
  g_autofree char *absolute = g_build_filename(project, "codegen/../codegen/lib/fog/fog.cu", NULL);
  for (int store = FALSE; store <= TRUE; store++) {
    g_autoptr(WplSession) session = link_loops(WPL_WORDS(absolute, "codegen/lib/fog/fog.cu"), 3, 8,
                                               (WplLinkOptions){project, .store_text = store});
    const WplSite *site = site_of(session, 1), *origin = wpl_session_site(session, site->origin);
    g_assert_cmpuint(site_of(session, 2)->source, ==, site->source);
    assert_stored(session, site->source, "codegen/lib/fog/fog.cu", store ? FOG_CU : NULL);
    assert_stored(session, origin->source, "fog.m", store ? FOG_M : NULL);
    g_assert_cmpuint(strlen(wpl_session_source(session, origin->source)->digest), ==, 64);
    g_assert_cmpuint(origin->line, ==, 2);
    g_assert_cmpuint(origin->last_line, ==, 4);
  }
}

static void test_moved_sources(void) {
  const char *project = wpl_scratch_folder();
  wpl_scratch_put(project, "copy/cpu/fog.cu", "wrong");
  wpl_scratch_put(project, "copy/x/gpu/fog.cu", FOG_CU);
  g_autofree char *copy = g_build_filename(project, "copy", NULL);
  g_autoptr(WplSession) session =
      link_loops(WPL_WORDS("/build/gpu/fog.cu"), 3, 8, (WplLinkOptions){project, WPL_WORDS(copy), TRUE});
  assert_stored(session, site_of(session, 1)->source, "copy/x/gpu/fog.cu", FOG_CU);
  const WplSite *origin = wpl_session_site(session, site_of(session, 1)->origin);
  assert_stored(session, origin->source, "fog.m", NULL);
  g_assert_cmpuint(origin->line, ==, 2);
}

static void test_untrusted_paths(void) {
  const char *project = wpl_scratch_folder();
  wpl_scratch_put(project, "private.txt", "private");
  wpl_scratch_put(project, "src-private/notes.txt", "private");
  wpl_scratch_put(project, "src/.env", "private");
  wpl_scratch_put(project, "src/a.cu", "#line 1 \"../private.txt\"\nx;\n");
  g_autofree char *allowed = g_build_filename(project, "src", NULL);
  g_autofree char *link = g_build_filename(allowed, "link.cu", NULL);
  g_autofree char *private = g_build_filename(project, "private.txt", NULL);
  g_assert_cmpint(symlink(private, link), ==, 0);
  const char *const *paths = WPL_WORDS("src/a.cu", private, "src/../private.txt", "src/link.cu", "src/.env",
                                       "src-private/notes.txt");
  for (int with_folder = FALSE; with_folder <= TRUE; with_folder++) {
    g_autoptr(WplSession) session = link_loops(
        paths, 2, 2, (WplLinkOptions){project, with_folder ? WPL_WORDS(allowed) : NULL, TRUE, TRUE});
    for (WplId id = 1; id <= wpl_session_count(session, WPL_TABLE_SOURCES); id++) {
      g_autoptr(GBytes) text = wpl_session_source_text(session, id);
      g_assert_cmpint(text != NULL, ==, with_folder && id == 1);
      g_assert_cmpint(*wpl_session_source(session, id)->digest != '\0', ==, text != NULL);
    }
  }
}

static void test_what_is_no_file(void) {
  const char *project = wpl_scratch_folder();
  g_autofree char *pipe = g_build_filename(project, "pipe.cu", NULL);
  g_autofree char *huge = g_build_filename(project, "huge.cu", NULL);
  g_assert_cmpint(mkfifo(pipe, 0600), ==, 0);
  wpl_scratch_put(project, "huge.cu", "");
  g_assert_cmpint(truncate(huge, WPL_MAX_SOURCE_BYTES + 1), ==, 0);
  g_autoptr(WplSession) session =
      link_loops(WPL_WORDS("pipe.cu", "huge.cu", "."), 1, 1, (WplLinkOptions){project, .store_text = TRUE});
  assert_stored(session, 1, "pipe.cu", NULL);
  assert_stored(session, 2, "huge.cu", NULL);
  assert_stored(session, 3, ".", NULL);
}

static void test_inductor_kernel(void) {
  const char *project = wpl_scratch_folder();
  wpl_scratch_put(
      project, "cache/ab/cab.py",
      "@pointwise(\n    inductor_meta={},\n)\ndef fused(x,\n):\n    y = x\n\ndef later():\n    pass\n");
  wpl_scratch_put(project, "cache/cd/ccd.py",
                  "# kernel path: /old/ab/cab.py\n# Topologically Sorted Source Nodes: [y], Original ATen: "
                  "[aten.relu]\n");
  g_autoptr(WplSession) session =
      link_loops(WPL_WORDS("cache/ab/cab.py"), 4, 9, (WplLinkOptions){project, .store_text = TRUE});
  g_assert_cmpuint(site_of(session, 1)->last_line, ==, 6);
  const WplSite *origin = wpl_session_site(session, site_of(session, 1)->origin);
  assert_stored(session, origin->source, "PyTorch operators", "aten.relu  # y\n");
  g_assert_true(wpl_session_source(session, origin->source)->embedded);
}

static void assert_tidied(const char *folder, const char *path, const char *expected) {
  g_autofree char *whole = g_strconcat(folder, path, NULL);
  g_autofree char *tidy = wpl_path_tidy(whole);
  g_assert_true(g_str_has_prefix(tidy, folder));
  g_assert_cmpstr(tidy + strlen(folder), ==, expected);
}

static void test_spellings(void) {
  const char *project = wpl_scratch_folder();
  wpl_scratch_put(project, "a.cu", "");
  wpl_scratch_put(project, "far/a.cu", "");
  wpl_scratch_put(project, "far/build/a.o", "");
  g_autofree char *link = g_build_filename(project, "build", NULL);
  g_assert_cmpint(symlink("far/build", link), ==, 0);
  assert_tidied(project, "/far/build/..//./a.cu", "/far/a.cu");
  assert_tidied(project, "/gone/../a.cu", "/a.cu");
  assert_tidied(project, "/build/../a.cu", "/build/../a.cu");
  assert_tidied(project, "/cuda/bin/../include/a.h", "/cuda/bin/../include/a.h");
  assert_tidied("", "../a.cu", "../a.cu");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/links/generated-loop", test_generated_loop);
  g_test_add_func("/links/moved-sources", test_moved_sources);
  g_test_add_func("/links/spellings", test_spellings);
  g_test_add_func("/links/untrusted-paths", test_untrusted_paths);
  g_test_add_func("/links/what-is-no-file", test_what_is_no_file);
  g_test_add_func("/links/inductor-kernel", test_inductor_kernel);
  return g_test_run();
}
