"""The jobs that the app can ask for. `tasks.py` carries each one out."""

from dataclasses import asdict

from sd2c_core.models.run import MapOptions, Run
from sd2c_core.reading.corpus import Corpus, View
from sd2c_core.reading.demo import DEMO_NAME, DEMO_SEEDS, demo_table
from sd2c_core.seeds.syntax import parse_seeds
from sd2c_core.workspace.jobs.queue import Job, Queue
from sd2c_core.workspace.seed_sets import SeedSet
from sd2c_core.workspace.workspace import Collection


def training(queue: Queue, collection: Collection, seed_set: SeedSet) -> Job:
    return queue.submit(b"", kind="train", **_state(collection, seed_set))


def evaluation(
    queue: Queue,
    collection: Collection,
    seed_set: SeedSet,
    column: str,
    methods: list[str],
    runs: int,
    simulate: bool,
) -> Job:
    asked = {"column": column, "methods": methods, "runs": runs, "simulate": simulate}
    return queue.submit(b"", kind="evaluate", **_state(collection, seed_set), **asked)


def another_map(queue: Queue, collection: Collection, run: Run, options: MapOptions) -> Job:
    about = {"kind": "map", "collection": collection.id, "run": run.id, "options": asdict(options)}
    return queue.latest(**about) or queue.submit(b"", **about)


def stability(queue: Queue, collection: Collection, run: Run) -> Job:
    return queue.submit(kind="stability", collection=collection.id, run=run.id)


def application(
    queue: Queue, collection: Collection, model: bytes, name: str, source: tuple[str, str] | None
) -> Job:
    """`source` is the collection and run that the model came from, if they are here."""
    return queue.submit(
        model,
        kind="apply",
        collection=collection.id,
        view=asdict(collection.view),
        name=name,
        source=source,
    )


def open_demo(queue: Queue) -> Collection:
    """Trains it too, unless that has been done."""
    collection = next((c for c in queue.workspace.collections() if c.about.get("demo")), None)
    if collection is None:
        corpus = Corpus.of(demo_table(), View(("text",)))
        collection = queue.workspace.add_collection(DEMO_NAME, corpus, parse_seeds(DEMO_SEEDS))
        collection.update(demo=True)
    if not collection.runs():
        training(queue, collection, collection.seed_sets()[0])
    return collection


def _state(collection: Collection, seed_set: SeedSet) -> dict[str, object]:
    """A copy, so that editing on does not change a job that waits."""
    return {
        "collection": collection.id,
        "seed_set": seed_set.id,
        "view": asdict(collection.view),
        "seeds": seed_set.seeds.to_json(),
        "settings": collection.settings_for(seed_set).non_defaults(),
    }
