"""Keep documents where the previous run had them, unless the edit gives a clear reason to move.

A *run* is one training. In EM, an edit to one cluster's seeds (the user's keywords for it) ripples
through all the others. So every move that does not lead into an edited or new cluster must
gain a fixed amount in score.
"""

from dataclasses import replace

import numpy as np

from sd2c_core.assignment.assigner import Assigner
from sd2c_core.assignment.gate import apply_gate
from sd2c_core.assignment.seed_features import SeedFeatures
from sd2c_core.assignment.seeded_em import EmResult
from sd2c_core.assignment.tuning import SeededEmTuning
from sd2c_core.assignment.warm_start import WarmStart
from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import Settings


def apply_hysteresis(
    em_result: EmResult,
    seed_features: SeedFeatures,
    assigner: Assigner,
    settings: Settings,
    warm: WarmStart,
    tuning: SeededEmTuning,
) -> EmResult:
    """Lower each document's scores for the centres that it has no reason to move to."""
    size, cluster_of_centre = len(em_result.centre_scores), em_result.cluster_of_centre
    # An unseeded cluster is the same in both runs when it has the same number.
    same_number = np.equal.outer(warm.unseeded_numbers, em_result.unseeded_numbers)
    was_in_cluster = np.c_[warm.stays_in[:size], warm.was_in_unseeded[:size] @ same_number]
    was_at_centre = was_in_cluster[:, cluster_of_centre]

    # An edited cluster is open only to documents that its gate admits. If it won a document and
    # then rejected it, that document would go to Other.
    strictness = np.array(seed_features.seeds.resolve_strictness(settings.strictness))
    verdict = apply_gate(assigner.gate, seed_features.gate_input, strictness, assigner.rules)
    edited_admits = ~warm.unedited & (verdict.admitted | settings.must_assign_all)
    is_open = np.pad(edited_admits, ((0, 0), (0, len(em_result.unseeded_numbers))))
    # It must also win outright, or it would gain whatever the penalty takes from a better cluster.
    is_best = cluster_of_centre == cluster_of_centre[em_result.centre_scores.argmax(axis=1), None]
    is_open = is_open[:, cluster_of_centre] & is_best

    is_penalised = was_at_centre.any(axis=1, keepdims=True) & ~is_open & ~was_at_centre

    # Mentions read the scores as probabilities, so they change no more than they must. A document
    # that the gate rejected has two homes: its best cluster, and just behind it an unseeded one.
    scores, lead = em_result.centre_scores, np.float32(tuning.held_lead)
    is_unseeded = cluster_of_centre >= em_result.seeded_count
    at_home = _find_best_score(scores, was_at_centre)
    scores = np.where(was_at_centre & is_unseeded, np.maximum(scores, at_home - lead), scores)
    in_unseeded = _find_best_score(scores, was_at_centre & is_unseeded)
    to_beat = np.where(is_unseeded & np.isfinite(in_unseeded), in_unseeded, at_home)
    penalty = np.clip(scores - to_beat + lead, 0, tuning.hysteresis) * is_penalised
    return replace(em_result, centre_scores=scores - penalty)


def _find_best_score(scores: Array, among: Array) -> Array:
    """Return each row's highest score where the mask holds, or -inf, as (documents, 1)."""
    return scores.max(axis=1, keepdims=True, where=among, initial=-np.inf)
