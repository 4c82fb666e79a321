"""What can be said of a node or of its neighbours in the graph's own terms, and of which others it is true too."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.graph.graph import COLOUR
from explorer.prose import shortened
from explorer.refinement.features import Feature, attribute_name
from explorer.refinement.structure import NODE_TYPE

_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MAX_NAME_LENGTH = 40
#: Not "no colour": on the canvas every node has the colour of its class.
UNPAINTED = "with no paint"


def spelled(number: int) -> str:
    return _NUMBER_WORDS[number] if number < len(_NUMBER_WORDS) else f"{number:,}"


def node_name(run: Run, node: int) -> str:
    """What the canvas writes on the node, unless another node of its graph has the same caption."""
    graph = run.graph
    name = graph.names[node]
    caption = graph.captions[node]
    if caption != name:
        same_graph = np.flatnonzero(graph.parts == graph.parts[node]).tolist()
        if sum(graph.captions[other] == caption for other in same_graph) == 1:
            name = caption if graph.graph_count == 1 else f"{name.partition(':')[0]}:{caption}"
    return shortened(name, _MAX_NAME_LENGTH)


class Trait(NamedTuple):
    #: They follow a noun: "of degree 1", "with element O".
    words: str
    #: For each node, whether it has the trait.
    holds: Array


class Selection(NamedTuple):
    """Some of the arcs, or some of the nodes, and what they are called: "neighbour", "of degree 1"."""

    noun: str
    qualifier: str
    chosen: Array

    @property
    def _ending(self) -> str:
        """Words on the edges need their brackets only where words on the node follow."""
        is_only_on_edges = self.qualifier.startswith("(") and self.qualifier.find(")") == len(self.qualifier) - 1
        return self.qualifier[1:-1] if is_only_on_edges else self.qualifier

    def counted(self, count: int) -> str:
        noun = self.noun if count == 1 else f"{self.noun}s"
        return f"{spelled(count)} {noun} {self._ending}".rstrip()

    @property
    def any_one(self) -> str:
        article = "an" if self.noun[0] in "aeiou" else "a"
        return f"{article} {self.noun} {self._ending}".rstrip()

    def narrowed(self, words: str, chosen: Array) -> "Selection":
        return Selection(self.noun, f"{self.qualifier} {words}".lstrip(), self.chosen & chosen)


def direction_prefix(run: Run) -> str:
    """Of "neighbour" and "degree", for those whom a node hears."""
    if run.structure.two_way or _hears_both_ways(run):
        return ""
    return "out-" if run.settings.direction == "outgoing" else "in-"


def _hears_both_ways(run: Run) -> bool:
    return run.graph.directed and (run.settings.inverses or run.settings.direction == "both")


def _value_words(run: Run, feature: Feature, node: int, holds: Array) -> str:
    graph = run.graph
    if feature.name == NODE_TYPE and graph.node_types is not None:
        column = graph.node_types
    elif feature.name in graph.node_data:
        column = graph.node_data[feature.name]
    else:
        return f"with the input of {node_name(run, node)}"
    name = shortened(feature.name, _MAX_NAME_LENGTH)
    if column.values.ndim == 1:
        members = np.flatnonzero(holds)
        missing = column.missing[members]
        values = column.values[members]
        if missing.all():
            return UNPAINTED if feature.name == COLOUR else f"with no {name}"
        if (values == values[0]).all():
            return f"with {name} {shortened(column.text(node) or '', _MAX_NAME_LENGTH)}"
        if not column.is_text and not missing.any():  # a bin
            return (
                f"with {name} from {column.text(members[values.argmin()])} to {column.text(members[values.argmax()])}"
            )
    return f"with the {name} of {node_name(run, node)}"


def input_trait(run: Run, feature: Feature, node: int) -> Trait:
    holds = feature.classes == feature.classes[node]
    return Trait(_value_words(run, feature, node, holds), holds)


def input_traits(run: Run, node: int) -> Iterator[Trait]:
    """Each of its features, and then all of them together."""
    traits = [input_trait(run, feature, node) for feature in run.structure.features]
    yield from traits
    if len(traits) > 1:
        words = " and ".join(trait.words.removeprefix("with ") for trait in traits)
        yield Trait(f"with {words}", np.logical_and.reduce([trait.holds for trait in traits]))


def all_neighbours(run: Run) -> Selection:
    return Selection(f"{direction_prefix(run)}neighbour", "", np.ones(len(run.structure.senders), dtype=bool))


def _edge_categories(run: Run, edge: int) -> list[str]:
    graph = run.graph
    columns = {}
    if graph.relations is not None and (run.model.reads_relations or run.settings.use_relations):
        columns["relation"] = graph.relations
    for choice in run.settings.edge_choices(graph):
        name = attribute_name(choice, list(graph.edge_data), "edge", graph.title)
        columns[name] = graph.edge_data[name]
    words = []
    for name, column in columns.items():
        value = column.text(edge)
        words.append(f"no {name}" if value is None else f"{name} {shortened(value, _MAX_NAME_LENGTH)}")
    return words


def _along(edge_words: list[str]) -> str:
    """Nodes and edges may have attributes of one name, so it says which is meant."""
    return f"(along edges with {', '.join(edge_words)})" if edge_words else ""


def neighbours_like(run: Run, arc: int) -> Iterator[Selection]:
    """All neighbours; those whose edge has this arc's direction and categories; and those with its weight as well."""
    structure = run.structure
    noun, _, chosen = all_neighbours(run)
    yield Selection(noun, "", chosen)
    words = []
    if structure.kinds is not None:
        if _hears_both_ways(run):
            noun = "in-neighbour" if 2 * arc < len(chosen) else "out-neighbour"  # the inverse arcs come last
        words = _edge_categories(run, int(structure.edges[arc]))
        chosen = structure.kinds == structure.kinds[arc]
        yield Selection(noun, _along(words), chosen)
    if structure.weights is not None:
        weight = structure.weights[arc]
        words = [*words, f"weight {np.format_float_positional(weight + 0.0, trim='-')}"]
        yield Selection(noun, _along(words), chosen & (structure.weights == weight))
