#include "scene/event-looks.h"

#include "base/job.h"
#include "scene/titles.h"
#include "session/arguments.h"
#include "session/lookup.h"

#define MOST_KEPT 50000
#define MOST_ASKED 1000 /* in one request */
#define N_RECENT 2048

typedef struct {
  int64_t start;
  WplId lane, label;
  WplEventLook look;
} Entry;

typedef struct {
  guint shade;
  gboolean is_seen, has_looks;
  WplEventLook first; /* but for its name */
} Label;

struct WplEventLooks {
  WplSession *session;
  void (*arrived)(gpointer owner);
  gpointer owner;
  GHashTable *labels, *entries;
  GPtrArray *missing;
  WplJob job;

  gboolean dark;
  const WplFindings *findings;
  WplLabelLook recent[N_RECENT]; /* of this frame, by the low bits of the label */
};

typedef struct {
  WplSession *session;
  GPtrArray *entries;
} Request;

static guint hash_entry(gconstpointer data) {
  const Entry *entry = data;
  return g_int64_hash(&entry->start) * 31 + entry->lane;
}

static gboolean entries_equal(gconstpointer left, gconstpointer right) {
  const Entry *a = left, *b = right;
  return a->start == b->start && a->lane == b->lane;
}

static void entry_free(gpointer entry) {
  g_free(((Entry *)entry)->look.name);
  g_free(entry);
}

WplEventLooks *wpl_event_looks_new(WplSession *session, void (*arrived)(gpointer owner), gpointer owner) {
  WplEventLooks *looks = g_new(WplEventLooks, 1);
  *looks = (WplEventLooks){wpl_session_ref(session),
                           arrived,
                           owner,
                           g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           g_hash_table_new_full(hash_entry, entries_equal, entry_free, NULL),
                           g_ptr_array_new_with_free_func(entry_free)};
  return looks;
}

void wpl_event_looks_free(WplEventLooks *looks) {
  wpl_job_cancel(&looks->job);
  g_ptr_array_unref(looks->missing);
  g_hash_table_unref(looks->entries);
  g_hash_table_unref(looks->labels);
  wpl_session_unref(looks->session);
  g_free(looks);
}

static Label *label_of(WplEventLooks *looks, WplId id) {
  Label *label = g_hash_table_lookup(looks->labels, GUINT_TO_POINTER(id));
  if (label == NULL) {
    const WplLabel *row = wpl_session_label(looks->session, id);
    gboolean may_have_looks =
        row->kind == WPL_KIND_RANGE || row->kind == WPL_KIND_MARK || (row->flags & WPL_LABEL_PATTERN) != 0;
    label = g_memdup2(&(Label){wpl_shade_of_name(row->name), .is_seen = !may_have_looks}, sizeof(Label));
    g_hash_table_insert(looks->labels, GUINT_TO_POINTER(id), label);
  }
  return label;
}

void wpl_event_looks_begin(WplEventLooks *looks, gboolean dark, const WplFindings *findings) {
  looks->dark = dark;
  looks->findings = findings;
  memset(looks->recent, 0, sizeof looks->recent);
}

G_GNUC_NO_INLINE static void fill_in(WplEventLooks *looks, WplId id, WplLabelLook *look) {
  const Label *known = label_of(looks, id);
  const WplLabel *label = wpl_session_label(looks->session, id);
  WplKind shown = wpl_label_shown_kind(label);
  WplKind kind = label->kind == WPL_KIND_KERNEL ? wpl_label_color_kind(label) : shown;
  WplRgb color =
      known->first.has_color ? known->first.color : wpl_kind_shade(kind, known->shade, looks->dark);
  *look = (WplLabelLook){id,
                         shown,
                         color,
                         wpl_rgb_deepen(color, looks->dark),
                         wpl_bar_style(label->kind, label->flags),
                         !known->is_seen || known->has_looks,
                         wpl_findings_flag_label(looks->findings, id)};
}

const WplLabelLook *wpl_event_looks_of_label(WplEventLooks *looks, WplId label) {
  WplLabelLook *look = &looks->recent[label % N_RECENT];
  if (look->label != label)
    fill_in(looks, label, look);
  return look;
}

static void read_look(WplSession *session, Entry *entry) {
  WplEvent event;
  if (!wpl_session_event_at(session, entry->lane, entry->start, 0, &event))
    return;
  g_autofree WplArguments *arguments = wpl_session_arguments(session, event.arguments);
  const char *color = wpl_arguments_find(arguments, WPL_ARGUMENT_COLOR);
  const char *name = wpl_arguments_find(arguments, WPL_ARGUMENT_EVENT_NAME);
  guint64 rgb = 0;
  entry->look.has_color =
      color != NULL && *color == '#' && g_ascii_string_to_unsigned(color + 1, 16, 0, 0xffffff, &rgb, NULL);
  entry->look.color = wpl_rgb_under_text(rgb);
  entry->look.name = name != NULL ? wpl_name_caption(name) : NULL;
}

/* Takes `entry`. */
static void keep(WplEventLooks *looks, Entry *entry) {
  Label *label = label_of(looks, entry->label);
  if (!label->is_seen)
    label->first = (WplEventLook){entry->look.has_color, entry->look.color};
  label->is_seen = TRUE;
  label->has_looks |= entry->look.has_color ||
                      (wpl_session_label(looks->session, entry->label)->flags & WPL_LABEL_PATTERN) != 0;
  g_hash_table_add(looks->entries, entry);
}

const WplEventLook *wpl_event_looks_find(WplEventLooks *looks, WplId lane, const WplSpan *span) {
  Entry wanted = {span->start, lane, span->label}, *entry = g_hash_table_lookup(looks->entries, &wanted);
  if (entry == NULL && looks->arrived == NULL) {
    entry = g_memdup2(&wanted, sizeof wanted);
    read_look(looks->session, entry);
    keep(looks, entry);
  } else if (entry == NULL && looks->missing->len < MOST_ASKED) {
    g_ptr_array_add(looks->missing, g_memdup2(&wanted, sizeof wanted));
  }
  return entry != NULL ? &entry->look : NULL;
}

static void request_work(gpointer data, const WplProgress *progress) {
  Request *request = data;
  for (guint i = 0; i < request->entries->len; i++)
    read_look(request->session, request->entries->pdata[i]);
}

static void request_done(gpointer owner, gpointer data) {
  WplEventLooks *looks = owner;
  Request *request = data;
  if (g_hash_table_size(looks->entries) > MOST_KEPT)
    g_hash_table_remove_all(looks->entries);
  gsize count;
  g_autofree gpointer *entries = g_ptr_array_steal(request->entries, &count);
  for (gsize i = 0; i < count; i++)
    keep(looks, entries[i]);
  looks->arrived(looks->owner);
}

static void request_free(gpointer data) {
  Request *request = data;
  g_ptr_array_unref(request->entries);
  wpl_session_unref(request->session);
  g_free(request);
}

gboolean wpl_event_looks_end(WplEventLooks *looks) {
  static const WplJobKind kind = {request_work, request_done, request_free, .keeps_up = TRUE};
  if (looks->missing->len == 0)
    return TRUE;
  Request request = {wpl_session_ref(looks->session), looks->missing};
  looks->missing = g_ptr_array_new_with_free_func(entry_free);
  wpl_job_start(&looks->job, &kind, looks, g_memdup2(&request, sizeof request));
  return FALSE;
}
