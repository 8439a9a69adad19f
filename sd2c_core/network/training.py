"""Train the autoencoder from start to end: pretrain it, place the centres, and fine-tune it.

A *centre* is a cluster's trained point among the documents' embeddings, or *codes*. This module
chooses the device, reports progress and keeps checkpoints; `TrainingLoop` runs each epoch. With
checkpoints, a run that was stopped resumes, and one with other seeds (the user's keywords for the
clusters) can reuse pretraining.
"""

import json
import os
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass, field

import numpy as np
import torch

from sd2c_core.base.array_cache import ArrayCache, make_cache_key
from sd2c_core.base.arrays import Array
from sd2c_core.base.devices import (
    choose_device,
    describe_device,
    explain_device_failure,
    list_device_notes,
    should_use_bfloat16,
)
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.gpu_failures import GRAPH_FAILURE_VARIABLE, describe_graph_failure
from sd2c_core.base.progress import Progress, ProgressCallback, ignore_progress
from sd2c_core.network.autoencoder import Autoencoder
from sd2c_core.network.loop import TrainingLoop
from sd2c_core.network.problem import ComputeOptions, Phase, Problem, TrainedNetwork

CHECKPOINT_SECONDS = 20.0
_EPOCH_STATES_PER_RUN = 200_003
"""Each random state gets a range of this many for its epochs, so that no two runs share one."""

PlaceCentres = Callable[[Array, Array], Array]
"""It takes the codes of the documents and of each cluster's seeds, and gives the first centres."""
LossHistory = list[dict[str, float]]
"""For each finished epoch, of all phases so far, the mean of each term of the loss."""


@dataclass
class NetworkTrainer:
    """A NetworkTrainer trains a new autoencoder on one problem."""

    problem: Problem
    hidden_sizes: tuple[int, ...]
    """The widths of the encoder's hidden layers."""
    compute: ComputeOptions
    cache: ArrayCache = field(default_factory=ArrayCache)
    """Where checkpoints are kept. The default keeps none."""
    on_progress: ProgressCallback = ignore_progress
    """This is called at the start of each phase, and after each epoch."""
    announces_epochs: bool = False
    """Whether the reports are marked as epochs, each of which the command prints."""

    def train(
        self, pretraining: Phase | None, place_centres: PlaceCentres, fine_tuning: Phase | None
    ) -> TrainedNetwork:
        """Run the phases that are given, with the centres placed between them.

        The end of pretraining stays in the cache for later runs. The checkpoint of fine-tuning is
        only for resuming, and is deleted once that has finished.
        """
        device = choose_device(self.compute.device)
        total_epochs = sum(phase.epochs for phase in (pretraining, fine_tuning) if phase)
        losses: LossHistory = []
        with explain_device_failure(device):
            loop = self._build_loop(device)
            notes = list_device_notes(self.compute.device) + self._choose_graphs(loop)
            pretraining_key = self._make_checkpoint_key(loop, pretraining, previous_key=None)
            if pretraining:
                losses = self._train_phase(loop, pretraining, pretraining_key, losses, total_epochs)
                self._save_checkpoint(loop, pretraining_key, losses)
            _initialise_centres(loop, place_centres)
            if fine_tuning:
                key = self._make_checkpoint_key(loop, fine_tuning, previous_key=pretraining_key)
                losses = self._train_phase(loop, fine_tuning, key, losses, total_epochs)
                self.cache.delete(key)

            network, word_vectors = loop.network, loop.network.word_vectors
            layers = [layer for layer in network.encoder if isinstance(layer, torch.nn.Linear)]
            return TrainedNetwork(
                layers=[(_to_array(layer.weight.T), _to_array(layer.bias)) for layer in layers],
                centres=_to_array(network.centres),
                word_vectors=None if word_vectors is None else _to_array(word_vectors),
                losses=losses,
                device=describe_device(device),
                notes=notes,
            )

    def _build_loop(self, device: torch.device) -> TrainingLoop:
        """Build an untrained network, and put it on the device with its data."""
        network = Autoencoder(self.problem, self.hidden_sizes, self.compute.random_state)
        # Only a layer between two hidden layers can compute in bfloat16.
        network.mixed_precision = len(self.hidden_sizes) > 1 and should_use_bfloat16(
            self.compute.precision, device
        )
        return TrainingLoop(network, self.problem, device)

    def _choose_graphs(self, loop: TrainingLoop) -> list[str]:
        """Turn CUDA graphs off if they are unwanted, or, with a note, if they have failed."""
        loop.uses_cuda_graphs &= self.compute.cuda_graphs
        failure = os.environ.get(GRAPH_FAILURE_VARIABLE)
        if not (failure and loop.uses_cuda_graphs):
            return []
        loop.uses_cuda_graphs = False
        return [
            f"{describe_graph_failure(failure)} The GPU trained without graphs, which only takes "
            "longer. To skip the attempt, turn the setting cuda_graphs off."
        ]

    def _train_phase(
        self,
        loop: TrainingLoop,
        phase: Phase,
        checkpoint_key: str,
        earlier_losses: LossHistory,
        total_epochs: int,
    ) -> LossHistory:
        """Run the epochs of a phase that its checkpoint lacks, and return the longer history."""
        losses = self._load_checkpoint(loop, checkpoint_key)
        if losses is None:
            losses = list(earlier_losses)
        epochs_at_start = len(losses)
        stage = f"{phase.name} on the {describe_device(loop.device)}"
        self.on_progress(
            Progress(
                stage, done=epochs_at_start, total=total_epochs, is_epoch=self.announces_epochs
            )
        )

        start_time = save_time = time.monotonic()
        for epoch in range(epochs_at_start - len(earlier_losses), phase.epochs):
            random_state = self.compute.random_state * _EPOCH_STATES_PER_RUN + len(losses)
            losses.append(loop.run_epoch(phase, epoch, random_state))
            if not np.isfinite(list(losses[-1].values())).all():
                raise SD2CError("Training diverged. Lower the setting learning_rate.")
            now = time.monotonic()
            if now - save_time > CHECKPOINT_SECONDS:
                self._save_checkpoint(loop, checkpoint_key, losses)
                save_time = now
            seconds_per_epoch = (now - start_time) / (len(losses) - epochs_at_start)
            progress = Progress(
                stage,
                done=len(losses),
                total=total_epochs,
                losses=losses[-1],
                seconds_left=seconds_per_epoch * (total_epochs - len(losses)),
                nearest_centres=loop.find_nearest_centres if phase.clustering_weight else None,
                is_epoch=self.announces_epochs,
            )
            self.on_progress(progress)
        return losses

    def _save_checkpoint(self, loop: TrainingLoop, key: str, losses: LossHistory) -> None:
        """Save the network, the optimisers and the history of losses."""
        tensors = {
            str(index): tensor.detach().cpu().numpy()
            for index, tensor in enumerate(loop.list_state())
        }
        self.cache.save(key, {**tensors, "losses": json.dumps(losses)})

    @torch.no_grad()
    def _load_checkpoint(self, loop: TrainingLoop, key: str) -> LossHistory | None:
        """Restore the loop's state and return the history, or return None if nothing was saved."""
        checkpoint = self.cache.load(key)
        if checkpoint is None:
            return None
        for index, tensor in enumerate(loop.list_state()):
            saved = checkpoint[str(index)]
            # Reused pretraining may come from a run with another number of centres.
            if tuple(tensor.shape) == saved.shape:
                tensor.copy_(torch.from_numpy(saved))
        return json.loads(str(checkpoint["losses"]))

    def _make_checkpoint_key(
        self, loop: TrainingLoop, phase: Phase | None, previous_key: str | None
    ) -> str:
        """Return a hash of all that the phase's result depends on, or "" if nothing is kept.

        It covers the seed words only if the phase uses them, so that a run with other seeds can
        find the result. `previous_key` stands for the phase before.
        """
        if self.cache.folder is None or phase is None:
            return ""
        data = astuple(self.problem) if phase.uses_seeds else self.problem.targets
        arithmetic = loop.device.type, loop.network.mixed_precision
        return make_cache_key(
            "network",
            previous_key,
            astuple(phase),
            self.hidden_sizes,
            self.compute.random_state,
            arithmetic,
            data,
        )


@torch.no_grad()
def _initialise_centres(loop: TrainingLoop, place_centres: PlaceCentres) -> None:
    """Set the network's centres to where `place_centres` puts them among the current codes."""
    document_codes = loop.encode_documents().cpu().numpy()
    seed_codes = loop.encode_rows(loop.seed_rows).cpu().numpy()
    loop.network.centres.copy_(torch.from_numpy(place_centres(document_codes, seed_codes)))


def _to_array(tensor: torch.Tensor) -> Array:
    return tensor.detach().cpu().numpy().copy()
