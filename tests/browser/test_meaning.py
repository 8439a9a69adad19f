"""Test the choice of an encoder, and what a reload keeps."""

import os
import re

import pytest
from browser_driver import AppDriver, AppServer, find_free_port
from playwright.sync_api import expect
from tickets import SEEDS, study_of, tickets, trained

pytestmark = pytest.mark.slow


def test_a_reload_keeps_the_run_and_the_filter(app, mixed_study):
    trained(mixed_study)
    app.open("explore")
    app.choose("Run", "Run 1")
    app.click("Filter")
    app.choose("By column", "ward", app.popover)
    app.page.keyboard.press("Escape")
    app.close_popover()
    app.click("Filter")
    app.choose("ward is", "Tiny", app.popover)
    app.page.reload()
    app.expect_text('Run 1: 7 documents where ward is "Tiny"')


@pytest.mark.skipif(os.environ.get("HF_HUB_OFFLINE") == "1", reason="needs a download")
def test_one_click_turns_the_language_model_on_and_the_preview_uses_it(app, workspace):
    study_of(workspace.folder, tickets(30), {**SEEDS, "Food": ["restaurant meal"]})
    app.open("train")
    app.expect_text(re.compile("Downloads an encoder of 439 MB|already on this machine"))
    app.tick("More accurate, slower")
    expect(app.main.get_by_text("has read the documents")).to_be_visible(timeout=300_000)
    app.go_to("Seeds")
    app.expect_text(re.compile(r"0 with a seed word, \d\d inferred"), app.open_card(3))


def test_a_download_that_fails_says_so_and_loses_nothing(browser, tmp_path, table):
    study = study_of(tmp_path / "workspace", table)
    study.collection.update_text_settings(language="de")
    no_hub = {
        "HF_ENDPOINT": f"http://127.0.0.1:{find_free_port()}",
        "HF_HOME": str(tmp_path / "hub"),
    }
    server = AppServer(tmp_path / "workspace", environment=no_hub | {"NO_PROXY": "127.0.0.1"})
    try:
        app, inputs_before = AppDriver(browser, server), study.inputs
        app.open("seeds")
        app.expect_text("Choose English as their language")
        app.click("Use it (a download of 485 MB, once)")
        app.expect_text("could not be downloaded")
        app.expect_text("It reads in the standard way until")
        app.click("Go back to what I had")
        assert study.inputs == inputs_before
    finally:
        server.close()
