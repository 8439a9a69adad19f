"""What to ask the user about one result: words, questions and the check's rows, also as files."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.analysis.offers import Offer, described, offered_words
from sd2c_core.analysis.questions import Standing, questions, standings
from sd2c_core.analysis.sampling import Sample
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.arrays import Array
from sd2c_core.reading import coding
from sd2c_core.reading.coding import CODE_COLUMN, NONE_COLUMN, Coding, code_of
from sd2c_core.reading.files import read_content
from sd2c_core.reporting.exports import file_content
from sd2c_core.sorting.labelling import find_ids
from sd2c_core.workspace.result import Result

WORDS_OFFERED = 20


@dataclass(frozen=True)
class Tutor:
    result: Result

    @cached_property
    def mentions(self) -> Tally:
        """Teaching and checks are of mentions, over all rows."""
        return Tally.of(self.result.run, True, self.result.checked)

    @cached_property
    def unfiltered(self) -> Result:
        return replace(self.result, tally=self.mentions)

    @cached_property
    def standings(self) -> list[Standing]:
        study, run = self.result.study, self.result.run
        return standings(study.teacher(run.id), run, study.seed_set.taught)

    @cached_property
    def sample(self) -> Sample:
        run = self.result.run
        return Sample(run, self.result.study.seed_set.check.for_waves(run.view.waves))

    def words_to_offer(self, at: int) -> list[str]:
        run, features, study = self.result.run, self.result.features, self.result.study
        cluster = study.seeds.with_key(run.seeds.clusters[at].key)
        refused = study.seed_set.refused_by(cluster)
        encoder = run.model.reading_encoder
        return offered_words(features, run, encoder, at, cluster, WORDS_OFFERED, refused)

    def offers(self, at: int, words: list[str]) -> list[Offer]:
        """With what each would add to this run."""
        return described(self.result.features, self.result.run, at, words)

    def question(self, at: int, skipped: list[int]) -> int | None:
        """Skipped documents come again only when no other is left."""
        found = questions(self.result.run, at, len(skipped) + 1).tolist()
        again = (document for document in skipped if document in found)
        return next((one for one in found if one not in skipped), next(again, None))

    def ruled_out(self, at: int) -> Array:
        return np.flatnonzero(self.mentions.ruled_out[:, at])

    def earlier_answers(self) -> dict[int, int]:
        """From format 1's spot check: a document, and the key of the one cluster it was given."""
        answers = self.result.study.seed_set.answers
        found, at = find_ids(np.fromiter(answers, np.uint64), self.result.run.document_ids)
        return dict(
            zip(at[found].tolist(), np.array([*answers.values()])[found].tolist(), strict=True)
        )

    def questions_file(self, each: int) -> bytes:
        run = self.result.run
        wanted = [(d, at) for at in run.seeds.asked for d in questions(run, at, each).tolist()]
        documents = [document for document, _ in wanted]
        table = self._texts(documents).assign(
            passage=[excerpt.passage for excerpt in self.result.excerpts(wanted, 1000)],
            cluster=[run.names[at] for _, at in wanted],
            answer="",
        )
        return file_content(table, "questions.xlsx", title="Questions")

    def sample_file(self, rows: int) -> bytes:
        table = self._texts(self.sample.to_ask(rows).tolist())
        for name in (*self.result.run.seeds.asked.values(), NONE_COLUMN):
            table.insert(len(table.columns), name if name not in table else f"mentions: {name}", "")
        return file_content(table, "sample.xlsx", title="Sample")

    def read_answers(self, content: bytes, name: str) -> Coding:
        table, documents = read_content(content, name).table, self.result.features.documents
        return coding.read_answers(table, self._names, documents)

    def read_sample(self, content: bytes, name: str) -> tuple[Coding, bool]:
        """And whether SD2C drew its rows."""
        table, documents = read_content(content, name).table, self.result.features.documents
        return coding.read_sample(table, self._names, documents), CODE_COLUMN in table

    def read_column(self, column: str, blank_is_none: bool) -> Coding:
        result = self.result
        documents = replace(result.features.documents, of_row=result.run.of_row)
        return coding.read_labels(result.table[column], self._names, documents, blank_is_none)

    @property
    def _names(self) -> coding.Names:
        study = self.result.study
        states = [record.inputs.seeds for record in study.history.records.values()]
        states += [step.seeds for step in study.seed_set.history]
        former = (cluster for seeds in states for cluster in seeds.clusters)
        return coding.names_of(self.result.run.seeds, former)

    def _texts(self, documents: list[int]) -> pd.DataFrame:
        ids = self.result.run.document_ids[documents].tolist()
        texts = [self.result.text(document) for document in documents]
        return pd.DataFrame({CODE_COLUMN: list(map(code_of, ids)), "text": texts})
