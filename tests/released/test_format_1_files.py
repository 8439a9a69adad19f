"""Files that format 1 stored. Every later release must open them and give the same answers.

Never change them; for a new format version, add a folder.
"""

import json
import zipfile
from pathlib import Path

import pytest

from sd2c_core import SD2C
from sd2c_core.labels import find_open_spot_checks
from sd2c_core.reading.codebook import read_seeds
from sd2c_core.workspace.actions.projects import import_project
from sd2c_core.workspace.jobs.queue import JobQueue
from sd2c_core.workspace.study import list_studies
from sd2c_core.workspace.workspace import Workspace

released = pytest.mark.parametrize(
    "folder", [Path(__file__).with_name("format-1")], ids=lambda path: path.name
)


def answers(folder):
    return json.loads((folder / "answers.json").read_text())


def check_collection(collection, expected):
    study = list_studies(collection)[0]
    assert collection.table["text"].tolist() == expected["texts"]
    labels = study.seed_set.labels
    kept = study.seed_set.history, find_open_spot_checks(labels), labels.main_keys
    assert list(map(len, kept)) == [2, 1, 1]
    assert list(collection.load_run(study.history.ids[0]).row_clusters) == expected["run"]
    assert study.make_preview().tally.sizes[0]


@released
@pytest.mark.parametrize("model", ["guided", "rep-c", "nn"])
def test_a_model(folder, model, tmp_path):
    zipfile.ZipFile(folder / f"model-{model}.zip").extractall(tmp_path)
    assert list(SD2C.load(tmp_path).predict(answers(folder)["texts"])) == answers(folder)[model]


@released
def test_a_workspace(folder, tmp_path):
    zipfile.ZipFile(folder / "workspace.zip").extractall(tmp_path)
    workspace = Workspace.open(tmp_path)
    check_collection(workspace.list_collections()[0], answers(folder))
    assert [
        (job.request.kind, job.read_status().state) for job in JobQueue(workspace).list_jobs()
    ] == [("train", "done")]


@released
def test_a_project(folder, tmp_path):
    content = (folder / "project.zip").read_bytes()
    check_collection(
        import_project(Workspace.open(tmp_path), content, "project.zip"), answers(folder)
    )


@released
@pytest.mark.parametrize("name", ["seeds.txt", "codebook.csv", "codebook.xlsx"])
def test_seeds(folder, name):
    billing = read_seeds(folder / name, report_notes=print)["Billing"]
    assert (billing.words, billing.note, billing.strictness) == (
        ("invoice", "refund", "over*", "-pizza"),
        "About money",
        0.7,
    )
