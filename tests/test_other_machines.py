"""Test faults of platforms that the tests do not run on, each injected as it is documented."""

import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from file_builders import save_static_encoder
from tickets import THEMES, fit

from sd2c_core import SD2CError
from sd2c_core.base import devices
from sd2c_core.base.progress import ignore_progress
from sd2c_core.features.sentence_encoder import SentenceEncoder
from sd2c_core.models.files import save_model
from sd2c_core.models.records import read_record, write_record
from sd2c_core.workspace.jobs import queue
from sd2c_core.workspace.workspace import Workspace


@pytest.fixture
def old_card(monkeypatch):
    """Pretend to have a GPU that torch counts, but has no kernels for."""
    real_ones = torch.ones

    def ones(*shape, device=None, **options):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available for execution")
        return real_ones(*shape, device=device, **options)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    devices.diagnose_cuda.cache_clear()
    yield
    devices.diagnose_cuda.cache_clear()


def test_an_old_card_falls_back_to_the_cpu_and_says_why(old_card, table):
    run = fit(table["text"], steps=5)
    assert run.device == "CPU"
    assert any("CPU is used" in note and "no kernel image" in note for note in run.notes)
    with pytest.raises(SD2CError, match="no kernel image"):
        fit(table["text"], device="cuda")


@pytest.mark.parametrize("method", ["replace", "read_text"])
def test_a_file_that_windows_holds_for_a_moment_is_waited_for(method, monkeypatch, tmp_path):
    real_method = getattr(Path, method)
    refusals = [PermissionError(13, "Access is denied")] * 2

    def refuse_at_first(*arguments):
        if refusals:
            raise refusals.pop()
        return real_method(*arguments)

    monkeypatch.setattr(Path, method, refuse_at_first)
    write_record(tmp_path / "status.json", "status", {"done": 3})
    assert read_record(tmp_path / "status.json", "status", dict)["done"] == 3
    assert not refusals


def test_windows_leaves_a_glob_to_us(sd2c, run, table, monkeypatch):
    from click import core

    from sd2c_core.cli import main

    save_model(run.model, Path("model"))
    table.to_csv("tickets2.csv", index=False)
    monkeypatch.setattr(core, "os", type("os", (), {**vars(core.os), "name": "nt"}))
    monkeypatch.setattr(sys, "argv", "sd2c label tick*.csv --model model --output o.csv".split())
    with pytest.raises(SystemExit, match="0"):
        main()
    assert len(Path("o.csv").read_text().splitlines()) == 2 * len(table) + 1


def test_on_windows_the_worker_has_a_console_of_its_own(monkeypatch, tmp_path):
    jobs, popen_options = queue.JobQueue(Workspace.open(tmp_path)), {}
    monkeypatch.setattr(queue, "_started", {})
    monkeypatch.setattr(
        subprocess, "Popen", lambda command, **options: popen_options.update(options)
    )
    monkeypatch.setattr(sys, "platform", "win32")
    jobs.spawn_process("training")
    no_window, new_process_group = 0x08000000, 0x200
    assert popen_options["creationflags"] == no_window | new_process_group


def test_a_static_model_in_the_hubs_cache_is_used_with_no_connection(monkeypatch, tmp_path):
    from huggingface_hub import constants

    words = ["?", *THEMES["Billing"].split()]
    folder, commit = tmp_path / "models--made--static", "a" * 40
    save_static_encoder(folder / "snapshots" / commit, words)
    (folder / "refs").mkdir()
    (folder / "refs" / "main").write_text(commit)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    for owner, name in ((socket.socket, "connect"), (subprocess, "Popen")):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("it reached out"))
    encoder = SentenceEncoder.from_name(
        "made/static", device="cpu", precision="auto", on_progress=ignore_progress
    )
    vectors = encoder.encode(words[1:3])
    np.testing.assert_allclose(vectors, np.eye(len(words))[1:3], atol=1e-6)
