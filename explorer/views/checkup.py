"""The check-up of the user's own model."""

from explorer.analysis.checkup import Finding, findings, hard_pair_finding, hard_pair_results
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.models.custom.model import TableModel
from explorer.scene.items import Action, Scene
from explorer.scene.page import SIZE, Page
from explorer.views.base import Context, View

_TOPIC_WIDTH, _BUTTON_WIDTH = 122, 56
_SIGNS = {"good": "✓", "bad": "✗", "plain": ""}


def _draw(page: Page, context: Context, finding: Finding) -> None:
    theme, middle = page.theme, page.y + SIZE * 0.7
    colour = {"good": theme.good, "bad": theme.bad, "plain": theme.ink}[finding.tone]
    page.text(page.margin, middle, _SIGNS[finding.tone], colour=colour, bold=True)
    page.text(page.margin + 16, middle, finding.topic, colour=colour, bold=True)
    words = page.column(page.inner_width - _TOPIC_WIDTH - _BUTTON_WIDTH)
    words.paragraph(finding.text)
    page.place(words.scene(), page.margin + _TOPIC_WIDTH, page.y)
    if finding.nodes and not context.figure:
        x = page.width - page.margin - _BUTTON_WIDTH + 8
        page.button(x, middle, "Show", Action(select=finding.nodes), "Select these nodes")
    page.y += words.y + 2


def _scene(context: Context, found: list[Finding]) -> Scene:
    page = context.page()
    for finding in found:
        _draw(page, context, finding)
    if not context.figure:
        page.note(f"Set Layers to the depth of {context.run.label} for a fair match. F5 reads its file again.")
    return page.scene()


def _score(run: Run) -> Finding:
    try:
        return hard_pair_finding(hard_pair_results(run.settings))
    except ExplorerError as error:
        return Finding("bad", "Hard pairs", f"It could not run on them: {error}.")


def checkup_scene(context: Context) -> Scene:
    run = context.run
    if run.model.has_ideal:
        return context.message("The check-up is for your own model. Load one from the Model menu.")
    found = run.remembered("check-up", lambda: findings(run))
    if isinstance(run.model, TableModel):
        return _scene(context, found)

    def score() -> Finding:
        context.publish(_scene(context, [*found, Finding("plain", "Hard pairs", "Running…")]))
        return _score(run)

    return _scene(context, [*found, run.remembered("hard pairs", score)])


VIEWS = (
    View("checkup", "Check-up", "Your model against 1-WL, renumbering and the hard pairs.", checkup_scene, rank=5),
)
