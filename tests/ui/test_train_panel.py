import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from explorer.lessons import find_lesson
from explorer.library import all_examples
from explorer.training import TASKS
from explorer.ui.panels.lesson import player
from explorer.workspace.document import Drawing
from tests.reading_scenes import words
from tests.ui.gestures import LEFT, PATIENCE_MS, PLAIN, click, open_tab, pick, press, type_into_dialog


def open_example(window, name):
    example = all_examples()[name]
    window.session.open_example(example, tuple(map(Drawing.of, example.build())))


@pytest.fixture
def panel(window):
    open_example(window, "karate")
    window.trigger("train")
    pick(window.panel("train").form.task, "Injective")
    return window.panel("train")


def enter(box, text):
    box.selectAll()
    QTest.keyClicks(box, str(text))


def tick(box):
    QTest.mouseClick(box, LEFT, PLAIN, QPoint(8, box.height() // 2))


def start(panel, epochs):
    enter(panel.form.epochs, epochs)
    QTest.mouseClick(panel.start, LEFT)


def record(window):
    weights = window.session.settings.trained
    return {} if weights is None else weights.record


def test_a_narrow_model_is_trained_scrubbed_saved_and_exported(window, panel, settle, tmp_path):
    import torch

    session = window.session
    collisions = window.panel("collisions")
    slider = panel.weights.slider
    QTest.mouseClick(panel.narrow, LEFT)
    untrained = session.document
    start(panel, 30)
    settle()
    assert "Injective: from 8 actual classes to all 27 ideal ones" in words(window.tabs.current_scene)
    open_tab(window, "Collisions")
    settle()
    assert "27 ideal, 27 with these weights" in collisions.summary.text()
    kept = session.settings.trained

    QTest.keyClick(slider, Qt.Key.Key_Left)
    QTest.keyClick(slider, Qt.Key.Key_Home)
    settle()
    assert "27 ideal, 8 with these weights" in collisions.summary.text()
    press(window, "Ctrl+Z")
    assert session.settings.trained is kept
    press(window, "Ctrl+Z")
    assert session.document is untrained
    press(window, "Ctrl+Y", "Ctrl+Y")

    assert window.documents.save_to(tmp_path / "trained.gnnx")
    press(window, "Ctrl+N")
    assert not panel.weights.isVisible()
    type_into_dialog(str(tmp_path / "trained.gnnx"))
    press(window, "Ctrl+O")
    settle()
    assert panel.weights.epoch.text() == "Epoch 0 of 30"
    QTest.mouseClick(panel.weights.kept, LEFT)
    type_into_dialog(str(tmp_path / "weights"))
    QTest.mouseClick(panel.weights.export, LEFT)
    settle()
    tensors = torch.load(tmp_path / "weights.pt", weights_only=True)
    assert tensors.keys() == kept.arrays.keys()
    assert all(np.array_equal(tensors[name], values) for name, values in kept.arrays.items())
    QTest.mouseClick(panel.weights.drop, LEFT)
    assert session.settings == untrained.settings and not session.document.extras


def test_curves_are_live_and_a_run_pauses_resumes_and_keeps_its_weights_when_cancelled(qtbot, window, panel, settle):
    pick(panel.form.task, "Nodes")
    start(panel, 100_000)
    [job] = [job for job in window.session.jobs.active if job.key == "train"]
    qtbot.waitUntil(lambda: record(window).get("epoch", 0) > 0, timeout=PATIENCE_MS)
    QTest.mouseClick(panel.pause, LEFT)
    qtbot.waitUntil(lambda: "of 100,000 epochs" in words(window.tabs.current_scene), timeout=PATIENCE_MS)
    assert panel.state.text().startswith("Paused after epoch")
    reached = job.fraction
    assert not job.finished
    QTest.mouseClick(panel.pause, LEFT)
    qtbot.waitUntil(lambda: job.fraction != reached, timeout=PATIENCE_MS)
    QTest.mouseClick(panel.cancel, LEFT)
    settle()
    assert panel.state.text() == "Cancelled. The weights so far are kept."
    assert 0 < record(window)["epoch"] < 100_000 and "metrics" not in record(window)
    assert panel.weights.slider.isVisible() and window.focusWidget() is panel.start


def test_a_run_never_overwrites_a_change_made_meanwhile_but_offers_its_weights(window, panel, settle):
    start(panel, 2)
    window.trigger("reroll")
    seed = window.session.settings.seed
    settle()
    assert (window.session.settings.seed, record(window)) == (seed, {})
    QTest.mouseClick(window.banner.findChildren(QPushButton)[-1], LEFT)
    assert (window.session.settings.seed, record(window)["planned"]) == (0, 2)


def test_painted_colours_become_the_target_and_what_cannot_be_learned_gets_a_message(window, panel, settle):
    def paint(key, nodes):
        press(window, "P", key)
        for node in nodes:
            click(window.stage.canvases[0], str(node))

    def outcome():
        start(panel, 20)
        settle()
        return panel.state.text()

    pick(panel.form.task, "Nodes")
    assert panel.form.target.currentText() == "club"
    paint("1", [0, 16, 11])
    assert "at least 5 nodes" in outcome()
    paint("1", [12, 17, 6])
    assert not panel.state.isVisible()
    assert "only the class 'orange'" in outcome()
    paint("2", [33, 26, 24, 25, 14, 22])
    enter(panel.form.rate, 900)
    assert "diverged" in outcome() and not record(window)
    enter(panel.form.rate, panel.locale().toString(0.01))
    assert not outcome()
    assert "'colour'" in record(window)["goal"] and sum(record(window)["sizes"].values()) == 12
    assert window.model_bar.input.currentText() == "Input: constant"


def test_the_form_follows_a_knowledge_graph_and_its_choices_reach_the_run(window, panel, settle):
    open_example(window, "link-prediction")
    assert panel.form.task.value == "link" and not panel.form.learned.isChecked()
    pick(panel.form.decoder, "DistMult (symmetric)")
    tick(panel.form.inverses)
    start(panel, 2)
    settle()
    assert "decoder.distmult" in window.session.settings.trained.arrays
    assert record(window)["ceilings"]["valid"]["mrr"] < 1
    tick(panel.form.learned)
    start(panel, 2)
    settle()
    assert window.model_bar.input.currentText() == "Input: learned"
    scene = window.tabs.current_scene
    assert "there is no ceiling" in " ".join([words(scene), *(spot.hint for spot in scene.hotspots)])


def test_link_epochs_follow_the_size_of_the_graph_until_the_user_types_a_number(window, panel, monkeypatch):
    monkeypatch.setattr("explorer.training.plan.MANY_NODES", 20)
    pick(panel.form.task, TASKS["link"].title)
    assert panel.form.epochs.value() == 250
    open_example(window, "link-prediction")
    assert panel.form.epochs.value() == 600
    enter(panel.form.epochs, 7)
    open_example(window, "link-prediction")
    assert panel.form.epochs.value() == 7


def test_the_task_of_one_document_is_not_kept_for_the_next(window, panel):
    open_example(window, "link-prediction")
    assert panel.form.task.value == "link"
    open_example(window, "five-nodes")
    assert panel.form.task.value == "injective"


def test_labelled_data_starts_on_its_labels_but_a_lesson_trains_what_it_says(window, panel, settle, tmp_path):
    open_example(window, "karate")
    assert (panel.form.task.value, panel.form.target.value) == ("node", "club")
    path = tmp_path / "train.toml"
    path.write_text(
        """
        title = "Apart"
        [[steps]]
        title = "Train it"
        text = "Push the classes apart."
        example = "karate"
        panel = "train"
        build = { task = "Train.", goals = [{ fact = "trained", is = true }], solution = { train = "injective" } }
        """
    )
    player(window).play(find_lesson(str(path)))
    settle()
    assert window.session.document.graphs[0].node_count == 34 and panel.form.task.value == "injective"
