"""Test the reading of Word and PDF files."""

import docx
import pypdfium2
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from file_builders import save_to_bytes
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st
from tickets import FILLER, THEMES

from sd2c_core.reading import pdf_lines
from sd2c_core.reading.files import read_content

WORDS = [*FILLER, *" ".join(THEMES.values()).split(), "café", "a", "not"]
sentences = st.lists(st.sampled_from(WORDS), min_size=2, max_size=25).map(
    lambda words: " ".join(words).capitalize() + "."
)
paragraphs = st.lists(st.lists(sentences, min_size=1, max_size=3).map(" ".join), min_size=2)


def read_texts(content, name):
    return list(read_content(content, name).table["text"])


def make_pdf(texts, size=11, gap=4):
    writer = FPDF()
    writer.set_font("Helvetica", size=size)
    writer.add_page()
    for index, text in enumerate(texts, 1):
        writer.multi_cell(0, size / 2, text, align="L")
        if index % 4 == 0:
            writer.add_page()
        else:
            writer.ln(gap)
    return bytes(writer.output())


@given(paragraphs, st.sampled_from([9, 11, 14]), st.sampled_from([3, 6]))
def test_a_pdf_comes_back_paragraph_by_paragraph(texts, size, gap):
    assert read_texts(make_pdf(texts, size, gap), "f.pdf") == texts


@given(paragraphs)
def test_a_word_file_comes_back_paragraph_by_paragraph(texts):
    document = docx.Document()
    for index, text in enumerate(texts):
        paragraph = document.add_table(1, 1).cell(0, 0) if index % 3 == 1 else document
        paragraph.add_paragraph(text[:5]).add_run(text[5:]).bold = True
    assert read_texts(save_to_bytes(document), "f.docx") == texts


def test_a_word_hyphenated_at_the_end_of_a_line_is_one():
    content = make_pdf(["We waited for the deli-\nvery all day."])
    assert read_texts(content, "f.pdf") == ["We waited for the delivery all day."]


def test_pdfs_are_read_one_at_a_time(monkeypatch):
    open_pdf, was_locked = pypdfium2.PdfDocument, []

    def open_and_record_lock(content):
        was_locked.append(pdf_lines._pdfium_lock.locked())
        return open_pdf(content)

    monkeypatch.setattr(pypdfium2, "PdfDocument", open_and_record_lock)
    read_texts(make_pdf(["Hello there."]), "f.pdf")
    assert was_locked == [True]


def test_changes_fields_and_tables_are_read_as_shown_and_once():
    def make_run(text):
        return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'

    document = docx.Document()
    for xml in (
        f"{make_run('It was ')}<w:ins>{make_run('not ')}</w:ins>"
        f"<w:del><w:r><w:delText>very </w:delText></w:r></w:del>{make_run('good')}",
        f"{make_run('Answer: ')}<w:sdt><w:sdtContent>{make_run('too slow')}</w:sdtContent></w:sdt>",
        "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
        f"<w:sdtContent>{make_run('Click here')}</w:sdtContent></w:sdt>",
    ):
        document.element.body[-1].addprevious(parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Merged"
    table.cell(1, 0).add_table(1, 1).cell(0, 0).text = "Nested"
    expected = ["It was not good", "Answer: too slow", "Merged", "Nested"]
    assert read_texts(save_to_bytes(document), "f.docx") == expected
