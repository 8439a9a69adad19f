"""`sd2c label`: label each chunk and keep its result, then write the output in one piece.

A second start finds the kept results and does only the rest. No row is lost or repeated, because
a chunk's result exists whole or not at all, and the output is made from the input's own order.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from filelock import FileLock, Timeout

from sd2c_core.analysis.tally import Tally
from sd2c_core.analysis.tone import read_tones, why_no_tone
from sd2c_core.base.arrays import Array
from sd2c_core.base.atomic import written_whole
from sd2c_core.base.caching import ArrayCache, key_of
from sd2c_core.base.errors import SD2CError, explained, only, quoted
from sd2c_core.base.progress import Listener, Progress
from sd2c_core.batch.sources import Source
from sd2c_core.models.model import Model
from sd2c_core.reading.corpus import Corpus, View, column_named
from sd2c_core.reporting.exports import check_output, write_tables
from sd2c_core.reporting.parquet import arrow_column
from sd2c_core.reporting.table import beside, our_columns, summary_sheets
from sd2c_core.sorting.labelling import Assignment, Labelling
from sd2c_core.text.documents import SKIPPED, read_documents

Chunk = tuple[int, pa.Array, Array]
"""Its number, its texts, and which rows are chosen."""
Labelled = tuple[int, dict[str, Array]]
Runner = Callable[[Model, Iterable[Chunk]], Iterator[Labelled]]


def label_chunk(model: Model, chunk: Chunk) -> Labelled:
    number, texts, chosen = chunk
    documents = read_documents(texts, model.settings.text, chosen)
    return number, {**model.label(documents)[0].arrays, "of_row": documents.of_row}


def in_this_process(model: Model, chunks: Iterable[Chunk]) -> Iterator[Labelled]:
    return (label_chunk(model, chunk) for chunk in chunks)


def parts_folder(output: Path) -> Path:
    return output.with_name(f".{output.name}.parts")


@dataclass
class Batch:
    source: Source
    model: Model
    view: View
    output: Path
    device: str = "auto"

    def __post_init__(self) -> None:
        self._folder = parts_folder(self.output)
        self._types: dict[str, set[pa.DataType]] = {}
        self._chunks = self.rows = 0

    def run(
        self,
        runner: Runner,
        mentions: bool,
        listener: Listener,
        chances: bool = False,
        tone: bool = False,
    ) -> list[str]:
        check_output(self.output)
        with explained(f'Could not write beside "{self.output}"', OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                (lock := FileLock(self._folder / "running.lock")).acquire(timeout=0)
            except Timeout:
                raise SD2CError(
                    f'Another sd2c label is writing "{self.output}". Wait for it.'
                ) from None
        is_spent = False
        try:
            notes = self._label(runner, mentions, listener, chances, tone)
            is_spent = True
        finally:
            lock.release()
            if is_spent or not any(self._folder.glob("labels-*")):
                shutil.rmtree(self._folder, ignore_errors=True)
        return notes

    def _label(
        self, runner: Runner, mentions: bool, listener: Listener, chances: bool, tone: bool
    ) -> list[str]:
        model = self.model if mentions or chances or tone else self.model.without_mentions()
        if chances or tone:
            model.required_head()
        same_model = (
            asdict(model.seeds),
            asdict(model.settings),
            model.scorer.centres,
            model.decider.support.slope,
            [part and asdict(part) for part in (model.head, model.teaching, model.divider)],
        )
        self._key = key_of("labels", self.source.fingerprint(), asdict(self.view), same_model)
        kept = ArrayCache(self._folder)
        for number, arrays in runner(model, self._unfinished(kept, listener)):
            kept.save(f"{self._key}-{number}", arrays)
        check_output(self.output, self.rows)
        if all(
            (self._result(kept, number).of_row == SKIPPED).all() for number in range(self._chunks)
        ):
            for part in self._folder.glob("labels-*"):
                part.unlink()
            raise SD2CError(f"No row has the values asked for in {quoted(self.view.where)}.")

        listener(Progress("Writing the output"))
        sheets = (
            summary_sheets(Tally.of(self._whole(kept), mentions))
            if self.output.suffix.lower() == ".xlsx"
            else None
        )
        tables = self._tables(kept, mentions, chances, listener if tone else None)
        # Within the folder, so that what a killed run leaves is cleared by the next.
        notes = write_tables(
            tables, whole := self._folder / self.output.name, sheets, self._schema()
        )
        with written_whole(self.output) as draft:
            whole.replace(draft)
        notes += filter(None, only(tone, why_no_tone(model.settings.text.language)))
        return [*model.doubts, *self.source.notes, *notes]

    def _unfinished(self, kept: ArrayCache, listener: Listener) -> Iterator[Chunk]:
        for number, table in enumerate(self.source.chunks()):
            if not number:
                self._settle_the_view(table)
                how = "".join(f" ({taken})" for taken in ["; ".join(self.source.taken)] if taken)
                listener(Progress(f"Reading the text in {quoted(self.view.text_columns)}{how}"))
            for name in table.columns:
                self._types.setdefault(name, set()).add(arrow_column(table[name]).type)
            self._chunks, self.rows = number + 1, self.rows + len(table)
            listener(Progress("Labelling rows", self.rows))
            if kept.load(f"{self._key}-{number}") is None:
                corpus = Corpus(self._completed(table), self.view)
                yield number, corpus.texts, corpus.chosen

    def _settle_the_view(self, table: pd.DataFrame) -> None:
        """The model's text columns, where the user names none and the table has them."""
        columns, doubts = self.view.text_columns, []
        if not columns:
            try:
                columns = tuple(column_named(table, name) for name in self.model.text_columns)
            except SD2CError:
                doubts = [
                    f"The model read {quoted(self.model.text_columns)}, which is not here, "
                    "so the text column is guessed."
                ]
        corpus = Corpus.of(table, replace(self.view, text_columns=columns), doubts)
        self.view = corpus.view
        self.source.notes |= dict.fromkeys(corpus.notes)

    def _completed(self, table: pd.DataFrame) -> pd.DataFrame:
        """Records need not all have the same keys."""
        for name in self._types.keys() - set(table.columns):
            table[name] = None
        return table[list(self._types)]

    def _result(self, kept: ArrayCache, number: int) -> Labelling:
        arrays = kept.load(f"{self._key}-{number}")
        if arrays is None:
            raise SD2CError(
                "The collection or its partial results changed during the job. Start it again."
            )
        of_row = arrays.pop("of_row")
        return Labelling(
            self.model.seeds, self.model.names, Assignment(**arrays), of_row, np.zeros(0, np.uint64)
        )

    def _whole(self, kept: ArrayCache) -> Labelling:
        parts = [self._result(kept, number) for number in range(self._chunks)]
        firsts = np.cumsum([0, *(len(part.assignment) for part in parts)])
        of_row = [
            np.where(part.of_row < 0, part.of_row, part.of_row + first)
            for part, first in zip(parts, firsts, strict=False)
        ]
        return replace(
            parts[0],
            assignment=Assignment.joined([p.assignment for p in parts]),
            of_row=np.concatenate(of_row),
        )

    def _tables(
        self, kept: ArrayCache, mentions: bool, chances: bool, of_tone: Listener | None
    ) -> Iterator[pd.DataFrame]:
        """With a listener for it, the tone is read too."""
        for number, table in enumerate(self.source.chunks()):
            result = self._result(kept, number)
            if len(result.of_row) != len(table):
                raise SD2CError("The collection changed during the job. Start it again.")
            table, tones = self._completed(table), None
            if of_tone:
                corpus, settings = Corpus(table, self.view), self.model.settings
                documents = read_documents(corpus.texts, settings.text, corpus.chosen)
                tones = read_tones(documents, result, kept, self.device, of_tone)
            yield beside(table, our_columns(result, mentions, chances=chances, tones=tones))

    def _schema(self) -> pa.Schema:
        def common(types: set[pa.DataType]) -> pa.DataType:
            types = types - {pa.null()}
            if types == {pa.int64(), pa.float64()}:
                return pa.float64()
            return types.pop() if len(types) == 1 else pa.large_string()

        return pa.schema((name, common(types)) for name, types in self._types.items())
