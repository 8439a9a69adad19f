"""Misspellings are added with one click, and a caption's button changes the base."""

import pandas as pd
import pytest
from tickets import BILLING, SEEDS, study_of

pytestmark = pytest.mark.slow


def test_one_click_adds_the_misspellings_and_another_widens_the_base(app, workspace, table):
    texts = [*table["text"], "an invoise", "a refnd", "my invioce", "n/a", "?"]
    study = study_of(workspace.folder, pd.DataFrame({"text": texts}))
    app.open("seeds")
    card = app.open_card(BILLING)
    card.get_by_role("button", name="invioce 1").click()
    app.click("+ Add 2 misspellings")
    app.expect_text("invoise 1")
    assert set(study.seeds["Billing"].words) == {*SEEDS["Billing"], "invoise", "refnd"}
    app.click("Undo")
    assert list(study.seeds["Billing"].words) == SEEDS["Billing"]

    app.go_to("Explore")
    app.expect_text("the base leaves out 2 non-answers")
    app.click("Include the non-answers")
    app.expect_text("the base of 245 includes 2 non-answers")
