"""A JAX simulation that draws the noise of each step with NumPy."""

import jax
import jax.numpy as jnp
import numpy as np
from clock import FIXED, done, tick

SHAPE = (1024, 1024)


@jax.jit
def advance(places, coupling, noise):
    for _ in range(40):
        places = places - 0.001 * jnp.tanh(places @ coupling)
    return places + 0.01 * noise


draw = jax.jit(lambda step: jax.random.normal(jax.random.key(step), SHAPE))
random = np.random.default_rng(1)
springs, walkers = draw(0) / 32, draw(1)
spreads = []
for step in range(100):
    kicks = draw(step) if FIXED else random.standard_normal(SHAPE, dtype=np.float32)  # CULPRIT
    walkers = advance(walkers, springs, kicks)
    spreads.append(float(walkers.std()))
    tick()
done()
