"""The report: one HTML file that works offline."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from importlib import resources
from pathlib import PurePath
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from sd2c_core import __version__
from sd2c_core.analysis import groups
from sd2c_core.analysis.examples import by_typicality, snippet
from sd2c_core.analysis.excerpts import excerpts
from sd2c_core.analysis.sampling import checked_table
from sd2c_core.analysis.tally import Count, Tally
from sd2c_core.base.errors import counted, only
from sd2c_core.features.choosing import encoder_name
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run
from sd2c_core.reporting.colours import colours_of
from sd2c_core.reporting.drawing import MOST_DRAWN
from sd2c_core.reporting.figures import chart_config, sizes_figure
from sd2c_core.reporting.map_figure import run_figure
from sd2c_core.reporting.shares_figure import shares_figure
from sd2c_core.reporting.table import words_of
from sd2c_core.seeds.syntax import format_seeds, format_words
from sd2c_core.text.documents import NO_WORDS, NON_ANSWER, SKIPPED
from sd2c_core.text.languages import LANGUAGES

SEARCHED_CHARACTERS = 1000
_OWN_FLAGS = ("method", "encoder", "other", "language", "device", "random_state")


@dataclass(frozen=True)
class ReportOptions:
    title: str
    with_text: bool = True
    columns: tuple[str, ...] | None = None
    """To show shares by; None takes the first few that suit."""
    day_first: Mapping[str, bool] = field(default_factory=dict)
    source: str = ""
    """The run's name."""
    stability: list[float] | None = None


def html_report(
    run: Run, tally: Tally, features: Features, table: pd.DataFrame, options: ReportOptions
) -> str:
    """`tally` counts `run`. No text of a row outside its filter gets into the file."""
    texts, lit = features.documents.texts, tally.copies > 0
    charts = _share_charts(run, tally, table, options)
    figures = {
        "map": run_figure(run, texts if options.with_text else None, lit=lit),
        "sizes": sizes_figure(tally),
        **{chart["id"]: chart["figure"] for chart in charts},
    }
    drawn = np.flatnonzero(lit)[: MOST_DRAWN if options.with_text else 0]
    searched = (snippet(text, SEARCHED_CHARACTERS) for text in texts.take(drawn).to_pylist())
    of_row = run.of_row[tally.rows]
    template = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(template)
        .render(
            options=options,
            counted=counted,
            run=run,
            tally=tally,
            clusters=[_card(count, run, tally, features, options) for count in tally.counts],
            charts=charts,
            version=__version__,
            today=date.today(),
            empty=int(np.isin(of_row, (NO_WORDS, NON_ANSWER)).sum()),
            skipped=int((of_row == SKIPPED).sum()),
            non_answers=int((of_row == NON_ANSWER).sum()),
            drawn=MOST_DRAWN if lit.sum() > MOST_DRAWN else None,
            searched_characters=SEARCHED_CHARACTERS,
            language=LANGUAGES[features.documents.settings.language],
            encoder=PurePath(encoder_name(run.settings, features)).name,
            check=checked_table(tally) if tally.checked else None,
            command=command_for(run, tally.mentions),
            seeds_file=format_seeds(run.seeds),
            plotly=get_plotlyjs(),
            data={
                "figures": {name: json.loads(f.to_json()) for name, f in figures.items()},
                "config": chart_config(),
                "texts": dict(zip(drawn.tolist(), searched, strict=True)),
            },
        )
    )


def _card(
    count: Count, run: Run, tally: Tally, features: Features, options: ReportOptions
) -> dict[str, Any]:
    cluster = run.seeds.clusters[count.position] if count.seeded else None
    members = by_typicality(features, run, tally.documents_in(count.position))
    main_first = members[np.argsort(run.assignment.cluster[members] != count.position, stable=True)]
    quoted = [(one, count.position) for one in main_first[: 3 if options.with_text else 0].tolist()]
    return {
        "count": count,
        "colour": colours_of(run)[count.position],
        "words": words_of(count, tally, run.top_words),
        "seeds": format_words(cluster.words) if cluster else "",
        "note": cluster.note if cluster else "",
        "quotes": excerpts(features.documents, run, quoted, 320),
        "stability": options.stability[count.position] if options.stability and cluster else None,
    }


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
    return shlex.join(words + only(mentions, "--mentions"))


def _share_charts(
    run: Run, tally: Tally, table: pd.DataFrame, options: ReportOptions
) -> list[dict[str, Any]]:
    dated, grouping = groups.grouping_columns(table, run.view.text_columns)
    few = [
        name for name in grouping if groups.segments(table[name]).nunique() < groups.MAX_SEGMENTS
    ]
    charts: list[dict[str, Any]] = []
    for name in [*dated[:1], *few[:3]] if options.columns is None else options.columns:
        title, remark, of_row = f"By {name}", "", None
        if name in dated:
            periods = groups.by_period(table[name], options.day_first.get(name))
            of_row, title = periods.starts, f"Over time: {name}, by {periods.period}"
            if left_out := tally.without_group(of_row):
                remark = (
                    f"Left out: {counted(left_out, 'document')} whose date is missing or "
                    "unreadable, or could be day-first or month-first."
                )
        found = tally.shares_by(groups.segments(table[name]) if of_row is None else of_row)
        if len(found):
            figure = shares_figure(run, found, name in dated)
            charts.append(
                {"id": f"shares{len(charts)}", "title": title, "remark": remark, "figure": figure}
            )
    return charts
