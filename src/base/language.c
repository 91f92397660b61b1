#include "base/language.h"

#include "base/paths.h"

#include <libintl.h>
#include <locale.h>

/* The C locale with the user's character set. */
static locale_t english_locale;

/* GLib would turn non-ASCII options and help into question marks under the C locale. */
static void keep_utf8(void) {
  if (g_str_equal(setlocale(LC_CTYPE, NULL), "C"))
    setlocale(LC_CTYPE, "C.UTF-8");
}

void wpl_language_init(void) {
  setlocale(LC_CTYPE, "");
  keep_utf8();
  english_locale = duplocale(LC_GLOBAL_LOCALE);
  setlocale(LC_ALL, "");
  keep_utf8();

  g_autofree char *folder = wpl_path_of_translations();
  bindtextdomain(GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
  /* GLib decides at its first call whether to translate at all. That must not be under a WplEnglish. */
  (void)g_dgettext(NULL, "");
}

/* A WplEnglish is the locale to go back to. */
WplEnglish *wpl_english_begin(void) {
  return (WplEnglish *)uselocale(english_locale);
}

void wpl_english_end(WplEnglish *english) {
  uselocale((locale_t)english);
}
