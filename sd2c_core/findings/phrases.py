"""Hold what the findings' sentences have in common: how many are offered, and how names are set."""

from sd2c_core.counting import SMALL_BASE, Tally

N_OFFERED = 10
"""The most findings of one kind that the user is offered."""
N_CHOSEN_BY_DEFAULT = 3
"""How many of those are included unless the user says otherwise."""
MAX_BARS = 12
"""The most clusters that one chart shows."""
MARKS_LEGEND = (
    "▲ and ▼ mark a difference from the rest that chance is unlikely to explain. "
    f"Groups of under {SMALL_BASE} are not compared."
)
_MAX_NAME_WORDS = 16
_MAX_NAMED = 3


def shorten_name(name: str) -> str:
    """Put a name on one line for a sentence, without the middle words of a very long one.

    Names often differ only at their end. Words stay whole, so that masking still finds a person's.
    """
    words, half = name.split(), _MAX_NAME_WORDS // 2
    return " ".join(
        words if len(words) <= _MAX_NAME_WORDS else [*words[:half], "…", *words[-half:]]
    )


def format_percent(share: float) -> str:
    """Write a share from 0 to 1 as a percentage with one decimal."""
    return f"{share:.1%}"


def quote_cluster_name(tally: Tally, position: int) -> str:
    """Return the name of the cluster at this position, shortened and in quotation marks."""
    return f"“{shorten_name(tally.clustering.names[position])}”"


def join_phrases(phrases: list[str], conjunction: str = "and") -> str:
    """Join phrases as a sentence would: "A", "A and B", or "A, B and C"."""
    parts = [", ".join(phrases[:-1]), *phrases[-1:]]
    return f" {conjunction} ".join(part for part in parts if part)


def join_first_phrases(phrases: list[str]) -> str:
    """Join as many phrases as a title has room for, and count the rest: "A, B, C and 2 more"."""
    rest = phrases[_MAX_NAMED:]
    return join_phrases([*phrases[:_MAX_NAMED], *([f"{len(rest)} more"] if rest[1:] else rest)])
