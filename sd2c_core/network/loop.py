"""The one training loop. Within an epoch nothing leaves the device."""

from functools import cached_property, partial

import torch
from torch import Tensor

from sd2c_core.base.arrays import Array
from sd2c_core.network import losses
from sd2c_core.network.adam import Adam
from sd2c_core.network.autoencoder import Autoencoder
from sd2c_core.network.problem import Phase, Problem
from sd2c_core.network.replay import Replay

_WARM_UP = 0.15


class Loop:
    def __init__(self, network: Autoencoder, problem: Problem, device: torch.device) -> None:
        def placed(array: Array | None) -> Tensor | None:
            return None if array is None else torch.tensor(array, device=device)

        self.network, self.problem, self.device = network.to(device), problem, device
        self.targets = torch.tensor(problem.targets, device=device)
        self.masked_of = torch.tensor(problem.masked_of, dtype=torch.long, device=device)
        self.dense, self.soft_labels = placed(problem.dense), placed(problem.soft_labels)
        self.bag_words, self.bag_weights = placed(problem.bag_words), placed(problem.bag_weights)
        self.oversampled = placed(problem.oversampled)
        first_seed = problem.documents + len(problem.masked_of)
        self.seed_rows = torch.arange(first_seed, first_seed + problem.seeded, device=device)
        self.random = torch.Generator(device)
        self.optimizer = Adam([p for p in network.parameters() if p is not network.words])
        self.word_optimizer = Adam([] if network.words is None else [network.words])
        self.uses_graphs = device.type == "cuda"
        self._replays: dict[Phase, Replay] = {}

    def codes(self, rows: Tensor, word_dropout: float = 0.0) -> Tensor:
        if self.network.skips_work and self.dense is not None and self.bag_words is None:
            distinct, place = self._first_copy[rows].unique(return_inverse=True)
            return self.network.encode(self.dense[distinct]).index_select(0, place)
        parts = []
        if self.bag_words is not None and self.bag_weights is not None:
            weights = self.bag_weights[rows]
            if word_dropout:
                luck = torch.rand(weights.shape, generator=self.random, device=self.device)
                kept = (luck >= word_dropout) | (rows >= self.problem.documents)[:, None]
                # A short text that would lose every word keeps them all.
                thinned = weights * kept
                weights = torch.where(thinned.any(dim=1, keepdim=True), thinned, weights)
            parts.append(self.network.mean_of_words(self.bag_words[rows], weights))
        if self.dense is not None:
            parts.append(self.dense[rows])
        return self.network.encode(torch.cat(parts, dim=1))

    @torch.no_grad()
    def document_codes(self) -> Tensor:
        """(documents, CODE_SIZE)"""
        rows = torch.arange(self.problem.documents, device=self.device)
        return torch.cat([self.codes(block) for block in rows.split(4096)])

    def nearest_centres(self) -> list[int]:
        return (
            losses.similarities(self.document_codes(), self.network.centres).argmax(dim=1).tolist()
        )

    def terms(self, phase: Phase, batch: Tensor, masks: Tensor) -> dict[str, Tensor]:
        """Each unweighted term of the loss. One pass encodes all the rows that they need."""
        seeds = self.seed_rows if phase.rep else self.seed_rows[:0]
        groups = [batch, self.masked_of[masks], masks + self.problem.documents, seeds]
        codes = self.codes(torch.cat(groups), phase.word_dropout)
        documents, bearing, masked, seed_codes = codes.split([len(group) for group in groups])
        rebuilt = losses.cosine_distance if phase.cosine_reconstruction else losses.squared_error
        terms = {"reconstruction": rebuilt(self.network.decode(documents), self.targets[batch])}
        if phase.clustering or phase.guidance:
            similarity = losses.similarities(documents, self.network.centres)
            terms["clustering"] = losses.deep_kmeans(similarity, phase.alpha)
            if phase.guidance and self.soft_labels is not None:
                terms["guidance"] = losses.guidance(
                    similarity, self.soft_labels[batch], self.problem.scales.logits
                )
        if len(masks):
            terms["doc"] = losses.cosine_distance(bearing, masked)
        if len(seeds):
            terms["rep"] = losses.cosine_distance(self.network.centres[: len(seeds)], seed_codes)
        return terms

    def epoch(self, phase: Phase, number: int, seed: int) -> dict[str, float]:
        """Its randomness depends on `seed` alone, so a resumed run repeats an unbroken one."""
        self.random.manual_seed(seed)
        steps, none = phase.steps_per_epoch, self.seed_rows[:0]
        batches = self._shuffled(self.problem.documents, steps, phase.batch_size)
        if self.oversampled is not None and len(self.oversampled):
            extra = self._shuffled(len(self.oversampled), steps, max(1, phase.batch_size // 16))
            batches = torch.cat([batches, self.oversampled[extra]], dim=1)
        with_doc = phase.doc and len(self.masked_of)
        masks = (
            self._shuffled(len(self.masked_of), steps, phase.doc_batch_size) if with_doc else None
        )

        # Afresh, so that an edit to the seeds does not change which words are dropped.
        self.random.manual_seed(seed + 2**40)
        history, replay = [], self._replay(phase)
        for at in range(steps):
            step = partial(self._step, phase, _pace(phase, number * steps + at))
            rows = batches[at], none if masks is None else masks[at]
            terms = replay(step, *rows) if replay else step(*rows)
            history.append(torch.stack(list(terms.values())))
        return dict(zip(terms, torch.stack(history).mean(dim=0).tolist(), strict=True))

    def state(self) -> list[Tensor]:
        return [*self.network.parameters(), *self.optimizer.state(), *self.word_optimizer.state()]

    @cached_property
    def _first_copy(self) -> Tensor:
        """Of each input. Documents that hold the same seeds have the same hard mask."""
        assert self.problem.dense is not None
        first: dict[bytes, int] = {}
        rows = enumerate(self.problem.dense)
        return torch.tensor([first.setdefault(row.tobytes(), at) for at, row in rows])

    def _step(self, phase: Phase, pace: float, batch: Tensor, masks: Tensor) -> dict[str, Tensor]:
        terms = self.terms(phase, batch, masks)
        weighted = [getattr(phase, name, 1.0) * term for name, term in terms.items()]
        torch.stack(weighted).sum().backward()
        if phase.holds_centres:
            self.network.centres.grad = None
        self.optimizer.step(pace * phase.learning_rate)
        self.word_optimizer.step(pace * phase.word_learning_rate)
        return {name: term.detach() for name, term in terms.items()}

    def _replay(self, phase: Phase) -> Replay | None:
        """The guided form changes its pace at every step, and has too few to gain anything."""
        if not self.uses_graphs or phase.one_cycle or self.bag_words is not None:
            return None
        if phase not in self._replays:
            self._replays = {phase: Replay()}
        return self._replays[phase]

    def _shuffled(self, population: int, steps: int, size: int) -> Tensor:
        """Batches of one size, which pass through everyone before anyone comes again."""
        size = min(size, population)
        passes = -(-steps * size // population)
        luck = torch.rand(passes, population, generator=self.random, device=self.device)
        return luck.argsort(dim=1).flatten()[: steps * size].view(steps, size)


def _pace(phase: Phase, step: int) -> float:
    if not phase.one_cycle:
        return 1.0
    done = (step + 0.5) / (phase.epochs * phase.steps_per_epoch)
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
