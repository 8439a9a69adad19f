"""A collection's folder: its table, how it is read, its seed sets and its runs."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import BaseFileLock, FileLock

from sd2c_core import pipeline
from sd2c_core.analysis.survey import Survey
from sd2c_core.analysis.topics import Kind, guess_kind
from sd2c_core.base.atomic import patiently, written_whole
from sd2c_core.base.caching import ArrayCache, key_of
from sd2c_core.base.errors import Gone, SD2CError
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run
from sd2c_core.models.stored import read_record, write_record
from sd2c_core.reading.choices import Choices
from sd2c_core.reading.corpus import Corpus, View
from sd2c_core.seeds.clusters import unused
from sd2c_core.workspace import runs, waves
from sd2c_core.workspace.features import features_from_arrays, features_to_arrays
from sd2c_core.workspace.folders import checked_id, entries, new_id
from sd2c_core.workspace.seed_sets import SeedSet, Step
from sd2c_core.workspace.tables import load_table, save_table

_FEATURES_KEPT = 4


@dataclass(frozen=True)
class About:
    name: str
    view: View
    text: TextSettings = TextSettings()
    notes: tuple[str, ...] = ()
    """What was passed over or renamed in reading."""
    day_first: Mapping[str, bool] = field(default_factory=dict)
    """The user's word on the columns whose dates could be read either way."""
    demo: bool = False
    kind: Kind | None = None
    """The user's word. Without it, it is guessed."""
    survey: Survey = Survey()
    waves: Mapping[str, str] = field(default_factory=dict)
    """Their names by id, of removed ones too. The first file's id is blank."""
    file: str = ""
    taken: Choices = Choices()
    """How that file was read."""


@dataclass(frozen=True)
class Collection:
    """Every change is made to what is stored, under a lock, so that none overwrites another."""

    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def about(self) -> About:
        self._require()
        return read_record(self.folder / "collection.json", "collection", About)

    @property
    def name(self) -> str:
        return self.about.name

    @property
    def view(self) -> View:
        return self.about.view

    @property
    def text_settings(self) -> TextSettings:
        """A collection is read by today's text rules. Its runs keep those of their day."""
        return replace(self.about.text, rules=TextSettings().rules)

    @property
    def kind(self) -> Kind:
        return self.about.kind or guess_kind(self.features())

    @property
    def table(self) -> pd.DataFrame:
        return self.table_of(self.view)

    def table_of(self, view: View) -> pd.DataFrame:
        names = self.about.waves
        return _table(
            self.folder, tuple((id_, names[id_]) for id_ in ("", *view.waves)) if view.waves else ()
        )

    def wave_column(self, view: View) -> str:
        """Blank without later waves."""
        return waves.wave_column(_table(self.folder, ())) if view.waves else ""

    def add_wave(self, table: pd.DataFrame, name: str) -> list[str]:
        """Gives notes on its columns."""
        with self.locked():
            about, id_, first = self.about, new_id(), _table(self.folder, ())
            view, survey = about.view, about.survey
            needed = [*view.text_columns, *view.where, *filter(None, vars(survey).values())]
            needed = [column for column in needed if column != waves.wave_column(first)]
            table, notes = waves.aligned(table, first, needed)
            names = {"": about.name, **about.waves}
            names[id_] = unused(name.strip(), (names[one] for one in ("", *view.waves)))
            with written_whole(self.folder / "waves" / f"{id_}.parquet") as draft:
                save_table(table, draft)
            self.change(
                lambda now: replace(now, view=replace(view, waves=(*view.waves, id_)), waves=names)
            )
        return notes

    def remove_last_wave(self) -> None:
        """Its file stays, for the runs that have it."""
        self._change_view(lambda view: replace(view, waves=view.waves[:-1]))

    @property
    def source(self) -> Path:
        """A copy of the file, to read it another way. Projects and older collections lack it."""
        return self.folder / "source"

    @property
    def cache(self) -> ArrayCache:
        return ArrayCache(self.folder / "cache")

    def corpus(self, view: View | None = None) -> Corpus:
        return Corpus(self.table_of(view or self.view), view or self.view)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against another tab, and the worker. One thread may enter it again."""
        self._require()
        with _locks.setdefault(self.folder, FileLock(self.folder / ".changing.lock")):
            yield

    def change(self, change: Callable[[About], About]) -> None:
        with self.locked():
            write_record(self.folder / "collection.json", "collection", change(self.about))

    def rename(self, name: str) -> None:
        if not name.strip():
            raise SD2CError("A collection needs a name.")
        self.change(lambda about: replace(about, name=name.strip()))

    def use_text_columns(self, columns: list[str]) -> None:
        if not columns:
            raise SD2CError("Choose a column that holds the texts.")
        self._change_view(lambda view: replace(view, text_columns=tuple(columns)))

    def choose_rows(self, column: str, values: list[str]) -> None:
        """Without values, the column no longer decides."""

        def chosen(view: View) -> View:
            where = {**view.where, column: tuple(values)}
            return replace(view, where={name: kept for name, kept in where.items() if kept})

        self._change_view(chosen)

    def set_text(self, **changes: Any) -> None:
        self.change(
            lambda about: replace(about, text=Settings(text=about.text).changed(changes).text)
        )

    def edit_list(self, name: str, before: tuple[str, ...], after: tuple[str, ...]) -> None:
        """Of non-answers or stop words."""
        with self.locked():
            self.set_text(**{name: edited_list(getattr(self.about.text, name), before, after)})

    def set_day_first(self, column: str, day_first: bool | None) -> None:
        def answered(about: About) -> About:
            others = {name: was for name, was in about.day_first.items() if name != column}
            return replace(
                about, day_first=others if day_first is None else {**others, column: day_first}
            )

        self.change(answered)

    def features(self, view: View | None = None, text: TextSettings | None = None) -> Features:
        view, text = view or self.view, text or self.text_settings
        key = (self.folder, key_of("features", asdict(view), asdict(text)))
        if (features := _recent_features.pop(key, None)) is None:
            features = self._prepared(key[1], view, text)
        _recent_features[key] = features
        for old in list(_recent_features)[:-2]:
            _recent_features.pop(old, None)
        return features

    def features_of(self, run: Run) -> Features:
        return self.features(run.view, run.settings.text)

    def seed_set_ids(self) -> list[str]:
        return [path.stem for path in entries(self.folder / "seed_sets")]

    def seed_set(self, id_: str) -> SeedSet:
        self._require()
        path = self._seed_set_path(id_)
        return _seed_set(path, patiently(path.read_bytes))

    def add_seed_set(self, name: str, first: Step | None = None) -> str:
        """A name that is in use gets a number."""
        id_ = new_id()
        with self.locked():
            name = unused(name, (self.seed_set(other).name for other in self.seed_set_ids()))
            write_record(self._seed_set_path(id_), "seed set", SeedSet(name, (first or Step(),)))
        return id_

    def change_seed_set(self, id_: str, change: Callable[[SeedSet], SeedSet]) -> None:
        with self.locked():
            write_record(self._seed_set_path(id_), "seed set", change(self.seed_set(id_)))

    def run_records(self) -> dict[str, runs.RunRecord]:
        """Oldest first, the deleted ones too."""
        return {
            folder.name: _record(folder, _version(folder))
            for folder in entries(self.folder / "runs")
        }

    def run_folder(self, id_: str) -> Path:
        return self.folder / "runs" / checked_id(id_)

    def run(self, id_: str) -> Run:
        folder = self.run_folder(id_)
        if not folder.exists():
            raise Gone("That run has been deleted.")
        return _run(folder, _version(folder))

    def add_run(self, run: Run) -> Run:
        self._require()
        created = datetime.now().astimezone().isoformat(timespec="seconds")
        run = replace(run, id=new_id(), created=created)
        runs.save_run(run, self.run_folder(run.id))
        return run

    def _require(self) -> None:
        if not (self.folder / "collection.json").exists():
            raise Gone("That collection has been removed, perhaps in another tab.")

    def _seed_set_path(self, id_: str) -> Path:
        return self.folder / "seed_sets" / f"{checked_id(id_)}.json"

    def _change_view(self, change: Callable[[View], View]) -> None:
        self.change(lambda about: replace(about, view=change(about.view)))

    def _prepared(self, key: str, view: View, text: TextSettings) -> Features:
        self._require()
        with FileLock(self.folder / ".preparing.lock"):
            if (kept := self.cache.load(key)) is not None:
                return features_from_arrays(kept, text)
            features = pipeline.prepare(self.corpus(view), text)
            older = sorted((self.folder / "cache").glob("features-*"), key=os.path.getmtime)
            for path in older[: 1 - _FEATURES_KEPT]:
                path.unlink()
            self.cache.save(key, features_to_arrays(features))
            return features


def edited_list(
    stored: tuple[str, ...], before: tuple[str, ...], after: tuple[str, ...]
) -> tuple[str, ...]:
    """The user turned `before` into `after`. What others did to the list meanwhile stays done."""
    if stored == before:
        return after
    kept = [word for word in stored if word in after or word not in before]
    return tuple(dict.fromkeys([*kept, *(word for word in after if word not in before)]))


def _version(folder: Path) -> tuple[str, ...]:
    """A run changes only by gaining files, or by losing all but one."""
    return tuple(sorted(os.listdir(folder)))


@lru_cache(maxsize=3)
def _table(folder: Path, named_waves: tuple[tuple[str, str], ...]) -> pd.DataFrame:
    if not named_waves:
        return load_table(folder / "table.parquet")
    ids, names = zip(*named_waves, strict=True)
    later = (load_table(folder / "waves" / f"{checked_id(id_)}.parquet") for id_ in ids[1:])
    return waves.joined([_table(folder, ()), *later], names)


_seed_set = lru_cache(maxsize=16)(lambda path, content: read_record(path, "seed set", SeedSet))
_record = lru_cache(maxsize=1024)(lambda folder, version: runs.load_record(folder))
_run = lru_cache(maxsize=4)(lambda folder, version: runs.load_run(folder))
_locks: dict[Path, BaseFileLock] = {}
_recent_features: dict[tuple[Path, str], Features] = {}
