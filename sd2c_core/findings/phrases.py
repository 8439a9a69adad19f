"""Hold what the findings' sentences have in common: how many are offered, and how names are set."""

from sd2c_core.counting import Tally
from sd2c_core.findings.slide_charts import shorten_name

N_OFFERED = 10
"""The most findings of one kind that the user is offered."""
N_CHOSEN_BY_DEFAULT = 3
"""How many of those are included unless the user says otherwise."""


def quote_cluster_name(tally: Tally, position: int) -> str:
    """Return the name of the cluster at this position, shortened and in quotation marks."""
    return f"“{shorten_name(tally.clustering.names[position])}”"


def join_phrases(phrases: list[str], conjunction: str = "and") -> str:
    """Join phrases as a sentence would: "A", "A and B", or "A, B and C"."""
    parts = [", ".join(phrases[:-1]), *phrases[-1:]]
    return f" {conjunction} ".join(part for part in parts if part)
