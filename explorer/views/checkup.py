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
_LEAST_PADDING = 2.0
_WIDE_TEXT = 600.0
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


def _card(page: Page, context: Context, finding: Finding, width: float) -> Page:
    """A finding's words. They start on the line of the topic where that leaves them the width."""
    card = page.column(width - 2 * _PADDING)
    colour = _colour(page, finding)
    buttons = [] if context.figure else _buttons(context, finding)
    card.text(0, ROW / 2, _SIGNS[finding.tone], colour=colour, bold=True)
    end = card.text(_SIGN_WIDTH, ROW / 2, finding.topic, colour=colour, bold=True) + 2 * GAP
    x = card.width - sum(button.width + 4 for button in buttons) + 4
    if not buttons and card.width - end >= min(text_width(finding.text, SIZE), _WIDE_TEXT):
        words = card.column(card.width - end)
        words.paragraph(finding.text)
        card.place(words.scene(), end, 2)
        card.y = words.y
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


def _rows(page: Page, context: Context, found: list[Finding]) -> list[list[Finding]]:
    """A row for each finding. In a room that is too low for that, two short ones share a row."""
    tightest = sum(_card(page, context, each, page.inner_width).y + 2 * _LEAST_PADDING + _BETWEEN for each in found)
    if page.compact or tightest <= page.room:
        return [[finding] for finding in found]

    def is_short(finding: Finding) -> bool:
        return _card(page, context, finding, (page.inner_width - _BETWEEN) / 2).y <= ROW

    rows: list[list[Finding]] = []
    for finding in found:
        if rows and len(rows[-1]) == 1 and is_short(rows[-1][0]) and is_short(finding):
            rows[-1].append(finding)
        else:
            rows.append([finding])
    return rows


def _draw_cards(context: Context, found: list[Finding], page: Page) -> None:
    """The faults first. Spare room goes to the cards' padding."""
    rows = _rows(page, context, sorted(found, key=lambda finding: list(_SIGNS).index(finding.tone)))
    widths = [(page.inner_width + _BETWEEN) / len(row) - _BETWEEN for row in rows]
    cards = [[_card(page, context, finding, width) for finding in row] for row, width in zip(rows, widths, strict=True)]
    spare = page.room - sum(beside[0].y + _BETWEEN for beside in cards)
    padding = 3.0 if page.compact else float(np.clip(spare / max(2 * len(rows), 1), _LEAST_PADDING, _PADDING))
    for row, width, beside in zip(rows, widths, cards, strict=True):
        height = beside[0].y + 2 * padding
        for place, (finding, card) in enumerate(zip(row, beside, strict=True)):
            left = page.margin + place * (width + _BETWEEN)
            ground = page.theme.panel if finding.tone == "plain" else tint(page, _colour(page, finding))
            page.box((left, page.y, width, height), ground, rounding=ROUNDING)
            page.place(card.scene(), left + _PADDING, page.y + padding)
        page.y += height + _BETWEEN


def _scene(context: Context, found: list[Finding]) -> Scene:
    page = context.page()
    note = "Measured on the graphs shown, and not proved."
    page.footer.note(note if context.figure else f"{note} F5 reloads the file.")
    cards = Pane(partial(_draw_cards, context, found), 460)
    needed = sum(_card(page, context, finding, page.inner_width).y + _PADDING + _BETWEEN for finding in found)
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
