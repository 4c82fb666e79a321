"""The check-up of the user's own model."""

from explorer.analysis.checkup import Finding, findings, hard_pair_finding, hard_pair_results
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.models.custom.model import TableModel
from explorer.scene.items import Action, Scene
from explorer.scene.page import GAP, ROW, Button, Page
from explorer.views.base import Context, View

_TOPIC_WIDTH = 140.0
_SIGN_WIDTH = 18.0
#: On a narrower page a finding's text stands below its topic.
_WIDE = 620.0
_SIGNS = {"good": "✓", "bad": "✗", "plain": ""}


def _draw(page: Page, context: Context, finding: Finding) -> None:
    theme = page.theme
    middle = page.y + ROW / 2
    colour = {"good": theme.good, "bad": theme.bad, "plain": theme.ink}[finding.tone]
    page.text(page.margin, middle, _SIGNS[finding.tone], colour=colour, bold=True)
    page.text(page.margin + _SIGN_WIDTH, middle, finding.topic, colour=colour, bold=True)
    show = Button("Show", Action(select=finding.nodes), "Select these nodes")
    if finding.nodes and not context.figure:
        page.button(page.width - page.margin - show.width, middle, show)
    if page.width >= _WIDE:
        indent = _TOPIC_WIDTH
        width = page.inner_width - _TOPIC_WIDTH - show.width - GAP
        page.y += 2
    else:
        indent = _SIGN_WIDTH
        width = page.inner_width - _SIGN_WIDTH
        page.y += ROW
    words = page.column(width)
    words.paragraph(finding.text)
    page.place(words.scene(), page.margin + indent, page.y)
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
