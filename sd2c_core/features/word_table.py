"""Encode English texts with the pretrained word vectors that are installed with SD2C.

This is the default encoder, named "words". Its table comes from the `wordllama` package, and has a
vector for each *piece*: a word or a part of one. A *form* is a word as it was written in the texts,
and a *term* is its stem. The vocabulary lists the collection's terms, commonest first.
"""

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

from sd2c_core.base.arrays import Array, RowBlocks, count_pairs, normalise_rows
from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.encoders import Knowledge
from sd2c_core.features.vocabulary import Vocabulary, apply_tfidf
from sd2c_core.text import Lexicon, TextBatch, Tokens, get_stop_words

MAX_EMBEDDED_TERMS = 20_000
"""Looking words up takes time, so a collection with more terms does without the rarer ones."""
_EMBEDDABLE_WORD = r"^\p{L}+[+#]*$"
"""It has no digits: codes that look alike, such as E502 and E504, would seem to mean the same."""
_TOO_LONG_WORD = r"^[^+#]{26}"
"""Arrow compiles a pattern at every call, which is slow for one that counts Unicode letters."""


@dataclass(frozen=True)
class WordTable:
    """A WordTable gives any word a vector, by splitting it into pieces that have one."""

    tokenizer: Any
    piece_vectors: Array
    """(pieces, dimensions)"""
    revision: str
    """A hash of the file of vectors."""

    def embed_words(self, words: list[str]) -> Array:
        """Return the (words, dimensions) vectors of the words, at length 1."""
        return normalise_rows(self.sum_pieces(words))

    def sum_pieces(self, words: list[str]) -> Array:
        """Return the sum of the vectors of each word's pieces, without scaling it."""
        encodings = self.tokenizer.encode_batch_fast(words, add_special_tokens=False)
        pieces_of_word = [encoding.ids for encoding in encodings]
        rows = np.repeat(np.arange(len(words)), [len(pieces) for pieces in pieces_of_word])
        columns = np.fromiter((piece for pieces in pieces_of_word for piece in pieces), np.int32)
        counts = count_pairs(rows, columns, shape=(len(words), len(self.piece_vectors)))
        return counts @ self.piece_vectors


@cache
def load_word_table() -> WordTable:
    """Load the table once, straight from the package's files: its own loader uses the network."""
    from safetensors.numpy import load
    from tokenizers import Tokenizer

    spec = find_spec("wordllama")
    if spec is None or spec.origin is None:
        raise SD2CError("The word vectors are not installed. Run ./run, or use the encoder lsa.")
    folder = Path(spec.origin).parent
    with explain_errors("The word vectors could not be read. Install SD2C again"):
        tokenizer_file = folder / "tokenizers/l2_supercat_tokenizer_config.json"
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        content = (folder / "weights/l2_supercat_256.safetensors").read_bytes()
    return WordTable(
        tokenizer=tokenizer,
        piece_vectors=load(content)["embedding.weight"].astype(np.float32),
        revision=blake2b(content, digest_size=8).hexdigest(),
    )


@dataclass(frozen=True)
class WordTableEncoder:
    """A WordTableEncoder gives a text the tf-idf-weighted sum of its words' vectors, at length 1.

    Saved models store `revision` and `most_terms` by name.
    """

    vocabulary: Vocabulary
    settings: TextSettings
    revision: str
    """The revision of the table that it was made with. It refuses to work with another."""
    most_terms: int = MAX_EMBEDDED_TERMS
    """In a vocabulary of this size or more, documents are encoded by only this many terms."""
    knowledge: ClassVar[Knowledge] = "words"

    def encode(self, texts: Sequence[str]) -> Array:
        """Encode a few texts, such as seeds, by all their words, however rare."""
        tokens = TextBatch.from_texts(texts, self.settings).tokens
        return self._encode_tokens(tokens, with_rare_words=True)

    def encode_batch(self, batch: TextBatch) -> Array:
        """Encode documents or passages, without their rare words if the vocabulary is large."""
        is_small = len(self.vocabulary) < self.most_terms
        return self._encode_tokens(batch.tokens, with_rare_words=is_small)

    def count_words(self, texts: Sequence[str]) -> None:
        """Return None, since this encoder takes no plain mean of word vectors."""
        return

    def serialise(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Return the JSON that a saved model keeps of this encoder, and no arrays."""
        return {"kind": "table", "revision": self.revision, "most_terms": self.most_terms}, {}

    def _encode_tokens(self, tokens: Tokens, with_rare_words: bool) -> Array:
        """Count each text's lower-case words outside quoted replies, and sum their vectors."""
        table = load_word_table()
        if table.revision != self.revision:
            raise SD2CError(
                "This model was made with other word vectors than the installed wordllama has. "
                "Install the release that it was made with, or train again."
            )
        term_of_form = tokens.map_forms_to_columns(self.vocabulary.terms)
        is_usable = self._find_usable_forms(tokens.lexicon, term_of_form, with_rare_words)
        is_counted = is_usable[tokens.form_ids] & ~tokens.is_quoted
        form_of_token = tokens.form_ids[is_counted]
        used_forms = np.flatnonzero(np.bincount(form_of_token, minlength=len(is_usable)))

        # The words are sorted, so that a text's sum does not depend on the texts beside it.
        lower_forms = tokens.lexicon.lower_forms.take(used_forms)
        words = pc.unique(lower_forms).sort()
        word_of_form = np.zeros(len(is_usable), np.int32)
        word_of_form[used_forms] = pc.index_in(lower_forms, words).to_numpy()

        # A word outside the vocabulary has the term -1, and so gets the highest idf, added last.
        term_idf = np.r_[self.vocabulary.idf, self.vocabulary.idf.max(initial=1)]
        word_idf = np.zeros(len(words), np.float32)
        word_idf[word_of_form[used_forms]] = term_idf[term_of_form[used_forms]]

        counts = count_pairs(
            rows=tokens.document_of_token[is_counted],
            columns=word_of_form[form_of_token],
            shape=(len(tokens), len(words)),
        )
        tfidf = apply_tfidf(counts, word_idf)
        return normalise_rows(RowBlocks(tfidf) @ table.embed_words(words.to_pylist()))

    def _find_usable_forms(
        self, lexicon: Lexicon, term_of_form: Array, with_rare_words: bool
    ) -> Array:
        """Return a mask of the forms to look up: all but stop words, or only the common terms."""
        if with_rare_words:
            stop_words = pa.array(sorted(get_stop_words(self.settings)), lexicon.forms.type)
            is_wanted = ~pc.is_in(lexicon.lower_forms, stop_words).to_numpy(zero_copy_only=False)
        else:
            is_wanted = (term_of_form >= 0) & (term_of_form < self.most_terms)
        is_embeddable = pc.and_not(
            pc.match_substring_regex(lexicon.forms, _EMBEDDABLE_WORD),
            pc.match_substring_regex(lexicon.forms, _TOO_LONG_WORD),
        )
        return is_wanted & is_embeddable.to_numpy(zero_copy_only=False)
