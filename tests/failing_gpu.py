"""Make a machine without a GPU fail as one with a GPU can.

The errors have the types of torch's CUDA build. No real GPU has raised them here.
"""

import os
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

REAL_ERROR = "CUDA error: operation not permitted when stream is capturing"
SECOND_ERROR = "CUDA error: operation failed due to a previous error during capture"
DEVICE_ERROR = "CUDA error: unspecified launch failure"
GRAPHED_SETTINGS = {
    "method": "rep-c",
    "encoder": "lsa",
    "hidden": "16",
    "pretrain_epochs": 2,
    "epochs": 2,
}
"""A quick training that would use CUDA graphs."""


def break_graph_capture(patch=setattr):
    """Have the CPU record CUDA graphs and fail in it, after which the process can train no more."""
    import torch

    from sd2c_core.network.loop import TrainingLoop

    state = SimpleNamespace(is_spoilt=False)
    build, compute_losses = TrainingLoop.__init__, TrainingLoop.compute_losses

    class Graph:
        def capture_begin(self, capture_error_mode):
            state.is_spoilt = True

        def capture_end(self):
            raise torch.AcceleratorError(SECOND_ERROR)

    def build_with_graphs(loop, *arguments):
        build(loop, *arguments)
        loop.uses_cuda_graphs = True

    def compute_unless_spoilt(loop, *arguments):
        if state.is_spoilt:
            raise torch.AcceleratorError(f"{REAL_ERROR}\nFor debugging consider passing a flag.")
        return compute_losses(loop, *arguments)

    stream = SimpleNamespace(wait_stream=lambda other: None)
    for name in ("Stream", "current_stream", "default_stream"):
        patch(torch.cuda, name, lambda: stream)
    patch(torch.cuda, "stream", nullcontext)
    patch(torch.cuda, "CUDAGraph", Graph)
    patch(TrainingLoop, "__init__", build_with_graphs)
    patch(TrainingLoop, "compute_losses", compute_unless_spoilt)


def break_gpu(patch=setattr):
    """Offer a GPU that is chosen by default, and then fails when any network is moved to it."""
    import torch

    move = torch.nn.Module.to

    def move_or_fail(module, *arguments, **options):
        if any(str(argument) == "mps" for argument in arguments):
            raise torch.AcceleratorError(DEVICE_ERROR)
        return move(module, *arguments, **options)

    # MPS stands in for any GPU, since torch asks nothing more of it before it is used.
    patch(torch.cuda, "is_available", lambda: False)
    patch(torch.backends.mps, "is_available", lambda: True)
    patch(torch.nn.Module, "to", move_or_fail)


def make_failing_python_path(folder, breaker):
    """Return a PYTHONPATH under which every new process first calls one of the functions above."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        f"import failing_gpu; failing_gpu.{breaker.__name__}()"
    )
    tests = Path(__file__).parent
    return os.pathsep.join(map(str, [folder, tests, tests.parent]))


def install_nvidia_smi(folder, answer):
    """Put a program into the folder that reports this version of the driver, for two cards."""
    folder.mkdir(exist_ok=True)
    (folder / "nvidia-smi").write_text(f"#!/bin/sh\necho '{answer}'\necho '{answer}'\n")
    (folder / "nvidia-smi").chmod(0o755)
