"""Test that killed writers and removed collections leave nothing behind, and hold up nothing."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.progress import Progress
from sd2c_core.workspace import CANCELLED, JobQueue, Jobs, Workspace
from sd2c_core.workspace.jobs import worker
from sd2c_core.workspace.jobs.runner import run_job
from sd2c_core.workspace.storage.folders import generate_id, remove_folder

KILLED_WRITER = """
import os, sys
from pathlib import Path
from sd2c_core.base.atomic import write_atomically

with write_atomically(Path(sys.argv[1])) as file, write_atomically(Path(sys.argv[2])) as folder:
    file.write_text("half")
    folder.mkdir()
    os._exit(1)
"""


def kill_a_writer(file, folder):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, file, folder])


@pytest.mark.skipif(sys.platform == "win32", reason="there a draft goes only after a day")
def test_a_killed_writers_drafts_go_and_a_living_ones_stay(study):
    folder = study.collection.folder
    workspace = Workspace(folder.parents[1])
    kill_a_writer(folder / "collection.json", folder / "runs" / generate_id())
    (folder.parent / f".removed-{generate_id()}" / "runs").mkdir(parents=True)
    assert len(list(folder.rglob(".draft-*"))) == 2
    with write_atomically(folder / "template.pptx") as draft:
        draft.write_text("under way")
        workspace.remove_leftovers()
        assert list(folder.rglob(".draft-*")) == [draft]
    assert list(folder.parent.iterdir()) == [folder]


def test_the_next_write_to_a_folder_clears_only_our_own_old_drafts(tmp_path):
    of_another_machine = ".draft-0123456789ab-00000000-999999999.json"
    kept = [".draft-of-my-novel.txt", ".draft-0123456789ab.replaced"]
    for name in (*kept, ".draft-0123456789ab.csv"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, time.time() - 2 * 24 * 3600))
    (tmp_path / of_another_machine).touch()
    with write_atomically(tmp_path / "out.csv") as draft:
        draft.touch()
    assert {path.name for path in tmp_path.iterdir()} == {*kept, of_another_machine, "out.csv"}


def test_removing_a_collection_stops_its_jobs_and_leaves_none_of_its_texts(study, monkeypatch):
    monkeypatch.setattr(JobQueue, "ensure_worker", lambda *arguments: None)
    queue = JobQueue(Workspace(study.collection.folder.parents[1]))
    running = Jobs(queue, study).submit_training()
    study.update_settings(steps=61)
    waiting = Jobs(queue, study).submit_training()

    def train(on_progress):
        queue.workspace.remove_collection(study.collection)
        study.collection.cache.save("features-late", {"texts": ["private"]})
        on_progress(Progress("Learning"))
        pytest.fail("it went on")

    run_job(running, queue, train)
    assert running.read_status().state == waiting.read_status().state == CANCELLED
    assert worker.pick_next_job(queue) is None
    assert not list(study.collection.folder.parent.iterdir())


def test_every_rename_waits_while_windows_holds_a_file(tmp_path, monkeypatch):
    rename, refused = Path.rename, []

    def refuse_at_first(path, target):
        if (path, target) not in refused:
            refused.append((path, target))
            raise PermissionError(13, "Access is denied")
        return rename(path, target)

    def fail(*arguments):
        raise OSError("The device is not ready")

    monkeypatch.setattr(Path, "rename", refuse_at_first)
    (folder := tmp_path / "run").mkdir()
    with write_atomically(folder) as draft:
        (draft / "new").mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail)
        with pytest.raises(Exception, match="not ready"), write_atomically(folder) as draft:
            draft.mkdir()
    assert (folder / "new").exists()
    remove_folder(folder)
    assert len(refused) == 4 and not list(tmp_path.iterdir())
