"""Hold the hyperparameters of assignment, in one group for each stage.

They steer only the fitting, so a stored model's answers depend on none of them. A *seed document*
is one that holds a seed (one of the user's keywords) of the cluster. *Unseeded* clusters collect
those that fit no seed, and a *correction* is a document that the user placed by hand.
`benchmarks/ablation.py` measures what each is worth.
"""

from dataclasses import dataclass

from sd2c_core.assignment.rules import Rules


@dataclass(frozen=True)
class MixtureTuning:
    """These weigh the terms of a document's score in the E-step, and set the guard on drift."""

    word_weight: float = 1.5
    """The weight of the naive Bayes log-likelihood."""
    lsa_weight: float = 4.0
    """The weight of the cosine to the centre's mean LSA vector."""
    second_view_weight: float = 8.0
    """The weight of the same cosine in the encoder's vectors, which are the second view."""
    smoothing: float = 0.02
    """The strength of the prior on each cluster's word distribution."""
    propagation: float = 0.6
    """The neighbours' share in each step of label propagation."""
    propagation_steps: int = 2
    correction_weight: float = 0.02
    """A corrected document's sample weight, as a share of an average cluster."""
    corrections_cap: float = 0.25
    """The most that all corrections together weigh, as a share of the collection."""
    drift: float = 0.75
    """EM stops when agreement with the seeds falls to this share of its first value."""
    drift_documents: int = 30
    """A cluster needs this many seed documents to show drift."""


@dataclass(frozen=True)
class SeededEmTuning:
    """These set how EM starts, how long it runs, and when stray groups return to their seeds."""

    context_share: float = 0.4
    second_view_share: float = 0.1
    """The shares of context vectors and of the encoder in a document's similarity to the seeds."""
    start_by_seeds: float = 0.5
    start_by_similarity: float = 1.5
    """The weights of holding a seed, and of similarity to the seeds, in the first M-step."""
    start_sharpness: float = 20
    """The inverse temperature of the softmax over those similarities."""
    seed_prior: float = 1.3
    """What seeds of the median tf-idf weight add to their cluster's score."""
    seed_prior_power: float = 0.5
    """That bonus grows as this power of the seeds' weight in the document."""
    long_list: float = 2
    """A list of seeds over this many times the usual length is damped, if it is commoner too."""
    early_rounds: int = 4
    late_rounds: int = 10
    """EM runs in two stretches. Between them, stray groups return to their seeds' cluster."""
    quick_late_rounds: int = 3
    quick_above: int = 1_000_000
    """The preview takes the quick rounds above this many (document, term) pairs."""
    hysteresis: float = 12.0
    """The score that a document must gain to move between two clusters that were not edited."""
    held_lead: float = 1
    """Short of that gain, its old cluster is put this far ahead."""
    stray_splits: tuple[int, ...] = (3, 8)
    """A cluster is cut into each of these numbers of groups, to look for strays."""
    stray_ratio: float = 1.5
    stray_deviations: float = 2
    """A group's votes for another cluster must exceed its own by this ratio and this much noise."""
    stray_one_seed: float = 0.8
    """No single seed may cast this share of those votes."""
    stray_coverage: float = 0.25
    """Those votes must come from at least this share of the group."""


@dataclass(frozen=True)
class UnseededTuning:
    """These set how many unseeded clusters start, and which of them are kept."""

    count_range: tuple[int, int] = (6, 20)
    """The fewest and the most that start when their number is "auto"."""
    min_size: int = 15
    """The fewest documents that start a cluster."""
    split_groups: int = 3
    """A seeded cluster is cut into this many groups, to look for another theme in it."""
    faint_seeds: float = 0.3
    """Such a group has under this share of the best group's seed weight."""
    max_outward_links: float = 0.15
    """It also has under this many links to the other groups for each link within itself."""
    fits: int = 4
    """EM is fitted from this many random starts, and the scores are averaged."""
    max_overlap: float = 1.25
    """Above this overlap with the seeded clusters, an unseeded one is dropped."""
    overlap_spread: float = 0.2
    """The fits' limits are spread evenly over this share on either side of `max_overlap`."""
    own_size_power: float = 0.25
    """In the overlap, a cluster's own size has this weight against the mean unseeded size."""
    close_knit: float = 0.55
    """Overlap counts in full if this share of the seeded clusters' neighbours are their own."""
    max_deficit: float = 4
    """In the average, one fit puts the unseeded clusters at most this far behind the seeded."""
    small_edit: float = 0.2
    """The preview takes one fit after an edit that changes up to this share of seed documents."""
    max_claimed_share: float = 0.4
    """A cluster of the previous run is dissolved if new seeds occur in this share of it."""


@dataclass(frozen=True)
class GateTuning:
    """These set what the rejection gate asks of a document that holds no seed."""

    distinct_theme: float = 0.12
    """Below this strength of a theme, the probability that is required rises steeply."""
    base_min_proba: float = 0.1
    """Over the root of the number of seed documents, this is required for a distinct theme."""
    few_seed_documents: int = 10
    """With fewer seed documents, a theme has no strength."""
    faintest_share: float = 0.03
    """A member must score above this quantile of the seed documents."""


@dataclass(frozen=True)
class SmallCollectionTuning:
    """These give pretrained vectors more say in a small collection, which teaches little."""

    size: float = 700
    """The number of documents at which the next three have half their full effect."""
    anchor: float = 20
    """The weight, in every round of EM, of a document's cosine to the cluster's seeds."""
    smoothing: float = 0.4
    """This is added to `MixtureTuning.smoothing`."""
    start_share: float = 0.4
    """This is added to `SeededEmTuning.second_view_share`."""
    unseeded_cosine: float = 0.05
    """What an unseeded cluster gets in place of the anchor's cosine."""
    cosine_per_hit: float = 1.2
    cosine_when_large: float = 0.4
    """The gate admits a document by its meaning from a cosine of `cosine_per_hit` over the number
    of seed documents, plus up to `cosine_when_large` in a large collection."""


@dataclass(frozen=True)
class Tuning:
    """A Tuning holds every group, and the thresholds that a new model will store."""

    rules: Rules = Rules()
    small: SmallCollectionTuning = SmallCollectionTuning()
    mixture: MixtureTuning = MixtureTuning()
    seeded_em: SeededEmTuning = SeededEmTuning()
    unseeded: UnseededTuning = UnseededTuning()
    gate: GateTuning = GateTuning()
    min_documents: int = 20
    min_documents_per_cluster: int = 3
    """With fewer documents there is too little to learn from, and the seeds decide."""


TUNING = Tuning()
