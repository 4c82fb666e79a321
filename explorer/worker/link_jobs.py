"""Queries to weights that were trained on links, and the export of their predictions."""

from pathlib import Path

from explorer.analysis.run import Run
from explorer.api.train import write_predictions
from explorer.graph import Graph
from explorer.training import asking
from explorer.training.asking import Answers
from explorer.worker.queries import Request, run_of
from explorer.workspace.document import joined


def answer(request: Request, text: str) -> Answers:
    run, _ = run_of(request)
    return asking.ask(run, text)


def write_answers(answers: Answers, graph: Graph, path: Path) -> str:
    return write_predictions(answers.table(graph), path)


def write_test_ranks(request: Request, path: Path) -> str:
    return write_predictions(asking.ranked_test_queries(Run(joined(request.graphs), request.settings)), path)
