"""Test that all labels live in one record, count at once, and can be undone and withdrawn."""

import numpy as np
import pandas as pd
import pytest
from tickets import BILLING, DELIVERY, LOGIN, SEEDS, move, study_of, tickets, trained

from sd2c_core import SD2C, pipeline
from sd2c_core.models import unpack_model
from sd2c_core.reading import Corpus
from sd2c_core.reporting import build_output_columns
from sd2c_core.seeds import NO_CLUSTER
from sd2c_core.workspace import (
    AnnotationView,
    LabelActions,
    RunView,
    Study,
    WouldUnlockError,
)
from sd2c_core.workspace.storage import remembered

TABLE = tickets(80)
WITH_SEED = int(np.flatnonzero(TABLE["text"].str.contains("invoice"))[0])
FOOD = 3  # This row fits none of the seeds.


@pytest.fixture
def study(tmp_path):
    new_study = study_of(tmp_path, TABLE)
    new_study.set_counts_mentions(True)
    trained(new_study)
    return new_study


def open_newest(study):
    return RunView.from_study(study, study.history.newest_id)


def find_document(study, row):
    return int(open_newest(study).run.document_of_row[row])


def answer(study, row, key, value):
    document_id = int(open_newest(study).run.document_ids[find_document(study, row)])
    LabelActions(study).add_training_labels({study.seeds.get_cluster(key): {document_id: value}})


def describe(study, row):
    """Return a row's main cluster and its mentions, as they are exported."""
    columns = build_output_columns(open_newest(study).run, mentions=True).iloc[row]
    return columns["cluster"], [name for name in study.seeds.names if columns[f"mentions: {name}"]]


def test_a_document_that_is_moved_out_stays_out_in_spite_of_its_seed(study):
    move(study, [find_document(study, WITH_SEED)], LOGIN)
    assert describe(study, WITH_SEED) == ("Login", ["Login"])
    assert not study.list_changes_since(open_newest(study).run)
    for _ in range(2):
        trained(study)
        assert describe(study, WITH_SEED) == ("Login", ["Login"])


def test_a_yes_takes_a_document_out_of_other_and_the_next_training_learns_it(study):
    assert describe(study, FOOD)[0].startswith("Other")
    food = np.flatnonzero(TABLE["label"] == "Food")
    for row in food[:60]:
        answer(study, row, DELIVERY, True)
    assert describe(study, FOOD) == ("Delivery", ["Delivery"])
    assert study.has_unlearned_labels(open_newest(study).run)
    run = trained(study)
    assert describe(study, FOOD) == ("Delivery", ["Delivery"])
    assert not study.has_unlearned_labels(run)
    # The network itself now places them there, so the map agrees with the labels.
    nearest = run.model.score_clusters(run.embeddings[run.document_of_row[food[:60]]])
    assert (nearest.argmax(axis=1) == DELIVERY).mean() > 0.9


@pytest.mark.parametrize("with_lock", [False, True])
def test_training_on_answers_does_not_wipe_out_what_they_taught(study, with_lock):
    for row in np.flatnonzero(TABLE["label"] == "Food")[:10]:
        answer(study, row, DELIVERY, True)
    document = find_document(study, FOOD)
    before = study.collection.load_run(study.history.newest_id).assignment.proba[document, DELIVERY]
    study.set_lock(BILLING, locked=with_lock)
    for _ in range(2):
        run = study.collection.load_run(trained(study).id)
        assert run.assignment.proba[document, DELIVERY] > before
        assert run.restore_held_out().proba[document, DELIVERY] == before


def test_undoing_a_move_brings_back_the_no_that_it_overruled(study):
    answer(study, WITH_SEED, BILLING, False)
    move(study, [find_document(study, WITH_SEED)], BILLING)
    assert describe(study, WITH_SEED) == ("Billing", ["Billing"])
    assert study.undo() == ['Moved 1 document to "Billing"']
    assert describe(study, WITH_SEED) == ("Other", [])


def test_undo_and_redo_walk_through_every_kind_of_action_in_order(study):
    actions = LabelActions(study)
    column = AnnotationView(open_newest(study)).read_label_column("label", blank_is_none=True)
    steps = {
        'added "fee"': lambda: study.add_word(BILLING, "fee"),
        'No to "Billing" for "The ': lambda: answer(study, WITH_SEED, BILLING, False),
        "refused 2 words": lambda: actions.choose_words(LOGIN, [], ["token", "reset"]),
        "to no cluster": lambda: move(study, [0, 1], NO_CLUSTER),
        "Ticked": lambda: actions.add_audit_labels({study.seeds["Login"]: {5: True}}),
        'Imported 960 answers from the column "label"': lambda: actions.import_training_labels(
            column, "replace"
        ),
        'added "van"': lambda: actions.choose_words(DELIVERY, ["van"], ["depot"]),
    }

    def read_state():
        seed_set = Study(study.collection, study.id).seed_set
        return seed_set.current_step, seed_set.labels, open_newest(study).tally.sizes.tolist()

    states = [read_state()]
    for step in steps.values():
        step()
        states.append(read_state())
    for words, earlier in zip(reversed(steps), reversed(states[:-1]), strict=True):
        assert words in "; ".join(study.undo())
        assert read_state() == earlier
    for words, later in zip(steps, states[1:], strict=True):
        assert words in "; ".join(study.redo())
        assert read_state() == later
    assert study.describe_step(1) is None


def test_a_failed_step_of_several_edits_keeps_none_of_them(study):
    before = study.seed_set
    with pytest.raises(ZeroDivisionError), study.as_one_step():
        study.add_word(BILLING, "fee")
        answer(study, FOOD, BILLING, True)
        raise ZeroDivisionError
    assert study.seed_set == before


def test_an_import_is_withdrawn_later_and_the_users_own_labels_stay(study):
    before = open_newest(study).tally.sizes.tolist()
    annotation = AnnotationView(open_newest(study))
    column = annotation.read_label_column("label", blank_is_none=True)
    LabelActions(study).import_training_labels(column, "ask")
    answer(study, FOOD, LOGIN, True)
    ((action_id, description),) = annotation.list_imports()
    assert description == '320 texts from the column "label", as answers'
    LabelActions(study).withdraw(action_id)
    (label,) = annotation.list_labels()
    assert (label.text, label.cluster_name, label.value) == (TABLE["text"][FOOD], "Login", "yes")
    LabelActions(study).correct_label(label, None)
    assert open_newest(study).tally.sizes.tolist() == before


def test_a_move_across_a_lock_asks_first(study):
    study.set_lock(BILLING, locked=True)
    inside, outside = find_document(study, WITH_SEED), find_document(study, FOOD)
    for document, to_key in ((inside, LOGIN), (inside, NO_CLUSTER), (outside, BILLING)):
        with pytest.raises(WouldUnlockError, match='"Billing" is locked'):
            move(study, [document], to_key)
    move(study, [outside], LOGIN)
    move(study, [inside], LOGIN, on_locked="replace")
    trained(study)
    assert describe(study, WITH_SEED) == ("Login", ["Login"]) and study.seeds["Billing"].locked


def test_a_saved_model_repeats_labels_moves_and_locks(study):
    study.set_lock(BILLING, locked=True)
    study.add_cluster("Refunds", ("refund", "fee", "price"))
    move(study, [find_document(study, 1)], LOGIN)
    answer(study, FOOD, DELIVERY, True)
    trained(study)
    view = open_newest(study)
    model = unpack_model(view.export_model(), "model.zip").drop_head()
    again, _ = pipeline.apply_model(model, Corpus.from_texts(TABLE["text"]))
    pd.testing.assert_frame_equal(
        build_output_columns(again, mentions=True), build_output_columns(view.run, mentions=True)
    )


@pytest.mark.parametrize("other", ["auto", 0])
def test_after_teaching_a_main_cluster_is_always_mentioned(other):
    model = SD2C(SEEDS, other=other, settings={"steps": 40}).fit(TABLE["text"])
    billing = TABLE["text"][TABLE["label"] == "Billing"]
    model.teach(pd.DataFrame({"text": billing[:25], "cluster": "Billing", "answer": False}))
    mentions = model.mentions(TABLE["text"])
    in_clusters = [(row, name) for row, name in enumerate(model.labels_) if name in SEEDS]
    assert all(mentions.loc[row, name] for row, name in in_clusters)
    assert (model.labels_[billing.index[25:]] != "Billing").any() or other == 0
    assert list(model.predict(TABLE["text"])) == list(model.labels_)


@pytest.mark.parametrize("row", [WITH_SEED, FOOD])
def test_a_no_lowers_no_threshold(row):
    model = SD2C(SEEDS, encoder="lsa", settings={"steps": 40}).fit(TABLE["text"])
    before = model._get_full_model().head.thresholds[BILLING]
    model.teach(pd.DataFrame({"text": TABLE["text"][[row]], "cluster": "Billing", "answer": 0}))
    assert model._get_full_model().teaching.corrections[BILLING].threshold >= before == 0.5


def test_a_write_between_two_reads_does_not_cache_the_wrong_state(study, monkeypatch):
    study.add_word(BILLING, "fee")
    parse_record = remembered.parse_record

    def undo_and_parse(*arguments):
        monkeypatch.undo()
        study.undo()
        return parse_record(*arguments)

    monkeypatch.setattr(remembered, "parse_record", undo_and_parse)
    remembered._parse_seed_set.cache_clear()
    study.seed_set  # noqa: B018 (this read races with the Undo)
    study.redo()
    assert "fee" in study.seeds["Billing"].words
