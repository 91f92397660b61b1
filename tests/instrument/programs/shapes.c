/* Control flow in C89. What it prints must not change, and each loop's iterations are known. */
#include "shapes.h"
#include "shapes.h"
#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>

#define EACH(i, n) for (i = 0; i < (n); i++)
#define SAY(x) printf("%s=%d\n", #x, x)
#define SAY_TWICE(x) SAY(x); SAY(x)
#define BLOCK(x) { SAY(x); }
#define ONCE(x) do { SAY(x); } while (0)

static jmp_buf escape;

static int leaves_early(int n) {
  int i;
  for (i = 0;; i++) {
    if (i == 1) continue;
    if (i == n) return i;
    SAY(i);
  }
}

static void jumps(int n) {
  int i = 0;
  while (1) { SAY(i); if (++i == n) goto done; }
done:
  do SAY(i); while (--i > 0);
  if (n) for (i = 0; i < 2; i++) if (i) SAY(i); else SAY(-i); else SAY(n);
  for (i = 0; i < 7; i++);
  switch (n) {
  case 3: while (i-- > 4) { switch (i) { case 5: break; default: SAY(i); } } break;
  default: break;
  }
}

static void macros(int n) {
  int i;
  EACH(i, n) SAY(i);
  for (i = 0; i < n; i++) BLOCK(i)
  for (i = 0; i < n; i++) ONCE(i);for (i = 0; i < 2; i++) { int j = i; SAY(j); }
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC unroll 2
#else
#pragma unroll 2
#endif
  for (i = 0; i < 5; i++) /* comment */
#if 0
    SAY(0);
#else
    SAY(i);
#endif
}

static void awkward(int n) {
  int i = 0;
  for (i = 0; i < n; i++) SAY_TWICE(i);
  switch (n % 2) {
  case 0: do { SAY(n);
    /* fall through */
  case 1: SAY(-n); } while (--n > 0);
  }
  goto inside;
  while (i < 6) { SAY(i);
inside: i++; }
}

static void bails_out(void) { puts("leaving"); longjmp(escape, 1); }

static void catches(void) { if (!setjmp(escape)) bails_out(); }

static int depth(int n) { return n == 0 ? puts("deepest") * 0 : 1 + depth(n - 1); }

int main(void) {
  errno = 7;
  SAY(leaves_early(4));
  jumps(3);
  macros(3);
  awkward(3);
  catches();
  SAY(depth(600));
  puts(header_place(2));
  printf("%s:%d\n", __FILE__, __LINE__);
  errno = 7;
  header_place(0);
  return errno;
}
