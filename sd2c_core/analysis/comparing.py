"""What differs between two results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import counted, quoted
from sd2c_core.base.settings import Settings
from sd2c_core.models.run import Labelling
from sd2c_core.seeds.clusters import Seeds


@dataclass(frozen=True)
class Movement:
    """Over the documents that both results have."""

    documents: Array
    """As numbered in the later result."""
    before: Array
    after: Array
    copies: Array
    moved: Array
    """A renamed cluster is the same cluster, and the unseeded clusters count as one."""

    @property
    def rows_moved(self) -> int:
        return int(self.copies[self.moved].sum())

    def flows(self) -> pd.DataFrame:
        table = pd.DataFrame(
            {name: getattr(self, name) for name in ("before", "after", "moved", "copies")}
        )
        return table.groupby(["before", "after", "moved"], as_index=False).agg(
            documents=("copies", "sum")
        )


def movement(earlier: Labelling, later: Labelling) -> Movement:
    at = earlier.positions_of(later.document_ids)
    documents = np.flatnonzero(at >= 0)
    before, after = earlier.assignment.cluster[at[documents]], later.assignment.cluster[documents]

    def keys(result: Labelling) -> Array:
        return np.array(
            [c.key for c in result.seeds.clusters] + [-1] * (len(result.names) - len(result.seeds))
        )

    return Movement(
        documents,
        before,
        after,
        later.copies[documents],
        keys(earlier)[before] != keys(later)[after],
    )


def seed_changes(earlier: Seeds, later: Seeds) -> list[str]:
    old, changes = {cluster.key: cluster for cluster in earlier.clusters}, []
    for new in later.clusters:
        if (was := old.pop(new.key, None)) is None:
            changes.append(f'New cluster "{new.name}": {", ".join(new.words) or "no seed words"}')
            continue
        added, removed = (
            [w for w in a.words if w not in b.words] for a, b in ((new, was), (was, new))
        )
        edits = [f'renamed from "{was.name}"'] * (was.name != new.name)
        edits += [f"added {quoted(added)}"] * bool(added) + [f"removed {quoted(removed)}"] * bool(
            removed
        )
        edits += ["strictness changed"] * (was.strictness != new.strictness)
        edits += ["note changed"] * (was.note != new.note)
        edits += ["locked" if new.locked else "unlocked"] * (was.locked != new.locked)
        changes += [f'"{new.name}": {"; ".join(edits)}'] * bool(edits)
    changes += [f'Removed "{cluster.name}"' for cluster in old.values()]

    def corrections(seeds: Seeds) -> set[tuple[int, int]]:
        return {(id_, seeds[to].key if to else -1) for id_, to in seeds.corrections.items()}

    corrected = len({id_ for id_, _ in corrections(earlier) ^ corrections(later)})
    return changes + [f"{counted(corrected, 'correction')} changed"] * bool(corrected)


def setting_changes(earlier: Settings, later: Settings) -> list[str]:
    old = earlier.flat()
    return [
        f"Setting {name}: {old[name]} → {new}"
        for name, new in later.flat().items()
        if old[name] != new
    ]


def cross_table(first: Labelling, second: Labelling) -> pd.DataFrame:
    """Rows counted by their clusters in two results on one collection."""

    def named(result: Labelling) -> pd.Categorical:
        seeded = len(result.seeds)
        codes = result.by_row(np.minimum(result.assignment.cluster, seeded), -1)
        return pd.Categorical.from_codes(codes, pd.Index([*result.seeds.names, result.names[-1]]))

    table = pd.crosstab(named(first), named(second))
    return pd.DataFrame(table.to_numpy(), list(table.index), list(table.columns))


def shares_side_by_side(earlier: Labelling, later: Labelling) -> pd.DataFrame:
    """For one model on two collections; the last row is what fits no cluster."""
    seeded = len(earlier.seeds)
    table = pd.DataFrame({"cluster": [*earlier.seeds.names, "Fits no cluster"]})
    for title, result in (("before", earlier), ("now", later)):
        sizes = np.r_[result.sizes[:seeded], result.sizes[seeded:].sum()]
        table[f"documents {title}"], table[f"share {title}"] = sizes, sizes / max(sizes.sum(), 1)
    return table.assign(change=table["share now"] - table["share before"])
