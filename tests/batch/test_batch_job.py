"""Test that `sd2c label` gives the same output in chunks, after a restart and on Dask."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from browser_driver import find_free_port
from distributed import Client
from tickets import tickets

from sd2c_core.batch import dask_runner, job, sources
from sd2c_core.models.files import save_model

pytestmark = pytest.mark.slow

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from dask.cli import run_cli; run_cli()"


@pytest.fixture
def expected_output(sd2c, run, monkeypatch):
    """Write three files to the folder "many", and return their output with one chunk a file."""
    save_model(run.model, Path("model"))
    table = tickets(450, seed=3)
    Path("many").mkdir()
    table[:600].to_parquet("many/a.parquet")
    table[600:1200].to_csv("many/b.csv", index=False, sep=";", encoding="utf-16")
    table[1200:].to_json("many/c.jsonl", orient="records", lines=True)
    assert sd2c("label many --model model --output whole.csv --mentions").code == 0
    assert pd.read_csv("whole.csv", dtype=str)[table.columns].equals(table)
    monkeypatch.setattr(sources, "CHUNK_ROWS", 20)
    monkeypatch.setattr(sources, "CHUNK_BYTES", 10_000)
    return Path("whole.csv").read_bytes()


def test_streaming_a_glob_gives_the_same_rows(sd2c, expected_output):
    assert sd2c("label many/* --model model --output out.parquet --mentions").code == 0
    assert pd.read_parquet("out.parquet")["cluster"].equals(pd.read_csv("whole.csv")["cluster"])


def test_every_chunk_is_filtered_by_the_reading_of_the_whole_column(sd2c, run, table, monkeypatch):
    save_model(run.model, Path("model"))
    monkeypatch.setattr(sources, "CHUNK_ROWS", 2)
    used = ["Cafe", "Shop", "Cafe, Shop", "Cafe, Shop", "Shop, cafe", "Lost"]
    table[:6].assign(used=used).to_csv("used.csv", index=False)

    def list_skipped(options):
        assert sd2c(f"label used.csv --model model --output out.csv {options}").code == 0
        output = pd.read_csv("out.csv")
        assert list(output["used"]) == used
        return list(output.index[output["status"] == "skipped"])

    assert list_skipped("--where USED=cafe --date-order dmy") == [1, 5]
    assert list_skipped("--where used=cafe --column-kind used=group") == [1, 2, 3, 4, 5]
    assert list_skipped("--where used= --missing used=lost") == [0, 1, 2, 3, 4]


def test_a_second_start_finishes_an_interrupted_job(sd2c, expected_output, monkeypatch):
    label_chunk, chunk_numbers = job.label_chunk, []

    def interrupt_once(model, chunk):
        chunk_numbers.append(chunk.number)
        if len(chunk_numbers) == 31:
            raise KeyboardInterrupt
        return label_chunk(model, chunk)

    monkeypatch.setattr(job, "label_chunk", interrupt_once)
    assert sd2c("label many --model model --output out.csv --mentions").code == 1
    assert not Path("out.csv").exists()
    assert sd2c("label many --model model --output out.csv --mentions").code == 0
    assert chunk_numbers == [*range(31), *range(30, chunk_numbers[-1] + 1)]
    assert Path("out.csv").read_bytes() == expected_output
    assert not list(Path().glob(".out*"))


def test_files_with_other_columns_are_refused(sd2c, expected_output):
    Path("many/d.csv").write_text("body,x\nhello,1\n")
    assert '"d.csv" has the columns' in sd2c("label many --model model --output out.csv").err


def test_a_local_dask_cluster(sd2c, expected_output):
    assert sd2c("label many --model model --output out.csv --mentions --workers 2").code == 0
    assert Path("out.csv").read_bytes() == expected_output


def test_a_real_cluster_that_loses_a_worker_loses_no_row(sd2c, expected_output, monkeypatch):
    address = f"tcp://127.0.0.1:{find_free_port()}"
    no_dashboard = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", "1"]
    processes = [
        subprocess.Popen([sys.executable, "-c", WITHOUT_TORCH, *arguments, *no_dashboard])
        for arguments in (["scheduler", "--host", address], worker, worker)
    ]
    pop_results, n_finished_at_kill = dask_runner._pop_results, []

    def kill_one_partway(client, pending):
        checkpoints = list(job.get_checkpoint_folder(Path("out.csv")).glob("labels*"))
        if len(checkpoints) >= 10 and not n_finished_at_kill:
            processes[1].kill()
            n_finished_at_kill.append(len(checkpoints))
        return pop_results(client, pending)

    monkeypatch.setattr(dask_runner, "_pop_results", kill_one_partway)
    try:
        with Client(address, timeout=90) as client:
            client.wait_for_workers(2, 90)
        assert (
            sd2c("label many --model model --output out.csv --mentions --scheduler", address).code
            == 0
        )
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert 10 <= n_finished_at_kill[0] < 85
    assert Path("out.csv").read_bytes() == expected_output
