"""Find the replies that a model has given before, so that they are not paid for again.

They are those in a folder's logs, from the same model at the same address, asked in the same way.
They need not be in force: they may have been undone, or given for another seed set.
"""

from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

import numpy as np

from sd2c_core.base.arrays import Array, any_along_axis
from sd2c_core.labels import (
    BLANK_MARK,
    MAIN_MARK,
    NO,
    NO_MARK,
    UNLABELLED,
    YES,
    YES_MARK,
    LabelAction,
)
from sd2c_core.llm.chat_model import ChatModel
from sd2c_core.llm.reading_plan import ReadingPlan
from sd2c_core.llm.reply_log import find_logs


@dataclass(frozen=True)
class StoredReplies:
    """StoredReplies are one model's earlier labels for a run's documents."""

    values: Array
    """(documents, clusters) Each is YES, NO or UNLABELLED."""

    @classmethod
    def from_folder(cls, folder: Path, llm: ChatModel, plan: ReadingPlan) -> "StoredReplies":
        """Read the logs in a folder, for the plan's documents and clusters."""
        action, logs = plan.start_action("reading"), find_logs(folder, hash_asker(llm, plan))
        return cls(plan.align([log.fill(action) for log in logs]).values)

    def mark_missing(self, plan: ReadingPlan) -> Array:
        """Return the (documents, clusters) mask of the labels that only a request can give."""
        return plan.is_unanswered & (self.values == UNLABELLED)

    def list_unread(self, plan: ReadingPlan) -> Array:
        """Return the documents that the plan has yet to read, but whose whole reply is here."""
        return np.flatnonzero(~plan.was_sent & ~any_along_axis(self.mark_missing(plan)))

    def encode(self, plan: ReadingPlan, documents: Array) -> LabelAction:
        """Return a reading with the labels here that the plan lacks for these documents."""
        values = np.where(plan.is_unanswered[documents], self.values[documents], UNLABELLED)
        has_any = (values != UNLABELLED).any(axis=1)
        yes_mark = YES_MARK if plan.takes_several else MAIN_MARK
        marks = np.select([values == YES, values == NO], [yes_mark, NO_MARK], BLANK_MARK)
        return plan.encode_marks(documents[has_any], marks[has_any])

    def count_free(self, plan: ReadingPlan, n_new: int) -> int:
        """Count the texts that need no request, of the unfinished ones and `n_new` unread ones."""
        is_missing = any_along_axis(self.mark_missing(plan)[plan.unfinished_documents])
        return int((~is_missing).sum()) + min(n_new, len(self.list_unread(plan)))


def hash_asker(llm: ChatModel, plan: ReadingPlan) -> str:
    """Return a hash of all but the codebook that a reply depends on."""
    asked_how = repr((llm.name, llm.endpoint.url, llm.context, plan.choice))
    return f"labels-{blake2b(asked_how.encode(), digest_size=8).hexdigest()}"
