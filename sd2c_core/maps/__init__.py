"""Place documents on a two- or three-dimensional map, so that similar ones lie close together.

- `layout` turns vectors into coordinates, with UMAP.
- `sketch` does so roughly and at once, for the time until UMAP is done.
- `run_description` adds such a map, and each cluster's top words, to a trained run.
- `collection_map` gives vectors and named regions for a map that no seed has influenced.
"""

from sd2c_core.maps.collection_map import MapRegion, embed_collection, find_regions
from sd2c_core.maps.layout import (
    MAX_DOTS,
    PROVISIONAL_MAP,
    PROVISIONAL_MAPS,
    compile_umap,
    find_points_in_polygon,
    lay_out_points,
    lay_out_run,
)
from sd2c_core.maps.run_description import describe_run

__all__ = [
    "MAX_DOTS",
    "PROVISIONAL_MAP",
    "PROVISIONAL_MAPS",
    "MapRegion",
    "compile_umap",
    "describe_run",
    "embed_collection",
    "find_points_in_polygon",
    "find_regions",
    "lay_out_points",
    "lay_out_run",
]
