"""Test the app's main job from end to end: a file goes in, and a table of clusters comes out."""

import re

import pandas as pd
import pytest
from browser_driver import AppDriver, AppServer, pause_worker, wait_until
from playwright.sync_api import expect
from pptx import Presentation
from tickets import LOGIN, SEEDS

from sd2c_core.workspace.jobs.queue import Job, JobQueue
from sd2c_core.workspace.jobs.requests import TrainRequest

pytestmark = pytest.mark.slow


def test_from_a_csv_to_the_downloaded_table(app, server, workspace, table, tmp_path):
    table.to_csv(tmp_path / "tickets.csv", index=False)
    app.open()
    app.upload(tmp_path / "tickets.csv")
    app.click("Next: seeds")
    for name, words in SEEDS.items():
        app.add_cluster(name, ", ".join(words))
    app.go_to("Train")
    app.main.get_by_text("Advanced settings").click()
    app.type("Training steps", "600")
    app.find_button("Train", app.main).click()
    queue = JobQueue(workspace)
    wait_until(
        lambda: any(
            status.is_active and status.losses
            for status in map(Job.read_status, queue.find_jobs(TrainRequest))
        )
    )
    with pause_worker(workspace.folder):  # The training must outlast the reload and the restart.
        app.expect_text("Training on the CPU")
        app.page.reload()
        expect(app.find_button("Cancel")).to_be_visible()
        server.kill()
        server.start()
    app.open("train")
    app.expect_text("Run 1 is ready")
    app.main.get_by_text("Advanced settings").click()
    app.type("Training steps", "100")
    app.click("Explore the map")
    assert set(SEEDS) <= set(app.read_map_labels())
    app.expect_text("overcharged", app.main.locator(".sd-words"))

    app.type("Seed words", "pizza, salad", app.open_card(LOGIN))
    app.click("Train again")
    app.expect_text("Run 2:")
    expect(app.main.locator(".sd-cluster", has_text=re.compile("^Login"))).to_contain_text(
        re.compile("pizza|salad")
    )
    exported = pd.read_csv(app.download("Download the table").path(), dtype=str)
    assert exported[table.columns].equals(table)
    assert (exported["cluster"][table["label"] == "Food"] == "Login").mean() > 0.9


def test_a_published_variant_reaches_its_map(app, trained_study):
    app.open("train")
    app.main.get_by_text("Advanced settings").click()
    app.choose("Method", "As published: doc-c")
    app.type("Pretraining epochs", "2")
    app.type("Fine-tuning epochs", "3")
    app.click("Train", app.main)
    app.click("Explore the map")
    assert set(app.read_map_labels()) & set(SEEDS)
    run = trained_study.previous_run
    assert (run.settings.method, len(run.losses), run.map_kind) == ("doc-c", 5, "UMAP")


def test_one_click_leads_to_the_demos_map_and_on_to_its_findings_and_slides(app):
    app.open()
    app.click("Open the demo")
    assert {"Health", "Education"} <= set(app.read_map_labels())
    app.expect_text("Run 1:")
    app.go_to("Share")
    app.expect_text(re.compile("comes? up most"))
    slides = Presentation(app.download("Slides").path()).slides
    assert "have grown" in slides[1].shapes.title.text
    app.click("What is changing")
    expect(app.main.locator(".st-key-shares .xtick").first).to_contain_text("19")
    for title in ("Seeds", "Train", "Compare", "Check", "Share", "Collection"):
        app.go_to(title)
        assert not app.main.get_by_test_id("stAlertContentError").count()


def test_local_paths_are_off_where_other_hosts_are_served(browser, tmp_path):
    server = AppServer(
        tmp_path / "workspace",
        environment={"STREAMLIT_SERVER_ALLOWED_HOSTS": "127.0.0.1 sd2c.example"},
        with_worker=False,
    )
    try:
        app = AppDriver(browser, server)
        app.open()
        app.page.get_by_role("tab", name="Local path").click()
        app.expect_text("Local paths are off")
    finally:
        server.close()
