"""Test what a briefing says, in which order, and how the user's edits change it."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from tickets import study_of, trained

from sd2c_core import SD2CError
from sd2c_core.counting import Survey, Tally
from sd2c_core.counting.prevalence import Interval
from sd2c_core.findings import Deck, Rating, ReportOptions
from sd2c_core.findings.slides import map_texts
from sd2c_core.findings.tone import NEGATIVE, NO_TONE, POSITIVE
from sd2c_core.workspace import BriefingActions, RunView

THEMES = np.repeat(["Billing", "Delivery", "Login", "Food"], [600, 250, 100, 50])
BILLING, DELIVERY, LOGIN = range(3)


@pytest.fixture
def evidence(make_evidence):
    return replace(make_evidence(THEMES), run_name="Run 7")


def check(evidence, **intervals):
    """Return the evidence with these clusters' counts checked, each as (middle, low, high)."""
    estimates = {
        evidence.run.seeds.names.index(name): SimpleNamespace(
            count=Interval(*interval), n_sampled_rows=100
        )
        for name, interval in intervals.items()
    }
    return replace(evidence, tally=replace(evidence.tally, estimates=estimates))


def add_tones(evidence, *tone_by_position):
    mentions = evidence.run.assignment.mentions
    return replace(evidence, tones=(mentions * np.array(tone_by_position)).astype(np.int8))


def list_texts(slides):
    texts = []
    map_texts(list(slides), texts.append)
    return texts


def find_slide(deck, key):
    return next(slide for slide in deck.all_findings if slide.key == key)


def test_an_unchecked_briefing_says_so_once_and_keeps_the_method_to_its_appendix(evidence):
    deck = Deck(replace(evidence, options=ReportOptions(document_word="answer")))
    assert deck.slides[1].title == "“Billing” comes up most: in 60% of answers."
    assert [slide.key for slide in deck.slides][2:] == ["theme 0", "theme 1", "theme 2", "map"]
    text = " ".join([*list_texts(deck.slides), deck.footer])
    assert text.count("unchecked") == 1
    assert not re.search(r"(?i)run 7|seed|cluster|document|mention", text)
    assert "Run 7" in " ".join(list_texts(deck.appendix))
    assert not Deck(replace(evidence, options=ReportOptions(has_appendix=False))).appendix


@pytest.mark.parametrize("changes", [{"other": 0}, {"method": "stm"}])
def test_a_run_that_sorts_everything_does_not_claim_that_everything_fits(make_evidence, changes):
    def describe_other(themes, **changes):
        evidence = make_evidence(themes, options=ReportOptions(document_word="answer"))
        run = replace(evidence.run, settings=evidence.run.settings.apply_changes(changes))
        figure = find_slide(Deck(replace(evidence, run=run)), "largest").figures[1]
        return f"{figure.value} {figure.caption}"

    assert describe_other(THEMES[:950]) == "0% of answers fit none of the themes"
    assert describe_other(THEMES[:950], **changes) == "Every answer was put in its nearest theme"
    assert describe_other(THEMES, **changes).startswith("5% of answers are in no theme; the rest")


def test_the_checked_figure_leads_and_the_found_one_is_in_the_appendix(evidence):
    deck = Deck(check(evidence, Billing=(200, 150, 260), Delivery=(502, 390, 590)))
    lead = deck.slides[1]
    assert lead.title == "“Delivery” comes up most: in about 50% of comments (39 to 59%)."
    chart = lead.panels[0].content
    assert chart.labels == ["Delivery", "Billing", "Login"]
    assert chart.series[0].intervals == [(0.39, 0.59), (0.15, 0.26), None]
    assert deck.slides[2].title.startswith(
        "“Delivery” comes up in about 50% of comments (39 to 59%)."
    )
    assert not re.search(r"\b60(\.0)?%|\b600\b", " ".join(list_texts(deck.slides)))
    assert "600" in list_texts(deck.appendix)


def test_a_rank_that_the_intervals_do_not_support_is_not_claimed(evidence):
    deck = Deck(check(evidence, Billing=(480, 390, 590), Delivery=(500, 400, 600)))
    assert deck.slides[1].title == (
        "“Delivery” (about 50%) and “Billing” (about 48%) come up most, and are too close to rank."
    )


def test_with_weights_a_check_leads_as_a_count(make_evidence):
    evidence = make_evidence(THEMES, Survey(weight="w"), w=np.linspace(1, 3, len(THEMES)))
    deck = Deck(check(evidence, Billing=(502, 391, 590)))
    assert deck.slides[1].title == "“Billing” comes up most: in about 500 comments (390 to 590)."
    assert deck.slides[1].panels[0].content.series[0].texts[1:] == ["250", "100"]


def test_a_small_angry_theme_leads_once_all_tone_is_read(evidence):
    deck = Deck(add_tones(evidence, POSITIVE, POSITIVE, NEGATIVE))
    assert [slide.title.partition(" The commonest")[0] for slide in deck.slides[1:4]] == [
        "The main complaints are about “Login”; the main praise is for “Billing”.",
        "“Login” draws complaints in 100 comments.",
        "“Billing” is praised in 600 comments.",
    ]
    assert [figure.value for figure in deck.slides[2].figures] == ["10%", "100%"]
    half_read = Deck(add_tones(evidence, POSITIVE, NO_TONE, NEGATIVE))
    texts = list_texts([*half_read.slides, *half_read.appendix])
    assert not re.search("complain|praise|tone", " ".join(texts))


def mix_tones(make_evidence, rare, common, *counts):
    """Return evidence in which each theme has so many rows of the rare and the common tone."""
    evidence = make_evidence(np.repeat(["Billing", "Delivery", "Login"], np.sum(counts, axis=1)))
    document_of_row = evidence.run.document_of_row.copy()
    evidence = add_tones(evidence, common, common, common)
    start = 0
    for position, (n_rare, n_common) in enumerate(counts):
        first, second = evidence.tally.list_documents(position)[:2]
        evidence.tones[first, position] = rare
        rows = np.repeat([first, second], [n_rare, n_common])
        document_of_row[start : start + len(rows)] = rows
        start += len(rows)
    run = replace(evidence.run, document_of_row=document_of_row)
    return replace(evidence, run=run, tally=Tally.from_clustering(run, by_mentions=True))


def test_praise_that_mistakes_in_tone_could_explain_is_not_headlined(make_evidence):
    deck = Deck(mix_tones(make_evidence, POSITIVE, NEGATIVE, (19, 230), (14, 126), (8, 33)))
    lead = deck.slides[1]
    assert lead.title == "The main complaints are about “Billing”." and len(lead.panels) == 1
    assert "could explain it: the praise in 3 themes." in lead.detail


@pytest.mark.parametrize(
    ("billing", "opening", "focus"),
    [
        ((220, 828), "The main complaints are about “Billing”;", NEGATIVE),
        ((90, 828), "The clearest complaints are about “Login”;", POSITIVE),
    ],
)
def test_a_liked_theme_leads_the_complaints_only_beyond_mistakes(
    make_evidence, billing, opening, focus
):
    deck = Deck(mix_tones(make_evidence, NEGATIVE, POSITIVE, billing, (0, 50), (30, 10)))
    assert deck.slides[1].title.startswith(opening)
    assert deck.focus_by_position[BILLING] == focus


def test_the_complaints_of_a_checked_theme_have_an_interval(evidence):
    checked = check(evidence, Billing=(300, 200, 400), Login=(150, 100, 210))
    deck = Deck(add_tones(checked, NEGATIVE, POSITIVE, NEGATIVE))
    # Login has only half of Billing's complaints, but their intervals overlap.
    assert deck.slides[1].title.startswith("The main complaints are about “Billing” and “Login”;")
    assert deck.slides[2].title.startswith(
        "“Billing” draws complaints in about 300 comments (200 to 400)."
    )
    complaints, praise = (panel.content.series[0] for panel in deck.slides[1].panels)
    assert np.allclose(complaints.intervals, [(200, 400), (100, 210)], atol=1)
    assert not praise.intervals


def test_that_interval_allows_for_the_few_documents_whose_tone_was_read(evidence):
    toned = add_tones(check(evidence, Login=(400, 399, 401)), POSITIVE, POSITIVE, POSITIVE)
    toned.tones[toned.tally.list_documents(LOGIN)[::2], LOGIN] = NEGATIVE
    complaints = toned.figures.measure_tone(LOGIN, NEGATIVE)
    # A share of about a half, among 100, has a margin of about 10 points.
    assert complaints.high - complaints.low == pytest.approx(2 * 0.096 * 400, abs=2)


def test_tone_can_be_kept_out_of_a_briefing_on_texts_that_are_not_feedback(evidence):
    toned = add_tones(evidence, POSITIVE, POSITIVE, NEGATIVE)
    deck = Deck(replace(toned, options=ReportOptions(uses_tone=False)))
    assert deck.slides == Deck(evidence).slides


def over_years(make_evidence, *counts_by_year, **options):
    """Return the evidence for years that each have so many of Billing, Delivery, Login and Food."""
    themes = [np.repeat(["Billing", "Delivery", "Login", "Food"], n) for n in counts_by_year]
    dates = [f"{2020 + year}-06-01" for year, rows in enumerate(themes) for _ in rows]
    options = ReportOptions(periods={"date": "year"}, **options)
    return make_evidence(np.concatenate(themes), options=options, date=dates)


BEFORE, AFTER = (300, 40, 20, 40), (150, 100, 110, 40)


def test_without_tone_what_has_grown_leads_and_its_themes_follow(make_evidence):
    evidence = over_years(make_evidence, BEFORE, BEFORE, AFTER, AFTER)
    lead, first, second = Deck(evidence).slides[1:4]
    assert lead.title == "“Login” and “Delivery” have grown; “Billing” has faded."
    assert [series.texts for series in lead.panels[0].content.series] == [
        ["5.0%", "10.0%"],
        ["27.5%", "25.0%"],
    ]
    assert first.title.startswith("“Login” comes up in 16% of comments, and has grown.")
    assert second.key == "theme 1"
    checked = Deck(check(evidence, Login=(260, 200, 320))).slides[1]
    assert [panel.heading.endswith("(unchecked)") for panel in checked.panels] == [True, False]
    assert Deck(add_tones(evidence, NEGATIVE, POSITIVE, POSITIVE)).slides[1].key == "lead"


def test_a_rise_that_is_over_does_not_lead_and_its_title_says_so(make_evidence):
    spike = (300, 40, 320, 40)
    deck = Deck(over_years(make_evidence, BEFORE, BEFORE, BEFORE, spike, spike, BEFORE))
    assert deck.slides[1].key == "largest" and "grown" not in " ".join(list_texts(deck.slides))
    assert find_slide(deck, "change 2 date").title.endswith("It is back at 5.0% (2025).")


def test_a_rise_that_a_shifted_mix_could_explain_does_not_lead(make_evidence):
    evidence = over_years(make_evidence, BEFORE, AFTER, columns=("date",))
    assert Deck(evidence).slides[1].key == "changes date"
    rows = np.arange(len(evidence.table))
    table = evidence.table.assign(site=np.where((rows < 400) == (rows % 5 > 0), "North", "South"))
    assert Deck(replace(evidence, table=table)).slides[1].key == "largest"


def test_what_surely_lowers_the_rating_leads(make_evidence):
    noise = np.resize([-1, 0, 1], len(THEMES))
    stars = 4 + noise - 2 * (THEMES == "Login") - (THEMES == "Delivery")
    options = ReportOptions(rating=Rating("stars", best="5"))
    lead, theme = Deck(make_evidence(THEMES, options=options, stars=stars)).slides[1:3]
    assert lead.title.startswith("“Login” goes with a rating 2.0") and theme.key == "theme 2"


def split_login(first, second):
    """Return a column in which Login has mostly the first value, and the rest mostly the second."""
    return np.where((THEMES == "Login") == (np.arange(len(THEMES)) % 5 > 0), first, second)


def test_where_a_theme_concentrates_leads_and_is_marked_beside_a_check(make_evidence):
    evidence = make_evidence(THEMES, site=split_login("North", "South"))
    lead, theme = Deck(evidence).slides[1:3]
    assert lead.title.startswith("“Login” comes up more where site is “North”: 30.8%, against")
    assert lead.title.endswith("elsewhere.") and theme.key == "theme 2"
    assert Deck(check(evidence, Login=(50, 30, 70))).slides[1].title.endswith("(unchecked).")


def test_that_no_group_stands_out_names_the_tone_that_was_compared(make_evidence):
    evidence = make_evidence(THEMES, site=np.repeat(np.resize(["North", "South"], 500), 2))
    toned = Deck(add_tones(evidence, POSITIVE, POSITIVE, NEGATIVE))
    slides = [(toned, "theme 2"), (toned, "theme 0"), (Deck(evidence), "theme 0")]
    assert [find_slide(deck, key).figures[-1].caption for deck, key in slides] == [
        "stands out in complaints, by site",
        "stands out in praise, by site",
        "stands out, by site",
    ]


def test_the_tallest_of_the_marked_groups_is_named_under_an_unchanged_key(make_evidence):
    counts = [200, 300, 30, 20, 50, 950]
    themes = np.repeat(["Login", "Billing"] * 3, counts)
    site = np.repeat(["Large", "Large", "Small", "Small", "Rest", "Rest"], counts)
    deck = Deck(make_evidence(themes, site=site))
    title = find_slide(deck, "difference 2 site Large").title
    assert title.startswith("“Login” comes up more where site is “Small”: 60.0%, against 16.7%")
    assert find_slide(deck, "theme 2").figures[-1].caption.endswith("“Small”")


def test_a_group_that_is_named_after_the_theme_is_no_main_finding(make_evidence):
    deck = Deck(make_evidence(THEMES, team=split_login("Login desk", "Shop")))
    assert not any(slide.key.startswith("difference 2") for slide in deck.slides)


@pytest.mark.parametrize(
    "column", [{"item": ("What was bad?", "What was good?")}, {"Question": ("Q1", "Q2")}]
)
def test_the_question_asked_is_not_taken_for_who_answered(make_evidence, column):
    ((name, values),) = column.items()
    site = np.resize(["North", "South"], len(THEMES))
    deck = Deck(make_evidence(THEMES, **{name: split_login(*values)}, site=site))
    text = " ".join(list_texts(deck.slides))
    assert name not in text and "site: " in text
    assert values[0] in list_texts(deck.appendix)


def test_at_most_eight_slides_come_before_the_appendix_and_each_group_keeps_its_name(make_evidence):
    rows = np.arange(len(THEMES))
    ward = np.where(THEMES == "Login", 14, 1 + rows % 13)
    evidence = make_evidence(
        THEMES,
        options=ReportOptions(columns=("ward",), waves="wave"),
        ward=[f"Northern Teaching Hospitals Foundation Trust - Ward {number}" for number in ward],
        wave=np.where((rows < 400) | (rows % 3 == 0), "W1", "W2"),
    )
    deck = Deck(add_tones(evidence, POSITIVE, NEGATIVE, NEGATIVE))
    assert len(deck.slides) == 8
    difference = next(
        slide for slide in deck.chosen_findings if "“Login” comes up more" in slide.title
    )
    assert "Trust - Ward 14”" in difference.title
    assert len(set(difference.panels[0].content.labels)) == 14
    assert "Ward 14" in find_slide(deck, "theme 2").figures[-1].caption


def test_groups_with_masked_names_are_compared_only_on_request(make_evidence):
    teacher = np.where(THEMES == "Login", "Ida Quill", "Sam Roe")
    options = ReportOptions(blanked=("Ida Quill",))
    evidence = make_evidence(THEMES, options=options, teacher=teacher)
    assert "teacher is" not in " ".join(list_texts(Deck(evidence).chosen_findings))
    asked = Deck(replace(evidence, options=replace(options, columns=("teacher",))))
    assert "teacher is “[name]”" in " ".join(list_texts(asked.chosen_findings))


def test_choices_stored_by_an_earlier_release_still_hold(evidence):
    options = ReportOptions(chosen={"largest": False}, comments={"checked": "Next month."})
    deck = Deck(replace(evidence, options=options))
    assert find_slide(deck, "largest").place == "out"
    assert "unchecked" in deck.slides[1].detail
    assert "Next month." in [slide.comment for slide in deck.appendix]


def test_the_user_retitles_reorders_drops_and_adds_slides(tmp_path, table):
    study = study_of(tmp_path, table)
    run_id, actions = trained(study).id, BriefingActions(study)

    def load_deck():
        return Deck(RunView.from_study(study, run_id).evidence)

    first = load_deck()
    _, sizes, theme, second_theme, *others = (slide.key for slide in first.slides)
    actions.set_title(sizes, " A quarter  each ", first.figure_hashes[sizes])
    actions.swap_slides([slide.key for slide in first.all_findings], sizes, theme)
    actions.place_slide(second_theme, "out")
    own = actions.add_own_slide()
    actions.set_own_text(own, "- Hire\n\n- Train")
    with pytest.raises(SD2CError, match="room for 8 lines"):
        actions.set_own_text(own, "a\n" * 9)

    deck = load_deck()
    assert [slide.key for slide in deck.slides[1:]] == [theme, sizes, *others, own]
    assert deck.slides[2].title == "A quarter each" and not deck.stale_titles
    assert [line.text for line in deck.slides[-1].panels[0].content.items] == ["Hire", "Train"]

    reworded = replace(deck.evidence.options, cluster_word="cluster", document_word="answer")
    assert not Deck(replace(deck.evidence, options=reworded)).stale_titles
    fewer_rows = replace(deck.evidence.tally, filter_mask=np.arange(len(table)) > 30)
    assert list(Deck(replace(deck.evidence, tally=fewer_rows)).stale_titles) == [sizes]
    actions.set_title(sizes, "", "")
    actions.remove_own_slide(own)
    assert load_deck().slides[2].title == first.slides[1].title
    assert load_deck().slides[-1].key == "map"
