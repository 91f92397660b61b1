#include "instrument/rewrite.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

__asm__(".pushsection .rodata\nwpl_scopes_header:\n.incbin \"" WPL_SCOPES_HEADER "\"\n.byte 0\n.popsection");
extern const char wpl_scopes_header[] __attribute__((visibility("hidden")));
/* Included so that the build knows to embed it again when it changes. */
#define WARPLINE_SCOPES_TYPES_ONLY
#include "include/warpline-scopes.h"

/* In the order in which they stand when they meet at one place. */
typedef enum {
  INSERT_END,
  INSERT_CLAUSE,
  INSERT_FUNCTION,
  INSERT_ITERATION,
  INSERT_LOOP,
} InsertionKind;

typedef struct {
  unsigned offset;
  InsertionKind kind;
  unsigned id;
} Insertion;

static int compare_insertions(gconstpointer left, gconstpointer right) {
  const Insertion *a = left, *b = right;
  if (a->offset != b->offset)
    return a->offset < b->offset ? -1 : 1;
  return (int)a->kind - (int)b->kind;
}

static void insert(GArray *insertions, unsigned offset, InsertionKind kind, const WplMark *mark) {
  g_array_append_vals(insertions, &(Insertion){offset, kind, mark->id}, 1);
}

static GArray *list_insertions(const WplPlannedFile *file) {
  GArray *insertions = g_array_new(FALSE, FALSE, sizeof(Insertion));
  for (guint i = 0; i < file->marks->len; i++) {
    const WplMark *mark = file->marks->pdata[i];
    if (mark->is_dropped)
      continue;
    insert(insertions, mark->bounds.begin, mark->is_loop ? INSERT_LOOP : INSERT_FUNCTION, mark);
    if (mark->is_loop)
      insert(insertions, mark->bounds.end, INSERT_END, mark);
    if (!mark->is_loop || mark->pragmas.counting == WPL_COUNT_NOTHING)
      continue;
    insert(insertions, mark->body.begin, INSERT_ITERATION, mark);
    insert(insertions, mark->body.end, INSERT_END, mark);
    if (mark->pragmas.counting == WPL_COUNT_BY_REDUCTION)
      insert(insertions, mark->pragmas.clause_at, INSERT_CLAUSE, mark);
  }
  g_array_sort(insertions, compare_insertions);
  return insertions;
}

static void append_insertion(GString *out, const Insertion *insertion) {
  switch (insertion->kind) {
  case INSERT_END: g_string_append(out, " WARPLINE_END_ "); break;
  case INSERT_CLAUSE: g_string_append_printf(out, " reduction(+:warpline_count_%u) ", insertion->id); break;
  case INSERT_FUNCTION: g_string_append_printf(out, " WARPLINE_F_(%u) ", insertion->id); break;
  case INSERT_ITERATION: g_string_append_printf(out, " WARPLINE_I_(%u) ", insertion->id); break;
  case INSERT_LOOP: g_string_append_printf(out, " WARPLINE_L_(%u) ", insertion->id); break;
  }
}

static void append_literal(GString *out, const char *text) {
  g_string_append_c(out, '"');
  for (; *text != '\0'; text++) {
    /* Question marks could form a trigraph. */
    if (g_ascii_isprint(*text) && strchr("\"\\?", *text) == NULL)
      g_string_append_c(out, *text);
    else
      g_string_append_printf(out, "\\%03o", (guchar)*text);
  }
  g_string_append_c(out, '"');
}

static void append_site(GString *out, const WplPlannedFile *file, const WplMark *mark) {
  const char *texts[] = {mark->name,          mark->function,    file->path,
                         mark->note.variable, mark->note.reason, mark->skipped};
  g_string_append_printf(out, "WARPLINE_SITE_(%u, ", mark->id);
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    append_literal(out, texts[i]);
    g_string_append(out, ", ");
  }
  g_string_append_printf(out, "%u, %u, %d, %d)\n", mark->line, mark->last_line, mark->is_loop,
                         mark->note.dependency);
}

static void append_prelude(GString *out, const WplPlan *plan, const char *given_as) {
  /* Tools know that this name is no file, so it stays out of dependency lists and coverage reports. */
  g_string_append(out, "#line 1 \"<built-in>\"\n#ifndef WARPLINE_SITES_\n#define WARPLINE_SITES_\n");
  g_string_append(out, wpl_scopes_header);
  for (guint i = 0; i < plan->files->len; i++) {
    const WplPlannedFile *file = plan->files->pdata[i];
    for (guint j = 0; j < file->marks->len; j++)
      append_site(out, file, file->marks->pdata[j]);
  }
  g_string_append(out, "#endif\n#line 1 ");
  append_literal(out, given_as);
  g_string_append_c(out, '\n');
}

GString *wpl_rewrite(const WplPlan *plan, const WplPlannedFile *file) {
  gsize size = 0, copied = 0;
  const char *text = g_bytes_get_data(file->text, &size);
  GString *out = g_string_sized_new(size);
  if (file->given_as != NULL) {
    append_prelude(out, plan, file->given_as);
    if (size >= strlen(BYTE_ORDER_MARK) && memcmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
      copied = strlen(BYTE_ORDER_MARK);
  }
  g_autoptr(GArray) insertions = list_insertions(file);
  for (guint i = 0; i < insertions->len; i++) {
    const Insertion *insertion = &g_array_index(insertions, Insertion, i);
    gsize offset = CLAMP(insertion->offset, copied, size);
    g_string_append_len(out, text + copied, offset - copied);
    append_insertion(out, insertion);
    copied = offset;
  }
  return copied < size ? g_string_append_len(out, text + copied, size - copied) : out;
}

gboolean wpl_rewrite_changes_line(const WplPlannedFile *file, unsigned line) {
  gsize size = 0, begin = 0;
  const char *text = g_bytes_get_data(file->text, &size);
  for (; begin < size && line > 1; begin++)
    line -= text[begin] == '\n';
  gsize end = begin;
  while (end < size && text[end] != '\n')
    end++;
  g_autoptr(GArray) insertions = list_insertions(file);
  for (guint i = 0; i < insertions->len; i++) {
    unsigned offset = g_array_index(insertions, Insertion, i).offset;
    if (offset >= begin && offset <= end)
      return TRUE;
  }
  return FALSE;
}
