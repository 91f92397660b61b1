/* rank-subject RANK: three ranks take turns, so their order on any true clock is known. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <warpline.h>

static void take_turn(void) {
  WARPLINE_FUNCTION();
  usleep(1000);
}

int main(int argc, char **argv) {
  long rank = strtol(argv[1], NULL, 10);
  for (long turn = rank; turn < 6; turn += 3) {
    char name[32];
    snprintf(name, sizeof name, "turn-%ld", turn - 1);
    for (int i = 0; turn > 0 && access(name, F_OK) != 0; i++)
      if (usleep(10000) != 0 || i == 12000)
        return 1;
    take_turn();
    snprintf(name, sizeof name, "turn-%ld", turn);
    fclose(fopen(name, "w"));
  }
  return 0;
}
