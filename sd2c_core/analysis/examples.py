"""Which documents to read: the typical, the borderline, the alike, and those worth checking."""

import numpy as np
import pyarrow.compute as pc

from sd2c_core.analysis.tally import Tally
from sd2c_core.base.arrays import Array, kmeans, one_hot, unit
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.seeds.syntax import parse_words
from sd2c_core.sorting.labelling import CORRECTED, Labelling
from sd2c_core.text.documents import Documents

DOUBTFUL_SHARE = 0.15


def snippet(text: str, length: int = 160) -> str:
    flat = " ".join(text[: 6 * length].split())
    return flat if len(flat) <= length else flat[: length - 1].rstrip() + "…"


def by_typicality(features: Features, result: Labelling, documents: Array) -> Array:
    """First those nearest to the middle of their cluster that were no close call."""
    cluster = result.assignment.cluster[: len(features)]
    middles = unit(one_hot(cluster, len(result.names)).T @ features.lsa)
    sampled = documents[documents < len(features)]
    closeness = (features.lsa[sampled] * middles[cluster[sampled]]).sum(axis=1)
    sureness = np.minimum(np.nan_to_num(result.assignment.margin[sampled], nan=3), 3)
    return np.r_[
        sampled[np.argsort(-closeness - 0.1 * sureness, kind="stable")], documents[len(sampled) :]
    ]


def fair_sample(chosen: Array, most: int) -> Array:
    """Documents are in the order of their hashes, so the first are a random sample."""
    return np.flatnonzero(chosen)[:most]


def most_alike(run: Run, features: Features, document: int, most: int = 5) -> Array:
    """By the embedding, which knows the cluster, and by wording, which knows the detail."""
    closeness = unit(run.embeddings) @ unit(run.embeddings[document])
    if document < len(features):
        closeness[: len(features)] += 2 * (
            features.weights @ features.weights[[document]].toarray()[0]
        )
    closeness[document] = -np.inf
    return np.argsort(-closeness, kind="stable")[: min(most, len(closeness) - 1)]


def review_queue(features: Features, tally: Tally, seeds: Seeds, most: int = 20) -> Array:
    """Close calls that stand for many others: the middle of each crowd of doubtful documents."""
    size, result, assignment = len(features), tally.result, tally.result.assignment
    done = np.isin(result.document_ids[:size], np.fromiter(seeds.corrections_in_force, np.uint64))
    open_ = np.flatnonzero(
        ~done & (tally.copies[:size] > 0) & (assignment.basis[:size] != CORRECTED)
    )
    by_doubt = open_[np.argsort(assignment.margin[open_], kind="stable")]
    doubtful = by_doubt[: max(int(DOUBTFUL_SHARE * size), 3 * most)]
    if len(doubtful) <= most:
        return doubtful
    points = features.whitened[doubtful]
    crowd, centres = kmeans(points, most)
    closeness = np.where(crowd[:, None] == np.arange(len(centres)), points @ centres.T, -np.inf)
    sizes = np.bincount(crowd, minlength=len(centres))
    largest_first = np.argsort(-sizes, kind="stable")[: (sizes > 0).sum()]
    return doubtful[closeness.argmax(axis=0)[largest_first]]


def search(documents: Documents, query: str) -> Array:
    """Typed as seeds are. A query that is no whole word is looked for inside words."""
    matches = match_seeds(documents.tokens, Seeds((Cluster("search", parse_words(query)),)))
    if (found := matches.per_cluster[:, 0] > 0).any():
        return found & ~matches.excluded[:, 0]
    return pc.match_substring(documents.texts, query.strip(), ignore_case=True).to_numpy(
        zero_copy_only=False
    )
