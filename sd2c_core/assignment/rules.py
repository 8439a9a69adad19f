"""Hold the thresholds of the rejection gate, which keeps unrelated documents out of a cluster.

A *seed* is one of the user's keywords for a cluster. Each model stores its own copy, so the fields'
names are stored keys and cannot change.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Rules:
    """Rules say how much evidence the gate requires, and how the user's strictness scales that."""

    name: Literal["chance", "support"] = "chance"
    """The procedure that reads these numbers; a changed procedure takes a new name. Models of
    format 1 have "support", and all later ones "chance"."""
    very_short_text: int = 10
    """In a text of up to this many words per seed, a seed keeps the document out of Other."""
    demand_power: float = 2
    """Each threshold is multiplied by the *demand*: the odds of the strictness, to this power."""
    least_related: float = 0.06
    """The summed weight of related words that admits a document; only older models have any."""
    least_related_demand: float = 0.2
    """However loose a cluster is, this share of `least_related` is required."""
    least_meaning: float = 0.3
    """The product with a cluster's prototype at which a pretrained encoder admits a document."""
    meaning_power: float = 0.25
    """For that threshold, this root of the demand keeps it within the range of cosines."""
    least_unhidden: float = 0.01
    """The least squared tf-idf norm that a document keeps when its seeds are masked."""
    short_text: int = 0
    loose_text: int = 0
    """Only format 1 limits lengths by these two; see `format_1_mentions.py`."""
