"""Numbers that can be checked by hand, on inputs where other libraries have gone wrong."""

import numpy as np
import pytest

from explorer import analyze
from explorer.errors import ExplorerError, LimitError
from explorer.graph import generators
from tests.sample_graphs import drawn, run_of


def after_one_layer(graph, model, **settings):
    return run_of(graph, model, layers=1, init="textbook", **settings).embedding(1).squeeze().tolist()


def test_an_edge_listed_once_carries_messages_both_ways():
    assert after_one_layer(drawn("0-1 1-2 2-0"), "gin", epsilon=0) == [3, 3, 3]


def test_gin_0_merges_the_ends_of_an_edge():
    edge = drawn("u-v", x=[1, 10])
    assert after_one_layer(edge, "gin", epsilon=0) == [11, 11]
    assert analyze(edge, "gin", 1, epsilon=0).explain("u", "v").cause == "aggregator"


def test_a_maximum_can_be_negative():
    assert after_one_layer(drawn("0-1 0-2", x=[0, -2, -3]), "max")[0] == -2


@pytest.mark.parametrize("model", ["mean", "max"])
def test_an_isolated_node_has_a_zero_aggregate(model):
    assert after_one_layer(drawn("1-2", ["0"], x=[5, -2, -3]), model)[0] == 5


@pytest.mark.parametrize("init", ["textbook", "seeded"])
def test_the_order_of_a_sum_never_shows_as_a_difference(init):
    hubs = drawn("u-1 u-2 u-3 v-4 v-5 v-6", "uv", x=[0, 0, 1e8, 1, -1e8, 1e8, -1e8, 1])
    rows = run_of(hubs, init=init, features=("x:raw",)).embedding(1)
    assert np.array_equal(rows[0], rows[1])


def test_sum_mean_and_max_keep_counts_proportions_and_presence():
    stars = drawn("p-1 p-2 q-3 q-4 q-5 q-6 r-7 r-8 r-9", "pqr", x="yyy" + "yb" + "yybb" + "yyb")
    own = np.array([0, 1])
    pooled = {m: np.array(after_one_layer(stars, m)[:3]) - own for m in ("sum", "mean", "max")}
    assert pooled["sum"].tolist() == [[1, 1], [2, 2], [1, 2]]
    np.testing.assert_allclose(pooled["mean"], [[1 / 2, 1 / 2], [1 / 2, 1 / 2], [1 / 3, 2 / 3]], rtol=1e-6)
    assert pooled["max"].tolist() == [[1, 1]] * 3


def test_gcn_coefficients_on_five_nodes():
    found = after_one_layer(drawn("1-2 1-5 2-5 3-4 4-5", "12345"), "gcn")
    assert found == pytest.approx([0.9553, 0.9553, 0.9082, 1.0303, 1.1160], abs=1e-4)


def test_overflow_is_a_message():
    with pytest.raises(ExplorerError, match="overflows float32"):
        run_of(generators.complete(40), layers=40, init="textbook").final_embedding()


def test_depth_has_a_stated_limit():
    with pytest.raises(LimitError, match="limit of 256"):
        run_of(generators.path(3), layers=257).final_embedding()
