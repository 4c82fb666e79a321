"""Every model's verdict on the selected pair, arranged by what bounds what."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.analysis.hierarchy import ABOVE, BELOW, OUTSIDE, TIERS, Hierarchy
from explorer.analysis.ladder import ModelVerdict, compare_models, input_notes
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair, Subject, chosen_subject
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.models import Model, Option, Reference, all_models, reference_model
from explorer.models.settings import STABLE
from explorer.prose import listed
from explorer.scene.items import Action, Highlight, Overlay, Rect, Scene
from explorer.scene.lettering import text_width, wrapped
from explorer.scene.page import ROUNDING, ROW, SMALL, Page
from explorer.views.base import Context, View
from explorer.views.parts.cells import tint
from explorer.views.parts.controls import footnote, headline

_GAP = 16.0
_LINE = 13.0
#: The width of a card's sign, and of the margin at its right.
_SIGN, _PADDING = 18.0, 5.0
#: Where a tier would get a narrower column, the tiers are rows.
_NARROWEST = 108.0
_HINT = "Select two nodes to try every model on them, or four for two links. With two graphs open, select none."


class _Card(NamedTuple):
    model: Model
    title: str
    #: None until the model has been tried.
    verdict: ModelVerdict | None
    #: Whether there is a pair to try it on.
    has_subject: bool
    #: Whether it bounds the card before it in its tier.
    above_previous: bool

    @property
    def outcome(self) -> str:
        if self.verdict is None:
            return "waiting" if self.has_subject else ""
        return self.verdict.outcome.removeprefix("separates, ").replace("does not separate", "never")

    @property
    def line_width(self) -> float:
        """What it needs to stand on one line."""
        return _SIGN + text_width(self.title, SMALL, True) + 6 + text_width(self.outcome, SMALL) + _PADDING

    def lines(self, width: float) -> tuple[list[str], list[str]]:
        room = width - _SIGN - _PADDING
        return wrapped(self.title, SMALL, room, True), wrapped(self.outcome, SMALL, room)

    def height(self, width: float) -> float:
        return ROW if self.line_width <= width else _LINE * sum(map(len, self.lines(width))) + 7


def _sign(page: Page, verdict: ModelVerdict | None) -> tuple[str, int]:
    if verdict is None or verdict.separates is None:
        return "–", page.theme.muted
    if not verdict.separates:
        return "✗", page.theme.bad
    return ("?", page.theme.muted) if verdict.verdict == "bound" else ("✓", page.theme.good)


def _draw_card(page: Page, context: Context, card: _Card, rect: Rect) -> None:
    theme = page.theme
    verdict = card.verdict
    x, y, width, height = rect
    chosen = card.model is context.run.model and not context.figure
    fill = tint(page, theme.good) if verdict and verdict.separates else theme.panel
    page.box(rect, fill, theme.accent if chosen else 0, ROUNDING)
    sign, colour = _sign(page, verdict)
    if card.line_width <= width + 0.01 and height < 2 * _LINE + 7:
        top = y + height / 2
        page.text(x + _SIGN, top, card.title, SMALL, bold=True)
        page.text(x + width - _PADDING, top, card.outcome, SMALL, theme.muted, "end")
    else:
        title, outcome = card.lines(width)
        top = y + (height - _LINE * (len(title) + len(outcome) - 1)) / 2
        for number, line in enumerate(title):
            page.text(x + _SIGN, top + number * _LINE, line, SMALL, bold=True)
        for number, line in enumerate(outcome, len(title)):
            page.text(x + _SIGN, top + number * _LINE, line, SMALL, theme.muted)
    page.text(x + 5, top, sign, SMALL, colour, bold=True)
    if verdict is None:
        switch = Action(settings={"model": card.model.name, "init": "seeded"})
        page.spot(rect, hint=f"{card.title}. {card.model.summary}", action=switch)
        return
    layers = context.run.settings.layers
    if verdict.layers is not None and (layers == STABLE or verdict.layers > int(layers)):
        layers = verdict.layers
    action = Action(layer=verdict.layers, settings={"model": card.model.name, "init": "seeded", "layers": layers})
    note = f" ({verdict.note})" if verdict.note else ""
    hint = f"{card.title}: {verdict.outcome}{note}, in {verdict.cost}. {card.model.summary}"
    page.spot(rect, hint=hint, action=action)


def _cards(context: Context, subject: Subject | None, verdicts: dict[str, ModelVerdict]) -> dict[str, list[_Card]]:
    run = context.run
    level = "node" if subject is None else subject.level
    hierarchy = run.remembered(("hierarchy", level), lambda: Hierarchy(run, level))
    tiers: dict[str, list[_Card]] = {tier: [] for tier in TIERS}
    for model in all_models().values():
        tier = hierarchy.tier(model)
        title = run.label if model is run.model and run.settings.options else model.title
        above = tier == ABOVE and bool(tiers[tier]) and hierarchy.is_at_most(tiers[tier][-1].model, model)
        tiers[tier].append(_Card(model, title, verdicts.get(model.name), subject is not None, above))
    return tiers


def _draw_columns(page: Page, context: Context, tiers: dict[str, list[_Card]], width: float) -> None:
    """The tiers from left to right."""
    titles = {tier: wrapped(tier, SMALL, width) for tier in tiers}
    start = page.y
    top = page.y + _LINE * max(map(len, titles.values())) + 6
    spare = (page.room - (top - start)) / max(map(len, tiers.values())) - 3
    roomy_height = 0 if page.compact else min(spare, 56)
    for number, (tier, cards) in enumerate(tiers.items()):
        x, y = page.margin + number * (width + _GAP), top
        for row, line in enumerate(titles[tier]):
            page.text(x, start + 7 + row * _LINE, line, SMALL, page.theme.muted)
        if tier not in (BELOW, OUTSIDE):
            page.text(x - _GAP / 2, start + 7, "<", SMALL, anchor="middle", bold=True)
        for card in cards:
            if card.above_previous:
                page.text(x + width / 2, y + 5, "∧", SMALL, page.theme.muted, "middle", bold=True)
                y += 14
            height = max(card.height(width), roomy_height)
            _draw_card(page, context, card, (x, y, width, height))
            y += height + 3
        page.y = max(page.y, y - 3)


def _draw_rows(page: Page, context: Context, tiers: dict[str, list[_Card]], spread: float = 0) -> None:
    """The tiers from the top down. `spread` is added to the height of every card."""
    for tier, cards in tiers.items():
        if not cards:
            continue
        x = page.margin
        if tier not in (BELOW, OUTSIDE):
            x = page.text(x, page.y + 6, "∧", SMALL, bold=True) + 5
        page.text(x, page.y + 6, tier, SMALL, page.theme.muted)
        page.y += 15
        signs = [14 if card.above_previous else 0 for card in cards]
        widths = [min(card.line_width + sign, page.inner_width) for card, sign in zip(cards, signs, strict=True)]
        height = max((card.height(page.inner_width - sign) for card, sign in zip(cards, signs, strict=True)))
        height += spread
        for card, sign, (x, y, width, _) in zip(cards, signs, page.flow(widths, height, 3), strict=True):
            if sign:
                page.text(x + 5, y + height / 2, "<", SMALL, anchor="middle", bold=True)
            _draw_card(page, context, card, (x + sign, y, width - sign, height))
        page.y += 2


def _summary(run: Run, subject: Subject, verdicts: dict[str, ModelVerdict]) -> str:
    names = subject.names(run)
    sure = [each for each in verdicts.values() if each.separates and not each.note]
    chancy = [each.label for each in verdicts.values() if each.separates and each.verdict not in ("exact", "bound")]
    bounded = [each.label for each in verdicts.values() if each.separates and each.verdict == "bound"]
    if len(verdicts) < len(all_models()):
        return f"{names}: {len(verdicts)} of {len(all_models())} models tried so far."
    if sure:
        count = len(sure) + len(chancy)
        return f"{names}: {count} of {len(verdicts)} models separate them. The cheapest is {sure[0].label}."
    drawn = f" With this draw, {listed(chancy)} can." if chancy else ""
    if bounded:
        drawn += f" {listed(bounded)} may."
    if verdicts[reference_model(Reference.ISOMORPHISM_TEST).name].separates is False:
        alike = "isomorphic" if isinstance(subject, GraphPair) else "symmetric"
        return f"{names} are {alike}, so no model that ignores numbering separates them.{drawn}"
    return f"{names}: no model separates them for certain within its limits.{drawn}"


def _scene(context: Context, subject: Subject | None, verdicts: dict[str, ModelVerdict]) -> Scene:
    page = context.page()
    headline(page, context, _HINT if subject is None else _summary(context.run, subject, verdicts))
    notes = [
        "Given enough layers and sum readout, a model separates whatever those before a < or above a ∧ do.",
        "No other order is claimed.",
        "Random features are judged statistically, and P-GNN on one draw of anchors.",
    ]
    if not context.figure:
        notes.append("Click a model to switch to it.")
    stopped = [each for each in verdicts.values() if each.separates is None and each.outcome != "not comparable"]
    footnote(page, context, notes, [*input_notes(context.run), *(each.reason for each in stopped)])
    tiers = _cards(context, subject, verdicts)
    width = (page.inner_width + _GAP) / len(TIERS) - _GAP
    if width >= _NARROWEST:
        _draw_columns(page, context, tiers, width)
    else:
        trial = page.column(page.inner_width)
        _draw_rows(trial, context, tiers)
        rows = (trial.y - 17 * len(TIERS)) / (ROW + 3)
        _draw_rows(page, context, tiers, 0 if page.compact else float(np.clip((page.room - trial.y) / rows, 0, 10)))
    if not isinstance(subject, LinkPair):
        return page.scene()
    return page.scene(Overlay(highlights=(Highlight(context.theme.accent, links=subject.links, dash=(2, 1)),)))


def _subject(context: Context) -> Subject | None:
    """One node is tried against a node that it collides with, as in the Why panel."""
    if len(context.selection) == 1:
        node = context.selection[0]
        classes = context.run.actual(context.layer)
        twins = np.flatnonzero(classes == classes[node])
        if len(twins) > 1:
            return NodePair(node, int(twins[twins != node][0]))
    return chosen_subject(context.run, context.selection[: 2 if len(context.selection) > 4 else 4])


def build(context: Context) -> Scene:
    subject = _subject(context)
    if subject is None:
        return _scene(context, None, {})
    endless = Run(context.graph, replace(context.run.settings, layers=STABLE, trained=None))
    verdicts: dict[str, ModelVerdict] = {}
    try:
        for verdict in compare_models(
            endless, subject, context.options["seconds"], lambda: context.publish(_scene(context, subject, verdicts))
        ):
            verdicts[verdict.model] = verdict
    except ExplorerError as error:
        return context.message(f"{str(error)[:1].upper()}{str(error)[1:]}. {_HINT}")
    return _scene(context, subject, verdicts)


VIEWS = (
    View(
        "ladder",
        "Ladder",
        "Which models separate two nodes, two links or two graphs, at what depth and at what cost.",
        build,
        workspaces=("Compare",),
        rank=52,
        options=(Option("seconds", "Time for each model", 20.0, "Seconds before a model is given up.", (), 0, 86400),),
    ),
)
