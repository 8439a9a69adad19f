"""Simulate surveys with and without an effect, and count what the findings' tests conclude.

Mentions are drawn at random and taken as found, so only the statistics are on trial. A *false
alarm* is a table without any effect in which something is marked. *Power* is how often an effect
that is planted in the first cluster is found. An interval *holds* if it has the true value.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import harness
import numpy as np
import pandas as pd
from harness import Figures

from sd2c_core.assignment import Assignment, Clustering
from sd2c_core.base import SD2CError
from sd2c_core.counting import Survey, SurveyDesign, Tally
from sd2c_core.findings.changes import FELL, ROSE
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.drivers import Drivers
from sd2c_core.findings.timelines import Timeline
from sd2c_core.seeds import Seeds, parse_seeds

SHARES = np.array([0.1, 0.3, 0.2, 0.15, 0.1, 0.08, 0.05, 0.03, 0.02, 0.01])
"""The clusters' true shares. The first is doubled where an effect is planted."""
HEAVY_SHARE, HEAVY_WEIGHT = 0.15, 5
"""With related weights, this share of the people have this weight, and the others 1."""
RATINGS = np.arange(1, 6)
UNHAPPY_PROBA = np.array([0.2, 0.15, 0.15, 0.2, 0.3])
"""The ratings of those who mention the cluster with a planted effect."""


@dataclass(frozen=True)
class Design:
    """A Design says how a simulated survey's people are weighted, and how often each answers."""

    n_people: int = 1200
    weight_spread: float = 0
    """The standard deviation of the logarithm of weights that are unrelated to anything."""
    heavy_ratio: float = 0
    """If not 0, the heavily weighted people mention each cluster this many times as often."""
    n_answers: int = 1
    repeat_proba: float = 1
    """How likely a person's further answer is to mention what their first did."""

    def draw(self, rng: np.random.Generator, shares: np.ndarray) -> Tally:
        """Draw mentions whose weighted shares are expected to be `shares`, as (rows, clusters)."""
        person = np.arange(self.n_people).repeat(self.n_answers)
        weights = rng.lognormal(0, self.weight_spread, self.n_people)
        if self.heavy_ratio:
            is_heavy = rng.random(self.n_people) < HEAVY_SHARE
            weights *= np.where(is_heavy, HEAVY_WEIGHT, 1)
            heavy_part = HEAVY_SHARE * HEAVY_WEIGHT / (1 + HEAVY_SHARE * (HEAVY_WEIGHT - 1))
            mean_ratio = 1 + heavy_part * (self.heavy_ratio - 1)
            shares = shares * np.where(is_heavy, self.heavy_ratio, 1)[person, None] / mean_ratio
        draws = rng.random(shares.shape)
        repeats = rng.random(len(person)) < self.repeat_proba
        draws[repeats] = draws[person[repeats] * self.n_answers]
        design = SurveyDesign(
            survey=Survey(weight="weight", respondent="person"),
            weights=weights[person],
            people=person if self.n_answers > 1 else None,
        )
        return replace(make_tally(draws < shares), design=design)

    def plant(self, factor_of_row: np.ndarray) -> np.ndarray:
        """Return the (rows, clusters) shares, with the first cluster's times each row's factor."""
        shares = np.tile(SHARES, (self.n_people * self.n_answers, 1))
        shares[:, 0] *= factor_of_row
        return shares


@dataclass(frozen=True)
class Outcome:
    """An Outcome holds what was concluded from one simulated table."""

    has_mark: bool
    found_effect: bool
    """Whether the first cluster is marked where, and in the direction that, an effect would be."""
    holds: np.ndarray
    """Whether each interval that would be shown has the true value."""


Case = Callable[[np.random.Generator, bool], Outcome]
"""A case simulates one table, with a planted effect if its second argument is true."""


@cache
def make_seeds(n_clusters: int) -> Seeds:
    """Return that many clusters with placeholder seeds."""
    return parse_seeds("\n".join(f"Theme {index}: word{index}" for index in range(n_clusters)))


def make_tally(mentions: np.ndarray) -> Tally:
    """Return a tally in which each row is a document of its own, with these mentions."""
    n_rows, n_clusters = mentions.shape
    zeros, seeds = np.zeros(n_rows, int), make_seeds(n_clusters)
    assignment = Assignment(
        cluster=zeros,
        runner_up=zeros,
        margin=zeros,
        basis=zeros,
        mentions=mentions,
        has_seed=mentions,
    )
    rows = np.arange(n_rows)
    clustering = Clustering(seeds, [*seeds.names, "Other"], assignment, rows, rows)
    return Tally.from_clustering(clustering, by_mentions=True)


def simulate_groups(
    rng: np.random.Generator,
    has_effect: bool,
    design: Design,
    sizes: tuple[float, ...] = (0.3, 0.25, 0.2, 0.12, 0.08, 0.05),
    are_questions: bool = False,
) -> Outcome:
    """Compare groups of people or, with `are_questions`, the answers that each of them gave."""
    if are_questions:
        group = np.tile(np.arange(design.n_answers), design.n_people)
    else:
        group = rng.choice(len(sizes), design.n_people, p=sizes).repeat(design.n_answers)
    shares = design.plant(1 + has_effect * (group == 0))
    crosstab = Crosstab.from_tally(design.draw(rng, shares), "", pd.Series(group, dtype="category"))
    true_shares = pd.DataFrame(shares).groupby(group).mean().to_numpy()
    low, high = (ends[:, : len(SHARES)] for ends in crosstab.cells.intervals)
    holds = ((low <= true_shares) & (true_shares <= high))[~crosstab.cells.is_small]
    return Outcome(crosstab.marks.any(), crosstab.marks[0, 0] > 0, holds.ravel())


def simulate_trend(
    rng: np.random.Generator,
    has_effect: bool,
    design: Design,
    n_steps: int,
    holds_mix: bool = False,
) -> Outcome:
    """Follow people who each answer in consecutive periods.

    With `holds_mix`, a group that mentions everything more grows, and its share is held constant.
    """
    first_step = rng.integers(n_steps - design.n_answers + 1, size=design.n_people)
    step = (first_step[:, None] + np.arange(design.n_answers)).ravel()
    is_later = 2 * step >= n_steps
    shares = design.plant(1 + has_effect * is_later)
    is_talkative = holds_mix & (rng.random(len(step)) < np.where(is_later, 0.6, 0.25))
    factor_of_row = np.where(is_talkative, 2, 1) / (1.25 if holds_mix else 1)
    tally = design.draw(rng, shares * factor_of_row[:, None])
    timeline = Timeline.from_tally(tally, "", pd.Series(step, dtype="category"), are_waves=False)
    if holds_mix:
        mix = timeline.measure_mix("", pd.Series(is_talkative, dtype="category"))
        timeline = replace(timeline, mix=mix)
    true_shares = pd.DataFrame(shares * factor_of_row[:, None]).groupby(step).mean().to_numpy()
    low, high = (ends[:, : len(SHARES)] for ends in timeline.step_cells.intervals)
    holds = ((low <= true_shares) & (true_shares <= high))[~timeline.step_cells.is_small]
    verdicts = timeline.verdicts
    return Outcome(np.isin(verdicts, [ROSE, FELL]).any(), verdicts[0] == ROSE, holds.ravel())


def simulate_rating(
    rng: np.random.Generator, has_effect: bool, design: Design, n_mentions: int, top_share: float
) -> Outcome:
    """Regress a rating, of which `top_share` are top marks, on clusters of about equal size."""
    n_rows = design.n_people * design.n_answers
    tally = design.draw(rng, np.full((n_rows, len(SHARES)), n_mentions / design.n_people))
    usual_proba = np.r_[(1 - top_share) * np.array([0.15, 0.1, 0.25, 0.5]), top_share]
    ratings = rng.choice(RATINGS, design.n_people, p=usual_proba).repeat(design.n_answers)
    true_effects = np.zeros(len(SHARES))
    if has_effect:
        unhappy = rng.choice(RATINGS, design.n_people, p=UNHAPPY_PROBA).repeat(design.n_answers)
        ratings = np.where(tally.members[:, 0], unhappy, ratings)
        true_effects[0] = (UNHAPPY_PROBA - usual_proba) @ RATINGS
    try:
        effects = Drivers.from_points(tally, ratings.astype(float), scale="").table
    except SD2CError:
        # By chance no cluster had enough mentions, so nothing is claimed.
        return Outcome(has_mark=False, found_effect=False, holds=np.zeros(0, bool))
    truth = true_effects[effects.index]
    holds = (effects["low"] <= truth) & (truth <= effects["high"])
    is_clearly_worse = effects["clear"] & (effects["effect"] < 0)
    return Outcome(effects["clear"].any(), bool(is_clearly_worse.get(0)), holds.to_numpy())


def list_cases() -> dict[str, Case]:
    """Return every case by its name in the table."""
    designs = {
        "unweighted": Design(),
        "unrelated weights": Design(weight_spread=0.8),
        "heavy rows mention 4 times as often": Design(heavy_ratio=4),
        "heavy rows mention 10 times as often": Design(heavy_ratio=10),
    }
    repeaters = Design(n_people=400, n_answers=3)
    weighted_repeaters = replace(repeaters, heavy_ratio=4, repeat_proba=0.5)
    cases: dict[str, Case] = {}
    for name, design in designs.items():
        cases[f"Groups: {name}"] = partial(simulate_groups, design=design)
    cases |= {
        "Groups: two, of 4% and 96%": partial(simulate_groups, design=Design(), sizes=(0.04, 0.96)),
        "Groups: 400 people repeat their topics": partial(simulate_groups, design=repeaters),
        "Groups: 400 weighted people answer three questions": partial(
            simulate_groups, design=weighted_repeaters, are_questions=True
        ),
    }
    for name, design in designs.items():
        cases[f"Trend: {name}"] = partial(simulate_trend, design=design, n_steps=6)
    cases |= {
        "Trend: 400 people repeat their topics over three months of 12": partial(
            simulate_trend, design=repeaters, n_steps=12
        ),
        "Trend: a weighted panel of 400 over three months": partial(
            simulate_trend, design=weighted_repeaters, n_steps=3
        ),
        "Trend: weighted, at a constant mix that shifted": partial(
            simulate_trend, design=Design(weight_spread=0.5), n_steps=6, holds_mix=True
        ),
    }
    raters = Design(n_people=600)
    for n_mentions in (10, 15, 30, 60):
        cases[f"Rating: {n_mentions} mentions, 70% top marks"] = partial(
            simulate_rating, design=raters, n_mentions=n_mentions, top_share=0.7
        )
    for name, design, n_mentions in (
        ("15 mentions", raters, 15),
        ("60 mentions", raters, 60),
        ("30 mentions, unrelated weights", replace(raters, weight_spread=0.8), 30),
        ("60 weighted mentions, heavy rows 10 times", replace(raters, heavy_ratio=10), 60),
        ("30 people who each answer three times", replace(raters, n_answers=3), 30),
    ):
        cases[f"Rating: {name}, 85% top marks"] = partial(
            simulate_rating, design=design, n_mentions=n_mentions, top_share=0.85
        )
    return cases


def measure_case(case: Case, n_tables: int, seed: int = 0) -> Figures:
    """Simulate `n_tables` tables without an effect and as many with one; return percentages."""
    rng = np.random.default_rng(seed)
    without = [case(rng, False) for _ in range(n_tables)]
    planted = [case(rng, True) for _ in range(n_tables)]
    holds = np.concatenate([outcome.holds for outcome in without + planted])
    return {
        "False alarms": 100 * float(np.mean([outcome.has_mark for outcome in without])),
        "Intervals that hold": 100 * float(holds.mean()),
        "Power": 100 * float(np.mean([outcome.found_effect for outcome in planted])),
    }


def main() -> None:
    """Print one table, with a row for each case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000, help="tables of each kind in a case")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the start of the cases' names, such as Trend")
    arguments = parser.parse_args()
    rows = {}
    for name, case in list_cases().items():
        if name.startswith(arguments.only):
            rows[name] = measure_case(case, arguments.tables, arguments.seed)
            print(name, rows[name], file=sys.stderr, flush=True)
    harness.print_table("Simulated surveys, %", pd.DataFrame(rows).T)


if __name__ == "__main__":
    main()
