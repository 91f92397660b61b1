#include <pthread.h>
#include <unistd.h>

static int tiny(int x) { return x * 3 + 1; }

static int dot(int n) {
  int sum = 0;
  while (n-- > 0) sum += n * n;
  return sum;
}

static int short_sum(int n) {
  if (n < 0) usleep(1);
  int sum = 0;
  for (int i = 0; i < n; i++) sum += tiny(i);
  return sum;
}

static void sometimes_long(int is_long) {
  if (is_long) usleep(2000);
}

static void many_short(void) {
  for (int i = 0; i < 100000; i++) sometimes_long(0);
  usleep(100);
}

static void *work(void *sum) {
  for (int i = 0; i < 200000; i++) *(int *)sum ^= short_sum(3);
  return NULL;
}

static int nest(int n) {
  int sum = 0;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) sum ^= dot(x + y);
  return sum;
}

static int fibonacci(int n) { return n < 0 ? usleep(1) : n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int gauss(int n) { return n > 0 ? n + gauss(n - 1) : 0; }

int main(void) {
  int sums[2] = {0};
  pthread_t thread;
  pthread_create(&thread, NULL, work, &sums[0]);
  work(&sums[1]);
  pthread_join(thread, NULL);
  many_short();
  sometimes_long(1);
  return gauss(9) + fibonacci(28) + nest(100) + sums[0] + sums[1];
}
