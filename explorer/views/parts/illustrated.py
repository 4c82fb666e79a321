"""A table, and a picture of the same facts in whatever room the table leaves."""

from collections.abc import Callable

from explorer.scene.items import Rect
from explorer.scene.page import CELL, LINE, ROW, Page
from explorer.scene.panes import Pane, panes
from explorer.scene.table import WRAPPED_ROW, Drawn

_LEAST_WIDTH = 240.0
#: A table that would need more rows than this is paged, so that a tall room still gets its picture.
_ROWS_WORTH_KEEPING = 14
_ROOMY_ROW = 30.0


def column_title(name: str) -> Drawn:
    """Columns under such titles are equally wide whatever the names, so that their bars can be compared."""

    def draw(page: Page, area: Rect) -> None:
        x, y, width, height = area
        page.name(x, y + height / 2, name, CELL, width, 2 if height >= WRAPPED_ROW else 1, bold=True)
        page.spot(area, hint=name)

    return Drawn(draw, 30, 1000)


def table_with_picture(page: Page, table: Pane, rows: int, picture: Callable[[Page], object], nodes: int) -> None:
    """The picture, of so many nodes, goes beside the table or below it. A small room or a paper figure has none."""
    least_height = min(110 + 4 * nodes, 200)
    spare = page.room - LINE - (min(rows, _ROWS_WORTH_KEEPING) + 1) * ROW
    fits_beside = page.inner_width >= max(table.width + _LEAST_WIDTH + 22, 1.2 * page.room)
    if page.compact or not (fits_beside or spare >= least_height):
        panes(page, table)
    elif fits_beside:
        panes(page, table, Pane(picture, _LEAST_WIDTH))
    else:
        height = max(min(LINE + (rows + 0.5) * _ROOMY_ROW, 0.5 * page.room), page.room - spare)
        panes(page, table._replace(stretch=height), Pane(picture, page.inner_width, page.room - height))
