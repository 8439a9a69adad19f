"""Provide the dense and sparse array operations that several stages share.

It also has k-means and a randomised SVD. Only NumPy and SciPy are used, so that a saved model can
label texts without torch. Every sparse matrix is in CSR form: `data` holds the stored values row
after row, `indices` their columns, and `indptr` where each row begins.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse

from sd2c_core.base.forks import call_in_forked_child

Array = np.ndarray
Sparse: TypeAlias = sparse.csr_array

_MIN_DIVISOR = 1e-9
"""Dividing by at least this leaves a row of zeros as it is."""
_MIN_EXPONENT = -40
_MAX_DEFAULT_THREADS = 8
_MIN_VALUES_FOR_THREADS = 200_000

_KMEANS_MIN_POOL = 2000
_KMEANS_POOL_PER_CENTRE = 20
_KMEANS_CANDIDATES = 4
_KMEANS_SAME_POINT = 1e-5
"""Points within this squared distance of each other count as the same."""
_SVD_OVERSAMPLES = 10


def normalise_rows(rows: Array) -> Array:
    """Scale each row to Euclidean length 1, leaving a row of zeros as it is."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), _MIN_DIVISOR)


def to_row_shares(rows: Array) -> Array:
    """Scale each row to sum to 1, leaving a row of zeros as it is."""
    return rows / np.maximum(rows.sum(axis=1, keepdims=True), _MIN_DIVISOR)


def softmax(scores: Array) -> Array:
    """Turn each row of scores into probabilities that sum to 1."""
    # The floor keeps denormal numbers, which are very slow, out of later products.
    exponents = np.maximum(scores - scores.max(axis=1, keepdims=True), _MIN_EXPONENT)
    return to_row_shares(np.exp(exponents))


def any_along_axis(mask: Array, axis: int = 1) -> Array:
    """Return `mask.any(axis)`, typed as an array: NumPy's own hints also allow a scalar."""
    return np.asarray(mask.any(axis=axis))


def one_hot(labels: Array, width: int) -> Array:
    """Encode labels as a (labels, width) matrix, with zeros for a label outside 0..width-1."""
    return (labels[:, None] == np.arange(width)).astype(np.float32)


def scramble_integers(numbers: Array) -> Array:
    """Hash unsigned 64-bit integers to others that look random, for repeatable shuffles.

    Saved models break ties with it, and audit samples are drawn with it, so it must never change.
    """
    mixed = numbers * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


def replace_values(matrix: Sparse, values: Array) -> Sparse:
    """Return a float32 matrix that has `values` where `matrix` has its stored values."""
    return Sparse((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def expand_row_indices(matrix: Sparse) -> Array:
    """Return the row of each stored value, as `matrix.indices` gives its column."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def compute_row_norms(matrix: Sparse) -> Array:
    """Return the Euclidean length of each row."""
    return np.sqrt(replace_values(matrix, matrix.data**2).sum(axis=1))


def divide_rows(matrix: Sparse, divisors: Array) -> Sparse:
    """Divide each row by its own divisor, which may be 0 for a row of zeros."""
    divisor_of_value = np.repeat(np.maximum(divisors, _MIN_DIVISOR), np.diff(matrix.indptr))
    return replace_values(matrix, matrix.data / divisor_of_value)


def count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    """Return a matrix that counts how often each pair (rows[i], columns[i]) occurs."""
    coordinates = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    # Pairs mostly come row after row. Gathered by column they are then in order already, which
    # spares SciPy a sort of every row.
    return sparse.csc_array((np.ones(len(rows), np.float32), coordinates), shape=shape).tocsr()


def keep_row_largest(matrix: Sparse, limit: int) -> Sparse:
    """Keep the `limit` largest values of each row, stored largest first.

    All stored values must be positive.
    """
    rows = expand_row_indices(matrix)
    # A positive float's bits sort as it does, so one integer sort orders by row, then by value.
    descending_bits = ~matrix.data.astype(np.float32).view(np.uint32)
    sort_keys = (rows.astype(np.uint64) << np.uint64(32)) | descending_bits
    order = np.argsort(sort_keys, kind="stable")
    rank_in_row = np.arange(matrix.nnz) - matrix.indptr[rows]
    selected = order[rank_in_row < limit]
    row_sizes = np.minimum(np.diff(matrix.indptr), limit)
    indptr = np.r_[0, np.cumsum(row_sizes)].astype(np.int32)
    return Sparse((matrix.data[selected], matrix.indices[selected], indptr), shape=matrix.shape)


def count_cores() -> int:
    """Return how many threads to use: OMP_NUM_THREADS, or else the CPU's cores up to eight."""
    requested = os.environ.get("OMP_NUM_THREADS", "")
    if requested.isdigit():
        return max(1, int(requested))
    return min(os.cpu_count() or 1, _MAX_DEFAULT_THREADS)


@cache
def get_thread_pool() -> ThreadPoolExecutor:
    """Return the one pool of threads that this process uses for array work."""
    return ThreadPoolExecutor(count_cores())


call_in_forked_child(get_thread_pool.cache_clear)


class RowBlocks:
    """A RowBlocks wraps a sparse matrix, so that `blocks @ dense` runs on every core.

    SciPy's product releases the GIL but uses one thread. A large matrix is therefore cut into
    blocks of rows, with about as many values in each, and each block is multiplied in a thread.
    """

    def __init__(self, matrix: Sparse) -> None:
        n_blocks = count_cores() if matrix.nnz > _MIN_VALUES_FOR_THREADS else 1
        cuts = np.searchsorted(matrix.indptr, np.linspace(0, matrix.nnz, n_blocks + 1)[1:-1])
        edges = [0, *cuts, matrix.shape[0]]
        self._blocks = [matrix[start:end] for start, end in pairwise(edges)]

    def __matmul__(self, dense: Array) -> Array:
        dense = np.ascontiguousarray(dense, np.float32)
        if len(self._blocks) == 1:
            return self._blocks[0] @ dense
        products = get_thread_pool().map(lambda block: block @ dense, self._blocks)
        return np.concatenate(list(products))


def find_nearest_centres(points: Array, centres: Array) -> Array:
    """Return the index of each point's nearest centre, by Euclidean distance."""
    # A point's own length is the same for every centre, so it is left out of the distance.
    return (points @ centres.T - 0.5 * (centres**2).sum(axis=1)).argmax(axis=1)


def kmeans(
    points: Array, k: int, random_state: int = 0, max_iter: int = 10, spherical: bool = True
) -> tuple[Array, Array]:
    """Cluster the (points, dimensions) array by Lloyd's k-means, from a greedy k-means++ start.

    Return each point's label, and the centres. There are fewer than `k` centres where there are
    fewer distinct points. With `spherical`, each update scales the centres to length 1.

    On the calls of a 20 Newsgroups fit this takes 0.4 s against 0.7 s for scikit-learn's KMeans,
    with an inertia within 1%, and it saves importing scikit-learn (1.4 s). See
    `benchmarks/libraries.py`.
    """
    centres = _choose_initial_centres(points, k, np.random.default_rng(random_state))
    return refine_centres(points, centres, max_iter, spherical)


def refine_centres(
    points: Array, centres: Array, max_iter: int = 10, spherical: bool = True
) -> tuple[Array, Array]:
    """Run Lloyd's k-means from these centres, and return each point's label and the new centres."""
    labels = find_nearest_centres(points, centres)
    for _ in range(max_iter):
        members = one_hot(labels, len(centres))
        sizes = members.sum(axis=0)[:, None]
        # A centre that has lost all of its points stays where it was.
        means = np.where(sizes > 0, members.T @ points / np.maximum(sizes, 1), centres)
        centres = normalise_rows(means) if spherical else means
        previous_labels = labels
        labels = find_nearest_centres(points, centres)
        if np.array_equal(labels, previous_labels):
            break
    return labels, centres


def _choose_initial_centres(points: Array, k: int, rng: np.random.Generator) -> Array:
    """Choose up to `k` well-spread points of a random pool, by greedy k-means++."""
    pool_size = max(_KMEANS_MIN_POOL, _KMEANS_POOL_PER_CENTRE * k)
    pool = points[rng.permutation(len(points))[:pool_size]]
    squared_norms = (pool**2).sum(axis=1)

    def compute_squared_distances(indices: Array) -> Array:
        distances = squared_norms[indices, None] + squared_norms - 2 * pool[indices] @ pool.T
        return np.maximum(distances, 0)

    chosen = [0]
    to_nearest = compute_squared_distances(np.array(chosen))[0].astype(float)
    while len(chosen) < k and to_nearest.max() > _KMEANS_SAME_POINT:
        candidates = rng.choice(len(pool), _KMEANS_CANDIDATES, p=to_nearest / to_nearest.sum())
        to_nearest_if_added = np.minimum(compute_squared_distances(candidates), to_nearest)
        best = to_nearest_if_added.sum(axis=1).argmin()
        chosen.append(candidates[best])
        to_nearest = to_nearest_if_added[best]
    return pool[chosen]


def randomised_svd(matrix: Sparse, rank: int, n_iter: int = 3) -> tuple[Array, Array]:
    """Compute a truncated SVD from a fixed random projection and `n_iter` power iterations.

    Return the leading right singular vectors, as a (columns, rank) array, and their singular
    values. There are fewer than `rank` of them where the matrix has a lower rank.

    On 20 Newsgroups and one thread this takes 1.5 s against 2.0 s for scikit-learn's
    `randomized_svd`, and captures the same variance. See `benchmarks/libraries.py`.
    """
    blocks, transposed_blocks = RowBlocks(matrix), RowBlocks(matrix.T.tocsr())
    rng = np.random.default_rng(0)
    projection = rng.standard_normal((matrix.shape[0], rank + _SVD_OVERSAMPLES), np.float32)
    sketch = transposed_blocks @ projection
    for _ in range(n_iter):
        sketch = transposed_blocks @ _orthonormalise_columns(blocks @ sketch)
    singular_values, rotation = _decompose_tall(sketch)
    components = sketch @ (rotation / singular_values)[:, :rank].astype(np.float32)
    return components, singular_values[:rank].astype(np.float32)


def _decompose_tall(tall: Array) -> tuple[Array, Array]:
    """Return a tall matrix's singular values, largest first, and its right singular vectors.

    They come from its small Gram matrix. Values that are only rounding error are left out.
    """
    precise = tall.astype(np.float64)
    eigenvalues, eigenvectors = np.linalg.eigh(precise.T @ precise)
    noise_floor = max(eigenvalues.max(initial=0) * 1e-9, 1e-12)
    significant = np.flatnonzero(eigenvalues > noise_floor)[::-1]
    return np.sqrt(eigenvalues[significant]), eigenvectors[:, significant]


def _orthonormalise_columns(tall: Array) -> Array:
    """Return orthonormal columns that span the same space as those of a tall matrix."""
    singular_values, rotation = _decompose_tall(tall)
    return tall @ (rotation / singular_values).astype(np.float32)


def find_ids(ids: Array, among: Array) -> tuple[Array, Array]:
    """Return whether each id is in `among`, and its index there, which is 0 for an absent one."""
    if not len(among):
        return np.zeros(len(ids), bool), np.zeros(len(ids), int)
    order = np.argsort(among, kind="stable")  # This is quick, since it is nearly always in order.
    index = order[np.minimum(np.searchsorted(among, ids, sorter=order), len(among) - 1)]
    is_present = among[index] == ids
    return is_present, np.where(is_present, index, 0)
