"""How a format 1 model finds mentions: by seeds that are not in passing. Never change this."""

from dataclasses import replace

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.sorting.rules import Rules
from sd2c_core.sorting.support import Evidence, Observed, Support


def not_in_passing(
    evidence: Evidence, support: Support, observed: Observed, rules: Rules
) -> tuple[Evidence, Array]:
    """The evidence as format 1 had it, and mentions of (documents, clusters)."""
    hits, has_seed = observed.matches.per_cluster, evidence.has_seed

    def seed_within(words: int) -> Array:
        limit = np.where(np.asarray(support.seed_decides), rules.loose_text, words)
        return has_seed & (observed.lengths[:, None] <= hits * limit)

    in_context = has_seed & (evidence.context > support.telling_chance)
    related = evidence.close_word & (hits == 0) & ~observed.matches.excluded
    mentioned = seed_within(rules.short_text) | in_context | related
    return replace(evidence, named=seed_within(rules.very_short_text)), mentioned
