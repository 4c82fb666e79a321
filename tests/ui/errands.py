"""Functions for a worker to run."""

import os
import time

from explorer import progress

seen = []


def count_up(publish):
    for number in range(10**9):
        progress.report("Counting")
        publish(number)
        time.sleep(0.002)


def noisy():
    print("a user's model may print")
    return os.getpid()


def has_seen(graph):
    seen.append(graph)
    return len(seen) > 1 and seen[-2] is graph
