"""Each job beside its peer, in one run: `python -m tests.benchmarks [NAME...] [--json]`.

Every module here that lists some in `BENCHMARKS` adds to the table. All modules are imported to find them, so Qt and
torch are imported inside the functions. Each benchmark runs in a process of its own, and raises if the answers differ.
"""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Result:
    #: Seconds.
    ours: float
    peer: float
    #: Further figures, each with its unit in its name, such as "peak_megabytes".
    more: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Benchmark:
    name: str
    peer: str
    #: The least that peer / ours should be. "At most 15 times the peer's time" is 1 / 15.
    target: float
    run: Callable[[], Result]


class Unavailable(Exception):
    """This machine lacks what the benchmark needs. The message says what."""


def race(*jobs, rounds=5, seconds=6.0):
    """The best time and the answer of each job. They take turns, so that a busy moment hits all alike.

    A job that has used up `seconds` sits out the remaining rounds.
    """
    times, answers = [[] for _ in jobs], [None] * len(jobs)
    for _ in range(rounds):
        for number, job in enumerate(jobs):
            if sum(times[number]) < seconds:
                answers[number] = None
                gc.collect()
                start = time.perf_counter()
                answers[number] = job()
                times[number].append(time.perf_counter() - start)
    return [min(taken) for taken in times], answers
