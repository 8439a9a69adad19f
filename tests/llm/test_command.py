"""Test `sd2c fit --llm` against a stand-in: its trial, its key, and what it pays for."""

import itertools
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from browser_driver import wait_until
from stand_in import StandIn, answer_by_themes, make_error, read_items, read_names, write_reply

from sd2c_core.llm import TRIAL_TEXTS

FIT = "fit tickets.csv --seeds seeds.txt --output out.csv --set steps=20 --language en"
KEY = "sk-made-up-0123456789"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Yield a stand-in, of whose replies none is stored yet."""
    monkeypatch.setenv("SD2C_CACHE", str(tmp_path / "cache"))
    with StandIn() as server:
        yield server


def write_command(server, more=""):
    return f"{FIT} --llm {server.model} --llm-url {server.url} {more}"


def count_read():
    return (pd.read_csv("out.csv")["read_by"] == "stand-in").sum()


def answer_at_random(prompt):
    rng, names = random.Random(prompt), read_names(prompt)
    return write_reply({item["id"]: rng.sample(names, 1) for item in read_items(prompt)})


def answer_nothing(prompt):
    return write_reply({item["id"]: [] for item in read_items(prompt)})


def test_a_model_reads_all_and_only_its_server_sees_the_key(sd2c, server, table, monkeypatch):
    monkeypatch.setenv("SD2C_LLM_KEY", KEY)
    result = sd2c(write_command(server, "--model model --llm-context Tickets2025"))
    assert result.code == 0 and f"The texts go to {server.host}" in result.err
    assert "passed its trial" in result.err and "Sent 240 texts" in result.err
    assert sorted(server.texts) == sorted(table["text"]) and count_read() == len(table)
    seeded = pd.read_csv("out.csv").query("label != 'Food'")
    assert list(seeded["cluster"]) == list(seeded["label"])
    for request in server.requests:
        assert request.headers["authorization"] == f"Bearer {KEY}"
        assert "Tickets2025" in request.prompt and "North" not in request.prompt
    written = [path for path in Path().rglob("*") if path.is_file()]
    assert {"cache", "model"} < {path.parts[0] for path in written}
    assert not any(KEY.encode() in path.read_bytes() for path in written)
    assert KEY not in result.out + result.err


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(answer_nothing, "no cluster to any"), (lambda prompt: "", "no usable reply for 40")],
    ids=["no names", "no reply"],
)
def test_the_trial_stops_a_silent_model(sd2c, server, answer, reason):
    server.answer = answer
    result = sd2c(write_command(server))
    assert result.code == 2 and "failed its trial" in result.err and reason in result.err
    assert len(set(server.texts)) == TRIAL_TEXTS and not Path("out.csv").exists()


def test_the_trial_stops_a_random_model_unless_the_user_insists(sd2c, server):
    server.answer = answer_at_random
    result = sd2c(write_command(server))
    assert result.code == 2 and "little more than chance" in result.err
    assert "--llm-force" in result.err and "goes on" not in result.err
    assert not Path("out.csv").exists()
    result = sd2c(write_command(server, "--llm-force --llm-budget 60"))
    assert result.code == 0 and "It was used all the same" in result.err
    assert count_read() == len(server.texts) == 60


def test_a_spent_quota_loses_no_reply_and_an_unread_text_is_named(sd2c, server, table):
    spent = make_error(429, "Check your plan.", type="insufficient_quota")
    numbers, answered = itertools.count(), []

    def answer(prompt):
        answered.extend(item["text"] for item in read_items(prompt))
        return answer_by_themes(prompt)

    server.answer, server.fault = answer, lambda request: next(numbers) >= 5 and spent
    result = sd2c(write_command(server))
    assert result.code == 2 and "quota or credit" in result.err and "goes on" in result.err
    assert len(answered) == 100 and not Path("out.csv").exists()

    refused = min(set(table["text"]) - set(answered))
    filtered = make_error(400, "Filtered.", code="content_filter")
    server.fault = lambda request: refused in request.prompt and filtered
    result = sd2c(write_command(server))
    assert result.code == 0 and "Stored replies served for 100 more" in result.err
    assert "could not read 1 text" in result.err and refused[:20] in result.err
    assert sorted([*answered, refused]) == sorted(table["text"]) and count_read() == 239


@pytest.mark.slow
@pytest.mark.parametrize(("option", "n_texts"), [("", 240), ("--llm-budget 140", 140)])
def test_after_a_kill_the_same_command_pays_for_nothing_twice(
    sd2c, server, option, n_texts, monkeypatch
):
    numbers, answered = itertools.count(), Counter()

    def answer_four_and_hang(request):
        if next(numbers) >= 4:
            return server.hang()
        return answered.update(item["text"] for item in read_items(request.prompt))

    def count_stored_batches():
        return sum(log.read_text().count("\n") - 1 for log in Path("cache").rglob("[!.]*.jsonl"))

    server.fault, command = answer_four_and_hang, write_command(server, option)
    with subprocess.Popen([sys.executable, "-m", "sd2c_core", *command.split()]) as process:
        try:
            wait_until(lambda: len(server.requests) > 4 and count_stored_batches() == 4)
        finally:
            process.kill()
    (log,) = Path("cache").rglob("*.jsonl")
    with log.open("a") as file:
        file.write("[[12345, 678")  # A kill can also come in the middle of a line.

    def answer(prompt):
        answered.update(item["text"] for item in read_items(prompt))
        return answer_by_themes(prompt)

    def hang_unless_from_second_run(request):
        """Leave unanswered what the killed command had sent, however late the server gets to it."""
        return None if KEY in request.headers.get("authorization", "") else server.hang()

    monkeypatch.setenv("SD2C_LLM_KEY", KEY)
    server.fault, server.answer = hang_unless_from_second_run, answer
    assert sd2c(command).code == 0
    assert set(answered.values()) == {1} and len(answered) == count_read() == n_texts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--llm-budget 5", "--llm-budget needs --llm"),
        ("--llm small", "--llm needs --llm-url"),
        ("--llm small --llm-url server.example", "whole address"),
    ],
)
def test_options_that_cannot_work_are_refused_before_training(sd2c, monkeypatch, options, message):
    monkeypatch.delenv("SD2C_LLM_URL", raising=False)
    result = sd2c(f"{FIT} {options}")
    assert result.code == 2 and message in result.err and "Read 240" not in result.err
