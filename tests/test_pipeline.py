"""What a run owes its user, whatever the seeds and the texts."""

import random
from dataclasses import replace

import numpy as np
import pytest
from tickets import (
    BILLING,
    LOGIN,
    SEEDS,
    THEMES,
    fit,
    main_clusters,
    prepared,
    record_move,
    share_right,
    sizes,
    tickets,
)

from sd2c_core import SD2CError, pipeline
from sd2c_core.assignment.gate_fitting import fit_assigner
from sd2c_core.assignment.hysteresis import apply_hysteresis
from sd2c_core.assignment.seeded_em import run_seeded_em
from sd2c_core.assignment.tuning import TUNING
from sd2c_core.base.settings import Settings
from sd2c_core.counting.comparisons import compare_main_clusters
from sd2c_core.counting.tally import Tally
from sd2c_core.maps.run_description import describe_run
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reporting.result_table import build_output_columns
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.definition import NO_CLUSTER


def test_seeded_themes_are_found_and_the_rest_is_left_to_other(run, table):
    assert share_right(run, table) > 0.97
    assert (build_output_columns(run)["basis"] == "inferred").sum() > 30
    assert run.embeddings.shape == (len(run.assignment), 50)
    assert set(run.losses[0]) == {"reconstruction", "clustering", "guidance", "doc", "rep"}
    assert run.losses[-1]["guidance"] < run.losses[0]["guidance"] / 2


def test_the_preview_foretells_the_run(run, features):
    preview = pipeline.preview_clustering(ClusteringTask(features, run.seeds, run.settings))
    assert compare_main_clusters(preview, Tally.from_clustering(run)).n_rows_moved <= 3


def test_a_misspelled_seed_is_named_with_near_words_and_the_run_goes_on(table):
    run = fit(table["text"], {**SEEDS, "Billing": ["refnud", "invoice"]})
    assert any('"refnud"' in note and '"refund"' in note for note in run.notes)
    assert share_right(run, table) > 0.95


@pytest.mark.parametrize("other", ["auto", 0])
def test_a_cluster_without_known_seeds_stays_listed_with_no_documents(table, other):
    run = fit(table["text"], {"Zoo": ["zebra", "yak"], **SEEDS}, other=other)
    assert (run.names[0], sizes(run)[0]) == ("Zoo", 0)
    assert any('"Zoo" has 0 documents' in note and '"zebra", "yak"' in note for note in run.notes)
    assert "Zoo" not in set(build_output_columns(run)["runner_up"])


def test_no_known_seed_at_all_is_an_error(table):
    with pytest.raises(SD2CError, match="No seed word occurs.*zebra"):
        fit(table["text"], {"Zoo": ["zebra"]})


def test_a_seed_that_occurs_once_is_known(table):
    run = fit([*table["text"], "a zebra today"], {**SEEDS, "Zoo": ["zebra"]})
    assert list(np.flatnonzero(run.row_clusters == "Zoo")) == [len(table)]
    assert not run.notes


def test_a_cluster_that_ends_up_empty_gets_a_hint(table):
    run = fit(table["text"], {**SEEDS, "Never": ["fee", "-the"]})
    assert sizes(run)[3] == 0
    assert any(note.startswith('"Never" has 0 documents') for note in run.notes)


@pytest.mark.parametrize("other", ["auto", 0])
def test_an_excluded_word_keeps_a_document_out(table, other):
    run = fit(table["text"], {**SEEDS, "Delivery": ["parcel", "courier", "-van"]}, other=other)
    with_van = table["text"].str.contains(r"\bvan\b").to_numpy()
    assert with_van.sum() > 10
    assert "Delivery" not in run.row_clusters[with_van]
    assert not run.expand_to_rows(run.assignment.mentions, False)[with_van, 1].any()
    assert "Delivery" in run.row_clusters[~with_van]


def test_a_shared_seed_warns_and_favours_neither(table):
    run = fit(table["text"], {"A": ["invoice"], "B": ["invoice"], "Delivery": ["parcel"]})
    assert any('"invoice" is shared by "A", "B"' in note for note in run.notes)
    assert min(sizes(run)[:2]) > 0.25 * sizes(run)[:2].sum() > 0


def test_a_long_seed_list_does_not_swallow_the_collection():
    table = tickets(themes=tuple(SEEDS))
    long_list = [*THEMES["Billing"].split(), "today", "really", "please", "again", "week", "thing"]
    run = fit(
        table["text"],
        {"Billing": long_list, "Delivery": ["parcel"], "Login": ["password"]},
        other=0,
    )
    assert sizes(run)[0] <= 1.1 * 60


@pytest.mark.trains_afresh
def test_the_order_of_clusters_and_of_rows_changes_nothing(run, table):
    order = np.random.default_rng(0).permutation(len(table))
    again = fit(table["text"].iloc[order], dict(reversed(SEEDS.items())))
    assert list(again.row_clusters) == list(run.row_clusters[order])
    np.testing.assert_array_equal(again.embeddings, run.embeddings)


def test_the_first_cluster_does_not_win_ties():
    texts = [f"red blue {word}" for word in "a1 b2 c3 d4 e5 f6 g7 h8".split()]
    one, other = (
        fit(texts, dict(order([("R", ["red"]), ("B", ["blue"])]))) for order in (list, reversed)
    )
    assert list(one.row_clusters) == list(other.row_clusters)


@pytest.mark.slow
def test_seeds_that_cut_across_the_main_structure_are_followed():
    rng, table = random.Random(1), tickets(150)
    moods = {
        "good": "great lovely superb happy".split(),
        "bad": "awful terrible angry useless".split(),
    }
    mood = np.array([rng.choice(list(moods)) for _ in table.index])
    texts = [
        f"{text} {' '.join(rng.sample(moods[m], 2))}"
        for text, m in zip(table["text"], mood, strict=True)
    ]
    by_mood = fit(texts, {name: words[:2] for name, words in moods.items()}, other=0, steps=160)
    assert (by_mood.row_clusters == mood).mean() > 0.85
    assert (
        share_right(fit(texts, {**SEEDS, "Other things": ["pizza", "salad"]}, other=0), table)
        > 0.95
    )


def test_one_cluster_against_the_rest(table):
    run = fit(table["text"], {"Billing": SEEDS["Billing"]})
    assert ((run.row_clusters == "Billing") == (table["label"] == "Billing")).mean() > 0.97


def test_every_row_comes_back_in_place(table):
    odd = ["", None, "   ", "😀😀", "the of and", "No comment!", "qwxz"]
    columns = build_output_columns(fit([*odd, *table["text"]]))
    assert list(columns["status"][:7]) == ["empty"] * 4 + ["other", "empty", "other"]
    assert list(columns["cluster"][:4]) == [""] * 4
    all_assigned = build_output_columns(fit([*odd, *table["text"]], other=0))
    assert set(all_assigned["status"]) == {"empty", "seeded"}


@pytest.mark.trains_afresh
def test_duplicates_weigh_once_and_count_each(run, table):
    texts = [*table["text"], *[table["text"][0]] * 300, *["no comment"] * 300]
    again = fit(texts)
    np.testing.assert_array_equal(again.embeddings, run.embeddings)
    assert sizes(again)[0] == sizes(run)[0] + 300
    assert sizes(again).sum() == len(table) + 300


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 2, 5])
@pytest.mark.parametrize("other", ["auto", 0, 3])
def test_a_tiny_collection_follows_its_seed_words(size, other):
    texts = [
        "my invoice",
        "lost parcel",
        "new password",
        "refund the parcel, refund",
        "courier came",
    ][:size]
    run = fit(texts, other=other)
    assert list(run.row_clusters) == ["Billing", "Delivery", "Login", "Billing", "Delivery"][:size]
    assert any("too little to learn" in note for note in run.notes)
    assert np.isfinite(describe_run(run, prepared(texts, language="en")).coordinates).all()


def test_very_long_documents_are_used_whole(table):
    run = fit([*table["text"], "today " * 100_000 + "invoice refund payment"])
    assert run.expand_to_rows(run.assignment.has_seed, False)[-1, 0]


def test_the_model_gives_the_training_documents_their_clusters(run, table):
    for rows in (slice(None), slice(5, 6)):
        again, _ = pipeline.apply_model(run.model, Corpus.from_texts(table["text"][rows]))
        assert list(again.row_clusters) == list(run.row_clusters[rows])


def test_a_large_collection_is_learned_from_a_sample_and_assigned_whole():
    table = tickets(150)
    run = fit([*table["text"], "a zebra"], {**SEEDS, "Zoo": ["zebra"]}, sample_size=200)
    assert (main_clusters(run)[:-1] == table["label"].replace("Food", "Other")).mean() > 0.95
    assert run.row_clusters[-1] == "Zoo"
    assert any("sample of 200" in note for note in run.notes)


@pytest.mark.slow
def test_strictness_runs_from_anything_related_to_only_my_words(table):
    def inferred(strictness):
        run = fit(
            [*table["text"], "qwxz"],
            Seeds.from_dict(SEEDS).edit_cluster(BILLING, strictness=strictness),
        )
        basis = build_output_columns(run).query("basis == 'inferred'")["cluster"]
        return (basis == "Billing").sum(), (basis == "Login").sum()

    assert inferred(1.0)[0] == 0 < inferred(0.5)[0] <= inferred(0.0)[0]
    assert inferred(1.0)[1] > 10


def test_a_document_about_two_things_mentions_both(table):
    columns = build_output_columns(
        fit([*table["text"], "The parcel was late and the invoice had a fee"]), True
    ).iloc[-1]
    assert {columns["cluster"], columns["runner_up"]} == {"Billing", "Delivery"}
    assert [columns[f"mentions: {name}"] for name in SEEDS] == [1, 1, 0]
    assert columns["margin"] >= 0


def test_a_rare_theme_is_not_inflated():
    table = tickets(400)
    texts = [*table["text"], *(f"{text} parking" for text in tickets(2, seed=5)["text"][:5])]
    run = fit(texts, {**SEEDS, "Parking": ["parking"]})
    assert 1 <= sizes(run)[3] <= 5
    assert sizes(run, mentions=True)[3] == 5


def test_auto_adds_no_unseeded_cluster_where_the_seeds_cover_everything():
    table = tickets(themes=tuple(SEEDS))
    assert share_right(fit(table["text"]), table) > 0.95


def test_an_edit_leaves_the_other_clusters_alone(run, table):
    rerun = fit(table["text"], run.seeds.edit_cluster(LOGIN, words=("password",)), run)
    elsewhere = (run.row_clusters != "Login") & (rerun.row_clusters != "Login")
    assert (run.row_clusters != rerun.row_clusters)[elsewhere].mean() <= 0.02


def test_an_edited_cluster_does_not_gain_what_hysteresis_takes_from_a_better_one(run, features):
    seeds = run.seeds.edit_cluster(LOGIN, words=("password",), strictness=0.0)
    task = ClusteringTask(features, seeds, run.settings, run)
    warm, seed_features = task.warm_start, task.build_seed_features(encoded=None)
    em_result = run_seeded_em(seed_features, run.settings, warm)
    assigner = fit_assigner(seed_features, em_result.scores, run.settings, warm=warm)
    clusters = em_result.cluster_of_centre
    scores = np.tile(2 * (clusters == 1) + (clusters == LOGIN), (len(features), 1))
    tempted = replace(em_result, centre_scores=scores.astype(np.float32))
    held = apply_hysteresis(tempted, seed_features, assigner, run.settings, warm, TUNING.seeded_em)
    assert set(held.scores.argmax(axis=1)[run.assignment.cluster == 0]) == {0}


def test_a_slight_gain_moves_a_document_only_into_an_edited_cluster_that_admits_it(run, features):
    seeds = run.seeds.edit_cluster(LOGIN, words=("password",), strictness=1.0)
    ids, settings = features.documents.ids, replace(run.settings, other="auto")
    task = ClusteringTask(features, seeds, settings, run)
    warm, seed_features = task.warm_start, task.build_seed_features(encoded=None)
    em_result = run_seeded_em(seed_features, settings, warm)
    assigner = fit_assigner(seed_features, em_result.scores, settings, warm=warm)
    tempted = (em_result.cluster_of_centre == LOGIN) * np.ones((len(ids), 1), np.float32)
    held = apply_hysteresis(
        replace(em_result, centre_scores=tempted),
        seed_features,
        assigner,
        settings,
        warm,
        TUNING.seeded_em,
    )
    was, now = run.assignment.cluster, held.scores.argmax(axis=1)
    unedited = was < LOGIN
    assert unedited.sum() > 100
    assert list(now[unedited]) == list(
        np.where(seed_features.cluster_tfidf[:, LOGIN], LOGIN, was)[unedited]
    )


def test_another_order_of_the_seeds_and_one_that_occurs_nowhere_are_no_edit(run, features):
    seeds = run.seeds.edit_cluster(LOGIN, words=("zzyzx", *run.seeds["Login"].words[::-1]))
    task = ClusteringTask(features, seeds, run.settings, run)
    assert task.warm_start.unedited.all()
    assert np.array_equal(pipeline.preview_clustering(task).assignment.proba, run.assignment.proba)


@pytest.mark.parametrize("edit", [{"words": ("password",)}, {"strictness": 1.0}])
def test_a_preview_has_the_runs_chances_only_for_the_unedited_clusters(run, features, edit):
    task = ClusteringTask(features, run.seeds.edit_cluster(LOGIN, **edit), run.settings, run)
    is_same = pipeline.preview_clustering(task).assignment.proba == run.assignment.proba
    has_no_seed = ~run.assignment.has_seed.any(axis=1)
    assert list(is_same[has_no_seed].mean(axis=0) > 0.5) == [True, True, False]


def test_hysteresis_keeps_the_best_score_of_a_document_that_the_gate_rejected(run, features):
    """Mentions rest on that score, and would otherwise fall with every training."""
    best = np.zeros(len(features), np.int16)
    in_unseeded = replace(run.assignment, cluster=best + len(run.seeds), runner_up=best)
    previous = replace(run, assignment=replace(in_unseeded, margin=np.zeros(len(best))))
    task = ClusteringTask(features, run.seeds, run.settings, previous)
    warm, seed_features = task.warm_start, task.build_seed_features(encoded=None)
    em_result = run_seeded_em(seed_features, run.settings, warm)
    assigner = fit_assigner(seed_features, em_result.scores, run.settings, warm=warm)
    assert em_result.unseeded_numbers
    scores = np.tile(np.float32(5) * (em_result.cluster_of_centre == 0), (len(best), 1))
    sure = replace(em_result, centre_scores=scores)
    held = apply_hysteresis(sure, seed_features, assigner, run.settings, warm, TUNING.seeded_em)
    assert np.array_equal(held.scores[:, : len(run.seeds)], sure.scores[:, : len(run.seeds)])
    assert not held.scores.argmax(axis=1).any()


def test_an_unedited_cluster_keeps_the_previous_runs_gate(run, table):
    assigner = run.model.assigner
    shut = replace(assigner, gate=replace(assigner.gate, min_proba=np.full(3, 7.0)))
    previous = replace(run, model=replace(run.model, assigner=shut))
    rerun = fit(table["text"], run.seeds.edit_cluster(LOGIN, words=("password",)), previous)
    assert list(rerun.model.assigner.gate.min_proba == 7) == [True, True, False]


@pytest.mark.parametrize("replaced", [False, True])
def test_a_removed_clusters_documents_go_to_other(run, table, replaced):
    seeds = (
        run.seeds.edit_cluster(LOGIN, words=("pizza",))
        if replaced
        else run.seeds.remove_cluster(LOGIN)
    )
    rerun = fit(table["text"], seeds, run)
    assert (main_clusters(rerun)[table["label"] == "Login"] == "Other").mean() > 0.95


def test_a_locked_cluster_keeps_exactly_its_documents(run, table):
    seeds = run.seeds.edit_cluster(BILLING, locked=True).add_cluster(
        "Refunds", ["refund", "fee", "price"]
    )
    rerun = fit(table["text"], seeds.edit_cluster(BILLING, words=("invoice", "pizza")), run)
    assert list(rerun.row_clusters == "Billing") == list(run.row_clusters == "Billing")


@pytest.mark.slow
def test_moves_stay_are_marked_and_teach(table):
    first = fit(table["text"], other=0)
    food = np.flatnonzero(table["label"] == "Food")
    to = min(SEEDS, key=lambda name: (first.row_clusters[food] == name).sum())
    moves = record_move(first, food[:8], first.seeds[to].key)
    rerun = fit(table["text"], first.seeds, first, moves, other=0)
    assert list(build_output_columns(rerun)["basis"][food[:8]]) == ["corrected"] * 8
    uncorrected = fit(table["text"], first.seeds, first, other=0)
    share, share_uncorrected = (
        (r.row_clusters[food[8:]] == to).mean() for r in (rerun, uncorrected)
    )
    assert share > max(0.8, share_uncorrected + 0.5)


def test_a_document_can_be_moved_out_of_every_cluster(run, table):
    rerun = fit(table["text"], run.seeds, run, record_move(run, [0], NO_CLUSTER))
    assert list(build_output_columns(rerun).loc[0, ["status", "basis"]]) == ["other", "corrected"]


def test_a_users_cluster_may_be_called_other(table):
    run = fit(table["text"], {"Other": ["invoice"], "Other 1": ["parcel"]})
    assert len(set(run.names)) == len(run.names)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"epoks": 1}, "no setting"),
        ({"epochs": "many"}, "whole number"),
        ({"other": -1}, '"other"'),
        ({"method": "best"}, "one of guided"),
        ({"strictness": "nan"}, "from 0 to 1"),
    ],
)
def test_a_wrong_setting_is_named(changes, message):
    with pytest.raises(SD2CError, match=message):
        Settings().apply_changes(changes)
