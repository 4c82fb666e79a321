"""Small graphs with relations."""

from dataclasses import replace

from explorer.graph import Column, Graph
from explorer.library import Example
from explorer.library.worked import described_graph


def _link_prediction() -> tuple[Graph, ...]:
    """After a figure of Stanford's course CS224W."""
    graph = described_graph(
        {
            "title": "Link prediction",
            "directed": True,
            "edges": "B-r1-A D-r1-A F-r1-E C-r2-A F-r2-C C-r3-B E-r3-C E-r3-A E-r3-D",
            "at": {"A": [1.3, 0], "B": [3.3, 0], "C": [2.6, 1.3], "D": [-0.7, 0.2], "E": [0.4, 1.5], "F": [1.7, 2.3]},
        }
    )
    return (replace(graph, edge_data={"split": Column.of_text(["message"] * 7 + ["supervision", "valid"])}),)


def _averaged() -> tuple[Graph, ...]:
    graph = described_graph(
        {
            "title": "Papers and authors",
            "directed": True,
            "edges": "a1-writes-p1 p3-cites-p1 a2-writes-p2 a3-writes-p2 p3-cites-p2",
            "at": {"p1": [0.6, 1.2], "p2": [3, 1.2], "p3": [1.8, 2], "a1": [0.6, 0], "a2": [2.4, 0], "a3": [3.6, 0]},
        }
    )
    return (replace(graph, node_types=Column.of_text(["paper"] * 3 + ["author"] * 3)),)


EXAMPLES = (
    Example(
        "relation-means",
        "Where RGCN's mean fails",
        "Worked examples",
        "One author or two: a mean within each relation cannot tell, while HGT and a sum can.",
        _averaged,
        {"model": "rgcn", "layers": 1},
        ("p1", "p2"),
    ),
    Example(
        "link-prediction",
        "Link prediction",
        "Worked examples",
        "No message edge reaches D or F, so as tails of (E, r3) they tie for all weights. Inverses separate them.",
        _link_prediction,
        {"model": "rgcn", "layers": 2, "features": ()},
        ("E",),
        tab="links",
    ),
)
