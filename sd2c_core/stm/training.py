"""Train STM on the sample: prepare its tokens and priors, and run the sampler's sweeps.

The *sample* is the documents that are learned from, and a *sweep* draws each of them anew once. A
*category* is STM's name for a cluster. *Seeds* are the user's keywords for one, and an *unseeded*
cluster has none.
"""

import time
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

from sd2c_core.assignment import SeedFeatures
from sd2c_core.base.array_cache import ArrayCache, make_cache_key
from sd2c_core.base.arrays import Array, any_along_axis, count_pairs, to_row_shares
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.base.settings import Settings
from sd2c_core.seeds import order_clusters_by_seeds
from sd2c_core.stm import priors
from sd2c_core.stm.topic_model import TopicModel
from sd2c_core.text import extract_paper_terms, get_paper_stop_words

if TYPE_CHECKING:
    from sd2c_core.stm.sampler import Chain, Observations

CHECKPOINT_SECONDS = 20.0
_STAGE = "Sampling topics on the CPU"
_LOSS = "negative log-likelihood"
_TOPICS_PER_CATEGORY = 3
_WEIGHTS_PER_BLOCK = 200_000_000
"""A sweep reports its progress, and so can be cancelled, after computing at most about so many."""


def train_stm(
    seed_features: SeedFeatures,
    n_unseeded: int,
    settings: Settings,
    cache: ArrayCache,
    on_progress: ProgressCallback,
) -> tuple[TopicModel, list[dict[str, float]]]:
    """Train with a category for each cluster whose seeds occur, and up to `n_unseeded` more.

    Return the model and each sweep's loss: the negative log-likelihood of its draws, per token.
    """
    on_progress(Progress("Preparing the topic model"))
    # This imports numba, which is slow to load and is not needed to apply a model.
    from sd2c_core.stm.sampler import Observations

    features, matches = seed_features.features, seed_features.matches
    seed_weights = priors.weigh_seeds(matches)
    seeded = order_clusters_by_seeds(
        any_along_axis(seed_weights, 0), matches.membership, seed_features.seeds
    )
    if not len(seeded):
        raise SD2CError("stm needs a seed word that occurs in the documents that it learns from.")
    is_seedless = ~any_along_axis(seed_weights)
    n_unseeded = min(n_unseeded, int(is_seedless.sum()))

    vocabulary, words, starts = _tokenise(features.documents.texts[: len(features)].to_pylist())
    document_of_token = np.repeat(np.arange(len(features)), np.diff(starts))
    relevance = priors.compute_relevance(
        has_word=count_pairs(document_of_token, words, (len(features), len(vocabulary))).sign(),
        has_seed=sparse.hstack([matches.counts.sign(), is_seedless[:, None]], format="csr"),
        membership=block_diag(matches.membership[:, seeded], np.ones((1, n_unseeded))),
    )
    seed_weights, n_categories = seed_weights[:, seeded], len(seeded) + n_unseeded
    observed = Observations(
        words=words,
        starts=starts,
        category_priors=priors.compute_category_priors(seed_weights, n_categories),
        start_priors=priors.compute_category_priors(seed_weights, n_categories, smoothing=0),
        switch_priors=np.ascontiguousarray(priors.compute_switch_priors(relevance)),
    )

    chain, losses = _run_chain(observed, settings, cache, on_progress)
    probabilities = chain.estimate_word_probabilities(observed.switch_priors)
    topic_shares = to_row_shares(chain.word_counts)[:, : chain.topic_counts.shape[1]]
    model = TopicModel(
        words=vocabulary,
        log_probabilities=np.log(probabilities).astype(np.float32),
        topic_shares=topic_shares.astype(np.float32),
        seeded_clusters=seeded,
    )
    return model, [{_LOSS: loss} for loss in losses]


def _tokenise(texts: list[str]) -> tuple[list[str], Array, Array]:
    """Return the paper's terms in the texts, each token's index in them, and each text's start."""
    terms_of_text = extract_paper_terms(texts, get_paper_stop_words())
    index_of_term: dict[str, int] = {}
    words = [
        index_of_term.setdefault(term, len(index_of_term))
        for terms in terms_of_text
        for term in terms
    ]
    if not words:
        raise SD2CError("The paper's text preparation leaves no word. Use the guided method.")
    starts = np.cumsum([0, *map(len, terms_of_text)])
    return list(index_of_term), np.array(words, np.int32), starts


def _run_chain(
    observed: "Observations", settings: Settings, cache: ArrayCache, on_progress: ProgressCallback
) -> tuple["Chain", list[float]]:
    """Run the sweeps that a checkpoint lacks, and return the chain and the loss of each sweep."""
    from sd2c_core.stm.sampler import Chain, resample_documents

    n_documents, n_categories = observed.category_priors.shape
    n_topics, n_tokens = _TOPICS_PER_CATEGORY * n_categories, len(observed.words)
    key = make_cache_key("stm", observed, settings.random_state, settings.sweeps)
    state = cache.load(key) or _draw_start(observed, n_topics, settings.random_state)
    chain = Chain.from_draws(observed, n_topics, state["categories"], state["sources"])
    losses = state["losses"].tolist()
    block_size = max(1, _WEIGHTS_PER_BLOCK * n_documents // (n_tokens * n_categories * n_topics))

    save_time = time.monotonic()
    seconds_left = None
    for sweep in range(len(losses), settings.sweeps):
        # With random numbers of its own for each sweep, a resumed run repeats an unbroken one.
        rng = np.random.default_rng([settings.random_state, sweep + 1])
        start_time, log_likelihood = time.monotonic(), 0.0
        for first in range(0, n_documents, block_size):
            on_progress(Progress(_STAGE, sweep, settings.sweeps, seconds_left=seconds_left))
            stop = min(first + block_size, n_documents)
            log_likelihood += resample_documents(observed, chain, first, stop, rng)
        losses.append(-log_likelihood / n_tokens)

        now = time.monotonic()
        if now - save_time > CHECKPOINT_SECONDS:
            draws = {"categories": chain.categories, "sources": chain.sources}
            cache.save(key, {**draws, "losses": losses})
            save_time = now
        if sweep:  # The first one's time includes compiling.
            seconds_left = (now - start_time) * (settings.sweeps - len(losses))
        latest = {_LOSS: losses[-1]}
        on_progress(Progress(_STAGE, len(losses), settings.sweeps, latest, seconds_left))
    cache.delete(key)
    return chain, losses


def _draw_start(observed: "Observations", n_topics: int, random_state: int) -> dict[str, Array]:
    """Draw the first categories and sources from their priors, in the form of a checkpoint."""
    rng = np.random.default_rng([random_state, 0])
    categories = rng.multinomial(1, observed.start_priors).argmax(axis=1)
    category_of_token = np.repeat(categories, np.diff(observed.starts))
    n_tokens = len(observed.words)
    is_own = rng.random(n_tokens) < observed.switch_priors[observed.words, category_of_token]
    sources = np.where(is_own, n_topics + category_of_token, rng.integers(n_topics, size=n_tokens))
    return {"categories": categories, "sources": sources, "losses": np.zeros(0)}
