"""1-WL for the test and for every network that equals it: in numpy or, on large graphs, on a GPU."""

from __future__ import annotations

from typing import TYPE_CHECKING

from explorer.arrays import Array, class_count
from explorer.models.runtime.devices import accelerator, reporting_memory
from explorer.models.settings import Settings
from explorer.refinement.arcs import Arcs
from explorer.refinement.fingerprints import GOLDEN, LANE_STEP, MIXING, Rule
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure
from explorer.refinement.wl import WLRefinement

if TYPE_CHECKING:
    import torch

#: With fewer arcs, numpy is done before a GPU has started.
DEVICE_ARCS = 2_000_000


def _scrambled(keys: torch.Tensor, lane: int) -> torch.Tensor:
    """A lane of `fingerprints.scramble`, bit for bit. torch's integers are signed, so each shift needs a mask."""

    def signed(number: int) -> int:
        return (number + 2**63) % 2**64 - 2**63

    mixed = keys * signed(GOLDEN) + signed((lane + 1) * LANE_STEP)
    for shift, factor in MIXING:
        mixed = (mixed ^ ((mixed >> shift) & (2 ** (64 - shift) - 1))) * signed(factor)
    return mixed


def device_rule(arcs: Arcs, device: torch.device) -> Rule:
    """A round of 1-WL in torch. The arcs stay on the device, and integer sums are the same in any order."""
    import torch

    with reporting_memory():
        senders, receivers = torch.tensor(arcs.senders, device=device), torch.tensor(arcs.receivers, device=device)
        kinds = 0 if arcs.kinds is None else torch.tensor(arcs.kinds, device=device)
    kind_count = 1 if arcs.kinds is None else class_count(arcs.kinds)

    @reporting_memory()
    def rule(colours: Array) -> Array:
        classes = torch.tensor(colours, device=device)
        keys = classes[senders] * kind_count + kinds
        for lane in range(2):
            totals = torch.zeros_like(classes).index_add_(0, receivers, _scrambled(keys, lane))
            heard = totals.unique(return_inverse=True)[1]
            classes = (classes * len(classes) + heard).unique(return_inverse=True)[1]
        return classes.cpu().numpy()

    return rule


def refine_by_wl(structure: Structure, settings: Settings, first_rule: Rule | None = None) -> Refinement:
    """1-WL from the input colours; on the chosen GPU where the graph is large and has no edge weights."""
    suits_device = len(structure.senders) >= DEVICE_ARCS and structure.weights is None
    device = accelerator(settings.device) if suits_device else None
    rule = None if device is None else device_rule(structure, device)
    return WLRefinement(structure, structure.colours, rule, first_rule)
