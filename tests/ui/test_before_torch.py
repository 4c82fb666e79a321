"""Torch's import is held in the worker, and everything that needs no weights must appear all the same."""

import pytest

from explorer.ui.application import prepare
from explorer.ui.jobs import Jobs
from explorer.worker import server
from tests.ui import worker_jobs
from tests.ui.gestures import PATIENCE_MS, open_tab


@pytest.fixture
def jobs(qapp, monkeypatch, tmp_path):
    monkeypatch.setenv("TORCH_MAY_LOAD", str(tmp_path / "go"))
    monkeypatch.setattr(server, "load_torch", worker_jobs.load_torch_when_told)
    prepare(qapp)
    own = Jobs()
    yield own
    own.stop()


def test_only_what_needs_weights_waits_for_torch(window, jobs, qtbot, settle, tmp_path):
    def until(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    session, why = window.session, window.panel("why")
    until(lambda: any(job.activity == "Loading PyTorch" for job in jobs.active))
    assert why.headline.text() == "1 and 4 look alike after one layer."
    assert why.reason.text().endswith("Layer 2 can tell them apart: only 4 has a neighbour of degree 1.")
    assert why.fix.text() == "Play layer 2"
    until(lambda: window.tabs.page.scene is not None)
    until(lambda: window.timeline.track.overview.counts == [1, 3, 4, 4])

    session.set_layer(2)
    until(lambda: why.headline.text() == "1 and 4 may differ after two layers.")
    assert why.verdict.explanation.collide is None and why.verdict.explanation.distance is None
    open_tab(window, "Collisions")
    listed = window.panel("collisions")
    until(lambda: [(group.names, group.cause) for group in listed.groups] == [("1 and 2", "symmetric")])
    assert "whatever the weights" in listed.summary.text() and not jobs.views.has_torch

    (tmp_path / "go").touch()
    settle()
    assert why.headline.text() == "1 and 4 differ after two layers." and why.verdict.explanation.distance > 0
    assert "4 with these weights" in listed.summary.text() and jobs.views.has_torch
