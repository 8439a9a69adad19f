"""Pick the quotes for a briefing: typical, whole, civil, unlike each other, and masked.

A *document* is a distinct text, known by its index; a *row* is a row of the user's table. A
*passage* is a sentence or clause, and a *seed* is one of the user's keywords for a cluster. The
user can *pin* a quote (always show it), *swap* it (show another instead) or *drop* it (show one
fewer). A swapped or dropped document is quoted nowhere else either.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.counting import Tally
from sd2c_core.features import Features
from sd2c_core.findings.abuse import is_abusive, is_shouted
from sd2c_core.findings.report_options import ReportOptions
from sd2c_core.findings.tone import OPPOSITE_TONE
from sd2c_core.inspection import find_first_seed_span, find_passage_spans, shorten_text
from sd2c_core.seeds import Cluster
from sd2c_core.text import Span, clean_texts, get_filler_words, words_to_terms

QUOTES_PER_CLUSTER = 2
MIN_QUOTED_GROUP_SIZE = 5
"""A quote that is known to come from a smaller group could identify its writer."""
MAX_QUOTE_LENGTH = 300

_QUOTES_PER_SEARCH = 3
_GOOD_LENGTHS = range(45, 201)
_MIN_LENGTH = 20
_MAX_MASKED_LENGTH = 20 * MAX_QUOTE_LENGTH
"""Only the start of a long passage is masked. The excess allows for runs of spaces."""
_MIN_GOOD_TOKENS = 9
_N_CANDIDATES = 60
_OVERLAP_PENALTY = 2
_RIVAL_PENALTY = 0.4
"""For each seed of another cluster, since a quote should be about one thing."""
_TONE_BONUS = 10
"""It outweighs all else, so that a quote of another tone is a last resort."""
_CONTRADICTION_PENALTY = 3

_WORD = re.compile(r"(?<!\[)\b\w{3,}")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\b(?i:dr|mr|ms|st|hr|fr|vs))(?<!\b(?i:mrs|bzw))(?<!\b(?i:prof))"
    r"""[.!?]+["')”’]?\s+|[。！？]+|\n\s*\n"""
)
"""The full stop of an initial or a title ends no sentence."""
_BROKEN_OFF = re.compile(r"^(?:\.\.|…|[,;:)])|(?:\.\.|…|[,;:(-])\W*$")
_INNER_CAPITAL = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")
_WELL_FORMED = re.compile(r"""[^a-z].*[.!?。！？]["')”’]?""")


@dataclass(frozen=True)
class Quote:
    """A Quote is a masked passage of one document, ready to be shown."""

    document: int
    text: str
    source: str
    """The writer's group, such as "ward: North"; blank if that is too small to be named."""
    is_pinned: bool


@dataclass(frozen=True)
class MissingPin:
    """A MissingPin is a pinned quote that a deck cannot show."""

    cluster_key: int
    document_id: int
    explanation: str


def expand_to_sentences(text: str, span: Span | None) -> str:
    """Return the whole sentences that cover the (start, end) span of characters.

    A short text, or one without a span, is returned whole.
    """
    if span is None or len(text) <= MAX_QUOTE_LENGTH / 2:
        return text
    boundaries = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    start = max(boundary for boundary in boundaries if boundary <= span[0])
    end = min(boundary for boundary in boundaries if boundary >= span[1])
    return text[start:end]


def fit_sentences(text: str) -> str:
    """Return as many leading sentences as fit in a quote, or else the start of the first."""
    if len(text) <= MAX_QUOTE_LENGTH:
        return text
    ends = [match.end() for match in _SENTENCE_END.finditer(text, 0, MAX_QUOTE_LENGTH + 1)]
    if ends and ends[-1] >= _GOOD_LENGTHS.start:
        return text[: ends[-1]].rstrip()
    return shorten_text(text, MAX_QUOTE_LENGTH)


@dataclass(frozen=True)
class QuotePicker:
    """A QuotePicker chooses quotes for clusters or a search, and honours the user's choices."""

    tally: Tally
    """It says which documents are in each cluster, among the rows that pass the user's filter."""
    features: Features
    """The prepared documents, with their texts and tokens."""
    options: ReportOptions
    """It holds the pinned, swapped and dropped quotes."""
    source_of_row: Array
    """(rows,) What a quote from each row may say about its writer."""
    redact: Callable[[str], str]
    tones: Array | None = None
    """(documents, seeded clusters) The tone code of each mention; None if tone was not read."""
    _rankings: dict[tuple[int, int | None], list[int]] = field(
        default_factory=dict, init=False, repr=False
    )

    @cached_property
    def is_safe(self) -> bool:
        """Return whether any quote may be shown, which is not so if a filter leaves very few.

        A report states its filter, so the filter itself names the writers' group.
        """
        if not self.tally.row_filter:
            return True
        return self.tally.exclude_non_answers().overall_totals.bases[0] >= MIN_QUOTED_GROUP_SIZE

    def pick_for_clusters(self, tone_by_position: dict[int, int | None]) -> dict[int, list[Quote]]:
        """Return each seeded cluster's quotes: all the pinned, and the best others to fill up.

        A tone code prefers the mentions of that tone. The clusters choose in the order given, and
        none takes a document that an earlier one has, or that is pinned anywhere.
        """
        if not self.is_safe:
            return {position: [] for position in tone_by_position}
        taken = set(self._find_chosen("pinned"))
        quotes_by_position = {}
        for position, tone in tone_by_position.items():
            quotes_by_position[position] = self._pick_for_cluster(position, tone, taken)
            taken.update(quote.document for quote in quotes_by_position[position])
        return quotes_by_position

    def pick_for_search(self, is_match: Array, words: tuple[str, ...]) -> list[Quote]:
        """Quote a few documents of the (documents,) mask `is_match`, where they use `words`."""
        # Documents are held in random order, so the first few are a random few.
        documents = np.flatnonzero(is_match)[:_N_CANDIDATES].tolist()
        # The words are looked for as if they were a cluster's seed words.
        spans = [
            find_first_seed_span(self.features.documents, document, Cluster("search", words))
            for document in documents
        ]
        passages = self._extract_sentences(documents, spans)
        allowed = np.flatnonzero(self.mark_quotable(documents, passages)).tolist()
        allowed.sort(key=lambda index: not _is_whole(passages[index]))
        # Different documents can hold the same sentence.
        document_of_passage = {passages[index]: documents[index] for index in allowed}
        return [
            self._make_quote(document, passage, is_pinned=False)
            for passage, document in list(document_of_passage.items())[:_QUOTES_PER_SEARCH]
        ]

    def extract_passages(self, pairs: list[tuple[int, int]]) -> list[str]:
        """Return, for each (document, cluster position), the masked sentences on that cluster."""
        spans = find_passage_spans(self.features.documents, self.tally.clustering, pairs)
        return self._extract_sentences([document for document, _ in pairs], spans)

    def mark_quotable(self, documents: Sequence[int] | Array, texts: Sequence[str]) -> Array:
        """Return a mask of the texts, each from its document, that may be shown without a pin."""
        is_civil = np.array([bool(text) and not is_abusive(text) for text in texts], bool)
        return is_civil & ~np.isin(documents, self.withheld_documents) & self.is_safe

    def mark_contradicted(self, documents: Array, tone: int | None) -> Array:
        """Return a mask of the documents with more mentions of the opposite tone than of this one.

        A lone complaint in a glowing review is often a misjudged one, so it makes a poor example.
        """
        if tone is None or self.tones is None:
            return np.zeros(len(documents), bool)
        tones = self.tones[documents]
        return np.asarray((tones == OPPOSITE_TONE[tone]).sum(axis=1) > (tones == tone).sum(axis=1))

    @cached_property
    def withheld_documents(self) -> list[int]:
        """Return the documents that the user swapped or dropped as a quote of any cluster."""
        return [*self._find_chosen("swapped"), *self._find_chosen("dropped")]

    def list_missing_pins(self, quotes_by_position: dict[int, list[Quote]]) -> list[MissingPin]:
        """Return the pins that are not among a deck's quotes, each with the reason."""
        pins = [
            (key, document_id)
            for key, choice_by_id in self.options.quotes.items()
            for document_id, choice in choice_by_id.items()
            if choice == "pinned"
        ]
        return [
            MissingPin(key, document_id, explanation)
            for key, document_id in pins
            if (explanation := self._explain_pin(key, document_id, set(quotes_by_position)))
        ]

    def _explain_pin(self, key: int, document_id: int, quoted_positions: set[int]) -> str:
        """Say why a pinned quote is not shown, or return "" if it is."""
        clustering = self.tally.clustering
        if not (documents := self._find_documents(document_id)):
            return "A pinned quote is not shown, because its text is not in this run."
        (passage,) = self._extract_sentences(documents, [None])
        if not passage:
            return "A pinned quote is not shown, because cleaning leaves nothing of its text."
        keys = [cluster.key for cluster in clustering.seeds.clusters]
        if key not in keys:
            reason = "its cluster is not in this run"
        elif not self.tally.copies[documents[0]]:
            reason = "the filter leaves it out"
        elif (position := keys.index(key)) not in quoted_positions:
            reason = f"the briefing has no slide on {clustering.seeds.names[position]}"
        else:
            return ""
        return f"The pinned “{shorten_text(passage, 60)}” is not shown, because {reason}."

    def _find_documents(self, document_id: int) -> list[int]:
        """Return the document with this id in a list, which is empty if the run lacks it."""
        return np.flatnonzero(self.tally.clustering.document_ids == np.uint64(document_id)).tolist()

    def _find_pinned(self, position: int) -> list[int]:
        """Return the documents that are pinned for a cluster and pass the filter, oldest first.

        They need not be counted in the cluster: a pin is the user's word that they belong.
        """
        key = self.tally.clustering.seeds.clusters[position].key
        pinned = self._find_chosen("pinned", key)
        return [document for document in pinned if self.tally.copies[document]]

    def _find_chosen(self, choice: str, key: int | None = None) -> list[int]:
        """Return the documents with this choice, for the cluster with `key` or else for any."""
        return [
            document
            for cluster_key, choice_by_id in self.options.quotes.items()
            for document_id, stored_choice in choice_by_id.items()
            if stored_choice == choice and key in (None, cluster_key)
            for document in self._find_documents(document_id)
        ]

    def _pick_for_cluster(self, position: int, tone: int | None, taken: set[int]) -> list[Quote]:
        """Return one cluster's quotes, of which only the pinned may be among the `taken`."""
        key = self.tally.clustering.seeds.clusters[position].key
        pinned = self._find_pinned(position)
        n_dropped = len(self._find_chosen("dropped", key))
        n_free_places = max(QUOTES_PER_CLUSTER - len(pinned) - n_dropped, 0)
        # The order ignores the user's choices, so that a choice about one quote changes no other.
        if (position, tone) not in self._rankings:
            self._rankings[position, tone] = self._rank_documents(position, tone)
        order = self._rankings[position, tone]
        unavailable = {*taken, *self.withheld_documents}
        fillers = [document for document in order if document not in unavailable][:n_free_places]
        shown = {*pinned, *fillers}
        picked = [document for document in dict.fromkeys([*order, *pinned]) if document in shown]
        passages = self.extract_passages([(document, position) for document in picked])
        return [
            self._make_quote(document, passage, is_pinned=document in pinned)
            for document, passage in zip(picked, passages, strict=True)
            if passage
        ]

    def _make_quote(self, document: int, passage: str, is_pinned: bool) -> Quote:
        first_row = self.tally.list_rows(document)[0]
        return Quote(document, passage, self.redact(self.source_of_row[first_row]), is_pinned)

    def _extract_sentences(self, documents: list[int], spans: list[Span | None]) -> list[str]:
        """Return the sentences around each document's span, cleaned, masked and on one line."""
        texts = self.features.documents.texts.take(np.array(documents, int)).to_pylist()
        sentences = list(map(expand_to_sentences, texts, spans))
        cleaned = clean_texts(sentences, self.features.documents.settings)
        # Masking comes first, since a number or a name that is cut short would be missed.
        lines = (" ".join(text[:_MAX_MASKED_LENGTH].split()) for text in cleaned)
        return [fit_sentences(self.redact(line)) for line in lines]

    def _rank_documents(self, position: int, tone: int | None) -> list[int]:
        """Return the documents that could be quoted for a cluster, the best first."""
        documents = self.tally.list_documents(position)
        scores = self._score_mentions(documents, position, tone)
        is_long_enough = self.features.documents.tokens.lengths[documents] >= _MIN_GOOD_TOKENS
        best = np.argsort(-scores - 2.0 * is_long_enough, stable=True)[:_N_CANDIDATES]
        candidates = documents[best].tolist()
        passages = self.extract_passages([(document, position) for document in candidates])

        terms = list(map(self._find_terms, passages))
        rival_terms = self._find_rival_terms(position)
        scores = scores[best] + 2 * _measure_typicality([own - rival_terms for own in terms])
        scores -= [_RIVAL_PENALTY * len(own & rival_terms) for own in terms]
        fillers = get_filler_words(self.features.documents.settings)
        scores += [_score_form(passage, fillers) for passage in passages]
        score_by_index = {
            index: scores[index]
            for index, passage in enumerate(passages)
            if _is_whole(passage) and not is_abusive(passage)
        }
        return [candidates[index] for index in _order_by_novelty(score_by_index, terms)]

    def _find_terms(self, text: str) -> set[str]:
        """Return the stems of a text's words, apart from placeholders and words that say little."""
        settings = self.features.documents.settings
        words = set(_WORD.findall(text.lower())) - get_filler_words(settings)
        return set(words_to_terms(list(words), settings))

    def _find_rival_terms(self, position: int) -> set[str]:
        """Return the stems of the seeds that only the other clusters have."""
        clusters = self.tally.clustering.seeds.clusters
        terms = [self._find_terms(" ".join(cluster.seed_words)) for cluster in clusters]
        # A parent without seeds is spoken of in its children's.
        return set().union(*terms) - terms[position] if terms[position] else set()

    def _score_mentions(self, documents: Array, position: int, tone: int | None) -> Array:
        """Score how surely each document speaks of the cluster, and in the tone asked for."""
        assignment = self.tally.clustering.assignment
        scores = 0.5 * assignment.has_seed[documents, position]
        scores += 0.5 * (assignment.cluster[documents] == position)
        if assignment.proba is not None:
            scores += assignment.proba[documents, position]
        if tone is not None and self.tones is not None:
            scores += _TONE_BONUS * (self.tones[documents, position] == tone)
            scores -= _CONTRADICTION_PENALTY * self.mark_contradicted(documents, tone)
        return scores


def _is_whole(passage: str) -> bool:
    """Return whether a passage is long enough to say something, and is not broken off."""
    return len(passage.encode()) >= _MIN_LENGTH and not _BROKEN_OFF.search(passage)


def _score_form(passage: str, fillers: frozenset[str]) -> float:
    """Score how well a passage reads on a slide: its length, punctuation and lack of gaps."""
    has_good_length = len(passage) in _GOOD_LENGTHS
    is_well_formed = bool(_WELL_FORMED.fullmatch(passage))
    # A review's heading may run into its text, as in "Nice hotel The room was large."
    runs_on = any(word.lower() in fillers for word in _INNER_CAPITAL.findall(passage))
    n_flaws = is_shouted(passage) + runs_on + passage.count("[")
    return 2.0 * has_good_length + 0.5 * is_well_formed - n_flaws


def _measure_typicality(words: list[set[str]]) -> Array:
    """Return from 0 to 1 how much each set of words resembles the others, by their cosine."""
    n_sets_with = Counter(word for one_set in words for word in one_set)
    # The root keeps the one word that nearly all of them hold from deciding alone.
    overlaps = np.array([sum((n_sets_with[word] - 1) ** 0.5 for word in own) for own in words])
    cosines = overlaps / np.sqrt([max(len(own), 1) for own in words])
    return cosines / max(cosines.max(initial=0), 1e-9)


def _order_by_novelty(score_by_index: dict[int, float], words: list[set[str]]) -> list[int]:
    """Order the indices by maximal marginal relevance.

    After each pick, the remaining ones lose score for the words that they share with it.
    """
    remaining, order = dict(score_by_index), []
    while remaining:
        best = max(remaining, key=lambda index: remaining[index])
        order.append(best)
        del remaining[best]
        for index in remaining:
            remaining[index] -= _OVERLAP_PENALTY * _measure_overlap(words[best], words[index])
    return order


def _measure_overlap(first: set[str], second: set[str]) -> float:
    """Return the share of the smaller set that is also in the other."""
    return len(first & second) / max(min(len(first), len(second)), 1)
