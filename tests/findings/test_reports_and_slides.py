import io
import os
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation
from tickets import BILLING, LOGIN, SEEDS, mixed_tickets, move, sizes, study_of, tickets, trained

from sd2c_core import SD2CError
from sd2c_core.base.progress import ignore_progress
from sd2c_core.counting.row_filter import RowFilter
from sd2c_core.findings.deck import Deck
from sd2c_core.reading import ImportedLabels
from sd2c_core.workspace.actions.labels import LabelActions
from sd2c_core.workspace.actions.projects import export_project, import_project
from sd2c_core.workspace.actions.report import ReportActions
from sd2c_core.workspace.jobs import tasks
from sd2c_core.workspace.jobs.queue import JobQueue
from sd2c_core.workspace.jobs.study_jobs import Jobs
from sd2c_core.workspace.study import list_studies
from sd2c_core.workspace.views.annotation_view import AnnotationView
from sd2c_core.workspace.views.run_view import RunView
from sd2c_core.workspace.workspace import Workspace

pytestmark = pytest.mark.slow

needs_a_download = pytest.mark.skipif(os.environ.get("HF_HUB_OFFLINE") == "1", reason="a download")


def view_newest_run(study, row_filter=None):
    return RunView.from_study(study, study.history.newest_id, row_filter)


@pytest.fixture
def study(tmp_path):
    study = study_of(tmp_path, mixed_tickets())
    trained(study)
    return study


@pytest.fixture
def jobs(study, tmp_path, monkeypatch):
    """Return the study's jobs, each of which runs at once, in this process."""
    monkeypatch.setattr(
        JobQueue,
        "ensure_worker",
        lambda queue, job: tasks.perform_task(job, queue, ignore_progress),
    )
    monkeypatch.setattr(tasks, "is_umap_compiled", lambda: False)
    monkeypatch.setattr(tasks, "_draw_run_map", lambda *args: {})
    monkeypatch.setattr("sd2c_core.workspace.jobs.queue.JobStatus.is_active", False)
    return Jobs(JobQueue(Workspace.open(tmp_path)), study)


def read_slide_text(content):
    shapes = [shape for slide in Presentation(io.BytesIO(content)).slides for shape in slide.shapes]
    return "\n".join(shape.text_frame.text for shape in shapes if shape.has_text_frame)


def test_quotes_are_pinned_swapped_and_dropped_and_a_file_can_hold_only_the_pinned(study):
    def pick_quotes():
        return view_newest_run(study).evidence.quote_picker.pick_for_clusters({0: None})[0]

    first, ids = pick_quotes(), view_newest_run(study).run.document_ids
    for index, choice in enumerate(("swapped", "pinned")):
        ReportActions(study).choose_quote(BILLING, int(ids[first[index].document]), choice)
        assert all(untouched in pick_quotes() for untouched in first[index + 1 :])
    pinned, other = pick_quotes()
    assert pinned.text == first[1].text and other not in first
    for content in (
        view_newest_run(study).export_report("pinned"),
        read_slide_text(view_newest_run(study).export_slides("pinned")),
    ):
        assert {
            text for text in study.collection.table["text"] if text[9:] and text in content
        } == {pinned.text}
    assert pinned.text not in view_newest_run(study).export_report("none")


def test_what_about_gives_the_words_count_beside_the_clusters(study):
    evidence = view_newest_run(study).evidence
    answer = Deck(evidence).build_search_slide("What about invoice?")
    assert answer.title.startswith("“invoice” is in") and answer.panels[0].content.items
    assert f"“Billing” has {evidence.tally.sizes[0]}" in answer.detail


def test_no_quote_names_a_small_group(tmp_path, table):
    study = study_of(tmp_path, table.assign(ward=["Small"] * 4 + ["Large"] * 236))
    trained(study)
    ReportActions(study).update_options(columns=("ward",))
    view = view_newest_run(study)
    for row in (0, 4):
        ReportActions(study).choose_quote(
            BILLING, int(view.run.document_ids[view.run.document_of_row[row]]), "pinned"
        )
    sources = {
        quote.text: quote.source
        for quote in view_newest_run(study).evidence.quote_picker.pick_for_clusters({0: None})[0]
    }
    assert [sources[table["text"][row]] for row in (0, 4)] == ["", "ward: Large"]
    narrow = Deck(view_newest_run(study, RowFilter({"ward": ("Small",)})).evidence)
    assert not any(narrow.quotes_by_position.values())


def test_the_report_and_the_slides_follow_the_users_options_and_keep_warnings_to_the_end(study):
    study.add_word(BILLING, "xyzzy")
    trained(study)
    ReportActions(study).update_options(title="For the board")
    ReportActions(study).set_comment("largest", "As last year.")
    ReportActions(study).update_options(places={"checked": "out"})
    view = view_newest_run(study)
    findings = {finding.key: finding for finding in Deck(view.evidence).all_findings}
    largest, audit_finding = findings["largest"].title, findings["checked"]
    for content in (view.export_report(), read_slide_text(view.export_slides())):
        offsets = [
            content.index(part)
            for part in ("For the board", largest, "As last year.", "APPENDIX", "xyzzy")
        ]
        assert offsets == sorted(offsets)
        assert audit_finding.title not in content


def test_users_text_stays_text_in_the_slides_and_their_sheets(tmp_path, table):
    names = ["=1+1", "http://example.org/<b>&", "@x\x07"]
    seeds = dict(zip(names, SEEDS.values(), strict=True))
    study = study_of(tmp_path, table.assign(ward="=" + table["label"]), seeds)
    trained(study)
    ReportActions(study).update_options(columns=("ward",))
    content = view_newest_run(study).export_slides()
    charts = [
        shape.chart
        for slide in Presentation(io.BytesIO(content)).slides
        for shape in slide.shapes
        if shape.has_chart
    ]
    labels = {label for chart in charts for label in chart.plots[0].categories}
    assert labels >= {*names[:2], "=Billing"}
    for chart in charts:
        sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
        assert [cell.value for cell in sheet["A"][1:]] == list(chart.plots[0].categories)
        assert [cell.value for cell in sheet["B"][1:]] == pytest.approx(
            chart.plots[0].series[0].values
        )
        assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)
    with zipfile.ZipFile(io.BytesIO(content)) as files:
        assert not any(
            b"External" in files.read(name) for name in files.namelist() if ".rels" in name
        )


def test_a_wave_is_assigned_by_the_same_model_with_the_same_choices(study, jobs, tmp_path):
    study.collection.choose_rows("ward", ["A", "B"])
    move(study, range(5), LOGIN)
    first = trained(study)
    later = (
        tickets(20, ("Billing", "Food"), seed=9)
        .assign(WARD=["a", "Tiny"] * 20)
        .drop(columns="region")
    )
    later.loc[0, "text"], later.loc[2, "text"] = "n/a", study.collection.table["text"][0]
    labelled_id = int(first.document_ids[first.document_of_row[0]])
    LabelActions(study).add_training_labels({study.seeds["Delivery"]: {labelled_id: True}})
    assert jobs.add_wave(later, "April") == [
        'The new wave has no "region", so its rows are blank there.'
    ]

    view, n_earlier_rows = view_newest_run(study), len(first.document_of_row)
    assert not study.list_changes_since(view.run)
    assert list(view.run.row_clusters[:n_earlier_rows]) == list(
        study.load_run(first.id).row_clusters
    )
    added = pd.read_csv(io.BytesIO(view.export_table(".csv")))[n_earlier_rows:]
    assert list(added["status"][:2]) == ["empty", "skipped"] and set(added["wave"]) == {"April"}
    assert set(added["cluster"][4::2]) == {"Billing"}
    assert view.run.assignment.mentions[view.run.document_of_row[n_earlier_rows + 2], 1]
    assert view.evidence.timelines[0].steps == ["Tickets", "April"]
    assert len(RunView.from_study(study, first.id).table) == n_earlier_rows
    assert list(view.count_other_run(first).sizes) == list(sizes(first))

    (copy,) = list_studies(
        import_project(Workspace.open(tmp_path), export_project(study.collection), "p.zip")
    )
    assert view_newest_run(copy).table.equals(view.table)
    jobs.remove_last_wave()
    assert study.list_changes_since(view.run) == ["Other waves"]
    without_wave = view_newest_run(study)
    assert not study.list_changes_since(without_wave.run)
    assert list(without_wave.run.row_clusters) == list(study.load_run(first.id).row_clusters)


def test_a_wave_is_counted_once_however_often_a_file_holds_it(study):
    collection = study.collection
    first, april, may = collection.table, tickets(5, seed=8), tickets(5, seed=9)
    april, may = (wave.assign(ward="A", region="North") for wave in (april, may))
    collection.add_wave(april, "April")
    for table, name in ((april[::-1], "April"), (first, "Tickets")):
        with pytest.raises(SD2CError, match=f'no rows but those of "{name}"'):
            collection.add_wave(table, "Again")
    notes = collection.add_wave(pd.concat([first, april, may, april[:1]]), "All so far")
    assert len(notes) == 2 and 'repeats all of "April"' in notes[1]
    added = collection.table.query("wave == 'All so far'")
    assert list(added["text"]) == [*may["text"], april["text"][0]]
    assert "they now count twice" in collection.add_wave(first[:30], "A part")[0]


def test_a_sample_of_the_first_wave_does_not_audit_a_later_one(study, jobs):
    run = view_newest_run(study).run
    audit_labels = dict(zip(run.seeds.clusters, run.assignment.mentions[:60].T, strict=True))
    imported = ImportedLabels(run.document_ids[:60], np.full(60, ""), audit_labels, notes=[])
    LabelActions(study).import_external_sample(run, imported, "ask")
    assert view_newest_run(study).estimates
    jobs.add_wave(tickets(20, seed=9), "April")
    assert not view_newest_run(study).estimates
    audit_sampler = AnnotationView(view_newest_run(study)).audit_sampler
    assert not len(audit_sampler.list_labelled_rows(0)[0])


def test_a_wave_without_the_text_column_is_refused(study, jobs):
    with pytest.raises(SD2CError, match='lacks "text"'):
        jobs.add_wave(pd.DataFrame({"comment": ["a"]}), "April")
    assert not study.collection.view.waves


@needs_a_download
def test_tone_is_of_each_mentions_passage_and_can_be_corrected(study, jobs):
    both = "The refund was wonderful and quick, but the parcel was a terrible, broken mess."
    jobs.add_wave(pd.DataFrame({"text": [both]}), "April")
    jobs.submit_tone(run := view_newest_run(study).run)

    def export_tones():
        content = io.BytesIO(view_newest_run(study).export_table(".csv"))
        return list(pd.read_csv(content, keep_default_na=False).iloc[-1, -3:])

    assert export_tones() == ["positive", "negative", ""]
    ReportActions(study).correct_tone(
        BILLING, int(run.document_ids[run.document_of_row[-1]]), "unclear"
    )
    assert export_tones() == ["unclear", "negative", ""]
    totals = view_newest_run(study).evidence.tone_table
    assert list(totals[["positive", "negative", "unclear"]].sum(axis=1)) == list(
        sizes(run, True)[:3]
    )


@needs_a_download
def test_fit_and_label_give_the_same_tones(sd2c):
    assert (
        sd2c("fit tickets.csv --seeds seeds.txt --output a.csv --model m --tone --mentions").code
        == 0
    )
    assert sd2c("label tickets.csv --model m --output b.csv --tone --mentions").code == 0
    fitted = pd.read_csv("a.csv")
    assert fitted.equals(pd.read_csv("b.csv"))
    assert list(fitted["tone: Login"].notna()) == list(fitted["mentions: Login"] == 1)


def test_another_language_gets_no_tone_and_is_told_so(sd2c):
    outcome = sd2c("fit tickets.csv --seeds seeds.txt --output a.csv --tone --language de")
    assert "knows only English" in outcome.err and pd.read_csv("a.csv")["tone: Login"].isna().all()


def test_the_command_prints_the_tables_or_puts_them_in_its_files(sd2c, table):
    table.assign(w=2, stars=1 + 4 * (table["label"] != "Login")).to_csv("tickets.csv", index=False)
    command = "fit tickets.csv --seeds seeds.txt --by Region --by date"
    command += " --weight-column w --rating-column stars"
    printed = sd2c(f"{command} --output a.csv").out
    assert all(
        part in printed
        for part in ("Who says what", "What is changing", "not a cause", "weighted by w")
    )
    assert not sd2c(f"{command} --output a.xlsx --slides a.pptx").out
    assert {"Who says what", "What is changing", "Rating"} < set(pd.read_excel("a.xlsx", None))
    assert "“Login” goes with a rating" in read_slide_text(Path("a.pptx").read_bytes())
    for mistake in ("--by nowhere", "--slides a.pdf", "--rating-skip 9", "--weight-column label"):
        assert sd2c(f"fit tickets.csv --seeds seeds.txt --output c.csv {mistake}").code == 2
    assert not Path("c.csv").exists()


def test_every_file_of_a_run_that_was_trained_too_briefly_says_so(study):
    def export_all():
        view = view_newest_run(study)
        summary = pd.read_excel(io.BytesIO(view.export_table(".xlsx")), "Summary")
        return (
            view.warning,
            view.export_report(),
            read_slide_text(view.export_slides()),
            summary.to_csv(),
        )

    assert not any("unreliable" in content for content in export_all())
    study.update_settings(method="rep-c", encoder="lsa", hidden="16", pretrain_epochs=1, epochs=1)
    trained(study)
    assert all("unreliable: rep-c was trained too briefly" in content for content in export_all())
    assert "unreliable" in Deck(view_newest_run(study).evidence).slides[1].detail
