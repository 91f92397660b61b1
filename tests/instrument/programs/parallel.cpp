#include <omp.h>
#include <stdio.h>
#include <unistd.h>

static long cells[8][50];

int main(void) {
  long sum = 0;
  omp_set_num_threads(3);
#pragma omp parallel for default(none) shared(cells) \
    reduction(+ : sum) // a comment
  for (int i = 0; i < 8; i++) {
    usleep(10);
    for (int j = 0; j < 50; j++) sum += cells[i][j] = i + j;
  }
#pragma omp parallel for collapse(2)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 50; j++) cells[i][j] *= 2;
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < 30; i++)
#pragma omp atomic
      sum += i;
  }
#pragma omp simd reduction(+ : sum)
  for (int j = 0; j < 50; j++) sum += cells[1][j];
  _Pragma("omp parallel for reduction(+ : sum)") for (int j = 0; j < 50; j++) sum += cells[2][j];
  printf("%ld\n", sum);
}
