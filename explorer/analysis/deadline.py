"""A limit on the time that one model may take to give a verdict."""

import importlib
from contextlib import AbstractContextManager

import numpy as np

from explorer.analysis.run import Run
from explorer.models import (
    ExactRefinement,
)
from explorer.refinement.budget import Budget


def within(seconds: float, run: Run, *, runs_weights: bool = False) -> AbstractContextManager[None]:
    """Loading a library is no cost of the model's, so those that it needs are loaded first."""
    if run.model.costly or run.model.input_follows_depth(run.settings):
        importlib.import_module("scipy.sparse.csgraph")
    refines_with_torch = isinstance(run.model, ExactRefinement) and run.model.refines_with_torch
    if runs_weights or refines_with_torch or run.verdict == "statistical":
        importlib.import_module("torch")
        importlib.import_module("scipy.special")
    # Two small graphs side by side are still small; a collection of many is not.
    sizes = np.bincount(run.graph.parts)
    nodes = int(sizes.max(initial=0)) if len(sizes) <= 2 else run.graph.node_count
    return Budget(seconds, "it").spending(nodes)
