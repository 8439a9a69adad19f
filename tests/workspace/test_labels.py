"""Test that no edit loses training or audit labels, and that they survive a trip through files."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tickets import BILLING, DELIVERY, LOGIN, study_of, tickets, trained

from sd2c_core import SD2CError
from sd2c_core.counting.label_tables import ContradictionError
from sd2c_core.counting.row_filter import RowFilter
from sd2c_core.labels.actions import MAIN_MARK, LabelAction
from sd2c_core.workspace.actions.labels import LabelActions
from sd2c_core.workspace.actions.projects import export_project, import_project
from sd2c_core.workspace.study import list_studies
from sd2c_core.workspace.views.annotation_view import AnnotationView
from sd2c_core.workspace.views.run_view import RunView
from sd2c_core.workspace.workspace import Workspace

pytestmark = pytest.mark.slow


@pytest.fixture
def table():
    table = tickets()
    return pd.concat([table, table[:60]], ignore_index=True)


@pytest.fixture
def study(tmp_path, table):
    new_study = study_of(tmp_path / "workspace", table)
    new_study.set_counts_mentions(True)
    trained(new_study)
    return new_study


def open_annotation(study, row_filter=None):
    return AnnotationView(RunView.from_study(study, study.history.newest_id, row_filter))


def load_newest(study):
    return study.load_run(study.history.newest_id)


def load_estimates(study):
    return open_annotation(study).run_view.estimates


def label_row(study, row, key, is_yes):
    run = study.load_run(study.history.newest_id)
    document_id = int(run.document_ids[run.document_of_row[row]])
    LabelActions(study).add_training_labels({study.seeds.get_cluster(key): {document_id: is_yes}})


def list_mentions(study, row):
    run = study.load_run(study.history.newest_id)
    return [
        run.names[position]
        for position in np.flatnonzero(run.assignment.mentions[run.document_of_row[row]])
    ]


def label_audit_sample(study, table, n_texts):
    """Give the audit's next texts their true labels."""
    annotation = open_annotation(study)
    run = annotation.run_view.run
    true_names = dict(zip(table["text"], table["label"], strict=True))
    for document in annotation.audit_sampler.list_next_documents(n_texts).tolist():
        document_id = int(run.document_ids[document])
        true_name = true_names[annotation.run_view.get_text(document)]
        LabelActions(study).add_audit_labels(
            {cluster: {document_id: cluster.name == true_name} for cluster in run.seeds.clusters}
        )


def to_excel_bytes(table):
    table.to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


def test_a_no_takes_a_document_out_at_once_and_can_be_taken_back(study):
    label_row(study, row=0, key=BILLING, is_yes=False)
    run_view = open_annotation(study).run_view
    assert (list_mentions(study, row=0), run_view.run.row_clusters[0]) == ([], "Other")
    study.undo()
    assert list_mentions(study, row=0) == ["Billing"]


def test_training_and_audit_labels_survive_every_edit(study, table, tmp_path):
    first = study.history.newest_id
    label_row(study, row=0, key=BILLING, is_yes=False)
    label_row(study, row=3, key=BILLING, is_yes=True)
    label_audit_sample(study, table, n_texts=80)
    rows = load_estimates(study)[0].n_sampled_rows
    assert rows > load_estimates(study)[0].n_sampled_texts == 80
    edits = [
        lambda: study.rename_cluster(BILLING, "Money"),
        lambda: study.add_cluster("Food", ("pizza",)),
        lambda: study.remove_cluster(DELIVERY),
        lambda: study.merge_clusters(BILLING, LOGIN),
        lambda: study.restore_run(first),
    ]
    for edit in edits:
        edit()
        trained(study)
        position = study.seeds.position_by_key[BILLING]
        name, estimates = study.seeds.names[position], load_estimates(study)
        assert name not in list_mentions(study, row=0) and name in list_mentions(study, row=3)
        assert estimates[position].n_sampled_rows == rows
        assert "Food" not in [study.seeds.names[position] for position in estimates]
    project = export_project(study.collection)
    (copy,) = list_studies(import_project(Workspace.open(tmp_path / "other"), project, "p.zip"))
    assert load_estimates(copy) == load_estimates(study)
    assert "Billing" in list_mentions(copy, row=3)


def test_a_no_does_not_hide_a_document_from_the_cluster_that_is_merged_in(study):
    label_row(study, row=1, key=BILLING, is_yes=False)
    study.merge_clusters(DELIVERY, BILLING)
    trained(study)
    assert list_mentions(study, row=1) == ["Billing"]


def test_a_new_cluster_is_asked_about_on_the_same_rows(study, table):
    label_audit_sample(study, table, n_texts=35)
    done = open_annotation(study).audit_sampler.list_labelled_rows(0)[0]
    study.add_cluster("Food", ("pizza",))
    trained(study)
    sample = open_annotation(study).audit_sampler
    assert sample.list_next_documents(1)[0] == done[0]
    assert [cluster.name for cluster in sample.list_unlabelled_clusters(done[0])] == ["Food"]


def test_only_unfiltered_mentions_are_shown_as_checked(study, table):
    before = open_annotation(study).run_view.tally.sizes
    label_audit_sample(study, table, n_texts=40)
    tally = open_annotation(study).run_view.tally
    assert tally.counts[0].audit_summary.startswith("checked: ") and list(tally.sizes) == list(
        before
    )
    filtered = open_annotation(study, RowFilter({"region": ("North",)})).run_view.tally
    assert (
        filtered.counts[0].audit_summary
        == replace(tally, by_mentions=False).counts[0].audit_summary
        == "unchecked"
    )
    LabelActions(study).convert_audit_to_training()
    assert not load_estimates(study)
    assert len(study.labels.get_training_labels(study.seeds["Billing"])) == 40


def test_a_suggested_word_counts_what_it_adds_and_a_refused_word_does_not_come_back(study, table):
    study.set_strictness(BILLING, 1)
    trained(study)
    annotation = open_annotation(study)
    first, second, *_ = annotation.describe_words(0, annotation.suggest_words(0))
    texts = table["text"]
    assert (
        first.n_rows_added
        == (texts.str.contains(first.word) & ~texts.str.contains("invoice|refund")).sum()
    )
    assert first.samples[0].passage == first.word
    LabelActions(study).choose_words(BILLING, [first.word], [second.word])
    assert study.seeds["Billing"].words == ("invoice", "refund", first.word)
    again = open_annotation(study).suggest_words(0) + study.make_preview().suggestions["Billing"]
    assert not {first.word, second.word} & set(again)


def test_questions_go_to_excel_and_come_back(study):
    annotation, actions = open_annotation(study), LabelActions(study)
    sheet = pd.read_excel(io.BytesIO(annotation.export_questions(2))).assign(
        text="changed in Excel"
    )
    filled = sheet.assign(answer=["Yes", "n", None, 1, "NO", None])
    messages = actions.import_training_labels(
        annotation.read_training_labels(to_excel_bytes(filled), "a.xlsx"), "ask"
    )
    assert messages == ["Took 4 answers."]
    contrary = annotation.read_training_labels(to_excel_bytes(sheet.assign(answer="y")), "b.xlsx")
    before = study.seed_set
    with pytest.raises(ContradictionError, match="2 earlier answers"):
        actions.import_training_labels(contrary, "ask")
    assert study.seed_set == before
    actions.import_training_labels(contrary, "keep")
    assert [label.value for label in open_annotation(study).list_labels()].count("yes") == 4


def test_the_sample_goes_to_excel_and_comes_back_half_done(study, table):
    annotation = open_annotation(study)
    sheet = pd.read_excel(io.BytesIO(annotation.export_audit_sample(60)), dtype=object)
    true_names = dict(
        zip(table["text"], table["label"].replace("Food", "none of these"), strict=True)
    )
    for row in range(35):
        sheet.loc[row, true_names[sheet.loc[row, "text"]]] = "x"
    imported, is_drawn_by_sd2c = annotation.read_audit_labels(to_excel_bytes(sheet), "sample.xlsx")
    assert is_drawn_by_sd2c and LabelActions(study).import_audit_labels(
        load_newest(study), imported, "ask"
    ) == ["Took 35 rows for the check."]
    assert load_estimates(study)[0].n_sampled_texts == 35


def test_a_sample_with_blanks_among_its_zeros_is_refused(study, table):
    sample = pd.DataFrame({"text": table["text"][:3], "Billing": [1, 0, None], "Login": [0, 1, 0]})
    imported, _ = open_annotation(study).read_audit_labels(to_excel_bytes(sample), "sample.xlsx")
    with pytest.raises(SD2CError, match='blanks as well as 0s for "Billing"'):
        LabelActions(study).import_external_sample(load_newest(study), imported, "ask")


def test_a_label_column_serves_as_the_audit_for_the_clusters_that_it_names(tmp_path, table):
    codes = {"Billing": "billing; Cheap", "Delivery": "Billing, DELIVERY", "Login": "", "Food": ""}
    study = study_of(tmp_path, table.assign(codes=table["label"].map(codes)))
    trained(study)
    messages = LabelActions(study).import_external_sample(
        load_newest(study),
        open_annotation(study).read_label_column("codes", blank_is_none=True),
        "ask",
    )
    assert '"cheap"' in messages[1] and 'nothing about "Login"' in messages[2]
    counts = {
        position: estimate.count.format_count()
        for position, estimate in load_estimates(study).items()
    }
    assert counts == {0: "150", 1: "75"}


def test_a_label_column_follows_merges_and_leaves_other_clusters_their_audit(tmp_path, table):
    study = study_of(tmp_path, table.assign(codes=table["label"].replace("Login", "")))
    trained(study)
    label_audit_sample(study, table, n_texts=40)
    study.rename_cluster(BILLING, "Money")
    study.merge_clusters(DELIVERY, BILLING)
    trained(study)
    imported, actions = (
        open_annotation(study).read_label_column("codes", blank_is_none=True),
        LabelActions(study),
    )
    actions.import_external_sample(load_newest(study), imported, "ask")
    money, login = load_estimates(study).values()
    assert (money.count.format_count(), login.n_sampled_texts) == ("150", 40)
    sample = open_annotation(study).audit_sampler
    assert [
        cluster.name
        for cluster in sample.list_unlabelled_clusters(sample.list_next_documents(1)[0])
    ] == ["Login"]
    with pytest.raises(SD2CError, match="must teach nothing"):
        actions.import_training_labels(imported, "ask")
    actions.withdraw(open_annotation(study).list_imports()[0][0])
    actions.import_training_labels(imported, "ask")
    with pytest.raises(SD2CError, match="can check nothing"):
        actions.import_external_sample(load_newest(study), imported, "ask")


def test_a_no_to_one_cluster_is_not_a_correction_to_another(tmp_path):
    both = "My invoice and refund for the parcel"
    study = study_of(tmp_path, pd.DataFrame({"text": [both, *tickets()["text"]]}))
    trained(study)
    label_row(study, row=0, key=BILLING, is_yes=False)
    run_view = open_annotation(study).run_view
    assert run_view.run.row_clusters[0] == "Delivery" and not run_view.tally.counts[1].n_corrected


def test_an_earlier_spot_check_comes_first_and_joins_the_audit(study):
    run = study.load_run(study.history.newest_id)
    document_id = int(run.document_ids[5])
    spot_check = LabelAction("spot check", "").fill({LOGIN: {document_id: MAIN_MARK}})
    study.collection.update_seed_set(study.id, lambda now: now.push_action(spot_check))
    assert open_annotation(study).find_spot_checks() == {5: LOGIN}
    LabelActions(study).confirm_spot_check(
        run, document_id, {cluster: cluster.key != BILLING for cluster in run.seeds.clusters}
    )
    annotation = open_annotation(study)
    assert not annotation.find_spot_checks()
    assert [
        annotation.audit_sampler.list_labelled_rows(position)[1].tolist() for position in range(3)
    ] == [
        [False],
        [True],
        [True],
    ]


def test_checked_counts_are_estimated_again_only_when_the_labels_change(study, table):
    label_audit_sample(study, table, 60)
    estimates = load_estimates(study)
    study.add_word(BILLING, "fee")
    assert load_estimates(study)[BILLING] is estimates[BILLING]
    label_audit_sample(study, table, 1)
    assert load_estimates(study)[BILLING].n_sampled_texts == 61
    study.undo()
    assert load_estimates(study) == estimates
