"""K-means in CuPy, with a Python loop over the clusters."""

import cupy as cp
from clock import FIXED, done, tick

CLUSTERS = 48


def means_of(points, nearest):
    if FIXED:
        members = (nearest[None, :] == cp.arange(CLUSTERS)[:, None]).astype(cp.float32)
        return members @ points / members.sum(1, keepdims=True)
    means = cp.empty((CLUSTERS, points.shape[1]), cp.float32)
    for cluster in range(CLUSTERS):  # CULPRIT
        means[cluster] = points[nearest == cluster].mean(0)  # CULPRIT
    return means


cloud = cp.random.default_rng(1).random((100_000, 64), dtype=cp.float32)
centres = cloud[:CLUSTERS].copy()
for _ in range(80):
    distances = (centres**2).sum(1) - 2 * cloud @ centres.T
    previous, centres = centres, means_of(cloud, distances.argmin(1))
    movement = float(abs(centres - previous).max())
    tick()
done()
