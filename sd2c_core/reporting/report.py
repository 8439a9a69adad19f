"""The report: one HTML file that works offline."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from importlib import resources
from pathlib import PurePath
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from sd2c_core import __version__
from sd2c_core.analysis import groups as shares
from sd2c_core.analysis.examples import by_typicality, snippet
from sd2c_core.analysis.spot_check import readable, spot_check
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run
from sd2c_core.reading.dates import read_dates
from sd2c_core.reporting.colours import colours_of
from sd2c_core.reporting.figures import chart_config, sizes_figure
from sd2c_core.reporting.map_figure import MOST_DRAWN, map_figure
from sd2c_core.reporting.shares_figure import shares_figure
from sd2c_core.seeds.syntax import format_seeds, format_words
from sd2c_core.text.documents import NON_ANSWER, SKIPPED
from sd2c_core.text.languages import LANGUAGES

SEARCHED_CHARACTERS = 1000
_OWN_FLAGS = ("method", "encoder", "other", "language", "device", "random_state")


@dataclass(frozen=True)
class ReportOptions:
    title: str
    mentions: bool = False
    with_text: bool = True
    columns: tuple[str, ...] | None = None
    """To show shares by; None takes the first few that suit."""
    day_first: bool | None = None


def html_report(
    run: Run,
    features: Features,
    table: pd.DataFrame,
    options: ReportOptions,
    answers: Mapping[int, int] | None = None,
    stability: list[float] | None = None,
) -> str:
    texts = features.documents.texts
    counts, colours = shares.cluster_counts(run, options.mentions), colours_of(run)
    clusters = []
    for number, row in zip(counts.index, counts.to_dict("records"), strict=True):
        seeded = run.seeds.clusters[number] if number < len(run.seeds) else None
        typical = by_typicality(features, run, np.flatnonzero(run.assignment.cluster == number))
        quotes = texts.take(typical[:3]).to_pylist() if options.with_text else []
        clusters.append(
            {
                **row,
                "colour": colours[number],
                "words": run.top_words[number],
                "seeds": seeded and format_words(seeded.words),
                "note": seeded and seeded.note,
                "mostly_inferred": shares.is_mostly_inferred(row),
                "quotes": [snippet(q, 320) for q in quotes],
                "stability": stability[number] if stability and seeded else None,
            }
        )

    charts = _share_charts(run, table, options)
    figures = {
        "map": map_figure(run, texts if options.with_text else None),
        "sizes": sizes_figure(run, counts),
    }
    figures |= {chart["id"]: chart["figure"] for chart in charts}
    check = spot_check(features.documents, run, answers or {})
    searched = [
        snippet(t, SEARCHED_CHARACTERS) for t in texts[: MOST_DRAWN * options.with_text].to_pylist()
    ]
    template = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(template)
        .render(
            options=options,
            run=run,
            clusters=clusters,
            charts=charts,
            version=__version__,
            today=date.today(),
            counted=int((run.of_row >= 0).sum()),
            skipped=int((run.of_row == SKIPPED).sum()),
            non_answers=int((run.of_row == NON_ANSWER).sum()),
            drawn=MOST_DRAWN,
            searched_characters=SEARCHED_CHARACTERS,
            language=LANGUAGES[features.documents.settings.language],
            encoder=PurePath(run.settings.encoder_name).name,
            check=readable(check) if check["checked"].any() else None,
            command=command_for(run, options.mentions),
            seeds_file=format_seeds(run.seeds),
            plotly=get_plotlyjs(),
            data={
                "figures": {name: json.loads(f.to_json()) for name, f in figures.items()},
                "config": chart_config(),
                "texts": searched,
            },
        )
    )


def command_for(run: Run, mentions: bool = False) -> str:
    words = ["sd2c", "fit", "COLLECTION", "--seeds", "seeds.txt", "--output", "result.xlsx"]
    for column in run.view.text_columns:
        words += ["--text-column", column]
    for column, values in run.view.where.items():
        words += [word for value in values for word in ("--where", f"{column}={value}")]
    for name, value in run.settings.non_defaults().items():
        typed = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        words += (
            [f"--{name.replace('_', '-')}", typed]
            if name in _OWN_FLAGS
            else ["--set", f"{name}={typed}"]
        )
    return shlex.join(words + ["--mentions"] * mentions)


def _share_charts(run: Run, table: pd.DataFrame, options: ReportOptions) -> list[dict[str, Any]]:
    dated, grouping = shares.grouping_columns(table, run.view.text_columns)
    few = [
        name for name in grouping if shares.segments(table[name]).nunique() < shares.MAX_SEGMENTS
    ]
    charts: list[dict[str, Any]] = []
    for name in [*dated[:1], *few[:3]] if options.columns is None else options.columns:
        title, remark = f"By {name}", ""
        if name in dated:
            dates = read_dates(table[name], options.day_first)
            period = shares.natural_period(dates.values)
            groups, title = shares.periods(dates.values, period), f"Over time: {name}, by {period}"
            if left_out := dates.unread + dates.ambiguous * (options.day_first is None):
                remark = (
                    f"Left out: {left_out:,} rows whose date is unreadable, or "
                    "could be day-first or month-first."
                )
        else:
            groups = shares.segments(table[name])
        if len(found := shares.shares_by(run, groups, options.mentions)):
            figure = shares_figure(run, found, name in dated)
            charts.append(
                {"id": f"shares{len(charts)}", "title": title, "remark": remark, "figure": figure}
            )
    return charts
