"""Print documents whose paragraphs are known, with LibreOffice and with Chromium.

The wording is model-written. `benchmarks/pdf_paragraphs.py` prints other texts in the same layouts.
"""

import html
import random
import re
import subprocess
from dataclasses import dataclass

SENTENCES = """The delivery arrived on Tuesday, although the confirmation had promised Monday.
Nobody at the reception could explain the additional charges on our invoice.
I would recommend the accommodation to anyone who is travelling with children.
Check-in took 45 minutes. Breakfast was disappointing. It was fine!
Unfortunately the representative misunderstood my question about the international subscription.
Why does the application ask for my password whenever I open it?
The well-known restaurant next door was considerably cheaper, and Maria liked it better.
We had room 12 on the third floor, with an uninterrupted view of the harbour.
Communication between the departments has deteriorated since the reorganisation in March.
My refund of 30 pounds is still outstanding after three telephone conversations.
Everything was straightforward, and the instructions were understandable even for beginners.
The technician (a friendly man from Birmingham) replaced the thermostat immediately.
Parking is expensive.
Please reconsider the opening hours, because people in full-time employment cannot come by five."""
HEADER = "Customer survey 2024"


@dataclass(frozen=True)
class Layout:
    columns: int = 1
    marker: str = ""  # "bullet" or "number"
    has_headings: bool = False
    gap: int = 8  # between paragraphs, in points
    indent: int = 0  # of first lines, in points
    is_justified: bool = False
    is_hyphenated: bool = False
    line_height: int = 115  # in percent
    font: str = "Liberation Serif"
    size: int = 11


LAYOUTS = {
    "plain": Layout(),
    "two columns": Layout(columns=2, font="Liberation Sans", size=10),
    "bullets": Layout(marker="bullet", gap=0),
    "numbers": Layout(marker="number", gap=0, font="Liberation Sans"),
    "headings": Layout(has_headings=True, size=12),
    "indents": Layout(gap=0, indent=18),
    "double spacing": Layout(gap=0, indent=36, line_height=200, size=12),
    "justified": Layout(is_justified=True, is_hyphenated=True),
    "journal": Layout(
        2, "", True, gap=0, indent=12, is_justified=True, is_hyphenated=True, size=10
    ),
    "list in columns": Layout(columns=2, marker="bullet", has_headings=True, gap=3),
    "no gap or indent": Layout(gap=0),
}


def write_answers(n_answers, seed=0):
    """Return answers of one to seven sentences, among which a few repeat or are numbers."""
    generator = random.Random(seed)
    sentences = re.split(r"(?<=[.!?])\s+", SENTENCES)
    return [
        generator.choice(["No comment", "2", "10"])
        if index % 9 == 4
        else " ".join(generator.sample(sentences, generator.randint(1, 7)))
        for index in range(n_answers)
    ]


def make_sections(texts, layout):
    """Return pairs of a heading, which may be empty, and the texts under it."""
    if not layout.has_headings:
        return [("", texts)]
    return [(f"Question {i // 7 + 1}", texts[i : i + 7]) for i in range(0, len(texts), 7)]


def list_paragraphs(texts, layout):
    """Return the paragraphs that a reader of the printed texts sees, without bullets."""
    paragraphs = []
    for heading, section in make_sections(texts, layout):
        paragraphs += [heading] if heading else []
        for number, text in enumerate(section, 1):
            paragraphs.append(f"{number}. {text}" if layout.marker == "number" else text)
    return paragraphs


def print_with_chromium(page, texts, layout):
    """Return the PDF that a Playwright page prints, with a header and page numbers."""
    body = ""
    for heading, section in make_sections(texts, layout):
        outer = {"": "div", "bullet": "ul", "number": "ol"}[layout.marker]
        inner = "li" if layout.marker else "p"
        items = "".join(f"<{inner}>{_escape(text, layout)}</{inner}>" for text in section)
        body += (f"<h2>{heading}</h2>" if heading else "") + f"<{outer}>{items}</{outer}>"
    page.set_content(f"""<style>
        body {{ font: {layout.size}pt/{layout.line_height}% "{layout.font}"; margin: 0; }}
        main {{ column-count: {layout.columns if layout.columns > 1 else "auto"}; gap: 20pt; }}
        p, li {{ margin: 0 0 {layout.gap}pt; text-indent: {layout.indent}pt;
            text-align: {"justify" if layout.is_justified else "left"}; }}
        h2 {{ font-size: 14pt; }}</style><main>{body}</main>""")
    margin_text = '<div style="font-size: 8pt; margin: 0 auto">{}</div>'
    return page.pdf(
        format="A4",
        margin=dict.fromkeys(["top", "right", "bottom", "left"], "2.5cm"),
        display_header_footer=True,
        header_template=margin_text.format(HEADER),
        footer_template=margin_text.format('<span class="pageNumber"></span>'),
    )


def print_with_libreoffice(folder, documents):
    """Return a PDF for each pair of texts and their layout, with a header and page numbers."""
    sources = [folder / f"{index}.fodt" for index in range(len(documents))]
    for source, (texts, layout) in zip(sources, documents, strict=True):
        source.write_text(_write_open_document(texts, layout), encoding="utf-8")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder]
    subprocess.run([*command, *sources], check=True, capture_output=True, timeout=600)
    return [source.with_suffix(".pdf").read_bytes() for source in sources]


def _escape(text, layout):
    """Escape a text. Soft hyphens let both programs hyphenate it without a dictionary."""
    if layout.is_hyphenated:
        text = re.sub(r"(?<=[a-z]{2}[aeiou])(?=[b-df-hj-np-tv-z][aeiou][a-z]{2})", "\xad", text)
    return html.escape(text)


def _write_open_document(texts, layout):
    body = ""
    for heading, section in make_sections(texts, layout):
        items = [f'<text:p text:style-name="P">{_escape(t, layout)}</text:p>' for t in section]
        if heading:
            body += f'<text:h text:style-name="H">{heading}</text:h>'
        if layout.marker:
            items = [f"<text:list-item>{item}</text:list-item>" for item in items]
            items = [f'<text:list text:style-name="{layout.marker}">', *items, "</text:list>"]
        body += "".join(items)
    namespaces = {"office": "office", "style": "style", "text": "text", "fo": "xsl-fo-compatible"}
    declarations = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in namespaces.items()
    )
    hanging = '<style:list-level-properties text:space-before="9pt" text:min-label-width="24pt"/>'
    font = f'<style:text-properties fo:font-family="{layout.font}" fo:font-size="{layout.size}pt"/>'
    indent = f'fo:text-indent="{layout.indent}pt"' if layout.indent else ""
    # The header and the page number are in the font of the body, and start where its lines do.
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {declarations} office:version="1.3"
 office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles>
 <style:default-style style:family="paragraph">{font}</style:default-style>
 <style:style style:name="P" style:family="paragraph"><style:paragraph-properties {indent}
  fo:margin-bottom="{layout.gap}pt" fo:line-height="{layout.line_height}%" fo:widows="2"
  fo:orphans="2" fo:text-align="{"justify" if layout.is_justified else "start"}"/></style:style>
 <style:style style:name="H" style:family="paragraph">
  <style:paragraph-properties fo:margin-top="12pt" fo:margin-bottom="6pt"
   fo:keep-with-next="always"/>
  <style:text-properties fo:font-size="14pt" fo:font-weight="bold"/></style:style>
 <text:list-style style:name="bullet"><text:list-level-style-bullet text:level="1"
  text:bullet-char="•">{hanging}</text:list-level-style-bullet></text:list-style>
 <text:list-style style:name="number"><text:list-level-style-number text:level="1"
  style:num-format="1" style:num-suffix=".">{hanging}</text:list-level-style-number>
 </text:list-style>
</office:styles>
<office:automatic-styles><style:page-layout style:name="A4">
 <style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm">
  <style:columns fo:column-count="{layout.columns}" fo:column-gap="20pt"/>
 </style:page-layout-properties>
 <style:header-style><style:header-footer-properties fo:min-height="0cm" fo:margin-bottom="0.5cm"/>
 </style:header-style>
 <style:footer-style><style:header-footer-properties fo:min-height="0cm" fo:margin-top="0.5cm"/>
 </style:footer-style>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="A4">
 <style:header><text:p>{HEADER}</text:p></style:header>
 <style:footer><text:p><text:page-number text:select-page="current"/></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>"""
