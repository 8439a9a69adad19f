"""A theme's points, their counts, and a language model's sentences. All texts are model-written."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from browser_driver import wait_until
from stand_in import StandIn, make_error
from tickets import prepared, study_of, trained

from sd2c_core.counting import RowFilter
from sd2c_core.findings import Deck, ReportOptions, points
from sd2c_core.findings.tone import NEGATIVE, POSITIVE
from sd2c_core.findings.word_pairs import PairReader
from sd2c_core.llm import ChatModel, PointQuestion
from sd2c_core.workspace import (
    DONE,
    FAILED,
    JobQueue,
    PointActions,
    ReportActions,
    RunView,
    Workspace,
    export_project,
    import_project,
    list_studies,
)

ROOMS, BUFFET, STAFF = range(3)
SMALL = [
    "The room was small.",
    "but the room was very small,",
    "Such a tiny room!",
    "Our rooms were tiny.",
    "A small room, says ann@example.com",
    "We came by bus on a wet day and were given a small room by Zorblat.",
    "The room was so small.",
]
CLEAN = ["The room was clean.", "A clean room.", "Very clean rooms.", "Our room was clean."]
NOT_CLEAN = ["The room was not clean.", "Our room wasn't clean.", "The rooms were never clean."]
BY_NAME = ["Zorblat's room.", "The room of Zorblat.", "A room with Zorblat."]
ALONE = ["The room had a piano.", "Our room faced north.", *["The room smelt."] * 9]
BREAKFAST = [f"The breakfast buffet had {food}." for food in ("eggs", "toast", "jam", "figs")]
ON_STAFF = [
    *(f"{word} staff{end}" for word in ("Friendly", "Helpful") for end in ("", ".", "!", "!!")),
    *(f"The staff were friendly and helpful{end}" for end in ("", ".", "!")),
]
TEXTS = [*SMALL, SMALL[0], *CLEAN, *NOT_CLEAN, *BY_NAME, *ALONE, *BREAKFAST, *ON_STAFF]
SENTENCE = "Guests find the rooms cramped."


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    floors = ["low" if text in SMALL[3:] else "high" for text in TEXTS]
    table = pd.DataFrame({"text": TEXTS, "floor": floors})
    seeds = {"Rooms": ["room"], "Breakfast": ["breakfast"], "Staff": ["staff"]}
    study = study_of(tmp_path_factory.mktemp("points"), table, seeds)
    study.set_counts_mentions(True)
    trained(study)
    ReportActions(study).update_options(blanked=("Zorblat",))
    return study


@pytest.fixture
def actions(original, tmp_path):
    queue, project = JobQueue(Workspace.open(tmp_path)), export_project(original.collection)
    (study,) = list_studies(import_project(queue.workspace, project, "points.zip"))
    return PointActions(queue, study)


def load_evidence(study, **where):
    return RunView.from_study(study, study.history.newest_id, RowFilter(where)).evidence


def read_texts(evidence, point):
    return set(evidence.features.documents.texts.take(list(point.documents)).to_pylist())


def write(actions, server):
    deck = Deck(load_evidence(actions.study))
    shown = deck.evidence.point_finder.list_points_on([*deck.slides, *deck.appendix])
    actions.start_writing(ChatModel(server.model, server.url), shown)
    wait_until(lambda: not actions.find_job().read_status().is_active)
    return shown, actions.find_job().read_status()


def answer(prompt):
    return json.dumps({"sentence": SENTENCE if "tiny" in prompt else "Nine guests mind dirt."})


def test_points_count_rows_and_keep_opposites_copies_and_names_apart(original):
    evidence = load_evidence(original)
    found = evidence.find_points(ROOMS)
    assert [read_texts(evidence, point) for point in found] == [{*SMALL}, {*CLEAN}, {*NOT_CLEAN}]
    assert [point.n_rows for point in found] == [len(SMALL) + 1, len(CLEAN), len(NOT_CLEAN)]
    assert [found[0].passage, found[1].passage] == ["The room was small", "The room was clean"]
    assert {"not", "never"} & set(found[2].words.split())
    assert found == load_evidence(original).find_points(ROOMS)


def test_points_keep_to_the_filter_and_the_tone(original):
    filtered = load_evidence(original, floor=["high"]).find_points(ROOMS)
    assert [point.n_rows for point in filtered] == [4, 4, 3]
    assert load_evidence(original, floor=["low"]).find_points(ROOMS) == []
    evidence = load_evidence(original)
    assert evidence.find_points(ROOMS, NEGATIVE) == []
    is_clean = np.isin(evidence.features.documents.texts.to_pylist(), CLEAN)
    tones = np.where(is_clean, POSITIVE, NEGATIVE)[:, None] * evidence.run.assignment.mentions
    (praise,) = replace(evidence, tones=tones).find_points(ROOMS, POSITIVE)
    assert read_texts(evidence, praise) == {*CLEAN}


def test_a_point_that_is_chosen_on_a_sample_is_counted_in_every_document(original, monkeypatch):
    monkeypatch.setattr(points, "_SAMPLE_SIZE", 14)
    monkeypatch.setattr(points, "_TOKENS_PER_BLOCK", 10)
    assert load_evidence(original).find_points(ROOMS)[0].n_rows == len(SMALL) + 1


def test_a_passage_that_says_more_than_its_group_is_only_an_example(original):
    (point,) = load_evidence(original).find_points(BUFFET)
    assert point.passage.startswith("Breakfast buffet, as in “The breakfast buffet had ")


def test_a_passage_that_makes_two_points_stands_for_neither(original):
    found = load_evidence(original).find_points(STAFF)
    assert {(point.passage, point.n_rows) for point in found} == {
        ("Friendly staff", 7),
        ("Helpful staff", 7),
    }


def test_a_dropped_quote_is_counted_but_neither_shown_nor_sent(original):
    evidence = load_evidence(original)
    document = evidence.features.documents.texts.to_pylist().index(SMALL[0])
    dropped = {int(evidence.run.document_ids[document]): "dropped"}
    options = ReportOptions(quotes={evidence.run.seeds.clusters[ROOMS].key: dropped})
    point = replace(evidence, options=options).find_points(ROOMS)[0]
    assert point.n_rows == len(SMALL) + 1
    assert point.passage != "The room was small" and SMALL[0] not in point.question.passages


@pytest.mark.parametrize(
    ("language", "first", "second", "is_shared"),
    [
        ("en", "caring staff", "the staff care", True),
        ("en", "caring staff", "staff cars", False),
        ("en", "a quiet room", "room noise", False),
        ("en", "a small room", "the room is fine but small portions", False),
        ("en", "a small room", "A room. Small portions.", False),
        ("en", "the room was a little worn", "the room was a little dark", False),
        ("en", "raising taxes", "without raising taxes", False),
        ("de", "Der Zug ist pünktlich", "pünktliche Züge", True),
        ("de", "Der Zug ist pünktlich", "Der Zug ist nicht pünktlich", False),
    ],
)
def test_which_texts_share_a_pair(language, first, second, is_shared):
    features = prepared([first, second, f"{first} .", f"{second} ."], language=language)
    tokens, documents = features.documents.tokens, features.documents.document_of_row
    hits = PairReader.from_tokens(tokens, features).find_pairs(tokens)
    pairs = [set(hits.pairs[hits.texts == document]) for document in documents[:2]]
    assert pairs[0] and bool(pairs[0] & pairs[1]) == is_shared


@pytest.mark.parametrize(
    ("sentence", "fault"),
    [
        ("No one answers the guests' calls, and they aren't told why.", ""),
        ("Waits reach 3 hours.", "number"),
        ("Waits reach ½ a day.", "number"),
        ("Twenty guests waited.", "number"),
        ("Most guests waited.", "number"),
        ("Guests call it “awful”.", "quotation"),
        ("Guests call it 'awful'.", "quotation"),
        ("We were left to wait in the hall.", "quotation"),
        ("Guests wait. " * 12, "too long"),
        ("", "form"),
    ],
)
def test_a_sentence_with_a_number_or_a_quotation_is_refused(sentence, fault):
    found = PointQuestion("Waits", ("we were left to wait in the hall",)).find_fault(sentence)
    assert fault in found and bool(found) == bool(fault)


def test_a_models_sentence_is_marked_and_holds_only_for_much_the_same_documents(actions):
    with StandIn(answer) as server:
        shown, status = write(actions, server)
    (warning,) = status.result["warnings"]
    assert status.state == DONE and f"{len(shown) - 1} points. Its reply held a number" in warning
    assert sorted(server.prompts) == sorted(point.question.write_prompt("") for point in shown)
    assert not any("ann@" in prompt or "Zorblat" in prompt for prompt in server.prompts)

    evidence = load_evidence(actions.study)
    small, *others = evidence.find_points(ROOMS)
    assert (small.sentence, small.n_rows) == (SENTENCE, len(SMALL) + 1)
    assert not any(point.sentence for point in others)
    deck = Deck(evidence)
    (slide,) = (slide for slide in [*deck.slides, *deck.appendix] if SENTENCE in repr(slide))
    assert "language model (stand-in)" in slide.detail
    filtered = load_evidence(actions.study, floor=["high"]).find_points(ROOMS)
    assert {point.key: point.sentence for point in filtered}[small.key] == ""

    actions.remove_sentence(small)
    assert not load_evidence(actions.study).find_points(ROOMS)[0].sentence


def test_a_failure_keeps_what_was_written_and_another_model_replaces_it(actions):
    with StandIn(lambda _: json.dumps({"sentence": SENTENCE})) as server:
        shown, _ = write(actions, server)
        server.fault = lambda _: make_error(401, "Wrong key")
        assert write(actions, server)[1].state == FAILED
    assert len(actions.study.seed_set.story.written_points) == len(shown) > 1
    with StandIn(answer, model="other") as server:
        write(actions, server)
    options = actions.study.seed_set.story
    assert (len(options.written_points), options.points_writer) == (1, "other")
    actions.remove_all_sentences()
    assert not actions.study.seed_set.story.written_points


def test_without_a_shared_pair_a_telling_word_makes_a_point(tmp_path):
    on_bed = ["The room's bed sagged.", "A lumpy bed spoilt our room.", "No bed fitted that room."]
    others = [f"The room had a {thing}." for thing in ("piano", "fern", "globe", "harp")]
    buffet = [f"Breakfast was served at table {number} by the window." for number in range(30)]
    seeds = {"Rooms": ["room"], "Breakfast": ["breakfast"]}
    study = study_of(tmp_path, pd.DataFrame({"text": [*on_bed, *others, *buffet]}), seeds)
    evidence = RunView.from_study(study, trained(study).id).evidence
    (point,) = evidence.find_points(ROOMS, None)
    assert (point.words, point.n_rows) == ("Bed", 3)


def test_a_themes_title_names_its_commonest_point(original):
    deck = Deck(RunView.from_study(original, original.history.newest_id).evidence)
    rooms = next(slide for slide in deck.all_findings if slide.key == "theme 0")
    assert rooms.title.endswith(
        f"The commonest point: “{deck.evidence.find_points(ROOMS)[0].words}”."
    )
    assert "small" in rooms.title.lower()


@pytest.fixture(scope="module")
def speeches(tmp_path_factory):
    def vary(pattern, n_texts):
        return [f"{pattern}{'!' * number}" for number in range(n_texts)]

    texts = [
        *vary("That's the fiscal budget", 40),
        *vary("Such weapons of mass destruction, in our budget", 8),
        *vary("The budget, for the United States", 8),
        *vary("A lean budget", 3),
        *vary("The farms, for the United States", 8),
        *vary("Farms, so green", 30),
        *vary("She has a dairy farm", 5),
        *vary("His farm is a dairy", 5),
    ]
    seeds = {"Budget": ["budget", "weapons", "fiscal"], "Farms": ["farms"]}
    study = study_of(tmp_path_factory.mktemp("speeches"), pd.DataFrame({"text": texts}), seeds)
    study.set_counts_mentions(True)
    trained(study)
    return load_evidence(study)


def test_a_point_is_whole_and_neither_background_nor_a_rarity(speeches):
    found = speeches.find_points(0)
    assert [point.words for point in found] == ["Fiscal budget", "Weapons of mass destruction"]
    assert found[0].passage == "Fiscal budget"


def test_a_passage_about_one_person_is_only_an_example(speeches):
    (point,) = speeches.find_points(1)
    assert ", as in “" in point.passage and point.n_rows == 10


def test_a_title_does_not_give_a_mere_subject_as_the_commonest_point(speeches):
    budget = next(slide for slide in Deck(speeches).all_findings if slide.key == "theme 0")
    assert "commonest" not in budget.title


def test_what_praise_says_more_often_is_no_complaint(original):
    evidence = load_evidence(original)
    is_praise = np.isin(evidence.features.documents.texts.to_pylist(), SMALL[3:])
    tones = np.where(is_praise, POSITIVE, NEGATIVE)[:, None] * evidence.run.assignment.mentions
    complaints = replace(evidence, tones=tones).find_points(ROOMS, NEGATIVE)
    assert [read_texts(evidence, point) for point in complaints[:2]] == [{*CLEAN}, {*NOT_CLEAN}]
