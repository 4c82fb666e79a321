"""The command launcher."""

from argparse import ArgumentParser, Namespace

from explorer.cli.command import Command, Output
from explorer.desktop import set_launcher


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it away again")


def _run(arguments: Namespace) -> Output:
    places = set_launcher(is_wanted=not arguments.remove)
    if not arguments.remove:
        heading = "GNN Explorer is now among your programs, and opens .gnnx files. Written:"
    elif places:
        heading = "Removed:"
    else:
        heading = "There was no launcher to remove."
    lines = [heading, *(f"  {place}" for place in places)]
    return Output({"installed": not arguments.remove, "places": places}, "\n".join(lines))


_SUMMARY = "Add the app to your desktop's programs, and let it open .gnnx files."
COMMANDS = (Command("launcher", _SUMMARY, _configure, _run, 96, takes_shared_options=False),)
