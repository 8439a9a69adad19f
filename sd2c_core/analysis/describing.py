"""Adds to a run what only people need: top words and the map."""

from dataclasses import replace

from sd2c_core.analysis.maps import place_documents
from sd2c_core.analysis.words import top_words
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run


def describe(
    run: Run, features: Features, parent: Run | None = None, quick_map: bool = False
) -> Run:
    words = top_words(features, run.assignment.cluster, len(run.names))
    coordinates, kind = place_documents(run, parent, quick=quick_map)
    return replace(run, top_words=words, coordinates=coordinates, map_kind=kind)
