"""Define the errors of a GPU that fails, which the app and the command each offer a way round.

After such an error CUDA may refuse all further work in the process, so that way starts a new one.
This module needs no torch.
"""

from sd2c_core.base.errors import SD2CError

GRAPH_FAILURE_VARIABLE = "SD2C_GRAPH_FAILURE"
"""This environment variable gives a new process the `cause` of a `GraphCaptureError`. Training then
uses no CUDA graphs, and says why. The settings stay as the user chose them."""


class GpuError(SD2CError):
    """A GpuError says that work failed on the GPU, and may succeed on the CPU."""


class GraphCaptureError(GpuError):
    """A GraphCaptureError says that a training step ran on the GPU, but could not be recorded."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return (
            f"{describe_graph_failure(self.cause)} Start Python again, and train with the setting "
            "cuda_graphs false."
        )


def describe_graph_failure(cause: str) -> str:
    """Return the sentence that tells the user of a `GraphCaptureError` with this cause."""
    return f"Recording a CUDA graph failed ({cause})."


def summarise_error(error: BaseException) -> str:
    """Return an error's type and first line. Torch's further lines are advice on debugging."""
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]]).rstrip(".")
