"""Extract the text of a Word, PDF or HTML file, with a blank line between its paragraphs."""

import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import Any

from sd2c_core.base.errors import SD2CError, pluralise, quote_names
from sd2c_core.reading import limits
from sd2c_core.reading.pdf import extract_pdf_paragraphs
from sd2c_core.reading.spreadsheets import refuse_encrypted_file
from sd2c_core.text import MAX_NESTING, is_too_deep

TEXT_SUFFIXES = (".txt", ".md", ".html", ".htm")
DOCUMENT_SUFFIXES = (*TEXT_SUFFIXES, ".docx", ".pdf")
"""These files hold running text, and not a table."""

_HTML_BLOCKS = "p, div, br, li, tr, td, h1, h2, h3, h4, h5, h6, title"
_TEXT_OF_WORD_TAG = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
"""Word writes these characters as elements. All other text is in `w:t` elements."""
_IS_HIDDEN_IN_WORD = (
    "ancestor::w:del or ancestor::w:moveFrom"  # Tracked changes removed or moved it.
    " or ancestor::*[local-name()='Fallback']"  # It repeats a text box for older programs.
    " or ancestor::w:sdt/w:sdtPr/w:showingPlcHdr"  # It is the prompt of an empty form field.
    " or ../w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]"  # It is formatted as hidden.
)


def extract_binary_text(content: bytes, name: str) -> tuple[str, list[str]]:
    """Return the text of a PDF or Word file, and the lines at a PDF's edges that were left out.

    The extension of `name` says which kind of file it is.
    """
    if PurePosixPath(name).suffix.lower() == ".pdf":
        paragraphs, left_out = extract_pdf_paragraphs(content)
        return "\n\n".join(paragraphs), left_out
    return "\n\n".join(_extract_word_paragraphs(content, name)), []


def describe_left_out(lines: list[str]) -> list[str]:
    """Return a note, if lines were left out of PDFs, that counts them and quotes each kind."""
    if not lines:
        return []
    example_by_kind: dict[str, str] = {}
    for line in lines:
        example_by_kind.setdefault(re.sub(r"\d+", "0", line), line)
    examples = quote_names(example_by_kind.values(), limit=5)
    return [
        f"Left out {pluralise(len(lines), 'line')} of page numbers, headers and footers, "
        f"such as {examples}."
    ]


def strip_markup(text: str, name: str) -> str:
    """Return the visible text if `name` is that of an HTML file, and any other text unchanged."""
    if PurePosixPath(name).suffix.lower() not in (".html", ".htm"):
        return text
    from selectolax.lexbor import LexborHTMLParser

    if is_too_deep(text):
        raise SD2CError(
            f'"{name}" has more than {MAX_NESTING:,} levels of nesting, which is the limit.'
        )
    page = LexborHTMLParser(text)
    page.strip_tags(["script", "style"])
    for block in page.css(_HTML_BLOCKS):
        block.insert_after("\n\n")
    return page.text().strip()


def _extract_word_paragraphs(content: bytes, name: str) -> list[str]:
    """Return the paragraphs as Word shows them with every change accepted.

    The XML is searched directly, so that tables, form fields and text boxes are included.
    """
    import docx

    refuse_encrypted_file(content, name)
    limits.check_archive(zipfile.ZipFile(io.BytesIO(content)), name)
    is_text = " or ".join(f"self::w:{tag}" for tag in ("t", *_TEXT_OF_WORD_TAG))
    root = docx.Document(io.BytesIO(content)).element
    pieces_by_paragraph: dict[Any, list[str]] = {}
    for element in root.xpath(f".//w:r/*[{is_text}][not({_IS_HIDDEN_IN_WORD})]"):
        paragraph = next(element.iterancestors("{*}p"))
        tag = element.tag.split("}")[1]  # The tag is written as {namespace}name.
        piece = _TEXT_OF_WORD_TAG.get(tag, element.text or "")
        pieces_by_paragraph.setdefault(paragraph, []).append(piece)
    paragraphs = ("".join(pieces).strip() for pieces in pieces_by_paragraph.values())
    return [paragraph for paragraph in paragraphs if paragraph]
