"""Test that a briefing stays consistent under the user's edits and ways of counting."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from sd2c_core.counting import Survey
from sd2c_core.counting.prevalence import Interval
from sd2c_core.findings import Deck, EditedTitle, ReportOptions, overview_slides
from sd2c_core.findings.tone import NEGATIVE, POSITIVE
from sd2c_core.workspace import BriefingActions, ReportActions

THEMES = np.repeat(["Billing", "Delivery", "Login"], [200, 120, 80])
IS_EVEN = np.arange(len(THEMES)) % 2 == 0


@pytest.fixture
def evidence(make_evidence):
    return make_evidence(THEMES)


def set_tones(evidence, is_negative_row):
    """Return the evidence in which these rows complain, and all others praise."""
    tone_of_document = np.full(len(evidence.run.document_ids), POSITIVE, np.int8)
    tone_of_document[evidence.run.document_of_row[is_negative_row]] = NEGATIVE
    return replace(evidence, tones=evidence.run.assignment.mentions * tone_of_document[:, None])


def read_billing_complaints(evidence):
    """Return the share that complains of Billing, on its own slide and on the slide of tones."""
    slides = {slide.key: slide for slide in Deck(evidence).all_findings}
    chart = slides["tone"].panels[0].content
    row = next(i for i, label in enumerate(chart.labels) if label.startswith("Billing"))
    return slides["theme 0"].figures[1].value, chart.series[0].texts[row], chart.labels[row]


def test_weights_give_one_tone_on_all_slides_and_a_check_gives_the_plain_one(make_evidence):
    weighted = make_evidence(THEMES, Survey(weight="w"), w=np.where(IS_EVEN, 3.0, 1.0))
    weighted = set_tones(weighted, IS_EVEN)
    assert read_billing_complaints(weighted) == ("75%", "75%", "Billing (200)")
    assert "shares weighted by w" in Deck(weighted).footer
    estimate = SimpleNamespace(count=Interval(200, 150, 250), n_sampled_rows=100)
    checked = replace(weighted, tally=replace(weighted.tally, estimates={0: estimate}))
    assert read_billing_complaints(checked) == ("50%", "50%", "Billing (200)")
    assert "only comparisons of groups or periods are weighted by w" in Deck(checked).footer


def test_by_main_cluster_the_tone_leaves_out_passing_mentions_and_the_footer_says_so(evidence):
    assignment = evidence.run.assignment
    mentions = assignment.mentions | [True, False, False]
    run = replace(evidence.run, assignment=replace(assignment, mentions=mentions))
    tally = replace(evidence.tally, clustering=run, by_mentions=False)
    evidence = set_tones(replace(evidence, run=run, tally=tally), THEMES == "Billing")
    assert read_billing_complaints(evidence) == ("100%", "100%", "Billing (200)")
    assert Deck(evidence).footer == "400 documents; each counted under its main theme"


def test_no_title_calls_a_theme_praised_where_more_complain(evidence):
    deck = Deck(set_tones(evidence, np.arange(len(THEMES)) % 4 > 0))
    assert "“Login” draws complaints in 60 comments." in [slide.title for slide in deck.slides]
    assert not any("is praised" in slide.title for slide in deck.all_findings)


def test_a_retitled_slide_still_names_its_theme_and_a_lost_title_is_listed(evidence):
    titles = {"theme 0": EditedTitle("Act now", ""), "lead": EditedTitle("People are angry", "")}
    deck = Deck(evidence.apply_options(ReportOptions(titles=titles)))
    assert deck.slides[2].title == "Act now"
    assert deck.slides[2].detail.startswith("“Billing” comes up in 50% of comments.")
    assert deck.lost_texts == ["People are angry"]


def test_rearranging_keeps_the_analyses_but_masking_a_name_does_not(evidence):
    finder = evidence.point_finder
    rearranged = evidence.apply_options(ReportOptions(title="For the board", order=("map",)))
    assert rearranged.point_finder is finder
    assert rearranged.title == "For the board"
    masked = evidence.apply_options(ReportOptions(blanked=("Quill",)))
    assert masked.point_finder is not finder
    assert masked.redact("Ask Quill") == "Ask [name]"


def test_without_the_appendix_a_doubt_is_stated_without_its_terms(evidence):
    run = replace(evidence.run, doubts={"model": "The labels of llama are contested."})
    deck = Deck(replace(evidence, run=run, options=ReportOptions(has_appendix=False)))
    assert "They may be unreliable." in deck.slides[1].detail
    assert "llama" not in deck.slides[1].detail


def test_the_map_says_when_it_draws_a_sample(evidence, monkeypatch):
    assert "random" not in overview_slides.build_map_slide(evidence).detail
    monkeypatch.setattr(overview_slides, "MAX_DOTS", 50)
    assert "Only a random 50 are drawn." in overview_slides.build_map_slide(evidence).detail


def test_an_edited_slide_keeps_its_place(study):
    actions = BriefingActions(study)
    actions.set_title("theme 0", "Act now", figures="", place="main")
    actions.set_comment("theme 1", "We will.", place="main")
    actions.set_title("theme 2", "", figures="", place="main")
    assert study.seed_set.story.places == {"theme 0": "main", "theme 1": "main"}


def test_a_new_seed_set_masks_the_names_that_the_first_one_does(study):
    ReportActions(study).edit_redacted_words((), ("Quill",))
    second = study.collection.load_seed_set(study.collection.add_seed_set("Second"))
    assert second.story == ReportOptions(blanked=("Quill",))
