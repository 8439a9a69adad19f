"""Test that HTML and Markdown in a user's texts and names are shown as text, and never run."""

import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from tickets import SEEDS, study_of, trained

pytestmark = pytest.mark.slow

# Port 9 on this machine: were it fetched, the test's own route would catch and refuse it.
MARKUP = "<img src=http://127.0.0.1:9/a onerror=window.ran=1>![](http://127.0.0.1:9/b)</script><script>window.ran=1</script>"
NAME = "<b>x</b>![](//127.0.0.1:9/c)"
NAME_START = NAME.partition("127")[0]
"""For an audience, the digits after this may be masked as a phone number."""
HOSTILE_SEEDS = {NAME: [*SEEDS["Billing"], "![](//127.0.0.1:9/d)"], "Delivery": SEEDS["Delivery"]}


def add_markup(table):
    return pd.DataFrame({"text": table["text"] + MARKUP, NAME: table["region"] + MARKUP})


def test_markup_stays_text_on_every_page(app, workspace, table):
    trained(study_of(workspace.folder, add_markup(table), HOSTILE_SEEDS, NAME))
    app.open("explore")
    assert NAME in app.read_map_labels()
    app.expect_text(MARKUP)
    app.hover_over_dot()
    expect(app.map.locator(".sd-map-tip")).to_contain_text(re.compile(r"\w"))
    app.open_card(0)
    app.type("Search", NAME)
    app.tick("The collection's own")
    app.click("Suggest clusters")
    assert not app.page.locator("img").count()
    app.press("Escape")
    app.go_to("Review")
    app.choose("Queue", "What would teach most")
    expect(app.main.locator(".sd-items")).to_contain_text(MARKUP)
    expect(app.main.locator(".sd-items")).to_contain_text(NAME)
    assert not app.main.locator("img").count()
    app.go_to("Check")
    for panel in ("2. Check the counts", "In Excel", "1. Words"):
        app.click(panel)
        assert not app.main.locator("img").count()
    for title in ("Collection", "Seeds", "Train", "Compare", "Check", "Share"):
        app.go_to(title)
        assert not app.main.locator("img").count()
        assert not app.main.get_by_test_id("stAlertContentError").count()
    for panel in ("Who says what", "What is changing", "Tone", "Rating", "Quotes"):
        app.click(panel)
        assert not app.main.locator("img").count()
    app.main.get_by_role("link", name="Present on a projector").click()
    expect(app.main.locator("h1")).to_contain_text(NAME_START)
    while not app.main.get_by_alt_text("A map").count():
        assert not app.main.locator("img").count()
        app.press("ArrowRight")
    app.expect_text(NAME_START, app.main.locator(".sd-slide"))
    assert app.page.evaluate("window.ran") is None


def test_markup_stays_text_in_the_report_which_works_offline(browser, sd2c, table):
    add_markup(table).to_csv("tickets.csv", index=False)
    Path("seeds.txt").write_text(
        "".join(f"{name}: {', '.join(words)}\n" for name, words in HOSTILE_SEEDS.items())
    )
    assert sd2c("fit tickets.csv --seeds seeds.txt --output out.csv --report report.html").code == 0
    page = browser.new_context(offline=True).new_page()
    requests, problems = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: problems.append(error))
    page.goto(address := Path("report.html").resolve().as_uri())
    expect(page.locator("#map")).to_contain_text(NAME_START)
    assert page.evaluate("dots.length") == len(table)
    page.get_by_label("Search the map").fill("Invoice")
    expect(page.locator("#found")).to_have_text(
        f"Different texts: {table['text'].str.contains('invoice').sum()}"
    )
    expect(page.locator("#hits")).to_contain_text("![](")
    assert (requests, problems, page.evaluate("window.ran")) == ([address], [], None)
    assert not page.locator("img:not([alt^='A map'])").count()
