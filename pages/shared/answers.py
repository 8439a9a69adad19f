"""Answers about a result's documents, from any page, with this tab's way back."""

from collections.abc import Callable, Mapping
from functools import partial

from pages.shared.place import Place
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.workspace.answering import Answering
from sd2c_core.workspace.shown import Shown


def answer(place: Place, shown: Shown, said: Mapping[tuple[int, int], bool]) -> None:
    """By document and cluster position."""
    sorted_, by_cluster = shown.labelling, dict[Cluster, dict[int, bool | None]]()
    for (document, at), yes in said.items():
        id_ = int(sorted_.document_ids[document])
        by_cluster.setdefault(sorted_.seeds.clusters[at], {})[id_] = yes
    answering = Answering(place.study)
    ways_back(place).append(partial(answering.take_back, answering.answer(by_cluster)))


def ways_back(place: Place) -> list[Callable[[], None]]:
    return place.tab.kept.setdefault(("answered", place.study.id), [])


def take_back(place: Place) -> None:
    if ways := ways_back(place):
        ways.pop()()
