"""The column names that people and tools give to the ends of an edge."""

import re
from collections.abc import Collection, Sequence

#: Names for the source, and the names for the target that go with them, in order of preference.
_ENDS = (
    ({"source"}, {"target"}),
    ({"from"}, {"to"}),
    ({"source", "src", "from", "origin"}, {"target", "tgt", "trg", "dst", "dest", "destination", "to"}),
    ({"head", "headentity"}, {"tail", "tailentity"}),
    ({"subject", "subj"}, {"object", "obj"}),
    ({"start"}, {"end"}),
    ({"sender"}, {"receiver", "recipient"}),
    ({"parent"}, {"child"}),
    ({"citing"}, {"cited"}),
    ({"node"}, {"neighbour", "neighbor"}),
    ({"node1", "id1", "vertex1", "entity1"}, {"node2", "id2", "vertex2", "entity2"}),
    ({"nodea"}, {"nodeb"}),
)
_NODE_ENDING = re.compile(r"(?<=.)(node|vertex)?(id|name)?$")
RELATION_NAMES = frozenset({"relation", "relationship", "rel", "predicate", "pred", "relationtype", "edgetype"})
TRIPLE_LETTERS = (["h", "r", "t"], ["s", "p", "o"])
_KIND_OF_THING = re.compile(
    r"(user|item|product|customer|person|friend|follower|followee|author|paper|actor|movie|gene|disease|drug)(id|name)?"
)
NODE_NAMES = ("id", "node", "nodeid", "name", "nodename", "vertex", "key")


def normalised(name: str) -> str:
    """Without case, spaces or punctuation: "nodeid" for "Node ID"."""
    return re.sub(r"[\W_]", "", name.lower())


def find_column(header: Sequence[str], names: Collection[str]) -> int | None:
    return next((number for number, cell in enumerate(header) if normalised(cell) in names), None)


def _first_among(cells: Sequence[str], names: Collection[str]) -> int | None:
    return next((column for column, cell in enumerate(cells) if cell in names), None)


def named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """The source and target columns, if the cells name them. "Source" is preferred to "Source node ID"."""
    exact = [normalised(cell) for cell in header[:200]]
    without_endings = [_NODE_ENDING.sub("", cell) for cell in exact]
    for cells in (exact, without_endings):
        for source_names, target_names in _ENDS:
            source = _first_among(cells, source_names)
            target = _first_among(cells, target_names)
            if source is not None and target is not None:
                return source, target
    return None


def _are_pair(first: str, second: str) -> bool:
    """Such as "protein1" and "protein2", "Interactor A" and "Interactor B", or the letters of a formula."""
    first, second = normalised(first), normalised(second)
    if (first, second) in (("u", "v"), ("i", "j"), ("a", "b")):
        return True
    return len(first) > 3 and first[:-1] == second[:-1] and first[-1] + second[-1] in ("12", "ab")


def paired_columns(header: Sequence[str]) -> tuple[int, int] | None:
    """The first two neighbouring columns whose names differ only as 1 and 2, or A and B."""
    for column in range(min(len(header), 50) - 1):
        if _are_pair(header[column], header[column + 1]):
            return column, column + 1
    return None


def sounds_like_header(cells: Sequence[str]) -> bool:
    """Such as "protein1" and "protein2", "user" and "item_id", or the letters of a formula."""
    names = [normalised(cell) for cell in cells]
    if len(names) < 2:
        return False
    if names[:2] in (["u", "v"], ["i", "j"]) or names in TRIPLE_LETTERS or list(cells[:2]) == ["V1", "V2"]:
        return True
    is_pair_of_words = len(names[0]) > 1 and _are_pair(cells[0], cells[1])
    return is_pair_of_words or all(_KIND_OF_THING.fullmatch(name) for name in names[:2])


def name_two_kinds(first: str, second: str) -> bool:
    """Such as "userId" and "movieId", each of which is usually numbered from 1."""
    kinds = {match[1] for name in (first, second) if (match := _KIND_OF_THING.fullmatch(normalised(name)))}
    return len(kinds) == 2 and not kinds <= {"user", "person", "friend", "follower", "followee"}
