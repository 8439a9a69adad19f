import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
from tickets import SEEDS

from sd2c_core import SD2C
from sd2c_core.seeds.syntax import parse_seeds

FIT = "fit tickets.csv --seeds seeds.txt --output out.csv --set steps=80"


def read_output(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.mark.trains_afresh
def test_fit_label_and_the_estimator_agree(sd2c, table):
    outcome = sd2c(f"{FIT} --model model --mentions")
    assert (outcome.code, outcome.out) == (0, "")
    assert "Training on the " in outcome.err
    added_columns = [
        "cluster",
        "status",
        "basis",
        "runner_up",
        "margin",
        *(f"mentions: {name}" for name in SEEDS),
    ]
    assert list(read_output("out.csv").columns) == [*table.columns, *added_columns]
    assert read_output("out.csv")[table.columns].equals(table)
    assert sd2c("label tickets.csv --model model --output again.csv --mentions").code == 0
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()
    assert list(SD2C(SEEDS, settings={"steps": 80}).fit_predict(table["text"])) == list(
        read_output("out.csv")["cluster"]
    )


def test_labelling_needs_no_torch(sd2c):
    sd2c(f"{FIT} --model model")
    without_torch = (
        "import sys; sys.modules['torch'] = None; from sd2c_core.cli import main; main()"
    )
    subprocess.run(
        [
            sys.executable,
            "-c",
            without_torch,
            *"label tickets.csv --model model --output b.csv".split(),
        ],
        check=True,
    )
    assert read_output("b.csv").equals(read_output("out.csv"))


def test_rows_that_are_not_chosen_stay_in_the_export(sd2c, table):
    sd2c(f"{FIT} --where Region=north")
    output = read_output("out.csv")
    assert list(output["status"] == "skipped") == list(table["region"] == "South")
    assert set(output["cluster"][table["region"] == "South"]) == {""}


def test_a_row_of_totals_is_skipped_unless_it_is_asked_for(sd2c, table):
    weighted = table[["text"]].assign(w=2)
    weighted.loc[len(table)] = ["Total", 2 * len(table)]
    weighted.to_csv("tickets.csv", index=False)
    for command in (f"{FIT} --model model", "label tickets.csv --model model --output out.csv"):
        assert f'The row "Total | {2 * len(table)}" only sums up' in sd2c(command).err
        assert list(read_output("out.csv")["status"] == "skipped") == [False] * len(table) + [True]
        assert "Total" not in sd2c(f"{command} --keep-totals").err
        assert "skipped" not in set(read_output("out.csv")["status"])


def test_our_columns_make_way_for_the_users(sd2c, table):
    table.assign(Status="open", cluster="mine").to_csv("tickets.csv", index=False)
    sd2c(FIT)
    output = read_output("out.csv")
    assert (set(output["Status"]), set(output["cluster"])) == ({"open"}, {"mine"})
    assert set(output["sd2c_status"]) == {"seeded", "other"}
    assert "Billing" in set(output["sd2c_cluster"])


def test_suggest_prints_a_seeds_file_that_finds_the_themes(sd2c, table):
    suggested = sd2c("suggest tickets.csv --clusters 4").out
    assert len(parse_seeds(suggested)) == 4
    Path("seeds.txt").write_text(suggested)
    sd2c(f"{FIT} --other 0")
    assert pd.crosstab(read_output("out.csv")["cluster"], table["label"]).max().sum() > 0.95 * len(
        table
    )


def test_evaluate_compares_methods_over_runs(sd2c):
    outcome = sd2c(
        "evaluate tickets.csv --simulate-seeds 2 --label-column label --runs 2 --set steps=60 "
        "--method guided --method km --encoder lsa --other 0"
    )
    assert outcome.code == 0
    assert "derived from the labels" in outcome.out
    assert "ACC against guided" in outcome.out
    assert "100.0 ± 0.0" in next(
        line for line in outcome.out.splitlines() if line.startswith("guided")
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (FIT.replace("tickets.csv", "absent.csv"), "absent.csv"),
        (FIT.replace("tickets.csv", "empty.csv"), "is empty"),
        (FIT.replace("tickets.csv", "broken.parquet"), "could not be read as Parquet"),
        (FIT.replace("tickets.csv", "broken.xlsx"), "could not be read as a spreadsheet"),
        (FIT.replace("seeds.txt", "broken.txt"), "Line 2"),
        (FIT.replace("out.csv", "out.doc"), "must end in"),
        (FIT.replace("out.csv", "tickets.csv"), "would replace"),
        (f"{FIT} --text-column body", '"id", "text", "label"'),
        (f"{FIT} --where region=West", '"North"'),
        (f"{FIT} --where region", "NAME=VALUE"),
        (f"{FIT} --language klingon", "not a known language"),
        (f"{FIT} --other some", '"auto"'),
        (f"{FIT} --sheet one", "not a spreadsheet"),
        (f"{FIT} --model occupied", "other files than a model"),
        (f"{FIT} --encoder absent.vec", "no file of word vectors"),
        ("label tickets.csv --model occupied --output out.csv", "no model at"),
        ("suggest tickets.csv --clusters 400", "too few"),
    ],
)
def test_a_mistake_exits_with_2_and_names_its_cause(sd2c, command, cause):
    Path("occupied").mkdir()
    for name, content in {
        "empty.csv": "",
        "broken.parquet": "no",
        "broken.xlsx": "no",
        "broken.txt": "A: fee\nno colon",
        "occupied/mine": "x",
    }.items():
        Path(name).write_text(content)
    outcome = sd2c(command)
    assert outcome.code == 2
    assert cause in outcome.err.splitlines()[-1]
    assert not Path("out.csv").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="the device must be absent")
@pytest.mark.parametrize("method", ["guided", "nn"])
def test_an_absent_device_is_an_error(sd2c, method):
    outcome = sd2c(f"{FIT} --device cuda --encoder lsa --method {method}")
    assert outcome.code == 2
    assert '"cuda" is not available' in outcome.err


def test_users_text_cannot_steer_the_terminal(sd2c):
    # A file with a large share of control characters is refused, so a long comment dilutes it.
    Path("seeds.txt").write_text(f"# {'padding ' * 100}\nBill\x1b[2Jing: invoice\n")
    outcome = sd2c(FIT)
    assert outcome.code == 0
    assert "Bill [2Jing" in outcome.err and "\x1b" not in outcome.err


def test_a_column_is_corrected_by_options_and_an_open_question_stops_the_fit(sd2c, table):
    heat = table["label"].eq("Billing").map({True: "cold", False: "hot"})
    days = ["01/02/2024", "01/03/2024"] * (len(table) // 2)
    table.assign(w=["1,200", "2,400"] * (len(table) // 2), heat=heat, day=days, one="x").to_csv(
        "survey.csv", index=False
    )
    line = "fit survey.csv --seeds seeds.txt --output out.csv --set steps=20 --weight-column w"
    assert "--decimal comma" in sd2c(line).err
    assert "kind is one of" in sd2c(line, "--column-kind", "w=weight").err
    result = sd2c(
        f"{line} --decimal comma --by day --date-order dmy --by one --rating-column heat "
        "--level heat=cold --level heat=hot"
    )
    assert result.code == 0
    assert "from 1 (cold) to 2 (hot)" in result.out and "What is changing" in result.out
    assert 'has "x" in "one", so there is nothing to compare' in result.err
