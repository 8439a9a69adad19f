"""Test that chance in the unseeded clusters' start has little say in the result."""

from types import SimpleNamespace

import numpy as np
import pytest
from tickets import SEEDS, THEMES, prepared, tickets

from sd2c_core import pipeline
from sd2c_core.assignment import seeded_em
from sd2c_core.assignment.consensus import Fit, average_fits, drop_outvoted, restore_lost
from sd2c_core.assignment.tuning import TUNING
from sd2c_core.assignment.unseeded import _measure_likeness, partition_documents
from sd2c_core.base.arrays import normalise_rows, one_hot
from sd2c_core.base.settings import Settings
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.seeds.clusters import Seeds


def make_fit(scores, clusters):
    return Fit(np.array(scores, np.float32), np.array(clusters), seeded_count=2)


def test_a_group_that_half_of_the_fits_keep_apart_is_divided_by_how_well_it_fits():
    deficit = TUNING.unseeded.max_deficit
    kept = make_fit([[0, -1, deficit + 1], [0, -1, deficit - 1], [-1, 0, -9]], [0, 1, 2])
    dropped = make_fit([[0, -1], [0, -1], [-1, 0]], [0, 1])
    average = average_fits([dropped, kept], TUNING.unseeded)
    assert list(average.cluster_of_centre[average.scores.argmax(axis=1)]) == [2, 0, 1]


def test_an_unseeded_cluster_that_the_other_fits_outvote_is_gone_unless_it_is_spared():
    kept = make_fit([[0, -1, 1]] * 5, [0, 1, 2])
    dropped = make_fit([[0, -1]] * 5, [0, 1])
    average = average_fits([kept, dropped, dropped], TUNING.unseeded)
    assert list(drop_outvoted(average, spared=0).cluster_of_centre) == [0, 1]
    assert list(drop_outvoted(average, spared=1).cluster_of_centre) == [0, 1, 2]


def test_an_edit_loses_only_the_unseeded_clusters_that_its_seeds_dissolve():
    fit = make_fit([[0, -1, -2]] * 3, [0, 1, 2])
    warm = SimpleNamespace(unseeded_numbers=[1, 2, 5], was_in_unseeded=np.eye(3, dtype=bool))
    dissolved = np.array([False, True, False])
    restored, numbers = restore_lost(fit, [1], warm, dissolved, TUNING.unseeded)
    assert (numbers, list(restored.cluster_of_centre)) == ([1, 5], [0, 1, 2, 3])
    lead_over_it = restored.scores[2, 0] - restored.scores[2, 3]
    assert 0 < lead_over_it < TUNING.seeded_em.hysteresis


@pytest.mark.parametrize("seed", range(5))
def test_the_average_pools_to_the_mean_whatever_centres_the_fits_have(seed):
    rng = np.random.default_rng(seed)
    layouts = [[0, 1, 2, 3], [0, 1, 0, 2], [0, 1, 1, 1]]
    fits = [make_fit(rng.normal(size=(20, 4)), layout) for layout in layouts]
    mean = np.mean([fit.pool_seeded() for fit in fits], axis=0)
    assert average_fits(fits, TUNING.unseeded).pool_seeded() == pytest.approx(mean, abs=1e-5)


def test_removing_a_few_documents_leaves_most_starts_as_they_were():
    rng = np.random.default_rng(0)
    # Without any groups in the points, only the choice of first centres can make two runs agree.
    vectors = normalise_rows(rng.normal(size=(600, 20)).astype(np.float32))
    ids = rng.integers(2**64, size=600, dtype=np.uint64)
    remains = rng.random(600) > 0.02
    agreements = []
    for state in range(9):
        whole = partition_documents(vectors, ids, 5, np.random.default_rng(state))
        fewer = partition_documents(vectors[remains], ids[remains], 5, np.random.default_rng(state))
        agreements.append((whole[remains] == fewer).mean())
    assert np.median(agreements) > 0.7


def test_there_are_no_more_groups_than_different_documents():
    vectors = np.repeat(np.eye(2, dtype=np.float32), 10, axis=0)
    ids = np.arange(20, dtype=np.uint64)
    assert set(partition_documents(vectors, ids, 5, np.random.default_rng(0))) == {0, 1}


def test_a_cluster_whose_seeds_have_no_neighbours_at_home_does_not_make_all_else_its_like():
    members = one_hot(np.repeat([0, 1], 10), 2)
    seeds_nearby = np.repeat([[0.0], [0.01]], 10, axis=0)
    likeness = _measure_likeness(members, one_hot(np.arange(2), 1), seeds_nearby, lsa=members)
    assert likeness[1] == pytest.approx(0, abs=1e-5)  # The rate stops at 1, and the cosine is -1.


@pytest.mark.parametrize("random_state", range(4))
@pytest.mark.parametrize("names", [["Billing"], list(SEEDS), list(THEMES)])
def test_only_the_themes_without_seeds_are_left_over(names, random_state):
    table = tickets(100)
    seeds = Seeds.from_dict({name: THEMES[name].split()[:2] for name in names})
    task = ClusteringTask(prepared(table["text"]), seeds, Settings(random_state=random_state))
    clusters = pipeline.preview_clustering(task).row_clusters
    is_seeded = table["label"].isin(names).to_numpy()
    assert (clusters == table["label"])[is_seeded].mean() > 0.95
    assert not np.isin(clusters[~is_seeded], names).any()


@pytest.mark.parametrize(
    ("edit", "fits"),
    [
        (lambda words: {**words, "Billing": [*words["Billing"], "zzyzx"]}, 1),
        (lambda words: {**words, "Login": THEMES["Login"].split()[:2]}, TUNING.unseeded.fits),
    ],
    ids=["a word", "a whole theme"],
)
def test_the_preview_of_a_small_edit_takes_one_fit_and_keeps_the_leftovers(monkeypatch, edit, fits):
    table = tickets(100)
    features, words = prepared(table["text"]), {"Billing": THEMES["Billing"].split()[:2]}
    run = pipeline.train(ClusteringTask(features, Seeds.from_dict(words), Settings()))
    mixtures = []
    run_rounds = seeded_em._run_rounds
    monkeypatch.setattr(
        seeded_em, "_run_rounds", lambda *arguments: mixtures.append(run_rounds(*arguments))
    )
    seeds = Seeds.from_dict(edit(words))
    clusters = pipeline.preview_clustering(
        ClusteringTask(features, seeds, Settings(), run)
    ).row_clusters
    assert len(mixtures) == fits
    is_seeded = table["label"].isin(seeds.names).to_numpy()
    assert (clusters == table["label"])[is_seeded].mean() > 0.95
    assert (clusters == run.row_clusters)[~is_seeded].all()
