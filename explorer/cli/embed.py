"""The command embed."""

from argparse import ArgumentParser, Namespace

from explorer.api.embed import embed_with_notes
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--out", required=True, metavar="X", help="a .csv, .tsv, .npz or .pt file")
    parser.add_argument("--layer", type=int, metavar="K", help="the layer to write (default: the last)")


def _embed(arguments: Namespace) -> Result:
    return embed_with_notes(arguments.file, **keywords(arguments))


COMMANDS = (Command("embed", "Write a model's embeddings.", _configure, _embed, 5),)
