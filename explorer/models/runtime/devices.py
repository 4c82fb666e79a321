"""Choosing a torch device, and checking that a run fits in memory."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.errors import DeviceMemoryError, ExplorerError, LimitError

if TYPE_CHECKING:
    import torch

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
#: So few bytes are never refused, so that no small run depends on what else the machine is doing.
_ALWAYS_FITS = 1_000_000


def choose_device(name: str, dtype: str = "float32") -> torch.device:
    import torch

    has_mps = torch.backends.mps.is_available()
    if name == "auto" and torch.cuda.is_available():
        name = "cuda"
    elif name == "auto":
        name = "mps" if has_mps and dtype != "float64" else "cpu"
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = ["cpu", *gpus]
    if gpus:
        present.append("cuda")
    if has_mps:
        present.append("mps")
    if name not in present:
        raise ExplorerError(f"this machine has no device {name}; choose cpu or auto")
    if name == "mps" and dtype == "float64":
        raise ExplorerError("Apple's mps device has no float64; choose cpu or float32")
    return torch.device(name)


def accelerator(name: str) -> torch.device | None:
    """The GPU for exact work, or None for numpy. It imports torch, which takes seconds, only if there may be one."""
    if name in ("cpu", "mps") or (name == "auto" and "torch" not in sys.modules and not shutil.which("nvidia-smi")):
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
    except torch.OutOfMemoryError as error:
        raise DeviceMemoryError("the GPU ran out of memory; choose the device cpu, or a narrower model") from error
    except RuntimeError as error:
        if "DefaultCPUAllocator" not in str(error):  # torch has no class for this failure
            raise
        raise LimitError("this machine ran out of memory; use a narrower model or fewer layers") from error
