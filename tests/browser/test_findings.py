"""Test the findings on the Share page, and their slides on the Present page."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from tickets import BILLING, THEMES, study_of, tickets, trained

from sd2c_core.findings.drivers import Rating
from sd2c_core.workspace.actions.report import ReportActions

pytestmark = pytest.mark.slow

# This gives the most pixels by which any part of a slide passes the space that it has.
OVERFLOW = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    const limit = document.querySelector(".st-key-controls").getBoundingClientRect().top + 1;
    const parts = main.querySelectorAll("h1, h2, li, td, .sd-quoted, .sd-detail");
    const lowest = Math.max(...[...parts].map(part => part.getBoundingClientRect().bottom));
    const widest = Math.max(...[...parts].map(part => part.getBoundingClientRect().right));
    const commentTop = document.querySelector(".sd-comment")?.getBoundingClientRect().top ?? limit;
    const bodyBottom = document.querySelector(".sd-body")?.getBoundingClientRect().bottom ?? 0;
    return Math.max(main.scrollHeight - main.clientHeight, main.scrollWidth - main.clientWidth,
        lowest - limit, widest - innerWidth, bodyBottom - commentTop - 1);
}"""


def test_no_slide_scrolls_with_32_clusters(app, workspace):
    table, words = tickets(150), " ".join(THEMES.values()).split()[:32]
    rng = np.random.default_rng(0)
    wards = [
        f"The rather long name of ward {number}" for number in rng.integers(12, size=len(table))
    ]
    table = table.assign(ward=wards, stars=1 + 4 * (table["label"] != "Login"))
    study = study_of(
        workspace.folder,
        table,
        {f"What people say about the {word} and its kin": [word] for word in words},
    )
    study.set_counts_mentions(True)
    trained(study)
    ReportActions(study).update_options(
        columns=("label", "ward", "date"), rating=Rating("stars", "5")
    )
    ReportActions(study).set_comment("largest", "A long comment on it. " * 18)
    app.open("present")
    n_slides = int(app.main.get_by_text(re.compile(r"^1 of \d+$")).inner_text().split()[-1])
    for index in range(n_slides + 1):
        for width, height in ((1024, 768), (1280, 720), (1920, 1080)):
            app.page.set_viewport_size({"width": width, "height": height})
            app.page.wait_for_function(f"({OVERFLOW})() <= 0", timeout=5000)
        if index + 1 < n_slides:
            app.page.keyboard.press("ArrowRight")
            app.expect_text(f"{index + 2} of {n_slides}")
        else:
            app.type("Search", "invoice")
    app.expect_text(f"“invoice” is in {table['text'].str.contains('invoice').sum()} documents")
    expect(app.main.locator(".sd-quoted", has_text="invoice")).to_have_count(3)


def test_the_users_title_comment_weights_rating_and_quotes_reach_the_report(app, workspace, table):
    table = table.assign(
        w=1 + 3 * (table["label"] == "Billing"), bad=-1, stars=1 + 4 * (table["label"] != "Login")
    )
    trained(study := study_of(workspace.folder, table))
    app.open("share")
    app.type("Title", "For the board")
    comment = app.main.get_by_role("textbox", name="Your comment").first
    comment.fill("As expected.")
    comment.press("Enter")
    app.click("Weights")
    app.choose("Weight column", "bad", app.popover)
    app.expect_text("a negative weight in 240 rows", app.popover)
    app.choose("Weight column", re.compile("^w$"), app.popover)
    app.close_popover()
    app.expect_text("“Billing” (57.1%)")
    app.click("Rating")
    app.choose("Rating column", "stars")
    app.choose("The best is", "5")
    app.expect_text("not a cause")
    app.click("Quotes")
    first_quote = app.main.locator(".sd-quoted").first.inner_text()
    app.click("Swap")
    expect(app.main.locator(".sd-quoted").first).not_to_have_text(first_quote)
    app.click("Pin")
    app.type("Names to blank out in every quote", "invoice, refund")
    expect(app.main.locator(".sd-quoted").first).to_contain_text("[name]")
    assert sorted(study.seed_set.story.quotes[BILLING].values()) == ["pinned", "swapped"]
    report = app.download("Report").path().read_text()
    assert all(
        part in report for part in ("For the board", "As expected.", "[name]", "goes with a rating")
    )


def test_a_new_wave_with_another_mix_is_no_change(app, workspace, tmp_path):
    def make_wave(themes, seed):
        table = tickets(60, themes, seed=seed).drop(columns=["date", "region"])
        return table.assign(desk=table.pop("label").map({"Billing": "Accounts"}).fillna("Help"))

    trained(study_of(workspace.folder, make_wave(("Billing", "Delivery", "Login"), 0)))
    make_wave(("Billing",) * 4 + ("Delivery", "Login"), 1).to_csv(
        tmp_path / "April.csv", index=False
    )
    app.open("share")
    app.click("What is changing")
    app.click("Waves")
    app.upload(tmp_path / "April.csv", app.popover)
    app.expect_text(re.compile("The mix of desk shifted.* It is not held constant"))
    app.click("Findings")
    app.expect_text(re.compile("“Billing” (rose|doubled)"))
    app.click("What is changing")
    app.choose("At a constant mix of", "desk")
    app.expect_text("means that the mix explains it")
    app.click("Findings")
    app.expect_text(
        "No cluster clearly rose or fell from Tickets to April at a constant mix of desk."
    )
