"""The commands compare and ladder."""

from argparse import ArgumentParser, Namespace

from explorer.analysis.comparison import Tally, compare_all_pairs, compare_pairs
from explorer.analysis.explain import NOT_COMPARABLE
from explorer.analysis.ladder import TIERS, compare_models, input_notes, tier_of
from explorer.analysis.pairs import chosen_subject, named_nodes
from explorer.analysis.run import Run
from explorer.cli.analysis import seconds_argument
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


def _pair_text(run: Run, tally: Tally) -> str:
    if not tally.separated:
        return f"{run.label} does not separate the two graphs."
    if run.verdict_on("graph") == "bound":
        return f"{run.label} may separate the two graphs: this is only an upper bound."
    return f"{run.label} separates the two graphs."


def _tally_text(run: Run, tally: Tally) -> str:
    separated, together = f"{tally.separated:,} of {counted(tally.pairs, 'pair')}", tally.pairs - tally.separated
    if run.verdict_on("graph") == "bound":
        return f"{run.label} separates at most {separated} and leaves at least {together:,} together: an upper bound."
    return f"{run.label} separates {separated} and leaves {together:,} together."


def _compare(arguments: Namespace) -> Output:
    many = arguments.pairs or arguments.all_pairs
    if many and len(arguments.files) != 1:
        raise ExplorerError("--pairs and --all-pairs take one collection")
    run = run_for(arguments, arguments.files, layers=STABLE)
    if not many and run.graph.graph_count != 2:
        raise ExplorerError(f"{arguments.files[0]}: name a second graph, or add --pairs or --all-pairs")
    tally = compare_all_pairs(run) if arguments.all_pairs else compare_pairs(run)
    verdict = run.verdict_on("graph")
    data: dict[str, object] = {"pairs": tally.pairs, "separated": tally.separated, "verdict": verdict}
    if tally.results is not None:
        data["results"] = tally.results
    text = _tally_text(run, tally) if many else _pair_text(run, tally)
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
    parser.add_argument(
        "--budget", type=seconds_argument, default=120, help="processor seconds for each model (default 120)"
    )


def _ladder(arguments: Namespace) -> Output:
    run = run_for(arguments, arguments.files, layers=STABLE)
    nodes = named_nodes(run.graph, arguments.node)
    subject = chosen_subject(run, nodes) if len(nodes) in (0, 2, 4) else None
    if subject is None:
        raise ExplorerError(f"{arguments.files[0]}: name a second graph, or give --node two or four times")
    rungs = list(compare_models(run, subject, arguments.budget))
    data: dict[str, dict[str, object]] = {
        "separates": {rung.model: rung.separates for rung in rungs},
        "layers": {rung.model: rung.layers for rung in rungs},
        "verdicts": {rung.model: rung.verdict for rung in rungs},
        "tiers": {rung.model: tier_of(find_model(rung.model), run, subject) for rung in rungs},
        "seconds": {rung.model: round(rung.seconds, 4) for rung in rungs},
        "notes": {rung.model: rung.note for rung in rungs if rung.note},
    }
    lines, width = [subject.names(run)], max(len(rung.label) for rung in rungs)
    for tier in TIERS:
        lines.append(f"{tier}:")
        for rung in (rung for rung in rungs if data["tiers"][rung.model] == tier):
            note = f"  ({rung.note})" if rung.note else ""
            lines.append(f"  {rung.label:{width}}  {rung.outcome:24} {rung.cost:>8}{note}")
    return Output(data, "\n".join(lines), [*run.graph.notes, *input_notes(run)])


COMMANDS = (
    Command("compare", "Say which pairs of graphs a model can separate.", _configure, _compare, 3),
    Command("ladder", "Try every model on two graphs, nodes or links.", _configure_ladder, _ladder, 4),
)
