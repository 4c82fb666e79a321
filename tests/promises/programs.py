"""Scripts written against release 0.1.0. Add to them; never change one to make a test pass."""

import contextlib
import io
import json
import shutil
from pathlib import Path

import networkx as nx
import numpy as np

import explorer
from explorer.cli import main

INPUTS = Path(__file__).with_name("inputs")
RELEASE = Path(__file__).with_name("0.1.0")

COMMANDS = (
    "info five.txt",
    "info trips.csv --separator ; --header --source from --target to --relation kind --directed",
    "info trips.csv --nodes people.csv --keep-parallel --undirected --no-two-mode",
    "info four.g6 --graph 2 --format graph6",
    "info SHAPES",
    "analyze five.txt",
    "analyze five.txt --model wl --layers stable",
    "analyze five.txt --model gcn --layers 1 --width 8 --seed 3 --activation tanh --dtype float64 --device cpu",
    "analyze five.txt --model gin --epsilon 0 --form general",
    "analyze five.txt --model sum --init textbook --layers 2",
    "analyze five.txt --model max --self inside --no-project",
    "analyze trips.csv --nodes people.csv --feature team --edge-feature kind --model mean --layers 1",
    "analyze trips.csv --weight cost --directed --direction both --model sum --layers 1",
    "analyze triples.tsv --model rgcn --inverses --hide-relation cites --layers 1",
    "analyze triples.tsv --use-relations --feature none --layers 1",
    "analyze five.txt --model mine.py:Net --layers 2",
    "explain five.txt 1 4 --layers 1",
    "explain five.txt 1 2 --budget 5",
    "explain five.txt 1 5",
    "explain five.txt 1 5 --model mean",
    "explain hexagon.txt triangles.txt",
    "explain hexagon.txt triangles.txt a d",
    "compare hexagon.txt triangles.txt",
    "compare hexagon.txt triangles.txt --model 3wl",
    "compare hexagon.txt triangles.txt --model pgnn",
    "compare four.g6 --pairs --readout mean",
    "compare four.g6 --all-pairs --model idgnn",
    "ladder hexagon.txt triangles.txt --budget 60",
    "ladder five.txt --node 1 --node 4",
    "ladder hexagon.txt --node a --node c --node a --node d",
    "embed five.txt --out rows.csv --width 4",
    "embed five.txt --out rows.npz --layer 1",
    "figure five.txt --out five.svg --view trees --node 1 --node 4 --layer 2 --theme dark --no-legend",
    "figure hexagon.txt triangles.txt --out pair.tex --rounds --size 12cm --font-size 9 --all-vectors",
    "figure five.txt --out five.png --view graph,embeddings --colouring actual --size 600x400 --dpi 150",
    "audit SHAPES --report audit.html --plot audit.svg --graph-embeddings graphs.csv --kernel kernel.csv --budget 5",
    "audit trips.csv --nodes people.csv --label team --model gin --layers 2",
    "find --separates 3wl --not wl --connected --out found.gnnx",
    "find --separates gin --not mean --level node --colours 2",
    "train five.txt --task injective --epochs 3",
    "train SHAPES --task graph --epochs 2 --width 8 --rate 0.01 --out trained.gnnx --state-dict weights.pt",
    "train triples.tsv --task node --label triangles --epochs 2 --width 8",
    "train triples.tsv --task pair --label distance --epochs 2 --width 8",
    "train triples.tsv --task link --model rgcn --epochs 2 --width 8 --decoder distmult --no-inverses",
    "check five.txt --model mine.py:Net --layers 2 --pairs four.g6",
    "convert five.txt five.graphml --colours",
    "convert SHAPES shapes.gnnx",
    "lessons",
)


def copy_inputs(folder):
    shutil.copytree(INPUTS, folder, dirs_exist_ok=True)


def answer(command):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main([*command.split(), "--json"])
    assert status == 0
    return json.loads(printed.getvalue())


def flags(command):
    """The options that a command's help lists; the window's, for an empty command."""
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main([*command.split(), "--help"])
    words = printed.getvalue().replace("[", " ").replace("]", " ").replace(",", " ").split()
    return sorted({word for word in words if word.startswith("--") and word.replace("-", "").isalnum()})


def python_answers():
    import torch
    from torch_geometric.data import Data

    class Degrees(torch.nn.Module):
        def forward(self, x, edge_index):
            return torch.zeros_like(x).index_add(0, edge_index[1], x[edge_index[0]])

    path = explorer.from_networkx(nx.path_graph(5))
    hexagon = explorer.load("hexagon.txt")
    triangles = explorer.Graph.from_edges(["ab", "bc", "ca", "de", "ef", "fd"])
    arrows = explorer.Graph.from_edges([(1, 2)], nodes=[3], directed=True)
    trips = explorer.load(Path("trips.csv"), nodes="people.csv", separator=";", header=True, keep_parallel=False)
    pyg = explorer.from_pyg(Data(edge_index=torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]), num_nodes=3))
    refined = explorer.refine(graph=path, model="wl", layers="stable")
    analysis = explorer.analyze(graph=path, model="gin", layers=1, width=8, seed=1, dtype="float64", epsilon=0)
    explanation = analysis.explain(u=1, v=2, layer=1)
    comparison = explorer.compare(first=hexagon, second=triangles, model="gin", layers="stable", readout="sum")
    graphs = (path, hexagon, arrows, trips, pyg, explorer.load("four.g6", graph=1), explorer.load("SHAPES"))
    return {
        "graphs": [[list(g.names), g.node_count, g.edge_count, g.graph_count, g.directed] for g in graphs],
        "notes": [type(trips.notes).__name__, type(refined.notes).__name__],
        "refine": [refined.classes, refined.layers, refined.ideal().tolist(), refined.ideal(layer=1).tolist()],
        "analyze": [analysis.classes, analysis.ideal(1).tolist(), analysis.actual(layer=1).tolist()],
        "embedding": analysis.embedding(layer=1).tolist(),
        "explain": [explanation.collide, explanation.cause, explanation.first_differ, bool(explanation.text)],
        "cause as text": [f"{explanation.cause}", str(explanation.cause), explanation.cause == "depth"],
        "compare": [comparison.separated, bool(comparison), comparison.explain().cause],
        "incomparable": explorer.compare(hexagon, triangles, "pgnn").separated,
        "embed": {
            model: explorer.embed(path, model, 2, width=4, dtype="float64", device="cpu").tolist()
            for model in ("gin", "sum", "mean", "max", "gcn", "gat", "idgnn", "idgnn-fast", "de", "gps", "rgcn", "hgt")
        },
        "inputs": explorer.refine(
            trips, "sum", 1, features=["team"], edge_feature="kind", edge_weight="cost", direction="incoming"
        ).classes,
        "own module": explorer.embed(path, Degrees()).tolist(),
        "own factory": explorer.embed(path, lambda width: Degrees()).tolist(),
        "own file": list(np.shape(explorer.embed(path, "mine.py:Net"))),
        "error": issubclass(explorer.ExplorerError, ValueError),
    }


def project_answers(path):
    """What a script sees of a project: its graphs, and the embeddings of its settings and weights."""
    answer(f"embed {path} --out project-rows.npz --dtype float64")
    with np.load("project-rows.npz") as saved:
        rows = next(saved[name] for name in saved.files if saved[name].dtype.kind == "f")
    return {"info": answer(f"info {path}"), "analyze": answer(f"analyze {path}"), "rows": rows[:6].tolist()}
