"""The check-up of the user's own model: each finding, with a witness that opens on the canvas."""

import numpy as np

from explorer.analysis.checkup import Finding, findings, hard_pair_finding, hard_pair_results
from explorer.analysis.placement import try_placing
from explorer.analysis.run import Run
from explorer.analysis.smoothing import profile
from explorer.errors import ExplorerError
from explorer.scene.items import Action, Scene
from explorer.scene.page import GAP, ROW, Button, Page
from explorer.views.base import TEST_MODEL, Context, View
from explorer.views.trace import STEP

_SIGN_WIDTH = 18.0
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


def _draw(page: Page, context: Context, finding: Finding) -> None:
    theme = page.theme
    middle = page.y + ROW / 2
    colour = {"good": theme.good, "bad": theme.bad, "plain": theme.ink}[finding.tone]
    page.text(page.margin, middle, _SIGNS[finding.tone], colour=colour, bold=True)
    end = page.text(page.margin + _SIGN_WIDTH, middle, finding.topic, colour=colour, bold=True)
    buttons = [] if context.figure else _buttons(context, finding)
    x = page.width - page.margin - sum(button.width + 4 for button in buttons) + 4
    words = page.column(page.inner_width - _SIGN_WIDTH)
    words.paragraph(finding.text)
    if x < end + GAP:
        words.buttons(buttons)
    else:
        for button in buttons:
            x = page.button(x, middle, button) + 4
    page.y += ROW + 1
    page.place(words.scene(), page.margin + _SIGN_WIDTH, page.y)
    page.y += words.y + 2


def _scene(context: Context, found: list[Finding]) -> Scene:
    page = context.page()
    for finding in sorted(found, key=lambda finding: list(_SIGNS).index(finding.tone)):
        _draw(page, context, finding)
    page.y += GAP
    page.note("All of this is measured on the graphs that are shown, and not proved.")
    if not context.figure:
        page.y -= 4
        page.note("After an edit to the file, press F5.")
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
