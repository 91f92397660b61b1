#include "base/language.h"
#include "base/units.h"
#include "code/files.h"
#include "support/scratch.h"

#include <glib/gi18n.h>
#include <stdio.h>

static void assert_becomes(const char *stored, const char *shown) {
  g_autofree char *translated = wpl_translate_stored(stored);
  g_assert_cmpstr(translated, ==, shown);
}

static void test_messages(void) {
  assert_becomes("it holds assembly code", "Sie enthält Assemblercode");
  assert_becomes("1 NVTX pop had no push and was ignored.",
                 "1 NVTX-Pop hatte kein Push und wurde ignoriert.");
  assert_becomes("The GPU dropped some of the samples of %n%s.",
                 "Die GPU hat einige Samples von %n%s verworfen.");
  assert_becomes("The pass for --line-profile could not be made: The output's name is empty.",
                 "Der Durchgang für --line-profile war nicht möglich: Der Name der Ausgabe ist leer.");
}

static void test_other_text(void) {
  static const char *const texts[] = {"", "%", "A word of a newer Warpline, at that.", "Run away"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    assert_becomes(texts[i], texts[i]);
}

static void assert_english(void) {
  g_autoptr(WplEnglish) english = wpl_english_begin();
  g_assert_cmpstr(_("Duration"), ==, "Duration");
  g_assert_cmpstr(wpl_format_time(1500).text, ==, "1.50 µs");
  assert_becomes("Duration", "Duration");
}

static void test_english(void) {
  WplEnglish *outer = wpl_english_begin();
  assert_english();
  g_assert_cmpstr(_("Duration"), ==, "Duration");
  wpl_english_end(outer);
  g_assert_cmpstr(_("Duration"), ==, "Dauer");
  g_assert_cmpstr(wpl_format_time(1500).text, ==, "1,50 µs");
}

static void test_title_of_notes(void) {
  g_autoptr(WplCodeFiles) files = wpl_code_files_new(NULL, NULL, FALSE);
  const WplCodeFile *model =
      wpl_code_files_find(files, wpl_scratch_file("model.c", "/* Gain: '<S4>/Name' */\n", -1));
  g_assert_cmpstr(wpl_origins_notes_title(model->origins), ==, "Simulink-Blöcke");
  g_assert_cmpstr(wpl_code_files_find_origin(files, model, WPL_ORIGIN_NOTES)->path, ==, "Simulink blocks");
}

int main(int argc, char **argv) {
  wpl_language_init();
  if (!g_str_equal(wpl_format_count(1000).text, "1.000"))
    return puts("1..0 # SKIP there is no German locale: install the package “locales”") < 0;
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/stored-text/messages", test_messages);
  g_test_add_func("/stored-text/other-text", test_other_text);
  g_test_add_func("/stored-text/english", test_english);
  g_test_add_func("/stored-text/title-of-notes", test_title_of_notes);
  return g_test_run();
}
