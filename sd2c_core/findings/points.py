"""Find a cluster's commonest points: groups of passages that say much the same thing.

A *passage* is a sentence or clause, and a mention's *key passage* is the one that speaks most for
its cluster. Passages make the same point if they hold the same *pair* of content words, or of their
synonyms (`word_pairs.py`). The pairs are chosen on the key passages of a sample of the cluster's
documents, and then counted in the whole text of every one of them, so a count is never an estimate.
A document can make several points, or none. Where few documents share a pair, single words that are
telling of their key passages make up the number (`telling_words.py`).
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import compress, pairwise

import numpy as np

from sd2c_core.base.arrays import Array, Sparse, count_pairs
from sd2c_core.counting import Tally
from sd2c_core.features import Features
from sd2c_core.findings.privacy import Redactor
from sd2c_core.findings.quotes import QuotePicker
from sd2c_core.findings.report_options import WrittenPoint
from sd2c_core.findings.slides import Line, Lines, Slide
from sd2c_core.findings.telling_words import count_concepts, rank_telling_words
from sd2c_core.findings.tone import OPPOSITE_TONE, MentionPassages
from sd2c_core.findings.word_pairs import NO_CONCEPT, PairHits, PairReader
from sd2c_core.llm import PointQuestion
from sd2c_core.text import TextBatch, get_filler_words

MAX_POINTS = 4
MIN_POINT_DOCUMENTS = 3
"""Copies of one text make no point, however many rows hold it."""

_SAMPLE_SIZE = 1500
_N_CANDIDATES = 80
_TOKENS_PER_BLOCK = 2_000_000
_MIN_SHARE_IN_KEY_PASSAGES = 0.4
"""A pair that is mostly found in other passages of the cluster's documents is another cluster's."""
_MIN_LIFT = 4
"""A pair must be so many times as common in the cluster as outside it, or it is mere background."""
_MIN_SET_PHRASE_SHARE = 0.7
_MIN_SHARE_OF_COMMONEST = 0.1
"""A point that is far rarer than the first is not one of "the commonest"."""
_MIN_SHARE_NEW = 0.5
"""A pair whose documents mostly make an earlier point only repeats that point."""
_MIN_TYPICALITY = 0.8
"""A passage that says much more than its group does would claim a count that it does not have."""
_MAX_PASSAGE_LENGTH = 75
_MIN_SENTENCE_WORDS, _SHORTNESS_PENALTY = 4, 0.7
"""A shorter passage is seldom a sentence, so its wording must be about twice as common to win."""
_MAX_LABEL_WORDS = 4
_MIN_PHRASE_USES = 4
_N_EXAMPLES, _MAX_EXAMPLE_LENGTH = 12, 300
_SKETCH_SIZE = 32
_MIN_OVERLAP = 0.5
"""A sentence holds while its documents and the point's share this much of their union."""
_LOOSE_ENDS = re.compile(r"(?i)^(?:[\s•*,–—-]|(?:and|but|however|also)\b)+|[\s,;:.!–—-]+$")
_WORD = re.compile(r"\w+")
_ANECDOTE = re.compile(r"(?i)\b(?:he|she|him|his|her)\b")
"""A passage about one person can be an example of a point, but not the point itself."""
_BREAK = re.compile(r"[()\[\]\"“”.!:;/]|\s[–—-]|--")


@dataclass(frozen=True)
class Point:
    """A Point is one thing that several documents say about a cluster. Its texts are redacted."""

    key: str
    """It stays the same across runs and filters, for the same cluster, tone and pair of words."""
    position: int
    """The position of its cluster."""
    passage: str
    """A short, typical passage. If each says more than the group does, it is `words` with one as
    an example. It is blank if no short passage may be quoted."""
    words: str
    """A label of a few words, as the documents most often put it."""
    is_statement: bool
    """Whether `words` say something alone. Those like "Fiscal year" only name a subject."""
    sentence: str
    """A language model's sentence on it; blank if there is none that still holds."""
    n_rows: int
    documents: tuple[int, ...]
    """The indices of all the documents that make the point, the most typical first."""
    question: PointQuestion
    """What a language model would be told about it."""
    sketch: tuple[int, ...]
    """The lowest ids of its documents, from which its overlap with another point is estimated."""


@dataclass(frozen=True)
class _Group:
    """A _Group holds the key passages that have one pair."""

    pair: int
    members: Array
    """The passages' indices in the sample, the most typical first."""
    typicality: Array
    """For each member, from 0 to 1: how much of what it says the other members say too."""
    word: str = ""
    """The commonest spelling, if the group shares a single word and no pair."""


@dataclass(frozen=True)
class _Sample:
    """A _Sample holds the key passage of each of some documents."""

    documents: Array
    texts: list[str]
    batch: TextBatch
    reader: PairReader

    @cached_property
    def hits(self) -> PairHits:
        return self.reader.find_pairs(self.batch.tokens)

    @cached_property
    def concepts(self) -> tuple[Sparse, Array]:
        """Return which concepts each passage holds, and how many content words it has."""
        words = self.reader.list_content_words(self.batch.tokens)
        is_known = words.concepts != NO_CONCEPT
        shape = len(self.texts), self.reader.n_terms
        holds = count_pairs(words.texts[is_known], words.concepts[is_known], shape).sign()
        return holds, np.bincount(words.texts, minlength=len(self.texts))

    def list_groups(self) -> list[_Group]:
        """Return the groups of the pairs that the most passages hold."""
        n_texts = len(self.texts)
        pairs, texts = np.divmod(np.unique(self.hits.pairs * n_texts + self.hits.texts), n_texts)
        distinct, starts, sizes = np.unique(pairs, return_index=True, return_counts=True)
        return [
            self.make_group(int(distinct[index]), texts[starts[index] :][: sizes[index]])
            for index in np.argsort(-sizes, stable=True)[:_N_CANDIDATES]
            if sizes[index] >= MIN_POINT_DOCUMENTS
        ]

    def find_wording(self, pair: int) -> tuple[list[str], int]:
        """Return the words with which a pair is most often written, and in how many passages."""
        hits, tokens = self.hits.select(self.hits.pairs == pair), self.batch.tokens
        is_negation, is_negated = self.reader.is_negation, self.reader.decode_pair(pair)[-1]
        wordings = Counter[tuple[str, ...]]()
        _, once = np.unique(hits.texts, return_index=True)
        for first, last in zip(hits.first_tokens[once], hits.last_tokens[once], strict=True):
            ends = tokens.form_ids[[first, last]]
            while is_negated and not is_negation[tokens.form_ids[first : last + 1]].any():
                first -= 1
            forms = tokens.form_ids[first : last + 1]
            if len(forms) > _MAX_LABEL_WORDS:
                forms = forms[is_negation[forms] | np.isin(forms, ends)]
            wordings[tuple(tokens.lexicon.forms.take(forms).to_pylist())] += 1
        n_in_any_case = Counter(" ".join(words).lower() for words in wordings.elements())
        best = max(
            wordings, key=lambda w: (n_in_any_case[" ".join(w).lower()], wordings[w], -len(w))
        )
        return [*best, *self._find_next_word(hits)], n_in_any_case[" ".join(best).lower()]

    def _find_next_word(self, hits: PairHits) -> list[str]:
        """Return the word that nearly always follows a pair, as one does "weapons of mass"."""
        tokens, following = self.batch.tokens, hits.last_tokens + 1
        forms = tokens.form_ids[following[following < tokens.starts[hits.texts + 1]]]
        n_uses = np.bincount(forms[self.reader.is_content[forms]])
        n_needed = max(_MIN_PHRASE_USES, _MIN_SET_PHRASE_SHARE * len(following))
        return list(tokens.lexicon.forms.take(np.flatnonzero(n_uses >= n_needed)).to_pylist())

    def is_set_phrase(self, pair: int) -> bool:
        """Return whether a pair's words mostly stand side by side in one order, as a name's do."""
        hits = self.hits.select(self.hits.pairs == pair)
        starts = hits.first_tokens[hits.last_tokens == hits.first_tokens + 1]
        first_concepts = self.reader.concept_of_form[self.batch.tokens.form_ids[starts]]
        n_alike = np.bincount(first_concepts).max(initial=0)
        is_negated = self.reader.decode_pair(pair)[-1]
        return not is_negated and bool(n_alike >= _MIN_SET_PHRASE_SHARE * len(hits.pairs))

    def make_group(self, pair: int, members: Array, word: str = "") -> _Group:
        """Return the group of these passages, ordered by how typical they are of it."""
        all_holds, n_words = self.concepts
        holds = all_holds[members]
        n_other_holders = np.bincount(holds.indices, minlength=holds.shape[1]) - 1
        typicality = holds @ n_other_holders / (len(members) - 1) / n_words[members]
        order = np.argsort(-typicality, stable=True)
        return _Group(pair, members[order], typicality[order], word)


@dataclass(frozen=True)
class PointFinder:
    """A PointFinder finds the points of the rows that a Tally counts, and remembers them."""

    tally: Tally
    features: Features
    tones: Array | None
    """(documents, seeded clusters) The tone code of each mention; None if tone was not read."""
    redactor: Redactor
    quote_picker: QuotePicker
    written_points: Mapping[str, WrittenPoint]
    _found: dict[tuple[int, int | None], list[Point]] = field(default_factory=dict, repr=False)

    def find(self, position: int, tone: int | None) -> list[Point]:
        """Return a seeded cluster's points, commonest first, of all mentions or of one tone."""
        if (position, tone) not in self._found:
            self._found[position, tone] = self._compute_points(position, tone)
        return self._found[position, tone]

    def list_points_on(self, slides: Iterable[Slide]) -> list[Point]:
        """Return the points that these slides show, each once, in the order of the slides."""
        lines = [
            line
            for slide in slides
            for panel in slide.panels
            if isinstance(panel.content, Lines)
            for line in panel.content.items
        ]
        return list({point.key: point for point in map(self.get_point, lines) if point}.values())

    def get_point(self, line: Line) -> Point | None:
        """Return the point that a line of a slide shows, or None if it shows something else."""
        found = (point for points in self._found.values() for point in points)
        for point in found:
            is_worded_so = line.text in (point.sentence, point.passage, point.words)
            if is_worded_so and point.documents == line.documents:
                return point
        return None

    @cached_property
    def _document_reader(self) -> PairReader:
        return PairReader.from_tokens(self.features.documents.tokens, self.features)

    def _compute_points(self, position: int, tone: int | None) -> list[Point]:
        documents = self.tally.list_documents(position)
        if tone is not None:
            has_tone = self.tones is not None and self.tones[documents, position] == tone
            documents = documents[np.flatnonzero(has_tone)]
        # Where the filter leaves very few, even a label would say what one of them wrote.
        if len(documents) < MIN_POINT_DOCUMENTS or not self.quote_picker.is_safe:
            return []
        sample = self._take_sample(documents, position)
        groups = self._choose_groups(sample, position, tone)
        holders = self._find_holders(documents, [group.pair for group in groups])
        # A word is counted in the key passages alone, so all of those must be in the sample.
        if len(documents) <= _SAMPLE_SIZE:
            word_groups = self._choose_word_groups(sample, groups, position)
            groups += word_groups
            holders += [np.sort(sample.documents[group.members]) for group in word_groups]
        n_points_made = Counter(member for group in groups for member in group.members.tolist())
        # A passage that makes two of the points would be shown for both, with two counts.
        shared = [member for member, n_points in n_points_made.items() if n_points > 1]
        points = [
            self._make_point(sample, group, its_documents, shared, position, tone)
            for group, its_documents in zip(groups, holders, strict=True)
        ]
        points.sort(key=lambda point: -point.n_rows)
        return [p for p in points if p.n_rows >= _MIN_SHARE_OF_COMMONEST * points[0].n_rows]

    def _take_sample(self, documents: Array, position: int) -> _Sample:
        """Take the texts that the most rows hold, and beyond those a random part of the rest."""
        clustering = self.tally.clustering
        order = np.lexsort((clustering.document_ids[documents], -self.tally.copies[documents]))
        marks = np.zeros(clustering.assignment.mentions.shape, bool)
        marks[documents[order[:_SAMPLE_SIZE]], position] = True
        passages = MentionPassages.from_clustering(self.features.documents, clustering, marks)
        texts = [passages.texts[index] for index in passages.passage_of_mention]
        batch = TextBatch.from_texts(texts, self.features.documents.settings)
        reader = PairReader.from_tokens(batch.tokens, self.features)
        return _Sample(passages.documents, texts, batch, reader)

    def _list_own_groups(self, sample: _Sample, position: int, tone: int | None) -> list[_Group]:
        """Return the groups whose pairs are characteristic of the cluster, and of the tone."""
        groups = sample.list_groups()
        pairs = [group.pair for group in groups]

        def count_holders(documents: Array) -> Array:
            return np.array([len(holders) for holders in self._find_holders(documents, pairs)])

        n_holders = count_holders(sample.documents)
        n_members = np.array([len(group.members) for group in groups])
        is_own = n_holders >= MIN_POINT_DOCUMENTS
        is_own &= n_members >= _MIN_SHARE_IN_KEY_PASSAGES * n_holders
        is_member = self.tally.members[:, position]
        contrasts = [(~is_member, _MIN_LIFT)]
        if tone is not None and self.tones is not None:
            # "Room was clean" is no complaint, though it stands in many, if praise has it more.
            contrasts.append((is_member & (self.tones[:, position] == OPPOSITE_TONE[tone]), 1))
        for is_other, lift in contrasts:
            # Documents are held in random order, so the first few are a random few.
            others = np.flatnonzero(is_other & (self.tally.copies > 0))[:_SAMPLE_SIZE]
            is_own &= n_holders * len(others) >= lift * count_holders(others) * len(sample.texts)
        return list(compress(groups, is_own))

    def _choose_groups(self, sample: _Sample, position: int, tone: int | None) -> list[_Group]:
        """Choose groups one by one, each for the rows that it adds to those of the earlier ones."""
        groups = self._list_own_groups(sample, position, tone)
        copies, is_new = self.tally.copies[sample.documents], np.ones(len(sample.texts), bool)

        def score(group: _Group) -> float:
            # Words that never stand alone, as "hotel" and "room", name a subject and say nothing.
            n_new_rows = copies[group.members] @ is_new[group.members]
            return float(n_new_rows * group.typicality[0] ** 2)

        chosen: list[_Group] = []
        while groups and len(chosen) < MAX_POINTS:
            best = groups.pop(int(np.argmax([score(group) for group in groups])))
            label, n_uses = sample.find_wording(best.pair)
            is_public = self.redactor.filter_words(label) == label
            # Words that hardly any writers joined in the same way may only have met by chance.
            is_phrase = n_uses >= _MIN_PHRASE_USES or best.typicality[0] >= _MIN_TYPICALITY
            if is_public and is_phrase and is_new[best.members].mean() > _MIN_SHARE_NEW:
                chosen.append(best)
                is_new[best.members] = False
        return chosen

    def _choose_word_groups(
        self, sample: _Sample, pair_groups: list[_Group], position: int
    ) -> list[_Group]:
        """Fill the places that the pairs left with telling words, mostly of other passages."""
        if len(pair_groups) == MAX_POINTS:
            return []
        documents, reader = self.features.documents, sample.reader
        overall_counts = self.features.memoise(
            "concept counts", None, lambda: count_concepts(self._document_reader, documents.tokens)
        )
        name = TextBatch.from_texts([self.tally.clustering.names[position]], documents.settings)
        name_reader = PairReader.from_tokens(name.tokens, self.features)
        told = set(name_reader.list_content_words(name.tokens).concepts.tolist())
        is_new = np.ones(len(sample.texts), bool)
        for group in pair_groups:
            told |= set(reader.decode_pair(group.pair)[:2])
            is_new[group.members] = False
        chosen: list[_Group] = []
        for concept, word, members in rank_telling_words(
            reader, sample.batch.tokens, overall_counts
        ):
            if (
                concept not in told
                and word not in get_filler_words(documents.settings)
                and is_new[members].sum() >= MIN_POINT_DOCUMENTS
                and is_new[members].mean() > _MIN_SHARE_NEW
                and self.redactor.filter_words([word])
            ):
                chosen.append(sample.make_group(reader.encode_word(concept), members, word))
                is_new[members] = False
                if len(pair_groups) + len(chosen) == MAX_POINTS:
                    break
        return chosen

    def _find_holders(self, documents: Array, pairs: list[int]) -> list[Array]:
        """Return, for each pair, those of the documents whose text holds it anywhere."""
        tokens = self.features.documents.tokens
        n_tokens = int(np.diff(tokens.starts)[documents].sum())
        found_pairs, found_documents = [], []
        for block in np.array_split(documents, 1 + n_tokens // _TOKENS_PER_BLOCK):
            hits = self._document_reader.find_pairs(tokens.take(block))
            hits = hits.select(np.isin(hits.pairs, pairs))
            found_pairs.append(hits.pairs)
            found_documents.append(block[hits.texts])
        all_pairs, all_documents = np.concatenate(found_pairs), np.concatenate(found_documents)
        return [np.unique(all_documents[all_pairs == pair]) for pair in pairs]

    def _make_point(
        self,
        sample: _Sample,
        group: _Group,
        documents: Array,
        shared: list[int],
        position: int,
        tone: int | None,
    ) -> Point:
        """Describe a group whose pair `documents` hold, by passages that are not in `shared`."""
        clustering, redact = self.tally.clustering, self.redactor.redact
        members = sample.documents[group.members]
        texts = [" ".join(sample.texts[member].split()) for member in group.members]
        is_counted = np.isin(members, documents)
        is_usable = is_counted & self.quote_picker.mark_quotable(members, texts)
        is_usable &= ~np.isin(group.members, shared)
        usable = [texts[index] for index in np.flatnonzero(is_usable)]
        # The examples span the group, so that a model's sentence fits all that is counted.
        examples = list(dict.fromkeys(text for text in usable if len(text) <= _MAX_EXAMPLE_LENGTH))
        examples = examples[:: 1 + (len(examples) - 1) // _N_EXAMPLES or 1]
        label = redact(_capitalise(group.word or " ".join(sample.find_wording(group.pair)[0])))
        key = self._make_key(clustering.seeds.clusters[position].key, tone, group.pair)
        sketch = tuple(np.sort(clustering.document_ids[documents])[:_SKETCH_SIZE].tolist())
        written = self.written_points.get(key)
        still_holds = written and _estimate_overlap(written.sketch, sketch) >= _MIN_OVERLAP
        is_doubtful = self.quote_picker.mark_contradicted(members[is_usable], tone)
        passage = self._choose_passage(usable, group.typicality[is_usable], is_doubtful, label)
        stands_alone = bool(group.typicality[0] >= _MIN_TYPICALITY)
        names_subject = bool(group.word) or sample.is_set_phrase(group.pair)
        return Point(
            key=key,
            position=position,
            # A passage that holds only a subject's name adds nothing, as in "That's health care".
            passage=label if passage and stands_alone and names_subject else passage,
            words=label,
            is_statement=stands_alone and not names_subject,
            sentence=redact(written.sentence) if written and still_holds else "",
            n_rows=int(self.tally.copies[documents].sum()),
            documents=tuple(np.r_[members[is_counted], np.setdiff1d(documents, members)].tolist()),
            question=PointQuestion(clustering.names[position], tuple(map(redact, examples))),
            sketch=sketch,
        )

    def _choose_passage(
        self, texts: list[str], typicality: Array, is_doubtful: Array, label: str
    ) -> str:
        """Return the plainest typical passage, or else the label with an example, or else ""."""
        bigrams_of_text = [list(pairwise(["", *_WORD.findall(text.lower()), ""])) for text in texts]
        n_uses = Counter(bigram for bigrams in bigrams_of_text for bigram in set(bigrams))

        def rank(index: int) -> tuple[bool, bool, float, float]:
            bigrams = bigrams_of_text[index]
            rarity = -float(np.mean(np.log([n_uses[bigram] for bigram in bigrams])))
            rarity += _SHORTNESS_PENALTY * (len(bigrams) <= _MIN_SENTENCE_WORDS)
            is_poor = is_doubtful[index] and typicality[index] < _MIN_TYPICALITY
            return texts[index].isupper(), is_poor, -min(typicality[index], _MIN_TYPICALITY), rarity

        for index in sorted(range(len(texts)), key=rank):
            passage = _capitalise(_LOOSE_ENDS.sub("", texts[index]))
            is_whole = len(passage) <= _MAX_PASSAGE_LENGTH and not _BREAK.search(passage)
            if is_whole and self.redactor.redact(passage) == passage:
                is_typical = typicality[index] >= _MIN_TYPICALITY and not _ANECDOTE.search(passage)
                return passage if is_typical else f"{label}, as in “{passage}”"
        return ""

    def _make_key(self, cluster_key: int, tone: int | None, pair: int) -> str:
        *concepts, is_negated = self._document_reader.decode_pair(pair)
        terms = sorted(self.features.vocabulary.terms.take(concepts).to_pylist())
        identity = repr((cluster_key, tone, terms, is_negated))
        return blake2b(identity.encode(), digest_size=8).hexdigest()


def _estimate_overlap(first: tuple[int, ...], second: tuple[int, ...]) -> float:
    """Estimate the Jaccard index of two sets from the lowest hashes of each (MinHash)."""
    lowest = sorted({*first, *second})[:_SKETCH_SIZE]
    return len(set(lowest) & set(first) & set(second)) / len(lowest)


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]
