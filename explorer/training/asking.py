"""Asks weights that were trained on links a typed query, such as (virus, causes, ?)."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, first_members
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.prose import listed
from explorer.training.learner import Table
from explorer.training.links import Links
from explorer.training.queries import Queries
from explorer.training.record import TrainingTask, record_of
from explorer.training.report import checksum
from explorer.training.splits import SPLIT_TITLES, edge_relations
from explorer.training.walkthrough import Walkthrough, walkthrough

_OPEN_END = "?"
_NEW = "new"


@dataclass(frozen=True)
class Answers:
    """Every node as the open end of one query, the likeliest first."""

    anchor: int
    relation: str
    asks_for_head: bool
    nodes: Array
    scores: Array
    #: For each, the split that holds its triple, or "new".
    known: tuple[str, ...]

    def table(self, graph: Graph) -> Table:
        given = [graph.names[self.anchor]] * len(self.nodes)
        found = [graph.names[node] for node in self.nodes.tolist()]
        return {
            "rank": list(range(1, len(found) + 1)),
            "head": found if self.asks_for_head else given,
            "relation": [self.relation] * len(found),
            "tail": given if self.asks_for_head else found,
            "score": self.scores.tolist(),
            "known": list(self.known),
        }


def example_query(graph: Graph) -> str:
    if not graph.edge_count:
        return ""
    head = graph.names[graph.sources[0]]
    return f"({head}, ?)" if graph.relations is None else f"({head}, {graph.relations.text(0)}, ?)"


def _words(text: str) -> list[str]:
    """Commas part them, or else spaces do. A name with a comma goes in double quotes."""
    text = text.strip()
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    if "," not in text:
        return text.split()
    return [word.strip() for word in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))]


def _find(word: str, names: Sequence[str], what: str) -> int:
    """Letter case, spaces and underscores count only where they must."""
    if word in names:
        return names.index(word)

    def loosely(name: str) -> str:
        return re.sub(r"[\s_]+", " ", name.casefold()).strip()

    loose = [loosely(name) for name in names]
    if loose.count(loosely(word)) == 1:
        return loose.index(loosely(word))
    close = [repr(names[loose.index(name)]) for name in get_close_matches(loosely(word), loose, n=3)]
    advice = f"; the closest {'is' if len(close) == 1 else 'are'} {listed(close)}" if close else ""
    raise ExplorerError(f"no {what} is named {word!r}{advice}")


def _trained(run: Run) -> Walkthrough:
    record = record_of(run.settings)
    if record is None or record.task != TrainingTask.LINK:
        raise ExplorerError("train on the task Links first")
    if record.checksum != checksum(run.graph):
        raise ExplorerError("the graph has changed since these weights were trained; train again")
    return walkthrough(run)


def ask(run: Run, text: str) -> Answers:
    """Messages pass over the training and validation edges, as they do at the test."""
    import torch

    trained = _trained(run)
    graph = run.graph
    words = _words(text)
    if len(words) != (2 if graph.relations is None else 3) or (words[0] == _OPEN_END) == (words[-1] == _OPEN_END):
        raise ExplorerError(f"write one end as ?, as in {example_query(graph)}")
    asks_for_head = words[0] == _OPEN_END
    anchor = _find(words[-1] if asks_for_head else words[0], graph.names, "node")
    relations = edge_relations(graph)
    names = [""] if graph.relations is None else [graph.relations.text(e) or "" for e in first_members(relations)]
    relation = 0 if graph.relations is None else _find(words[1], names, "relation")
    backward = asks_for_head and graph.directed
    query = Queries(np.array([anchor]), np.array([relation]), np.array([backward]), np.array([anchor]))
    with torch.no_grad():
        scores = trained.scorer.scoring("test")(query)[0]

    known = np.full(graph.node_count, _NEW, dtype=object)
    for stage in reversed(SPLIT_TITLES):
        held = Queries.of(graph, getattr(trained.split, stage))
        is_this_query = (held.anchors == anchor) & (held.relations == relation) & (held.backward == backward)
        known[held.answers[is_this_query]] = SPLIT_TITLES[stage]
    order = np.argsort(-scores, kind="stable")
    return Answers(anchor, names[relation], asks_for_head, order, scores[order], tuple(known[order]))


def ranked_test_queries(run: Run) -> Table:
    """What `train --save-predictions` writes, from the run's weights."""
    import torch

    learner = Links(_trained(run).scorer)
    with torch.no_grad():
        return learner.predictions()
