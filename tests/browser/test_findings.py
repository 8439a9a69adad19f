"""Test a new wave on the Share page."""

import re

import pytest
from tickets import study_of, tickets, trained

pytestmark = pytest.mark.slow


def test_a_new_wave_with_another_mix_is_no_change(app, workspace, tmp_path):
    def make_wave(themes, seed):
        table = tickets(60, themes, seed=seed).drop(columns=["date", "region"])
        return table.assign(desk=table.pop("label").map({"Billing": "Accounts"}).fillna("Help"))

    trained(study_of(workspace.folder, make_wave(("Billing", "Delivery", "Login"), 0)))
    make_wave(("Billing",) * 4 + ("Delivery", "Login"), 1).to_csv(
        tmp_path / "April.csv", index=False
    )
    app.open("share")
    app.click("What is changing")
    app.click("Waves")
    app.upload(tmp_path / "April.csv", app.popover)
    app.expect_text(re.compile("The mix of desk shifted.* It is not held constant"))
    app.click("Findings")
    app.expect_text(re.compile("“Billing” rose from .* The mix of desk shifted too"))
    app.click("What is changing")
    app.choose("At a constant mix of", "desk")
    app.expect_text("means that the mix explains it")
    report = app.download("Report").path().read_text()
    assert (
        "No theme clearly rose or fell from Tickets to April at a constant mix of desk." in report
    )
