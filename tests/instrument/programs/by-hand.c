#include <warpline-scopes.h>

static int count[256];

static void histogram(const unsigned char *gray, int n) {
  WARPLINE_FUNCTION();
  WARPLINE_LOOP(pixels);
  for (int p = 0; p < n; p++) {
    WARPLINE_ITERATION(pixels);
    count[gray[p]] += 1;
  }
}

int main(void) {
  WARPLINE_SCOPE("all of it");
  histogram((const unsigned char *)"warpline", 8);
  return count['w'] - 1;
}
