"""Let the seeds decide which texts are read, so that a cluster can take the non-answers.

A seed is a word or phrase that the user gave a cluster. A *non-answer* is a text such as "n/a", or
one without a word, and gets no cluster. The exceptions that the seeds make are written into the
text settings, where a run and its model keep them. Most seeds make none, so most edits leave the
settings, and the features that are cached under them, as they were.
"""

from dataclasses import replace
from functools import lru_cache

import pyarrow as pa

from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.definition import Cluster
from sd2c_core.seeds.matches import match_seeds
from sd2c_core.seeds.patterns import compile_seed, strip_seed_syntax
from sd2c_core.text import SYMBOL, is_listed_non_answer, parse_language_code, tokenize


def add_seed_symbols(seeds: Seeds, settings: Settings) -> Settings:
    """Return settings under which the texts that the seeds ask for are not set apart.

    They list the seeds that are only symbols, such as an emoji, and the non-answers that a seed
    matches.
    """
    return replace(settings, text=_add_exceptions(seeds, settings.text))


@lru_cache(maxsize=16)
def _add_exceptions(seeds: Seeds, settings: TextSettings) -> TextSettings:
    """Write the seeds' exceptions into the text settings, for which a page asks many times."""
    return replace(
        settings,
        symbols=_list_symbols(seeds),
        seeded_non_answers=_list_seeded_non_answers(seeds, settings),
    )


def _list_symbols(seeds: Seeds) -> tuple[str, ...]:
    any_language = TextSettings("en")
    symbols = set()
    for cluster in seeds.clusters:
        for word in cluster.seed_words:
            matchers = compile_seed(word, any_language).matchers
            if matchers and all(matcher.mark == SYMBOL for matcher in matchers):
                symbols.add(" ".join(matcher.text for matcher in matchers))
    return tuple(sorted(symbols))


def _list_seeded_non_answers(seeds: Seeds, settings: TextSettings) -> tuple[str, ...]:
    if settings.sort_non_answers:
        return ()
    # The language is detected only after the non-answers are set apart, and the default list is
    # in English.
    language = "en" if settings.language == "auto" else parse_language_code(settings.language)
    matching = TextSettings(language, non_answers=settings.non_answers)
    # The flat clusters carry the exclusions of the parents that only add them up.
    clusters = [*seeds.flat.clusters, *(seeds.clusters[position] for position in seeds.subclusters)]
    matched = {text for c in clusters for text in _match_non_answers(c.name, c.words, matching)}
    return tuple(sorted(matched))


@lru_cache(maxsize=2000)
def _match_non_answers(
    name: str, words: tuple[str, ...], settings: TextSettings
) -> tuple[str, ...]:
    """Return the non-answers that one cluster's seeds match, and its exclusions do not.

    Only a cluster whose name, or one of whose seeds, is itself a non-answer takes any. Otherwise
    the seed `answer` would count every "did not answer" as a complaint about the phone. The result
    is cached, so that an edit pays only for its own cluster.
    """
    cluster = Cluster("any", words)
    own = [word.lower() for word in (name, *map(strip_seed_syntax, cluster.seed_words))]
    if not is_listed_non_answer(pa.array(own, pa.large_string()), settings).any():
        return ()
    # A seed may spell a non-answer otherwise than the list does, as `d/k` spells "dk".
    spellings = [*settings.non_answers, *own[1:]]
    texts = pa.array([spelling.lower() for spelling in spellings], pa.large_string())
    texts = texts.filter(pa.array(is_listed_non_answer(texts, settings), pa.bool_()))
    matches = match_seeds(tokenize(texts, settings), Seeds((cluster,)))
    is_matched = (matches.cluster_counts[:, 0] > 0) & ~matches.excluded[:, 0]
    return tuple(texts.filter(pa.array(is_matched, pa.bool_())).to_pylist())
