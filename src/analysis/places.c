#include "analysis/places.h"

#include "analysis/frames.h"
#include "analysis/sampled-graphs.h"
#include "analysis/tally.h"
#include "base/library-code.h"
#include "session/codec/block.h"

#define MOST_EVENTS_READ 50000

/* Where a trace holds no code of the user's, a line of vLLM says more than PyTorch's dispatcher inside it. */
static WplId frame_outside_hosts(WplSession *session, WplId stack) {
  for (const WplSite *site; stack != 0; stack = site->caller) {
    site = wpl_session_site(session, stack);
    if (wpl_module_sort_by_name(wpl_session_source(session, site->source)->path) != WPL_MODULE_HOST)
      return site->line != 0 ? stack : 0;
  }
  return 0;
}

WplId wpl_calling_line(WplSession *session, WplId stack) {
  return wpl_user_frame(session, stack) ?: frame_outside_hosts(session, stack) ?: stack;
}

/* The time that one line gives one row. Many stacks lead through a line. */
typedef struct {
  WplTotal *total;
  WplId source;
  uint32_t line;
  int64_t time;
} Share;

static guint hash_share(gconstpointer data) {
  const Share *share = data;
  return (g_direct_hash(share->total) * 31 + share->source) * 31 + share->line;
}

static gboolean shares_are_equal(gconstpointer left, gconstpointer right) {
  const Share *a = left, *b = right;
  return a->total == b->total && a->source == b->source && a->line == b->line;
}

/* Keeps the line with the most time in each row's `launch_site`. */
typedef struct {
  WplSession *session;
  WplTotal *totals;
  int64_t *most; /* by row */
  GHashTable *rows, *shares;
  WplKinds kinds;
} Ranking;

static Ranking ranking_new(WplSession *session, GArray *totals) {
  Ranking ranking = {session, (WplTotal *)totals->data, g_new0(int64_t, totals->len + 1),
                     g_hash_table_new_full(wpl_name_key_hash, wpl_name_key_equal, g_free, NULL),
                     g_hash_table_new_full(hash_share, shares_are_equal, g_free, NULL)};
  for (guint i = 0; i < totals->len; i++) {
    WplTotal *total = &ranking.totals[i];
    g_hash_table_insert(ranking.rows, g_memdup2(&(WplNameKey){total->name, total->kind}, sizeof(WplNameKey)),
                        total);
    ranking.kinds |= WPL_KINDS(total->kind);
  }
  return ranking;
}

static void ranking_clear(Ranking *ranking) {
  g_hash_table_unref(ranking->shares);
  g_hash_table_unref(ranking->rows);
  g_free(ranking->most);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranking, ranking_clear)

static void add_time(Ranking *ranking, const WplLabel *label, WplId stack, int64_t time) {
  WplTotal *total = g_hash_table_lookup(ranking->rows, &(WplNameKey){label->name, label->kind});
  if (total == NULL || stack == 0)
    return;
  WplId frame = wpl_calling_line(ranking->session, stack);
  const WplSite *site = wpl_session_site(ranking->session, frame);
  Share key = {total, site->source, site->line}, *share = g_hash_table_lookup(ranking->shares, &key);
  if (share == NULL)
    g_hash_table_add(ranking->shares, share = g_memdup2(&key, sizeof key));
  wpl_add_to(&share->time, time);
  if (share->time >= ranking->most[total - ranking->totals]) {
    ranking->most[total - ranking->totals] = share->time;
    total->launch_site = frame;
  }
}

void wpl_totals_find_launch_sites(WplSession *session, const WplFocus *focus, GArray *totals,
                                  GCancellable *cancellable) {
  if (wpl_session_count(session, WPL_TABLE_STACKS) == 0)
    return;
  g_auto(Ranking) ranking = ranking_new(session, totals);
  if ((ranking.kinds & WPL_KINDS_GPU) == 0)
    return;
  WplQuery query = wpl_focus_query(focus, (ranking.kinds & WPL_KINDS_GPU) | WPL_KINDS(WPL_KIND_GRAPH));
  g_autoptr(WplCursor) cursor = wpl_cursor_new(session, &query, cancellable);
  const WplEvent *work;
  /* Work of other kinds that lies between is read too. */
  g_autofree uint64_t *next_index = g_new0(uint64_t, wpl_session_count(session, WPL_TABLE_LANES) + 1);
  for (uint64_t count = 0; count < MOST_EVENTS_READ && (work = wpl_cursor_next(cursor)) != NULL; count++) {
    count += next_index[work->lane] != 0 ? MIN(work->index - next_index[work->lane], WPL_BLOCK_EVENTS) : 0;
    next_index[work->lane] = work->index + 1;
    add_time(&ranking, wpl_session_label(session, work->label), work->stack, wpl_event_duration(work));
    WplGraphNodes nodes = wpl_graph_nodes_of(session, work->label);
    for (WplId id = nodes.first; id < nodes.first + nodes.count; id++, count++) {
      WplEvent node = wpl_graph_node_event(wpl_session_graph_node(session, id), work);
      add_time(&ranking, wpl_session_label(session, node.label), node.stack, wpl_event_duration(&node));
    }
  }
}

void wpl_totals_find_call_sites(WplSession *session, const GArray *tallies, GArray *totals) {
  g_auto(Ranking) ranking = ranking_new(session, totals);
  for (guint i = 0; i < tallies->len; i++) {
    const WplTally *tally = &g_array_index(tallies, WplTally, i);
    const WplLabel *label = wpl_session_label(session, tally->label);
    if (wpl_kind_is(label->kind, ranking.kinds & WPL_KINDS_CALLS))
      add_time(&ranking, label, label->site, tally->total);
  }
}

WplId wpl_total_site(WplSession *session, const WplTotal *total) {
  WplId own = wpl_session_label(session, total->label)->site;
  if (wpl_kind_is(total->kind, WPL_KINDS_CALLS))
    return total->launch_site != 0 ? total->launch_site : wpl_calling_line(session, own);
  const WplSite *site = wpl_session_site(session, own);
  gboolean is_users = site->source != 0 && (site->origin != 0 || !(site->flags & WPL_SITE_LIBRARY));
  return is_users || total->launch_site == 0 ? own : total->launch_site;
}
