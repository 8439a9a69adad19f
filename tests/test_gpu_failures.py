"""Test that a failing GPU strands nobody, in the class, the command and the worker.

Every failure is injected. `tests/pages/test_gpu_failures.py` has the pages' part.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from browser_driver import read_worker_pid, stop_worker, wait_until
from failing_gpu import (
    DEVICE_ERROR,
    GRAPHED_SETTINGS,
    REAL_ERROR,
    SECOND_ERROR,
    break_gpu,
    break_graph_capture,
    install_nvidia_smi,
    make_failing_python_path,
)
from tickets import SEEDS, fit, study_of, tickets

from sd2c_core import SD2C, SD2CError
from sd2c_core.base import devices
from sd2c_core.base.gpu_failures import GpuError
from sd2c_core.models import save_model
from sd2c_core.network.loop import TrainingLoop
from sd2c_core.workspace import JobQueue, Jobs, Workspace

pytestmark = [
    pytest.mark.trains_afresh,
    pytest.mark.filterwarnings("ignore:This schedule is too short"),
]
FIT = "fit tickets.csv --seeds seeds.txt --output out.csv"


def test_the_class_names_the_real_error_of_a_graph_and_the_setting(monkeypatch, table):
    break_graph_capture(monkeypatch.setattr)
    settings = {**GRAPHED_SETTINGS, "device": "cpu"}
    without_graphs = SD2C(SEEDS, settings={**settings, "cuda_graphs": False}).fit(table["text"])
    assert len(without_graphs.labels_) == len(table)
    with pytest.raises(SD2CError, match=f"{REAL_ERROR}\\).*Python again.*cuda_graphs") as raised:
        SD2C(SEEDS, random_state=5, settings=settings).fit(table["text"])
    assert SECOND_ERROR not in str(raised.value)


@pytest.mark.slow
def test_the_command_starts_again_without_graphs_and_gives_the_same_answer(sd2c, tmp_path):
    options = [f"--set={name}={value}" for name, value in GRAPHED_SETTINGS.items()]
    options += ["--device=cpu", "--embeddings"]
    environment = os.environ | {
        "PYTHONPATH": make_failing_python_path(tmp_path / "site", break_graph_capture),
        "SD2C_CACHE": str(tmp_path / "cache"),
    }
    # So few texts get a map without UMAP.
    tickets(8, tuple(SEEDS)).to_csv("tickets.csv", index=False)
    command = [sys.executable, "-m", "sd2c_core", *FIT.split(), *options]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert f"{REAL_ERROR}). Starting again without graphs." in result.stderr
    assert "turn the setting cuda_graphs off" in result.stderr
    after_failure = Path("out.csv").read_text()
    assert sd2c(FIT, *options).code == 0
    assert Path("out.csv").read_text() == after_failure


@pytest.mark.slow
def test_a_new_worker_trains_without_graphs_with_no_page_open(monkeypatch, tmp_path):
    monkeypatch.setenv(
        "PYTHONPATH", make_failing_python_path(tmp_path / "site", break_graph_capture)
    )
    folder = tmp_path / "workspace"
    study = study_of(folder, tickets(8, tuple(SEEDS)))
    study.update_settings(**GRAPHED_SETTINGS, device="cpu")
    queue = JobQueue(Workspace(folder))
    try:
        job = Jobs(queue, study).submit_training()
        wait_until(lambda: job.read_status().graph_failure)
        first_worker = read_worker_pid(folder)
        wait_until(lambda: not job.read_status().is_active)
        assert read_worker_pid(folder) != first_worker
    finally:
        stop_worker(folder)
    run = study.load_run(job.read_status().result["run"])
    assert any(REAL_ERROR in note and "without graphs" in note for note in run.notes)
    assert not study.list_changes_since(run)
    assert REAL_ERROR in queue.log_path.read_text()


def test_the_command_names_the_flag_for_the_cpu_and_the_flag_works(sd2c, monkeypatch):
    break_gpu(monkeypatch.setattr)
    failed = sd2c(FIT, "--set", "steps=5")
    assert failed.code == 2 and DEVICE_ERROR in failed.err and "--device cpu" in failed.err
    assert sd2c(FIT, "--set", "steps=5", "--device", "cpu").code == 0


def test_label_says_that_dask_takes_no_device(sd2c, run, monkeypatch):
    def fail(*arguments, **options):
        raise GpuError("The GPU failed.")

    save_model(run.model, Path("model"))
    monkeypatch.setattr("sd2c_core.batch.BatchJob.run", fail)
    monkeypatch.setattr("sd2c_core.batch.make_dask_runner", lambda *arguments: None)
    label = "label tickets.csv --model model --output out.csv"
    alone, with_dask = sd2c(label).err, sd2c(label, "--workers", 2).err
    assert "--device cpu" in alone and "--workers" not in alone
    assert "--device cpu" in with_dask and "leave out --workers" in with_dask


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (torch.OutOfMemoryError("CUDA out of memory."), "ran out of memory"),
        (NotImplementedError("aten::x is not implemented for MPS"), "NotImplementedError: aten::x"),
        (TypeError("MPS has no float64"), "MPS has no float64"),
        (torch.cuda.DeferredCudaCallError("CUDA call failed lazily"), "failed lazily"),
        (RuntimeError(), r"failed \(RuntimeError\)"),
    ],
)
def test_each_kind_of_a_gpus_error_is_known(error, message):
    with (
        pytest.raises(GpuError, match=message),
        devices.explain_device_failure(torch.device("mps")),
    ):
        raise error


def test_an_error_on_the_cpu_is_not_blamed_on_a_gpu(monkeypatch, table):
    def fail(*arguments):
        raise RuntimeError("a fault of ours")

    monkeypatch.setattr(TrainingLoop, "run_epoch", fail)
    with pytest.raises(RuntimeError, match="a fault of ours"):
        fit(table["text"], device="cpu")


@pytest.fixture
def pretend_driver(monkeypatch, tmp_path):
    """Return a function that sets the NVIDIA driver and torch's CUDA, which finds no card."""

    def pretend(driver, cuda):
        if driver:
            install_nvidia_smi(tmp_path, driver)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        devices.diagnose_cuda.cache_clear()

    yield pretend
    devices.diagnose_cuda.cache_clear()


@pytest.mark.parametrize(
    ("driver", "cuda", "phrases"),
    [
        ("550.54.15", "13.0", {"version 550"}),
        ("580.65.06", "13.0", set()),
        ("550.54.15", "12.8", set()),
        ("NVIDIA-SMI has failed", "13.0", set()),
        (None, "13.0", set()),
        ("550.54.15", None, {"version 550", "without CUDA"}),
        ("580.65.06", None, {"without CUDA"}),
        (None, None, set()),
    ],
)
def test_a_card_that_goes_unused_is_explained(pretend_driver, driver, cuda, phrases):
    pretend_driver(driver, cuda)
    advice = devices.advise_on_default_device()
    assert {phrase for phrase in ("version 550", "without CUDA") if phrase in advice} == phrases
    assert bool(advice) == bool(phrases)


def test_an_old_driver_is_named_in_a_run_and_where_cuda_is_asked_for(pretend_driver, table):
    pretend_driver("550.54.15", "13.0")
    assert any(
        "version 550" in note and "580" in note for note in fit(table["text"], steps=5).notes
    )
    with pytest.raises(GpuError, match="version 550"):
        fit(table["text"], device="cuda")


def test_the_run_script_asks_for_the_same_driver():
    script = (Path(__file__).parents[1] / "run").read_text()
    assert f"oldest_driver={devices._CUDA_13_DRIVER} " in script
