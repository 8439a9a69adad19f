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


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_fit_label_and_the_estimator_agree(sd2c, table):
    done = sd2c(f"{FIT} --model model --mentions")
    assert (done.code, done.out) == (0, "")
    assert "Training on the " in done.err
    ours = [
        "cluster",
        "status",
        "basis",
        "runner_up",
        "margin",
        *(f"mentions: {name}" for name in SEEDS),
    ]
    assert list(read("out.csv").columns) == [*table.columns, *ours]
    assert read("out.csv")[table.columns].equals(table)
    assert sd2c("label tickets.csv --model model --output again.csv --mentions").code == 0
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()
    assert list(SD2C(SEEDS, settings={"steps": 80}).fit_predict(table["text"])) == list(
        read("out.csv")["cluster"]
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
    assert read("b.csv").equals(read("out.csv"))


def test_rows_that_are_not_chosen_stay_in_the_export(sd2c, table):
    sd2c(f"{FIT} --where Region=north")
    found = read("out.csv")
    assert list(found["status"] == "skipped") == list(table["region"] == "South")
    assert set(found["cluster"][table["region"] == "South"]) == {""}


def test_our_columns_make_way_for_the_users(sd2c, table):
    table.assign(Status="open", cluster="mine").to_csv("tickets.csv", index=False)
    sd2c(FIT)
    found = read("out.csv")
    assert (set(found["Status"]), set(found["cluster"])) == ({"open"}, {"mine"})
    assert set(found["sd2c_status"]) == {"seeded", "other"}
    assert "Billing" in set(found["sd2c_cluster"])


def test_suggest_prints_a_seeds_file_that_finds_the_themes(sd2c, table):
    suggested = sd2c("suggest tickets.csv --clusters 4").out
    assert len(parse_seeds(suggested)) == 4
    Path("seeds.txt").write_text(suggested)
    sd2c(f"{FIT} --other 0")
    assert pd.crosstab(read("out.csv")["cluster"], table["label"]).max().sum() > 0.95 * len(table)


def test_evaluate_compares_methods_over_runs(sd2c):
    done = sd2c(
        "evaluate tickets.csv --simulate-seeds 2 --label-column label --runs 2 --set steps=60 "
        "--method guided --method km --encoder lsa --other 0"
    )
    assert done.code == 0
    assert "derived from the labels" in done.out
    assert "ACC against guided" in done.out
    assert "100.0 ± 0.0" in next(
        line for line in done.out.splitlines() if line.startswith("guided")
    )


@pytest.mark.parametrize(
    ("line", "said"),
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
        (f"{FIT} --model kept", "other files than a model"),
        (f"{FIT} --encoder absent.vec", "no file of word vectors"),
        ("label tickets.csv --model kept --output out.csv", "no model at"),
        ("suggest tickets.csv --clusters 400", "too few"),
    ],
)
def test_a_mistake_exits_with_2_and_names_its_cause(sd2c, line, said):
    Path("kept").mkdir()
    for name, content in {
        "empty.csv": "",
        "broken.parquet": "no",
        "broken.xlsx": "no",
        "broken.txt": "A: fee\nno colon",
        "kept/mine": "x",
    }.items():
        Path(name).write_text(content)
    done = sd2c(line)
    assert done.code == 2
    assert said in done.err.splitlines()[-1]
    assert not Path("out.csv").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="the device must be absent")
@pytest.mark.parametrize("method", ["guided", "nn"])
def test_an_absent_device_is_an_error(sd2c, method):
    done = sd2c(f"{FIT} --device cuda --encoder lsa --method {method}")
    assert done.code == 2
    assert '"cuda" is not available' in done.err


def test_users_text_cannot_steer_the_terminal(sd2c):
    Path("seeds.txt").write_text("Bill\x1b[2Jing: invoice\n")
    assert "\x1b" not in sd2c(FIT).err
