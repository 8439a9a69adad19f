"""The check's sample of a result's rows, and what it says about each cluster."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.analysis.checked import FEWEST_ROWS, MORE_ROWS, Checked, estimate
from sd2c_core.analysis.questions import chances_of
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.arrays import Array, any_of, scrambled
from sd2c_core.seeds.check import Check
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.sorting.families import in_main_cluster
from sd2c_core.sorting.labelling import NO, UNANSWERED, YES, Labelling, find_ids


@dataclass(frozen=True)
class Sample:
    result: Labelling
    check: Check

    @cached_property
    def copies(self) -> Array:
        rows = self.result.of_row
        return np.bincount(rows[rows >= 0], minlength=len(self.result.document_ids))

    @cached_property
    def order(self) -> tuple[Array, Array]:
        """The rows in a random order: each one's document, and which of its copies it is.

        A row's place depends on its text alone, so the sample outlasts a change of chosen rows.
        """
        document = np.repeat(np.arange(len(self.copies)), self.copies)
        copy = np.arange(len(document)) - (np.cumsum(self.copies) - self.copies)[document]
        salt = scrambled(copy.astype(np.uint64) + np.uint64(1 + (self.check.draw << 32)))
        shuffled = np.argsort(scrambled(self.result.document_ids[document] ^ salt))
        return document[shuffled], copy[shuffled]

    def rows_for(self, at: int) -> tuple[Array, Array]:
        """The sampled rows' documents, and their ticks. A cluster never asked about has none."""
        coded, ticks = self._coded_rows(at)
        own, said = self._uncoded(at), self._said[at]
        done = own[: np.r_[said[own] == UNANSWERED, True].argmax()]
        return np.r_[coded, done], np.r_[ticks, said[done] == YES]

    def to_ask(self, most: int) -> Array:
        """Different documents, in order. One that is done but for a new cluster comes again."""
        documents = pd.unique(self.order[0])
        return documents[any_of(self._open, 0)[documents]][:most]

    def unasked(self, document: int) -> list[Cluster]:
        seeds = self.result.seeds
        return [seeds.clusters[at] for at in seeds.asked if self._open[at, document]]

    def checked(self, fewest: int = FEWEST_ROWS) -> dict[int, Checked]:
        """By position, for the clusters that enough rows speak for."""
        assignment, found, total = self.result.assignment, {}, int(self.copies.sum())
        in_main = in_main_cluster(assignment, self.result.seeds, len(self.result.seeds))
        for at in range(len(self.result.seeds)):
            rows, ticks = self.rows_for(at)
            if len(rows) < min(fewest, total):
                continue
            ours, keywords = (
                estimate(marks[:, at], chances_of(self.result)[:, at], self.copies, rows, ticks)
                for marks in (assignment.mentions, assignment.has_seed)
            )
            is_main = in_main[rows, at]
            main = int(ticks[is_main].sum()), int(is_main.sum())
            found[at] = Checked(ours, keywords, main, len(rows), len(np.unique(rows)), total)
        return found

    @cached_property
    def _said(self) -> Array:
        """(clusters, documents) The ticks on the rows that SD2C drew."""
        said = np.full((len(self.result.seeds), len(self.copies)), UNANSWERED, np.int8)
        for own, cluster in zip(said, self.result.seeds.clusters, strict=True):
            ticks = self.check.ticks.about(cluster, strictly=True)
            found, at = find_ids(np.fromiter(ticks, np.uint64), self.result.document_ids)
            own[at[found]] = np.fromiter(ticks.values(), bool)[found]
        for parent, children in self.result.seeds.children.items():
            if parent in self.result.seeds.headings:
                said[parent] = np.where((said[children] == UNANSWERED).any(axis=0), UNANSWERED, NO)
            said[parent, (said[children] == YES).any(axis=0) & (said[parent] == NO)] = YES
        return said

    @cached_property
    def _open(self) -> Array:
        """(clusters, documents) True where a row is neither ticked nor coded."""
        uncoded = [self._coded_copies(at) < self.copies for at in range(len(self._said))]
        return (self._said == UNANSWERED) & np.array(uncoded)

    def _uncoded(self, at: int) -> Array:
        document, copy = self.order
        return document[copy >= self._coded_copies(at)[document]]

    def _coded_copies(self, at: int) -> Array:
        return np.bincount(self._coded_rows(at)[0], minlength=len(self.copies))

    def _coded_rows(self, at: int) -> tuple[Array, Array]:
        seeds = self.result.seeds
        family = [
            self.check.coded.about(seeds.clusters[one]) for one in (at, *seeds.children.get(at, ()))
        ]
        asked, ticked = family[0][0], np.any([ticks for _, ticks in family], axis=0)
        if at in seeds.headings:
            asked = asked | np.all([of_child for of_child, _ in family[1:]], axis=0)
        held, documents = self._coded
        return documents[asked & held], ticked[asked & held]

    @cached_property
    def _coded(self) -> tuple[Array, Array]:
        """Whether this result holds each coded row, and its document."""
        ids = np.array(self.check.coded.ids, np.uint64)
        held, documents = find_ids(ids, self.result.document_ids)
        copy = pd.Series(ids).groupby(ids).cumcount().to_numpy()
        return held & (copy < self.copies[documents]), documents


def checked_table(tally: Tally) -> pd.DataFrame:
    """For people to read."""
    found, lines = replace(tally, mentions=True).sizes, []
    for at, name in enumerate(tally.result.seeds.names):
        line = {"cluster": name, "mentions found": int(found[at]), "checked count": "unchecked"}
        if one := tally.checked.get(at):
            line |= {
                "checked count": one.count.as_count(),
                "our count": one.verdict,
                **dict(zip(("right", "missed"), one.ours.as_shares(), strict=True)),
                "keywords found": f"{one.keywords.found:,}",
                "keywords: right": one.keywords.as_shares()[0],
                "keywords: missed": one.keywords.as_shares()[1],
                "ticked where it is the main cluster": "{} of {}".format(*one.main),
                "sample": f"{one.rows:,} rows, {one.texts:,} texts",
                f"with {MORE_ROWS} more rows": f"±{one.half_interval:,.0f} "
                f"would be about ±{one.with_more_rows:,.0f}",
            }
        lines.append(line)
    return pd.DataFrame(lines).fillna("")


def in_words(checked: Checked) -> str:
    count, found = checked.count, checked.ours.found
    if count.low == count.high:
        return f"{found:,} found, where the check gives {count.middle:,.0f}."
    verdict = {
        "runs high": "That count runs high",
        "runs low": "That count runs low",
    }.get(checked.verdict, "The sample does not show that count to run high or low")
    return (
        f"{found:,} found. {verdict}: the checked count is {count.middle:,.0f}, "
        f"and very likely from {count.low:,.0f} to {count.high:,.0f}."
    )
