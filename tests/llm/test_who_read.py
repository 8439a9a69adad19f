"""Test that exports, documents, reports and comparisons say what a language model read.

The made-up tickets and the model's answers are model-written.
"""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from tickets import BILLING, SEEDS, move, study_of, tickets, trained

from pages.shared.document_heading import build_document_heading
from sd2c_core.assignment import YES
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.batch import sources
from sd2c_core.counting import (
    Tally,
    compare_counts,
    estimate_from_table,
    tabulate_estimates,
    tabulate_readers,
)
from sd2c_core.counting.probabilities import compute_audit_proba
from sd2c_core.counting.readership import format_share_read
from sd2c_core.findings import Deck, ReportEvidence, ReportOptions
from sd2c_core.inspection import ModelVerdicts
from sd2c_core.labels import LabelRecord
from sd2c_core.llm import PastedBatch, ReadingPlan
from sd2c_core.mentions import calibrate_labels
from sd2c_core.models import apply_learner, make_learner, save_model
from sd2c_core.reporting import (
    build_output_columns,
    build_summary_sheets,
    render_html_report,
    render_powerpoint,
)
from sd2c_core.workspace import AnnotationView, JobQueue, ModelActions, RunView

MODEL = "=<i>reader"
N_ROWS = 240


@pytest.fixture(scope="module")
def read(run, features, table):
    """Return a function that gives the run after a model has answered about some of its rows."""
    learner = make_learner(run, lambda: features, ArrayCache())

    def read_rows(rows, answers=None, model=MODEL, record=None):
        if answers is None:
            answers = [[theme] if theme in SEEDS else [] for theme in table["label"].iloc[rows]]
        plan = ReadingPlan(learner, record or LabelRecord(), features.documents.texts, model, True)
        codebook = plan.make_codebook(range(len(SEEDS)))
        action = plan.encode_replies(run.document_of_row[rows], codebook, answers)
        return apply_learner(run, learner, plan.add(action).record)

    return read_rows


@pytest.fixture(scope="module")
def half_read(read, table):
    """Return the run with 120 rows read and 4 failed. The model takes food for billing."""
    answers = [[theme if theme in SEEDS else "Billing"] for theme in table["label"][:120]]
    return read(np.arange(124), answers + [None] * 4)


def make_evidence(run, features, table, options=None, **columns):
    tally = Tally.from_clustering(run, by_mentions=True)
    table = table[["text"]].assign(**columns)
    return ReportEvidence(run, tally, features, table, options or ReportOptions(waves="wave"))


def make_sample(table):
    return table[["text"]].assign(**{name: (table["label"] == name) * 1 for name in SEEDS})


def list_slide_texts(deck):
    slides = Presentation(io.BytesIO(render_powerpoint(deck))).slides
    return [shape.text for slide in slides for shape in slide.shapes if shape.has_text_frame]


# Exports


def test_an_export_names_each_rows_reader_only_if_there_is_a_model(run, half_read):
    with_blank = replace(half_read, document_of_row=np.r_[half_read.document_of_row, -1])
    columns = build_output_columns(with_blank)
    assert columns["read_by"].tolist() == [MODEL] * 120 + ["SD2C"] * 120 + [""]
    assert set(columns["basis"]) <= {"", "seed word", "inferred"}
    assert list(columns.drop(columns="read_by")) == list(build_output_columns(run))


def test_the_summary_says_who_read_and_its_parts_add_up(half_read):
    summary = build_summary_sheets(Tally.from_clustering(half_read))["Summary"]
    assert summary["counted"][0].endswith(f"{MODEL} read 50% of the documents")
    assert "was sent 4 of those, but could not read them" in summary["read by"][0]
    parts = ["with a seed word", "more found by the language model", "inferred", "corrected"]
    assert summary[parts][:3].sum(axis=1).tolist() == summary["documents"][:3].tolist()


def test_a_share_read_is_never_rounded_to_all_or_none():
    shares = [format_share_read(n_read, 1000) for n_read in (0, 1, 300, 999, 1000)]
    assert shares == ["none", "under 1%", "30%", "over 99%", "all"]


def test_a_saved_model_names_the_reader_in_every_chunk(sd2c, half_read, monkeypatch):
    save_model(half_read.model, Path("model"))
    monkeypatch.setattr(sources, "CHUNK_ROWS", 70)
    result = sd2c("label tickets.csv --model model --output out.xlsx")
    sheets = pd.read_excel("out.xlsx", sheet_name=None)
    assert sheets["Documents"]["read_by"].tolist() == [MODEL] * 120 + ["SD2C"] * 120
    assert f"{MODEL} read 120 of 240 documents (50%)" in sheets["Summary"]["read by"][0]
    assert f"{MODEL} read 120 of 240 documents (50%)" in result.err
    assert "does not ask the language model about new texts" in result.err


# Documents


def test_what_a_model_found_is_not_called_inferred(read, run):
    tally = Tally.from_clustering(read(np.arange(N_ROWS), [["Login"]] * N_ROWS), by_mentions=True)
    login = tally.counts[2]
    assert (login.n_inferred, login.is_mostly_inferred) == (0, False)
    assert login.n_by_language_model == N_ROWS - login.n_with_seed > login.n_with_seed
    assert "language model" not in Tally.from_clustering(run).counts[2].basis_summary


def test_each_document_says_what_the_model_made_of_it(half_read, read):
    describe = ModelVerdicts(half_read, half_read.settings).describe
    food, failed, unread = half_read.document_of_row[[3, 120, 200]]
    assert describe(food, BILLING) == f"found by {MODEL}"
    assert describe(food, 1) == f"ruled out by {MODEL}"
    assert describe(failed, BILLING) == "read by SD2C, as the language model could not read it"
    assert describe(unread, BILLING) == "read by SD2C"
    only_seeds = replace(half_read.settings, strictness=1)
    assert ModelVerdicts(half_read, only_seeds).describe(food, 1) == f"read by {MODEL}"
    refused = read([0], [[]])
    document = refused.document_of_row[0]
    verdict = ModelVerdicts(refused, refused.settings).describe(
        document, refused.assignment.cluster[document]
    )
    assert verdict == f"{MODEL} found none of your clusters in it"


@pytest.fixture
def read_study(tmp_path):
    """Return a study in which a model's pasted trial is in force, and says Login of every text."""
    study = study_of(tmp_path, tickets(20))
    trained(study)
    actions = ModelActions(JobQueue(tmp_path / "jobs"), study)
    batch = PastedBatch.from_plan(actions.make_plan(MODEL), 100, "")
    reply = json.dumps([{"id": item.id, "clusters": ["Login"]} for item in batch.items])
    actions.take_reply(batch, reply)
    actions.accept(MODEL)
    return study


def test_a_heading_credits_the_model_until_the_user_overrules_it(read_study):
    view = RunView.from_study(read_study, read_study.history.newest_id)
    has_no_seed = ~view.run.assignment.has_seed[:, 2]
    document = np.flatnonzero(view.run.model_labels.is_read & has_no_seed)[0]
    heading = build_document_heading(view, document, 2, with_runner_up=True)
    assert "found by =&lt;i&gt;reader" in heading
    assert "inferred" not in heading and "margin" not in heading
    assert AnnotationView(view).list_labels() == AnnotationView(view).list_imports() == []

    move(read_study, [document], BILLING)
    view = RunView.from_study(read_study, view.run_id)
    assert "corrected · read by" in build_document_heading(view, document, BILLING)


def test_an_edit_outdates_one_cluster_in_the_preview_and_a_lock_ends_that(read_study):
    def get_warning():
        tally = read_study.make_preview().tally
        assert tally.readership.n_read == {MODEL: 40}
        view = RunView.from_study(read_study, read_study.history.newest_id)
        return replace(view, tally=tally).warning

    read_study.set_note(BILLING, "Money matters")
    assert 'out of date for "Billing", because' in get_warning()
    trained(read_study)
    view = RunView.from_study(read_study, read_study.history.newest_id)
    deck = Deck(view.evidence)
    outdated = view.evidence.outdated_warning
    assert outdated in view.warning and outdated in deck.method_lines
    assert "may be unreliable" in deck.slides[1].detail
    assert outdated in [finding.title for finding in deck.chosen_findings]
    assert build_summary_sheets(view.tally)["Summary"]["warning"][0].endswith(outdated)

    read_study.set_lock(BILLING, True)
    assert get_warning() == ""
    read_study.undo()
    read_study.set_note(BILLING, "")
    assert get_warning() == ""


# The report and the slides


def test_the_report_and_the_slides_name_the_model_whatever_is_chosen(half_read, features, table):
    options = ReportOptions(chosen={"readers": False})
    deck = Deck(make_evidence(half_read, features, table, options))
    sentence = "reader read 120 of 240 documents (50%). SD2C sorted the other 120."
    report = render_html_report(deck)
    assert sentence in report and MODEL not in report
    texts = list_slide_texts(deck)
    assert any(sentence in text and "could not read them" in text for text in texts)
    assert f"{MODEL} read 50% of the comments" in texts[1]


# Comparisons


def test_no_change_is_claimed_until_a_new_wave_is_read(read, features, table):
    """The model takes everything for billing, which looks like a fall in the unread wave."""
    waves = {"wave": ["W1"] * 120 + ["W2"] * 120}
    evidence = make_evidence(read(np.arange(120), [["Billing"]] * 120), features, table, **waves)
    (timeline,) = evidence.timelines
    assert timeline.uneven_reading == (
        f"{MODEL} read all of the documents in “W1”, and none of those in “W2”."
    )
    sheet = evidence.build_sheets()["What is changing"]
    assert set(sheet["verdict"]) == {"not read alike"} and "Train" in sheet["warning"][0]
    (finding,) = [f for f in Deck(evidence).all_findings if "change" in f.key]
    assert finding.title.startswith("No change can be measured from W1 to W2")
    assert timeline.uneven_reading in finding.detail
    assert any(timeline.reading_warning in text for text in list_slide_texts(Deck(evidence)))
    assert not evidence.build_crosstab("wave").marks.any()

    answers = [["Billing"]] * 120 + [["Login"]] * 120
    evidence = make_evidence(read(np.arange(N_ROWS), answers), features, table, **waves)
    assert evidence.timelines[0].to_frame()["verdict"].tolist()[::2] == ["fell", "rose"]


def describe_waves(run, features, table, rows, waves):
    """Return what is uneven among waves that are made of these rows of the run."""
    run = replace(run, document_of_row=run.document_of_row[rows])
    evidence = make_evidence(run, features, table.iloc[rows].reset_index(), wave=waves)
    return evidence.timelines[0].uneven_reading


@pytest.mark.parametrize(
    ("n_first", "n_second", "is_uneven"),
    [(36, 30, False), (24, 54, False), (120, 108, False), (12, 0, True), (120, 60, True)],
)
def test_a_budget_raises_no_false_alarm(read, features, table, n_first, n_second, is_uneven):
    run = read(np.r_[:n_first, 120 : 120 + n_second])
    waves = ["W1"] * 120 + ["W2"] * 120
    assert bool(describe_waves(run, features, table, np.arange(N_ROWS), waves)) == is_uneven


def test_repeated_answers_do_not_hide_an_unread_wave(read, features, table):
    rows = np.r_[:N_ROWS, [0] * 40]
    waves = ["W1"] * 120 + ["W2"] * 160
    assert "25% of those in “W2”" in describe_waves(
        read(np.arange(40)), features, table, rows, waves
    )


def test_a_wave_that_another_model_read_is_not_read_alike(read, features, table):
    run = read(np.arange(N_ROWS))
    reader = np.zeros(N_ROWS, np.int16)
    reader[run.document_of_row[120:]] = 1
    run = replace(run, model_labels=replace(run.model_labels, readers=("a", "b"), reader=reader))
    assert describe_waves(run, features, table, np.arange(N_ROWS), ["W1"] * 120 + ["W2"] * 120)


def test_a_few_unread_days_at_the_end_stop_a_trend(read, features, table):
    dates = pd.date_range("2025-01-01", periods=24).repeat(10).strftime("%Y-%m-%d")
    options = ReportOptions(periods={"date": "day"})
    evidence = make_evidence(read(np.arange(220)), features, table, options, date=dates)
    assert "and none of those in" in evidence.timelines[0].uneven_reading
    assert set(evidence.timelines[0].verdicts) == {"not read alike"}


def test_an_unread_wave_that_is_only_drawn_gets_a_caveat(read, features, table):
    options = ReportOptions(waves="wave", compared={"wave": ("W1", "W2")})
    waves = np.repeat(["W1", "W2", "W3"], 80)
    evidence = make_evidence(read(np.arange(160)), features, table, options, wave=waves)
    (timeline,) = evidence.timelines
    assert not timeline.uneven_reading
    assert "none of those in “W3”" in evidence.list_timeline_warnings(timeline)[0]


def test_unequally_read_groups_are_flagged_wherever_they_are_compared(half_read, features, table):
    is_food = table["label"] == "Food"
    columns = {"ward": np.where((table.index < 120) & ~table["label"].isin(["Login"]), "A", "B")}
    evidence = make_evidence(half_read, features, table, **columns, food=is_food.map(str))
    by_ward, by_food = evidence.crosstabs
    assert f"{MODEL} read all of the documents in “A”" in by_ward.reading_warning
    assert not by_food.reading_warning
    deck = Deck(evidence)
    findings = [finding for finding in deck.all_findings if " ward " in finding.key]
    assert findings and all("not read alike" in finding.title for finding in findings)
    assert set(evidence.build_sheets()["Who says what"]["warning"]) == {"", by_ward.reading_warning}
    table_slide = next(slide for slide in deck.appendix if slide.title == "Who says what: by ward")
    assert by_ward.reading_warning in table_slide.detail


def test_two_runs_show_no_change_unless_they_were_read_alike(half_read):
    both_waves = Tally.from_clustering(half_read)
    first_wave = replace(half_read, document_of_row=half_read.document_of_row[:120])
    assert "change" not in compare_counts(Tally.from_clustering(first_wave), both_waves)
    assert "change" in compare_counts(both_waves, both_waves)


# Checked counts


def test_the_audit_takes_a_models_label_for_less_than_certain(half_read):
    labels, proba = half_read.model_labels, compute_audit_proba(half_read)
    is_read, own_proba = labels.is_read, half_read.unaided.proba
    expected = calibrate_labels(
        labels.values[is_read].ravel(),
        own_proba[is_read].ravel(),
        half_read.model.teaching.calibration,
    )
    assert proba[is_read].ravel() == pytest.approx(expected, abs=1e-6)
    assert np.array_equal(proba[~is_read], half_read.assignment.proba[~is_read])
    # Here a yes is so doubtful that the result had to raise it to its threshold.
    doubtful = replace(half_read.model.teaching, calibration=np.array([-3.0, 1, 0, 0]))
    proba = compute_audit_proba(
        replace(half_read, model=replace(half_read.model, teaching=doubtful))
    )
    assert proba[labels.values == YES].max() < 0.2


def test_a_check_measures_three_readers_on_the_same_rows_and_names_a_loser(
    half_read, run, features, table
):
    estimates, notes = estimate_from_table(make_sample(table), half_read, features.documents)
    tally = Tally.from_clustering(half_read, True, estimates)
    billing = tabulate_readers(tally).iloc[BILLING]
    assert billing["rows that the model read"] == "120 (120 in the sample)"
    assert (billing["language model: right"], billing["language model: missed"]) == ("50%", "0%")
    is_true = (table["label"][:120] == "Billing").to_numpy()
    for name, found in (
        ("SD2C alone", run.assignment.mentions),
        ("keywords", run.assignment.has_seed),
    ):
        missed = 1 - found[run.document_of_row[:120], BILLING][is_true].mean()
        assert billing[f"{name}, same rows: missed"] == f"{missed:.0%}"
    assert set(billing.index) <= set(tabulate_estimates(tally))
    assert [note for note in notes if note.startswith(f"{MODEL} does worse than SD2C alone")]

    estimates, notes = estimate_from_table(make_sample(table), run, features.documents)
    assert tabulate_readers(Tally.from_clustering(run, True, estimates)).empty and not notes
