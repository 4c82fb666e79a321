"""What a model cannot count: for each property, two items that collide and hold different numbers of it."""

from collections.abc import Sequence

from explorer import progress
from explorer.analysis.computed_labels import COMPUTED_NAMES, ComputedLabel, computed_label
from explorer.analysis.counterexample import KnownClasses, Query, Search, find_counterexample
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models import Settings

USUAL_PROPERTIES = (*(f"cycle:{size}" for size in range(3, 9)), "clique:4", "clique:5", "cut-vertex", "cut-edge")
CAVEAT = "One pair proves “cannot”. Finding none proves nothing about larger graphs."


def properties_named(names: Sequence[str]) -> list[ComputedLabel]:
    """The name "all" stands for the usual ones."""
    labels = {}
    for given in names:
        for name in USUAL_PROPERTIES if given.strip().lower() == "all" else [given]:
            label = computed_label(name)
            if label is None:
                raise ExplorerError(f"there is no property {name!r}; choose from all, {', '.join(COMPUTED_NAMES)}")
            labels[label.name] = label
    return list(labels.values())


def find_what_it_cannot_count(queries: Sequence[Query], collection: Graph | None = None) -> list[Search]:
    """The queries differ only in their property and level, so the model runs once on each pool of graphs."""
    known: KnownClasses = {}
    searches = []
    for number, query in enumerate(queries):
        with progress.step(f"Trying to count {query.goal}", number / len(queries)):
            searches.append(find_counterexample(query, collection, known))
    return searches


def verdict_in_words(search: Search) -> str:
    """A cell of the table. It never says "can"."""
    if search.found is None:
        return f"no counterexample up to {search.complete_to} nodes"
    return f"cannot ({search.found.size[0]} nodes)"


def counting_queries(
    settings: Settings, labels: Sequence[ComputedLabel], levels: Sequence[str], colours: int, connected: bool
) -> list[Query]:
    return [Query(label, settings, level, colours, connected) for label in labels for level in levels]
