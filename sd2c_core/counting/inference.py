"""Estimate differences, trends and regression effects, allowing for weights and respondents.

Each of them is a weighted sum of the units' outcomes, and a unit's *influence* is its factor in
that sum. So one method gives every standard error: Taylor linearisation, with each respondent as a
sampling unit, as in R's `survey` package. That variance comes only from the few residuals that
matter to an estimate, so it collapses when a small cluster's ratings are all alike, or a small
group has no mention. The classical variance, which pools all residuals, is therefore its floor.
Two groups of a simple sample, without weights or repeated people, have an exact test instead.

Fitting a regression in statsmodels for each cell of a table gives the same linearised variance,
but is too slow for a page, and has no such floor.
"""

from dataclasses import dataclass

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.counting.survey import CountingUnits

_NEGLIGIBLE = 1e-9
"""An estimate or a spread below this is rounding error."""


@dataclass(frozen=True)
class Estimates:
    """Estimates hold several values with their standard errors, all from the same units."""

    values: Array
    linearised_errors: Array
    classical_errors: Array
    degrees_of_freedom: int

    @property
    def errors(self) -> Array:
        """Return the standard errors that tests and intervals use: the larger of the two."""
        return np.maximum(self.linearised_errors, self.classical_errors)

    @property
    def p_values(self) -> Array:
        """Return the two-sided p-values of t-tests that each value is 0, without a correction."""
        from scipy.special import stdtr

        scores = np.abs(self.values) / np.maximum(self.errors, _NEGLIGIBLE)
        return 2 * stdtr(self.degrees_of_freedom, -scores)

    @property
    def intervals(self) -> tuple[Array, Array]:
        """Return the lower and the upper ends of the 95% intervals."""
        from scipy.special import stdtrit

        margins = stdtrit(self.degrees_of_freedom, 0.975) * self.errors
        return self.values - margins, self.values + margins


def compare_shares(units: CountingUnits, factors: Array) -> Estimates:
    """Estimate, for each mark, the sum of the groups' shares times their (groups,) `factors`.

    With the factors 1 and -1, that is the first group's share minus the second's.
    """
    units = units.select(factors[units.group] != 0)
    influence = factors[units.group] * units.weight / _sum_within_group(units, units.weight)
    sample = _Sample(units, n_parameters=len(np.flatnonzero(factors)))
    return sample.collect(
        [
            sample.estimate(influence, outcome, residuals=_centre_within_group(units, outcome))
            for outcome in units.marks.T
        ]
    )


def compare_exactly(counts: Array, first_base: int, second_base: int) -> Array:
    """Return Fisher's two-sided p-value for each column of two groups' (2, marks) counts.

    It equals that of scipy's `fisher_exact`, which would take seconds for a table on a page.
    """
    from scipy.special import gammaln

    log_factorials = gammaln(np.arange(max(first_base, second_base) + 1) + 1)
    p_values = []
    for observed, total in zip(counts[0], counts.sum(axis=0), strict=True):
        # These are all the counts that the first group could have, given the total.
        first = np.arange(max(total - second_base, 0), min(total, first_base) + 1)
        cells = np.array([first, first_base - first, total - first, second_base - total + first])
        log_proba = -log_factorials[cells].sum(axis=0)
        proba = np.exp(log_proba - log_proba.max())
        is_as_extreme = proba <= proba[observed - first[0]] * (1 + 1e-7)
        p_values.append(proba[is_as_extreme].sum() / proba.sum())
    return np.array(p_values)


def fit_trends(units: CountingUnits, times: Array) -> Estimates:
    """Estimate each mark's change in share per unit of time, within the units' groups.

    `times` is (units,). The model is a line with one slope, and an intercept for each group.
    """
    times = _centre_within_group(units, times)
    influence = units.weight * times / max(units.weight @ times**2, _NEGLIGIBLE)
    sample = _Sample(units, n_parameters=len(np.unique(units.group)) + 1)
    results = []
    for outcome in units.marks.T:
        residuals = _centre_within_group(units, outcome) - (influence @ outcome) * times
        results.append(sample.estimate(influence, outcome, residuals))
    return sample.collect(results)


def fit_effects(units: CountingUnits, outcome: Array) -> Estimates:
    """Regress a (units,) outcome on all the marks and a constant, by weighted least squares."""
    design = np.c_[np.ones(len(outcome)), units.marks]
    weighted_design = design.T * units.weight
    influences = np.linalg.solve(weighted_design @ design, weighted_design)
    residuals = outcome - design @ (influences @ outcome)
    sample = _Sample(units, n_parameters=design.shape[1])
    return sample.collect([sample.estimate(row, outcome, residuals) for row in influences[1:]])


class _Sample:
    """A _Sample computes the variances of estimates from one model of some units."""

    def __init__(self, units: CountingUnits, n_parameters: int) -> None:
        self._weight = units.weight
        self._person = units.person if units.has_repeated_people else None
        n_units, n_people = len(units.weight), units.n_people
        self._degrees_of_freedom = max(n_people - n_parameters, 1)
        self._linearised_correction = n_people / max(n_people - 1, 1)
        self._classical_correction = n_units / max(n_units - n_parameters, 1)
        self._weight_squares, self._weight_products = self._sum_products(units.weight)

    def estimate(self, influence: Array, outcome: Array, residuals: Array) -> tuple[float, ...]:
        """Return one estimate, its linearised variance and its classical variance."""
        linearised = sum(self._sum_products(influence * residuals)) * self._linearised_correction

        # The classical model gives all residuals one variance, and one covariance within a person.
        # Both are pooled by squared weights, as heavy rows add most to an estimate's variance.
        squares, products = self._sum_products(self._weight * residuals)
        variance = squares / self._weight_squares
        covariance = products / self._weight_products if self._weight_products else 0
        influence_squares, influence_products = self._sum_products(influence)
        classical = variance * influence_squares
        classical += np.clip(covariance, 0, variance) * influence_products
        return influence @ outcome, linearised, classical * self._classical_correction

    def collect(self, results: list[tuple[float, ...]]) -> Estimates:
        """Join results of `estimate`."""
        values, *variances = np.reshape(results, (-1, 3)).T
        linearised_errors, classical_errors = np.sqrt(np.maximum(variances, 0))
        return Estimates(
            values=np.where(np.abs(values) < _NEGLIGIBLE, 0, values),
            linearised_errors=linearised_errors,
            classical_errors=classical_errors,
            degrees_of_freedom=self._degrees_of_freedom,
        )

    def _sum_products(self, values: Array) -> tuple[float, float]:
        """Return the sum of the values' squares, and that of the products within each person."""
        squares = float(values @ values)
        if self._person is None:
            return squares, 0.0
        totals = np.bincount(self._person, weights=values)
        return squares, float(totals @ totals) - squares


def _sum_within_group(units: CountingUnits, values: Array) -> Array:
    """Return, for each unit, the sum of the (units,) values over its group."""
    return np.bincount(units.group, weights=values)[units.group]


def _centre_within_group(units: CountingUnits, values: Array) -> Array:
    """Subtract from each of the (units,) values the weighted mean of its group."""
    totals = _sum_within_group(units, units.weight * values)
    return values - totals / _sum_within_group(units, units.weight)
