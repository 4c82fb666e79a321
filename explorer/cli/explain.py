"""The command explain."""

import os
from argparse import ArgumentParser, Namespace

from explorer.api.explain import explain
from explorer.cli.command import Command, Output
from explorer.cli.options import keywords, seconds_argument
from explorer.errors import ExplorerError
from explorer.refinement.budget import DEFAULT_SECONDS


def _configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE U V [X Y] | A B [U V] [options]"
    parser.add_argument(
        "what",
        nargs="+",
        metavar="ARGUMENT",
        help="a file and two nodes, or four for the links U–V and X–Y; or two graphs",
    )
    parser.add_argument(
        "--budget", type=seconds_argument, default=DEFAULT_SECONDS, help="processor seconds for the search"
    )


def _explain(arguments: Namespace) -> Output:
    what = arguments.what
    if len(what) == 2 and not os.path.exists(what[1]):
        raise ExplorerError(f"{what[1]}: no such file; after {what[0]}, name two of its nodes, or a second graph")
    result = explain(*what, **keywords(arguments))
    # Its own notes are part of its text.
    return Output(result.to_dict(), result.text, result.reading_notes)


COMMANDS = (Command("explain", "Say why two nodes, links or graphs collide.", _configure, _explain, 2),)
