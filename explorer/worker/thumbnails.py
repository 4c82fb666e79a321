"""Small pictures of the library's examples and the lessons, for the start page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, class_count
from explorer.lessons import all_lessons, playing
from explorer.lessons.lesson import Step
from explorer.library import all_examples
from explorer.models import Settings
from explorer.scene.palette import HUES, PALETTE, ClassStyles
from explorer.workspace import loading
from explorer.workspace.document import Document


class Subject(NamedTuple):
    kind: Literal["example", "lesson"]
    name: str


class Sketch(NamedTuple):
    """One graph of a thumbnail."""

    positions: Array
    #: A row of two nodes for each edge.
    edges: Array
    fills: Array


@cache
def _pictured_steps() -> dict[str, Step]:
    """For each lesson, its first step whose graphs no earlier lesson's thumbnail shows, if it has one."""
    shown: list[object] = []
    steps = {}
    for name, lesson in all_lessons().items():
        steps[name] = next((step for step in lesson.steps if step.set_up.source not in shown), lesson.steps[0])
        shown.append(steps[name].set_up.source)
    return steps


def _document(subject: Subject) -> Document:
    if subject.kind == "example":
        return Document(loading.example_drawings(all_examples()[subject.name]))
    step = _pictured_steps()[subject.name]
    return playing.stage(replace(step, formula=())).document  # typesetting would take most of the time


def thumbnail(subject: Subject) -> list[Sketch]:
    """Painted nodes keep their paint, and others show their classes after two layers, if not too many."""
    document = _document(subject)
    run = Run(document.whole, Settings(layers=2))
    classes = run.ideal(0 if class_count(run.ideal(0)) > 1 else 2)
    fills = ClassStyles.of(run.structure).fills(classes)
    if class_count(classes) > len(HUES):
        fills = np.where(np.bincount(classes)[classes] > 1, fills, PALETTE["grey"])
    sketches = []
    for side, drawing in enumerate(document.drawings):
        graph, first = drawing.graph, document.offset(side)
        edges = np.column_stack([graph.sources, graph.targets])
        sketches.append(Sketch(drawing.positions, edges, fills[first : first + graph.node_count]))
    return sketches


def thumbnails(subjects: Sequence[Subject], publish: Callable[[tuple[Subject, list[Sketch]]], None]) -> None:
    for subject in subjects:
        publish((subject, thumbnail(subject)))
