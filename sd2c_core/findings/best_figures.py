"""Choose the figure by which a briefing gives each cluster's size, and say which ranks it supports.

A count is *found* by SD2C, and *checked* if an audit (a random sample, labelled blind) estimates
the true one. The checked count is the better, so it leads wherever there is one. An audit counts
rows, without weights or respondents. Where those are set, a briefing with checked counts therefore
gives counts in place of shares. *Tone* is the sentiment with which a document speaks of a cluster.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sd2c_core.base.arrays import Array, to_row_shares
from sd2c_core.counting import ClusterCount, Tally
from sd2c_core.findings.tone import NEGATIVE, NO_TONE, OPPOSITE_TONE, POSITIVE, UNCLEAR

_MAX_UNREAD_SHARE = 0.02
"""With more of the mentions unread, tone is still being read. A few can fail, or be new."""
_TONE_ERROR_RATE = 0.17
"""The tone model takes up to this share of complaints for praise, or the reverse, on a set that it
has not seen (docs/evidence.md, "Tone")."""


@dataclass(frozen=True)
class Size:
    """A Size is the best figure for one cluster, with the ends of its 95% interval."""

    count: ClusterCount
    value: float
    low: float
    high: float
    """An unchecked size has the interval of sampling alone, which serves only for ranking."""
    is_share: bool
    """Whether those three are shares of the base, or else numbers of rows."""
    n_rows: float
    """The checked number of rows, or else the found one."""
    is_checked: bool

    @property
    def is_estimated(self) -> bool:
        """Return whether it rests on a sample, and not on a check of every row or on none."""
        return self.is_checked and self.low < self.high

    def format_value(self) -> str:
        """Write it as in "about 50%" or "24%"."""
        return f"{'about ' if self.is_estimated else ''}{self._format(self.value)}"

    def format_interval(self) -> str:
        """Write the interval as in "39 to 59%", or return "" if it is not an estimate."""
        if not self.is_estimated:
            return ""
        return f"{self._format(self.low).removesuffix('%')} to {self._format(self.high)}"

    def format(self, unit: str = "") -> str:
        """Write it as in "about 50% of comments (39 to 59%)", where `unit` is "comments"."""
        interval = self.format_interval()
        parts = [self.format_value(), self.describe_unit(unit), interval and f"({interval})"]
        return " ".join(filter(None, parts))

    def describe_unit(self, unit: str) -> str:
        """Return the words that follow the value: "of comments" for a share, else "comments"."""
        return f"of {unit}" if unit and self.is_share else unit

    def to_rows(self) -> "Size":
        """Return the size as a number of rows. Only a checked one keeps an interval."""
        low = high = self.n_rows
        if estimate := self.count.estimate:
            low, high = estimate.count.low, estimate.count.high
        return replace(self, value=self.n_rows, low=low, high=high, is_share=False)

    def _format(self, value: float) -> str:
        if self.is_share:
            return format_whole_percent(value)
        return f"{_round_estimate(value) if self.is_estimated else round(value):,}"


@dataclass(frozen=True)
class BestFigures:
    """BestFigures hold the size of every seeded cluster, and the tones of its documents."""

    tally: Tally
    tones: Array | None
    """(documents, seeded clusters) The tone code of each mention; None if tone was not read."""

    @cached_property
    def sizes(self) -> list[Size]:
        """Return the seeded clusters' sizes, by position."""
        counts = [count for count in self.tally.counts if count.is_seeded]
        is_share = not (self.tally.design.survey.columns and any(c.estimate for c in counts))
        n_base_rows = max(int(self.tally.base_rows.sum()), 1)
        sampling_low, sampling_high = self.tally.overall_totals.intervals
        sizes = []
        for count in counts:
            if count.estimate:
                interval = count.estimate.count
                n_rows = interval.middle
                figures = np.array([n_rows, interval.low, interval.high])
                figures = figures / (n_base_rows if is_share else 1)
            else:
                n_rows, position = count.n_rows, count.position
                figures = np.array(
                    [count.share, sampling_low[0, position], sampling_high[0, position]]
                )
                if not is_share:
                    figures *= n_rows / (count.share or 1)
            value, low, high = figures.tolist()
            sizes.append(Size(count, value, low, high, is_share, n_rows, bool(count.estimate)))
        return sizes

    @property
    def has_shares(self) -> bool:
        """Return whether the sizes are shares, or else plain numbers of rows."""
        return all(size.is_share for size in self.sizes)

    @cached_property
    def ranked_sizes(self) -> list[Size]:
        """Return the sizes of the top level, largest first, or of a sole parent's children."""
        seeds = self.tally.clustering.seeds
        positions = [size.count.position for size in self.sizes if not size.count.parent]
        while len(positions) == 1 and len(seeds.children.get(positions[0], ())) > 1:
            positions = list(seeds.children[positions[0]])
        return sorted((self.sizes[position] for position in positions), key=lambda s: -s.value)

    @property
    def leaders(self) -> list[Size]:
        """Return the ranked sizes that could be the largest, given their intervals."""
        sizes = [size for size in self.ranked_sizes if size.n_rows]
        return [size for size in sizes if size.high >= sizes[0].low]

    @cached_property
    def n_unread(self) -> int:
        """Return the number of mentions, in rows, that have no tone."""
        return int(self.count_tone(NO_TONE).sum())

    @property
    def has_tone(self) -> bool:
        """Return whether tone has been read to the end, so that a headline may use it."""
        n_mentions = sum(size.count.n_rows for size in self.sizes)
        return self.tones is not None and self.n_unread < _MAX_UNREAD_SHARE * n_mentions

    def measure_tone(self, position: int, tone: int) -> Size:
        """Return the number of a cluster's rows that have a tone, POSITIVE or NEGATIVE.

        A checked size is scaled by the tone's share of the rows that were found. Those stand in for
        the true ones, so the interval adds the error of that share to the check's, in quadrature.
        """
        from statsmodels.stats.proportion import proportion_confint

        size = self.sizes[position].to_rows()
        n_with_tone, n_found = self._rows_by_tone[tone][position], size.count.n_rows
        share = float(n_with_tone / (n_found or 1))
        value = low = high = share * size.value
        if size.is_checked and n_found:
            least, most = proportion_confint(n_with_tone, n_found, method="wilson")
            low -= math.hypot(share * (size.value - size.low), size.value * (share - least))
            high += math.hypot(share * (size.high - size.value), size.value * (most - share))
        return replace(size, value=value, low=max(low, 0), high=min(high, size.high), n_rows=value)

    @cached_property
    def tone_mix(self) -> dict[int, Array]:
        """Return, by tone, its share of each cluster's mentions that have one, as slides state it.

        The shares are weighted where the sizes are, so that the two can be read together.
        """
        measure = self.tally.compute_shares if self.has_shares else self.tally.count_rows
        tones = (POSITIVE, NEGATIVE, UNCLEAR)
        amounts = np.column_stack([measure(self._mark_tone(tone)) for tone in tones])
        return dict(zip(tones, to_row_shares(amounts.astype(float)).T, strict=True))

    def rank_by_tone(self, tone: int) -> list[Size]:
        """Return the top level's numbers of rows with a tone, largest first, if they are clear."""
        sizes = [size for size in self._measure_top_level(tone) if self._is_clear(size, tone)]
        return sorted(sizes, key=lambda size: -size.value)

    def list_doubtful(self, tone: int) -> list[Size]:
        """Return the top level's numbers of rows with a tone that mistakes could explain."""
        return [size for size in self._measure_top_level(tone) if not self._is_clear(size, tone)]

    def _measure_top_level(self, tone: int) -> list[Size]:
        sizes = (self.measure_tone(size.count.position, tone) for size in self.ranked_sizes)
        return [size for size in sizes if size.value]

    def _is_clear(self, size: Size, tone: int) -> bool:
        """Return whether a cluster has more of a tone than misreading its opposite would give."""
        from statsmodels.stats.proportion import proportion_confint

        n_with_tone, n_opposite = (
            self._rows_by_tone[code][size.count.position] for code in (tone, OPPOSITE_TONE[tone])
        )
        least, _ = proportion_confint(n_with_tone, n_with_tone + n_opposite, method="wilson")
        return bool(least > _TONE_ERROR_RATE)

    @cached_property
    def _rows_by_tone(self) -> dict[int, Array]:
        return {tone: self.count_tone(tone) for tone in (POSITIVE, NEGATIVE)}

    def count_tone(self, tone: int) -> Array:
        """Count each cluster's rows, as found, that have a tone."""
        return self.tally.count_rows(self._mark_tone(tone))

    def _mark_tone(self, tone: int) -> Array:
        members = self.tally.members[:, : len(self.sizes)]
        tones = np.full(members.shape, NO_TONE) if self.tones is None else self.tones
        return members & (tones == tone)


def format_whole_percent(share: float) -> str:
    """Write a share as "24%", with a decimal only where it would round to none or all."""
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.995 <= share < 1 else f"{share:.0%}"


def _round_estimate(n_rows: float) -> int:
    """Round to two significant digits, since a sample supports no more."""
    return round(float(f"{n_rows:.2g}"))
