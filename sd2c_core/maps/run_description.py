"""Add to a run, which is one trained clustering, the things that only people need.

Training leaves out the map and the clusters' top words, since a program that only wants labels
should not wait for them.
"""

from dataclasses import replace
from itertools import compress

from sd2c_core.base.notes import Note
from sd2c_core.counting import Tally
from sd2c_core.features import Features
from sd2c_core.inspection import UNRELATED_SEEDS_WARNING, flag_unrelated_seeds
from sd2c_core.maps.layout import lay_out_run
from sd2c_core.models import Run
from sd2c_core.suggestions import find_top_words


def describe_run(
    run: Run, features: Features, previous: Run | None = None, quick_map: bool = False
) -> Run:
    """Return the run with top words, a map, and a note on each cluster with unrelated seeds.

    The map is turned to match that of the `previous` run. `quick_map` only sketches it, for when
    UMAP has yet to be compiled.
    """
    top_words = find_top_words(features, Tally.from_clustering(run).members)
    coordinates, map_kind = lay_out_run(run, previous, quick=quick_map)
    flagged_names = compress(run.seeds.names, flag_unrelated_seeds(features, run.seeds))
    seed_notes = [Note(f'"{name}": {UNRELATED_SEEDS_WARNING}') for name in flagged_names]
    return replace(
        run,
        # The run may have some of these notes already, and each should appear once.
        notes=list(dict.fromkeys([*run.notes, *seed_notes])),
        top_words=top_words,
        coordinates=coordinates,
        map_kind=map_kind,
    )
