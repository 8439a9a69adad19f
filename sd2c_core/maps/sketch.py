"""Sketch a map in a fraction of a second, to stand in while UMAP is compiled, loaded or run.

PCA is as quick, but draws a dozen themes on top of each other. Here exact t-SNE lays out a few
k-means centres, the *landmarks*, and every point goes among the landmarks that are nearest to it.
"""

import numpy as np

from sd2c_core.base.arrays import Array, kmeans

_MAX_LANDMARKS = 200
_POINTS_PER_LANDMARK = 3
_MAX_FITTED_POINTS = 4000
_KMEANS_ITERATIONS = 4
_BLOCK_SIZE = 20_000

_N_NEIGHBOURS = 20
_N_STEPS = 150
_N_EXAGGERATED_STEPS = 50
_EXAGGERATION = 4
_MOMENTUM = 0.8

_N_ANCHORS = 4
_ISLAND_RADIUS = 4
"""A point is drawn only towards landmarks within this many usual gaps of its nearest one."""


def project_by_pca(points: Array, dimensions: int) -> Array:
    """Return the leading principal components, padded with zeros if the points have too few."""
    centred = points - points.mean(axis=0)
    _, ascending_axes = np.linalg.eigh(centred.T @ centred)
    axes = ascending_axes[:, ::-1][:, :dimensions]
    return np.pad(centred @ axes, ((0, 0), (0, dimensions - axes.shape[1])))


def sketch_map(points: Array, dimensions: int) -> Array:
    """Return (points, dimensions) coordinates for unit vectors, whose first are a random sample."""
    sample = points[:_MAX_FITTED_POINTS]
    n_landmarks = min(_MAX_LANDMARKS, len(sample) // _POINTS_PER_LANDMARK)
    _, landmarks = kmeans(sample, n_landmarks, max_iter=_KMEANS_ITERATIONS)
    if len(landmarks) <= _N_ANCHORS:
        return project_by_pca(points, dimensions)
    places = _fit_tsne(landmarks, dimensions)
    gaps = np.linalg.norm(places[:, None] - places, axis=2)
    usual_gap = np.median(np.sort(gaps, axis=1)[:, 1:3])
    on_same_island = gaps <= _ISLAND_RADIUS * usual_gap

    def place(block: Array) -> Array:
        cosines = block @ landmarks.T
        ranked = np.argsort(-cosines, axis=1)[:, : _N_ANCHORS + 1]
        nearest, anchors = ranked[:, :1], ranked[:, :-1]
        # An anchor weighs what it leads the next landmark by, so it fades out without a jump.
        ranked_cosines = np.take_along_axis(cosines, ranked, axis=1)
        leads = ranked_cosines[:, :-1] - ranked_cosines[:, -1:] + 1e-6
        weights = (leads * on_same_island[nearest, anchors])[:, :, None]
        return (weights * places[anchors]).sum(axis=1) / weights.sum(axis=1)

    blocks = [place(points[i : i + _BLOCK_SIZE]) for i in range(0, len(points), _BLOCK_SIZE)]
    # Without some scatter, a landmark's points would hide each other.
    scatter = np.random.default_rng(0).normal(0, 0.75 * usual_gap, (len(points), dimensions))
    return np.concatenate(blocks) + scatter


def _fit_tsne(points: Array, dimensions: int) -> Array:
    """Return t-SNE's coordinates for a few unit vectors, whose neighbours weigh 1 / their rank."""
    ranks = np.argsort(np.argsort(-points @ points.T, axis=1), axis=1)
    affinities = ((ranks > 0) & (ranks <= _N_NEIGHBOURS)) / np.maximum(ranks, 1)
    affinities = ((affinities + affinities.T) / (2 * affinities.sum())).astype(np.float32)
    places = project_by_pca(points, dimensions).astype(np.float32)
    velocity = np.zeros_like(places)
    learning_rate = len(points) / _EXAGGERATION
    for step in range(_N_STEPS):
        squares = (places**2).sum(axis=1)
        kernel = 1 / (1 + squares[:, None] + squares - 2 * places @ places.T)
        np.fill_diagonal(kernel, 0)
        exaggeration = _EXAGGERATION if step < _N_EXAGGERATED_STEPS else 1
        forces = (exaggeration * affinities - kernel / kernel.sum()) * kernel
        pull = forces @ places - forces.sum(axis=1, keepdims=True) * places
        velocity = _MOMENTUM * velocity + learning_rate * pull
        places += velocity
    return places
