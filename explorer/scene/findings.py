"""The picture under an audit's findings: its short training runs or, without those, what its ceiling is worth."""

from collections.abc import Mapping
from statistics import mean
from typing import NamedTuple

import numpy as np

from explorer.analysis.audit.ceilings import Audit
from explorer.analysis.audit.held_out import RUN_TITLES, HeldOut
from explorer.analysis.audit.limits import score_text
from explorer.prose import short_number
from explorer.scene.items import Marks, Rect, Scene
from explorer.scene.page import CELL, Page
from explorer.scene.palette import Theme

_MIN_ROW_HEIGHT = 38
_ROOMY_ROW_HEIGHT = 70
_MAX_ROW_HEIGHT = 150


class _Row(NamedTuple):
    rect: Rect
    #: The height at which its marks go, and half their own height.
    y: float
    radius: float


def _titled_rows(page: Page, figures: Mapping[str, str], main: str) -> list[_Row]:
    """Share the page among rows, each with its title and its figure above the place for its marks."""
    left, top, width, height = page.picture(_MIN_ROW_HEIGHT * len(figures), _MAX_ROW_HEIGHT * len(figures))
    row_height = height / len(figures)
    is_roomy = row_height > _ROOMY_ROW_HEIGHT
    type_size = CELL + 3 if is_roomy else CELL
    radius = 6.5 if is_roomy else 4.5
    rows = []
    for place, (title, figure) in enumerate(figures.items()):
        middle = top + (place + 0.5) * row_height
        words_y = middle - type_size / 2 - radius / 2
        page.text(left, words_y, title, type_size, bold=title == main)
        page.text(left + width, words_y, figure, type_size, page.theme.muted, "end")
        rows.append(_Row((left, middle - row_height / 2, width, row_height), middle + 2 * radius, radius))
    return rows


def _draw_short_runs(page: Page, held_out: HeldOut) -> None:
    """A dot for each seed shows whether a difference is larger than the seeds' own."""
    theme = page.theme
    better = "lower" if held_out.metric == "rmse" else "higher"
    page.caption(f"Held-out {held_out.metric_title}", f"{better} is better · a dot for each seed, a bar at their mean")
    every_score = [score for scores in held_out.scores.values() for score in scores]
    span = min(every_score), max(every_score)
    page.note(f"From {short_number(span[0], 3)} at the left to {short_number(span[1], 3)} at the right.")
    figures = {RUN_TITLES[run]: held_out.text(run) for run in held_out.scores}
    rows = _titled_rows(page, figures, RUN_TITLES[held_out.audited])
    for (rect, y, radius), (run, scores) in zip(rows, held_out.scores.items(), strict=True):
        left, _, width, _ = rect
        ends = left + 2 * radius, left + width - 2 * radius
        page.line(left, y, left + width, y)
        points = np.column_stack([np.interp(scores, span, ends), np.full(len(scores), y)])
        page.add(Marks(points, radius, theme.accent if run == held_out.audited else theme.muted))
        middle = float(np.interp(mean(scores), span, ends))
        page.line(middle, y - 1.7 * radius, middle, y + 1.7 * radius, theme.ink, 2)
        page.spot(rect, hint="By seed: " + ", ".join(short_number(score, 3) for score in scores))


def _draw_limits(page: Page, audit: Audit) -> None:
    theme = page.theme
    last = audit.last
    is_regression = audit.target.is_regression
    title = "Least possible RMSE" if is_regression else "Best possible accuracy"
    page.caption(title, "on this very data")
    main = "The model, as audited"
    limits = {RUN_TITLES["baseline"]: audit.baseline, "With shuffled labels": last.shuffled}
    if last.structure_only is not None and last.structure_only != last.best:
        limits[RUN_TITLES["structure"]] = last.structure_only
    limits[main] = last.best
    rows = _titled_rows(page, {name: score_text(audit.target, limit) for name, limit in limits.items()}, main)
    full = (max(limits.values()) or 1.0) if is_regression else 1.0
    for (rect, y, radius), (name, limit) in zip(rows, limits.items(), strict=True):
        left, _, width, _ = rect
        page.box((left, y - radius, width, 2 * radius), theme.panel, rounding=3)
        fill = theme.accent if name == main else theme.muted
        page.box((left, y - radius, width * limit / full, 2 * radius), fill, rounding=3)


def findings_scene(audit: Audit, size: tuple[float, float], theme: Theme) -> Scene:
    page = Page(size[0], theme, height=size[1])
    if audit.held_out is None:
        _draw_limits(page, audit)
    else:
        _draw_short_runs(page, audit.held_out)
    return page.scene()
