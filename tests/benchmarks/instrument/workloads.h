#pragma once

/* In a file of its own, so that neither the compiler nor `warpline cc` can see that it is tiny. */
unsigned mix_elsewhere(unsigned state, unsigned value);
