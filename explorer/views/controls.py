"""What several views put around their content: a headline with buttons, hints, pages and legends."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.analysis.run import Run
from explorer.models import Option
from explorer.prose import shortened
from explorer.refinement.structure import Structure
from explorer.scene.items import Action, Item
from explorer.scene.lettering import text_width
from explorer.scene.page import SMALL, Page, dot, stroke
from explorer.scene.palette import relation_style
from explorer.views.base import Context

PAGE = Option("page", "Page", 1, "Which page of a long list to show.", least=1, most=1e9)
_LEGEND_KINDS = 12


class Button(NamedTuple):
    label: str
    action: Action
    hint: str = ""
    chosen: bool = False


class Paging(NamedTuple):
    shown: slice
    #: Such as "9–16 of 2,301"; empty when one page holds everything.
    span: str
    buttons: list[Button]


def paging(context: Context, count: int, per_page: int) -> Paging:
    """The items of the page that the option `PAGE` asks for."""
    last = max(1, -(-count // per_page))
    number = min(context.options.get(PAGE.name, 1), last)
    shown = slice((number - 1) * per_page, min(number * per_page, count))
    if last == 1:
        return Paging(shown, "", [])
    steps = (("‹", number - 1 or last, "The page before"), ("›", number % last + 1, "The next page"))
    buttons = [Button(label, Action(options={PAGE.name: to}), hint) for label, to, hint in steps]
    return Paging(shown, f"{shown.start + 1:,}–{shown.stop:,} of {count:,}", buttons)


def headline(page: Page, context: Context, text: str, buttons: Sequence[Button] = (), hint: str = "") -> None:
    """What the view finds, with buttons at its right. A figure gets neither them nor the hint on what to click."""
    buttons = () if context.figure else buttons
    taken = sum(text_width(button.label, SMALL + 1) + 20 for button in buttons)
    x = page.width - page.margin - taken
    for button in buttons:
        x = page.button(x + 4, page.y + 9, *button)
    words = page.column(max(page.inner_width - taken - 8 * bool(buttons), 120))
    if text and (context.legend or not context.figure):
        words.paragraph(text)
    if hint and not context.figure:
        words.y -= 3 * bool(text)
        words.note(hint)
    words.y = max(words.y, 23 * bool(buttons))
    page.side_by_side([words])


def footnote(page: Page, context: Context, notes: Sequence[str], omissions: Sequence[str] = ()) -> None:
    """How to read the view, which is part of its legend, and what it leaves out, which is always said."""
    if text := " ".join([*omissions, *(notes if context.legend else ())]):
        page.note(text)


def verdict_word(run: Run, level: str, apart: bool) -> str:
    """What a run's ideal partition says of two nodes or graphs. Under an upper bound only a collision is certain."""
    if not apart:
        return "collides"
    return "may separate" if run.verdict_on(level) == "bound" else "separates"


def local_name(context: Context, node: int) -> str:
    """A node's name where its graph is plain from the setting."""
    name = context.name(node)
    return name[2:] if context.graph.graph_count == 2 and name[:2] in ("A:", "B:") else name


def kind_style(structure: Structure, kind: int) -> tuple[int, tuple[float, ...]]:
    """A relation keeps the colour and dash that it has on the canvas."""
    relations = structure.graph.relations
    levels, name = (relations.levels or ()) if relations is not None else (), structure.kind_names[kind]
    return relation_style(levels.index(name) if name in levels else len(levels) + kind)


def kind_legend(structure: Structure, kinds: set[int]) -> list[tuple[Item, str]]:
    entries: list[tuple[Item, str]] = [
        (stroke(*kind_style(structure, kind)), shortened(structure.kind_names[kind], 40))
        for kind in sorted(kinds)[:_LEGEND_KINDS]
    ]
    return entries + [(dot(0), f"and {len(kinds) - _LEGEND_KINDS} more")] * (len(kinds) > _LEGEND_KINDS)
