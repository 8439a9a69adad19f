"""Turn the name of one of the paper's methods into the phases that train its autoencoder.

The paper is the one that SD2C is based on; its methods are the alternatives to the default,
"guided". A name has two parts. The first says how the seeds (each cluster's keywords) constrain
training:

- `doc`: a document's code stays near the code of the seed words in it (the Doc loss);
- `rep`: a cluster's centre stays near the code of its seed words (the Rep loss);
- `dkm`: they do not, which leaves plain deep k-means.

The second says how reconstruction is measured: `-c` by cosine distance, and `-e` by squared
Euclidean distance. `doc-rep` has both constraints and the cosine. `ae-km` is only pretrained, and
k-means then clusters its codes. The baselines `nn`, `km` and `stm` have no network.
"""

from dataclasses import replace
from math import ceil

from sd2c_core.base.settings import Settings
from sd2c_core.network.problem import Phase


def has_paper_network(settings: Settings) -> bool:
    """Return whether the method trains the paper's autoencoder; "guided" has a smaller one."""
    return settings.method not in ("guided", "nn", "km", "stm")


def plan_phases(settings: Settings, n_documents: int) -> tuple[Phase, Phase | None]:
    """Return the pretraining phase and the fine-tuning phase, which `ae-km` lacks.

    Pretraining has no centres yet, so its only constraint can be Doc. An epoch is one pass over the
    documents.
    """
    method, constraint_weight = settings.method, settings.lambda_constraint
    pretraining = Phase(
        name="Pretraining",
        epochs=settings.pretrain_epochs,
        steps_per_epoch=ceil(n_documents / settings.batch_size),
        learning_rate=settings.learning_rate,
        cosine_reconstruction=method.endswith("-c") or method == "doc-rep",
        doc_weight=constraint_weight if method in ("doc-c", "doc-e") else 0.0,
        batch_size=settings.batch_size,
        doc_batch_size=settings.batch_size,
    )
    if method == "ae-km":
        return pretraining, None

    doc_share = {"doc-c": 1, "doc-e": 1, "doc-rep": settings.doc_share}.get(method, 0)
    rep_share = {"rep-c": 1, "rep-e": 1, "doc-rep": 1 - settings.doc_share}.get(method, 0)
    fine_tuning = replace(
        pretraining,
        name="Fine-tuning",
        epochs=settings.epochs,
        alpha=settings.alpha,
        clustering_weight=settings.lambda_clustering,
        doc_weight=constraint_weight * doc_share,
        rep_weight=constraint_weight * rep_share,
        freezes_centres=settings.hold_centres,
    )
    return pretraining, fine_tuning
