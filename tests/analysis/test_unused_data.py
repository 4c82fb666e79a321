from dataclasses import replace

import numpy as np
import pytest

from explorer.analysis.explain import explain
from explorer.analysis.pairs import NodePair
from explorer.graph import Column, generators
from tests.sample_graphs import run_of

TWO_KINDS = Column.of_text("aabbbb")


@pytest.mark.parametrize(
    ("name", "column", "cause"),
    [
        ("element", TWO_KINDS, "ignored"),
        ("charge", Column.of_numbers([0, 0, 1, 1, 1, 1]), "ignored"),
        ("body mass index", Column.of_numbers(np.arange(6) + 20.5), "ignored"),
        ("spectrum", Column.of_numbers(np.eye(6)), "ignored"),
        ("userId", Column.of_numbers(np.arange(6)), "symmetric"),
        ("Full Name", TWO_KINDS, "symmetric"),
        ("gene", Column.of_text("uvwxyz"), "symmetric"),
        ("Label", TWO_KINDS, "symmetric"),
        ("class_label", TWO_KINDS, "symmetric"),
        ("part", Column.of_text(["train"] * 2 + ["test"] * 4), "symmetric"),
        ("val_mask", Column.of_numbers([0, 0, 1, 1, 1, 1]), "symmetric"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_attributes_that_could_be_input_are_the_cause(name, column, cause):
    run = run_of(replace(generators.cycle(6), node_data={name: column}))
    assert explain(run, NodePair(0, 3), 3).cause == cause


def test_a_default_input_is_data_whatever_it_is_called():
    graph = replace(generators.cycle(6), node_data={"label": TWO_KINDS}, default_features=("label",))
    assert explain(run_of(graph, features=()), NodePair(0, 3), 3).cause == "ignored"


def test_attributes_that_help_only_together_are_named_together():
    """Two forks whose leaves hold the same values of each attribute, paired differently."""
    forks = generators.numbered(6, [0, 0, 3, 3], [1, 2, 4, 5], "", None)
    graph = replace(forks, node_data={"paint": Column.of_text("rrbrrb"), "body": Column.of_text("vvcvcv")})
    found = explain(run_of(graph), NodePair(0, 3), 3)
    assert found.cause == "ignored" and "the node attributes 'paint' and 'body'" in found.remedy.label
