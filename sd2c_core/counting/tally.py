"""Count a clustering's rows by cluster, for every figure on a page, in an export or in a report.

A *document* is a distinct text, and a *row* is a row of the user's table. Clusters are assigned to
documents, but counts are of rows; empty rows, non-answers and skipped rows are in no count. (The
screens call rows "documents".) The *base* is what a share is a share of: the counted rows and, if
the user chooses, the non-answers, which are then in no cluster and not in Other either.

Each document has one *main cluster*, and may *mention* any number
of the user's clusters. A cluster's *position* is its index: first come the *seeded* clusters, which
the user defined by *seeds* (keywords), then the unseeded ones that training found ("Other 1", ...),
and last plain Other.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.assignment import (
    CORRECTED,
    INFERRED,
    SEED_WORD,
    YES,
    Clustering,
    get_main_members,
    propagate_labels,
)
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import pluralise
from sd2c_core.counting.cluster_count import ClusterCount
from sd2c_core.counting.prevalence import PrevalenceEstimate
from sd2c_core.counting.readership import Readership
from sd2c_core.counting.row_filter import RowFilter
from sd2c_core.counting.survey import CountingUnits, GroupTotals, Survey, SurveyDesign
from sd2c_core.text import NON_ANSWER

BY_LANGUAGE_MODEL = -1
"""The key in `members_by_basis` for members that exports call inferred, but a model has found."""


@dataclass(frozen=True)
class Tally:
    """A Tally counts the rows of one clustering, by main cluster or by mentions."""

    clustering: Clustering
    by_mentions: bool
    """Whether a document counts in every cluster that it mentions, or only in its main cluster."""
    filter_mask: Array
    """(rows,) True for the rows that pass `row_filter`."""
    row_filter: RowFilter
    estimates: Mapping[int, PrevalenceEstimate]
    """By position: the true number of mentions over all rows, estimated from an audit sample."""
    design: SurveyDesign = SurveyDesign()
    """Weights, respondents and the base. They change only shares: counts stay rows."""

    @classmethod
    def from_clustering(
        cls,
        clustering: Clustering,
        by_mentions: bool = False,
        estimates: Mapping[int, PrevalenceEstimate] | None = None,
    ) -> "Tally":
        """Return a tally of all the clustering's rows, without a filter or weights."""
        return cls(
            clustering=clustering,
            by_mentions=by_mentions,
            filter_mask=np.ones(len(clustering.document_of_row), bool),
            row_filter=RowFilter(),
            estimates=estimates or {},
        )

    def apply_survey(self, survey: Survey, table: pd.DataFrame) -> "Tally":
        """Return a copy whose shares use the survey's base, weights and respondents.

        What cannot be applied is told in `description` and in the design's `warning`.
        """
        base_rows = survey.select_base(self.clustering.document_of_row)
        return replace(self, design=SurveyDesign.from_changed_table(survey, table, base_rows))

    def exclude_non_answers(self) -> "Tally":
        """Return a tally whose base has only rows with a document, whatever the user chose."""
        if not self.design.survey.includes_non_answers:
            return self
        survey = replace(self.design.survey, includes_non_answers=False)
        return replace(self, design=replace(self.design, survey=survey))

    def apply_filter(self, row_filter: RowFilter, table: pd.DataFrame) -> "Tally":
        """Return a copy that counts only the rows that pass this filter, in place of any other."""
        return replace(
            self,
            filter_mask=row_filter.select_rows(self.clustering, table),
            row_filter=row_filter,
            # The estimates are of all rows, so they say nothing about a part of them.
            estimates={} if row_filter else self.estimates,
        )

    @cached_property
    def counted_rows(self) -> Array:
        """Return a (rows,) mask of the rows that have a document and pass the filter."""
        return self.filter_mask & (self.clustering.document_of_row >= 0)

    @cached_property
    def base_rows(self) -> Array:
        """Return a (rows,) mask of the rows that shares are of."""
        return self.filter_mask & self.design.survey.select_base(self.clustering.document_of_row)

    @cached_property
    def n_non_answers(self) -> int:
        """Return the number of non-answers that pass the filter, in the base or not."""
        return int((self.filter_mask & (self.clustering.document_of_row == NON_ANSWER)).sum())

    @property
    def has_non_answers_in_base(self) -> bool:
        """Return whether the user chose that the base includes non-answers, and there are any."""
        return self.design.survey.includes_non_answers and self.n_non_answers > 0

    @property
    def total(self) -> int:
        """Return the number of counted rows."""
        return int(self.counted_rows.sum())

    @cached_property
    def copies(self) -> Array:
        """Return, for each document, the number of counted rows that hold its text."""
        documents = self.clustering.document_of_row[self.counted_rows]
        return np.bincount(documents, minlength=len(self.clustering.assignment))

    @cached_property
    def members(self) -> Array:
        """Return a (documents, clusters) mask of the clusters in which each document counts.

        A parent has the documents of all the clusters under it. By mentions, the unseeded clusters
        are empty, and plain Other has every document that mentions no cluster.
        """
        assignment = self.clustering.assignment
        members = get_main_members(assignment, self.clustering.seeds, len(self.clustering.names))
        if self.by_mentions:
            members[:] = False
            members[:, : self._n_seeded] = assignment.mentions
            members[:, -1] = ~assignment.mentions.any(axis=1)
        return members

    @cached_property
    def coarse_members(self) -> Array:
        """Return `members` with all but the seeded clusters joined in one last column, Other."""
        seeded_members = self.members[:, : self._n_seeded]
        return np.c_[seeded_members, ~seeded_members.any(axis=1)]

    @property
    def coarse_names(self) -> list[str]:
        """Return the names of the columns of `coarse_members`."""
        return [*self.clustering.seeds.names, self.clustering.names[-1]]

    def count_rows(self, marks: Array) -> Array:
        """Count the rows that each column of a (documents, columns) boolean mask selects."""
        return np.array([self.copies[column].sum() for column in marks.T], int)

    @cached_property
    def sizes(self) -> Array:
        """Return the number of counted rows in each cluster, by position."""
        return self.count_rows(self.members)

    @cached_property
    def members_by_basis(self) -> dict[int, Array]:
        """Return the members of the seeded clusters, split by why they are there.

        Each value is a (documents, seeded clusters) mask. CORRECTED members were put there by the
        user. Of the rest, SEED_WORD members hold one of the cluster's seeds. Those without a seed
        are BY_LANGUAGE_MODEL if one has read them and said yes, and otherwise INFERRED.
        """
        assignment = self.clustering.assignment
        members = self.members[:, : self._n_seeded]
        is_main = get_main_members(assignment, self.clustering.seeds, self._n_seeded)
        by_user = is_main & (assignment.basis == CORRECTED)[:, None]
        if assignment.labels is not None:
            by_user |= assignment.labels == YES
        by_user &= members
        without_seed = members & ~by_user & ~assignment.has_seed
        has_model_yes = np.zeros_like(members)
        if (labels := self.clustering.model_labels) is not None:
            has_model_yes = propagate_labels(labels.values, self.clustering.seeds) == YES
        return {
            SEED_WORD: members & ~by_user & assignment.has_seed,
            BY_LANGUAGE_MODEL: without_seed & has_model_yes,
            INFERRED: without_seed & ~has_model_yes,
            CORRECTED: by_user,
        }

    @property
    def ruled_out_mask(self) -> Array:
        """Return a mask of the documents that hold a cluster's seed but do not mention it.

        The shape is (documents, seeded clusters). It is all False when counting by main cluster.
        """
        seeds = self.clustering.seeds
        has_seed = self.clustering.assignment.has_seed
        ruled_out = has_seed & ~self.members[:, : has_seed.shape[1]] & self.by_mentions
        for parent, children in seeds.children.items():
            # A parent with seeds of its own shares out its documents among its children, so a
            # document outside that parent was never a candidate for them.
            if parent not in seeds.rollup_parents:
                ruled_out[:, children] &= self.members[:, [parent]]
        return ruled_out

    @cached_property
    def counts(self) -> list[ClusterCount]:
        """Return the figures of every seeded cluster, and of each other one that has rows."""

        def count_for_all_clusters(seeded_marks: Array) -> list[int]:
            return self.count_rows(seeded_marks).tolist() + [0] * (len(self.sizes) - self._n_seeded)

        n_with_seed = count_for_all_clusters(self.members_by_basis[SEED_WORD])
        n_inferred = count_for_all_clusters(self.members_by_basis[INFERRED])
        n_by_language_model = count_for_all_clusters(self.members_by_basis[BY_LANGUAGE_MODEL])
        n_corrected = count_for_all_clusters(self.members_by_basis[CORRECTED])
        n_ruled_out = count_for_all_clusters(self.ruled_out_mask)
        estimates = self.estimates if self.by_mentions else {}
        counts = []
        for position, name in enumerate(self.clustering.names):
            is_seeded = position < self._n_seeded
            if is_seeded or self.sizes[position]:
                count = ClusterCount(
                    position=position,
                    name=name,
                    is_seeded=is_seeded,
                    n_rows=int(self.sizes[position]),
                    share=float(self.shares[position]),
                    n_with_seed=n_with_seed[position],
                    n_inferred=n_inferred[position],
                    n_corrected=n_corrected[position],
                    n_ruled_out=n_ruled_out[position],
                    n_by_language_model=n_by_language_model[position],
                    estimate=estimates.get(position),
                    parent=self.clustering.seeds.clusters[position].parent if is_seeded else "",
                    depth=len(self.clustering.seeds.ancestors[position]) if is_seeded else 0,
                )
                counts.append(count)
        return counts

    @property
    def ranked_counts(self) -> list[ClusterCount]:
        """Return `counts` largest first, with children after their parent, and unseeded last."""
        sizes, names = self.sizes.tolist(), self.clustering.names

        def make_sort_key(count: ClusterCount) -> tuple[object, ...]:
            ancestors = self.clustering.seeds.ancestors[count.position] if count.is_seeded else ()
            top, *below_top = *ancestors, count.position
            rank_in_family = [(-sizes[position], position) for position in below_top]
            return not count.is_seeded, -sizes[top], names[top], rank_in_family

        return sorted(self.counts, key=make_sort_key)

    @cached_property
    def readership(self) -> Readership:
        """Return how many of the counted rows each language model read."""
        labels = self.clustering.model_labels
        if labels is None:
            return Readership(self.total)
        is_read_by = labels.reader[:, None] == np.arange(len(labels.readers))
        n_read = dict(zip(labels.readers, self.count_rows(is_read_by).tolist(), strict=True))
        # A text whose second reading failed still has the labels of its first.
        n_failed = self.count_rows((labels.has_failed & ~labels.is_read)[:, None])[0]
        return Readership(self.total, n_read, int(n_failed))

    def count_by_reader(self, groups: Array, n_groups: int) -> tuple[Array, Array]:
        """Count who read each group's rows, and who read the texts that no other row holds.

        `groups` is (rows,) codes, where -1 leaves a row out. Both results are (groups, readers),
        with a column for each language model, and a last one for SD2C. Weights play no part.
        """
        labels, document_of_row = self.clustering.model_labels, self.clustering.document_of_row
        assert labels is not None
        n_documents, n_readers = len(labels.reader), len(labels.readers) + 1
        rows = np.flatnonzero(self.counted_rows & (groups >= 0))
        pairs, n_copies = np.unique(
            groups[rows].astype(np.int64) * n_documents + document_of_row[rows], return_counts=True
        )
        group, document = np.divmod(pairs, n_documents)
        is_own = n_copies == np.bincount(document_of_row[document_of_row >= 0])[document]
        n_rows, n_own_texts = np.zeros((2, n_groups, n_readers), int)
        # A document that no model read has the reader -1, which picks the last column.
        np.add.at(n_rows, (group, labels.reader[document]), n_copies)
        np.add.at(n_own_texts, (group, labels.reader[document]), is_own)
        return n_rows, n_own_texts

    def list_documents(self, position: int) -> Array:
        """Return the indices of the documents that count in the cluster at this position."""
        return np.flatnonzero(self.members[:, position] & (self.copies > 0))

    def list_rows(self, document: int) -> Array:
        """Return the indices of the counted rows that hold this document."""
        return np.flatnonzero(self.filter_mask & (self.clustering.document_of_row == document))

    def encode_groups(self, group_of_row: pd.Series) -> tuple[list[str], Array]:
        """Turn a categorical column, such as a region for each row, into integer codes.

        Returns the names of the categories that the base has, in their order, and each row's index
        among those names. A row that is outside the base, or has no category, gets -1.
        """
        present = group_of_row.where(self.base_rows).cat.remove_unused_categories()
        return list(map(str, present.cat.categories)), present.cat.codes.to_numpy(int)

    def build_units(
        self, groups: Array, marks: Array | None = None, values: Array | None = None
    ) -> CountingUnits:
        """Return the units that shares are of: the rows of the base, or their respondents.

        `groups` is (rows,) codes, where -1 leaves a row out. `marks` is a (documents, columns)
        mask of what to count, and is `members` by default. `values` is (rows,) numbers to average.
        """
        rows = self.design.drop_weightless(np.flatnonzero(self.base_rows & (groups >= 0)))
        units = self.design.build_units(
            rows=rows,
            group=groups[rows],
            documents=self.clustering.document_of_row[rows],
            marks=self.members if marks is None else marks,
            values=None if values is None else values[rows],
        )
        if marks is None and self.by_mentions:
            # A person is in Other only if all their documents are.
            units.marks[:, -1] &= ~units.marks[:, : self._n_seeded].any(axis=1)
        return units

    def sum_by_group(self, groups: Array, n_groups: int, marks: Array | None = None) -> GroupTotals:
        """Sum the units of `build_units` within each group, for a table of groups by clusters."""
        return GroupTotals.from_units(self.build_units(groups, marks), n_groups)

    @cached_property
    def overall_totals(self) -> GroupTotals:
        """Return each cluster's totals with the whole base as one group."""
        return self._sum_as_one_group()

    def compute_shares(self, marks: Array) -> Array:
        """Compute the share of the units that each column of a (documents, columns) mask has."""
        if self._has_survey:
            return self._sum_as_one_group(marks).shares[0]
        return self.count_rows(marks) / max(self.total, 1)

    @cached_property
    def shares(self) -> Array:
        """Return each cluster's share, by position. By mentions they may add up to more than 1."""
        if self._has_survey:
            return self.overall_totals.shares[0]
        return self.compute_shares(self.members)

    @property
    def other_share(self) -> float:
        """Return the share of the units that have a document, but none in a seeded cluster."""
        in_seeded_cluster = ~self.coarse_members[:, -1:]
        return max(1 - self.non_answer_share - float(self.compute_shares(in_seeded_cluster)[0]), 0)

    @property
    def non_answer_share(self) -> float:
        """Return the share of the units that have only non-answers; 0 if the base has none."""
        if not self.has_non_answers_in_base:
            return 0.0
        every_document = np.ones((len(self.copies), 1), bool)
        return max(1 - float(self.compute_shares(every_document)[0]), 0)

    @property
    def base_name(self) -> str:
        """Return the screen's words for the units of the base."""
        if self.has_non_answers_in_base and not self.design.survey.respondent:
            return "documents and non-answers"
        return self.design.unit_name

    @property
    def base_note(self) -> str:
        """Say how many non-answers the base leaves out or includes, or return "" without any."""
        if not self.n_non_answers:
            return ""
        non_answers = pluralise(self.n_non_answers, "non-answer")
        if not self.has_non_answers_in_base:
            return f"the base leaves out {non_answers}"
        if self.design.survey.respondent:
            return f"the base includes {non_answers}"
        return f"the base of {self.total + self.n_non_answers:,} includes {non_answers}"

    @property
    def counting_mode(self) -> str:
        """Return the words that finish "counted by ..." on the screen."""
        return "mentions" if self.by_mentions else "main cluster"

    @property
    def scope(self) -> str:
        """Return what is counted, as in "7 documents where ward is A"."""
        documents = pluralise(self.total, "document")
        return f"{documents} where {self.row_filter}" if self.row_filter else documents

    @property
    def description(self) -> str:
        """Return a caption that says what is counted, how, of what, and which model read it."""
        survey = self.design.survey
        share_details = []
        if survey.respondent:
            share_details.append(f"of {self.overall_totals.bases[0]:,} people")
        if survey.weight:
            share_details.append(f"weighted by {survey.weight}")
        clauses = [
            f"{self.scope}, counted by {self.counting_mode}",
            f"shares {', '.join(share_details)}" if share_details else "",
            self.design.caveat,
            self.base_note,
            self.readership.summary,
        ]
        return "; ".join(filter(None, clauses))

    @property
    def _n_seeded(self) -> int:
        return len(self.clustering.seeds)

    @property
    def _has_survey(self) -> bool:
        return self.design.survey != Survey()

    def _sum_as_one_group(self, marks: Array | None = None) -> GroupTotals:
        return self.sum_by_group(np.zeros(len(self.filter_mask), int), n_groups=1, marks=marks)
