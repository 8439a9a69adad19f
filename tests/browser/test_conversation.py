import re

from playwright.sync_api import expect
from tickets import THEMES

from sd2c_core.reading.corpus import Corpus


def seeds_of(collection):
    return collection.seed_sets()[0].seeds


def test_edit_preview_undo_and_accept_a_suggestion(app, trained):
    app.open("seeds")
    app.type("Seed words", "pizza, sallad", app.card(2))
    expect(app.page.locator(".st-key-preview-status")).to_contain_text(
        re.compile(r"\d\d+ documents moved")
    )
    expect(app.card(2)).to_contain_text(re.compile("Top words:.*(soup|bread|menu)"))
    app.click("sallad → salad")
    assert seeds_of(trained)["Login"].words == ("pizza", "salad")
    app.card(2).locator('[class*="st-key-add-"] button:visible').first.click()
    app.settle()
    assert seeds_of(trained)["Login"].words[2].split()[0] in THEMES["Food"]
    for _ in range(3):
        app.click("Undo")
    expect(app.card(2).get_by_role("textbox", name="Seed words")).to_have_value("password, login")
    app.click("Redo")
    app.open("seeds")
    expect(app.card(2).get_by_role("textbox", name="Seed words")).to_have_value("pizza, sallad")


def test_suggest_from_nothing_then_merge_and_split(app, workspace, table):
    collection = workspace.add_collection("Tickets", Corpus.of(table))
    app.open("seeds")
    app.click("Suggest clusters")
    expect(app.card(3)).to_be_visible()
    app.click("Options", app.card(3))
    app.choose(
        "Merge into", seeds_of(collection).names[0], app.page.get_by_test_id("stPopoverBody")
    )
    expect(app.card(3)).to_have_count(0)
    app.click("Options", app.card(0))
    app.click("Split")
    expect(app.card(5)).to_be_visible()
    assert len(seeds_of(collection)) == 4


def test_promote_an_unseeded_cluster(app, trained):
    app.open("seeds")
    app.click("Make it a cluster")
    expect(app.card(3).locator(".sd-row")).to_contain_text(re.compile(r"(5\d|60) "))
    assert seeds_of(trained).clusters[3].words[0].split()[0] in THEMES["Food"]


def test_lasso_a_region_and_make_it_a_cluster(app, trained):
    app.open("explore")
    app.map_names()
    app.lasso("Other")
    app.sees(re.compile(r"\d+ documents selected"))
    app.type("Name for a new cluster", "Food")
    app.click("Make it a cluster")
    app.sees("New cluster")
    assert seeds_of(trained)["Food"].words[0].split()[0] in THEMES["Food"]


def test_correct_a_document_compare_the_runs_and_restore(app, trained, table):
    app.open("explore")
    app.type("Search", "invoice")
    app.sees(f"{table['text'].str.contains('invoice').sum()} documents found")
    app.click("Open")
    dialog = app.page.get_by_role("dialog")
    expect(dialog.locator(".sd-text .sd-seed", has_text="invoice")).to_be_visible()
    text = dialog.locator(".sd-text").inner_text()
    app.choose("It belongs in", "Login", dialog)
    app.click("Move", dialog)
    app.click("Train again")
    app.sees("corrected")
    assert (
        trained.run(trained.runs()[-1].id).row_clusters[list(table["text"]).index(text)] == "Login"
    )

    app.go("Compare")
    app.sees("1 correction changed")
    expect(app.main.locator(".sankey-link").first).to_be_attached()
    app.choose("Read the moved documents", "Billing → Login")
    app.sees(text)
    app.click("Restore its seeds")
    expect(app.page).to_have_title("Seeds · SD2C")
    assert not seeds_of(trained).corrections
    assert trained.parent_for(trained.seed_sets()[0]).id == trained.runs()[0].id


def test_the_review_queue_and_another_map(app, trained):
    app.open("explore")
    app.click("Review queue")
    app.click("None of my clusters")
    assert list(seeds_of(trained).corrections.values()) == [""]
    app.click("Map")
    app.choose("Colour by", "region")
    expect(app.map.locator(".legendtext")).to_have_text(["North", "South"])
    app.page.get_by_text("3-d").click()
    expect(app.map.locator("#scene canvas")).to_be_attached()
