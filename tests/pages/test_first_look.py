"""Test what the pages show while a seed set's first training is still to finish."""

import pytest
from tickets import BILLING

from sd2c_core.workspace import CollectionMapRequest, Jobs
from sd2c_core.workspace.jobs import worker

pytestmark = pytest.mark.slow


@pytest.fixture
def finish_training(app, study):
    """Queue a training that waits, and return a function that lets it finish."""
    Jobs(app.queue, study).submit_training()
    app.does_jobs = False

    def finish():
        worker.do_job(worker.pick_next_job(app.queue), app.queue)
        app.rerun()

    return finish


def test_the_preview_is_provisional_and_the_run_takes_its_place(app, finish_training):
    app.open("explore")
    app.expect_text("These counts are provisional")
    assert app.read(".sd-standing") == ["Provisional counts, unchecked"]
    assert app.read(f'[data-link="{BILLING}"] .sd-row b') == ["Billing", "60"]
    assert not app.queue.find_jobs(CollectionMapRequest)
    for title in ("Share", "Explore"):
        app.go_to(title)
        assert [button.label for button in app.page.download_button] in ([], ["Project"])

    app.type("Search", "invoice")
    app.open_card(BILLING)
    app.click("Open")
    opened = app.read(".sd-text", app.dialog)
    finish_training()
    assert app.read(".sd-scope b") == ["Run 1"]
    assert "provisional" not in app.read_text().lower()
    assert app.read_text().lower().count("unchecked") == 1
    assert app.find_download("Download the table")
    assert app.list_widgets("button", "Search: invoice") and app.list_widgets(
        "button", "Cluster: B"
    )
    assert app.read(".sd-text", app.dialog) == opened


def test_an_edit_during_the_training_is_not_promised_final_counts(app, study, finish_training):
    study.add_word(BILLING, "pizza")
    app.open("explore")
    app.expect_text("The training below lacks your latest edits")
    assert "final counts appear here" not in app.read_text()
    app.click("Train again")
    app.expect_text("the final counts appear here when training is done")
    assert Jobs(app.queue, study).find_training_jobs()[-1].request.inputs == study.inputs


def test_the_train_page_leads_to_the_preview(app, finish_training):
    def has_link():
        return any("provisional map" in link.proto.label for link in app.page.get("page_link"))

    app.open("train")
    assert has_link()
    finish_training()
    assert not has_link()


def test_a_method_without_a_preview_says_when_its_clusters_come(app, study, finish_training):
    study.update_settings(method="doc-c")
    app.open("explore")
    app.expect_text("The clusters appear here when training is done.")
    assert not app.select(".sd-cluster")
