"""Read and change one collection's folder: its table, how that is read, its seed sets and its runs.

A collection is one table of the user's texts, to which later files ("waves") can add rows. A seed
set is one saved list of clusters for it with their seeds (keywords), and a run is one finished
training. A view is a choice of the table's text columns and rows. Several browser tabs and a worker
process share the folder, so the truth is always on disk; the caches here only save loading again.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import BaseFileLock, FileLock

from sd2c_core import pipeline
from sd2c_core.base.array_cache import ArrayCache, make_cache_key
from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import RemovedError, SD2CError
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.base.unreadable import UnreadableFileError, blame_file, find_read_error
from sd2c_core.features import Features
from sd2c_core.labels import LabelRecord
from sd2c_core.llm import ReplyLog
from sd2c_core.models import Run
from sd2c_core.models.records import read_record, write_record
from sd2c_core.reading import (
    ColumnOptions,
    Corpus,
    CorpusView,
    attach_column_options,
    describe_total_rows,
    get_total_rows,
    resolve_row_choice,
)
from sd2c_core.seeds import make_unused_name
from sd2c_core.suggestions import CollectionKind, guess_collection_kind
from sd2c_core.text import drop_unused_exceptions
from sd2c_core.workspace.storage import remembered
from sd2c_core.workspace.storage.feature_cache import deserialise_features, serialise_features
from sd2c_core.workspace.storage.folders import generate_id, list_entries, validate_id
from sd2c_core.workspace.storage.list_edits import merge_list_edit
from sd2c_core.workspace.storage.metadata import CollectionMetadata
from sd2c_core.workspace.storage.runs import RunRecord, save_run
from sd2c_core.workspace.storage.seed_sets import SeedSet, UndoStep
from sd2c_core.workspace.storage.tables import check_table, save_table
from sd2c_core.workspace.storage.waves import (
    FIRST_WAVE_ID,
    align_columns,
    drop_repeated_waves,
    get_wave_path,
    name_wave_column,
)

_MAX_FEATURES_ON_DISK = 4
_MAX_FEATURES_IN_MEMORY = 3
"""Seeds can change the text settings, so a page may need those of no seeds, a run and an edit."""

_locks: dict[Path, BaseFileLock] = {}
"""One lock object for each folder, since a lock is re-entrant only through the same object."""
_recent_features: dict[tuple[Path, str], Features] = {}
"""Features by folder and cache key, least recently used first."""


@dataclass(frozen=True)
class Collection:
    """A Collection is a handle on one collection's folder, and holds no state of its own.

    Every change is made to what is stored, under a lock, so that none overwrites another.
    """

    folder: Path

    @property
    def id(self) -> str:
        """Return the collection's id, which is the name of its folder."""
        return self.folder.name

    @property
    def is_removed(self) -> bool:
        """Return whether the collection is gone, and has not merely lost a file."""
        return not any(
            (self.folder / name).exists() for name in ("collection.json", "table.parquet")
        )

    @property
    def metadata(self) -> CollectionMetadata:
        """Return the collection's name and reading choices, as they are stored now."""
        self._require_exists()
        return read_record(self.folder / "collection.json", "collection", CollectionMetadata)

    @property
    def name(self) -> str:
        """Return the name that the user sees."""
        return self.metadata.name

    @property
    def view(self) -> CorpusView:
        """Return the current choice of text columns, rows and waves."""
        return self.metadata.view

    @property
    def text_settings(self) -> TextSettings:
        """Return the user's settings for cleaning and tokenising, with the newest text rules.

        The rules are versioned, and each run keeps the version that it was trained with.
        """
        return replace(self.metadata.text, rules=TextSettings().rules)

    @property
    def kind(self) -> CollectionKind:
        """Return whether documents have one topic or several themes, as chosen or else guessed."""
        return self.metadata.kind or guess_collection_kind(self.load_features())

    @property
    def source_path(self) -> Path:
        """Return the path of a copy of the original file, kept so that it can be read another way.

        Imported projects and older collections have no such copy.
        """
        return self.folder / "source"

    @property
    def has_source(self) -> bool:
        """Return whether there is a copy of the original file, and it is as it was kept."""
        return self.source_path.exists() and not find_read_error(self.check_source)

    def check_source(self) -> None:
        """Raise if the copy of the original file has changed, since it would give other rows."""
        path, digest = self.source_path, self.metadata.source_digest
        with blame_file(path, f'The copy of the original file at "{path}" is damaged'):
            if digest and digest != remembered.hash_file(path):
                raise ValueError("it has changed since it was kept")

    @property
    def template_path(self) -> Path:
        """Return where the user's PowerPoint template is kept, if there is one."""
        return self.folder / "template.pptx"

    def load_template(self) -> bytes | None:
        """Return the content of the user's PowerPoint template, or None without one."""
        if not self.metadata.template_name:
            return None
        self.check_template()
        return self.template_path.read_bytes()

    def check_template(self) -> None:
        """Raise if the user's PowerPoint template is gone or damaged."""
        if self.metadata.template_name:
            remembered.check_template(self.template_path)

    @property
    def replies_folder(self) -> Path:
        """Return the folder of language models' replies, which were paid for and are no cache."""
        return self.folder / "replies"

    @property
    def cache(self) -> ArrayCache:
        """Return the cache on disk for this collection's features, vectors and maps."""
        return ArrayCache(self.folder / "cache")

    @contextmanager
    def hold_lock(self) -> Iterator[None]:
        """Keep other tabs and the worker from changing the collection. The lock is re-entrant."""
        self._require_exists()
        with _locks.setdefault(self.folder, FileLock(self.folder / ".changing.lock")):
            yield

    def check_files(self) -> None:
        """Raise if a table, seed set or run cannot be read, even one that the lists pass over."""
        for wave_id in (FIRST_WAVE_ID, *self.view.waves):
            check_table(self.get_wave_path(wave_id))
        self.check_template()
        for path in list_entries(self.folder / "seed_sets", ".json"):
            self.load_labels(path.stem)
        for run_id in self.list_run_ids():
            self.check_run(run_id)

    # The table and its waves

    @property
    def table(self) -> pd.DataFrame:
        """Return the user's table with all its current waves."""
        return self.load_table(self.view)

    def load_table(self, view: CorpusView) -> pd.DataFrame:
        """Return every row and column of the first file and of the waves that `view` names.

        The table carries the user's corrections to the reading of its columns.
        """
        metadata = self.metadata
        wave_ids = (FIRST_WAVE_ID, *view.waves) if view.waves else ()
        named_waves = tuple((wave_id, metadata.waves[wave_id]) for wave_id in wave_ids)
        table = remembered.load_table(self.folder, named_waves)
        if view.keeps_totals and get_total_rows(table):
            table = remembered.load_unmarked_table(self.folder, named_waves)
        attach_column_options(table, metadata.column_options)
        return table

    def load_corpus(self, view: CorpusView | None = None) -> Corpus:
        """Return the table together with a choice of texts in it, by default the current one."""
        view = view or self.view
        return Corpus(self.load_table(view), view)

    def get_wave_column(self, view: CorpusView) -> str:
        """Return the name of the column that gives each row's wave, or "" without later waves."""
        if not view.waves:
            return ""
        return name_wave_column(remembered.load_wave(self.folder, FIRST_WAVE_ID))

    def get_wave_path(self, wave_id: str) -> Path:
        """Return the path of a wave's file. The first wave, with a blank id, is the first file."""
        return get_wave_path(self.folder, wave_id)

    def add_wave(self, table: pd.DataFrame, name: str) -> list[str]:
        """Add a later file's rows, and return notes on lacking columns and repeated rows."""
        with self.hold_lock():
            metadata = self.metadata
            first_table = remembered.load_wave(self.folder, FIRST_WAVE_ID)
            view = metadata.view
            used_columns = [*view.text_columns, *view.where, *metadata.survey.columns]
            wave_column = name_wave_column(first_table)
            required = [column for column in used_columns if column != wave_column]
            table, notes = align_columns(table, first_table, required)
            wave_names = {FIRST_WAVE_ID: metadata.name, **metadata.waves}
            earlier_by_name = {
                wave_names[wave_id]: remembered.load_wave(self.folder, wave_id)
                for wave_id in (FIRST_WAVE_ID, *view.waves)
            }
            table, repeat_notes = drop_repeated_waves(table, earlier_by_name)

            new_id = generate_id()
            wave_names[new_id] = make_unused_name(name.strip(), list(earlier_by_name))
            with write_atomically(self.get_wave_path(new_id)) as draft:
                save_table(table, draft)
            new_view = replace(view, waves=(*view.waves, new_id))
            self.update_metadata(lambda stored: replace(stored, view=new_view, waves=wave_names))
            self._resolve_row_choice()
        return notes + repeat_notes

    def remove_last_wave(self) -> None:
        """Take the newest wave out of the table. Its file stays, for the runs that include it."""
        with self.hold_lock():
            self._update_view(lambda view: replace(view, waves=view.waves[:-1]))
            self._resolve_row_choice()

    # The choices about reading

    def update_metadata(self, change: Callable[[CollectionMetadata], CollectionMetadata]) -> None:
        """Replace the stored metadata by what `change` makes of it, under the lock."""
        with self.hold_lock():
            write_record(self.folder / "collection.json", "collection", change(self.metadata))

    def rename(self, name: str) -> None:
        """Give the collection a new name, which must not be blank."""
        if not name.strip():
            raise SD2CError("A collection needs a name.")
        self.update_metadata(lambda stored: replace(stored, name=name.strip()))

    def set_text_columns(self, columns: list[str]) -> None:
        """Choose the columns that are joined to make each row's text."""
        if not columns:
            raise SD2CError("Choose a column that holds the texts.")
        with self.hold_lock():
            self._update_view(lambda view: replace(view, text_columns=tuple(columns)))
            self.update_metadata(lambda stored: replace(stored, is_text_chosen=True))

    def describe_totals(self) -> str:
        """Name the rows that only add up the others, whether or not they are left out."""
        return describe_total_rows(self.load_table(replace(self.view, keeps_totals=False)))

    def keep_totals(self, keep: bool) -> None:
        """Choose whether the rows that only add up the others count as documents."""
        with self.hold_lock():
            self._update_view(lambda view: replace(view, keeps_totals=keep))
            self._resolve_row_choice()

    def choose_rows(self, column: str, values: list[str]) -> None:
        """Analyse only the rows with one of `values` in `column`. No values lift that condition."""

        def set_condition(view: CorpusView) -> CorpusView:
            where = {**view.where, column: tuple(values)}
            where = {name: allowed for name, allowed in where.items() if allowed}
            return replace(view, where=where)

        with self.hold_lock():
            self._update_view(set_condition)
            self._resolve_row_choice()

    def update_text_settings(self, **changes: Any) -> None:
        """Validate and store changes to the text settings, such as `language="en"`."""

        def change_text(stored: CollectionMetadata) -> CollectionMetadata:
            return replace(stored, text=Settings(text=stored.text).apply_changes(changes).text)

        self.update_metadata(change_text)

    def edit_word_list(self, setting: str, before: tuple[str, ...], after: tuple[str, ...]) -> None:
        """Merge the user's edit into the setting "non_answers" or "stop_words"."""
        with self.hold_lock():
            words = merge_list_edit(getattr(self.metadata.text, setting), before, after)
            self.update_text_settings(**{setting: words})

    def correct_column(self, column: str, **changes: Any) -> None:
        """Store changes to a column's `ColumnOptions`, such as `kind="group"`."""

        def set_options(stored: CollectionMetadata) -> CollectionMetadata:
            options = stored.column_options
            options[column] = replace(options.get(column, ColumnOptions()), **changes)
            return replace(stored, columns=options, day_first={})

        with self.hold_lock():
            self.update_metadata(set_options)
            if column in self.view.where:
                self._resolve_row_choice()

    def edit_missing_values(self, column: str, before: list[str], after: list[str]) -> None:
        """Merge the user's edit into the values of a column that stand for a missing answer."""
        added = [value for value in after if value not in before]
        removed = [value for value in before if value not in after]
        with self.hold_lock():
            options = self.metadata.column_options.get(column, ColumnOptions())
            missing = [value for value in options.missing if value not in removed]
            not_missing = [value for value in options.not_missing if value not in added]
            self.correct_column(
                column,
                missing=tuple(dict.fromkeys([*missing, *added])),
                not_missing=tuple(dict.fromkeys([*not_missing, *removed])),
            )

    # Features

    def load_features(
        self, view: CorpusView | None = None, text_settings: TextSettings | None = None
    ) -> Features:
        """Return the tokenised documents and their matrices: from memory, from disk or afresh.

        Both arguments default to the collection's current ones.
        """
        view = view or self.view
        text_settings = text_settings or self.text_settings
        cache_key = make_cache_key("features", asdict(view), asdict(text_settings))
        features = _recent_features.pop((self.folder, cache_key), None)
        if features is None:
            features = self._load_or_compute_features(cache_key, view, text_settings)
        _recent_features[self.folder, cache_key] = features
        for old_key in list(_recent_features)[:-_MAX_FEATURES_IN_MEMORY]:
            _recent_features.pop(old_key, None)
        return features

    def load_run_features(self, run: Run) -> Features:
        """Return the features that a run was made from."""
        return self.load_features(run.view, run.settings.text)

    # Seed sets

    def list_seed_set_ids(self) -> list[str]:
        """List the ids of the seed sets that can be read, oldest first."""
        ids = (path.stem for path in list_entries(self.folder / "seed_sets", ".json"))
        return [id_ for id_ in ids if not find_read_error(self.load_seed_set, id_)]

    def load_seed_set(self, seed_set_id: str) -> SeedSet:
        """Return a seed set as it is stored now."""
        self._require_exists()
        return remembered.load_seed_set(self._get_seed_set_path(seed_set_id))

    def add_seed_set(self, name: str, first_step: UndoStep | None = None) -> str:
        """Create a seed set and return its id. A name that is in use gets a number."""
        new_id = generate_id()
        with self.hold_lock():
            others = list(map(self.load_seed_set, self.list_seed_set_ids()))
            name = make_unused_name(name, [other.name for other in others])
            seed_set = SeedSet(name, history=(first_step or UndoStep(),)).inherit_masks(others)
            write_record(self._get_seed_set_path(new_id), "seed set", seed_set)
        return new_id

    def update_seed_set(self, seed_set_id: str, change: Callable[[SeedSet], SeedSet]) -> None:
        """Replace a stored seed set by what `change` makes of it, under the lock."""
        with self.hold_lock():
            changed = change(self.load_seed_set(seed_set_id))
            write_record(self._get_seed_set_path(seed_set_id), "seed set", changed)

    def get_reply_log(self, log_id: str) -> ReplyLog:
        """Return the log of a language model's replies, to which a label action refers."""
        return ReplyLog(self.replies_folder / f"{validate_id(log_id)}.jsonl")

    def measure_replies(self) -> int:
        """Return the size of all logged replies, which grows whenever one arrives."""
        return sum(path.stat().st_size for path in list_entries(self.replies_folder, ".jsonl"))

    def load_labels(self, seed_set_id: str) -> LabelRecord:
        """Return a seed set's record of labels, with the models' replies that have come so far.

        Raise if replies that have not been withdrawn cannot be read, since counts rest on them.
        """
        record = self.load_seed_set(seed_set_id).labels
        actions = list(record.actions)
        for action_id, action in record.iter_actions("trial", "reading"):
            if action.log:
                actions[action_id] = self.get_reply_log(action.log).fill(action)
        return LabelRecord(tuple(actions))

    # Runs

    def list_run_ids(self) -> list[str]:
        """List the ids of all runs, oldest first, with the deleted and the unreadable ones too."""
        return [folder.name for folder in list_entries(self.folder / "runs")]

    def load_run_records(self) -> dict[str, RunRecord]:
        """Return each record that can be read by its run's id, oldest first, deleted runs' too."""
        records = {}
        for folder in list_entries(self.folder / "runs"):
            with suppress(UnreadableFileError):
                records[folder.name] = remembered.load_run_record(folder)
        return records

    def check_run(self, run_id: str) -> None:
        """Raise if a file that a run needs is gone or damaged, without loading the run."""
        remembered.check_run(self.get_run_folder(run_id))

    def get_run_folder(self, run_id: str) -> Path:
        """Return the path of a run's folder."""
        return self.folder / "runs" / validate_id(run_id)

    def load_run(self, run_id: str) -> Run:
        """Return a run as it was saved. `Study.load_run` also applies the user's labels to it."""
        folder = self.get_run_folder(run_id)
        if not folder.exists():
            raise RemovedError("That run has been deleted.")
        return remembered.load_run(folder)

    def add_run(self, run: Run) -> Run:
        """Save a run, and return it with its new id and time."""
        self._require_exists()
        created = datetime.now().astimezone().isoformat(timespec="seconds")
        run = replace(run, id=generate_id(), created=created)
        save_run(run, self.get_run_folder(run.id))
        return run

    def _require_exists(self) -> None:
        if self.is_removed:
            raise RemovedError("That collection has been removed, perhaps in another tab.")

    def _get_seed_set_path(self, seed_set_id: str) -> Path:
        return self.folder / "seed_sets" / f"{validate_id(seed_set_id)}.json"

    def _update_view(self, change: Callable[[CorpusView], CorpusView]) -> None:
        self.update_metadata(lambda stored: replace(stored, view=change(stored.view)))

    def _resolve_row_choice(self) -> None:
        """Bring the choice of rows up to date with the table's cells and with their reading."""
        self._update_view(lambda view: resolve_row_choice(self.load_table(view), view))

    def _load_or_compute_features(
        self, cache_key: str, view: CorpusView, text_settings: TextSettings
    ) -> Features:
        self._require_exists()
        if text_settings.seeded_non_answers:
            # A seed that matches only non-answers that no row holds must not cost a new reading.
            equivalent = drop_unused_exceptions(self.load_corpus(view).texts, text_settings)
            if equivalent != text_settings:
                return self.load_features(view, equivalent).attach_settings(text_settings)
        # A second process waits here, and then finds the first one's result in the cache.
        with FileLock(self.folder / ".preparing.lock"):
            if (arrays := self.cache.load(cache_key)) is not None:
                return deserialise_features(arrays, text_settings)
            features = pipeline.prepare(self.load_corpus(view), text_settings)
            oldest_first = sorted(
                (self.folder / "cache").glob("features-*.npz"), key=os.path.getmtime
            )
            n_kept = _MAX_FEATURES_ON_DISK - 1
            for path in oldest_first[:-n_kept]:
                self.cache.delete(path.stem)
            self.cache.save(cache_key, serialise_features(features))
            return features
