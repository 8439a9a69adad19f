"""Hold what a language model's reading has cost, and foretell the cost of more."""

from dataclasses import dataclass

from sd2c_core.base.errors import pluralise
from sd2c_core.base.progress import format_duration


@dataclass(frozen=True)
class ReadingCost:
    """A ReadingCost is what some texts took to read. Its fields are the keys of a job's result."""

    texts: int
    seconds: float
    tokens_in: int
    tokens_out: int
    failure: str
    """The commonest reason why a text could not be read, if any could not."""

    def forecast(self, n_texts: int, n_stored: int = 0) -> str:
        """Say what so many more texts would take, of which `n_stored` have their reply already."""
        n_paid, sentences = n_texts - n_stored, []
        if n_stored:
            sentences.append(f"Stored replies cover {pluralise(n_stored, 'text')}, at no cost.")
        if self.texts and n_paid:
            scale = n_paid / self.texts
            sent, received = (float(f"{scale * n:.2g}") for n in (self.tokens_in, self.tokens_out))
            tokens = f", and about {sent:,.0f} tokens in and {received:,.0f} out" if sent else ""
            texts = pluralise(n_paid, "other text" if n_stored else "text")
            duration = format_duration(scale * self.seconds)
            sentences.append(f"{texts} would take about {duration}{tokens}.")
        return " ".join(sentences)
