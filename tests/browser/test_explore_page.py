"""Test the Explore page: from no seeds to a trained map, and editing beside that map."""

import re
from functools import partial

import pytest
from browser_driver import pause_worker
from playwright.sync_api import expect
from tickets import BILLING, LOGIN, SEEDS, THEMES

from sd2c_core.base.errors import pluralise
from sd2c_core.workspace import JobQueue, Jobs, list_studies

pytestmark = pytest.mark.slow

LIST_DOCUMENTS_IN_VIEW = """({ parentElement: { canvasMap } }) =>
    canvasMap.listDots().filter(dot => canvasMap.isInView(dot)).map(dot => dot.document)"""


def read_count(app, key):
    return int(app.find_row(key).locator(".sd-row b").last.inner_text())


def capture_map(app):
    return app.map.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")


def test_from_an_upload_to_a_trained_map_without_typing_a_seed(app, workspace, table, tmp_path):
    table.to_csv(tmp_path / "tickets.csv", index=False)
    app.open()
    app.upload(tmp_path / "tickets.csv")
    assert app.read_map_labels()
    app.click("Explore the map")
    app.expect_text("Not sorted yet")
    expect(app.main.get_by_text("rough one")).to_have_count(0)
    app.wait_until_idle()
    food = next(
        name for name in app.read_map_labels() if name.split(",")[0].split()[0] in THEMES["Food"]
    )
    app.select_with_loop(food, 40)
    app.expect_text(re.compile(r"\d+ documents selected"))
    app.click("Open")
    app.expect_text("Nearest neighbours", app.dialog)
    app.press("Escape")
    app.click("Make it a cluster")
    app.expect_text(re.compile(r"It holds \d+ documents that you chose, and .* came along"))
    app.click("What am I missing?")
    app.click("Add them all")
    app.click("Train", app.main)
    app.expect_text("Run 1:")
    app.wait_until_idle()
    (study,) = list_studies(workspace.list_collections()[0])
    assert {name[:20] for name in study.seeds.names} <= {
        name[:20] for name in app.read_map_labels()
    }
    is_in_first_cluster = study.previous_run.row_clusters == study.seeds.names[0]
    assert set(table["label"][is_in_first_cluster]) == {"Food"}


def test_an_edit_beside_the_map_recolours_it_and_says_what_moved(app, trained_study):
    app.open("explore")
    card = app.open_card(LOGIN)
    for part in (app.map, app.find_row(BILLING), card, app.main.locator(".sd-document").first):
        expect(part).to_be_in_viewport(ratio=0.9)
    before = capture_map(app)
    app.type("Seed words", "password, login, pizza, salad", card)
    app.expect_text("Since Run 1, 60 documents moved: Login +60")
    assert capture_map(app) != before and read_count(app, LOGIN) == 120
    app.click("Show them")
    app.expect_text("60 documents selected")
    app.click("Show Run 1")
    assert read_count(app, LOGIN) == 60
    app.click("Preview the edits")
    app.click("Undo")
    app.expect_text("Run 1:")


def test_a_selection_combines_with_a_search_on_both_maps_and_each_clears(app, trained_study, table):
    app.open("explore")
    app.read_map_labels()
    expect(app.main.get_by_text("Black ones")).to_have_count(0)
    app.select_with_loop("Other")
    app.expect_text("Black ones have no main cluster")
    count_line = app.main.get_by_text(re.compile(r"\d+ documents? (selected|found)"))
    n_selected = int(count_line.inner_text().split()[0])
    app.type("Search", "pizza")
    n_both = int(count_line.inner_text().split()[0])
    assert 0 < n_both < n_selected
    app.tick("The collection's own")
    app.expect_text("No seed shaped this map")
    documents = pluralise(n_both, "document")
    expect(count_line).to_have_text(f"{documents} selected")
    app.click("Move them")
    app.choose("Move them all to", "Login", app.popover)
    app.click("Move")
    app.expect_toast(f'Moved {documents} to "Login"')
    assert list(trained_study.seed_set.labels.main_keys.values()) == [LOGIN] * n_both
    app.expect_text("Run 1:")
    assert read_count(app, LOGIN) >= 60 + n_both
    app.close_popover()
    app.click("Selection")
    expect(count_line).to_have_text(f"{table['text'].str.contains('pizza').sum()} documents found")
    app.main.locator(".st-key-clear-search button").click()
    expect(app.page.get_by_role("textbox", name="Search")).to_have_value("")


def test_the_map_keeps_its_zoom_and_a_dot_can_be_read_and_the_map_saved(app, trained_study):
    app.open("explore")
    app.read_map_labels()
    app.page.mouse.click(*app.hover_over_dot())
    app.expect_text("1 document selected")
    read_zoom = partial(app.map.evaluate, "map => map.parentElement.canvasMap.scale")
    unzoomed = capture_map(app)
    app.map.get_by_label("Zoom in").click()
    app.wait_until_idle()
    assert capture_map(app) != unzoomed
    app.type("Search", "invoice")
    app.type("Seed words", "invoice, fee", app.open_card(BILLING))
    assert read_zoom() > 1
    assert app.download("⤓").path().read_bytes().startswith(b"\x89PNG")


def test_the_first_run_arrives_under_the_users_zoom_and_typing(app, study, workspace):
    with pause_worker(workspace.folder):
        Jobs(JobQueue(workspace), study).submit_training()
        app.open("explore")
        app.expect_text("These counts are provisional")
        assert set(SEEDS) <= set(app.read_map_labels())
        for width, height in [(1280, 720), (1440, 900)]:
            app.page.set_viewport_size({"width": width, "height": height})
            words = app.find_row(BILLING).locator(".sd-words")
            assert len(words.inner_text().split(", ")) >= 6
            assert words.evaluate("words => words.scrollWidth <= words.clientWidth")
        app.open_card(BILLING)
        app.hover_over_dot()
        app.page.mouse.wheel(0, -600)
        search = app.page.get_by_role("textbox", name="Search")
        search.press_sequentially("invo")
        in_view = set(app.map.evaluate(LIST_DOCUMENTS_IN_VIEW))
    app.expect_text("Training pulls each cluster together")
    app.wait_until_idle()
    expect(search).to_be_focused()
    expect(search).to_have_value("invo")
    app.expect_text("Cluster: Billing")
    assert app.map.evaluate("map => map.parentElement.canvasMap.scale") > 1
    assert len(in_view & set(app.map.evaluate(LIST_DOCUMENTS_IN_VIEW))) > len(in_view) / 2
