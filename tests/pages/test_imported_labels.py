"""Test how the Check page takes labels from files and from a coded column, and gives them back."""

import io
import random

import pandas as pd
import pytest
from tickets import DELIVERY, study_of, ticket, tickets, trained

from sd2c_core.workspace import AnnotationView, RunView

pytestmark = pytest.mark.slow


def list_labels(study):
    return AnnotationView(RunView.from_study(study, study.history.newest_id)).list_labels()


def test_files_and_a_coded_column_come_in_with_their_questions(app, workspace):
    rng = random.Random(0)
    # These tickets hold a seed of Billing, but are about food.
    traps = {"text": [f"{ticket(rng, 'Food')} refund" for _ in range(30)], "label": "Food"}
    table = pd.concat([tickets()[["text", "label"]], pd.DataFrame(traps)], ignore_index=True)
    trained(study := study_of(workspace.folder, table))
    app.open("check")
    app.click("In Excel")
    questions = pd.read_excel(io.BytesIO(app.download("Questions")))
    questions.assign(answer="no").to_excel(answered := io.BytesIO(), index=False)
    app.upload("questions.xlsx", answered.getvalue())
    app.expect_text("Took 60 answers")
    app.choose("Column", "label")
    app.tick("Rows that someone picked")
    app.click("Use it as the check")
    app.expect_text("Picked rows cannot check")
    app.click("Use it as answers")
    app.expect_text("This contradicts", app.dialog)
    app.click("Take the new")
    app.expect_text('no cluster\'s name: "food"')
    app.click("Your labels")
    for _ in ("the column", "the file"):
        app.click("Withdraw")
    app.expect_text("There are no labels yet")
    app.click("In Excel")
    app.tick("Every row")
    app.click("Use it as the check")
    app.expect_text(f"Took {len(table)} rows")
    app.click("Your labels")
    app.click("Withdraw")
    assert not study.seed_set.labels.has_audit_labels


def test_a_coded_column_is_undone_searched_corrected_and_taught_from(app, trained_study, table):
    app.open("check")
    app.click("In Excel")
    app.choose("Column", "label")
    app.tick("Every row")
    app.click("Use it as answers")
    app.expect_text("Took 720 answers")
    app.click("Undo")
    assert not list_labels(trained_study)
    assert "Took 720 answers" not in app.read_text()

    app.click("Use it as the check")
    app.click("2. Check the counts")
    app.tick("Show the checked counts")
    app.click("Use this sample to teach instead")
    app.click("Teach with it")
    assert [label.purpose for label in list_labels(trained_study)] == ["training"] * 720

    app.click("Your labels")
    app.click("Older")
    app.expect_text("21 to 40 of 720 labels")
    text = table["text"][1]
    app.type("Search your labels", text)
    app.choose("Label", "Yes")
    app.expect_text("1 to 1 of 1 label")
    app.click("Change to no")
    newest = list_labels(trained_study)[0]
    assert (newest.text, newest.cluster_key, newest.value) == (text, DELIVERY, "no")
