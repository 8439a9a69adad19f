"""The folder in which collections, seeds and runs survive a restart."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from sd2c_core.base.atomic import written_whole
from sd2c_core.models.stored import read_record, write_record
from sd2c_core.reading.choices import Choices
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reading.files import read_content
from sd2c_core.seeds.clusters import Seeds, unused
from sd2c_core.workspace.collection import About, Collection
from sd2c_core.workspace.folders import checked_id, entries, new_id, remove_folder
from sd2c_core.workspace.seed_sets import Step
from sd2c_core.workspace.tables import save_table


def default_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("SD2C_WORKSPACE") or platformdirs.user_data_dir("sd2c"))


@dataclass(frozen=True)
class _Record:
    last: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def open(cls, folder: Path) -> "Workspace":
        workspace = cls(folder.expanduser().resolve())
        if not (workspace.folder / "workspace.json").exists():
            write_record(workspace.folder / "workspace.json", "workspace", _Record())
        workspace.last_used()
        return workspace

    def last_used(self) -> dict[str, str]:
        return read_record(self.folder / "workspace.json", "workspace", _Record).last

    def remember(self, **last: str) -> None:
        write_record(self.folder / "workspace.json", "workspace", _Record(self.last_used() | last))

    def collections(self) -> list[Collection]:
        folders = entries(self.folder / "collections")
        return [Collection(folder) for folder in folders if (folder / "collection.json").exists()]

    def collection(self, id_: str) -> Collection:
        return Collection(self.folder / "collections" / checked_id(id_))

    def add_collection(
        self, name: str, corpus: Corpus, seeds: Seeds | None = None, demo: bool = False
    ) -> Collection:
        about = About(name, corpus.view, notes=corpus.notes, demo=demo)
        return self._add(about, corpus, Step(seeds or Seeds()))

    def add_file(
        self, name: str, file: str, content: bytes, choices: Choices, first: Step | None = None
    ) -> Collection:
        read = read_content(content, file, choices)
        corpus = Corpus.of(read.table, notes=read.notes)
        about = About(name, corpus.view, notes=corpus.notes, file=file, taken=read.taken)
        return self._add(about, corpus, first or Step(), content if str(read.taken) else None)

    def read_again(self, collection: Collection, choices: Choices, step: Step) -> Collection:
        """Rows never change under a run, so the earlier reading stays if it holds any work."""
        about = collection.about
        is_worked = bool(collection.run_records() or about.waves or collection.seed_set_ids()[1:])
        name = unused(about.name, [one.name for one in self.collections() if is_worked])
        again = self.add_file(name, about.file, collection.source.read_bytes(), choices, step)
        again.change(lambda now: replace(now, text=about.text, kind=about.kind))
        if {*about.view.text_columns, *about.view.where} <= set(again.table.columns):
            again.change(lambda now: replace(now, view=replace(about.view, waves=())))
        if not is_worked:
            self.remove_collection(collection)
        return again

    def add_paragraphs(self, collection: Collection, step: Step) -> Collection:
        """A second collection with one row a paragraph, read and seeded as the first is."""
        about, corpus = collection.about, collection.corpus().in_paragraphs()
        unlocked = tuple(replace(cluster, locked=False) for cluster in step.seeds.clusters)
        about = replace(about, name=f"{about.name}, paragraphs", demo=False, file="")
        about = replace(about, view=replace(about.view, waves=()), waves={})
        return self._add(about, corpus, Step(Seeds(unlocked), step.settings))

    def remove_collection(self, collection: Collection) -> None:
        remove_folder(collection.folder)

    def _add(
        self, about: About, corpus: Corpus, first: Step, source: bytes | None = None
    ) -> Collection:
        collection = self.collection(new_id())
        with written_whole(collection.folder) as draft:
            write_record(draft / "collection.json", "collection", about)
            save_table(corpus.table, draft / "table.parquet")
            Collection(draft).add_seed_set("Topics", first)
            if source:
                Collection(draft).source.write_bytes(source)
        return collection
