"""What views put around their content: a headline with buttons, footnotes, and pages of a long list."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.models import Option
from explorer.scene.items import Action
from explorer.scene.lettering import text_width, wrapped
from explorer.scene.page import GAP, LINE, ROW, SIZE, SMALL, Button, LegendEntry, Page
from explorer.scene.table import BELOW_TABLE
from explorer.views.base import Context

PAGE = Option("page", "Page", 1, "Which page of a long list to show.", least=1, most=1e9)
BACK_TO_STEP = Button("‹ Step", Action(tab="step"), "Back to the Step view, whose tab this one has taken")
#: The height of the line that `pager` writes.
PAGER = ROW + 4
#: Paper has no buttons to turn the page, so a list gets at least this many rows.
_ROWS_IN_FIGURE = 12
#: On screen, longer notes would crowd out the picture, and so wait under the mouse.
_MAX_NOTE_LINES = 2
#: In characters. What is shorter only leads up to its colon, as "Of the 661 test edges" does.
_SHORTEST_STATEMENT = 32
_MORE = "More on reading this"


def headline(page: Page, context: Context, text: str, buttons: Sequence[Button] = (), hint: str = "") -> None:
    """What the view finds, with its buttons. A figure gets neither them nor the hint on what to click."""
    if context.figure:
        if context.legend:
            page.paragraph(text)
        return
    if context.presenting:
        hint = ""
    buttons_width = sum(button.width + 4 for button in buttons)
    buttons_beside = 0 < buttons_width < 0.4 * page.inner_width
    words = page.column(page.inner_width - buttons_width - GAP if buttons_beside else page.inner_width)
    if buttons_beside:
        words.y = 2  # level with the buttons' labels
    words.paragraph(text)
    end = text_width(text, SIZE) + 12
    if end + text_width(hint, SMALL) <= words.width:
        words.text(end, words.y - 12, hint, SMALL, page.theme.muted)
    elif hint:
        words.y -= 3
        words.note(hint)
    if buttons_beside:
        row = page.column(buttons_width - 4)
        row.buttons(buttons)
        page.side_by_side([words, row], GAP + 4)
    else:
        page.side_by_side([words])
        page.buttons(buttons)
    page.y += 2


def legend(page: Page, context: Context, entries: Sequence[LegendEntry]) -> None:
    if context.legend:
        page.footer.legend(entries)


def _note_with_more(page: Page, text: str, label: str, hint: str) -> None:
    """A note that ends in a label, under which the mouse finds more."""
    if text:
        page.note(text)
        page.y -= 4
    width = text_width(label, SMALL)
    x = text_width(wrapped(text, SMALL, page.inner_width)[-1], SMALL) + GAP if text else page.inner_width
    if x + width > page.inner_width:
        x = 0
        page.y += 15
    page.text(page.margin + x, page.y - 7.4, label, SMALL, page.theme.accent)
    page.spot((page.margin + x, page.y - 15, width, 15), hint=hint)


def abridged_note(page: Page, text: str) -> None:
    """Its first sentence, up to a colon if that leaves a statement. The mouse gives all of it."""
    sentence = text.partition(". ")[0]
    clause = sentence.partition(": ")[0]
    if len(clause) < _SHORTEST_STATEMENT:
        clause = sentence
    _note_with_more(page, f"{clause.rstrip('.')}.", "More", text)
    page.y += 4


def footnote(
    page: Page, context: Context, notes: Sequence[str], omissions: Sequence[str] = (), most_lines: int = _MAX_NOTE_LINES
) -> None:
    """How to read the view, which is part of its legend, and what it leaves out, which is always said."""
    footer = page.footer
    reading = list(notes) if context.legend else []
    folded: list[str] = []
    while reading and not context.figure:
        words = [*omissions, *reading, _MORE] if folded else [*omissions, *reading]
        if len(wrapped(" ".join(words), SMALL, footer.width)) <= most_lines:
            break
        folded.insert(0, reading.pop())
    text = " ".join([*omissions, *reading])
    if folded:
        _note_with_more(footer, text, _MORE if text else "How to read this", " ".join(folded))
    elif text:
        footer.note(text)
        footer.y -= 4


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
    buttons = [
        Button("‹", Action(options={PAGE.name: number - 1 or last}), "The page before"),
        Button("›", Action(options={PAGE.name: number % last + 1}), "The next page"),
    ]
    span = f"{shown.start + 1:,}–{shown.stop:,}" if shown.stop > shown.start + 1 else f"{shown.stop:,}"
    return Paging(shown, f"{span} of {count:,}", buttons)


def rows_that_fit(page: Page, context: Context, count: int, height: float = ROW, least: int = 4) -> int:
    """How many of `count` rows the page's room holds, between a header and, if it is needed, a pager."""
    room = page.room - LINE - BELOW_TABLE
    if count * height > room:
        room -= PAGER
    return max(_ROWS_IN_FIGURE if context.may_grow else least, int(room // height))


def pager(page: Page, context: Context, pages: Paging, noun: str) -> None:
    """Under a list that has several pages: which part is shown, and the buttons that turn the page."""
    if not pages.span:
        return
    footer = page.footer
    x = 0.0
    if not context.figure:
        for button in pages.buttons:
            x = footer.button(x, footer.y + ROW / 2 - 2, button) + 4
    text = f"{noun} {pages.span} are shown."
    is_one = pages.shown.stop == pages.shown.start + 1
    if is_one or x + text_width(text, SMALL) + 2 > footer.width:
        text = pages.span
    footer.text(x + 2, footer.y + ROW / 2 - 2, text, SMALL, page.theme.muted)
    footer.y += PAGER - GAP


def paged_rows(
    page: Page, context: Context, count: int, noun: str = "Rows", height: float = ROW, least: int = 4
) -> slice:
    """The rows of a long table that fit the room. The pager goes to the page's footer."""
    pages = paging(context, count, rows_that_fit(page, context, count, height, least))
    pager(page, context, pages, noun)
    return pages.shown
