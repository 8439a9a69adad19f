"""Draw a random sample of rows for the user to label, and estimate true counts from the labels.

This is the *audit* ("the check" on screen). Its labels measure a clustering and never change it.
They are of two kinds: *ticks*, given to rows that this module draws, and *coded rows*, a random
sample that was drawn and labelled elsewhere, which counts only for the rows it was drawn from.
A *document* is a distinct text, its *copies* are the table's rows that hold it, and a cluster's
*position* is its index in the clustering.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.assignment import (
    NO,
    UNLABELLED,
    YES,
    Clustering,
    find_ids,
    get_main_members,
    propagate_labels,
)
from sd2c_core.base.arrays import Array, any_along_axis, scramble_integers
from sd2c_core.counting.prevalence import (
    EXTRA_AUDIT_ROWS,
    DetectorEstimate,
    PrevalenceEstimate,
    ReaderComparison,
    estimate_prevalence,
)
from sd2c_core.counting.probabilities import compute_audit_proba
from sd2c_core.counting.tally import Tally
from sd2c_core.labels import ExternalSample, LabelAction, LabelRecord, Population
from sd2c_core.models import Run
from sd2c_core.reading import MAX_SKIPPED_SHARE
from sd2c_core.seeds import Cluster

READERS_LEGEND = (
    "All three are measured on only the rows that the language model read. If it did not read all, "
    "those are the harder ones. SD2C alone is its answer before any labels were laid over it."
)


@dataclass(frozen=True)
class Audit:
    """An Audit matches stored audit labels with one clustering's rows."""

    clustering: Clustering
    record: LabelRecord
    population: Population
    """The rows that the clustering covers."""

    @classmethod
    def from_run(cls, run: Run, record: LabelRecord) -> "Audit":
        """Return the audit of the rows that a run has read."""
        return cls(run, record, Population(run.view.chosen_cells, run.view.waves))

    def add(self, action: LabelAction) -> "Audit":
        """Return the audit as it would be after one more action."""
        return replace(self, record=self.record.append(action))

    @cached_property
    def external(self) -> ExternalSample:
        """Return the coded rows that were drawn from this population."""
        return ExternalSample.from_record(self.record, self.population)

    @cached_property
    def copies(self) -> Array:
        """Return the number of rows that hold each document."""
        document_of_row = self.clustering.document_of_row
        n_documents = len(self.clustering.document_ids)
        return np.bincount(document_of_row[document_of_row >= 0], minlength=n_documents)

    @cached_property
    def shuffled_rows(self) -> tuple[Array, Array]:
        """Return all rows in the random order of sampling, as (document, which of its copies).

        The order is that of a hash of the text's id, the copy's number and the number of the draw.
        It does not depend on other rows, so the sample outlasts a change in which rows are used.
        """
        document = np.repeat(np.arange(len(self.copies)), self.copies)
        first_copy = np.cumsum(self.copies) - self.copies
        copy_number = np.arange(len(document)) - first_copy[document]
        draw_offset = np.uint64(1 + (self.record.draw << 32))
        salt = scramble_integers(copy_number.astype(np.uint64) + draw_offset)
        order = np.argsort(scramble_integers(self.clustering.document_ids[document] ^ salt))
        return document[order], copy_number[order]

    def list_labelled_rows(self, position: int) -> tuple[Array, Array]:
        """Return the document and the true/false label of each row in one cluster's sample.

        The sample is the coded rows, and then the drawn rows up to the first one without a tick:
        only an unbroken run from the start of the order is random. A row that an imported file
        passed over does not break the run. It is empty for a cluster that was never asked about.
        """
        coded_documents, coded_labels = self._list_coded_rows(position)
        ticks = self._ticks[position]
        drawn = self._list_uncoded_rows(position)
        drawn = drawn[~(self._is_skipped[drawn] & (ticks[drawn] == UNLABELLED))]
        # The added True ends the run if every drawn row has its tick.
        n_ticked = np.r_[ticks[drawn] == UNLABELLED, True].argmax()
        ticked = drawn[:n_ticked]
        return np.r_[coded_documents, ticked], np.r_[coded_labels, ticks[ticked] == YES]

    def list_labelled_documents(self, position: int) -> tuple[Array, Array]:
        """Return every document that has an audit label for a cluster, and that label.

        These need not be a random sample of the rows, as after a new wave. They give no count,
        but were labelled blind, so they can still compare two readers.
        """
        labels = self._ticks[position].copy()
        documents, values = self._list_coded_rows(position)
        labels[documents] = values
        labelled = np.flatnonzero(labels != UNLABELLED)
        return labelled, labels[labelled] == YES

    def list_counted_ids(self) -> Array:
        """Return the ids of the documents that are in the sample of any cluster."""
        positions = range(len(self.clustering.seeds))
        documents = np.concatenate([self.list_labelled_rows(p)[0] for p in positions])
        return self.clustering.document_ids[np.unique(documents)]

    def find_skipped(self, cluster: Cluster) -> Array:
        """Return the ids of the few unticked documents that lie among a cluster's ticked ones.

        More gaps than that mean that someone chose which rows to tick, which is not random.
        """
        position = self.clustering.seeds.position_by_key[cluster.key]
        documents = pd.unique(self._list_uncoded_rows(position))
        is_ticked = self._ticks[position, documents] != UNLABELLED
        has_few_gaps = np.cumsum(~is_ticked) <= MAX_SKIPPED_SHARE * np.cumsum(is_ticked)
        end = np.flatnonzero(is_ticked & has_few_gaps).max(initial=0)
        return self.clustering.document_ids[documents[:end][~is_ticked[:end]]]

    def find_usable_rows(self, ids: Array) -> tuple[Array, Array]:
        """Return, for each row of a sample, whether this clustering holds it, and its document.

        A text that is sampled more often than the table holds it loses its later rows.
        """
        is_present, documents = find_ids(ids, self.clustering.document_ids)
        copy_number = pd.Series(ids).groupby(ids).cumcount().to_numpy()
        return is_present & (copy_number < self.copies[documents]), documents

    def list_next_documents(self, limit: int) -> Array:
        """Return the next different documents to label, in the order of sampling.

        A document that was labelled before comes again if it lacks a label for a new cluster.
        """
        documents = pd.unique(self.shuffled_rows[0])
        needs_any_label = any_along_axis(self._needs_label, axis=0)
        return documents[needs_any_label[documents]][:limit]

    def list_unlabelled_clusters(self, document: int) -> list[Cluster]:
        """Return the clusters about which the user has yet to be asked for this document."""
        seeds = self.clustering.seeds
        return [
            seeds.clusters[position]
            for position in seeds.labellable_names
            if self._needs_label[position, document]
        ]

    def estimate_counts(self) -> dict[int, PrevalenceEstimate]:
        """Estimate the true count of each cluster that has labelled rows, by position."""
        assignment = self.clustering.assignment
        seeds = self.clustering.seeds
        n_total_rows = int(self.copies.sum())
        main_members = get_main_members(assignment, seeds, len(seeds))
        estimates = {}
        for position in range(len(seeds)):
            documents, labels = self.list_labelled_rows(position)
            if not len(documents):
                continue
            by_model, by_keywords = (
                estimate_prevalence(
                    found=found[:, position],
                    proba=self._proba[:, position],
                    copies=self.copies,
                    sample=documents,
                    labels=labels,
                )
                for found in (assignment.mentions, assignment.has_seed)
            )
            is_main = main_members[documents, position]
            estimates[position] = PrevalenceEstimate(
                model=by_model,
                keywords=by_keywords,
                main_cluster_hits=(int(labels[is_main].sum()), int(is_main.sum())),
                n_sampled_rows=len(documents),
                n_sampled_texts=len(np.unique(documents)),
                n_total_rows=n_total_rows,
                readers=self._compare_readers(position, documents, labels),
            )
        return estimates

    def _compare_readers(
        self, position: int, documents: Array, labels: Array
    ) -> ReaderComparison | None:
        """Measure a language model, SD2C alone and the keywords on the rows that the model read."""
        unaided = self.clustering.unaided
        if unaided is None or unaided.proba is None:
            return None
        by_model = self._model_labels[:, position]
        copies = np.where(by_model == UNLABELLED, 0, self.copies)
        if not copies.any():
            return None
        is_read = copies[documents] > 0

        def measure(found: Array, proba: Array) -> DetectorEstimate:
            return estimate_prevalence(
                found=found,
                proba=proba[:, position],
                copies=copies,
                sample=documents[is_read],
                labels=labels[is_read],
            )

        # The model's rivals get SD2C's own priors, since the model's would take it to be right.
        return ReaderComparison(
            language_model=measure(by_model == YES, self._proba),
            unaided=measure(unaided.mentions[:, position], unaided.proba),
            keywords=measure(unaided.has_seed[:, position], unaided.proba),
            n_sampled_rows=int(is_read.sum()),
            n_total_rows=int(copies.sum()),
        )

    @cached_property
    def _proba(self) -> Array:
        return compute_audit_proba(self.clustering)

    @cached_property
    def _model_labels(self) -> Array:
        """Return the (documents, clusters) labels that language models gave, in force or not."""
        assert self.clustering.model_labels is not None
        return propagate_labels(self.clustering.model_labels.values, self.clustering.seeds)

    @cached_property
    def _ticks(self) -> Array:
        """Return the (clusters, documents) ticks on the drawn rows: YES, NO or UNLABELLED."""
        seeds = self.clustering.seeds
        ticks = np.full((len(seeds), len(self.copies)), UNLABELLED, np.int8)
        for position, cluster in enumerate(seeds.clusters):
            label_by_id = self.record.get_ticks(cluster)
            ids = np.fromiter(label_by_id, np.uint64)
            labels = np.array([label.value for label in label_by_id.values()], bool)
            is_present, documents = find_ids(ids, self.clustering.document_ids)
            ticks[position, documents[is_present]] = labels[is_present]
        for parent, children in seeds.children.items():
            if parent in seeds.rollup_parents:
                # A roll-up parent only adds up its children, and is never asked about itself. It
                # counts as labelled once all of them are.
                lacks_child_label = (ticks[children] == UNLABELLED).any(axis=0)
                ticks[parent] = np.where(lacks_child_label, UNLABELLED, NO)
            # A yes for a child is a yes for its parent.
            has_child_yes = (ticks[children] == YES).any(axis=0)
            ticks[parent, has_child_yes & (ticks[parent] == NO)] = YES
        return ticks

    @cached_property
    def _is_skipped(self) -> Array:
        skipped_ids = np.fromiter(self.record.skipped_documents, np.uint64)
        return np.isin(self.clustering.document_ids, skipped_ids)

    @cached_property
    def _needs_label(self) -> Array:
        """Return a (clusters, documents) mask: True without a tick, if a copy is not coded."""
        has_uncoded_copy = [
            self._count_coded_copies(position) < self.copies for position in range(len(self._ticks))
        ]
        return (self._ticks == UNLABELLED) & np.array(has_uncoded_copy)

    def _list_uncoded_rows(self, position: int) -> Array:
        """Return the documents of the shuffled rows, without the copies that are already coded."""
        document, copy_number = self.shuffled_rows
        return document[copy_number >= self._count_coded_copies(position)[document]]

    def _count_coded_copies(self, position: int) -> Array:
        """Count each document's rows that are coded for one cluster."""
        documents, _ = self._list_coded_rows(position)
        return np.bincount(documents, minlength=len(self.copies))

    def _list_coded_rows(self, position: int) -> tuple[Array, Array]:
        """Return the document and the label of each row that is coded for one cluster."""
        seeds = self.clustering.seeds
        is_coded, labels = self.external.get_labels(seeds.clusters[position])
        for descendant in seeds.list_descendants(position):
            labels = labels | self.external.get_labels(seeds.clusters[descendant])[1]
        if position in seeds.rollup_parents:
            children = (seeds.clusters[child] for child in seeds.children[position])
            is_coded_by_child = [self.external.get_labels(child)[0] for child in children]
            is_coded = is_coded | np.all(is_coded_by_child, axis=0)
        is_present, documents = self._coded_documents
        return documents[is_coded & is_present], labels[is_coded & is_present]

    @cached_property
    def _coded_documents(self) -> tuple[Array, Array]:
        return self.find_usable_rows(self.external.document_ids)


def tabulate_estimates(tally: Tally, with_readers: bool = True) -> pd.DataFrame:
    """Return a table for people to read, with the audit's results for each seeded cluster.

    `with_readers` appends the columns of `tabulate_readers`, if a language model has read rows.
    """
    n_mentions = replace(tally, by_mentions=True).sizes
    lines = []
    for position, name in enumerate(tally.clustering.seeds.names):
        line = {
            "cluster": name,
            "mentions found": int(n_mentions[position]),
            "checked count": "unchecked",
        }
        if estimate := tally.estimates.get(position):
            line |= _format_cells(estimate)
            if with_readers and estimate.readers:
                line |= _format_reader_cells(estimate.readers)
        lines.append(line)
    return pd.DataFrame(lines).fillna("")


def tabulate_readers(tally: Tally) -> pd.DataFrame:
    """Return the accuracy of a language model, SD2C alone and the keywords on the rows it read.

    The table has a line for each audited cluster that the model has labelled, and may be empty.
    """
    names = tally.clustering.seeds.names
    return pd.DataFrame(
        {"cluster": names[position], **_format_reader_cells(estimate.readers)}
        for position, estimate in tally.estimates.items()
        if estimate.readers
    )


def describe_estimate(estimate: PrevalenceEstimate) -> str:
    """Say in a sentence or two how the model's count compares with the estimated true count."""
    count = estimate.count
    n_found = estimate.model.n_found
    if count.low == count.high:
        return f"{n_found:,} found, where the check gives {count.middle:,.0f}."
    if estimate.is_overcounted:
        verdict = "That count runs high"
    elif estimate.is_undercounted:
        verdict = "That count runs low"
    else:
        verdict = "The sample does not show that count to run high or low"
    return (
        f"{n_found:,} found. {verdict}: the checked count is {count.middle:,.0f}, "
        f"and very likely from {count.low:,.0f} to {count.high:,.0f}."
    )


def _format_cells(estimate: PrevalenceEstimate) -> dict[str, str]:
    """Return the cells of one audited cluster's line, by their column headings."""
    precision, miss_rate = estimate.model.format_rates()
    keyword_precision, keyword_miss_rate = estimate.keywords.format_rates()
    n_main_true, n_main = estimate.main_cluster_hits
    return {
        "checked count": estimate.count.format_count(),
        "our count": estimate.verdict,
        "right": precision,
        "missed": miss_rate,
        "keywords found": f"{estimate.keywords.n_found:,}",
        "keywords: right": keyword_precision,
        "keywords: missed": keyword_miss_rate,
        "ticked where it is the main cluster": f"{n_main_true} of {n_main}",
        "sample": f"{estimate.n_sampled_rows:,} rows, {estimate.n_sampled_texts:,} texts",
        f"with {EXTRA_AUDIT_ROWS} more rows": (
            f"±{estimate.half_width:,.0f} would be about ±{estimate.projected_half_width:,.0f}"
        ),
    }


def _format_reader_cells(readers: ReaderComparison) -> dict[str, str]:
    """Return the cells that compare a language model with its rivals, by their column headings."""
    detectors: dict[str, DetectorEstimate] = {
        "language model": readers.language_model,
        "SD2C alone, same rows": readers.unaided,
        "keywords, same rows": readers.keywords,
    }
    n_rows = f"{readers.n_total_rows:,} ({readers.n_sampled_rows:,} in the sample)"
    cells = {"rows that the model read": n_rows}
    for name, detector in detectors.items():
        cells[f"{name}: right"], cells[f"{name}: missed"] = detector.format_rates()
    return cells
