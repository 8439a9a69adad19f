"""Test the Present page: its keys, its search, and that every slide fits the screen."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from tickets import THEMES, study_of, tickets, trained

from sd2c_core.findings import EditedTitle, Rating
from sd2c_core.workspace.actions.report import ReportActions

pytestmark = pytest.mark.slow

# This lists the texts that outgrow their boxes, and says if the page scrolls or hides the slide.
FIND_OVERFLOWS = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    const slide = document.querySelector(".sd-slide"), edges = slide.getBoundingClientRect();
    const controlsTop = document.querySelector(".st-key-controls").getBoundingClientRect().top;
    const fits = main.scrollHeight <= main.clientHeight && main.scrollWidth <= main.clientWidth
        && edges.bottom <= controlsTop + 1;
    const measure = box => [...box.children].reduce((sum, part) => sum + part.offsetHeight, 0);
    const overflows = [...slide.children].filter(box =>
        measure(box) > box.offsetHeight + 3 || box.getBoundingClientRect().top > edges.bottom);
    return [...overflows.map(box => box.innerText), ...(fits ? [] : ["the page"])];
}"""


def test_every_slide_fits_with_32_clusters(app, workspace):
    table, words = tickets(150), " ".join(THEMES.values()).split()[:32]
    numbers = np.random.default_rng(0).integers(4, size=len(table))
    wards = [f"Northumberland and Tyneside Foundation Trust - Ward {number}" for number in numbers]
    table = table.assign(ward=wards, stars=1 + 4 * (table["label"] != "Login"))
    seeds = {f"What people say about the {word} and its kin": [word] for word in words}
    study = study_of(workspace.folder, table, seeds)
    study.set_counts_mentions(True)
    trained(study)
    ReportActions(study).update_options(columns=("ward", "date"), rating=Rating("stars", "5"))
    ReportActions(study).set_comment("largest", "A long comment on it. " * 18)
    app.open("present")
    n_slides = int(app.main.get_by_text(re.compile(r"^1 of \d+$")).inner_text().split()[-1])
    for number in range(1, n_slides + 1):
        expect(app.main.locator(".sd-turns")).to_have_attribute("data-turns", str(number - 1))
        assert app.page.evaluate(FIND_OVERFLOWS) == []
        app.page.keyboard.press("ArrowRight")

    def measure_text(width, height):
        app.page.set_viewport_size({"width": width, "height": height})
        app.page.wait_for_function(f"({FIND_OVERFLOWS})().length === 0")
        return app.main.locator(".sd-slide h2").evaluate(
            "title => parseFloat(getComputedStyle(title).fontSize)"
        )

    assert measure_text(2048, 1536) == pytest.approx(2 * measure_text(1024, 768), rel=0.01)


def test_the_keys_the_search_and_a_reload(app, workspace, table):
    trained(study_of(workspace.folder, table, name="Earlier"))
    trained(study := study_of(workspace.folder, table))
    stale_title = EditedTitle("Billing leads", figures="other figures")
    ReportActions(study).update_options(titles={"largest": stale_title}, text_policy="none")
    slide = app.main.locator(".sd-slide")

    def expect_number(number):
        app.expect_text(re.compile(rf"^{number} of \d+$"))

    app.open("present")
    app.press("Space", "PageDown", "ArrowRight", "PageUp", "ArrowDown", "ArrowLeft")
    expect(app.main.locator(".sd-turns")).to_have_attribute("data-turns", "6")
    expect_number(3)
    app.type("Search", "invoice")
    expect(slide).to_contain_text(f"“invoice” is in {table['text'].str.contains('invoice').sum()} ")
    assert not any(text in slide.inner_text() for text in table["text"])
    app.press("Space", "Space")
    expect_number(4)
    app.page.reload()
    expect_number(4)

    expect(app.page.get_by_text("The figures have changed").locator("visible=true")).to_have_count(
        0
    )
    app.click("For the presenter")
    app.expect_text("The figures have changed", app.popover)
    app.press("Escape")

    app.type("Search", "invoice")
    app.main.get_by_role("link", name="Leave").click()
    app.choose("Collection", "Earlier")
    app.main.get_by_role("link", name="Present on a projector").click()
    expect(slide.locator("h1")).to_contain_text("Earlier")
