/* Functions and loops for Warpline's timeline, marked by hand. `warpline cc` adds the same marks by itself.
 *
 *   void step(void) {
 *     WARPLINE_FUNCTION();
 *     {
 *       WARPLINE_LOOP(rows);
 *       for (int y = 0; y < height; y++) {
 *         WARPLINE_ITERATION(rows);
 *       }
 *     }
 *   }
 *
 * A mark lasts to the end of its block, however that is left. Nothing needs linking, and the program runs
 * where Warpline is not installed. While nothing records, a mark costs a load and two branches. In device
 * code it is empty. For GCC, Clang and nvcc, from C89 and C++98 on. */
#ifndef WARPLINE_SCOPES_H
#define WARPLINE_SCOPES_H

/* What follows, up to the macros at the end, is shared with the probe and is not for direct use. Programs
 * that are already built depend on its layout: a change needs a new WARPLINE_SCOPES_ABI and module symbol. */
#define WARPLINE_SCOPES_ABI 1

struct warpline_site {
  const char *name, *function, *file;
  const char *variable, *reason; /* of a loop's dependency */
  const char *skipped;           /* what was left unmarked inside it, one name a line */
  unsigned line, last_line;
  unsigned is_loop, dependency;
};

/* One thread's count for one site, or one open scope. It belongs to the probe. */
struct warpline_tally {
  long left; /* occurrences that may still pass without calling the probe */
  unsigned long iterations;
  void (*leave)(struct warpline_tally *scope, unsigned long iterations); /* open scopes only */
};

typedef struct warpline_tally *warpline_enter_function(const struct warpline_site *site,
                                                       struct warpline_tally **tally);

/* One in each executable or library. */
struct warpline_module {
  warpline_enter_function *enter;
  long announced;
};

#if !defined(__CUDA_ARCH__) && !defined(WARPLINE_SCOPES_TYPES_ONLY)

#define WARPLINE_INLINE_ static __inline__ __attribute__((__always_inline__, __artificial__, __unused__))
#if defined(__cplusplus) && __cplusplus >= 201103L
#define WARPLINE_NULL_ nullptr
#else
#define WARPLINE_NULL_ 0
#endif

#ifdef __cplusplus
extern "C" {
#endif
extern struct warpline_module warpline_module_1 __attribute__((__visibility__("hidden")));
__attribute__((__weak__, __used__)) struct warpline_module warpline_module_1 = {WARPLINE_NULL_, 0};
#ifdef __cplusplus
}
#endif

static char *warpline_getenv(const char *) __attribute__((__weakref__("secure_getenv")));
static void *warpline_dlopen(const char *, int) __attribute__((__weakref__("dlopen")));
static void *warpline_dlsym(void *, const char *) __attribute__((__weakref__("dlsym")));

/* Calls on the probe if a recording is under way. One that starts later finds the module by its ELF note. */
__attribute__((__constructor__(101))) static void warpline_announce(void) {
  const char *path;
  void *probe, *symbol;
  void (*attach)(struct warpline_module *);
  __asm__(".pushsection .note.warpline,\"a\",%note\n.balign 4\n.long 9, 4, 1\n.asciz \"Warpline\"\n"
          ".balign 4\n.hidden warpline_module_1\n.long warpline_module_1 - .\n.popsection");
  if (warpline_module_1.announced++ || !&warpline_getenv || !&warpline_dlopen || !&warpline_dlsym)
    return;
  path = warpline_getenv("WARPLINE_PROBE");
  probe = path && *path ? warpline_dlopen(path, 1 /* RTLD_LAZY */) : WARPLINE_NULL_;
  symbol = probe ? warpline_dlsym(probe, "warpline_scopes_attach_1") : WARPLINE_NULL_;
  if (!symbol)
    return;
  __builtin_memcpy(&attach, &symbol, sizeof symbol);
  attach(&warpline_module_1);
}

struct warpline_loop {
  struct warpline_tally *scope;
  const unsigned long *iterations; /* a plain variable, which the optimizer can see through */
};

WARPLINE_INLINE_ struct warpline_tally *warpline_enter(warpline_enter_function *enter,
                                                       const struct warpline_site *site,
                                                       struct warpline_tally **slot, int is_loop) {
  struct warpline_tally *tally = *slot;
  if (__builtin_expect(!tally || tally->left <= 0, 0))
    return enter ? enter(site, slot) : WARPLINE_NULL_;
  tally->left--;
  return is_loop ? tally : WARPLINE_NULL_;
}

WARPLINE_INLINE_ void warpline_leave_function(struct warpline_tally *const *scope) {
  if (__builtin_expect(!!*scope, 0))
    (*scope)->leave(*scope, 0);
}

WARPLINE_INLINE_ void warpline_leave_loop(const struct warpline_loop *loop) {
  if (__builtin_expect(!loop->scope, 1))
    return;
  if (__builtin_expect(!loop->scope->leave, 1))
    loop->scope->iterations += *loop->iterations;
  else
    loop->scope->leave(loop->scope, *loop->iterations);
}

#define WARPLINE_ENTER_(site, slot, is_loop)                                                                 \
  (__builtin_expect(!warpline_module_1.enter, 1)                                                             \
       ? WARPLINE_NULL_                                                                                      \
       : warpline_enter(warpline_module_1.enter, &(site), &(slot), is_loop))
#define WARPLINE_HOLD_FUNCTION_(id, entered)                                                                 \
  struct warpline_tally *const warpline_scope_##id                                                           \
      __attribute__((__cleanup__(warpline_leave_function), __unused__)) = entered
#define WARPLINE_HOLD_LOOP_(id, entered)                                                                     \
  unsigned long warpline_count_##id = 0;                                                                     \
  __extension__ const struct warpline_loop warpline_scope_##id                                               \
      __attribute__((__cleanup__(warpline_leave_loop), __unused__)) = {entered, &warpline_count_##id}
#define WARPLINE_SITE_HERE_(id, name, is_loop)                                                               \
  static const struct warpline_site warpline_site_##id = {name, __func__, __FILE__, "",      "",             \
                                                          "",   __LINE__, 0,        is_loop, 0};             \
  static __thread struct warpline_tally *warpline_slot_##id
#define WARPLINE_SCOPE_WITH_ID_(id, name)                                                                    \
  WARPLINE_SITE_HERE_(id, name, 0);                                                                          \
  WARPLINE_HOLD_FUNCTION_(id, WARPLINE_ENTER_(warpline_site_##id, warpline_slot_##id, 0))
#define WARPLINE_SCOPE_AT_(line, name) WARPLINE_SCOPE_WITH_ID_(line, name)

/* What `warpline cc` writes. Sites lie ahead of the file, so that marked code gains no static variable. */
#define WARPLINE_SITE_(id, name, function, file, variable, reason, skipped, line, last_line, is_loop, kind)  \
  WARPLINE_INLINE_ struct warpline_tally *warpline_enter_##id(void) {                                        \
    static const struct warpline_site warpline_where = {name,    function, file,      variable, reason,      \
                                                        skipped, line,     last_line, is_loop,  kind};       \
    static __thread struct warpline_tally *warpline_slot;                                                    \
    return WARPLINE_ENTER_(warpline_where, warpline_slot, is_loop);                                          \
  }
#define WARPLINE_F_(id) WARPLINE_HOLD_FUNCTION_(id, warpline_enter_##id());
#define WARPLINE_L_(id)                                                                                      \
  {                                                                                                          \
    WARPLINE_HOLD_LOOP_(id, warpline_enter_##id());
#define WARPLINE_I_(id)                                                                                      \
  {                                                                                                          \
    ++warpline_count_##id;
#define WARPLINE_END_ }

/* A block with a name of your own, a string literal. At most one to a line. */
#define WARPLINE_SCOPE(name) WARPLINE_SCOPE_AT_(__LINE__, name)
/* The loop that follows in this block. `name` is an identifier. */
#define WARPLINE_LOOP(name)                                                                                  \
  WARPLINE_SITE_HERE_(name, #name, 1);                                                                       \
  WARPLINE_HOLD_LOOP_(name, WARPLINE_ENTER_(warpline_site_##name, warpline_slot_##name, 1))
#define WARPLINE_ITERATION(name) (++warpline_count_##name)

#else

#define WARPLINE_SITE_(id, name, function, file, variable, reason, skipped, line, last_line, is_loop, kind)
#define WARPLINE_F_(id)
#define WARPLINE_L_(id)
#define WARPLINE_I_(id)
#define WARPLINE_END_
#define WARPLINE_SCOPE(name)
#define WARPLINE_LOOP(name)
#define WARPLINE_ITERATION(name)

#endif

/* The function that this stands in. */
#define WARPLINE_FUNCTION() WARPLINE_SCOPE(__func__)

#endif
