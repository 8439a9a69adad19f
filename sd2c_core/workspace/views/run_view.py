"""Show one trained run as the user sees it, and export it as a table, a report, slides or a model.

A *run* is one finished training, and a *study* is the open collection with its *seed set* (the
user's clusters, keywords and labels). To the browsing that `ResultView` offers, a run adds its
maps, the tone (sentiment) of its mentions of each cluster, and estimates from the audit, a random
sample of rows that the user has labelled.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.counting import (
    Audit,
    PrevalenceEstimate,
    RowFilter,
    Tally,
    cross_tabulate,
    keep_checked,
)
from sd2c_core.findings import (
    Deck,
    MentionPassages,
    ReportEvidence,
    TextPolicy,
    convert_verdicts,
    explain_missing_tone,
    has_tones,
)
from sd2c_core.inspection import find_similar_documents
from sd2c_core.labels import LabelRecord
from sd2c_core.llm import ToneQuestions, attach_doubts
from sd2c_core.maps import PROVISIONAL_MAPS
from sd2c_core.models import MapOptions, Run, RunInputs, pack_model
from sd2c_core.reading import match_rows
from sd2c_core.reporting import (
    EXCEL_MAX_ROWS,
    SPSS_MAX_TEXT_BYTES,
    ResultFile,
    build_output_columns,
    build_summary_sheets,
    describe_cut_texts,
    describe_run_caveats,
    list_excel_warnings,
    render_html_report,
)
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.storage.runs import load_map, load_stability
from sd2c_core.workspace.study import Study
from sd2c_core.workspace.views.result_view import ResultView


@dataclass(frozen=True)
class RunView(ResultView):
    """A RunView is the view of a saved run. Its inherited `tally` counts the filtered rows."""

    run: Run
    """The run, with the user's training labels applied."""
    estimates: dict[int, PrevalenceEstimate]
    """The audit's estimate of each cluster's mentions over all rows, by the cluster's position.

    The tally reports these only while it counts the same thing: mentions, with no filter.
    """

    @classmethod
    def from_study(
        cls, study: Study, run_id: str, row_filter: RowFilter | None = None
    ) -> "RunView":
        """Load one of a study's runs, and count its rows that pass `row_filter`."""
        labels = study.labels
        run = attach_doubts(study.load_run(run_id, labels), labels)
        estimates = {}
        # The estimates need probabilities, which a run in the first file format lacks.
        if labels.has_audit_labels and run.assignment.proba is not None:
            estimates = _get_estimate_memo(study.collection, run_id).estimate_counts(run, labels)
        unfiltered = cls(
            study=study,
            tally=Tally.from_clustering(run, study.counts_mentions, estimates),
            inputs=RunInputs(run.view, run.seeds, run.settings),
            name=study.history.get_name(run.id),
            run=run,
            estimates=estimates,
        )
        return unfiltered.apply_filter(row_filter or RowFilter())

    @property
    def run_id(self) -> str:
        """Return the id of the run that is shown."""
        return self.run.id

    @property
    def is_sample(self) -> bool:
        """Return False, since a run assigns every document."""
        return False

    @cached_property
    def top_words(self) -> list[list[str]]:
        """Return each cluster's distinctive words: as saved, or found afresh under a filter."""
        return self._compute_top_words() if self.tally.row_filter else self.run.top_words

    def find_similar_documents(self, document: int) -> Array:
        """Return the indices of the few documents most like this one, by the run's embeddings."""
        return find_similar_documents(self.features, self.run.embeddings, document)

    # Comparisons with another run of the collection

    def count_other_run(self, other: Run) -> Tally:
        """Count another run in the same way as this one, and under the same filter.

        A row that both runs have passes if it passes here. The rows of a wave that only the other
        run has are judged by their own cells, and never pass a filter on this run's margins.
        """
        unfiltered = ResultView(
            study=self.study,
            tally=Tally.from_clustering(other, by_mentions=self.tally.by_mentions),
            inputs=RunInputs(other.view, other.seeds, other.settings),
            name="",
        ).apply_filter(RowFilter())  # This applies the survey's weights.
        row_filter, n_shared = self.tally.row_filter, self._count_shared_rows(other)
        # A column that the other run's table lacks is blank there.
        table = unfiltered.table
        where = {name: values for name, values in row_filter.where.items() if name in table}
        blanks_pass = all("" in row_filter.where[name] for name in row_filter.where.keys() - where)
        own_mask = match_rows(table, where)[n_shared:] & (blanks_pass and row_filter.margin is None)
        filter_mask = np.r_[self.tally.filter_mask[:n_shared], own_mask]
        return replace(unfiltered.tally, filter_mask=filter_mask, row_filter=row_filter)

    def cross_tabulate(self, other: Run) -> pd.DataFrame:
        """Count the filtered rows that both runs have, by this run's clusters and the other's."""
        n_shared = self._count_shared_rows(other)
        return cross_tabulate(self.tally, self.count_other_run(other), n_shared_rows=n_shared)

    def _count_shared_rows(self, other: Run) -> int:
        """Count the rows of the first file and of the waves that both runs have.

        Waves are added and removed only at the end, so these are the first rows of both tables.
        """
        shared_waves = tuple(wave for wave in self.run.view.waves if wave in other.view.waves)
        return len(self.study.collection.load_table(replace(self.run.view, waves=shared_waves)))

    # What background jobs add to a run

    @property
    def stability(self) -> list[float] | None:
        """Return each seeded cluster's overlap with itself over restarts, or None if unmeasured."""
        return load_stability(self.study.collection.get_run_folder(self.run.id))

    def load_coordinates(self, options: MapOptions) -> Array | None:
        """Return the (documents, dimensions) map for these options, or None until it is drawn."""
        if options == MapOptions() and self.run.map_kind not in PROVISIONAL_MAPS:
            return self.run.coordinates
        return load_map(self.study.collection.get_run_folder(self.run.id), options)

    @cached_property
    def tone_passages(self) -> MentionPassages:
        """Return the passage behind each mention, which is what the sentiment model reads."""
        return MentionPassages.from_clustering(self.features.documents, self.run)

    @cached_property
    def tone_questions(self) -> ToneQuestions:
        """Return the mentions as a language model is asked about them."""
        return ToneQuestions(self.features.documents.texts, self.run)

    def load_verdicts(self, asker: str) -> Array:
        """Return the stored verdicts on the mentions, of the language model with this hash."""
        return self.tone_questions.load_verdicts(self.study.collection.replies_folder, asker)

    @cached_property
    def tones(self) -> Array | None:
        """Return the (documents, user's clusters) tone codes, with the user's corrections applied.

        They are all of the chosen source. Return None until that has read something, or if it
        lacks the language.
        """
        cache, options = self.study.collection.cache, self.study.seed_set.story
        if options.tone_source.is_language_model:
            verdicts = self.load_verdicts(options.tone_source.asker)
            return convert_verdicts(verdicts, self.run, options.tones) if verdicts.any() else None
        if not has_tones(cache) or explain_missing_tone(self.features.documents.settings.language):
            return None
        codes = self.tone_passages.load_codes(cache)
        return self.tone_passages.assign_tones(self.run, codes, options.tones)

    # Exports

    @cached_property
    def evidence(self) -> ReportEvidence:
        """Return everything from which the findings of the report and the slides are computed."""
        collection = self.study.collection
        return ReportEvidence(
            run=replace(self.run, top_words=self.top_words),
            tally=self.tally,
            features=self.features,
            table=self.table,
            options=self.study.seed_set.story,
            collection_name=collection.name,
            run_name=self.study.history.format_title(self.run.id),
            added_wave_column=collection.get_wave_column(self.run.view),
            tones=self.tones,
        )

    def export_table(
        self,
        suffix: str,
        with_embeddings: bool = False,
        with_proba: bool = False,
        with_numbers: bool = False,
    ) -> bytes:
        """Return the filtered rows with their clusters, as a file of the type `suffix`, say ".csv".

        `with_embeddings` adds the embeddings and the map's coordinates, `with_proba` each cluster's
        probability, and `with_numbers` the clusters' numbers, which SPSS always has. An Excel file
        also gets sheets with a summary and the findings.
        """
        run, tally = self.run, self.tally
        output_columns = build_output_columns(
            run,
            tally.by_mentions,
            embeddings=run.embeddings if with_embeddings else None,
            coordinates=run.coordinates if with_embeddings else None,
            chances=with_proba,
            numbers=with_numbers,
            tones=self.tones,
            tone_source=self.study.seed_set.story.tone_source,
        )
        sheets = build_summary_sheets(tally, self.top_words, self.name)
        if suffix == ".xlsx":
            sheets |= self.evidence.build_sheets()
        file = ResultFile(self.table, output_columns, tally, sheets, describe_run_caveats(run))
        return file.render(suffix)

    @property
    def fits_excel(self) -> bool:
        """Return whether the filtered rows, with a header, fit on one Excel sheet."""
        return bool(self.tally.filter_mask.sum() < EXCEL_MAX_ROWS)

    def list_export_notes(self) -> list[str]:
        """Say what an Excel or SPSS export of the filtered rows would lose, before it is made."""
        filtered_documents = np.flatnonzero(self.tally.copies)
        texts = self.features.documents.texts.take(filtered_documents)
        is_cut_by_spss = pc.binary_length(texts).to_numpy() > SPSS_MAX_TEXT_BYTES
        return [
            *list_excel_warnings(texts, int(self.tally.filter_mask.sum())),
            *describe_cut_texts(int(is_cut_by_spss.sum())),
        ]

    def export_report(self, texts: TextPolicy | None = None) -> str:
        """Return the report as an HTML page. `texts` overrules the stored choice of its text."""
        return render_html_report(self._build_deck(texts), self.stability)

    def export_slides(self, texts: TextPolicy | None = None) -> bytes:
        """Return the findings as a PowerPoint file. `texts` is as for `export_report`."""
        from sd2c_core.reporting import render_powerpoint

        return render_powerpoint(self._build_deck(texts), self.study.collection.load_template())

    def _build_deck(self, texts: TextPolicy | None) -> Deck:
        # The run is loaded again because its final map may have arrived since the page was drawn.
        run = replace(
            self.study.load_run(self.run.id), top_words=self.top_words, doubts=self.run.doubts
        )
        return Deck(replace(self.evidence, run=run), texts)

    def export_model(self) -> bytes:
        """Return the run's model as a zip file, with which new documents can be assigned."""
        return pack_model(self.run.model)


class _EstimateMemo:
    """An _EstimateMemo keeps one run's estimates, which take thousands of draws a cluster."""

    def __init__(self) -> None:
        self._last: tuple[LabelRecord, dict[int, PrevalenceEstimate]] | None = None

    def estimate_counts(self, run: Run, labels: LabelRecord) -> dict[int, PrevalenceEstimate]:
        """Return the checked counts of the run under these labels, anew only if those changed."""
        last = self._last
        if last is None or last[0] != labels:
            last = self._last = labels, keep_checked(Audit.from_run(run, labels).estimate_counts())
        return dict(last[1])


@lru_cache(maxsize=4)
def _get_estimate_memo(collection: Collection, run_id: str) -> _EstimateMemo:
    return _EstimateMemo()
