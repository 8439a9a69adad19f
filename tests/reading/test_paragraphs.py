"""Test the splitting of plain text into paragraphs."""

import textwrap

import docx
import pytest
from file_builders import save_to_bytes
from pdf_samples import write_answers

from sd2c_core.reading.corpus import Corpus, CorpusView
from sd2c_core.reading.files import read_content, read_path
from sd2c_core.reading.paragraphs import split_paragraphs

ANSWERS = write_answers(10)
LONG = max(ANSWERS, key=len)
SHORT = ["Too slow", "Good", "The staff were kind.", "7", "Good"]
INFORMAL = [
    "the room was clean and the staff were kind to us",
    "too noisy",
    "breakfast could have been better. coffee was cold",
    "nothing to add really it was all as we expected",
    "ok",
    "parking",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_files_of_a_folder_split_into_their_paragraphs(tmp_path, line_end):
    titled, wrapped = "Interview 4\n\n" + "\n".join(ANSWERS) + "\n", textwrap.fill(LONG, 72)
    (tmp_path / "titled.txt").write_text(titled, newline=line_end)
    (tmp_path / "wrapped.txt").write_text(wrapped, newline=line_end)
    corpus = Corpus(read_path(tmp_path).table, CorpusView(("text",)))
    assert list(corpus.split_into_paragraphs().table["text"]) == ["Interview 4", *ANSWERS, wrapped]


@pytest.mark.parametrize("lines", [ANSWERS, SHORT, INFORMAL])
def test_answers_on_a_line_each_stay_apart_under_any_titles(lines):
    block = "\n".join(lines)
    assert split_paragraphs(block) == lines
    assert split_paragraphs(f"Ward A\n\n{block}") == ["Ward A", *lines]
    assert split_paragraphs(f"A\n\n{block}\n\nB\n\n{block}") == ["A", *lines, "B", *lines]


@pytest.mark.parametrize("width", [40, 60, 72, 80, 120])
def test_wrapped_lines_stay_together(width):
    paragraphs = [textwrap.fill(answer, width) for answer in ANSWERS]
    assert split_paragraphs("\n\n".join(paragraphs)) == paragraphs
    assert split_paragraphs(f"Title\n\n{textwrap.fill(LONG, width)}")[1:] == [
        textwrap.fill(LONG, width)
    ]
    indented = [textwrap.fill(text, width, initial_indent="   ") for text in (LONG, LONG, LONG)]
    assert split_paragraphs("\n".join(indented)) == [text.strip() for text in indented]


def test_a_line_may_have_grown_after_the_wrapping():
    text = textwrap.fill(LONG, 60).replace("\n", " as Zoë said to me on that day\n", 1)
    assert split_paragraphs(text) == [text]


@pytest.mark.parametrize("marker", ["-", "•", "{}."])
def test_each_item_of_a_list_is_a_paragraph(marker):
    items = [
        textwrap.fill(f"{marker.format(number)} {answer}", 72, subsequent_indent="   ")
        for number, answer in enumerate(ANSWERS, 1)
    ]
    assert split_paragraphs("\n".join(items)) == items
    assert split_paragraphs("\n\n".join([*ANSWERS, "\n".join(items)])) == [*ANSWERS, *items]


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["Dear Sir,", LONG, "Kind regards\nAnn Lee\nAcme Ltd"],
        ["Name: Ann\nWard: 4\nComment: Fine.", "Name: Bo\nWard: 2\nComment: Too cold."],
        [f"Why did you come?\n{LONG}", "And then?\nWe left."],
        [""],
    ],
)
def test_blank_lines_decide_where_they_separate_the_paragraphs(paragraphs):
    assert split_paragraphs("\n\n".join(paragraphs)) == paragraphs


def test_a_word_paragraph_keeps_its_line_breaks():
    document, paragraphs = docx.Document(), ["Question 1", "\n".join(SHORT)]
    for text in paragraphs:
        document.add_paragraph(text)
    assert list(read_content(save_to_bytes(document), "f.docx").table["text"]) == paragraphs
