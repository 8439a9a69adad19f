"""Where the seeds occur. They pass through the same tokenizer as the documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array, Sparse, count_pairs, divide_rows, row_norms, shares
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.vocabulary import idf, tf_idf
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.text.languages import filler_words
from sd2c_core.text.splitting import PAUSE, is_spaceless, split_text
from sd2c_core.text.tokens import Lexicon, Tokens, terms_of

Pattern = tuple[tuple[str, str], ...]
"""For each word of a seed, how it is matched ("term", "capitals" or "wildcard") and by what."""
_SEARCHES_KEPT = 5000
_STAR = "qxwildcardxq"  # a run of letters survives the tokenizer, where * would not


def pattern_of(seed: str, settings: TextSettings) -> Pattern:
    words = split_text(re.sub(r"\*+", _STAR, seed), settings)
    while words and words[-1] == PAUSE:
        words.pop()
    if any(is_spaceless(word, settings) for word in words):
        words = [word for word in words if word != _STAR]
        if len(words) == 1:  # such words run together, so a seed may be part of a longer one
            return (("wildcard", f"*{words[0]}*"),)
    if not any(word.replace(_STAR, "") for word in words):
        return ()
    parts = []
    for word, term in zip(words, terms_of(words, settings.language), strict=True):
        if _STAR in word:
            parts.append(("wildcard", word.lower().replace(_STAR, "*")))
        elif (
            len(word) > 1
            and word.isupper()
            and word.lower() in filler_words(settings)
            and (len(words) == 1 or not seed.isupper())
        ):
            parts.append(("capitals", word))  # IT is not "it", nor US "us"
        else:
            parts.append(("term", term))
    return tuple(parts)


def find(tokens: Tokens, patterns: Sequence[Pattern]) -> list[Array]:
    """The token at which each occurrence of each pattern starts. Quoted replies do not count."""
    known = dict(tokens.searched)
    if fresh := [pattern for pattern in set(patterns) if pattern not in known]:
        known.update(zip(fresh, _search(tokens, fresh), strict=True))
        if len(known) > _SEARCHES_KEPT:
            tokens.searched.clear()
        tokens.searched.update((pattern, known[pattern]) for pattern in fresh)
    return [known[pattern] for pattern in patterns]


def _search(tokens: Tokens, patterns: Sequence[Pattern]) -> list[Array]:
    lexicon = tokens.lexicon
    parts = sorted({part for pattern in patterns for part in pattern})
    term_ids = lexicon.term_ids([text for _, text in parts])
    accepts = {
        part: _forms(lexicon, part, term) for part, term in zip(parts, term_ids, strict=True)
    }
    opens = np.zeros(len(lexicon.forms), bool)
    for pattern in filter(None, patterns):
        opens |= accepts[pattern[0]]
    candidates = np.flatnonzero(opens[tokens.form] & ~tokens.quoted)
    room = tokens.starts[tokens.document[candidates] + 1] - candidates
    found = []
    for pattern in patterns:
        at = candidates[room >= len(pattern)] if pattern else candidates[:0]
        for offset, part in enumerate(pattern):
            at = at[accepts[part][tokens.form[at + offset]]]
        found.append(at)
    return found


def _forms(lexicon: Lexicon, part: tuple[str, str], term_id: int) -> Array:
    kind, text = part
    if kind == "term":
        return lexicon.term_of_form == term_id
    if kind == "capitals":
        return pc.equal(lexicon.forms, text).to_numpy(zero_copy_only=False)
    like = pc.match_like(lexicon.lower_forms, text.replace("*", "%"))
    return like.to_numpy(zero_copy_only=False) & lexicon.is_word


@dataclass(frozen=True)
class Matches:
    """One column per distinct seed, in an order that does not depend on the clusters' order."""

    patterns: list[Pattern]
    positions: list[Array]
    """For each seed, the tokens at which it starts."""
    counts: Sparse
    """(documents, seeds)"""
    of_cluster: Array
    """(seeds, clusters) 1 where the cluster has the seed."""
    excluded: Array
    """(documents, clusters) True where the document holds a word that the cluster excludes."""

    @property
    def per_cluster(self) -> Array:
        """(documents, clusters) How often the cluster's seeds occur."""
        return self.counts @ self.of_cluster

    @property
    def documents_with(self) -> Array:
        return np.bincount(self.counts.indices, minlength=len(self.patterns))

    def columns(self, tokens: Tokens, vocabulary: pa.Array) -> Array:
        """(terms, clusters) True for the terms that the cluster's seeds matched."""
        column_of = tokens.columns_of_forms(vocabulary)
        marked = np.zeros((len(vocabulary) + 1, self.of_cluster.shape[1]), bool)
        for pattern, at, owners in zip(self.patterns, self.positions, self.of_cluster, strict=True):
            forms = tokens.form[(at[:, None] + np.arange(len(pattern))).ravel()]
            marked[np.unique(column_of[forms])] |= owners > 0
        return marked[:-1]


def match_seeds(tokens: Tokens, seeds: Seeds) -> Matches:
    settings = tokens.lexicon.settings
    wanted = [{pattern_of(word, settings) for word in c.wanted} for c in seeds.clusters]
    banned = [
        (k, pattern_of(w, settings)) for k, c in enumerate(seeds.clusters) for w in c.excluded
    ]
    patterns = sorted(set().union(*wanted))
    found = find(tokens, patterns + [pattern for _, pattern in banned])
    positions = found[: len(patterns)]
    excluded = np.zeros((len(tokens), len(seeds)), bool)
    for (cluster, _), at in zip(banned, found[len(patterns) :], strict=True):
        excluded[tokens.document[at], cluster] = True
    seed = np.repeat(np.arange(len(patterns)), [len(at) for at in positions])
    document = tokens.document[np.concatenate([*positions, seed[:0]])]
    of_cluster = np.array([[pattern in own for own in wanted] for pattern in patterns], np.float32)
    counts = count_pairs(document, seed, (len(tokens), len(patterns)))
    return Matches(
        patterns, positions, counts, of_cluster.reshape(len(patterns), len(seeds)), excluded
    )


def typed_seeds(seeds: Seeds, matches: Matches, settings: TextSettings) -> list[str]:
    """Each distinct seed as the user typed it."""
    words = sorted(word for cluster in seeds.clusters for word in cluster.wanted)
    spelling = {pattern_of(word, settings): word for word in words}
    return [spelling[pattern] for pattern in matches.patterns]


def in_seed_order(chosen: Array, of_cluster: Array, seeds: Seeds) -> Array:
    """The chosen clusters' positions, ordered by their seeds and not by the user's list.

    `chosen` is (clusters,) and `of_cluster` (seeds, clusters).
    """

    def content(at: int) -> tuple[list[int], str]:
        return np.flatnonzero(of_cluster[:, at]).tolist(), seeds.names[at]

    return np.array(sorted(np.flatnonzero(chosen).tolist(), key=content), int)


@dataclass(frozen=True)
class SeedWeights:
    """How much each seed counts, as learned from one collection."""

    idf: Array
    """(seeds,)"""
    damping: Array
    """(clusters,) Below 1 for a long list that also matches far more documents than the others."""

    @classmethod
    def learn(cls, matches: Matches, long_list: float) -> "SeedWeights":
        """A list is long from `long_list` times the usual length."""
        coverage = (matches.per_cluster > 0).sum(axis=0)
        listed = (matches.documents_with > 0) @ matches.of_cluster
        damping = np.ones(len(coverage), np.float32)
        if (known := coverage > 0).any():
            usual_coverage, usual_list = (
                np.quantile(v[known], 0.5, method="lower") for v in (coverage, listed)
            )
            damping[known] = np.maximum(
                usual_coverage / coverage[known], long_list * usual_list / listed[known]
            )
        return cls(idf(matches.documents_with, matches.counts.shape[0]), np.minimum(damping, 1))

    def of_seeds(self, matches: Matches, norms: Array) -> Sparse:
        """(documents, seeds) Each seed's tf-idf weight, on the scale of its other terms."""
        weights = tf_idf(matches.counts, self.idf)
        return divide_rows(weights, np.maximum(norms, row_norms(weights)))

    def of_clusters(self, matches: Matches, norms: Array) -> Array:
        """(documents, clusters) A seed that clusters share is split among them."""
        hits = self.of_seeds(matches, norms) @ (shares(matches.of_cluster) * self.damping)
        return np.where(matches.excluded, np.float32(0), hits)
