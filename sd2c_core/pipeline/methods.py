"""Fit the chosen method on the sample, and assign every document a main cluster with it.

The *guided* method, which is the default, runs seeded EM and distils its scores into a small
autoencoder. The *published* methods train the network of the SD2C paper, or one of its baselines.
*Seeds* are the user's keywords for a cluster, and *unseeded* clusters collect the documents that
fit no seed.
"""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from sd2c_core.assignment import (
    NOT_STARTED,
    TUNING,
    Assigner,
    EmResult,
    SeedFeatures,
    apply_hysteresis,
    check_assignment,
    check_seeds,
    fit_assigner,
    run_seeded_em,
)
from sd2c_core.base.arrays import Array
from sd2c_core.base.notes import Note
from sd2c_core.base.progress import Progress
from sd2c_core.base.settings import Settings
from sd2c_core.features import EncodedCollection
from sd2c_core.models import Model, Run
from sd2c_core.network import published
from sd2c_core.network.guided import build_guided_problem, train_guided
from sd2c_core.network.problem import TrainedNetwork
from sd2c_core.network.scorer import Scorer
from sd2c_core.pipeline.task import ClusteringTask
from sd2c_core.seeds import match_seeds
from sd2c_core.stm import TopicModel, train_stm


@dataclass(frozen=True)
class _FittedMethod:
    scorer: Scorer
    assigner: Assigner
    trained: TrainedNetwork
    unseeded_numbers: list[int]
    unseeded_start: Array | int
    """The sample's unseeded clusters that later runs must keep, or NOT_STARTED."""
    notes: list[Note]
    topics: TopicModel | None = None


def fit_and_assign(task: ClusteringTask) -> Run:
    """Fit a new model for the flat clusters, and return its run, which has no mentions yet."""
    features, settings, seeds = task.features, task.settings, task.seeds.flat
    documents = features.documents
    _require_device(settings)
    task.require_clusters()
    # Most steps leave a core free, so a second thread works on what a later step needs.
    with ThreadPoolExecutor(1) as background:
        seed_search = background.submit(match_seeds, features.tokens, seeds)
        background.submit(lambda: (features.damped_counts, features.lsa, features.whitened_lsa))
        encoded = task.encode_for_network()
        seed_search.result()  # The tokens now remember its hits.
        seed_features = task.build_seed_features(encoded)
        notes, seed_occurs = check_seeds(seed_features)
        if settings.method == "stm":
            fitted = _fit_stm(task, seed_features, background)
        elif settings.is_guided or encoded is None:
            fitted = _fit_guided(task, seed_features, background)
        else:
            fitted = _fit_published(task, seed_features, encoded, background)

    task.on_progress(Progress("Sorting the documents"))
    model = Model(
        seeds=seeds,
        settings=replace(settings, text=documents.settings),
        unseeded_numbers=fitted.unseeded_numbers,
        vocabulary=features.vocabulary,
        encoder=encoded.encoder if encoded else None,
        scorer=fitted.scorer,
        assigner=fitted.assigner,
        locks=task.locks,
        topics=fitted.topics,
    )
    assignment, embeddings = model.assign(
        documents,
        task.constraints,
        vectors=encoded.get_vectors_if_complete(documents) if encoded else None,
        counts=features.counts if len(features) == len(documents) else None,
    )
    unseeded_count = len(fitted.unseeded_numbers)
    notes += fitted.notes
    notes += check_assignment(seed_features, settings, assignment, seed_occurs, unseeded_count)
    notes += map(Note, fitted.trained.notes)
    unseeded_start = np.full(len(documents), NOT_STARTED)
    unseeded_start[: len(features)] = fitted.unseeded_start
    return Run(
        seeds=seeds,
        names=model.names,
        assignment=assignment,
        document_of_row=documents.document_of_row,
        document_ids=documents.ids,
        settings=settings,
        model=model,
        embeddings=embeddings,
        unseeded_start=unseeded_start,
        notes=notes,
        losses=fitted.trained.losses,
        device=fitted.trained.device,
        label_digests=task.training_labels.compute_digests(),
    )


def fit_em_and_gate(
    task: ClusteringTask,
    seed_features: SeedFeatures,
    background: Executor,
    is_preview: bool = False,
) -> tuple[EmResult, Future[Assigner]]:
    """Run seeded EM, fit the rejection gate to it, and hold documents near the previous run.

    The gate is fitted in the background, so that a first run can train its network meanwhile.
    """
    settings, warm = task.settings, task.warm_start
    em_result = run_seeded_em(seed_features, settings, warm, is_preview)
    assigner = background.submit(fit_assigner, seed_features, em_result.scores, settings, warm=warm)
    if warm is not None:
        em_result = apply_hysteresis(
            em_result, seed_features, assigner.result(), settings, warm, TUNING.seeded_em
        )
    return em_result, assigner


def _fit_guided(
    task: ClusteringTask, seed_features: SeedFeatures, background: Executor
) -> _FittedMethod:
    task.on_progress(Progress("Spreading the seeds"))
    problem = background.submit(build_guided_problem, seed_features)
    em_result, assigner = fit_em_and_gate(task, seed_features, background)
    scorer, trained = train_guided(
        seed_features, problem.result(), em_result, task.settings, task.on_progress
    )
    return _FittedMethod(
        scorer=scorer,
        assigner=assigner.result(),
        trained=trained,
        unseeded_numbers=em_result.unseeded_numbers,
        unseeded_start=em_result.unseeded_start,
        notes=[],
    )


def _fit_published(
    task: ClusteringTask,
    seed_features: SeedFeatures,
    encoded: EncodedCollection,
    background: Executor,
) -> _FittedMethod:
    settings = task.settings
    # These methods reject nothing, so their assigner needs no scores from EM.
    assigner = background.submit(fit_assigner, seed_features, seed_features.cluster_tfidf, settings)
    seed_vectors = published.encode_seeds(seed_features, encoded.encoder)
    scorer, trained = published.train_published(
        seed_features, encoded, seed_vectors, settings, task.cache, task.on_progress
    )
    return _FittedMethod(
        scorer=scorer,
        assigner=assigner.result(),
        trained=trained,
        unseeded_numbers=list(range(1, published.count_unseeded_clusters(settings) + 1)),
        unseeded_start=NOT_STARTED,
        notes=published.check_published_run(seed_features, seed_vectors, settings),
    )


def _fit_stm(
    task: ClusteringTask, seed_features: SeedFeatures, background: Executor
) -> _FittedMethod:
    settings = task.settings
    assigner = background.submit(fit_assigner, seed_features, seed_features.cluster_tfidf, settings)
    n_wanted = published.count_unseeded_clusters(settings)
    topics, losses = train_stm(seed_features, n_wanted, settings, task.cache, task.on_progress)
    unseeded = np.arange(topics.n_categories - len(topics.seeded_clusters))
    # An embedding has an axis for each category, which serves as that category's centre.
    centres = np.eye(topics.n_categories, topics.embedding_size, dtype=np.float32)
    cluster_of_centre = np.r_[topics.seeded_clusters, len(seed_features.seeds) + unseeded]
    return _FittedMethod(
        scorer=Scorer(layers=[], centres=centres, cluster_of_centre=cluster_of_centre),
        assigner=assigner.result(),
        trained=TrainedNetwork([], centres, word_vectors=None, losses=losses, device="CPU"),
        unseeded_numbers=(unseeded + 1).tolist(),
        unseeded_start=NOT_STARTED,
        notes=published.check_published_run(seed_features, None, settings),
        topics=topics,
    )


def _require_device(settings: Settings) -> None:
    """Refuse a device that is absent before any long work begins."""
    if settings.device not in ("auto", "cpu"):
        from sd2c_core.base.devices import choose_device  # This imports torch, which is slow.

        choose_device(settings.device)
