"""The stages, in order. The app, the command and the estimator all come through here."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from sd2c_core.analysis.maps import place_documents
from sd2c_core.analysis.words import top_words
from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.errors import SD2CError, counted
from sd2c_core.base.progress import Listener, Progress, unheard
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.features.choosing import encode_collection
from sd2c_core.features.features import Features, build_features
from sd2c_core.features.sentences import SentenceEncoder
from sd2c_core.models.model import Model, cluster_names
from sd2c_core.models.run import Labelling, Run
from sd2c_core.network.guided import train_guided, with_second_view
from sd2c_core.network.published import Published
from sd2c_core.reading.corpus import Corpus
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.diagnosing import seed_notes
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.sorting.deciding import Assignment, decide
from sd2c_core.sorting.grounding import FREE, OUTSIDE, Grounding, Inheritance, strictness_of
from sd2c_core.sorting.unseeded import NONE
from sd2c_core.text.documents import read_documents

_SLOW_TO_SPREAD = 1_000_000


def prepare(corpus: Corpus, settings: TextSettings) -> Features:
    return build_features(read_documents(corpus.texts, settings, corpus.chosen))


def train(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None = None,
    cache: ArrayCache | None = None,
    listener: Listener = unheard,
) -> Run:
    documents, cache = features.documents, cache or ArrayCache()
    if settings.device not in ("auto", "cpu"):
        from sd2c_core.network.devices import choose_device

        choose_device(settings.device)  # refuses an absent one before any long work
    grounding = _ground(features, seeds, settings, parent)
    guided, encoded = settings.method == "guided", None
    everywhere = (
        grounding.matches
        if len(features) == len(documents)
        else match_seeds(documents.tokens, seeds)
    )
    if not guided or settings.encoder_name != "lsa":
        encoded = encode_collection(features, settings, cache, listener)
    by_meaning = encoded is not None and isinstance(encoded.encoder, SentenceEncoder)
    notes = seed_notes(documents, seeds, everywhere, by_meaning)
    if encoded is not None:
        grounding = with_second_view(grounding, encoded)
    _require_a_start(grounding)

    listener(Progress("Spreading the seeds"))
    spread, start = grounding.spread, np.full(len(documents), NONE)
    if guided or encoded is None:
        with ThreadPoolExecutor(1) as beside:  # the small network leaves a core free
            beside.submit(getattr, grounding, "support")
            scorer, trained = train_guided(grounding, encoded, listener)
        numbers, start[: len(features)] = (
            grounding.unseeded_numbers,
            spread.unseeded_start,
        )
    else:
        published = Published(grounding, encoded)
        scorer, trained = published.train(cache, listener)
        numbers, notes = list(range(1, published.unseeded + 1)), notes + published.notes()

    listener(Progress("Sorting the documents"))
    model = Model(
        replace(seeds, corrections={}),
        replace(settings, text=documents.settings),
        numbers,
        features.vocabulary,
        grounding.seed_weights,
        grounding.support,
        scorer,
        encoded.encoder if encoded else None,
        gated=guided,
    )
    assignment, embeddings = model.label(
        documents,
        encoded.vectors if encoded else None,
        _barred(grounding),
        features.counts if len(features) == len(documents) else None,
    )
    assignment = _as_the_user_said(assignment, grounding, len(model.names) - 1)
    notes += _result_notes(
        grounding, assignment, (everywhere.per_cluster.sum(axis=0) > 0) | by_meaning, len(numbers)
    )
    return Run(
        seeds,
        model.names,
        assignment,
        documents.of_row,
        documents.ids,
        settings,
        model,
        embeddings,
        start,
        notes,
        trained.losses,
        trained.device,
    )


def describe(
    run: Run, features: Features, parent: Run | None = None, quick_map: bool = False
) -> Run:
    """Adds what only people need: top words and the map."""
    words = top_words(features, run.assignment.cluster, len(run.names))
    coordinates, kind = place_documents(run, parent, quick=quick_map)
    return replace(run, top_words=words, coordinates=coordinates, map_kind=kind)


def preview(
    features: Features, seeds: Seeds, settings: Settings, parent: Run | None = None
) -> Labelling:
    """Spreading alone, on the sample that training learns from."""
    grounding = _ground(features, seeds, settings, parent)
    grounding = replace(grounding, hurried=features.counts.nnz > _SLOW_TO_SPREAD)
    _require_a_start(grounding)
    documents, size, matches = features.documents, len(features), grounding.matches
    if (barred := _barred(grounding)) is not None:
        matches = replace(matches, excluded=matches.excluded | barred[:size])
    strictness = strictness_of(seeds, settings)
    evidence = grounding.support.judge(
        features.weights, matches, features.tokens.lengths, strictness
    )
    scores = grounding.scores.copy()
    if grounding.too_little:
        scores[:, : len(seeds)] += 1000 * grounding.hits
    assignment = decide(
        scores, evidence, seeds.names, documents.ids[:size], settings.sorts_everything
    )
    names = cluster_names(seeds, grounding.unseeded_numbers)
    of_row = documents.of_row[documents.of_row < size]
    return Labelling(
        seeds,
        names,
        _as_the_user_said(assignment, grounding, len(names) - 1),
        of_row,
        documents.ids[:size],
    )


def apply_model(model: Model, corpus: Corpus) -> tuple[Labelling, Array]:
    documents = read_documents(corpus.texts, model.settings.text, corpus.chosen)
    assignment, embeddings = model.label(documents)
    return Labelling(
        model.seeds, model.names, assignment, documents.of_row, documents.ids
    ), embeddings


def _ground(features: Features, seeds: Seeds, settings: Settings, parent: Run | None) -> Grounding:
    if not seeds.clusters:
        raise SD2CError("There are no clusters yet. Add one, with a few seed words.")
    inheritance = (
        parent.bequest(features.documents.ids, seeds, settings) if parent else Inheritance()
    )
    return Grounding(features, seeds, settings, inheritance)


def _require_a_start(grounding: Grounding) -> None:
    if not len(grounding.live):
        documents, seeds = grounding.features.documents, grounding.seeds
        seed_notes(documents, seeds, match_seeds(documents.tokens, seeds))
        raise SD2CError(
            "No document that is learned from holds a seed word without also holding an excluded "
            "one. Add commoner seeds, remove an exclusion, or raise the setting sample_size."
        )


def _barred(grounding: Grounding) -> Array | None:
    """Who may not join whom: a locked cluster's outsiders, and those corrected out of all."""
    inheritance, outside = grounding.inheritance, grounding.corrections == OUTSIDE
    if not inheritance.closed and not outside.any():
        return None
    barred = np.repeat(outside[:, None], len(grounding.seeds), axis=1)
    for closed in inheritance.closed:
        barred[:, closed] |= (inheritance.locked_in != closed) & np.asarray(inheritance.known)
    return barred


def _as_the_user_said(assignment: Assignment, grounding: Grounding, plain_other: int) -> Assignment:
    size = len(assignment)
    if (locked := grounding.inheritance.locked_in) is not None:
        rows = np.flatnonzero(locked[:size] != FREE)
        assignment = assignment.moved(rows, locked[rows], corrected=False)
    rows = np.flatnonzero(grounding.corrections[:size] != FREE)
    wanted, now = grounding.corrections[rows], assignment.cluster[rows]
    outside = np.where(now >= len(grounding.seeds), now, plain_other)
    return assignment.moved(rows, np.where(wanted == OUTSIDE, outside, wanted), corrected=True)


def _result_notes(
    grounding: Grounding, assignment: Assignment, known: Array, unseeded: int
) -> list[str]:
    seeds, settings, features = grounding.seeds, grounding.settings, grounding.features
    sizes = np.bincount(assignment.cluster, minlength=len(seeds))
    notes = [
        f'"{name}" has 0 documents: those that hold its seeds fit other clusters better. '
        "Give it seeds of its own, or merge it."
        for name, size, occurs in zip(seeds.names, sizes, known, strict=False)
        if occurs and not size
    ]
    if grounding.too_little:
        follows = " Each follows its seed words." * (settings.method == "guided")
        notes.append(
            "There is too little to learn from in "
            f"{counted(len(features), 'different document')}.{follows}"
        )
    elif isinstance(settings.other, int) and unseeded < settings.other:
        notes.append(
            "The documents without a seed were enough for only "
            f"{counted(unseeded, 'unseeded cluster')}."
        )
    if len(seeds) == 1 and settings.sorts_everything:
        notes.append("With one cluster and no unseeded ones, every document goes to that cluster.")
    if len(features) < len(features.documents):
        notes.append(
            f"Learned from a sample of {len(features):,} documents; "
            f"all {len(features.documents):,} are sorted."
        )
    return notes
