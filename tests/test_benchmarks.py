"""Test that the benchmarks resume safely, and print the right figures for the made-up tickets.

The tickets have four themes with no word in common, so a working method gets nearly all right.
"""

import itertools
import json
import runpy
import sys

import ablation
import harness
import pytest
from tickets import SEEDS

from sd2c_core.assignment.tuning import TUNING

pytestmark = pytest.mark.slow

ALL_SEEDS = {**SEEDS, "Food": ["pizza", "salad"]}


@pytest.fixture
def data(tmp_path, table):
    """Write the tickets as a set named "own", with seeds for every theme."""
    folder = tmp_path / "data"
    (folder / "seeds").mkdir(parents=True)
    table.to_parquet(folder / "own.parquet")
    lines = [f"{name}: {', '.join(words)}\n" for name, words in ALL_SEEDS.items()]
    (folder / "seeds" / "own.typed.txt").write_text("".join(lines))
    return folder


@pytest.fixture
def keyword_recall(table):
    """Return, for each theme, the share of its tickets that hold one of its seeds."""
    return {
        name: table["text"][table["label"] == name].str.contains("|".join(words)).mean()
        for name, words in ALL_SEEDS.items()
    }


@pytest.fixture
def run_benchmark(data, tmp_path, monkeypatch, capsys):
    """Return a function that runs a benchmark on the tickets, and gives its tables in order."""

    def run_command(command):
        script, *options = command.split()
        options += ["--sets", "own", "--results", str(tmp_path / "results")]
        monkeypatch.setattr(sys, "argv", [script, str(data), *options])
        runpy.run_path(str(harness.CHECKOUT / "benchmarks" / f"{script}.py"), run_name="__main__")
        blocks = capsys.readouterr().out.split("\n\n")
        return [parse_table(block) for block in blocks if block.startswith("| |")]

    return run_command


def parse_table(markdown):
    """Return a table's cells, as text, by column and then by row."""
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in markdown.splitlines()
    )
    return {name: {row[0]: row[index] for row in rows} for index, name in enumerate(header) if name}


def read_figures(table):
    """Return the tickets' column of a table as numbers, without any "± deviation"."""
    return {row: float(cell.split()[0]) for row, cell in table["own"].items()}


@pytest.mark.parametrize("changed", ["sd2c_core/rule.py", "data/seeds/own.typed.txt"])
def test_a_result_is_kept_until_the_code_or_the_data_changes(data, tmp_path, changed):
    (tmp_path / "sd2c_core").mkdir()
    command_line = [str(data), "--sets", "own", "--results", str(tmp_path / "results")]
    arguments = harness.make_parser("").parse_args(command_line)
    call_numbers = itertools.count()

    def measure_with_new_journal():
        journal = harness.Journal(arguments, "test", checkout=tmp_path)
        return journal.measure_once(lambda: {"call": next(call_numbers)}, set="own")["call"]

    assert [measure_with_new_journal(), measure_with_new_journal()] == [0, 0]
    (tmp_path / changed).write_text("changed")
    assert measure_with_new_journal() == 1


def test_every_ablation_changes_a_field_that_exists():
    assert [name for name in ablation.OFF_VALUES if ablation.switch_off(name) == TUNING] == []


def test_accuracy_is_high_before_and_after_the_network(run_benchmark):
    (accuracies,) = map(read_figures, run_benchmark("accuracy --runs 1"))
    assert accuracies == pytest.approx({"seeded EM": 100, "network": 100}, abs=2)


def test_plain_themes_are_steady(run_benchmark):
    counts, accuracy = map(read_figures, run_benchmark("steadiness --feedback own"))
    assert counts["Widest spread of a count"] < 2
    assert 0 < counts["Largest move of a share"] < 10
    assert accuracy == pytest.approx({"Mean accuracy": 100, "Spread": 0}, abs=2)


def test_suggested_seeds_find_the_themes_and_corrections_have_nothing_to_add(run_benchmark):
    (figures,) = map(read_figures, run_benchmark("corrections"))
    assert figures["True K"] == figures["Proposed K"] == 4
    assert figures["ACC of suggested seeds, true K"] == pytest.approx(100, abs=2)
    for choice in ("close calls", "random"):
        assert abs(figures[f"Points gained on the other documents: {choice}"]) < 2


def test_both_kinds_of_suggestion_match_the_themes(run_benchmark):
    scores, guess = run_benchmark("suggestions")
    f1s = read_figures(scores)
    assert 90 < f1s["F1 of --kind themes"] <= 100
    assert 75 < f1s["F1 of --kind topics"] <= 100
    assert guess["own"] == {"kind": "topics"}


def test_keywords_are_right_only_where_a_ticket_holds_a_seed(run_benchmark, keyword_recall):
    (figures,) = map(read_figures, run_benchmark("feedback --only small --encoders auto"))
    # The themes are equally large, and no seed occurs outside its theme, so precision is 1.
    accuracy = 100 * sum(keyword_recall.values()) / 4
    half_recalls = keyword_recall["Billing"], keyword_recall["Login"]
    half_f1 = 100 * sum(2 * recall / (1 + recall) for recall in half_recalls) / 2
    assert figures["Accuracy, keywords"] == pytest.approx(accuracy, abs=0.06)
    assert figures["Half seeded: F1 of keywords"] == pytest.approx(half_f1, abs=0.06)
    for row in ("Accuracy, --other 0", "Accuracy, --other auto", "Half seeded: F1 of cluster"):
        assert figures[row] == pytest.approx(100, abs=5)


def test_a_simulated_user_beats_keywords_and_audits_the_counts(run_benchmark, keyword_recall):
    tables = run_benchmark("active_learning --users 1 --samples 2 --encoders auto")
    f1s, count_errors, audits = map(read_figures, tables)
    # Keywords only miss tickets, so a count's error is the share that they miss.
    _, lower_middle, upper_middle, _ = sorted(keyword_recall.values())
    median_miss = 100 * (1 - (lower_middle + upper_middle) / 2)
    assert count_errors["keywords"] == pytest.approx(median_miss, abs=0.06)
    assert f1s["keywords"] + 10 < f1s["keywords with offered words"] <= 100
    assert f1s["40"] == pytest.approx(100, abs=2)
    assert count_errors["40"] < 2
    assert audits["Intervals that hold the true count"] == 100
    assert audits["Median error"] < 2


def test_a_simulated_reviewer_is_scored_as_the_texts_add_up(run_benchmark):
    f1s, count_errors = map(read_figures, run_benchmark("reviewer --users 1"))
    assert list(f1s) == ["0", "5", "10", "20"]
    assert f1s["20"] == pytest.approx(100, abs=2)
    assert count_errors["20"] < 2


def test_the_papers_methods_are_scored_on_one_shorter_schedule(run_benchmark, tmp_path):
    command = "published --runs 2 --methods nn guided rep-c stm --seeds typed --schedule 2 5"
    acc, _, _, _, cpu_seconds, acc_by_epoch, _ = run_benchmark(command)
    accuracies = read_figures(acc)
    assert accuracies["guided"] == pytest.approx(100, abs=2)
    # word2vec learns little from so few words, but chance would give about 25.
    assert 40 < accuracies["nn"] <= 100
    assert accuracies["stm"] > 80
    assert read_figures(cpu_seconds)["rep-c"] > 0
    assert list(acc_by_epoch) == ["1", "5"]
    assert float(acc_by_epoch["5"]["own, rep-c"]) == pytest.approx(accuracies["rep-c"], abs=2)

    (journal,) = tmp_path.glob("results/*/published.jsonl")
    plans = [json.loads(line)["plan"] for line in journal.read_text().splitlines()]
    scored_plans = [plan for plan in plans if "random_state" in plan]
    assert [(plan["pretrain_epochs"], plan["epochs"]) for plan in scored_plans] == [(2, 5)] * 8
