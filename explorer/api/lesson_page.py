"""A lesson as one web page: its text, formulas and pictures, with questions that can be answered there."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

from explorer import progress
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.export.web_page import layered_figure, web_page
from explorer.files import PathLike, replacing
from explorer.lessons import playing
from explorer.lessons.lesson import Exercise, Lesson, Prediction, Step
from explorer.lessons.markup import paragraphs
from explorer.lessons.playing import Staged
from explorer.lessons.questions import hint_for
from explorer.scene.items import Scene
from explorer.scene.page import Page
from explorer.scene.palette import LIGHT
from explorer.scene.svg import to_svg
from explorer.views import Context, View, all_views
from explorer.views.graph import graph_scene

#: A step shows its own layer and those before it, and deeper ones up to this.
_MAX_LATER_LAYER = 8
_MAX_LAYERS = 60
_GRAPH_ROOM = 380, 380
_VIEW_ROOM = 440, 420
_FORMULA_SIZE = 21
#: The multiset lab is no view, and this one shows the same bags.
_IN_PLACE_OF_TABS = {"bags": "aggregators"}


def _prose(text: str) -> str:
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(text) if paragraph)


def _formula(latex: str, line: playing.Line) -> str:
    page = Page(line.width * _FORMULA_SIZE + 4, LIGHT, margin=2)
    page.formula(latex, _FORMULA_SIZE)
    return f'<p class="formula">{to_svg(page.scene())}</p>'


def _view_of(staged: Staged) -> View | None:
    tab = staged.state.get("tab", "")
    view = all_views().get(_IN_PLACE_OF_TABS.get(tab, tab))
    return None if view is None or view.name == "graph" else view


def _context(staged: Staged) -> Context:
    document = staged.document
    state = staged.state
    run = Run(document.whole, document.settings)
    layer = min(state.get("layer", run.depth), run.depth, _MAX_LAYERS)
    selection = tuple(state.get("selection", ()))
    context = Context(run, layer, lambda: document.positions, selection, _GRAPH_ROOM, figure=True, beside_graph=True)
    return replace(context, colouring=state.get("colouring", "ideal"))


def _scenes(staged: Staged, context: Context) -> list[Scene]:
    """The graph and, beside it, the step's view."""
    view = _view_of(staged)
    if view is None:
        return [graph_scene(context)]
    options = staged.state.get("view_options", {}).get(view.name, {})
    scene = view.scene(replace(context, size=_VIEW_ROOM, options=options))
    return [scene] if view.is_exercise else [graph_scene(context, scene.overlay), scene]


def _pictures(staged: Staged) -> str:
    if not staged.document.node_count:
        return ""
    context = _context(staged)
    last = max(context.layer, min(context.run.depth, _MAX_LATER_LAYER))
    return layered_figure([_scenes(staged, replace(context, layer=layer)) for layer in range(last + 1)], context.layer)


def _picture_while_open(staged: Staged) -> str:
    """Only the graph, at one layer and without a count of its classes, or else the exercise that is to be done."""
    if not staged.document.node_count:
        return ""
    context = replace(_context(staged), legend=False)
    view = _view_of(staged)
    if view is not None and view.is_exercise:
        return layered_figure([_scenes(staged, context)], 0)
    return layered_figure([[graph_scene(replace(context, size=(640, 380)))]], 0)


def _before_and_after(while_open: str, once_answered: str) -> str:
    return f'<div class="while-open">{while_open}</div><div class="once-answered" hidden>{once_answered}</div>'


def _question(question: Prediction | Exercise, asked: str, choices: str, reveal: str, explanation: str) -> str:
    button = f'<button class="reveal">{reveal}</button>' if reveal else ""
    return (
        f'<div class="question" data-hint="{escape(hint_for(question))}">{_prose(asked)}{choices}'
        f'<p class="outcome" aria-live="polite"></p>{_before_and_after(button, _prose(explanation))}</div>'
    )


def _prediction(prediction: Prediction, staged: Staged, reveals: bool) -> tuple[str, str]:
    """The question, and the pictures."""
    right = playing.right_choice(prediction, staged.document)
    choices = ""
    for choice in prediction.choices:
        mark = " data-right" if choice == right else ""
        choices += f'<button class="choice"{mark}>{escape(choice)}</button>'
    reveal = "Show the answer" if reveals else ""
    question = _question(prediction, f"**Predict.** {prediction.question}", choices, reveal, prediction.explanation)
    while_open = _picture_while_open(playing.while_asking(staged, prediction))
    return question, _before_and_after(while_open, _pictures(staged))


def _task(task: Exercise, staged: Staged, reveals: bool) -> tuple[str, str]:
    """A page cannot check a drawing, so the task is done on paper and then compared with a solution."""
    asked = f"**Your turn, on paper.** {task.instruction}"
    while_open = _picture_while_open(replace(staged, state={**staged.state, "layer": 0}))
    if not reveals:
        return _question(task, asked, "", "", ""), while_open
    solved = replace(staged, document=playing.solved(task, staged.document))
    question = _question(task, asked, "", "Show a solution", task.explanation)
    return question, _before_and_after(while_open, _pictures(solved))


def _step(lesson: Lesson, step: Step, number: int, papers: Sequence[str]) -> str:
    staged = playing.stage(step)
    if step.prediction is not None:
        question, pictures = _prediction(step.prediction, staged, lesson.reveals)
    elif step.task is not None:
        question, pictures = _task(step.task, staged, lesson.reveals)
    else:
        question = ""
        pictures = _pictures(staged)
    formulas = "".join(map(_formula, step.formula, staged.formula))
    reading = "".join(f'<p class="muted">{escape(paper)}</p>' for paper in papers)
    words = f"<h2>{escape(step.title)}</h2>{_prose(step.text)}{formulas}{question}{reading}"
    hidden = "" if number == 1 else " hidden"
    return f'<section class="step" id="step-{number}"{hidden}><div>{words}</div><div>{pictures}</div></section>'


def lesson_page(lesson: Lesson) -> str:
    count = len(lesson.steps)
    buttons = []
    sections = []
    for number, step in enumerate(lesson.steps, 1):
        progress.report(f"Drawing {lesson.title}", (number - 1) / count)
        buttons.append(f'<button aria-controls="step-{number}" title="{escape(step.title)}">{number}</button>')
        try:
            sections.append(_step(lesson, step, number, lesson.papers if number == count else ()))
        except ExplorerError as error:
            raise ExplorerError(f"{lesson.title}, step {number}: {error}") from error
    steps = f'<nav><button class="back">Back</button>{"".join(buttons)}<button class="next">Next</button></nav>'
    header = f"<header><h1>{escape(lesson.title)}</h1>{steps}</header>"
    return web_page(lesson.title, "\n".join([header, *sections]), LIGHT)


def write_lesson_page(lesson: Lesson, path: PathLike) -> None:
    if not str(path).lower().endswith(".html"):
        raise ExplorerError(f"{path}: a web page's name must end in .html")
    page = lesson_page(lesson)
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8")
