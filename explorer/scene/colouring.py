"""What the colours of nodes mean: their classes, the size of those, the cause of a collision, or an attribute."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from explorer.analysis.causes import CAUSES
from explorer.analysis.collisions import find_collisions
from explorer.analysis.run import Run
from explorer.arrays import Array, class_count, first_members
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.graph import COLOUR
from explorer.models import Cause
from explorer.prose import counted, listed, short_number
from explorer.refinement.features import categorical
from explorer.refinement.structure import NODE_TYPE, Structure
from explorer.scene.palette import DISTINCT_COLOURS, DISTINCT_HUES, PALETTE, ClassStyles, Theme, mixed, sequential

CLASS = "class"
SIZE = "size"
CAUSE = "cause"
#: Followed by the name of a node attribute.
ATTRIBUTE = "attribute:"
_MAX_ATTRIBUTES_OFFERED = 30
#: The least size in each band of class sizes, and what the band is called.
_SIZE_BANDS = {2: "2 nodes", 3: "3 to 4", 5: "5 to 9", 10: "10 to 99", 100: "100 or more"}
_ALONE = "collides with nothing"
#: The commonest causes have the hues that show best on small dots.
_CAUSE_HUES: dict[str, str] = {
    Cause.SYMMETRIC: "blue",
    Cause.DEPTH: "orange",
    Cause.IGNORED: "green",
    Cause.AGGREGATOR: "pink",
    Cause.BEYOND_WL: "red",
    Cause.WEIGHTS: "sky",
    Cause.ROUNDING: "indigo",
    Cause.INPUT: "wine",
    Cause.ANCHORS: "yellow",
    Cause.READOUT: "mint",
}


class Swatch(NamedTuple):
    """An entry of a legend."""

    colour: int
    label: str


@dataclass(frozen=True, eq=False)
class NodeColours:
    fills: Array
    legend: tuple[Swatch, ...] = ()
    #: The colour of each node's input, where that is worth a ring.
    rings: Array | None = None
    ring_legend: tuple[Swatch, ...] = ()
    #: Whether each class has its own fill, so that a legend can list the classes.
    shows_classes: bool = False
    #: Whether all that collides has one colour, but for the chosen classes.
    shares_one_colour: bool = False

    def take(self, nodes: Array | slice) -> NodeColours:
        return replace(self, fills=self.fills[nodes], rings=None if self.rings is None else self.rings[nodes])


class InputClasses(NamedTuple):
    """The classes of layer 0, and what each is called."""

    classes: Array
    names: tuple[str, ...]


def quiet_colour(theme: Theme) -> int:
    """For nodes on which a colouring has nothing to say."""
    return int(mixed(theme.rule, theme.edge, 0.12))


def colour_choices(graph: Graph) -> dict[str, str]:
    """What this graph can be coloured by, and the title of each choice."""
    choices = {CLASS: "classes", SIZE: "class size", CAUSE: "cause"}
    scalars = [name for name, column in graph.node_data.items() if column.values.ndim == 1]
    for name in scalars[:_MAX_ATTRIBUTES_OFFERED]:
        choices[ATTRIBUTE + name] = name
    return choices


def attribute_column(graph: Graph, colour_by: str) -> tuple[str, Column]:
    """The attribute that is meant, in any letter case, with or without its prefix."""
    wanted = colour_by.removeprefix(ATTRIBUTE)
    scalars = {name: column for name, column in graph.node_data.items() if column.values.ndim == 1}
    if wanted in scalars:
        return wanted, scalars[wanted]
    for name, column in scalars.items():
        if name.casefold() == wanted.casefold():
            return name, column
    raise ExplorerError(f"cannot colour by {wanted!r}; there are {listed([CLASS, SIZE, CAUSE, *scalars], 12)}")


def input_classes(structure: Structure) -> InputClasses | None:
    """None where a ring would say nothing: inputs are all alike, too many, or shown by a shape or symbol."""
    if not 2 <= class_count(structure.colours) <= DISTINCT_HUES:
        return None
    if structure.graph.is_molecular or all(feature.name == NODE_TYPE for feature in structure.features):
        return None
    names: list[str] = []
    for node in first_members(structure.colours).tolist():
        values = []
        for feature in structure.features:
            if feature.name == COLOUR and feature.labels and feature.labels[feature.classes[node]] == "(none)":
                values.append("unpainted")
            elif feature.labels:
                values.append(feature.labels[feature.classes[node]])
            elif feature.name in structure.graph.node_data:
                values.append(structure.graph.node_data[feature.name].text(node) or "(none)")
        names.append(", ".join(values) or f"input {len(names)}")
    return InputClasses(structure.colours, tuple(names))


def edge_kinds(structure: Structure) -> Column | None:
    """Each edge's category, where the model is given some and the drawing shows neither relations nor bonds."""
    graph = structure.graph
    if structure.kinds is None or not structure.edge_attributes or graph.relations is not None or graph.is_molecular:
        return None
    if len(structure.kind_names) > DISTINCT_COLOURS:
        return None
    edges, forward_arcs = np.unique(structure.edges, return_index=True)
    kinds = np.full(graph.edge_count, -1)
    kinds[edges] = structure.kinds[forward_arcs]
    attributes = ", ".join(structure.edge_attributes)
    return Column(kinds, tuple(f"edge {attributes} {name}" for name in structure.kind_names))


def by_class(
    classes: Array, styles: ClassStyles, theme: Theme, inputs: InputClasses | None = None, chosen: Sequence[int] = ()
) -> NodeColours:
    """Each class in its colour while they are few. Past that, only those that collide or hold a `chosen` node.

    Where even the colliding classes outnumber the colours, they share one.
    """
    sizes = np.bincount(classes)
    legend: list[Swatch] = []
    is_crowd = int(np.count_nonzero(sizes > 1)) > DISTINCT_COLOURS
    if len(sizes) <= DISTINCT_HUES:
        of_class = styles.fills(np.arange(len(sizes)))
    else:
        of_class = np.full(len(sizes), quiet_colour(theme), dtype=np.uint32)
        colliding = np.flatnonzero(sizes > 1)
        alone = len(sizes) - len(colliding)
        if is_crowd:
            of_class[colliding] = theme.bad
            legend.append(Swatch(theme.bad, f"collides: {counted(len(classes) - alone, 'node')}"))
        else:
            of_class[colliding] = styles.fills(colliding)
        if alone:
            legend.append(Swatch(quiet_colour(theme), f"{_ALONE}: {counted(alone, 'node')}"))
        of_chosen = classes[np.asarray(chosen, dtype=np.int64)]
        of_class[of_chosen] = styles.fills(of_chosen)
    colours = NodeColours(of_class.take(classes), tuple(legend), shows_classes=True, shares_one_colour=is_crowd)
    if inputs is None or styles.grey:
        return colours
    ring_legend = tuple(Swatch(int(styles.fills(number)), name) for number, name in enumerate(inputs.names))
    return replace(colours, rings=styles.fills(inputs.classes), ring_legend=ring_legend)


def uncoloured(count: int, theme: Theme, reason: str = "") -> NodeColours:
    legend = (Swatch(quiet_colour(theme), reason),) if reason else ()
    return NodeColours(np.full(count, quiet_colour(theme), dtype=np.uint32), legend)


def _banded(bands: Array, colours: Array, labels: Sequence[str], theme: Theme, rest: str) -> NodeColours:
    """Band -1 is the quiet rest. The legend counts the nodes of each band that has any."""
    colours = np.append(colours, quiet_colour(theme)).astype(np.uint32)
    counts = np.bincount(bands % len(colours), minlength=len(colours))
    legend = [
        Swatch(int(colour), f"{label} ({count:,})")
        for colour, label, count in zip(colours, [*labels, rest], counts, strict=True)
        if count
    ]
    return NodeColours(colours[bands], tuple(legend))


def by_class_size(classes: Array, theme: Theme) -> NodeColours:
    bands = np.searchsorted(list(_SIZE_BANDS), np.bincount(classes), side="right") - 1
    colours = sequential(np.linspace(0, 1, len(_SIZE_BANDS)), theme)
    labels = list(_SIZE_BANDS.values())
    labels[0] = f"class of {labels[0]}"
    return _banded(bands[classes], colours, labels, theme, _ALONE)


def cause_colour(cause: str) -> int:
    return PALETTE[_CAUSE_HUES.get(cause, "brown")]


def cause_numbers(run: Run, layer: int) -> Array:
    """For each node, the place in `CAUSES` of the cause of its collision; -1 if it has none."""
    numbers = np.full(run.graph.node_count, -1)
    for collision in find_collisions(run, layer):
        numbers[collision.nodes] = list(CAUSES).index(collision.cause)
    return numbers


def by_cause(numbers: Array, theme: Theme) -> NodeColours:
    colours = np.array([cause_colour(cause) for cause in CAUSES])
    return _banded(numbers, colours, list(CAUSES.values()), theme, _ALONE)


def _by_number(name: str, column: Column, theme: Theme) -> NodeColours:
    values = column.values.astype(np.float64)
    known = np.isfinite(values)
    low, high = values[known].min(), values[known].max()
    fills = np.full(len(values), quiet_colour(theme), dtype=np.uint32)
    fills[known] = sequential((values[known] - low) / (high - low), theme)
    shares = np.linspace(0, 1, 4)
    legend = [
        Swatch(int(colour), f"{name} {short_number(low + share * (high - low), 3)}")
        for colour, share in zip(sequential(shares, theme), shares, strict=True)
    ]
    if not known.all():
        legend.append(Swatch(quiet_colour(theme), "no value"))
    return NodeColours(fills, tuple(legend))


def by_attribute(graph: Graph, colour_by: str, theme: Theme) -> NodeColours:
    """Many numbers run along a scale. Of many categories, the commonest get the hues."""
    name, column = attribute_column(graph, colour_by)
    if not column.is_text and len(np.unique(column.values[np.isfinite(column.values)])) > DISTINCT_HUES:
        return _by_number(name, column, theme)
    categories = column.categories()
    sizes = np.bincount(categories, weights=~column.missing)
    commonest = np.argsort(-sizes, kind="stable")[: min(DISTINCT_HUES, np.count_nonzero(sizes))]
    # Sorted as the model's input is, so that an attribute that is the input keeps the colours of layer 0.
    shown = categorical(name, column.take(first_members(categories)[commonest]))
    band_of_category = np.full(len(sizes), -1)
    band_of_category[commonest] = shown.classes
    colours = ClassStyles(grey=theme.grey).fills(np.arange(len(shown.labels)))
    if all(label in PALETTE for label in shown.labels):
        colours = np.array([PALETTE[label] for label in shown.labels])
    rest = "other" if np.count_nonzero(sizes) > DISTINCT_HUES else "no value"
    return _banded(band_of_category[categories], colours, shown.labels, theme, rest)
