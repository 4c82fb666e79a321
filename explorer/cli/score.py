"""The command score."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from explorer.api.result import Result
from explorer.api.score import DEFAULT_MODELS, score
from explorer.cli.command import Command
from explorer.cli.options import keywords
from explorer.models import all_models


def _configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE... --model M [--model M ...] [--out X.tex] [options]"
    add = parser.add_argument_group("score", conflict_handler="resolve").add_argument  # --model is declared anew
    add("files", nargs="+", metavar="FILE", help="graphs 0 and 1, 2 and 3, ... are the pairs; or a folder of .g6 files")
    models = f"repeatable; with any settings of its own: gsn,pattern_size=3 (default {', '.join(DEFAULT_MODELS)})"
    add("--model", action="append", metavar="M", help=models)
    add("--out", metavar="X.tex", help="write the table as .tex (booktabs), .csv or .md")


def _names_a_model(word: str) -> bool:
    return (word.partition(",")[0].lower() in all_models() or ".py:" in word) and not Path(word).exists()


def _score(arguments: Namespace) -> Result:
    # In `--model spd 3wl`, the parser takes the second model for a file.
    models = [*(arguments.model or ()), *filter(_names_a_model, arguments.files)]
    files = [word for word in arguments.files if not _names_a_model(word)]
    return score(files, **{**keywords(arguments), "model": models or None})


COMMANDS = (Command("score", "Count the pairs that each model separates, as one table.", _configure, _score, 4),)
