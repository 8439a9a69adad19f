"""Test what every page shares: progress bars, changing page, Undo, and a training that failed."""

from contextlib import contextmanager

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from sd2c_core.base.atomic import write_atomically
from sd2c_core.models.records import write_record
from sd2c_core.workspace.jobs.queue import FAILED, RUNNING, Job, JobQueue, JobStatus
from sd2c_core.workspace.jobs.requests import TrainRequest
from sd2c_core.workspace.storage.folders import generate_id

pytestmark = pytest.mark.slow

# This lets a test make the page's repeating timers fall due at the worst moment, and delays the
# server's messages as a busy machine does.
CONTROL_TIMING = """
const { setInterval: start, clearInterval: stop } = window, timers = new Map();
window.setInterval = (callback, ms) => {
    const id = start(callback, ms);
    timers.set(id, callback);
    return id;
};
window.clearInterval = id => { timers.delete(id); stop(id); };
window.fireTimers = () => timers.forEach(callback => callback());
const listen = WebSocket.prototype.addEventListener;
WebSocket.prototype.addEventListener = function (type, listener) {
    const delayed = event => setTimeout(() => listener(event), 300);
    listen.call(this, type, type === "message" ? delayed : listener);
};
"""
CLICK_AS_TIMERS_FIRE = """button => {
    button.click();
    fireTimers();
    for (const end = performance.now() + 600; performance.now() < end; );
}"""


@contextmanager
def pretend_training(workspace, study):
    """Yield a training job that runs for as long as the block does, and that no worker touches."""
    job = Job(JobQueue(workspace).folder / generate_id())
    request = TrainRequest(study.collection.id, study.id, study.inputs, restored_run="")
    with write_atomically(job.folder) as draft:
        write_record(draft / "request.json", "job", request)
        Job(draft).write_status(JobStatus(RUNNING, stage="Learning", done=1, total=10))
    with FileLock(job.lock_path):
        yield job


def test_a_click_beside_a_progress_bar_acts_once(app, trained_study, workspace):
    for steps in range(61, 67):
        trained_study.update_settings(steps=steps)
    app.page.add_init_script(CONTROL_TIMING)
    with pretend_training(workspace, trained_study):
        app.open("explore")
        app.expect_text("Learning: 1 of 10")
        for steps in (65, 64):
            app.find_button("Undo").evaluate(CLICK_AS_TIMERS_FIRE)
            app.page.wait_for_timeout(1000)
            app.wait_until_idle()
            assert trained_study.settings.steps == steps


def test_a_page_that_is_reached_beside_a_progress_bar_stays(app, trained_study, workspace):
    app.page.add_init_script(CONTROL_TIMING)
    with pretend_training(workspace, trained_study):
        app.open("compare")
        app.expect_text("Learning: 1 of 10")
        restore = app.find_button("Restore its seeds")
        restore.evaluate("button => { button.click(); setTimeout(fireTimers, 100); }")
        expect(app.page).to_have_title("Seeds · SD2C")
        app.page.wait_for_timeout(3000)
        app.wait_until_idle()
        expect(app.main.locator("h1")).to_have_text("Seeds")


def test_the_bar_follows_a_training_and_only_train_keeps_its_failure(app, trained_study, workspace):
    with pretend_training(workspace, trained_study) as job:
        app.open("train")
        losses = [{"loss": 2.0}, {"loss": 1.0}]
        job.write_status(JobStatus(RUNNING, stage="Learning", done=5, total=10, losses=losses))
        app.expect_text("Learning: 5 of 10")
        app.expect_text("Training round")
        app.go_to("Share")
        job.write_status(JobStatus(FAILED, reason="The disk is full."))
        app.expect_toast("Training failed")
    for title in ("Explore", "Compare", "Check", "Share"):
        app.go_to(title)
        expect(app.main.get_by_text("Training failed")).to_have_count(0)
    app.go_to("Train")
    app.expect_text("The disk is full")
    app.click("Close")
    app.open("train")
    expect(app.main.get_by_text("Training failed")).to_have_count(0)


def test_what_is_typed_without_enter_is_kept_on_changing_page(app, study):
    app.open("seeds")
    cluster = study.seeds.clusters[0]
    app.open_card(cluster.key).get_by_role("textbox", name="Seed words").fill("invoice, zebra")
    app.go_to("Collection")
    assert study.seeds.clusters[0].words == ("invoice", "zebra")

    app.go_to("Seeds")
    draft = app.page.get_by_role("textbox", name="Its seed words")
    draft.fill("app, crash")
    app.go_to("Train")
    app.go_to("Seeds")
    expect(draft).to_have_value("app, crash")

    name = app.open_card(cluster.key).get_by_role("textbox", name="Cluster name")
    name.fill(study.seeds.clusters[1].name)
    app.page.get_by_role("link", name="Train").click()
    app.expect_text("Not saved", within=app.page)


def test_every_page_has_the_same_undo_and_it_says_what_it_takes_back(app, trained_study):
    key, sidebar = trained_study.seeds.clusters[0].key, app.page.get_by_test_id("stSidebar")
    app.open("seeds")
    app.type("Seed words", "invoice, refund, zebra", within=app.open_card(key))
    app.expect_text("zebra", within=sidebar)
    app.page.get_by_role("textbox", name="New cluster").press("a")
    app.press("Control+z")
    assert "zebra" in trained_study.seeds.clusters[0].words
    place = app.find_button("Undo", within=sidebar).bounding_box()
    for title in ("Collection", "Explore", "Train", "Compare", "Check", "Share"):
        app.go_to(title)
        expect(app.page.get_by_role("button", name="Undo")).to_have_count(1)
        assert app.find_button("Undo").bounding_box() == place
    app.press("Control+z")
    app.expect_toast("Undone")
    assert "zebra" not in trained_study.seeds.clusters[0].words
    app.press("Control+Shift+z")
    app.expect_toast("Redone")
    assert "zebra" in trained_study.seeds.clusters[0].words
