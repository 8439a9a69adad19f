"""Test what the Seeds page shows between an edit and its preview, and what an edit recomputes."""

from contextlib import contextmanager
from unittest import mock

import pytest
import streamlit as st
from tickets import BILLING, DELIVERY, LOGIN

from pages.panels.seeds import loop
from sd2c_core.inspection import seed_reports
from sd2c_core.workspace import Study

pytestmark = pytest.mark.slow

COUNTS = ".sd-line > b:nth-child(4)"


@contextmanager
def stop_before_the_preview():
    """End each rerun where it would wait for the preview, as the user's next input can."""
    with mock.patch.object(loop, "await_preview", lambda *args: st.stop()):
        yield


def test_a_seed_is_counted_before_the_preview_and_no_old_count_shows(app, study, table):
    app.open("seeds")
    n_rows = len(app.read(COUNTS))
    with stop_before_the_preview():
        app.type("Seed words", "invoice, pizza")
    assert f"pizza {table['text'].str.contains('pizza').sum()}" in app.read(".sd-chip")
    assert app.read(COUNTS) == ["…"] * n_rows
    app.expect_text("Updating the preview")
    assert "of the documents" not in app.read_text()

    app.rerun()
    assert app.read(COUNTS) == [str(count.n_rows) for count in study.make_preview().tally.counts]
    app.expect_text("With the last edit, ")


def test_only_the_latest_of_several_quick_edits_is_shown(app, study):
    app.open("seeds")
    with stop_before_the_preview():
        app.type("Seed words", "invoice, pizza")
        app.open_card(LOGIN)
        app.type("Seed words", "salad, soup")
    app.rerun()
    assert app.read(COUNTS) == [str(count.n_rows) for count in study.make_preview().tally.counts]
    app.expect_text("With the last edits, ")


def test_undo_during_a_preview_brings_back_the_earlier_counts(app, study):
    app.open("seeds")
    counts = app.read(COUNTS)
    with stop_before_the_preview():
        app.type("Seed words", "pizza")
        app.click("Undo")
    assert app.read(COUNTS) == counts


def test_a_failed_preview_is_told_and_tried_again(app, study):
    app.open("seeds")
    study.add_word(BILLING, "pizza")
    with mock.patch.object(Study, "make_preview", side_effect=MemoryError("too large")):
        app.page.run()
    app.expect_text("too large")
    assert "Updating" not in app.read_text() and set(app.read(COUNTS)) == {"…"}
    app.rerun()
    app.expect_text("With the last edit, ")


def test_the_seed_field_is_made_anew_only_when_its_words_change_elsewhere(app, study):
    app.open("seeds")
    key = app.find_widget("text_input", "Seed words").key
    app.type("Seed words", "invoice;refund , invoice,")
    assert study.seeds["Billing"].words == ("invoice", "refund")
    assert app.find_widget("text_input", "Seed words").key == key
    study.add_word(BILLING, "fee")
    app.rerun()
    assert app.find_widget("text_input", "Seed words").value == "invoice, refund, fee"


def test_an_edit_examines_only_its_new_seed_but_updates_the_others_warnings(study):
    study.make_preview()
    study.add_word(DELIVERY, "Invoices")
    count_forms = seed_reports.count_matched_forms
    with mock.patch.object(seed_reports, "count_matched_forms", wraps=count_forms) as spy:
        reports = study.make_preview().reports
    assert spy.call_count == 1
    assert reports["Billing"][0].warnings == ['shared with "Delivery"']
    study.undo()
    assert study.make_preview().reports["Billing"][0].warnings == []
