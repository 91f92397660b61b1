#include "app/widgets/paragraph.h"

void wpl_paragraph_guide_breaks(GtkLabel *label) {
  g_autoptr(GRegex) figure =
      g_regex_new("[0-9][0-9.,]* (%|[nµm]?s\\b|[kMGT]?B(/s)?\\b)|[A-Za-z0-9]{1,16}[_<>:,]*", 0, 0, NULL);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  g_autoptr(GMatchInfo) match = NULL;
  g_regex_match(figure, gtk_label_get_text(label), 0, &match);
  for (int start, end; g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
       g_match_info_next(match, NULL)) {
    PangoAttribute *whole = pango_attr_allow_breaks_new(FALSE);
    whole->start_index = start;
    whole->end_index = end;
    pango_attr_list_insert(attributes, whole);
  }
  gtk_label_set_attributes(label, attributes);
}
