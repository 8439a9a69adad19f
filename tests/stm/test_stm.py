"""Test STM: its priors and sampler against their definitions, and what a user gets from it."""

import itertools
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln
from tickets import BILLING, LOGIN, SEEDS, THEMES, fit, prepared, record_move, tickets

from sd2c_core import SD2C, SD2CError, pipeline
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.arrays import Sparse
from sd2c_core.base.settings import Settings
from sd2c_core.models import load_model, save_model
from sd2c_core.network import estimate_run_seconds, foresee_notes
from sd2c_core.reading import Corpus
from sd2c_core.seeds import Seeds
from sd2c_core.stm import priors, training
from sd2c_core.stm.sampler import Chain, Observations, resample_documents

TABLE = tickets(60, tuple(SEEDS))
NEW = tickets(20, tuple(SEEDS), seed=1)


def fit_stm(texts=TABLE["text"], seeds=SEEDS, **options):
    return fit(texts, seeds, method="stm", **options)


@pytest.fixture(scope="module")
def stm_run():
    return fit_stm()


def test_relevance_is_the_excess_over_an_even_share_of_the_seeds_company():
    # The first category has the seeds 0 and 1, and the second the seed 2. No seed meets word 2.
    has_seed = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 0, 0]])
    has_word = np.array([[1, 1, 0], [1, 0, 0], [0, 1, 0], [1, 0, 1]])
    membership = np.array([[1, 0], [1, 0], [0, 1]])
    relevance = priors.compute_relevance(Sparse(has_word), Sparse(has_seed), membership)
    # The first category's means are 1 and 1/4, or 0.8 and 0.2 in shares. The second's are 0 and 1.
    np.testing.assert_allclose(relevance, [[1 / 2, 0], [0, 1 / 1.2 - 1 / 2], [1 / 4, 1 / 4]])
    np.testing.assert_allclose(priors.compute_switch_priors(np.array([0, 0.5])), [0, 0.4 / 0.6])


def test_a_document_starts_by_its_seeds_or_evenly_and_can_end_anywhere():
    weights = np.log1p([[3, 1], [0, 0]])
    start = priors.compute_category_priors(weights, 3, smoothing=0)
    np.testing.assert_allclose(start, [[2 / 3, 1 / 3, 0], [1 / 3] * 3])
    assert 0 < priors.compute_category_priors(weights, 3)[0, 2] < 0.01


def test_a_lone_word_is_drawn_and_scored_as_the_model_says():
    """The last document is one token, and the others are held fixed."""
    n_topics, words = 2, np.array([0, 0, 1, 0, 1, 1, 0], np.int32)
    category_priors = np.array([[0.5, 0.5], [0.5, 0.5], [0.3, 0.7]])
    switch = np.array([[0.6, 0.1], [0.2, 0.5]])
    observed = Observations(words, np.array([0, 3, 6, 7]), category_priors, category_priors, switch)
    chain = Chain.from_draws(observed, 2, np.array([0, 1, 0]), np.array([2, 0, 0, 1, 3, 0, 2]))

    word_probability = (np.array([1, 1, 1, 0]) + 0.01) / (np.array([3, 1, 1, 1]) + 0.02)
    topic_proportions = np.array([[2 + 25, 25], [1 + 25, 1 + 25]]) / 52
    likelihood = np.c_[topic_proportions * word_probability[:n_topics], word_probability[n_topics:]]
    joint = likelihood * np.c_[1 - switch[0], 1 - switch[0], switch[0]]
    expected = Counter()
    for draws in itertools.product(range(3), repeat=2):
        chance = np.prod([joint[c, draw] / joint[c].sum() for c, draw in enumerate(draws)])
        scores = category_priors[2] * likelihood[[0, 1], draws]
        for category, draw in enumerate(draws):
            source = draw if draw < n_topics else n_topics + category
            expected[category, source] += chance * scores[category] / scores.sum()

    rng, seen, n_draws = np.random.default_rng(0), Counter(), 10_000
    for _ in range(n_draws):
        log_likelihood = resample_documents(observed, chain, 2, 3, rng)
        category, source = chain.categories[2], chain.sources[6]
        seen[category, source] += 1 / n_draws
    assert log_likelihood == pytest.approx(np.log(likelihood[category, min(source, n_topics)]))
    assert {key: seen[key] for key in expected} == pytest.approx(dict(expected), abs=0.015)


def test_a_documents_draws_have_the_collapsed_likelihood_and_the_counts_stay_true():
    rng, n_topics = np.random.default_rng(0), 3
    words, even = rng.integers(4, size=30).astype(np.int32), np.ones((1, 1))
    observed = Observations(words, np.array([0, 30]), even, even, np.full((4, 1), 0.25))
    chain = Chain.from_draws(observed, n_topics, np.zeros(1, int), rng.integers(4, size=30))
    log_likelihood = resample_documents(observed, chain, 0, 1, rng)

    recounted = Chain.from_draws(observed, n_topics, chain.categories, chain.sources)
    for kept, counted in zip(chain, recounted, strict=True):
        np.testing.assert_array_equal(kept, counted)

    def score_polya(counts, prior):
        mass = prior * len(counts)
        rises = gammaln(counts + prior) - gammaln(prior)
        return rises.sum() - gammaln(counts.sum() + mass) + gammaln(mass)

    expected = sum(score_polya(counts, 0.01) for counts in chain.word_counts.T)
    expected += score_polya(chain.topic_counts[0], 100 / n_topics)
    assert log_likelihood == pytest.approx(expected)


def test_it_sorts_texts_without_a_seed_and_its_loss_falls(stm_run):
    has_no_seed = ~stm_run.assignment.has_seed.any(axis=1)[stm_run.document_of_row]
    assert has_no_seed.sum() > 40
    assert (stm_run.row_clusters == TABLE["label"])[has_no_seed].mean() > 0.9
    losses = pd.DataFrame(stm_run.losses).iloc[:, 0]
    assert len(losses) == 50 and losses.iloc[-1] < losses[0]
    assert stm_run.device == "CPU" and not stm_run.notes


def test_it_repeats_in_any_order_and_follows_the_random_state(stm_run):
    turned = fit_stm(TABLE["text"][::-1], dict(reversed(SEEDS.items())))
    np.testing.assert_array_equal(turned.embeddings, stm_run.embeddings)
    assert list(turned.row_clusters[::-1]) == list(stm_run.row_clusters)
    assert fit_stm(random_state=1).losses != stm_run.losses


def test_a_saved_model_gives_a_new_text_one_answer_in_any_batch(stm_run, tmp_path):
    save_model(stm_run.model, tmp_path / "model")
    model, texts = load_model(tmp_path / "model"), [*NEW["text"], "zebras graze", "12 34"]
    together, embeddings = pipeline.apply_model(model, Corpus.from_texts(texts))
    assert (together.row_clusters[:-2] == NEW["label"]).mean() > 0.9
    for row in (0, 1, -2, -1):
        alone, embedding = pipeline.apply_model(stm_run.model, Corpus.from_texts([texts[row]]))
        assert alone.row_clusters[0] == together.row_clusters[row]
        np.testing.assert_array_equal(embedding[0], embeddings[together.document_of_row[row]])
    nothing, embeddings = pipeline.apply_model(model, Corpus.from_texts([""]))
    assert list(nothing.row_clusters) == [""] and embeddings.shape == (0, 12)


def test_a_very_long_text_keeps_its_runner_up(stm_run):
    pairs = list(itertools.permutations(SEEDS, 2))
    texts = [f"{THEMES[first]} " * 900 + f"{THEMES[second]} " * 300 for first, second in pairs]
    result, _ = pipeline.apply_model(stm_run.model, Corpus.from_texts(texts))
    runners_up = np.array(result.names)[result.assignment.runner_up[result.document_of_row]]
    assert list(zip(result.row_clusters, runners_up, strict=True)) == pairs


def test_a_cancelled_run_stops_within_a_sweep_and_resumes_to_the_same_result(monkeypatch, tmp_path):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(training, "_WEIGHTS_PER_BLOCK", 10_000)
    features, reports = prepared(TABLE["text"]), []

    def train(on_progress, folder):
        settings, seeds = Settings(method="stm", sweeps=6), Seeds.from_dict(SEEDS)
        task = pipeline.ClusteringTask(
            features, seeds, settings, cache=ArrayCache(folder), on_progress=on_progress
        )
        return pipeline.train(task, with_mentions=False)

    def cancel_in_the_fourth_sweep(progress):
        reports.append(progress)
        if [report.done for report in reports].count(3) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(cancel_in_the_fourth_sweep, tmp_path)
    reports.clear()
    resumed, unbroken = train(reports.append, tmp_path), train(lambda progress: None, None)
    assert [report.done for report in reports if report.losses] == [4, 5, 6]
    assert resumed.losses == unbroken.losses
    np.testing.assert_array_equal(resumed.embeddings, unbroken.embeddings)
    assert not list(tmp_path.glob("stm-*"))


def test_unseeded_clusters_gather_what_no_seed_describes(table):
    run = fit_stm(table["text"], other=1)
    assert (run.row_clusters == table["label"].replace("Food", "Other 1")).mean() > 0.9
    all_seeded = fit_stm(seeds={name: THEMES[name].split() for name in SEEDS}, other=2)
    assert all_seeded.names == [*SEEDS, "Other"]
    assert any("only 0 unseeded clusters" in note for note in all_seeded.notes)


def test_a_cluster_whose_seeds_occur_nowhere_is_empty_and_changes_nothing(stm_run):
    run = fit_stm(seeds={"Zoo": ["zebra"], **SEEDS})
    assert list(run.row_clusters) == list(stm_run.row_clusters)
    assert any("zebra" in note for note in run.notes)
    with pytest.raises(SD2CError):
        fit_stm(seeds={"Zoo": ["zebra"]})


def test_one_cluster_takes_everything_unless_there_are_unseeded_ones():
    only_billing = {"Billing": THEMES["Billing"].split()[:6]}
    run = fit_stm(seeds=only_billing)
    assert set(run.row_clusters) == {"Billing"}
    assert any("With one cluster" in note for note in run.notes)
    run = fit_stm(seeds=only_billing, other=2)
    assert ((run.row_clusters == "Billing") == (TABLE["label"] == "Billing")).mean() > 0.9


def test_a_seed_that_the_papers_preparation_drops_still_counts():
    run = fit_stm([*TABLE["text"], "", "404", "the bill"], {**SEEDS, "Login": ["login", "404"]})
    assert list(run.row_clusters[-3:-1]) == ["", "Login"]
    with pytest.raises(SD2CError, match="leaves no word"):
        fit_stm([f"the bill {number}" for number in range(30)], {"Billing": ["bill"]})


def test_exclusions_locks_and_moves_hold(stm_run):
    run = fit_stm(seeds={**SEEDS, "Billing": [*SEEDS["Billing"], "-today"]})
    assert "Billing" not in run.row_clusters[TABLE["text"].str.contains("today")]

    swapped = {**SEEDS, "Delivery": [*SEEDS["Delivery"], *THEMES["Billing"].split()]}
    seeds = Seeds.from_dict(swapped).edit_cluster(BILLING, locked=True)
    run = fit_stm(seeds=seeds, previous=stm_run)
    assert list(run.row_clusters == "Billing") == list(stm_run.row_clusters == "Billing")

    run = fit_stm(labels=record_move(stm_run, [0], LOGIN))
    assert (stm_run.row_clusters[0], run.row_clusters[0]) == ("Billing", "Login")
    assert any("only the guided method learns" in note for note in run.notes)


def test_a_split_keeps_the_model_and_its_parents_documents(stm_run):
    seeds = stm_run.seeds.add_cluster("Fees", ["fee"], parent="Billing")
    seeds = seeds.add_cluster("Receipts", ["receipt"], parent="Billing")
    run = fit_stm(seeds=seeds, previous=stm_run)
    assert run.model.topics is stm_run.model.topics
    in_parts = np.isin(run.row_clusters, ["Fees", "Receipts"])
    assert list(in_parts) == list(stm_run.row_clusters == "Billing")


def test_documents_beyond_the_sample_are_sorted_too():
    run = fit_stm(sample_size=120)
    assert (run.row_clusters == TABLE["label"]).mean() > 0.9
    assert any("sample of 120" in note for note in run.notes)


@pytest.mark.parametrize("encoder", ["words", "word2vec"])
def test_an_encoder_serves_only_the_mentions(encoder, stm_run, tmp_path):
    run = fit_stm(encoder=encoder)
    np.testing.assert_array_equal(run.embeddings, stm_run.embeddings)
    assert np.array_equal(run.assignment.proba, stm_run.assignment.proba) == (encoder == "word2vec")
    (note,) = foresee_notes(run.seeds, run.settings, prepared(TABLE["text"]))
    assert "only the mentions" in note and run.notes == [note]
    save_model(run.model, tmp_path / "model")
    again, _ = pipeline.apply_model(
        load_model(tmp_path / "model"), Corpus.from_texts(TABLE["text"])
    )
    np.testing.assert_allclose(again.assignment.proba, run.assignment.proba, atol=1e-5)


def test_the_estimate_of_time_grows_with_the_sweeps_and_the_clusters(features):
    def estimate(n_clusters, sweeps):
        return estimate_run_seconds(features, Settings(method="stm", sweeps=sweeps), n_clusters)

    assert estimate(3, 50) < estimate(3, 5000) < estimate(300, 5000) / 10


def test_the_python_class_takes_it():
    model = SD2C(SEEDS, method="stm", settings={"sweeps": 20}).fit(TABLE["text"])
    assert list(model.predict(TABLE["text"])) == list(model.labels_)
    assert model.transform(NEW["text"]).shape[1] == len(model.get_feature_names_out()) == 12
    assert (model.mentions(NEW["text"]).idxmax(axis=1) == NEW["label"]).mean() > 0.9


@pytest.mark.slow
def test_the_command_saves_a_model_that_labels_without_numba_or_torch(sd2c):
    fitted = sd2c("fit tickets.csv --seeds seeds.txt --output a.csv --model m --method stm")
    assert fitted.code == 0 and "Sampling topics" in fitted.err
    script = (
        "import sys; sys.modules.update(numba=None); from sd2c_core.cli import main\n"
        "try: main('label tickets.csv --model m --output b.csv'.split())\n"
        "finally: assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
