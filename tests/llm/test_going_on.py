"""Test that a reading which goes on pays for nothing twice, and what is said of earlier labels."""

import pytest
from browser_driver import wait_until
from stand_in import StandIn, read_items, write_reply
from tickets import BILLING, LOGIN, study_of, trained

from sd2c_core import ChatModel
from sd2c_core.llm import write_next_prompt
from sd2c_core.workspace import (
    CANCELLED,
    AnnotationView,
    JobQueue,
    LabelActions,
    ModelActions,
    Queue,
    ReadingView,
    ReviewView,
    RunView,
    Workspace,
)


@pytest.fixture(scope="module")
def trained_once(tmp_path_factory, table):
    folder = tmp_path_factory.mktemp("going_on") / "workspace"
    study = study_of(folder, table)
    study.set_counts_mentions(True)
    trained(study)
    return ModelActions(JobQueue(Workspace.open(folder)), study)


@pytest.fixture
def actions(trained_once):
    """Yield the actions of the one trained study, and then take back all that the test did."""
    study = trained_once.study
    before = study.seed_set
    yield trained_once
    study.collection.update_seed_set(study.id, lambda _: before)


@pytest.fixture
def server(request):
    with StandIn(model=request.node.name) as stand_in:
        yield stand_in


def connect(server):
    return ChatModel(server.model, server.url, "")


def finish(actions):
    wait_until(lambda: not actions.is_reading)


def try_out(actions, server):
    actions.start_trial(connect(server))
    finish(actions)


def read(actions, server, budget):
    actions.start_reading(connect(server), budget)
    finish(actions)


def cancel_a_hanging_reading(actions, server, budget):
    try_out(actions, server)
    server.fault = server.hang
    actions.start_reading(connect(server), budget)
    wait_until(lambda: len(server.texts) > 40)
    job = actions.find_job()
    job.cancel()
    wait_until(lambda: job.read_status().stage.startswith("Stopping"))
    return job


def open_run(study):
    return RunView.from_study(study, study.history.newest_id)


def test_cancel_waits_for_the_replies_under_way(actions, server):
    cancel_a_hanging_reading(actions, server, budget=150)
    assert actions.is_reading
    server.release()
    finish(actions)
    n_sent = actions.make_plan(server.model).was_sent.sum()
    assert n_sent == len(server.texts) == actions.sum_cost(server.model).texts < 150
    read(actions, server, actions.find_budget(server.model))
    assert len(server.texts) == len(set(server.texts)) == 150


def test_a_second_cancel_does_not_wait(actions, server):
    job = cancel_a_hanging_reading(actions, server, budget=150)
    job.cancel()
    assert job.read_status().state == CANCELLED


def test_a_budget_takes_stored_replies_first_and_the_forecast_knows(actions, server):
    try_out(actions, server)
    read(actions, server, budget=120)
    actions.withdraw(server.model)
    server.requests.clear()
    try_out(actions, server)
    plan = actions.make_plan(server.model)
    stored = actions.load_stored_replies(connect(server), plan)
    forecast = actions.sum_cost(server.model).forecast(90, stored.count_free(plan, n_new=90))
    assert forecast.startswith("Stored replies cover 80 texts, at no cost. 10 other texts would")
    shown = write_next_prompt(plan, "", stored)
    read(actions, server, budget=130)
    assert server.texts == [item["text"] for item in read_items(shown)][:10]


def test_labels_on_chosen_texts_do_not_clear_a_failed_trial(actions, server):
    study, billing = actions.study, actions.study.seeds.get_cluster(BILLING)
    server.answer = lambda prompt: write_reply({item["id"]: [] for item in read_items(prompt)})
    try_out(actions, server)
    in_trial = actions.make_plan(server.model).was_sent
    run = open_run(study).run
    is_disputed = run.assignment.mentions[:, 0]
    read(actions, server, budget=None)

    def side_with_model(is_chosen):
        ids = run.document_ids[is_disputed & is_chosen].tolist()
        LabelActions(study).add_training_labels({billing: dict.fromkeys(ids, False)})
        contest = ReadingView(actions.make_plan(server.model)).contest
        return contest.is_model_better, bool(open_run(study).run.doubts)

    assert side_with_model(~in_trial) == (False, True)
    assert side_with_model(in_trial) == (True, False)


def test_a_locked_cluster_is_named_and_guessed_last(actions):
    actions.study.set_lock(LOGIN, True)
    view, queue = ReviewView.from_run_view(open_run(actions.study)), Queue("frequent")
    assert [view.name_lock(position) for position in range(3)] == ["", "", "Login"]
    items = view.list_items(queue, view.rank(queue), limit=100)
    assert {item.candidates[-1] for item in items if LOGIN not in item.givers} == {LOGIN}


def test_ticks_that_new_rows_have_put_off_are_explained(actions):
    study, view = actions.study, open_run(actions.study)
    order = AnnotationView(view).audit_sampler.list_next_documents(10)

    def tick(documents):
        labels = dict.fromkeys(view.run.document_ids[documents].tolist(), False)
        LabelActions(study).add_audit_labels(dict.fromkeys(study.seeds.clusters, labels))
        return AnnotationView(view).describe_unused_labels()

    (sentence,) = tick(order[[0, 1, 3, 4, 6]])
    assert "3 more texts are kept" in sentence and "Tick the next 2 texts" in sentence
    assert not tick(order[[2, 5]])
