"""Let a language model that the user chose label texts, and check its work. All of it is optional.

`codebook` and `prompt` say what is asked, and `replies` parses the answer, for a server and for a
chat window (`pasting`) alike. `endpoint`, `client` and `chat_model` reach a server. `reading_plan`
chooses the texts, `reader` asks about them, and `reply_log` stores the replies as they come.
`stored_replies` spares asking twice, and `trial` stops a model that would do harm. What its labels
do to a result is in `sd2c_core.mentions`.

A model can also draft clusters (`drafting`, `draft_replies`), judge mentions (`tone`) and word a
briefing's points (`points`).
"""

from sd2c_core.llm.asking import ask_model
from sd2c_core.llm.chat_model import ChatModel, list_models
from sd2c_core.llm.cost import ReadingCost
from sd2c_core.llm.doubts import attach_doubts
from sd2c_core.llm.draft_replies import Draft
from sd2c_core.llm.drafting import DraftRequest
from sd2c_core.llm.endpoint import (
    MODEL_VARIABLE,
    PRESETS,
    URL_VARIABLE,
    WHAT_IS_SENT,
    Endpoint,
    read_host_endpoint,
)
from sd2c_core.llm.pasting import PastedBatch
from sd2c_core.llm.points import PointQuestion, write_sentences
from sd2c_core.llm.reader import Labeller, Reader, name_labeller, write_next_prompt
from sd2c_core.llm.reading_plan import ReadingKind, ReadingPlan
from sd2c_core.llm.reply_log import ReplyLog
from sd2c_core.llm.stored_replies import StoredReplies
from sd2c_core.llm.tone import COMPLAINT, NO_VERDICT, PRAISE, ToneQuestions, hash_tone_asker
from sd2c_core.llm.trial import TRIAL_TEXTS, Trial

__all__ = [
    "COMPLAINT",
    "MODEL_VARIABLE",
    "NO_VERDICT",
    "PRAISE",
    "PRESETS",
    "TRIAL_TEXTS",
    "URL_VARIABLE",
    "WHAT_IS_SENT",
    "ChatModel",
    "Draft",
    "DraftRequest",
    "Endpoint",
    "Labeller",
    "PastedBatch",
    "PointQuestion",
    "Reader",
    "ReadingCost",
    "ReadingKind",
    "ReadingPlan",
    "ReplyLog",
    "StoredReplies",
    "ToneQuestions",
    "Trial",
    "ask_model",
    "attach_doubts",
    "hash_tone_asker",
    "list_models",
    "name_labeller",
    "read_host_endpoint",
    "write_next_prompt",
    "write_sentences",
]
