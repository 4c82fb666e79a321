"""A TOML table that hands out values of a checked type, and says where in the file a bad one stands."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, NoReturn, TypeVar

from explorer.errors import ExplorerError
from explorer.prose import shortened

Value = TypeVar("Value")
_KINDS = {str: "text in quotes", int: "a whole number", bool: "true or false", dict: "a table", list: "a list"}


class Entries:
    def __init__(self, values: dict[str, Any], place: str, keys: Collection[str]) -> None:
        self.values, self.place = values, place
        for key in values:
            if key not in keys:
                close = get_close_matches(key, keys, 1)
                advice = f"did you mean {close[0]!r}?" if close else f"the keys here are {', '.join(keys)}"
                self.fail(f"there is no key {shortened(key, 40)!r}; {advice}")

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def fail(self, cause: str) -> NoReturn:
        raise ExplorerError(f"{self.place}: {cause}")

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        try:
            yield
        except ExplorerError as error:
            self.fail(str(error))

    def get(self, key: str, default: Value) -> Value:
        """The value has the default's type."""
        value = self.values.get(key, default)
        if type(value) is not type(default):
            self.fail(f"{key} must be {_KINDS[type(default)]}, not {shortened(repr(value), 40)}")
        return value

    def text(self, key: str) -> str:
        if not (text := self.get(key, "").strip()):
            self.fail(f"{key} is missing")
        return text

    def texts(self, key: str) -> tuple[str, ...]:
        """One text, or a list of them."""
        value = self.values.get(key, [])
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) for text in texts):
            self.fail(f"{key} must be text in quotes, or a list of such, not {shortened(repr(value), 40)}")
        return tuple(texts)

    def names(self, key: str) -> tuple[str, ...]:
        """Names between spaces, or a list of names that may hold spaces."""
        value = self.values.get(key)
        if isinstance(value, str):
            return tuple(value.split())
        return self.texts(key)

    def choice(self, key: str, allowed: Collection[str], default: str = "") -> str:
        if (value := self.get(key, default)) not in allowed and key in self:
            self.fail(f"{key} must be one of {', '.join(allowed)}, not {shortened(value, 40)!r}")
        return value

    def count(self, key: str) -> int:
        if (value := self.get(key, 0)) < 0:
            self.fail(f"{key} must not be negative")
        return value

    def table(self, key: str, keys: Collection[str] | None = None) -> Entries:
        """Without `keys`, any are allowed."""
        values = self.get(key, dict[str, Any]())
        return Entries(values, f"{self.place}, {key}", values if keys is None else keys)

    def tables(self, key: str, noun: str, keys: Collection[str]) -> list[Entries]:
        tables = self.get(key, list[Any]())
        if not all(isinstance(table, dict) for table in tables):
            self.fail(f"{key} must be a list of tables")
        return [Entries(table, f"{self.place}, {noun} {number}", keys) for number, table in enumerate(tables, 1)]
