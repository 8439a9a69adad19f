"""One run of a study as the user looks at it, and all that can be taken from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sd2c_core.analysis.checked import Checked
from sd2c_core.analysis.examples import most_alike
from sd2c_core.analysis.maps import PROVISIONAL
from sd2c_core.analysis.sampling import Sample
from sd2c_core.analysis.tally import RowFilter, Tally
from sd2c_core.analysis.tone import Passages, has_tones, why_no_tone
from sd2c_core.base.arrays import Array
from sd2c_core.findings.deck import Deck, Texts
from sd2c_core.findings.evidence import Evidence
from sd2c_core.models.files import pack_model
from sd2c_core.models.run import Inputs, MapOptions, Run
from sd2c_core.reporting.excel import EXCEL_ROWS, excel_notes
from sd2c_core.reporting.exports import file_content
from sd2c_core.reporting.report import html_report
from sd2c_core.reporting.table import beside, our_columns, summary_sheets
from sd2c_core.seeds.check import Check
from sd2c_core.workspace.runs import load_map, load_stability
from sd2c_core.workspace.shown import Shown
from sd2c_core.workspace.study import Study


@dataclass(frozen=True)
class Result(Shown):
    run: Run
    checked: dict[int, Checked]
    """Over all rows. The tally has them only where they speak for its counts."""

    @classmethod
    def of(cls, study: Study, run_id: str, row_filter: RowFilter | None = None) -> "Result":
        run, stored = study.run(run_id), study.seed_set
        can_check = stored.check != Check() and run.assignment.chances is not None
        checked = Sample(run, stored.check.for_waves(run.view.waves)).checked() if can_check else {}
        tally, inputs = (
            Tally.of(run, study.counts_mentions, checked),
            Inputs(run.view, run.seeds, run.settings),
        )
        whole = cls(study, tally, inputs, study.history.name(run.id), run, checked)
        return whole.filtered(row_filter or RowFilter())

    @property
    def run_id(self) -> str:
        return self.run.id

    @property
    def is_a_sample(self) -> bool:
        return False

    def tally_of(self, other: Run) -> Tally:
        """Another run of this collection, counted in the same way and over the same rows."""
        if len(other.of_row) == len(self.run.of_row):
            return replace(self.tally, result=other, checked={})
        inputs = Inputs(other.view, other.seeds, other.settings)
        whole = Shown(self.study, Tally.of(other, self.tally.mentions), inputs, "")
        return whole.filtered(self.tally.row_filter).tally

    @cached_property
    def tone_passages(self) -> Passages:
        return Passages.of(self.features.documents, self.run)

    @cached_property
    def tones(self) -> Array | None:
        """None until the tone model has read something."""
        cache = self.study.collection.cache
        if not has_tones(cache) or why_no_tone(self.features.documents.settings.language):
            return None
        leanings, said = self.tone_passages.known(cache), self.study.seed_set.story.tones
        return self.tone_passages.tones(self.run, leanings, said)

    @cached_property
    def evidence(self) -> Evidence:
        collection = self.study.collection
        return Evidence(
            replace(self.run, top_words=self.top_words),
            self.tally,
            self.features,
            self.table,
            self.study.seed_set.story,
            collection.name,
            self.study.history.label(self.run.id),
            collection.about.day_first,
            collection.wave_column(self.run.view),
            self.tones,
        )

    @cached_property
    def top_words(self) -> list[list[str]]:
        return self._counted_top_words() if self.tally.row_filter else self.run.top_words

    def most_alike(self, document: int) -> Array:
        return most_alike(self.features, self.run.embeddings, document)

    @property
    def stability(self) -> list[float] | None:
        return load_stability(self.study.collection.run_folder(self.run.id))

    def coordinates(self, options: MapOptions) -> Array | None:
        """None while that map has yet to be drawn."""
        if options == MapOptions() and self.run.map_kind != PROVISIONAL:
            return self.run.coordinates
        return load_map(self.study.collection.run_folder(self.run.id), options)

    def table_file(self, suffix: str, numbers: bool = False, chances: bool = False) -> bytes:
        """The rows that pass the filter. `numbers` adds the embeddings and the map coordinates."""
        run, tally = self.run, self.tally
        extras = (run.embeddings, run.coordinates) if numbers else ()
        ours = our_columns(run, tally.mentions, *extras, chances=chances, tones=self.tones)
        sheets = summary_sheets(tally, self.top_words, self.name)
        sheets |= self.evidence.sheets() if suffix == ".xlsx" else {}
        return file_content(beside(self.table, ours)[tally.rows], f"table{suffix}", sheets)

    @property
    def fits_excel(self) -> bool:
        return bool(self.tally.rows.sum() < EXCEL_ROWS)

    def excel_notes(self) -> list[str]:
        texts = self.features.documents.texts.take(np.flatnonzero(self.tally.copies))
        return excel_notes(texts, int(self.tally.rows.sum()))

    def report(self, texts: Texts = "all") -> str:
        # The finished map may have arrived since the page was drawn.
        run = replace(self.study.run(self.run.id), top_words=self.top_words)
        return html_report(Deck(replace(self.evidence, run=run), texts), self.stability)

    def slides(self, texts: Texts = "quotes") -> bytes:
        from sd2c_core.reporting.powerpoint import powerpoint

        return powerpoint(Deck(self.evidence, texts))

    def model_file(self) -> bytes:
        return pack_model(self.run.model)
