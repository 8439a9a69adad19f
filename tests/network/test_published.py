"""Test the paper's methods and baselines: their masks, settings, results and notes."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tickets import SEEDS, THEMES, fit, tickets

from sd2c_core import SD2C, SD2CError, pipeline
from sd2c_core.base.arrays import Sparse
from sd2c_core.base.settings import METHODS, Settings
from sd2c_core.models.files import load_model, save_model
from sd2c_core.network.masks import apply_hard_mask, apply_smooth_mask
from sd2c_core.network.published import foresee_notes
from sd2c_core.network.schedule import plan_phases
from sd2c_core.reading.corpus import Corpus
from sd2c_core.text.paper import extract_paper_terms, get_paper_stop_words, split_paper_words

pytestmark = pytest.mark.slow

WORD_COUNTS = Sparse(np.array([[2, 1, 1], [0, 0, 3]], np.float32))
WORD_VECTORS = np.array([[1, 0], [0, 1], [3, 4]], np.float32)
QUICK_SETTINGS = {
    "pretrain_epochs": 60,
    "epochs": 5,
    "hidden": "64,64",
    "batch_size": 32,
    "vector_epochs": 300,
    "vector_size": 20,
}
TABLE = tickets(40, tuple(SEEDS))


def test_the_hard_mask_is_the_mean_of_the_seed_occurrences():
    documents, masked = apply_hard_mask(
        WORD_COUNTS, WORD_VECTORS, is_seed=np.array([True, True, False])
    )
    assert list(documents) == [0]
    np.testing.assert_allclose(masked, [[2 / 3, 1 / 3]], rtol=1e-6)


def test_the_smooth_mask_weighs_words_by_their_cosine_to_the_seeds():
    # The three words' cosines are 1, 0 and 0.6.
    documents, masked = apply_smooth_mask(
        WORD_COUNTS, WORD_VECTORS, cluster_vectors=WORD_VECTORS[:1]
    )
    assert list(documents) == [0, 1]
    np.testing.assert_allclose(masked, [[3.8 / 2.6, 2.4 / 2.6], [3, 4]], rtol=1e-6)


def test_the_papers_text_preparation():
    text = "The Cafés were running a system, x 42 mp3s 4x4 internationalisation"
    assert extract_paper_terms([text], get_paper_stop_words()) == [["cafe", "run", "mp"]]


@given(st.text("ab_1 é.'", max_size=30) | st.text("ab", min_size=14, max_size=17))
def test_the_papers_words_are_those_of_the_function_that_the_authors_called(text):
    from gensim.utils import simple_preprocess

    assert split_paper_words(text) == simple_preprocess(text, deacc=True)


def test_the_papers_biases_start_as_its_weights_do():
    run = fit(TABLE["text"], method="rep-c", encoder="lsa", pretrain_epochs=0, epochs=0)
    for _, bias in run.model.scorer.layers:
        assert 0.7 < np.abs(bias).max() / np.sqrt(3 / len(bias)) <= 1


@pytest.mark.parametrize(
    ("method", "cosine", "doc_in_pretraining", "doc", "rep"),
    [
        ("doc-c", True, 1e-5, 1e-5, 0),
        ("doc-e", False, 1e-5, 1e-5, 0),
        ("rep-c", True, 0, 0, 1e-5),
        ("rep-e", False, 0, 0, 1e-5),
        ("doc-rep", True, 0, 5e-6, 5e-6),
        ("dkm-e", False, 0, 0, 0),
    ],
)
def test_each_variant_has_the_papers_settings(method, cosine, doc_in_pretraining, doc, rep):
    pretraining, fine_tuning = plan_phases(Settings(method=method), n_documents=1000)
    assert (pretraining.epochs, pretraining.doc_weight) == (50, doc_in_pretraining)
    assert pretraining.rep_weight == pretraining.clustering_weight == 0
    assert (fine_tuning.epochs, fine_tuning.steps_per_epoch) == (200, 4)
    assert (fine_tuning.clustering_weight, fine_tuning.alpha) == (1e-5, 1000)
    assert fine_tuning.cosine_reconstruction == cosine
    assert (fine_tuning.doc_weight, fine_tuning.rep_weight) == (doc, rep)


def fit_and_check_saved_model(tmp_path, **settings):
    """Fit with whole themes as seeds, which any working method gets all but right."""
    seeds = {name: THEMES[name].split() for name in SEEDS}
    run = fit(TABLE["text"], seeds, **{**QUICK_SETTINGS, **settings})
    assert (run.row_clusters == TABLE["label"]).mean() > 0.8
    save_model(run.model, tmp_path / "model")
    reapplied, _ = pipeline.apply_model(
        load_model(tmp_path / "model"), Corpus.from_texts(TABLE["text"])
    )
    assert list(reapplied.row_clusters) == list(run.row_clusters)
    assert (reapplied.assignment.mentions == run.assignment.mentions).all()
    return run


@pytest.mark.parametrize("method", METHODS)
def test_every_method_assigns_well_and_its_model_repeats_it(method, tmp_path):
    run = fit_and_check_saved_model(tmp_path, method=method, encoder="word2vec")
    assert run.embeddings.shape[1] == {"nn": 20, "km": 20, "stm": 12}.get(method, 50)


@pytest.mark.parametrize("encoder", ["lsa", "fasttext", "own.vec"])
@pytest.mark.parametrize(
    "settings", [{"method": "guided"}, {"method": "doc-c"}, {"method": "doc-e", "mask": "smooth"}]
)
def test_any_method_takes_any_encoder(encoder, settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [
        f"{word} {' '.join(map(str, np.eye(4)[position]))}"
        for position, words in enumerate(THEMES.values())
        for word in words.split()
    ]
    (tmp_path / "own.vec").write_text("\n".join([f"{len(lines)} 4", *lines]))
    fit_and_check_saved_model(tmp_path, encoder=encoder, **settings)


def test_word_vectors_that_all_point_one_way_add_no_mentions():
    """On a small collection, word2vec's vectors do point one way."""
    seeds = {name: THEMES[name].split() for name in SEEDS}
    run = fit(TABLE["text"], seeds, method="nn", vector_size=2)
    unfounded = run.assignment.mentions & ~run.assignment.has_seed
    unfounded[np.arange(len(unfounded)), run.assignment.cluster] = False
    assert not unfounded.any()


@pytest.mark.parametrize("word", ["bill", "00", "internationalisation"])
def test_a_seed_that_the_paper_drops_is_named(word):
    texts = [f"{text} {word}" for text in TABLE["text"]]
    run = fit(texts, {**SEEDS, "Billing": ["invoice", word]}, method="nn")
    features = pipeline.prepare(Corpus.from_texts(texts), run.settings.text)
    foreseen = foresee_notes(run.seeds, run.settings, features)
    assert f'cannot use "{word}"' in foreseen[-1] and set(foreseen) <= set(run.notes)


def test_too_few_words_for_word2vec_are_named_with_the_epochs_that_would_do():
    texts = [" ".join([text] * 20) for text in TABLE["text"]]
    short_run = fit(texts, method="nn", vector_size=4)
    (needed,) = re.findall(r"word vector epochs from 5 to (\d+)", " ".join(short_run.notes))
    assert "unreliable" in short_run.reliability_warning
    assert fit(texts, method="nn", vector_size=4, vector_epochs=int(needed) - 1).reliability_warning
    assert not fit(texts, method="nn", vector_size=4, vector_epochs=int(needed)).reliability_warning


def test_a_schedule_that_is_too_short_is_named_and_the_seeds_are_not_blamed():
    tiny_network = {"method": "rep-c", "encoder": "lsa", "hidden": "16", "epochs": 0}
    seeds = {
        **SEEDS,
        "Crowded out": ["today", *(f"-{word}" for word in " ".join(THEMES.values()).split())],
    }
    notes = fit(TABLE["text"], seeds, pretrain_epochs=1, **tiny_network).notes
    assert any("too short" in note and "to 500 or more" in note for note in notes)
    assert any("has 0 documents" in note for note in notes)
    assert not any("seeds of its own" in note for note in notes)
    assert not fit(TABLE["text"], pretrain_epochs=500, **tiny_network).notes


def test_a_published_method_can_have_unseeded_clusters(table):
    run = fit(table["text"], method="nn", encoder="lsa", other=1)
    assert (run.row_clusters[table["label"] == "Food"] == "Other 1").mean() > 0.9


def test_a_file_that_holds_no_vectors_is_refused(tmp_path):
    (tmp_path / "own.vec").write_text("hello there")
    with pytest.raises(SD2CError, match="not in word2vec format"):
        fit(TABLE["text"], encoder=str(tmp_path / "own.vec"))


@pytest.mark.filterwarnings("ignore:This schedule is too short")
def test_word_vectors_are_trained_once_per_collection(monkeypatch):
    first = SD2C(SEEDS, method="nn").fit_transform(TABLE["text"])
    monkeypatch.delattr("sd2c_core.features.collection_vectors.train_word_vectors")
    np.testing.assert_array_equal(
        SD2C({"A": ["fee"], "B": ["van"]}, method="nn").fit_transform(TABLE["text"]), first
    )
