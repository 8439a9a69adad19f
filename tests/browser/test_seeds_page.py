"""Test the Seeds page: editing clusters, the preview, suggestions, Undo and codebooks."""

import re

import pandas as pd
import pytest
from browser_driver import wait_until
from playwright.sync_api import expect
from tickets import BILLING, DELIVERY, LOGIN, THEMES, study_of

pytestmark = pytest.mark.slow


def find_words_field(app, key):
    return app.open_card(key).get_by_role("textbox", name="Seed words")


def find_suggested_words(app, key):
    return app.open_card(key).locator('[class*="st-key-add-"] button:visible')


def read_word(button):
    return button.locator("p").inner_text()


def test_edit_preview_undo_and_accept_a_suggestion(app, trained_study):
    app.open("seeds")
    app.type("Seed words", "pizza, sallad", app.open_card(LOGIN))
    app.expect_text(re.compile(r"\d\d+ documents moved"))
    expect(app.open_card(LOGIN)).to_contain_text(re.compile("Top words:.*(soup|bread|menu)"))
    app.click("sallad → salad")
    assert trained_study.seeds["Login"].words == ("pizza", "salad")
    find_suggested_words(app, LOGIN).first.click()
    app.wait_until_idle()
    assert trained_study.seeds["Login"].words[2].split()[0] in THEMES["Food"]
    for _ in range(3):
        app.click("Undo")
    expect(find_words_field(app, LOGIN)).to_have_value("password, login")
    app.click("Redo")
    app.open("seeds")
    expect(find_words_field(app, LOGIN)).to_have_value("pizza, sallad")


@pytest.mark.parametrize("hold_milliseconds", [0, 60])
def test_typed_words_and_quickly_clicked_words_all_stay(app, study, hold_milliseconds):
    app.open("seeds")
    clicked = read_word(find_suggested_words(app, BILLING).first)
    find_words_field(app, BILLING).fill("invoice, refund, zebra")
    find_suggested_words(app, BILLING).first.click(delay=hold_milliseconds)
    expect(find_words_field(app, BILLING)).to_have_value(re.compile(clicked))
    assert set(study.seeds["Billing"].words) == {"invoice", "refund", "zebra", clicked}

    app.wait_until_idle()
    pair = find_suggested_words(app, LOGIN).all()[:2]
    pair[0].hover()  # This scrolls it into view.
    clicked = [read_word(button) for button in pair]
    boxes = [button.bounding_box() for button in pair]
    for box in boxes:
        app.page.mouse.click(box["x"] + 20, box["y"] + 8)
        if hold_milliseconds:
            app.wait_until_idle()
    expect(find_words_field(app, LOGIN)).to_have_value(
        re.compile(f"(?=.*{clicked[0]})(?=.*{clicked[1]})")
    )


def test_typing_goes_on_while_the_preview_is_awaited_and_its_old_figures_are_hidden(app, study):
    app.open("seeds")
    field = find_words_field(app, BILLING)
    app.page.evaluate("""() => {
        window.seen = new Set();
        new MutationObserver(() => {
            const figures = document.querySelector(".st-key-previewed-figures-card .sd-row");
            if (document.querySelector(".sd-updating"))
                seen.add(getComputedStyle(figures).visibility);
        }).observe(document.body, { subtree: true, childList: true });
    }""")
    field.fill("invoice,refund ,")
    field.press("Enter")
    app.page.keyboard.type("payment", delay=60)
    app.expect_text("refund", app.open_card(BILLING).locator(".sd-chip"))
    app.wait_until_idle()
    app.page.keyboard.type(", fee")
    expect(field).to_have_value("invoice,refund ,payment, fee")
    app.press("Enter")
    wait_until(lambda: study.seeds["Billing"].words == ("invoice", "refund", "payment", "fee"))
    assert "visible" not in app.page.evaluate("[...seen]")
    expect(app.main.locator(".st-key-previewed-figures-card .sd-row")).to_be_visible()


def test_a_name_in_use_is_explained_beside_the_field_and_nothing_typed_is_lost(app, study):
    app.open("seeds")
    app.type("Cluster name", "billing", app.open_card(LOGIN))
    expect(app.open_card(LOGIN).get_by_role("alert")).to_contain_text("Not saved. There is already")
    expect(app.open_card(LOGIN).get_by_role("alert")).to_be_in_viewport()
    expect(app.open_card(LOGIN).get_by_role("textbox", name="Cluster name")).to_have_value(
        "billing"
    )
    app.type("Cluster name", "Access", app.open_card(LOGIN))
    expect(app.open_card(LOGIN).get_by_role("alert")).to_have_count(0)

    app.add_cluster("Delivery", "pizza, salad")
    app.expect_text('There is already a cluster "Delivery"', app.main.get_by_test_id("stForm"))
    expect(app.page.get_by_role("textbox", name="Its seed words")).to_have_value("pizza, salad")
    app.type("New cluster", "Food")
    expect(app.page.get_by_role("textbox", name="Its seed words")).to_have_value("")
    assert study.seeds.names == ["Billing", "Delivery", "Access", "Food"]
    assert study.seeds["Food"].words == ("pizza", "salad")


def test_suggest_then_merge_and_group_and_suggest_again(app, workspace, table):
    study = study_of(workspace.folder, table, {})
    app.open("seeds")
    app.click("Suggest clusters")
    app.click("Add the ticked")
    app.expect_text("Tick at least one", app.dialog)
    app.click("Add them all")
    app.click("Options", app.open_card(3))
    app.choose("Merge into", study.seeds.names[0], app.popover)
    expect(app.find_row(3)).to_have_count(0)
    for key in (1, 2):
        app.click("Options", app.open_card(key))
        parent = app.popover.get_by_role("combobox", name="Stands under")
        parent.fill("Service")
        app.page.get_by_role("option", name="Service").click()
        app.wait_until_idle()
        app.close_popover()
    assert list(study.seeds.to_dict()["Service"]) == study.seeds.names[2:]
    expect(app.find_row(study.seeds["Service"].key)).to_contain_text("adds up those below120")
    app.click("Suggest clusters")
    app.tick("can hold several themes", app.dialog)
    app.dialog.locator(".stCheckbox label").first.click()
    app.click("Replace mine with the ticked")
    app.expect_toast("You now have 1 cluster")
    assert study.counts_mentions


def test_twenty_clusters_fit_on_a_small_screen_and_a_sample_can_be_unticked(app, workspace, table):
    words = " ".join(THEMES.values()).split()[::2]
    study = study_of(workspace.folder, table, {word.title(): [word] for word in words})
    app.page.set_viewport_size({"width": 1280, "height": 720})
    app.open("seeds")
    for key in (0, 19):
        expect(app.find_row(key)).to_be_in_viewport(ratio=1)
    app.click("✓ Invoice")
    answers = study.seed_set.labels.get_training_labels(study.seeds["Invoice"])
    assert [label.value for label in answers.values()] == [False]


def test_a_clusters_strictness_is_set_with_the_keyboard(app, study):
    app.open("seeds")
    app.click("Options", app.open_card(BILLING))
    app.slide("Who may join", "ArrowRight")
    wait_until(lambda: study.seeds["Billing"].strictness == 0.7)


def test_merging_into_what_another_tab_removed_gives_a_plain_message(app, second_tab, study):
    for tab in (app, second_tab):
        tab.open("seeds")
    app.click("Options", app.open_card(DELIVERY))
    second_tab.click("Options", second_tab.open_card(LOGIN))
    second_tab.click("Remove", second_tab.popover)
    app.choose("Merge into", "Login", app.popover)
    expect(app.main.get_by_text("has been removed or merged")).to_be_in_viewport()
    assert study.seeds.names == ["Billing", "Delivery"]
    app.click("Close")
    expect(app.main.get_by_text("has been removed or merged")).to_have_count(0)


def test_undo_takes_back_a_change_of_leftovers(app, study):
    study.add_word(BILLING, "fee")
    app.open("seeds")
    app.click("Leftovers")
    app.tick("Gather them in a fixed number")
    number = app.popover.get_by_role("spinbutton", name="Unseeded clusters")
    number.fill("2")
    number.press("Enter")
    wait_until(lambda: study.settings.other == 2)
    app.close_popover()
    app.find_button("Undo").dblclick(delay=150)
    wait_until(lambda: study.settings.other == "auto")
    app.expect_toast("Undone: Leftovers")
    assert "fee" in study.seeds["Billing"].words


def test_the_codebook_menu_makes_way_for_its_question(app, trained_study, tmp_path):
    trained_study.set_lock(BILLING, True)
    (tmp_path / "book.csv").write_text("cluster,seed words\nFood,pizza\n")
    app.open("seeds")
    app.click("Codebook")
    app.upload(tmp_path / "book.csv", app.popover)
    app.expect_text('You have locked "Billing"', app.dialog)
    expect(app.popover).to_have_count(0)
    app.click("Keep what is locked", app.dialog)
    expect(app.dialog).to_have_count(0)
    wait_until(lambda: trained_study.seeds.names == ["Billing", "Food"])


def test_one_matched_form_is_unticked_and_the_others_stay(app, workspace, table):
    texts = [*table["text"], "A helpful nurse", "Helpfully put", "I needed help", "No help came"]
    study = study_of(workspace.folder, pd.DataFrame({"text": texts}), {"Manner": ["helpful"]})
    app.open("seeds")
    app.open_card(0).get_by_text("✓ help", exact=True).click()
    expect(app.open_card(0).locator(".sd-chip")).to_have_text("helpful 2")
    assert study.seeds["Manner"].words == ("helpful [not help]",)
    app.open_card(0).locator(".sd-ticks").get_by_text("help", exact=True).click()
    wait_until(lambda: study.seeds["Manner"].words == ("helpful",))
