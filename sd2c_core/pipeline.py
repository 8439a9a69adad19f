"""The stages, in order. The app, the command and the estimator all come through here."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import Listener, Progress, unheard
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.features.choosing import encode_collection
from sd2c_core.features.features import Features, build_features
from sd2c_core.models.model import Model
from sd2c_core.models.run import Run
from sd2c_core.network import published
from sd2c_core.network.guided import train_guided
from sd2c_core.reading.corpus import Corpus
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting import notes
from sd2c_core.sorting.constraints import Constraints, WarmStart, warm_start
from sd2c_core.sorting.grounding import ground, learn_decider
from sd2c_core.sorting.labelling import Labelling, cluster_names
from sd2c_core.sorting.spreading import spread
from sd2c_core.sorting.tuning import TUNING, Tuning
from sd2c_core.sorting.unseeded import NOT_STARTED
from sd2c_core.text.documents import read_documents


def prepare(corpus: Corpus, settings: TextSettings) -> Features:
    return build_features(read_documents(corpus.texts, settings, corpus.chosen))


def train(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None = None,
    cache: ArrayCache | None = None,
    listener: Listener = unheard,
    tuning: Tuning = TUNING,
) -> Run:
    documents, cache = features.documents, cache or ArrayCache()
    _require_the_device(settings)
    constraints, warm = _inherit(features, seeds, settings, parent)
    encoded = None
    if not settings.is_guided or settings.encoder_name != "lsa":
        encoded = encode_collection(features, settings, cache, listener)
    grounding = ground(features, seeds, constraints, encoded, tuning)
    warnings, occurring = notes.check_seeds(grounding)

    listener(Progress("Spreading the seeds"))
    found = spread(grounding, settings, warm, tuning=tuning)
    start = np.full(len(documents), NOT_STARTED)
    with ThreadPoolExecutor(1) as beside:  # the small network leaves a core free
        decider = beside.submit(learn_decider, grounding, found.scores, settings, tuning)
        if settings.is_guided or encoded is None:
            scorer, trained = train_guided(grounding, found, settings, listener)
            numbers, start[: len(features)] = found.unseeded_numbers, found.unseeded_start
        else:
            vectors = published.encode_seeds(grounding, encoded.encoder)
            scorer, trained = published.train_published(
                grounding, encoded, vectors, settings, cache, listener
            )
            numbers = list(range(1, published.unseeded_count(settings) + 1))
            warnings += published.published_notes(grounding, vectors, settings)

    listener(Progress("Sorting the documents"))
    model = Model(
        replace(seeds, corrections={}),
        replace(settings, text=documents.settings),
        numbers,
        features.vocabulary,
        encoded.encoder if encoded else None,
        scorer,
        decider.result(),
    )
    counts = features.counts if len(features) == len(documents) else None
    assignment, embeddings = model.label(
        documents, constraints, encoded.vectors if encoded else None, counts
    )
    warnings += notes.about_result(grounding, settings, assignment, occurring, len(numbers))
    labelled = seeds, model.names, assignment, documents.of_row, documents.ids
    return Run(
        *labelled, settings, model, embeddings, start, warnings, trained.losses, trained.device
    )


def preview(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None = None,
    tuning: Tuning = TUNING,
) -> Labelling:
    """Spreading without the network, on the sample that training learns from."""
    constraints, warm = _inherit(features, seeds, settings, parent)
    grounding = ground(features, seeds, constraints, tuning=tuning)
    if not len(grounding.live):
        notes.check_seeds(grounding)
    hurried = features.counts.nnz > tuning.spread.hurried_above
    found = spread(grounding, settings, warm, hurried, tuning)
    scores, observed = found.scores, grounding.observed
    decider = learn_decider(grounding, scores, settings, tuning)
    assignment = decider.decide(scores, observed, seeds, settings, grounding.constraints)
    names = cluster_names(seeds, found.unseeded_numbers)
    return Labelling(seeds, names, assignment, features.sampled_rows, observed.ids)


def apply_model(model: Model, corpus: Corpus) -> tuple[Labelling, Array]:
    documents = read_documents(corpus.texts, model.settings.text, corpus.chosen)
    assignment, embeddings = model.label(documents)
    result = Labelling(model.seeds, model.names, assignment, documents.of_row, documents.ids)
    return result, embeddings


def _inherit(
    features: Features, seeds: Seeds, settings: Settings, parent: Run | None
) -> tuple[Constraints, WarmStart | None]:
    if not seeds.clusters:
        raise SD2CError("There are no clusters yet. Add one, with a few seed words.")
    ids = features.documents.ids
    warm = warm_start(parent.as_parent(), seeds, settings, ids) if parent else None
    return Constraints.of(seeds, ids, parent), warm


def _require_the_device(settings: Settings) -> None:
    """Refuses an absent one before any long work."""
    if settings.device not in ("auto", "cpu"):
        from sd2c_core.base.devices import choose_device

        choose_device(settings.device)
