"""Test that a coding program's codebook, which has no seed words, is shown before it counts."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_file_without_seed_words_opens_in_the_dialog(app, study, tmp_path):
    path = tmp_path / "nvivo.csv"
    path.write_text("Name,Description,Files,References\nPizza,Any topping,2,12\nLogin,,3,7")
    app.open("seeds")
    app.click("Codebook")
    app.upload(path, within=app.popover)
    expect(app.dialog.locator("tr").nth(1)).to_contain_text("pizza · from its name")
    app.click("Replace mine with 2 clusters")
    app.expect_toast("You now have 2 clusters")
    assert [(cluster.words, cluster.note) for cluster in study.seeds.clusters] == [
        (("pizza",), "Any topping"),
        (("password", "login"), ""),
    ]
