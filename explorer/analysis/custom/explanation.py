"""Why two items collide under the user's own model, read from its trace."""

from contextlib import suppress
from dataclasses import dataclass

from explorer.analysis.custom.baseline import baseline, rounds_of
from explorer.analysis.custom.collapse import item_classes, likely_reason, merging_step
from explorer.analysis.custom.finding import OTHER_SEEDS, other_seeds
from explorer.analysis.facts import seen_by_wl
from explorer.analysis.pairs import Subject
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.models import Cause
from explorer.models.custom.execution import Execution
from explorer.models.custom.steps import TraceStep
from explorer.prose import counted

WITHIN_NOISE = (
    "Its output changes with the numbering of the nodes, or from run to run, by as much as the two differ. "
    "Even two copies of one graph would differ."
)
#: A difference of this many tolerances did not vanish by rounding alone.
_CLEARLY = 1000


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause
    reason: str
    #: The step that merges them, and its name.
    step: int | None = None
    where: str | None = None
    #: The nodes that the reason speaks of.
    evidence: tuple[int, ...] = ()
    #: Whether a change of settings, or a built-in model, is a fair remedy. Most faults must be mended in the code.
    wants_usual_remedy: bool = False


def _differ(run: Run, own: Execution, subject: Subject, step: TraceStep, tolerance: float | None = None) -> bool:
    classes = item_classes(run.graph, own.trace, step, subject.level, tolerance)
    return bool(classes[subject.first] != classes[subject.second])


def _step_at(own: Execution, subject: Subject, layer: int) -> TraceStep:
    return own.trace.node_step_at(layer) if subject.level == "node" else own.trace.step_at(layer)


def _seed_that_separates(run: Run, subject: Subject, layer: int) -> int | None:
    for seed in other_seeds(run):
        with suppress(ExplorerError):
            other = run.own.with_seed(seed)
            if _differ(run, other, subject, _step_at(other, subject, layer)):
                return seed
    return None


def _scope(run: Run, seed: int | None) -> str:
    if seed is None:
        return f"{OTHER_SEEDS} other sets of weights merge them too."
    others = "Weights drawn afresh" if run.own.source.has_own_weights else f"Those of seed {seed}"
    return f"This is about these weights. {others} keep them apart."


def _collapse(run: Run, subject: Subject, layer: int) -> Diagnosis | None:
    own = run.own
    last = _step_at(own, subject, layer)
    step = merging_step(own.trace, last, lambda each: _differ(run, own, subject, each))
    if step is None:
        return None
    reason = likely_reason(own.trace, step)
    if _differ(run, own, subject, last, own.least_tolerance):
        clearly = min(_CLEARLY * own.tolerance, 0.1)
        if not any(_differ(run, own, subject, each, clearly) for each in own.trace.ancestors(last)):
            return None
        reason = f"Their difference has faded step by step, and there it falls below what {run.settings.dtype} holds."
    scope = _scope(run, _seed_that_separates(run, subject, layer))
    return Diagnosis(Cause.COLLAPSE, f"They differ until {step.described}. {reason} {scope}", step.index, step.where)


def _never_differed(run: Run, subject: Subject, layer: int) -> Diagnosis | None:
    own = run.own
    later = (k for k in range(layer + 1, run.depth + 1) if _differ(run, own, subject, _step_at(own, subject, k)))
    if (apart := next(later, None)) is not None:
        return Diagnosis(Cause.DEPTH, f"{run.label} first tells them apart at {run.layer_name(apart)}.")
    wl = baseline(run).wl_limit
    needed = subject.first_apart(wl)
    if needed is None:
        if subject.ever_apart(run.wl_limit):
            return Diagnosis(Cause.IGNORED, f"They differ only in parts of the input that {run.label} never reads.")
        return None
    fact = seen_by_wl(wl, subject)
    seen = f"1-WL separates them at round {needed}." + (f" {fact.sentence}" if fact else "")
    evidence = fact.nodes if fact else ()
    reach = rounds_of(run)
    if needed > reach:
        text = f"Too few layers: the messages of {run.label} travel {counted(reach, 'hop')}, and {seen}"
        return Diagnosis(Cause.DEPTH, text, evidence=evidence)
    seed = _seed_that_separates(run, subject, run.depth)
    text = f"They differ at no step of {run.label}, though {seen} {_scope(run, seed)}"
    if seed is not None:
        return Diagnosis(Cause.WEIGHTS, text, evidence=evidence, wants_usual_remedy=not own.source.has_own_weights)
    sums = all(getattr(layer, "aggr", None) in ("add", "sum") for layer in own.message_passing_modules)
    is_gin_already = sums and bool(own.message_passing_modules) and not own.divides_by_degree
    return Diagnosis(Cause.AGGREGATOR, text, evidence=evidence, wants_usual_remedy=not is_gin_already)


def _diagnosis(run: Run, subject: Subject, layer: int) -> Diagnosis | None:
    own = run.own
    last = _step_at(own, subject, layer)
    if _differ(run, own, subject, last):
        text = (
            f"Their nodes' rows differ, but the {run.settings.readout} that pools them loses that. "
            f"That readout is a setting, and no part of {run.label}."
        )
        return Diagnosis(Cause.READOUT, text, wants_usual_remedy=True)
    if (collapse := _collapse(run, subject, layer)) is not None:
        return collapse
    if _differ(run, own, subject, last, own.least_tolerance):
        text = f"Rounding hides it: these weights separate them in float64, but not in {run.settings.dtype}."
        return Diagnosis(Cause.ROUNDING, text, wants_usual_remedy=True)
    return _never_differed(run, subject, layer)


def diagnose(run: Run, subject: Subject, layer: int) -> Diagnosis | None:
    """Of two nodes or graphs that collide. None where the cause is not the model's: unused data, symmetry or 1-WL."""
    if not run.runs_user_code or subject.level == "link":
        return None
    return _diagnosis(run, subject, layer)
