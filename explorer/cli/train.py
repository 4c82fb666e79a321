"""The command train."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from explorer.cli.command import Command, Output
from explorer.cli.options import open_arguments
from explorer.errors import ExplorerError
from explorer.models import Settings
from explorer.prose import counted
from explorer.training import TASKS, Plan, train
from explorer.training.plan import DECODERS, LINK_EPOCHS_FOR_MANY, MANY_NODES, NARROW_WIDTH
from explorer.training.report import choice, outcome, result_split
from explorer.workspace.project import SUFFIX, is_project, save_project
from explorer.workspace.trained import check_state_dict_path, export_state_dict, with_training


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
    add("--out", metavar=f"X{SUFFIX}", help="save a project with the trained weights and their curves")
    add("--state-dict", metavar="X.pt", help="save the trained weights for torch.load")


def _check_outputs(arguments: Namespace) -> None:
    """Before the run, so that a slip in a name does not cost it."""
    if arguments.out is not None and not is_project(arguments.out):
        raise ExplorerError(
            f"{arguments.out}: --out writes a project, whose name ends in {SUFFIX}; --state-dict writes a .pt file"
        )
    if arguments.state_dict is not None:
        check_state_dict_path(arguments.state_dict)
    for path in filter(None, (arguments.out, arguments.state_dict)):
        if not Path(path).parent.is_dir():
            raise ExplorerError(f"{path}: cannot write: there is no folder {Path(path).parent}")


def _train(arguments: Namespace) -> Output:
    plan = Plan(
        arguments.task, arguments.label, arguments.epochs, arguments.rate, arguments.decoder, not arguments.no_inverses
    )
    _check_outputs(arguments)
    narrow = plan.task == "injective" and not is_project(arguments.file)
    opened = open_arguments(arguments, [arguments.file], **({"width": NARROW_WIDTH} if narrow else {}))
    passed: list[Settings] = []
    settings = train(opened.graph, opened.settings, plan, passed.append if arguments.out else None)
    assert settings.trained is not None
    record = settings.trained.record
    model = f"{record['model']} ({counted(int(settings.layers), 'layer')}, width {settings.width})"
    lines = [f"Trained {model} on {record['device']} to {record['goal']}.", outcome(record), choice(record)]
    if arguments.out:
        save_project(
            with_training(opened.document(), settings, passed), arguments.out, {"workspace": "Train", "tab": "training"}
        )
        lines.append(f"Wrote {arguments.out}.")
    if arguments.state_dict:
        lines.append(export_state_dict(settings.trained, arguments.state_dict))
    data = {
        "task": plan.task,
        "model": settings.model,
        "metrics": record["metrics"],
        "ceiling": record["ceilings"][result_split(record)],
        "epochs": record["planned"],
        **{
            name: record[name]
            for name in ("best_epoch", "folds", "spread", "sizes", "device", "history")
            if name in record
        },
    }
    return Output(data, "\n".join(lines), [*opened.graph.notes, *record["notes"]])


COMMANDS = (
    Command("train", "Train a model, and score it on held-out data beside its ceiling.", _configure, _train, 8),
)
