from dataclasses import replace

import numpy as np
import pytest

from explorer.errors import ExplorerError, LimitError
from explorer.graph import Column, generators
from explorer.graph.parts import shuffled
from explorer.refinement import structure
from explorer.refinement.features import encode
from tests.sample_graphs import drawn, run_of, same_partition, untidy

NAN = float("nan")


def holding(**columns):
    data = {k: v if isinstance(v, Column) else Column.of_numbers(v) for k, v in columns.items()}
    return replace(generators.path(len(next(iter(data.values())))), node_data=data)


def rows(graph, choice):
    return encode(graph, choice).rows(np.arange(graph.node_count))


def test_floats_are_standardised_and_never_one_hot():
    assert rows(holding(x=[1.0, 3.0, 1.0, 3.0]), "x") == pytest.approx(np.array([[-1], [1], [-1], [1]]))


def test_a_few_whole_numbers_are_categories_and_many_are_numbers():
    assert rows(holding(x=[10, 2, 10]), "x").tolist() == [[0, 1], [1, 0], [0, 1]]
    assert rows(holding(x=np.arange(100)), "x").shape == (100, 1)


def test_a_missing_number_takes_the_mean_and_a_mark():
    assert rows(holding(x=[1.0, NAN, 3.0]), "x:raw").tolist() == [[1, 0], [2, 1], [3, 0]]


def test_a_missing_entry_of_a_vector_leaves_the_others():
    vectors = [[1.0, 5.0], [NAN, 7.0], [3.0, 6.0], [NAN, 9.0]]
    assert rows(holding(x=vectors), "x:raw").tolist() == [[1, 5, 0], [2, 7, 1], [3, 6, 0], [2, 9, 1]]


@pytest.mark.parametrize("values", [[2.5, 2.5], [NAN, NAN], [2.5, NAN], [1e300, -1e300], [0.1] * 3])
@pytest.mark.parametrize("encoding", ["standard", "bins", "category"])
def test_degenerate_columns_give_finite_input_that_keeps_their_classes(values, encoding):
    found = rows(holding(x=values), f"x:{encoding}")
    assert np.isfinite(found).all()
    assert same_partition(map(tuple, found.tolist()), map(str, values))


def test_bins_hold_equal_counts_and_the_missing_have_their_own():
    feature = encode(holding(x=[5.0, 1, 2, 100, NAN, 3, 4]), "x:bins=2")
    assert same_partition(feature.classes, "hllh?lh")


@pytest.mark.parametrize("values", [[0.0] + [1.0] * 9, [0.0] * 9 + [1.0], [1.0, np.inf]])
def test_bins_keep_a_rare_value_apart_from_a_common_one(values):
    assert same_partition(encode(holding(x=values), "x:bins").classes, values)


def test_missing_text_is_a_category():
    feature = encode(holding(x=Column.of_text(["b", None, "a"])), "x")
    assert feature.labels == ("(none)", "a", "b") and feature.classes.tolist() == [2, 0, 1]


@pytest.mark.parametrize("choice", ["x", "x:raw", "x:bins=3", "x:category"])
def test_the_order_of_the_nodes_never_changes_the_input(choice):
    graph = holding(x=np.random.default_rng(0).choice([0.5, 1.5, 7, NAN], 30))
    other = shuffled(graph)
    np.testing.assert_allclose(rows(other, choice), rows(graph, choice)[[int(name) for name in other.names]])


def test_names_match_in_any_letter_case_and_may_hold_a_colon():
    assert encode(holding(Age=[1.0, 2.0]), "age:raw").name == "Age"
    assert encode(holding(**{"a:raw": [1.0, 2.0]}), "a:raw").name == "a:raw"


def test_several_features_stand_side_by_side():
    run = run_of(holding(a=[0, 0, 1], b=[0.5, 1.5, 1.5]), features=("a", "b:raw"))
    assert run.embedding(0).tolist() == [[1, 0, 0.5], [1, 0, 1.5], [0, 1, 1.5]]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("age", "no node attribute is named 'age'; it has x, far and word"),
        ("word:raw", "holds text"),
        ("far", "infinite"),
        ("x:bins=1", "from 2 to 1000 bins"),
        ("x:bins=many", "from 2 to 1000 bins"),
        ("x:onehot", "category, standard, raw"),
        ("x:raw=3", "category, standard, raw"),
    ],
)
def test_a_bad_choice_names_the_cause(choice, message):
    with pytest.raises(ExplorerError, match=message):
        encode(holding(x=[1.0, 2.0], far=[1.0, np.inf], word=Column.of_text("ab")), choice)


def test_a_huge_one_hot_input_is_refused(monkeypatch):
    monkeypatch.setattr(structure, "MAX_INPUT_NUMBERS", 50)
    with pytest.raises(LimitError, match="fewer categories"):
        run_of(holding(x=np.arange(10)), features=("x",)).embedding(0)


def test_a_run_names_what_the_model_is_not_given():
    assert run_of(untidy(0), edge_weight="w").notes == ["Not given to the model: edge attribute 'bond' and relations."]


def test_a_missing_weight_is_one():
    graph = drawn("0-1 1-2", directed=True, edge_data={"w": Column.of_numbers([NAN, 2.0])})
    assert run_of(graph, edge_weight="w").structure.weights.tolist() == [1, 2]


def test_text_cannot_be_a_weight():
    with pytest.raises(ExplorerError, match="not a number"):
        run_of(untidy(0), edge_weight="bond").ideal(0)


def test_a_hidden_relation_carries_no_messages():
    graph = drawn("0-1 1-2", directed=True, relations=Column.of_text("rs"))
    assert run_of(graph, "wl", hidden_relations=("r",)).structure.senders.tolist() == [1]
