"""Give a batch of texts as one prompt for a chat window, and take the reply that is pasted back.

A text's number comes from its hash, and not from its place in the batch. So the reply to an earlier
batch, pasted by mistake, labels nothing.
"""

from dataclasses import dataclass, replace

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, include_if, pluralise, quote_names
from sd2c_core.labels import LabelAction
from sd2c_core.llm.codebook import Codebook
from sd2c_core.llm.prompt import Item, make_items, split_by_size, write_prompt
from sd2c_core.llm.reading_plan import ReadingPlan, group_by_question
from sd2c_core.llm.replies import join_parts, parse_reply
from sd2c_core.llm.trial import TRIAL_TEXTS

BYTES_PER_PASTED_TEXT = 400
"""A batch of long texts has fewer of them, since a chat window limits a message's length."""
_FIRST_ID, _N_IDS = 100_000, 900_000
_MAX_LISTED_IDS = 12


@dataclass(frozen=True)
class PastedBatch:
    """A PastedBatch is one prompt, with what is needed to read its reply."""

    plan: ReadingPlan
    documents: Array
    items: list[Item]
    codebook: Codebook
    prompt: str

    @classmethod
    def from_plan(cls, plan: ReadingPlan, max_texts: int, context: str) -> "PastedBatch | None":
        """Return the next batch: of the trial, or unfinished texts, or the most doubtful ones.

        There is none once all is read, or while a complete trial waits for the user's verdict.
        """
        if plan.is_accepted:
            documents = plan.pick_next(max_texts)
        else:
            documents = plan.pick_trial(max(TRIAL_TEXTS - int(plan.was_sent.sum()), 0))
        if not len(documents):
            return None
        positions, documents = group_by_question(documents, plan.is_unanswered[documents])[0]
        texts = plan.get_texts(documents[:max_texts])
        span = next(split_by_size(texts, max_texts, BYTES_PER_PASTED_TEXT * max_texts))
        hashes = plan.learner.base.document_ids[documents[span]]
        items = make_items(texts[span], ids=(_FIRST_ID + hashes % np.uint64(_N_IDS)).tolist())
        codebook = plan.make_codebook(positions)
        return cls(plan, documents[span], items, codebook, write_prompt(items, codebook, context))

    def read_reply(self, reply: str) -> tuple[LabelAction, list[str]]:
        """Return the labels in a pasted reply, and messages on what was taken and what is missing.

        Raise if it holds none.
        """
        parsed = parse_reply(reply, self.items, self.codebook)
        replies = join_parts(self.items, parsed.names_by_id, self.codebook)
        is_taken = np.array([names is not None for names in replies])
        unknown = include_if(
            parsed.unknown_names,
            f"It gave names that no cluster has: {quote_names(parsed.unknown_names, 5)}.",
        )
        if not is_taken.any():
            if parsed.n_foreign and not parsed.names_by_id:
                cause = "Its ids are not those of this batch. Is it the reply to an earlier one?"
            else:
                cause = 'Paste the whole reply, with its entries of "id" and "clusters".'
            raise SD2CError(" ".join(["Nothing was taken from that reply.", *(unknown or [cause])]))
        taken = [names for names in replies if names is not None]
        action = self.plan.encode_replies(self.documents[is_taken], self.codebook, taken)
        description = f"Pasted the labels of {pluralise(len(taken), 'text')}"
        messages = [f"Took {len(taken)} of {pluralise(len(replies), 'text')}."]
        if missing := [item.id for item in self.items if item.id not in parsed.names_by_id]:
            listed = ", ".join(map(str, missing[:_MAX_LISTED_IDS]))
            more = (
                f" and {len(missing) - _MAX_LISTED_IDS} more" if missing[_MAX_LISTED_IDS:] else ""
            )
            messages.append(f"Missing, and still to be read: the ids {listed}{more}.")
        return replace(action, description=description), messages + unknown
