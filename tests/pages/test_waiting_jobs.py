"""Test that every page with a waiting job says what it waits for, and can cancel that."""

import pytest
from browser_driver import wait_until
from pretend_jobs import under_way
from stand_in import StandIn
from tickets import study_of, trained

from sd2c_core.llm import ChatModel
from sd2c_core.models import MapOptions
from sd2c_core.workspace import Jobs, ModelActions, Study
from sd2c_core.workspace.jobs.requests import EncodeRequest, ToneRequest

pytestmark = pytest.mark.slow
WAIT = (
    'Waiting for the {} of the seed set "Topics" in the collection "April" '
    "(Reading: 3 of 10, about 2 min left)"
)


@pytest.fixture
def april(app, workspace, trained_study, table):
    """Return the jobs of a collection other than the one that the pages show."""
    app.does_jobs = False
    workspace.save_last_used(collection=trained_study.collection.id)
    return Jobs(app.queue, study_of(workspace.folder, table, name="April"))


def test_a_training_names_the_one_of_another_collection_on_every_page(app, april, trained_study):
    with under_way(april.submit_training()) as ahead:
        own = Jobs(app.queue, trained_study).submit_training()
        for page in ("explore", "review", "compare", "check", "share", "train"):
            app.open(page)
            assert WAIT.format("training") in app.read_progress_bars(), page
            assert app.list_widgets("button", "Cancel that job"), page
        app.click("Cancel that job")
        assert (ahead.read_status().state, own.read_status().state) == ("cancelled", "waiting")
        assert not app.list_widgets("button", "Cancel that job")
    app.does_jobs = True
    app.rerun()
    app.expect_text("Run 2 is ready")


def test_cancelling_a_waiting_job_leaves_the_one_ahead(app, april, trained_study):
    inputs = trained_study.inputs
    with under_way(april.submit_training()) as ahead:
        app.queue.submit(EncodeRequest(trained_study.collection.id, inputs.view, inputs.settings))
        app.open("seeds")
        assert WAIT.format("training") in app.read_progress_bars()
        app.click("Cancel this one")
        app.expect_text("Preparing the encoder was cancelled")
        assert ahead.read_status().state == "running"


def test_tone_and_maps_name_what_they_wait_for(app, april, trained_study):
    run, jobs = trained(april.study), Jobs(app.queue, trained_study)
    with under_way(april.submit_stability(run)), under_way(april.submit_run_map(run, MapOptions())):
        jobs.submit_tone(trained_study.previous_run)
        app.open("share")
        app.click("Tone")
        assert app.read_progress_bars() == [WAIT.format("measuring of stability")]
        app.open("explore")
        app.tick("3-d")
        assert app.read_progress_bars() == [WAIT.format("map")]


def test_tone_says_when_another_seed_set_is_being_read(app, trained_study):
    collection = trained_study.collection
    other_id = collection.add_seed_set("Moods", trained_study.seed_set.current_step)
    request = ToneRequest(collection.id, trained(Study(collection, other_id)).id)
    with under_way(app.queue.submit(request)):
        app.open("share")
        app.click("Tone")
        app.expect_text('This is the reading of tone of the seed set "Moods"')


def test_a_training_during_a_reading_neither_waits_nor_costs_a_reply(app, trained_study, table):
    actions = ModelActions(app.queue, trained_study)
    with StandIn() as server:
        actions.start_trial(ChatModel(server.model, server.url))
        wait_until(lambda: not actions.is_reading)
        server.fault = server.hang
        actions.start_reading(ChatModel(server.model, server.url), budget=None)
        app.open("train")
        app.click("Train")
        app.expect_text("Run 2 is ready")
        assert actions.is_reading
        server.release()
        wait_until(lambda: not actions.is_reading)
    assert len(server.texts) == len(set(server.texts)) == table["text"].nunique()
    assert actions.make_plan(server.model).was_sent.all()
