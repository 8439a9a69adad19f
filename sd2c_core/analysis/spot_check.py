"""How right a run is, from a random sample that the user labels without seeing our answer."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sd2c_core.analysis.tally import wilson
from sd2c_core.base.arrays import Array
from sd2c_core.seeds.clusters import NO_CLUSTER
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.sorting.labelling import Labelling
from sd2c_core.text.documents import Documents

OVERALL = "All documents"


def sample_order(result: Labelling) -> Array:
    """Rows' documents in a fixed random order; a text with many copies comes up as often."""
    return np.random.default_rng(0).permutation(np.sort(result.of_row[result.of_row >= 0]))


def next_to_label(result: Labelling, answers: Mapping[int, int]) -> int | None:
    order, sample = sample_order(result), _sample(result, answers)
    return int(order[len(sample)]) if len(sample) < len(order) else None


def keyword_clusters(documents: Documents, result: Labelling, sample: Array) -> Array:
    """The cluster with the most seed occurrences, or NO_CLUSTER."""
    matches = match_seeds(documents.tokens.take(sample), result.seeds)
    hits = matches.per_cluster * ~matches.excluded
    return np.where(hits.any(axis=1), hits.argmax(axis=1), NO_CLUSTER)


def spot_check(documents: Documents, result: Labelling, answers: Mapping[int, int]) -> pd.DataFrame:
    """Per cluster: of the sampled documents put there, how many the user put there too."""
    sample, seeded = _sample(result, answers), len(result.seeds)
    number = {NO_CLUSTER: NO_CLUSTER, **result.seeds.position_of}
    truth = np.array([number[answers[int(id_)]] for id_ in result.document_ids[sample]], int)
    ours = result.assignment.cluster[sample]
    found = {
        "SD2C": np.where(ours < seeded, ours, NO_CLUSTER),
        "Keywords": keyword_clusters(documents, result, sample),
    }
    groups = [
        (OVERALL, None),
        *zip(result.seeds.names, range(seeded), strict=True),
        ("In no cluster", NO_CLUSTER),
    ]
    rows = []
    for name, cluster in groups:
        for tool, said in found.items():
            within = np.ones(len(said), bool) if cluster is None else said == cluster
            rows.append((name, tool, int((said == truth)[within].sum()), int(within.sum())))
    table = pd.DataFrame(rows, columns=["cluster", "tool", "right", "checked"])
    table["low"], table["high"] = wilson(table["right"].to_numpy(), table["checked"].to_numpy())
    return table


def readable(check: pd.DataFrame) -> pd.DataFrame:
    said = [
        f"{right / checked:.0%} ({low:.0%} to {high:.0%}), {right} of {checked}"
        if checked
        else "none in the sample"
        for right, checked, low, high in check[["right", "checked", "low", "high"]].itertuples(
            index=False
        )
    ]
    return pd.DataFrame(
        {
            "Right, with 95% interval": check["cluster"].tolist()[::2],
            "SD2C": said[::2],
            "Keyword matching": said[1::2],
        }
    )


def _sample(result: Labelling, answers: Mapping[int, int]) -> Array:
    """The answered start of the order. An answer that names a removed cluster is asked again."""
    keys = {NO_CLUSTER, *result.seeds.position_of}
    answered = np.fromiter((id_ for id_, key in answers.items() if key in keys), np.uint64)
    order = sample_order(result)
    done = np.isin(result.document_ids[order], answered)
    return order if done.all() else order[: done.argmin()]
