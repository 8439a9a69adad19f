"""This module runs the epochs of the autoencoder, for the guided and the published methods alike.

*Guided* is the default method, and the *published* ones are those of the paper that SD2C is based
on. *Seeds* are the user's keywords for a cluster. The network has one table of input rows: first
the documents, then the *masked documents* (a document with all but its seed words hidden), then one
row of seeds for each seeded cluster. A row's *code* is its embedding. Each step encodes the rows
that its losses need, and takes one Adam step. All data stays on the device within an epoch, so that
a GPU never waits for the host.
"""

from functools import cached_property, partial
from math import ceil

import numpy as np
import torch
from torch import Tensor

from sd2c_core.base.arrays import Array
from sd2c_core.network import losses
from sd2c_core.network.adam import Adam
from sd2c_core.network.autoencoder import Autoencoder
from sd2c_core.network.cuda_graph import GraphedStep
from sd2c_core.network.problem import Phase, Problem

_WARM_UP_SHARE = 0.15
"""In a one-cycle schedule, the learning rate rises for this share of the steps, and then falls."""
_ENCODING_BLOCK_ROWS = 4096
_DOCUMENTS_PER_OVERSAMPLED = 16
"""A batch gets one extra, oversampled document for every so many of its own."""


class TrainingLoop:
    """A TrainingLoop holds a network, its data and its optimisers on one device."""

    def __init__(self, network: Autoencoder, problem: Problem, device: torch.device) -> None:
        def to_device(array: Array | None) -> Tensor | None:
            return None if array is None else torch.tensor(array, device=device)

        self.network = network.to(device)
        self.problem = problem
        self.device = device

        self.targets = torch.tensor(problem.targets, device=device)
        self.document_of_mask = torch.tensor(
            problem.document_of_mask, dtype=torch.long, device=device
        )
        self.dense_inputs = to_device(problem.dense_inputs)
        self.soft_labels = to_device(problem.soft_labels)
        self.bag_words = to_device(problem.bag_words)
        self.bag_weights = to_device(problem.bag_weights)
        self.oversampled_documents = to_device(problem.oversampled_documents)
        first_seed_row = problem.n_documents + len(problem.document_of_mask)
        self.seed_rows = torch.arange(
            first_seed_row, first_seed_row + problem.n_seeded, device=device
        )
        self._no_rows = self.seed_rows[:0]

        self.rng = torch.Generator(device)
        # The word vectors have a learning rate of their own.
        word_vectors = network.word_vectors
        self.optimiser = Adam(
            [parameter for parameter in network.parameters() if parameter is not word_vectors]
        )
        self.word_optimiser = Adam([] if word_vectors is None else [word_vectors])
        self.uses_cuda_graphs = device.type == "cuda"
        self._graphed_steps: dict[Phase, GraphedStep] = {}

    def run_epoch(self, phase: Phase, epoch: int, random_state: int) -> dict[str, float]:
        """Train for one epoch, and return the mean of each unweighted loss over its steps.

        `epoch` counts from 0 within the phase. The batches and the dropout depend on `random_state`
        alone, so a run that resumes from a checkpoint repeats an unbroken one.
        """
        self.rng.manual_seed(random_state)
        document_batches = self._draw_document_batches(phase)
        mask_batches = None
        if phase.doc_weight and len(self.document_of_mask):
            mask_batches = self._draw_batches(
                len(self.document_of_mask), phase.steps_per_epoch, phase.doc_batch_size
            )

        # The number of draws above depends on the seed words. Starting afresh here means that an
        # edit to the seeds does not change which words are dropped. The state is hashed, not
        # offset, since the CPU's generator reads only its lowest 32 bits.
        self.rng.manual_seed(int(np.random.SeedSequence(random_state).generate_state(1)[0]))
        graphed_step = self._get_graphed_step(phase)
        history = []
        for step in range(phase.steps_per_epoch):
            rate_factor = _compute_rate_factor(phase, epoch * phase.steps_per_epoch + step)
            take_step = partial(self._take_step, phase, rate_factor)
            documents = document_batches[step]
            masks = self._no_rows if mask_batches is None else mask_batches[step]
            if graphed_step is None:
                terms = take_step(documents, masks)
            else:
                terms = graphed_step.run(take_step, documents, masks)
            history.append(torch.stack(list(terms.values())))
        return dict(zip(terms, torch.stack(history).mean(dim=0).tolist(), strict=True))

    def compute_losses(self, phase: Phase, documents: Tensor, masks: Tensor) -> dict[str, Tensor]:
        """Return each unweighted term of the loss that the phase uses, by name.

        `documents` indexes the documents, and `masks` the masked documents. The terms are:

        - reconstruction: the decoder gives back each document's target;
        - clustering: deep k-means pulls each code towards its nearest centre;
        - guidance: the scores of the centres follow the soft labels;
        - doc: a document's code stays near the code of its masked form;
        - rep: a seeded cluster's centre stays near the code of its seeds.
        """
        seed_rows = self.seed_rows if phase.rep_weight else self._no_rows
        masked_rows = masks + self.problem.n_documents
        groups = [documents, self.document_of_mask[masks], masked_rows, seed_rows]
        # One pass through the encoder serves all the terms.
        codes = self.encode_rows(torch.cat(groups), phase.word_dropout)
        document_codes, unmasked_codes, masked_codes, seed_codes = codes.split(
            [len(group) for group in groups]
        )
        centres = self.network.centres

        distance = losses.cosine_distance if phase.cosine_reconstruction else losses.squared_error
        reconstructions = self.network.decode(document_codes)
        terms = {"reconstruction": distance(reconstructions, self.targets[documents])}
        if phase.clustering_weight or phase.guidance_weight:
            cosines = losses.compute_cosines(document_codes, centres)
            terms["clustering"] = losses.deep_kmeans_loss(cosines, phase.alpha)
            if phase.guidance_weight and self.soft_labels is not None:
                terms["guidance"] = losses.distillation_loss(
                    cosines, self.soft_labels[documents], self.problem.scales.logits
                )
        if len(masks):
            terms["doc"] = losses.cosine_distance(unmasked_codes, masked_codes)
        if len(seed_rows):
            terms["rep"] = losses.cosine_distance(centres[: len(seed_rows)], seed_codes)
        return terms

    def encode_rows(self, rows: Tensor, word_dropout: float = 0.0) -> Tensor:
        """Return the (rows, code size) codes of the given input rows.

        A row's input is the mean vector of its bag of words, its dense vector, or both joined.
        """
        dense_inputs = self.dense_inputs
        if (
            self.network.skips_redundant_work
            and dense_inputs is not None
            and self.bag_words is None
        ):
            distinct_rows, inverse = self._first_equal_row[rows].unique(return_inverse=True)
            return self.network.encode(dense_inputs[distinct_rows]).index_select(0, inverse)
        parts = []
        if self.bag_words is not None and self.bag_weights is not None:
            weights = self.bag_weights[rows]
            if word_dropout:
                weights = self._drop_words(rows, weights, word_dropout)
            parts.append(self.network.average_word_vectors(self.bag_words[rows], weights))
        if dense_inputs is not None:
            parts.append(dense_inputs[rows])
        return self.network.encode(torch.cat(parts, dim=1))

    @torch.no_grad()
    def encode_documents(self) -> Tensor:
        """Return the (documents, code size) codes of all documents, without dropout."""
        rows = torch.arange(self.problem.n_documents, device=self.device)
        return torch.cat([self.encode_rows(block) for block in rows.split(_ENCODING_BLOCK_ROWS)])

    def find_nearest_centres(self) -> list[int]:
        """Return the index of each document's nearest centre, by cosine."""
        cosines = losses.compute_cosines(self.encode_documents(), self.network.centres)
        return cosines.argmax(dim=1).tolist()

    def list_state(self) -> list[Tensor]:
        """Return every tensor that training changes, for a checkpoint to save or overwrite."""
        return [
            *self.network.parameters(),
            *self.optimiser.list_state(),
            *self.word_optimiser.list_state(),
        ]

    def _take_step(
        self, phase: Phase, rate_factor: float, documents: Tensor, masks: Tensor
    ) -> dict[str, Tensor]:
        """Take one step on the weighted sum of the losses, and return them unweighted."""
        terms = self.compute_losses(phase, documents, masks)
        loss_weights = phase.loss_weights
        torch.stack([loss_weights[name] * term for name, term in terms.items()]).sum().backward()
        if phase.freezes_centres:
            self.network.centres.grad = None
        self.optimiser.step(rate_factor * phase.learning_rate)
        self.word_optimiser.step(rate_factor * phase.word_learning_rate)
        return {name: term.detach() for name, term in terms.items()}

    def _drop_words(self, rows: Tensor, weights: Tensor, dropout: float) -> Tensor:
        """Zero a random share of the (rows, bag width) weights, in the documents' rows only."""
        draws = torch.rand(weights.shape, generator=self.rng, device=self.device)
        holds_only_seeds = rows >= self.problem.n_documents
        thinned = weights * ((draws >= dropout) | holds_only_seeds[:, None])
        # A short text that would lose every word keeps them all.
        return torch.where(thinned.any(dim=1, keepdim=True), thinned, weights)

    @cached_property
    def _first_equal_row(self) -> Tensor:
        """Return, for each input row, the first row that has the same dense vector.

        Many rows are equal, because documents that hold the same seeds have the same masked form.
        """
        assert self.problem.dense_inputs is not None
        first_row_by_content: dict[bytes, int] = {}
        return torch.tensor(
            [
                first_row_by_content.setdefault(vector.tobytes(), row)
                for row, vector in enumerate(self.problem.dense_inputs)
            ]
        )

    def _get_graphed_step(self, phase: Phase) -> GraphedStep | None:
        """Return the phase's CUDA graph, or None where steps are launched in the ordinary way.

        A graph fixes the learning rate. The guided method, which has bags of words, changes its
        rate at every step, and has too few steps to gain anything.
        """
        if not self.uses_cuda_graphs or phase.one_cycle or self.bag_words is not None:
            return None
        if phase not in self._graphed_steps:
            # Replacing the whole dictionary frees the earlier phase's graph.
            self._graphed_steps = {phase: GraphedStep()}
        return self._graphed_steps[phase]

    def _draw_document_batches(self, phase: Phase) -> Tensor:
        """Return a batch of documents for each step, with some oversampled ones added to each."""
        n_steps, oversampled = phase.steps_per_epoch, self.oversampled_documents
        batches = self._draw_batches(self.problem.n_documents, n_steps, phase.batch_size)
        if oversampled is None or not len(oversampled):
            return batches
        n_extra = max(1, phase.batch_size // _DOCUMENTS_PER_OVERSAMPLED)
        extra = self._draw_batches(len(oversampled), n_steps, n_extra)
        return torch.cat([batches, oversampled[extra]], dim=1)

    def _draw_batches(self, n_items: int, n_batches: int, batch_size: int) -> Tensor:
        """Return (batches, batch size) shuffled indices, using every item before any repeats."""
        batch_size = min(batch_size, n_items)
        n_passes = ceil(n_batches * batch_size / n_items)
        draws = torch.rand(n_passes, n_items, generator=self.rng, device=self.device)
        shuffled = draws.argsort(dim=1).flatten()
        return shuffled[: n_batches * batch_size].view(n_batches, batch_size)


def _compute_rate_factor(phase: Phase, step: int) -> float:
    """Return what the learning rates are multiplied by at this step of the phase.

    In a one-cycle schedule it rises linearly from 0 to 1, and falls linearly back to 0.
    """
    if not phase.one_cycle:
        return 1.0
    share_done = (step + 0.5) / (phase.epochs * phase.steps_per_epoch)
    return min(share_done / _WARM_UP_SHARE, (1 - share_done) / (1 - _WARM_UP_SHARE))
