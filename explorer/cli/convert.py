"""The command convert."""

from argparse import ArgumentParser, Namespace

from explorer.api.result import Result
from explorer.api.save import save
from explorer.cli.command import Command
from explorer.cli.options import keywords
from explorer.formats import WRITE_FILTERS
from explorer.workspace.project import SUFFIX


def _configure(parser: ArgumentParser) -> None:
    suffixes = ", ".join(suffix for _, group in WRITE_FILTERS for suffix in group)
    parser.add_argument("file", metavar="IN")
    parser.add_argument("out", metavar="OUT", help=f"{suffixes} (add .gz to pack it), or a project, {SUFFIX}")
    parser.add_argument(
        "--colours",
        "--colors",
        action="store_true",
        help="add each round's WL colours as attributes; --layers and --model imply it, and choose other classes",
    )


def _convert(arguments: Namespace) -> Result:
    return save(arguments.file, **keywords(arguments))


COMMANDS = (Command("convert", "Write a graph in another format, with WL colours if asked.", _configure, _convert, 80),)
