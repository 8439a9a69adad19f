"""Test the Collection page, which opens and prepares texts, and the Train page."""

import pytest
from browser_driver import wait_until
from playwright.sync_api import expect
from tickets import mixed_tickets, study_of

from sd2c_core.workspace.jobs.queue import JobQueue
from sd2c_core.workspace.jobs.requests import TrainRequest

pytestmark = pytest.mark.slow


def open_tab(app, name):
    app.page.get_by_role("tab", name=name).click()


def test_every_way_to_open_a_collection(app, workspace, table, tmp_path):
    app.open()
    open_tab(app, "Paste")
    app.click("Use these texts")
    app.expect_text("Paste some text first")
    app.page.get_by_role("textbox", name="One document a line").fill("one thing\nanother thing")
    app.click("Use these texts")
    table.to_csv(tmp_path / "local.csv", index=False)
    app.main.get_by_text("Open another collection").click()
    open_tab(app, "Local path")
    app.type("A file or a folder on this machine", str(tmp_path / "local.csv"))
    wait_until(lambda: len(workspace.list_collections()) == 2)
    assert [len(collection.table) for collection in workspace.list_collections()] == [2, len(table)]


def test_a_click_keeps_what_was_typed_and_a_double_click_removes_one_collection(app, workspace):
    first, second = (study_of(workspace.folder, mixed_tickets()).collection for _ in range(2))
    app.open()
    open_tab(app, "Non-answers")
    app.main.get_by_role("textbox", name="An answer that is only").fill("n/a, nope")
    app.main.locator('[class*="st-key-repeated"] button:visible').first.click()
    wait_until(lambda: len(second.text_settings.non_answers) == 3)
    assert {"n/a", "nope"} < set(second.text_settings.non_answers)
    app.wait_until_idle()
    open_tab(app, "Remove")
    app.tick("Remove this collection")
    app.find_button("Remove for good").dblclick()
    wait_until(lambda: len(workspace.list_collections()) < 2)
    app.wait_until_idle()
    assert workspace.list_collections() == [first]


def test_a_setting_that_is_typed_without_enter_is_stored_with_the_next_choice(app, study):
    app.open("train")
    app.main.get_by_text("Advanced settings").click()
    app.page.get_by_role("textbox", name="Or another encoder").fill("own.vec")
    app.choose("Method", "As published: doc-rep")
    assert (study.settings.encoder, study.settings.method) == ("own.vec", "doc-rep")


def test_cancel_stops_a_run_and_the_one_asked_for_behind_it(app, study, workspace):
    study.update_settings(steps=10**6)
    app.open("seeds")
    app.find_button("Train", app.main).dblclick()
    app.expect_text("Training on the")
    app.go_to("Seeds")
    app.type("Seed words", "invoice, fee", app.open_card(0))
    app.click("Train", app.main)
    app.expect_text("Waiting behind it")
    app.find_button("Cancel").click()
    app.expect_text("Training was cancelled")
    jobs = JobQueue(workspace).find_jobs(TrainRequest, seed_set=study.id)
    assert [job.read_status().state for job in jobs] == ["cancelled"] * 2
    study.update_settings(steps=20)
    app.click("Train", app.main)
    expect(app.main.get_by_text("Run 1 is ready")).to_be_visible()
