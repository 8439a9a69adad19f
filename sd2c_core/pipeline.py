"""The stages, in order. The app, the command and the estimator all come through here."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import Listener, Progress, unheard
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.features.choosing import Encoded, encode_collection, encoder_name, lsa_encoder
from sd2c_core.features.features import Features, build_features
from sd2c_core.features.reader import Reader
from sd2c_core.mentions.finding import Sorted, learn_head
from sd2c_core.mentions.head import Weights, shipped_weights
from sd2c_core.mentions.lessons import Material
from sd2c_core.mentions.signals import Centred
from sd2c_core.mentions.teaching import Teacher
from sd2c_core.models.model import Model
from sd2c_core.models.run import Run
from sd2c_core.network import published
from sd2c_core.network.guided import network_inputs, train_guided
from sd2c_core.reading.corpus import Corpus
from sd2c_core.seeds.answers import Answers
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting import notes
from sd2c_core.sorting.constraints import Constraints, WarmStart, warm_start
from sd2c_core.sorting.grounding import ground, learn_decider
from sd2c_core.sorting.labelling import Assignment, Labelling, cluster_names
from sd2c_core.sorting.spreading import spread
from sd2c_core.sorting.staying import held_in_place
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
) -> Run:
    run = sort(features, seeds, settings, parent, cache, listener)
    return add_mentions(run, features, parent, cache, listener)


def sort(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None = None,
    cache: ArrayCache | None = None,
    listener: Listener = unheard,
    tuning: Tuning = TUNING,
) -> Run:
    """A run with main clusters only."""
    documents, cache = features.documents, cache or ArrayCache()
    _require_the_device(settings)
    constraints, warm = _inherit(features, seeds, settings, parent)
    start = np.full(len(documents), NOT_STARTED)
    with ThreadPoolExecutor(1) as beside:  # most stages leave a core free
        beside.submit(lambda: (features.damped_counts, features.lsa, features.whitened))
        encoded = _network_input(features, settings, cache, listener)
        grounding = ground(features, seeds, constraints, encoded, tuning)
        warnings, occurring = notes.check_seeds(grounding)

        if settings.is_guided or encoded is None:
            listener(Progress("Spreading the seeds"))
            inputs = beside.submit(network_inputs, grounding)
            found = spread(grounding, settings, warm, tuning=tuning)
            decider = beside.submit(learn_decider, grounding, found.scores, settings, tuning, warm)
            if warm is not None:
                gate = decider.result()
                found = held_in_place(found, grounding, gate, settings, warm, tuning.spread)
            scorer, trained = train_guided(grounding, inputs.result(), found, settings, listener)
            numbers, start[: len(features)] = found.unseeded_numbers, found.unseeded_start
        else:
            # These have no gate, so its support needs no spreading to be learned from.
            decider = beside.submit(learn_decider, grounding, grounding.hits, settings, tuning)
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
    of_all = encoded.of_all(documents) if encoded else None
    assignment, embeddings = model.sort(documents, constraints, of_all, counts)
    warnings += notes.about_result(grounding, settings, assignment, occurring, len(numbers))
    labelled = seeds, model.names, assignment, documents.of_row, documents.ids
    return Run(
        *labelled, settings, model, embeddings, start, warnings, trained.losses, trained.device
    )


def add_mentions(
    run: Run,
    features: Features,
    parent: Run | None = None,
    cache: ArrayCache | None = None,
    listener: Listener = unheard,
    weights: Weights | None = None,
) -> Run:
    documents, cache, model = features.documents, cache or ArrayCache(), run.model
    listener(Progress("Finding the mentions"))
    encoded = encode_collection(features, run.settings, cache, listener)
    reader = Reader(encoded.encoder, cache, listener)
    constraints = Constraints.of(run.seeds, documents.ids, parent)
    sample = sorted_sample(run, features, encoded, reader, constraints)
    fitted = weights or shipped_weights()[encoded.encoder.knows]
    head, of_sample = learn_head(sample, encoded.encoder, fitted)
    model = replace(model, head=head, lsa=None if model.encoder else lsa_encoder(features))
    sorted_ = documents, run.assignment, run.embeddings, constraints
    of_rest = model.mentioning(*sorted_, reader, encoded.of_all(documents), len(features))
    return replace(run, model=model, assignment=Assignment.joined([of_sample, *of_rest]))


def sorted_sample(
    run: Run, features: Features, encoded: Encoded, reader: Reader, constraints: Constraints
) -> Sorted:
    sample = slice(len(features))
    return Sorted(
        run.seeds,
        run.settings.strictness,
        features.tokens,
        read_passages(features, encoded, reader),
        run.model.scores(run.embeddings[sample]),
        run.assignment[sample],
        constraints[sample],
    )


def read_passages(features: Features, encoded: Encoded, reader: Reader) -> Centred:
    """The sample's. They are kept for the next edit."""

    def centred() -> Centred:
        sample = slice(len(features))
        part = features.documents.part(sample)
        return Centred.of(reader.with_passages(part, encoded.vectors[sample]))

    return features.remembered("passages", encoded.key, centred)


def preview(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None = None,
    cache: ArrayCache | None = None,
    listener: Listener = unheard,
    answers: Answers | None = None,
    tuning: Tuning = TUNING,
) -> Labelling:
    """Spreading without the network, on the sample that training learns from."""
    constraints, warm = _inherit(features, seeds, settings, parent)
    cache = cache or ArrayCache()
    encoded = encode_collection(features, settings, cache, listener)
    centred = read_passages(features, encoded, Reader(encoded.encoder, cache, listener))
    second_view = _network_input(features, settings, cache, listener)
    grounding = ground(features, seeds, constraints, second_view, tuning)
    if not len(grounding.live):
        notes.check_seeds(grounding)
    hurried = features.counts.nnz > tuning.spread.hurried_above
    found = spread(grounding, settings, warm, hurried, tuning)
    decider = learn_decider(grounding, found.scores, settings, tuning, warm)
    if warm is not None:
        found = held_in_place(found, grounding, decider, settings, warm, tuning.spread)
    scores, observed, constraints = found.scores, grounding.observed, grounding.constraints
    assignment = decider.decide(scores, observed, seeds, settings, constraints)
    sample = Sorted(
        seeds, settings.strictness, features.tokens, centred, scores, assignment, constraints
    )
    head, assignment = learn_head(sample, encoded.encoder, shipped_weights()[encoded.encoder.knows])
    names = cluster_names(seeds, found.unseeded_numbers)
    result = Labelling(seeds, names, assignment, features.sampled_rows, observed.ids)
    if not answers:
        return result
    teacher = Teacher(
        result, settings, head, lambda: Material.of(centred.vectors, features.weights)
    )
    return replace(result, assignment=teacher.teach(answers)[0])


def apply_model(model: Model, corpus: Corpus) -> tuple[Labelling, Array]:
    documents = read_documents(corpus.texts, model.settings.text, corpus.chosen)
    assignment, embeddings = model.label(documents)
    result = Labelling(model.seeds, model.names, assignment, documents.of_row, documents.ids)
    return result, embeddings


def _network_input(
    features: Features, settings: Settings, cache: ArrayCache, listener: Listener
) -> Encoded | None:
    """The guided method has LSA built in."""
    if settings.is_guided and encoder_name(settings, features) == "lsa":
        return None
    return encode_collection(features, settings, cache, listener)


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
