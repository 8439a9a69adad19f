"""Fit a mixture model by EM, with the user's seeds as a prior on each document's cluster.

*Seeds* are the keywords that the user gives a cluster; an *unseeded* cluster has none, and collects
the documents that fit no other. A component, called a *centre*, scores a document by naive Bayes
and by cosines to its mean vectors. A cluster may own several centres. After each E-step the
responsibilities are smoothed over the neighbour graph by label propagation.
"""

from dataclasses import dataclass

import numpy as np

from sd2c_core.assignment.tuning import MixtureTuning
from sd2c_core.base.arrays import Array, normalise_rows, softmax
from sd2c_core.features import Features


@dataclass(frozen=True)
class Supervision:
    """Supervision is what the user has said about the sample; its columns are seeded clusters."""

    seed_prior: Array
    """(documents, clusters) What the seeds add to a score. It is very negative where ruled out."""
    must_link: Array
    """(documents, clusters) True where a document must stay."""
    corrected: Array
    """The indices of the documents that the user moved, which get a higher sample weight."""
    anchors: Array | None = None
    """(documents, clusters) What similarity to the seeds adds, relative to an unseeded cluster."""

    @classmethod
    def from_nothing(cls, documents: int, clusters: int) -> "Supervision":
        """Return supervision that says nothing, for clustering without seeds."""
        return cls(
            seed_prior=np.zeros((documents, clusters), np.float32),
            must_link=np.zeros((documents, clusters), bool),
            corrected=np.zeros(0, int),
        )


class Mixture:
    """A Mixture holds the state of EM. Clusters beyond the supervised ones are unseeded."""

    responsibilities: Array
    """(documents, centres)"""
    scores: Array
    """(documents, centres) The log scores of the last E-step."""
    cluster_of_centre: Array
    """(centres,)"""

    def __init__(
        self,
        features: Features,
        supervision: Supervision,
        responsibilities: Array,
        cluster_of_centre: Array,
        second_view: Array | None,
        tuning: MixtureTuning,
    ) -> None:
        """Start from these responsibilities; `second_view` is an encoder's document vectors."""
        self.features = features
        self.supervision = supervision
        self.second_view = second_view
        self.tuning = tuning
        self.seeded_count = supervision.seed_prior.shape[1]
        self.unconstrained = ~supervision.must_link.any(axis=1)
        self.drifted = False
        self._seed_rows = np.flatnonzero(supervision.seed_prior.max(axis=1) > 0)
        self._cluster_by_seeds = supervision.seed_prior[self._seed_rows].argmax(axis=1)
        bonus = supervision.seed_prior + (0 if supervision.anchors is None else supervision.anchors)
        # The last column, of zeros, is for every unseeded centre.
        self._bonus = np.pad(bonus, ((0, 0), (0, 1))).astype(np.float32)
        self.responsibilities = responsibilities.astype(np.float32)
        self.cluster_of_centre = cluster_of_centre
        self._first_agreement: Array | None = None
        self._state_before_drift: tuple[Array, Array] | None = None

    @property
    def cluster(self) -> Array:
        """Return the cluster of each document's best centre."""
        return self.cluster_of_centre[self.scores.argmax(axis=1)]

    def keep_centres(self, remains: Array) -> None:
        """Remove the centres that this mask leaves out; the rest share their documents."""
        self.scores = self.scores[:, remains]
        self.responsibilities = softmax(self.scores)
        self.cluster_of_centre = self.cluster_of_centre[remains]

    def add_centre(self, documents: Array, cluster: int) -> None:
        """Give a cluster a new centre, which starts with all of these documents."""
        responsibilities = np.pad(self.responsibilities, ((0, 0), (0, 1)))
        responsibilities[documents] = 0
        responsibilities[documents, -1] = 1
        self.responsibilities = responsibilities
        self.cluster_of_centre = np.r_[self.cluster_of_centre, cluster]

    def run(self, rounds: int) -> None:
        """Run this many rounds of EM, or fewer if the clusters drift away from their seeds."""
        for _ in range(rounds):
            if self.drifted:
                return
            weighted = self._weight_corrections(self._enforce_links(self.responsibilities))
            data_scores = self._fit_and_score(weighted)
            self.scores = self._add_seed_prior(data_scores)
            self._stop_on_drift(data_scores)
            self.responsibilities = self._propagate(self._enforce_links(softmax(self.scores)))

    def _enforce_links(self, responsibilities: Array) -> Array:
        """Share each constrained document only among the centres of its own cluster."""
        rows = np.flatnonzero(~self.unconstrained)
        if not len(rows):
            return responsibilities
        cluster = self.supervision.must_link[rows].argmax(axis=1)
        allowed = (self.cluster_of_centre == cluster[:, None]) * (responsibilities[rows] + 1e-6)
        responsibilities = responsibilities.copy()
        responsibilities[rows] = allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1e-9)
        return responsibilities

    def _weight_corrections(self, responsibilities: Array) -> Array:
        """Make each correction count for more, since the collection would outweigh a few."""
        corrected, tuning = self.supervision.corrected, self.tuning
        if not len(corrected):
            return responsibilities
        share = min(
            tuning.correction_weight / self.seeded_count, tuning.corrections_cap / len(corrected)
        )
        sample_weight = np.ones((len(responsibilities), 1), np.float32)
        sample_weight[corrected] = max(1.0, share * len(responsibilities))
        return responsibilities * sample_weight

    def _fit_and_score(self, responsibilities: Array) -> Array:
        """Take the M-step, and return the E-step's scores without the seeds' prior."""
        document_by_term, term_by_document = self.features.damped_counts
        tuning, mass = self.tuning, responsibilities.sum(axis=0) + 1e-6
        pseudo_counts = tuning.smoothing * mass / mass.mean()
        term_counts = term_by_document @ responsibilities + pseudo_counts
        log_likelihood = document_by_term @ np.log(term_counts / term_counts.sum(axis=0))
        scores = tuning.word_weight * log_likelihood + np.log(mass + 1)
        for weight, vectors in (
            (tuning.lsa_weight, self.features.whitened_lsa),
            (tuning.second_view_weight, self.second_view),
        ):
            if vectors is not None:
                scores += vectors @ (weight * normalise_rows(responsibilities.T @ vectors)).T
        return scores

    def _add_seed_prior(self, data_scores: Array) -> Array:
        columns = np.minimum(self.cluster_of_centre, self.seeded_count)
        return data_scores + self._bonus.take(columns, axis=1)

    def _propagate(self, posterior: Array) -> Array:
        """Mix each document's posterior with those of its nearest neighbours."""
        graph, share = self.features.neighbours, self.tuning.propagation
        smoothed = posterior
        for _ in range(self.tuning.propagation_steps):
            smoothed = share * (graph @ smoothed) + (1 - share) * posterior
        return smoothed

    def _stop_on_drift(self, data_scores: Array) -> None:
        """Go back to the last good round, and stop, if the clusters are leaving their seeds.

        Seeds that cut across the main structure, as sentiment does, are slowly overruled by it.
        One poor seed harms only its own cluster, so the median cluster must show the drift.
        """
        agreement = self._measure_seed_agreement(data_scores)
        if len(agreement) < 2:
            return
        if self._first_agreement is None:
            self._first_agreement = np.maximum(agreement, 1e-3)
        retained = np.quantile(agreement / self._first_agreement, 0.5, method="higher")
        if retained >= (1 + self.tuning.drift) / 2 or self._state_before_drift is None:
            self._state_before_drift = self.scores, self.cluster_of_centre
        if retained < self.tuning.drift:
            self.scores, self.cluster_of_centre = self._state_before_drift
            self.drifted = True

    def _measure_seed_agreement(self, data_scores: Array) -> Array:
        """Return how well the data alone recover the seeds, for each cluster with enough of them.

        It is the true positive rate less the false positive rate, among documents with a seed.
        """
        by_seeds, count = self._cluster_by_seeds, self.seeded_count
        is_seeded = self.cluster_of_centre < count
        best_centre = np.where(is_seeded, data_scores[self._seed_rows], -np.inf).argmax(axis=1)
        by_data = self.cluster_of_centre[best_centre]
        sizes = np.bincount(by_seeds, minlength=count)
        agreed = np.bincount(by_seeds[by_seeds == by_data], minlength=count)
        false_positives = np.bincount(by_data, minlength=count) - agreed
        true_positive_rate = agreed / np.maximum(sizes, 1)
        false_positive_rate = false_positives / np.maximum(len(by_seeds) - sizes, 1)
        return (true_positive_rate - false_positive_rate)[sizes >= self.tuning.drift_documents]
