"""Test what the Collection page says of a file's reading, and which choices a new reading keeps."""

import io
from dataclasses import replace

import pandas as pd
import pytest
from file_builders import make_csv, make_xlsx
from tickets import mixed_tickets, study_of, trained

from sd2c_core.counting import Survey
from sd2c_core.reading import ReadOptions, read_content

pytestmark = pytest.mark.slow

TEXTS = ["The lift was broken again", "Lovely staff at the desk", "Too dear for what it is"] * 4
TEAMS = ["Café", "Bar"] * 6
ROWS = [[team, text, text.upper(), 2] for team, text in zip(TEAMS, TEXTS, strict=True)]


def get_only(workspace):
    (collection,) = workspace.list_collections()
    return collection


def set_weight(collection, column):
    collection.update_metadata(lambda stored: replace(stored, survey=Survey(weight=column)))


def test_another_encoding_or_header_keeps_the_choices(app, workspace):
    content = make_csv([["a", "b", "c", "d"], ["Équipe", "Liked", "Détesté", "Poids"], *ROWS])
    collection = workspace.add_file("F", "f.csv", content, ReadOptions())
    set_weight(collection, "d")
    app.open()
    app.choose("Header", "Row 2")
    get_only(workspace).set_text_columns(["Détesté"])
    get_only(workspace).choose_rows("Équipe", ["Café"])
    app.rerun()
    for encoding, text_column in [("Western (cp1252)", "DÃ©testÃ©"), ("(utf-8)", "Détesté")]:
        app.choose("Encoding", encoding)
        collection = get_only(workspace)
        metadata = collection.metadata
        assert (metadata.taken.header_row, metadata.view.text_columns) == (2, (text_column,))
        assert (collection.load_corpus().row_mask.sum(), metadata.survey.weight) == (6, "Poids")
    assert metadata.view.where == {"Équipe": ("Café",)}


def test_a_new_reading_says_what_stays_in_the_earlier_collection(app, workspace):
    content = make_csv([["Team", "Liked", "Disliked", "w"], *ROWS])
    collection = workspace.add_file("F", "f.csv", content, ReadOptions())
    app.open()
    collection.add_wave(collection.table.head(3).assign(Liked="Fine", w=1), "June")
    collection.add_seed_set("Second")
    app.rerun()
    app.choose("Encoding", "Western (cp1252)")
    app.expect_toast('The new reading lacks the wave "June"; the seed set "Second".')
    app.expect_toast('in the earlier collection, "F".')


def test_a_sheet_gets_its_choices_and_its_name_back(app, workspace):
    content = make_xlsx(
        May=[["a", "b", "c", "d"], ["Team", "Liked", "Disliked", "w"], *ROWS],
        June=[["Team", "Comment"], *(row[:2] for row in ROWS)],
    )
    collection = workspace.add_file("f, May", "f.xlsx", content, ReadOptions("May", header_row=2))
    collection.set_text_columns(["Disliked"])
    collection.choose_rows("Team", ["Bar"])
    set_weight(collection, "w")
    may = collection.metadata
    app.open()
    app.choose("Sheet", "June")
    june = get_only(workspace).metadata
    assert (june.name, june.taken.header_row, june.survey) == ("f, June", 1, Survey())
    assert (june.view.text_columns, june.view.where) == (("Comment",), {"Team": ("Bar",)})
    app.expect_text('no longer applied: the text column "Disliked"; the weights in "w"')
    assert app.toasts == ["Read the file again."]
    app.choose("Sheet", "May")
    assert replace(get_only(workspace).metadata, other_sheets={}) == may


def test_a_chosen_column_is_not_called_a_guess(app, workspace):
    content = make_csv([["Team", "Liked", "Disliked", "w"], *ROWS * 20])
    collection = workspace.add_file("F", "f.csv", content, ReadOptions())
    app.open()
    app.expect_text('Taking "Liked" as the text is a close guess')
    app.expect_text("only the first 200 of your 240 rows")
    collection.set_text_columns(["Liked"])
    app.choose("Encoding", "Western (cp1252)")
    assert "guess" not in app.read_text()


def test_a_total_is_skipped_until_it_is_put_back(app, workspace):
    table = mixed_tickets()[["text"]].assign(w=2)
    table.loc[len(table)] = ["Total", 2 * len(table)]
    study = study_of(
        workspace.folder, read_content(table.to_csv(index=False).encode(), "f.csv").table
    )
    set_weight(study.collection, "w")
    trained(study)
    app.open("share")
    app.expect_text("gets an apostrophe before it")
    statuses = pd.read_csv(io.BytesIO(app.download("CSV")))["status"]
    assert list(statuses.index[statuses == "skipped"]) == [len(table) - 1]

    app.go_to("Collection")
    app.expect_text(f'The row "Total | {2 * len(table) - 2}" only sums up the rows above it')
    app.tick("Count totals as documents")
    assert study.collection.load_corpus().row_mask.all()
    app.go_to("Share")
    app.expect_text("out of date")
    trained(study)
    app.open("share")
    app.expect_text("You chose to count totals as documents.")
    assert "skipped" not in set(pd.read_csv(io.BytesIO(app.download("CSV")))["status"])


@pytest.mark.parametrize("path", ["~Documents/x.csv", "x" * 5000 + ".csv", "a\0b.csv"], ids=len)
def test_an_impossible_local_path_gets_a_message(app, monkeypatch, path):
    monkeypatch.setattr("pages.panels.collection.sources.is_local_server", lambda: True)
    app.open()
    app.type("A file or a folder", path)
    app.expect_text("Could not open")
