"""Every model's verdict on one pair, cheapest first."""

import importlib
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from explorer import progress
from explorer.analysis.deadline import within
from explorer.analysis.run import Run
from explorer.analysis.subjects import GraphPair, LinkPair, Subject
from explorer.errors import ExplorerError, LimitError, UndecidedError
from explorer.graph import Graph
from explorer.models import Model, all_models
from explorer.models.folklore import Folklore
from explorer.models.settings import STABLE
from explorer.prose import counted
from explorer.refinement.symmetry import Budget

#: Each of the first four bounds those before it. Only in the fourth does each model bound the one before it.
TIERS = ("Below 1-WL", "Equal to 1-WL", "Between 1-WL and 3-WL", "3-WL and above", "Outside the order")
_EQUAL_TO_WL = ("wl", "gin", "sum")
_RUNGS_KEPT = 500
#: A click on a rung switches the model, and the other rungs must not be climbed again for that.
_known: WeakKeyDictionary[Graph, dict[str, "Rung"]] = WeakKeyDictionary()


def tier_of(model: Model, run: Run, subject: Subject) -> str:
    """The order is known for default options. On a link, distance encoding marks both ends, which can beat 3-WL."""
    altered = model is run.model and any(model.option(run.settings, o.name) != o.default for o in model.options)
    both_ends = model.name == "de" and isinstance(subject, LinkPair)
    if model.verdict != "exact" or (altered and model.has_weights) or both_ends:
        return TIERS[4]
    if model.beyond_wl:
        return TIERS[2 if model.has_weights else 3]
    return TIERS[model.name in _EQUAL_TO_WL]


@dataclass(frozen=True)
class Rung:
    model: str
    label: str
    #: None where there is no verdict; the note then says why.
    separates: bool | None = None
    #: The fewest layers that separate them.
    layers: int | None = None
    seconds: float = 0.0
    note: str = ""
    outcome: str = "no verdict"

    @property
    def reason(self) -> str:
        """The note as a sentence that names the model."""
        return f"{self.note}." if self.note.startswith(self.label) else f"{self.label}: {self.note}."

    @property
    def cost(self) -> str:
        return f"{self.seconds:.1f} s" if self.seconds >= 1 else f"{max(1, round(self.seconds * 1000))} ms"


def _verdict(run: Run, subject: Subject) -> Rung:
    rung = Rung(run.model.name, run.label)
    if not subject.comparable(run):
        return replace(rung, outcome="not comparable", note="its anchors or signs are chosen for each graph")
    note = "" if run.verdict == "exact" else run.verdict
    if run.model.name == "exact" and isinstance(subject, GraphPair):
        layers = None if subject.symmetric(run, Budget(math.inf)) else 1  # one search, where the orbits take many
    elif run.settings.layers == STABLE:
        layers = subject.needed_depth(run)
    else:
        layers = subject.needed_depth(run) if subject.separated(run, run.depth) else None
    if layers is None and not (run.settings.layers == 0 and subject.separated(run, 0)):
        outcome = "no difference seen" if run.verdict == "statistical" else "does not separate"
        return replace(rung, separates=False, outcome=outcome, note=note)
    depth = f", {counted(layers, 'layer' if run.model.has_weights else 'round')}" if layers else ""
    return replace(
        rung, separates=True, layers=layers, outcome=f"separates{depth * (rung.model != 'exact')}", note=note
    )


def _timed_verdict(trial: Run, subject: Subject, seconds: float) -> Rung:
    model = trial.model
    if model.beyond_wl:  # loading a library is no cost of the model's
        importlib.import_module("scipy.sparse.csgraph")
        if isinstance(model, Folklore) or model.verdict == "statistical":
            importlib.import_module("torch")
    start = time.perf_counter()
    try:
        with within(seconds):
            rung = _verdict(trial, subject)
    except ExplorerError as error:
        outcome = "past a limit" if isinstance(error, LimitError) else "cannot run"
        outcome = "out of time" if isinstance(error, UndecidedError) else outcome
        rung = Rung(model.name, trial.label, note=str(error), outcome=outcome)
    return replace(rung, seconds=time.perf_counter() - start)


def climb(run: Run, subject: Subject, seconds: float, starting: Callable[[], object] = lambda: None) -> Iterator[Rung]:
    """Each model gets the run's input and depth, and `seconds` of time. The run's own model keeps its options.

    `starting` is called before each rung that is not known yet.
    """
    subject.history(run.wl)  # bad input is an error, not a column of missing verdicts
    known = _known.setdefault(run.graph, {})
    if len(known) > _RUNGS_KEPT:
        known.clear()
    # A mean over many draws costs more than any exact test.
    models = sorted(all_models().values(), key=lambda model: model.verdict == "statistical")
    for number, model in enumerate(models):
        settings = run.settings.changed(model=model.name, init="seeded", trained=None)
        if (key := repr((settings, subject, seconds))) not in known:
            starting()
            with progress.step(f"Trying {model.title}", number / len(models)):
                known[key] = _timed_verdict(Run(run.graph, settings), subject, seconds)
        yield known[key]


def input_notes(run: Run) -> list[str]:
    """What holds for every rung's input, and where the rungs' inputs differ."""
    notes = run.varied(model="wl").notes
    if not run.settings.use_relations and (run.graph.relations is not None or run.graph.node_types is not None):
        readers = ", ".join(model.title for model in all_models().values() if model.reads_relations)
        notes.append(f"Only {readers} are given the relations and node types, so the usual order need not hold.")
    if run.structure.weights is not None or run.graph.loop_count:
        notes.append("With loops or edge weights, a model below 1-WL may see more than 1-WL does.")
    return notes
