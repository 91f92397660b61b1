/* People read their own language. Files and programs get English with a decimal point, in every locale. */
#pragma once

#include <glib.h>

/* Adopts the user's locale and finds the translations. Call it first in main. */
void wpl_language_init(void);

/* While one lives, this thread translates nothing and writes numbers as in the C locale. They nest.
 *
 *   g_autoptr(WplEnglish) english = wpl_english_begin(); */
typedef struct WplEnglish WplEnglish;
WplEnglish *wpl_english_begin(void);
void wpl_english_end(WplEnglish *english);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WplEnglish, wpl_english_end)

/* Translates a message that was formatted in English, such as a session's warning, by finding the format that
 * it came from. Other text comes back unchanged. It goes through the whole catalogue. */
char *wpl_translate_stored(const char *message);
