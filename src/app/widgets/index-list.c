#include "app/widgets/index-list.h"

struct _WplIndexList {
  GObject parent_instance;
  guint length;
};

static GType get_item_type(GListModel *list) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *list) {
  return WPL_INDEX_LIST(list)->length;
}

static gpointer get_item(GListModel *list, guint position) {
  return position < get_n_items(list) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void list_model_init(GListModelInterface *interface) {
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(WplIndexList, wpl_index_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

WplIndexList *wpl_index_list_new(guint length) {
  WplIndexList *self = g_object_new(WPL_TYPE_INDEX_LIST, NULL);
  self->length = length;
  return self;
}

void wpl_index_list_set_length(WplIndexList *self, guint length) {
  guint before = self->length, kept = MIN(before, length);
  self->length = length;
  if (length != before)
    g_list_model_items_changed(G_LIST_MODEL(self), kept, before - kept, length - kept);
}

static void wpl_index_list_class_init(WplIndexListClass *class) {}

static void wpl_index_list_init(WplIndexList *self) {}
