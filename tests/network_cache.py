"""Train the guided network once for each input, since hundreds of tests start from the same ones.

Every other stage of a run is still computed each time. A test of training itself, or one that
compares two trainings, carries the mark `trains_afresh`.
"""

from copy import deepcopy
from dataclasses import astuple, replace

from sd2c_core.base.array_cache import make_cache_key
from sd2c_core.network.training import NetworkTrainer

_train = NetworkTrainer.train
_networks_and_reports = {}


def train_once(trainer, pretraining, place_centres, fine_tuning):
    """Do as `NetworkTrainer.train` does, but repeat an earlier result for exactly equal inputs."""
    # Only the guided method has soft labels, and they decide all that its `place_centres` does.
    if trainer.problem.soft_labels is None:
        return _train(trainer, pretraining, place_centres, fine_tuning)

    settings = repr((trainer.hidden_sizes, trainer.compute, pretraining, fine_tuning))
    key = make_cache_key("guided", astuple(trainer.problem), settings)
    if key in _networks_and_reports:
        network, reports = _networks_and_reports[key]
        for progress in reports:
            trainer.on_progress(progress)
        return deepcopy(network)

    reports = []

    def report(progress):
        reports.append(replace(progress, nearest_centres=None))  # It would keep all the data alive.
        trainer.on_progress(progress)

    network = _train(replace(trainer, on_progress=report), pretraining, place_centres, fine_tuning)
    _networks_and_reports[key] = deepcopy(network), reports
    return network
