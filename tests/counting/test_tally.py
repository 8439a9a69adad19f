"""Every figure, wherever it is shown, equals a count of the exported rows."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from tickets import LOGIN, SEEDS, mixed_tickets, move, study_of, trained

from pages.shared.widgets import build_cluster_list
from sd2c_core.counting.comparisons import compare_counts, cross_tabulate
from sd2c_core.counting.row_filter import RowFilter
from sd2c_core.counting.survey import CountingUnits, GroupTotals
from sd2c_core.findings.deck import Deck
from sd2c_core.seeds.definition import NO_CLUSTER
from sd2c_core.workspace.views.run_view import RunView

TABLE = mixed_tickets()
N_SEEDED = len(SEEDS)


@pytest.fixture(scope="module")
def corrected_study(tmp_path_factory):
    study = study_of(tmp_path_factory.mktemp("workspace"), TABLE)
    trained(study)
    move(study, range(6), LOGIN)
    move(study, range(6, 9), NO_CLUSTER)
    trained(study)
    return study


def open_newest_run(study, *, by_mentions, row_filter=None):
    study.set_counts_mentions(by_mentions)
    return RunView.from_study(study, study.history.newest_id, row_filter)


def export_sheets(view):
    return pd.read_excel(io.BytesIO(view.export_table(".xlsx")), sheet_name=None)


def count_exported_rows(rows, by_mentions):
    """Return the count of each cluster, and the total, as an analyst would find them in Excel."""
    rows = rows[rows["status"].isin(["seeded", "other"])]
    if not by_mentions:
        return dict.fromkeys(SEEDS, 0) | rows["cluster"].value_counts().to_dict(), len(rows)
    mentions = rows[[f"mentions: {name}" for name in SEEDS]].set_axis(list(SEEDS), axis=1)
    n_other = int((mentions.sum(axis=1) == 0).sum())
    return mentions.sum().to_dict() | ({"Other": n_other} if n_other else {}), len(rows)


def parse_figures(html, card_selector, name_selector, figures_selector):
    """Return the count and the share that each cluster's card shows, by its name."""
    figures = {}
    for card in LexborHTMLParser(html).css(card_selector):
        line = card.css_first(figures_selector).text()
        count, share = re.match(r"\s*([\d,]+)\D+([\d.]+%)", line).groups()
        figures[card.css_first(name_selector).text()] = int(count.replace(",", "")), share
    return figures


def draw_subset(*values):
    return st.lists(st.sampled_from(values), min_size=1, unique=True).map(tuple)


ROW_FILTERS = st.builds(
    RowFilter,
    where=st.fixed_dictionaries(
        {},
        optional={
            "region": draw_subset("North", "south", ""),
            "ward": draw_subset("A", "B", "Tiny"),
        },
    ),
    margin=st.none() | st.tuples(st.sampled_from([0, 2.5]), st.sampled_from([4.0, 7.5, 99])),
)


@pytest.mark.slow
@settings(max_examples=15)
@given(row_filter=ROW_FILTERS, by_mentions=st.booleans())
def test_the_screen_the_summary_and_the_report_equal_the_exported_rows(
    corrected_study, row_filter, by_mentions
):
    view = open_newest_run(corrected_study, by_mentions=by_mentions, row_filter=row_filter)
    sheets = export_sheets(view)
    rows = sheets["Documents"]

    unfiltered_view = open_newest_run(corrected_study, by_mentions=by_mentions)
    expected_rows = pd.read_csv(io.BytesIO(unfiltered_view.export_table(".csv")))
    for column, values in row_filter.where.items():
        cells = expected_rows[column].fillna("").str.lower()
        expected_rows = expected_rows[cells.isin([value.lower() for value in values])]
    if row_filter.margin:
        expected_rows = expected_rows[expected_rows["margin"].between(*row_filter.margin)]
    assert rows["id"].astype(int).tolist() == expected_rows["id"].tolist()

    counts, total = count_exported_rows(rows, by_mentions)
    shares = {name: count / max(total, 1) for name, count in counts.items()}
    figures = {name: (count, f"{shares[name]:.1%}") for name, count in counts.items()}
    screen = "".join(build_cluster_list(view))
    assert parse_figures(screen, ".sd-cluster", "b", ".sd-row > span") == figures

    report = view.export_report()
    assert parse_figures(report, ".card", "h3", "p") == figures
    deck = Deck(view.evidence)
    assert deck.footer.startswith(f"{total} {deck.evidence.words.document}")

    summary = sheets["Summary"].set_index("cluster")
    assert summary["documents"].to_dict() == counts
    assert summary["share"].to_dict() == {name: round(share, 4) for name, share in shares.items()}
    by_basis = summary.loc[list(SEEDS), ["with a seed word", "inferred", "corrected"]]
    assert by_basis.sum(axis=1).tolist() == [counts[name] for name in SEEDS]

    for chart in (panel.content for panel in deck.slides[1].panels):
        assert chart.series[0].values == pytest.approx([shares[name] for name in chart.labels])
    for line in view.evidence.build_crosstab("ward").to_frame().itertuples():
        ward_counts, ward_total = count_exported_rows(rows[rows["ward"] == line.group], by_mentions)
        assert (line.documents, line.of) == (ward_counts[line.cluster], ward_total)


def test_a_filter_counts_its_own_rows_and_not_other_copies_of_their_texts(corrected_study):
    row_filter = RowFilter(where={"ward": ("Tiny",)})
    view = open_newest_run(corrected_study, by_mentions=False, row_filter=row_filter)
    is_tiny = TABLE["ward"] == "Tiny"
    tiny_texts = TABLE["text"][is_tiny]
    assert TABLE["text"].isin(tiny_texts).sum() > 30

    is_shown = view.match_documents()
    assert view.tally.copies[is_shown].sum() == view.tally.total == is_tiny.sum() == 7
    for document in np.flatnonzero(is_shown):
        assert {cells["ward"] for cells in view.get_row_details(document).values()} == {"Tiny"}
    other_texts = set(TABLE["text"]) - set(tiny_texts) - {"", "n/a"}
    report = view.export_report("all")
    assert not any(text in report for text in other_texts)


def test_comparisons_follow_the_way_of_counting(corrected_study):
    by_main = open_newest_run(corrected_study, by_mentions=False).tally
    by_mentions = open_newest_run(corrected_study, by_mentions=True).tally
    assert by_mentions.sizes[:N_SEEDED].sum() > by_main.sizes[:N_SEEDED].sum() + 20
    for tally in (by_main, by_mentions):
        seeded_sizes = list(tally.sizes[:N_SEEDED])
        assert list(np.diag(cross_tabulate(tally, tally))[:N_SEEDED]) == seeded_sizes
        counts = compare_counts(tally, tally)["documents now"].tolist()
        assert counts == [*seeded_sizes, tally.sizes[N_SEEDED:].sum()]
    assert cross_tabulate(by_mentions, by_mentions).loc["Billing", "Delivery"] > 20


def test_the_basis_columns_of_the_summary_are_those_of_the_rows(corrected_study):
    sheets = export_sheets(open_newest_run(corrected_study, by_mentions=False))
    rows = sheets["Documents"]
    login_summary = sheets["Summary"].iloc[LOGIN]
    rows_by_basis = rows["basis"][rows["cluster"] == "Login"].value_counts()
    assert login_summary[["with a seed word", "inferred", "corrected"]].tolist() == [
        rows_by_basis[basis] for basis in ("seed word", "inferred", "corrected")
    ]
    assert login_summary["counted"].startswith("Run 2: ")


def test_the_intervals_of_8_and_0_in_10_are_wilsons():
    units = CountingUnits(
        group=np.zeros(10, int),
        weight=np.ones(10),
        marks=np.arange(10)[:, None] < [8, 0],
    )
    low, high = GroupTotals.from_units(units, n_groups=1).intervals
    assert [*low[0], *high[0]] == pytest.approx([0.4902, 0, 0.9433, 0.2775], abs=1e-4)
