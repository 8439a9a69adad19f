"""The line above a document: where it is, and why."""

from pages.shared.text import Html, dot, span, tag
from sd2c_core.reporting.colours import colours_of
from sd2c_core.seeds.clusters import NO_CLUSTER
from sd2c_core.sorting.labelling import BASES, UNANSWERED
from sd2c_core.workspace.shown import Shown


def targets(shown: Shown) -> dict[int, str]:
    seeds = shown.study.seeds
    return {seeds.clusters[at].key: name for at, name in seeds.asked.items()} | {
        NO_CLUSTER: "None of my clusters"
    }


def _name(shown: Shown, at: int) -> str:
    """By mentions, the lists' Other means something else: no mention at all."""
    labelling = shown.labelling
    return "None" if shown.tally.mentions and at >= len(labelling.seeds) else labelling.names[at]


def _as_mention(shown: Shown, document: int, at: int) -> Html:
    labelling, assignment = shown.labelling, shown.labelling.assignment
    why = "seed word" if assignment.has_seed[document, at] else "inferred"
    if assignment.answers is not None and assignment.answers[document, at] != UNANSWERED:
        why = "your answer"
    why += "" if assignment.mentions[document, at] else ", ruled out"
    main = _name(shown, assignment.cluster[document])
    name = tag("b", dot(colours_of(labelling)[at]), labelling.names[at])
    return tag("div", name, span("quiet", f" · {why} · main cluster: {main}"))


def heading(shown: Shown, document: int, about: int, in_full: bool = False) -> Html:
    labelling, assignment = shown.labelling, shown.labelling.assignment
    if not labelling.seeds.clusters:
        return Html()
    cluster, runner_up = assignment.cluster[document], assignment.runner_up[document]
    facts = [BASES[assignment.basis[document]]]
    if about != cluster:
        return _as_mention(shown, document, about)
    if cluster >= len(labelling.seeds) > runner_up >= 0 and assignment.margin[document] == 0:
        facts.append(f"nearest to {labelling.names[runner_up]}, but not admitted there")
    elif runner_up >= 0 and in_full:
        facts.append(
            f"runner-up {labelling.names[runner_up]}, margin {assignment.margin[document]:.1f}"
        )
    if (copies := shown.tally.copies[document]) > 1:
        facts.append(f"in {copies:,} rows")
    name = labelling.names[cluster]
    if shown.tally.mentions and cluster >= len(labelling.seeds):
        name = "No main cluster" if assignment.mentions[document].any() else labelling.names[-1]
    id_, note = int(labelling.document_ids[document]), ""
    wanted = shown.study.seeds.corrections_in_force.get(id_)
    if wanted is not None and wanted != labelling.seeds.corrections_in_force.get(id_):
        note = f" Goes to {targets(shown)[wanted]} in the next run."
    return tag(
        "div",
        tag("b", dot(colours_of(labelling)[cluster]), name),
        span("quiet", *(f" · {fact}" for fact in facts if fact)),
        span("flag", note),
    )
