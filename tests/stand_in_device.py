"""A GPU for machines that have none: it computes on the CPU, and refuses what the real device would refuse.

A tensor is on the stand-in if its storage is marked, so views, parameters and `Module.to` behave as they do on a GPU.
It says nothing of speed, of memory, or of whether the real device has a kernel for an operation.
"""

from contextlib import contextmanager

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

Tensor = torch.Tensor
#: These accept tensors from two devices.
_MAY_MIX = {"copy_", "_has_compatible_shallow_copy_type", "__set__", "view_as", "expand_as", "reshape_as"}


def _holder(tensor):
    return tensor.untyped_storage() if tensor.layout == torch.strided else tensor


def _tensors(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, Tensor)]


def is_on_device(tensor):
    return getattr(_holder(tensor), "is_on_stand_in", False)


class StandIn(TorchFunctionMode):
    def __init__(self, name):
        super().__init__()
        self.device = torch.device(name)
        #: How many operations it has run.
        self.operations = 0
        #: Kept as well as raised, since the product catches some errors and tries another way.
        self.refusals = []

    def _refuse(self, error):
        self.refusals.append(str(error))
        raise error

    def _placed(self, result):
        self.operations += 1
        for tensor in _tensors(result):
            if tensor.dtype == torch.float64 and self.device.type == "mps":
                self._refuse(TypeError("mps has no float64"))
            _holder(tensor).is_on_stand_in = True
        return result

    def _moved(self, tensor, device, dtype=None):
        """As `Tensor.to`."""
        was_here = is_on_device(tensor)
        goes_here = was_here if device is None else torch.device(device).type == self.device.type
        result = tensor.to(dtype or tensor.dtype, copy=goes_here != was_here)
        return self._placed(result) if goes_here else result

    def _to(self, tensor, *args, **kwargs):
        if args and isinstance(args[0], Tensor):
            return self._moved(tensor, self.device if is_on_device(args[0]) else "cpu", args[0].dtype)
        device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
        return self._moved(tensor, device, dtype)

    def _created(self, func, args, kwargs):
        result = func(*args, **{**kwargs, "device": "cpu"})
        if not isinstance(result, Tensor):
            return result
        moved = self._moved(result, kwargs["device"])
        return moved.detach().requires_grad_() if kwargs.get("requires_grad") else moved

    def _check(self, name, args, kwargs):
        if name in ("numpy", "__array__"):
            self._refuse(TypeError(f"a tensor on {self.device} cannot become a numpy array"))
        is_maximum = name == "embedding_bag" and kwargs.get("mode") == "max"
        if is_maximum and args[1].requires_grad and torch.is_grad_enabled():
            self._refuse(RuntimeError("the gradient of embedding_bag's maximum is not repeatable"))
        operands = (args, kwargs)
        if name in ("__getitem__", "__setitem__") and is_on_device(args[0]):
            operands = (args[0], args[2:])  # the indices may come from the CPU
        # A single number from the CPU goes with any tensor.
        if name not in _MAY_MIX and any(each.ndim and not is_on_device(each) for each in _tensors(operands)):
            self._refuse(RuntimeError(f"{name} got tensors on {self.device} and on the cpu"))

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        name = getattr(func, "__name__", "")
        if func is Tensor.to:
            return self._to(*args, **kwargs)
        if func is Tensor.cpu:
            return self._moved(args[0], "cpu")
        if name != "_parse_to" and kwargs.get("device") is not None:
            return self._created(func, args, kwargs)
        if not any(map(is_on_device, _tensors(args, kwargs))):
            return func(*args, **kwargs)
        if func == Tensor.device.__get__:
            return self.device
        self._check(name, args, kwargs)
        result = func(*args, **kwargs)
        return result if name == "copy_" else self._placed(result)


@contextmanager
def standing_in(name):
    """Inside, torch has the device "cuda" or "mps"."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.backends.mps, "is_available", lambda: name == "mps")
        patch.setattr(torch.cuda, "is_available", lambda: name == "cuda")
        patch.setattr(torch.cuda, "device_count", lambda: int(name == "cuda"))
        patch.setattr(torch.cuda, "get_device_name", lambda device=None: "stand-in")
        # An optimiser asks whether a CUDA graph is being captured, and a CUDA build of torch would ask the driver.
        patch.setattr(torch.cuda, "is_current_stream_capturing", lambda: False)
        patch.setattr(torch.accelerator, "current_accelerator", lambda check_available=False: None)
        with StandIn(name) as stand_in:
            yield stand_in
