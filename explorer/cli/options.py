"""The options that all commands share, and how a command's arguments become the keywords of its function."""

from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from explorer.errors import ExplorerError
from explorer.models import Option, all_models
from explorer.models.settings import ACTIVATIONS, INITS, READOUTS, STABLE, TOLERANCES
from explorer.refinement.structure import DIRECTIONS

#: Arguments that a command passes by position, or keeps to itself.
_NOT_KEYWORDS = ("file", "files", "what", "json")


class _Once(Action):
    """For a flag that takes one value, where a user might expect a second to add to the first."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None) -> None:
        earlier = getattr(namespace, self.dest, None)
        if earlier is not None and earlier != values:
            parser.error(f"{flag} takes one value, but was given {earlier} and {values}")
        setattr(namespace, self.dest, values)


def _layers(text: str) -> int | str:
    if text.lower() != STABLE and not text.isdecimal():
        raise ArgumentTypeError(f"expected a number or 'stable', not {text!r}")
    return int(text) if text.isdecimal() else STABLE


def _model_options() -> dict[str, tuple[Option, list[str]]]:
    """Each option with the models that have it. Models that share a name must share its type."""
    found: dict[str, tuple[Option, list[str]]] = {}
    for model in all_models().values():
        for option in model.options:
            found.setdefault(option.name, (option, []))[1].append(model.name)
    return found


def seconds_argument(text: str) -> float:
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise ArgumentTypeError(f"expected a number of seconds, not {text!r}")


def add_shared_options(parser: ArgumentParser) -> None:
    """Every default is None, so that a project file's own settings show through."""
    add = parser.add_argument_group("model").add_argument
    add("--model", metavar="M", help=f"{', '.join(all_models())}, FILE.py:NAME, or a table of embeddings (default gin)")
    add("--layers", type=_layers, metavar="K", help="a number, or 'stable'")
    add("--width", type=int, help="default 64")
    add("--seed", type=int, help="default 0")
    add("--activation", type=str.lower, choices=ACTIVATIONS)
    add("--dtype", choices=list(TOLERANCES), help="default float32")
    add("--device", help="auto (default), cpu, cuda, cuda:N or mps")
    add("--init", choices=INITS, help="the weights (default seeded)")
    add("--readout", choices=READOUTS, help="how nodes pool into a graph (default sum)")

    add = parser.add_argument_group("your own model (--model FILE.py:NAME or package.module:NAME)").add_argument
    add("--model-arg", action="append", metavar="NAME=VALUE", help="an argument of its constructor; repeatable")
    add("--checkpoint", action=_Once, metavar="FILE", help="a state dict, loaded without pickle")
    add("--transform", action=_Once, metavar="FILE.py:NAME", help="a PyTorch Geometric transform for each graph")

    add = parser.add_argument_group("input").add_argument
    add(
        "--feature",
        action="append",
        metavar="NAME",
        help="a node attribute, or NAME:category|standard|raw|bins=N; 'none' for constant",
    )
    add(
        "--edge-feature",
        action="append",
        metavar="NAME",
        help="an edge attribute, as a category; repeatable, or 'none'",
    )
    add("--weight", action=_Once, dest="edge_weight", metavar="NAME", help="an edge attribute, as a factor on messages")
    add("--direction", choices=list(DIRECTIONS), help="which arcs of a directed graph a node hears (default incoming)")
    add("--use-relations", action="store_true", default=None, help="give relations and node types to any model")
    add("--inverses", action="store_true", default=None, help="add the inverse of every relation")
    add("--hide-relation", dest="hidden_relations", action="append", metavar="NAME")

    add = parser.add_argument_group("reading").add_argument
    add("--nodes", action=_Once, metavar="TABLE", help="attributes by node name, from a second file")
    add("--directed", action="store_true", default=None)
    add("--undirected", dest="directed", action="store_false", default=None)
    add("--keep-parallel", action="store_true", default=None, help="keep repeated edges")
    add("--graph", action=_Once, dest="graph_number", type=int, metavar="N", help="one graph of a collection, from 0")
    add("--format", help="the format, where the file's name misleads")
    add("--encoding", metavar="NAME", help="of text that is not UTF-8, such as shift_jis, gbk or cp1251")
    add("--separator", metavar="CHAR", help="one character, or tab, space, comma or semicolon")
    add("--header", action=BooleanOptionalAction, help="whether a table's first row names its columns")
    for column in ("source", "target", "relation"):
        add(f"--{column}", action=_Once, metavar="COLUMN", help=f"the table's {column} column")
    add("--two-mode", action=BooleanOptionalAction, help="a table's sources and targets are different nodes")
    add("--sheet", action=_Once, metavar="NAME", help="the sheet of a workbook")

    add = parser.add_argument_group("options of particular models").add_argument
    for name, (option, models) in _model_options().items():
        kind = type(option.default)
        form: dict[str, Any] = {"action": BooleanOptionalAction}
        if kind is not bool:
            form = {"type": kind, "metavar": "|".join(option.choices) or name.upper()}
        described = f"{', '.join(models)}: {option.help} Default: {option.default!r}.".replace("%", "%%")
        keyword = "self" if name == "node" else name  # --node selects nodes
        add("--" + keyword.replace("_", "-"), help=described, **form)


def keywords(arguments: Namespace) -> dict[str, Any]:
    """Every option under its own name. One that was not given is None."""
    return {name: value for name, value in vars(arguments).items() if name not in _NOT_KEYWORDS}


def shared_keywords(arguments: Namespace) -> dict[str, Any]:
    """Only the options that all commands share."""
    parser = ArgumentParser()
    add_shared_options(parser)
    return {name: getattr(arguments, name) for name in keywords(parser.parse_args([]))}


def one_or_two(files: Sequence[str]) -> Sequence[str]:
    if len(files) > 2:
        raise ExplorerError(f"expected one or two files, not {len(files)}")
    return files
