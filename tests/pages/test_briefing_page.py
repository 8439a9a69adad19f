"""Test the editing of a briefing on the Share page."""

from sd2c_core.findings.tone import NEGATIVE
from sd2c_core.workspace import JobQueue, Jobs, RunView, open_demo


def test_edits_show_at_once_and_a_slide_is_deleted_only_on_confirmation(app, trained_study):
    app.open("share")
    app.type("The slide's title", "Act now")
    assert "2. Act now" in app.read(".sd-slides .sd-pick")
    app.click("Add a slide of your own")
    app.type("The slide's title", "Call 020 7946 0958")
    app.expect_text("masked in your own words too")
    app.click("Delete")
    assert trained_study.seed_set.story.own_slides
    app.click("Delete this slide")
    assert not trained_study.seed_set.story.own_slides


def test_complaints_can_be_kept_out_of_the_briefing(app, trained_study, monkeypatch):
    tones = property(lambda view: NEGATIVE * view.run.assignment.mentions)
    monkeypatch.setattr(RunView, "tones", tones)
    app.open("share")
    assert "main complaints" in app.read(".sd-slides .sd-pick")[1]
    app.tick("With complaints and praise")
    assert "complaints" not in " ".join(app.read(".sd-slides .sd-pick"))


def test_the_demo_is_not_briefed_as_feedback(workspace, monkeypatch):
    monkeypatch.setattr(Jobs, "submit_training", lambda jobs: None)
    story = open_demo(JobQueue(workspace)).seed_set.story
    assert (story.uses_tone, story.document_word) == (False, "document")
