from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tickets import BILLING, LOGIN, SEEDS, THEMES, fit, prepared, sizes, tickets

from sd2c_core.analysis import comparing, groups
from sd2c_core.analysis.changes import seed_changes
from sd2c_core.analysis.examples import most_alike, search
from sd2c_core.analysis.maps import inside_polygon, place_documents
from sd2c_core.analysis.reasons import reasons
from sd2c_core.analysis.tally import Tally
from sd2c_core.analysis.topics import propose_number
from sd2c_core.analysis.words import top_words


def test_top_words_are_distinctive_and_written_as_people_write_them(run):
    for name, words in zip(SEEDS, run.top_words, strict=False):
        assert {word for phrase in words[:5] for word in phrase.split()} <= set(
            THEMES[name].split()
        )


def test_top_words_include_phrases_and_keep_the_case_of_names():
    features = prepared(
        [f"NASA lost my credit card {n}" for n in range(9)]
        + [f"the economy grew {n}" for n in range(9)]
    )
    group = np.array(["NASA" not in text for text in features.documents.texts.to_pylist()], int)
    words = " | ".join(top_words(features, np.c_[group == 0, group == 1])[0])
    assert "credit card" in words and "NASA" in words


def test_a_number_of_clusters_is_proposed(features):
    assert propose_number(features) == 4


def test_reasons_mark_the_seeds_and_the_deciding_words_in_the_whole_text(run, features, table):
    row = table.index[table["text"].str.contains("invoice")][0]
    why = reasons(run, features, run.of_row[row], 0)
    pieces = [piece for stretch in why.stretches for piece in stretch]
    assert "".join(text for text, _ in pieces) == table["text"][row]
    assert ("invoice", "seed") in pieces
    assert why.deciding and why.deciding[0] in THEMES["Billing"]
    assert set(run.assignment.cluster[most_alike(features, run.embeddings, run.of_row[row])]) == {0}


def test_search_covers_every_document(features, table):
    for query, plain in (("Invoices", "invoice"), ("over*", "overcharged"), ("oorste", "doorstep")):
        assert list(search(features.documents, query)[features.documents.of_row]) == list(
            table["text"].str.contains(plain)
        )


def test_periods():
    dates = pd.to_datetime(pd.Series(["1946-05-05", "2020-01-09"]))
    assert groups.natural_period(dates) == "decade"
    assert list(groups.periods(dates, "decade").dt.year) == [1940, 2020]


def test_a_rename_moves_nothing_and_a_removal_moves_its_documents(run, table):
    child = fit(table["text"], run.seeds.edited(BILLING, name="Money").removed(LOGIN), run)
    assert comparing.movement(run, Tally.of(child)).rows_moved == pytest.approx(
        sizes(run)[2], abs=3
    )
    assert seed_changes(run.seeds, child.seeds) == [
        '"Money": renamed from "Billing"',
        'Removed "Login"',
    ]
    assert (
        comparing.cross_table(Tally.of(run), Tally.of(child)).loc["Billing", "Money"]
        >= sizes(run)[0] - 2
    )


def test_a_new_map_is_turned_to_match_its_parent(run):
    turned = replace(run, coordinates=run.coordinates @ np.array([[0, -1], [-1, 0]]))
    np.testing.assert_allclose(
        place_documents(run, turned, quick=True)[0], turned.coordinates, atol=1e-3
    )


def test_the_umap_keeps_clusters_together_also_beyond_the_fitted_sample(monkeypatch):
    monkeypatch.setattr("sd2c_core.analysis.maps.FITTED", 150)
    run = fit(tickets()["text"])
    places, kind = place_documents(run)
    nearest = np.argsort(np.linalg.norm(places[:, None] - places, axis=2), axis=1)[:, 1]
    seeded = np.minimum(run.assignment.cluster, 3)
    assert kind == "UMAP"
    assert (seeded[nearest] == seeded).mean() > 0.95


def test_a_lasso_may_be_concave():
    points = np.array([[1, 1], [2, 3], [9, 9], [3.5, 3]])
    assert list(inside_polygon(points, [0, 4, 4, 2, 0], [0, 0, 4, 2, 4])) == [0, 3]
