"""Cluster the sample quickly after a seed edit, with seeded EM's scores in place of the network's.

*Seeds* are the user's keywords for a cluster, and *seeded EM* is the mixture model that they start.
The *sample* is the documents that training would learn from. The other stages are those of
training, so the preview foretells the run closely.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from sd2c_core.assignment import (
    Assignment,
    Clustering,
    check_seeds,
    flatten_assignment,
    name_clusters,
)
from sd2c_core.base.arrays import Array
from sd2c_core.mentions import ActiveLearner, LearnerFeatures, fit_head, load_coefficients
from sd2c_core.pipeline.carry_over import carry_mentions_over
from sd2c_core.pipeline.held_out import hold_out_labelled
from sd2c_core.pipeline.mentions import build_assigned_sample, encode_task_passages
from sd2c_core.pipeline.methods import fit_em_and_gate
from sd2c_core.pipeline.reuse import find_reusable_run
from sd2c_core.pipeline.task import ClusteringTask


def preview_clustering(task: ClusteringTask) -> Clustering:
    """Assign the sample, find its mentions, add the hierarchy, and apply the training labels."""
    features, seeds, settings = task.features, task.seeds, task.settings
    ids = features.documents.ids[: len(features)]
    encoder = task.encode_for_mentions().encoder
    scores, assignment, unseeded_numbers = _assign_sample(task)
    sample = build_assigned_sample(task, scores, assignment)
    head, assignment = fit_head(sample, encoder, load_coefficients()[encoder.knowledge])
    assignment = carry_mentions_over(assignment, task)
    if seeds.children:
        classifier = task.fit_subclusters(assignment)
        assignment = classifier.assign(assignment, seeds, features.tokens, features.tfidf)
    clustering = Clustering(
        seeds=seeds,
        names=name_clusters(seeds, unseeded_numbers),
        assignment=assignment,
        document_of_row=features.sample_document_of_row,
        document_ids=ids,
    )
    if not task.labels.has_training_labels:
        return clustering
    clustering = replace(clustering, held_out=hold_out_labelled(task, clustering))
    learner_features = LearnerFeatures.from_vectors(sample.centred.vectors, features.tfidf)
    learner = ActiveLearner(clustering, settings, head, lambda: learner_features)
    assignment, teaching = learner.learn(task.labels)
    model_labels = teaching.model_labels and teaching.model_labels.select(ids)
    return replace(clustering, assignment=assignment, model_labels=model_labels)


def _assign_sample(task: ClusteringTask) -> tuple[Array, Assignment, list[int]]:
    """Return the sample's flat scores and main clusters, and the unseeded clusters' numbers."""
    sample = slice(len(task.features))
    if (run := find_reusable_run(task)) is not None:
        scores = run.model.score_clusters(run.embeddings[sample])
        assignment = flatten_assignment(run.assignment[sample], run.seeds)
        return scores, assignment, run.model.unseeded_numbers

    task.require_clusters()
    seed_features = task.build_seed_features(task.encode_for_network())
    if not len(seed_features.active):
        check_seeds(seed_features)  # This raises the error that names the cause.
    with ThreadPoolExecutor(1) as background:
        # The mentions need these next. After a collection's first preview they are in memory.
        background.submit(encode_task_passages, task)
        em_result, assigner = fit_em_and_gate(task, seed_features, background, is_preview=True)
    scores = em_result.scores
    assignment = assigner.result().assign(
        scores=scores,
        gate_input=seed_features.gate_input,
        seeds=seed_features.seeds,
        settings=task.settings,
        constraints=seed_features.constraints,
    )
    return scores, assignment, em_result.unseeded_numbers
