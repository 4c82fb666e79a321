"""Choosing a torch device, and checking that a run fits in memory."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.errors import DeviceMemoryError, ExplorerError, LimitError
from explorer.models.runtime.nvidia import has_nvidia_driver

if TYPE_CHECKING:
    import torch

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
#: So few bytes are never refused, so that no small run depends on what else the machine is doing.
_ALWAYS_FITS = 1_000_000
#: torch has no class of error for these failures to allocate, so they are known by their words.
_GPU_IS_FULL = ("MPS backend out of memory", "Invalid buffer size", "CUDA error: out of memory")
_CPU_IS_FULL = "DefaultCPUAllocator"


def usable_devices() -> list[str]:
    import torch

    names = ["cpu"]
    # torch counts a card even where its driver is too old to be used.
    if torch.cuda.is_available():
        names += [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if torch.backends.mps.is_available():
        names.append("mps")
    return names


def is_usable(name: str) -> bool:
    """Loads torch only if the name is a GPU's."""
    if name in ("auto", "cpu"):
        return True
    return ("cuda:0" if name == "cuda" else name) in usable_devices()


def choose_device(name: str, dtype: str = "float32") -> torch.device:
    import torch

    if name == "auto" and is_usable("cuda"):
        name = "cuda"
    elif name == "auto":
        name = "mps" if is_usable("mps") and dtype != "float64" else "cpu"
    if name.startswith("cuda") and not is_usable("cuda") and has_nvidia_driver():
        raise ExplorerError(
            f"torch {torch.__version__} cannot use this machine's NVIDIA card; "
            "`gnn-explorer doctor` says how to get one that can"
        )
    if not is_usable(name):
        raise ExplorerError(f"this machine has no device {name}; choose cpu or auto")
    if name == "mps" and dtype == "float64":
        raise ExplorerError("Apple's mps device has no float64; choose cpu or float32")
    return torch.device(name)


def float64_device(name: str) -> torch.device:
    """For work that needs float64 whatever precision the user chose. The CPU does it for Apple's GPU, which cannot."""
    return choose_device("cpu" if name == "mps" else name, "float64")


def training_device(name: str, dtype: str) -> tuple[str, list[str]]:
    """The device to train on, with notes for the user. torch cannot fix the order of every sum on Apple's GPU."""
    if choose_device(name, dtype).type != "mps":
        return name, []
    if name == "auto":
        return "cpu", ["Training runs on the CPU, where a seed repeats exactly. The device mps takes Apple's GPU."]
    return name, ["On Apple's GPU, the same seed may train to slightly different weights."]


def accelerator(name: str) -> torch.device | None:
    """The GPU for exact work, or None for numpy. It imports torch, which takes seconds, only if there may be one."""
    if name in ("cpu", "mps") or (name == "auto" and "torch" not in sys.modules and not has_nvidia_driver()):
        return None
    device = choose_device(name)
    return device if device.type == "cuda" else None


def describe_device(device: torch.device) -> str:
    import torch

    return f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)


def free_memory() -> int:
    """The bytes that this process can still get, under a container's limit or `ulimit` too."""
    import psutil

    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - taken)
        with suppress(OSError, ValueError):  # outside a container, or "max"
            free.append(int(_CONTAINER_LIMIT.read_text()) - used.rss)
    return max(min(free), 0)


def require_memory(needed_bytes: float, advice: str) -> None:
    if needed_bytes > _ALWAYS_FITS and needed_bytes > (free := free_memory()):
        raise LimitError(
            f"this run needs about {needed_bytes / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free; {advice}"
        )


@contextmanager
def reporting_memory() -> Iterator[None]:
    import torch

    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or str(error).startswith(_GPU_IS_FULL):
            raise DeviceMemoryError("the GPU ran out of memory; choose the device cpu, or a narrower model") from error
        if _CPU_IS_FULL in str(error):
            raise LimitError("this machine ran out of memory; use a narrower model or fewer layers") from error
        raise
