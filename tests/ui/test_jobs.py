import os
import subprocess
import time

import pytest

from explorer.graph.generators import cycle
from explorer.ui.jobs import MAX_LONG_WORKERS, Job, Jobs
from explorer.worker import server
from tests.ui import worker_jobs
from tests.ui.gestures import PATIENCE_MS


@pytest.fixture
def own_jobs(qapp):
    yield (jobs := Jobs())
    jobs.stop()


@pytest.fixture
def results():
    return []


@pytest.fixture
def submit(own_jobs, results):
    return lambda function, *arguments, **more: own_jobs.views.submit(
        Job(function, arguments, results.append, results.append, **more)
    )


def test_the_newest_request_wins_and_a_graph_travels_once(submit, results, qtbot):
    counted, graph = [], cycle(5)
    submit(worker_jobs.count_up, partial=counted.append, key="view")
    qtbot.waitUntil(lambda: bool(counted), timeout=PATIENCE_MS)
    submit(abs, -1, key="view")
    submit(abs, -2, key="view")
    submit(worker_jobs.has_seen, graph)
    submit(worker_jobs.has_seen, graph)
    qtbot.waitUntil(lambda: len(results) == 3, timeout=PATIENCE_MS)
    assert results == [2, False, True]


def test_an_urgent_request_interrupts_and_the_other_runs_again(submit, results, qtbot):
    counted = []
    job = submit(worker_jobs.count_up, partial=counted.append, priority=5)
    qtbot.waitUntil(lambda: bool(counted), timeout=PATIENCE_MS)
    submit(abs, -1, priority=0)
    qtbot.waitUntil(lambda: counted.count(0) == 2, timeout=PATIENCE_MS)
    assert results == [1]
    job.cancel()


def test_a_paused_job_waits_and_loses_nothing(submit, qtbot):
    counted = []
    job = submit(worker_jobs.count_up_and_tell_of_pauses, partial=counted.append)
    qtbot.waitUntil(lambda: bool(counted), timeout=PATIENCE_MS)
    job.pause()
    qtbot.waitUntil(lambda: counted.count("paused") >= 3, timeout=PATIENCE_MS)
    assert set(counted[counted.index("paused") :]) == {"paused"}
    job.pause(False)
    qtbot.waitUntil(lambda: counted[-1] != "paused", timeout=PATIENCE_MS)
    numbers = [value for value in counted if value != "paused"]
    assert numbers == list(range(len(numbers)))


def test_a_job_that_ignores_cancel_has_its_process_ended(submit, results, qtbot):
    job = submit(worker_jobs.hang, partial=results.append, cancelled=lambda: results.append("cancelled"))
    qtbot.waitUntil(lambda: bool(results), timeout=PATIENCE_MS)
    job.cancel()
    submit(worker_jobs.noisy)
    qtbot.waitUntil(lambda: len(results) == 3, timeout=PATIENCE_MS)
    assert results[1] == "cancelled"
    assert results[0] != results[2]


def test_a_dead_worker_and_a_fault_become_messages_and_work_goes_on(submit, results, qtbot):
    submit(os._exit, 1)
    submit(divmod, 1, 0)
    submit(abs, -3)
    qtbot.waitUntil(lambda: len(results) == 3, timeout=PATIENCE_MS)
    assert "worker process stopped" in str(results[0])
    assert isinstance(results[1], server.WorkerFault)
    assert results[2] == 3


def test_a_long_job_does_not_hold_up_the_views(own_jobs, submit, results, qtbot):
    long = own_jobs.start_long(Job(time.sleep, (10**6,), results.append, results.append))
    submit(abs, -1)
    qtbot.waitUntil(lambda: results == [1], timeout=PATIENCE_MS)
    assert own_jobs.active == [long]


def test_a_crowd_of_long_jobs_shares_a_few_workers(own_jobs, results, qtbot):
    for _ in range(3 * MAX_LONG_WORKERS):
        own_jobs.start_long(Job(os.getpid, (), results.append, results.append))
    qtbot.waitUntil(lambda: len(results) == 3 * MAX_LONG_WORKERS, timeout=PATIENCE_MS)
    assert len(set(results)) == MAX_LONG_WORKERS


def test_a_worker_exits_with_its_window_even_in_the_middle_of_a_job():
    with subprocess.Popen(server.command(), stdin=subprocess.PIPE) as process:
        process.stdin.write(server.Packer().pack(0, time.sleep, (10**6,), False))
        process.stdin.close()
        assert process.wait(PATIENCE_MS / 1000) == 0
