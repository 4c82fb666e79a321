"""The command check."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from explorer.analysis import checkup
from explorer.analysis.comparison import compare_pairs
from explorer.analysis.run import Run
from explorer.cli.command import Command, Output
from explorer.cli.options import notes_of, run_for, setting_changes
from explorer.errors import ExplorerError
from explorer.library.small_graphs import all_graphs
from explorer.models import Settings
from explorer.models.custom.model import FileModel
from explorer.prose import counted

#: Without a file, the model is run on all graphs of this size.
_DEFAULT_NODES = 6


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help=f"default: all graphs of {_DEFAULT_NODES} nodes")
    parser.add_argument(
        "--pairs", metavar="FILE", help="score on graphs 0 and 1, 2 and 3, ... in place of the hard pairs"
    )


def _standing(run: Run, standing: checkup.WLComparison) -> dict[str, Any]:
    plain = asdict(standing)
    for gap in (plain["short"], plain["beyond"]):
        if gap["witness"] and standing.level == "node":
            gap["witness"] = [run.graph.names[node] for node in gap["witness"]]
    return plain


def _score(arguments: Namespace, run: Run) -> tuple[dict[str, Any], str]:
    if arguments.pairs:
        tally = compare_pairs(run_for(arguments, [arguments.pairs]))
        return {
            name: getattr(tally, name) for name in ("pairs", "separated", "results")
        }, f"Pairs: It separates {tally.separated:,} of {counted(tally.pairs, 'pair')}."
    results = checkup.hard_pair_results(run.settings)
    score = {"pairs": len(results), "separated": sum(results.values()), "results": results}
    return score, f"Hard pairs: {checkup.hard_pair_finding(results).text}"


def _check(arguments: Namespace) -> Output:
    if arguments.file:
        run = run_for(arguments, [arguments.file])
    else:
        run = Run(all_graphs(_DEFAULT_NODES), Settings().changed(**setting_changes(arguments)))
    lines = [f"{run.label} on {run.graph.title}: {run.graph.summary()}"]
    lines += [f"{finding.topic}: {finding.text}" for finding in checkup.findings(run)]
    data: dict[str, Any] = {f"{standing.level}s": _standing(run, standing) for standing in checkup.standings(run)}
    measured = checkup.measured_output(run)
    data["numbering_matters"] = measured.numbering_matters if measured.copies_run else None
    if isinstance(run.model, FileModel):
        data["score"], text = _score(arguments, run)
        lines.append(text)
    elif arguments.pairs:
        raise ExplorerError(f"{run.label}: a table cannot be run on other graphs; use compare --pairs on its own file")
    return Output(data, "\n".join(lines), notes_of(run))


COMMANDS = (Command("check", "Hold your own model against 1-WL, renumbering and hard pairs.", _configure, _check, 10),)
