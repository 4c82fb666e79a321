"""Finding a table's comments, title and header."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field

import numpy as np

from explorer.arrays import Array, concatenated_ranges
from explorer.errors import ExplorerError
from explorer.formats import limits
from explorer.formats.options import ReadOptions
from explorer.formats.tables.cells import EMPTY, SPACE
from explorer.formats.tables.column_names import NODE_NAMES, find_column, named_ends, normalised, sounds_like_header
from explorer.formats.tables.rows import COMMENT_MARKS, Rows, start_with_comment_mark
from explorer.formats.values import numbered_names, unused_name
from explorer.graph.numbers import is_missing, is_number
from explorer.prose import counted, listed, shortened

#: A title and a header are looked for in so many rows.
TOP_ROWS = 20
CALLED_DIRECTED = "A comment calls the graph directed, but it is read as undirected; --directed keeps the arrows."
#: A comment mark that is glued to a word, as in a hashtag.
_GLUED_MARK = re.compile(r"(#|%|//)[^\s#%/]")
_NO_NAME = re.compile(r":?[-=–—]*:?")


@dataclass(eq=False)
class Table:
    """Rows on their way to a graph. Each step of the reading moves what it recognises out of the body."""

    body: Rows
    header: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    #: Whether the file says that sources and targets are different nodes, even where their names agree.
    is_two_mode: bool = False
    #: The cells of the comment just above the body.
    last_comment: list[str] | None = None

    @property
    def names(self) -> list[str]:
        """A distinct name for every column."""
        names: dict[str, None] = {}
        limits.check_count(self.width, limits.MAX_ATTRIBUTES, "columns")
        for number, name in itertools.zip_longest(range(1, self.width + 1), self.header or []):
            if not name:
                name = f"column {number}"
            elif name in names:
                name = f"{name} {number}"
            names[unused_name(name, names)] = None
        return list(names)

    @property
    def width(self) -> int:
        return max(self.body.width, len(self.header or ()))

    def find(self, wanted: str | int, flag: str) -> int:
        """The column with this name, or with this number from 1."""
        names = self.names
        numbers = list(numbered_names(len(names), 1))
        lowered = [name.lower() for name in names]
        ways_to_name = [numbers] if isinstance(wanted, int) else [names, lowered, numbers]
        for spellings in ways_to_name:
            for spelling in (str(wanted), str(wanted).lower()):
                if spelling in spellings:
                    return spellings.index(spelling)
        raise ExplorerError(f"{flag}: no column is {wanted!r}; there are {listed(names, 10)}")

    def start_at(self, row: int, *, header: bool) -> None:
        """Skip the rows above `row`, and take that one as the header if asked."""
        if row:
            first = shortened(" ".join(self.body.cells(0)), 40)
            self.notes.append(f"Skipped {counted(row, 'line')} above the table, starting with “{first}”.")
        if not header:
            self.body = self.body[row:]
            return
        top = self.body[row : row + 1]
        self.header = top.cells(0)
        self.body = self.body[row + 1 :]
        if len(self.body):
            self._drop_units()
            self._drop_repeats(top)

    def _drop_units(self) -> None:
        """A row of units, or Markdown's rule, under the header."""
        cells = self.body.cells(0)
        is_blank = all(_NO_NAME.fullmatch(cell) for cell in cells[:2]) and not any(map(is_number, cells))
        if is_blank and len(self.body) > 1 and not recurs(self.body, 0, 1):
            self.notes.append(f"Skipped line {self.body.lines[0]}, under the header, which names no node.")
            self.body = self.body[1:]

    def _drop_repeats(self, top: Rows) -> None:
        header = top.cells(0)
        if not named_ends(header):
            return
        column = next(number for number, cell in enumerate(header) if cell)
        code = top.at(column)[0]
        again = [row for row in np.flatnonzero(self.body.at(column) == code)[:1000] if self.body.cells(row) == header]
        if again:
            self.body = self.body[np.delete(np.arange(len(self.body)), again)]
            self.notes.append(f"Skipped {counted(len(again), 'repeat')} of the header.")


def _comment_rows(rows: Rows, notes: list[str]) -> Array:
    """A mask of the comments. "#a,#b" may be an edge between hashtags; "# a,b" never is."""
    is_glued = start_with_comment_mark(rows.pool)
    is_glued[is_glued] = [bool(_GLUED_MARK.match(text)) for text in rows.texts(np.flatnonzero(is_glued))]
    data = rows[~rows.has_comment_mark]
    data_widths = data.widths if len(data) else 2
    like_data = rows.has_comment_mark & is_glued[rows.at(0)] & (rows.widths >= 2) & np.isin(rows.widths, data_widths)
    if not like_data.any():
        return rows.has_comment_mark
    if len(data) and rows.separator != SPACE and named_ends(data.cells(0)):
        return rows.has_comment_mark & ~(like_data & (rows.lines > data.lines[0]))
    last_leading = int(np.argmin(rows.has_comment_mark)) - 1
    if named_ends(rows.cells(0)):
        like_data[0] = False
    if is_glued[rows[~rows.has_comment_mark | like_data].at(1)].any():
        return rows.has_comment_mark & ~like_data
    if last_leading >= 0 and _is_comment_header(_comment_cells(rows, last_leading), data):
        like_data[last_leading] = False
    if like_data.any():
        count = counted(int(like_data.sum()), "line")
        line = rows.lines[like_data][0]
        notes.append(f"Skipped {count} as comments, first line {line}; quote a name that starts with # or %.")
    return rows.has_comment_mark


def _comment_cells(rows: Rows, row: int) -> list[str]:
    first, *others = rows.cells(row)
    first = first.lstrip("".join(COMMENT_MARKS) + SPACE)
    return [first, *others] if first else others


def _is_comment_header(cells: list[str], body: Rows) -> bool:
    """Whether the comment just above the body names its columns, as in SNAP's and BioGRID's files."""
    if not len(body):
        return named_ends(cells) is not None
    if named_ends(body.cells(0)) or len(cells) < body.width:
        return False
    if body.separator == SPACE and len(cells) != body.width:
        return False
    if named_ends(cells):
        return True
    names = set(body.texts(body[:1000].block([0, 1]).ravel())) - {""}
    if not names.isdisjoint(cells) or any(map(is_number, cells)) or sounds_like_header(body.cells(0)):
        return False
    if _heads_numbers(body, 0) or find_column(body.cells(0), NODE_NAMES) is not None:
        return False  # The body has a header of its own.
    if sounds_like_header(cells) or find_column(cells[:1], NODE_NAMES) is not None:
        return True
    # A sentence has spaces and commas too, but no tabs, and seldom a comma for each of many columns.
    min_width = 2 if body.separator == "\t" else 4
    return body.separator != SPACE and len(cells) == body.width >= min_width and not any(":" in cell for cell in cells)


def without_comments(rows: Rows) -> Table:
    """The rows that are no comments. A comment that names the columns becomes the header."""
    if not rows.has_comment_mark.any():
        return Table(_without_margin(rows))
    notes: list[str] = []
    is_comment = _comment_rows(rows, notes)
    table = Table(_without_margin(rows[~is_comment]), notes=notes)
    leading = int(np.argmin(is_comment)) if len(table.body) else len(rows)
    if not leading:
        return table
    comments = [" ".join(rows.cells(row)) for row in range(min(leading, TOP_ROWS))]
    if any(re.search(r"\bdirected\b|^% asym\b", comment, re.IGNORECASE) for comment in comments):
        notes.append(CALLED_DIRECTED)
    table.is_two_mode = comments[0].startswith("% bip ")  # KONECT
    table.last_comment = _comment_cells(rows, leading - 1)
    if _is_comment_header(table.last_comment, table.body):
        table.header = table.last_comment
    return table


def _without_margin(rows: Rows) -> Rows:
    """Without the empty columns at the left of a spreadsheet."""
    while len(rows) and rows.codes[rows.starts[0]] == EMPTY and not rows.at(0).any():
        rows = rows.without_first_column()
    return rows


def recurs(rows: Rows, row: int, below: int) -> bool:
    """Whether one of the row's first three cells is a cell from row `below` on. Data recurs; headings do not."""
    rest = rows[below:]
    own = rows.codes[rows.starts[row] : rows.starts[row] + min(rows.widths[row], 3)]
    return any(rows.pool_mask(rest.at(column))[own].any() for column in range(min(rest.width, 3)))


def _all_numbers(rows: Rows, column: int) -> bool:
    texts = [text for text in rows.texts(rows[:1000].at(column)) if text]
    return bool(texts) and all(map(is_number, texts))


def _heads_numbers(rows: Rows, row: int) -> bool:
    """Whether the row has a word above a column of numbers."""
    cells = rows.cells(row)[:50]
    words = [column for column, cell in enumerate(cells) if not is_number(cell) and not is_missing(cell)]
    if any(is_number(cell) for cell in cells[:2]):
        return False
    return any(_all_numbers(rows[row + 1 :], column) for column in words)


def _usual_width(rows: Rows) -> int:
    if len(rows) > TOP_ROWS:
        return int(np.bincount(rows.widths[TOP_ROWS : 50 * TOP_ROWS]).argmax())
    # The last row is furthest from any title, but a node alone says nothing of the others.
    several_cells = rows.widths[rows.widths > 1]
    return int(several_cells[-1]) if len(several_cells) else 1


def title_rows(rows: Rows) -> int:
    """How many rows at the top are prose: unlike the even rows below, and sharing no cell with them."""
    width = _usual_width(rows)
    is_odd = rows.widths[:TOP_ROWS] != width
    count = len(is_odd) if is_odd.all() else int(np.argmin(is_odd))
    if is_odd.any():
        # Above even rows of numbers, a line of the title may have the usual width by chance.
        after_last_odd = int(np.flatnonzero(is_odd)[-1]) + 1
        if (rows.widths[after_last_odd:] == width).all() and _all_numbers(rows[after_last_odd + 1 :], 0):
            count = after_last_odd
    if count == 0:
        return 0

    nodes_are_numbered = _all_numbers(rows[count + 1 :], 0)
    rest_is_uneven = count < len(rows) and (rows.widths[count:] != width).mean() > 0.5
    for row in range(count):
        cells = rows.cells(row)
        if all(map(is_number, cells[:2])):
            return row
        if not nodes_are_numbered and (rest_is_uneven or recurs(rows, row, count)):
            return row
        # A row of short names, parted as the rest are, may be an edge.
        if rows.separator != SPACE and len(cells) > 1 and width <= 2:
            return row
    return count if count < len(rows) else 0


def _may_state_sizes(rows: Rows) -> bool:
    """Whether the first row fits the numbers of nodes and of edges in the rest."""
    cells = rows.cells(0)
    rest = rows[1:]
    if len(cells) not in (2, 3) or len(rest) < 2 or not all(map(str.isdecimal, cells)) or cells[-1] != str(len(rest)):
        return False
    node_count = rows.numbers(rows[:1].at(0))
    ends = rest.numbers(rest.block([0, 1]))
    if node_count is None or ends is None:
        return False
    return bool(ends.max() <= node_count[0] <= 2 * ends.max() + 1)


def _cannot_be_edge(rows: Rows) -> bool:
    """For a first row that may state the sizes: whether it is unlike the rest, or its second number is no node."""
    cells = rows.cells(0)
    rest = rows[1:]
    return len(cells) not in rest.widths or (len(cells) == 2 and len(rest) > int(cells[0]) + 1)


def _lone_counts(rows: Rows) -> int:
    """How many lines at the top hold only the number of nodes or of edges, as in textbooks and contests."""
    count = int(np.argmax(rows.widths > 1))
    cells = rows.texts(rows[:count].at(0))
    rest = rows[count:]
    if count not in (1, 2) or (rest.widths != rest.width).any() or not all(map(str.isdecimal, cells)):
        return 0
    node_count = rows.pool_mask(rest.block([0, 1])).sum()
    return count if int(cells[-1][:20]) in (len(rest), node_count) else 0


def _numbers_its_columns(rows: Rows) -> bool:
    """pandas heads unnamed columns 0, 1, 2 and leaves the heading of its index empty."""
    cells = rows.cells(0)
    if cells == ["", *numbered_names(len(cells) - 1)]:
        return True
    below = rows.texts(rows[1:100].block([0, 1]).ravel())
    return cells == list(numbered_names(len(cells))) and len(below) > 2 and not any(map(is_number, below))


def _named_header_row(rows: Rows, wanted: set[str]) -> int | None:
    """The first row that holds the columns that the user named, or names the ends of an edge."""
    for row in range(min(len(rows), TOP_ROWS)):
        cells = rows.cells(row)
        if wanted and wanted <= {cell.lower() for cell in cells}:
            return row
        ends = named_ends(cells)
        if ends and _heads_ends(rows, row, ends):
            return row
    return None


def _skip_counts(table: Table, row: int) -> bool:
    """Whether the table starts, at this row, with what may be its numbers of nodes and edges."""
    rows = table.body[row:]
    skipped = _lone_counts(rows)
    if skipped:
        table.notes.append(f"Line {rows.lines[0]} was read as the number of nodes or edges, and skipped.")
    else:
        if not _may_state_sizes(rows):
            return False
        is_certain = _cannot_be_edge(rows)
        skipped = 1 if is_certain else 0
        ending = ", and was skipped." if is_certain else "; if so, --header skips it."
        table.notes.append(f"Line {rows.lines[0]} may state the numbers of nodes and edges{ending}")
    table.start_at(row, header=False)
    table.body = table.body[skipped:]
    return True


def _guess_header(table: Table, row: int, of_nodes: bool) -> bool:
    """Whether the row is a header, though it does not name the ends of an edge. A doubtful guess is noted."""
    rows = table.body
    cells = rows.cells(row)
    is_unlike_data = not recurs(rows, row, row + 1) and len(rows) > row + 1
    if find_column(cells, NODE_NAMES) is not None and (is_unlike_data or of_nodes):
        return True
    heads_numbers = _heads_numbers(rows, row) and (is_unlike_data or _all_numbers(rows[row + 1 :], 0))
    if _numbers_its_columns(rows[row:]) or heads_numbers or (is_unlike_data and sounds_like_header(cells)):
        table.notes.append(f"Line {rows.lines[row]} was read as a header; if it is data, use --no-header.")
        return True
    if is_unlike_data and not of_nodes and len(rows) > row + 2 and not any(map(is_number, cells[:2])):
        table.notes.append(f"Line {rows.lines[row]} was read as data; if it names the columns, use --header.")
    return False


def find_header(table: Table, options: ReadOptions, *, of_nodes: bool = False) -> None:
    """Move the title and the header, if there are any, out of the table's body."""
    if options.header is False:
        table.header = None
    if table.header or not len(table.body):
        return
    if options.header is not False:
        wanted = {end.lower() for end in (options.source, options.target) if isinstance(end, str) and not end.isdigit()}
        header_row = _named_header_row(table.body, wanted)
        if header_row is not None:
            table.start_at(header_row, header=True)
            return
        if wanted and wanted <= {cell.lower() for cell in table.last_comment or ()}:
            table.header = table.last_comment
            return
    row = title_rows(table.body)
    if options.header is not None:
        table.start_at(row, header=options.header)
    elif not _skip_counts(table, row):
        table.start_at(row, header=_guess_header(table, row, of_nodes))


def _heads_ends(rows: Rows, row: int, ends: tuple[int, int]) -> bool:
    """Whether cells such as "start" and "end" head their columns, and are not nodes of those names."""
    cells = rows.cells(row)
    if rows.separator == SPACE and (len(cells) > max(rows[row + 1 :].width, 3) or len(set(cells)) < len(cells)):
        return False  # a sentence such as "Flights from Oslo to Rome"
    if normalised(cells[ends[0]]) in ("source", "from") and row == 0:
        return True
    sources, targets = rows.at(ends[0]), rows.at(ends[1])
    headings = [sources[row], targets[row]]
    is_other_row = (sources != headings[0]) | (targets != headings[1])
    is_node = rows.pool_mask(np.concatenate([sources[is_other_row], targets[is_other_row]]))
    return not is_node[headings].any()


def flat_cells(rows: Rows, first: int = 0) -> tuple[Array, Array]:
    """The codes of every cell from column `first` on, and the row of each."""
    lengths = np.maximum(rows.widths.astype(np.int64) - first, 0)
    return rows.codes[concatenated_ranges(rows.starts + first, lengths)], np.repeat(np.arange(len(rows)), lengths)
