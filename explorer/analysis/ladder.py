"""Every model's verdict on one pair, cheapest first."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from explorer import progress
from explorer.analysis.deadline import within
from explorer.analysis.pairs import GraphPair, LinkPair, Subject
from explorer.analysis.run import Run
from explorer.errors import ExplorerError, LimitError, UndecidedError
from explorer.graph import Graph
from explorer.models import Model, all_models
from explorer.models.base import Verdict
from explorer.models.settings import STABLE
from explorer.prose import counted
from explorer.refinement.budget import Budget

#: Each of the first four bounds those before it. Only in the fourth does each model bound the one before it.
TIERS = ("Below 1-WL", "Equal to 1-WL", "Between 1-WL and 3-WL", "3-WL and above", "Outside the order")
BELOW, EQUAL, BETWEEN, ABOVE, OUTSIDE = TIERS
_RUNGS_KEPT = 500
#: A click on a rung switches the model, and the other rungs must not be climbed again for that.
_known: WeakKeyDictionary[Graph, dict[str, "ModelVerdict"]] = WeakKeyDictionary()


def tier_of(model: Model, run: Run, subject: Subject) -> str:
    """Where the model stands on this input, given enough layers. The order is known for default options."""
    altered = model is run.model and any(model.option(run.settings, o.name) != o.default for o in model.options)
    marks_both_ends = model.name == "de" and isinstance(subject, LinkPair)  # which can beat 3-WL
    if model.verdict != "exact" or (altered and model.has_weights) or marks_both_ends:
        return OUTSIDE
    if not model.has_weights:
        return ABOVE if model.beyond_wl else EQUAL
    has_types = run.graph.relations is not None or run.graph.node_types is not None
    misses_types = has_types and not (model.reads_relations or run.settings.use_relations)
    if model.beyond_wl:
        return OUTSIDE if misses_types else BETWEEN
    structure = run.wl.structure
    if model.name == "sum":
        return BELOW if misses_types else EQUAL
    if model.name == "gin":
        # Edge weights or dependent inputs can make up for the node's own term.
        confuses_own = structure.kinds is None and (structure.weights is not None or structure.has_dependent_inputs)
        return BELOW if misses_types or confuses_own else EQUAL
    # 1-WL sees only the total weight of each colour, and takes a loop for one more neighbour.
    replaces_loops = model.name in ("gcn", "gat") and run.graph.loop_count > 0
    return OUTSIDE if structure.weights is not None or replaces_loops else BELOW


@dataclass(frozen=True)
class ModelVerdict:
    model: str
    label: str
    #: None where there is no verdict; the note then says why.
    separates: bool | None = None
    #: The fewest layers that separate them.
    layers: int | None = None
    seconds: float = 0.0
    note: str = ""
    outcome: str = "no verdict"
    #: Under "bound", only `separates=False` is certain.
    verdict: Verdict | None = None

    @property
    def reason(self) -> str:
        """The note as a sentence that names the model."""
        return f"{self.note}." if self.note.startswith(self.label) else f"{self.label}: {self.note}."

    @property
    def cost(self) -> str:
        return f"{self.seconds:.1f} s" if self.seconds >= 1 else f"{max(1, round(self.seconds * 1000))} ms"


def _verdict(run: Run, subject: Subject) -> ModelVerdict:
    rung = ModelVerdict(run.model.name, run.label)
    if not subject.comparable(run):
        return replace(rung, outcome="not comparable", note="its anchors or signs are chosen for each graph")
    if run.model.name == "exact" and isinstance(subject, GraphPair) and run.settings.layers != 0:
        layers = None if subject.symmetric(run, Budget(math.inf)) else 1  # one search, where the orbits take many
    elif run.settings.layers == STABLE:
        layers = subject.needed_depth(run)
    elif run.depth == 0:
        layers = 0 if subject.separated(run, 0) else None
    else:
        layers = subject.needed_depth(run) if subject.separated(run, run.depth) else None
    verdict = run.verdict_on(subject.level)
    rung = replace(rung, verdict=verdict, note="" if run.verdict == "exact" else run.verdict)
    if layers is None:
        outcome = "no difference seen" if verdict == "statistical" else "does not separate"
        return replace(rung, separates=False, outcome=outcome)
    outcome = "separates"
    if verdict == "bound":
        outcome, rung = "may separate", replace(rung, note=f"only an upper bound: {run.why_only_bound(subject.level)}")
    if layers and run.model.name != "exact":
        outcome += f", {counted(layers, 'layer' if run.model.has_weights else 'round')}"
    return replace(rung, separates=True, layers=layers, outcome=outcome)


def _timed_verdict(trial: Run, subject: Subject, seconds: float) -> ModelVerdict:
    model, limit = trial.model, within(seconds, trial)
    start = time.perf_counter()
    try:
        with limit:
            rung = _verdict(trial, subject)
    except ExplorerError as error:
        outcome = "past a limit" if isinstance(error, LimitError) else "cannot run"
        outcome = "out of time" if isinstance(error, UndecidedError) else outcome
        rung = ModelVerdict(model.name, trial.label, note=str(error), outcome=outcome)
    return replace(rung, seconds=time.perf_counter() - start)


def compare_models(
    run: Run, subject: Subject, seconds: float, starting: Callable[[], object] = lambda: None
) -> Iterator[ModelVerdict]:
    """Each model gets the run's input and depth, and `seconds` to work. The run's own model keeps its options.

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
        readers = ", ".join(
            model.title for model in all_models().values() if model.reads_relations and model.has_weights
        )
        notes.append(f"Only {readers} and the tests are given the relations and node types.")
    if run.structure.weights is not None:
        notes.append("1-WL adds up the edge weights of each colour here, so a mean or a maximum may see more.")
    if run.graph.loop_count:
        notes.append("GCN and GAT tell a loop from a neighbour, which 1-WL cannot, so they may see more.")
    return notes
