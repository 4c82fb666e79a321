"""Choosing a torch device, and checking that a run fits in memory."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from explorer.errors import DeviceMemoryError, ExplorerError, LimitError

if TYPE_CHECKING:
    import torch


def choose_device(name: str, dtype: str = "float32") -> torch.device:
    import torch

    has_mps = torch.backends.mps.is_available()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if has_mps and dtype != "float64" else "cpu"
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if name not in ["cpu", *gpus, *["cuda"] * bool(gpus), *["mps"] * has_mps]:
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


def require_memory(needed_bytes: float, advice: str) -> None:
    import psutil

    free = psutil.virtual_memory().available
    if needed_bytes > free:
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
