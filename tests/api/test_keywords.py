import ast
import inspect
import pickle
import re
from pathlib import Path

import networkx as nx
import pytest

import explorer
from explorer import ExplorerError
from explorer.api.keywords import with_keywords
from explorer.cli.program import run_program

PATH = nx.path_graph(4)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("--format edges reads each row", 'format="edges" reads each row'),
        ("--source 1 --relation 2 --target 3 reads triples", "source=1, relation=2, target=3 reads triples"),
        ("if it is data, use --no-header.", "if it is data, use header=False."),
        ("--undirected drops the arrows", "directed=False drops the arrows"),
        ('--separator "/" reads it', 'separator="/" reads it'),
        ("--separator takes one character, tab or space", "`separator` takes one character, tab or space"),
        ("add --model-arg hidden=VALUE. The", 'add model_arg={"hidden": VALUE}. The'),
        ("add it with --transform FILE.py:NAME, or", 'add it with transform="FILE.py:NAME", or'),
        ("--nodes TABLE adds some", "nodes=TABLE adds some"),
        ("9 more (--json has every class)", "9 more (.to_dict() has every class)"),
        ("a -- b, c--label, '--label' and the script's --lr", "a -- b, c--label, '--label' and the script's --lr"),
    ],
)
def test_flags_become_arguments(message, shown):
    assert with_keywords(message) == shown


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explorer.compare(PATH), "add pairs=True or all_pairs=True"),
        (lambda: explorer.ladder(PATH), "with `node`"),
        (lambda: explorer.find(fails="gin"), "either separates=MODEL or counts=PROPERTY"),
        (lambda: explorer.find(separates="3wl", fails="wl", model="gin"), "from `separates` and `fails`"),
        (lambda: explorer.audit(PATH), "with `label`"),
        (lambda: explorer.refine(PATH, model_arg={"hidden": 2}), "`model_arg`, `checkpoint` and `transform` are"),
    ],
)
def test_an_error_names_the_keyword(call, message):
    with pytest.raises(ExplorerError, match=re.escape(message)) as raised:
        call()
    assert "--" not in str(raised.value)


def test_the_same_error_names_the_flag_on_the_command_line(tmp_path, capsys):
    path = tmp_path / "g.csv"
    path.write_text("a,b\nb,c\n")
    with pytest.raises(ExplorerError, match='format="table7" is not one of'):
        explorer.load(path, format="table7")
    assert run_program(["info", str(path), "--format", "table7"]) == 2
    assert "--format table7 is not one of" in capsys.readouterr().err


def test_an_error_that_comes_only_when_the_model_runs(tmp_path, capsys):
    (tmp_path / "g.csv").write_text("a,b\nb,c\n")
    (tmp_path / "net.py").write_text(
        "import torch\nclass Net(torch.nn.Module):\n    def forward(self, x, edge_index, pe):\n        return pe\n"
    )
    graph = str(tmp_path / "g.csv")
    model = f"{tmp_path / 'net.py'}:Net"
    analysis = explorer.analyze(graph, model)
    for call in (analysis.embedding, analysis.actual, lambda: analysis.explain("a", "b"), analysis.__repr__):
        with pytest.raises(ExplorerError, match=r'add it with transform="FILE\.py:NAME"'):
            call()
    for command in (["analyze", "--json"], ["figure", "--view", "embeddings", "--out", str(tmp_path / "g.svg")]):
        assert run_program([*command, graph, "--model", model]) == 2
        assert "add it with --transform FILE.py:NAME" in capsys.readouterr().err


def test_a_notebook_shows_notes_with_keywords(tmp_path):
    path = tmp_path / "g.csv"
    path.write_text("# Directed graph\n1,2\n2,3\n")
    shown = explorer.refine(path)._repr_html_()
    assert "directed=True keeps the arrows" in shown and "--directed" not in shown


def test_no_message_of_the_engine_keeps_a_flag():
    package = Path(explorer.__file__).parent
    left = set()
    for folder in ("analysis", "api", "export", "formats", "models", "refinement", "training", "workspace"):
        for path in (package / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                # Docstrings are not messages.
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                    node.value.value = None
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
                    left.update(re.findall(r"(?<!\S)--[a-z][a-z-]*", with_keywords(node.value)))
    assert left == set()


def test_a_public_function_keeps_its_signature_and_can_be_sent_to_another_process():
    assert list(inspect.signature(explorer.refine).parameters)[:3] == ["graph", "model", "layers"]
    assert "Examples" in explorer.refine.__doc__
    assert pickle.loads(pickle.dumps(explorer.refine)) is explorer.refine
