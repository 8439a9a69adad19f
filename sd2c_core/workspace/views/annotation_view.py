"""Choose what to ask the user about one run, and carry those questions to and from spreadsheets.

The user is asked about three things: suggested seed words; documents whose labels would teach the
model most (training labels); and a random sample of rows, whose labels only measure the counts (the
audit). A label says whether a document mentions a cluster. Here a document is given by its index,
and a cluster by its position in the run. Nothing is stored: `LabelActions` does that.

A *run* is one finished training, and *seeds* are the user's keywords for a cluster. A *seed set*
stores the clusters with their labels, and a *study* opens it on its collection of texts.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.assignment import find_ids
from sd2c_core.base.errors import pluralise
from sd2c_core.counting import Audit, Tally, find_code_columns, require_proba
from sd2c_core.inspection import ListedLabel, WordSuggestion, illustrate_words, list_labels
from sd2c_core.labels import find_open_spot_checks
from sd2c_core.reading import (
    ID_COLUMN,
    NONE_COLUMN,
    ImportedLabels,
    format_document_id,
    imported_labels,
    read_content,
)
from sd2c_core.reporting import ExcelForm, render_excel_form
from sd2c_core.suggestions import (
    select_questions,
    suggest_words_by_meaning,
)
from sd2c_core.workspace.views.run_view import RunView

_MAX_SUGGESTED_WORDS = 20
_EXPORTED_EXCERPT_LENGTH = 1000
_RETURN_INSTRUCTION = (
    "Do not change the texts or the headers, and leave the hidden first column in place. "
    'Save the file, and upload it in SD2C on the Check page, under "In Excel".'
)
_QUESTION_INSTRUCTIONS = (
    "Each row asks whether a text is about one cluster. The answers teach SD2C that cluster.",
    'Read the text, and write yes or no under "answer". The passage is the part of the text that '
    "comes nearest to the cluster, but judge the whole text.",
    "If you cannot tell, leave the answer blank. That row is skipped.",
    _RETURN_INSTRUCTION,
)
_SAMPLE_INSTRUCTIONS = (
    "These texts are a random sample. Your marks show how right SD2C's counts are, so its own "
    "answers are not shown.",
    "Read each text, and put an x under every cluster that it mentions. There may be several. "
    f'If it mentions none, put an x under "{NONE_COLUMN}".',
    "Work from the top, and leave no row out. You may stop at any row.",
    _RETURN_INSTRUCTION,
)


@dataclass(frozen=True)
class AnnotationView:
    """An AnnotationView gives the Check page its questions about one run."""

    run_view: RunView

    @cached_property
    def mention_tally(self) -> Tally:
        """Return the counts of mentions over all rows, which is what labels are about."""
        return Tally.from_clustering(
            self.run_view.run, by_mentions=True, estimates=self.run_view.estimates
        )

    @cached_property
    def unfiltered_view(self) -> RunView:
        """Return the run's view with those counts, whatever filter the user has set elsewhere."""
        return replace(self.run_view, tally=self.mention_tally)

    # Seed words

    def suggest_words(self, position: int) -> list[str]:
        """Suggest further seed words for a cluster, leaving out those that the user refused."""
        run, features, study = self.run_view.run, self.run_view.features, self.run_view.study
        require_proba(run)
        # The cluster may have gained words since the run, and they must not be suggested again.
        cluster = study.seeds.get_cluster(run.seeds.clusters[position].key)
        refused = study.seed_set.list_refused_words(cluster)
        return suggest_words_by_meaning(
            features, run, position, cluster, _MAX_SUGGESTED_WORDS, refused
        )

    def describe_words(self, position: int, words: list[str]) -> list[WordSuggestion]:
        """Return for each word how many rows it would add to the cluster, with sample passages."""
        return illustrate_words(self.run_view.features, self.run_view.run, position, words)

    # Training labels

    def export_questions(self, per_cluster: int) -> bytes:
        """Return an Excel file of each cluster's best questions, with a blank column to fill in."""
        run = self.run_view.run
        pairs = [
            (document, position)
            for position in run.seeds.labellable_names
            for document in select_questions(run, position, per_cluster).tolist()
        ]
        excerpts = self.run_view.make_excerpts(pairs, length=_EXPORTED_EXCERPT_LENGTH)
        table = self._tabulate_documents([document for document, _ in pairs]).assign(
            passage=[excerpt.passage for excerpt in excerpts],
            cluster=[run.names[position] for _, position in pairs],
        )
        prompt = "Write yes if the text is about the cluster, and no if not. A blank is skipped."
        form = ExcelForm("Questions", table, {"answer": prompt}, _QUESTION_INSTRUCTIONS)
        return render_excel_form(form)

    def read_training_labels(self, content: bytes, name: str) -> ImportedLabels:
        """Read a file of answered questions, whose `name` tells its type."""
        table = read_content(content, name).table
        documents = self.run_view.features.documents
        labels = imported_labels.read_training_labels(table, self._index_clusters(), documents)
        return replace(labels, source=f'"{name}"')

    # Audit labels

    @cached_property
    def audit_sampler(self) -> Audit:
        """Return the run's audit, which knows the sampled rows and which of them come next."""
        return Audit.from_run(self.run_view.run, self.run_view.study.seed_set.labels)

    def describe_unused_labels(self) -> list[str]:
        """Say which of the audit's labels do not count for this run's rows, and what would help."""
        audit, run = self.audit_sampler, self.run_view.run
        sentences = [
            f"The sample from {action.source or 'your spot check'} is kept, but it was drawn from "
            "other rows than this run's, so it cannot check these counts."
            for action_id, action in audit.record.iter_actions("sample")
            if action_id not in audit.external.actions
        ]
        ticked_ids = {
            id_ for cluster in run.seeds.clusters for id_ in audit.record.get_ticks(cluster)
        }
        unused_ids = np.setdiff1d(np.fromiter(ticked_ids, np.uint64), audit.list_counted_ids())
        order = pd.unique(audit.shuffled_rows[0])
        is_waiting = np.isin(run.document_ids[order], unused_ids)
        if is_waiting.any():
            before_last = order[: np.flatnonzero(is_waiting)[-1] + 1]
            n_needed = int(np.isin(before_last, audit.list_next_documents(len(order))).sum())
            sentences.append(
                f"Your ticks on {pluralise(int(is_waiting.sum()), 'more text')} are kept, but do "
                "not count yet. Other rows, such as a new wave's, come before them in the random "
                f"order. Tick the next {pluralise(n_needed, 'text')}, and they all count."
            )
        return list(dict.fromkeys(sentences))

    def find_spot_checks(self) -> dict[int, int]:
        """Return the old spot checks on this run's documents: a cluster's key for each document.

        Only seed sets from files of format 1 have these. Each named the document's one cluster.
        """
        key_by_document_id = find_open_spot_checks(self.run_view.study.seed_set.labels)
        document_ids = np.fromiter(key_by_document_id, np.uint64)
        keys = np.array(list(key_by_document_id.values()))
        is_in_run, documents = find_ids(document_ids, self.run_view.run.document_ids)
        return dict(zip(documents[is_in_run].tolist(), keys[is_in_run].tolist(), strict=True))

    def export_audit_sample(self, rows: int) -> bytes:
        """Return an Excel file of the audit's next texts, with a blank column for each cluster."""
        table = self._tabulate_documents(self.audit_sampler.list_next_documents(rows).tolist())
        seeds = self.run_view.run.seeds
        prompts = {}
        for position, name in seeds.labellable_names.items():
            # A cluster may share its name with another column, such as "text".
            header = f"mentions: {name}" if name in (*table, NONE_COLUMN) else name
            note = seeds.clusters[position].note
            prompts[header] = f'Put an x if the text mentions "{name}". {note}'.strip()
        prompts[NONE_COLUMN] = "Put an x if the text mentions none of the clusters."
        return render_excel_form(ExcelForm("Sample", table, prompts, _SAMPLE_INSTRUCTIONS))

    def find_hidden_columns(self) -> list[str]:
        """Return the columns that hold codes, which whoever ticks the sample must not see."""
        view = self.run_view
        cluster_names = [*self._index_clusters(), *view.study.seeds.names]
        recognised = find_code_columns(view.table[view.other_columns], cluster_names)
        # A column still holds codes if its import has been withdrawn.
        imported = [action.column for action in view.study.seed_set.actions]
        return [column for column in view.other_columns if column in (*recognised, *imported)]

    def get_blind_details(self, document: int, hidden: list[str]) -> dict[int, dict[str, str]]:
        """Return the cells of a document's first row, by its number, without `hidden` columns."""
        return {
            row_number: {column: cell for column, cell in cells.items() if column not in hidden}
            for row_number, cells in self.unfiltered_view.get_row_details(document, 1).items()
        }

    def read_audit_labels(self, content: bytes, name: str) -> tuple[ImportedLabels, bool]:
        """Read a file with a labelled sample, and return its labels and whether SD2C drew it."""
        table = read_content(content, name).table
        documents = self.run_view.features.documents
        labels = imported_labels.read_audit_labels(table, self._index_clusters(), documents)
        return replace(labels, source=f'"{name}"'), ID_COLUMN in table

    def read_label_column(self, column: str, blank_is_none: bool) -> ImportedLabels:
        """Read labels, for training or the audit, from a column of cluster names in the collection.

        With `blank_is_none`, a blank cell means "no cluster"; otherwise that row is unlabelled.
        """
        view = self.run_view
        documents = replace(view.features.documents, document_of_row=view.run.document_of_row)
        return imported_labels.read_label_column(
            view.table[column], self._index_clusters(), documents, blank_is_none
        )

    # All labels

    def list_labels(self, search: str = "") -> list[ListedLabel]:
        """List the labels in force, newest first, whose text, cluster or source has these words."""
        study = self.run_view.study
        return list_labels(
            study.seed_set.labels, study.seeds, self.run_view.features.documents, search
        )

    def list_imports(self) -> list[tuple[int, str]]:
        """List the id and the description of each import that is in force, newest first."""
        actions = self.run_view.study.seed_set.labels.iter_actions("answers", "ticks", "sample")
        return [(id_, action.describe_import()) for id_, action in actions if action.source][::-1]

    def _index_clusters(self) -> imported_labels.ClustersByName:
        """Map names to the run's clusters. Former names count too, since a file may be older."""
        study = self.run_view.study
        past_seeds = [record.inputs.seeds for record in study.history.records.values()]
        past_seeds += [step.seeds for step in study.seed_set.history]
        former_clusters = (cluster for seeds in past_seeds for cluster in seeds.clusters)
        return imported_labels.index_clusters_by_name(self.run_view.run.seeds, former_clusters)

    def _tabulate_documents(self, documents: list[int]) -> pd.DataFrame:
        """Return the documents' ids and texts. The id finds a text again after Excel changed it."""
        document_ids = self.run_view.run.document_ids[documents].tolist()
        return pd.DataFrame(
            {
                ID_COLUMN: [format_document_id(document_id) for document_id in document_ids],
                "text": [self.run_view.get_text(document) for document in documents],
            }
        )
