"""What bears out a question's answer: the run and the layer to picture, and the engine's reason."""

from dataclasses import dataclass, replace

from explorer.analysis.explain import explain
from explorer.analysis.run import Run
from explorer.lessons import playing
from explorer.lessons.lesson import Fact, Step
from explorer.lessons.measures import subject_named
from explorer.lessons.playing import Staged
from explorer.workspace.document import Document

_PAIR_FACTS = ("collide", "first_differ", "cause")
_FACTS_THAT_ARE_LAYERS = ("first_differ", "stable_at")
#: The facts that the nodes' colours show.
_COLOUR_FACTS = (*_PAIR_FACTS, "stable_at", "classes", "groups")


@dataclass(frozen=True)
class Picture:
    document: Document
    run: Run
    layer: int
    selection: tuple[int, ...]
    colouring: str
    #: The ends of the edges that a solution adds.
    added_edges: tuple[tuple[int, ...], ...] = ()


def picture_of(staged: Staged) -> Picture:
    run = Run(staged.document.whole, staged.document.settings)
    state = staged.state
    layer = min(state.get("layer", run.depth), run.depth)
    return Picture(staged.document, run, layer, tuple(state.get("selection", ())), state.get("colouring", "ideal"))


def _fact_asked(step: Step) -> Fact | None:
    if step.prediction is not None:
        return step.prediction.fact
    return step.task.goals[-1] if step.task is not None and step.task.goals else None


def _at_fact(picture: Picture, fact: Fact) -> Picture:
    run = Run(picture.document.whole, picture.document.settings.changed(**fact.changes))
    layer = run.depth if fact.layer is None else fact.layer
    if fact.measure in _FACTS_THAT_ARE_LAYERS:
        answer = playing.measure(fact, picture.document)
        if isinstance(answer, int):
            layer = answer
    if layer > run.depth:
        run = run.varied(layers=layer)
    return replace(picture, run=run, layer=layer)


def answer_picture(step: Step, staged: Staged) -> Picture:
    task = step.task
    added_edges: tuple[tuple[int, ...], ...] = ()
    if task is not None and task.by_hand:
        document = staged.document.with_settings(model="wl", layers=task.by_hand)
        return picture_of(replace(staged, document=document, state={"layer": task.by_hand}))
    if task is not None:
        solution = playing.solution_of(task, staged.document)
        staged = replace(staged, document=playing.solved(replace(task, solution=solution), staged.document))
        added_edges = tuple(tuple(map(staged.document.whole.index, ends)) for ends in solution.join)
    picture = replace(picture_of(staged), added_edges=added_edges)
    fact = _fact_asked(step)
    return _at_fact(picture, fact) if fact is not None and fact.measure in _COLOUR_FACTS else picture


def engine_reason(step: Step, picture: Picture) -> str:
    """Empty unless the question is about a pair."""
    fact = _fact_asked(step)
    if fact is None or fact.measure not in _PAIR_FACTS:
        return ""
    explanation = explain(picture.run, subject_named(picture.run, fact.of), picture.layer)
    return f"{explanation.headline} {explanation.reason}".strip()
