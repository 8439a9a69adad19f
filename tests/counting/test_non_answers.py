"""A non-answer that holds a seed is coded, and the others are in the base or named as left out."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pptx import Presentation
from tickets import BILLING, SEEDS, SEEDS_FILE, prepared, study_of, tickets, trained

from sd2c_core import SD2C, SD2CError, pipeline
from sd2c_core.base.settings import Settings
from sd2c_core.counting import RowFilter, Survey, Tally
from sd2c_core.findings import Deck, ReportEvidence
from sd2c_core.reporting import render_html_report, render_powerpoint
from sd2c_core.seeds import Seeds, add_seed_symbols
from sd2c_core.text import NO_WORDS, NON_ANSWER, read_documents
from sd2c_core.workspace import ReportActions, RunView

UNSURE = {"Unsure": ["don't know", "no idea", "nothing"]}


def read_codes(texts, words, name="No answer", **settings):
    seeds = Seeds.from_dict({name: words})
    settings = add_seed_symbols(seeds, Settings().apply_changes(settings))
    documents = read_documents(pa.array(texts, pa.large_string()), settings.text)
    return documents.document_of_row.clip(max=0).tolist()


@pytest.mark.parametrize(
    ("words", "read", "set_apart"),
    [
        (["don't know"], ["Don’t know.", "DONT KNOW", "dont know .\nnone"], ["none", "?"]),
        (["know"], ["don't know"], ["no comment"]),
        (["n/a"], ["N/A", "n.a."], ["NA"]),
        (["comment*", "-no comments"], [], ["no comment", "no comments", "none .\nn/a"]),
        (["=comment"], ["No comment"], ["no comments"]),
    ],
)
def test_only_the_non_answers_that_a_seed_matches_are_read(words, read, set_apart):
    codes = read_codes([*read, *set_apart, "", " .\n"], words, language="en")
    assert codes == [0] * len(read) + [NON_ANSWER] * len(set_apart) + [NO_WORDS] * 2


def test_a_theme_takes_no_non_answer_that_happens_to_hold_its_seed():
    texts = ["Did not answer", "no comment"]
    assert read_codes(texts, ["phone", "answer", "comment"], "Contact") == [NON_ANSWER] * 2


def test_a_seed_finds_a_non_answer_in_another_language_or_spelling():
    listed = {"non_answers": "dk, keine Angaben", "language": "de"}
    codes = read_codes(["d/k", "Keine Angaben", "dk"], ["d/k", "Angabe"], **listed)
    assert codes == [0, 0, NON_ANSWER]


def test_seeds_of_stop_words_code_their_texts_in_a_fitted_and_a_saved_model(table, tmp_path):
    texts = ["Don't know", "dont know", "no idea", "Nothing.", "it is", "none"]
    seeds = {**SEEDS, "Unsure": [*UNSURE["Unsure"], "it is"]}
    settings = {"steps": 20, "stop_words": "do, not, no, know, idea, nothing"}
    model = SD2C(seeds, settings=settings).fit([*texts, *table["text"]])
    assert list(model.labels_[:6]) == ["Unsure"] * 5 + [""]
    model.save(tmp_path / "model")
    assert list(SD2C.load(tmp_path / "model").mentions(texts)["Unsure"]) == [1] * 5 + [0]


def test_the_command_codes_seeded_non_answers_or_all_of_them(sd2c, table, tmp_path):
    texts = ["don't know", "none", "?", "", *table["text"]]
    pd.DataFrame({"id": range(len(texts)), "text": texts}).to_csv("survey.csv", index=False)
    (tmp_path / "seeds.txt").write_text(SEEDS_FILE + "Unsure: don't know\n")
    line = "fit survey.csv --seeds seeds.txt --output out.csv --mentions --set steps=20"
    assert "the base leaves out 2 non-answers" in sd2c(line).err
    assert "the base of 243 includes 2 non-answers" in sd2c(line, "--include-non-answers").err
    assert list(pd.read_csv("out.csv")["status"][:4]) == ["seeded", "empty", "empty", "empty"]
    assert "non-answer" not in sd2c(line, "--set", "sort_non_answers=true").err
    assert list(pd.read_csv("out.csv")["status"][:4] == "empty") == [False, False, False, True]


def test_a_seed_edit_reads_the_texts_again_only_if_it_touches_a_row(tmp_path, table, monkeypatch):
    study = study_of(tmp_path, pd.DataFrame({"text": [*table["text"], "No comment"]}))
    before = study.load_features()
    with monkeypatch.context() as patch:
        patch.delattr(pipeline, "prepare")
        study.add_word(BILLING, "price")
        assert study.load_features() is before
        study.add_word(BILLING, "no response")
        features = study.load_features()
    # A model takes these settings, and must find "no response" in later texts.
    assert features.documents.settings.seeded_non_answers == ("no response",)
    study.add_word(BILLING, "comment")
    assert len(study.load_features().documents) == len(before.documents) + 1
    report = study.preview_seed_matches(study.inputs).reports["Billing"][-1]
    assert 'also takes the non-answer "no comment". If that is wrong, add -no comment' in (
        report.warnings
    )


def test_a_sample_has_its_share_of_the_non_answers(table):
    features = prepared([*table["text"][:200], *["n/a"] * 40], sample_size=100)
    assert (features.sample_document_of_row == NON_ANSWER).sum() == 20


@pytest.fixture(scope="module")
def survey_study(tmp_path_factory):
    """Return a trained study in which one region, and some people, gave only non-answers."""
    rng = np.random.default_rng(0)
    texts = [*tickets(40)["text"], *["n/a", "?", "", "don't know"] * 10]
    table = pd.DataFrame({"text": texts, "weight": rng.uniform(0.5, 2, len(texts)).round(2)})
    table["region"] = [*rng.choice(["North", "South"], 196), "Isles", "Isles", "Moon", "North"]
    table["person"] = [*rng.integers(0, 90, 190), *range(100, 110)]
    table["wave"] = rng.choice(["W1", "W2"], len(texts))
    table["gappy"] = table["weight"].where(table["text"] != "n/a")
    study = study_of(
        tmp_path_factory.mktemp("workspace"), table, {**SEEDS, "Unsure": ["don't know"]}
    )
    trained(study)
    return study


def open_view(study, survey, row_filter=None):
    ReportActions(study).set_survey(**vars(survey))
    return RunView.from_study(study, study.history.newest_id, row_filter)


def gather_evidence(view):
    return ReportEvidence(view.run, view.tally, view.features, view.table)


@pytest.mark.parametrize("includes", [False, True])
@pytest.mark.parametrize("by_mentions", [False, True])
@pytest.mark.parametrize(("weight", "respondent"), [("", ""), ("weight", ""), ("weight", "person")])
def test_shares_equal_those_of_the_table(survey_study, includes, by_mentions, weight, respondent):
    survey_study.set_counts_mentions(by_mentions)
    regions = ("North", "Isles", "Moon")
    view = open_view(
        survey_study, Survey(weight, respondent, includes), RowFilter({"region": regions})
    )
    run, tally = view.run, view.tally
    members = (
        run.assignment.mentions if by_mentions else run.assignment.cluster[:, None] == range(4)
    )
    rows = view.table.assign(
        billing=run.expand_to_rows(members[:, BILLING], False),
        seeded=run.expand_to_rows(members.any(axis=1), False),
        answered=~view.table["text"].isin(["n/a", "?", ""]),
        w=view.table["weight"] if weight else 1.0,
        unit=view.table["person"] if respondent else view.table.index,
    )
    rows = rows[rows["region"].isin(regions) & (rows["text"] != "")]
    n_non_answers = (~rows["answered"]).sum()
    rows = rows[rows["answered"] | includes]

    def compute_share(rows, column):
        units = rows.groupby("unit").agg(mark=(column, "any"), w=("w", "mean"))
        return pytest.approx(np.average(units["mark"], weights=units["w"]))

    assert (tally.sizes[BILLING], tally.total) == (rows["billing"].sum(), rows["answered"].sum())
    assert tally.shares[BILLING] == compute_share(rows, "billing")
    assert 1 - tally.non_answer_share == compute_share(rows, "answered")
    assert 1 - tally.non_answer_share - tally.other_share == compute_share(rows, "seeded")
    if by_mentions:
        assert tally.shares[-1] == pytest.approx(tally.other_share)
    verb = "includes" if includes else "leaves out"
    assert f"{verb} {n_non_answers} non-answers" in tally.description

    evidence = gather_evidence(view)
    crosstab = evidence.build_crosstab("region")
    assert set(crosstab.groups) == ({"North", "Isles"} if includes else {"North"})
    for group, share in zip(crosstab.groups, crosstab.cells.shares[:, BILLING], strict=True):
        assert share == compute_share(rows[rows["region"] == group], "billing")
    waves = replace(evidence, added_wave_column="wave").build_timeline("wave")
    for wave, share in zip(waves.steps, waves.step_cells.shares[:, BILLING], strict=True):
        assert share == compute_share(rows[rows["wave"] == wave], "billing")


@pytest.mark.parametrize(
    ("includes", "note"),
    [(False, "the base leaves out 20 non-answers"), (True, "the base of 190 includes 20 non-")],
)
def test_every_file_names_the_base_and_the_status_stays(survey_study, includes, note):
    view = open_view(survey_study, Survey(includes_non_answers=includes))
    sheets = pd.read_excel(io.BytesIO(view.export_table(".xlsx")), sheet_name=None)
    assert note in sheets["Summary"]["counted"][0]
    assert (sheets["Documents"]["status"] == "empty").sum() == 30
    deck = Deck(replace(gather_evidence(view), run_name="A long name " * 30))
    assert note in render_html_report(deck)
    footer = "shares are of 190 in all, with 20 non-" if includes else "shares leave out 20 non-"
    for slide in Presentation(io.BytesIO(render_powerpoint(deck))).slides:
        assert any(footer in shape.text for shape in slide.shapes if shape.has_text_frame)


def test_non_answers_need_weights_only_in_the_base(survey_study):
    view = open_view(survey_study, Survey(weight="gappy"))
    assert np.isfinite(view.tally.shares).all()
    with pytest.raises(SD2CError, match="weight in 10 rows"):
        ReportActions(survey_study).set_survey(includes_non_answers=True)


def test_checked_counts_do_not_depend_on_the_base(survey_study):
    view = open_view(survey_study, Survey(includes_non_answers=True))
    estimates = {BILLING: object()}
    tally = Tally.from_clustering(view.run, by_mentions=True, estimates=estimates)
    wider = tally.apply_survey(Survey(includes_non_answers=True), view.table)
    assert [replace(count, share=0) for count in wider.counts] == [
        replace(count, share=0) for count in tally.counts
    ]


def test_a_run_from_before_keeps_its_answers_and_is_called_out_of_date(survey_study):
    run = survey_study.load_run(survey_study.history.newest_id)
    assert survey_study.list_changes_since(run) == []
    old = replace(run.settings, text=replace(run.settings.text, seeded_non_answers=()))
    assert survey_study.list_changes_since(replace(run, settings=old)) == [
        "A non-answer that holds a seed is now sorted"
    ]
    texts = pa.array(["don't know"], pa.large_string())
    assert read_documents(texts, old.text).document_of_row.tolist() == [NON_ANSWER]
