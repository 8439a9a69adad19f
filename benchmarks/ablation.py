"""Measure what each rule and tuned number of assignment is worth, by switching it alone off.

Documents are assigned by seeded EM and the rejection gate, without the network, which changes
little. The first row of the table has the figures with everything on. Each later row has the change
in them without one field of `Tuning`. Each column is a scenario: see `measure_scenarios`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pandas as pd
from harness import Figures
from labelled import add_rare_themes, load_collection, load_seeds, mark_true_themes, record_moves

from sd2c_core import pipeline
from sd2c_core.assignment.clustering import Assignment
from sd2c_core.assignment.gate_fitting import fit_assigner
from sd2c_core.assignment.hysteresis import apply_hysteresis
from sd2c_core.assignment.seed_features import SeedFeatures, build_seed_features
from sd2c_core.assignment.seeded_em import EmResult, run_seeded_em
from sd2c_core.assignment.tuning import TUNING, Tuning
from sd2c_core.base.settings import Settings
from sd2c_core.evaluation.scores import score_macro_f1
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.seeds.clusters import Seeds

NEVER = 10**9
"""A limit that nothing reaches."""
OFF_VALUES: dict[str, Any] = {
    "rules.very_short_text": 0,
    "rules.least_unhidden": 1,
    "rules.least_meaning": NEVER,
    "gate.distinct_theme": 1e-6,
    "gate.base_min_proba": 0,
    "gate.few_seed_documents": 0,
    "gate.faintest_share": 0,
    "small.cosine_per_hit": 1e-6,
    "small.cosine_when_large": 0,
    "small.size": 1,
    "small.anchor": 0,
    "small.smoothing": 0,
    "small.start_share": 0,
    "small.unseeded_cosine": 0,
    "mixture.word_weight": 0,
    "mixture.lsa_weight": 0,
    "mixture.second_view_weight": 0,
    "mixture.smoothing": 1e-4,
    "mixture.propagation_steps": 0,
    "mixture.correction_weight": 0,
    "mixture.corrections_cap": NEVER,
    "mixture.drift_documents": NEVER,
    "seeded_em.context_share": 0,
    "seeded_em.second_view_share": 0,
    "seeded_em.start_by_seeds": 1e-6,
    "seeded_em.start_by_similarity": 0,
    "seeded_em.seed_prior": 1e-6,
    "seeded_em.seed_prior_power": 0,
    "seeded_em.start_sharpness": 1,
    "seeded_em.long_list": NEVER,
    "seeded_em.late_rounds": 2,
    "seeded_em.hysteresis": 0,
    "seeded_em.held_lead": 0,
    "seeded_em.stray_splits": (),
    "seeded_em.stray_ratio": 1,
    "seeded_em.stray_deviations": 0,
    "seeded_em.stray_one_seed": 2,
    "seeded_em.stray_coverage": 0,
    "unseeded.count_range": (6, 6),
    "unseeded.faint_seeds": 0,
    "unseeded.min_size": 2,
    "unseeded.max_outward_links": NEVER,
    "unseeded.fits": 1,
    "unseeded.max_overlap": NEVER,
    "unseeded.overlap_spread": 0,
    "unseeded.own_size_power": 0,
    "unseeded.close_knit": 1e-6,
    "unseeded.max_deficit": NEVER,
    "unseeded.max_claimed_share": 1,
}
"""For each field of `Tuning`, as "group.field", the value that takes away its effect."""
SMALL_ROWS = 400
N_RARE_THEMES = 4
N_CORRECTIONS = 100
N_LONG_LIST_WORDS = 30


@dataclass(frozen=True)
class AblationCase:
    """An AblationCase is one collection with one way of seeding it."""

    data: Path
    name: str
    n_rows: int | None = None
    """How many of the first rows to use, or None for all."""
    kind: str = "typed"
    """Which of the collection's seed files to start from."""
    seeding: str = "all"
    """How those seeds are changed: see `prepare_task`."""
    other: Any = "auto"
    """The number of unseeded clusters. With 0, every document goes to a seeded one."""

    @property
    def settings(self) -> Settings:
        """Return the default settings, with this case's number of unseeded clusters."""
        return Settings(other=self.other)


@cache
def prepare_task(case: AblationCase) -> ClusteringTask:
    """Return the case's seeds and moves, with the previous run if it follows one."""
    table, features = load_collection(case.data, case.name, case.n_rows)
    seeds = load_seeds(case.data, case.name, case.kind)
    ids, document_of_row = features.documents.ids, features.sample_document_of_row
    first_cluster = seeds.clusters[0]
    first_class_documents = document_of_row[table["label"] == first_cluster.name]
    previous, moves = None, {}
    match case.seeding:
        case "half":  # Every other class has seeds.
            seeds = Seeds(seeds.clusters[::2])
        case "alone":  # Only the first class has seeds.
            seeds = Seeds(seeds.clusters[:1])
        case "one":  # Only one theme has seeds.
            seeds = Seeds(seeds.clusters[2:3])
        case "two":  # Only two themes have seeds.
            seeds = Seeds(seeds.clusters[2:4])
        case "rare":  # Made-up rare themes are added.
            seeds = add_rare_themes(seeds, features, N_RARE_THEMES)
        case "long":  # The first cluster also has its class's commonest words as seeds.
            term_weights = features.tfidf[first_class_documents[first_class_documents >= 0]]
            commonest = np.argsort(-term_weights.sum(axis=0))[:N_LONG_LIST_WORDS]
            words = {*first_cluster.words, *(features.spellings[term] for term in commonest)}
            seeds = seeds.edit_cluster(first_cluster.key, words=tuple(sorted(words)))
        case "corrected":  # The first rows are corrected to their labels.
            for row in np.flatnonzero(document_of_row >= 0)[:N_CORRECTIONS]:
                moves[int(ids[document_of_row[row]])] = table["label"][row]
        case "bulk":  # Half of the first class is corrected into its cluster.
            half = first_class_documents[::2]
            moves = dict.fromkeys(ids[half[half >= 0]].tolist(), first_cluster.name)
        case "edited":  # After a run, the first cluster loses its first seed.
            previous = pipeline.train(ClusteringTask(features, seeds, case.settings))
            seeds = seeds.edit_cluster(first_cluster.key, words=first_cluster.words[1:])
        case "added":  # A run with every other class is followed by one with all.
            previous = pipeline.train(
                ClusteringTask(features, Seeds(seeds.clusters[::2]), case.settings)
            )
    return ClusteringTask(
        features, seeds, case.settings, previous, labels=record_moves(seeds, moves)
    )


def build_case_features(case: AblationCase, tuning: Tuning) -> SeedFeatures:
    """Find the case's seeds in its documents, as the pipeline does before seeded EM."""
    task = prepare_task(case)
    encoded = task.encode_for_network()
    return build_seed_features(
        task.features, task.seeds, task.constraints, task.sample_labels, encoded, tuning
    )


@cache
def run_em_once(case: AblationCase, tuning: Tuning) -> EmResult:
    """Run seeded EM for a case, and keep the result for the next call with the same tuning."""
    warm_start = prepare_task(case).warm_start
    seed_features = build_case_features(case, tuning)
    return run_seeded_em(seed_features, case.settings, warm_start, tuning=tuning)


def assign_documents(case: AblationCase, tuning: Tuning) -> Assignment:
    """Assign the case's documents from the scores of seeded EM, without the network."""
    seed_features, settings = build_case_features(case, tuning), case.settings
    task = prepare_task(case)
    seeds, warm_start = task.seeds, task.warm_start
    # The groups that EM does not read are reset, so that switching them off reuses its result.
    em_tuning = replace(tuning, rules=TUNING.rules, gate=TUNING.gate)
    if case.other == 0:
        em_tuning = replace(em_tuning, unseeded=TUNING.unseeded)
    em_result = run_em_once(case, em_tuning)
    assigner = fit_assigner(seed_features, em_result.scores, settings, tuning, warm_start)
    if warm_start is not None:
        em_result = apply_hysteresis(
            em_result, seed_features, assigner, settings, warm_start, tuning.seeded_em
        )
    assignment = assigner.assign(
        em_result.scores, seed_features.gate_input, seeds, settings, seed_features.constraints
    )
    moved_to = task.sample_labels.main
    return replace(assignment, cluster=np.where(moved_to >= 0, moved_to, assignment.cluster))


def score_case(case: AblationCase, tuning: Tuning) -> Figures:
    """Return the figures that suit the case, which are mostly "accuracy" and macro-"F1".

    After an edit there is only "moved": the percentage of documents that left one unedited cluster
    for another. With made-up rare themes, "invented" counts the rows that they got without a seed.
    """
    table, features = load_collection(case.data, case.name, case.n_rows)
    task = prepare_task(case)
    seeds, warm_start = task.seeds, task.warm_start
    assignment = assign_documents(case, tuning)
    document_in_cluster = assignment.cluster[:, None] == np.arange(len(seeds))
    if case.seeding == "edited" and warm_start:
        was_in_unedited = warm_start.stays_in & warm_start.unedited
        # The first cluster is the edited one.
        joined_unedited = (document_in_cluster & ~was_in_unedited)[:, 1:].any(axis=1)
        return {"moved": 100 * float((was_in_unedited.any(axis=1) & joined_unedited).mean())}

    document_of_row = features.sample_document_of_row
    has_document = (document_of_row >= 0)[:, None]
    in_cluster = document_in_cluster[document_of_row] & has_document
    has_seed = assignment.has_seed[document_of_row] & has_document
    truth = mark_true_themes(table["sentiment" if case.kind == "sentiment" else "label"], seeds)
    if case.seeding == "rare":
        real, rare = slice(-N_RARE_THEMES), slice(-N_RARE_THEMES, None)
        return {
            "F1": score_macro_f1((in_cluster | has_seed)[:, real], truth[:, real]),
            "invented": float((in_cluster & ~has_seed)[:, rare].sum()),
        }
    return {
        "accuracy": 100 * (in_cluster & truth).sum() / len(in_cluster),
        "F1": score_macro_f1(in_cluster, truth),
    }


def measure_scenarios(data: Path, sets: list[str], tuning: Tuning) -> Figures:
    """Return one row of the table: each scenario's figure, as a mean over its collections."""
    score = cache(partial(score_case, tuning=tuning))

    def average(names: Sequence[str], figure: str, **options: Any) -> float:
        cases = [AblationCase(data, name, **options) for name in names]
        return float(np.mean([score(case)[figure] for case in cases]))

    feedback = [*harness.FEEDBACK_SETS, "bahn_de"]
    few_themes = [average(feedback, "F1", seeding=seeding) for seeding in ("one", "two")]
    return {
        "all": average(sets, "accuracy", other=0),
        "auto": average(sets, "accuracy"),
        "half": average(sets, "F1", seeding="half"),
        "alone": average(sets, "F1", seeding="alone"),
        "400: all": average(sets, "accuracy", n_rows=SMALL_ROWS, other=0),
        "400: auto": average(sets, "accuracy", n_rows=SMALL_ROWS),
        "400: half": average(sets, "F1", n_rows=SMALL_ROWS, seeding="half"),
        "feedback": average(feedback, "F1", seeding="rare"),
        "400: feedback": average(feedback, "F1", n_rows=SMALL_ROWS, seeding="rare"),
        "feedback: few": sum(few_themes) / 2,
        "invented": average(feedback, "invented", seeding="rare"),
        "400: invented": average(feedback, "invented", n_rows=SMALL_ROWS, seeding="rare"),
        "sentiment": average(["reviews"], "accuracy", kind="sentiment", other=0),
        "long": average(["agnews", "dbpedia"], "accuracy", seeding="long", other=0),
        "corrected": average(["reuters", "clinc150"], "accuracy", seeding="corrected", other=0),
        "bulk": average(["agnews"], "accuracy", seeding="bulk", other=0),
        "moved": average(["patients", "reuters"], "moved", seeding="edited"),
        "added": average(["reuters", "dbpedia"], "accuracy", seeding="added"),
    }


def switch_off(name: str) -> Tuning:
    """Return the default tuning, with the one "group.field" set to its value in OFF_VALUES."""
    group_name, field_name = name.split(".")
    group = replace(getattr(TUNING, group_name), **{field_name: OFF_VALUES[name]})
    return replace(TUNING, **{group_name: group})


def main() -> None:
    """Print the figures with everything on, and then the change without each chosen field."""
    parser = harness.make_parser(__doc__)
    parser.add_argument(
        "--off", nargs="+", default=list(OFF_VALUES), choices=OFF_VALUES, metavar="NAME"
    )
    arguments = parser.parse_args()
    journal = harness.Journal(arguments, "ablation")

    def measure_row(name: str, tuning: Tuning) -> pd.Series:
        measure = partial(measure_scenarios, arguments.data, arguments.sets, tuning)
        row = journal.measure_once(measure, off=name, sets=arguments.sets)
        return pd.Series(row).drop(["off", "sets"]).astype(float)

    all_on = measure_row("nothing", TUNING)
    changes = {name: measure_row(name, switch_off(name)) - all_on for name in arguments.off}
    table = pd.DataFrame({"all on": all_on} | changes).T
    harness.print_table("With all on, then each change", table)


if __name__ == "__main__":
    main()
