"""Choose the device and the precision in which torch trains and encodes.

This module imports torch, which is slow. Code that must start quickly imports it inside a function.
"""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from sd2c_core.base.errors import SD2CError, include_if
from sd2c_core.base.gpu_failures import GpuError, summarise_error

_CUDA_13_DRIVER = 580
"""The oldest NVIDIA driver for CUDA 13, which PyPI's torch is built for. `./run` has it too."""
_NVIDIA_SMI_SECONDS = 10
_GPU_ERRORS = (RuntimeError, TypeError, torch.cuda.DeferredCudaCallError)
"""Most are kinds of RuntimeError. MPS raises a TypeError for a type of number that it lacks."""


def choose_device(name: str) -> torch.device:
    """Return the device "cuda", "mps" or "cpu", or for "auto" the first of them that works.

    Raise `GpuError` if the named device cannot be used on this machine.
    """
    is_usable = {
        # Trying the card starts CUDA, which is needless when the CPU was asked for.
        "cuda": torch.cuda.is_available() and name != "cpu" and not diagnose_cuda(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(candidate for candidate in is_usable if is_usable[candidate])
    if not is_usable[name]:
        cuda_problem = diagnose_cuda() if name == "cuda" else ""
        cause = cuda_problem or f"torch {torch.__version__}"
        raise GpuError(
            f'The device "{name}" is not available on this machine ({cause}). '
            'Choose "auto" or "cpu".'
        )
    return torch.device(name)


@cache
def diagnose_cuda() -> str:
    """Return why torch cannot use the NVIDIA card, or "" if the card works or there is none.

    Torch counts no card if the driver is too old. It does count one for which it has no kernels, so
    one kernel is tried.
    """
    if not torch.cuda.is_available():
        needs_new_driver = int((torch.version.cuda or "0").split(".")[0]) >= 13
        if needs_new_driver and 0 < (driver := _read_nvidia_driver()) < _CUDA_13_DRIVER:
            return (
                f"the NVIDIA driver is version {driver}, and torch {torch.__version__} needs "
                f"{_CUDA_13_DRIVER} or later. Update the driver to use the card"
            )
        return ""
    try:
        torch.ones(2, device="cuda").sum().item()
    except _GPU_ERRORS as error:
        return f"torch {torch.__version__} cannot use the NVIDIA card: {summarise_error(error)}"
    return ""


def _read_nvidia_driver() -> int:
    """Return the major version of the NVIDIA driver, or 0 if none answers."""
    command = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, timeout=_NVIDIA_SMI_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        return 0
    version = re.match(rb"(\d+)\.", answer)
    return int(version[1]) if version else 0


def describe_device(device: torch.device) -> str:
    """Return the name by which users are told of a device."""
    if device.type == "cuda":
        return f"CUDA GPU ({torch.cuda.get_device_name(device)})"
    return "Apple GPU (MPS)" if device.type == "mps" else "CPU"


def list_device_notes(name: str) -> list[str]:
    """Return a note for the user if the device "auto" had to pass over an NVIDIA card."""
    cause = diagnose_cuda() if name == "auto" else ""
    return include_if(cause, f"The CPU is used, because {cause}.")


def advise_on_default_device() -> str:
    """Say what the user should know of the device "auto" before training, if anything."""
    if choose_device("auto").type == "mps":
        return "An Apple GPU does not repeat a run exactly. For that, choose the device cpu."
    is_cpu_build = not (torch.version.cuda or torch.version.hip)
    if is_cpu_build and (driver := _read_nvidia_driver()):
        advice = (
            "The CPU is used, because this torch was built without CUDA. To use the NVIDIA card, "
            "install torch's CUDA build from pytorch.org."
        )
        if driver < _CUDA_13_DRIVER:
            advice += (
                f" Update the NVIDIA driver first: it is version {driver}, and the usual build "
                f"needs {_CUDA_13_DRIVER} or later."
            )
        return advice
    return " ".join(list_device_notes("auto"))


def should_use_bfloat16(precision: str, device: torch.device) -> bool:
    """Return whether the setting `precision` means bfloat16 on this device, and not float32.

    "auto" means it only where it was measured to pay: on a CPU with bfloat16 instructions.
    """
    if precision != "auto":
        return precision == "bfloat16"
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def limit_to_one_thread() -> Iterator[None]:
    """Make torch use one thread within the block.

    A small network gains little from more threads, and they wait on each other on a busy machine.
    """
    previous_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(previous_threads)


@contextmanager
def explain_device_failure(device: torch.device) -> Iterator[None]:
    """Turn a GPU's errors into a `GpuError`, and a CPU's lack of memory into an `SD2CError`."""
    try:
        yield
    except _GPU_ERRORS as error:
        is_gpu = device.type != "cpu"
        # Only CUDA has an exception class for this. MPS and the CPU say it only in the message.
        message = str(error).lower()
        if "out of memory" in message or "allocate memory" in message:
            raise (GpuError if is_gpu else SD2CError)(
                f"The {describe_device(device)} ran out of memory. Lower the setting batch_size or "
                "sample_size, close other programs, or choose another device."
            ) from error
        if not is_gpu:
            raise
        raise GpuError(
            f'The GPU failed ({summarise_error(error)}). Choose the device "cpu".'
        ) from error
