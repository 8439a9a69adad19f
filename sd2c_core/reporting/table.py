"""The user's rows, with our columns added."""

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.models.run import Labelling
from sd2c_core.reading.corpus import unused_column
from sd2c_core.sorting.deciding import BASES
from sd2c_core.text.documents import SKIPPED


def our_columns(
    result: Labelling,
    mentions: bool = False,
    embeddings: Array | None = None,
    coordinates: Array | None = None,
) -> pd.DataFrame:
    assignment = result.assignment
    status = np.where(assignment.cluster < len(result.seeds), "seeded", "other").astype(object)
    words = {
        "cluster": result.row_clusters,
        "status": np.where(result.of_row == SKIPPED, "skipped", result.by_row(status, "empty")),
        "basis": result.by_row(np.array(BASES, object)[assignment.basis], ""),
        "runner_up": result.by_row(np.array([*result.names, ""], object)[assignment.runner_up], ""),
    }
    columns: dict[str, object] = {
        name: pd.Series(values, dtype=str) for name, values in words.items()
    }
    columns["margin"] = result.by_row(assignment.margin.astype(float).round(3), np.nan)
    if mentions:
        marks = result.by_row(assignment.mentions, False).astype(np.int8)
        columns |= {f"mentions: {name}": marks[:, at] for at, name in enumerate(result.seeds.names)}
    if coordinates is not None:
        columns |= dict(zip(("map_x", "map_y"), result.by_row(coordinates, np.nan).T, strict=False))
    if embeddings is not None:
        columns |= {
            f"embedding_{at}": v for at, v in enumerate(result.by_row(embeddings, np.nan).T, 1)
        }
    return pd.DataFrame(columns)


def beside(table: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Where the user has a column of the same name, ours takes the prefix sd2c_."""
    renamed = ours.set_axis([unused_column(table, name) for name in ours.columns], axis="columns")
    return pd.concat([table.reset_index(drop=True), renamed], axis="columns")
