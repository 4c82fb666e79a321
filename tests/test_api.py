import doctest
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import explorer
from explorer import ExplorerError
from explorer.formats import read_embeddings
from tests import own_models
from tests.sample_graphs import same_partition

PATH = explorer.from_networkx(nx.path_graph(5))


def test_the_public_names_are_these():
    names = "ExplorerError Graph analyze audit check compare embed explain figure find from_networkx from_pyg ladder"
    names += " load refine save score show train"
    assert explorer.__all__ == names.split() and all(getattr(explorer, name).__doc__ for name in explorer.__all__)
    assert not hasattr(explorer, "run")


def test_loading_refining_and_comparing_need_neither_qt_nor_torch(tmp_path):
    (tmp_path / "g.csv").write_text("a,b\nb,c\n")
    program = f"""
import sys, explorer
assert "numpy" not in sys.modules
graph = explorer.load({str(tmp_path / "g.csv")!r})
explorer.refine(graph, "gin").ideal(), explorer.compare(graph, graph).separated, explorer.show
print(*sorted({{"torch", "PySide6", "pyqtgraph"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b""


def test_the_manuals_examples_run():
    page = Path(__file__).parents[1] / "docs" / "python.md"
    text = page.read_text(encoding="utf-8").replace("```", "")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0))
    assert results.attempted > 10 and not results.failed


def test_refine_gives_classes_in_the_order_of_the_names():
    found = explorer.refine(PATH, "wl", layers="stable")
    assert (found.classes, found.layers) == ([1, 2, 3], 2)
    assert same_partition(found.ideal(1), "abbba") and same_partition(found.ideal(9), "abcba")
    found.ideal()[:] = 0
    assert same_partition(found.ideal("stable"), "abcba")


def test_analyze_agrees_with_embed_and_explains():
    run = explorer.analyze(PATH, "gin", layers=1, width=8, seed=3, epsilon=0.25)
    np.testing.assert_array_equal(run.embedding(), explorer.embed(PATH, layers=1, width=8, seed=3, epsilon=0.25))
    assert run.embedding(1).shape == (5, 8) and same_partition(run.actual(1), run.ideal(1))
    found = run.explain(1, "2")
    assert (found.collide, found.cause, found.first_differ) == (True, "depth", 2)


def test_compare_looks_on_to_stability_and_is_its_own_truth_value():
    first, second = (
        explorer.from_networkx(g) for g in (nx.path_graph(9), nx.disjoint_union(nx.path_graph(6), nx.cycle_graph(3)))
    )
    assert explorer.compare(first, second).separated is True
    assert not explorer.compare(first, second, layers=3)
    assert explorer.compare(first, second, "pgnn").separated is None
    assert explorer.compare(first, second, "mean").explain().cause == "aggregator"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explorer.embed({"a": "b"}), "expected a path, a networkx graph.*not dict"),
        (lambda: explorer.compare(PATH, "g.csv"), "g.csv: cannot read"),
        (lambda: explorer.embed(PATH, "gnn"), "no model 'gnn'"),
        (lambda: explorer.embed(PATH, 3), "a model is a name"),
        (lambda: explorer.embed(PATH, widht=3), "no option 'widht'"),
        (lambda: explorer.load("g.csv", directd=True), "no option 'directd'"),
        (lambda: explorer.load("absent.csv"), "absent.csv"),
        (lambda: explorer.refine(PATH).ideal(-1), "no layer -1"),
        (lambda: explorer.analyze(PATH).actual(4), "layers 0 to 3"),
        (lambda: explorer.analyze(PATH).explain(0, 9), "no node is named '9'"),
    ],
)
def test_bad_input_raises_one_kind_of_error(call, message):
    with pytest.raises(ExplorerError, match=message):
        call()


@pytest.fixture
def started(monkeypatch, tmp_path):
    """Makes `show` return the command that it would start."""
    monkeypatch.setattr("explorer.api.show.subprocess", type("Fake", (), {"Popen": lambda command, cwd: command}))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def test_show_hands_the_window_the_graph_and_settings(started):
    from explorer.workspace.project import load_project

    document, _ = load_project(explorer.show(PATH, PATH, "mean", layers=2)[-1])
    assert (document.settings.model, document.settings.layers, document.node_count) == ("mean", 2, 10)


def test_show_names_the_file_of_an_imported_model(started, tmp_path, monkeypatch):
    (tmp_path / "shown_model.py").write_text("def make(width): pass")
    monkeypatch.syspath_prepend(tmp_path)
    assert explorer.show(PATH, model=__import__("shown_model").make)[-2:] == [
        "--model",
        f"{tmp_path / 'shown_model.py'}:make",
    ]


def test_show_passes_the_embeddings_of_a_module_that_exists_only_here(started):
    module = own_models.Sum(1)
    table = explorer.show(PATH, model=module)[-1]
    np.testing.assert_array_equal(read_embeddings(table, PATH), explorer.embed(PATH, module))
