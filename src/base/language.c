#include "base/language.h"

#include "base/paths.h"

#include <libintl.h>
#include <locale.h>

void wpl_language_init(void) {
  setlocale(LC_ALL, "");
  /* GLib would turn non-ASCII options and help into question marks under the C locale. */
  if (g_str_equal(setlocale(LC_CTYPE, NULL), "C"))
    setlocale(LC_CTYPE, "C.UTF-8");
  g_autofree char *folder = wpl_path_of_translations();
  bindtextdomain(GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
  /* GLib decides at its first call whether to translate at all. That must not be under a WplEnglish. */
  (void)g_dgettext(NULL, "");
}

/* A WplEnglish is the locale to go back to. */
WplEnglish *wpl_english_begin(void) {
  locale_t users = duplocale(LC_GLOBAL_LOCALE);
  return (WplEnglish *)uselocale(newlocale(LC_ALL_MASK & ~LC_CTYPE_MASK, "C", users));
}

void wpl_english_end(WplEnglish *english) {
  freelocale(uselocale((locale_t)english));
}
