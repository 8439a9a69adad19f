"""Test a language model's reading of a study, with Undo, edits, locks, waves and projects."""

import io
import json

import pandas as pd
import pytest
from browser_driver import wait_until
from stand_in import StandIn, answer_by_themes, make_error, read_items, read_names, write_reply
from tickets import BILLING, DELIVERY, LOGIN, sizes, trained

from sd2c_core import ChatModel, SD2CError
from sd2c_core.counting import Audit
from sd2c_core.llm import PastedBatch, write_next_prompt
from sd2c_core.workspace import (
    CANCELLED,
    DONE,
    FAILED,
    JobQueue,
    LabelActions,
    ModelActions,
    ReadingView,
    RunView,
    Workspace,
    export_project,
    import_project,
    list_studies,
)

KEY = "sk-made-up-0123456789"


@pytest.fixture
def server():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def actions(study, tmp_path):
    study.set_counts_mentions(True)
    trained(study)
    return ModelActions(JobQueue(Workspace.open(tmp_path / "workspace")), study)


def connect(server):
    return ChatModel(server.model, server.url, KEY)


def finish(actions):
    wait_until(lambda: not actions.is_reading)
    return actions.find_job().read_status()


def read(actions, server, budget=None):
    if not actions.study.labels.list_readings(server.model):
        actions.start_trial(connect(server))
        assert finish(actions).state == DONE
    actions.start_reading(connect(server), budget)
    return finish(actions)


def count(study):
    return sizes(study.load_run(study.history.newest_id), mentions=True)[
        : len(study.seeds)
    ].tolist()


def call_food_delivery(prompt):
    """Reply as a good model would, but put the tickets on food under Delivery too."""
    entries = json.loads(answer_by_themes(prompt))["texts"]
    asked = "Delivery" in read_names(prompt) and len(read_names(prompt)) == 3
    return write_reply({e["id"]: e["clusters"] or ["Delivery"] * asked for e in entries})


def test_a_trial_applies_nothing_and_a_reading_is_one_undo(actions, server):
    study, own = actions.study, count(actions.study)
    server.answer = call_food_delivery
    shown = write_next_prompt(actions.make_plan(server.model), "")
    actions.start_trial(connect(server))
    finish(actions)
    assert shown in server.prompts and len(server.texts) == 40 and count(study) == own
    view = ReadingView(actions.make_plan(server.model))
    assert not view.trial.objection
    assert "200 texts would take about" in actions.sum_cost(server.model).forecast(200)

    assert read(actions, server).state == DONE
    assert count(study) == [60, 120, 60] and len(server.texts) == len(set(server.texts)) == 240
    assert study.undo() == ["Read by stand-in"] and count(study) == own
    study.redo()
    actions.withdraw(server.model)
    assert count(study) == own and study.load_run(study.history.newest_id).model_labels is None
    read(actions, server)
    assert count(study) == [60, 120, 60] and len(server.texts) == 240


def test_only_an_edited_or_new_cluster_is_asked_about_again(actions, server):
    study = actions.study
    read(actions, server, budget=100)
    first_texts = set(server.texts)
    study.set_note(LOGIN, "Trouble getting in")
    study.add_cluster("Food", ("pizza", "salad"))
    study.edit_words(BILLING, ("invoice", "refund"), ("refund", "invoice"))
    with pytest.raises(SD2CError, match="Train first"):
        actions.start_reading(connect(server), 100)
    trained(study)
    assert (
        'Out of date: "Login", "Food".'
        in ReadingView(actions.make_plan("stand-in")).describe_outdated()
    )
    assert len(server.texts) == 100

    server.requests.clear()
    read(actions, server, budget=100)
    assert {tuple(read_names(prompt)) for prompt in server.prompts} == {("Login", "Food")}
    assert sorted(server.texts) == sorted(first_texts)
    assert not ReadingView(actions.make_plan("stand-in")).describe_outdated()


def test_where_a_text_takes_one_cluster_a_new_choice_ends_the_old(actions, server):
    study = actions.study
    study.set_counts_mentions(False)
    server.answer = call_food_delivery
    read(actions, server)
    study.add_cluster("Food", ("pizza", "salad"))
    trained(study)
    read(actions, server)
    assert count(study) == [60, 60, 60, 60]


def test_a_merge_joins_the_labels_and_a_lock_outranks_new_ones(actions, server):
    study = actions.study
    read(actions, server)
    study.merge_clusters(LOGIN, into=BILLING)
    study.set_lock(DELIVERY, True)
    trained(study)
    assert count(study) == [120, 60]
    server.model = "another"
    server.answer = lambda prompt: write_reply({item["id"]: [] for item in read_items(prompt)})
    read(actions, server)
    assert count(study) == [0, 60]


def test_a_spent_quota_and_a_cancel_lose_nothing(actions, server):
    quota = make_error(429, "No credit", type="insufficient_quota")
    answered = []

    def answer(prompt):
        answered.extend(item["text"] for item in read_items(prompt))
        return answer_by_themes(prompt)

    server.answer, server.fault = answer, lambda request: quota if len(answered) >= 100 else None
    status = read(actions, server)
    assert status.state == FAILED and "quota" in status.reason
    assert actions.make_plan(server.model).was_sent.sum() == len(answered) < 240

    server.fault = server.hang
    actions.start_reading(connect(server), None)
    with pytest.raises(SD2CError, match="reading already"):
        actions.start_reading(connect(server), None)
    actions.study.undo()
    assert finish(actions).state == CANCELLED


def test_audit_labels_are_never_examples_and_can_show_the_model_worse(actions, server, table):
    study, labels = actions.study, LabelActions(actions.study)
    run = study.load_run(study.history.newest_id)
    ids, is_billing = run.document_ids[run.document_of_row], table["label"] == "Billing"
    billing = study.seeds.get_cluster(BILLING)
    ticks = dict(zip(ids.tolist(), is_billing.tolist(), strict=True))
    # As after a new wave, the first row of the random order has no tick, so no count is checked.
    first_drawn, _ = Audit.from_run(run, study.labels).shuffled_rows
    del ticks[int(run.document_ids[first_drawn[0]])]
    labels.add_audit_labels({billing: ticks})
    labels.add_training_labels({billing: {int(ids[0]): True}})
    server.answer = lambda prompt: answer_by_themes(prompt).replace('"Billing"', "")
    read(actions, server)
    examples = {
        line for p in server.prompts for line in p.split("\n") if line.startswith('{"text":')
    }
    assert [json.loads(line)["text"] for line in examples] == [table["text"][0]]
    view = RunView.from_study(study, run.id)
    verdict = "stand-in does worse than SD2C alone. Where the two disagree, the check sides"
    assert verdict in view.warning and verdict in view.export_report()


def test_a_failed_trial_is_named_with_the_counts_though_another_model_reads_too(actions, server):
    study = actions.study
    server.answer = lambda prompt: write_reply({item["id"]: [] for item in read_items(prompt)})
    read(actions, server)
    server.model, server.answer = "better", answer_by_themes
    read(actions, server, budget=50)
    assert actions.find_budget("better") == 50
    view = RunView.from_study(study, study.history.newest_id)
    assert list(view.run.doubts) == ["stand-in"]
    summary = pd.read_excel(io.BytesIO(view.export_table(".xlsx")), "Summary")
    assert "stand-in failed its trial" in summary["warning"][0]


def test_a_lock_says_that_it_keeps_a_withdrawn_models_labels(actions, server):
    study = actions.study
    server.answer = call_food_delivery
    read(actions, server)
    study.set_lock(DELIVERY, True)
    assert not trained(study).reliability_warning
    actions.withdraw(server.model)
    warning = RunView.from_study(study, study.history.newest_id).warning
    assert count(study)[1] == 120 and '"Delivery" is locked with the labels of stand-in' in warning


def test_a_job_that_ends_is_noticed_once(actions, server):
    stamps = actions.queue.stamp_statuses()
    read(actions, server, budget=50)
    assert actions.queue.has_job_ended_since(stamps)
    assert not actions.queue.has_job_ended_since(actions.queue.stamp_statuses())


def test_a_project_keeps_the_replies_and_no_key_or_address(actions, server, tmp_path):
    server.answer = call_food_delivery
    read(actions, server)
    for path in (tmp_path / "workspace").rglob("*"):
        content = path.read_bytes() if path.is_file() else b""
        assert KEY.encode() not in content and server.host.encode() not in content
    n_requests, project = len(server.requests), export_project(actions.study.collection)
    (study,) = list_studies(import_project(Workspace.open(tmp_path / "other"), project, "p.zip"))
    assert count(study) == [60, 120, 60] and len(server.requests) == n_requests


def test_pasting_takes_what_is_there_and_offers_the_rest_again(actions):
    study, own = actions.study, count(actions.study)

    def next_batch():
        return PastedBatch.from_plan(actions.make_plan("Chat"), 100, "Support tickets")

    trial = next_batch()
    assert len(trial.items) == 40 and "What the texts are: Support tickets" in trial.prompt
    with pytest.raises(SD2CError, match="Paste the whole reply"):
        actions.take_reply(trial, trial.prompt)
    actions.take_reply(trial, f"Sure!\n```json\n{call_food_delivery(trial.prompt)}\n```\nMore?")
    assert count(study) == own and next_batch() is None
    actions.accept("Chat")

    batch = next_batch()
    with pytest.raises(SD2CError, match="reply to an earlier one"):
        actions.take_reply(batch, answer_by_themes(trial.prompt))
    reply = call_food_delivery(batch.prompt)
    messages = actions.take_reply(batch, reply[: reply.index(str(batch.items[98].id)) + 9])
    missing = f"the ids {batch.items[98].id}, {batch.items[99].id}."
    assert messages == ["Took 98 of 100 texts.", f"Missing, and still to be read: {missing}"]
    while batch := next_batch():
        actions.take_reply(batch, call_food_delivery(batch.prompt))
    assert count(study) == [60, 120, 60]


def test_settling_the_trials_disagreements_shows_who_was_right(actions, server):
    server.answer = call_food_delivery
    actions.start_trial(connect(server))
    finish(actions)
    disagreements = ReadingView(actions.make_plan(server.model)).list_disagreements()
    on_food = [item for item in disagreements if item.cluster.key == DELIVERY]
    labels = {on_food[0].cluster: {item.document_id: False for item in on_food}}
    LabelActions(actions.study).add_training_labels(labels)
    view = ReadingView(actions.make_plan(server.model))
    assert view.contest.n_for_us + view.contest.n_for_model == len(on_food) > 0
    assert view.contest.n_for_us > view.contest.n_for_model
    assert len(view.list_disagreements()) == len(disagreements) - len(on_food)
    assert (view.tabulate_trial()["You"] == "not Delivery").sum() == len(on_food)
