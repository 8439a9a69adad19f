"""Test background jobs with a real worker process, unless a test runs the jobs itself."""

from dataclasses import replace

import pytest
from browser_driver import stop_worker, wait_until
from tickets import BILLING, sizes, study_of, tickets, trained

from sd2c_core import SD2CError
from sd2c_core.features.sentence_encoder import SentenceEncoder
from sd2c_core.maps.layout import PROVISIONAL_MAP
from sd2c_core.models.run import MapOptions
from sd2c_core.workspace.actions.projects import export_project, import_project
from sd2c_core.workspace.jobs import tasks, worker
from sd2c_core.workspace.jobs.queue import JobQueue
from sd2c_core.workspace.jobs.study_jobs import Jobs
from sd2c_core.workspace.study import Study
from sd2c_core.workspace.views.run_view import RunView
from sd2c_core.workspace.workspace import Workspace

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("workspace"))
    yield JobQueue(workspace)
    stop_worker(workspace.folder)


@pytest.fixture
def jobs(queue, table):
    return Jobs(queue, study_of(queue.workspace.folder, table))


@pytest.fixture
def idle_jobs(study, monkeypatch):
    """Return a study's jobs, for which no worker process starts."""
    monkeypatch.setattr(JobQueue, "ensure_worker", lambda *arguments: None)
    return Jobs(JobQueue(Workspace(study.collection.folder.parents[1])), study)


def submit_training(jobs, **settings):
    jobs.study.update_settings(**settings)
    return jobs.submit_training()


def wait_for_end(jobs, job):
    def read_final_status():
        jobs.queue.ensure_worker(job)
        status = job.read_status()
        return None if status.is_active else status

    return wait_until(read_final_status)


def run_ready_jobs(queue):
    while job := worker.pick_next_job(queue):
        worker.do_job(job, queue)


def test_the_worker_gives_the_librarys_answer_and_a_kill_harms_no_earlier_run(jobs, run):
    first = wait_for_end(jobs, submit_training(jobs, steps=80)).result["run"]
    endless = submit_training(jobs, steps=10**6)
    wait_until(lambda: endless.read_status().losses)
    stop_worker(jobs.queue.workspace.folder)
    status = wait_for_end(jobs, endless)
    assert status.state == "failed" and "killed" in status.reason and "Training on" in status.reason
    assert jobs.study.history.ids == [first]
    assert list(jobs.study.previous_run.row_clusters) == list(run.row_clusters)
    wait_for_end(jobs, submit_training(jobs, steps=20))
    assert jobs.study.previous_run.previous_id == first


def test_cancel_stops_every_training_that_was_asked_for(jobs):
    running = submit_training(jobs, steps=10**6)
    wait_until(lambda: running.read_status().losses)
    assert jobs.submit_training() == running
    waiting = submit_training(jobs, steps=10**6 + 1)
    assert jobs.find_training_jobs() == [running, waiting]
    jobs.cancel_training()
    assert not jobs.is_training
    assert wait_for_end(jobs, submit_training(jobs, steps=20)).state == "done"
    assert [job.read_status().state for job in (running, waiting)] == ["cancelled"] * 2
    assert len(jobs.study.history.ids) == 1


def test_a_training_ends_while_a_long_analysis_goes_on_undisturbed(jobs):
    jobs.study.update_settings(steps=10**6)
    endless = jobs.submit_evaluation("label", ["guided"], 1, simulate=False)
    wait_until(lambda: endless.read_status().losses)
    steps_before = endless.read_status().done
    assert wait_for_end(jobs, submit_training(jobs, steps=20)).state == "done"
    status = endless.read_status()
    endless.cancel()
    assert status.state == "running" and status.done >= steps_before


def test_a_users_mistake_is_the_jobs_reason(jobs):
    assert (
        "no file of word vectors"
        in wait_for_end(jobs, submit_training(jobs, encoder="absent.vec")).reason
    )


def test_an_app_that_others_can_reach_loads_no_encoder_from_a_path(idle_jobs):
    with pytest.raises(SD2CError, match="open to other machines"):
        submit_training(
            Jobs(idle_jobs.queue, idle_jobs.study, allow_any_encoder=False), encoder="own.vec"
        )


def test_an_app_that_others_can_reach_refuses_a_project_whose_encoder_is_a_path(study):
    run = trained(study)
    model = replace(run.model, encoder=SentenceEncoder("/some/folder", "", "float32"))
    study.collection.add_run(replace(run, model=model))
    workspace = Workspace.open(study.collection.folder / "x")
    project = export_project(study.collection)
    with pytest.raises(SD2CError, match="open to other machines"):
        import_project(workspace, project, "project.zip", allow_any_encoder=False)


def test_a_saved_model_assigns_next_months_file_and_is_not_out_of_date(queue, run):
    april = study_of(queue.workspace.folder, tickets(20, ("Billing", "Food", "Food"), seed=9))
    april.collection.update_text_settings(language="auto")
    jobs = Jobs(queue, april)
    applied = april.collection.load_run(
        wait_for_end(jobs, jobs.apply_model(run.model, "March")).result["run"]
    )
    assert (sizes(applied)[0], sizes(applied)[3:].sum()) == (20, 40)
    assert Study(april.collection, applied.seed_set).list_changes_since(applied) == []


def test_a_provisional_map_is_finished_though_no_page_asks(idle_jobs, monkeypatch):
    compiled = []
    for module in (tasks, worker):
        monkeypatch.setattr(module, "is_umap_compiled", lambda: bool(compiled))
    study = idle_jobs.study
    idle_jobs.submit_training()
    run_ready_jobs(idle_jobs.queue)
    run_view = RunView.from_study(study, study.history.newest_id)
    assert run_view.run.map_kind == PROVISIONAL_MAP
    compiled.append(True)
    run_ready_jobs(idle_jobs.queue)
    assert study.previous_run.map_kind == "UMAP"
    assert "The map is a UMAP of" in run_view.export_report()


def test_asking_for_a_cancelled_map_again_gives_a_new_job(idle_jobs):
    run, options = trained(idle_jobs.study), MapOptions(dimensions=3)
    first = idle_jobs.submit_run_map(run, options)
    assert idle_jobs.submit_run_map(run, options) == first
    first.cancel()
    again = idle_jobs.submit_run_map(run, options)
    assert (again != first, again.read_status().state) == (True, "waiting")
    assert idle_jobs.find_run_map_job(run, options) == again


def test_scores_against_labels_go_out_of_date(idle_jobs):
    evaluation = idle_jobs.submit_evaluation("label", ["guided"], 1, simulate=False)
    assert idle_jobs.list_changes_since(evaluation) == []
    idle_jobs.study.add_word(BILLING, "fee")
    trained(idle_jobs.study)
    assert idle_jobs.list_changes_since(evaluation) == [
        '"Billing": added "fee"',
        "Run 1 was trained after it",
    ]


def test_a_restore_made_during_a_training_still_decides_what_the_next_run_builds_on(idle_jobs):
    study = idle_jobs.study
    first, _ = trained(study), trained(study)
    idle_jobs.submit_training()
    study.restore_run(first.id)
    run_ready_jobs(idle_jobs.queue)
    assert (len(study.history.ids), study.previous_run.id) == (3, first.id)
    idle_jobs.submit_training()
    run_ready_jobs(idle_jobs.queue)
    assert study.previous_run.id == study.history.newest_id
    assert study.previous_run.previous_id == first.id
