"""Test what the pages say while a new wave is being sorted, and when runs differ by a wave."""

import pandas as pd
import pytest

from sd2c_core.workspace import Jobs

pytestmark = pytest.mark.slow


def test_a_wave_asks_for_no_training_and_its_texts_are_said_not_to_be_compared(app, trained_study):
    app.does_jobs = False
    wave = pd.DataFrame({"text": ["A second invoice came", "My password is lost again"]})
    Jobs(app.queue, trained_study).add_wave(wave, "May")
    for page in ("explore", "review", "compare", "share"):
        app.open(page)
        app.expect_text("A run that counts them follows")
        assert all(button.disabled for button in app.list_widgets("button", "Train again")), page
        if page == "explore":
            app.expect_text("Since Run 1, not counting new texts, ")
    app.click("What is changing")
    assert len(app.read_progress_bars()) == 1

    app.does_jobs = True
    app.open("compare")
    app.expect_text("That leaves out 2 documents whose text is not in Run 1.")
    assert "from one Other to another" not in app.read_text()
