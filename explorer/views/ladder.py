"""Every model's verdict on the selected pair, in a diagram of what bounds what. A narrow or low room gets a list."""

from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from explorer.analysis.hierarchy import ABOVE, OUTSIDE, TIERS, Group, Hierarchy, with_own_model
from explorer.analysis.ladder import ModelVerdict, compare_models, input_notes
from explorer.analysis.pairs import GraphPair, LinkPair, NodePair, Subject, chosen_subject
from explorer.analysis.placement import Placement, try_placing
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.library.separating_pairs import PAIRS, STRICT_ARROWS
from explorer.models import Model, Option, Reference, all_models, reference_model
from explorer.models.settings import STABLE
from explorer.prose import listed, shortened
from explorer.scene.items import Action, Highlight, Lines, Marks, Overlay, Polygons, Rect, Scene
from explorer.scene.lettering import text_width, wrapped
from explorer.scene.page import GAP, ROUNDING, ROW, SMALL, Page
from explorer.scene.panes import Pane, panes
from explorer.views.base import Context, View
from explorer.views.parts.cells import tint
from explorer.views.parts.controls import footnote, headline
from explorer.views.parts.order_diagram import EQUALS_GAP, arranged

_LINE = 13.0
#: The width of a card's sign, and of the margin at its right.
_SIGN = 18.0
_PADDING = 5.0
_BRIEF_PADDING = 4.0
_LEAST_ARROW = 17.0
_LONGEST_ARROW = 110.0
#: About the height of the diagram with short arrows.
_TIGHT_HEIGHT = 440.0
_TIER_TITLE = 17.0
#: In the list of tiers, the least width and the greatest height of a card that has a cell of a grid.
_CELL_WIDTH = 145.0
_CELL_HEIGHT = 52.0
#: Short, so that the card fits into any level of the diagram.
_OWN_TITLE = "Your model"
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
            return "…" if self.has_subject else ""
        return self.verdict.outcome.removeprefix("separates, ").replace("does not separate", "never")

    @property
    def line_width(self) -> float:
        """What it needs to stand on one line."""
        return _SIGN + text_width(self.title, SMALL, True) + 6 + text_width(self.outcome, SMALL) + _PADDING

    @property
    def widths(self) -> tuple[float, float, float]:
        """What it needs in brief with its title's words below each other, in brief, and on one line."""
        words = max(text_width(word, SMALL, True) for word in [*self.title.split(), "✓ 99"])
        whole = max(text_width(self.title, SMALL, True), words)
        return words + 2 * _BRIEF_PADDING, whole + 2 * _BRIEF_PADDING, self.line_width + 0.01

    def is_brief(self, width: float) -> bool:
        """Whether it has room only for its title, and below that a sign and a number of layers."""
        return width <= self.widths[1] < self.line_width

    def brief_title(self, width: float) -> list[str]:
        return wrapped(self.title, SMALL, width - _BRIEF_PADDING, True)

    def lines(self, width: float) -> tuple[list[str], list[str]]:
        room = width - _SIGN - _PADDING
        return wrapped(self.title, SMALL, room, True), wrapped(self.outcome, SMALL, room)

    def height(self, width: float) -> float:
        if self.is_brief(width):
            return _LINE * (len(self.brief_title(width)) + 1) + 5
        return ROW if self.line_width <= width else _LINE * sum(map(len, self.lines(width))) + 7


def _sign(page: Page, verdict: ModelVerdict | None) -> tuple[str, int]:
    if verdict is None or verdict.separates is None:
        return "–", page.theme.muted
    if not verdict.separates:
        return "✗", page.theme.bad
    return ("?", page.theme.muted) if verdict.verdict == "bound" else ("✓", page.theme.good)


def _write_brief(page: Page, card: _Card, rect: Rect) -> None:
    x, y, width, height = rect
    title = card.brief_title(width)
    lines = len(title) + 1 if card.has_subject else len(title)
    top = y + (height - _LINE * (lines - 1)) / 2
    for number, line in enumerate(title):
        page.text(x + width / 2, top + number * _LINE, line, SMALL, anchor="middle", bold=True)
    if not card.has_subject:
        return
    sign, colour = _sign(page, card.verdict)
    if card.verdict is not None and card.verdict.layers is not None:
        sign += f" {card.verdict.layers}"
    page.text(x + width / 2, top + len(title) * _LINE, sign, SMALL, colour, "middle")


def _write_in_full(page: Page, card: _Card, rect: Rect) -> None:
    x, y, width, height = rect
    muted = page.theme.muted
    if card.line_width <= width + 0.01 and height < 2 * _LINE + 7:
        top = y + height / 2
        page.text(x + _SIGN, top, card.title, SMALL, bold=True)
        page.text(x + width - _PADDING, top, card.outcome, SMALL, muted, "end")
    else:
        title, outcome = card.lines(width)
        top = y + (height - _LINE * (len(title) + len(outcome) - 1)) / 2
        for number, line in enumerate(title):
            page.text(x + _SIGN, top + number * _LINE, line, SMALL, bold=True)
        for number, line in enumerate(outcome, len(title)):
            page.text(x + _SIGN, top + number * _LINE, line, SMALL, muted)
    sign, colour = _sign(page, card.verdict)
    page.text(x + 5, top, sign, SMALL, colour, bold=True)


def _draw_card(page: Page, context: Context, card: _Card, rect: Rect) -> None:
    theme = page.theme
    verdict = card.verdict
    chosen = card.model is context.run.model and not context.figure
    fill = tint(page, theme.good) if verdict and verdict.separates else theme.panel
    page.box(rect, fill, theme.accent if chosen else 0, ROUNDING)
    write = _write_brief if card.is_brief(rect[2]) or not card.has_subject else _write_in_full
    write(page, card, rect)
    if not card.model.has_ideal:
        hint = f"{card.model.title}, measured with its own weights. Click for its check-up."
        page.spot(rect, hint=hint, action=Action(tab="checkup"))
        return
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


def _models(run: Run) -> list[Model]:
    return list({**all_models(), run.model.name: run.model}.values())


def _cards(
    context: Context, hierarchy: Hierarchy, subject: Subject | None, verdicts: dict[str, ModelVerdict]
) -> dict[str, list[_Card]]:
    run = context.run
    tiers: dict[str, list[_Card]] = {tier: [] for tier in TIERS}
    for model in _models(run):
        tier = hierarchy.tier(model)
        title = run.label if model is run.model and run.settings.options else model.title
        title = shortened(title, 34) if model.has_ideal else _OWN_TITLE
        above = tier == ABOVE and bool(tiers[tier]) and hierarchy.is_at_most(tiers[tier][-1].model, model)
        tiers[tier].append(_Card(model, title, verdicts.get(model.name), subject is not None, above))
    return tiers


def _strict_arrow(run: Run, weaker: Group, stronger: Group) -> tuple[str, str] | None:
    """The pairs are for default options."""
    arrows = (arrow for arrow in product(weaker, stronger) if arrow in STRICT_ARROWS)
    has_own_options = run.model.has_ideal and not run.model.has_default_options(run.settings)
    return next((arrow for arrow in arrows if not (has_own_options and run.model.name in arrow)), None)


def _draw_arrow(page: Page, context: Context, points: Array, weaker: Group, stronger: Group) -> None:
    """Along a line of points. Its knob opens the pair that shows the arrow to be strict."""
    theme = page.theme
    arrow = _strict_arrow(context.run, weaker, stronger)
    page.add(Lines(np.hstack([points[:-1], points[1:]]), theme.edge, 1.2, () if arrow else (3, 2)))
    along = (points[-1] - points[-2]) / np.linalg.norm(points[-1] - points[-2])
    across = np.array([-along[1], along[0]])
    head = [points[-1], points[-1] - 6 * along + 2.6 * across, points[-1] - 6 * along - 2.6 * across]
    page.add(Polygons(np.array([head]), theme.edge))
    if arrow is None or context.figure:
        return
    x, y = points[0] + (points[1] - points[0]) * min(0.4, 12 / (points[0, 1] - points[1, 1]))
    page.add(Marks(np.array([[x, y]]), 3.5, theme.accent))
    first, second = (all_models()[name].title for name in arrow)
    hint = f"Open {PAIRS[STRICT_ARROWS[arrow]].title}, which {second} separates and {first} never does."
    page.spot((x - 9, y - 7, 18, 14), hint=hint, action=Action(strict_arrow=arrow))


def _least_width(cards: dict[str, _Card], covers: list[tuple[Group, Group]], most: float) -> float | None:
    """About the least width that holds the diagram. None if even `most` does not."""
    widths = {name: card.widths[0] for name, card in cards.items()}
    tried = np.linspace(0.6 * most, most, 9).tolist()
    if not covers or arranged(covers, widths, most) is None:
        return None
    return min(width for width in tried if arranged(covers, widths, width) is not None)


def _draw_diagram(context: Context, cards: dict[str, _Card], covers: list[tuple[Group, Group]], page: Page) -> None:
    widths = {name: card.widths[0] for name, card in cards.items()}
    diagram = arranged(covers, widths, page.inner_width)
    assert diagram is not None
    for groups, style in product(diagram.levels, (1, 2)):  # each level takes the widest style that fits
        wider = {**widths, **{name: cards[name].widths[style] for name in chain(*groups)}}
        roomier = arranged(covers, wider, page.inner_width)
        if roomier is not None:
            diagram = roomier
            widths = wider
    outside = [card for name, card in cards.items() if name not in diagram.lefts]
    below = page.column(page.inner_width)
    _draw_tiers(below, context, {OUTSIDE: outside})
    heights = [max(cards[name].height(widths[name]) for name in chain(*groups)) for groups in diagram.levels]
    spare = page.room - sum(heights) - below.y - GAP
    gap = _LEAST_ARROW if page.compact else float(np.clip(spare / (len(heights) - 1), _LEAST_ARROW, _LONGEST_ARROW))
    tops = page.y + np.cumsum([0, *(height + gap for height in heights[:0:-1])])[::-1]

    def nearest_on(group: Group, x: float) -> float:
        """Near `x` on the group's edge. Places beyond its ends are drawn in, and not cut, so that arrows stay apart."""
        centre = diagram.centres[group]
        half = centre - diagram.lefts[group[0]] - 5
        return centre + half * float(np.tanh((x - centre) / max(half, page.inner_width / 4)))

    for weaker, stronger in covers:
        start = diagram.level_of(weaker)
        end = diagram.level_of(stronger)
        x = diagram.centres[weaker]
        if end == start + 1:
            x = nearest_on(weaker, diagram.centres[stronger])
        landing = page.margin + nearest_on(stronger, x)
        x += page.margin
        points = [(x, tops[start]), (landing, tops[end] + heights[end])]
        if end > start + 1:
            points.insert(1, (x, tops[end - 1]))
        _draw_arrow(page, context, np.array(points), weaker, stronger)
    for groups, top, height in zip(diagram.levels, tops, heights, strict=True):
        for group in groups:
            for name in group:
                left = page.margin + diagram.lefts[name]
                _draw_card(page, context, cards[name], (left, top, widths[name], height))
                if name != group[0]:
                    sign = "=" if cards[name].model.has_ideal else "≈"
                    page.text(left - EQUALS_GAP / 2, top + height / 2, sign, SMALL, anchor="middle")
    page.y = tops[0] + heights[0] + GAP
    if outside:
        page.side_by_side([below])


def _draw_cards(page: Page, context: Context, cards: list[_Card], least_height: float, in_grid: bool) -> None:
    signs = [14 if card.above_previous else 0 for card in cards]
    widths = [min(card.line_width + sign, page.inner_width) for card, sign in zip(cards, signs, strict=True)]
    if in_grid:
        widths = [(page.inner_width + 3) / _cells_across(page) - 3] * len(cards)
    heights = [card.height(width - sign) for card, width, sign in zip(cards, widths, signs, strict=True)]
    height = max(*heights, least_height)
    for card, sign, (x, y, width, _) in zip(cards, signs, page.flow(widths, height, 3), strict=True):
        if sign:
            page.text(x + 5, y + height / 2, "<", SMALL, anchor="middle", bold=True)
        _draw_card(page, context, card, (x + sign, y, width - sign, height))


def _draw_tiers(
    page: Page, context: Context, tiers: dict[str, list[_Card]], least_height: float = 0, in_grid: bool = False
) -> None:
    """The strongest on top, as in the diagram. In a strip, a tier's title stands beside its cards."""
    indent = max(text_width(tier, SMALL) for tier in tiers) + 10 if _is_strip(context) else 0
    for tier in [*reversed(TIERS[:-1]), OUTSIDE]:
        if not tiers.get(tier):
            continue
        page.text(page.margin, page.y + (ROW / 2 if indent else 6), tier, SMALL, page.theme.muted)
        rows = page.column(page.inner_width - indent)
        rows.y = 0 if indent else _TIER_TITLE - 2
        _draw_cards(rows, context, tiers[tier], least_height, in_grid)
        page.place(rows.scene(), page.margin + indent, page.y)
        page.y += rows.y if indent else rows.y + 2


def _is_strip(context: Context) -> bool:
    """Whether the room is too low for the diagram's levels, as it is below the graph."""
    width, height = context.size
    return height < 330 and width > 800 and not context.figure


def _cells_across(page: Page) -> int:
    return max(1, int(page.inner_width // _CELL_WIDTH))


def _draw_list(context: Context, tiers: dict[str, list[_Card]], page: Page) -> None:
    rows = sum(-(-len(cards) // _cells_across(page)) for cards in tiers.values())
    height = (page.room - _TIER_TITLE * len(TIERS)) / rows - 3
    if page.compact or _is_strip(context):
        _draw_tiers(page, context, tiers)
    elif height >= 2 * _LINE + 7:
        _draw_tiers(page, context, tiers, min(height, _CELL_HEIGHT), in_grid=True)
    else:
        trial = page.column(page.inner_width)
        _draw_tiers(trial, context, tiers)
        lines = (trial.y - _TIER_TITLE * len(TIERS)) / (ROW + 3)
        _draw_tiers(page, context, tiers, ROW + float(np.clip((page.room - trial.y) / lines, 0, 10)))


def _summary(run: Run, subject: Subject, verdicts: dict[str, ModelVerdict]) -> str:
    names = subject.names(run)
    sure = [each for each in verdicts.values() if each.separates and not each.note]
    chancy = [each.label for each in verdicts.values() if each.separates and each.verdict not in ("exact", "bound")]
    bounded = [each.label for each in verdicts.values() if each.separates and each.verdict == "bound"]
    if len(verdicts) < len(_models(run)):
        return f"{names}: {len(verdicts)} of {len(_models(run))} models tried so far."
    if sure:
        count = sum(bool(each.separates) for each in verdicts.values()) - len(bounded)
        return f"{names}: {count} of {len(verdicts)} models separate them. The cheapest is {sure[0].label}."
    drawn = f" {listed(chancy)} can, by a random draw." if chancy else ""
    if bounded:
        drawn += f" {listed(bounded)} may."
    if verdicts[reference_model(Reference.ISOMORPHISM_TEST).name].separates is False:
        alike = "isomorphic" if isinstance(subject, GraphPair) else "symmetric"
        paint = " Paint may break the symmetry." if isinstance(subject, NodePair) else ""
        return f"{names} are {alike}, so no model that ignores numbering separates them.{drawn}{paint}"
    return f"{names}: no model separates them for certain within its limits.{drawn}"


def _page(context: Context, subject: Subject | None, verdicts: dict[str, ModelVerdict], reading: list[str]) -> Page:
    page = context.page()
    headline(page, context, _HINT if subject is None else _summary(context.run, subject, verdicts))
    page.y += 2
    notes = [
        *reading,
        "No other order is claimed.",
        "Random features are judged by their mean over many draws, since one draw separates anything.",
        "P-GNN is judged on one draw of anchors.",
    ]
    stopped = [each for each in verdicts.values() if each.separates is None and each.outcome != "not comparable"]
    reasons = [each.reason for each in stopped]
    if len(stopped) > 1 and not context.figure:
        reasons = [f"{len(stopped)} models have no verdict; point at one for the reason."]
    footnote(page, context, notes, [*input_notes(context.run), *reasons])
    return page


def _scene(
    context: Context, subject: Subject | None, verdicts: dict[str, ModelVerdict], placement: Placement | None = None
) -> Scene:
    run = context.run
    level = "node" if subject is None else subject.level
    hierarchy = run.remembered(("hierarchy", level), lambda: Hierarchy(run, level))
    measured = []
    if placement is not None:
        hierarchy = with_own_model(run, level, placement)
        measured = [f"Your model's place is measured on {len(placement.separations)} pairs, and not proved."]
    tiers = _cards(context, hierarchy, subject, verdicts)
    cards = {card.model.name: card for card in chain(*tiers.values())}
    reading = [
        "Arrows point to stronger models, given enough layers and sum readout.",
        "A bare number counts the layers needed.",
    ]
    if not context.figure:
        reading.insert(1, "Click a dot for a pair that shows the gap.")
        reading.append("Click a model to switch to it.")
    covers = hierarchy.covers()
    width = None if _is_strip(context) else _least_width(cards, covers, context.page().inner_width)
    if width is None:
        reading = ["Given enough layers and sum readout, a model separates whatever those of a lower tier do."]
    page = _page(context, subject, verdicts, [*measured, *reading])
    if width is None:
        panes(page, Pane(partial(_draw_list, context, tiers), 3 * _CELL_WIDTH))
    else:
        # Longer arrows would fill a tall room too, but larger cards are easier to read.
        scale = (
            1.0 if page.compact else float(np.clip(min(page.inner_width / width, page.room / _TIGHT_HEIGHT), 1, 1.5))
        )
        diagram = page.column(max(page.inner_width / scale, width), page.room / scale)
        _draw_diagram(context, cards, covers, diagram)
        page.place(diagram.scene(), page.margin, page.y, scale)
        page.y += diagram.y * scale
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


def _finished(context: Context, subject: Subject | None, verdicts: dict[str, ModelVerdict]) -> Scene:
    """The user's own model takes a while to place, and stands outside the order until then."""
    run = context.run
    if not run.runs_user_code:
        return _scene(context, subject, verdicts)

    def place() -> Placement | None:
        context.publish(_scene(context, subject, verdicts))
        return try_placing(run.settings)[0]

    return _scene(context, subject, verdicts, run.remembered("place in the ladder", place))


def build(context: Context) -> Scene:
    subject = _subject(context)
    if subject is None:
        return _finished(context, None, {})
    endless = Run(context.graph, replace(context.run.settings, layers=STABLE, trained=None))
    if not context.run.model.has_ideal:
        endless = Run(context.graph, replace(context.run.settings, layers=STABLE))
    verdicts: dict[str, ModelVerdict] = {}
    try:
        for verdict in compare_models(
            endless, subject, context.options["seconds"], lambda: context.publish(_scene(context, subject, verdicts))
        ):
            verdicts[verdict.model] = verdict
    except ExplorerError as error:
        return context.message(f"{str(error)[:1].upper()}{str(error)[1:]}. {_HINT}")
    return _finished(context, subject, verdicts)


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
