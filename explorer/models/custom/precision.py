"""Keeps a model in float64 although its code asks for float32. Importing this loads torch."""

from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def _widened(value: Any) -> Any:
    return torch.float64 if value is torch.float32 else value


class InFloat64(TorchFunctionMode):
    """Reads `x.float()` and `dtype=torch.float32` as float64, so that rounding cannot pass for a difference."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.float:
            func = torch.Tensor.double
        return func(*map(_widened, args), **{name: _widened(value) for name, value in (kwargs or {}).items()})
