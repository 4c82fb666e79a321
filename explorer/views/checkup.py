"""The check-up of the user's own model: each finding, with a witness that opens on the canvas."""

from functools import partial

import numpy as np

from explorer.analysis.checkup import Finding, findings, hard_pair_finding, hard_pair_results
from explorer.analysis.placement import try_placing
from explorer.analysis.run import Run
from explorer.analysis.smoothing import profile
from explorer.errors import ExplorerError
from explorer.scene.items import Action, Scene
from explorer.scene.lettering import text_width
from explorer.scene.page import GAP, ROUNDING, ROW, SIZE, Button, Page
from explorer.scene.panes import Pane, panes
from explorer.views.base import TEST_MODEL, Context, View
from explorer.views.parts.cells import tint
from explorer.views.trace import STEP, draw_distinct_rows

_SIGN_WIDTH = 18.0
_PADDING = 9.0
_BETWEEN = 4.0
#: Where this much room is left, the trace's count of distinct rows shows below the findings.
_LEAST_CHART = 160.0
_SIGNS = {"bad": "✗", "good": "✓", "plain": ""}


def _witness(context: Context, finding: Finding) -> tuple[int, ...] | None:
    """The nodes to select. With none selected, the verdict is on the two graphs that are shown."""
    graph = context.graph
    if finding.nodes:
        return finding.nodes
    if not finding.graphs:
        return None
    return () if graph.graph_count <= 2 else tuple(np.flatnonzero(np.isin(graph.parts, finding.graphs)).tolist())


def _buttons(context: Context, finding: Finding) -> list[Button]:
    run = context.run
    witness = _witness(context, finding)
    buttons = []
    if witness is not None:
        buttons.append(Button("Show", Action(select=witness, layer=run.depth), "Select its witness on the canvas"))
    if finding.step is not None:
        # The trace shows rows of nodes, so a step after pooling opens on the last of those.
        step = [each for each in profile(run) if each.index <= finding.step][-1]
        opening = Action(select=witness, layer=step.layer, options={STEP.name: step.index}, tab="trace")
        buttons.append(Button("Go to the step", opening, "Open the trace at this step"))
    return buttons


def _colour(page: Page, finding: Finding) -> int:
    return {"good": page.theme.good, "bad": page.theme.bad, "plain": page.theme.ink}[finding.tone]


def _card(page: Page, context: Context, finding: Finding) -> Page:
    """A finding's words. A short one stands on the line of its topic."""
    card = page.column(page.inner_width - 2 * _PADDING)
    colour = _colour(page, finding)
    buttons = [] if context.figure else _buttons(context, finding)
    card.text(0, ROW / 2, _SIGNS[finding.tone], colour=colour, bold=True)
    end = card.text(_SIGN_WIDTH, ROW / 2, finding.topic, colour=colour, bold=True) + 2 * GAP
    x = card.width - sum(button.width + 4 for button in buttons) + 4
    if not buttons and end + text_width(finding.text, SIZE) <= card.width:
        card.text(end, ROW / 2, finding.text)
        card.explain_terms(end, ROW / 2, finding.text, SIZE)
        card.y = ROW
        return card
    words = card.column(card.width - _SIGN_WIDTH)
    words.paragraph(finding.text)
    if x < end:
        words.buttons(buttons)
    else:
        for button in buttons:
            x = card.button(x, ROW / 2, button) + 4
    card.y = ROW + 2 if buttons else ROW - 2
    card.place(words.scene(), _SIGN_WIDTH, card.y)
    card.y += words.y - 3
    return card


def _draw_cards(context: Context, found: list[Finding], page: Page) -> None:
    """The faults first. Spare room goes to the cards' padding."""
    found = sorted(found, key=lambda finding: list(_SIGNS).index(finding.tone))
    cards = [_card(page, context, finding) for finding in found]
    spare = page.room - sum(card.y + _BETWEEN for card in cards)
    padding = 3.0 if page.compact else float(np.clip(spare / max(2 * len(cards), 1), 2, _PADDING))
    for finding, card in zip(found, cards, strict=True):
        ground = page.theme.panel if finding.tone == "plain" else tint(page, _colour(page, finding))
        page.box((page.margin, page.y, page.inner_width, card.y + 2 * padding), ground, rounding=ROUNDING)
        page.place(card.scene(), page.margin + _PADDING, page.y + padding)
        page.y += card.y + 2 * padding + _BETWEEN


def _scene(context: Context, found: list[Finding]) -> Scene:
    page = context.page()
    note = "Measured on the graphs shown, and not proved."
    page.footer.note(note if context.figure else f"{note} F5 reloads the file.")
    cards = Pane(partial(_draw_cards, context, found), 460)
    needed = sum(_card(page, context, finding).y + _PADDING + _BETWEEN for finding in found)
    if context.run.runs_user_code and not context.figure and page.room - needed > _LEAST_CHART:
        chart = Pane(partial(draw_distinct_rows, context), 300, stretch=page.room / needed - 1)
        panes(page, cards, chart)
    else:
        panes(page, cards)
    return page.scene()


def _score(run: Run) -> Finding:
    try:
        return hard_pair_finding(hard_pair_results(run.settings))
    except ExplorerError as error:
        return Finding("plain", "Hard pairs", f"It could not run on them: {error}.")


def checkup_scene(context: Context) -> Scene:
    run = context.run
    if run.model.has_ideal:
        return context.message(
            "It runs your PyTorch model on this graph, and finds the steps at which different nodes get one output.",
            TEST_MODEL,
            title="The check-up is for your own model",
        )
    found = run.remembered("check-up", lambda: findings(run))
    if not run.runs_user_code:
        return _scene(context, found)

    def score() -> Finding:
        context.publish(_scene(context, [*found, Finding("plain", "Hard pairs", "Running…")]))
        return _score(run)

    scored = [*found, run.remembered("hard pairs", score)]

    def place() -> Finding:
        context.publish(_scene(context, [*scored, Finding("plain", "Hierarchy", "Running…")]))
        return try_placing(run.settings)[1]

    return _scene(context, [*scored, run.remembered("placement", place)])


VIEWS = (View("checkup", "Check-up", "What is wrong with your model, each with a witness.", checkup_scene, rank=5),)
