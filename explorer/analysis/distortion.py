"""How well distances to anchor sets keep the distances between nodes."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Array
from explorer.refinement.anchors import distances_to, find_reach
from explorer.refinement.arcs import Arcs
from explorer.refinement.walks import simple_arcs

#: Up to this many nodes every pair is measured; past it, the pairs of a seeded sample of so many.
ALL_PAIRS_UP_TO = 200


@dataclass(frozen=True)
class Stretch:
    """For pairs of nodes in one component: their distance, and the ℓ₁ distance of f(v) = (d(v, S_j) / k)_j."""

    true: Array
    embedded: Array
    #: The largest ratio of the two over the smallest, in the worst component; infinite after a collision.
    distortion: float
    sampled: bool


def measure_stretch(arcs: Arcs, sets: list[Array]) -> Stretch:
    simple = simple_arcs(arcs)
    count = arcs.node_count
    reach = find_reach(simple, sets, np.inf, nearest=True)
    places = np.zeros(len(sets) * count)
    places[reach.slots] = reach.distances / len(sets)
    nodes = np.sort(np.random.default_rng(0).permutation(count)[:ALL_PAIRS_UP_TO])
    rows, true = places.reshape(len(sets), count)[:, nodes], distances_to(simple, nodes)[:, nodes]
    first, second = np.nonzero(np.triu(true > 0))
    embedded = sum(np.abs(row[first] - row[second]) for row in rows)
    ratios = embedded / true[first, second]
    components = simple.components()[nodes[first]]
    groups = (ratios[components == component] for component in np.unique(components))
    worst = max((group.max() / group.min() if group.min() else np.inf for group in groups), default=1.0)
    return Stretch(true[first, second], np.asarray(embedded), float(worst), count > ALL_PAIRS_UP_TO)
