import copy
import json
from dataclasses import replace
from functools import cache

import networkx as nx
import pytest

from explorer import from_networkx
from explorer.errors import ExplorerError
from explorer.models import Settings
from explorer.training import Plan, train
from explorer.training.record import TrainingRecord, readable_record, record_of
from explorer.training.report import choice, outcome
from explorer.workspace.checkpoints import checkpoints, suggested_task, with_training
from explorer.workspace.document import CHECKPOINTS, Document, Drawing
from explorer.workspace.project import load_project, save_project

KARATE = from_networkx(nx.karate_club_graph())
TASKS = ["injective", "node", "pair", "link"]


@cache
def trained_document(task):
    passed = []
    settings = train(KARATE, Settings(width=4, layers=1, device="cpu"), Plan(task, epochs=2), passed.append)
    return with_training(Document((Drawing.of(KARATE),)), settings, passed)


def places(plain, path=()):
    """The path to every value inside some JSON."""
    if isinstance(plain, dict | list):
        for key in plain if isinstance(plain, dict) else range(len(plain)):
            yield (*path, key)
            yield from places(plain[key], (*path, key))


def damaged_copies(plain):
    """Each value in turn is removed, or replaced by one of another kind."""
    for *parents, key in places(plain):
        for wrong in ("removed", None, "text", [], {}, -1):
            damaged = holder = copy.deepcopy(plain)
            for parent in parents:
                holder = holder[parent]
            if wrong == "removed":
                del holder[key]
            else:
                holder[key] = wrong
            yield damaged


@pytest.mark.parametrize("task", TASKS)
def test_a_record_comes_back_equal_from_a_project(task, tmp_path):
    document = trained_document(task)
    save_project(document, tmp_path / "a.gnnx")
    opened, _ = load_project(tmp_path / "a.gnnx")
    record = record_of(opened.settings)
    assert record == record_of(document.settings)
    assert (record.task, record.epochs, record.finished) == (task, [0, 1, 2], True)
    assert record.to_json() == opened.settings.trained.record
    assert list(checkpoints(opened)) == [0, 1, 2]


@pytest.mark.parametrize("task", TASKS)
def test_any_damage_is_named_or_leaves_a_record_that_can_be_reported(task):
    plain = json.loads(json.dumps(trained_document(task).settings.trained.record))
    messages = []
    for damaged in damaged_copies(plain):
        try:
            record = TrainingRecord.from_json(damaged)
        except ExplorerError as error:
            messages.append(str(error))
            continue
        assert len(record.curve("train", record.metric)) == len(record.epochs)
        if record.finished:
            assert outcome(record) and choice(record)
    assert all("are damaged" in message for message in messages)
    assert any("'planned' is missing" in message for message in messages)
    assert any("'history' cannot be read" in message for message in messages)


def test_a_damaged_record_costs_neither_the_project_nor_the_weights(tmp_path):
    document = trained_document("node")
    weights = replace(document.settings.trained, record={"history": [1]})
    save_project(document.with_settings(trained=weights), tmp_path / "a.gnnx")
    opened, _ = load_project(tmp_path / "a.gnnx")
    assert opened.settings.trained.arrays.keys() == weights.arrays.keys()
    assert (readable_record(opened.settings), checkpoints(opened)) == (None, {})
    assert suggested_task(opened) == suggested_task(opened.with_settings(trained=None))
    with pytest.raises(ExplorerError, match="'task' is missing"):
        record_of(opened.settings)


@pytest.mark.parametrize("damage", [{"epochs": [0, 1, 7]}, {"epochs": 3}, {"weights": [1, 2, 3]}, {"history": []}])
def test_damaged_checkpoints_are_not_offered(damage):
    document = trained_document("node")
    assert checkpoints(replace(document, extras={CHECKPOINTS: document.extras[CHECKPOINTS] | damage})) == {}
