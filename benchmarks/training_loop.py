"""Our loop against a plain DataLoader loop, on the paper's network (rep-c) and any device.

Needs only torch, NumPy and SciPy. Run it from the checkout: PYTHONPATH=. python benchmarks/...
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
from torch.utils.data import DataLoader, TensorDataset

from sd2c_core.base.devices import choose_device, describe_device
from sd2c_core.network import losses
from sd2c_core.network.autoencoder import Autoencoder
from sd2c_core.network.loop import Loop
from sd2c_core.network.problem import Phase, Problem

CLUSTERS, BATCH, WEIGHT = 10, 256, 1e-5


def network_for(problem: Problem) -> Autoencoder:
    network = Autoencoder(problem, (500, 500, 2000), seed=0)
    torch.nn.init.normal_(network.centres)
    return network


def plain_epoch(problem: Problem, device: torch.device) -> Callable[[], object]:
    network, inputs = network_for(problem).to(device), torch.tensor(problem.targets)
    loader = DataLoader(TensorDataset(inputs), BATCH, shuffle=True)
    optimizer, seeds = torch.optim.Adam(network.parameters()), inputs[:CLUSTERS].to(device)

    def epoch() -> float:
        total = 0.0
        for (batch,) in loader:
            codes = network.encode(batch := batch.to(device))
            clustering = losses.deep_kmeans(losses.similarities(codes, network.centres), 1000)
            rep = losses.cosine_distance(network.centres, network.encode(seeds))
            loss = losses.cosine_distance(network.decode(codes), batch) + WEIGHT * (
                clustering + rep
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item()
        return total

    return epoch


def our_epoch(
    problem: Problem, device: torch.device, bfloat16: bool, graphs: bool = True, term: str = "rep"
) -> Callable[[], object]:
    loop = Loop(network_for(problem), problem, device)
    loop.network.mixed_precision = bfloat16
    loop.uses_graphs &= graphs
    steps = -(-problem.documents // BATCH)
    phase = Phase("", 1, steps, 1e-3, True, clustering=WEIGHT, **{term: WEIGHT})
    return lambda: loop.epoch(phase, 0, 0)


def in_tf32(epoch: Callable[[], object]) -> Callable[[], object]:
    def switched() -> None:
        torch.set_float32_matmul_precision("high")
        epoch()
        torch.set_float32_matmul_precision("highest")

    return switched


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arrays", help="a .npy file of document vectors; random ones by default")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    made_up = np.random.default_rng(0).standard_normal((7680, 100))
    inputs = (np.load(arguments.arrays) if arguments.arrays else made_up).astype(np.float32)
    rows = np.r_[inputs, inputs[::-1], inputs[:CLUSTERS]]
    problem = Problem(inputs, np.arange(len(inputs)), CLUSTERS, CLUSTERS, rows)
    device = choose_device(arguments.device)
    epochs = {
        "DataLoader": plain_epoch(problem, device),
        "ours, float32": our_epoch(problem, device, bfloat16=False),
        "ours, bfloat16": our_epoch(problem, device, bfloat16=True),
        "doc-c, float32": our_epoch(problem, device, bfloat16=False, term="doc"),
    }
    if device.type == "cuda":
        epochs["ours, TF32"] = in_tf32(our_epoch(problem, device, bfloat16=False))
        epochs["ours, no graphs"] = our_epoch(problem, device, bfloat16=False, graphs=False)
    timings: dict[str, list[float]] = {name: [] for name in epochs}
    for _ in range(12 if device.type == "cuda" else 4):
        for name, epoch in epochs.items():
            started = time.perf_counter()
            epoch()
            timings[name].append(time.perf_counter() - started)
    seconds = {name: statistics.median(taken[1:]) for name, taken in timings.items()}
    print(describe_device(device))
    for name, taken in seconds.items():
        print(
            f"{name:16}{taken:7.4f} s an epoch, {seconds['DataLoader'] / taken:.2f} times the speed"
        )


if __name__ == "__main__":
    main()
