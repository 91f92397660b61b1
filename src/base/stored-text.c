/* Gettext translates formats, but a session holds what was made of them. */
#include "base/language.h"
#include "base/paths.h"

#include <libintl.h>

#define MO_MAGIC 0x950412de
#define MOST_VALUES 8
#define MOST_NESTING 3
#define DISTINCTIVE_BYTES 16 /* "%s of %s" would match anything */
#define CONVERSIONS "sdu"

/* Its keys are the formats. Gettext cannot list them. */
static GMappedFile *open_catalogue(void) {
  g_autofree char *folder = wpl_path_of_translations();
  for (const char *const *name = g_get_language_names(); *name != NULL; name++) {
    g_autofree char *path = g_build_filename(folder, *name, "LC_MESSAGES", GETTEXT_PACKAGE ".mo", NULL);
    GMappedFile *file = g_mapped_file_new(path, FALSE, NULL);
    if (file != NULL)
      return file;
  }
  return NULL;
}

static guint32 word_at(GMappedFile *file, gsize offset) {
  guint32 word = 0;
  if (offset + sizeof word <= g_mapped_file_get_length(file))
    memcpy(&word, g_mapped_file_get_contents(file) + offset, sizeof word);
  return word;
}

static const char *after_conversion(const char *percent) {
  const char *letter = percent + strcspn(percent, CONVERSIONS);
  return letter + (*letter != '\0');
}

/* The texts around a format's conversions, one more than there are of those. */
static GPtrArray *split_format(const char *format, guint *positions) {
  GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) text = g_string_new(NULL);
  while (*format != '\0') {
    if (format[0] != '%' || format[1] == '%' || texts->len == MOST_VALUES) {
      g_string_append_c(text, *format);
      format += g_str_has_prefix(format, "%%") ? 2 : 1;
      continue;
    }
    positions[texts->len] = format[1] != '\0' && format[2] == '$' ? (guint)(format[1] - '1') : texts->len;
    g_ptr_array_add(texts, g_strdup(text->str));
    g_string_truncate(text, 0);
    format = after_conversion(format);
  }
  g_ptr_array_add(texts, g_strdup(text->str));
  return texts;
}

/* The values that turn `format` into `message`, or NULL. `fixed` is how much of it is the format's own. */
static GPtrArray *match(const char *format, const char *message, gsize *fixed) {
  if (strchr(format, '%') == NULL || strncmp(format, message, strcspn(format, "%")) != 0)
    return NULL;
  guint positions[MOST_VALUES] = {0};
  g_autoptr(GPtrArray) texts = split_format(format, positions);
  g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
  if (!g_str_has_prefix(message, texts->pdata[0]))
    return NULL;
  *fixed = strlen(texts->pdata[0]);
  message += *fixed;
  for (guint i = 1; i < texts->len; i++) {
    const char *text = texts->pdata[i];
    const char *found = i + 1 < texts->len                ? strstr(message, text)
                        : g_str_has_suffix(message, text) ? message + strlen(message) - strlen(text)
                                                          : NULL;
    if (found == NULL)
      return NULL;
    g_ptr_array_add(values, g_strndup(message, found - message));
    *fixed += strlen(text);
    message = found + strlen(text);
  }
  gboolean introduces_cause = format[0] != '%' && g_str_has_suffix(format, ": %s");
  return *message == '\0' && (*fixed >= DISTINCTIVE_BYTES || introduces_cause) ? g_steal_pointer(&values)
                                                                               : NULL;
}

/* A plural message counts what its first number says. */
static gulong count_in(const GPtrArray *values) {
  guint64 count = 2;
  for (guint i = 0; i < values->len; i++)
    if (g_ascii_string_to_unsigned(values->pdata[i], 10, 0, G_MAXULONG, &count, NULL))
      break;
  return count;
}

/* The translation of the format that explains most of `message`, or NULL. */
static const char *find_format(GMappedFile *catalogue, const char *message, GPtrArray **values) {
  const char *best = NULL;
  gsize most_fixed = 0, table = word_at(catalogue, 12), size = g_mapped_file_get_length(catalogue);
  for (gsize i = 0; i < word_at(catalogue, 8) && table + 8 * i < size; i++) {
    gsize length = word_at(catalogue, table + 8 * i), start = word_at(catalogue, table + 8 * i + 4);
    if (start + length >= size)
      break;
    const char *singular = g_mapped_file_get_contents(catalogue) + start;
    const char *plural = strnlen(singular, length) < length ? singular + strlen(singular) + 1 : NULL;
    gsize fixed = 0;
    g_autoptr(GPtrArray) found = match(singular, message, &fixed);
    if (found == NULL && plural != NULL)
      found = match(plural, message, &fixed);
    if (found == NULL || fixed <= most_fixed)
      continue;
    most_fixed = fixed;
    best = plural != NULL ? ngettext(singular, plural, count_in(found)) : gettext(singular);
    g_clear_pointer(values, g_ptr_array_unref);
    *values = g_steal_pointer(&found);
  }
  return best;
}

static void translate(GString *out, GMappedFile *catalogue, const char *message, int depth) {
  const char *whole = gettext(message);
  g_autoptr(GPtrArray) values = NULL;
  const char *format =
      whole == message && depth < MOST_NESTING ? find_format(catalogue, message, &values) : NULL;
  if (format == NULL) {
    g_string_append(out, whole != message ? whole : dgettext("libc", message));
    return;
  }
  guint positions[MOST_VALUES] = {0};
  g_autoptr(GPtrArray) texts = split_format(format, positions);
  for (guint i = 0; i < texts->len; i++) {
    g_string_append(out, texts->pdata[i]);
    const char *value = i + 1 < texts->len && positions[i] < values->len ? values->pdata[positions[i]] : "";
    /* A value may be a message itself. One word is a name. */
    if (strchr(value, ' ') != NULL)
      translate(out, catalogue, value, depth + 1);
    else
      g_string_append(out, value);
  }
}

char *wpl_translate_stored(const char *message) {
  gboolean translating = *dgettext(GETTEXT_PACKAGE, "") != '\0';
  g_autoptr(GMappedFile) catalogue = translating && *message != '\0' ? open_catalogue() : NULL;
  if (catalogue == NULL || word_at(catalogue, 0) != MO_MAGIC)
    return g_strdup(message);
  GString *out = g_string_new(NULL);
  translate(out, catalogue, message, 0);
  return g_string_free(out, FALSE);
}
