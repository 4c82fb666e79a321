"""A setting that belongs to one model. Its form field, flag and help all come from this."""

import math
from dataclasses import dataclass
from typing import Any

from explorer.errors import ExplorerError


@dataclass(frozen=True)
class Option:
    """A setting of one model. Its type is that of its default: bool, int, float, or str."""

    name: str
    label: str
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    least: float = -1e6
    most: float = 1e6

    def checked(self, value: Any) -> Any:
        kind = type(self.default)
        if kind is float and isinstance(value, int):
            value = float(value)
        if not isinstance(value, kind) or (self.choices and value not in self.choices):
            wanted = f"one of {', '.join(self.choices)}" if self.choices else f"of type {kind.__name__}"
            raise ExplorerError(f"{self.name} must be {wanted}, not {value!r}")
        if kind in (int, float) and not (math.isfinite(value) and self.least <= value <= self.most):
            raise ExplorerError(f"{self.name} must be from {self.least:g} to {self.most:g}, not {value!r}")
        return value
