#include "instrument/preamble.h"

#include "instrument/words.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_CACHE_BYTES (256 << 20)

/* With the file `changed` in memory and `extra` arguments, where those are not NULL. */
static CXTranslationUnit parse_as(const WplParse *parse, const struct CXUnsavedFile *changed,
                                  const char *const *extra, unsigned options) {
  g_autoptr(GArray) unsaved = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));
  g_array_append_vals(unsaved, parse->stand_ins, parse->n_stand_ins);
  g_array_append_vals(unsaved, changed, changed != NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)parse->arguments);
  if (extra != NULL)
    g_strv_builder_addv(builder, (const char **)extra);
  g_auto(GStrv) arguments = g_strv_builder_end(builder);
  return clang_parseTranslationUnit(parse->index, changed != NULL ? changed->Filename : parse->path,
                                    (const char *const *)arguments, g_strv_length(arguments),
                                    (struct CXUnsavedFile *)unsaved->data, unsaved->len, options);
}

CXTranslationUnit wpl_parse(const WplParse *parse) {
  return parse_as(parse, NULL, NULL, parse->options);
}

/* Past a block comment, past a string, or else past one character. A backslash takes the next with it. */
static const char *step(const char *at) {
  if (at[0] == '/' && at[1] == '*')
    return strstr(at + 2, "*/") != NULL ? strstr(at + 2, "*/") + 2 : at + strlen(at);
  const char *close = *at == '"' ? strpbrk(at + 1, "\"\n") : NULL;
  if (close != NULL && *close == '"')
    return close + 1;
  return at + (*at != '\\' || at[1] == '\0' ? 1 : at[1] == '\r' && at[2] == '\n' ? 3 : 2);
}

static const char *end_of_line(const char *at) {
  for (gboolean is_comment = FALSE; *at != '\0' && *at != '\n';) {
    is_comment |= at[0] == '/' && at[1] == '/';
    at = is_comment && *at != '\\' ? at + 1 : step(at);
  }
  return at;
}

/* Up to the last #include that only comments, macros and whole conditions come before. */
static size_t preamble_length(const char *text) {
  size_t length = 0;
  int depth = 0;
  gboolean has_included = FALSE;
  for (const char *at = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0); *at != '\0';) {
    if (g_ascii_isspace(*at) || (at[0] == '/' && (at[1] == '*' || at[1] == '/'))) {
      at = at[0] == '/' && at[1] == '/' ? end_of_line(at) : step(at);
      continue;
    }
    const char *word = at + 1 + strspn(at + 1, " \t");
    g_autofree char *name = g_strndup(word, *at == '#' ? strspn(word, G_CSET_a_2_z) : 0);
    if (!WPL_IS_ONE_OF(name, "include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif"))
      break;
    depth += g_str_has_prefix(name, "if") - g_str_equal(name, "endif");
    has_included |= g_str_equal(name, "include");
    at = end_of_line(at);
    if (depth == 0 && has_included) {
      length = at - text;
      has_included = FALSE;
    }
  }
  return length;
}

/* Clang checks the headers that it has read, but not whether one that it missed has come since. */
static guint hash_header_names(const char *folder) {
  guint sum = 0;
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
    if (WPL_IS_ONE_OF(strrchr(name, '.') ?: "", ".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl"))
      sum += g_str_hash(name);
  return sum;
}

static char *name_in_cache(const WplParse *parse, const char *folder, const struct CXUnsavedFile *preamble) {
  g_autofree char *current = g_get_current_dir();
  g_autofree char *arguments = g_strjoinv("\n", (char **)parse->arguments);
  CXString version = clang_getClangVersion();
  g_autoptr(GString) key = g_string_new(NULL);
  g_string_printf(key, "%s\n%s\n%s\n%u\n%s\n", clang_getCString(version),
                  g_path_is_absolute(folder) ? "" : current, preamble->Filename, hash_header_names(folder),
                  arguments);
  clang_disposeString(version);
  for (unsigned i = 0; i < parse->n_stand_ins; i++)
    g_string_append(key, parse->stand_ins[i].Contents);
  g_string_append_len(key, preamble->Contents, preamble->Length);
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, key->len);
}

typedef struct {
  char *path;
  GStatBuf status;
} Entry;

static int newest_first(gconstpointer left, gconstpointer right) {
  time_t a = ((const Entry *)left)->status.st_mtime, b = ((const Entry *)right)->status.st_mtime;
  return (a < b) - (a > b);
}

static void trim_cache(const char *cache) {
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_autoptr(GDir) folder = g_dir_open(cache, 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
    Entry entry = {g_build_filename(cache, name, NULL)};
    g_lstat(entry.path, &entry.status);
    g_array_append_val(entries, entry);
  }
  g_array_sort(entries, newest_first);
  gint64 bytes = 0;
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = &g_array_index(entries, Entry, i);
    if ((bytes += entry->status.st_size) > MAX_CACHE_BYTES)
      g_unlink(entry->path);
    g_free(entry->path);
  }
}

/* As when a header opens a namespace that the file itself closes. */
static gboolean ends_inside_a_declaration(CXTranslationUnit unit) {
  gboolean found = FALSE;
  CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit);
  for (unsigned i = 0, n = clang_getNumDiagnosticsInSet(all); i < n && !found; i++) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
    CXString category = clang_getDiagnosticCategoryText(diagnostic);
    found = clang_Location_isFromMainFile(clang_getDiagnosticLocation(diagnostic)) &&
            g_strcmp0(clang_getCString(category), "Parse Issue") == 0;
    clang_disposeString(category);
    clang_disposeDiagnostic(diagnostic);
  }
  return found;
}

/* Clang gives the file its name only once it is whole. */
static gboolean precompile(const WplParse *parse, const struct CXUnsavedFile *preamble, const char *path) {
  /* Or else each later parse would instantiate the headers' templates again. */
  const char *const extra[] = {"-fpch-instantiate-templates", NULL};
  CXTranslationUnit unit = parse_as(parse, preamble, extra,
                                    CXTranslationUnit_KeepGoing | CXTranslationUnit_Incomplete |
                                        CXTranslationUnit_ForSerialization);
  if (unit == NULL)
    return FALSE;
  gboolean is_saved = !ends_inside_a_declaration(unit) &&
                      clang_saveTranslationUnit(unit, path, CXSaveTranslationUnit_None) == CXSaveError_None;
  clang_disposeTranslationUnit(unit);
  return is_saved;
}

/* NULL if the precompiled header is missing, damaged or older than one of its headers. */
static CXTranslationUnit parse_rest(const WplParse *parse, const struct CXUnsavedFile *rest,
                                    const char *path) {
  const char *const extra[] = {
      "-Xclang", "-include-pch", "-Xclang", path, "-Xclang", "-fmodules-validate-system-headers", NULL};
  /* The time tells trim_cache that it is in use. */
  return g_utime(path, NULL) == 0 ? parse_as(parse, rest, extra, parse->options) : NULL;
}

CXTranslationUnit wpl_parse_with_cached_preamble(const WplParse *parse, gboolean has_implicit_headers) {
  g_autofree char *text = NULL;
  gsize size = 0;
  size_t length = g_file_get_contents(parse->path, &text, &size, NULL) ? preamble_length(text) : 0;
  g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "warpline", "headers", NULL);
  if (text == NULL || (length == 0 && !has_implicit_headers) || g_mkdir_with_parents(cache, 0700) != 0 ||
      access(cache, W_OK) != 0)
    return wpl_parse(parse);

  /* It stands beside the file, so that it finds the same headers. */
  g_autofree char *folder = g_path_get_dirname(parse->path);
  g_autofree char *preamble_path = g_build_filename(folder, "warpline-preamble", NULL);
  g_autofree char *preamble_text = g_strndup(text, length);
  struct CXUnsavedFile preamble = {preamble_path, preamble_text, length}, rest = {parse->path, text, size};
  for (size_t i = 0; i < length; i++)
    text[i] = text[i] == '\n' || text[i] == '\r' ? text[i] : ' ';

  g_autofree char *name = name_in_cache(parse, folder, &preamble);
  g_autofree char *path = g_build_filename(cache, name, NULL);
  CXTranslationUnit unit = parse_rest(parse, &rest, path);
  if (unit == NULL && precompile(parse, &preamble, path)) {
    unit = parse_rest(parse, &rest, path);
    trim_cache(cache);
  }
  return unit ?: wpl_parse(parse);
}
