"""Print real answers as PDFs, and count the paragraphs that SD2C and two libraries get back.

A paragraph is *found* if a reader returns one with the same letters and digits. So a library loses
nothing by leaving bullets, hyphens, headers and page numbers in. It needs LibreOffice and Chromium.
"""

import io
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import harness
import pandas as pd
from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTTextContainer
from pdftext.extraction import dictionary_output
from playwright.sync_api import sync_playwright

from sd2c_core.reading.files import read_content

sys.path.append(str(harness.CHECKOUT / "tests"))
import pdf_samples  # noqa: E402
from browser_driver import launch_browser  # noqa: E402

N_TEXTS = 60
MAX_CHARACTERS = 1200


def read_with_sd2c(content: bytes) -> list[str]:
    return list(read_content(content, "sample.pdf").table["text"])


def read_with_pdfminer(content: bytes) -> list[str]:
    pages = extract_pages(io.BytesIO(content), laparams=LAParams())
    return [box.get_text() for page in pages for box in page if isinstance(box, LTTextContainer)]


def read_with_pdftext(content: bytes) -> list[str]:
    return [
        "".join(span["text"] for line in block["lines"] for span in line["spans"])
        for page in dictionary_output(content)
        for block in page["blocks"]
    ]


READERS = {"SD2C": read_with_sd2c, "pdfminer.six": read_with_pdfminer, "pdftext": read_with_pdftext}


def print_samples(data: Path, name: str) -> Iterator[tuple[str, bytes, list[str]]]:
    """Yield the layout's name, the PDF and the true paragraphs, for each layout and program."""
    texts = pd.read_parquet(data / f"{name}.parquet")["text"].str.split().str.join(" ")
    texts = texts[texts.str.len().between(1, MAX_CHARACTERS)]
    documents = [
        (list(texts.sample(N_TEXTS, random_state=index)), layout)
        for index, layout in enumerate(pdf_samples.LAYOUTS.values())
    ]
    with tempfile.TemporaryDirectory() as folder:
        by_libreoffice = pdf_samples.print_with_libreoffice(Path(folder), documents)
    with sync_playwright() as playwright:
        page = launch_browser(playwright).new_page()
        by_chromium = [pdf_samples.print_with_chromium(page, *document) for document in documents]
    for contents in (by_libreoffice, by_chromium):
        for layout, content, document in zip(pdf_samples.LAYOUTS, contents, documents, strict=True):
            yield layout, content, pdf_samples.list_paragraphs(*document)


def count_found(paragraphs: list[str], truth: list[str]) -> int:
    read, true = (Counter(re.sub(r"[\W_]", "", t) for t in texts) for texts in (paragraphs, truth))
    return (read & true).total()


def measure_collection(data: Path, name: str) -> dict[str, Any]:
    """Return each reader's counts for each PDF of one collection."""
    rows = []
    for layout, content, truth in print_samples(data, name):
        for reader, read in READERS.items():
            start = time.process_time()
            paragraphs = read(content)
            seconds = time.process_time() - start
            counts = {"true": len(truth), "read": len(paragraphs), "CPU seconds": seconds}
            found = count_found(paragraphs, truth)
            rows.append({"set": name, "layout": layout, "reader": reader, "found": found, **counts})
    return {"rows": rows}


def main() -> None:
    """Print the shares found in each layout and in each collection, and then the totals."""
    arguments = harness.make_parser(__doc__, ["patients", "airline", "reviews"]).parse_args()
    journal = harness.Journal(arguments, "pdf_paragraphs")
    measured = [
        journal.measure_once(partial(measure_collection, arguments.data, name), set=name)
        for name in arguments.sets
    ]
    table = pd.DataFrame([row for each in measured for row in each["rows"]])
    for key in ("layout", "set"):
        sums = table.groupby([key, "reader"], sort=False)[["found", "true"]].sum()
        harness.print_table(f"Found, by {key}", (100 * sums["found"] / sums["true"]).unstack())
    harness.print_table("Totals", table.groupby("reader").sum(numeric_only=True))


if __name__ == "__main__":
    main()
