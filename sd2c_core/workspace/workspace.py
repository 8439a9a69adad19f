"""The folder in which collections, seeds and runs survive a restart."""

import os
import shutil
import time
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from sd2c_core.base.atomic import written_whole
from sd2c_core.base.caching import ArrayCache, key_of
from sd2c_core.base.errors import explained
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.features.features import Features, build_features
from sd2c_core.models.run import Run
from sd2c_core.models.stored import checked_id, read_json, write_json
from sd2c_core.reading.corpus import Corpus, View
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.text.documents import read_documents
from sd2c_core.workspace.features import features_from_arrays, features_to_arrays
from sd2c_core.workspace.runs import RunSummary, load_run, load_summary, save_run
from sd2c_core.workspace.seed_sets import SeedSet
from sd2c_core.workspace.tables import load_table, save_table

_FEATURES_KEPT = 4


def new_id() -> str:
    """Sorts by time."""
    return f"{time.time_ns() // 1000:016d}-{uuid.uuid4().hex[:6]}"


def default_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("SD2C_WORKSPACE") or platformdirs.user_data_dir("sd2c"))


def entries(folder: Path) -> list[Path]:
    """Oldest first, without what an interrupted write left behind."""
    return sorted(folder.glob("[!.]*"))


def remove_folder(folder: Path) -> None:
    with explained(f'Could not remove "{folder}"', OSError):
        shutil.rmtree(folder.rename(folder.with_name(f".removed-{folder.name}")))


@dataclass(frozen=True)
class Collection:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def about(self) -> dict[str, Any]:
        return read_json(self.folder / "collection.json", "collection")

    @property
    def name(self) -> str:
        return self.about["name"]

    @property
    def view(self) -> View:
        return View.from_json(self.about["view"])

    @property
    def text_settings(self) -> TextSettings:
        return Settings().changed(self.about["text"]).text

    @property
    def table(self) -> pd.DataFrame:
        return _table(self.folder)

    @property
    def cache(self) -> ArrayCache:
        return ArrayCache(self.folder / "cache")

    def update(
        self, view: View | None = None, text: TextSettings | None = None, **about: Any
    ) -> None:
        if view is not None:
            about["view"] = asdict(view)
        if text is not None:
            about["text"] = Settings(text=text).non_defaults()
        write_json(self.folder / "collection.json", "collection", self.about | about)

    def corpus(self, view: View | None = None) -> Corpus:
        return Corpus(self.table, view or self.view)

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

    def _prepared(self, key: str, view: View, text: TextSettings) -> Features:
        with FileLock(self.folder / ".preparing.lock"):
            if (kept := self.cache.load(key)) is not None:
                return features_from_arrays(kept, text)
            corpus = self.corpus(view)
            features = build_features(read_documents(corpus.texts, text, corpus.chosen))
            older = sorted((self.folder / "cache").glob("features-*"), key=os.path.getmtime)
            for path in older[: 1 - _FEATURES_KEPT]:
                path.unlink()
            self.cache.save(key, features_to_arrays(features))
            return features

    def seed_sets(self) -> list[SeedSet]:
        return [self.seed_set(path.stem) for path in entries(self.folder / "seed_sets")]

    def seed_set(self, id_: str) -> SeedSet:
        path = self.folder / "seed_sets" / f"{checked_id(id_)}.json"
        with explained(f'The seeds at "{path}" are damaged'):
            return SeedSet.from_json(id_, read_json(path, "seed set"))

    def save_seed_set(self, seed_set: SeedSet) -> SeedSet:
        write_json(
            self.folder / "seed_sets" / f"{seed_set.id}.json", "seed set", seed_set.to_json()
        )
        return seed_set

    def add_seed_set(self, name: str, seeds: Seeds | None = None) -> SeedSet:
        return self.save_seed_set(SeedSet(new_id(), name, (seeds or Seeds(),)))

    def change_seed_set(self, id_: str, change: Callable[[SeedSet], SeedSet]) -> SeedSet:
        with FileLock(self.folder / ".seeds.lock"):  # two tabs, or a tab and the worker
            return self.save_seed_set(change(self.seed_set(id_)))

    def runs(self, seed_set: str | None = None) -> list[RunSummary]:
        summaries = map(_summary, entries(self.folder / "runs"))
        return [summary for summary in summaries if seed_set in (None, summary.seed_set)]

    def run_folder(self, id_: str) -> Path:
        return self.folder / "runs" / checked_id(id_)

    def run(self, id_: str) -> Run:
        folder = self.run_folder(id_)
        return _run(folder, tuple(folder.glob("map-*")))

    def add_run(self, run: Run) -> Run:
        run = replace(
            run, id=new_id(), created=datetime.now().astimezone().isoformat(timespec="seconds")
        )
        save_run(run, self.run_folder(run.id))
        return run

    def parent_for(self, seed_set: SeedSet) -> Run | None:
        ids = [summary.id for summary in self.runs(seed_set.id)]
        return (
            self.run(seed_set.restored_run if seed_set.restored_run in ids else ids[-1])
            if ids
            else None
        )

    def settings_for(self, seed_set: SeedSet) -> Settings:
        return replace(seed_set.settings, text=self.text_settings)


_table = lru_cache(maxsize=2)(lambda folder: load_table(folder / "table.parquet"))
_summary = lru_cache(maxsize=1024)(load_summary)
_run = lru_cache(maxsize=4)(lambda folder, maps: load_run(folder))
_recent_features: dict[tuple[Path, str], Features] = {}


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def open(cls, folder: Path) -> "Workspace":
        workspace = cls(folder.expanduser().resolve())
        if not (workspace.folder / "workspace.json").exists():
            write_json(workspace.folder / "workspace.json", "workspace", {"last": {}})
        workspace.last_used()
        return workspace

    def last_used(self) -> dict[str, str]:
        return read_json(self.folder / "workspace.json", "workspace")["last"]

    def remember(self, **last: str) -> None:
        write_json(self.folder / "workspace.json", "workspace", {"last": self.last_used() | last})

    def collections(self) -> list[Collection]:
        return [
            Collection(folder) for folder in entries(self.folder / "collections") if folder.is_dir()
        ]

    def collection(self, id_: str) -> Collection:
        return Collection(self.folder / "collections" / checked_id(id_))

    def add_collection(self, name: str, corpus: Corpus, seeds: Seeds | None = None) -> Collection:
        collection = self.collection(new_id())
        about = {"name": name, "view": asdict(corpus.view), "text": {}, "notes": corpus.notes}
        with written_whole(collection.folder) as draft:
            write_json(draft / "collection.json", "collection", about)
            save_table(corpus.table, draft / "table.parquet")
            Collection(draft).add_seed_set("Topics", seeds)
        return collection
