#include "code/origins-private.h"

#include <glib/gi18n.h>

WplOrigin wpl_origins_intern(WplOrigins *origins, const char *file, size_t length, uint32_t line) {
  if (line == 0)
    return (WplOrigin){0};
  g_autofree char *name = g_strndup(file, length);
  char *known = g_hash_table_lookup(origins->file_names, name);
  if (known == NULL) {
    known = g_steal_pointer(&name);
    g_ptr_array_add(origins->files, known);
    g_hash_table_add(origins->file_names, known);
  }
  return (WplOrigin){known, line};
}

WplOrigin wpl_origins_add_note(WplOrigins *origins, const char *title, const char *text) {
  uint32_t line = GPOINTER_TO_UINT(g_hash_table_lookup(origins->note_lines, text));
  if (line == 0) {
    line = g_hash_table_size(origins->note_lines) + 1;
    g_hash_table_insert(origins->note_lines, g_strdup(text), GUINT_TO_POINTER(line));
    g_string_append_printf(origins->notes, "%s\n", text);
  }
  origins->notes_title = title;
  return wpl_origins_intern(origins, WPL_ORIGIN_NOTES, 0, line);
}

uint32_t wpl_origins_read_number(const char **at) {
  size_t digits = strspn(*at, "0123456789");
  uint32_t number = digits >= 1 && digits <= 9 ? strtoul(*at, NULL, 10) : 0;
  *at += digits;
  return number;
}

/* Reads `#line 12 "file"`, `#line 12` and the preprocessor's `# 12 "file"`. `file` is left alone if there is
 * none. */
static gboolean read_directive(const char *at, uint32_t *line, char **file) {
  if (*at++ != '#')
    return FALSE;
  at += strspn(at, " \t");
  gboolean is_spelled_out = g_str_has_prefix(at, "line ") || g_str_has_prefix(at, "line\t");
  at += is_spelled_out ? strlen("line") : 0;
  at += strspn(at, " \t");
  if (!g_ascii_isdigit(*at))
    return FALSE;
  *line = wpl_origins_read_number(&at);
  at += strspn(at, " \t");
  const char *closing = *at == '"' ? strrchr(at + 1, '"') : NULL;
  if (closing == NULL)
    return is_spelled_out;
  g_autofree char *quoted = g_strndup(at + 1, closing - at - 1);
  g_autoptr(GString) name = g_string_new(quoted);
  g_string_replace(name, "\\\\", "\\", 0);
  g_free(*file);
  *file = g_strdup(name->str);
  return TRUE;
}

/* #line, which overrides the other markers. */
static void read_directives(WplOrigins *origins, const WplLines *lines, const char *path) {
  g_autofree char *own_name = g_path_get_basename(path);
  g_autofree char *file = NULL;
  WplOrigin next = {0};
  for (uint32_t line = 1; line <= origins->n_lines; line++) {
    uint32_t number = 0;
    if (read_directive(wpl_lines_get_trimmed(lines, line), &number, &file)) {
      /* Generators switch back to their own file by naming it; "<built-in>" is the preprocessor's. */
      g_autofree char *name = file != NULL ? g_path_get_basename(file) : NULL;
      gboolean is_source = name != NULL && *file != '\0' && *file != '<' && !g_str_equal(name, own_name);
      next = is_source ? wpl_origins_intern(origins, file, strlen(file), number) : (WplOrigin){0};
    } else if (next.line != 0) {
      origins->of_line[line] = next;
      next.line++;
    }
  }
}

static gboolean is_ptx(const WplLines *lines, const char *path) {
  for (uint32_t line = 1; line <= 20; line++)
    if (wpl_lines_start_with(lines, line, ".version"))
      return TRUE;
  return g_str_has_suffix(path, ".ptx");
}

WplOrigins *wpl_origins_new(const WplLines *lines, const char *path) {
  WplOrigins *origins = g_new(WplOrigins, 1);
  *origins = (WplOrigins){
      .n_lines = wpl_lines_count(lines),
      .of_line = g_new0(WplOrigin, wpl_lines_count(lines) + 1),
      .files = g_ptr_array_new_null_terminated(1, g_free, TRUE),
      .file_names = g_hash_table_new(g_str_hash, g_str_equal),
      .full_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
      .notes = g_string_new(NULL),
      .note_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
  };
  if (is_ptx(lines, path)) {
    wpl_origins_read_ptx(origins, lines);
  } else if (g_str_has_suffix(path, ".py")) {
    wpl_origins_read_inductor(origins, lines);
  } else if (!g_str_has_suffix(path, ".m") && !g_str_has_suffix(path, ".pyx")) {
    wpl_origins_read_c(origins, lines);
    read_directives(origins, lines, path);
  }
  return origins;
}

void wpl_origins_free(WplOrigins *origins) {
  g_free(origins->of_line);
  g_ptr_array_unref(origins->files);
  g_hash_table_unref(origins->file_names);
  g_hash_table_unref(origins->full_paths);
  g_string_free(origins->notes, TRUE);
  g_hash_table_unref(origins->note_lines);
  g_free(origins);
}

WplOrigin wpl_origins_at(const WplOrigins *origins, uint32_t line) {
  return origins->of_line[line <= origins->n_lines ? line : 0];
}

const char *const *wpl_origins_files(const WplOrigins *origins) {
  static const char *const none[] = {NULL};
  return origins->files->len > 0 ? (const char *const *)origins->files->pdata : none;
}

const char *wpl_origins_full_path(const WplOrigins *origins, const char *file) {
  return g_hash_table_lookup(origins->full_paths, file);
}

GBytes *wpl_origins_notes(const WplOrigins *origins) {
  return g_bytes_new(origins->notes->str, origins->notes->len);
}

const char *wpl_origins_notes_title(const WplOrigins *origins) {
  return origins->notes_title != NULL ? _(origins->notes_title) : "";
}

gboolean wpl_origins_are_switched_off(const WplOrigins *origins) {
  return origins->by_matlab_coder && origins->files->len == 0;
}

gboolean wpl_origins_need_wrapper(const WplOrigins *origins) {
  return origins->needs_wrapper;
}
