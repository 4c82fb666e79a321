"""A table, and a picture of the same facts in whatever room the table leaves."""

from collections.abc import Callable

from explorer.scene.page import LINE, ROW, Page
from explorer.scene.panes import Pane, panes

_LEAST_HEIGHT = 130.0
_LEAST_WIDTH = 240.0
#: A table that would need more rows than this is paged, so that a tall room still gets its picture.
_ROWS_WORTH_KEEPING = 14
_ROOMY_ROW = 30.0


def table_with_picture(page: Page, table: Pane, rows: int, picture: Callable[[Page], object]) -> None:
    """The picture goes beside the table or below it, and is left out of a small room and of a figure for paper."""
    spare = page.room - LINE - (min(rows, _ROWS_WORTH_KEEPING) + 1) * ROW
    fits_beside = page.inner_width >= max(table.width + _LEAST_WIDTH + 22, 1.2 * page.room)
    if page.compact or not (fits_beside or spare >= _LEAST_HEIGHT):
        panes(page, table)
    elif fits_beside:
        panes(page, table, Pane(picture, _LEAST_WIDTH))
    else:
        height = max(min(LINE + (rows + 0.5) * _ROOMY_ROW, 0.5 * page.room), page.room - spare)
        panes(page, table._replace(stretch=height), Pane(picture, page.inner_width, page.room - height))
