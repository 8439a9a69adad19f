"""Lay out documents on a map: UMAP of their vectors, a sketch until then, or PCA for very few.

A *run* is one trained clustering, and the *previous* run is the one that the user saw before their
last edit. A new map starts from the previous one and is turned to match it, so that the user keeps
their bearings. Documents come in the order of their hashes, so the first are a random sample.
"""

import warnings

import numpy as np

from sd2c_core.assignment import find_ids
from sd2c_core.base.arrays import Array, normalise_rows
from sd2c_core.maps.sketch import project_by_pca, sketch_map
from sd2c_core.models import MapOptions, Run

MAX_DOTS = 25_000
"""The most highlighted dots that are drawn, and the most dimmed ones.

Documents are held in random order, so the first ones are a random sample.
"""
MAX_UMAP_DOCUMENTS = 8000
"""UMAP lays out this many documents; the others are placed among their neighbours."""
_MIN_UMAP_DOCUMENTS = 30

# A map's kind is stored with its run, and shown to the user.
_UMAP_MAP = "UMAP"
_PCA_MAP = "PCA"
PROVISIONAL_MAP = "rough sketch"
PROVISIONAL_MAPS = (PROVISIONAL_MAP, "PCA until UMAP is ready")
"""A run that an earlier release stored can have the second kind."""

_UMAP_EPOCHS = 100
_QUERY_BATCH_SIZE = 1024
_N_ANCHORS = 3
"""A document that UMAP did not lay out is placed among this many of those that it did."""
_MAX_ANCHOR_DISTANCE = 1.0
"""In UMAP's units, anchors that are this far from the nearest one are on another island."""


def lay_out_run(
    run: Run, previous: Run | None = None, options: MapOptions | None = None, quick: bool = False
) -> tuple[Array, str]:
    """Return the map coordinates of a run's embeddings, and the kind of map.

    `quick` gives a provisional sketch, for when UMAP has yet to be compiled.
    """
    options = options or MapOptions()
    previous_coordinates = _find_previous_coordinates(run, previous, options.dimensions)
    start = previous_coordinates if previous and previous.map_kind == _UMAP_MAP else None
    coordinates, kind = lay_out_points(
        normalise_rows(run.embeddings), options, start=start, quick=quick
    )
    if previous_coordinates is not None:
        coordinates = _align_coordinates(coordinates, target=previous_coordinates)
    return coordinates.astype(np.float32), kind


def lay_out_points(
    points: Array, options: MapOptions, start: Array | None = None, quick: bool = False
) -> tuple[Array, str]:
    """Return centred and scaled map coordinates for unit vectors, and the kind of map.

    `start` has initial coordinates for UMAP, with NaN for a point that has none. It is used only
    if every point that UMAP lays out has some.
    """
    # UMAP is fitted on the first points, without their duplicates.
    _, distinct = np.unique(points[:MAX_UMAP_DOCUMENTS].round(4), axis=0, return_index=True)
    fitted = np.sort(distinct)
    if len(fitted) < _MIN_UMAP_DOCUMENTS:
        coordinates, kind = project_by_pca(points, options.dimensions), _PCA_MAP
    elif quick:
        coordinates, kind = sketch_map(points, options.dimensions), PROVISIONAL_MAP
    else:
        if start is not None and np.isfinite(start[fitted]).all():
            initial = start[fitted]
        else:
            initial = project_by_pca(points[fitted], options.dimensions)
        fitted_coordinates = _fit_umap(points[fitted], initial, options)
        coordinates = _place_among_neighbours(points, fitted, fitted_coordinates)
        kind = _UMAP_MAP
    coordinates = coordinates - coordinates.mean(axis=0)
    return (coordinates / max(coordinates.std(), 1e-9)).astype(np.float32), kind


def compile_umap() -> None:
    """Run UMAP on a few random points, so that its code is compiled before a user waits for it.

    The first use after installing compiles for about a minute, and the result is cached.
    """
    points = normalise_rows(np.random.default_rng(0).standard_normal((200, 8), np.float32))
    _fit_umap(points, project_by_pca(points, dimensions=2), MapOptions())


def find_points_in_polygon(coordinates: Array, xs: list[float], ys: list[float]) -> Array:
    """Return the indices of the points inside the polygon whose corners are at `xs` and `ys`.

    A large map draws only some documents, and with this a lasso selects the undrawn ones too.
    """
    x, y = coordinates[:, 0], coordinates[:, 1]
    in_box = np.flatnonzero((x >= min(xs)) & (x <= max(xs)) & (y >= min(ys)) & (y <= max(ys)))
    x, y = x[in_box], y[in_box]
    # By the even-odd rule, a point is inside if a ray to its right crosses an odd number of edges.
    is_inside = np.zeros(len(in_box), bool)
    for x1, y1, x2, y2 in zip(xs, ys, xs[1:] + xs[:1], ys[1:] + ys[:1], strict=True):
        if y1 != y2:
            edge_spans_y = (y1 > y) != (y2 > y)
            crossing_x = x1 + (y - y1) * (x2 - x1) / (y2 - y1)
            is_inside ^= edge_spans_y & (x < crossing_x)
    return in_box[is_inside]


def _fit_umap(points: Array, initial: Array, options: MapOptions) -> Array:
    """Return UMAP's coordinates for unit vectors, from their exact nearest neighbours."""
    import umap

    neighbours, cosines = _find_nearest_neighbours(points, points, options.neighbours)
    euclidean_distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))
    with warnings.catch_warnings():
        # UMAP warns that it cannot transform new points or use threads, and neither is wanted.
        warnings.simplefilter("ignore", UserWarning)
        return umap.UMAP(
            n_neighbors=neighbours.shape[1],
            n_components=options.dimensions,
            min_dist=options.min_distance,
            n_epochs=_UMAP_EPOCHS,
            init=initial.astype(np.float32),
            random_state=0,
            precomputed_knn=(neighbours.astype(np.int32), euclidean_distances),
            force_approximation_algorithm=True,
            compatibility_layout=True,
        ).fit_transform(points)


def _find_nearest_neighbours(queries: Array, points: Array, k: int) -> tuple[Array, Array]:
    """Return the (queries, k) indices and cosines of the nearest unit vectors, nearest first."""
    import torch

    columns = torch.from_numpy(np.ascontiguousarray(points.T))
    batches = torch.tensor(queries).split(_QUERY_BATCH_SIZE)
    nearest = [(batch @ columns).topk(min(k, len(points))) for batch in batches]
    indices = torch.cat([batch.indices for batch in nearest])
    cosines = torch.cat([batch.values for batch in nearest])
    return indices.numpy(), cosines.numpy()


def _place_among_neighbours(points: Array, fitted: Array, fitted_coordinates: Array) -> Array:
    """Return coordinates for all points, given those of the ones with the indices `fitted`.

    Each other point goes to a randomly weighted mean of its anchors, the nearest fitted points.
    """
    anchors, _ = _find_nearest_neighbours(points, points[fitted], _N_ANCHORS)
    anchor_coordinates = fitted_coordinates[anchors]
    # An anchor on another island would pull the document into the empty space between.
    offsets = anchor_coordinates - anchor_coordinates[:, :1]
    on_same_island = np.linalg.norm(offsets, axis=2, keepdims=True) < _MAX_ANCHOR_DISTANCE
    weights = on_same_island * np.random.default_rng(0).uniform(0.1, 1, on_same_island.shape)
    coordinates = (anchor_coordinates * weights).sum(axis=1) / weights.sum(axis=1)
    coordinates[fitted] = fitted_coordinates
    return coordinates


def _find_previous_coordinates(run: Run, previous: Run | None, dimensions: int) -> Array | None:
    """Return where each document was on the previous flat map, with NaN for a new document."""
    if previous is None or previous.coordinates is None or dimensions != 2:
        return None
    is_shared, previous_index = find_ids(run.document_ids, previous.document_ids)
    return np.where(is_shared[:, None], previous.coordinates[previous_index], np.nan)


def _align_coordinates(coordinates: Array, target: Array) -> Array:
    """Rotate or mirror a map to fit the target's finite rows best (orthogonal Procrustes)."""
    is_shared = np.isfinite(target[:, 0])
    if is_shared.sum() <= 2:
        return coordinates
    left, _, right = np.linalg.svd(coordinates[is_shared].T @ target[is_shared])
    return coordinates @ left @ right
