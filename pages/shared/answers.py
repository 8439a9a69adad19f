"""Answers about a result's documents, from any page, with this tab's way back."""

from collections.abc import Callable, Mapping
from functools import partial

from pages.shared.place import Place
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.workspace.answering import Answering


def answer(place: Place, said: Mapping[tuple[int, int], bool]) -> None:
    """By document and cluster position."""
    run, by_cluster = place.result.run, dict[Cluster, dict[int, bool | None]]()
    for (document, at), yes in said.items():
        by_cluster.setdefault(run.seeds.clusters[at], {})[int(run.document_ids[document])] = yes
    answering = Answering(place.study)
    ways_back(place).append(partial(answering.take_back, answering.answer(by_cluster)))


def ways_back(place: Place) -> list[Callable[[], None]]:
    return place.tab.kept.setdefault(("answered", place.study.id), [])


def take_back(place: Place) -> None:
    if ways := ways_back(place):
        ways.pop()()
