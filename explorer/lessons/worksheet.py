"""A lesson on paper: a worksheet, or its answer key, as one HTML file that prints."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from pathlib import Path

import numpy as np

from explorer import progress
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.files import guarding, replacing
from explorer.lessons import playing
from explorer.lessons.drafts import answer_in_words
from explorer.lessons.lesson import Lesson, Step
from explorer.lessons.markup import paragraphs
from explorer.lessons.playing import Staged
from explorer.prose import counted
from explorer.scene.items import Formula, Scene
from explorer.scene.palette import LIGHT
from explorer.scene.svg import to_svg
from explorer.views import Context
from explorer.views.graph import graph_scene

SUFFIX = ".html"
_PICTURE_WIDTH = 330
_PICTURE_HEIGHT = 190
_FORMULA_SIZE = 16.0
_STYLE = """
@page { margin: 16mm }
body { font: 11pt/1.4 system-ui, sans-serif; color: #111; background: #fff }
body { max-width: 180mm; margin: 0 auto; overflow-wrap: anywhere }
h1 { font-size: 17pt } h2 { font-size: 12pt; margin: 0 }
section { display: flex; gap: 6mm; border-top: 1px solid #bbb; padding: 4mm 0; break-inside: avoid }
section > div { flex: 1 } p { margin: .45em 0 } figure { margin: 0; width: 82mm }
img { display: block; max-width: 100% } figure img { width: 100% }
figcaption { font-size: 9pt; color: #555; text-align: center }
ul { list-style: none; padding: 0; margin: .4em 0 } li { margin: .25em 0 }
.line { border-bottom: 1px solid #888; height: 8mm }
"""


def _prose(text: str) -> str:
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(text) if paragraph)


def _image(scene: Scene, description: str) -> str:
    source = b64encode(to_svg(scene).encode()).decode()
    return f'<img src="data:image/svg+xml;base64,{source}" alt="{escape(description)}">'


def _formula(line: playing.Line, latex: str) -> str:
    width = line.width * _FORMULA_SIZE + 8
    height = line.height * _FORMULA_SIZE + 8
    outlines = [outline * _FORMULA_SIZE + np.array([4, 4]) for outline in line.outlines]
    item = Formula(latex, (0, 0, width, height), _FORMULA_SIZE, outlines, LIGHT.ink)
    return _image(Scene(width, height, [item], 0), latex)


def _figure(staged: Staged) -> str:
    document = staged.document
    if not document.node_count:
        return ""
    run = Run(document.whole, document.settings)
    layer = min(staged.state.get("layer", run.depth), run.depth)
    selection = tuple(staged.state.get("selection", ()))
    size = _PICTURE_WIDTH, _PICTURE_HEIGHT
    colouring = staged.state.get("colouring", "ideal")
    context = Context(
        run, layer, lambda: document.positions, selection, size, colouring=colouring, figure=True, legend=False
    )
    word = "layer" if run.model.has_weights else "round"
    caption = f"Colours after {counted(layer, word)} of {run.label}" if layer else f"The input to {run.label}"
    picture = _image(graph_scene(context, None, _PICTURE_HEIGHT), caption)
    return f"<figure>{picture}<figcaption>{escape(caption)}</figcaption></figure>"


def _asked(step: Step, staged: Staged) -> tuple[str, Staged]:
    """What follows the step's text on the worksheet, and what its picture shows."""
    if step.prediction is not None:
        boxes = "".join(f"<li>☐ {escape(choice)}</li>" for choice in step.prediction.choices)
        return f"<ul>{boxes}</ul>", playing.while_asking(staged, step.prediction)
    if step.task is not None:
        return 2 * '<div class="line"></div>', replace(staged, state={**staged.state, "layer": 0})
    return "", staged


def _answered(step: Step, staged: Staged) -> tuple[str, Staged]:
    question = step.prediction or step.task
    assert question is not None
    if step.task is not None:
        staged = replace(staged, document=playing.solved(step.task, staged.document))
    return f"<p><b>Answer: {escape(answer_in_words(step))}</b></p>{_prose(question.explanation)}", staged


def _sections(lesson: Lesson, is_key: bool) -> Iterator[str]:
    number = 0
    for index, step in enumerate(lesson.steps):
        progress.report("Drawing the steps", index / len(lesson.steps))
        if is_key and not step.question:
            continue
        staged = playing.stage(step)
        heading = step.title
        if step.question:
            number += 1
            heading = f"Question {number}. {step.title}"
        introduction = ""
        if not is_key:
            introduction = _prose(step.text) + "".join(map(_formula, staged.formula, step.formula))
        ending, shown = _answered(step, staged) if is_key else _asked(step, staged)
        words = f"<h2>{escape(heading)}</h2>{introduction}{_prose(step.question)}{ending}"
        yield f"<section><div>{words}</div>{_figure(shown)}</section>"


def paper_html(lesson: Lesson, is_key: bool) -> str:
    title = escape(f"{lesson.title}: answer key" if is_key else lesson.title)
    name_line = "" if is_key else f"<p>Name: {40 * '_'}</p>"
    head = f'<meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    body = f"<h1>{title}</h1>{name_line}{''.join(_sections(lesson, is_key))}"
    return f"<!doctype html>\n<html><head>{head}</head><body>{body}</body></html>\n"


def write_paper(lesson: Lesson, path: Path, is_key: bool) -> None:
    if path.suffix.lower() != SUFFIX:
        raise ExplorerError(f"{path}: the name must end in {SUFFIX}; a browser prints that, or saves it as PDF")
    if is_key and not any(step.question for step in lesson.steps):
        raise ExplorerError(f"“{lesson.title}” has no questions, so it has no answer key")
    with guarding([path]):
        text = paper_html(lesson, is_key)
        with replacing(path) as temporary:
            temporary.write_text(text, encoding="utf-8")
