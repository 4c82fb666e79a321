"""Queries to weights that were trained on links, and the export of their predictions."""

from pathlib import Path

from explorer.analysis.run import Run
from explorer.formats import write_table
from explorer.graph import Graph
from explorer.prose import counted
from explorer.training import asking
from explorer.training.asking import Answers
from explorer.training.learner import Table
from explorer.worker.queries import Request, run_of
from explorer.workspace.document import joined


def answer(request: Request, text: str) -> Answers:
    run, _ = run_of(request)
    return asking.ask(run, text)


def _write(table: Table, path: Path) -> str:
    rows = list(zip(*table.values(), strict=True))
    write_table(path, list(table), rows)
    return f"Wrote {counted(len(rows), 'prediction')} to {path}."


def write_answers(answers: Answers, graph: Graph, path: Path) -> str:
    return _write(answers.table(graph), path)


def write_test_ranks(request: Request, path: Path) -> str:
    return _write(asking.ranked_test_queries(Run(joined(request.graphs), request.settings)), path)
