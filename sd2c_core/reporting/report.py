"""The report: one HTML file that works offline."""

import json
import shlex
from datetime import date
from importlib import resources
from pathlib import PurePath
from typing import Any

import jinja2
import numpy as np
from plotly.offline import get_plotlyjs

from sd2c_core import __version__
from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.sampling import checked_table
from sd2c_core.analysis.survey import Survey
from sd2c_core.analysis.tally import Count, Tally
from sd2c_core.base.errors import counted, only
from sd2c_core.features.choosing import encoder_name
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.exhibits import heat_grid
from sd2c_core.findings.sentences import MARKS_MEAN
from sd2c_core.models.run import Run
from sd2c_core.reporting.charts import chart_figure, grid_html
from sd2c_core.reporting.colours import colours_of
from sd2c_core.reporting.drawing import MOST_DRAWN
from sd2c_core.reporting.figures import chart_config
from sd2c_core.reporting.map_figure import run_figure
from sd2c_core.reporting.table import words_of
from sd2c_core.seeds.syntax import format_seeds, format_words
from sd2c_core.text.documents import NO_WORDS, NON_ANSWER, SKIPPED
from sd2c_core.text.languages import LANGUAGES

SEARCHED_CHARACTERS = 1000
_OWN_FLAGS = ("method", "encoder", "other", "language", "device", "random_state")


def html_report(deck: Deck, stability: list[float] | None = None) -> str:
    """No text of a row outside the tally's filter gets into the file."""
    evidence = deck.evidence
    run, tally, features = evidence.run, evidence.tally, evidence.features
    texts, lit, colours = features.documents.texts, tally.copies > 0, colours_of(run)
    is_searched, seeded = deck.texts == "all", [count for count in tally.ranked if count.seeded]
    figures = {
        "map": run_figure(run, texts if is_searched else None, lit=lit),
        **{
            f"finding{at}": chart_figure(one.chart, colours)
            for at, one in enumerate(deck.findings)
            if one.chart
        },
    }
    grids = {
        t.column: grid_html(heat_grid(t, seeded, range(len(t.groups)))) for t in evidence.crosstabs
    }
    drawn = np.flatnonzero(lit)[: MOST_DRAWN if is_searched else 0]
    searched = (snippet(text, SEARCHED_CHARACTERS) for text in texts.take(drawn).to_pylist())
    of_row = run.of_row[tally.rows]
    template = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(template)
        .render(
            deck=deck,
            evidence=evidence,
            counted=counted,
            run=run,
            tally=tally,
            grids=grids,
            marks_mean=MARKS_MEAN,
            clusters=[_card(count, run, tally, stability) for count in tally.ranked],
            version=__version__,
            today=date.today(),
            empty=int(np.isin(of_row, (NO_WORDS, NON_ANSWER)).sum()),
            skipped=int((of_row == SKIPPED).sum()),
            non_answers=int((of_row == NON_ANSWER).sum()),
            drawn=MOST_DRAWN if lit.sum() > MOST_DRAWN else None,
            is_searched=is_searched,
            searched_characters=SEARCHED_CHARACTERS,
            language=LANGUAGES[features.documents.settings.language],
            encoder=PurePath(encoder_name(run.settings, features)).name,
            check=checked_table(tally) if tally.checked else None,
            command=command_for(run, tally.mentions, tally.design.survey),
            seeds_file=format_seeds(run.seeds),
            plotly=get_plotlyjs(),
            data={
                "figures": {name: json.loads(f.to_json()) for name, f in figures.items()},
                "config": chart_config(),
                "texts": dict(zip(drawn.tolist(), searched, strict=True)),
            },
        )
    )


def _card(count: Count, run: Run, tally: Tally, stability: list[float] | None) -> dict[str, Any]:
    cluster = run.seeds.clusters[count.position] if count.seeded else None
    return {
        "count": count,
        "colour": colours_of(run)[count.position],
        "words": words_of(count, tally, run.top_words),
        "seeds": format_words(cluster.words) if cluster else "",
        "note": cluster.note if cluster else "",
        "stability": stability[count.position] if stability and cluster else None,
    }


def command_for(run: Run, mentions: bool = False, survey: Survey | None = None) -> str:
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
    for name, column in vars(survey or Survey()).items():
        words += only(column, f"--{name}-column", column)
    return shlex.join(words + only(mentions, "--mentions"))
