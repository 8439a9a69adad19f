"""A collection's own maps. The worker draws them into the cache, and a rough one stands in."""

from dataclasses import asdict, dataclass

from sd2c_core.analysis.maps import PROVISIONAL, lay_out
from sd2c_core.analysis.own_map import Region, own_points, regions
from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import key_of
from sd2c_core.features.features import Features
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.jobs.requests import OwnMapDrawing


@dataclass(frozen=True)
class OwnMap:
    coordinates: Array
    regions: list[Region]
    is_rough: bool


def own_map(collection: Collection, wanted: OwnMapDrawing) -> OwnMap:
    features, key = collection.features(wanted.view, wanted.text), _key(wanted)

    def made() -> OwnMap:
        if (kept := collection.cache.load(key)) is not None:
            return OwnMap(kept["coordinates"], regions(features, kept["coordinates"]), False)
        coordinates, kind = lay_out(_points(features), wanted.options, quick=True)
        return OwnMap(coordinates, regions(features, coordinates), kind == PROVISIONAL)

    return features.remembered("own map", (key, collection.cache.has(key)), made)


def draw_own_map(collection: Collection, wanted: OwnMapDrawing) -> None:
    points = _points(collection.features(wanted.view, wanted.text))
    collection.cache.save(_key(wanted), {"coordinates": lay_out(points, wanted.options)[0]})


def _points(features: Features) -> Array:
    return features.remembered("own points", None, lambda: own_points(features))


def _key(wanted: OwnMapDrawing) -> str:
    return key_of("own-map", asdict(wanted))
