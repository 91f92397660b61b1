#include "analysis/pairing.h"

#include "base/error.h"
#include "code/names.h"

#include <glib/gi18n.h>

typedef char *(*Naming)(const char *name);

static void join(WplPairable *before, WplPairable *after) {
  before->partner = after;
  after->partner = before;
}

/* The items that a user means by `name`: those that go by it in the fullest form in which any does. */
static GPtrArray *find_named(GPtrArray *items, const char *name, const char *missing, GError **error) {
  const Naming namings[] = {g_strdup, wpl_name_shorten, wpl_name_identifier};
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  for (size_t form = 0; form < G_N_ELEMENTS(namings) && found->len == 0; form++) {
    for (guint i = 0; i < items->len; i++) {
      WplPairable *item = items->pdata[i];
      g_autofree char *own = namings[form](item->name);
      if (item->partner == NULL && g_str_equal(own, name))
        g_ptr_array_add(found, item);
    }
  }
  if (found->len > 0)
    return g_steal_pointer(&found);
  g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND, _("Cannot pair “%s”. %s"), name, missing);
  return NULL;
}

static gboolean apply_pair(GPtrArray *before, GPtrArray *after, const WplPair *pair, GError **error) {
  g_autoptr(GPtrArray) old =
      find_named(before, pair->before, _("The first session has no such item."), error);
  g_autoptr(GPtrArray) new =
      old != NULL ? find_named(after, pair->after, _("The second session has no such item."), error) : NULL;
  if (new == NULL)
    return FALSE;
  if (old->len > 1 || new->len > 1) {
    g_set_error(error, WPL_ERROR, WPL_ERROR_NOT_FOUND, _("Cannot pair “%s”. %s"),
                old->len > 1 ? pair->before : pair->after,
                _("Several items go by that name: give it in full."));
    return FALSE;
  }
  join(old->pdata[0], new->pdata[0]);
  return TRUE;
}

/* Key → the unpaired item that has it, or NULL if several do. */
static GHashTable *index_unpaired(GPtrArray *items, Naming naming) {
  GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < items->len; i++) {
    WplPairable *item = items->pdata[i];
    if (item->partner != NULL)
      continue;
    g_autofree char *name = naming(item->name);
    char *key = g_strdup_printf("%u %s", item->kind, name);
    g_hash_table_replace(index, key, g_hash_table_contains(index, key) ? NULL : item);
  }
  return index;
}

static void pair_by(GPtrArray *before, GPtrArray *after, Naming naming) {
  g_autoptr(GHashTable) old = index_unpaired(before, naming);
  g_autoptr(GHashTable) new = index_unpaired(after, naming);
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, old);
  for (gpointer key, item; g_hash_table_iter_next(&iterator, &key, &item);) {
    WplPairable *partner = g_hash_table_lookup(new, key);
    if (item != NULL && partner != NULL)
      join(item, partner);
  }
}

gboolean wpl_pair_up(GPtrArray *before, GPtrArray *after, const WplPair *pairs, guint n_pairs,
                     GError **error) {
  for (guint i = 0; i < n_pairs; i++)
    if (!apply_pair(before, after, &pairs[i], error))
      return FALSE;
  pair_by(before, after, g_strdup);
  pair_by(before, after, wpl_name_identifier);
  return TRUE;
}
