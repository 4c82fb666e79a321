"""Sets up a lesson's steps and checks answers, tasks and claims. The window runs these in its workers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from explorer import progress
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.formats import ReadOptions
from explorer.lessons.lesson import Exercise, Fact, Lesson, Prediction, SetUp, Snapshot, Solution, Step
from explorer.lessons.measures import COMPARISONS, MEASURES, agree
from explorer.lessons.moves import MOVES
from explorer.lessons.packing import unpacked_project
from explorer.library import all_examples
from explorer.prose import shortened
from explorer.scene.lettering import typeset
from explorer.training import Plan, train
from explorer.views import hand
from explorer.workspace import editing, loading
from explorer.workspace.document import Document, Drawing
from explorer.workspace.multisets import with_bag

#: How many moves the search for a solution tries.
MAX_MOVES = 3000


class Line(NamedTuple):
    """A typeset line of a formula, at size 1."""

    outlines: Sequence[Array]
    width: float
    height: float


@dataclass(frozen=True)
class Staged:
    """A step that is ready to show."""

    document: Document
    #: As `Session.open` takes it.
    state: dict[str, Any]
    formula: tuple[Line, ...]
    notes: tuple[str, ...]


def typeset_line(latex: str) -> Line:
    try:
        return Line(*typeset(latex))
    except (ValueError, RecursionError) as error:
        raise ExplorerError(f"the formula {shortened(latex, 60)!r} cannot be typeset") from error


def _loaded(set_up: SetUp) -> loading.Loaded:
    source = set_up.source
    if isinstance(source, Path):
        return loading.load([source], ReadOptions(), {})
    if isinstance(source, bytes):
        return unpacked_project(source)
    if isinstance(source, Snapshot):
        return loading.Loaded(source.document, source.state, ())
    graphs = all_examples()[source].build() if isinstance(source, str) else source
    return loading.Loaded(Document(tuple(map(Drawing.of, graphs))), {}, ())


def stage(step: Step) -> Staged:
    loaded = _loaded(step.set_up)
    document = loaded.document
    state = {**loaded.state, **step.set_up.state}
    for changes in step.set_up.changes:
        document = document.with_settings(**changes)
    if step.set_up.select is not None:
        state["selection"] = [document.whole.index(name) for name in step.set_up.select]
    if step.task is not None and step.task.by_hand:
        state |= {"tab": "hand", "view_options": {"hand": {hand.ROUND.name: step.task.by_hand}}}
    return Staged(document, state, tuple(map(typeset_line, step.formula)), loaded.notes)


def while_asking(staged: Staged, prediction: Prediction) -> Staged:
    """The step as it shows while its question is open, so that the colours do not answer it."""
    document = staged.document.with_settings(**prediction.changes)
    return replace(staged, document=document, state={**staged.state, "layer": prediction.layer, "colour_by": "class"})


def measure(fact: Fact, document: Document) -> Any:
    run = Run(document.whole, document.settings.changed(**fact.changes))
    if fact.layer is not None and fact.layer > run.depth:
        run = run.varied(layers=fact.layer)
    return MEASURES[fact.measure].take(run, run.depth if fact.layer is None else fact.layer, fact.of)


def holds(fact: Fact, document: Document) -> bool:
    return COMPARISONS[fact.comparison](measure(fact, document), fact.value)


def right_choice(prediction: Prediction, document: Document) -> str:
    """The engine decides, whatever the lesson's author expected."""
    value = True if prediction.fact is None else measure(prediction.fact, document)
    for choice, stated in prediction.choices.items():
        if agree(value, stated):
            return choice
    raise ExplorerError(f"the engine's answer is {value!r}, which is not among the choices")


def unmet(goals: Sequence[Fact], document: Document) -> str | None:
    """What to tell the learner about the first goal that does not hold, or None if all do."""
    if not document.node_count:
        return "The canvas is empty."
    return next((goal.otherwise or "Not yet." for goal in goals if not holds(goal, document)), None)


def fault_in(task: Exercise, start: Document, attempt: Document) -> str | None:
    """What is wrong with the learner's attempt at a task that began with `start`, or None if it is a solution."""
    if task.allowed and not MOVES[task.allowed].was_made(start, attempt):
        return MOVES[task.allowed].reminder
    return unmet(task.goals, attempt)


def round_is_done(task: Exercise, start: Document, work: Mapping[str, Any]) -> bool:
    """For a task by hand. `work` is the view's options."""
    return hand.is_done(Run(start.whole, start.settings), work, task.by_hand)


def worked_round(task: Exercise, start: Document) -> dict[str, Any]:
    return hand.solution(Run(start.whole, start.settings), task.by_hand)


def solution_of(task: Exercise, document: Document) -> Solution:
    """The author's, or else the first of the allowed moves that meets the goals."""
    if task.solution is not None:
        return task.solution
    moves = MOVES[task.allowed].candidates(document)
    for move in islice(moves, MAX_MOVES):
        progress.report("Looking for a solution")
        try:
            if unmet(task.goals, _applied(move, task, document)) is None:
                return move
        except ExplorerError:  # as when a model does not take these graphs
            continue
    if next(moves, None) is not None:
        raise ExplorerError(f"none of the first {MAX_MOVES:,} moves does it; try a smaller graph")
    raise ExplorerError(f"it cannot be done by {MOVES[task.allowed].title}")


def solved(task: Exercise, document: Document) -> Document:
    return _applied(solution_of(task, document), task, document)


def _applied(solution: Solution, task: Exercise, document: Document) -> Document:
    for side, bag in enumerate(solution.bags):
        document = with_bag(document, side, bag)
    for ends in solution.join:
        document = editing.join(document, [document.whole.index(name) for name in ends], task.relation)
    for colour, names in solution.paint.items():
        document = editing.paint(document, [document.whole.index(name) for name in names], colour)
    document = document.with_settings(**solution.changes)
    if solution.train:
        document = replace(document, settings=train(document.whole, document.settings, Plan(solution.train)))
    return document


def _step_problems(step: Step) -> Iterator[str]:
    document = stage(step).document
    facts = {f"claim {number}": claim for number, claim in enumerate(step.claims, 1)}
    if step.prediction is not None and step.prediction.fact is not None:
        if step.prediction.fact.value is None:
            right_choice(step.prediction, document)
        else:
            facts["the answer"] = step.prediction.fact
    for name, fact in facts.items():
        value = measure(fact, document)
        if not COMPARISONS[fact.comparison](value, fact.value):
            stated = f"{fact.comparison.replace('_', ' ')} {fact.value!r}"
            yield f"{name} says that {fact.measure} {stated}, but the engine finds {shortened(repr(value), 200)}"
    if step.task is not None and not step.task.by_hand:
        if unmet(step.task.goals, document) is None:
            yield "the task is done before the learner starts"
        left = fault_in(step.task, document, solved(step.task, document))
        if left is not None:
            yield f"the solution does not meet the goals: {left}"


def problems(lesson: Lesson) -> list[str]:
    """Plays the lesson through, and lists each claim, answer or solution that the engine does not bear out."""
    found = []
    for number, step in enumerate(lesson.steps, 1):
        progress.report(f"Playing {lesson.title}", (number - 1) / len(lesson.steps))
        try:
            for problem in _step_problems(step):
                found.append(f"step {number}: {problem}")
        except ExplorerError as error:
            found.append(f"step {number}: {error}")
    return found
