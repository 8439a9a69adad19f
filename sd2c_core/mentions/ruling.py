"""What comes before the chance. Each rule moves the chance, so one test decides every mention."""

from dataclasses import dataclass

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.sorting.constraints import Constraints
from sd2c_core.sorting.labelling import CORRECTED, COUNTS, Assignment


@dataclass(frozen=True)
class Ruling:
    """For some documents."""

    sorted: Assignment
    excluded: Array
    """(documents, clusters) It holds a word that the cluster excludes."""
    constraints: Constraints
    strictness: Array
    """(clusters,)"""

    @property
    def is_main(self) -> Array:
        return self.sorted.cluster[:, None] == np.arange(len(self.strictness))

    def by_words(self, chances: Array) -> Array:
        """A seed or the main cluster counts, unless an excluded word is there."""
        raised = np.where(self.sorted.has_seed | self.is_main, np.maximum(chances, COUNTS), chances)
        return np.where(self.excluded, np.float32(0), raised)

    def by_user(self, chances: Array, thresholds: Array) -> Array:
        """In rising order of force: "only my words", a lock, a correction."""
        said, short = self.constraints, np.minimum(chances, 0.98 * thresholds)
        chances = np.where((self.strictness == 1) & ~self.sorted.has_seed, short, chances)
        as_before = np.where(said.locked_mentions, np.maximum(chances, COUNTS), short)
        chances = np.where(said.locked, as_before, chances)
        chances = np.where(said.corrected_out[:, None] | self._moved_out, 0, chances)
        return np.where(said.corrected_in, 1, chances).astype(np.float32)

    @property
    def _moved_out(self) -> Array:
        """A corrected document's runner-up, at no margin, is where it would otherwise be."""
        overruled = (self.sorted.basis == CORRECTED) & (self.sorted.margin == 0)
        was_in = self.sorted.runner_up[:, None] == np.arange(len(self.strictness))
        return overruled[:, None] & was_in


def at_strictness(thresholds: Array, strictness: Array, loosest: float) -> Array:
    looser = thresholds * (loosest + (1 - loosest) * 2 * strictness)
    stricter = thresholds + (COUNTS - thresholds) * (2 * strictness - 1)
    return np.minimum(np.where(strictness < 0.5, looser, stricter), COUNTS).astype(np.float32)
