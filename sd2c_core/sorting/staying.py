"""An edit ripples through every cluster. Only a clear gain moves what it did not touch."""

from dataclasses import replace

import numpy as np

from sd2c_core.base.settings import Settings
from sd2c_core.sorting.constraints import WarmStart
from sd2c_core.sorting.deciding import Decider
from sd2c_core.sorting.grounding import Grounding
from sd2c_core.sorting.spreading import Spread
from sd2c_core.sorting.support import weigh_evidence
from sd2c_core.sorting.tuning import SpreadTuning


def held_in_place(
    found: Spread,
    grounding: Grounding,
    decider: Decider,
    settings: Settings,
    warm: WarmStart,
    tuning: SpreadTuning,
) -> Spread:
    size, of_centre = len(found.centre_scores), found.cluster_of_centre
    same_number = np.equal.outer(warm.unseeded_numbers, found.unseeded_numbers)
    was_here = np.c_[warm.stays_in[:size], warm.was_in_unseeded[:size] @ same_number][:, of_centre]

    # An edited cluster that won a document and then refused it would send it to Other.
    strictness = np.array(grounding.seeds.strictness(settings.strictness))
    evidence = weigh_evidence(decider.support, grounding.observed, strictness, decider.rules)
    may_take = ~warm.unedited & (evidence.admitted | settings.sorts_everything)
    is_new = np.broadcast_to(~same_number.any(axis=0), (size, len(found.unseeded_numbers)))
    is_open = np.c_[may_take, is_new][:, of_centre]

    elsewhere = was_here.any(axis=1, keepdims=True) & ~is_open & ~was_here
    penalty = np.float32(tuning.staying_bonus) * elsewhere
    return replace(found, centre_scores=found.centre_scores - penalty)
