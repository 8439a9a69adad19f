"""The user's rows, with our columns added, and their summary."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sd2c_core.analysis.sampling import checked_table
from sd2c_core.analysis.tally import Count, Tally
from sd2c_core.analysis.tone import tone_columns
from sd2c_core.base.arrays import Array
from sd2c_core.reading.codebook import codebook_table
from sd2c_core.reading.corpus import unused_column
from sd2c_core.sorting.labelling import BASES, Labelling
from sd2c_core.text.documents import SKIPPED


def our_columns(
    result: Labelling,
    mentions: bool = False,
    embeddings: Array | None = None,
    coordinates: Array | None = None,
    *,
    chances: bool = False,
    tones: Array | None = None,
) -> pd.DataFrame:
    assignment = result.assignment
    status = np.where(assignment.cluster < len(result.seeds), "seeded", "other").astype(object)
    words = {
        "cluster": result.row_clusters,
        "status": np.where(result.of_row == SKIPPED, "skipped", result.by_row(status, "empty")),
        "basis": result.by_row(np.array(BASES, object)[assignment.basis], ""),
        "runner_up": result.by_row(np.array([*result.names, ""], object)[assignment.runner_up], ""),
    }
    if result.seeds.children:
        parents = [cluster.parent for cluster in result.seeds.clusters]
        of_clusters = np.array(parents + [""] * (len(result.names) - len(parents)), object)
        words["parent"] = result.by_row(of_clusters[assignment.cluster], "")
    columns: dict[str, object] = {
        name: pd.Series(values, dtype=str) for name, values in words.items()
    }
    columns["margin"] = result.row_margins
    if mentions:
        marks = result.by_row(assignment.mentions, False).astype(np.int8)
        columns |= {f"mentions: {name}": marks[:, at] for at, name in enumerate(result.seeds.names)}
    if chances and assignment.chances is not None:
        of_rows = result.by_row(assignment.chances.astype(float).round(4), 0)
        columns |= {f"chance: {name}": of_rows[:, at] for at, name in enumerate(result.seeds.names)}
    if tones is not None:
        columns |= tone_columns(result, tones)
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


def summary_sheets(
    tally: Tally, top_words: list[list[str]] | None = None, source: str = ""
) -> dict[str, pd.DataFrame]:
    """The further sheets of an Excel file. `source` names the run."""
    counts = tally.counts

    def of_seeded(values: list[int]) -> pd.Series:
        return pd.Series(values, dtype="Int64").where([count.seeded for count in counts])

    summary = pd.DataFrame(
        {
            "cluster": [count.name for count in counts],
            "documents": [count.documents for count in counts],
            "share": [round(count.share, 4) for count in counts],
            "checked count": _checked(counts, "middle", "unchecked"),
            "checked low": _checked(counts, "low"),
            "checked high": _checked(counts, "high"),
            "with a seed word": of_seeded([count.with_seed for count in counts]),
            "inferred": of_seeded([count.inferred for count in counts]),
            "corrected": of_seeded([count.corrected for count in counts]),
        }
    )
    if tally.design.people is not None:
        summary.insert(2, "people", [tally.whole.counts[0, count.position] for count in counts])
    if tally.result.seeds.children:
        summary.insert(1, "parent", [count.parent for count in counts])
    if tally.mentions:
        main = replace(tally, mentions=False).sizes
        summary["mentions"] = of_seeded([count.documents for count in counts])
        summary["ruled out"] = of_seeded([count.ruled_out for count in counts])
        summary["as main cluster"] = of_seeded([main[count.position] for count in counts])
    if top_words:
        summary["top words"] = [", ".join(words_of(count, tally, top_words)) for count in counts]
    summary["counted"] = f"{source}: {tally.description}" if source else tally.description
    if tally.result.doubt:
        summary["warning"] = tally.result.doubt
    checked = {"Checked counts": checked_table(tally)} if tally.checked else {}
    return {"Summary": summary, **checked, "Codebook": codebook_table(tally.result.seeds)}


def _checked(counts: list[Count], part: str, otherwise: str = "") -> pd.Series:
    values = (int(getattr(c.checked.count, part)) if c.checked else otherwise for c in counts)
    return pd.Series(values, dtype=object)


def words_of(count: Count, tally: Tally, top_words: list[list[str]]) -> list[str]:
    """Top words are of main clusters, and by mentions Other is not one of those."""
    return top_words[count.position] if count.seeded or not tally.mentions else []
