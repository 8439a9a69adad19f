from dataclasses import replace

import pytest
from browser_driver import App, Server, launch
from playwright.sync_api import sync_playwright

from sd2c_core.reading.corpus import Corpus, View
from sd2c_core.workspace.jobs.warming import warm_umap
from sd2c_core.workspace.workspace import Workspace, remove_folder


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    warm_umap()
    running = Server(tmp_path_factory.mktemp("app") / "workspace")
    yield running
    running.close()


@pytest.fixture
def workspace(server):
    opened = Workspace.open(server.workspace)
    for collection in opened.collections():
        remove_folder(collection.folder)
    return opened


@pytest.fixture
def app(browser, server, workspace):
    opened = App(browser, server)
    yield opened
    assert not opened.main.get_by_text("This page failed").count()
    assert not opened.page.get_by_test_id("stException").count()
    assert not opened.outside
    opened.page.context.close()


@pytest.fixture
def trained(workspace, table, run):
    collection = workspace.add_collection("Tickets", Corpus.of(table), run.seeds)
    collection.add_run(
        replace(run, view=View(("text",)), seed_set=collection.seed_sets()[0].id, map_kind="PCA")
    )
    return collection
