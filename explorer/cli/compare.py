"""The command compare."""

from argparse import ArgumentParser, Namespace

from explorer.analysis.comparison import compare_all_pairs, compare_pairs
from explorer.cli.command import Command, Output
from explorer.cli.options import notes_of, run_for
from explorer.errors import ExplorerError
from explorer.models.settings import STABLE
from explorer.prose import counted


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="two graphs, or one collection")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--pairs", action="store_true", help="graphs 0 and 1, 2 and 3, and so on")
    which.add_argument("--all-pairs", action="store_true", help="every two graphs of the collection")


def _compare(arguments: Namespace) -> Output:
    many = arguments.pairs or arguments.all_pairs
    if many and len(arguments.files) != 1:
        raise ExplorerError("--pairs and --all-pairs take one collection")
    run = run_for(arguments, arguments.files, layers=STABLE)
    if not many and run.graph.graph_count != 2:
        raise ExplorerError(f"{arguments.files[0]}: name a second graph, or add --pairs or --all-pairs")
    tally = compare_all_pairs(run) if arguments.all_pairs else compare_pairs(run)
    data: dict[str, object] = {"pairs": tally.pairs, "separated": tally.separated}
    if tally.results is not None:
        data["results"] = tally.results
    text = f"{run.label} separates {tally.separated:,} of {counted(tally.pairs, 'pair')}"
    text += f" and leaves {tally.pairs - tally.separated:,} together."
    if not many:
        text = f"{run.label} {'separates' if tally.separated else 'does not separate'} the two graphs."
    return Output(data, text, notes_of(run))


COMMANDS = (Command("compare", "Say which pairs of graphs a model can separate.", _configure, _compare, 3),)
