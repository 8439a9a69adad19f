"""Test the pages that show a run: Explore, Compare, Check, Share and Present."""

import re

import numpy as np
import pandas as pd
import pytest
from browser_driver import pause_worker, wait_until
from playwright.sync_api import expect
from tickets import BILLING, LOGIN, sizes, trained

from sd2c_core.workspace import LabelActions
from sd2c_core.workspace.jobs.queue import JobQueue
from sd2c_core.workspace.jobs.requests import RunMapRequest, TrainRequest

pytestmark = pytest.mark.slow


def find_scope_line(app):
    return app.main.locator(".sd-scope")


def test_a_move_in_the_dialog_and_a_double_click_give_one_new_run(app, trained_study, workspace):
    app.open("explore")
    app.type("Search", "invoice")
    app.click("Open")
    app.choose("It belongs in", "Login", app.dialog)
    app.click("Move", app.dialog)
    app.expect_toast('Moved 1 document to "Login"')
    app.find_button("Train again").dblclick()
    expect(find_scope_line(app)).to_contain_text("Run 2")
    app.wait_until_idle()
    assert len(trained_study.history.ids) == 2
    assert not JobQueue(workspace).find_jobs(TrainRequest, seed_set=trained_study.id)[1:]


def test_the_filter_and_the_way_of_counting_follow_the_user(app, mixed_study):
    app.open("explore")
    app.click("Filter")
    app.choose("By column", "ward", app.popover)
    app.page.keyboard.press("Escape")
    app.choose("ward is", "Tiny", app.popover)
    app.close_popover()
    app.expect_text("7 documents found")
    expect(app.main.locator(".sd-cluster", has_text="Login").locator(".sd-row")).to_contain_text(
        "1 14.3%"
    )
    app.click("Open")
    expect(app.dialog).to_contain_text("ward: Tiny")
    expect(app.dialog).not_to_contain_text(re.compile("ward: [AB]"))
    app.page.keyboard.press("Escape")
    app.tick("Mentions")

    scope = 'Run 1: 7 documents where ward is "Tiny", counted by mentions'
    app.go_to("Share")
    expect(find_scope_line(app)).to_have_text(scope)
    app.tick("Add the embeddings")
    sheets = pd.read_excel(app.download("Excel").path(), sheet_name=None)
    assert (len(sheets["Documents"]), sheets["Summary"]["counted"][0]) == (7, scope)
    assert {"map_x", "mentions: Login"} <= set(sheets["Documents"])
    assert "7 comments where ward is" in app.download("Report").path().read_text()
    app.main.get_by_role("link", name="Present on a projector").click()
    expect(app.main.locator(".sd-slide")).to_contain_text('where ward is "Tiny"')
    app.press("ArrowRight")
    app.expect_text("These counts are automatic, and unchecked")
    app.main.get_by_role("link", name="Leave").click()
    app.tick("Main cluster")
    app.click("Clear the filter")
    expect(find_scope_line(app)).to_contain_text(
        f"{sizes(mixed_study.previous_run).sum()} documents, counted"
    )
    app.click("Filter")
    app.slide("Margin", "ArrowRight")
    expect(find_scope_line(app)).to_contain_text("where the margin is from 0.1")


def slow_double_click(app, button):
    """Double-click so slowly that the page has been drawn again before the second click."""
    button.hover()
    for count in (1, 2):
        app.page.mouse.down(click_count=count)
        app.page.mouse.up(click_count=count)
        app.wait_until_idle()


def test_a_double_click_answers_one_document(app, trained_study):
    app.open("check")
    app.click("2. Check the counts")
    slow_double_click(app, app.main.get_by_role("button", name="Save, and next"))
    app.expect_text("1 text ticked")


def test_a_cancelled_map_can_be_asked_for_again(app, trained_study, workspace):
    queue = JobQueue(workspace)
    app.open("explore")
    app.click("Map options")
    app.choose("Colour by", "region")
    expect(app.map.locator(".sd-map-legend > *")).to_have_text(["North", "South"])
    with pause_worker(workspace.folder, "maps"):  # The job must be waiting when it is cancelled.
        app.tick("3-d")
        app.close_popover()
        app.click("Cancel")
        app.expect_text("Drawing the map was cancelled")
    app.click("Draw it again")
    expect(app.map.locator("#scene canvas")).to_be_attached()
    app.click("Map options")
    app.slide("Neighbours", "ArrowLeft")
    app.slide("Minimum distance", "ArrowLeft")
    wait_until(lambda: queue.find_jobs(RunMapRequest)[-1].request.options.min_distance == 0.25)


def test_restore_keeps_moves_and_a_double_click_deletes_one_run(app, trained_study):
    first_run = trained_study.previous_run
    trained_study.add_word(BILLING, "fee")
    LabelActions(trained_study).move_documents(first_run, np.array([0]), LOGIN)
    later_ids = [trained(trained_study).id for _ in range(2)]
    trained_study.set_lock(LOGIN, True)
    app.open("compare")
    app.choose("Go back to", "Run 1")
    app.click("Restore its seeds")
    app.click("Restore anyway", app.dialog)
    expect(app.page).to_have_title("Seeds · SD2C")
    app.expect_toast("You keep your answers and moves")
    assert (trained_study.seeds.clusters, trained_study.previous_run.id) == (
        first_run.seeds.clusters,
        first_run.id,
    )

    app.go_to("Compare")
    app.click("Delete it")
    slow_double_click(app, app.find_button("Delete this run for good"))
    assert trained_study.history.ids == [first_run.id, later_ids[1]]
    expect(app.main.get_by_test_id("glide-cell-0-0")).to_contain_text("Run 3")


def test_a_second_seed_set_gets_a_cross_table(app, trained_study):
    app.open("seeds")
    app.click("New seed set")
    app.type("Name of the seed set", "Meals")
    app.expect_toast("new seed set")
    app.add_cluster("Food", "pizza, salad")
    app.click("Train", app.main)
    app.expect_text("Run 1 is ready")
    app.go_to("Compare")
    app.choose("Seed set", "Topics")
    app.tick("Mentions")
    app.expect_text("Documents by mentions in both seed sets")
    expect(app.main.locator(".st-key-cross-table .xtick")).to_have_text(["Food", "Other"])


def test_scores_and_results_are_marked_when_out_of_date(app, trained_study):
    app.open("check")
    app.click("Stability")
    app.click("Measure stability")
    expect(app.main.get_by_test_id("glide-cell-2-0")).to_have_text("stable")
    app.click("Against labels")
    app.main.get_by_role("spinbutton", name="Runs of each").fill("1")
    app.tick("simulated seeds")
    app.click("Evaluate")
    expect(app.main.locator(".st-key-confusion .ytick")).to_have_count(4)
    app.expect_text("over 1 run")
    trained_study.collection.choose_rows("region", ["North"])
    app.go_to("Share")
    app.expect_text("Run 1 is out of date. Not yet in it: Another choice of rows")
    app.go_to("Check")
    app.click("Against labels")
    app.expect_text("These scores are out of date")
