import json
from functools import partial

import pytest

from tests.benchmarks import Benchmark, Result, Unavailable, gpu, race
from tests.benchmarks import __main__ as runner


def absent():
    raise Unavailable("there is no abacus")


def test_json_holds_what_ran_and_the_rest_goes_to_standard_error(monkeypatch, capsys):
    quick = partial(Result, 1.0, 4.0, {"peak_megabytes": 7})
    listed = {"quick": Benchmark("quick", "a snail", 5, quick), "absent": Benchmark("absent", "", 1, absent)}
    monkeypatch.setattr(runner, "all_benchmarks", lambda: listed)
    runner.main(["--json"])
    out, error = capsys.readouterr()
    assert json.loads(out) == {"quick": {"ours": 1, "peer": 4, "peak_megabytes": 7}}
    assert "4.0× as fast (target 5×, MISSED)" in error and "there is no abacus" in error


def test_an_unknown_name_lists_the_benchmarks(capsys):
    with pytest.raises(SystemExit):
        runner.main(["nothing"])
    assert "wl-path" in capsys.readouterr().err


def test_a_race_returns_each_answer():
    assert race(lambda: "hare", lambda: "tortoise", rounds=1)[1] == ["hare", "tortoise"]


@pytest.mark.parametrize("measure", [gpu.gin, gpu.wl])
def test_the_gpu_benchmarks_agree_with_their_peers_on_the_cpu(measure, monkeypatch):
    monkeypatch.setattr(gpu, "race", lambda *jobs, rounds=1: ([1.0] * len(jobs), [job() for job in jobs]))
    assert measure("cpu", nodes=200).ours == 1
