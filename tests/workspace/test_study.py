"""Test that each action on a study changes what it names, or says why not."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from tickets import BILLING, DELIVERY, LOGIN, mixed_tickets, move, sizes, study_of, trained

from sd2c_core import SD2CError
from sd2c_core.base.errors import RemovedError
from sd2c_core.counting.row_filter import RowFilter
from sd2c_core.labels import TrainingLabels
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.workspace.actions.projects import export_project, import_project
from sd2c_core.workspace.actions.suggestions import SuggestionActions
from sd2c_core.workspace.study import Study, WouldUnlockError, list_studies
from sd2c_core.workspace.views.run_view import RunView
from sd2c_core.workspace.workspace import Workspace

pytestmark = pytest.mark.slow


def test_typed_words_and_clicked_words_all_stay_in_any_order(study):
    displayed_words = study.seeds["Billing"].words
    study.add_word(BILLING, "fee")
    study.edit_words(BILLING, displayed_words, ("invoice", "price", "receipt"))
    study.add_word(BILLING, "payment")
    assert study.seeds["Billing"].words == ("invoice", "fee", "price", "receipt", "payment")


def test_edits_at_the_same_moment_all_stay(study):
    words = [f"word{n}" for n in range(24)]
    with ThreadPoolExecutor(6) as tabs:
        list(tabs.map(lambda word: Study(study.collection, study.id).add_word(LOGIN, word), words))
    assert set(study.seeds["Login"].words) == {"password", "login", *words}


def test_a_name_in_use_is_refused_and_changes_nothing(study):
    before = study.seed_set
    with pytest.raises(SD2CError, match='already a cluster "login"'):
        study.rename_cluster(BILLING, " login")
    with pytest.raises(SD2CError, match='already a cluster "Login"'):
        study.add_cluster("Login", ("token",))
    assert study.seed_set == before


def test_an_action_on_what_another_tab_removed_says_so(study):
    trained(study)
    study.remove_cluster(LOGIN)
    for action in (
        lambda: study.merge_clusters(BILLING, LOGIN),
        lambda: study.merge_clusters(LOGIN, BILLING),
        lambda: study.add_word(LOGIN, "token"),
        lambda: move(study, [1], LOGIN),
        lambda: SuggestionActions(study).split_cluster(LOGIN, 2),
        lambda: study.set_lock(LOGIN, locked=True),
    ):
        with pytest.raises(RemovedError, match="removed or merged"):
            action()
    Workspace(study.collection.folder.parents[1]).remove_collection(study.collection)
    with pytest.raises(RemovedError, match="collection has been removed"):
        study.add_word(BILLING, "fee")
    assert not study.collection.folder.exists()


def test_undo_takes_back_the_last_change_even_if_that_was_a_setting(study):
    study.add_word(BILLING, "fee")
    study.update_settings(other=0)
    assert study.undo() == ["Leftovers: auto → sort everything"]
    assert (study.settings.other, study.seeds["Billing"].words[-1]) == ("auto", "fee")
    assert study.undo() == ['"Billing": added "fee"']
    study.redo()
    study.redo()
    assert (study.settings.other, study.describe_step(1)) == (0, None)


def test_an_undone_clusters_key_is_not_given_out_again(study):
    study.add_cluster("Food", ("pizza",))
    key = study.seeds["Food"].key
    study.undo()
    study.add_cluster("Vans", ("van",))
    assert study.seeds["Vans"].key != key


def list_moves(study):
    return TrainingLabels.from_record(study.seed_set.labels, study.seeds).main


def test_restoring_brings_the_words_back_and_keeps_the_moves(study):
    first = trained(study)
    study.edit_words(LOGIN, ("password", "login"), ("token",))
    study.add_cluster("Food", ("pizza",))
    move(study, [0, 1], LOGIN)
    move(study, [2], study.seeds["Food"].key)
    second = trained(study)
    study.restore_run(first.id)
    assert study.seeds.clusters == first.seeds.clusters
    assert list(list_moves(study).values()) == [LOGIN] * 2
    assert study.previous_run.id == first.id
    study.restore_run(second.id)
    assert len(list_moves(study)) == 3
    study.undo()
    study.undo()
    assert study.previous_run.id == second.id


def test_a_lock_keeps_a_clusters_mentions_and_takes_none_from_others(tmp_path):
    study = study_of(tmp_path, mixed_tickets())
    first = trained(study)
    assert sizes(first, mentions=True)[DELIVERY] > sizes(first)[DELIVERY] + 5
    for key in (BILLING, DELIVERY):
        study.set_lock(key, locked=True)
        for later in (study.make_preview().tally.clustering, trained(study), trained(study)):
            for name in ("mentions", "has_seed"):
                before, after = (
                    getattr(run.assignment, name)[:, : key + 1] for run in (first, later)
                )
                np.testing.assert_array_equal(after, before)
            assert sizes(later)[key] == sizes(first)[key]
            assert (later.assignment.mentions >= later.assignment.has_seed).all()


def test_a_locked_cluster_refuses_every_edit_that_would_have_no_effect(study):
    with pytest.raises(SD2CError, match="Train first"):
        study.set_lock(BILLING, locked=True)
    run = trained(study)
    study.set_lock(BILLING, locked=True)
    before = study.seed_set
    for action in (
        lambda: study.merge_clusters(LOGIN, BILLING),
        lambda: study.merge_clusters(BILLING, LOGIN),
        lambda: study.add_word(BILLING, "fee"),
        lambda: study.set_strictness(BILLING, 1),
        lambda: study.remove_cluster(BILLING),
        lambda: study.delete_run(run.id),
    ):
        with pytest.raises(SD2CError, match="locked"):
            action()
    assert (study.seed_set, study.history.ids) == (before, [run.id])


@pytest.mark.parametrize("exclusion", ["-passwords", "-pass*"])
def test_a_merge_that_an_exclusion_would_undo_is_refused(study, exclusion):
    study.add_word(BILLING, exclusion)
    for pair in ((LOGIN, BILLING), (BILLING, LOGIN)):
        with pytest.raises(SD2CError, match='"Billing" excludes "password", a seed of "Login"'):
            study.merge_clusters(*pair)


def test_a_merge_joins_the_documents_the_notes_and_the_moves(study, table):
    first = trained(study)
    study.set_note(BILLING, "Money")
    study.set_note(LOGIN, "Access")
    food = first.document_of_row[table["label"] == "Food"][:1]
    move(study, food, LOGIN)
    study.merge_clusters(LOGIN, BILLING)
    assert study.seeds["Billing"].note == "Money / Access"
    assert list_moves(study) == {int(first.document_ids[food[0]]): BILLING}
    assert 'Merged "Login" into "Billing"' in study.list_changes_since(first)
    was_either = np.isin(first.row_clusters, ["Billing", "Login"])
    assert (trained(study).row_clusters[was_either] == "Billing").mean() > 0.9


def test_replacing_or_restoring_asks_before_it_touches_a_lock(study):
    first, _ = trained(study), trained(study)
    study.set_lock(BILLING, locked=True)
    before, new = study.seeds, Seeds.from_dict({"billing": ["fee"], "Food": ["pizza"]})
    for action in (lambda: study.replace_clusters(new), lambda: study.restore_run(first.id)):
        with pytest.raises(WouldUnlockError, match='locked "Billing"'):
            action()
    assert study.seeds == before
    study.replace_clusters(new, on_locked="keep")
    assert (study.seeds.names, study.seeds["Billing"]) == (["Billing", "Food"], before["Billing"])
    study.replace_clusters(new, on_locked="replace")
    assert (study.seeds["billing"].key, study.seeds.locked_clusters) == (BILLING, [])


def test_a_run_is_out_of_date_after_any_change_to_what_it_was_made_from(study):
    run, collection = trained(study), study.collection
    assert study.list_changes_since(run) == []
    collection.choose_rows("region", ["North"])
    collection.set_text_columns(["text", "label"])
    collection.edit_word_list("non_answers", (), ("nothing",))
    study.update_settings(other=2)
    assert study.list_changes_since(run) == [
        "Leftovers: auto → 2",
        "Setting non_answers changed",
        "Other text columns",
        "Another choice of rows",
    ]


def test_deleting_a_run_leaves_the_others_their_numbers_and_history(study, tmp_path):
    first = trained(study)
    study.add_word(BILLING, "fee")
    second, third = trained(study), trained(study)
    for _ in range(2):
        study.delete_run(first.id)
    imported = import_project(Workspace.open(tmp_path / "b"), export_project(study.collection), "p")
    for history in (study.history, list_studies(imported)[0].history):
        assert [history.get_name(run_id) for run_id in history.ids] == ["Run 2", "Run 3"]
        assert history.describe_origin(second.id) == 'From Run 1 (deleted): "Billing": added "fee"'
    assert [path.name for path in study.collection.get_run_folder(first.id).iterdir()] == [
        "run.json"
    ]
    study.delete_run(third.id)
    fourth = trained(study)
    assert (study.history.get_name(fourth.id), fourth.previous_id) == ("Run 4", second.id)


def test_the_order_of_day_and_month_is_chosen_for_one_column_of_one_collection(tmp_path, table):
    dates = table.assign(date="01/02/2025", sent="03/04/2025")
    british, american = (study_of(tmp_path, dates) for _ in range(2))
    british.collection.correct_column("date", date_order="dmy")
    british_evidence, american_evidence = (
        RunView.from_study(study, trained(study).id).evidence for study in (british, american)
    )
    assert set(british_evidence.find_periods("date").starts.dt.month) == {2}
    assert british_evidence.find_periods("sent").starts.isna().all()
    assert american_evidence.find_periods("date").starts.isna().all()
    assert (
        "Left out: 240 documents"
        in american_evidence.list_timeline_warnings(american_evidence.build_timeline("date"))[-1]
    )


def test_the_apps_model_reads_the_columns_that_it_was_trained_on(study, sd2c, table, tmp_path):
    run = trained(study)
    (tmp_path / "model.zip").write_bytes(RunView.from_study(study, run.id).export_model())
    decoy = [
        f"a longer comment on the parcel and the courier, {text}" for text in table["text"][::-1]
    ]
    table.assign(comment=decoy).to_csv("next.csv", index=False)
    assert sd2c("label next.csv --model model.zip --output out.csv").code == 0
    assert pd.read_csv("out.csv")["cluster"].tolist() == list(run.row_clusters)


def test_an_export_names_its_run_and_its_way_of_counting(study):
    first, _ = trained(study), trained(study)
    study.set_counts_mentions(True)
    run_view = RunView.from_study(study, first.id)
    summary = pd.read_excel(io.BytesIO(run_view.export_table(".xlsx")), sheet_name="Summary")
    assert set(summary["counted"]) == {"Run 1: 240 documents, counted by mentions"}
    assert run_view.make_file_name(".csv") == "Tickets-run-1.csv"


def test_a_seed_set_never_gets_a_name_that_is_in_use(study):
    collection = study.collection
    added = collection.add_seed_set(study.seed_set.name.upper())
    assert collection.load_seed_set(added).name == f"{study.seed_set.name.upper()} 2"


def test_top_words_are_those_of_the_filtered_rows(study):
    run_view = RunView.from_study(study, trained(study).id, RowFilter({"label": ("Login",)}))
    assert run_view.run.top_words[0] and not run_view.top_words[0] and run_view.top_words[2]
