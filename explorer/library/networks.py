"""The small real networks that networkx carries."""

from dataclasses import replace
from functools import partial

from explorer.formats import from_networkx
from explorer.graph import Graph
from explorer.library import Example


def _network(function: str, title: str) -> tuple[Graph, ...]:
    import networkx as nx

    return (replace(from_networkx(getattr(nx, function)()), title=title),)


EXAMPLES = tuple(
    Example(name, title, "Real networks", summary, partial(_network, function, title))
    for name, title, function, summary in (
        ("karate", "Karate club", "karate_club_graph", "Friendships in a club that split in two (Zachary, 1977)."),
        ("florentine", "Florentine families", "florentine_families_graph", "Marriages among 15 families (Padgett)."),
        ("davis", "Southern women", "davis_southern_women_graph", "Who went to which event (Davis et al., 1941)."),
        ("miserables", "Les Misérables", "les_miserables_graph", "Characters who appear together (Knuth, 1993)."),
    )
)
