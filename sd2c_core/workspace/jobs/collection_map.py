"""Draw and load a collection's map: a scatter plot of its documents that needs no seeds and no run.

*Seeds* are the user's keywords for the clusters, and a *run* is one training. The worker process
draws the real map with UMAP, which is slow, and saves it in the collection's cache. Until it is
there, a page gets a provisional sketch, which is computed on the spot.
"""

from dataclasses import asdict, dataclass

from sd2c_core.base.array_cache import make_cache_key
from sd2c_core.base.arrays import Array
from sd2c_core.features import Features
from sd2c_core.maps import (
    PROVISIONAL_MAP,
    MapRegion,
    embed_collection,
    find_regions,
    lay_out_points,
)
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.jobs.requests import CollectionMapRequest


@dataclass(frozen=True)
class CollectionMap:
    """A CollectionMap places a collection's documents by their similarity alone."""

    coordinates: Array
    """(documents, 2 or 3)"""
    regions: list[MapRegion]
    """Areas of the map, each with the words that describe it."""
    is_provisional: bool
    """True if this stands in for a UMAP that the worker has yet to draw."""


def load_collection_map(collection: Collection, request: CollectionMapRequest) -> CollectionMap:
    """Return the map that the worker drew for this request, or else a quick stand-in."""
    features = collection.load_features(request.view, request.text)
    cache_key = _make_map_key(request)

    def build_map() -> CollectionMap:
        if (arrays := collection.cache.load(cache_key)) is not None:
            coordinates, is_provisional = arrays["coordinates"], False
        else:
            embeddings = _get_embeddings(features)
            coordinates, map_kind = lay_out_points(embeddings, request.options, quick=True)
            # A collection that is too small for UMAP gets its final map at once.
            is_provisional = map_kind == PROVISIONAL_MAP
        return CollectionMap(coordinates, find_regions(features, coordinates), is_provisional)

    # The map stays in memory until the request changes or the worker's map arrives.
    stamp = collection.cache.stamp(cache_key)
    return features.memoise("own map", (cache_key, stamp), build_map)


def draw_collection_map(collection: Collection, request: CollectionMapRequest) -> None:
    """Draw the real map, and save it in the collection's cache. The worker calls this."""
    features = collection.load_features(request.view, request.text)
    coordinates, _ = lay_out_points(_get_embeddings(features), request.options)
    collection.cache.save(_make_map_key(request), {"coordinates": coordinates})


def _get_embeddings(features: Features) -> Array:
    """Return the (documents, dimensions) vectors that the map projects, computed only once."""
    return features.memoise("own points", None, lambda: embed_collection(features))


def _make_map_key(request: CollectionMapRequest) -> str:
    return make_cache_key("own-map", asdict(request))
