"""The project's own words, explained wherever a Scene uses them."""

import re
from collections.abc import Iterator

_MEANINGS = {
    r"c\d+": "c0, c1 and so on name classes: groups of nodes that the model cannot tell apart at this layer.",
    r"[Ii]deal": "Ideal classes group the nodes that no choice of weights can tell apart.",
    r"[Aa]ctual": "Actual classes group the nodes that get the same vector with the present weights.",
    r"collides?": "Two nodes or graphs collide when the model gives them the same embedding.",
    r"[Cc]eiling": "The ceiling is the best score that any weights could reach, as items that collide get one answer.",
    r"[Mm]ultiset": "A multiset is a set in which repeats count.",
    r"[Rr]eadouts?": "A readout pools the embeddings of all nodes into one for the graph.",
    r"orbits?": "An orbit is a group of nodes that symmetries of the graph map onto each other.",
}


def terms_in(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """The first use of each term, with its meaning."""
    for pattern, meaning in _MEANINGS.items():
        found = re.search(rf"\b{pattern}\b", text)
        if found:
            yield found, meaning


def explained(hint: str) -> str:
    """A hint, followed by the meanings of the terms in it."""
    if hint in _MEANINGS.values():
        return hint
    return "\n".join([hint, *(meaning for _, meaning in terms_in(hint))])
