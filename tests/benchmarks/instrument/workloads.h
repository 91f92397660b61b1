#pragma once

/* In a file of their own, so that neither the compiler nor `warpline cc` can see how small and hot they are.
 */
unsigned mix_elsewhere(unsigned state, unsigned value);
float dot_elsewhere(const float *a, const float *b, int n);
