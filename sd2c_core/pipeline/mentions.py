"""Add mentions to a run whose documents have their main clusters.

A *run* is one trained clustering. A document *mentions* every cluster that it speaks about. The
mention head, a logistic regression that predicts this, is fitted on the *sample*, the documents
that are learned from, and is then applied to any further documents. All of it works on the flat
clusters, without the hierarchy.
"""

from dataclasses import replace

from sd2c_core.assignment import Assignment
from sd2c_core.base.arrays import Array
from sd2c_core.base.progress import Progress
from sd2c_core.features import PASSAGES_MEMO, EncodedCollection, EncoderRunner, Features, LsaEncoder
from sd2c_core.mentions import (
    AssignedDocuments,
    CentredVectors,
    Coefficients,
    fit_head,
    load_coefficients,
    predict_mentions,
)
from sd2c_core.models import FlatResult, Run
from sd2c_core.pipeline.task import ClusteringTask


def find_mentions(run: Run, task: ClusteringTask, coefficients: Coefficients | None = None) -> Run:
    """Return the flat run with its mentions, and with a model that finds them in new texts.

    The shipped coefficients are used unless a benchmark gives others.
    """
    documents, sample_size = task.features.documents, len(task.features)
    task.on_progress(Progress("Finding the mentions"))
    encoded = task.encode_for_mentions()
    encoder = encoded.encoder
    scores = run.model.score_clusters(run.embeddings[:sample_size])
    sample = build_assigned_sample(task, scores, run.assignment[:sample_size])
    head, sample_assignment = fit_head(
        sample, encoder, coefficients or load_coefficients()[encoder.knowledge]
    )

    model = replace(run.model, head=head)
    if isinstance(encoder, LsaEncoder) and not isinstance(model.encoder, LsaEncoder):
        model = replace(model, lsa=encoder)
    elif model.encoder is None:  # STM has sorted the documents without one.
        model = replace(model, encoder=encoder)
    vectors = encoded.get_vectors_if_complete(documents)
    result = FlatResult(documents, run.assignment, run.embeddings, task.constraints, vectors)
    runner = EncoderRunner(encoder, task.cache, task.on_progress)
    rest = [
        predict_mentions(head, assigned)
        for _, assigned in model.iter_assigned_blocks(result, runner, first=sample_size)
    ]
    return replace(run, model=model, assignment=Assignment.concatenate([sample_assignment, *rest]))


def build_assigned_sample(
    task: ClusteringTask, scores: Array, assignment: Assignment
) -> AssignedDocuments:
    """Gather what the head reads, given the sample's flat scores and main clusters."""
    features = task.features
    return AssignedDocuments(
        seeds=task.seeds.flat,
        strictness=task.settings.strictness,
        tokens=features.tokens,
        centred=encode_task_passages(task),
        scores=scores,
        assignment=assignment,
        constraints=task.constraints[: len(features)],
    )


def encode_task_passages(task: ClusteringTask) -> CentredVectors:
    """Encode the sample's passages with the task's encoder for mentions."""
    encoded = task.encode_for_mentions()
    runner = EncoderRunner(encoded.encoder, task.cache, task.on_progress)
    return encode_passages(task.features, encoded, runner)


def encode_passages(
    features: Features, encoded: EncodedCollection, runner: EncoderRunner
) -> CentredVectors:
    """Encode the sample's passages, and keep the vectors in memory for the next edit."""

    def encode() -> CentredVectors:
        sample = slice(len(features))
        batch = features.documents.get_batch(sample)
        return CentredVectors.from_vectors(runner.encode_passages(batch, encoded.vectors[sample]))

    return features.memoise(PASSAGES_MEMO, encoded.key, encode)
