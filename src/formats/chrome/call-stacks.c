#include "formats/chrome/call-stacks.h"

#include "base/compare.h"
#include "formats/chrome/packages.h"
#include "formats/memo.h"

/* Since PyTorch 1.10 this surrounds a backward operator, with the hooks and sums that go with it. */
#define ENGINE_PREFIX "autograd::engine::evaluate_function: "
#define BUILT_IN_PREFIX "torch::autograd::"

typedef enum {
  FRAME,
  BACKWARD_OPERATOR,
  /* These are moments. */
  FORWARD_OPERATOR,
  ARROW_START,
  ARROW_END,
} EntryKind;

typedef struct {
  int64_t start, end;
  WplId thread;
  WplId id;        /* a Python frame's own site, an operator's whole stack, or a backward operator's label */
  uint32_t number; /* the sequence number, or the arrow's id */
  EntryKind kind;
} Entry;

#define NO_NUMBER UINT32_MAX

typedef struct {
  const Entry *entry;
  WplId stack; /* made when something first needs it */
} OpenFrame;

/* What a key of `numbers` leads to. */
enum {
  KEY_STACK,
  KEY_OPERATOR,
  KEY_FORWARD_STACK,
  KEY_FORWARD_THREAD,
  KEY_ARROW_STACK,
};

#define SEVERAL_THREADS UINT32_MAX

struct WplCallStacks {
  WplWriter *writer;
  WplMemo *numbers;
  GArray *entries;
  guint next_entry;
  gboolean has_frames, has_backward_pass;
  GPtrArray *frames; /* by thread: OpenFrame, outermost first */
  GPtrArray *passes; /* by process: the OpenFrame of each backward() that has not returned */
};

static void free_open_frames(gpointer open) {
  if (open != NULL)
    g_array_unref(open);
}

WplCallStacks *wpl_call_stacks_new(WplWriter *writer) {
  WplCallStacks stacks = {writer, wpl_memo_new(), g_array_new(FALSE, FALSE, sizeof(Entry)),
                          .frames = g_ptr_array_new_with_free_func(free_open_frames),
                          .passes = g_ptr_array_new_with_free_func(free_open_frames)};
  return g_memdup2(&stacks, sizeof stacks);
}

void wpl_call_stacks_free(WplCallStacks *stacks) {
  wpl_memo_free(stacks->numbers);
  g_array_unref(stacks->entries);
  g_ptr_array_unref(stacks->frames);
  g_ptr_array_unref(stacks->passes);
  g_free(stacks);
}

static const WplLabel *label_of(const WplCallStacks *stacks, WplId id) {
  return wpl_writer_get(stacks->writer, WPL_TABLE_LABELS, id);
}

static const WplSite *site_of(const WplCallStacks *stacks, WplId id) {
  return wpl_writer_get(stacks->writer, WPL_TABLE_SITES, id);
}

static WplId process_of(const WplCallStacks *stacks, const Entry *entry) {
  return ((const WplThread *)wpl_writer_get(stacks->writer, WPL_TABLE_THREADS, entry->thread))->process;
}

/* Adding */

void wpl_call_stacks_add_event(WplCallStacks *stacks, const WplRecord *event) {
  const WplLabel *label = label_of(stacks, event->label);
  if (label->site == 0 || !wpl_kind_is(label->kind, WPL_KINDS_SCOPES) ||
      !(site_of(stacks, label->site)->flags & WPL_SITE_PYTHON))
    return;
  g_array_append_vals(stacks->entries, &(Entry){event->start, event->end, event->owner, label->site}, 1);
  stacks->has_frames = TRUE;
}

void wpl_call_stacks_add_operator(WplCallStacks *stacks, const WplRecord *event, int64_t sequence,
                                  gboolean is_backward) {
  const char *name = label_of(stacks, event->label)->name;
  is_backward |=
      name != NULL && (g_str_has_prefix(name, ENGINE_PREFIX) || g_str_has_prefix(name, BUILT_IN_PREFIX));
  Entry entry = {event->start, is_backward ? event->end : event->start,           event->owner, event->label,
                 sequence,     is_backward ? BACKWARD_OPERATOR : FORWARD_OPERATOR};
  if (is_backward || sequence >= 0)
    g_array_append_val(stacks->entries, entry);
  stacks->has_backward_pass |= is_backward;
}

void wpl_call_stacks_add_arrow(WplCallStacks *stacks, WplId thread, int64_t time, int64_t id,
                               gboolean is_backward) {
  g_array_append_vals(stacks->entries,
                      &(Entry){time, time, thread, 0, id, is_backward ? ARROW_END : ARROW_START}, 1);
}

gboolean wpl_call_stacks_have_frames(const WplCallStacks *stacks) {
  return stacks->has_frames;
}

/* Open frames */

static OpenFrame *innermost(GArray *open) {
  return open->len > 0 ? &g_array_index(open, OpenFrame, open->len - 1) : NULL;
}

static GArray *open_at(GPtrArray *by_owner, WplId owner, int64_t time) {
  if (owner >= by_owner->len)
    g_ptr_array_set_size(by_owner, (int)owner + 1);
  if (by_owner->pdata[owner] == NULL)
    by_owner->pdata[owner] = g_array_new(FALSE, FALSE, sizeof(OpenFrame));
  GArray *open = by_owner->pdata[owner];
  while (open->len > 0 && innermost(open)->entry->end <= time)
    g_array_set_size(open, open->len - 1);
  return open;
}

static WplId stack_within(WplCallStacks *stacks, WplId caller, WplId own) {
  wpl_memo_start_with(stacks->numbers, KEY_STACK, caller, own);
  WplId *id = wpl_memo_slot(stacks->numbers);
  if (*id == 0) {
    WplSite site = *site_of(stacks, own);
    if (site.function_line != 0) /* else it is a whole stack already */
      site.caller = caller;
    *id = wpl_writer_add(stacks->writer, WPL_TABLE_SITES, &site);
  }
  return *id;
}

static WplId stack_of(WplCallStacks *stacks, GArray *open) {
  OpenFrame *frames = (OpenFrame *)open->data;
  guint known = open->len;
  while (known > 0 && frames[known - 1].stack == 0)
    known--;
  for (; known < open->len; known++)
    frames[known].stack =
        stack_within(stacks, known > 0 ? frames[known - 1].stack : 0, frames[known].entry->id);
  return open->len > 0 ? innermost(open)->stack : 0;
}

/* The backward pass */

static gboolean begins_backward_pass(const WplCallStacks *stacks, const WplSite *site) {
  if (g_strcmp0(site->function, "backward") != 0 && g_strcmp0(site->function, "grad") != 0)
    return FALSE;
  const WplSource *source = wpl_writer_get(stacks->writer, WPL_TABLE_SOURCES, site->source);
  return g_str_has_suffix(source->path, "torch/autograd/__init__.py");
}

/* "AccumulateGrad" for "autograd::engine::evaluate_function: torch::autograd::AccumulateGrad". */
static const char *operator_name(const WplCallStacks *stacks, const Entry *entry) {
  const char *name = label_of(stacks, entry->id)->name;
  if (name == NULL)
    return "";
  name += g_str_has_prefix(name, ENGINE_PREFIX) ? strlen(ENGINE_PREFIX) : 0;
  return name + (g_str_has_prefix(name, BUILT_IN_PREFIX) ? strlen(BUILT_IN_PREFIX) : 0);
}

static WplId operator_within(WplCallStacks *stacks, WplId caller, const Entry *entry) {
  wpl_memo_start_with(stacks->numbers, KEY_OPERATOR, caller, entry->id);
  WplId *id = wpl_memo_slot(stacks->numbers);
  if (*id == 0)
    *id = wpl_writer_add(stacks->writer, WPL_TABLE_SITES,
                         &(WplSite){operator_name(stacks, entry), .caller = caller,
                                    .flags = WPL_SITE_OPERATOR | WPL_SITE_BORROWED | WPL_SITE_LIBRARY});
  return *id;
}

static uint32_t *slot_for(WplCallStacks *stacks, int key, const Entry *entry) {
  wpl_memo_start_with(stacks->numbers, key, process_of(stacks, entry), entry->number);
  return wpl_memo_slot(stacks->numbers);
}

/* An operator that needs no gradient leaves its number to the next, so the last one with a number counts. */
static void pass_forward_operator(WplCallStacks *stacks, const Entry *entry, GArray *open) {
  WplId *thread = slot_for(stacks, KEY_FORWARD_THREAD, entry);
  *thread = *thread == 0 || *thread == entry->thread ? entry->thread : SEVERAL_THREADS;
  WplId stack = *thread != SEVERAL_THREADS ? stack_of(stacks, open) : 0;
  *slot_for(stacks, KEY_FORWARD_STACK, entry) = stack;
}

/* Between and after the operators, as when DistributedDataParallel copies the gradients back, the thread
 * still works for backward(). */
static void borrow_pass(WplCallStacks *stacks, const OpenFrame *pass, GArray *open) {
  WplSite site = {"Backward pass", .caller = pass->stack, .flags = WPL_SITE_BORROWED | WPL_SITE_LIBRARY};
  g_array_append_vals(open, &(OpenFrame){pass->entry, wpl_writer_add(stacks->writer, WPL_TABLE_SITES, &site)},
                      1);
}

static void open_backward_operator(WplCallStacks *stacks, const Entry *entry, GArray *open) {
  const Entry *outer = open->len > 0 ? innermost(open)->entry : NULL;
  if (outer != NULL && outer->kind == BACKWARD_OPERATOR &&
      g_str_equal(operator_name(stacks, outer), operator_name(stacks, entry)))
    return;
  const OpenFrame *pass = innermost(open_at(stacks->passes, process_of(stacks, entry), entry->start));
  gboolean is_autograd_thread = pass != NULL && (outer == NULL || outer == pass->entry);
  if (is_autograd_thread && outer == NULL)
    borrow_pass(stacks, pass, open);
  WplId caller = entry->number != NO_NUMBER ? *slot_for(stacks, KEY_FORWARD_STACK, entry) : 0;
  if (caller == 0)
    caller = is_autograd_thread ? pass->stack : stack_of(stacks, open);
  g_array_append_vals(open, &(OpenFrame){entry, operator_within(stacks, caller, entry)}, 1);
}

static void follow_arrow(WplCallStacks *stacks, const Entry *end, OpenFrame *frame) {
  WplId forward = *slot_for(stacks, KEY_ARROW_STACK, end);
  if (forward != 0 && frame != NULL && frame->entry->kind == BACKWARD_OPERATOR)
    frame->stack = operator_within(stacks, forward, frame->entry);
}

/* Walking through time */

static void pass_entry(WplCallStacks *stacks, const Entry *entry) {
  GArray *open = open_at(stacks->frames, entry->thread, entry->start);
  if (entry->kind == FRAME) {
    g_array_append_vals(open, &(OpenFrame){entry}, 1);
    if (stacks->has_backward_pass && begins_backward_pass(stacks, site_of(stacks, entry->id)))
      g_array_append_vals(open_at(stacks->passes, process_of(stacks, entry), entry->start),
                          &(OpenFrame){entry, stack_of(stacks, open)}, 1);
  } else if (!stacks->has_backward_pass) {
    return;
  } else if (entry->kind == BACKWARD_OPERATOR) {
    open_backward_operator(stacks, entry, open);
  } else if (entry->kind == FORWARD_OPERATOR) {
    pass_forward_operator(stacks, entry, open);
  } else if (entry->kind == ARROW_START) {
    WplId stack = stack_of(stacks, open);
    *slot_for(stacks, KEY_ARROW_STACK, entry) = stack;
  } else {
    follow_arrow(stacks, entry, innermost(open));
  }
}

static int compare_entries(gconstpointer first, gconstpointer second) {
  const Entry *a = first, *b = second;
  return a->start != b->start ? WPL_COMPARE(a->start, b->start) : WPL_COMPARE(b->end, a->end);
}

void wpl_call_stacks_finish(WplCallStacks *stacks) {
  g_array_sort(stacks->entries, compare_entries);
  g_autoptr(WplPackages) packages = wpl_packages_new(stacks->writer);
  for (guint i = 0; i < stacks->entries->len; i++) {
    const Entry *entry = &g_array_index(stacks->entries, Entry, i);
    if (entry->kind == FRAME)
      wpl_packages_add_frame(packages, entry->thread, (WplRange){entry->start, entry->end}, entry->id);
  }
  wpl_packages_judge(packages);
}

WplId wpl_call_stacks_at(WplCallStacks *stacks, WplId thread, int64_t time) {
  if (!stacks->has_frames)
    return 0;
  const Entry *entries = (const Entry *)stacks->entries->data;
  while (stacks->next_entry < stacks->entries->len && entries[stacks->next_entry].start <= time)
    pass_entry(stacks, &entries[stacks->next_entry++]);
  return stack_of(stacks, open_at(stacks->frames, thread, time));
}
