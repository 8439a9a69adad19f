"""Accuracy by name with every class seeded: the network beside its guide."""

from functools import partial
from pathlib import Path

import harness
from labelled import accuracy, load, seeds_of

from sd2c_core import pipeline
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.progress import unheard
from sd2c_core.base.settings import Settings
from sd2c_core.features.choosing import encode_collection, encoder_name
from sd2c_core.sorting.constraints import Constraints
from sd2c_core.sorting.grounding import ground
from sd2c_core.sorting.spreading import spread


def measure(data: Path, cache: ArrayCache, name: str, settings: Settings) -> dict[str, float]:
    table, features = load(data, name)
    seeds = seeds_of(data, name)
    run = pipeline.sort(features, seeds, settings, cache=cache)
    encoded = None
    if encoder_name(settings, features) != "lsa":
        encoded = encode_collection(features, settings, cache, unheard)
    grounding = ground(features, seeds, Constraints.of(seeds, features.documents.ids), encoded)
    guide = run.by_row(spread(grounding, settings).scores.argmax(axis=1), -1)
    truth = table["label"].map(seeds.names.index).to_numpy()
    return {
        "network": accuracy(run, table["label"]),
        "spreading": 100 * float((guide == truth).mean()),
    }


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    journal = harness.Journal(arguments, "accuracy")
    cache = harness.vector_cache(arguments)
    rows = []
    for name in arguments.sets:
        for state in range(arguments.runs):
            settings = Settings(encoder=arguments.encoder, other=0, random_state=state)
            task = partial(measure, arguments.data, cache, name, settings)
            row = journal.once(task, set=name, encoder=arguments.encoder, random_state=state)
            rows += [
                {"set": name, "stage": stage, "right": row[stage]}
                for stage in ("spreading", "network")
            ]
    title = f"Accuracy by name, %, {arguments.encoder}, mean of {arguments.runs} random states"
    harness.print_table(title, harness.by_set(rows, "stage", "right"), 2)


if __name__ == "__main__":
    main()
