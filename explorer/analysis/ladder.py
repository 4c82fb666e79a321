"""Every model's verdict on one pair, cheapest first."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from explorer import progress
from explorer.analysis.deadline import within
from explorer.analysis.pairs import GraphPair, Subject
from explorer.analysis.run import Run
from explorer.errors import ExplorerError, LimitError, UndecidedError
from explorer.graph import Graph
from explorer.models import (
    Reference,
    all_models,
    reference_model,
)
from explorer.models.declarations import Verdict
from explorer.models.roles import MessagePassingNetwork
from explorer.models.settings import STABLE
from explorer.prose import counted, listed
from explorer.refinement.budget import Budget

_VERDICTS_KEPT = 500
#: A click in the ladder switches the model, and the other verdicts must not be computed again for that.
_known: WeakKeyDictionary[Graph, dict[str, "ModelVerdict"]] = WeakKeyDictionary()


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
    result = ModelVerdict(run.model.name, run.label)
    if not subject.comparable(run):
        return replace(result, outcome="not comparable", note="its anchors or signs are chosen for each graph")
    is_search = Reference.ISOMORPHISM_TEST in run.model.serves_as
    if is_search and isinstance(subject, GraphPair) and run.settings.layers != 0:
        layers = None if subject.symmetric(run, Budget(math.inf)) else 1  # one search, where the orbits take many
    elif run.settings.layers == STABLE:
        layers = subject.needed_depth(run)
    elif run.depth == 0:
        layers = 0 if subject.separated(run, 0) else None
    else:
        layers = subject.needed_depth(run) if subject.separated(run, run.depth) else None
    verdict = run.verdict_on(subject.level)
    result = replace(result, verdict=verdict, note="" if run.verdict == "exact" else run.verdict)
    if layers is None:
        outcome = "alike on average" if verdict == "statistical" else "does not separate"
        return replace(result, separates=False, outcome=outcome)
    outcome = "separates"
    if verdict == "bound":
        outcome = "may separate"
        result = replace(result, note=f"only an upper bound: {run.why_only_bound(subject.level)}")
    if layers and not is_search:
        outcome += f", {counted(layers, 'layer' if run.model.has_weights else 'round')}"
    return replace(result, separates=True, layers=layers, outcome=outcome)


def _measured_verdict(run: Run, subject: Subject) -> ModelVerdict:
    """The user's own model has only the weights and the layers that it came with."""
    if run.is_within_noise(subject.first, subject.second, subject.level):
        note = "renumbering moves its output as much as they differ"
        return ModelVerdict(run.model.name, run.label, note=note, outcome="not comparable")
    separates = not subject.collides(run, run.depth)
    outcome = "separates" if separates else "no difference seen"
    note = "measured with these weights"
    return ModelVerdict(run.model.name, run.label, separates, note=note, outcome=outcome, verdict=run.verdict)


def _timed_verdict(trial: Run, subject: Subject, seconds: float) -> ModelVerdict:
    model = trial.model
    limit = within(seconds, trial, runs_weights=not model.has_ideal)
    start = time.perf_counter()
    try:
        with limit:
            result = _verdict(trial, subject) if model.has_ideal else _measured_verdict(trial, subject)
    except ExplorerError as error:
        if isinstance(error, UndecidedError):
            outcome = "out of time"
        elif isinstance(error, LimitError):
            outcome = "past a limit"
        else:
            outcome = "cannot run"
        result = ModelVerdict(model.name, trial.label, note=str(error), outcome=outcome)
    return replace(result, seconds=time.perf_counter() - start)


def compare_models(
    run: Run, subject: Subject, seconds: float, starting: Callable[[], object] = lambda: None
) -> Iterator[ModelVerdict]:
    """Each model gets the run's input and depth, and `seconds` to work. The run's own model keeps its options,
    and comes last if it is the user's.

    `starting` is called before each verdict that is not known yet.
    """
    subject.history(run.wl)  # bad input is an error, not a column of missing verdicts
    known = _known.setdefault(run.graph, {})
    if len(known) > _VERDICTS_KEPT:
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
    if not run.model.has_ideal:  # never remembered: its file may change
        starting()
        yield _timed_verdict(run, subject, seconds)


def input_notes(run: Run) -> list[str]:
    """What holds for every model's input, and where their inputs differ."""
    notes = run.varied(model=reference_model(Reference.WL_TEST).name).notes
    if not run.settings.use_relations and (run.graph.relations is not None or run.graph.node_types is not None):
        readers = ", ".join(
            model.title for model in all_models().values() if model.reads_relations and model.has_weights
        )
        notes.append(f"Only {readers} and the tests are given the relations and node types.")
    if run.structure.weights is not None:
        notes.append("1-WL adds up the edge weights of each colour here, so a mean or a maximum may see more.")
    if run.graph.loop_count:
        networks = [model for model in all_models().values() if isinstance(model, MessagePassingNetwork)]
        titles = listed([model.title for model in networks if model.replaces_loops])
        notes.append(f"{titles} tell a loop from a neighbour, which 1-WL cannot, so they may see more.")
    return notes
