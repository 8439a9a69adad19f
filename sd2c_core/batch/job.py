"""Run `sd2c label`: predict the clusters of a large input chunk by chunk, and write one output.

The input is read twice. The first pass labels each chunk of rows and saves the result as a
checkpoint, so that a second start does only the rest. The second pass writes each row with its
result. No row is lost or repeated, because a checkpoint exists whole or not at all, and the output
follows the input's own order.

Besides its one main cluster, a row can be given its *mentions* (all the clusters that it speaks
about), their *chances* (probabilities) and their *tone* (sentiment).
"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from filelock import FileLock, Timeout

from sd2c_core.assignment import Assignment, Clustering
from sd2c_core.base.array_cache import ArrayCache, make_cache_key
from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import SD2CError, explain_errors, include_if, quote_names
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.batch.chunks import (
    DOCUMENT_IDS,
    DOCUMENT_OF_ROW,
    Chunk,
    ChunkResult,
    ChunkRunner,
    label_chunk,
)
from sd2c_core.batch.sources import ChunkedSource
from sd2c_core.counting import Readership, Tally, describe_outdated_labels
from sd2c_core.findings import compute_tones, explain_missing_tone
from sd2c_core.models import Model
from sd2c_core.reading import (
    ColumnOptions,
    Corpus,
    CorpusView,
    attach_column_options,
    describe_skipped_totals,
    find_column,
    resolve_row_choice,
)
from sd2c_core.reporting import (
    WHOLE_TABLE_SUFFIXES,
    ResultFile,
    append_output_columns,
    build_output_columns,
    build_summary_sheets,
    check_output_path,
    to_arrow_column,
    write_table_file,
)
from sd2c_core.text import SKIPPED, read_documents

_CHECKPOINT_PREFIX = "labels"


def run_in_process(model: Model, chunks: Iterable[Chunk]) -> Iterator[ChunkResult]:
    """Label the chunks one after another in this process. This is the default `ChunkRunner`."""
    return (label_chunk(model, chunk) for chunk in chunks)


def get_checkpoint_folder(output: Path) -> Path:
    """Return the hidden folder, beside the output file, that holds a job's checkpoints."""
    return output.with_name(f".{output.name}.parts")


@dataclass(frozen=True)
class _ExtraColumns:
    """These are the optional output columns. All but the last are written for every cluster."""

    mentions: bool
    """Whether the row mentions the cluster. A row has one main cluster, but may mention several."""
    chances: bool
    """The probability of that mention."""
    tone: bool
    """The sentiment of that mention."""
    numbers: bool
    """The numbers of the row's clusters."""


@dataclass
class BatchJob:
    """A BatchJob labels every row of one input with one model, and can resume if it is stopped.

    After `run`, `n_rows` is the number of rows that were written, and `readership` says how many of
    them a language model had read before the model was saved.
    """

    source: ChunkedSource
    model: Model
    view: CorpusView
    """The text columns and the row filter. The first chunk settles what is not named."""
    output: Path
    device: str = "auto"
    """Where the sentiment model runs, if the tone is asked for."""
    choose_column_options: Callable[[pd.DataFrame], Mapping[str, ColumnOptions]] = lambda _: {}
    """Given the first chunk, this returns the user's corrections to the reading of its columns."""

    def __post_init__(self) -> None:
        self._folder = get_checkpoint_folder(self.output)
        self._checkpoints = ArrayCache(self._folder)
        self._job_key = ""
        # The first pass fills these in.
        self._column_types: dict[str, set[pa.DataType]] = {}
        self._n_chunks = 0
        self.n_rows = 0
        # The second pass fills this in.
        self.readership = Readership()

    def run(
        self,
        runner: ChunkRunner,
        mentions: bool,
        on_progress: ProgressCallback,
        chances: bool = False,
        tone: bool = False,
        numbers: bool = False,
    ) -> list[str]:
        """Label the input with `runner`, write the output, and return warnings for the user.

        `mentions`, `chances` and `tone` each add a column for every cluster, and `numbers` adds
        the clusters' numbers.
        """
        check_output_path(self.output)
        extras = _ExtraColumns(mentions=mentions, chances=chances, tone=tone, numbers=numbers)
        with self._hold_checkpoint_folder():
            model = self._prepare_model(extras)
            self._label_chunks(runner, model, on_progress)
            check_output_path(self.output, self.n_rows)
            self._check_any_row_selected()
            output_warnings = self._write_output(extras, on_progress)
        if tone and (reason := explain_missing_tone(model.settings.text.language)):
            output_warnings.append(reason)
        output_warnings += include_if(self._outdated_warning, self._outdated_warning)
        output_warnings += include_if(
            self.readership.n_read and self.readership.n_unread,
            "A saved model does not ask the language model about new texts. So a difference from "
            "the counts of texts that it read could come from the reader.",
        )
        return [*model.warnings, *self.source.notes, *output_warnings]

    @property
    def _outdated_warning(self) -> str:
        model = self.model
        return describe_outdated_labels(model.model_labels, model.seeds, model.settings)

    @contextmanager
    def _hold_checkpoint_folder(self) -> Iterator[None]:
        """Lock the folder against other jobs, and remove it unless there is work to resume."""
        with explain_errors(f'Could not write beside "{self.output}"', OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self._folder / "running.lock")
            try:
                lock.acquire(timeout=0)
            except Timeout:
                raise SD2CError(
                    f'Another sd2c label is writing "{self.output}". Wait for it.'
                ) from None
        is_finished = False
        try:
            yield
            is_finished = True
        finally:
            lock.release()
            if is_finished or not self._list_checkpoints():
                shutil.rmtree(self._folder, ignore_errors=True)

    def _prepare_model(self, extras: _ExtraColumns) -> Model:
        """Return the model, without its head for mentions if no column needs that."""
        if extras.chances or extras.tone:
            self.model.require_head()
            return self.model
        return self.model if extras.mentions else self.model.drop_head()

    # The first pass.

    def _label_chunks(
        self, runner: ChunkRunner, model: Model, on_progress: ProgressCallback
    ) -> None:
        """Save a checkpoint for every chunk that has none."""
        # A checkpoint is reused only for the same input files, view and model.
        self._job_key = make_cache_key(
            _CHECKPOINT_PREFIX,
            self.source.make_fingerprint(),
            asdict(self.view),
            _make_model_fingerprint(model),
        )
        for number, arrays in runner(model, self._iter_unlabelled_chunks(on_progress)):
            self._checkpoints.save(self._get_checkpoint_key(number), arrays)

    def _iter_unlabelled_chunks(self, on_progress: ProgressCallback) -> Iterator[Chunk]:
        """Yield the chunks that have no checkpoint, and record the size and types of them all."""
        for number, table in enumerate(self.source.iter_chunks()):
            if number == 0:
                self._resolve_view(table)
                # The chosen cells depend on how their columns are read.
                self._job_key = make_cache_key(self._job_key, self.view.chosen_cells)
                on_progress(Progress(self._describe_reading()))
            for name in table.columns:
                self._column_types.setdefault(name, set()).add(to_arrow_column(table[name]).type)
            if not self.view.keeps_totals:
                self.source.add_notes(describe_skipped_totals(table))
            self._n_chunks = number + 1
            self.n_rows += len(table)
            on_progress(Progress("Labelling rows", self.n_rows))
            if self._checkpoints.load(self._get_checkpoint_key(number)) is None:
                corpus = Corpus(self._add_missing_columns(table), self.view)
                yield Chunk(
                    number=number,
                    texts=corpus.get_texts(self.model.settings.text),
                    row_mask=corpus.row_mask,
                )

    def _resolve_view(self, table: pd.DataFrame) -> None:
        """Choose the text columns: the user's, or else the model's, or else a guess."""
        columns = self.view.text_columns
        notes = []
        if not columns:
            try:
                columns = tuple(find_column(table, name) for name in self.model.text_columns)
            except SD2CError:
                notes.append(
                    f"The model read {quote_names(self.model.text_columns)}, which is not here, "
                    "so the text column is guessed."
                )
        corpus = Corpus.from_table(table, replace(self.view, text_columns=columns), notes)
        self.view = corpus.view
        self.source.add_notes(corpus.notes)
        column_options = self.choose_column_options(table)
        if self.view.where:
            # A column's reading comes from all of it, so that every chunk is filtered alike.
            filter_columns = self.source.read_columns(list(self.view.where))
            attach_column_options(filter_columns, column_options)
            self.view = resolve_row_choice(filter_columns, self.view)

    def _describe_reading(self) -> str:
        message = f"Reading the text in {quote_names(self.view.text_columns)}"
        options = "; ".join(self.source.options_used)
        return f"{message} ({options})" if options else message

    def _add_missing_columns(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give a chunk every column seen so far, since JSON records may differ in their keys."""
        for name in self._column_types.keys() - set(table.columns):
            table[name] = None
        return table[list(self._column_types)]

    def _check_any_row_selected(self) -> None:
        """Raise if the row filter skipped every row, and leave nothing to resume."""
        clusterings = map(self._load_chunk_clustering, range(self._n_chunks))
        if all((clustering.document_of_row == SKIPPED).all() for clustering in clusterings):
            for path in self._list_checkpoints():
                path.unlink()
            raise SD2CError(f"No row has the values asked for in {quote_names(self.view.where)}.")

    # The checkpoints.

    def _get_checkpoint_key(self, number: int) -> str:
        return f"{self._job_key}-{number}"

    def _list_checkpoints(self) -> list[Path]:
        return list(self._folder.glob(f"{_CHECKPOINT_PREFIX}-*"))

    def _load_chunk_clustering(self, number: int) -> Clustering:
        arrays = self._checkpoints.load(self._get_checkpoint_key(number))
        if arrays is None:
            raise SD2CError(
                "The collection or its partial results changed during the job. Start it again."
            )
        document_of_row = arrays.pop(DOCUMENT_OF_ROW)
        labels = self.model.model_labels
        # The output needs the ids only to say which texts a language model has read.
        ids = np.zeros(0, np.uint64) if labels is None else arrays.pop(DOCUMENT_IDS)
        return Clustering(
            seeds=self.model.seeds,
            names=self.model.names,
            assignment=Assignment(**arrays),
            document_of_row=document_of_row,
            document_ids=ids,
            model_labels=labels and labels.select(ids),
        )

    def _load_whole_clustering(self) -> Clustering:
        """Join the results of all chunks, numbering each one's documents after the last one's."""
        clusterings = [self._load_chunk_clustering(number) for number in range(self._n_chunks)]
        assignments = [clustering.assignment for clustering in clusterings]
        offsets = np.cumsum([0, *map(len, assignments[:-1])])
        document_of_row = []
        for clustering, offset in zip(clusterings, offsets, strict=True):
            documents = clustering.document_of_row
            # A negative number is no document, but the reason why the row has none.
            document_of_row.append(np.where(documents < 0, documents, documents + offset))
        ids = np.concatenate([clustering.document_ids for clustering in clusterings])
        labels = self.model.model_labels
        return replace(
            clusterings[0],
            document_ids=ids,
            model_labels=labels and labels.select(ids),
            assignment=Assignment.concatenate(assignments),
            document_of_row=np.concatenate(document_of_row),
        )

    # The second pass.

    def _write_output(self, extras: _ExtraColumns, on_progress: ProgressCallback) -> list[str]:
        """Write the output file, and return warnings about what its format could not hold."""
        on_progress(Progress("Writing the output"))
        # The file is written within the folder, so that the next job clears what a killed one left.
        staged_file = self._folder / self.output.name
        chunks = self._iter_output_chunks(extras, on_progress)
        if self.output.suffix.lower() in WHOLE_TABLE_SUFFIXES:
            warnings = self._join_chunks(chunks, extras).write(staged_file)
        else:
            schema = pa.schema(
                (name, _choose_common_type(types)) for name, types in self._column_types.items()
            )
            tables = (append_output_columns(table, columns) for table, columns in chunks)
            warnings = write_table_file(tables, staged_file, schema=schema)
        with write_atomically(self.output) as draft:
            staged_file.replace(draft)
        return warnings

    def _join_chunks(
        self, chunks: Iterable[tuple[pd.DataFrame, pd.DataFrame]], extras: _ExtraColumns
    ) -> ResultFile:
        """Gather all rows in memory, for a format that cannot be written in parts."""
        tables, output_columns = zip(*chunks, strict=True)
        first_attrs = tables[0].attrs
        for name, types in self._column_types.items():
            if len(types) > 1:  # Pandas would choose a common type, and round long ids to floats.
                for table in tables:
                    table[name] = table[name].astype(object)
        whole_table = pd.concat(tables, ignore_index=True)
        whole_table.attrs = first_attrs
        tally = Tally.from_clustering(self._load_whole_clustering(), by_mentions=extras.mentions)
        return ResultFile(
            table=whole_table,
            output_columns=pd.concat(output_columns, ignore_index=True),
            tally=tally,
            sheets=build_summary_sheets(tally, warning=self._outdated_warning),
            warning=self._outdated_warning,
        )

    def _iter_output_chunks(
        self, extras: _ExtraColumns, on_progress: ProgressCallback
    ) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Read the input again, and yield each chunk with the columns of its result."""
        for number, table in enumerate(self.source.iter_chunks()):
            clustering = self._load_chunk_clustering(number)
            if len(clustering.document_of_row) != len(table):
                raise SD2CError("The collection changed during the job. Start it again.")
            self.readership = self.readership.add(Tally.from_clustering(clustering).readership)
            table = self._add_missing_columns(table)
            tones = None
            if extras.tone:
                corpus = Corpus(table, self.view)
                documents = read_documents(
                    corpus.get_texts(self.model.settings.text),
                    self.model.settings.text,
                    corpus.row_mask,
                )
                tones = compute_tones(
                    documents, clustering, self._checkpoints, self.device, on_progress
                )
            result_columns = build_output_columns(
                clustering,
                mentions=extras.mentions,
                chances=extras.chances,
                numbers=extras.numbers,
                tones=tones,
            )
            yield table, result_columns


def _make_model_fingerprint(model: Model) -> tuple[object, ...]:
    """Return enough of a model to tell it from any other."""
    optional_parts = (model.head, model.teaching, model.subcluster_classifier, model.locks)
    return (
        asdict(model.seeds),
        asdict(model.settings),
        model.topics.log_probabilities if model.topics else model.scorer.centres,
        model.assigner.gate.slope,
        [part and asdict(part) for part in optional_parts],
    )


def _choose_common_type(types: set[pa.DataType]) -> pa.DataType:
    """Return one Arrow type for a column that has had these types in different chunks."""
    types = types - {pa.null()}
    if types == {pa.int64(), pa.float64()}:
        return pa.float64()
    return types.pop() if len(types) == 1 else pa.large_string()
