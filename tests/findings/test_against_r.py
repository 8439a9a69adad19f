"""Compare weighted shares, intervals and tests with R's survey package, version 4.1.1.

survey_reference.R builds the same tables, and printed the expected values. Where the classical
variance is the larger, SD2C uses that, so its p-values and intervals are a little more cautious.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from false_alarms import make_tally
from pytest import approx

from sd2c_core.counting import Survey, SurveyDesign, compare_shares
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.drivers import Drivers
from sd2c_core.findings.timelines import Timeline

ROW = np.arange(180)


def make_weighted_tally(*mentions, weights, people=None):
    design = SurveyDesign(Survey(weight="weight"), weights, people)
    return replace(make_tally(np.column_stack(mentions)), design=design)


def test_groups_with_weights_that_go_with_the_topic():
    ward, is_heavy = ROW % 3, ROW % 5 == 0
    mentions = 2 + 3 * (ward == 0) + 4 * is_heavy > ROW * 7 % 11
    tally = make_weighted_tally(mentions, weights=1 + ROW % 4 / 2 + 3 * is_heavy)
    crosstab = Crosstab.from_tally(tally, "ward", pd.Series(ward, dtype="category"))

    assert crosstab.cells.shares[:, 0] == approx([0.5886525, 0.3475177, 0.3617021])
    low, high = crosstab.cells.intervals
    assert low[:, 0] == approx([0.4379877, 0.2030758, 0.2171483], abs=0.005)
    assert high[:, 0] == approx([0.7280629, 0.5158821, 0.5272222], abs=0.005)
    errors = [
        compare_shares(tally.build_units((ward != name) * 1), np.array([1, -1])).linearised_errors[
            0
        ]
        for name in range(3)
    ]
    assert errors == approx([0.08868796, 0.09257336, 0.09218778])
    p_values, expected = crosstab.p_values[:, 0] / 3, np.array([0.009053979, 0.169622, 0.2500549])
    assert p_values == approx(expected, abs=0.002) and (p_values > expected - 1e-6).all()


def test_a_trend_among_people_who_answer_three_times():
    person = ROW // 3
    month = person % 4 + ROW % 3
    tally = make_weighted_tally(
        person * 5 % 13 < 2 + month, weights=1 + person % 3 / 2, people=person
    )
    steps = pd.Series(month, dtype="category")
    changes = Timeline.from_tally(tally, "month", steps, are_waves=False).raw_changes

    difference, trend = changes.differences, changes.trends
    assert [*difference.values, *difference.errors, *difference.p_values] == approx(
        [0.17407407, 0.09104909, 0.06083688]
    )
    assert [*trend.values, *trend.linearised_errors] == approx([0.07198068, 0.03466495])
    assert trend.p_values == approx([0.0422916], abs=0.0005)


def test_a_weighted_regression_of_a_rating():
    first, second = ROW % 4 == 0, ROW % 7 < 2
    score = 5.0 - (ROW % 11 == 0) - first * (ROW % 3) - second * 2 * (ROW % 13 < 3)
    tally = make_weighted_tally(first, second, weights=1 + ROW % 5 / 2)
    effects = Drivers.from_points(tally, score, scale="").table

    expected = [[-1.002891, -1.342932, -0.66285], [-0.4959242, -0.7970074, -0.1948409]]
    assert effects[["effect", "low", "high"]].to_numpy() == approx(np.array(expected), abs=1e-6)
    assert effects["clear"].all()
