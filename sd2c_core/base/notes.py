"""Define the notes that tell the user what was guessed, left out or doubtful."""

from collections.abc import Iterable
from typing import Any, Literal, Self

NoteKind = Literal[
    "plain", "guessed encoding", "suspect row", "short schedule", "subclusters", "losing model"
]
"""What a note is about, for the code that treats some notes specially. Most are plain.

- "guessed encoding": the file is not Unicode, so its text may be garbled.
- "suspect row": a row that was read as data may be the header, a line of units, or a total.
- "short schedule": the training was too brief for the clusters' sizes to be trusted.
- "subclusters": it concerns parent and child clusters, and is made again when those change.
- "losing model": the audit shows a language model to be worse than SD2C alone.
"""


class Note(str):
    """A Note is a message with a kind, so that no code has to recognise it by its wording.

    It is a string, and is printed, joined and compared as one.
    """

    kind: NoteKind

    def __new__(cls, text: str, kind: NoteKind = "plain") -> Self:
        note = super().__new__(cls, text)
        note.kind = kind
        return note

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> Any:
        """Store a note as its text and its kind."""
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(
            lambda stored: cls(**stored),
            core_schema.dict_schema(core_schema.str_schema(), core_schema.str_schema()),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda note: {"text": str(note), "kind": note.kind}
            ),
        )


def to_notes(texts: Iterable[str]) -> tuple[Note, ...]:
    """Make a plain note of each text that is not a note already."""
    return tuple(text if isinstance(text, Note) else Note(text) for text in texts)
