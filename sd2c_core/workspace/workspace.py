"""Open the workspace, the folder in which the app's work survives a restart, and add to it.

A workspace holds collections. Each is one table of the user's texts, with its seed sets (saved
lists of clusters with their seeds, or keywords) and its runs (finished trainings). An `UndoStep`
here is simply a pair of seeds and settings.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from sd2c_core.base.atomic import remove_abandoned_drafts, retry_if_locked, write_atomically
from sd2c_core.base.errors import RemovedError, explain_errors
from sd2c_core.base.notes import to_notes
from sd2c_core.base.paths import expand_home
from sd2c_core.base.unreadable import NewerFormatError, UnreadableFileError, find_read_error
from sd2c_core.labels import LabelAction
from sd2c_core.models.records import read_record, write_record
from sd2c_core.reading import Corpus, ReadOptions, read_content
from sd2c_core.seeds import Seeds, make_unused_name
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.storage.folders import (
    generate_id,
    list_entries,
    remove_folder,
    remove_leftovers,
    validate_id,
)
from sd2c_core.workspace.storage.metadata import CollectionMetadata
from sd2c_core.workspace.storage.rereading import (
    carry_choices,
    describe_left_behind,
    match_columns,
    merge_read_options,
    rename_for_sheet,
)
from sd2c_core.workspace.storage.seed_sets import SeedSet, UndoStep
from sd2c_core.workspace.storage.tables import save_table

SET_ASIDE_PREFIX = "workspace.damaged-"
"""A damaged `workspace.json` is kept under a name that starts so."""


def get_default_folder() -> Path:
    """Return the folder that SD2C_WORKSPACE names, or else the user's folder for app data."""
    import platformdirs

    return Path(os.environ.get("SD2C_WORKSPACE") or platformdirs.user_data_dir("sd2c"))


@dataclass(frozen=True)
class _WorkspaceRecord:
    """This is the content of `workspace.json`."""

    last: dict[str, str] = field(default_factory=dict)
    """What was last in use: the "collection", the "seed_set", the "llm_url" and the "llm_model"."""


@dataclass(frozen=True)
class Workspace:
    """A Workspace is a handle on the folder that holds all of a user's collections."""

    folder: Path

    @classmethod
    def open(cls, folder: Path) -> "Workspace":
        """Open the workspace in a folder, and create it if there is none."""
        workspace = cls(expand_home(folder).resolve())
        # Reading the record now reports a newer format at once.
        workspace.read_last_used()
        if not workspace._record_path.exists():
            write_record(workspace._record_path, "workspace", _WorkspaceRecord())
        return workspace

    def read_last_used(self) -> dict[str, str]:
        """Return the ids of the "collection" and the "seed_set" that the user last had open.

        A damaged record is set aside under another name, so that no save replaces it.
        """
        path = self._record_path
        if not path.exists():
            return {}
        try:
            return read_record(path, "workspace", _WorkspaceRecord).last
        except NewerFormatError:
            raise
        except UnreadableFileError:
            aside = path.with_name(f"{SET_ASIDE_PREFIX}{generate_id()}.json")
            with explain_errors(f'Could not move "{path}"', OSError), suppress(FileNotFoundError):
                retry_if_locked(lambda: path.rename(aside))
            return {}

    def save_last_used(self, **last: str) -> None:
        """Remember a choice, such as the open `collection`, so that a new tab starts there."""
        record = _WorkspaceRecord(last=self.read_last_used() | last)
        write_record(self._record_path, "workspace", record)

    def list_collections(self) -> list[Collection]:
        """List the collections whose record can be read, oldest first."""
        return [collection for collection, error in self.survey_collections() if error is None]

    def survey_collections(self) -> list[tuple[Collection, UnreadableFileError | None]]:
        """List all collections, oldest first, each with why its record cannot be read, if so."""
        found = []
        for collection in map(Collection, list_entries(self.folder / "collections")):
            with suppress(RemovedError):
                found.append((collection, find_read_error(getattr, collection, "metadata")))
        return found

    def remove_leftovers(self) -> None:
        """Delete the drafts and the half-removed folders that killed processes left behind."""
        remove_abandoned_drafts(self.folder)
        for name in ("collections", "jobs", "progress"):
            remove_leftovers(self.folder / name)

    def get_collection(self, collection_id: str) -> Collection:
        """Return a handle on the collection with this id, without checking that it exists."""
        return Collection(self.folder / "collections" / validate_id(collection_id))

    def add_collection(
        self, name: str, corpus: Corpus, seeds: Seeds | None = None, demo: bool = False
    ) -> Collection:
        """Create a collection from a table that has been read already."""
        metadata = CollectionMetadata(name, corpus.view, notes=to_notes(corpus.notes), demo=demo)
        return self._create_collection(metadata, corpus, UndoStep(seeds or Seeds()))

    def add_file(
        self,
        name: str,
        file: str,
        content: bytes,
        choices: ReadOptions,
    ) -> Collection:
        """Create a collection called `name` from the `content` of the file called `file`."""
        read_result = read_content(content, file, choices)
        corpus = Corpus.from_table(read_result.table, notes=read_result.notes)
        metadata = CollectionMetadata(
            name,
            corpus.view,
            notes=to_notes(corpus.notes),
            file=file,
            taken=read_result.options_used,
            requested=choices,
        )
        # The file is worth keeping only if it has a sheet, encoding or header row to choose again.
        has_read_options = bool(str(read_result.options_used))
        source = content if has_read_options else None
        return self._create_collection(metadata, corpus, UndoStep(), source)

    def reread_collection(
        self, collection: Collection, choices: ReadOptions, seed_set: SeedSet
    ) -> Collection:
        """Read a collection's original file with the options that `choices` sets, as a new one.

        It keeps every other choice that still applies, and starts with the seeds, settings, labels
        and briefing of `seed_set`. Rows must never change under a run, so the old collection stays
        if it holds any work, and is removed otherwise.
        """
        collection.check_source()
        collection.check_template()
        old = collection.metadata
        # What cannot be read, and a conflicted copy, may hold work too.
        n_seed_sets = len(list((collection.folder / "seed_sets").glob("[!.]*.json")))
        has_work = bool(collection.list_run_ids() or old.waves or n_seed_sets > 1)
        names_in_use = [other.name for other in self.list_collections()] if has_work else []
        reread = self.add_file(
            name=make_unused_name(rename_for_sheet(old, choices.sheet), names_in_use),
            file=old.file,
            content=collection.source_path.read_bytes(),
            choices=merge_read_options(old, choices),
        )
        if collection.replies_folder.exists():
            shutil.copytree(collection.replies_folder, reread.replies_folder)
        if old.template_name:
            shutil.copyfile(collection.template_path, reread.template_path)
        old_columns = list(collection.load_table(replace(old.view, waves=())))
        names = match_columns(old, old_columns, reread.metadata, reread.table)
        restarted = replace(_drop_audit(seed_set), story=seed_set.story.rename_columns(names))
        reread.update_seed_set(reread.list_seed_set_ids()[0], lambda _: restarted)
        reread.update_metadata(lambda new: carry_choices(old, new, reread.table, names))
        if not has_work:
            self.remove_collection(collection)
        return reread

    def describe_rereading(self, earlier: Collection, seed_set: SeedSet) -> str:
        """Say what `reread_collection` did with these arguments, and what it left behind."""
        if earlier not in self.list_collections():
            return "Read the file again."
        names = [earlier.load_seed_set(id_).name for id_ in earlier.list_seed_set_ids()]
        left_behind = describe_left_behind(
            earlier.metadata,
            other_seed_sets=[name for name in names if name != seed_set.name],
            has_runs=bool(earlier.list_run_ids()),
            has_audit=any(seed_set.labels.iter_actions("sample")),
        )
        return f"Read the file again. {left_behind}"

    def add_paragraph_collection(self, collection: Collection, step: UndoStep) -> Collection:
        """Create a copy of a collection that has one row for each paragraph.

        It is read as the original is, and starts with the clusters and settings of `step`. Locks
        and labels are left out, since they refer to the original's documents.
        """
        original = collection.metadata
        corpus = collection.load_corpus(
            replace(original.view, keeps_totals=False)
        ).split_into_paragraphs()
        metadata = replace(
            original,
            name=f"{original.name}, paragraphs",
            demo=False,
            file="",
            source_digest="",
            template_name="",
            view=replace(original.view, waves=()),
            waves={},
        )
        clusters = tuple(replace(cluster, locked=False) for cluster in step.seeds.clusters)
        return self._create_collection(metadata, corpus, UndoStep(Seeds(clusters), step.settings))

    def remove_collection(self, collection: Collection) -> None:
        """Delete a collection for good, with its seed sets and runs."""
        remove_folder(collection.folder)

    @property
    def _record_path(self) -> Path:
        return self.folder / "workspace.json"

    def _create_collection(
        self,
        metadata: CollectionMetadata,
        corpus: Corpus,
        first_step: UndoStep,
        source: bytes | None = None,
    ) -> Collection:
        """Write a new collection's folder, with one seed set. It appears whole or not at all."""
        collection = self.get_collection(generate_id())
        if source:
            metadata = replace(metadata, source_digest=hashlib.sha256(source).hexdigest())
        with write_atomically(collection.folder) as draft:
            write_record(draft / "collection.json", "collection", metadata)
            save_table(corpus.table, draft / "table.parquet")
            staged = Collection(draft)
            staged.add_seed_set("Topics", first_step)
            if source:
                staged.source_path.write_bytes(source)
        return collection


def _drop_audit(seed_set: SeedSet) -> SeedSet:
    """Return a seed set that starts as this one stands, without samples of the old table's rows."""
    sample_ids = tuple(action_id for action_id, _ in seed_set.labels.iter_actions("sample"))
    actions = seed_set.labels.actions
    if sample_ids:
        actions += (LabelAction("withdrawal", "Read the file again", withdraws=sample_ids),)
    step = replace(seed_set.current_step, restored_run="", actions=(0, len(actions)))
    return SeedSet(seed_set.name, history=(step,), actions=actions, n_actions=len(actions))
