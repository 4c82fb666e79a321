"""The second promise: what a release saved opens whole. The files in `0.1.0` are never rewritten."""

import json

import pytest

from explorer.lessons import find_lesson, playing
from explorer.workspace.checkpoints import checkpoints, scrubbed
from explorer.workspace.project import load_project, save_project
from tests.promises import programs
from tests.promises.comparing import differences

PROJECTS = json.loads((programs.RELEASE / "answers.json").read_text(encoding="utf-8"))["projects"]
TRAINED = [name for name in PROJECTS if name.startswith("trained")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", PROJECTS)
def test_a_released_project_gives_its_classes_and_embeddings_and_does_so_when_saved_again(name, tmp_path):
    (tmp_path / name).write_bytes((programs.RELEASE / name).read_bytes())
    assert differences(PROJECTS[name], programs.project_answers(name)) == []
    document, state = load_project(name)
    save_project(document, "again.gnnx", state)
    assert differences(PROJECTS[name], programs.project_answers("again.gnnx")) == []


def test_a_released_pair_keeps_what_the_window_showed():
    document, state = load_project(programs.RELEASE / "pair.gnnx")
    assert [drawing.positions.shape for drawing in document.drawings] == [(6, 2), (6, 2)]
    assert (state["layer"], state["selection"], state["tab"]) == (2, [0, 6], "ego")


@pytest.mark.parametrize("name", TRAINED)
def test_released_training_keeps_its_curves_and_checkpoints(name, tmp_path):
    document, _ = load_project(programs.RELEASE / name)
    epochs = sorted(checkpoints(document))
    assert len(epochs) >= 2
    assert scrubbed(document, epochs[0]).settings.trained.arrays.keys() == document.settings.trained.arrays.keys()
    (tmp_path / name).write_bytes((programs.RELEASE / name).read_bytes())
    programs.answer(f"figure {name} --view training --out curves.svg")
    assert "epoch" in (tmp_path / "curves.svg").read_text(encoding="utf-8")


def test_a_released_lesson_plays_with_its_recorded_steps():
    lesson = find_lesson(programs.RELEASE / "lesson.toml")
    assert [step.title for step in lesson.steps] == ["The ends", "Tell them apart", "A pair", "Trained"]
    assert playing.problems(lesson) == []
    pair, trained = (playing.stage(step) for step in lesson.steps[2:])
    assert (pair.document.node_count, pair.state["selection"], len(pair.formula)) == (12, [0, 6], 1)
    assert trained.document.settings.trained is not None
