"""Test the layout analysis of PDFs. Those that Chromium prints are in `tests/browser`."""

import io
import shutil

import pypdfium2
import pytest
from file_builders import make_zip
from fpdf import FPDF
from pdf_samples import HEADER, LAYOUTS, list_paragraphs, print_with_libreoffice, write_answers

from sd2c_core.reading.files import read_content

ANSWERS = write_answers(45)
EXACT_LAYOUTS = [name for name in LAYOUTS if name != "no gap or indent"]


def read_texts(content):
    return list(read_content(content, "f.pdf").table["text"])


def make_pdf(pages, header="", footer="", gap=4, align="C", size=8):
    """Write each list of texts from a new page. In the header and footer, {} is the page."""

    class Writer(FPDF):
        def header(self):
            if header:
                self.set_font(size=size)
                self.cell(0, 5, header.format(self.page_no()), align=align)
                self.ln(15)

        def footer(self):
            self.set_y(-12)
            self.set_font(size=size)
            self.cell(0, 5, footer.format(self.page_no()), align=align)

    writer = Writer()
    writer.core_fonts_encoding = "cp1252"
    writer.set_font("Helvetica", size=11)
    for texts in pages:
        writer.add_page()
        for text in texts:
            writer.multi_cell(0, 5.5, text, align="L")
            writer.ln(gap)
    return bytes(writer.output())


@pytest.fixture(scope="module")
def printed_by_libreoffice(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    documents = [(ANSWERS, LAYOUTS[name]) for name in EXACT_LAYOUTS]
    contents = print_with_libreoffice(tmp_path_factory.mktemp("printed"), documents)
    return dict(zip(EXACT_LAYOUTS, contents, strict=True))


@pytest.mark.parametrize("name", EXACT_LAYOUTS)
def test_what_libreoffice_prints_comes_back_paragraph_by_paragraph(printed_by_libreoffice, name):
    read, true = read_texts(printed_by_libreoffice[name]), list_paragraphs(ANSWERS, LAYOUTS[name])
    if LAYOUTS[name].is_hyphenated:  # PDFium can see a space where a soft hyphen was not needed.
        read, true = ([text.replace(" ", "") for text in texts] for texts in (read, true))
    assert read == true


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Page {} of 9", "Confidential | {}", "1{}"])
@pytest.mark.parametrize(("align", "size"), [("C", 8), ("R", 11), ("L", 11)])
def test_headers_and_page_numbers_are_left_out_and_named(footer, align, size):
    content = make_pdf([ANSWERS], HEADER, footer, align=align, size=size)
    n_pages = len(pypdfium2.PdfDocument(content))
    result = read_content(content, "f.pdf")
    assert list(result.table["text"]) == ANSWERS
    assert result.notes[-1] == (
        f"Left out {2 * n_pages} lines of page numbers, headers and footers, "
        f'such as "{HEADER}", "{footer.format(1)}".'
    )


def test_a_header_may_change_with_the_chapter():
    writer = FPDF()
    writer.set_font("Helvetica", size=11)
    for page, chapter in enumerate(["Rooms"] * 3 + ["Food"] + ["Staff"] * 3):
        writer.add_page()
        writer.cell(0, 5.5, f"{chapter} {page + 12}")
        writer.ln(15)
        writer.multi_cell(0, 5.5, ANSWERS[page + 5], align="L")
    assert read_texts(bytes(writer.output())) == ANSWERS[5:12]


def test_a_folder_has_one_note_on_all_its_pdfs():
    content = make_pdf([["Good."], ["Bad."]], footer="Page {}")
    result = read_content(make_zip({"a.pdf": content, "b.pdf": content}), "all.zip")
    assert list(result.table["text"]) == ["Good.\n\nBad."] * 2
    assert result.notes == [
        'Left out 4 lines of page numbers, headers and footers, such as "Page 1".'
    ]


@pytest.mark.parametrize("footer", ["1", "Page 1 of 1"])
def test_a_single_page_loses_its_number(footer):
    assert read_texts(make_pdf([ANSWERS[:5]], footer=footer)) == ANSWERS[:5]


@pytest.mark.parametrize("gap", [0, 4])
@pytest.mark.parametrize("footer", ["", "{}"])
@pytest.mark.parametrize(
    "pages",
    [
        [["No comment"] * 150],
        [[str(number) for number in range(1, 150)]],
        [["No comment", answer, "No comment"] for answer in ANSWERS[:3]],
        [[str(page), answer] for page, answer in enumerate(ANSWERS[:4], 1)],
        [["Yes"]] * 4,
        [["1"], ["2"], ["3"]],
        [["good", "too slow", "good", "nice staff", "good"] * 30],
    ],
)
def test_an_answer_that_repeats_or_is_a_number_is_kept(pages, footer, gap):
    content = make_pdf(pages, footer=footer, gap=gap)
    assert read_texts(content) == [text for texts in pages for text in texts]


@pytest.mark.parametrize("marker", ["•", "-", "*", "{}.", "({})"])
def test_each_item_of_a_list_without_gaps_or_full_stops_is_a_document(marker):
    texts = [answer.rstrip(".!?") for answer in ANSWERS]
    items = [f"{marker.format(number)} {text}" for number, text in enumerate(texts, 1)]
    assert read_texts(make_pdf([items], footer="{}", gap=0)) == (texts if marker == "•" else items)


def test_an_answer_that_happens_to_be_its_pages_number_is_kept():
    long_text = " ".join([max(ANSWERS, key=len).lower().replace(".", "")] * 12).capitalize()
    pages = [ANSWERS[:3], ["2", long_text]]
    assert read_texts(make_pdf(pages)) == [*pages[0], *pages[1]]


def test_the_same_answer_under_the_same_question_on_every_page_is_kept():
    writer = FPDF()
    for comment in ANSWERS[:4]:
        writer.add_page()
        for style, text in (("B", "Again?"), ("", "Yes"), ("", comment * 3)):
            writer.set_font("Helvetica", style, size=11)
            writer.multi_cell(0, 5.5, text, align="L")
            writer.ln(7)
    assert read_texts(bytes(writer.output())).count("Yes") == 4


def test_a_paragraph_runs_over_several_pages():
    text = " ".join(ANSWERS * 2)
    assert read_texts(make_pdf([[text]], HEADER, "{}")) == [text]


def test_a_compound_keeps_its_hyphen_at_the_end_of_a_line():
    second = "We queued for check-\nin, and for " + "an hour and " * 4 + "a half for the Wi-\nFi."
    texts = read_texts(make_pdf([["The check-in was slow.", second]]))
    assert texts[1:] == [second.replace("\n", "")]


def test_a_page_that_is_stored_sideways_is_read_as_it_is_shown():
    pages, content = pypdfium2.PdfDocument(make_pdf([ANSWERS], HEADER, "{}")), io.BytesIO()
    for page in pages:
        width, height = page.get_size()
        for text in page.get_objects():
            text.transform(pypdfium2.PdfMatrix(0, 1, -1, 0, height, 0))
        page.gen_content()
        page.set_mediabox(0, 0, height, width)
        page.set_rotation(90)
    pages.save(content)
    assert read_texts(content.getvalue()) == ANSWERS
