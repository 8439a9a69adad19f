"""Test what the Seeds page stores and says: codebooks, numbers, misspellings and advice."""

import re

import pandas as pd
import pyreadstat
import pytest
from tickets import BILLING, LOGIN, SEEDS, THEMES, study_of

from pages.shared.document_heading import build_document_heading
from sd2c_core.workspace import RunView

pytestmark = pytest.mark.slow


def paste(app, text):
    app.dialog.text_area[0].set_value(text)
    app.click("Read it")


def test_a_pasted_codebook_is_shown_first_and_is_one_undo(app, study):
    app.open("seeds")
    app.click("Paste a codebook")
    paste(app, "Pizza, Soup")
    app.expect_text("one name, several names", app.dialog)
    paste(app, "10\tPizza\n20\t<b>*Soup*</b>\tsoup, bread\n99\tOther things")
    rows = app.read("tr", app.dialog)
    assert "pizza · from its name" in rows[1] and "<b>*Soup*</b>" in rows[2]
    assert len(study.seeds) == 3
    app.click("Add 3 clusters")
    app.expect_toast("You now have 6 clusters")
    assert study.seeds.numbers == [1, 2, 3, 10, 20, 99]
    app.click("Undo")
    assert len(study.seeds) == 3


def test_a_codebook_asks_before_it_replaces_a_locked_cluster(app, trained_study):
    trained_study.set_lock(BILLING, True)
    app.open("seeds")
    for answer, names in (
        ("Cancel", ["Billing", "Delivery", "Login"]),
        ("Keep what is locked", ["Billing", "Food"]),
        ("Replace it too", ["Food"]),
    ):
        app.upload("book.csv", b"cluster,seed words\nFood,pizza\n")
        app.expect_text('You have locked "Billing"', app.dialog)
        app.click(answer, app.dialog)
        assert app.dialog is None
        assert trained_study.seeds.names == names
    app.tick("column")
    assert b"cluster,Food" in app.download("CSV")
    assert app.download("Seeds file") == b"Food: pizza\n# number: 4\n"


def test_a_new_number_is_in_the_spss_file_without_training_again(app, trained_study, tmp_path):
    app.open("seeds")
    app.open_card(BILLING)
    app.type("Number", "2")
    app.expect_text("cannot both have the number 2")
    app.type("Number", "110")
    app.go_to("Share")
    (tmp_path / "out.sav").write_bytes(app.download("SPSS"))
    _, metadata = pyreadstat.read_sav(tmp_path / "out.sav")
    assert metadata.variable_value_labels["cluster"][110] == "Billing"


def test_one_click_adds_the_misspellings_and_another_widens_the_base(app, workspace, table):
    texts = [*table["text"], "an invoise", "a refnd", "my invioce", "n/a", "?"]
    study = study_of(workspace.folder, pd.DataFrame({"text": texts}))
    app.open("seeds")
    app.open_card(BILLING)
    app.click("invioce 1 ✕")
    app.click("+ Add 2 misspellings")
    app.expect_text("invoise 1")
    assert set(study.seeds["Billing"].words) == {*SEEDS["Billing"], "invoise", "refnd"}
    app.click("Undo")
    assert list(study.seeds["Billing"].words) == SEEDS["Billing"]

    app.go_to("Explore")
    app.expect_text("the base leaves out 2 non-answers")
    app.click("Include the non-answers")
    app.expect_text("the base of 245 includes 2 non-answers")


def test_a_large_other_brings_an_offer_to_assign_everything(app, study):
    app.open("seeds")
    app.open_card(BILLING)
    app.expect_text("Mentions: 60")
    app.expect_text("25% of the documents have none of your clusters")
    app.click("Sort everything")
    assert study.settings.other == 0
    assert not app.list_widgets("button", "Sort everything")


def test_a_published_method_says_what_it_will_do_and_shows_no_preview(app, study):
    study.update_settings(method="doc-c")
    app.open("seeds")
    app.open_card(BILLING)
    app.expect_text("starts each cluster at the mean vector of its seed words")
    app.expect_text("a run's counts are on Explore")
    assert not app.select(".sd-bar")
    assert not app.list_widgets("slider select_slider", "Who may join")
    app.click("Use the guided method")
    assert app.select(".sd-bar") and app.list_widgets("slider select_slider", "Who may join")


def test_a_mention_whose_text_has_no_main_cluster_says_so(trained_study):
    trained_study.set_counts_mentions(True)
    view = RunView.from_study(trained_study, trained_study.history.newest_id)
    in_other = (view.clustering.assignment.cluster >= len(SEEDS)).nonzero()[0][0]
    assert "· no main cluster" in build_document_heading(view, in_other, BILLING)


def test_a_clusters_options_are_stored_and_a_lock_refuses_a_merge(app, trained_study):
    app.open("seeds")
    app.open_card(BILLING)
    app.type("What this cluster means", "Money")
    app.tick("Lock: keep")
    billing = trained_study.seeds["Billing"]
    assert (billing.note, billing.locked) == ("Money", True)
    app.open_card(LOGIN)
    app.choose("Merge into", "Billing")
    app.expect_text('"Billing" is locked')
    app.click("Remove")
    assert trained_study.seeds.names == ["Billing", "Delivery"]
    rows = app.select(".sd-pick")
    food = next(row for row in rows if re.search("Other.*(pizza|soup|menu)", row.text()))
    app.open_card(food.attributes["data-link"])
    app.click("Make it a cluster")
    assert trained_study.seeds.clusters[-1].words[0].split()[0] in THEMES["Food"]
