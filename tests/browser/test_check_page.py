"""Test the Check page: suggested words, training labels and the audit."""

import random
import re

import pandas as pd
import pytest
from browser_driver import wait_until
from playwright.sync_api import expect
from tickets import BILLING, DELIVERY, LOGIN, SEEDS, THEMES, study_of, ticket, tickets, trained

from sd2c_core.workspace import AnnotationView, LabelActions, RunView

pytestmark = pytest.mark.slow

RNG = random.Random(0)
# These tickets hold a seed of Billing, but are about food.
TRAPS = pd.DataFrame(
    {"text": [f"{ticket(RNG, 'Food')} refund" for _ in range(30)], "label": "Food"}
)
TABLE = pd.concat([tickets()[["text", "label"]], TRAPS], ignore_index=True)
TRUE_LABELS = dict(zip(TABLE["text"], TABLE["label"], strict=True))


def find_text(app, container_key):
    return app.main.locator(f".st-key-{container_key} .sd-text").first


def read_answers(study, key):
    labels = study.seed_set.labels.get_training_labels(study.seeds.get_cluster(key))
    return [label.value for label in labels.values()]


def read_ticks(study, key):
    labels = study.seed_set.labels.get_ticks(study.seeds.get_cluster(key))
    return [label.value for label in labels.values()]


def tick_next_texts(study, n_texts):
    """Tick the next texts of the check with their true labels, without the page."""
    view = RunView.from_study(study, study.history.newest_id)
    drawn = AnnotationView(view).audit_sampler.list_next_documents(n_texts).tolist()
    texts, ids = study.load_features().documents.texts.to_pylist(), view.run.document_ids.tolist()
    LabelActions(study).add_audit_labels(
        {
            cluster: {ids[index]: TRUE_LABELS[texts[index]] == cluster.name for index in drawn}
            for cluster in study.seeds.clusters
        }
    )


def go_to_step(app, name):
    """Open one of the page's panels by the keyboard alone."""
    app.tab_to("1. Words")
    while name not in app.page.evaluate("document.activeElement.innerText"):
        app.page.keyboard.press("ArrowRight")
    app.press("Space")


def test_by_keyboard_from_words_to_checked_counts_in_excel(app, server, workspace, tmp_path):
    study = study_of(workspace.folder, TABLE)
    study.set_counts_mentions(True)
    trained(study)
    app.open("check")
    while not app.main.get_by_text('means "Billing"').count():
        app.press("Shift+ArrowRight")
    labels = app.main.locator(".st-key-offered label").all_inner_texts()
    offered = [re.match(r"(.)\s(.+): adds", label).groups() for label in labels]
    accepted = [(key, word) for key, word in offered if word in THEMES["Billing"].split()][:2]
    app.press(*(key for key, _ in accepted), "Enter")
    wait_until(lambda: len(study.history.ids) == 2)
    assert list(study.seeds["Billing"].words[2:]) == [word for _, word in accepted]
    app.expect_text("Run 2")

    tick_next_texts(study, 25)
    go_to_step(app, "2. Check the counts")
    for number in range(26, 31):
        label = TRUE_LABELS[find_text(app, "to-check").inner_text()]
        app.press(*(str(key) for key, name in enumerate(SEEDS, 1) if name == label), "Enter")
        app.expect_text(re.compile(f"^{number} texts? ticked"))
    audit_labels = read_ticks(study, BILLING)
    assert len(audit_labels) == 30 and 0 < sum(audit_labels) < 30
    app.tab_to("Show the checked counts")
    app.press("Space")
    estimate = app.main.locator("li", has_text="Billing:").inner_text()

    app.tab_to("Share")
    app.press("Enter")
    app.expect_text("The table")
    app.tab_to("Excel")
    with app.page.expect_download() as download_event:
        app.page.keyboard.press("Enter")
    download_event.value.save_as(tmp_path / "out.xlsx")
    summary = pd.read_excel(tmp_path / "out.xlsx", "Summary").iloc[0]
    columns = ["documents", "checked count", "checked low", "checked high"]
    assert [int(number) for number in re.findall(r"\d+", estimate)] == list(summary[columns])


def test_mentions_are_edited_in_the_list_the_dialog_and_a_whole_queue(app, workspace):
    trained(study := study_of(workspace.folder, TABLE))
    app.open("explore")
    app.type("Search", "pizza refund")
    app.main.get_by_label("Add a mention").first.select_option(label="Login")
    app.expect_text("✓ Login")
    app.click("Open")
    app.tick("Delivery", app.dialog)
    app.click("Save its mentions")
    assert read_answers(study, LOGIN) == read_answers(study, DELIVERY) == [True]
    app.click("Review them")
    expect(app.main.get_by_role("combobox", name="Queue")).to_have_value(re.compile("pizza refund"))
    app.main.get_by_test_id("stPopoverButton").filter(has_text="All ").first.click()
    app.choose("Cluster", "Billing", app.popover)
    app.click("They do not")
    app.close_popover()
    assert set(read_answers(study, BILLING)) == {False}
    expect(app.main.locator(".sd-items .sd-on", has_text="Billing")).to_have_count(0)
    app.click("Undo")
    assert not read_answers(study, BILLING)


def test_back_brings_a_row_with_its_ticks(app, trained_study):
    app.open("check")
    app.click("2. Check the counts")
    app.tick("Login")
    app.press("Enter")
    app.click("Back")
    expect(app.main.get_by_role("checkbox", name="Login")).to_be_checked()
    assert not trained_study.seed_set.labels.has_audit_labels
