from dataclasses import replace

import numpy as np
import pytest
from tickets import BILLING, DELIVERY, THEMES

from sd2c_core.counting import RowFilter
from sd2c_core.findings import Deck, ReportOptions
from sd2c_core.findings.abuse import is_abusive
from sd2c_core.findings.quotes import (
    MAX_QUOTE_LENGTH,
    _score_form,
    expand_to_sentences,
    fit_sentences,
)
from sd2c_core.findings.tone import NEGATIVE, POSITIVE


@pytest.fixture(scope="module")
def evidence(make_evidence):
    return make_evidence([theme for theme in THEMES for _ in range(40)])


def choose(evidence, choice_by_document):
    """Return the evidence with these choices about Billing's quotes."""
    ids = evidence.run.document_ids
    choices = {int(ids[document]): choice for document, choice in choice_by_document.items()}
    return replace(evidence, options=ReportOptions(quotes={BILLING: choices}))


def pick(evidence, tone=None):
    picked = evidence.quote_picker.pick_for_clusters({BILLING: tone, DELIVERY: tone})
    return [[quote.document for quote in quotes] for quotes in picked.values()]


def test_a_swap_or_a_drop_changes_no_other_quote(evidence):
    (first, second), others = pick(evidence)
    assert pick(choose(evidence, {first: "dropped"})) == [[second], others]
    (kept, new), _ = pick(choose(evidence, {first: "swapped"}))
    assert kept == second and new != first


@pytest.mark.parametrize("by_mentions", [True, False])
def test_a_pin_shows_though_it_is_counted_elsewhere_and_is_used_once(evidence, by_mentions):
    evidence = replace(evidence, tally=replace(evidence.tally, by_mentions=by_mentions))
    _, (of_delivery, _) = pick(evidence)
    billing, delivery = pick(choose(evidence, {of_delivery: "pinned"}))
    assert of_delivery in billing and of_delivery not in delivery


def test_a_complaint_is_not_quoted_from_a_text_that_otherwise_praises(evidence):
    tones = NEGATIVE * evidence.run.assignment.mentions.astype(np.int8)
    (first, _), _ = pick(replace(evidence, tones=tones), NEGATIVE)
    tones[first, np.arange(tones.shape[1]) != BILLING] = POSITIVE
    assert first not in pick(replace(evidence, tones=tones), NEGATIVE)[0]


def test_a_heading_that_runs_into_its_text_counts_against_a_quote():
    texts = [f"A nice stay in {end} room was large and quiet." for end in ("Rome. The", "town The")]
    assert [_score_form(text, frozenset({"the"})) for text in texts] == [2.5, 1.5]


def test_a_pin_that_cannot_show_is_explained(evidence):
    (first, _), _ = pick(evidence)
    pinned = choose(evidence, {first: "pinned"})
    assert not pinned.quote_picker.list_missing_pins(Deck(pinned).quotes_by_position)
    (pin,) = pinned.quote_picker.list_missing_pins({})
    assert pin.explanation.endswith("the briefing has no slide on Billing.")
    mask = evidence.run.document_of_row != first
    tally = replace(evidence.tally, filter_mask=mask, row_filter=RowFilter({"text": ("x",)}))
    filtered = replace(pinned, tally=tally)
    (pin,) = filtered.quote_picker.list_missing_pins({BILLING: []})
    assert first not in pick(filtered)[0] and pin.explanation.endswith("filter leaves it out.")


def test_a_dropped_quote_is_not_found_by_a_search(evidence):
    (first, second), _ = pick(evidence)
    is_match = np.isin(np.arange(len(evidence.run.document_ids)), [first, second])
    picker = choose(evidence, {first: "dropped"}).quote_picker
    assert [quote.document for quote in picker.pick_for_search(is_match, ("the",))] == [second]


def test_quotes_have_the_tone_that_is_asked_for(evidence):
    complaints = evidence.tally.list_documents(BILLING)[-2:]
    tones = np.where(evidence.run.assignment.mentions, POSITIVE, 0)
    tones[complaints, BILLING] = NEGATIVE
    assert set(pick(replace(evidence, tones=tones), NEGATIVE)[0]) == set(complaints)


def test_a_quote_is_made_of_whole_sentences():
    sentence = "We saw Dr. J. Lee, but only after waiting for hours."
    text = "A long opening. " * 10 + sentence + " Then more."
    start = text.index("but")
    assert expand_to_sentences(text, (start, start + 9)).strip() == sentence
    fitted = fit_sentences(f"{sentence} " * 10)
    assert fitted.endswith("hours.") and len(fitted) <= MAX_QUOTE_LENGTH


def test_swearing_and_insults_are_abusive_and_words_that_hold_them_are_not():
    assert all(map(is_abusive, ["What BULLSHIT", "Run by idiots", "f**k this", "Scheißbahn"]))
    assert not any(map(is_abusive, ["A class assessment", "Scunthorpe", "Der Marsch", "fickle"]))
