"""Render a Deck as one HTML file that works offline.

The template is report.html. It shows the deck's slides, and after the appendix a card for each
cluster and the command that repeats the run. A *run* is one training from the *seeds*, the user's
keywords for each cluster. All counts come from the deck's Tally, which covers only the rows that
pass the user's filter. Whatever does not come from the deck's slides is redacted here.
"""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import PurePath
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from sd2c_core import __version__
from sd2c_core.base.errors import pluralise
from sd2c_core.counting import (
    READERS_LEGEND,
    ClusterCount,
    Survey,
    tabulate_estimates,
    tabulate_readers,
)
from sd2c_core.features import resolve_encoder_name
from sd2c_core.findings import Deck, ReportEvidence
from sd2c_core.inspection import shorten_text
from sd2c_core.maps import MAX_DOTS
from sd2c_core.models import Run
from sd2c_core.reading import get_column_options
from sd2c_core.reporting.colours import pick_cluster_colours
from sd2c_core.reporting.layout.document_map import build_audience_scene, lay_out_map, locate_points
from sd2c_core.reporting.layout.shapes import Box
from sd2c_core.reporting.layout.slide import list_pages
from sd2c_core.reporting.layout.style import PAGE_WIDTH, Style
from sd2c_core.reporting.result_table import get_cluster_top_words
from sd2c_core.reporting.slide_html import render_page_html, render_shapes_html
from sd2c_core.seeds import format_seeds, format_words
from sd2c_core.text import LANGUAGES, NO_WORDS, SKIPPED, clean_texts

_MAX_SEARCHED_LENGTH = 1000
"""The report's search box holds this many characters of each text."""
_SEARCH_MAP = Box(0, 0, PAGE_WIDTH, 460)
_SETTINGS_WITH_OPTIONS = ("method", "encoder", "other", "language", "device", "random_state")
"""These settings have command-line options of their own; the rest are given with --set."""


@dataclass(frozen=True)
class _ClusterCard:
    """A _ClusterCard holds what the appendix says of one cluster."""

    count: ClusterCount
    colour: str
    top_words: list[str]
    seed_words: str
    note: str
    """The user's own description of the cluster."""
    stability: float | None


@dataclass(frozen=True)
class _MapSearch:
    """A _MapSearch holds the map on which the reader searches, with the texts behind its dots."""

    map_html: str
    dots: list[dict[str, Any]]
    script: str


def render_html_report(deck: Deck, stability: list[float] | None = None) -> str:
    """Return the report, which holds no text of any row outside the tally's filter.

    `stability` is each seeded cluster's overlap with itself over random restarts, if measured.
    """
    evidence = deck.evidence
    tally = evidence.tally
    pages = list_pages(deck)
    return _load_template(evidence.redact).render(
        title=deck.slides[0].title,
        words=evidence.words,
        main_slides=[render_page_html(deck, page) for page in pages if not page.is_in_appendix],
        appendix_slides=[render_page_html(deck, page) for page in pages if page.is_in_appendix],
        has_appendix=evidence.options.has_appendix,
        search=_build_map_search(evidence) if deck.policy == "all" else None,
        max_searched_length=_MAX_SEARCHED_LENGTH,
        n_sampled_dots=MAX_DOTS if np.count_nonzero(tally.copies) > MAX_DOTS else None,
        row_filter=tally.row_filter,
        cards=[_build_card(count, evidence, stability) for count in tally.ranked_counts],
        audit_table=tabulate_estimates(tally, with_readers=False) if tally.estimates else None,
        readers_table=tabulate_readers(tally),
        readers_legend=READERS_LEGEND,
        **_describe_run(evidence),
        pluralise=pluralise,
    )


def format_fit_command(
    run: Run,
    by_mentions: bool = False,
    survey: Survey | None = None,
    table: pd.DataFrame | None = None,
) -> str:
    """Return the `sd2c fit` command that repeats a run's settings, quoted for a shell.

    `table` carries the user's corrections to the reading of its columns.
    """
    arguments = ["sd2c", "fit", "COLLECTION", "--seeds", "seeds.txt", "--output", "result.xlsx"]
    for column in run.view.text_columns:
        arguments += ["--text-column", column]
    for column, values in run.view.where.items():
        for value in values:
            arguments += ["--where", f"{column}={value}"]
    if run.view.keeps_totals:
        arguments.append("--keep-totals")
    for name, setting in run.settings.find_non_defaults().items():
        text = ",".join(map(str, setting)) if isinstance(setting, tuple) else str(setting)
        if name in _SETTINGS_WITH_OPTIONS:
            arguments += [f"--{name.replace('_', '-')}", text]
        else:
            arguments += ["--set", f"{name}={text}"]
    if table is not None:
        arguments += _list_column_arguments(table)
    if survey and survey.weight:
        arguments += ["--weight-column", survey.weight]
    if survey and survey.respondent:
        arguments += ["--respondent-column", survey.respondent]
    if survey and survey.includes_non_answers:
        arguments.append("--include-non-answers")
    if by_mentions:
        arguments.append("--mentions")
    return shlex.join(arguments)


def _list_column_arguments(table: pd.DataFrame) -> list[str]:
    """Return the options that repeat the user's corrections. The last two hold for all columns."""
    pairs: list[tuple[str, str]] = []
    for name in table.columns:
        options = get_column_options(table, name)
        values_by_flag = {
            "--column-kind": [options.kind] if options.kind else (),
            "--level": options.levels,
            "--missing": options.missing,
            "--not-missing": options.not_missing,
        }
        for flag, values in values_by_flag.items():
            pairs += [(flag, f"{name}={value}") for value in values]
        shared = [("--decimal", options.decimal), ("--date-order", options.date_order)]
        pairs += [(flag, value) for flag, value in shared if value]
    return [argument for pair in dict.fromkeys(pairs) for argument in pair]


def _read_resource(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _load_template(redact: Callable[[str], str]) -> jinja2.Template:
    # By default, Jinja would leave a silent gap in the report where a name is wrong.
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["redact"] = redact
    return environment.from_string(_read_resource("report.html"))


def _build_card(
    count: ClusterCount, evidence: ReportEvidence, stability: list[float] | None
) -> _ClusterCard:
    run, filter_words = evidence.run, evidence.redactor.filter_words
    cluster = run.seeds.clusters[count.position] if count.is_seeded else None
    return _ClusterCard(
        count=count,
        colour=pick_cluster_colours(run)[count.position],
        top_words=filter_words(get_cluster_top_words(count, evidence.tally, run.top_words)),
        seed_words=format_words(filter_words(list(cluster.words))) if cluster else "",
        note=cluster.note if cluster else "",
        stability=stability[count.position] if stability and cluster else None,
    )


def _describe_run(evidence: ReportEvidence) -> dict[str, Any]:
    """Return the template's values that say how the run was made and which rows it left out."""
    run, tally, features = evidence.run, evidence.tally, evidence.features
    # A row without a document has a negative code here, which says why.
    row_codes = run.document_of_row[tally.filter_mask]
    shown_clusters = tuple(
        replace(cluster, words=tuple(evidence.redactor.filter_words(list(cluster.words))))
        for cluster in run.seeds.clusters
    )
    return {
        "n_empty": int((row_codes == NO_WORDS).sum()),
        "n_skipped": int((row_codes == SKIPPED).sum()),
        "language": LANGUAGES[features.documents.settings.language],
        "version": __version__,
        "method": run.settings.method,
        # An encoder can be a file, whose folder is none of the reader's business.
        "encoder": PurePath(resolve_encoder_name(run.settings, features)).name,
        "device": run.device,
        "map_kind": run.map_kind,
        "has_language_model": run.model_labels is not None,
        "has_history": bool(run.previous_id or run.model.teaching),
        "command": format_fit_command(run, tally.by_mentions, tally.design.survey, evidence.table),
        "seeds_file": format_seeds(replace(run.seeds, clusters=shown_clusters)),
        "has_hidden_seeds": shown_clusters != run.seeds.clusters,
    }


def _build_map_search(evidence: ReportEvidence) -> _MapSearch:
    """Return the map, and the place and the redacted text of each dot that passes the filter."""
    scene, style, box = build_audience_scene(evidence), Style(), _SEARCH_MAP
    drawn = np.flatnonzero(evidence.tally.copies)[:MAX_DOTS]
    # A text that the user dropped as a quote must not come back through a search.
    drawn = drawn[~np.isin(drawn, evidence.quote_picker.withheld_documents)]
    places = locate_points(scene.coordinates[drawn], scene, box) / (box.width, box.height)
    documents = evidence.features.documents
    # Markup would hide a name from masking, as "O&#39;Brien" does.
    texts = clean_texts(documents.texts.take(drawn).to_pylist(), documents.settings)
    # A text is masked before it is cut, since half of a name or a number would not be found.
    dots = [
        {"x": x, "y": y, "text": shorten_text(evidence.redact(text), _MAX_SEARCHED_LENGTH)}
        for (x, y), text in zip(places.round(4).tolist(), texts, strict=True)
    ]
    shapes = lay_out_map(scene, box, style)
    map_html = render_shapes_html(shapes, box, style.background, css_class="sd-chart")
    return _MapSearch(map_html, dots, script=_read_resource("report_search.js"))
