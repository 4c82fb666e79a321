from dataclasses import replace

import numpy as np
import pytest

from explorer.graph import Column
from explorer.graph.generators import cycle
from tests.analysis.test_audit import audited, labelled

LABELS = np.random.default_rng(0).permutation(np.arange(60) % 3)
RING = replace(cycle(60), node_data={"label": Column(LABELS)})
ONE_HOT = np.eye(3)[LABELS]
NOISE = np.random.default_rng(1).random((60, 3))
#: Goes with the label, and is no copy of it.
HINT = (LABELS == 0) ^ (np.arange(60) % 7 == 0)
LEAKS = {
    "split": Column(HINT.astype(int)),
    "part": Column.of_text(np.where(HINT, "Train", "Test").tolist()),
    "train_mask": Column(HINT.astype(int)),
    "isTest": Column.of_text(map(str, HINT)),
    "val_masks": Column((NOISE > 0.5).astype(float)),
    "cv fold": Column(np.arange(60) % 5),
    "words": Column.of_text(["abc"[label] for label in LABELS]),
    "subdivided": Column(LABELS * 2 + np.arange(60) % 2),
    "one class": Column((LABELS == 1).astype(int)),
    "one-hot": Column(ONE_HOT),
    "smoothed": Column(ONE_HOT + NOISE / 10),
    "among others": Column(np.hstack([NOISE, ONE_HOT])),
    "jittered": Column((LABELS + NOISE[:, 0] / 2)[:, None]),
    "with gaps": Column(np.where(np.arange(60) < 40, LABELS, np.nan)),
    "with a placeholder": Column(np.where(np.arange(60) < 40, LABELS, -1)),
    "one-hot or zero": Column(ONE_HOT * (np.arange(60) < 40)[:, None]),
}


def with_attribute(graph, name, column):
    return replace(graph, node_data={**graph.node_data, name: column})


@pytest.mark.parametrize("name", LEAKS)
def test_a_split_a_mask_or_a_copy_of_the_label_is_never_recommended(name):
    found = audited(with_attribute(RING, name, LEAKS[name]), "label", layers=1)
    assert found.recommendation is None
    assert [conflict.cause for conflict in found.conflicts] == ["symmetric"]


@pytest.mark.parametrize("column", [Column(HINT.astype(int)), Column(NOISE), Column(np.round(NOISE))])
def test_an_honest_attribute_is_still_recommended(column):
    found = audited(with_attribute(RING, "habit", column), "label", layers=1)
    assert "'habit'" in found.recommendation.label


@pytest.mark.parametrize("place", ["nodes", "vectors", "types", "edges", "weights", "relations"])
def test_a_graphs_label_on_its_nodes_or_edges_is_never_recommended(place):
    rings = labelled([cycle(4)] * 6, "abbaba")
    of_nodes = np.array([0, 1, 1, 0, 1, 0])[rings.parts]
    of_edges = of_nodes[rings.sources]
    changes = {
        "nodes": {"node_data": {"kind": Column(of_nodes)}},
        "vectors": {"node_data": {"kind": Column(np.eye(2)[of_nodes])}},
        "types": {"node_types": Column.of_text(map(str, of_nodes))},
        "edges": {"edge_data": {"kind": Column(of_edges)}},
        "weights": {"edge_data": {"weight": Column(of_edges + 0.5)}},
        "relations": {"relations": Column.of_text(map(str, of_edges))},
    }
    found = audited(replace(rings, **changes[place]), layers=1)
    assert (found.last.ceiling, found.recommendation) == (0.5, None)
