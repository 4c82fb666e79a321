from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from explorer.analysis.trees import HUGE_SIZE, Trees
from explorer.refinement.arcs import Arcs


@st.composite
def labelled(draw):
    count = draw(st.integers(2, 6))
    node, bit = st.integers(0, count - 1), st.integers(0, 1)
    rows = np.array(draw(st.lists(st.tuples(node, node, bit, bit), max_size=11)), dtype=np.int64).reshape(-1, 4)
    if draw(st.booleans()):
        rows = np.vstack([rows, rows[:, [1, 0, 2, 3]]])
    kinds, weights = rows[:, 2] if draw(st.booleans()) else None, rows[:, 3] + 1.0 if draw(st.booleans()) else None
    colours = np.arange(count) // (count - 1) * draw(bit)
    return Arcs(count, rows[:, 0], rows[:, 1], kinds, weights), colours


def label(arcs, arc):
    return tuple(values[arc] for values in (arcs.kinds, arcs.weights) if values is not None)


def unrolled(arcs, colours, node, depth):
    """The whole tree by plain recursion, in a canonical form."""
    into = np.flatnonzero(arcs.receivers == node) if depth else []
    children = [(label(arcs, arc), unrolled(arcs, colours, arcs.senders[arc], depth - 1)) for arc in into]
    return colours[node], tuple(sorted(children))


def size(tree):
    return 1 + sum(size(child) for _, child in tree[1])


def unfolded(arcs, colours, branch):
    """A drawn tree with all that it folds or leaves closed put back."""
    if branch.closed or len(branch.omitted):
        return unrolled(arcs, colours, branch.node, branch.height)
    children = [(label(arcs, c.arc), unfolded(arcs, colours, c)) for c in branch.children for _ in c.nodes]
    return colours[branch.node], tuple(sorted(children))


@given(labelled(), st.integers(0, 3), st.sampled_from([3, 8, 1000]), st.booleans())
def test_a_drawn_tree_stands_for_the_whole_tree(given, depth, room, fold):
    arcs, colours = given
    trees, whole = Trees(arcs, colours), unrolled(arcs, colours, 0, depth)
    tree = trees.grow(0, depth, room, fold=fold)
    assert unfolded(arcs, colours, tree) == whole
    assert trees.sizes([0], depth) == [size(whole)]
    assert tree.leaves <= room
    for branch in tree.walk():
        if branch.children:
            shown = [node for child in branch.children for node in child.nodes] + list(branch.omitted)
            assert Counter(shown) == Counter(arcs.senders[arcs.receivers == branch.node])


@given(labelled())
def test_the_first_difference_is_the_shallowest_and_is_marked(given):
    arcs, colours = given
    trees = Trees(arcs, colours)
    found = trees.difference(0, 1)
    depths = (k for k in range(5) if unrolled(arcs, colours, 0, k) != unrolled(arcs, colours, 1, k))
    assert next(depths, None) == (found.depth if found and found.depth < 5 else None)
    if found:
        ends = [unrolled(arcs, colours, node, min(found.depth, 1)) for node in found.nodes]
        assert ends[0] != ends[1]
        for root, path, end in zip((0, 1), found.paths, found.nodes, strict=True):
            marked = [branch for branch in trees.grow(root, found.depth + 1, 3, path).walk() if branch.marked]
            assert [branch.arc for branch in marked[1:]] == path
            assert marked[-1].node == end


def test_weights_with_one_total_make_different_trees():
    arcs = Arcs(3, np.array([2, 2, 2, 2]), np.array([0, 0, 1, 1]), weights=np.array([1.0, 3, 2, 2]))
    assert Trees(arcs, np.zeros(3, dtype=np.int64)).difference(0, 1).depth == 1


def test_a_size_never_overflows():
    arcs = Arcs(1, np.zeros(9, dtype=np.int64), np.zeros(9, dtype=np.int64))
    assert Trees(arcs, np.zeros(1, dtype=np.int64)).sizes([0], 100_000) == [HUGE_SIZE]
