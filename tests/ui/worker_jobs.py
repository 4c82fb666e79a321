"""Functions for a worker to run."""

import os
import time
from unittest import mock

from explorer import progress
from explorer.worker import server

seen = []


def count_up(publish):
    for number in range(10**9):
        progress.report("Counting")
        publish(number)
        time.sleep(0.002)


def count_up_and_tell_of_pauses(publish):
    def sleep(seconds):
        publish("paused")
        time.sleep(seconds)

    with mock.patch.object(server, "time", mock.Mock(monotonic=time.monotonic, sleep=sleep)):
        count_up(publish)


def hang(publish):
    publish(os.getpid())
    time.sleep(10**6)


def noisy():
    print("a user's model may print")
    return os.getpid()


def has_seen(graph):
    seen.append(graph)
    return len(seen) > 1 and seen[-2] is graph


def load_torch_when_told():
    while not os.path.exists(os.environ["TORCH_MAY_LOAD"]):
        time.sleep(0.02)
    server.load_torch()
