"""This package trains the autoencoder that embeds documents and scores them against clusters.

There are two ways to set it up. `guided.py` is the default, a small network that learns from the
soft labels of seeded EM. `published.py` has the methods of the paper (Fard, Thonet and Gaussier,
ECIR 2020), with `schedule.py`, `masks.py` and `centres.py`.

Both describe their inputs as a `Problem` and their training as `Phase`s (`problem.py`), and hand
them to the trainer (`training.py`). That runs the epochs (`loop.py`) of the network
(`autoencoder.py`) on the terms in `losses.py`. `adam.py`, `word_bags.py`, `live_units.py` and
`cuda_graph.py` only make this faster. The result is a `Scorer` (`scorer.py`), and `run_time.py`
predicts the wait.

Only the trainer and the modules below it import torch, so a saved model is applied without it.
"""

from typing import TYPE_CHECKING

from sd2c_core.base.lazy import export_lazily

if TYPE_CHECKING:
    from sd2c_core.network.published import describe_published_method, foresee_notes
    from sd2c_core.network.run_time import estimate_run_seconds
    from sd2c_core.network.schedule import has_paper_network

__all__ = [
    "describe_published_method",
    "estimate_run_seconds",
    "foresee_notes",
    "has_paper_network",
]
__getattr__ = export_lazily(
    __name__,
    {
        "published": ["describe_published_method", "foresee_notes"],
        "run_time": ["estimate_run_seconds"],
        "schedule": ["has_paper_network"],
    },
)
