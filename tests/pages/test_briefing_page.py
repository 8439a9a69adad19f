"""Test the editing of a briefing on the Share page."""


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
