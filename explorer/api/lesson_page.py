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
from explorer.scene.palette import LIGHT, class_name
from explorer.scene.svg import to_svg
from explorer.views import Context, View, all_views
from explorer.views.graph import graph_scene
from explorer.views.parts.multisets import first_fresh_label

#: A step shows its own layer and those before it, and deeper ones up to this.
_MAX_LATER_LAYER = 8
_MAX_LAYERS = 60
#: page.css shares the width between the two in the same proportion.
_GRAPH_ROOM = 320, 380
_VIEW_ROOM = 400, 420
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


def _question(question: Prediction | Exercise, asked: str, controls: str, reveal: str) -> str:
    answered = _before_and_after(f'<button class="reveal">{reveal}</button>', _prose(question.explanation))
    return (
        f'<div class="question" data-hint="{escape(hint_for(question))}">{_prose(asked)}{controls}'
        f'<p class="outcome" aria-live="polite"></p>{answered}</div>'
    )


def _while_open(step: Step, staged: Staged) -> Staged:
    if step.prediction is not None:
        return playing.while_asking(staged, step.prediction)
    return replace(staged, state={**staged.state, "layer": 0})


def _unchecked(step: Step) -> str:
    """For a lesson that withholds its answers, which anyone could read in a page that checked them."""
    choices = () if step.prediction is None else step.prediction.choices
    listed = "".join(f"<li>{escape(choice)}</li>" for choice in choices)
    return f'<div class="question">{_prose(step.question)}<ul>{listed}</ul></div>'


def _prediction(prediction: Prediction, staged: Staged) -> str:
    right = playing.right_choice(prediction, staged.document)
    choices = ""
    for choice in prediction.choices:
        mark = " data-right" if choice == right else ""
        choices += f'<button class="choice"{mark}>{escape(choice)}</button>'
    return _question(prediction, f"**Predict.** {prediction.question}", choices, "Show the answer")


def _round_by_hand(task: Exercise, staged: Staged) -> str:
    """A menu of colours for each node."""
    context = _context(staged)
    classes = context.run.wl.ideal(task.by_hand).tolist()
    first = first_fresh_label(context.run.wl, task.by_hand)
    colours = "".join(f"<option>{class_name(first + number)}</option>" for number in range(len(classes)))
    menus = ""
    for node, number in enumerate(classes):
        name = escape(context.name(node))
        menu = f'<select data-name="{name}" data-class="{number}"><option></option>{colours}</select>'
        menus += f"<label>{name} → {menu}</label>"
    controls = f'{menus}<button class="check">Check</button>'
    return _question(task, f"**Your turn.** {task.instruction}", controls, "Show a solution")


def _answerable(step: Step, staged: Staged) -> tuple[str, Staged]:
    """The step's question, and what shows once it is answered."""
    if step.prediction is not None:
        return _prediction(step.prediction, staged), staged
    task = step.task
    assert task is not None
    if task.by_hand:
        done = {**staged.state, "view_options": {"hand": playing.worked_round(task, staged.document)}}
        return _round_by_hand(task, staged), replace(staged, state=done)
    # A page cannot check a drawing.
    question = _question(task, f"**Your turn, on paper.** {task.instruction}", "", "Show a solution")
    return question, replace(staged, document=playing.solved(task, staged.document))


def _step(lesson: Lesson, step: Step, number: int, papers: Sequence[str]) -> str:
    staged = playing.stage(step)
    if not step.question:
        question = ""
        pictures = _pictures(staged)
    elif lesson.reveals:
        question, answered = _answerable(step, staged)
        pictures = _before_and_after(_picture_while_open(_while_open(step, staged)), _pictures(answered))
    else:
        question = _unchecked(step)
        pictures = _picture_while_open(_while_open(step, staged))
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
    footer = '<p class="muted">A lesson of GNN Explorer. To click in the pictures or to draw, open it in the app.</p>'
    return web_page(lesson.title, "\n".join([header, *sections, footer]), LIGHT)


def write_lesson_page(lesson: Lesson, path: PathLike) -> None:
    if not str(path).lower().endswith(".html"):
        raise ExplorerError(f"{path}: a web page's name must end in .html")
    page = lesson_page(lesson)
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8")
