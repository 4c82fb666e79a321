import networkx as nx
import numpy as np
import pytest

from explorer.errors import ExplorerError, LimitError
from explorer.graph import generators


def as_multigraph(graph):
    found = nx.empty_graph(graph.node_count, nx.MultiGraph)
    found.add_edges_from(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    return found


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (generators.path(7), nx.path_graph(7)),
        (generators.cycle(5), nx.cycle_graph(5)),
        (generators.star(4), nx.star_graph(4)),
        (generators.complete(5), nx.complete_graph(5)),
        (generators.grid(3, 4), nx.grid_2d_graph(3, 4)),
        (generators.grid(1, 4), nx.path_graph(4)),
        (generators.tree(3, 2), nx.balanced_tree(3, 2)),
        (generators.skip_links(11, 3), nx.circulant_graph(11, [1, 3])),
        (generators.skip_links(8, 4), nx.circulant_graph(8, [1, 4])),
        (generators.random_graph(6, 15, 0), nx.complete_graph(6)),
    ],
    ids=lambda graph: getattr(graph, "title", ""),
)
def test_families_equal_those_of_networkx(graph, expected):
    assert nx.is_isomorphic(as_multigraph(graph), nx.MultiGraph(expected))


def test_a_random_graph_is_simple_seeded_and_of_the_size_asked():
    graph = generators.random_graph(40, 300, 5)
    assert nx.Graph(as_multigraph(graph)).number_of_edges() == 300 and graph.loop_count == 0
    assert np.array_equal(graph.sources, generators.random_graph(40, 300, 5).sources)
    assert not np.array_equal(graph.sources, generators.random_graph(40, 300, 6).sources)


@pytest.mark.parametrize(("nodes", "degree"), [(12, 3), (10, 8), (6, 5), (2, 1)])
def test_a_regular_graph_has_one_degree(nodes, degree):
    assert [d for _, d in as_multigraph(generators.regular(nodes, degree, 0)).degree] == [degree] * nodes


@pytest.mark.parametrize("generator", generators.GENERATORS, ids=lambda generator: generator.title)
@pytest.mark.parametrize("which", [0, 1], ids=["default", "least"])
def test_every_generator_builds_and_stacks_no_nodes(generator, which):
    graph = generator.build(**{name: values[which] for name, values in generator.arguments.items()})
    assert graph.node_count == len(set(graph.names)) > 0 and graph.loop_count == 0
    assert graph.positions is None or len(np.unique(graph.positions.round(), axis=0)) == graph.node_count


@pytest.mark.parametrize(
    ("build", "arguments", "error"),
    [
        (generators.random_graph, (4, 7, 0), "room for only 6"),
        (generators.regular, (5, 3, 0), "even product"),
        (generators.regular, (4, 4, 0), "below its size"),
        (generators.skip_links, (5, 5), "shorter"),
    ],
)
def test_an_impossible_graph_is_a_message(build, arguments, error):
    with pytest.raises(ExplorerError, match=error):
        build(*arguments)


def test_a_huge_tree_is_refused_at_once():
    with pytest.raises(LimitError, match="10,000,000"):
        generators.tree(1000, 22)
