"""A lesson on paper: a worksheet, or its answer key, as one HTML file that prints."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from pathlib import Path

import numpy as np

from explorer import progress
from explorer.arrays import class_count
from explorer.errors import ExplorerError
from explorer.files import guarding, replacing
from explorer.lessons import playing
from explorer.lessons.drafts import answer_in_words
from explorer.lessons.evidence import Picture, answer_picture, engine_reason, picture_of
from explorer.lessons.lesson import Lesson, Step
from explorer.lessons.markup import paragraphs
from explorer.lessons.playing import Staged
from explorer.prose import counted
from explorer.scene.items import Formula, Highlight, Overlay, Scene
from explorer.scene.palette import LIGHT
from explorer.scene.svg import to_svg
from explorer.views import Context
from explorer.views.graph import graph_scene
from explorer.workspace.document import Document

SUFFIX = ".html"
_PICTURE_WIDTH = 330
_PICTURE_HEIGHT = 190
_FORMULA_SIZE = 16.0
#: How near a node may be to an edge, as a share of the edge's length.
_CLEARANCE = 0.12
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


def _passes_over_a_node(document: Document, ends: tuple[int, ...]) -> bool:
    parts = document.whole.parts
    start, end = document.positions[list(ends)]
    others = document.positions[np.setdiff1d(np.flatnonzero(parts == parts[ends[0]]), ends)] - start
    edge = end - start
    along = others @ edge
    across = np.abs(others @ np.array([-edge[1], edge[0]]))
    squared_length = edge @ edge
    return bool(((along > 0) & (along < squared_length) & (across < _CLEARANCE * squared_length)).any())


def added_edge_overlay(picture: Picture) -> Overlay:
    """An added edge is traced. Where it would hide under a node it fades, and a bowed one stands for it."""
    graph = picture.document.whole
    highlights = []
    is_hidden = np.zeros(graph.edge_count, dtype=bool)
    for ends in picture.added_edges:
        is_this_edge = (graph.sources == ends[0]) & (graph.targets == ends[1])
        if not graph.directed:
            is_this_edge |= (graph.sources == ends[1]) & (graph.targets == ends[0])
        if _passes_over_a_node(picture.document, ends):
            highlights.append(Highlight(LIGHT.bad, links=np.array([ends])))
            is_hidden |= is_this_edge
        else:
            highlights.append(Highlight(LIGHT.bad, edges=np.flatnonzero(is_this_edge)))
    if not is_hidden.any():
        return Overlay(highlights=tuple(highlights))
    return Overlay(np.arange(graph.node_count), tuple(highlights), lit_edges=np.flatnonzero(~is_hidden))


def _caption(picture: Picture, context: Context) -> str:
    run = picture.run
    word = "layer" if run.model.has_weights else "round"
    if picture.layer:
        caption = f"Colours after {counted(picture.layer, word)} of {run.label}"
    elif class_count(context.classes(0)) == 1:
        caption = f"The input to {run.label}: all nodes start alike"
    else:
        caption = f"The input to {run.label}"
    return f"{caption}. Thick orange: added" if picture.added_edges else caption


def _figure(picture: Picture) -> str:
    document = picture.document
    if not document.node_count:
        return ""
    context = Context(
        picture.run,
        picture.layer,
        lambda: document.positions,
        picture.selection,
        (_PICTURE_WIDTH, _PICTURE_HEIGHT),
        colouring=picture.colouring,
        figure=True,
        legend=False,
    )
    caption = _caption(picture, context)
    image = _image(graph_scene(context, added_edge_overlay(picture), _PICTURE_HEIGHT), caption)
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"


def _asked(step: Step, staged: Staged) -> tuple[str, Picture]:
    """What follows the step's text on the worksheet, and what its picture shows."""
    if step.prediction is not None:
        boxes = "".join(f"<li>&#x2610; {escape(choice)}</li>" for choice in step.prediction.choices)
        return f"<ul>{boxes}</ul>", picture_of(playing.while_asking(staged, step.prediction))
    if step.task is not None:
        return 2 * '<div class="line"></div>', replace(picture_of(staged), layer=0)
    return "", picture_of(staged)


def _answered(step: Step, staged: Staged) -> tuple[str, Picture]:
    question = step.prediction or step.task
    assert question is not None
    picture = answer_picture(step, staged)
    why = _prose(question.explanation) or f"<p>{escape(engine_reason(step, picture))}</p>"
    return f"<p><b>Answer: {escape(answer_in_words(step))}</b></p>{why}", picture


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
