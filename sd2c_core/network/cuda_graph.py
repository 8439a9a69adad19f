"""Record a training step as a CUDA graph, and replay it for every later batch.

A step of our autoencoder is many small GPU kernels, and launching them one by one takes far longer
than running them. A graph launches them all at once.
"""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock

import torch
from torch import Tensor

from sd2c_core.base.gpu_failures import GraphCaptureError, summarise_error

StepFunction = Callable[..., dict[str, Tensor]]
"""It takes a batch's tensors, updates the network, and returns the losses by name."""

_recording_lock = Lock()
"""Several trainings can share a GPU from their own threads, but they record one at a time."""


class GraphedStep:
    """A GraphedStep runs and records a step on its first call, and replays it on later ones.

    The step must never wait for the GPU. Its tensors' shapes and its Python numbers, such as the
    learning rate, must never change, because the recording fixes them.
    """

    def __init__(self) -> None:
        current_stream = torch.cuda.current_stream()
        # The default stream cannot be recorded.
        is_default = current_stream == torch.cuda.default_stream()
        self._stream = torch.cuda.Stream() if is_default else current_stream
        self._graph = torch.cuda.CUDAGraph()
        # Every replay reads and writes these same tensors.
        self._inputs: list[Tensor] = []
        self._outputs: dict[str, Tensor] = {}

    def run(self, step: StepFunction, *inputs: Tensor) -> dict[str, Tensor]:
        """Take one step on `inputs`, and return its losses, which the next call overwrites.

        Only the first call uses `step`. It raises `GraphCaptureError` if that cannot be recorded.
        """
        if not self._outputs:
            return self._run_and_record(step, inputs)
        for recorded_input, new_input in zip(self._inputs, inputs, strict=True):
            recorded_input.copy_(new_input)
        self._graph.replay()
        return self._outputs

    def _run_and_record(self, step: StepFunction, inputs: tuple[Tensor, ...]) -> dict[str, Tensor]:
        """Take one real step, then record the graph, and return the real step's losses.

        Recording runs nothing, so the network is updated only once. The real step comes first
        because it sets up the GPU's libraries, which recording needs.
        """
        self._inputs = [tensor.clone() for tensor in inputs]
        self._stream.wait_stream(torch.cuda.current_stream())
        with _recording_lock, torch.cuda.stream(self._stream):
            first_losses = step(*self._inputs)
            try:
                self._record(step)
            except Exception as error:  # The step has just worked, so recording is at fault.
                raise GraphCaptureError(summarise_error(error)) from error
        torch.cuda.current_stream().wait_stream(self._stream)
        return first_losses

    def _record(self, step: StepFunction) -> None:
        self._graph.capture_begin(capture_error_mode="thread_local")
        try:
            self._outputs = step(*self._inputs)
        except BaseException:
            # Ending a spoilt recording fails too, with an error that would hide the real one.
            with suppress(RuntimeError):
                self._graph.capture_end()
            raise
        self._graph.capture_end()
