"""Test the findings on the Share page."""

import re

import pytest
from playwright.sync_api import expect
from tickets import BILLING, study_of, tickets, trained

pytestmark = pytest.mark.slow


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
    app.type("More names to mask", "invoice, refund")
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
