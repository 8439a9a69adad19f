"""Adds to a run what only people need: top words and the map."""

from dataclasses import replace
from itertools import compress

from sd2c_core.analysis.coherence import NOTHING_IN_COMMON, unrelated_seeds
from sd2c_core.analysis.maps import place_documents
from sd2c_core.analysis.tally import Tally
from sd2c_core.analysis.words import top_words
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run


def describe(
    run: Run, features: Features, parent: Run | None = None, quick_map: bool = False
) -> Run:
    words = top_words(features, Tally.of(run).members)
    coordinates, kind = place_documents(run, parent, quick=quick_map)
    flagged = compress(run.seeds.names, unrelated_seeds(features, run.seeds))
    notes = list(
        dict.fromkeys([*run.notes, *(f'"{name}": {NOTHING_IN_COMMON}' for name in flagged)])
    )
    return replace(run, notes=notes, top_words=words, coordinates=coordinates, map_kind=kind)
