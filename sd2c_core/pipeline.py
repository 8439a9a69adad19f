"""The stages, in order. The app, the command and the estimator all come through here."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import Listener, Progress, unheard
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.features.choosing import (
    Encoded,
    encode_collection,
    encode_for_mentions,
    encoder_name,
)
from sd2c_core.features.encoders import LsaEncoder
from sd2c_core.features.features import Features, build_features
from sd2c_core.features.reader import Reader
from sd2c_core.mentions.finding import Sorted, learn_head
from sd2c_core.mentions.head import Weights, shipped_weights
from sd2c_core.mentions.lessons import Material
from sd2c_core.mentions.signals import Centred
from sd2c_core.mentions.teaching import Teacher
from sd2c_core.models.model import Model
from sd2c_core.models.regrouping import only_regroups, sorted_as
from sd2c_core.models.run import Run
from sd2c_core.network import published
from sd2c_core.network.guided import network_inputs, train_guided
from sd2c_core.reading.corpus import Corpus
from sd2c_core.seeds.answers import Answers
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting import notes
from sd2c_core.sorting.constraints import Constraints, WarmStart, warm_start
from sd2c_core.sorting.dividing import learn_divider
from sd2c_core.sorting.families import found_only, narrowed, widened_like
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
    if parent and only_regroups(parent, documents, seeds, settings):
        encoded = _network_input(features, settings, cache, listener)
        vectors = encoded.of_all(documents) if encoded else None
        run = sorted_as(parent, documents, seeds.found, vectors)
    else:
        run = _sort_found(features, seeds.found, settings, parent, cache, listener, tuning)
    if not seeds.children:
        return run
    divider = learn_divider(features, seeds, run.assignment, settings.encoder != "lsa")
    model = replace(run.model, seeds=replace(seeds, corrections={}), divider=divider)
    wide = model.divide(documents, run.assignment, seeds)
    said = run.notes + notes.about_parts(seeds, wide)
    return replace(run, seeds=seeds, names=model.names, assignment=wide, model=model, notes=said)


def _sort_found(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None,
    cache: ArrayCache,
    listener: Listener,
    tuning: Tuning,
) -> Run:
    documents = features.documents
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
    warnings += trained.notes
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
    encoded = encode_for_mentions(features, run.settings, cache, listener)
    reader = Reader(encoded.encoder, cache, listener)
    constraints = Constraints.of(run.seeds.found, documents.ids, parent and found_only(parent))
    sample = sorted_sample(run, features, encoded, reader, constraints)
    fitted = weights or shipped_weights()[encoded.encoder.knows]
    head, of_sample = learn_head(sample, encoded.encoder, fitted)
    of_sample = widened_like(of_sample, run.assignment[: len(features)], run.seeds)
    lsa = encoded.encoder if isinstance(encoded.encoder, LsaEncoder) else None
    model = replace(model, head=head, lsa=None if isinstance(model.encoder, LsaEncoder) else lsa)
    sorted_ = documents, run.assignment, run.embeddings, constraints
    of_rest = model.mentioning(*sorted_, reader, encoded.of_all(documents), len(features))
    return replace(run, model=model, assignment=Assignment.joined([of_sample, *of_rest]))


def sorted_sample(
    run: Run, features: Features, encoded: Encoded, reader: Reader, constraints: Constraints
) -> Sorted:
    sample = slice(len(features))
    return Sorted(
        run.seeds.found,
        run.settings.strictness,
        features.tokens,
        read_passages(features, encoded, reader),
        run.model.scores(run.embeddings[sample]),
        narrowed(run.assignment[sample], run.seeds),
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
    cache, ids = cache or ArrayCache(), features.documents.ids[: len(features)]
    encoded = encode_for_mentions(features, settings, cache, listener)
    reader = Reader(encoded.encoder, cache, listener)
    if parent and only_regroups(parent, features.documents, seeds, settings):
        constraints = Constraints.of(seeds.found, parent.document_ids, found_only(parent))
        sample = sorted_sample(parent, features, encoded, reader, constraints)
        numbers = parent.model.unseeded_numbers
    else:
        centred = read_passages(features, encoded, reader)
        view = _network_input(features, settings, cache, listener)
        sample, numbers = _spread(features, seeds.found, settings, parent, view, centred, tuning)
    head, assignment = learn_head(sample, encoded.encoder, shipped_weights()[encoded.encoder.knows])
    if seeds.children:
        divider = learn_divider(features, seeds, assignment, settings.encoder != "lsa")
        assignment = divider.divide(assignment, seeds, features.tokens, features.weights, ids)
    result = Labelling(seeds, cluster_names(seeds, numbers), assignment, features.sampled_rows, ids)
    if not answers:
        return result
    vectors = read_passages(features, encoded, reader).vectors
    teacher = Teacher(result, settings, head, lambda: Material.of(vectors, features.weights))
    return replace(result, assignment=teacher.teach(answers)[0])


def _spread(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None,
    second_view: Encoded | None,
    centred: Centred,
    tuning: Tuning,
) -> tuple[Sorted, list[int]]:
    """With the numbers of the unseeded clusters."""
    constraints, warm = _inherit(features, seeds, settings, parent)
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
    read = seeds, settings.strictness, features.tokens, centred
    return Sorted(*read, scores, assignment, constraints), found.unseeded_numbers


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
    return Constraints.of(seeds, ids, parent and found_only(parent)), warm


def _require_the_device(settings: Settings) -> None:
    """Refuses an absent one before any long work."""
    if settings.device not in ("auto", "cpu"):
        from sd2c_core.base.devices import choose_device

        choose_device(settings.device)
