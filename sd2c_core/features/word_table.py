"""The pretrained English word vectors that come with the install, from the `wordllama` package."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array, RowBlocks, count_pairs, unit
from sd2c_core.base.errors import SD2CError, explained
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.encoders import Knowledge
from sd2c_core.features.vocabulary import Vocabulary, tf_idf
from sd2c_core.text.documents import Part
from sd2c_core.text.languages import stop_words
from sd2c_core.text.tokens import Tokens

MOST_TERMS = 20_000
"""Looking words up takes time, so a collection with more terms does without the rarer ones."""
_WORD = r"^\p{L}{1,25}[+#]*$"
"""No digits: codes that look alike, such as E502 and E504, would seem to mean the same."""


@dataclass(frozen=True)
class Table:
    tokenizer: Any
    pieces: Array
    """(word pieces, dimensions)"""
    revision: str

    def look_up(self, words: list[str]) -> Array:
        """(words, dimensions) at length 1: the mean of each word's pieces."""
        return unit(self.sums(words))

    def sums(self, words: list[str]) -> Array:
        split = [
            one.ids for one in self.tokenizer.encode_batch_fast(words, add_special_tokens=False)
        ]
        word = np.repeat(np.arange(len(words)), [len(ids) for ids in split])
        piece = np.fromiter((id_ for ids in split for id_ in ids), np.int32)
        return count_pairs(word, piece, (len(words), len(self.pieces))) @ self.pieces


@cache
def word_table() -> Table:
    """The package's own loader would go to the network, so its two files are read directly."""
    from safetensors.numpy import load
    from tokenizers import Tokenizer

    spec = find_spec("wordllama")
    if spec is None or spec.origin is None:
        raise SD2CError("The word vectors are not installed. Run ./run, or use the encoder lsa.")
    folder = Path(spec.origin).parent
    with explained("The word vectors could not be read. Install SD2C again"):
        tokenizer = Tokenizer.from_file(
            str(folder / "tokenizers/l2_supercat_tokenizer_config.json")
        )
        content = (folder / "weights/l2_supercat_256.safetensors").read_bytes()
    pieces = load(content)["embedding.weight"].astype(np.float32)
    return Table(tokenizer, pieces, blake2b(content, digest_size=8).hexdigest())


@dataclass(frozen=True)
class WordTableEncoder:
    """A text is the tf-idf-weighted sum of its words' vectors."""

    vocabulary: Vocabulary
    settings: TextSettings
    revision: str
    most_terms: int = MOST_TERMS
    knows: ClassVar[Knowledge] = "words"

    def encode(self, texts: Sequence[str]) -> Array:
        return self._sums(Part.of_texts(texts, self.settings).tokens, rare_words=True)

    def read(self, part: Part) -> Array:
        return self._sums(part.tokens, rare_words=len(self.vocabulary) < self.most_terms)

    def own_words(self, texts: Sequence[str]) -> None:
        return None

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"kind": "table", "revision": self.revision, "most_terms": self.most_terms}, {}

    def _sums(self, tokens: Tokens, rare_words: bool) -> Array:
        if (table := word_table()).revision != self.revision:
            raise SD2CError(
                "This model was made with other word vectors than the installed wordllama has. "
                "Install the release that it was made with, or train again."
            )
        lexicon, idf = tokens.lexicon, self.vocabulary.idf
        column = tokens.columns_of_forms(self.vocabulary.terms)
        usable = (column >= 0) & (column < self.most_terms)
        if rare_words:
            stopped = pa.array(sorted(stop_words(self.settings)), lexicon.forms.type)
            usable = ~pc.is_in(lexicon.lower_forms, stopped).to_numpy(zero_copy_only=False)
        usable &= pc.match_substring_regex(lexicon.forms, _WORD).to_numpy(zero_copy_only=False)
        own = usable[tokens.form] & ~tokens.quoted
        forms = np.flatnonzero(np.bincount(tokens.form[own], minlength=len(usable)))
        # In alphabetical order, so that a text's sum does not depend on the texts beside it.
        lowered = lexicon.lower_forms.take(forms)
        words = pc.unique(lowered).sort()
        word_of_form, weights = np.zeros(len(usable), np.int32), np.zeros(len(words), np.float32)
        word_of_form[forms] = pc.index_in(lowered, words).to_numpy()
        weights[word_of_form[forms]] = np.r_[idf, idf.max(initial=1)][column[forms]]
        shape = len(tokens), len(words)
        counts = count_pairs(tokens.document[own], word_of_form[tokens.form[own]], shape)
        return unit(RowBlocks(tf_idf(counts, weights)) @ table.look_up(words.to_pylist()))
