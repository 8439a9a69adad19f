"""Test what Explore, Compare and Share say about a run."""

import io
import re

import openpyxl
import pandas as pd
import pytest
from tickets import BILLING, LOGIN, SEEDS, THEMES, study_of, tickets, trained

pytestmark = pytest.mark.slow

TWO_THEMES = "My password reset locked my login. The invoice shows a fee that I never agreed to."


def read_count(app, key):
    return int(app.read(f'[data-link="{key}"] .sd-row b')[-1])


def read_scope(app):
    (scope,) = app.read(".sd-scope")
    return scope


def test_the_dialog_and_the_list_mark_the_passage(app, workspace):
    trained(study_of(workspace.folder, pd.DataFrame({"text": [*tickets()["text"], TWO_THEMES]})))
    app.open("explore")
    app.type("Search", "agreed")
    assert app.read(".sd-passage") == ["agreed"]
    app.click("Open")
    assert app.read(".sd-text", app.dialog) == [TWO_THEMES]
    (passage,) = app.read(".sd-text .sd-passage", app.dialog)
    assert re.fullmatch(r"[^.]+\.", passage)
    app.expect_text("Billing: The invoice shows a fee that I never agreed to.", app.dialog)
    app.expect_text("Login: My password reset locked my login.", app.dialog)


def test_what_cleaning_took_is_counted_and_greyed_out(app, workspace):
    letter = "Thank you,\nMy invoice is bogus.\nKind regards,\nAnn Courier"
    trained(study_of(workspace.folder, pd.DataFrame({"text": [*tickets()["text"], letter]})))
    app.open()
    app.expect_text("in 1 of 241 rows")
    app.go_to("Explore")
    app.type("Search", "bogus")
    app.click("Open")
    assert app.read(".sd-text .sd-aside", app.dialog) == ["Kind regards,", "Ann Courier"]
    assert app.read(".sd-text .sd-seed", app.dialog) == ["invoice"]


def test_a_split_leaves_the_parents_count_unchanged(app, study):
    study.edit_words(BILLING, (), ("pizza", "salad"))
    trained(study)
    app.open("explore")
    before = read_count(app, BILLING)
    app.open_card(BILLING)
    app.click("Split")
    app.expect_toast('now stand under "Billing"')
    subcluster_keys = [cluster.key for cluster in study.seeds.clusters if cluster.parent]
    for state in ("Preview:", "Run 2:"):
        app.expect_text(state)
        sizes = [read_count(app, key) for key in subcluster_keys]
        assert read_count(app, BILLING) == before == sum(sizes) and min(sizes) > before / 3
        if state == "Preview:":
            app.click("Train again")


def test_a_cluster_whose_seeds_have_nothing_in_common_is_flagged(app, workspace, table):
    seeds = {"Billing": ["invoice", "fee", "price"], "Odd": ["salad", "captcha", "courier"]}
    trained(study_of(workspace.folder, table, seeds))
    app.open("explore")
    assert "may be the training's doing" in app.read('[data-link="1"]')[0]
    assert "nothing in common" not in app.read('[data-link="0"]')[0]


def test_compare_lists_the_documents_that_an_edit_moved(app, trained_study):
    trained_study.edit_words(LOGIN, (), ("pizza", "salad"))
    trained(trained_study)
    app.open("compare")
    app.expect_text('"Login": added "pizza", "salad"')
    app.choose("Read the moved documents", "→ Login")
    assert re.search(THEMES["Food"].replace(" ", "|"), app.read(".sd-document")[0])


def test_compare_says_how_many_documents_moved_within_other(app, study):
    runs = []
    for n_unseeded in (1, 3):
        study.update_settings(other=n_unseeded)
        runs.append(trained(study))
    before, after = (
        pd.Series(run.names)[run.assignment.cluster[run.document_of_row]].to_list() for run in runs
    )
    n_rows = sum(
        old != new and old.startswith("Other") and new.startswith("Other")
        for old, new in zip(before, after, strict=True)
    )
    app.open("compare")
    app.expect_text(f"That leaves out {n_rows} documents that only went from one Other to another")


def test_undoing_a_restore_shows_the_newest_run_again(app, trained_study):
    trained_study.add_word(BILLING, "fee")
    trained(trained_study)
    app.open("compare")
    app.choose("Go back to", "Run 1")
    app.click("Restore its seeds")
    app.go_to("Explore")
    for step, run_name in (("Undo", "Run 2"), ("Redo", "Run 1")):
        app.click(step)
        assert run_name in read_scope(app)


def test_each_collection_has_its_own_order_of_day_and_month(app, workspace, table):
    for name, date in (("American", "03/04/2025"), ("British", "01/02/2025")):
        study = study_of(workspace.folder, table.assign(date=date), name=name)
        trained(study)
    app.open("share")
    app.click("What is changing")
    app.expect_text("Left out: 240 documents")
    app.choose("Order of the dates", "Day first")
    app.expect_text("There is only one period")
    app.choose("Collection", "American")
    app.expect_text("Left out: 240 documents")
    assert study.collection.metadata.columns["date"].date_order == "dmy"


def test_a_downloaded_model_clusters_another_collection(app, trained_study, workspace):
    app.open("share")
    model = app.download("Model")
    study_of(workspace.folder, tickets(20, seed=9), seeds={}, name="April")
    app.go_to("Seeds")
    app.choose("Collection", "April")
    app.go_to("Share")
    app.upload("model.zip", model)
    app.click("Apply the model")
    app.click("Explore this result")
    assert read_count(app, BILLING) == 20
    assert any("Billing" in str(part.proto) for part in app.page.get("bidi_component"))


def test_a_new_run_stays_chosen_and_every_page_names_it(app, trained_study, table):
    trained(trained_study)
    app.open("explore")
    app.type("Search", "invoice")
    app.expect_text(f"{table['text'].str.contains('invoice').sum()} documents found")
    app.click("Open")
    assert "invoice" in app.read(".sd-text .sd-seed", app.dialog)
    (text,) = app.read(".sd-text", app.dialog)
    app.choose("It belongs in", "Login", app.dialog)
    app.click("Move", app.dialog)
    app.expect_toast('Moved 1 document to "Login"')
    assert "Run 2" in read_scope(app)
    assert "Login · corrected" in app.read(".sd-document")[0]
    app.click("Train again")
    assert "Run 3" in read_scope(app)
    app.type("Search", "refund")
    for title in ("Explore", "Compare", "Share"):
        app.go_to(title)
        assert "Run 3" in read_scope(app)
    assert app.find_download("CSV") == "Tickets-run-3-clusters.csv"
    exported = pd.read_csv(io.BytesIO(app.download("CSV")))
    assert exported.set_index("text")["cluster"][text] == "Login"

    app.choose("Run", "Run 1")
    app.go_to("Check")
    app.expect_text("Run 1, ")
    app.expect_text("This is an older run")
    app.click("Show the newest")
    app.go_to("Compare")
    app.expect_text("Your answers and moves count in both runs")
    app.choose("Compare Run 3 with", "Run 1")
    app.expect_text("From Run 1 to Run 3")


def test_from_a_messy_spreadsheet_to_shares_and_an_export(app, table):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Answers")
    for row in [
        ["Support tickets, 2025"],
        [],
        ["ID", "Comment", "Comment", None, "Date"],
        *table.to_numpy().tolist()[:100],
        [],
        *table.to_numpy().tolist()[100:],
    ]:
        sheet.append(row)
    book.save(content := io.BytesIO())
    app.open()
    app.upload("messy.xlsx", content.getvalue())
    app.choose("Which sheet?", "Answers")
    app.expect_text("Passed over 2 lines above the header")
    app.go_to("Seeds")
    for name, words in SEEDS.items():
        app.add_cluster(name, ", ".join(words))
    app.click("Train")
    app.go_to("Share")
    app.click("Who says what")
    app.choose("By", "Column 4")
    assert "North" in app.read(".sd-grid")[0]
    app.click("Findings")
    sheets = pd.read_excel(io.BytesIO(app.download("Excel")), sheet_name=None, dtype=str)
    assert list(sheets)[:4] == ["Documents", "Summary", "Codebook", "Who says what"]
    assert list(sheets["Documents"]["ID"]) == list(table["id"])
