"""Node attributes as model input: the exact colours, and the numbers that torch sees."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from explorer.arrays import Array, class_count, first_members, frozen, is_range
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.prose import listed
from explorer.refinement.exact_numbers import ExactNumbers

ENCODINGS = ("category", "standard", "raw", "bins")
#: Whole numbers with at most this many values are taken for category codes.
MAX_CODES = 64
DEFAULT_BINS = 5
#: Readers give these attributes one name, and the user may know them by the file's.
_FILE_NAMES = {
    "label": ("y", "labels", "node_label", "node_labels", "graph_label", "graph_labels"),
    "features": ("x", "node_feat", "node_features"),
}


@dataclass(frozen=True, eq=False)
class Feature:
    """One input. `classes` decides the ideal partition; `numbers` feed torch, or one-hot classes where it is None."""

    name: str
    classes: Array
    numbers: Array | None = None
    #: What each class is called, for categories.
    labels: tuple[str, ...] = ()
    #: The same rows as `numbers` in exact arithmetic, where they come from an attribute.
    exact: ExactNumbers | None = None

    @property
    def width(self) -> int:
        return max(1, class_count(self.classes), len(self.labels)) if self.numbers is None else self.numbers.shape[1]

    def rows(self, nodes: Array) -> Array:
        if self.numbers is not None:
            return frozen(self.numbers[nodes[0] : nodes[-1] + 1]) if is_range(nodes) else self.numbers[nodes]
        one_hot = np.zeros((len(nodes), self.width))
        one_hot[np.arange(len(nodes)), self.classes[nodes]] = 1
        return one_hot


#: An audit gives one graph to many models, which then share these arrays. An entry goes with its column.
_CATEGORIES: WeakKeyDictionary[Column, tuple[Array, tuple[str, ...]]] = WeakKeyDictionary()


def _sorted_categories(column: Column) -> tuple[Array, tuple[str, ...]]:
    classes = column.categories()
    first = first_members(classes).tolist()
    labels = [column.text(index) for index in first]
    order = sorted(range(len(first)), key=lambda c: (labels[c] is not None, len(labels[c] or ""), labels[c] or ""))
    return frozen(np.argsort(order)[classes]), tuple(labels[c] or "(none)" for c in order)


def categorical(name: str, column: Column) -> Feature:
    """Categories in sorted order, so that the order of the nodes never changes the input."""
    if column not in _CATEGORIES:
        _CATEGORIES[column] = _sorted_categories(column)
    classes, labels = _CATEGORIES[column]
    return Feature(name, classes, labels=labels)


def _numeric(name: str, column: Column, standardise: bool) -> Feature:
    """A missing number takes the mean, and one more input marks its node."""
    written = column.values[:, None] if column.values.ndim == 1 else column.values
    classes = column.categories()
    if not standardise and np.isfinite(written).all():
        exact = ExactNumbers(written, classes, centred=np.zeros(written.shape[1], dtype=bool))
        return Feature(name, classes, np.asarray(written, dtype=np.float64), exact=exact)
    numbers = np.array(written, dtype=np.float64)
    if np.isinf(numbers).any():
        raise ExplorerError(f"attribute {name!r} holds an infinite number; use {name}:category or {name}:bins")
    missing = np.isnan(numbers)
    numbers[missing] = 0
    known = np.maximum(len(numbers) - missing.sum(axis=0), 1)
    if standardise:
        # Scaling down first keeps the squares of huge numbers finite.
        numbers /= np.abs(numbers).max(axis=0, initial=np.finfo(float).tiny)
    mean = numbers.sum(axis=0) / known
    numbers = np.where(missing, mean, numbers)
    centred = np.zeros(numbers.shape[1], dtype=bool)
    if standardise:
        spread = np.sqrt(((numbers - mean) ** 2).sum(axis=0) / known)
        centred = spread > 0
        numbers = np.where(centred, (numbers - mean) / np.where(centred, spread, 1), numbers)
    if missing.any():
        numbers = np.column_stack([numbers, missing.any(axis=1)])
    return Feature(name, classes, numbers, exact=ExactNumbers(written, classes, centred))


def _binned(name: str, column: Column, bins: int) -> Feature:
    """Bins of about equal count. Equal numbers share the bin of their middle rank; missing ones get their own."""
    known = np.sort(column.values[~column.missing])
    twice_rank = np.searchsorted(known, column.values) + np.searchsorted(known, column.values, side="right")
    return categorical(name, Column(np.where(column.missing, np.nan, twice_rank * bins // max(2 * len(known), 1))))


def split_choice(graph: Graph, choice: str) -> tuple[str, str]:
    """NAME or NAME:ENCODING as (the graph's own spelling of the name, the encoding or "")."""
    spellings = {name.casefold() for name in graph.node_data}
    name, colon, encoding = choice.rpartition(":")
    encoding = encoding.lower()
    is_encoding = encoding in ENCODINGS or encoding.startswith("bins=")
    if choice.casefold() in spellings or not colon or not (is_encoding or name.casefold() in spellings):
        name = choice
        encoding = ""
    elif not is_encoding:
        raise ExplorerError(f"{choice}: the encoding must be one of {', '.join(ENCODINGS)} or bins=N")
    return attribute_name(name, list(graph.node_data), "node", graph.title), encoding


def attribute_name(name: str, known: list[str], owner: str, title: str) -> str:
    matches = [name] if name in known else [other for other in known if other.casefold() == name.casefold()]
    if not matches:
        matches = [own for own, names in _FILE_NAMES.items() if name.casefold() in names and own in known]
    if len(matches) != 1:
        have = f"it has {listed(known, 10)}" if known else "it has none"
        raise ExplorerError(f"{title or 'the graph'}: no {owner} attribute is named {name!r}; {have}")
    return matches[0]


def _has_few_values(values: Array) -> bool:
    spans_few = not len(values) or int(values.max()) - int(values.min()) < MAX_CODES
    return spans_few or len(np.unique(values)) <= MAX_CODES


def encode(graph: Graph, choice: str, *, standardise: bool = True) -> Feature:
    """The feature that a choice such as "age", "age:raw" or "age:bins=4" names."""
    name, encoding = split_choice(graph, choice)
    column = graph.node_data[name]
    if not encoding:
        are_codes = column.values.dtype.kind == "i" and column.values.ndim == 1
        if column.is_text or (are_codes and _has_few_values(column.values)):
            encoding = "category"
        else:
            encoding = "standard" if standardise and column.values.ndim == 1 else "raw"
    if encoding == "category":
        return categorical(name, column)
    column = column.as_numbers()
    if column.is_text:
        raise ExplorerError(f"attribute {name!r} holds text, so it can only be a category")
    if not encoding.startswith("bins"):
        return _numeric(name, column, encoding == "standard")
    bins = encoding.partition("=")[2] or str(DEFAULT_BINS)
    if not bins.isdecimal() or not 2 <= int(bins) <= 1000 or column.values.ndim != 1:
        raise ExplorerError(f"{choice}: binning needs one number per node, and from 2 to 1000 bins")
    return _binned(name, column, int(bins))
