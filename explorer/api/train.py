"""Training a model, and scoring it on held-out data beside its ceiling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from explorer.analysis.run import Run
from explorer.api.inputs import Data, is_path, open_input, working
from explorer.api.options import checked_whole, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.figures import Figure, compose
from explorer.files import PathLike
from explorer.formats import suffix_of, write_table
from explorer.graph import Graph
from explorer.layout import initial_positions
from explorer.models import Settings, all_models
from explorer.prose import counted
from explorer.training import Plan
from explorer.training.learner import Table
from explorer.training.metrics import Scores
from explorer.training.plan import NARROW_WIDTH
from explorer.training.record import TrainingRecord
from explorer.training.report import choice, outcome
from explorer.training.seeds import SeededRuns, train_seeds
from explorer.views import Context
from explorer.workspace.checkpoints import check_state_dict_path, export_state_dict, with_training
from explorer.workspace.project import SUFFIX, is_project, save_project

_OPTIONAL_KEYS = ("best_epoch", "folds", "spread", "sizes", "device", "history", "bound", "split", "leakage")


@dataclass(frozen=True, repr=False, eq=False)
class TrainResult(Result):
    #: Every seed's record, and the first seed's weights.
    runs: SeededRuns
    graph: Graph
    #: A sentence on each file that was written.
    written: Sequence[str]
    notes: Sequence[str]

    @property
    def record(self) -> TrainingRecord:
        """The first seed's curves and scores."""
        return self.runs.record

    @property
    def metrics(self) -> Scores:
        """The scores on the test set. With several seeds, their means."""
        return self.runs.means if self._has_many_seeds else dict(self.record.result)

    @property
    def ceiling(self) -> Scores:
        """The best scores that any weights could reach on the same items."""
        return self.runs.ceilings if self._has_many_seeds else dict(self.record.ceilings[self.record.result_split])

    @property
    def spreads(self) -> Scores | None:
        """Each score's standard deviation over the seeds. None with one seed."""
        return self.runs.spreads if self._has_many_seeds else None

    @property
    def leakage(self) -> dict[str, int] | None:
        """The number of `test` items, and how many of them training gives away in each way. Of the first seed."""
        return self.record.leakage

    @property
    def leak_scores(self) -> dict[str, Scores]:
        """Where some test items leak, the scores on each kind of them, and as "clean" on the others."""
        return self.runs.leak_scores

    @property
    def _has_many_seeds(self) -> bool:
        return len(self.runs.records) > 1

    def _headline(self) -> str:
        settings = self.runs.first
        model = self.record.model
        if settings.model in all_models():  # the user's own has a depth and a width of its own
            model += f" ({counted(int(settings.layers), 'layer')}, width {settings.width})"
        return f"Trained {model} on {self.record.device} to {self.record.goal}."

    @property
    def text(self) -> str:
        scores = self.runs.sentences() if self._has_many_seeds else [outcome(self.record), choice(self.record)]
        return "\n".join([self._headline(), *scores, *self.runs.leak_sentences(), *self.written])

    def to_dict(self) -> dict[str, Any]:
        record = self.record.to_json()
        data = {
            "task": str(self.record.task),
            "model": self.runs.first.model,
            "metrics": self.metrics,
            "ceiling": self.ceiling,
            "epochs": self.record.planned,
            **{key: record[key] for key in _OPTIONAL_KEYS if key in record},
        }
        if self.leak_scores:
            data["leak_scores"] = self.leak_scores
        if self._has_many_seeds:
            data |= self.runs.to_dict()
        return data

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self._headline())
        if self._has_many_seeds:
            yield from map(html.paragraph, self.runs.sentences())
            yield html.paragraph(f"The curves are those of seed {self.runs.first.seed}.")
        run = Run(self.graph, self.runs.first)
        context = Context(run, run.depth, lambda: initial_positions(self.graph))
        yield html.picture(compose(Figure(views=("training",)), context).scenes[0], outcome(self.record))
        yield from map(html.paragraph, [*self.runs.leak_sentences(), *self.written])


def _check_outputs(out: PathLike | None, state_dict: PathLike | None, predictions: PathLike | None) -> None:
    """Before the run, so that a slip in a name does not cost it."""
    if out is not None and not is_project(out):
        raise ExplorerError(
            f"{out}: --out writes a project, whose name ends in {SUFFIX}; --state-dict writes a .pt file"
        )
    if state_dict is not None:
        check_state_dict_path(state_dict)
    if predictions is not None and suffix_of(predictions) not in (".csv", ".tsv"):
        raise ExplorerError(f"{predictions}: predictions are written as .csv or .tsv")


def write_predictions(table: Table, path: PathLike) -> str:
    rows = list(zip(*table.values(), strict=True))
    write_table(path, list(table), rows)
    return f"Wrote {counted(len(rows), 'prediction')} to {path}."


def train(
    data: Data,
    task: str,
    *,
    label: str | None = None,
    split: str | int | None = None,
    epochs: int | None = None,
    rate: float | None = None,
    decoder: str = Plan.decoder,
    no_inverses: bool = False,
    seeds: int = 1,
    out: PathLike | None = None,
    state_dict: PathLike | None = None,
    save_predictions: PathLike | None = None,
    **options: Any,
) -> TrainResult:
    """Train a model, and score it on held-out data beside its ceiling: the best score that any weights could reach.

    Parameters
    ----------
    data
        A graph or a collection, in any form that `analyze` takes.
    task
        "node", "graph", "pair" or "link" for what to predict; or "injective" to separate all that the model can.
    label
        The attribute to predict, or a computed one such as "clustering" or "cycle:6".
    split
        One of the data's own splits, by its name or its number from 0, or "random". By default the first, if any.
    epochs, rate
        By default, those of the task. `lr` is another name for the learning rate.
    decoder, no_inverses
        For links: the scorer of an edge, and whether messages pass only along the arrows.
    seeds
        Train so many times, from `seed` on, and give the mean and spread.
    out, state_dict, save_predictions
        Files to write: a .gnnx project, a .pt file of the weights, and a .csv table with a row for each test item.
    **options
        `model`, `layers` and the other options that all commands share.

    Examples
    --------
    >>> import networkx as nx
    >>> trained = train(nx.karate_club_graph(), task="node", label="club", epochs=20)
    >>> trained.metrics["accuracy"] <= trained.ceiling["accuracy"]
    True

    References
    ----------
    Errica, Podda, Bacciu and Micheli, "A fair comparison of graph neural networks for graph classification", ICLR 2020.
    """
    rate = options.pop("lr", rate)
    if rate is not None and not isinstance(rate, Real):
        raise ExplorerError(f"the learning rate must be a number, not {rate!r}")
    if epochs is not None:
        epochs = checked_whole("epochs", epochs)
    seeds = checked_whole("seeds", seeds)
    split = None if split is None else str(split)
    plan = Plan(str(task).lower(), label, epochs, rate, str(decoder).lower(), not no_inverses, split)
    defaults = {}
    if plan.task == "injective" and not (is_path(data) and is_project(data)):
        defaults["width"] = NARROW_WIDTH

    with working(out, state_dict, save_predictions):
        _check_outputs(out, state_dict, save_predictions)
        given = open_input(data, None, parse_options("train", options), **defaults)
        checkpoints: list[Settings] = []
        runs = train_seeds(
            given.graph,
            given.settings,
            replace(plan, label=given.label_named(label)),
            seeds,
            publish=None if out is None else checkpoints.append,
            with_predictions=save_predictions is not None,
        )
        trained = runs.first.trained
        assert trained is not None
        written = []
        if seeds > 1 and (out is not None or state_dict is not None):
            written.append(f"The saved weights are those of seed {runs.first.seed}.")
        if out is not None:
            document = with_training(given.opened.document(), runs.first, checkpoints)
            save_project(document, out, {"workspace": "Train", "tab": "training"})
            written.append(f"Wrote {out}.")
        if state_dict is not None:
            written.append(export_state_dict(trained, state_dict))
        if save_predictions is not None:
            written.append(write_predictions(runs.predictions, save_predictions))
        return TrainResult(runs, given.graph, written, [*given.graph.notes, *runs.notes])
