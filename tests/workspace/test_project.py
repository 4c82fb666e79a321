import io
import json
import random
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions
from explorer.graph import Column, Graph
from explorer.graph.generators import cycle, path
from explorer.graph.parts import union
from explorer.models import Settings
from explorer.models.settings import TrainedWeights
from explorer.workspace import project
from explorer.workspace.document import Document, Drawing
from explorer.workspace.opening import open_file
from explorer.workspace.project import load_project, save_project

#: Saved by the first release from `full_document`. It is never rewritten: every later release must open it.
FIRST_FORMAT = Path(__file__).with_name("format-1.gnnx")
STATE = {"layer": 1, "selection": [0, 2]}


def full_document():
    graph = Graph.from_edges(
        [("=1+1", "<b>&"), ("<b>&", "α"), ("α", "α")],
        ["=1+1", "<b>&", "α", "alone"],
        directed=True,
        node_data={
            "colour": Column.of_text(["red", None, "red", "blue"]),
            "$array": Column.of_numbers([1.5, np.nan, 0, 2]),
            "words": Column.of_numbers(np.eye(4)),
        },
        edge_data={"weight": Column.of_numbers([1, 2, 3])},
        node_types=Column.of_text("aabb"),
        relations=Column.of_text(["r", "s", None]),
        default_features=("colour",),
        title="Everything",
        notes=("A note.",),
    )
    collection = replace(union([cycle(3), path(2)]), positions=None, graph_data={"label": Column.of_text("xy")})
    trained = TrainedWeights({"layers.1.epsilon": np.array([0.25])}, "Trained", record={"loss": [1.0, 0.5]})
    settings = Settings().changed(layers="stable", seed=7, features=("colour",), epsilon=0.0, trained=trained)
    drawings = Drawing(graph, np.arange(8.0).reshape(4, 2)), Drawing()
    return Document(drawings, settings, collection, {"picked": [1], "notes": {"sets": np.arange(3)}})


def plain(value):
    if isinstance(value, np.ndarray):
        return str(value.dtype), repr(value.tolist())
    if hasattr(value, "__dataclass_fields__"):
        return {item.name: plain(getattr(value, item.name)) for item in fields(value) if item.name != "token"}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["project.json"])
    change(index, members)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in {**members, "project.json": json.dumps(index)}.items():
            archive.writestr(name, content)
    return target


def test_everything_that_is_saved_opens_equal(tmp_path):
    save_project(full_document(), tmp_path / "a.gnnx", STATE)
    assert plain(load_project(tmp_path / "a.gnnx")) == plain((full_document(), STATE))


def test_a_file_of_the_first_format_opens_whole():
    assert plain(load_project(FIRST_FORMAT)) == plain((full_document(), STATE))


def test_a_failed_save_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    save_project(Document(), target := tmp_path / "a.gnnx")
    before = target.read_bytes()

    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", disk_full)
    with pytest.raises(ExplorerError, match="No space left"):
        save_project(full_document(), target)
    assert (target.read_bytes(), list(tmp_path.iterdir())) == (before, [target])


def test_a_damaged_file_gives_the_clear_error_or_opens_equal(tmp_path):
    whole, chance, refused = FIRST_FORMAT.read_bytes(), random.Random(0), 0
    for trial in range(200):
        at = chance.randrange(len(whole))
        damaged = whole[:at] if trial % 4 == 0 else whole[:at] + chance.randbytes(2) + whole[at + 2 :]
        (tmp_path / "a.gnnx").write_bytes(damaged)
        try:
            assert plain(load_project(tmp_path / "a.gnnx")[0]) == plain(full_document())
        except ExplorerError as error:
            refused += "a.gnnx" in str(error)
    assert refused > 100


def test_a_newer_format_and_an_oversized_file_are_refused_by_name(tmp_path, monkeypatch):
    with pytest.raises(ExplorerError, match="newer GNN Explorer"):
        load_project(rewritten(FIRST_FORMAT, tmp_path / "a.gnnx", lambda index, _: index.update(version=99)))
    monkeypatch.setattr(project, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ExplorerError, match="limit of 1,000 bytes"):
        load_project(FIRST_FORMAT)


def test_a_pickled_array_is_refused(tmp_path):
    np.save(pickled := io.BytesIO(), np.array([{}], dtype=object), allow_pickle=True)
    change = lambda _, members: members.update({"0.npy": pickled.getvalue()})  # noqa: E731
    with pytest.raises(ExplorerError, match="not a whole project"):
        load_project(rewritten(FIRST_FORMAT, tmp_path / "a.gnnx", change))


def test_opening_a_project_never_runs_the_model_that_it_names(tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    save_project(Document((Drawing.of(cycle(3)),), Settings(model=f"{tmp_path}/mine.py:Net")), tmp_path / "a.gnnx")
    opened = open_file(tmp_path / "a.gnnx", ReadOptions())
    assert opened.settings.model == "wl"
    assert "not run" in opened.graph.notes[0]
    assert not (tmp_path / "ran").exists()


def test_a_graph_is_picked_from_the_collection_that_a_project_holds():
    assert open_file(FIRST_FORMAT, ReadOptions(graph=1)).graph.summary() == "2 nodes, 1 edge"
