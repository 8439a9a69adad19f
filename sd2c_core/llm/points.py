"""Have a language model say in one sentence what a *point*, a group of similar passages, says.

A briefing's numbers and quotes never come from a model, so a sentence that holds either is refused.
The sentence is asked for in English, like the rest of a briefing, so that a number is known in
words too.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sd2c_core.base.errors import pluralise
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.llm.chat_model import ChatModel
from sd2c_core.llm.parallel import run_in_parallel
from sd2c_core.llm.prompt import render_template
from sd2c_core.llm.replies import iter_json_objects

_MAX_WORDS = 14
_MAX_CHARACTERS = 130
"""A line of a slide has room for this much, which allows a few words more than are asked for."""
_MIN_COPIED_WORDS = 7
"""So many words in a row from one passage are a quotation, with or without marks."""
_REPLY_TOKENS = 120
_SCHEMA = {
    "type": "object",
    "properties": {"sentence": {"type": "string"}},
    "required": ["sentence"],
    "additionalProperties": False,
}
_NUMBER_WORD = re.compile(
    r"\b(zero|(?<!\bno[ -])one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twice"
    r"|(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|(dozen|hundred|thousand|million|billion|trillion|third|quarter|fifth|tenth)s?"
    r"|half|per ?cent|majority|minority|(?<!\bthe )most)\b",
    re.IGNORECASE,
)
# A single mark opens a quotation only at the start of a word. Elsewhere it is an apostrophe.
_QUOTATION_MARK = re.compile(r"""["“”„«»‹›「」『』＂`]|(?<!\w)['‘’‚]\w""")


@dataclass(frozen=True)
class PointQuestion:
    """A PointQuestion holds all that a model is told about one point."""

    theme: str
    passages: tuple[str, ...]
    """They are sent as they are, so they must be masked already."""

    def write_prompt(self, context: str) -> str:
        """Return the whole message that is sent."""
        return render_template("point", question=self, context=context, max_words=_MAX_WORDS)

    def find_fault(self, sentence: str) -> str:
        """Return why a sentence is refused, as the end of "it ...", or "" if it may be shown."""
        if not any(map(str.isalpha, sentence)) or not sentence.isprintable():
            return "was not in the form asked for"
        if any(map(str.isnumeric, sentence)) or _NUMBER_WORD.search(sentence):
            return "held a number"
        runs = _list_word_runs(sentence)
        is_copied = any(runs & _list_word_runs(passage) for passage in self.passages)
        if is_copied or _QUOTATION_MARK.search(sentence):
            return "held a quotation"
        return "was too long for a slide" if len(sentence) > _MAX_CHARACTERS else ""


def write_sentences(
    llm: ChatModel,
    questions: Sequence[PointQuestion],
    on_sentence: Callable[[int, str], None],
    on_progress: ProgressCallback,
) -> list[str]:
    """Ask about each point, and return warnings about those that got no sentence.

    `on_sentence` gets a question's index and its sentence as each arrives, so that a failure or a
    cancel loses none that is paid for.
    """
    from sd2c_core.llm.client import UnansweredError

    n_done, problems = 0, Counter[str]()

    def ask(index: int) -> tuple[int, str, str]:
        """Return the index, the sentence, and what is wrong with it."""
        question = questions[index]
        try:
            reply = llm.client.complete(question.write_prompt(llm.context), _SCHEMA, _REPLY_TOKENS)
        except UnansweredError as error:
            return index, "", str(error)
        sentence = _parse_sentence(reply)
        fault = question.find_fault(sentence)
        return index, sentence, fault and f"Its reply {fault}."

    def report() -> None:
        on_progress(Progress(f"{llm.name} is writing the points", n_done, len(questions)))

    report()
    for index, sentence, problem in run_in_parallel(ask, range(len(questions)), report):
        if problem:
            problems[problem] += 1
        else:
            on_sentence(index, sentence)
        n_done += 1
        report()
    return [
        f"{llm.name} gave no usable sentence for {pluralise(n_points, 'point')}. {problem}"
        for problem, n_points in problems.most_common()
    ]


def _parse_sentence(reply: str) -> str:
    """Return the sentence in a reply, on one line, or "" if the reply has none."""
    sentence = next(iter_json_objects(reply, ["sentence"]), {}).get("sentence")
    return " ".join(sentence.split()) if isinstance(sentence, str) else ""


def _list_word_runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    starts = range(len(words) - _MIN_COPIED_WORDS + 1)
    return {tuple(words[start : start + _MIN_COPIED_WORDS]) for start in starts}
