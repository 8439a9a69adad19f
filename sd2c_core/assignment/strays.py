"""Return to their seeds' cluster the groups of documents that EM has put in another.

*Seeds* are the user's keywords for a cluster, and a *centre* is a component of the mixture.
"""

import numpy as np

from sd2c_core.assignment.mixture import Mixture
from sd2c_core.assignment.seed_features import SeedFeatures
from sd2c_core.assignment.tuning import SeededEmTuning
from sd2c_core.base.arrays import kmeans, one_hot, to_row_shares


def return_strays(mixture: Mixture, seed_features: SeedFeatures, tuning: SeededEmTuning) -> None:
    """Make each group whose seeds clearly vote for another cluster a further centre of that one.

    A theme that is written about in two styles can otherwise lose one of them to a smaller cluster.
    Several seeds must agree, since one alone may just have a second meaning.
    """
    document_votes = to_row_shares(seed_features.cluster_tfidf[:, seed_features.active])
    seed_in_cluster = seed_features.matches.membership[:, seed_features.active]
    best_centre = mixture.scores.argmax(axis=1)
    for cluster in range(mixture.seeded_count):
        members = np.flatnonzero((best_centre == cluster) & mixture.unconstrained)
        for group_count in tuning.stray_splits:
            if len(members) < 2 * group_count:
                break
            group, _ = kmeans(mixture.features.whitened_lsa[members], group_count, max_iter=6)
            in_group = one_hot(group, group_count)
            votes = in_group.T @ document_votes[members]
            winner, won, at_home = votes.argmax(axis=1), votes.max(axis=1), votes[:, cluster]
            noise = tuning.stray_deviations * np.sqrt(won + at_home)
            wins_clearly = won > tuning.stray_ratio * at_home + noise

            by_seed = (seed_features.seed_tfidf[members].T @ in_group) * seed_in_cluster[:, winner]
            strongest_seed = by_seed.max(axis=0, initial=0)
            seeds_agree = strongest_seed < tuning.stray_one_seed * by_seed.sum(axis=0)
            is_widespread = won > tuning.stray_coverage * np.bincount(group, minlength=group_count)

            strays = np.flatnonzero(wins_clearly & seeds_agree & is_widespread)
            for stray in strays:
                mixture.add_centre(members[group == stray], winner[stray])
            members = members[~np.isin(group, strays)]
