"""Test what Explore, Seeds and Compare say about edits, and what their actions do to documents.

The pages run in Streamlit's AppTest, without a browser and without a worker.
"""

import random
import re
from html import unescape
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest
from tickets import BILLING, DELIVERY, LOGIN, SEEDS, THEMES, study_of, ticket, tickets, trained

from pages.panels.explore.focus import Selection
from pages.shared.tab import Click
from sd2c_core import SD2CError
from sd2c_core.counting import RowFilter, Tally, compare_memberships
from sd2c_core.workspace import (
    JobQueue,
    LabelActions,
    ResultView,
    RunView,
    Study,
    SuggestionActions,
)

pytestmark = pytest.mark.usefixtures("quick_app_tests")

APP_SCRIPT = Path(__file__).parents[1] / "app.py"
THEME_PAIRS = list(combinations(THEMES, 2))


class Page:
    """A Page is one browser tab on one page of the app."""

    def __init__(self, name):
        self.app = AppTest.from_file(str(APP_SCRIPT), default_timeout=120)
        self.go_to(name)

    def go_to(self, name):
        self.app.switch_page(f"pages/{name}.py")
        self.rerun()

    def rerun(self):
        self.app.run()
        assert not self.app.exception
        assert not re.search("This page failed|That failed", self.text), self.text

    @property
    def tab(self):
        return self.app.session_state["tab"]

    @property
    def text(self):
        markup = " ".join(element.proto.body for element in self.app.get("html"))
        notices = [*self.app.error, *self.app.warning, *self.app.toast, *self.app.markdown]
        markdown = " ".join(notice.value for notice in notices).replace("\u2060\\", "")
        return unescape(re.sub("<[^>]*>", "", markup)) + markdown

    def find_buttons(self, label):
        return [button for button in self.app.button if button.label == label]

    def click(self, label):
        (button,) = self.find_buttons(label)
        button.click()
        self.rerun()

    def follow_link(self, pattern):
        """Click the first of the buttons drawn as markup whose token matches, and return that."""
        token = next(token for token in self.tab.links if re.fullmatch(pattern, token))
        self.tab.clicks.append(Click(self.tab.links[token]))
        self.rerun()
        return token

    def set_field(self, label, value):
        fields = [*self.app.text_input, *self.app.selectbox, *self.app.checkbox]
        next(field for field in fields if field.label == label).set_value(value)
        self.rerun()

    def select(self, study, document_ids):
        self.tab.values["selection", study.id] = Selection(document_ids, "Selection")
        self.rerun()


@pytest.fixture(autouse=True)
def app_without_workers(tmp_path, monkeypatch):
    monkeypatch.setenv("SD2C_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setattr(JobQueue, "ensure_worker", lambda *args, **kwargs: None)
    monkeypatch.setattr(JobQueue, "spawn_process", lambda *args, **kwargs: None)


def read_document(study, document_id):
    """Return the name of a document's main cluster in the newest run, and those it mentions."""
    run = study.load_run(study.history.newest_id)
    document = np.searchsorted(run.document_ids, np.uint64(document_id))
    mentioned = {run.names[position] for position in run.list_mentions(document)}
    return run.names[run.assignment.cluster[document]], mentioned


def find_ids(study, query):
    view = ResultView.from_unassigned(study)
    return view.clustering.document_ids[view.match_documents(query)]


# What a preview says has moved


@pytest.mark.parametrize("by_mentions", [False, True])
def test_putting_clusters_under_a_parent_or_taking_them_out_moves_nothing(study, by_mentions):
    study.set_counts_mentions(by_mentions)
    flat_run = trained(study)
    for key in (BILLING, LOGIN):
        study.set_parent(key, "Service")
    assert str(compare_memberships(flat_run, study.make_preview().tally)) == "0 documents moved"
    grouped_run = trained(study)
    study.set_parent(LOGIN, "")
    assert str(compare_memberships(grouped_run, study.make_preview().tally)) == "0 documents moved"


HARMLESS_EDITS = {
    "none": lambda study: None,
    "parent": lambda study: study.set_parent(LOGIN, "Billing"),
    "name": lambda study: study.rename_cluster(BILLING, "Money"),
    "note": lambda study: study.set_note(BILLING, "Money"),
    "lock": lambda study: study.set_lock(BILLING, True),
}


def test_the_preview_has_the_runs_own_counts_until_an_edit_could_move_a_document(tmp_path):
    # Texts with one word of each of two themes are close calls, on which a fresh preview differs.
    rng = random.Random(0)
    close_calls = [" ".join(ticket(rng, name, 1) for name in pair) for pair in THEME_PAIRS * 20]
    study = study_of(tmp_path, pd.DataFrame({"text": [*tickets()["text"], *close_calls]}))
    run_id = trained(study).id
    LabelActions(study).move_documents(study.load_run(run_id), np.arange(5), LOGIN)
    run = study.load_run(run_id)
    for name, edit in HARMLESS_EDITS.items():
        edit(study)
        preview = study.make_preview()
        assert "counts of Run 1" in preview.summary
        for by_mentions in (False, True):
            tally = Tally.from_clustering(preview.tally.clustering, by_mentions)
            assert str(compare_memberships(run, tally)) == "0 documents moved", name
    members = dict(zip(tally.clustering.names, tally.members.T, strict=True))
    assert np.array_equal(members["Billing & Login"], members["Money"] | members["Login"])
    study.add_word(DELIVERY, "van")
    assert "quick preview" in study.make_preview().summary


@pytest.mark.parametrize("name", ["explore", "seeds"])
def test_several_edits_are_all_measured_against_the_named_run(study, name):
    trained(study)
    page = Page(name)
    study.add_cluster("Food", ("pizza", "salad"))
    page.rerun()
    study.rename_cluster(BILLING, "Money")
    page.rerun()
    assert "Since Run 1, 60 documents moved: Food +60" in page.text


def test_without_a_run_the_figures_are_named_as_those_of_the_last_edit(study):
    page = Page("seeds")
    study.add_cluster("Food", ("pizza", "salad"))
    page.rerun()
    assert "With the last edit, 60 documents moved: Food +60" in page.text


@pytest.mark.parametrize("regions", [[], ["North"]])
def test_show_them_shows_every_document_that_is_said_to_have_moved(study, regions):
    study.edit_words(LOGIN, (), ("pizza", "salad"))
    trained(study)
    page = Page("explore")
    page.tab.values["where", study.collection.id] = {"region": regions}
    page.follow_link(str(LOGIN))
    page.set_field("Search", "today")
    page.set_field("Show", "With a seed word")
    study.edit_words(LOGIN, ("pizza", "salad"), ())
    page.rerun()
    n_moved = int(re.search(r"(\d+) documents moved", page.text)[1])
    assert n_moved > 10
    page.click("Show them")
    assert f"{n_moved} documents selected" in page.text
    assert any(token.startswith("open-") for token in page.tab.links)


@pytest.mark.parametrize("is_restored", [True, False])
def test_an_edit_beside_an_older_run_has_a_preview_and_train(study, is_restored):
    first_run = trained(study)
    study.add_word(BILLING, "fee")
    trained(study)
    page = Page("compare")
    if is_restored:
        page.click("Restore its seeds")
    else:
        page.set_field("Run", first_run.id)
    page.go_to("explore")
    assert "Run 1: 240 documents" in page.text
    study.edit_words(LOGIN, (), ("pizza", "salad"))
    page.rerun()
    assert "Preview: 240 documents" in page.text
    assert "Since Run 1, 60 documents moved: Login +60" in page.text
    assert page.find_buttons("Train again")


# Labels and moves


def test_undo_takes_back_an_untick_and_not_the_seed_edit_before_it(study):
    trained(study)
    study.add_word(BILLING, "fee")
    page = Page("explore")
    untick_token = page.follow_link(rf"\d+-{BILLING}-True")
    assert untick_token not in page.tab.links
    page.click("Undo")
    assert untick_token in page.tab.links and "fee" in study.seeds["Billing"].words


def test_an_untick_and_a_move_in_one_dialog_both_hold_and_are_undone_together(tmp_path, table):
    mixed_text = "The invoice refund fee for the parcel courier van"
    study = study_of(tmp_path / "workspace", pd.DataFrame({"text": [*table["text"], mixed_text]}))
    trained(study)
    (document_id,) = find_ids(study, "fee for the parcel")
    before = main_name, mentioned = read_document(study, document_id)
    (second_name,) = mentioned - {main_name}
    page = Page("explore")
    page.select(study, np.array([document_id]))
    page.follow_link(f"open-{document_id}")
    page.set_field(second_name, False)
    page.set_field("It belongs in", LOGIN)
    page.app.button(key=f"move-one-{np.searchsorted(find_ids(study, ''), document_id)}").click()
    page.rerun()
    main_name, mentioned = read_document(study, document_id)
    assert main_name == "Login" and second_name not in mentioned
    assert 'Moved 1 document to "Login".' in page.text
    page.click("Undo")
    assert read_document(study, document_id) == before


def test_a_move_out_of_a_locked_cluster_asks_first(study):
    trained(study)
    study.set_lock(BILLING, True)
    document_ids = find_ids(study, "invoice")[:3]
    page = Page("explore")
    page.select(study, document_ids)
    page.set_field("Move them all to", DELIVERY)
    page.click("Move")
    assert '"Billing"' in page.tab.confirmation.text
    assert read_document(study, document_ids[0])[0] == "Billing"
    page.click("Move anyway")
    assert {read_document(study, id_)[0] for id_ in document_ids} == {"Delivery"}
    assert study.seeds["Billing"].locked


# New clusters


@pytest.mark.parametrize("seeds", [SEEDS, {}])
def test_some_hits_of_a_search_become_a_cluster_that_holds_them(tmp_path, table, seeds):
    study = study_of(tmp_path / "workspace", table.assign(text=table["text"] + " ticket"), seeds)
    chosen_ids = find_ids(study, "pizza")
    page = Page("explore")
    page.set_field("Search", "ticket")
    page.select(study, chosen_ids)
    page.click("Make it a cluster")

    cluster, tally = study.seeds.clusters[-1], study.make_preview().tally
    assert "pizza" in cluster.words[0] and not any("ticket" in word for word in cluster.words)
    member_ids = tally.clustering.document_ids[tally.list_documents(len(seeds))]
    assert set(chosen_ids) <= set(member_ids) and len(member_ids) <= 60
    n_others = len(member_ids) - len(chosen_ids)
    assert f"{len(chosen_ids)} documents that you chose, and {n_others} others came" in page.text
    study.undo()
    assert study.seeds.names == list(seeds)


def test_selected_documents_that_share_no_word_are_still_their_cluster(study):
    chosen_ids = find_ids(study, "")[:4]
    view = ResultView.from_unassigned(study)
    SuggestionActions(study).add_cluster_from_selection(
        view.features, view.clustering, np.arange(4)
    )
    for result in (study.make_preview().tally.clustering, study.load_run(trained(study).id)):
        assert set(chosen_ids) <= set(result.document_ids[result.assignment.cluster == len(SEEDS)])


def test_a_cluster_of_locked_documents_is_made_only_after_a_question(study):
    trained(study)
    study.set_lock(BILLING, True)
    page = Page("explore")
    page.select(study, find_ids(study, "receipt"))
    page.click("Make it a cluster")
    assert page.tab.confirmation and study.seeds.names == list(SEEDS)
    page.click("Move anyway")
    assert study.seeds.names[-1].startswith("Receipt")


def test_a_suggestion_is_not_added_twice_even_after_a_rename(tmp_path, table):
    study = study_of(tmp_path / "workspace", table, seeds={})
    actions = SuggestionActions(study)
    first, second = (suggestion.cluster for suggestion in actions.suggest_clusters(2))
    actions.add_clusters([first])
    with pytest.raises(SD2CError, match=f'you already have "{first.name}"'):
        actions.add_clusters([first])
    study.rename_cluster(study.seeds[first.name].key, "Mine")
    assert actions.add_clusters([first, second]) == 'Added 1 cluster. You already had "Mine".'
    assert study.seeds.names == ["Mine", second.name]


@pytest.mark.parametrize(
    ("query", "reason"),
    [(":(", "only punctuation"), ("pizz", "as a whole word"), ("login", 'already have "Login"')],
)
def test_a_search_that_would_make_an_empty_or_second_cluster_is_refused(
    tmp_path, table, query, reason
):
    study = study_of(tmp_path / "workspace", table.assign(text=table["text"] + " :("))
    page = Page("explore")
    page.set_field("Search", query)
    page.click("Make it a cluster")
    assert reason in page.text and study.seeds.names == list(SEEDS)


# Runs of different waves


@pytest.fixture
def runs_of_two_waves(study):
    """Return a run with a northern wave, another study, and its run with a southern one as long."""
    collection = study.collection
    collection.add_wave(tickets(30, ("Billing",), seed=1).assign(region="North"), "April")
    northern_run = study.load_run(trained(study).id)
    collection.remove_last_wave()
    collection.add_wave(tickets(30, ("Login",), seed=2).assign(region="South"), "May")
    other_study = Study(collection, collection.add_seed_set("Second", study.seed_set.current_step))
    return northern_run, other_study, trained(other_study)


def test_a_run_whose_wave_was_replaced_is_filtered_by_its_own_rows(runs_of_two_waves, table):
    northern_run, study, southern_run = runs_of_two_waves
    n_first = (table["region"] == "North").sum()
    view = RunView.from_study(study, southern_run.id, RowFilter({"region": ("North",)}))
    assert (view.tally.total, view.count_other_run(northern_run).total) == (n_first, n_first + 30)
    only_may = view.apply_filter(RowFilter({"wave": ("May",)}))
    assert (only_may.tally.total, only_may.count_other_run(northern_run).total) == (30, 0)


def test_a_cross_table_pairs_only_the_rows_that_both_runs_have(runs_of_two_waves, table):
    northern_run, study, southern_run = runs_of_two_waves
    counts = RunView.from_study(study, southern_run.id).cross_tabulate(northern_run)
    assert counts.to_numpy().sum() == len(table) and counts.loc["Login", "Billing"] == 0


def test_a_run_from_before_a_wave_has_none_of_its_rows(study):
    first_run = study.load_run(trained(study).id)
    study.collection.add_wave(tickets(5, seed=1), "April")
    view = RunView.from_study(study, trained(study).id, RowFilter({"wave": ("April",)}))
    assert (view.tally.total, view.count_other_run(first_run).total) == (20, 0)
