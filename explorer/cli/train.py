"""The command train."""

from argparse import ArgumentParser, Namespace

from explorer.analysis.computed_labels import COMPUTED_NAMES
from explorer.api.result import Result
from explorer.api.train import train
from explorer.cli.command import Command
from explorer.cli.options import keywords
from explorer.training import TASKS, Plan
from explorer.training.plan import DECODERS, LINK_EPOCHS_FOR_MANY, MANY_NODES
from explorer.workspace.project import SUFFIX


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
        help=f"an attribute; or {', '.join(COMPUTED_NAMES)} (node, graph); or community or distance (pair)",
    )
    add("--split", metavar="NAME", help="a column, the number of one of the data's splits (default 0), or random")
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


def _train(arguments: Namespace) -> Result:
    return train(arguments.file, **keywords(arguments))


COMMANDS = (
    Command("train", "Train a model, and score it on held-out data beside its ceiling.", _configure, _train, 8),
)
