"""Test that the choices on the Share page reach the report."""

import pytest
from tickets import LOGIN, study_of, trained

pytestmark = pytest.mark.slow


def test_the_users_title_comment_weights_rating_and_quotes_reach_the_report(app, workspace, table):
    table = table.assign(
        w=1 + 3 * (table["label"] == "Billing"), bad=-1, stars=1 + 4 * (table["label"] != "Login")
    )
    trained(study := study_of(workspace.folder, table))
    app.open("share")
    app.type("Your comment", "On stars as groups.")
    app.click(next(name for name in app.read(".sd-slides .sd-pick") if "up most" in name))
    app.type("Your comment", "As expected.")
    app.click("1. What the documents say: Tickets")
    app.type("Title", "For the board")
    app.choose("Weight column", "bad")
    app.expect_text("a negative weight in 240 rows")
    app.find_widget("selectbox", "Weight column").select("w")
    app.rerun()
    app.expect_text("“Billing” comes up most: in 57% of documents.")
    app.click("Rating")
    app.choose("Rating column", "stars")
    app.choose("The best is", "5")
    app.expect_text("not a cause")

    app.click("Findings")
    app.expect_text("no slide for your words “On stars as groups.”")

    app.click("Quotes")
    first_quote = app.read(".sd-quoted")[0]
    app.click("Swap")
    assert app.read(".sd-quoted")[0] != first_quote
    app.click("Pin")
    app.type("More names to mask", "password, login")
    # Login lowers the rating, so its slide and its quotes come first.
    assert sorted(study.seed_set.story.quotes[LOGIN].values()) == ["pinned", "swapped"]
    report = app.download("Report").decode()
    parts = ("For the board", "As expected.", "[name]", "goes with a rating")
    assert [part for part in parts if part not in report] == []
