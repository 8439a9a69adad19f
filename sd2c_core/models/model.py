"""Label new text with a trained model, which holds no documents and needs no torch.

Prediction has the stages of training: assign a main cluster, find the mentions (all the clusters
that a text speaks about), and apply the hierarchy of parents and children. The first two see only
the *flat* clusters, `seeds.flat`, where `seeds` are the user's clusters with their keywords. Last
comes what the user's training labels taught.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sd2c_core.assignment import (
    Assigner,
    Assignment,
    Constraints,
    GateInput,
    Locks,
    SubclusterClassifier,
    mask_unknown_texts,
    name_clusters,
    pool_centre_scores,
)
from sd2c_core.base.arrays import Array, Sparse
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import Settings
from sd2c_core.features import Encoder, EncoderRunner, LsaEncoder, SentenceEncoder, Vocabulary
from sd2c_core.labels import ModelLabels
from sd2c_core.mentions import (
    AssignedDocuments,
    CentredVectors,
    CorrectedCluster,
    LabelRules,
    LearnerFeatures,
    MentionHead,
    Teaching,
    apply_labels,
    predict_mentions,
)
from sd2c_core.network.scorer import Scorer
from sd2c_core.seeds import Seeds, match_seeds
from sd2c_core.stm import TopicModel
from sd2c_core.text import Documents, TextBatch, Tokens, get_stemmer_version

_BLOCK_SIZE = 20_000
"""Documents are labelled in blocks of this many, to bound the memory."""


@dataclass(frozen=True)
class FlatResult:
    """A FlatResult holds documents with their main clusters, before mentions are looked for."""

    documents: Documents
    assignment: Assignment
    embeddings: Array
    """(documents, code size) The autoencoder's codes."""
    constraints: Constraints
    vectors: Array | None
    """(documents, dimensions) The vectors in which mentions are found, if they are at hand."""


@dataclass(frozen=True)
class Model:
    """A Model holds all that is needed to give new texts their clusters and mentions."""

    seeds: Seeds
    settings: Settings
    unseeded_numbers: list[int]
    """The number in the name of each unseeded cluster: 2 for "Other 2"."""
    vocabulary: Vocabulary
    encoder: Encoder | None
    """It gives the network its input, or a second input beside the tf-idf."""
    scorer: Scorer
    """The trained encoder half of the network, and the clusters' centres."""
    assigner: Assigner
    text_columns: tuple[str, ...] = ()
    """These are the columns in which `sd2c label` first looks for text."""
    head: MentionHead | None = None
    """None until mentions are needed. A format 1 model has none: its assigner finds them."""
    lsa: LsaEncoder | None = None
    """It encodes text for the head where there is no encoder, or one of word2vec's kind."""
    stemmer: str = field(default_factory=get_stemmer_version)
    """The version of PyStemmer that it was trained with. Format 1 did not record it."""
    teaching: Teaching | None = None
    subcluster_classifier: SubclusterClassifier | None = None
    """None unless some clusters have parents."""
    locks: Locks | None = None
    """The documents that its locked clusters keep, so that it repeats its run on those texts."""
    topics: TopicModel | None = None
    """For the method "stm", it makes the embeddings, and the encoder serves only the head."""

    @cached_property
    def names(self) -> list[str]:
        """Return the names of the user's clusters, the unseeded ones and Other."""
        return name_clusters(self.seeds, self.unseeded_numbers)

    @property
    def reads_sentences(self) -> bool:
        """Return whether it has a sentence encoder, which also reads notes and absent seeds."""
        return self.encoder is not None and self.encoder.knowledge == "sentences"

    @property
    def warnings(self) -> list[str]:
        """Return the reasons why its answers here may differ from those where it was trained."""
        if self.stemmer in ("", get_stemmer_version()):
            return []
        return [
            f"The model was trained with PyStemmer {self.stemmer}, and this machine has "
            f"{get_stemmer_version()}, which may read a few words differently. For the very same "
            f"answers, run: pip install PyStemmer=={self.stemmer}"
        ]

    @property
    def model_labels(self) -> ModelLabels | None:
        """Return the labels that it keeps from language models, if any."""
        return self.teaching.model_labels if self.teaching else None

    @property
    def mention_encoder(self) -> Encoder:
        """Return the encoder whose vectors the head reads."""
        self.require_head()
        encoder = self.lsa or self.encoder
        assert encoder is not None
        return encoder

    def require_head(self) -> MentionHead:
        """Return the head, or raise SD2CError for a model that has none."""
        if self.head is None:
            raise SD2CError("This model is from before SD2C gave chances. Train it again.")
        return self.head

    def drop_head(self) -> "Model":
        """Return a model that finds no mentions if it can, for an output that needs none.

        After labels, the main clusters depend on the mentions, so such a model keeps its head.
        """
        if self.teaching and not self.teaching.follows_format_2:
            return self
        return replace(self, head=None, lsa=None)

    def to_device(self, device: str) -> "Model":
        """Return a copy whose sentence encoder runs on this device; nothing else uses one."""
        if not isinstance(self.encoder, SentenceEncoder):
            return self
        return replace(self, encoder=replace(self.encoder, device=device))

    def predict(self, documents: Documents) -> tuple[Assignment, Array]:
        """Return the documents' whole assignment, and their (documents, code size) embeddings."""
        constraints = Constraints.from_locks(self.locks, documents.ids, len(self.seeds.flat))
        vectors = None
        if self.head and self.mention_encoder.knowledge == "sentences":
            # A sentence encoder is slow, so both stages share one pass over the documents.
            vectors = self._encode(documents.get_batch(slice(len(documents))))
        flat, embeddings = self.assign(documents, constraints, vectors)
        if self.head is None:
            assignment = self._apply_teaching(self.apply_hierarchy(documents, flat), documents.ids)
        else:
            result = FlatResult(documents, flat, embeddings, constraints, vectors)
            assignment = self._predict_with_mentions(result)
        return assignment, embeddings

    def assign(
        self,
        documents: Documents,
        constraints: Constraints,
        vectors: Array | None = None,
        counts: Sparse | None = None,
    ) -> tuple[Assignment, Array]:
        """Return the flat main clusters and the embeddings.

        The encoder's `vectors` and the vocabulary's term `counts` are computed unless given.
        """
        assignments, embeddings = [], []
        for block in _split_into_blocks(documents):
            batch = documents.get_batch(block)
            if self.topics is None:
                encoded = self._encode(batch) if vectors is None else vectors[block]
                gate_input = self._build_gate_input(documents, block, encoded, counts)
            else:
                gate_input = self._build_gate_input(documents, block, None, counts)
                encoded = self.topics.embed(batch.texts.to_pylist(), gate_input.matches)
            seed_weights = self.assigner.seed_weights
            seed_tfidf = seed_weights.compute_seed_tfidf(gate_input.matches, gate_input.norms)
            codes = self.scorer.embed(gate_input.tfidf, seed_tfidf, encoded)
            assignment = self.assigner.assign(
                scores=self.score_clusters(codes),
                gate_input=gate_input,
                seeds=self.seeds.flat,
                settings=self.settings,
                constraints=constraints[block],
            )
            assignments.append(assignment)
            embeddings.append(codes.astype(np.float32))
        return Assignment.concatenate(assignments), np.concatenate(embeddings)

    def iter_assigned_blocks(
        self, result: FlatResult, runner: EncoderRunner, first: int = 0
    ) -> Iterator[tuple[slice, AssignedDocuments]]:
        """Encode the passages of the documents from `first` on, and yield them block by block."""
        for block in result.documents.iter_blocks(first):
            batch = result.documents.get_batch(block)
            if result.vectors is None:
                vectors = runner.encode_documents(batch)
            else:
                vectors = result.vectors[block]
            assigned = AssignedDocuments(
                seeds=self.seeds.flat,
                strictness=self.settings.strictness,
                tokens=batch.tokens,
                centred=self.encode_passages(batch, runner, vectors),
                scores=self.score_clusters(result.embeddings[block]),
                assignment=result.assignment[block],
                constraints=result.constraints[block],
            )
            yield block, assigned

    def apply_hierarchy(self, documents: Documents, flat: Assignment) -> Assignment:
        """Add the parents and subclusters to a flat assignment."""
        if self.subcluster_classifier is None:
            return flat
        return Assignment.concatenate(
            [
                self._apply_hierarchy_to_block(documents, block, flat[block])
                for block in _split_into_blocks(documents)
            ]
        )

    def score_clusters(self, codes: Array) -> Array:
        """Return the (documents, the flat and the unseeded clusters) scores of these embeddings."""
        clusters = len(self.seeds.flat) + len(self.unseeded_numbers)
        centre_scores = self.scorer.score_centres(codes.astype(float, copy=False))
        return pool_centre_scores(centre_scores, self.scorer.cluster_of_centre, clusters)

    def encode_passages(
        self, batch: TextBatch, runner: EncoderRunner, document_vectors: Array
    ) -> CentredVectors:
        """Encode the batch's passages, and centre all vectors on the training sample's means."""
        head = self.require_head()
        vectors = runner.encode_passages(batch, document_vectors)
        return CentredVectors.from_vectors(vectors, means=(head.passage_mean, head.document_mean))

    def compute_tfidf(self, tokens: Tokens) -> Sparse:
        """Return the (documents, terms) tf-idf in the model's vocabulary."""
        tfidf, _ = self.vocabulary.compute_tfidf(tokens.count_terms(self.vocabulary.terms))
        return tfidf

    def _predict_with_mentions(self, result: FlatResult) -> Assignment:
        """Finish each block in turn, so that only one block's passage vectors are in memory."""
        documents = result.documents
        # An empty first block gives the arrays their shapes even when there is no document.
        empty = np.zeros((0, len(self.seeds.flat)), np.float32)
        no_documents = replace(
            result.assignment[:0], mentions=empty > 0, proba=empty, passage=empty.astype(np.int8)
        )
        no_documents = self._apply_hierarchy_to_block(documents, slice(0, 0), no_documents)
        blocks = [self._apply_teaching(no_documents, documents.ids[:0])]
        for block, assigned in self.iter_assigned_blocks(
            result, EncoderRunner(self.mention_encoder)
        ):
            flat = predict_mentions(self.require_head(), assigned)
            assignment = self._apply_hierarchy_to_block(documents, block, flat)
            corrected = self._predict_corrections(assigned, assignment)
            blocks.append(self._apply_teaching(assignment, documents.ids[block], corrected))
        return Assignment.concatenate(blocks)

    def _apply_hierarchy_to_block(
        self, documents: Documents, block: slice, flat: Assignment
    ) -> Assignment:
        if self.subcluster_classifier is None:
            return flat
        tokens = documents.tokens.slice_documents(block.start, block.stop)
        tfidf = self.compute_tfidf(tokens)
        return self.subcluster_classifier.assign(flat, self.seeds, tokens, tfidf)

    def _predict_corrections(
        self, assigned: AssignedDocuments, base: Assignment
    ) -> dict[int, CorrectedCluster]:
        if self.teaching is None or not self.teaching.corrections:
            return {}
        tfidf = self.compute_tfidf(assigned.tokens)
        features = LearnerFeatures.from_vectors(assigned.centred.vectors, tfidf)
        return {
            position: CorrectedCluster(
                correction, correction.predict_proba(features, base, position)
            )
            for position, correction in self.teaching.corrections.items()
        }

    def _apply_teaching(
        self, base: Assignment, ids: Array, corrected: dict[int, CorrectedCluster] | None = None
    ) -> Assignment:
        if self.teaching is None:
            return base
        rules = LabelRules(
            seeds=self.seeds,
            settings=self.settings,
            head=self.head,
            n_unseeded=len(self.unseeded_numbers),
            follows_format_2=self.teaching.follows_format_2,
        )
        model = self.teaching.select_model_answers(ids)
        return apply_labels(base, self.teaching.arrays.select(ids), corrected or {}, rules, model)

    def _encode(self, batch: TextBatch) -> Array | None:
        if self.encoder is None:
            return None
        if not len(batch):  # Encoding any text shows how wide the empty array must be.
            return self.encoder.encode(["none"])[:0]
        return self.encoder.encode_batch(batch)

    def _build_gate_input(
        self, documents: Documents, block: slice, vectors: Array | None, counts: Sparse | None
    ) -> GateInput:
        tokens = documents.tokens.slice_documents(block.start, block.stop)
        counts = tokens.count_terms(self.vocabulary.terms) if counts is None else counts[block]
        tfidf, norms = self.vocabulary.compute_tfidf(counts)
        return GateInput(
            ids=documents.ids[block],
            lengths=tokens.lengths,
            tfidf=tfidf,
            norms=norms,
            matches=match_seeds(tokens, self.seeds.flat),
            vectors=mask_unknown_texts(self.scorer.centre_vectors(vectors), vectors),
        )


def _split_into_blocks(documents: Documents) -> list[slice]:
    """Return at least one block, so that no documents still give arrays of the right shape."""
    starts = range(0, max(len(documents), 1), _BLOCK_SIZE)
    return [slice(start, start + _BLOCK_SIZE) for start in starts]
