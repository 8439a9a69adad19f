"""Have a language model read a run's texts: a trial, and then all of them or a budget.

Under a budget the reading goes in rounds. Each takes the most doubtful texts, and SD2C learns the
others from the replies before it chooses again. The model is any `Labeller`; a `ChatModel` gets
several requests at once, and its replies are logged as they arrive.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, pluralise
from sd2c_core.base.progress import Progress, ProgressCallback, ignore_progress
from sd2c_core.labels import LabelAction
from sd2c_core.llm.chat_model import (
    MAX_BATCH_BYTES,
    MAX_BATCH_TEXTS,
    ChatModel,
    split_into_requests,
)
from sd2c_core.llm.codebook import Codebook
from sd2c_core.llm.parallel import run_in_parallel
from sd2c_core.llm.prompt import make_items, split_by_size, write_prompt
from sd2c_core.llm.reading_plan import ReadingKind, ReadingPlan, group_by_question
from sd2c_core.llm.replies import match_names
from sd2c_core.llm.reply_log import ReplyLog
from sd2c_core.llm.stored_replies import StoredReplies, hash_asker
from sd2c_core.llm.trial import TRIAL_TEXTS, Trial

Labeller = Callable[[list[str], Mapping[str, str]], Sequence[Sequence[str] | None]]
"""It takes texts and a codebook, and returns each text's names, or None if it could not tell."""

N_ROUNDS = 8
_MAX_FAILED_IN_A_ROW = 60
"""After so many unusable replies the model or its server is broken, and more would be wasted."""
_STOPPING = "Stopping once the replies under way are in. Cancel again to stop without them."


@dataclass(frozen=True)
class _Batch:
    documents: Array
    texts: list[str]
    codebook: Codebook


class Reader:
    """A Reader asks one model about one run's texts, and keeps `plan` up to date as it goes."""

    def __init__(
        self, llm: Labeller, plan: ReadingPlan, on_progress: ProgressCallback = ignore_progress
    ) -> None:
        self.llm, self.plan, self.on_progress = llm, plan, on_progress
        self.should_stop: Callable[[], bool] = lambda: False
        """Once this is true, a `ChatModel` gets no more batches, and its last are waited for."""
        self.n_sent = 0
        """The number of texts that were sent, and not answered from a log."""
        self._log: ReplyLog | None = None
        self._stored = StoredReplies(plan.align([]).values)
        self._n_done = self._n_total = self._n_failed_in_a_row = 0
        self._started = time.monotonic()

    def open_log(self, path: Path) -> None:
        """Log the replies at `path`, and take those in its folder in place of asking again."""
        assert isinstance(self.llm, ChatModel)
        self._stored = StoredReplies.from_folder(path.parent, self.llm, self.plan)
        definitions = self.plan.start_action("reading").definitions
        self._log = ReplyLog(path)
        self._log.create(hash_asker(self.llm, self.plan), definitions.values())

    def run_trial(self, limit: int = TRIAL_TEXTS) -> Trial:
        """Ask about a few random texts, and return how the model did. Nothing is applied yet."""
        documents = self.plan.pick_trial(limit)
        self._start_counting(len(documents))
        self._ask(documents, "trial")
        return self.plan.judge(self.plan.record.actions[-1:])

    def read(self, n_new: int, unfinished: Array) -> None:
        """Put the model's labels in force, and ask about up to `n_new` unread texts.

        First come the `unfinished` documents, which failed before or have an outdated label. Then
        come those whose reply is stored, since they cost nothing.
        """
        self.plan = self.plan.add(self.plan.start_action("reading"))
        n_unread = int((~self.plan.was_sent).sum())
        n_new = min(n_new, n_unread)
        self._start_counting(len(unfinished) + n_new)
        self._ask(unfinished, "reading")
        stored = self.plan.pick_doubtful(n_new, among=self._stored.list_unread(self.plan))
        self._ask(stored, "reading")
        n_new, n_unread = n_new - len(stored), n_unread - len(stored)
        # Where all are read anyway, there is nothing to choose between rounds.
        n_rounds = 1 if n_new == n_unread else min(N_ROUNDS, math.ceil(n_new / MAX_BATCH_TEXTS))
        for size in np.diff(np.linspace(0, n_new, n_rounds + 1).astype(int)):
            if self.should_stop():
                return
            self._report_progress()
            self._ask(self.plan.pick_doubtful(size), "reading")

    def _ask(self, documents: Array, kind: ReadingKind) -> None:
        """Get these documents' missing labels, and add them to the plan even if that breaks off."""
        answered: list[LabelAction] = []

        def store(batch: LabelAction) -> None:
            if self._log:
                self._log.append(batch)
            answered.append(batch)

        def label(batch: _Batch) -> list[list[str] | None]:
            replies = _validate_replies(self.llm(list(batch.texts), batch.codebook), batch)
            store(plan.encode_replies(batch.documents, batch.codebook, replies))
            return replies

        plan = self.plan
        try:
            if (stored := self._stored.encode(plan, documents)).documents:
                store(stored)
            is_unanswered = self._stored.mark_missing(plan)[documents]
            batches = list(_make_batches(plan, documents, is_unanswered))
            self._n_done += int((~is_unanswered.any(axis=1)).sum())
            is_chat_model = isinstance(self.llm, ChatModel)
            # Any other callable stays in its caller's thread, since it may not be safe in others.
            results = (
                run_in_parallel(label, batches, self._report_progress, self.should_stop)
                if is_chat_model
                else map(label, batches)
            )
            for replies in results:
                self._count_replies(replies)
        finally:
            self.plan = plan.add(_join_batches(plan.start_action(kind), list(answered)))

    def _count_replies(self, replies: list[list[str] | None]) -> None:
        self.n_sent += len(replies)
        self._n_done += len(replies)
        has_failed = all(names is None for names in replies)
        self._n_failed_in_a_row = self._n_failed_in_a_row + len(replies) if has_failed else 0
        if self._n_failed_in_a_row >= _MAX_FAILED_IN_A_ROW and isinstance(self.llm, ChatModel):
            raise SD2CError(
                f"{self.llm.name} was stopped: {self._n_failed_in_a_row} texts in a row got "
                f"no usable reply. {self.llm.commonest_failure}"
            )
        self._report_progress()

    def _start_counting(self, n_total: int) -> None:
        self._n_done, self._n_total = 0, n_total

    def _report_progress(self) -> None:
        if self.should_stop():
            self.on_progress(Progress(_STOPPING))
            return
        seconds_left = None
        if self.n_sent:
            seconds_per_text = (time.monotonic() - self._started) / self.n_sent
            seconds_left = seconds_per_text * (self._n_total - self._n_done)
        stage = f"{self.plan.model} is reading"
        self.on_progress(Progress(stage, self._n_done, self._n_total, seconds_left=seconds_left))


def write_next_prompt(plan: ReadingPlan, context: str, stored: StoredReplies | None = None) -> str:
    """Return the first prompt that a `ChatModel` would be sent next, for the user to see."""
    if stored and plan.has_had_trial:
        plan = plan.add(
            stored.encode(plan, np.r_[plan.unfinished_documents, stored.list_unread(plan)])
        )
    documents = plan.pick_next(MAX_BATCH_TEXTS) if plan.has_had_trial else plan.pick_trial()
    if not len(documents):
        return "Nothing is left to send."
    batch = next(_make_batches(plan, documents, plan.is_unanswered[documents]))
    return write_prompt(split_into_requests(make_items(batch.texts))[0], batch.codebook, context)


def name_labeller(llm: Labeller) -> str:
    """Return the name under which a model's labels are kept and shown."""
    return str(getattr(llm, "name", None) or getattr(llm, "__name__", type(llm).__name__))


def _make_batches(plan: ReadingPlan, documents: Array, is_unanswered: Array) -> Iterator[_Batch]:
    for positions, group in group_by_question(documents, is_unanswered):
        codebook, texts = plan.make_codebook(positions), plan.get_texts(group)
        for span in split_by_size(texts, MAX_BATCH_TEXTS, MAX_BATCH_BYTES):
            yield _Batch(group[span], texts[span], codebook)


def _validate_replies(replies: object, batch: _Batch) -> list[list[str] | None]:
    """Return a labeller's replies as lists, or raise if they break its contract."""
    expected = "A language model must return a list of names, or None, for each text"
    if isinstance(replies, str | Mapping) or not isinstance(replies, Iterable):
        raise SD2CError(f"{expected}, but this one returned a {type(replies).__name__}.")
    validated: list[list[str] | None] = []
    for names in replies:
        if names is not None and (isinstance(names, str) or not isinstance(names, Iterable)):
            raise SD2CError(f"{expected}, but this one gave a text a {type(names).__name__}.")
        known, unknown = match_names([] if names is None else list(names), batch.codebook)
        validated.append(None if names is None or unknown else known)
    if len(validated) != len(batch.texts):
        n_texts = pluralise(len(batch.texts), "text")
        raise SD2CError(f"{expected}, but this one returned {len(validated)} for {n_texts}.")
    return validated


def _join_batches(action: LabelAction, batches: list[LabelAction]) -> LabelAction:
    documents = tuple(id_ for batch in batches for id_ in batch.documents)
    marks = {key: "".join(batch.marks[key] for batch in batches) for key in action.definitions}
    return replace(action, documents=documents, marks=marks)
