"""Node attributes as model input: the exact colours, and the numbers that torch sees."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Array, class_count, first_members
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.prose import listed

ENCODINGS = ("category", "standard", "raw", "bins")
#: Whole numbers with at most this many values are taken for category codes.
MOST_CODES = 64
DEFAULT_BINS = 5


@dataclass(frozen=True, eq=False)
class Feature:
    """One input. `classes` decides the ideal partition; `numbers` feed torch, or one-hot classes where it is None."""

    name: str
    classes: Array
    numbers: Array | None = None
    #: What each class is called, for categories.
    labels: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return max(1, class_count(self.classes)) if self.numbers is None else self.numbers.shape[1]

    def rows(self, nodes: Array) -> Array:
        if self.numbers is not None:
            return self.numbers[nodes]
        one_hot = np.zeros((len(nodes), self.width))
        one_hot[np.arange(len(nodes)), self.classes[nodes]] = 1
        return one_hot


def categorical(name: str, column: Column) -> Feature:
    """Categories in sorted order, so that the order of the nodes never changes the input."""
    classes = column.categories()
    first = first_members(classes).tolist()
    labels = [column.text(index) for index in first]
    order = sorted(range(len(first)), key=lambda c: (labels[c] is not None, len(labels[c] or ""), labels[c] or ""))
    return Feature(name, np.argsort(order)[classes], labels=tuple(labels[c] or "(none)" for c in order))


def _numeric(name: str, column: Column, standardise: bool) -> Feature:
    """A missing number takes the mean, and one more input marks it as missing."""
    numbers = np.array(column.values, dtype=np.float64)
    numbers = numbers[:, None] if numbers.ndim == 1 else numbers
    missing = column.missing
    known = numbers[~missing]
    if not np.isfinite(known).all():
        raise ExplorerError(f"attribute {name!r} holds an infinite number; use {name}:category")
    if len(known):
        numbers[missing] = known.mean(axis=0)
        if standardise and (spread := known.std(axis=0)).any():
            numbers = (numbers - known.mean(axis=0)) / np.where(spread > 0, spread, 1)
    if missing.any():
        numbers = np.column_stack([np.nan_to_num(numbers), missing])
    return Feature(name, column.categories(), numbers)


def _binned(name: str, column: Column, bins: int) -> Feature:
    """Bins of equal count; missing numbers get one of their own."""
    missing = column.missing
    cuts = np.quantile(column.values[~missing], np.arange(1, bins) / bins) if not missing.all() else np.zeros(0)
    return categorical(name, Column(np.where(missing, np.nan, np.searchsorted(cuts, column.values))))


def split_choice(graph: Graph, choice: str) -> tuple[str, str]:
    """NAME or NAME:ENCODING as (the graph's own spelling of the name, the encoding or "")."""
    name, colon, encoding = choice.rpartition(":")
    if choice in graph.node_data or not colon or encoding.partition("=")[0] not in ENCODINGS:
        name, encoding = choice, ""
    return attribute_name(name, list(graph.node_data), "node", graph.title), encoding


def attribute_name(name: str, known: list[str], owner: str, title: str) -> str:
    matches = [name] if name in known else [other for other in known if other.casefold() == name.casefold()]
    if len(matches) != 1:
        have = f"it has {listed(known, 10)}" if known else "it has none"
        raise ExplorerError(f"{title or 'the graph'}: no {owner} attribute is named {name!r}; {have}")
    return matches[0]


def encode(graph: Graph, choice: str, *, standardise: bool = True) -> Feature:
    """The feature that a choice such as "age", "age:raw" or "age:bins=4" names."""
    name, encoding = split_choice(graph, choice)
    column = graph.node_data[name]
    if not encoding:
        are_codes = column.values.dtype.kind == "i" and column.values.ndim == 1
        if column.is_text or (are_codes and len(np.unique(column.values)) <= MOST_CODES):
            encoding = "category"
        else:
            encoding = "standard" if standardise and column.values.ndim == 1 else "raw"
    if encoding == "category":
        return categorical(name, column)
    if column.is_text:
        raise ExplorerError(f"attribute {name!r} holds text, so it can only be a category")
    if not encoding.startswith("bins"):
        return _numeric(name, column, encoding == "standard")
    bins = encoding.partition("=")[2] or str(DEFAULT_BINS)
    if not bins.isdecimal() or not 2 <= int(bins) <= 1000 or column.values.ndim != 1:
        raise ExplorerError(f"{choice}: binning needs one number per node, and from 2 to 1000 bins")
    return _binned(name, column, int(bins))
