"""The commands compare and ladder."""

from argparse import ArgumentParser, Namespace

from explorer.analysis.comparison import compare_all_pairs, compare_pairs
from explorer.analysis.explain import NOT_COMPARABLE
from explorer.analysis.ladder import TIERS, climb, input_notes, tier_of
from explorer.analysis.subjects import chosen_subject
from explorer.cli.command import Command, Output
from explorer.cli.options import notes_of, run_for
from explorer.errors import ExplorerError
from explorer.models import find_model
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
    if not tally.comparable:
        data |= {"comparable": False} | ({} if tally.results is None else {"results": [None] * tally.pairs})
        text = f"Graphs are not comparable under {run.label}. {NOT_COMPARABLE}"
    return Output(data, text, notes_of(run))


def _configure_ladder(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s A B | FILE [FILE] --node U --node V [--node X --node Y] [options]"
    parser.add_argument("files", nargs="+", metavar="FILE", help="two graphs, or one and some of its nodes")
    parser.add_argument(
        "--node", action="append", default=[], metavar="U", help="twice for nodes, four times for links"
    )
    parser.add_argument("--budget", type=float, default=120, help="seconds for each model (default 120)")


def _ladder(arguments: Namespace) -> Output:
    run = run_for(arguments, arguments.files, layers=STABLE)
    nodes = [run.graph.index(name) for name in arguments.node]
    subject = chosen_subject(run, nodes) if len(nodes) in (0, 2, 4) else None
    if subject is None:
        raise ExplorerError(f"{arguments.files[0]}: name a second graph, or give --node two or four times")
    rungs = list(climb(run, subject, arguments.budget))
    data = {
        "separates": {rung.model: rung.separates for rung in rungs},
        "layers": {rung.model: rung.layers for rung in rungs},
        "seconds": {rung.model: round(rung.seconds, 4) for rung in rungs},
        "notes": {rung.model: rung.note for rung in rungs if rung.note},
    }
    lines, width = [subject.names(run)], max(len(rung.label) for rung in rungs)
    for tier in TIERS:
        lines.append(f"{tier}:")
        for rung in (rung for rung in rungs if tier_of(find_model(rung.model), run, subject) == tier):
            note = f"  ({rung.note})" if rung.note else ""
            lines.append(f"  {rung.label:{width}}  {rung.outcome:24} {rung.cost:>8}{note}")
    return Output(data, "\n".join(lines), [*run.graph.notes, *input_notes(run)])


COMMANDS = (
    Command("compare", "Say which pairs of graphs a model can separate.", _configure, _compare, 3),
    Command("ladder", "Try every model on two graphs, nodes or links.", _configure_ladder, _ladder, 4),
)
