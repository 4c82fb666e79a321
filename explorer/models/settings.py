"""Everything that a user chooses about a run."""

from __future__ import annotations

import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import Any

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.refinement.structure import DIRECTIONS, Inputs

STABLE = "stable"
ACTIVATIONS = ("gelu", "relu", "tanh", "sigmoid", "identity")
#: Two rows coincide when they differ by at most this share of the larger row's largest entry.
TOLERANCES = {"float64": 1e-12, "float32": 1e-6, "float16": 2e-3, "bfloat16": 2e-2}
READOUTS = ("sum", "mean", "max")
#: "constructive" weights exist only for the models that list them in `Model.inits`.
INITS = ("seeded", "textbook", "constructive")
MAX_LAYERS = 100_000
MAX_WIDTH = 4096
#: The trained array that holds a row of input for each node, where inputs were learned.
LEARNED_INPUTS = "inputs"


@dataclass(frozen=True)
class TrainedWeights:
    """Weights that replace the seeded ones, named as `Network` names them. Equal tokens mean equal weights."""

    arrays: Mapping[str, Array] = field(compare=False, repr=False)
    description: str = ""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    #: The curves and scores of the run that made them, as plain JSON.
    record: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class Settings(Inputs):
    model: str = "gin"
    layers: int | str = 3
    width: int = 64
    seed: int = 0
    activation: str = "gelu"
    dtype: str = "float32"
    device: str = "auto"
    init: str = "seeded"
    readout: str = "sum"
    #: The model's own options, where they differ from its defaults. Values are plain JSON.
    options: Mapping[str, Any] = field(default_factory=dict)
    trained: TrainedWeights | None = None

    def __post_init__(self) -> None:
        for name in ("features", "hidden_relations"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(map(str, value)))
        # One name stays plain text, as projects and exports hold it.
        if self.edge_feature is not None:
            names = tuple(dict.fromkeys(map(str, self.edge_features)))
            object.__setattr__(self, "edge_feature", names[0] if len(names) == 1 else names)
        if self.layers != STABLE:
            self._check_whole("layers", 0, MAX_LAYERS, ' or "stable"')
        self._check_whole("width", 1, MAX_WIDTH)
        self._check_whole("seed", 0, 2**31 - 1)
        choices = {"activation": ACTIVATIONS, "dtype": TOLERANCES, "init": INITS, "readout": READOUTS}
        for name, allowed in (*choices.items(), ("direction", DIRECTIONS)):
            if getattr(self, name) not in tuple(allowed):
                raise ExplorerError(f"{name} must be one of {', '.join(allowed)}, not {getattr(self, name)!r}")
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", str(self.device)):
            raise ExplorerError(f"device must be auto, cpu, cuda, cuda:N or mps, not {self.device!r}")

    def _check_whole(self, name: str, least: int, most: int, alternative: str = "") -> None:
        value = getattr(self, name)
        if not isinstance(value, Integral) or not least <= int(value) <= most:
            raise ExplorerError(f"{name} must be a whole number from {least} to {most:,}{alternative}, not {value!r}")
        object.__setattr__(self, name, int(value))

    @property
    def tolerance(self) -> float:
        return TOLERANCES[self.dtype]

    @property
    def bytes_per_number(self) -> int:
        """Half precisions are widened to float32 whenever they leave torch."""
        return 8 if self.dtype == "float64" else 4

    @property
    def inputs(self) -> Inputs:
        return Inputs(**{item.name: getattr(self, item.name) for item in fields(Inputs)})

    @property
    def learned_inputs(self) -> Array | None:
        return None if self.trained is None else self.trained.arrays.get(LEARNED_INPUTS)

    @property
    def vocabulary(self) -> Any:
        return None if self.trained is None else self.trained.record.get("vocabulary")

    def changed(self, **changes: Any) -> Settings:
        """A copy with changes; a name that is no field is one of the model's options.

        Another model starts from its own default options, and trained weights go once they no longer apply.
        """
        field_names = {item.name for item in fields(self)}
        own = {name: changes.pop(name) for name in list(changes) if name in field_names}
        same_model = own.get("model", self.model) == self.model
        if not same_model and self.init == "constructive":
            own.setdefault("init", "seeded")
        options = {**own.pop("options", self.options if same_model else {}), **changes}
        result = replace(self, options=options, **own)
        kept = {name: getattr(self, name) for name in ("dtype", "device", "readout", "trained")}
        return result if "trained" in own or replace(result, **kept) == self else replace(result, trained=None)
