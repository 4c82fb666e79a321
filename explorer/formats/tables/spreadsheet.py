"""Excel workbooks, as rows of text like any other table."""

import datetime
import io
import re
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.source import Source
from explorer.formats.tables.column_names import named_ends, normalised
from explorer.formats.tables.header_detection import TOP_ROWS
from explorer.formats.tables.rows import Rows, rows_of
from explorer.prose import listed

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]{1,9})([0-9]{1,12})["'][^<>]*(?<!/)>""")
_STRING_COUNT = re.compile(rb"""uniqueCount\s*=\s*["']([0-9]{1,30})""")
_NODE_SHEETS = ("nodes", "node", "nodelist", "nodetable", "vertices")
_EDGE_SHEETS = ("edges", "edge", "edgelist", "edgetable", "links", "triples")


def _column_number(letters: bytes) -> int:
    """1 for A, 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _check_extent(source: Source) -> None:
    """The parser allocates what a workbook claims, and ends the process if it cannot."""
    for member in source.members():
        cells = _FILLED_CELL.findall(member.data)
        letters = {column.upper() for column, _ in cells}
        width = max(map(_column_number, letters), default=0)
        height = max((int(row) for _, row in cells), default=0)
        claimed = max(map(int, _STRING_COUNT.findall(member.data)), default=0)
        limits.check_count(max(width * height, claimed), limits.MAX_SHEET_CELLS, "cells in a sheet")


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).replace("\0", "")


class Workbook:
    """The sheets that hold anything."""

    def __init__(self, source: Source) -> None:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        _check_extent(source)
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
            self._all_names = book.sheet_names
            self._hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
            self._sheets = {}
            cells = 0
            for name in self._all_names:
                sheet = book.get_sheet_by_name(name)
                cells += sheet.height * sheet.width
                limits.check_count(cells, limits.MAX_SHEET_CELLS, "cells")
                if sheet.height:
                    self._sheets[name] = sheet
        except CalamineError as error:
            raise ExplorerError(f"the workbook is damaged ({error})") from error
        if not self._sheets:
            raise ExplorerError("it is empty")
        self.names = tuple(self._sheets)

    def node_sheet(self) -> str | None:
        return next((name for name in self.names if normalised(name) in _NODE_SHEETS), None)

    def choose(self, wanted: str | int | None) -> str:
        """The sheet of that name or number; by default, the one that looks most like edges."""
        if wanted is None:
            return max(self.names, key=self._signs_of_edges)
        spellings = {str(number): name for number, name in enumerate(self._all_names, 1)}
        if isinstance(wanted, str):
            spellings |= {name.lower(): name for name in self._all_names}
        name = spellings.get(str(wanted).lower(), "")
        if name not in self._sheets:
            raise ExplorerError(f"--sheet: no sheet with data is {wanted!r}; there are {listed(self.names, 10)}")
        return name

    def _signs_of_edges(self, name: str) -> tuple[bool, ...]:
        """Whether the sheet is visible, named for edges, headed like them, and a table, the weightiest first."""
        sheet = self._sheets[name]
        headed = any(named_ends(list(map(_text, row))) for row in sheet.to_python(nrows=TOP_ROWS))
        is_table = sheet.width > 1 and normalised(name) not in _NODE_SHEETS
        return name not in self._hidden, normalised(name) in _EDGE_SHEETS, headed, is_table

    def rows(self, name: str) -> Rows:
        cells = self._sheets[name].to_python(skip_empty_area=False)
        return rows_of((line, list(map(_text, row))) for line, row in enumerate(cells, 1))
