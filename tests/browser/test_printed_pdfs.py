"""Test the reading of PDFs that Chromium prints."""

import pytest
from pdf_samples import HEADER, LAYOUTS, list_paragraphs, print_with_chromium, write_answers

from sd2c_core.reading.files import read_content

ANSWERS = write_answers(45)


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "no gap or indent"])
def test_a_printed_page_comes_back_paragraph_by_paragraph(browser, name):
    content = print_with_chromium(browser.contexts[0].new_page(), ANSWERS, LAYOUTS[name])
    result = read_content(content, "f.pdf")
    assert list(result.table["text"]) == list_paragraphs(ANSWERS, LAYOUTS[name])
    assert f'"{HEADER}"' in result.notes[-1]


def print_html(browser, markup):
    """Print a page with the date, title and address that the browser adds by default."""
    page = browser.contexts[0].new_page()
    page.set_content(markup)
    margin = dict.fromkeys(["top", "right", "bottom", "left"], "1.5cm")
    content = page.pdf(display_header_footer=True, margin=margin)
    return list(read_content(content, "f.pdf").table["text"])


def mark_up(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def test_a_single_page_loses_the_browsers_own_lines(browser):
    assert print_html(browser, mark_up(ANSWERS[:6])) == ANSWERS[:6]


def test_a_watermark_is_left_out(browser):
    style = "position: fixed; top: 40%; left: 30%; font-size: 80pt; rotate: -45deg"
    assert print_html(browser, f'<div style="{style}">DRAFT</div>{mark_up(ANSWERS)}') == ANSWERS


def test_columns_may_start_and_end_within_a_page(browser):
    columns = f'<div style="columns: 2">{mark_up(ANSWERS[2:9])}</div>'
    assert (
        print_html(browser, mark_up(ANSWERS[:2]) + columns + mark_up(ANSWERS[9:12])) == ANSWERS[:12]
    )


def test_a_row_of_a_table_is_one_document(browser):
    rows = [(f"R{index}", answer, "4") for index, answer in enumerate(ANSWERS[:10])]
    cells = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    assert print_html(browser, f"<table cellpadding=4>{cells}</table>") == [*map(" ".join, rows)]


def test_text_may_run_from_right_to_left(browser):
    texts = [" ".join(["החדר היה נקי מאוד"] * count) + "." for count in (12, 1, 7, 20, 3)]
    assert print_html(browser, f'<div dir="rtl">{mark_up(texts)}</div>') == texts
