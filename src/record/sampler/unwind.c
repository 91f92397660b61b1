#include "record/sampler/unwind.h"

#define PROLOGUE_SEARCH_BYTES 512
#define PROLOGUE_BYTES 64
#define MAX_SCANNED_BYTES (32 << 10)

typedef struct {
  WplMappings *mappings;
  WplMemory *memory;
  const WplThreadSnapshot *snapshot;
  uint64_t pc, sp, bp, cfa;
  gboolean has_bp;
  gboolean is_return_address; /* `pc` lies after a call, perhaps in the next line or function */
  gboolean has_left_copy;
} Walk;

typedef enum {
  STEP_FAILED,
  STEP_TAKEN,
  STEP_OUTERMOST
} Step;

static gboolean read_word(Walk *walk, uint64_t address, uint64_t *word) {
  const WplThreadSnapshot *snapshot = walk->snapshot;
  uint64_t offset = address - snapshot->sp;
  if (offset < snapshot->size && snapshot->size - offset >= sizeof *word) {
    memcpy(word, snapshot->stack + offset, sizeof *word);
    return TRUE;
  }
  walk->has_left_copy = snapshot->stack != NULL;
  return wpl_memory_read_nearby(walk->memory, address, word, sizeof *word);
}

static gboolean follows_call(Walk *walk, uint64_t address) {
  uint8_t code[7];
  if (wpl_mappings_find(walk->mappings, address - 1) == NULL ||
      !wpl_memory_read(walk->memory, address - sizeof code, code, sizeof code))
    return FALSE;
  static const int indirect_lengths[] = {2, 3, 4, 6, 7};
  for (size_t i = 0; i < G_N_ELEMENTS(indirect_lengths); i++) {
    const uint8_t *call = code + sizeof code - indirect_lengths[i];
    if (call[0] == 0xff && (call[1] >> 3 & 7) == 2)
      return TRUE;
  }
  return code[sizeof code - 5] == 0xe8;
}

/* What the function subtracts from rsp after "mov %rsp, %rbp". */
static uint64_t size_of_locals(Walk *walk, uint64_t function) {
  uint8_t code[PROLOGUE_SEARCH_BYTES];
  size_t size = MIN(walk->pc - function, sizeof code);
  const uint8_t *at =
      wpl_memory_read(walk->memory, function, code, size) ? memmem(code, size, "\x48\x89\xe5", 3) : NULL;
  uint64_t total = 0;
  for (int i = 0; at != NULL && i < PROLOGUE_BYTES && at + 7 <= code + size; i++, at++) {
    int32_t amount = 0;
    if (memcmp(at, "\x48\x83\xec", 3) == 0)
      amount = at[3] < 128 ? at[3] : 0;
    else if (memcmp(at, "\x48\x81\xec", 3) == 0)
      memcpy(&amount, at + 3, sizeof amount);
    total += MAX(amount, 0);
    if (amount != 0 && amount != 4096) /* a large frame is made a page at a time */
      break;
  }
  return total;
}

/* The frame pointer lies just below the first return address above the locals, which may hold stale ones. */
static gboolean recover_bp(Walk *walk, uint64_t function) {
  uint64_t start = walk->sp + size_of_locals(walk, function);
  uint64_t word = 0;
  for (uint64_t at = start; at < start + MAX_SCANNED_BYTES && read_word(walk, at + 8, &word); at += 8)
    if (at % 16 == 0 && follows_call(walk, word)) {
      walk->bp = at;
      return walk->has_bp = TRUE;
    }
  return FALSE;
}

static uint64_t address_of(const Walk *walk, WplUnwindPlace place) {
  return (place.base == WPL_BASE_SP   ? walk->sp
          : place.base == WPL_BASE_BP ? walk->bp
                                      : walk->cfa) +
         place.offset;
}

static Step step_out(Walk *walk, const WplUnwindRule *rule, uint64_t bias) {
  if (rule->cfa.base != WPL_BASE_SP && rule->cfa.base != WPL_BASE_BP)
    return STEP_FAILED;
  if (rule->return_address.base == WPL_BASE_NONE)
    return STEP_OUTERMOST;
  if (rule->cfa.base == WPL_BASE_BP && !walk->has_bp && !recover_bp(walk, rule->function + bias))
    return STEP_FAILED;
  walk->cfa = address_of(walk, rule->cfa);
  if ((rule->cfa_is_stored && !read_word(walk, walk->cfa, &walk->cfa)) ||
      (walk->cfa <= walk->sp && !rule->is_signal_frame) ||
      !read_word(walk, address_of(walk, rule->return_address), &walk->pc))
    return STEP_FAILED;
  /* An epilogue's rule still names the place that rbp has been popped from. */
  uint64_t saved_bp = address_of(walk, rule->saved_bp);
  if (rule->saved_bp.base != WPL_BASE_NONE && saved_bp >= walk->sp)
    walk->has_bp = read_word(walk, saved_bp, &walk->bp);
  walk->sp = walk->cfa;
  walk->is_return_address = !rule->is_signal_frame;
  return STEP_TAKEN;
}

/* Generated code and assembly have no rules, but may keep a frame pointer. */
static Step step_by_frame_pointer(Walk *walk) {
  static const WplUnwindRule rule = {{WPL_BASE_BP, 16}, FALSE, {WPL_BASE_CFA, -8}, {WPL_BASE_CFA, -16}};
  gboolean is_taken = walk->has_bp && step_out(walk, &rule, 0) == STEP_TAKEN && follows_call(walk, walk->pc);
  return is_taken ? STEP_TAKEN : STEP_FAILED;
}

/* Without lines, all of a function's addresses mean the same, and one of them makes fewer stacks. */
static uint64_t place_in_module(const WplMapping *mapping, const WplUnwindRule *rule, uint64_t pc) {
  if (rule == NULL)
    return 0;
  return wpl_module_has_debug_info(mapping->module) || rule->function == 0 ? pc - mapping->bias
                                                                           : rule->function;
}

void wpl_unwind(WplMappings *mappings, WplMemory *memory, const WplThreadSnapshot *snapshot,
                uint64_t evaluator, WplSampleLog *log, WplNativeStack *stack) {
  Walk walk = {mappings, memory, snapshot, snapshot->pc, snapshot->sp, snapshot->bp, 0, snapshot->has_bp};
  size_t count = 0;
  size_t n_sure = 0;
  size_t n_to_users = 0;
  wpl_memory_forget(memory);
  wpl_mappings_begin_walk(mappings);
  Step step = STEP_TAKEN;
  for (int depth = 0; step == STEP_TAKEN && depth < WPL_SAMPLER_MAX_FRAMES; depth++) {
    uint64_t pc = walk.pc - walk.is_return_address;
    const WplMapping *mapping = wpl_mappings_find(mappings, pc);
    if (mapping == NULL && wpl_mappings_update(mappings))
      mapping = wpl_mappings_find(mappings, pc);
    if (mapping == NULL)
      break;
    const WplUnwindRule *rule =
        mapping->module != NULL ? wpl_module_rule(mapping->module, pc - mapping->bias) : NULL;
    if (rule != NULL && evaluator != 0 && rule->function + mapping->bias == evaluator)
      break;
    if ((rule != NULL || mapping->build != 0) && mapping->path[0] == '/') {
      stack->frames[count++] = (WplSampledFrame){.file = wpl_sample_log_text(log, mapping->path),
                                                 .build = mapping->build,
                                                 .place = place_in_module(mapping, rule, pc)};
      n_to_users = mapping->is_users_library ? count : n_to_users;
    }
    n_sure = walk.has_left_copy ? n_sure : count;
    step = rule != NULL && rule->cfa.base != WPL_BASE_NONE ? step_out(&walk, rule, mapping->bias)
                                                           : step_by_frame_pointer(&walk);
  }
  /* The thread has run on since the copy, so frames beyond it count only if they lead all the way out. */
  stack->is_partial = step != STEP_OUTERMOST;
  stack->count = evaluator != 0 ? MIN(n_to_users, n_sure) : stack->is_partial ? n_sure : count;
}
