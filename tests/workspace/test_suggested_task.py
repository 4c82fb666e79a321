import pytest

from explorer.graph import Column, Graph
from explorer.graph.generators import cycle
from explorer.library import all_examples
from explorer.models import Settings
from explorer.training import Plan, train
from explorer.training.injective import MAX_CLASSES
from explorer.workspace.checkpoints import suggested_task
from explorer.workspace.document import Document, Drawing
from explorer.workspace.loading import example_drawings


def task_for(graph):
    return suggested_task(Document((Drawing.of(graph),), Settings()))


def path_with(**columns):
    data = {name: Column.of_text(list(values)) for name, values in columns.items()}
    count = len(next(iter(data.values())))
    return Graph.from_edges([(str(node), str(node + 1)) for node in range(count - 1)], node_data=data)


@pytest.mark.parametrize("name", ["label", "department"])
def test_labelled_nodes_start_on_a_task_that_runs(name):
    graph = path_with(**{name: "xxyy" * 10})
    assert task_for(graph) == "node"
    trained = train(graph, Settings(width=4), Plan("node", name, epochs=1)).trained
    assert sum(trained.record["sizes"].values()) == 40


@pytest.mark.parametrize("labels", ["xyxyxy", "x" * 40, [f"name {min(node, 37)}" for node in range(40)]])
def test_too_few_labels_one_class_or_mere_names_suggest_nothing(labels):
    assert task_for(path_with(label=labels)) is None


def test_a_graph_that_may_have_too_many_classes_starts_on_links():
    assert task_for(cycle(MAX_CLASSES + 1)) == "link"
    assert task_for(cycle(100)) is None


def test_a_molecules_atoms_are_not_taken_for_labelled_nodes():
    assert task_for(example_drawings(all_examples()["carvone"])[0].graph) is None
