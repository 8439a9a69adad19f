"""Find the stored files that the app passes over, and say what each costs and what to do about it.

A workspace often lies in a synced folder, where files get cut short, go missing or gain conflicted
copies. The listings of collections, seed sets, runs and jobs leave out what cannot be read, and
this module is what keeps that from being silent. It changes nothing. Caches and maps are not named,
since they are computed again.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sd2c_core.base.errors import quote_names
from sd2c_core.base.unreadable import NewerFormatError, UnreadableFileError, find_read_error
from sd2c_core.models.records import ARRAY_FILE, check_array
from sd2c_core.workspace.actions.model_reading import ModelActions
from sd2c_core.workspace.actions.template import remove_template
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.jobs.queue import Job, JobQueue
from sd2c_core.workspace.jobs.study_jobs import Jobs
from sd2c_core.workspace.storage.folders import list_entries, list_strays, list_unmatched
from sd2c_core.workspace.storage.runs import RUN_FILE, STABILITY_FILE
from sd2c_core.workspace.storage.tables import check_table
from sd2c_core.workspace.study import Study, list_studies
from sd2c_core.workspace.workspace import SET_ASIDE_PREFIX

_PUT_BACK = "Put it back from a backup, or from your sync program's earlier versions"
_USE_COPY = (
    "If it is a conflicted copy, it may hold seeds, labels or choices that the counts lack. To use "
    "it, move the original out of the workspace and give the copy its name. Otherwise move the "
    "copy out."
)
_COLLECTION_ENTRY = (
    r"collection\.json|table\.parquet|template\.pptx|source|waves|seed_sets|runs|replies|cache"
)
_SUFFIX_BY_FOLDER = {"seed_sets": ".json", "waves": ".parquet", "replies": ".jsonl", "runs": ""}
_FILE_MANAGER_LITTER = r"(?i)desktop\.ini|Thumbs\.db|Icon\r"


@dataclass(frozen=True)
class PassedOver:
    """A PassedOver is one file or folder that the app does without."""

    path: Path
    message: str
    """What that costs, what is wrong with it, and what the user can do."""
    holds_work: bool = True
    """False if nothing that the user made can be in it."""
    owner_id: str = ""
    """The id of the collection or seed set that cannot be opened because of it, if any."""
    way_out: tuple[str, Callable[[], None]] | None = None
    """The label and the action of a button that goes on without it."""


def describe_unreadable(error: UnreadableFileError, cost: str, or_else: str = "") -> PassedOver:
    """Describe a file by what its loss costs. `or_else` is an alternative to putting it back."""
    if isinstance(error, NewerFormatError):
        advice = "This file is from a newer SD2C. Upgrade SD2C to open it."
    else:
        state = "is damaged, or cannot be opened" if error.path.exists() else "is missing"
        advice = f"This file {state}. {_PUT_BACK}{or_else and ', or '}{or_else}."
    return PassedOver(error.path, f"{cost} {advice}")


def find_in_study(queue: JobQueue, study: Study) -> list[PassedOver]:
    """List what bears on a study's counts or its downloads. It is quick enough for every page."""
    collection = study.collection
    return [
        *_find_in_tables(queue, study),
        *_find_in_replies(queue, study),
        *_find_lost_previous_run(study),
        *_find_in_template(collection),
        *_find_conflicted_copies(study),
    ]


def find_in_workspace(queue: JobQueue, collection: Collection | None) -> list[PassedOver]:
    """List what is passed over in a workspace and in its open collection, the user's work first."""
    folder = queue.workspace.folder
    items = list(_find_in_collection(collection)) if collection else []
    for other, error in queue.workspace.survey_collections():
        if error:
            cost = "A collection is left out, with its seed sets and runs."
            item = describe_unreadable(error, cost, "move its folder out of the workspace")
            items.append(replace(item, owner_id=other.id))
    items += map(_describe_stray, list_strays(folder / "collections"))
    items += _find_in_jobs(queue)
    # The workspace's own folder may be one that the user keeps other things in.
    for path in sorted(folder.glob("workspace?*json")):
        if path.name.startswith(SET_ASIDE_PREFIX):
            message = (
                "The record of what you last had open, and of the language model's address, was "
                "damaged. It was set aside under this name, and a new one begun. You can delete it."
            )
            items.append(PassedOver(path, message, holds_work=False))
        elif path.name != "workspace.json":
            items.append(_describe_stray(path, holds_work=False))
    return sorted(items, key=lambda item: not item.holds_work)


def _find_conflicted_copies(study: Study) -> Iterator[PassedOver]:
    """Yield the strays that are named after the file of a study's collection or seed set."""
    collection = study.collection
    opening = "There is a second file for {}, which SD2C does not read. " + _USE_COPY
    for path in sorted(collection.folder.glob("collection?*.json")):
        yield PassedOver(path, opening.format(f'the collection "{collection.name}"'))
    for path in list_strays(collection.folder / "seed_sets", ".json"):
        if study.id in path.name:
            yield PassedOver(path, opening.format(f'the seed set "{study.seed_set.name}"'))


def _find_in_tables(queue: JobQueue, study: Study) -> Iterator[PassedOver]:
    collection = study.collection
    metadata = collection.metadata
    if error := find_read_error(check_table, collection.get_wave_path("")):
        cost = "This collection's table cannot be read."
        yield describe_unreadable(error, cost, "move the collection's folder out of the workspace")
    for wave_id in metadata.view.waves:
        if error := find_read_error(check_table, collection.get_wave_path(wave_id)):
            wave = f'the wave "{metadata.waves[wave_id]}"'
            last_wave = f'the wave "{metadata.waves[metadata.view.waves[-1]]}"'
            or_else = "remove the waves from the last back to this one, and add their files again"
            if wave == last_wave:
                or_else = "remove the wave and add its file again"
            item = describe_unreadable(error, f"The rows of {wave} cannot be read.", or_else)
            yield replace(
                item, way_out=(f"Remove {last_wave}", Jobs(queue, study).remove_last_wave)
            )


def _find_in_replies(queue: JobQueue, study: Study) -> Iterator[PassedOver]:
    """Yield the unreadable logs of the labels in force, and any that may hold the tones shown."""
    collection, seed_set = study.collection, study.seed_set
    for _, action in seed_set.labels.iter_actions("trial", "reading"):
        if not action.log:
            continue
        log, model = collection.get_reply_log(action.log), action.source
        if error := find_read_error(log.read_asker):
            cost = f"No count is shown, since replies of {model} cannot be read."
            item = describe_unreadable(error, cost, "withdraw that model's labels")
        elif log.may_be_cut_short:
            item = PassedOver(
                log.path,
                f"The counts may lack replies of {model}, since this file ends in the middle of "
                f"one. {_PUT_BACK}, or withdraw that model's labels and have it read again.",
            )
        else:
            continue
        withdraw = partial(ModelActions(queue, study).withdraw, model)
        yield replace(item, way_out=(f"Withdraw the labels of {model}", withdraw))
    if seed_set.story.tone_source.is_language_model:
        label_logs = {action.log for action in seed_set.actions}
        yield from (item for item in _find_in_logs(collection) if item.path.stem not in label_logs)


def _find_lost_previous_run(study: Study) -> Iterator[PassedOver]:
    history, step = study.history, study.seed_set.current_step
    lost_id = history.find_lost_previous_id(step.restored_run)
    error = find_read_error(study.collection.check_run, lost_id) if lost_id else None
    if error is None:
        return
    if lost_id == step.restored_run:
        which = "which you went back to"
    else:
        which = "the newest" if history.is_own(lost_id) else "which may be this seed set's newest"
    cost = f"{history.get_name(lost_id)}, {which}, cannot be read."
    if history.newest_id:
        cost += f" {history.get_name(history.newest_id)} takes its place."
    if locked := step.seeds.locked_clusters:
        names = quote_names(cluster.name for cluster in locked)
        cost += f" The lost run holds the locked documents of {names}, so nothing can be trained."
        item = describe_unreadable(error, cost, "unlock that and train again")
        yield replace(item, way_out=(f"Unlock {names}", study.unlock_all))
    else:
        yield describe_unreadable(error, cost, "train again")


def _find_in_template(collection: Collection) -> Iterator[PassedOver]:
    if error := find_read_error(collection.check_template):
        cost = "No slides can be downloaded, since your PowerPoint template cannot be read."
        item = describe_unreadable(error, cost, "give the template again on the Share page")
        yield replace(item, way_out=("Remove the template", partial(remove_template, collection)))


def _find_in_collection(collection: Collection) -> Iterator[PassedOver]:
    """Yield what is passed over in a collection, whichever of its seed sets is open."""
    yield from _find_in_seed_sets(collection)
    for run_id in collection.list_run_ids():
        yield from _find_in_run(collection, run_id)
    yield from _find_in_logs(collection)
    metadata = collection.metadata
    for wave_id in metadata.waves.keys() - {"", *metadata.view.waves}:
        path = collection.get_wave_path(wave_id)
        is_in_a_run = any(
            wave_id in record.inputs.view.waves and not record.deleted
            for record in collection.load_run_records().values()
        )
        if is_in_a_run and (error := find_read_error(check_table, path)):
            cost = f'The runs with the removed wave "{metadata.waves[wave_id]}" cannot be shown.'
            yield describe_unreadable(error, cost)
    # An imported project has no copy of the original file, and that is no fault.
    if collection.source_path.exists() and (error := find_read_error(collection.check_source)):
        cost = "The original file cannot be read in another way. The table is not affected."
        yield describe_unreadable(error, cost, "open the original as a new collection")
    strays = list_unmatched(collection.folder, _COLLECTION_ENTRY)
    for name, suffix in _SUFFIX_BY_FOLDER.items():
        strays += list_strays(collection.folder / name, suffix)
    yield from map(_describe_stray, strays)


def _find_in_seed_sets(collection: Collection) -> Iterator[PassedOver]:
    """Yield the seed sets that are damaged, and the missing ones that a run belongs to."""
    ids = {path.stem for path in list_entries(collection.folder / "seed_sets", ".json")}
    ids |= {record.seed_set for record in collection.load_run_records().values()}
    for seed_set_id in sorted(ids - {""}):
        if error := find_read_error(collection.load_seed_set, seed_set_id):
            cost = "A seed set is left out, with its labels and runs."
            or_else = ""
            if error.path.exists():
                cost += " Meanwhile the project cannot be downloaded."
                or_else = "move it out of the workspace"
            yield replace(describe_unreadable(error, cost, or_else), owner_id=seed_set_id)


def _find_in_run(collection: Collection, run_id: str) -> Iterator[PassedOver]:
    folder = collection.get_run_folder(run_id)
    if error := find_read_error(collection.check_run, run_id):
        name = _name_run(collection, run_id)
        cost = f"{name} is left out, and meanwhile the project cannot be downloaded."
        or_else = "move that run's folder out of the workspace, which renumbers the later runs"
        yield describe_unreadable(error, cost, or_else)
    stability = folder / STABILITY_FILE
    if stability.exists() and (error := find_read_error(check_array, stability)):
        item = describe_unreadable(error, "A run's stability is left out.", "measure it again")
        yield replace(item, holds_work=False)
    strays = list_unmatched(folder, f"model|{RUN_FILE}")
    strays += list_unmatched(folder / "model", rf"model\.json|{ARRAY_FILE}")
    yield from (_describe_stray(path, holds_work=False) for path in strays)


def _name_run(collection: Collection, run_id: str) -> str:
    """Name a run with its seed set, if that is known, since each seed set has its own "Run 1"."""
    for study in list_studies(collection):
        if (history := study.history).is_own(run_id):
            return f'{history.get_name(run_id)} of the seed set "{study.seed_set.name}"'
    return "A run"


def _find_in_logs(collection: Collection) -> Iterator[PassedOver]:
    for path in list_entries(collection.replies_folder, ".jsonl"):
        if error := find_read_error(collection.get_reply_log(path.stem).read_asker):
            cost = (
                "Some replies of a language model, on labels or on tone, are left out. Their texts "
                "count as unread, and would be paid for again."
            )
            yield describe_unreadable(error, cost, "move it out of the workspace")


def _find_in_jobs(queue: JobQueue) -> Iterator[PassedOver]:
    strays = list_strays(queue.folder)
    yield from (_describe_stray(path, holds_work=False) for path in strays)
    for folder in list_entries(queue.folder):
        if (error := find_read_error(Job(folder).check_files)) and folder.exists():
            cost = (
                "The record of a background job is left out, with any scores or costs in it. The "
                "runs and replies that it made are kept."
            )
            item = describe_unreadable(error, cost, "delete the folder that holds it")
            yield replace(item, holds_work=False)


def _describe_stray(path: Path, holds_work: bool = True) -> PassedOver:
    if re.fullmatch(_FILE_MANAGER_LITTER, path.name):
        message = "Your file manager made this file. SD2C does not read it, and it can stay."
        return PassedOver(path, message, holds_work=False)
    advice = _USE_COPY if holds_work else "You can move it out of the workspace."
    message = f"SD2C did not put this here, and does not read it. {advice}"
    return PassedOver(path, message, holds_work)
