"""The command audit."""

from argparse import ArgumentParser, Namespace

from explorer.api.audit import audit
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords, seconds_argument
from explorer.export import audit_report
from explorer.refinement.budget import DEFAULT_SECONDS


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="DATA")
    add("--label", metavar="NAME", help="the node attribute to predict (default: the graphs' labels)")
    add("--report", metavar="X.html", help="write the audit as one self-contained page")
    add("--plot", metavar="X", help="write the plot, as .svg, .pdf, .png or .tex")
    matrices = ", ".join(audit_report.MATRIX_SUFFIXES)
    add("--graph-embeddings", metavar="X", help=f"write each graph's embedding and label, as {matrices}")
    add("--kernel", metavar="X", help=f"write the WL subtree kernel matrix and the labels, as {matrices}")
    add("--budget", type=seconds_argument, default=DEFAULT_SECONDS, help="seconds for the search for duplicates")


def _audit(arguments: Namespace) -> Result:
    return audit(arguments.file, **keywords(arguments))


COMMANDS = (Command("audit", "Find the best accuracy that any weights could reach.", _configure, _audit, 7),)
