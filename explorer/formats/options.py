"""What the user can say about a file."""

from dataclasses import dataclass

from explorer.files import PathLike


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the file. Messages name each field as its command-line flag."""

    directed: bool | None = None
    keep_parallel: bool = False
    #: One graph of a collection, from 0.
    graph: int | None = None
    #: A table of attributes by node name.
    nodes: PathLike | None = None
    #: Edges that differ in one of these attributes are not repeats.
    distinct_by: tuple[str, ...] = ()
    #: One of `FORMAT_NAMES`.
    format: str | None = None
    #: One character, or "tab", "space", "comma" or "semicolon".
    separator: str | None = None
    header: bool | None = None
    #: Columns, by name or by number from 1. The relation may be "none".
    source: str | int | None = None
    target: str | int | None = None
    relation: str | int | None = None
    #: Sources and targets are different nodes even where their names agree, like user 1 and film 1.
    two_mode: bool | None = None
    #: A spreadsheet's sheet, by name or by number from 1.
    sheet: str | int | None = None
    #: The text's encoding, such as "shift_jis". By default it is UTF-8, UTF-16 or Windows-1252.
    encoding: str | None = None

    @property
    def drops_relation(self) -> bool:
        return self.relation is not None and str(self.relation).lower() in ("none", "")
