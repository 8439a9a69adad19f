"""Models and a project that format 2 stored, with what it gave on format 1's messy texts."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sd2c_core import pipeline
from sd2c_core.models.files import unpack_model
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reporting.table import our_columns
from sd2c_core.text import passages
from sd2c_core.workspace.projects import import_project
from sd2c_core.workspace.result import Result
from sd2c_core.workspace.study import studies_of
from sd2c_core.workspace.tutor import Tutor
from sd2c_core.workspace.workspace import Workspace

FOLDER = Path(__file__).with_name("format-2")
TEXTS = pd.read_parquet(FOLDER.with_name("format-1") / "messy" / "texts.parquet")["text"]


def check(name):
    wanted = pd.read_parquet(FOLDER / f"{name}.parquet").drop(columns="runner_up")
    model = unpack_model((FOLDER / f"{name}.zip").read_bytes(), name)
    result, _ = pipeline.apply_model(model, Corpus.of_texts(TEXTS))
    same_passage = np.stack(wanted.pop("passages")) == result.by_row(result.assignment.passage, 0)
    assert same_passage.mean() > 0.99  # two passages can tie to the last digit
    found = our_columns(result, True, chances=True).drop(columns="runner_up")
    pd.testing.assert_frame_equal(found, wanted, atol=2e-3)


@pytest.mark.parametrize("name", ["words-taught", "lsa"])
def test_a_model_keeps_its_answers(name):
    check(name)


@pytest.mark.parametrize(
    ("name", "value"), [("FEWEST_WORDS", 5), ("MOST_PASSAGES", 1), ("_CUTS", passages._CUTS[1:])]
)
def test_a_change_to_the_passages_is_noticed(name, value, monkeypatch):
    monkeypatch.setattr(passages, name, value)
    with pytest.raises(AssertionError):
        check("words-taught")


def test_a_project_keeps_its_answers_and_its_check(tmp_path):
    content = (FOLDER / "project.zip").read_bytes()
    (study,) = studies_of(import_project(Workspace.open(tmp_path), content, "project.zip"))
    result = Result.of(study, study.history.newest)
    assert json.loads((FOLDER / "project.json").read_text()) == {
        "mentions": result.tally.sizes.tolist(),
        "sampled rows": [one.rows for one in result.checked.values()],
        "answers": [one.answers for one in Tutor(result).standings],
    }
    assert study.seed_set.refused_by(study.seeds.clusters[0]) == ["today"]
