"""Test the autoencoder's training with only torch, NumPy and SciPy, as on a bare GPU host."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from sd2c_core import SD2CError
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.network import training
from sd2c_core.network.adam import Adam
from sd2c_core.network.autoencoder import Autoencoder
from sd2c_core.network.loop import TrainingLoop
from sd2c_core.network.problem import ComputeOptions, Phase, Problem
from sd2c_core.network.training import NetworkTrainer

pytestmark = pytest.mark.trains_afresh

PRETRAINING = Phase(
    name="Pretraining",
    epochs=3,
    steps_per_epoch=2,
    learning_rate=1e-3,
    cosine_reconstruction=True,
    batch_size=16,
)
FINE_TUNING = replace(
    PRETRAINING,
    name="Fine-tuning",
    epochs=4,
    clustering_weight=0.1,
    doc_weight=0.1,
    rep_weight=0.1,
    alpha=20,
)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
on_each_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=[pytest.mark.cuda, needs_cuda])]
)


def make_problem(n_seeded=2):
    """Return random rows: 32 documents, masked forms of the first 8, and the clusters' seeds."""
    rows = np.random.default_rng(0).standard_normal((32 + 8 + n_seeded, 6)).astype(np.float32)
    return Problem(
        targets=rows[:32],
        document_of_mask=np.arange(8),
        n_seeded=n_seeded,
        n_centres=n_seeded,
        dense_inputs=rows,
    )


def make_guided_problem():
    """Return the same problem with bags of words and soft labels, as the guided method has."""
    rng = np.random.default_rng(0)
    return replace(
        make_problem(),
        bag_words=rng.integers(20, size=(42, 5), dtype=np.int32),
        bag_weights=rng.random((42, 5), np.float32),
        word_vectors=rng.random((20, 6), np.float32),
        soft_labels=np.full((32, 2), 0.5, np.float32),
    )


def place_at_seeds(document_codes, seed_codes):
    return seed_codes


def train_network(problem, pretraining=PRETRAINING, device="cpu", **trainer_options):
    trainer = NetworkTrainer(
        problem, hidden_sizes=(16,), compute=ComputeOptions(device), **trainer_options
    )
    return trainer.train(pretraining, place_at_seeds, FINE_TUNING)


def make_loop(device="cpu", problem=None):
    problem = problem or make_problem()
    network = Autoencoder(problem, hidden_sizes=(16, 16), random_state=0)
    network.centres.data = torch.randn(2, 50, generator=torch.Generator().manual_seed(0))
    return TrainingLoop(network, problem, torch.device(device))


def compute_all_losses(loop):
    documents, masks = torch.arange(32, device=loop.device), torch.arange(8, device=loop.device)
    return loop.compute_losses(FINE_TUNING, documents, masks)


def test_the_network_has_the_papers_shape():
    network = Autoencoder(make_problem(), hidden_sizes=(500, 500, 2000), random_state=0)
    assert [layer.out_features for layer in network.encoder] == [500, 500, 2000, 50]
    assert [layer.out_features for layer in network.decoder] == [2000, 500, 500, 6]


@pytest.mark.parametrize(
    ("term", "trained_parts"),
    [
        ("doc", {"encoder"}),
        ("rep", {"encoder", "centres"}),
        ("clustering", {"encoder", "centres"}),
        ("reconstruction", {"encoder", "decoder"}),
    ],
)
def test_each_term_moves_what_it_should_and_shrinks(term, trained_parts):
    loop = make_loop()
    loss_before = compute_all_losses(loop)[term]
    loss_before.backward()
    parts_with_gradient = {
        name.split(".")[0]
        for name, parameter in loop.network.named_parameters()
        if parameter.grad is not None and parameter.grad.any()
    }
    assert parts_with_gradient == trained_parts
    loop.optimiser.step(learning_rate=1e-3)
    assert compute_all_losses(loop)[term] < loss_before


def test_the_constraints_compare_the_right_rows():
    loop = make_loop()
    codes = loop.network.encode(loop.dense_inputs)
    cosine = torch.nn.functional.cosine_similarity
    expected_doc = 1 - cosine(codes[:8], codes[32:40]).mean().item()
    expected_rep = 1 - cosine(loop.network.centres, codes[40:]).mean().item()
    losses = compute_all_losses(loop)
    assert losses["doc"].item() == pytest.approx(expected_doc, abs=1e-5)
    assert losses["rep"].item() == pytest.approx(expected_rep, abs=1e-5)


@pytest.mark.parametrize("is_frozen", [False, True])
def test_frozen_centres_stay_while_the_encoder_learns(is_frozen):
    loop = make_loop()
    centres, weights = loop.network.centres.clone(), loop.network.encoder[0].weight.clone()
    loop.run_epoch(replace(FINE_TUNING, freezes_centres=is_frozen), epoch=0, random_state=0)
    assert torch.equal(loop.network.centres, centres) == is_frozen
    assert not torch.equal(loop.network.encoder[0].weight, weights)


@pytest.mark.parametrize("n_dead_units", [0, 9, 16])
def test_skipping_dead_units_and_repeated_rows_changes_no_loss_or_gradient(
    monkeypatch, n_dead_units
):
    def compute_losses_and_gradients(expects_skipping):
        problem = make_problem()
        problem.dense_inputs[33:37] = problem.dense_inputs[32]
        loop = make_loop(problem=problem)
        assert loop.network.skips_redundant_work == expects_skipping
        for layer in (loop.network.encoder[0], loop.network.decoder[1]):
            layer.bias.data[:n_dead_units] = -1e3
        # With every unit dead, the outputs would otherwise be zero, and have no cosine.
        for layer in (loop.network.encoder[-1], loop.network.decoder[-1]):
            layer.bias.data += 0.1
        losses = compute_all_losses(loop)
        sum(losses.values()).backward()
        return losses, [parameter.grad for parameter in loop.network.parameters()]

    with_skipping = compute_losses_and_gradients(expects_skipping=True)
    monkeypatch.setattr(Autoencoder, "skips_redundant_work", False)
    without_skipping = compute_losses_and_gradients(expects_skipping=False)
    torch.testing.assert_close(with_skipping, without_skipping, rtol=1e-3, atol=1e-5)


def test_our_adam_equals_torchs():
    ours, theirs = (torch.nn.Parameter(torch.arange(4.0)) for _ in range(2))
    our_adam, their_adam = Adam([ours]), torch.optim.Adam([theirs], lr=0.1)
    for _ in range(5):
        their_adam.zero_grad()
        (ours.sin().sum() + theirs.sin().sum()).backward()
        our_adam.step(learning_rate=0.1)
        their_adam.step()
    torch.testing.assert_close(ours, theirs)


@on_each_device
def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(tmp_path, monkeypatch, device):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", -1)
    cache, reports = ArrayCache(tmp_path), []

    def kill_after_fifth_epoch(progress):
        if progress.done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_network(
            make_problem(), device=device, cache=cache, on_progress=kill_after_fifth_epoch
        )
    resumed = train_network(make_problem(), device=device, cache=cache, on_progress=reports.append)
    unbroken = train_network(make_problem(), device=device)
    assert [progress.done for progress in reports if progress.losses] == [6, 7]
    np.testing.assert_array_equal(resumed.centres, unbroken.centres)
    assert resumed.losses == unbroken.losses


@pytest.mark.parametrize(("doc_weight", "n_epochs_run"), [(0.0, 4), (0.1, 7)])
def test_pretraining_is_reused_only_if_it_does_not_depend_on_the_seeds(
    tmp_path, doc_weight, n_epochs_run
):
    pretraining = replace(PRETRAINING, doc_weight=doc_weight)
    cache, reports = ArrayCache(tmp_path), []
    train_network(make_problem(n_seeded=2), pretraining, cache=cache)
    other_seeds = make_problem(n_seeded=3)
    with_cache = train_network(other_seeds, pretraining, cache=cache, on_progress=reports.append)
    without_cache = train_network(other_seeds, pretraining)
    assert sum(bool(progress.losses) for progress in reports) == n_epochs_run
    np.testing.assert_array_equal(with_cache.centres, without_cache.centres)


def test_running_out_of_memory_is_explained(monkeypatch):
    def run_out_of_memory(*arguments):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    monkeypatch.setattr(TrainingLoop, "run_epoch", run_out_of_memory)
    with pytest.raises(SD2CError, match="ran out of memory.*batch_size"):
        train_network(make_problem())


def test_the_trainer_imports_without_the_rest_of_the_stack():
    block_imports = (
        "import sys; sys.modules.update(dict.fromkeys('gensim umap "
        "streamlit pandas pyarrow pydantic annotated_types'.split()))"
    )
    subprocess.run(
        [sys.executable, "-c", f"{block_imports}; import sd2c_core.network.training"], check=True
    )


@on_each_device
def test_a_device_trains_as_the_cpu_does(device):
    # Each batch is the whole collection, since each device shuffles with its own random numbers.
    phase = replace(
        FINE_TUNING, guidance_weight=1.0, batch_size=32, word_learning_rate=1e-2, steps_per_epoch=5
    )
    on_device = make_loop(device, make_guided_problem()).run_epoch(phase, epoch=0, random_state=1)
    on_cpu = make_loop("cpu", make_guided_problem()).run_epoch(phase, epoch=0, random_state=2)
    assert on_device == pytest.approx(on_cpu, rel=2e-3)


def test_dropout_draws_other_random_numbers_than_any_epochs_shuffle(monkeypatch):
    first_draws = []
    draw = torch.rand

    def record(*arguments, **options):
        draws = draw(*arguments, **options)
        first_draws.append(tuple(draws.flatten()[:4].tolist()))
        return draws

    loop = make_loop("cpu", make_guided_problem())
    phase = replace(FINE_TUNING, guidance_weight=1.0, word_dropout=0.5, steps_per_epoch=1)
    monkeypatch.setattr(torch, "rand", record)
    for epoch in range(3):
        loop.run_epoch(phase, epoch, random_state=epoch)
    assert len(set(first_draws)) == len(first_draws) > 6


@pytest.mark.cuda
@needs_cuda
def test_an_epoch_waits_for_the_gpu_only_at_its_end():
    loop = make_loop("cuda", make_guided_problem())
    phase = replace(FINE_TUNING, guidance_weight=1.0, word_dropout=0.5, steps_per_epoch=20)
    loop.run_epoch(phase, epoch=0, random_state=0)
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with pytest.warns(UserWarning) as waits:
            loop.run_epoch(phase, epoch=1, random_state=1)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert len(waits) < phase.steps_per_epoch


@pytest.mark.cuda
@needs_cuda
@pytest.mark.parametrize("mixed_precision", [False, True])
def test_a_cuda_graph_trains_exactly_as_launched_steps_do(mixed_precision):
    def train_four_epochs(uses_cuda_graphs):
        loop = make_loop("cuda")
        loop.uses_cuda_graphs = uses_cuda_graphs
        loop.network.mixed_precision = mixed_precision
        losses = [
            loop.run_epoch(phase, epoch, random_state=epoch)
            for epoch, phase in enumerate([PRETRAINING, PRETRAINING, FINE_TUNING, FINE_TUNING])
        ]
        return losses, loop.list_state()

    graph_losses, graph_state = train_four_epochs(uses_cuda_graphs=True)
    launched_losses, launched_state = train_four_epochs(uses_cuda_graphs=False)
    assert graph_losses == launched_losses
    assert all(map(torch.equal, graph_state, launched_state))


@pytest.mark.cuda
@needs_cuda
@pytest.mark.parametrize("megabytes", [64, 600, 1100])
def test_a_full_gpu_is_explained_and_the_next_run_works(megabytes):
    rows = np.random.default_rng(0).standard_normal((8192, 6)).astype(np.float32)
    large_problem = Problem(
        targets=rows[:-2], document_of_mask=np.arange(0), n_seeded=2, n_centres=2, dense_inputs=rows
    )
    trainer = NetworkTrainer(large_problem, hidden_sizes=(10_000,), compute=ComputeOptions("cuda"))
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(megabytes * 1e6 / torch.cuda.mem_get_info()[1])
    try:
        # Recording a graph needs memory of its own, so that may be what fails.
        with pytest.raises(SD2CError, match="out of memory.*(batch_size|cuda_graphs)"):
            trainer.train(replace(PRETRAINING, batch_size=8000), place_at_seeds, fine_tuning=None)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert len(train_network(make_problem(), device="cuda").losses) == 7
