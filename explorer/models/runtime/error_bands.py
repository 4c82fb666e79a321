"""Means over random draws, their error bands, and which means count as equal."""

from dataclasses import dataclass

import numpy as np

from explorer import progress
from explorer.arrays import Array, number_rows

#: The half-width of an error band, in standard errors. It is wider for few draws.
BAND = 5.0


@dataclass(frozen=True)
class Estimate:
    means: Array
    #: The half-width of each mean's error band.
    margins: Array

    def classes(self, tolerance: float) -> Array:
        """The connected components of "the bands overlap in every coordinate"."""
        margins = self.margins + tolerance * np.abs(self.means).max(axis=1, keepdims=True, initial=0) / 2
        lows = self.means - margins
        highs = self.means + margins
        classes, waiting = np.arange(len(lows)), np.arange(len(lows))
        while len(waiting):
            leader = waiting[0]
            found = [leader]
            waiting = waiting[1:]
            while found and len(waiting):
                progress.report("Comparing error bands")
                row = found.pop()
                overlaps = ((lows[waiting] <= highs[row]) & (lows[row] <= highs[waiting])).all(axis=1)
                classes[waiting[overlaps]] = leader
                found += waiting[overlaps].tolist()
                waiting = waiting[~overlaps]
        return number_rows(classes)


def band_width(draws: int) -> float:
    """Student's t with the tail that `BAND` has under the normal curve."""
    from scipy.special import ndtr, stdtrit

    return float(-stdtrit(draws - 1, ndtr(-BAND))) if draws > 1 else 0.0


class RunningMean:
    def __init__(self) -> None:
        self.draws = 0
        self.total = np.float64(0)
        self.squares = np.float64(0)

    def add(self, samples: Array) -> None:
        self.draws += len(samples)
        self.total = self.total + samples.sum(axis=0)
        self.squares = self.squares + (samples**2).sum(axis=0)

    def estimate(self) -> Estimate:
        means = np.asarray(self.total / self.draws)
        variances = np.maximum(self.squares - self.draws * means**2, 0) / max(self.draws - 1, 1)
        return Estimate(means, band_width(self.draws) * np.sqrt(variances / self.draws))
