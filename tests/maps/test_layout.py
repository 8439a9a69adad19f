"""Map coordinates, and selecting on a map."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from tickets import SEEDS, fit, tickets

from sd2c_core.base.arrays import normalise_rows
from sd2c_core.maps import layout
from sd2c_core.maps.layout import find_points_in_polygon, lay_out_run
from sd2c_core.maps.sketch import project_by_pca, sketch_map
from sd2c_core.models import MapOptions


def test_a_new_map_is_turned_to_match_the_previous_one(run):
    previous = replace(run, coordinates=run.coordinates @ np.array([[0, -1], [-1, 0]]))
    coordinates, _ = lay_out_run(run, previous, quick=True)
    np.testing.assert_allclose(coordinates, previous.coordinates, atol=1e-3)


def test_umap_keeps_clusters_together_also_beyond_the_fitted_documents(monkeypatch):
    monkeypatch.setattr(layout, "MAX_UMAP_DOCUMENTS", 150)
    run = fit(tickets()["text"])
    coordinates, kind = lay_out_run(run)
    distances = np.linalg.norm(coordinates[:, None] - coordinates, axis=2)
    nearest = np.argsort(distances, axis=1)[:, 1]
    # All unseeded clusters count as one.
    cluster = np.minimum(run.assignment.cluster, len(SEEDS))
    assert kind == "UMAP"
    assert (cluster[nearest] == cluster).mean() > 0.95


def test_a_lasso_may_be_concave():
    points = np.array([[1, 1], [2, 3], [9, 9], [3.5, 3]])
    assert list(find_points_in_polygon(points, xs=[0, 4, 4, 2, 0], ys=[0, 0, 4, 2, 4])) == [0, 3]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_sketch_parts_more_themes_than_pca_can(dimensions):
    rng = np.random.default_rng(0)
    theme = rng.integers(30, size=1500)
    points = normalise_rows(np.eye(40)[theme] + rng.normal(0, 0.12, (1500, 40)))

    def measure_purity(coordinates):
        _, nearest = KDTree(coordinates).query(coordinates, k=2)
        return (theme[nearest[:, 1]] == theme).mean()

    assert measure_purity(sketch_map(points, dimensions)) > 0.9
    assert measure_purity(project_by_pca(points, dimensions)) < 0.7


@pytest.mark.parametrize("n_distinct", [30, 31, 200])
def test_a_sketch_of_few_texts_and_many_copies_is_finite(n_distinct):
    distinct = normalise_rows(np.random.default_rng(0).standard_normal((n_distinct, 8)))
    points = np.r_[distinct, np.zeros((1, 8)), np.repeat(distinct[:1], 3000, axis=0)]
    coordinates, kind = layout.lay_out_points(points, MapOptions(), quick=True)
    assert kind == layout.PROVISIONAL_MAP and np.isfinite(coordinates).all()
