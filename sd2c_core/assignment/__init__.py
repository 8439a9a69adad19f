"""Assign each document to one main cluster, from the user's seed words.

`seed_features` finds the seeds (each cluster's keywords) in the sample that is learned from.
`seeded_em` turns them into a score for every document and cluster, with the help of `mixture` and
`unseeded`. `gate` decides whether a document shows enough of a cluster to join it, and `assigner`
combines scores, gate and `constraints` into an `Assignment`. All of that sees a flat list of
clusters; `subclusters` and `hierarchy` add parents and children afterwards.
"""

from sd2c_core.assignment.assigner import Assigner, pool_centre_scores
from sd2c_core.assignment.clustering import (
    BASES,
    CORRECTED,
    INFERRED,
    MAX_THRESHOLD,
    NO_RUNNER_UP,
    SEED_WORD,
    UNSEEDED,
    Assignment,
    Clustering,
    HeldOut,
    name_clusters,
)
from sd2c_core.assignment.constraints import Constraints, Locks
from sd2c_core.assignment.gate import GateInput, RejectionGate, mask_unknown_texts
from sd2c_core.assignment.gate_fitting import fit_assigner
from sd2c_core.assignment.hierarchy import (
    flatten_assignment,
    flatten_clustering,
    get_main_members,
    mark_eligible_documents,
    propagate_labels,
    restore_hierarchy,
)
from sd2c_core.assignment.hysteresis import apply_hysteresis
from sd2c_core.assignment.label_arrays import NOT_MOVED, LabelArrays, tabulate_labels
from sd2c_core.assignment.mixture import Mixture, Supervision
from sd2c_core.assignment.notes import check_assignment, check_seeds, check_subclusters
from sd2c_core.assignment.rules import Rules
from sd2c_core.assignment.seed_features import SeedFeatures, build_seed_features
from sd2c_core.assignment.seeded_em import EmResult, run_seeded_em
from sd2c_core.assignment.subclusters import SubclusterClassifier, fit_subcluster_classifier
from sd2c_core.assignment.tuning import TUNING
from sd2c_core.assignment.unseeded import NOT_STARTED
from sd2c_core.assignment.warm_start import PreviousRun, WarmStart, make_warm_start
from sd2c_core.base.arrays import find_ids
from sd2c_core.labels import NO, UNLABELLED, YES

__all__ = [
    "BASES",
    "CORRECTED",
    "INFERRED",
    "MAX_THRESHOLD",
    "NO",
    "NOT_MOVED",
    "NOT_STARTED",
    "NO_RUNNER_UP",
    "SEED_WORD",
    "TUNING",
    "UNLABELLED",
    "UNSEEDED",
    "YES",
    "Assigner",
    "Assignment",
    "Clustering",
    "Constraints",
    "EmResult",
    "GateInput",
    "HeldOut",
    "LabelArrays",
    "Locks",
    "Mixture",
    "PreviousRun",
    "RejectionGate",
    "Rules",
    "SeedFeatures",
    "SubclusterClassifier",
    "Supervision",
    "WarmStart",
    "apply_hysteresis",
    "build_seed_features",
    "check_assignment",
    "check_seeds",
    "check_subclusters",
    "find_ids",
    "fit_assigner",
    "fit_subcluster_classifier",
    "flatten_assignment",
    "flatten_clustering",
    "get_main_members",
    "make_warm_start",
    "mark_eligible_documents",
    "mask_unknown_texts",
    "name_clusters",
    "pool_centre_scores",
    "propagate_labels",
    "restore_hierarchy",
    "run_seeded_em",
    "tabulate_labels",
]
