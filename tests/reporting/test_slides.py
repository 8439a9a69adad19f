"""Test how slides are laid out, and written as HTML and as PowerPoint, also in a template."""

import html
import io
import zipfile
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import pytest
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.opc.constants import CONTENT_TYPE
from pptx.util import Inches
from tickets import study_of

from sd2c_core import SD2CError
from sd2c_core.counting.tally import Tally
from sd2c_core.findings import (
    Chart,
    ChartSeries,
    DocumentMap,
    KeyFigure,
    Line,
    Lines,
    Panel,
    Quote,
    Quotes,
    ReportEvidence,
    Slide,
    SlideCell,
    SlideTable,
)
from sd2c_core.reporting import clean_template, render_powerpoint, render_slide_html
from sd2c_core.reporting.layout.shapes import Grid, Plot, Text
from sd2c_core.reporting.layout.slide import Page, lay_out_page, list_pages
from sd2c_core.reporting.layout.style import CONTENT_FRAME
from sd2c_core.reporting.powerpoint.template import open_template
from sd2c_core.workspace import (
    Workspace,
    export_project,
    import_project,
    remove_template,
    store_template,
)

WARDS = [f"Northumberland and Tyneside NHS Foundation Trust - Ward {n}" for n in range(1, 15)]
COVER = Slide("For the <board>", "Spring", key="cover")
EFFECTS = ChartSeries(
    name="Effect",
    values=[-0.5, 0.25],
    colours=["negative", "accent"],
    texts=["-0.50", "+0.25"],
    intervals=[(-0.75, -0.4), None],
)
TONES = [
    ChartSeries(name, [share] * 14, ["pale"] * 14, [f"{share:.0%}"] * 14)
    for name, share in (("Negative", 0.01), ("Unclear", 0.02), ("Positive", 0.97))
]
TREND = ChartSeries("Share", [0.1, None, 0.3, 0.2], ["accent"] * 4)
SLIDES = {
    "effects": Slide("Effects", panels=[Panel(Chart("bars", WARDS[:2], [EFFECTS], False))]),
    "wards": Slide("Wards", "Small print", [Panel(Chart("bars", WARDS, TONES[2:]), "Share")]),
    "tones": Slide("Tones", panels=[Panel(Chart("stacks", WARDS, TONES))]),
    "trend": Slide("Trend", panels=[Panel(Chart("lines", WARDS[:4], [TREND]))]),
    "table": Slide("Table", panels=[Panel(SlideTable(WARDS[:6], [[SlideCell("12.5%")] * 6] * 8))]),
    "theme": Slide(
        "A long title, " * 10,
        figures=[KeyFigure("about 50%", WARDS[0])] * 3,
        panels=[
            Panel(Lines([Line(WARDS[0], "212 comments")] * 4), "Points"),
            Panel(Quotes([Quote(0, "We waited for hours. " * 10, WARDS[0], False)] * 2), "Quotes"),
        ],
    ),
    "list": Slide("List", panels=[Panel(Lines([Line("<b>One</b>"), Line("Two")]))]),
    "map": Slide("Map", panels=[Panel(DocumentMap())]),
}


@pytest.fixture(scope="module")
def make_deck(run, features, table):
    evidence = ReportEvidence(run, Tally.from_clustering(run), features, table)

    def make(*names, appendix=()):
        return SimpleNamespace(
            evidence=evidence,
            slides=[COVER, *(SLIDES[name] for name in names)],
            appendix=[SLIDES[name] for name in appendix],
            footer="240 comments",
        )

    return make


def save(presentation):
    content = io.BytesIO()
    presentation.save(content)
    return content.getvalue()


def build_template(background=None):
    """Return a 4:3 template with a sample slide."""
    presentation = Presentation()
    presentation.slides.add_slide(presentation.slide_layouts[0]).shapes.title.text = "A sample"
    if background:
        presentation.slide_master.background.fill.solid()
        presentation.slide_master.background.fill.fore_color.rgb = RGBColor.from_string(background)
    return save(presentation)


def write_pages(deck, template=None):
    return list(Presentation(io.BytesIO(render_powerpoint(deck, template))).slides)


def list_texts(page):
    return [shape.text_frame.text for shape in page.shapes if shape.has_text_frame]


def find_chart(page):
    return next(shape.chart for shape in page.shapes if shape.has_chart)


@pytest.mark.parametrize("name", SLIDES)
def test_every_text_is_legible_and_has_a_box_of_its_own_that_holds_it(make_deck, name):
    shapes = lay_out_page(make_deck(), Page(SLIDES[name], "A1", True), CONTENT_FRAME)
    shapes += [mark for shape in shapes if isinstance(shape, Plot) for mark in shape.marks]
    texts = [shape for shape in shapes if isinstance(shape, Text)]
    for text in texts:
        height = CONTENT_FRAME.style.ruler.measure_height(text.paragraphs, text.box.width)
        assert height <= text.box.height + 0.01
        assert min(paragraph.size for paragraph in text.paragraphs) >= 10
    boxes = [shape.box.trim(0.1, 0.1) for shape in shapes if isinstance(shape, Text | Grid)]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(box.left >= 0 and box.right <= 960 and box.bottom <= 540 for box in boxes)


def test_long_small_print_stays_legible_in_a_narrow_template(make_deck):
    slide = replace(SLIDES["trend"], detail="It may explain a change. " * 22)
    shapes = lay_out_page(make_deck(), Page(slide), open_template(build_template()).content.frame)
    paragraphs = [shape.paragraphs[0] for shape in shapes if isinstance(shape, Text)]
    assert next(text.size for text in paragraphs if text.text == slide.detail) >= 11


def test_labels_are_whole_and_the_thinnest_segment_has_its_figure(make_deck):
    deck = make_deck("tones")
    markup = render_slide_html(deck, SLIDES["tones"])
    assert all(f">{ward}<" in markup for ward in WARDS) and markup.count(">1%<") == 14
    plot = find_chart(write_pages(deck)[1]).plots[0]
    assert list(plot.categories) == WARDS
    assert [point.data_label.text_frame.text for point in plot.series[0].points] == ["1%"] * 14


@pytest.mark.parametrize("header", [WARDS[:8], ["Neurorehabilitation"] * 8])
def test_a_wide_table_is_split_over_numbered_pages_to_stay_legible(make_deck, header):
    rows = [[SlideCell(f"{row}.{column}% ▲") for column in range(9)] for row in range(13)]
    deck, frame = make_deck(), open_template(build_template()).content.frame
    deck.appendix = [Slide("Wards", panels=[Panel(SlideTable(["", *header], rows, 1, 2))])]
    pages = list_pages(deck, frame)[1:]
    assert pages[-1].slide.title == f"Wards ({len(pages)} of {len(pages)})"
    shown = []
    for page in write_pages(deck, build_template())[1:]:
        (table,) = (shape.table for shape in page.shapes if shape.has_table)
        assert table.cell(1, 1).text == "0.1% ▲"
        shown += [cell.text for cell in table.iter_cells()]
        assert table.cell(1, 1).text_frame.paragraphs[0].runs[0].font.size.pt >= 11
    assert {cell.text for row in rows for cell in row} <= set(shown)


def test_a_negative_bar_keeps_its_colour_and_an_interval_is_an_error_bar(make_deck):
    chart = find_chart(write_pages(make_deck("effects"))[1]).element
    assert chart.xpath(".//c:dPt/c:invertIfNegative/@val") == ["0", "0"]
    assert chart.xpath(".//c:errBars/c:minus//c:v/text()") == ["0.25", "0"]
    assert chart.xpath(".//c:errBars/c:plus//c:v/text()") == ["0.1", "0"]


def test_both_media_name_the_clusters_on_the_map_and_mark_the_appendix(make_deck, run):
    deck = make_deck("list", appendix=["map"])
    _, main, appendix = write_pages(deck)
    expected = {*run.seeds.names, "APPENDIX", "A1", "240 comments"}
    assert expected <= set(list_texts(appendix)) and "APPENDIX" not in list_texts(main)
    assert all(f">{text}<" in render_slide_html(deck, SLIDES["map"]) for text in expected)
    assert html.escape("<b>One</b>") in render_slide_html(deck, SLIDES["list"])


def test_a_template_gives_its_size_layouts_and_colours_but_not_its_slides(make_deck):
    content = render_powerpoint(make_deck("effects", "list"), build_template())
    presentation = Presentation(io.BytesIO(content))
    cover, chart, _ = pages = list(presentation.slides)
    assert presentation.slide_width == Inches(10)
    layouts = [page.slide_layout.name for page in pages]
    assert layouts == ["Title Slide", "Title Only", "Title and Content"]
    assert [shape.text for shape in cover.placeholders] == [COVER.title, COVER.detail]
    assert "<b>One</b>\nTwo" in [shape.text for shape in pages[2].placeholders]
    for shape in (shape for page in pages for shape in page.shapes):
        assert shape.left + shape.width <= presentation.slide_width
        assert not shape.is_placeholder or shape.text
    assert find_chart(chart).font.color.theme_color == MSO_THEME_COLOR.TEXT_1
    with zipfile.ZipFile(io.BytesIO(content)) as files:
        assert not any(b"A sample" in files.read(name) for name in files.namelist())


def test_a_dark_template_gets_light_text():
    style = open_template(build_template(background="101830")).content.frame.style
    assert (style.background, style.ink, style.accent) == ("#101830", "#FFFFFF", "#4F81BD")


def test_a_potx_file_serves_as_a_template():
    potx, kinds = io.BytesIO(), (CONTENT_TYPE.PML_PRESENTATION_MAIN, CONTENT_TYPE.PML_TEMPLATE_MAIN)
    with (
        zipfile.ZipFile(io.BytesIO(build_template())) as source,
        zipfile.ZipFile(potx, "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(*(kind.encode() for kind in kinds)))
    assert not Presentation(io.BytesIO(clean_template(potx.getvalue(), "Ours.potx"))).slides


def test_a_file_that_cannot_serve_is_refused_with_the_reason():
    only_blank = Presentation()
    for layout in list(only_blank.slide_layouts):
        if layout.name != "Blank":
            only_blank.slide_layouts.remove(layout)
    with pytest.raises(SD2CError, match='"Ours.pptx" .* no layout with a title'):
        clean_template(save(only_blank), "Ours.pptx")
    for content in (b"", b"text", build_template()[:5000]):
        with pytest.raises(SD2CError, match='"Ours.pptx" is not a PowerPoint file'):
            clean_template(content, "Ours.pptx")


def test_a_template_is_kept_with_the_collection_and_its_project(tmp_path, table):
    collection = study_of(tmp_path, table).collection
    store_template(collection, build_template(), "Ours.pptx")
    with pytest.raises(SD2CError):
        store_template(collection, b"text", "Notes.txt")
    copy = import_project(Workspace.open(tmp_path), export_project(collection), "project.zip")
    remove_template(collection)
    assert collection.load_template() is None and copy.metadata.template_name == "Ours.pptx"
    assert Presentation(io.BytesIO(copy.load_template())).slide_width == Inches(10)


def test_the_command_refuses_a_bad_template_before_it_trains(sd2c):
    command = "fit tickets.csv --seeds seeds.txt --output out.csv --template"
    for options, reason in (
        ("seeds.txt", "needs --slides"),
        ("seeds.txt --slides out.pptx", "not a PowerPoint file"),
        ("missing.pptx --slides out.pptx", "could not be read"),
    ):
        outcome = sd2c(f"{command} {options}")
        assert outcome.code == 2 and reason in outcome.err
