import networkx as nx
import pytest

import explorer
from explorer.analysis.explain import explain
from explorer.analysis.pairs import LinkPair
from explorer.graph.generators import path
from explorer.models import all_models
from tests.sample_graphs import run_of

SEE_THE_SOURCE = ("idgnn", "de", "3wl", "4wl", "exact")


@pytest.mark.parametrize("model", [name for name in all_models() if name != "pgnn"])
def test_links_to_symmetric_nodes_differ_only_where_the_source_is_marked(model):
    found = explain(run_of(path(6), model), LinkPair(0, 0, 2, 3), 3)
    assert found.collide == (model not in SEE_THE_SOURCE) == (found.first_differ is None)


def test_explain_reads_four_nodes_as_two_links():
    found = explorer.explain(nx.path_graph(6), 0, 2, 0, 3)
    assert found.headline == "The links 0–2 and 0–3 collide through three layers."
    assert found.cause == "beyond-wl" and found.remedy.label == "Switch to ID-GNN"
    assert not explorer.explain(nx.path_graph(6), 0, 2, 0, 3, model="idgnn").collide
