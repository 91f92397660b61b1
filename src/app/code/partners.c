#include "app/code/listing.h"

gboolean wpl_line_runs_touch(const GArray *runs, uint32_t first, uint32_t last) {
  guint count = runs != NULL ? runs->len : 0, low = 0;
  for (guint high = count; low < high;) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(runs, WplLineRun, middle).last < first)
      low = middle + 1;
    else
      high = middle;
  }
  return low < count && g_array_index(runs, WplLineRun, low).first <= last;
}

static uint32_t origin_of(const WplDocument *document, uint32_t line) {
  if (document == NULL || document->origins == NULL || line > wpl_lines_count(document->lines))
    return 0;
  return document->origins[line] != WPL_ORIGIN_ELSEWHERE ? document->origins[line] : 0;
}

/* A run goes on over blank lines. */
static void add_lines_from(const WplDocument *generated, const GArray *sources, GArray *runs) {
  WplLineRun *open = NULL;
  for (uint32_t line = 1; line <= wpl_lines_count(generated->lines); line++) {
    uint32_t origin = origin_of(generated, line);
    if (origin != 0 && wpl_line_runs_touch(sources, origin, origin)) {
      if (open == NULL) {
        g_array_append_val(runs, ((WplLineRun){line, line}));
        open = &g_array_index(runs, WplLineRun, runs->len - 1);
      }
      open->last = line;
    } else if (open != NULL && *wpl_lines_get_trimmed(generated->lines, line) != '\0') {
      open = NULL;
    }
  }
}

static WplLineRun statement_at(const WplDocument *document, uint32_t line) {
  if (document->lines == NULL)
    return (WplLineRun){line, line};
  return (WplLineRun){
      line, wpl_lines_open_loop(document->lines, line) ? wpl_lines_block_end(document->lines, line) : line};
}

WplPartners wpl_listing_partners(const WplListing *listing, WplSide side, uint32_t line) {
  WplPartners partners;
  for (WplSide each = 0; each < WPL_N_SIDES; each++)
    partners.runs[each] = g_array_new(FALSE, FALSE, sizeof(WplLineRun));
  WplDocument *const *documents = listing->documents;
  if (documents[side] == NULL || line == 0)
    return partners;

  /* One step to the left, then all that came from there. */
  gboolean is_from_ptx = side == WPL_SIDE_PTX;
  if (side > 0 && documents[side - 1] != NULL && origin_of(documents[side], line) != 0)
    line = origin_of(documents[side--], line);
  WplLineRun run = side == WPL_SIDE_ORIGIN ? statement_at(documents[side], line) : (WplLineRun){line, line};
  g_array_append_val(partners.runs[side], run);
  for (WplSide right = side + 1; right < WPL_N_SIDES; right++)
    if (documents[right] != NULL && documents[right]->origins != NULL)
      add_lines_from(documents[right], partners.runs[right - 1], partners.runs[right]);

  uint32_t outermost = is_from_ptx && side == WPL_SIDE_CODE ? origin_of(documents[side], line) : 0;
  if (outermost != 0)
    g_array_append_val(partners.runs[WPL_SIDE_ORIGIN], ((WplLineRun){outermost, outermost}));
  return partners;
}

void wpl_partners_clear(WplPartners *partners) {
  for (WplSide side = 0; side < WPL_N_SIDES; side++)
    g_clear_pointer(&partners->runs[side], g_array_unref);
}
