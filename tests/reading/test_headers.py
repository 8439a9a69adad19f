"""Test titles, survey tools' headers, and the guess of the text column."""

import json

import pytest
from file_builders import make_csv, make_xlsx

from sd2c_core import SD2CError
from sd2c_core.base.notes import to_notes
from sd2c_core.reading.corpus import Corpus, CorpusView
from sd2c_core.reading.files import read_content
from sd2c_core.reading.headers import make_unique_names
from sd2c_core.reading.options import ReadOptions

COMMENTS = ["The lift was broken", "Lovely staff at the desk", "Too dear for what it is"] * 3
BODY = [[index, text, "North", 4] for index, text in enumerate(COMMENTS, 1)]
HEADER = ["Ref", "What you thought", "Area", "Stars"]
QUESTION = "Why did you say that?"
csv_and_xlsx = pytest.mark.parametrize("name", ["f.csv", "f.xlsx"])


def read_rows(rows, name, **options):
    content = make_csv(rows) if name == "f.csv" else make_xlsx(Sheet=rows)
    return read_content(content, name, ReadOptions(**options))


@csv_and_xlsx
@pytest.mark.parametrize(
    "titles",
    [
        [["Guest survey", "Spring 2025"]],
        [["Guest survey", "Spring 2025"], []],
        [["Guest survey", "Spring", "Draft"]],
        [[f"Line {word} of the preamble"] for word in "one two three four five six".split()],
    ],
)
def test_titles_are_passed_over(titles, name):
    result = read_rows([*titles, HEADER, *BODY], name)
    assert (list(result.table), len(result.table)) == (HEADER, len(COMMENTS))
    assert result.options_used.header_row == len(titles) + 1
    assert to_notes(result.notes)[0].kind == "plain"


@csv_and_xlsx
def test_a_title_over_one_column(name):
    table = read_rows(
        [["Guest survey of 2025"], ["Comment"], *([text] for text in COMMENTS)], name
    ).table
    assert list(table["Comment"]) == COMMENTS


@csv_and_xlsx
def test_the_header_row_can_be_chosen(name):
    rows = [HEADER, ["a", "b", "c", "d"], *BODY]
    assert list(read_rows(rows, name, header_row=2).table) == ["a", "b", "c", "d"]
    assert len(read_rows(rows, name, header_row=0).table) == len(rows)
    with pytest.raises(SD2CError, match="no row 99"):
        read_rows(rows, name, header_row=99)


@csv_and_xlsx
def test_qualtrics_gives_its_questions_and_keeps_its_codes(name):
    ids = ['"{""ImportId"":""QID1""}"' if name == "f.csv" else '{"ImportId":"QID1"}'] * 2
    rows = [
        ["ResponseId", "Q7"],
        ["Response ID", QUESTION],
        ids,
        *(["R_1", text] for text in COMMENTS),
    ]
    table = read_rows(rows, name).table
    assert list(table[QUESTION]) == COMMENTS
    assert Corpus.from_table(table, CorpusView(("Q7",))).view.text_columns == (QUESTION,)


@csv_and_xlsx
def test_surveymonkey_joins_a_question_to_its_items(name):
    top = [
        ["Respondent ID", "Rate these", "", QUESTION],
        ["", "Bed", "Bath", "Open-Ended Response"],
    ]
    table = read_rows(
        [*top, *([index, 1, 2, text] for index, text in enumerate(COMMENTS))], name
    ).table
    assert list(table) == ["Respondent ID", "Rate these: Bed", "Rate these: Bath", QUESTION]
    assert list(table[QUESTION]) == COMMENTS


def test_a_title_is_not_split_at_its_comma():
    rows = [["Team", "Your view"], *(["A", text] for text in COMMENTS)]
    table = read_rows([["Staff survey, March 2024"], [], *rows], "f.csv").table
    assert (list(table), len(table)) == (rows[0], len(COMMENTS))
    spaced = [[team, f" {text}"] for team, text in rows]
    assert list(read_rows([spaced[0], [], *spaced[1:]], "f.csv").table) == rows[0]


def test_thousands_of_equal_headers_each_get_a_name():
    assert make_unique_names(["x"] * 50_000)[-1] == "x (50000)"


def test_fields_within_an_object_are_columns():
    records = [
        {"key": index, "fields": {"title": text, "votes": 1}} for index, text in enumerate(COMMENTS)
    ]
    corpus = Corpus.from_table(read_content(json.dumps(records).encode(), "f.json").table)
    assert (corpus.view.text_columns, corpus.texts.to_pylist()) == (("fields.title",), COMMENTS)


def test_a_longer_reply_is_not_taken_for_the_review():
    rows = [[text, f"Thank you for telling us that {text}"] for text in COMMENTS]
    table = read_rows([["Review Text", "Developer Reply Text"], *rows], "f.csv").table
    assert Corpus.from_table(table).view.text_columns == ("Review Text",)


def test_a_close_guess_of_the_text_column_gets_a_note():
    table = read_rows([["Liked", "Disliked"], *([text, text] for text in COMMENTS)], "f.csv").table
    assert 'close guess: it could be "Disliked"' in Corpus.from_table(table).notes[0]


@csv_and_xlsx
@pytest.mark.parametrize("footer", ["Total", "GRAND TOTAL:", "```"])
def test_a_row_that_may_only_close_the_table_is_kept_and_named(name, footer):
    result = read_rows([HEADER, *BODY, [footer, "", "", 4]], name)
    assert len(result.table) == len(BODY) + 1
    (note,) = result.notes
    assert f'last row starts with "{footer}"' in note
    assert note.kind == "suspect row"
    assert not [note for note in read_rows([HEADER, *BODY], name).notes if "last row" in note]


@csv_and_xlsx
def test_a_row_of_units_is_kept_and_named(name):
    result = read_rows([HEADER, ["-", "", "", "(1 to 5)"], *BODY], name)
    assert len(result.table) == len(BODY) + 1
    (note,) = result.notes
    assert "as units do" in note
    assert note.kind == "suspect row"
    for first in ([0, COMMENTS[0], "North", "n/a"], ["", COMMENTS[0], "North", ""]):
        assert read_rows([HEADER, first, *BODY], name).notes == []


@csv_and_xlsx
@pytest.mark.parametrize(
    ("codes", "questions", "cell"),
    [
        (["StartDate", "Q1"], ["Start Date", "Tell us more"], "2024-01-01 10:00:00"),
        (["StartDate", "Q1"], ["Startdatum", "Ihre Meinung"], "2024-01-01 10:00:00"),
        (["Q1_NPS", "Q2"], ["How likely are you to come back?", "Tell us more"], 7),
        (["q1", "q2"], ["Which ward?", QUESTION], "North"),
    ],
)
def test_qualtrics_is_known_without_its_ids(name, codes, questions, cell):
    table = read_rows([codes, questions, *([cell, text] for text in COMMENTS)], name).table
    assert (list(table), list(table[questions[1]])) == (questions, COMMENTS)


@csv_and_xlsx
@pytest.mark.parametrize("own", [["Respondent ID", "Collector ID"], ["Start Date"]])
def test_surveymonkey_is_known_without_an_open_question(name, own):
    top = [[*own, "Booked by", ""], [*[""] * len(own), "Web", "Other (please specify)"]]
    table = read_rows([*top, *([*[1] * len(own), "Web", text] for text in COMMENTS)], name).table
    assert list(table) == [*own, "Booked by: Web", "Booked by: Other (please specify)"]
    assert list(table.iloc[:, -1]) == COMMENTS


@csv_and_xlsx
@pytest.mark.parametrize(
    ("header", "first", "cell"),
    [
        (["Q1", "Q2"], ["Prefer not to say", "Why do you ask?"], 7),
        (["Q1", "Q2"], ["Which? No idea", "Why ask? It was fine"], "North"),
        (["Q1", "Q2"], ["?", "Nothing to add"], 7),
        (["Respondent ID", "Comment"], ["", "I lost my number"], 7),
        (["Start Date", "What you thought"], ["", "Too slow"], "2024-01-01"),
        (["Web", "Tell us about your stay with us"], ["Web", "Fine"], "Web"),
        (["Name", "Comment"], ["Ann", "Fine"], "Bo"),
        (["2024", "Your view"], [3, "Fine"], 7),
    ],
)
def test_an_odd_first_answer_or_header_stays_what_it_is(name, header, first, cell):
    table = read_rows([header, first, *([cell, text] for text in COMMENTS)], name).table
    assert (list(table), len(table)) == (header, len(COMMENTS) + 1)


@csv_and_xlsx
@pytest.mark.parametrize(
    ("facts", "header"),
    [
        ([["Report", "Staff"], ["Date", "2024-01-01"], ["Responses", 9], []], ["Team", "Comment"]),
        ([["Staff survey"], ["Ward:", "All"], ["Run by:", "Ann"], []], ["Team", "Your view"]),
        ([["Title", "Staff"], ["Export date", "2024-01-01"]], ["Team", "Comment"]),
        ([["Report", "Staff"], ["Name", "Ann"], [], []], ["Name", "Comment"]),
    ],
)
def test_facts_above_a_table_are_passed_over(name, facts, header):
    result = read_rows([*facts, header, *(["A", text] for text in COMMENTS)], name)
    assert (list(result.table), len(result.table)) == (header, len(COMMENTS))
    assert result.options_used.header_row == len(facts) + 1


@csv_and_xlsx
def test_a_possible_header_below_a_blank_row_is_pointed_out(name):
    body = [["A", text] for text in COMMENTS]
    rows = [["Bericht", "Umfrage"], ["Ort", "Bonn"], [], ["Team", "Meinung"], *body]
    assert "choose it under Header, or with --header-row 4" in read_rows(rows, name).notes[0]
    assert len(read_rows(rows, name, header_row=4).table) == len(COMMENTS)
    with_gap = read_rows([["Team", "Meinung"], *body, [], ["A", "Gut"], *body], name)
    assert with_gap.notes == ["Passed over 1 blank row."]


@pytest.mark.parametrize("opening", ["I stayed for two nights in May", "How was it?", "Hello."])
@pytest.mark.parametrize(
    "speakers",
    [["Speaker 1:", "Speaker 2:"], ["Ann", "Bo"], ["00:01:10\tAnn", "00:02:15\tBo"], ["P1", "P2"]],
)
def test_a_transcript_has_no_header(speakers, opening):
    lines = [f"{speakers[row % 2]}\t{text}\n" for row, text in enumerate([opening, *COMMENTS])]
    result = read_content("".join(lines).encode(), "f.txt")
    assert Corpus.from_table(result.table).texts.to_pylist() == [opening, *COMMENTS]
    assert "looks like a document" in result.notes[0]
