"""Test clusters under a roll-up parent: their words, and their split into subclusters."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tickets import SEEDS, THEMES, fit, mixed_tickets, prepared, sizes, study_of, trained

from sd2c_core import SD2C, SD2CError
from sd2c_core.assignment import (
    NO,
    UNLABELLED,
    YES,
    flatten_assignment,
    propagate_labels,
    restore_hierarchy,
)
from sd2c_core.counting import Tally
from sd2c_core.findings import Deck
from sd2c_core.inspection import illustrate_words
from sd2c_core.reading.codebook import make_codebook_table, read_seeds_content
from sd2c_core.reporting.colours import pick_seeded_colours, shade_colour
from sd2c_core.reporting.exports import render_table_file
from sd2c_core.reporting.powerpoint import render_powerpoint
from sd2c_core.reporting.report import render_html_report
from sd2c_core.reporting.result_table import build_output_columns, build_summary_sheets
from sd2c_core.seeds import Seeds, format_seeds, parse_seeds
from sd2c_core.workspace import RunView, SuggestionActions

ORDER_WORDS = SEEDS["Billing"] + SEEDS["Delivery"]
PARTS = {"Money": ["invoice", "fee"], "Post": ["parcel", "van"]}
UNSPLIT = {"Service": {"Orders": ORDER_WORDS, "Login": SEEDS["Login"]}}
NESTED = {"Service": {"Orders": {"Orders": ORDER_WORDS, **PARTS}, "Login": SEEDS["Login"]}}
SERVICE, ORDERS, MONEY, POST, LOGIN = range(5)  # their positions


@pytest.fixture(scope="module")
def nested():
    return fit(mixed_tickets()["text"], NESTED)


@pytest.fixture(scope="module")
def estimator(table):
    return SD2C(NESTED, settings={"steps": 60}).fit(table["text"])


def assert_adds_up(clustering):
    for by_mentions in (False, True):
        members = Tally.from_clustering(clustering, by_mentions).members
        assert list(members[:, ORDERS]) == list(members[:, [MONEY, POST]].any(axis=1))
        assert list(members[:, SERVICE]) == list(members[:, [ORDERS, LOGIN]].any(axis=1))


def test_words_are_suggested_for_a_child_of_either_kind_of_parent(estimator):
    words = estimator.suggest_words()
    assert words["Service"] == []
    assert all(words[name] for name in ("Orders", "Money", "Post", "Login"))
    # A part only shares out its parent's documents, so the words of others would add nothing.
    assert not set(words["Money"]) & set(f"{THEMES['Food']} {THEMES['Login']}".split())


@pytest.mark.parametrize("by_mentions", [False, True])
def test_a_split_under_a_rollup_parent_shares_out_exactly_its_documents(tmp_path, by_mentions):
    study = study_of(tmp_path, mixed_tickets(), UNSPLIT)
    before = Tally.from_clustering(trained(study), by_mentions).members
    names = SuggestionActions(study).split_cluster(study.seeds["Orders"].key, 2)
    assert [study.seeds[name].parent for name in names] == ["Orders"] * 2
    for clustering in (study.make_preview().tally.clustering, trained(study)):
        after = Tally.from_clustering(clustering, by_mentions).members
        np.testing.assert_array_equal(np.delete(after, [MONEY, POST], axis=1), before)
        assert after[:, [MONEY, POST]].any(axis=0).all()
        assert_adds_up(clustering)


def test_a_word_adds_to_a_subcluster_only_from_its_parent(nested):
    features = prepared(mixed_tickets()["text"])
    [to_part], [to_whole] = (
        illustrate_words(features, nested, position, ["salad"]) for position in (MONEY, ORDERS)
    )
    assert to_part.n_rows_added == 0 < to_whole.n_rows_added


def test_a_split_cluster_can_be_put_under_a_parent_and_keeps_its_parts(tmp_path):
    study = study_of(tmp_path, mixed_tickets(), NESTED["Service"])
    before = sizes(trained(study))
    study.set_parent(study.seeds["Orders"].key, "Login")
    assert study.seeds.to_dict() == {"Login & Orders": NESTED["Service"]}
    assert list(sizes(trained(study))[1:]) == list(before)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Service", "Split one of those"),
        ("Orders", "has parts already"),
        ("Money", "a part cannot be split"),
        ("Vague", "needs a seed word"),
    ],
)
def test_a_split_that_would_change_other_counts_is_refused(name, reason):
    seeds = Seeds.from_dict({**NESTED, "Vague": []})
    with pytest.raises(SD2CError, match=reason):
        seeds.split_cluster(seeds[name].key, Seeds.from_dict({"A": ["a"], "B": ["b"]}))


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("Service", {"words": ("help",)}, "Only a parent without seed words"),
        ("Service", {"parent": "All"}, "cannot stand under another"),
        ("Service", {"parent": "Money"}, "cannot stand under"),
        ("Orders", {"words": ()}, "needs a seed word"),
        ("Orders", {"parent": "Money"}, "Only a parent without seed words"),
        ("Login", {"parent": "Money"}, "Only a parent without seed words"),
    ],
)
def test_no_edit_makes_another_shape_of_hierarchy(name, changes, reason):
    seeds = Seeds.from_dict(NESTED)
    with pytest.raises(SD2CError, match=reason):
        seeds.edit_cluster(seeds[name].key, **changes)


def test_the_seeds_know_both_levels():
    seeds = Seeds.from_dict(NESTED)
    assert list(seeds.children.items()) == [(ORDERS, [MONEY, POST]), (SERVICE, [ORDERS, LOGIN])]
    assert (seeds.rollup_parents, seeds.subclusters) == ([SERVICE], [MONEY, POST])
    assert seeds.flat.names == ["Orders", "Login"]
    assert seeds.flat.position_by_key[seeds["Post"].key] == 0
    assert set(seeds.get_family_keys(SERVICE)) == {cluster.key for cluster in seeds.clusters}


def test_edits_keep_both_levels():
    seeds = Seeds.from_dict(NESTED)
    key = {cluster.name: cluster.key for cluster in seeds.clusters}
    assert seeds.remove_cluster(key["Service"]).to_dict() == NESTED["Service"]
    without_orders = {"Service": {**PARTS, "Login": SEEDS["Login"]}}
    assert seeds.remove_cluster(key["Orders"]).to_dict() == without_orders
    assert seeds.edit_cluster(key["Orders"], name="Sales").ancestors == seeds.ancestors
    assert seeds.merge_clusters(key["Login"], key["Orders"]).ancestors == seeds.ancestors[:LOGIN]


def test_only_parents_that_can_take_a_cluster_are_offered():
    seeds = Seeds.from_dict({**NESTED, "Food": {"Food": ["menu"], "Soup": ["soup"]}, "Z": ["z"]})
    offered = {name: seeds.list_possible_parents(seeds[name].key) for name in seeds.names}
    assert offered["Service"] == []
    assert offered["Orders"] == offered["Food"] == ["Service", "Z"]
    assert offered["Money"] == offered["Login"] == ["Service", "Orders", "Food", "Z"]


@pytest.mark.parametrize("name", ["Orders", "[a]", "a: b", 'say "x"', "#1"])
def test_two_levels_survive_every_file(name):
    words = {
        "First": ["a"],
        "Service": {
            "Service": ["-spam"],
            name: {name: ORDER_WORDS, **PARTS},
            "Login": ["login"],
            "Food": {"Food": ["menu"], "Soup": ["soup"]},
        },
        "Last": ["z"],
    }
    seeds = Seeds.from_dict(words)
    assert json.dumps(seeds.to_dict()) == json.dumps(words)
    seeds = seeds.edit_cluster(seeds[name].key, note="A note", strictness=0.7)
    assert parse_seeds(format_seeds(seeds)) == seeds
    for layout in ("rows", "columns"):
        codebook = render_table_file(make_codebook_table(seeds, layout), "book.csv")
        assert read_seeds_content(codebook, "book.csv") == seeds


def test_a_dict_with_two_levels_of_seedless_parents_is_refused():
    with pytest.raises(SD2CError, match='"Orders" needs a seed word'):
        Seeds.from_dict({"Service": {"Orders": PARTS}})


@given(st.lists(st.sampled_from([UNLABELLED, NO, YES]), min_size=5, max_size=5))
def test_labels_carry_through_both_levels(given_labels):
    seeds = Seeds.from_dict(NESTED)
    labels = propagate_labels(np.array([given_labels]), seeds)
    np.testing.assert_array_equal(propagate_labels(labels, seeds), labels)
    for position, ancestors in enumerate(seeds.ancestors):
        for ancestor in ancestors:
            assert labels[0, ancestor] == YES or given_labels[position] != YES
            assert labels[0, position] == NO or labels[0, ancestor] != NO


def test_flattening_and_restoring_changes_nothing(nested):
    flat = flatten_assignment(nested.assignment, nested.seeds)
    restored = restore_hierarchy(flat, nested.assignment, nested.seeds)
    for name, array in nested.assignment.arrays.items():
        np.testing.assert_array_equal(restored.arrays[name], array)


def test_lists_show_each_part_below_its_cluster(nested):
    tally = Tally.from_clustering(nested)
    parts = sorted([MONEY, POST], key=lambda position: -tally.sizes[position])
    assert [count.label for count in tally.ranked_counts[:5]] == [
        "Service",
        "↳ Orders",
        *(f"↳ ↳ {nested.names[position]}" for position in parts),
        "↳ Login",
    ]
    colours = pick_seeded_colours(nested.seeds)
    assert colours[MONEY] == shade_colour(colours[ORDERS], 0.3)
    assert len(set(colours)) == 5


def test_the_export_can_be_filtered_by_either_parent(nested):
    tally, columns = Tally.from_clustering(nested), build_output_columns(nested)
    assert (columns["top_parent"] == "Service").sum() == tally.sizes[SERVICE]
    assert (columns["parent"] == "Orders").sum() == tally.sizes[ORDERS]
    summary = build_summary_sheets(tally)["Summary"].set_index("cluster")
    assert list(summary.loc["Post", ["parent", "top_parent"]]) == ["Orders", "Service"]


def test_a_saved_model_keeps_both_levels(estimator, table, tmp_path):
    estimator.save(tmp_path / "model")
    loaded = SD2C.load(tmp_path / "model")
    assert loaded.seeds == NESTED
    assert list(loaded.predict(table["text"])) == list(estimator.labels_)
    pd.testing.assert_frame_equal(loaded.mentions(table["text"]), estimator.mentions(table["text"]))


def test_the_report_and_the_slides_show_both_levels(tmp_path):
    study = study_of(tmp_path, mixed_tickets(), NESTED)
    deck = Deck(RunView.from_study(study, trained(study).id).evidence)
    # A sole parent would be one bar, so the chart has its children.
    assert "Orders" in deck.slides[1].panels[0].content.labels
    [all_themes] = [slide for slide in deck.appendix if slide.title == "All the themes"]
    names = [row[0].text for row in all_themes.panels[0].content.rows]
    assert names[0] == "Service" and {"Service: Orders", "Orders: Money"} < set(names)
    assert "Orders:</span> Money" in render_html_report(deck)
    assert render_powerpoint(deck)
