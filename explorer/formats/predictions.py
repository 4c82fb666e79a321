"""A table of a model's predictions, as columns."""

from explorer.errors import ExplorerError
from explorer.files import PathLike
from explorer.formats.source import Source
from explorer.formats.tables.reading import node_rows
from explorer.graph import Column
from explorer.graph.numbers import is_missing, is_number


def read_predictions(path: PathLike, encoding: str | None = None) -> dict[str, Column]:
    """Text columns by heading. A lone column of numbers needs no heading."""
    rows = node_rows(Source.at(path, encoding))
    rows = rows[~rows.has_comment_mark]
    if not len(rows):
        raise ExplorerError("it has no predictions")
    rows = rows[int(rows.widths.argmax()) :]  # a title above the header is narrower
    headings = rows.cells(0)
    if len(headings) == 1 and is_number(headings[0]):
        headings = ["predicted"]
    elif all(map(is_number, headings)):
        raise ExplorerError("its columns need headings, and that of the predictions should be 'predicted'")
    else:
        rows = rows[1:]
    if not len(rows):
        raise ExplorerError("it has no predictions")
    columns = {}
    for place, heading in enumerate(headings):
        if heading:  # pandas writes its index under an empty heading
            columns[heading] = Column.of_text(None if is_missing(text) else text for text in rows.texts(rows.at(place)))
    return columns
