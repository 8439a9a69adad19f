"""Test that a workspace stays whole through restarts, crashes, full disks and bad projects."""

import errno
import io
import itertools
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from tickets import LOGIN, SEEDS, trained

from sd2c_core import SD2CError, pipeline
from sd2c_core.findings import ReportOptions
from sd2c_core.labels import make_move
from sd2c_core.models.files import unpack_model
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.reading.corpus import Corpus, CorpusView
from sd2c_core.reading.files import read_content
from sd2c_core.reading.options import ReadOptions
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.workspace import collection as collection_module
from sd2c_core.workspace.actions.projects import export_project, import_project
from sd2c_core.workspace.storage import remembered
from sd2c_core.workspace.storage.seed_sets import SeedSet, UndoStep
from sd2c_core.workspace.study import list_studies
from sd2c_core.workspace.workspace import Workspace

# Forks once for each step of a save, and kills that child just before the step.
KILLED_AT_EVERY_STEP = """
import itertools, os, signal, sys
from pathlib import Path
from sd2c_core.workspace.study import list_studies
from sd2c_core.workspace.workspace import Workspace

workspace = Workspace.open(Path(sys.argv[1]))
collection = workspace.list_collections()[0]
(study,) = list_studies(collection)
run = study.previous_run
for failing_step in itertools.count():
    if not (child := os.fork()):
        steps = itertools.count()
        def hook(event, arguments):
            writes = event == "open" and "w" in str(arguments[1])
            writes |= event in ("os.rename", "os.mkdir")
            if writes and next(steps) == failing_step:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(hook)
        study.delete_run(collection.add_run(run).id)
        study.add_cluster(str(failing_step), ())
        collection.rename("Renamed")
        workspace.save_last_used(collection=collection.id)
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        print(failing_step)
        break
"""


@pytest.fixture
def collection(tmp_path, table, run):
    new_collection = Workspace.open(tmp_path / "work").add_collection(
        "Tickets", Corpus.from_table(table), run.seeds
    )
    new_collection.add_run(
        replace(run, view=CorpusView(("text",)), seed_set=new_collection.list_seed_set_ids()[0])
    )
    return new_collection


def assert_workspace_is_whole(folder, run):
    for collection in Workspace.open(folder).list_collections():
        assert collection.name and len(collection.table) == len(run.document_of_row)
        assert list_studies(collection)[0].seeds.names[:3] == run.seeds.names
    runs = [
        collection.load_run(run_id)
        for collection in Workspace.open(folder).list_collections()
        for run_id in list_studies(collection)[0].history.ids
    ]
    assert runs and all(list(stored.row_clusters) == list(run.row_clusters) for stored in runs)


def test_cached_features_equal_fresh_ones(collection, run):
    fresh = pipeline.preview_clustering(
        ClusteringTask(collection.load_features(), run.seeds, run.settings)
    )
    collection_module._recent_features.clear()
    assert len(list(collection.folder.glob("cache/features-*"))) == 1
    cached = pipeline.preview_clustering(
        ClusteringTask(collection.load_features(), run.seeds, run.settings)
    )
    np.testing.assert_array_equal(cached.assignment.margin, fresh.assignment.margin)


def test_undo_and_redo_survive_a_restart(collection):
    (study,) = list_studies(collection)
    study.remove_cluster(LOGIN)
    study.undo()
    remembered._parse_seed_set.cache_clear()
    assert len(study.seeds) == 3
    study.redo()
    assert len(study.seeds) == 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_point_of_a_save_leaves_the_workspace_whole(collection, tmp_path, run):
    steps = subprocess.check_output(
        [sys.executable, "-W", "ignore", "-c", KILLED_AT_EVERY_STEP, tmp_path / "work"]
    )
    assert int(steps) > 30
    assert_workspace_is_whole(tmp_path / "work", run)


def test_a_full_disk_is_named_and_leaves_the_workspace_whole(
    collection, tmp_path, run, table, monkeypatch
):
    stored = collection.load_run(next(iter(collection.load_run_records())))
    for failing_step in itertools.count():
        writes = itertools.count()

        def sync(_, writes=writes, failing_step=failing_step):
            if next(writes) >= failing_step:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", sync)
        try:
            collection.rename("Renamed")
            collection.add_run(stored)
            Workspace.open(tmp_path / "work").add_collection(
                "Second", Corpus.from_table(table), run.seeds
            )
            break
        except SD2CError as error:
            assert "the disk is full" in str(error)
    assert failing_step > 30
    assert not list((tmp_path / "work").rglob(".draft*"))
    assert_workspace_is_whole(tmp_path / "work", run)


def test_a_project_is_handed_over_whole(collection, tmp_path, run):
    imported = import_project(
        Workspace.open(tmp_path / "theirs"), export_project(collection), "p.zip"
    )
    assert imported.table.equals(collection.table)
    assert_workspace_is_whole(tmp_path / "theirs", run)


def make_pickled_array():
    content = io.BytesIO()
    np.save(content, np.array([print], object), allow_pickle=True)
    return content.getvalue()


@pytest.mark.parametrize(
    "name",
    [
        "../../escape.json",
        "/escape.json",
        "runs/x/../../../escape.npy",
        "escape.py",
        "runs/{run}/run.escape.npy",
    ],
)
def test_importing_runs_no_code_and_writes_nothing_outside(collection, tmp_path, name):
    project = io.BytesIO(export_project(collection))
    with zipfile.ZipFile(project, "a") as archive:
        archive.writestr(
            name.format(run=next(iter(collection.load_run_records()))), make_pickled_array()
        )
    workspace = Workspace.open(tmp_path / "theirs")
    with pytest.raises(SD2CError, match="did not put there|allow_pickle"):
        import_project(workspace, project.getvalue(), "p.zip")
    assert not workspace.list_collections() and not list(tmp_path.rglob("*escape*"))


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "workspace.json").write_text(
        json.dumps({"format": "workspace", "format_version": 99})
    )
    with pytest.raises(SD2CError, match="version 99.*Upgrade"):
        Workspace.open(tmp_path)


def test_reading_a_file_again_keeps_the_earlier_reading_only_if_it_has_runs(tmp_path, table):
    workspace, content = Workspace.open(tmp_path), table.to_csv(index=False).encode()
    step = UndoStep(Seeds.from_dict(SEEDS))
    seed_set = SeedSet("Topics", (step,)).push_action(make_move(step.seeds, {7: None}, 0, "Moved"))
    first = workspace.add_file("Tickets", "t.csv", content, ReadOptions())
    second = workspace.reread_collection(first, ReadOptions(encoding="cp1252"), seed_set)
    assert [collection.id for collection in workspace.list_collections()] == [second.id]
    trained(list_studies(second)[0])
    third = workspace.reread_collection(second, ReadOptions(header_row=0), seed_set)
    assert (len(second.load_run_records()), len(third.table)) == (1, len(table) + 1)
    assert list_studies(third)[0].seeds == step.seeds
    assert list_studies(third)[0].seed_set.labels == seed_set.labels


def test_reading_a_file_again_keeps_the_briefing_whose_columns_it_renames(tmp_path, table):
    workspace = Workspace.open(tmp_path)
    content = table.assign(région="North").to_csv(index=False).encode()
    first = workspace.add_file("Tickets", "t.csv", content, ReadOptions(encoding="cp1252"))
    garbled = first.table.columns[-1]
    story = ReportOptions(title="For the board", places={"map": "out"}, blanked=("Ida Quill",))
    seed_set = SeedSet("Topics", story=replace(story, columns=(garbled,), mix=garbled))
    second = workspace.reread_collection(first, ReadOptions(encoding="utf-8"), seed_set)
    assert garbled != "région"
    assert list_studies(second)[0].seed_set.story == replace(
        story, columns=("région",), mix="région"
    )


def test_a_project_in_the_wrong_place_is_pointed_to_the_right_one(study):
    content = export_project(study.collection)
    for open_file in (read_content, unpack_model):
        with pytest.raises(SD2CError, match="is an SD2C project. Open it"):
            open_file(content, "saved.zip")


@pytest.mark.skipif(os.name == "nt", reason="Windows takes any name after ~ for a user's")
@pytest.mark.parametrize(("typed", "meant"), [("~/x", "home/x"), ("~Documents/x", "~Documents/x")])
def test_a_tilde_in_the_workspaces_path_means_only_a_real_home(typed, meant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert Workspace.open(Path(typed)).folder == tmp_path.resolve() / meant
