"""What a lesson holds. All of it is data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from explorer.graph import Graph
from explorer.workspace.document import Document

#: For `Settings.changed`.
Changes = Mapping[str, Any]


@dataclass(frozen=True)
class Fact:
    """A statement about the workspace that the engine can measure."""

    #: One of `measures.MEASURES`.
    measure: str
    #: Names of nodes; "A" or "B" where the measure is of one graph.
    of: tuple[str, ...]
    #: None is the last layer.
    layer: int | None
    changes: Changes
    #: "is", "is_not", "at_least" or "at_most".
    comparison: str
    #: None in an answer that is left to the engine.
    value: Any
    #: As a task's goal: what to tell the learner while it does not hold.
    otherwise: str = ""


@dataclass(frozen=True)
class Prediction:
    question: str
    #: Each answer, with the value of the fact that would make it right. Without a fact, the right one has True.
    choices: Mapping[str, Any]
    fact: Fact | None
    explanation: str
    #: What the canvas shows while the question is open.
    layer: int = 0
    changes: Changes = field(default_factory=dict)
    #: Given after a wrong answer.
    hint: str = ""


@dataclass(frozen=True)
class Solution:
    #: Pairs of node names.
    join: tuple[tuple[str, ...], ...] = ()
    #: The nodes to paint in each colour.
    paint: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    bags: tuple[tuple[str, ...], ...] = ()
    changes: Changes = field(default_factory=dict)
    #: A task of `training.TASKS`.
    train: str = ""


@dataclass(frozen=True)
class Exercise:
    instruction: str
    goals: tuple[Fact, ...]
    #: Without one, the engine searches among the moves that are `allowed`.
    solution: Solution | None
    explanation: str
    #: The canvas tool that the learner is handed.
    tool: str = "select"
    #: That of the edges which the learner and the solution draw.
    relation: str | None = None
    hint: str = ""
    #: One of `moves.MOVES`, or "" where the goals alone say what may change.
    allowed: str = ""
    #: Whether the step's view is needed for the task, and so stays while it is open.
    shows_view: bool = False
    #: The WL round to be worked in the view "hand". Such a task has no goals.
    by_hand: int = 0


@dataclass(frozen=True)
class Snapshot:
    """What the window showed, as a project file holds it."""

    document: Document
    state: Mapping[str, Any]


#: A project file, its bytes from a packed lesson, or what it would hold.
Project = Path | bytes | Snapshot


@dataclass(frozen=True)
class SetUp:
    #: The graphs themselves, the name of an example, or a project.
    source: tuple[Graph, ...] | str | Project
    #: Applied in turn.
    changes: tuple[Changes, ...] = ()
    select: tuple[str, ...] | None = None
    #: Those parts of the session's state that the lesson gives.
    state: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    set_up: SetUp
    #: Lines of LaTeX.
    formula: tuple[str, ...] = ()
    #: A panel to bring up.
    panel: str = ""
    prediction: Prediction | None = None
    task: Exercise | None = None
    claims: tuple[Fact, ...] = ()
    #: The step's keys as the file has them, for the editor.
    written: Mapping[str, Any] = field(default_factory=dict)
    #: Whether the verdict and the view are put away.
    graph_alone: bool = False

    @property
    def question(self) -> str:
        """Empty in a step that only shows something."""
        if self.prediction is not None:
            return self.prediction.question
        return "" if self.task is None else self.task.instruction


@dataclass(frozen=True)
class Lesson:
    #: What `find_lesson` finds it by: for a teacher's own, the whole path.
    name: str
    title: str
    chapter: str
    summary: str
    steps: tuple[Step, ...]
    papers: tuple[str, ...] = ()
    #: Whether the learner may ask to be shown an answer.
    reveals: bool = True
