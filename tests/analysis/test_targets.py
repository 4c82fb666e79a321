from dataclasses import replace

import numpy as np
import pytest

from explorer.analysis.audit.ceilings import audit
from explorer.analysis.targets import column_target, find_target
from explorer.graph import Column
from explorer.graph.generators import path
from explorer.models import Settings
from explorer.refinement.features import MAX_CODES

MANY = np.arange(MAX_CODES + 1)


@pytest.mark.parametrize(
    ("column", "is_regression"),
    [
        (Column.of_text(["a", "b", None]), False),
        (Column.of_numbers([3, 7, np.nan]), False),
        (Column.of_numbers([0.5, 7, np.nan]), True),
        (Column.of_text(["0.5", "7", None]), True),
        (Column.of_numbers([*MANY[1:], np.nan]), False),
        (Column.of_numbers([*MANY, np.nan]), True),
        (Column.of_text([*map(str, MANY), None]), False),
    ],
)
def test_fractions_and_many_whole_numbers_are_regressed(column, is_regression):
    target = column_target("node", "y", column)
    assert (target.is_regression, target.unlabelled, len(target.values)) == (is_regression, 1, len(column) - 1)


@pytest.mark.parametrize(("values", "says_so"), [(MANY, True), (MANY % 3, False)])
def test_the_audit_says_when_it_counts_a_quantity_as_classes(values, says_so):
    graph = replace(path(len(values)), node_data={"y": Column.of_numbers(values)})
    found = audit(graph, Settings(model="wl", layers=1), find_target(graph, "y"))
    assert len(found.target.label_names) == len(set(values))
    assert any("training predicts it as a number" in note for note in found.notes) == says_so
