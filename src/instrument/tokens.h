/* A file's tokens as they are written: macros unexpanded, preprocessor lines included. */
#pragma once

#include "instrument/unit.h"

/* Fills in file->tokens, unless that is done. The rest of this header needs it. */
void wpl_file_tokenize(WplFile *file, CXTranslationUnit clang);

/* Tokens are named by index. One that is out of range reads as an empty token. */
const WplToken *wpl_token(const WplFile *file, int index);
gboolean wpl_token_is(const WplFile *file, int index, const char *text);
/* The first that begins at or after `offset`. O(log n). */
int wpl_token_at(const WplFile *file, unsigned offset);
/* The nearest that the compiler proper sees, after (`step` 1) or before (`step` -1) this one. */
int wpl_token_step(const WplFile *file, int index, int step);
/* The other parenthesis of a pair. */
int wpl_token_partner(const WplFile *file, int index);
/* Where the use of a macro that begins at `offset` ends. */
unsigned wpl_macro_use_end(const WplFile *file, unsigned offset);
gboolean wpl_file_has_token_between(const WplFile *file, unsigned begin, unsigned end, const char *text);
