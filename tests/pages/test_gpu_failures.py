"""Test what the pages say of the GPU, and that one click does a failed job on the CPU."""

import numpy as np
import pytest
import torch
from failing_gpu import DEVICE_ERROR, GRAPHED_SETTINGS, REAL_ERROR, break_gpu, break_graph_capture
from file_builders import save_static_encoder
from tickets import FILLER, SEEDS, THEMES, tickets, trained

from sd2c_core.base.devices import choose_device
from sd2c_core.features import sentence_encoder, sentiment
from sd2c_core.models.records import write_record
from sd2c_core.workspace import DONE, Jobs, retry_on_cpu
from sd2c_core.workspace.jobs import worker

pytestmark = [pytest.mark.slow, pytest.mark.trains_afresh]
RETRY = "Try again on the CPU"


def test_one_click_trains_on_the_cpu_after_the_gpu_fails(app, study, monkeypatch):
    break_gpu(monkeypatch.setattr)
    app.open("train")
    app.click("Train")
    app.expect_text(f"Training failed. The GPU failed (AcceleratorError: {DEVICE_ERROR})")
    app.click(RETRY)
    app.expect_text("Run 1 is ready")
    assert study.settings.device == "cpu" and "out of date" not in app.read_text()
    assert not app.list_widgets("button", RETRY)


def test_another_failure_offers_no_cpu(app, study):
    study.update_settings(encoder="absent.vec")
    app.open("train")
    app.click("Train")
    app.expect_text("Training failed")
    assert not app.list_widgets("button", RETRY)


def test_a_failed_graph_is_named_while_the_job_waits_and_graphs_can_be_turned_off(
    app, study, monkeypatch
):
    break_graph_capture(monkeypatch.setattr)
    study.update_settings(**GRAPHED_SETTINGS, device="cpu")
    app.open("train")
    app.tick("Use CUDA graphs")
    app.click("Train")
    app.expect_text("Run 1 is ready")

    app.tick("Use CUDA graphs")
    app.does_jobs = False
    app.click("Train")
    assert worker.do_job(worker.pick_next_job(app.queue, ["training"]), app.queue)
    app.rerun()
    (bar,) = app.read_progress_bars()
    assert REAL_ERROR in bar and "without graphs" in bar


def test_train_passes_on_the_workers_advice_unless_the_cpu_trains(app, study, monkeypatch):
    break_gpu(monkeypatch.setattr)
    write_record(app.queue.get_worker_info_path("training"), "worker", worker._describe_trainer())
    app.open("train")
    app.expect_text("An Apple GPU does not repeat a run exactly")
    app.choose("Method", "stm")
    assert "Apple GPU" not in app.read_text()
    app.choose("Method", "Guided")
    app.choose("Device", "cpu")
    assert "Apple GPU" not in app.read_text()


@pytest.fixture
def small_encoder(tmp_path):
    """Return the folder of a sentence encoder that is only a table of words."""
    save_static_encoder(tmp_path / "encoder", ["?", *" ".join(THEMES.values()).split(), *FILLER])
    return str(tmp_path / "encoder")


def test_one_click_encodes_on_the_cpu(app, study, small_encoder, monkeypatch):
    break_gpu(monkeypatch.setattr)
    Jobs(app.queue, study).use_encoder(small_encoder)
    app.open("train")
    app.expect_text("Preparing the encoder failed. The GPU failed")
    app.click(RETRY)
    app.expect_text("The encoder has read the documents")
    assert study.settings.device == "cpu"


def test_other_jobs_go_to_the_cpu_and_leave_the_settings(app, study, small_encoder, monkeypatch):
    study.update_settings(encoder=small_encoder, steps=5)
    run, jobs = trained(study), Jobs(app.queue, study)
    break_gpu(monkeypatch.setattr)

    def read_tones(texts, device, on_progress):
        torch.nn.Identity().to(choose_device(device))
        return np.zeros((len(texts), len(sentiment.load_tone_weights()) - 1))

    monkeypatch.setattr(sentiment, "compute_tone_signals", read_tones)

    def add_wave():
        jobs.add_wave(tickets(5, tuple(SEEDS), seed=3), "later.csv")
        return jobs.find_wave_job()

    for submit in (
        lambda: jobs.submit_tone(run),
        lambda: jobs.submit_stability(run),
        lambda: jobs.submit_evaluation("label", ["guided"], 1, simulate=False),
        lambda: jobs.apply_model(run.model, "model.zip"),
        add_wave,
    ):
        sentence_encoder._load_model.cache_clear()
        job = submit()
        assert worker.do_job(job, app.queue) and job.read_status().may_work_on_cpu
        retry_on_cpu(app.queue, job)
        retried = app.queue.find_jobs(type(job.request))[-1]
        assert not worker.do_job(retried, app.queue) and retried.read_status().state == DONE
    assert study.settings.device == "auto"
