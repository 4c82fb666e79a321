"""How much a file may ask for. Each limit is checked before the memory is taken."""

from explorer.errors import LimitError

MAX_NODES = 20_000_000
MAX_EDGES = 50_000_000
MAX_FILE_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 2**30
#: Graphs pack about 5 to 50 times; deflate reaches 1,000 only on filler. Applies past `SMALL_UNPACKED_BYTES`.
MAX_PACKING_RATIO = 200
SMALL_UNPACKED_BYTES = 32 * 2**20
#: Nodes or edges that a few characters stand for, beyond one for each character of the file.
MAX_UNLISTED = 1_000_000
MAX_NESTING = 100
#: Rows times columns of a table.
MAX_CELLS = 200_000_000
MAX_ATTRIBUTES = 10_000
#: Nodes or edges times their attributes, in formats that list them item by item.
MAX_VALUES = 100_000_000
#: A spreadsheet is unpacked to a full rectangle, empty cells included.
MAX_SHEET_CELLS = 30_000_000


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"{count:,} {what} are past the limit of {limit:,}")


def check_size(nodes: int = 0, edges: int = 0) -> None:
    check_count(nodes, MAX_NODES, "nodes")
    check_count(edges, MAX_EDGES, "edges")


def check_claim(text: str, nodes: int = 0, edges: int = 0) -> None:
    """For counts that a file states without listing the items, so that a tiny file cannot fill the memory."""
    check_size(nodes, edges)
    for count, what in ((nodes, "nodes"), (edges, "edges")):
        check_count(count, MAX_UNLISTED + len(text), f"{what} in so short a file")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise LimitError(f"it is nested deeper than the limit of {MAX_NESTING} levels")


def check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise LimitError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MB")
    if unpacked > max(SMALL_UNPACKED_BYTES, MAX_PACKING_RATIO * packed):
        raise LimitError(f"it unpacks to more than the limit of {MAX_PACKING_RATIO} times its size")
