"""Test that the Check page loses no key and no tick, and that every label can be taken back."""

import signal
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from tickets import BILLING, LOGIN, SEEDS, study_of, trained

from sd2c_core.seeds import Seeds
from sd2c_core.workspace import AnnotationView, RunView, Study

pytestmark = pytest.mark.slow


def list_labels(study):
    annotation = AnnotationView(RunView.from_study(study, study.history.newest_id))
    return annotation.list_labels()


def find_text(app):
    return app.main.locator(".sd-card .sd-text").first


def find_ticked(app):
    return app.main.locator(".sd-card input:checked")


def open_panel(app, name):
    app.open("check")
    app.click(name)
    app.main.locator(".sd-card[aria-busy]").wait_for()


def wait_until_saved(app):
    expect(app.main.locator(".sd-card")).to_have_attribute("aria-busy", "false")
    app.wait_until_idle()


@contextmanager
def slow_redraw(server):
    """Hold the server still, so that every key in the block comes during one redraw."""
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def press_without_waiting(app, *keys):
    for key in keys:
        app.page.keyboard.press(key)
        app.page.wait_for_timeout(60)


def test_a_key_counts_though_the_page_is_left_during_the_redraw(app, server, trained_study):
    open_panel(app, "2. Check the counts")
    first = find_text(app).inner_text()
    with slow_redraw(server):
        press_without_waiting(app, "Enter", "1", "Enter")
        app.page.get_by_test_id("stSidebar").get_by_role("link", name="Train").click()
    expect(app.page).to_have_title("Train · SD2C")
    app.wait_until_idle()
    assert [label.text for label in list_labels(trained_study) if label.value == "yes"] == [first]


def test_the_audits_keys_during_a_redraw_tick_the_text_on_screen(app, server, trained_study):
    open_panel(app, "2. Check the counts")
    app.expect_text('hidden: "label"')
    expect(app.main.locator(".sd-card")).not_to_contain_text("label:")
    first = find_text(app).inner_text()
    with slow_redraw(server):
        press_without_waiting(app, "1", "Enter", "Enter", "3", "Enter")
    wait_until_saved(app)
    labels = list_labels(trained_study)
    assert {label.text for label in labels} == {first}
    assert {label.cluster_key for label in labels if label.value == "yes"} == {BILLING, LOGIN}
    expect(find_text(app)).not_to_have_text(first)
    expect(find_ticked(app)).to_have_count(0)

    trained_study.add_word(BILLING, "fee")
    app.press("Backspace")
    app.expect_text("Nothing was taken back")
    assert "fee" in trained_study.seeds["Billing"].words


def test_the_audit_names_the_clusters_that_came_after_its_ticks(app, trained_study):
    open_panel(app, "2. Check the counts")
    app.press("Enter")
    wait_until_saved(app)
    trained_study.add_cluster("Food", ("pizza", "salad"))
    trained(trained_study)
    open_panel(app, "2. Check the counts")
    app.expect_text('ticked for "Food", so those texts will come again')
    expect(app.main.locator(".sd-card label")).to_have_count(1)


def test_a_second_seed_set_starts_with_empty_boxes(app, trained_study):
    collection = trained_study.collection
    second = Study(collection, collection.add_seed_set("Second"))
    second.replace_clusters(Seeds.from_dict(SEEDS))
    second.update_settings(steps=60)
    trained(second)
    open_panel(app, "2. Check the counts")
    first = find_text(app).inner_text()
    app.press("2", "Enter")
    wait_until_saved(app)
    app.press("1")
    app.choose("Seed set", "Second")
    expect(find_text(app)).to_have_text(first)
    expect(find_ticked(app)).to_have_count(0)
    app.click("Save, and next")
    wait_until_saved(app)
    assert [label.value for label in list_labels(second)] == ["no"] * 3


def test_a_text_that_is_drawn_again_after_teaching_can_be_saved(app, workspace, table):
    trained(study := study_of(workspace.folder, table.head(4)))
    open_panel(app, "2. Check the counts")
    for _ in range(2):
        for _ in range(4):
            expect(find_ticked(app)).to_have_count(0)
            app.press("2", "Enter")
            wait_until_saved(app)
        app.expect_text("Every row has been ticked")
        if not study.seed_set.labels.has_training_labels:
            app.tick("Show the checked counts")
            app.click("Use this sample to teach instead")
            app.click("Teach with it")
            app.expect_text("0 texts ticked")
            app.main.locator("h1").first.click()
    yeses = [label.purpose for label in list_labels(study) if label.value == "yes"]
    assert yeses == ["audit"] * 4 + ["training"] * 4


def test_ticked_words_are_kept_and_refused_words_can_be_undone(app, trained_study):
    open_panel(app, "1. Words")
    words = app.main.locator(".sd-card input")
    offered = [box.get_attribute("value") for box in words.all()]
    app.press("1", "2", "Shift+ArrowRight")
    app.expect_text("not added yet")
    app.go_to("Train")
    app.go_to("Check")
    app.click("Previous")
    expect(find_ticked(app)).to_have_count(2)
    app.click("Your labels")
    app.click("Add them")
    assert set(offered[:2]) <= {
        word for cluster in trained_study.seeds.clusters for word in cluster.words
    }

    app.click("1. Words")
    words.first.wait_for()
    app.press("Enter")
    app.expect_toast("Added 0 words, and refused")
    assert any(trained_study.seed_set.current_step.refused.values())
    app.click("Undo")
    assert not any(trained_study.seed_set.current_step.refused.values())
