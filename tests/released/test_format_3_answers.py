"""A project and a model that format 3 stored, with what it gave. The texts are model-written.

They have a parent, a lock, moves, answers, an import, a coded sample, ticks and an undone move.
A second model is of the method "stm", with an unseeded cluster.
"""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from sd2c_core import pipeline
from sd2c_core.models import pack_model, unpack_model
from sd2c_core.reading import Corpus
from sd2c_core.reporting import build_output_columns
from sd2c_core.workspace import (
    AnnotationView,
    ReviewView,
    RunView,
    Workspace,
    export_project,
    import_project,
    list_studies,
)

FOLDER = Path(__file__).with_name("format-3")


def assert_same(actual, expected):
    # A runner-up can swap on the last digit of a score; its margin cannot.
    actual, expected = (table.drop(columns="runner_up") for table in (actual, expected))
    pd.testing.assert_frame_equal(actual, expected, atol=2e-3)


def check_project(collection):
    (study,) = list_studies(collection)
    view = RunView.from_study(study, study.history.newest_id)
    assert json.loads((FOLDER / "project.json").read_text()) == {
        "labels": [
            [label.text, label.cluster_name, label.value, label.purpose, label.source]
            for label in AnnotationView(view).list_labels()
        ],
        "undo": study.describe_step(-1),
        "redo": study.describe_step(1),
        "checked": {
            view.run.names[position]: [
                estimate.n_sampled_rows,
                estimate.count.middle,
                estimate.count.low,
                estimate.count.high,
            ]
            for position, estimate in view.estimates.items()
        },
    }
    assert [cluster.name for cluster in study.seeds.locked_clusters] == ["Login"]
    assert study.seed_set.list_refused_words(study.seeds["Billing"]) == ["today"]
    exported = pd.read_parquet(io.BytesIO(view.export_table(".parquet", with_proba=True)))
    assert_same(exported, pd.read_parquet(FOLDER / "project.parquet"))
    return study


def test_a_project_opens_whole_and_stays_whole_when_written_again(tmp_path):
    workspace = Workspace.open(tmp_path)
    content = (FOLDER / "project.zip").read_bytes()
    study = check_project(import_project(workspace, content, "project.zip"))
    study.redo()
    study.undo()
    check_project(import_project(workspace, export_project(study.collection), "project.zip"))


@pytest.mark.parametrize("name", ["model", "stm-model"])
def test_a_model_keeps_its_answers_also_when_saved_again(name):
    expected = pd.read_parquet(FOLDER / f"{name}.parquet")
    corpus = Corpus.from_texts(expected.pop("text"))
    stored = unpack_model((FOLDER / f"{name}.zip").read_bytes(), "model.zip")
    for model in (stored, unpack_model(pack_model(stored), "model.zip")):
        result, _ = pipeline.apply_model(model, corpus)
        assert_same(build_output_columns(result, True, chances=True), expected)


def test_a_language_models_replies_and_reviewed_texts_open_whole(tmp_path):
    expected = pd.read_parquet(FOLDER / "read-project.parquet")
    content = (FOLDER / "read-project.zip").read_bytes()
    (study,) = list_studies(import_project(Workspace.open(tmp_path), content, "project.zip"))
    view = RunView.from_study(study, study.history.newest_id)
    exported = pd.read_parquet(io.BytesIO(view.export_table(".parquet")))
    labelled = ["cluster", "basis", "read_by", *expected.filter(like="mentions: ")]
    pd.testing.assert_frame_equal(exported[labelled], expected[labelled])
    assert not view.warning and ReviewView.from_run_view(view).progress.n_reviewed == 2

    model = unpack_model((FOLDER / "read-model.zip").read_bytes(), "model.zip")
    clustering, _ = pipeline.apply_model(model, Corpus.from_texts(expected["text"]))
    columns = build_output_columns(clustering, mentions=True, chances=True)
    assert_same(columns, expected[columns.columns])
