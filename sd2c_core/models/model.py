"""All that is needed to label new text. It holds no documents and needs no torch."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sd2c_core.base.arrays import Array, Sparse
from sd2c_core.base.errors import SD2CError, only
from sd2c_core.base.settings import Settings
from sd2c_core.features.encoders import Encoder, LsaEncoder
from sd2c_core.features.reader import Reader
from sd2c_core.features.sentences import SentenceEncoder
from sd2c_core.features.vocabulary import Vocabulary
from sd2c_core.mentions.finding import Sorted, find_mentions
from sd2c_core.mentions.head import Head
from sd2c_core.mentions.lessons import Material
from sd2c_core.mentions.signals import Centred
from sd2c_core.mentions.teaching import Teaching, with_answers, with_lessons
from sd2c_core.network.scorer import Scorer
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.sorting.constraints import Constraints
from sd2c_core.sorting.deciding import Decider, by_cluster
from sd2c_core.sorting.dividing import Divider
from sd2c_core.sorting.families import narrowed, widened_like
from sd2c_core.sorting.labelling import Assignment, cluster_names
from sd2c_core.sorting.support import Observed, meaning
from sd2c_core.text.documents import Documents, Part
from sd2c_core.text.languages import stemmer_version
from sd2c_core.text.tokens import Tokens

_BLOCK = 20_000


@dataclass(frozen=True)
class Model:
    seeds: Seeds
    settings: Settings
    unseeded_numbers: list[int]
    vocabulary: Vocabulary
    encoder: Encoder | None
    """The network's input, or its second one."""
    scorer: Scorer
    decider: Decider
    text_columns: tuple[str, ...] = ()
    """Where `sd2c label` looks first."""
    head: Head | None = None
    """None until mentions are needed. A format 1 model has none: its decider finds them."""
    lsa: LsaEncoder | None = None
    """Reads for the head where there is no encoder, or one of word2vec's kind."""
    stemmer: str = field(default_factory=stemmer_version)
    """Format 1 has none."""
    teaching: Teaching | None = None
    divider: Divider | None = None
    """Only where there are parents. All else but the teaching knows just `seeds.found`."""

    @cached_property
    def names(self) -> list[str]:
        return cluster_names(self.seeds, self.unseeded_numbers)

    @property
    def doubts(self) -> list[str]:
        """Why its answers here may differ from those where it was trained."""
        return only(
            self.stemmer not in ("", stemmer_version()),
            f"The model was trained with PyStemmer {self.stemmer}, and this machine has "
            f"{stemmer_version()}, which may read a few words differently. For the very same "
            f"answers, run: pip install PyStemmer=={self.stemmer}",
        )

    def without_mentions(self) -> "Model":
        """Quicker, for an output that holds none."""
        return replace(self, head=None, lsa=None)

    def on(self, device: str) -> "Model":
        """Only a sentence encoder has use for one."""
        if not isinstance(self.encoder, SentenceEncoder):
            return self
        return replace(self, encoder=replace(self.encoder, device=device))

    @property
    def reading_encoder(self) -> Encoder:
        """The one that the head reads with."""
        self.required_head()
        encoder = self.lsa or self.encoder
        assert encoder is not None
        return encoder

    def label(self, documents: Documents) -> tuple[Assignment, Array]:
        """The assignment, and embeddings of (documents, code size)."""
        assignment, embeddings = self._label_by_lessons(documents)
        if self.teaching is None:
            return assignment, embeddings
        answers = self.teaching.answers_for(documents.ids, len(self.seeds))
        rules = self.seeds, len(self.names) - 1, self.settings.sorts_everything
        return with_answers(assignment, answers, *rules), embeddings

    def _label_by_lessons(self, documents: Documents) -> tuple[Assignment, Array]:
        constraints, vectors = Constraints.of(self.seeds.found, documents.ids), None
        if self.head and self.reading_encoder.knows == "sentences":
            vectors = self._encode(documents.part(slice(len(documents))))
        narrow, embeddings = self.sort(documents, constraints, vectors)
        assignment = self.divide(documents, narrow, self.seeds)
        if self.head is None:
            return assignment, embeddings
        reader = Reader(self.reading_encoder)
        parts = self.mentioning(documents, assignment, embeddings, constraints, reader, vectors)
        nothing = np.zeros((0, len(self.seeds)), np.float32)
        no_documents = replace(
            assignment[:0], mentions=nothing > 0, chances=nothing, passage=nothing.astype(np.int8)
        )
        return Assignment.joined([no_documents, *parts]), embeddings

    def sort(
        self,
        documents: Documents,
        constraints: Constraints,
        vectors: Array | None = None,
        counts: Sparse | None = None,
    ) -> tuple[Assignment, Array]:
        """Narrow. The encoder's `vectors` and the vocabulary's `counts` spare computing them."""
        assignments, embeddings, found = [], [], self.seeds.found
        for first in range(0, max(len(documents), 1), _BLOCK):
            block = slice(first, first + _BLOCK)
            encoded = self._encode(documents.part(block)) if vectors is None else vectors[block]
            observed = self._observe(documents, block, encoded, counts)
            seed_columns = self.decider.seed_weights.of_seeds(observed.matches, observed.norms)
            codes = self.scorer.embed(observed.weights, seed_columns, encoded)
            assignments.append(
                self.decider.decide(
                    self.scores(codes), observed, found, self.settings, constraints[block]
                )
            )
            embeddings.append(codes.astype(np.float32))
        return Assignment.joined(assignments), np.concatenate(embeddings)

    def divide(self, documents: Documents, narrow: Assignment, seeds: Seeds) -> Assignment:
        """`seeds` are the model's, with any corrections."""
        if self.divider is None:
            return narrow
        parts = []
        for first in range(0, max(len(documents), 1), _BLOCK):
            block, tokens = (
                slice(first, first + _BLOCK),
                documents.tokens.between(first, first + _BLOCK),
            )
            read = tokens, self.tf_idf(tokens), documents.ids[block]
            parts.append(self.divider.divide(narrow[block], seeds, *read))
        return Assignment.joined(parts)

    def scores(self, codes: Array) -> Array:
        """(documents, the found clusters and the unseeded ones)"""
        clusters = len(self.seeds.found) + len(self.unseeded_numbers)
        of_centres = self.scorer.centre_scores(codes.astype(float, copy=False))
        return by_cluster(of_centres, self.scorer.cluster_of_centre, clusters)

    def mentioning(
        self,
        documents: Documents,
        assignment: Assignment,
        embeddings: Array,
        constraints: Constraints,
        reader: Reader,
        vectors: Array | None,
        first: int = 0,
    ) -> Iterator[Assignment]:
        """The sorted documents from `first` on, block by block, with their mentions."""
        for block in documents.blocks_by_length(first):
            part = documents.part(block)
            own = reader.documents(part) if vectors is None else vectors[block]
            some = Sorted(
                self.seeds.found,
                self.settings.strictness,
                part.tokens,
                self.centred(part, reader, own),
                self.scores(embeddings[block]),
                narrowed(assignment[block], self.seeds),
                constraints[block],
            )
            found = find_mentions(self.required_head(), some)
            yield self._taught(some, widened_like(found, assignment[block], self.seeds))

    def centred(self, part: Part, reader: Reader, vectors: Array) -> Centred:
        head = self.required_head()
        means = head.passage_mean, head.document_mean
        return Centred.of(reader.with_passages(part, vectors), means)

    def tf_idf(self, tokens: Tokens) -> Sparse:
        return self.vocabulary.weigh(tokens.counts(self.vocabulary.terms))[0]

    def _taught(self, some: Sorted, untaught: Assignment) -> Assignment:
        if not (lessons := self.teaching.lessons if self.teaching else {}):
            return untaught
        material = Material.of(some.centred.vectors, self.tf_idf(some.tokens))
        taught = {at: (one, one.chances(material, untaught, at)) for at, one in lessons.items()}
        strictness = self.seeds.strictness(self.settings.strictness)
        loosest = self.required_head().weights.loosest
        return with_lessons(untaught, taught, self.seeds, strictness, loosest)

    def required_head(self) -> Head:
        if self.head is None:
            raise SD2CError("This model is from before SD2C gave chances. Train it again.")
        return self.head

    def _encode(self, part: Part) -> Array | None:
        if self.encoder is None:
            return None
        return self.encoder.read(part) if len(part) else self.encoder.encode(["none"])[:0]

    def _observe(
        self, documents: Documents, block: slice, vectors: Array | None, counts: Sparse | None
    ) -> Observed:
        tokens = documents.tokens.between(block.start, block.stop)
        counts = tokens.counts(self.vocabulary.terms) if counts is None else counts[block]
        return Observed(
            documents.ids[block],
            tokens.lengths,
            *self.vocabulary.weigh(counts),
            match_seeds(tokens, self.seeds.found),
            meaning(self.scorer.centred(vectors), vectors),
        )
