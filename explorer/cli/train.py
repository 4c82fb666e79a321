"""The command train."""

from argparse import ArgumentParser, Namespace
from typing import Any

from explorer.cli.command import Command, Output
from explorer.cli.options import open_arguments
from explorer.errors import ExplorerError
from explorer.formats import suffix_of, write_table
from explorer.models import Settings
from explorer.prose import counted
from explorer.training import TASKS, Plan
from explorer.training.learner import Table
from explorer.training.plan import DECODERS, LINK_EPOCHS_FOR_MANY, MANY_NODES, NARROW_WIDTH
from explorer.training.report import Record, choice, outcome, result_split
from explorer.training.seeds import train_seeds
from explorer.workspace.checkpoints import check_state_dict_path, export_state_dict, with_training
from explorer.workspace.project import SUFFIX, is_project, save_project


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="DATA")
    add(
        "--task",
        required=True,
        type=str.lower,
        choices=list(TASKS),
        help=" ".join(f"{name}: {task.summary}" for name, task in TASKS.items()),
    )
    add(
        "--label",
        metavar="NAME",
        help="an attribute; or clustering or triangles (node), community or distance (pair)",
    )
    epochs = ", ".join(f"{task.epochs} for {name}" for name, task in TASKS.items())
    add("--epochs", type=int, help=f"default {epochs} ({LINK_EPOCHS_FOR_MANY} past {MANY_NODES:,} nodes)")
    add(
        "--rate",
        "--lr",
        type=float,
        help="the learning rate; default " + ", ".join(f"{task.rate:g} for {name}" for name, task in TASKS.items()),
    )
    add(
        "--decoder",
        type=str.lower,
        choices=list(DECODERS),
        default=Plan.decoder,
        help=f"link: scores an edge (default {Plan.decoder})",
    )
    add("--no-inverses", action="store_true", help="link: pass messages only along the arrows")
    add("--seeds", type=int, default=1, metavar="N", help="train N times from --seed on; give the mean and spread")
    add("--out", metavar=f"X{SUFFIX}", help="save a project with the trained weights and their curves")
    add("--state-dict", metavar="X.pt", help="save the trained weights for torch.load")
    add("--save-predictions", metavar="X.csv", help="write a row for each test item or link query")


def _check_outputs(arguments: Namespace) -> None:
    """Before the run, so that a slip in a name does not cost it."""
    if arguments.out is not None and not is_project(arguments.out):
        raise ExplorerError(
            f"{arguments.out}: --out writes a project, whose name ends in {SUFFIX}; --state-dict writes a .pt file"
        )
    if arguments.state_dict is not None:
        check_state_dict_path(arguments.state_dict)
    if arguments.save_predictions is not None and suffix_of(arguments.save_predictions) not in (".csv", ".tsv"):
        raise ExplorerError(f"{arguments.save_predictions}: predictions are written as .csv or .tsv")


def _run_data(record: Record) -> dict[str, Any]:
    optional = ("best_epoch", "folds", "spread", "sizes", "device", "history", "bound")
    return {
        "metrics": record["metrics"],
        "ceiling": record["ceilings"][result_split(record)],
        "epochs": record["planned"],
        **{name: record[name] for name in optional if name in record},
    }


def _write_predictions(table: Table, path: str) -> str:
    rows = list(zip(*table.values(), strict=True))
    write_table(path, list(table), rows)
    return f"Wrote {counted(len(rows), 'prediction')} to {path}."


def _train(arguments: Namespace) -> Output:
    plan = Plan(
        arguments.task, arguments.label, arguments.epochs, arguments.rate, arguments.decoder, not arguments.no_inverses
    )
    _check_outputs(arguments)
    narrow = plan.task == "injective" and not is_project(arguments.file)
    opened = open_arguments(arguments, [arguments.file], **({"width": NARROW_WIDTH} if narrow else {}))
    passed: list[Settings] = []
    runs = train_seeds(
        opened.graph,
        opened.settings,
        plan,
        arguments.seeds,
        publish=passed.append if arguments.out else None,
        with_predictions=arguments.save_predictions is not None,
    )
    settings = runs.first
    assert settings.trained is not None
    record = settings.trained.record
    model = f"{record['model']} ({counted(int(settings.layers), 'layer')}, width {settings.width})"
    lines = [f"Trained {model} on {record['device']} to {record['goal']}."]
    data = {"task": plan.task, "model": settings.model, **_run_data(record)}
    if arguments.seeds == 1:
        lines += [outcome(record), choice(record)]
    else:
        lines += runs.sentences()
        data |= runs.to_dict()
        if arguments.out or arguments.state_dict:
            lines.append(f"The saved weights are those of seed {settings.seed}.")
    if arguments.out:
        save_project(
            with_training(opened.document(), settings, passed), arguments.out, {"workspace": "Train", "tab": "training"}
        )
        lines.append(f"Wrote {arguments.out}.")
    if arguments.state_dict:
        lines.append(export_state_dict(settings.trained, arguments.state_dict))
    if arguments.save_predictions:
        lines.append(_write_predictions(runs.predictions, arguments.save_predictions))
    return Output(data, "\n".join(lines), [*opened.graph.notes, *runs.notes])


COMMANDS = (
    Command("train", "Train a model, and score it on held-out data beside its ceiling.", _configure, _train, 8),
)
