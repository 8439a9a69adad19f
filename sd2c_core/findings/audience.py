"""Hold the audience's own words for clusters and documents, which a briefing uses throughout."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AudienceWords:
    """AudienceWords are two singular nouns, such as "theme" and "comment"."""

    cluster: str
    document: str

    @property
    def clusters(self) -> str:
        """Return the plural of the word for a cluster."""
        return f"{self.cluster}s"

    @property
    def documents(self) -> str:
        """Return the plural of the word for a document."""
        return f"{self.document}s"

    @property
    def a_document(self) -> str:
        """Return the word for a document with its article, as in "an answer"."""
        return f"{'an' if self.document[0] in 'aeiou' else 'a'} {self.document}"
