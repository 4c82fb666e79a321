"""Makes the user's module: from its class or factory, with the constructor's arguments and a checkpoint."""

from __future__ import annotations

import copy
import inspect
import random
import re
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.models.custom.options import CHECKPOINT, MODEL_ARGS, TRANSFORM, from_setting
from explorer.models.custom.user_code import blaming, load_object, split_name
from explorer.prose import listed, shortened

if TYPE_CHECKING:
    from torch.nn import Module

#: Where training scripts put the weights in a checkpoint, and what their wrappers put before each name.
_STATE_KEYS = ("state_dict", "model_state_dict", "model_state", "model")
_WRAPPER_PREFIXES = ("", "module.", "_orig_mod.", "model.")
_NOT_AN_INPUT_WIDTH = re.compile("task|class|out|hid|layer|emb|drop|head|depth")
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


@contextmanager
def seeded(seed: int, dtype: str = "float32") -> Iterator[None]:
    """Seeds torch, numpy and Python, sets torch's default precision, and leaves all as the caller had them."""
    import torch

    before = torch.get_default_dtype()
    numpy_state = np.random.get_state()
    python_state = random.getstate()
    gpus = list(range(torch.cuda.device_count())) if torch.cuda.is_initialized() else []
    with torch.random.fork_rng(devices=gpus):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed_all(seed)
        if torch.backends.mps.is_available():
            torch.mps.manual_seed(seed)
        np.random.seed(seed)
        random.seed(seed)
        torch.set_default_dtype(getattr(torch, dtype))
        try:
            yield
        finally:
            torch.set_default_dtype(before)
            np.random.set_state(numpy_state)
            random.setstate(python_state)


def required_parameters(function: Any) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [each.name for each in parameters if each.default is each.empty and each.kind not in _VARIADIC]


def copied(module: Module, *, shares_weights: bool = False) -> Module:
    """A deep copy, spared what takes `deepcopy` longest: a layer's dozen empty tables of hooks, and its signatures."""
    from torch.nn.parameter import is_lazy

    copies: dict[int, Any] = {}
    for layer in module.modules():
        for name, value in vars(layer).items():
            if type(value) in (dict, OrderedDict, set) and not value:
                copies[id(value)] = type(value)()
            elif name == "inspector" and hasattr(layer, "propagate"):
                copies[id(value)] = value
    if shares_weights:
        copies.update((id(weight), weight) for weight in module.parameters() if not is_lazy(weight))
    return copy.deepcopy(module, copies)


def fresh_copy(module: Module) -> Module:
    """A copy that shares the weights and nothing else, so that whatever a call leaves behind is lost with it."""
    return copied(module, shares_weights=True)


def forget_cached_graphs(module: Module) -> None:
    """A module that was trained with PyTorch Geometric's `cached=True` still holds the graph that it was trained on."""
    for layer in module.modules():
        for name in list(vars(layer)):
            if name.startswith("_cached_") and hasattr(layer, "propagate"):
                setattr(layer, name, None)


def _read_checkpoint(path: Path) -> Mapping[str, Any]:
    import torch

    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise ExplorerError(f"{path}: cannot read: {error.strerror or error}") from error
    except Exception as error:
        raise ExplorerError(
            f"{path.name}: it is not a plain state dict, and pickled objects are never loaded; "
            "write it with torch.save(model.state_dict(), FILE)"
        ) from error
    if isinstance(state, Mapping):
        state = next((state[key] for key in _STATE_KEYS if isinstance(state.get(key), Mapping)), state)
    if not isinstance(state, Mapping):
        raise ExplorerError(f"{path.name}: it holds {type(state).__name__}, not a state dict")
    return state


def _load_weights(module: Module, state: Mapping[str, Any], origin: str, name: str) -> None:
    wanted = module.state_dict().keys()
    spellings = [{str(key).removeprefix(prefix): state[key] for key in state} for prefix in _WRAPPER_PREFIXES]
    try:
        module.load_state_dict(max(spellings, key=lambda each: len(wanted & each.keys())))
    except RuntimeError as error:
        problems = " ".join(str(error).partition("\n")[2].split())
        raise ExplorerError(
            f"{origin} does not fit {name}: {shortened(problems, 240)} "
            "Use the data and the --model-arg values that it was trained with"
        ) from error


@dataclass(frozen=True)
class ModelSource:
    """`definition` is a module, or a callable that makes one. `path` is the file that defines it."""

    definition: Any
    name: str
    path: Path | None
    options: Mapping[str, Any]
    #: The state dict that training here has left.
    trained: Mapping[str, Array] | None = None
    #: Whether its file is a script, whose other statements have not run.
    is_from_script: bool = False

    @property
    def is_instance(self) -> bool:
        return hasattr(self.definition, "state_dict") and not isinstance(self.definition, type)

    @property
    def has_own_weights(self) -> bool:
        """Whether the weights are the user's, and do not follow from the seed."""
        return self.is_instance or bool(self.options.get(CHECKPOINT)) or self.trained is not None

    @property
    def arguments(self) -> dict[str, Any]:
        return {name: from_setting(value) for name, value in self.options.get(MODEL_ARGS, {}).items()}

    @property
    def width_is_optional(self) -> bool:
        """Whether the width could only take the place of a default, as in `Net(in_channels=7)`."""
        if self.is_instance or self.arguments or required_parameters(self.definition):
            return False
        try:
            inspect.signature(self.definition).bind(1)
        except (TypeError, ValueError):
            return False
        return True

    def notes(self, width: int) -> list[str]:
        """What was assumed in making it."""
        notes = []
        if self.is_from_script and not self.has_own_weights:
            notes.append(
                f"Of its script, only what {self.name} needs was run, so it is untrained. "
                "For trained weights use --checkpoint, or name the variable that holds the model."
            )
        required = [] if self.is_instance else required_parameters(self.definition)
        filled = next((name for name in required if name not in self.arguments and name != "metadata"), "")
        if _NOT_AN_INPUT_WIDTH.search(filled):
            notes.append(f"The input's width, {width}, fills {filled}; --model-arg {filled}=VALUE sets it.")
        return notes

    def _constructed(self, width: int, metadata: Any, force_width: bool) -> Any:
        arguments = self.arguments
        missing = [name for name in required_parameters(self.definition) if name not in arguments]
        if "metadata" in missing and metadata is not None:
            arguments["metadata"] = metadata
            missing.remove("metadata")
        if len(missing) > 1:
            options = " ".join(f"--model-arg {name}=VALUE" for name in missing[1:])
            raise ExplorerError(
                f"{self.name} needs {listed(missing[1:], 20)}: add {options}. The input's width fills {missing[0]}"
            )
        positional = []
        if force_width or (missing and not arguments):
            positional.append(width)
        elif missing:
            arguments[missing[0]] = width
        if missing and inspect.signature(self.definition).parameters[missing[0]].kind == inspect.Parameter.KEYWORD_ONLY:
            positional.clear()
            arguments[missing[0]] = width
        doing = f" (called with the input's width, {width})" if missing or force_width else ""
        with blaming(self.name, self.path, doing):
            return self.definition(*positional, **arguments)

    def build(self, width: int, metadata: Any, seed: int, *, force_width: bool = False, redraw: bool = False) -> Module:
        """A new module. With `redraw`, weights that the user gave are replaced by ones drawn from the seed."""
        import torch

        if not callable(self.definition):
            kind = type(self.definition).__name__
            raise ExplorerError(f"{self.name} is {kind}, not a torch module or something that makes one")
        if self.is_instance and self.arguments:
            raise ExplorerError(f"{self.name} is a module that is already made, so --model-arg cannot apply")
        with seeded(seed):
            module = self.definition if self.is_instance else self._constructed(width, metadata, force_width)
            if not isinstance(module, torch.nn.Module):
                raise ExplorerError(f"{self.name}: it must return a torch module, not {type(module).__name__}")
            with blaming(self.name, self.path):
                if not isinstance(self.definition, type):  # a factory may return one module again and again
                    module = copied(module)
                if redraw:
                    for layer in module.modules():
                        getattr(layer, "reset_parameters", lambda: None)()
        forget_cached_graphs(module)
        if self.trained is not None and not redraw:
            state = {name: torch.tensor(values) for name, values in self.trained.items()}
            _load_weights(module, state, "the result of training", self.name)
        elif self.options.get(CHECKPOINT) and not redraw:
            path = Path(self.options[CHECKPOINT]).expanduser()
            _load_weights(module, _read_checkpoint(path), path.name, self.name)
        return module

    def transform(self) -> Any:
        """What is applied to each graph, or None. The name may also be that of a class or factory without arguments."""
        given = from_setting(self.options.get(TRANSFORM))
        if not given:
            return None
        transform = given
        if isinstance(given, str):
            named = split_name(given)
            if named is None:
                raise ExplorerError(f"--transform takes FILE.py:NAME or package.module:NAME, not {given!r}")
            transform = load_object(*named)
        if not callable(transform):
            raise ExplorerError(f"the transform {given} cannot be called")
        takes_nothing = inspect.isfunction(transform) and not inspect.signature(transform).parameters
        if isinstance(transform, type) or takes_nothing:
            with blaming(f"the transform {given}", None):
                return transform()
        return transform
