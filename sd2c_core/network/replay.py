"""A step as a CUDA graph. Launching its many small kernels takes far longer than running them."""

from collections.abc import Callable
from threading import Lock

import torch
from torch import Tensor

_one_recording = Lock()


class Replay:
    """For a step whose shapes and numbers never change, and which never waits for the GPU."""

    def __init__(self) -> None:
        current = torch.cuda.current_stream()
        # The default stream cannot be recorded.
        self._stream = torch.cuda.Stream() if current == torch.cuda.default_stream() else current
        self._graph = torch.cuda.CUDAGraph()
        self._inputs: list[Tensor] = []
        self._outputs: dict[str, Tensor] = {}

    def __call__(
        self, step: Callable[..., dict[str, Tensor]], *inputs: Tensor
    ) -> dict[str, Tensor]:
        """The next call overwrites what this one returns."""
        if not self._outputs:
            return self._run_and_record(step, inputs)
        for recorded, given in zip(self._inputs, inputs, strict=True):
            recorded.copy_(given)
        self._graph.replay()
        return self._outputs

    def _run_and_record(
        self, step: Callable[..., dict[str, Tensor]], inputs: tuple[Tensor, ...]
    ) -> dict[str, Tensor]:
        """Recording runs nothing, and needs the libraries set up by a real step."""
        self._inputs = [given.clone() for given in inputs]
        self._stream.wait_stream(torch.cuda.current_stream())
        with _one_recording, torch.cuda.stream(self._stream):
            first = step(*self._inputs)
            self._graph.capture_begin(capture_error_mode="thread_local")
            try:
                self._outputs = step(*self._inputs)
            finally:
                self._graph.capture_end()
        torch.cuda.current_stream().wait_stream(self._stream)
        return first
