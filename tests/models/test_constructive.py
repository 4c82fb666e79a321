from dataclasses import replace

import numpy as np
import pytest

from explorer.analysis.run import Run
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Column, generators
from explorer.models import Settings

CONSTRUCTIVE = Settings(init="constructive", device="cpu")


@pytest.mark.parametrize("features", [(), ("size",), ("size", "kind")])
def test_every_layer_is_the_wl_colour_one_hot(features):
    data = {"size": Column.of_numbers(np.arange(60) % 3 / 2), "kind": Column.of_text("xy" * 30)}
    graph = replace(generators.random_graph(60, 70, 1), node_data=data)
    run, wl = Run(graph, CONSTRUCTIVE.changed(features=features)), Run(graph, Settings(model="wl", features=features))
    for layer in range(4):
        assert np.array_equal(run.embedding(layer), np.eye(wl.class_counts()[layer])[wl.ideal(layer)])


def test_what_they_cannot_serve_is_refused():
    with pytest.raises(ExplorerError, match="ε fixed at ½"):
        Run(generators.path(3), CONSTRUCTIVE.changed(epsilon=0.0))
    with pytest.raises(LimitError, match="limit of 1,000"):
        Run(generators.random_graph(2000, 6000, 0), CONSTRUCTIVE).embedding(3)


def test_another_model_goes_back_to_seeded_weights():
    assert CONSTRUCTIVE.changed(model="mean").init == "seeded"
