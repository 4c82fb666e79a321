"""How many pairs of a collection a model separates, as a benchmark such as BREC reports it."""

from dataclasses import dataclass

import numpy as np

from explorer.analysis.comparison import compare_pairs
from explorer.analysis.custom.against_wl import certain_classes
from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.errors import LimitError, UndecidedError

#: Your own model is scored in the first unless you choose. A pair that only the first separates is a near miss.
FINE_DTYPE = "float64"
USUAL_DTYPE = "float32"


@dataclass(frozen=True)
class Score:
    #: Whether each pair is separated. None where there is no verdict, and `note` says why.
    results: tuple[bool, ...] | None
    #: The pairs, by number, whose outputs differ in float64, but by less than the tolerance of float32.
    near_misses: tuple[int, ...] = ()
    note: str = ""

    @property
    def separated(self) -> int | None:
        return None if self.results is None else sum(self.results)


def _measured_results(run: Run, dtype: str) -> Array:
    classes = certain_classes(Run(run.graph, run.settings.changed(dtype=dtype)), "graph")
    return classes[0::2] != classes[1::2]


def _measured_score(run: Run) -> Score:
    results = {dtype: _measured_results(run, dtype) for dtype in {run.settings.dtype, FINE_DTYPE, USUAL_DTYPE}}
    near_misses = np.flatnonzero(results[FINE_DTYPE] & ~results[USUAL_DTYPE])
    return Score(tuple(results[run.settings.dtype].tolist()), tuple(near_misses.tolist()))


def score_pairs(run: Run) -> Score:
    """Graphs 0 and 1, 2 and 3, and so on: by the ideal partition or, without one, by the model's output."""
    try:
        if not run.model.has_ideal:
            return _measured_score(run)
        tally = compare_pairs(run)
    except (LimitError, UndecidedError) as error:
        return Score(None, note=str(error))
    if not tally.comparable:
        return Score(None, note="its output rests on a draw for each graph, so it cannot compare two")
    note = ""
    if run.verdict_on("graph") == "bound":
        note = f"only an upper bound: {run.why_only_bound('graph')}"
    elif run.verdict == "statistical":
        note = "a statistical verdict, from the means of its draws"
    return Score(tuple(tally.results or ()), note=note)
