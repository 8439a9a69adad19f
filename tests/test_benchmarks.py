"""A benchmark resumes, but never from what other code or other data gave."""

import itertools
import runpy
import sys

import harness
import pytest
from tickets import SEEDS_FILE


@pytest.fixture
def data(tmp_path, table):
    (tmp_path / "data" / "seeds").mkdir(parents=True)
    table.to_parquet(tmp_path / "data" / "own.parquet")
    (tmp_path / "data" / "seeds" / "own.typed.txt").write_text(SEEDS_FILE + "Food: pizza, salad")
    return tmp_path / "data"


@pytest.mark.parametrize("changed", ["sd2c_core/rule.py", "data/seeds/own.typed.txt"])
def test_a_result_is_kept_until_the_code_or_the_data_changes(data, tmp_path, changed):
    (tmp_path / "sd2c_core").mkdir()
    typed = [str(data), "--sets", "own", "--results", str(tmp_path / "results")]
    arguments, calls = harness.parser("").parse_args(typed), itertools.count()

    def measured():
        journal = harness.Journal(arguments, "test", checkout=tmp_path)
        return journal.once(lambda: {"call": next(calls)}, set="own")["call"]

    assert [measured(), measured()] == [0, 0]
    (tmp_path / changed).write_text("changed")
    assert measured() == 1


@pytest.mark.parametrize(
    "command",
    [
        "accuracy --runs 1",
        "conversation",
        "exploring",
        "feedback --only small --encoders auto",
        "teaching --users 1 --samples 2 --encoders auto",
        "published --runs 2 --methods nn --seeds typed",
    ],
)
def test_a_benchmark_takes_any_collections_name(command, data, tmp_path, monkeypatch, capsys):
    script, *options = command.split()
    options += ["--sets", "own", "--results", str(tmp_path / "results")]
    monkeypatch.setattr(sys, "argv", [script, str(data), *options])
    runpy.run_path(str(harness.CHECKOUT / "benchmarks" / f"{script}.py"), run_name="__main__")
    assert "| | own |" in capsys.readouterr().out
