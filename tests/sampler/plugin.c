/* Built twice, into libraries that differ and take the same room. */
int run(void);

int run(void) {
  return NUMBER;
}
