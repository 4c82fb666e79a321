"""A node's multiset as a capsule: its own colour, then a token for each message, which the pooling reshapes.

A sum stacks equal tokens and counts them, a mean melts them into a pie of their proportions, and a maximum lets the
repeats fall out. Lengths are in points, from the capsule's centre.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from explorer.arrays import Array
from explorer.prose import short_number
from explorer.scene.items import Boxes, Item, Lines, Marks, Polygons, Texts
from explorer.scene.lettering import text_width
from explorer.scene.motion.messages import Style
from explorer.scene.motion.timing import LANDING, POOLING
from explorer.scene.palette import Theme, ink_on, mixed, translucent

TOKEN_RADIUS = 10.0
HEIGHT = 40.0
_PIE_RADIUS = 14.0
_TEXT_SIZE = 12.0
_GAP, _PADDING = 4.0, 10.0
#: With more messages, equal ones share a token. With more such stacks, the rest are only counted.
_MAX_TOKENS, _MAX_STACKS = 7, 5
_MAX_WEIGHTED_STACKS = 4
_PIE_CORNERS = 40


@dataclass(frozen=True, eq=False)
class Stack:
    """Messages that the model cannot tell apart."""

    #: Their numbers.
    members: Array
    fill: int
    #: The colour of their relation; 0 without one.
    rim: int = 0
    #: Stacks of one compartment are pooled together.
    compartment: int = 0
    #: What they count for together, where that is not their number.
    weight: float | None = None
    #: Written on the token, and beside it once it is pooled.
    sign: str = ""
    remark: str = ""


@dataclass
class _Token:
    stack: Stack
    members: Array
    #: Its place before and after the pooling.
    start: float
    end: float = 0.0
    is_repeat: bool = False


@dataclass
class _Row:
    """Lays things out from left to right."""

    width: float = _PADDING
    texts: list[tuple[float, str]] = field(default_factory=list)
    dividers: list[float] = field(default_factory=list)

    def take(self, width: float) -> float:
        """Returns the middle of the room taken."""
        self.width += width + _GAP
        return self.width - _GAP - width / 2

    def write(self, text: str) -> None:
        if text:
            self.texts.append((self.take(text_width(text, _TEXT_SIZE)), text))
            if text != "+":
                self.width += _GAP  # so that it reads with the token before it

    def divide(self) -> None:
        self.dividers.append(self.take(_GAP))

    @property
    def full_width(self) -> float:
        return self.width - _GAP + _PADDING


def proportions(counts: Sequence[int]) -> str:
    """Such as "1:2" for 2 and 4."""
    divisor = math.gcd(*counts)
    return ":".join(str(count // divisor) for count in counts)


class Capsule:
    """`own` is the node's own colour, where the model keeps that apart."""

    def __init__(self, stacks: Sequence[Stack], style: Style, own: int | None, theme: Theme) -> None:
        self._style, self._own, self._theme = style, own, theme
        self._tokens: list[_Token] = []
        self._pies: list[tuple[float, list[Stack]]] = []
        most = _MAX_STACKS if all(stack.weight is None for stack in stacks) else _MAX_WEIGHTED_STACKS
        shown = sorted(stacks, key=lambda stack: -len(stack.members))[:most]
        self._stacks = [stack for stack in stacks if stack in shown]
        self._all_stacks = stacks
        self._before = self._gathered()
        self._after = self._pooled()

    @property
    def size(self) -> tuple[float, float]:
        return max(self._before.full_width, self._after.full_width), HEIGHT

    def _new_row(self) -> _Row:
        row = _Row()
        if self._own is not None:
            row.take(2 * TOKEN_RADIUS)
            row.write("+")
        if not self._stacks:
            row.write("none")
        return row

    def _gathered(self) -> _Row:
        row = self._new_row()
        message_count = sum(len(stack.members) for stack in self._all_stacks)
        one_each = message_count <= _MAX_TOKENS and self._style != "anchors"
        for place, stack in enumerate(self._stacks):
            if place and stack.compartment != self._stacks[place - 1].compartment:
                row.divide()
            lots = np.split(stack.members, len(stack.members)) if one_each else [stack.members]
            for number, members in enumerate(lots):
                self._tokens.append(_Token(stack, members, row.take(2 * TOKEN_RADIUS), is_repeat=number > 0))
            if not one_each and len(stack.members) > 1 and self._style not in ("anchors", "root"):
                row.write(f"×{len(stack.members):,}")
        left_out = message_count - sum(len(stack.members) for stack in self._stacks)
        if left_out:
            row.write(f"+{left_out:,} more")
        return row

    def _pooled(self) -> _Row:
        row = self._new_row()
        compartments = list(dict.fromkeys(stack.compartment for stack in self._stacks))
        for compartment in compartments:
            if compartment != compartments[0]:
                row.divide()
            stacks = [stack for stack in self._all_stacks if stack.compartment == compartment]
            if self._makes_pies:
                self._add_pie(row, stacks)
                continue
            for stack in stacks:
                if stack in self._stacks:
                    self._send_to(row.take(2 * TOKEN_RADIUS), [stack])
                    row.write(self._amount(stack))
        in_pies = sum(len(stacks) for _, stacks in self._pies)
        left_out = len(self._all_stacks) - max(len(self._stacks), in_pies)
        if left_out:
            row.write(f"+{left_out:,} other")
        return row

    @property
    def _makes_pies(self) -> bool:
        """A mean of weighted messages has no shares that add up to one, so it is written as numbers."""
        return self._style in ("mean", "attention") and all(stack.weight is None for stack in self._all_stacks)

    def _add_pie(self, row: _Row, stacks: list[Stack]) -> None:
        middle = row.take(2 * _PIE_RADIUS)
        self._pies.append((middle, stacks))
        self._send_to(middle, stacks)
        if len(stacks) == 1:
            row.write("all")
        elif len(stacks) <= _MAX_STACKS:
            row.write(proportions([len(stack.members) for stack in stacks]))

    def _send_to(self, place: float, stacks: list[Stack]) -> None:
        for token in self._tokens:
            if token.stack in stacks:
                token.end = place

    def _amount(self, stack: Stack) -> str:
        if stack.remark or self._style == "max":
            return stack.remark
        if stack.weight is None:
            return f"×{len(stack.members):,}"
        return f"×{short_number(stack.weight, 6 if stack.weight >= 10 else 2)}"

    def slots(self) -> dict[int, float]:
        """Where each message lands, if it has a token."""
        left = -self._before.full_width / 2
        return {member: left + token.start for token in self._tokens for member in token.members.tolist()}

    def items(self, phase: float) -> list[Item]:
        theme, pooled = self._theme, POOLING.eased(phase)
        width = self._before.full_width + pooled * (self._after.full_width - self._before.full_width)
        left = -width / 2
        rect = np.array([[left, -HEIGHT / 2, width, HEIGHT]])
        surface = self._surface
        items: list[Item] = [
            Boxes(rect + np.array([0, 2, 0, 0]), translucent(0xFF000000, 0.1), rounding=HEIGHT / 2),
            Boxes(rect, surface, theme.rule, HEIGHT / 2),
        ]
        if self._own is not None:
            centre = np.array([[left + _PADDING + TOKEN_RADIUS, 0]])
            items.append(Marks(centre, TOKEN_RADIUS, self._own, 0, theme.edge, 0.8))
        items += self._lettering(left, pooled)
        # Repeats go first, so that they slide under the token that stays.
        for token in sorted(self._tokens, key=lambda token: not token.is_repeat):
            items += self._token_items(token, left, pooled, has_landed=phase >= LANDING.end)
        for middle, stacks in self._pies:
            items += self._pie_items(left + middle, stacks, pooled)
        return items

    @property
    def _surface(self) -> int:
        is_dark = int(ink_on(self._theme.background)) == 0xFFFFFFFF
        return self._theme.panel if is_dark else self._theme.background

    def _lettering(self, left: float, pooled: float) -> list[Item]:
        """The words of the gathered multiset fade out, then those of the pooled one fade in."""
        row = self._before if pooled < 0.5 else self._after
        strength = max(0.0, abs(pooled - 0.5) * 4 - 1)
        items: list[Item] = []
        for middle, text in row.texts:
            stays = (middle, text) in self._before.texts and (middle, text) in self._after.texts
            colour = translucent(self._theme.ink, 1.0 if stays else strength)
            items.append(Texts(np.array([[left + middle, 0]]), [text], _TEXT_SIZE, colour, "middle"))
        for middle in row.dividers:
            line = np.array([[left + middle, -12, left + middle, 12]])
            items.append(Lines(line, translucent(self._theme.edge, strength)))
        return items

    def _token_items(self, token: _Token, left: float, pooled: float, has_landed: bool) -> list[Item]:
        stack = token.stack
        centre = np.array([[left + token.start + pooled * (token.end - token.start), 0.0]])
        if not has_landed:
            return [Marks(centre, TOKEN_RADIUS - 0.5, int(mixed(stack.fill, self._surface, 0.85)), 0, stack.fill, 1)]
        radius, opacity = TOKEN_RADIUS, 1.0
        if self._makes_pies:
            radius *= 1 - pooled
        elif token.is_repeat and self._style == "max":
            centre = np.array([[token.start - self._before.full_width / 2, HEIGHT * pooled]])
            opacity = 1 - pooled**2
        if radius == 0 or opacity == 0:
            return []
        return token_items(centre, radius, stack, self._theme, opacity)

    def _pie_items(self, middle: float, stacks: list[Stack], pooled: float) -> list[Item]:
        if pooled == 0:
            return []
        centre, radius = np.array([middle, 0.0]), _PIE_RADIUS * pooled
        counts = np.array([len(stack.members) for stack in stacks])
        turns = 2 * np.pi * np.concatenate([[0], np.cumsum(counts)]) / counts.sum()
        items: list[Item] = []
        for stack, start, end in zip(stacks, turns[:-1], turns[1:], strict=True):
            angles = np.linspace(start, end, _PIE_CORNERS)
            arc = centre + radius * np.column_stack([-np.sin(angles), -np.cos(angles)])
            items.append(Polygons(np.vstack([centre, arc])[None], stack.fill))
        rims = {stack.rim for stack in stacks}
        rim = rims.pop() if len(rims) == 1 else 0
        return items + _rim_items(centre[None], radius, rim, self._theme, 1.0)


def _rim_items(centres: Array, radius: float, rim: int, theme: Theme, opacity: float) -> list[Item]:
    """A relation's ring stands off the token, or it would vanish on a class of the same hue."""
    if not rim:
        return [Marks(centres, radius, 0, 0, translucent(theme.edge, opacity), 0.8)]
    return [
        Marks(centres, radius * 0.78, 0, 0, translucent(theme.background, opacity), radius * 0.2),
        Marks(centres, radius * 0.96, 0, 0, translucent(rim, opacity), radius * 0.24),
    ]


def token_items(centres: Array, radius: float, stack: Stack, theme: Theme, opacity: float = 1.0) -> list[Item]:
    """Messages of one stack, as they look both on their way and in a capsule."""
    items: list[Item] = [Marks(centres, radius, translucent(stack.fill, opacity))]
    items += _rim_items(centres, radius, stack.rim, theme, opacity)
    if stack.sign:
        signs = [stack.sign] * len(centres)
        items.append(
            Texts(
                centres,
                signs,
                min(1.2, 1.6 / text_width(stack.sign, 1, bold=True)) * radius,
                int(ink_on(stack.fill)),
                "middle",
                bold=True,
            )
        )
    return items
