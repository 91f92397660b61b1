#include "instrument/tokens.h"

#include <string.h>

static unsigned offset_of(CXSourceLocation location) {
  unsigned offset = 0;
  clang_getFileLocation(location, NULL, NULL, NULL, &offset);
  return offset;
}

/* Whether the white space between two tokens holds a line end that no backslash joins. */
static gboolean ends_line(const char *text, unsigned begin, unsigned end) {
  gboolean joined = FALSE;
  for (unsigned i = begin; i < end; i++) {
    if (text[i] == '\n' && !joined)
      return TRUE;
    joined = text[i] == '\\' || (joined && text[i] != '\n');
  }
  return FALSE;
}

static void mark_skipped(WplFile *file, CXTranslationUnit clang) {
  CXSourceRangeList *skipped = clang_getSkippedRanges(clang, file->handle);
  for (unsigned i = 0; i < skipped->count; i++) {
    int end = wpl_token_at(file, offset_of(clang_getRangeEnd(skipped->ranges[i])));
    int first = wpl_token_at(file, offset_of(clang_getRangeStart(skipped->ranges[i])));
    for (int index = first; index < end; index++)
      g_array_index(file->tokens, WplToken, index).is_skipped = TRUE;
  }
  clang_disposeSourceRangeList(skipped);
}

void wpl_file_tokenize(WplFile *file, CXTranslationUnit clang) {
  if (file->tokens != NULL)
    return;
  CXToken *raw = NULL;
  unsigned n_raw = 0;
  clang_tokenize(clang,
                 clang_getRange(clang_getLocationForOffset(clang, file->handle, 0),
                                clang_getLocationForOffset(clang, file->handle, file->size)),
                 &raw, &n_raw);
  file->tokens = g_array_sized_new(FALSE, FALSE, sizeof(WplToken), n_raw);
  unsigned directive = 0, previous_end = 0;
  gboolean starts_line = TRUE;
  for (unsigned i = 0; i < n_raw; i++) {
    CXSourceRange extent = clang_getTokenExtent(clang, raw[i]);
    WplToken token = {offset_of(clang_getRangeStart(extent)), offset_of(clang_getRangeEnd(extent))};
    if (ends_line(file->text, previous_end, token.begin)) {
      starts_line = TRUE;
      directive = 0;
    }
    previous_end = token.end;
    if (clang_getTokenKind(raw[i]) == CXToken_Comment)
      continue;
    if (starts_line && file->text[token.begin] == '#')
      directive = file->tokens->len + 1;
    starts_line = FALSE;
    token.directive = directive;
    token.is_identifier = clang_getTokenKind(raw[i]) == CXToken_Identifier;
    g_array_append_val(file->tokens, token);
  }
  clang_disposeTokens(clang, raw, n_raw);
  mark_skipped(file, clang);
}

static gboolean exists(const WplFile *file, int index) {
  return index >= 0 && index < (int)file->tokens->len;
}

const WplToken *wpl_token(const WplFile *file, int index) {
  static const WplToken none = {0};
  return exists(file, index) ? &g_array_index(file->tokens, WplToken, index) : &none;
}

gboolean wpl_token_is(const WplFile *file, int index, const char *text) {
  const WplToken *token = wpl_token(file, index);
  size_t length = strlen(text);
  return token->end - token->begin == length && memcmp(file->text + token->begin, text, length) == 0;
}

int wpl_token_at(const WplFile *file, unsigned offset) {
  int low = 0, high = file->tokens->len;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (wpl_token(file, middle)->begin < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

int wpl_token_step(const WplFile *file, int index, int step) {
  do
    index += step;
  while (wpl_token(file, index)->directive != 0 || wpl_token(file, index)->is_skipped);
  return index;
}

int wpl_token_partner(const WplFile *file, int index) {
  int step = wpl_token_is(file, index, "(") ? 1 : -1;
  for (int depth = 0; exists(file, index); index = wpl_token_step(file, index, step)) {
    depth += wpl_token_is(file, index, "(") - wpl_token_is(file, index, ")");
    if (depth == 0)
      break;
  }
  return index;
}

unsigned wpl_macro_use_end(const WplFile *file, unsigned offset) {
  int last = wpl_token_at(file, offset);
  if (wpl_token_is(file, wpl_token_step(file, last, 1), "("))
    last = wpl_token_partner(file, wpl_token_step(file, last, 1));
  return MAX(offset, wpl_token(file, last)->end);
}

gboolean wpl_file_has_token_between(const WplFile *file, unsigned begin, unsigned end, const char *text) {
  for (int index = wpl_token_at(file, begin), last = wpl_token_at(file, end); index < last; index++)
    if (wpl_token_is(file, index, text) && !wpl_token(file, index)->is_skipped)
      return TRUE;
  return FALSE;
}
