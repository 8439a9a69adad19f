"""Test that a damaged or stray file in a workspace costs only what depends on it, and is named."""

import json
import random
import re
import shutil
from contextlib import suppress
from itertools import cycle

import pytest
from page_driver import PageDriver
from rich_workspace import DAMAGES, build_rich_workspace, damage, put_back_afterwards
from stand_in import StandIn, read_items, write_reply
from tickets import BILLING

from pages.shared.frame import SIDEBAR_PAGES
from sd2c_core import ChatModel
from sd2c_core.base import SD2CError, UnreadableFileError
from sd2c_core.base.progress import ignore_progress
from sd2c_core.models import MapOptions
from sd2c_core.reading import ReadOptions
from sd2c_core.workspace import (
    JobQueue,
    Jobs,
    RunView,
    ToneActions,
    Workspace,
    export_project,
    find_in_study,
    find_in_workspace,
    import_project,
    list_studies,
)
from sd2c_core.workspace.jobs import tasks, worker
from sd2c_core.workspace.storage.folders import generate_id

pytestmark = pytest.mark.slow

COMPUTED_AGAIN = r"cache/|/map-|^worker\.json|^progress/|\.size$"
LOST_UNNOTICED = r"^workspace\.json|/source$|stability"
"""A workspace can be without these, so nothing tells that one was there."""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Return the workspace that all tests start from. One that changes it must put it back."""
    return build_rich_workspace(tmp_path_factory.mktemp("rich") / "workspace")


@pytest.fixture
def rich(shared, tmp_path):
    return shared.copy_to(tmp_path / "copy")


@pytest.fixture
def app(rich, monkeypatch, quick_app_tests):
    """Return a tab on the copy, in which jobs wait and UMAP is never run."""
    monkeypatch.setattr(tasks, "is_umap_compiled", lambda: False)
    app = PageDriver(rich.workspace, monkeypatch)
    app.does_jobs = False
    return app


def read_facts(folder, run_id=None):
    """Return all that can be read, by the ids that it belongs to. `run_id` limits the counting."""
    workspace, facts = Workspace.open(folder), {}
    for job in JobQueue(workspace).list_jobs():
        if (state := job.read_status().state) != "unknown":
            facts["job", job.id] = state
    for collection in workspace.list_collections():
        facts["name", collection.id] = collection.name
        with suppress(UnreadableFileError):
            facts["rows", collection.id] = len(collection.table), len(collection.load_features())
        with suppress(UnreadableFileError):
            facts["template", collection.id] = collection.load_template()
        for study in list_studies(collection):
            history = study.history
            facts["seeds", collection.id, study.id] = study.seeds, study.seed_set.labels
            for id_ in history.ids:
                facts["run", collection.id, study.id, id_] = history.get_name(id_)
                if run_id in (None, id_):
                    with suppress(UnreadableFileError):
                        tally = RunView.from_study(study, id_).tally
                        facts["counts", collection.id, study.id, id_] = list(tally.sizes)
    return facts


def depends_on(fact, path, rich):
    """Return whether a fact may be lost with a file."""
    kind, *ids = fact
    name = path.relative_to(rich.workspace.folder).as_posix()
    if re.search(f"{COMPUTED_AGAIN}|{LOST_UNNOTICED}", name):
        return False
    owner_id = re.findall(r"\d{16}-\w{6}", name)[-1]
    if path.suffix == ".parquet":
        return kind in ("rows", "counts") and ids[0] in name
    if path.suffix == ".jsonl":
        return kind == "counts" and rich.topics.id in ids
    return owner_id in ids and (kind == "template" or path.suffix != ".pptx")


def list_named_paths(rich):
    """Return the paths that some page names, with one of the seed sets open."""
    queue, paths = JobQueue(Workspace.open(rich.workspace.folder)), set()
    for collection in queue.workspace.list_collections():
        items = find_in_workspace(queue, collection)
        for study in list_studies(collection):
            items += find_in_study(queue, study)
        paths |= {item.path for item in items}
    return paths


def list_files(rich):
    paths = sorted(rich.workspace.folder.rglob("*"))
    return [path for path in paths if path.is_file() and path.suffix != ".lock"]


def list_shown_paths(app):
    return [code.value for code in app.page.code]


def get_run_folders(study):
    return [study.collection.get_run_folder(run_id) for run_id in study.history.ids]


def train(app, study):
    job = Jobs(app.queue, study).submit_training()
    worker.do_job(job, app.queue)
    return job.read_status()


def test_each_damaged_file_costs_only_what_depends_on_it(rich):
    folder, rng = rich.workspace.folder, random.Random(0)
    whole = read_facts(folder)
    assert len([fact for fact in whole if fact[0] == "counts"]) == 5 and not list_named_paths(rich)
    for path in list_files(rich):
        name = path.relative_to(folder).as_posix()
        run_id = path.parts[path.parts.index("runs") + 1] if "runs" in path.parts else None
        # Arrays are most of the files and all alike, so each gets only one kind of damage.
        for kind in rng.sample(list(DAMAGES), 1 if path.suffix == ".npy" else len(DAMAGES)):
            with put_back_afterwards(path):
                damaged = damage(path, kind, rng)
                facts, named_paths = read_facts(folder, run_id), list_named_paths(rich)
                assert facts == {fact: whole[fact] for fact in facts}, (name, kind)
                for fact in whole.keys() - facts.keys():
                    was_skipped = fact[0] == "counts" and run_id not in (None, fact[-1])
                    assert was_skipped or depends_on(fact, path, rich), (name, kind, fact)
                if re.search(
                    COMPUTED_AGAIN + ("" if damaged is not None else f"|{LOST_UNNOTICED}"), name
                ):
                    assert not named_paths, (name, kind)
                    continue
                (named_path,) = named_paths
                assert named_path == path or name == "workspace.json", (name, kind)
                assert (named_path.read_bytes() if named_path.exists() else None) == damaged
                named_path.unlink(missing_ok=True)
    assert read_facts(folder) == whole


def test_strays_in_every_folder_cost_nothing_and_are_named(app, rich):
    folder, strays = rich.workspace.folder, []
    whole = read_facts(folder)
    for parent in [path for path in folder.rglob("*") if path.is_dir()]:
        first = min(parent.glob("[!.]*"))
        for ending in (" (conflicted copy)", "-laptop", ".sync-conflict-20250101"):
            copy = first.with_name(first.stem + ending + first.suffix)
            strays.append((shutil.copytree if first.is_dir() else shutil.copy)(first, copy))
        for name in ("desktop.ini", "notes.json", ".DS_Store"):
            (parent / name).write_text("?")
        (parent / "old").mkdir()
        strays += [parent / name for name in ("desktop.ini", "notes.json", "old")]
    assert read_facts(folder) == whole
    unsearched = [job.folder for job in app.queue.list_jobs()] + list(folder.rglob("cache"))
    assert list_named_paths(rich) == {path for path in strays if path.parent not in unsearched}
    assert train(app, rich.topics).state == "done"
    project = export_project(rich.topics.collection)
    assert import_project(Workspace.open(folder.parent / "theirs"), project, "p.zip").list_run_ids()
    app.open()
    assert app.page.expander[0].label.endswith("files in the workspace passed over")
    app.go_to("Explore")
    app.expect_text(f'There is a second file for the seed set "{rich.topics.seed_set.name}"')
    app.expect_text("If it is a conflicted copy, it may hold seeds, labels or choices")
    conflicted = (
        rich.topics.collection.folder / f"seed_sets/{rich.topics.id} (conflicted copy).json"
    )
    assert str(conflicted) in list_shown_paths(app) and not app.page.error
    assert all(path.exists() for path in strays)


def test_the_app_opens_with_each_kind_of_file_damaged(app, rich):
    folder, rng = rich.workspace.folder, random.Random(1)
    paths_by_kind = {}
    for path in list_files(rich):
        name = path.relative_to(folder).as_posix()
        if rich.elsewhere.collection.id not in name:
            kind = re.sub(r"\d{16}-\w{6}|-\w{32}|(?<=/)\w+\.\w+(?=\.npy)", "", name)
            paths_by_kind.setdefault(kind, []).append(path)
    other_pages = cycle(list(SIDEBAR_PAGES)[1:])
    for paths in paths_by_kind.values():
        path, kind = rng.choice(paths), rng.choice(["truncated", "emptied", "garbage"])
        with put_back_afterwards(path):
            damage(path, kind, rng)
            app.open()
            shown = list_shown_paths(app)
            assert shown == list(map(str, list_named_paths(rich))), (path, kind)
            app.go_to(next(other_pages))
            is_needed = path.suffix in (".parquet", ".jsonl")
            assert is_needed or not app.page.error, (path, app.read_text())
            for aside in folder.glob("workspace.damaged-*"):
                aside.unlink()


def test_a_damaged_record_of_the_workspace_is_kept_when_a_new_one_is_saved(app, rich):
    damaged = damage(rich.workspace.folder / "workspace.json", "truncated", random.Random(0))
    app.open()
    app.choose("Collection", "Tickets")
    assert rich.workspace.read_last_used()["collection"] == rich.topics.collection.id
    (aside,) = rich.workspace.folder.glob("workspace.damaged-*")
    assert aside.read_bytes() == damaged and list_shown_paths(app) == [str(aside)]


def test_every_page_says_why_another_collection_or_seed_set_is_open(app, rich):
    collection = rich.topics.collection
    for path, cost in (
        (collection.folder / f"seed_sets/{rich.topics.id}.json", "A seed set is left out"),
        (collection.folder / "collection.json", "A collection is left out"),
    ):
        damaged = damage(path, "truncated", random.Random(0))
        app.open("compare")
        app.expect_text(cost)
        assert list_shown_paths(app) == [str(path)] and not app.page.error
        with pytest.raises(UnreadableFileError):
            rich.topics.set_kind("themes") if path.stem == "collection" else rich.topics.undo()
        assert path.read_bytes() == damaged


def test_a_collection_without_a_readable_seed_set_can_get_a_new_one(app, rich):
    for path in (rich.topics.collection.folder / "seed_sets").iterdir():
        path.write_text("")
    app.open("seeds")
    app.expect_text('No seed set of "Tickets" can be read')
    assert len(list_shown_paths(app)) == 2
    app.click("Create")
    assert not app.page.error and len(list_studies(rich.topics.collection)) == 1


@pytest.mark.parametrize("name", ["collection.json", "seed_sets/*.json", "runs/*/run.json"])
def test_a_file_from_a_newer_release_is_not_called_damaged(rich, name):
    collection = rich.elsewhere.collection
    (path,) = collection.folder.glob(name)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    (item,) = find_in_workspace(rich.queue, rich.workspace.list_collections()[-1])
    assert item.path == path and "Upgrade SD2C" in item.message and "damaged" not in item.message


def test_training_goes_on_past_damaged_runs_and_jobs_and_no_run_changes_its_number(app, rich):
    study, rng = rich.topics, random.Random(0)
    first, second, newest = get_run_folders(study)
    statuses = list(app.queue.folder.glob("*/status.json"))
    for path in (first / "run.json", newest / "assignment.chances.npy", *statuses):
        damage(path, "truncated", rng)
    app.open("explore")
    app.expect_text("Run 3, the newest, cannot be read. Run 2 takes its place.")
    assert list_shown_paths(app) == [str(newest / "assignment.chances.npy")]
    with pytest.raises(UnreadableFileError, match="run.json"):
        export_project(study.collection)
    new_id = train(app, study).result["run"]
    assert study.history.get_name(new_id) == "Run 4"
    assert study.history.describe_origin(second.name) == "From Run 1 (lost)"
    app.go_to("Share")
    app.expect_text("The project has a file that cannot be read.")
    assert not list_shown_paths(app)


def test_a_lock_is_not_moved_to_an_older_run(app, rich):
    rich.topics.set_lock(BILLING, True)
    (get_run_folders(rich.topics)[-1] / "run.json").write_text("")
    assert 'the locked documents of "Billing" cannot be read' in train(app, rich.topics).reason
    app.open("train")
    app.expect_text("A run, which may be this seed set's newest, cannot be read.")
    app.click('Unlock "Billing"')
    assert not rich.topics.can_lock(BILLING)
    assert train(app, rich.topics).state == "done"


def test_a_run_of_an_earlier_release_that_lost_its_chances_is_noticed(rich):
    folder = get_run_folders(rich.topics)[-1]
    record = json.loads((folder / "run.json").read_text())
    del record["arrays"]
    (folder / "run.json").write_text(json.dumps(record))
    assert rich.topics.history.newest_id == folder.name
    (folder / "assignment.chances.npy").unlink()
    assert list_named_paths(rich) == {folder / "assignment.chances.npy"}


def test_no_count_is_shown_without_all_replies_until_they_are_withdrawn(app, rich):
    log = max(rich.topics.collection.replies_folder.glob("*.jsonl"))
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:-1]))
    app.open("compare")
    app.expect_text("No count is shown, since replies of stand-in cannot be read.")
    assert list_shown_paths(app) == [str(log)] and not app.page.dataframe
    app.click("Withdraw the labels of stand-in")
    assert app.page.dataframe and not app.page.error and log.exists()


def test_an_imported_log_that_ends_within_a_line_is_named(rich):
    replies = rich.topics.collection.replies_folder
    for size_file in replies.glob(".*.size"):
        size_file.unlink()
    log = max(replies.iterdir())
    log.write_bytes(log.read_bytes()[:-5])
    (item,) = find_in_study(rich.queue, rich.topics)
    assert item.path == log and "The counts may lack replies of stand-in" in item.message


def test_lost_replies_on_tone_are_named_and_count_as_unread(rich):
    study, replies = rich.moods, rich.moods.collection.replies_folder
    questions = RunView.from_study(study, study.history.newest_id).tone_questions

    def judge(prompt):
        return write_reply((item["id"], ["positive"]) for item in read_items(prompt))

    with StandIn(answer=judge) as server:
        llm, log = ChatModel(server.model, server.url, ""), replies / f"{generate_id()}.jsonl"
        ToneActions(rich.queue, study).use_model(llm)
        questions.ask(llm, log, ignore_progress)
    assert RunView.from_study(study, study.history.newest_id).tones is not None
    log.write_bytes(log.read_bytes()[:-5])
    assert [item.path for item in find_in_study(rich.queue, study)] == [log]
    assert RunView.from_study(study, study.history.newest_id).tones is None


def test_a_damaged_wave_can_be_removed(app, rich):
    collection = rich.topics.collection
    (path,) = (collection.folder / "waves").iterdir()
    damage(path, "garbage", random.Random(0))
    app.open("share")
    app.click('Remove the wave "Autumn"')
    worker.do_job(Jobs(app.queue, rich.topics).find_wave_job(), app.queue)
    app.rerun()
    assert len(collection.table) == 80 and not app.page.error and path.exists()


def test_a_shortened_original_is_not_read_again(rich):
    collection = rich.topics.collection
    damage(collection.source_path, "truncated", random.Random(0))
    with pytest.raises(SD2CError, match="has changed since it was kept"):
        rich.workspace.reread_collection(collection, ReadOptions(), rich.topics.seed_set)


def test_a_damaged_map_is_drawn_again(app, rich):
    run = rich.topics.previous_run
    (path,) = get_run_folders(rich.topics)[-1].glob("map-*")
    path.write_text("?")
    app.open("explore")
    assert Jobs(app.queue, rich.topics).find_run_map_job(run, MapOptions()).read_status().is_active
