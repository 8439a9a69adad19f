"""One run of a study as the user looks at it, and all that can be taken from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.analysis import groups
from sd2c_core.analysis.checked import Checked
from sd2c_core.analysis.examples import by_typicality, search
from sd2c_core.analysis.excerpts import Excerpt, excerpts
from sd2c_core.analysis.maps import PROVISIONAL
from sd2c_core.analysis.sampling import Sample
from sd2c_core.analysis.tally import RowFilter, Tally
from sd2c_core.analysis.words import top_words
from sd2c_core.base.arrays import Array
from sd2c_core.features.features import Features
from sd2c_core.models.files import pack_model
from sd2c_core.models.run import MapOptions, Run
from sd2c_core.reading.corpus import as_text
from sd2c_core.reporting.excel import EXCEL_ROWS, excel_notes
from sd2c_core.reporting.exports import file_content
from sd2c_core.reporting.report import ReportOptions, html_report
from sd2c_core.reporting.table import beside, our_columns, summary_sheets
from sd2c_core.seeds.check import Check
from sd2c_core.sorting.labelling import INFERRED, SEED_WORD
from sd2c_core.workspace.runs import load_map, load_stability
from sd2c_core.workspace.study import Study

ORDERS = ("A random sample", "Most typical", "Most borderline", "With a seed word", "Inferred")
_COLUMNS_SHOWN = 20


@dataclass(frozen=True)
class Result:
    study: Study
    run: Run
    tally: Tally
    checked: dict[int, Checked]
    """Over all rows. The tally has them only where they speak for its counts."""

    @classmethod
    def of(cls, study: Study, run_id: str, row_filter: RowFilter | None = None) -> "Result":
        run, stored = study.run(run_id), study.seed_set
        can_check = stored.check != Check() and run.assignment.chances is not None
        checked = Sample(run, stored.check).checked() if can_check else {}
        tally = Tally.of(run, stored.counts_mentions, checked)
        if row_filter:
            tally = tally.filtered(row_filter, study.collection.table)
        return cls(study, run, tally, checked)

    def tally_of(self, other: Run) -> Tally:
        """Another run of this collection, counted in the same way and over the same rows."""
        return replace(self.tally, result=other, checked={})

    @cached_property
    def name(self) -> str:
        return self.study.history.name(self.run.id)

    @cached_property
    def features(self) -> Features:
        return self.study.collection.features_of(self.run)

    @cached_property
    def top_words(self) -> list[list[str]]:
        """Of each main cluster's counted rows."""
        if not self.tally.row_filter:
            return self.run.top_words
        cluster = np.where(self.tally.copies > 0, self.run.assignment.cluster, -1)
        return top_words(self.features, cluster, len(self.run.names))

    @property
    def table(self) -> pd.DataFrame:
        return self.study.collection.table

    @property
    def other_columns(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.run.view.text_columns]

    @property
    def grouping_columns(self) -> tuple[list[str], list[str]]:
        return self.study.collection.grouping_columns(self.run.view)

    @property
    def stability(self) -> list[float] | None:
        return load_stability(self.study.collection.run_folder(self.run.id))

    def coordinates(self, options: MapOptions) -> Array | None:
        """None while that map has yet to be drawn."""
        if options == MapOptions() and self.run.map_kind != PROVISIONAL:
            return self.run.coordinates
        return load_map(self.study.collection.run_folder(self.run.id), options)

    def periods(self, column: str, period: str | None = None) -> groups.Periods:
        day_first = self.study.collection.about.day_first.get(column)
        return groups.by_period(self.table[column], day_first, period)

    def found(self, query: str = "", clusters: list[int] | None = None) -> Array:
        """(documents,) The counted ones that match a search and are in any of the clusters."""
        found = self.tally.copies > 0
        if query.strip():
            found &= search(self.features.documents, query)
        if clusters:
            found &= self.tally.members[:, clusters].any(axis=1)
        return found

    def in_order(self, documents: Array, order: str, clusters: list[int]) -> Array:
        """`order` is one of ORDERS. The basis is that of `clusters`, or else of any counted one."""
        assignment = self.run.assignment
        if order == "Most typical":
            return by_typicality(self.features, self.run, documents)
        if order == "Most borderline":
            return documents[np.argsort(assignment.margin[documents], kind="stable")]
        if order == "A random sample":
            return documents
        marks = self.tally.by_basis[SEED_WORD if order == "With a seed word" else INFERRED]
        columns = [at for at in range(len(self.run.seeds)) if at in clusters or not clusters]
        return documents[marks[documents][:, columns].any(axis=1)]

    def text(self, document: int) -> str:
        return self.features.documents.texts[document].as_py()

    def cluster_in_view(self, document: int, chosen: Sequence[int] = ()) -> int:
        """Whose passage is shown: a chosen one that it has to do with, or else its main one."""
        own = np.r_[self.run.assignment.has_seed[document], np.zeros(len(self.run.names), bool)]
        counting = (at for at in chosen if self.tally.members[document, at] or own[at])
        return next(counting, int(self.run.assignment.cluster[document]))

    def excerpts(self, wanted: Sequence[tuple[int, int]], length: int) -> list[Excerpt]:
        """For each document and cluster position."""
        return excerpts(self.features.documents, self.run, wanted, length)

    def row_details(self, document: int, most: int = 5) -> dict[int, dict[str, str]]:
        """The other cells of the counted rows that hold the text, by the row's number from 1."""
        rows = self.tally.rows_of(document)[:most]
        cells = {
            name: as_text(self.table[name].iloc[rows]).to_pylist()
            for name in self.other_columns[:_COLUMNS_SHOWN]
        }
        return {
            row + 1: {name: values[at] for name, values in cells.items() if values[at]}
            for at, row in enumerate(rows.tolist())
        }

    def file_name(self, ending: str) -> str:
        filtered = " filtered" if self.tally.row_filter else ""
        return file_stem(f"{self.study.collection.name} {self.name.lower()}{filtered}") + ending

    def table_file(self, suffix: str, numbers: bool = False, chances: bool = False) -> bytes:
        """The rows that pass the filter. `numbers` adds the embeddings and the map coordinates."""
        run, tally = self.run, self.tally
        extras = (run.embeddings, run.coordinates) if numbers else ()
        rows = beside(self.table, our_columns(run, tally.mentions, *extras, chances=chances))[
            tally.rows
        ]
        return file_content(
            rows, f"table{suffix}", summary_sheets(tally, self.top_words, self.name)
        )

    @property
    def fits_excel(self) -> bool:
        return bool(self.tally.rows.sum() < EXCEL_ROWS)

    def excel_notes(self) -> list[str]:
        texts = self.features.documents.texts.take(np.flatnonzero(self.tally.copies))
        return excel_notes(texts, int(self.tally.rows.sum()))

    def report(self, columns: list[str] | None = None, with_text: bool = True) -> str:
        about = self.study.collection.about
        options = ReportOptions(
            about.name,
            with_text,
            None if columns is None else tuple(columns),
            about.day_first,
            self.study.history.label(self.run.id),
            self.stability,
        )
        # The finished map may have arrived since the page was drawn.
        run = replace(self.study.run(self.run.id), top_words=self.top_words)
        return html_report(run, self.tally, self.features, self.table, options)

    def model_file(self) -> bytes:
        return pack_model(self.run.model)


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-") or "sd2c"
