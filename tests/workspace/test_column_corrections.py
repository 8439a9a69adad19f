"""Corrections to a column's reading are stored with the collection, and change no cell."""

from dataclasses import replace

import pandas as pd
from tickets import study_of

from sd2c_core.reading import ColumnOptions, read_column
from sd2c_core.workspace import Workspace, export_project, import_project

TABLE = pd.DataFrame(
    {
        "text": ["late parcel", "wrong invoice", "lost password"],
        "used": ["Cafe", "Cafe;Clinic", "Clinic"],
        "age": ["20", "30", "-99"],
        "sent": "01/02/2025",
        "paid": "03/04/2025",
    }
)


def test_corrections_are_merged_and_travel_in_a_project(tmp_path):
    collection = study_of(tmp_path / "mine", TABLE).collection
    collection.correct_column("age", kind="number")
    collection.edit_missing_values("age", before=["-99"], after=["20"])
    imported = import_project(
        Workspace.open(tmp_path / "theirs"), export_project(collection), "a.zip"
    )
    assert read_column(imported.table, "age").missing_counts == {"20": 1}
    assert imported.table.to_dict() == TABLE.to_dict()
    imported.edit_missing_values("age", before=["20"], after=["-99"])
    assert read_column(imported.table, "age").missing_counts == {"-99": 1}


def test_an_earlier_choice_of_day_first_holds_until_it_is_changed(tmp_path):
    collection = study_of(tmp_path, TABLE).collection
    orders = {"sent": True, "paid": False}
    collection.update_metadata(lambda stored: replace(stored, day_first=orders))
    assert read_column(collection.table, "sent").dates.values[0].month == 2
    collection.correct_column("sent", date_order=None)
    assert read_column(collection.table, "sent").date_question
    assert collection.metadata.column_options["paid"] == ColumnOptions(date_order="mdy")


def test_the_choice_of_rows_follows_the_reading_and_an_earlier_view_does_not(tmp_path):
    collection = study_of(tmp_path, TABLE).collection
    collection.choose_rows("used", ["Cafe"])
    collection.add_wave(pd.DataFrame({"text": ["new"], "used": ["Shop;cafe"]}), "May")
    earlier_view = collection.view
    collection.correct_column("used", kind="group")
    assert list(collection.load_corpus().row_mask) == [True, False, False, False]
    assert list(collection.load_corpus(earlier_view).row_mask) == [True, True, False, True]
