"""Build the line above a document that says which cluster it is in, and why.

A document has one main cluster, and can mention any number of clusters. Clusters are known here by
position: the user's come first, and the unseeded ones ("Other") after them.
"""

from pages.shared.text import Html, build_dot, build_span, build_tag
from sd2c_core.assignment import BASES, INFERRED, UNLABELLED, Clustering
from sd2c_core.reporting import pick_cluster_colours
from sd2c_core.seeds import NO_CLUSTER
from sd2c_core.workspace import ResultView


def list_move_targets(view: ResultView) -> dict[int, str]:
    """Return the names of the clusters that a document can be moved to, by cluster key."""
    seeds = view.study.seeds
    targets = {
        seeds.clusters[position].key: name for position, name in seeds.labellable_names.items()
    }
    return targets | {NO_CLUSTER: "None of my clusters"}


def build_document_heading(
    view: ResultView, document: int, position: int, with_runner_up: bool = False
) -> Html:
    """Return the heading of a document that is listed under the cluster at `position`.

    It is empty while the user has no clusters.
    """
    clustering, assignment = view.clustering, view.clustering.assignment
    if not clustering.seeds.clusters:
        return Html()
    if position != assignment.cluster[document]:
        return _build_mention_heading(view, document, position)
    name = clustering.names[position]
    if view.tally.by_mentions and _is_unseeded(clustering, position):
        # When mentions are counted, "Other" means that a document mentions nothing at all.
        name = "No main cluster" if assignment.mentions[document].any() else clustering.names[-1]
    facts = _list_assignment_facts(view, document, with_runner_up=with_runner_up)
    return build_tag(
        "div",
        build_tag("b", build_dot(pick_cluster_colours(clustering)[position]), name),
        build_span("quiet", *(f" · {fact}" for fact in facts if fact)),
    )


def _is_unseeded(clustering: Clustering, position: int) -> bool:
    return position >= len(clustering.seeds)


def _list_assignment_facts(view: ResultView, document: int, with_runner_up: bool) -> list[str]:
    """Return why the document is in its main cluster, its runner-up, and how many rows hold it."""
    clustering, assignment = view.clustering, view.clustering.assignment
    runner_up, margin = assignment.runner_up[document], assignment.margin[document]
    has_runner_up = runner_up >= 0
    # A margin of 0 means that the scores were overruled, here by a lack of evidence.
    was_rejected = (
        _is_unseeded(clustering, assignment.cluster[document])
        and has_runner_up
        and not _is_unseeded(clustering, runner_up)
        and margin == 0
    )
    position, verdicts = int(assignment.cluster[document]), view.model_verdicts
    basis = assignment.basis[document]
    facts = [BASES[basis], verdicts.describe(document, position)]
    if verdicts.is_decided(document, position):
        # SD2C's inference, its runner-up and its margin had no part in it.
        facts = facts[1:] if basis == INFERRED else facts
    elif was_rejected:
        facts.append(f"nearest to {clustering.names[runner_up]}, but not admitted there")
    elif has_runner_up and with_runner_up:
        facts.append(f"runner-up {clustering.names[runner_up]}, margin {margin:.1f}")
    if (n_rows := view.tally.copies[document]) > 1:
        facts.append(f"in {n_rows:,} rows")
    return facts


def _build_mention_heading(view: ResultView, document: int, position: int) -> Html:
    """Return the heading of a document that is listed under a cluster other than its main one."""
    clustering, assignment = view.clustering, view.clustering.assignment
    reason = "seed word" if assignment.has_seed[document, position] else "inferred"
    if assignment.labels is not None and assignment.labels[document, position] != UNLABELLED:
        reason = "your answer"
    if not assignment.mentions[document, position]:
        reason += ", ruled out"
    verdict = view.model_verdicts.describe(document, position)
    if view.model_verdicts.is_decided(document, position):
        reason = "seed word" if assignment.has_seed[document, position] else ""
    main_position = assignment.cluster[document]
    main = f"main cluster: {clustering.names[main_position]}"
    if view.tally.by_mentions and _is_unseeded(clustering, main_position):
        main = "no main cluster"  # "Other" would mean that it mentions nothing at all.
    colour = pick_cluster_colours(clustering)[position]
    facts = reason, verdict, main
    return build_tag(
        "div",
        build_tag("b", build_dot(colour), clustering.names[position]),
        build_span("quiet", *(f" · {fact}" for fact in facts if fact)),
    )
