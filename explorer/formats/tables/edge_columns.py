"""Which columns of a table are the source, the target and the relation of an edge."""

from dataclasses import dataclass, replace

from explorer.errors import ExplorerError
from explorer.formats.options import ReadOptions
from explorer.formats.tables.advice import Suggestion, UnclearTable
from explorer.formats.tables.column_names import (
    RELATION_NAMES,
    TRIPLE_LETTERS,
    find_column,
    named_ends,
    normalised,
    paired_columns,
)
from explorer.formats.tables.header_detection import Table
from explorer.formats.tables.rows import Rows
from explorer.graph.numbers import is_missing, is_number

_NEO4J_RELATION_NAMES = (":TYPE", "_type")
_TOO_NARROW = "triples need three columns: head, relation and tail"
_UNCLEAR_COLUMNS = (
    Suggestion("--source 1 --target 2 reads edges", {"source": 1, "target": 2}),
    Suggestion("--source 1 --relation 2 --target 3 reads triples", {"source": 1, "relation": 2, "target": 3}),
)


@dataclass(frozen=True)
class EdgeColumns:
    source: int = 0
    target: int = 1
    relation: int | None = None


_HEAD_RELATION_TAIL = EdgeColumns(source=0, target=2, relation=1)
_HEAD_TAIL_RELATION = EdgeColumns(source=0, target=1, relation=2)


def shared_names(rows: Rows, first: int, second: int) -> int:
    """How many distinct texts are in both columns."""
    return int((rows.pool_mask(rows.at(first)) & rows.pool_mask(rows.at(second))).sum())


def _distinct(rows: Rows, column: int) -> int:
    return int(rows.pool_mask(rows.at(column)).sum())


def _is_numeric(rows: Rows, column: int) -> bool:
    texts = [text for text in rows.texts(rows[:1000].at(column)) if not is_missing(text)]
    # A stray word among weights does not make them names.
    needed_share = 0.75 if column == 2 else 1
    return sum(map(is_number, texts)) >= len(texts) * needed_share


def _pair_after_row_ids(table: Table) -> EdgeColumns | None:
    """Columns such as "Interactor A" and "Interactor B", after a first column that numbers the rows."""
    rows = table.body
    pair = paired_columns(table.header or [])
    if pair is None or pair[0] == 0 or _distinct(rows, 0) < len(rows):
        return None
    first_is_id = normalised((table.header or [""])[0]).endswith("id")
    if shared_names(rows, *pair) > shared_names(rows, 0, 1) or (first_is_id and pair[0] == 1):
        return EdgeColumns(*pair)
    return None


def _guess_after_index(table: Table, triples: bool) -> EdgeColumns:
    """For a table whose first column is the unnamed index that pandas and R write."""
    rest = Table(table.body.without_first_column(), (table.header or [])[1:])
    guess = _guess_columns(rest, triples)
    relation = None if guess.relation is None else guess.relation + 1
    return EdgeColumns(guess.source + 1, guess.target + 1, relation)


def _guess_columns(table: Table, triples: bool) -> EdgeColumns:
    """The ends of an edge are the two columns that hold the same kind of name."""
    rows = table.body
    if table.width < 3 and triples:
        raise ExplorerError(_TOO_NARROW)
    if table.width < 3:
        return EdgeColumns()
    if [normalised(cell) for cell in table.header or ()] in TRIPLE_LETTERS:
        return _HEAD_RELATION_TAIL
    if table.header and not table.header[0]:
        return _guess_after_index(table, triples)
    if not triples and (pair := _pair_after_row_ids(table)):
        return pair

    first_numeric, second_numeric, third_numeric = (_is_numeric(rows, column) for column in range(3))
    if not triples and third_numeric and first_numeric == second_numeric:
        return EdgeColumns()
    in_first_and_second = shared_names(rows, 0, 1)
    in_first_and_third = shared_names(rows, 0, 2)
    if triples:
        all_numeric = first_numeric and second_numeric and third_numeric
        if not all_numeric and in_first_and_second > 2 * in_first_and_third:
            return _HEAD_TAIL_RELATION
        return _HEAD_RELATION_TAIL

    first_is_apart = first_numeric or in_first_and_second + in_first_and_third == 0
    if first_is_apart and not second_numeric and not third_numeric and shared_names(rows, 1, 2):
        return EdgeColumns(1, 2)  # after a time or a serial number
    if second_numeric and not first_numeric and not third_numeric and in_first_and_third:
        return EdgeColumns(0, 2)  # around a weight
    if (first_numeric and third_numeric) or in_first_and_third > in_first_and_second:
        return _HEAD_RELATION_TAIL
    if in_first_and_second > in_first_and_third or second_numeric or third_numeric:
        ends_in_words = table.header is None and table.width == 3 and not third_numeric
        return _HEAD_TAIL_RELATION if ends_in_words else EdgeColumns()
    if table.width == 3 and 2 * _distinct(rows, 1) <= min(_distinct(rows, 0), _distinct(rows, 2)):
        return _HEAD_RELATION_TAIL
    raise UnclearTable("cannot tell which columns are the ends of an edge", _UNCLEAR_COLUMNS)


def _noted_guess(table: Table, options: ReadOptions) -> EdgeColumns:
    guess = _guess_columns(table, options.format == "triples")
    is_obvious = table.width < 3
    if table.width == 3 and guess == EdgeColumns() and not table.header:
        may_start_with_time = not shared_names(table.body, 0, 1) and shared_names(table.body, 1, 2) > 0
        is_obvious = not may_start_with_time
    if options.drops_relation:
        guess = replace(guess, relation=None)
    if not is_obvious:
        names = table.names
        note = f"Edges run from {names[guess.source]} to {names[guess.target]}"
        if guess.relation is not None:
            note += f", with {names[guess.relation]} as the relation"
        table.notes.append(f"{note}; --source, --target and --relation choose other columns.")
    return guess


def _relation_column(table: Table, options: ReadOptions) -> int | None:
    """The column that the user or the header calls the relation."""
    header = table.header or []
    if options.drops_relation:
        return None
    if options.relation is not None:
        return table.find(options.relation, "--relation")
    for name in _NEO4J_RELATION_NAMES:
        if name in header:
            return header.index(name)
    return find_column(header, RELATION_NAMES)


def edge_columns(table: Table, options: ReadOptions) -> EdgeColumns:
    """The user's choice comes first, then the header's names, then a guess from the rows."""
    source = None if options.source is None else table.find(options.source, "--source")
    target = None if options.target is None else table.find(options.target, "--target")
    relation = _relation_column(table, options)
    chosen = [column for column in (source, target, relation) if column is not None]
    named = named_ends(table.header or [])
    if named is None and not chosen:
        return _noted_guess(table, options)

    candidates = dict.fromkeys([*(named or ()), *range(table.width + 3)])
    free = [column for column in candidates if column not in chosen]
    if source is None:
        source = free.pop(0)
    if target is None:
        target = free.pop(0)
    if options.relation is None and relation in (source, target):
        relation = None
    if len({source, target, relation}) < 3:
        raise ExplorerError("--source, --target and --relation must be different columns")
    if relation is None and options.format == "triples" and not options.drops_relation:
        if table.width < 3:
            raise ExplorerError(_TOO_NARROW)
        relation = next(column for column in range(3) if column not in (source, target))
    return EdgeColumns(source, target, relation)
