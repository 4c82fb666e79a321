"""The command audit."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from explorer.analysis.computed_labels import COMPUTED_NAMES
from explorer.api.audit import LEVELS, audit
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords, seconds_argument
from explorer.export import audit_matrices
from explorer.refinement.budget import DEFAULT_SECONDS


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="DATA")
    add(
        "--label",
        action="append",
        metavar="NAME",
        help=f"what to predict: an attribute, all, or {', '.join(COMPUTED_NAMES)}; repeatable (default: label)",
    )
    add("--level", type=str.lower, choices=LEVELS, help="what is predicted, where the label leaves that open")
    add("--split", metavar="NAME", help="a column, or the number of one of the data's splits (default 0)")
    add("--predictions", metavar="X.csv", help="a model's answers, to see which of its errors collisions force")
    add(
        "--held-out",
        action=BooleanOptionalAction,
        help="always or never make short training runs (default: where they add something, unless the data is large)",
    )
    add("--conflicts", metavar="X.csv", help="write the items that collide with different labels")
    add("--leaks", metavar="X.csv", help="write the test items that training gives away")
    add("--errors", metavar="X.csv", help="write each error of the predictions, and whether it is forced")
    add("--report", metavar="X.html", help="write the audit as one self-contained page")
    add("--plot", metavar="X", help="write the plot, as .svg, .pdf, .png or .tex")
    matrices = ", ".join(audit_matrices.MATRIX_SUFFIXES)
    add("--graph-embeddings", metavar="X", help=f"write each graph's embedding and label, as {matrices}")
    add("--kernel", metavar="X", help=f"write the WL subtree kernel matrix and the labels, as {matrices}")
    add("--budget", type=seconds_argument, default=DEFAULT_SECONDS, help="seconds for the search for duplicates")


def _audit(arguments: Namespace) -> Result:
    return audit(arguments.file, **keywords(arguments))


COMMANDS = (Command("audit", "Find what limits a model on a data set, and by how much.", _configure, _audit, 7),)
