"""The window replaces no file and no drawing without asking."""

import os
import shutil

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMessageBox

from explorer.graph.generators import GENERATORS, cycle, grid
from explorer.library import all_examples
from explorer.ui import autosave
from explorer.ui.application import new_window
from explorer.ui.file_dialogs import CANCEL, RENAME, REPLACE
from explorer.ui.panels.figure_export import ExportDialog
from explorer.ui.panels.generators import GeneratorDialog
from explorer.workspace.document import Document, Drawing
from explorer.workspace.project import load_project, save_project
from tests.ui.gestures import LEFT, PATIENCE_MS, activate, press

DISCARD = "Discard"


def buttons(widget):
    shown = (each for each in widget.findChildren(QAbstractButton) if each.isVisible())
    return {each.text().replace("&", ""): each for each in shown}


def push(widget, title):
    QTest.mouseClick(buttons(widget)[title], LEFT)


class User:
    """Answers each dialog with the next of `answers`: a path to type, or a button's title."""

    def __init__(self):
        self.answers, self.questions, self.choices = [], [], []

    def look(self):
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, QFileDialog | QMessageBox):
            return
        try:
            answer = self.answers.pop(0)
            if isinstance(dialog, QFileDialog):
                line = activate(dialog).findChild(QLineEdit, "fileNameEdit")
                line.selectAll()
                QTest.keyClicks(line, str(answer))
                QTest.keyClick(line, Qt.Key.Key_Return)
                return
            self.questions.append(dialog.text())
            self.choices.append(set(buttons(dialog)))
            if answer == DISCARD:  # its title differs between platforms
                QTest.mouseClick(dialog.button(QMessageBox.StandardButton.Discard), LEFT)
            else:
                push(dialog, answer)
        except Exception:
            dialog.reject()  # or the test would wait for ever
            raise


@pytest.fixture
def user(window):
    person, timer = User(), QTimer(interval=1)
    timer.timeout.connect(person.look)
    timer.start()
    yield person
    timer.stop()
    assert not person.answers


@pytest.fixture
def ties(tmp_path):
    (tmp_path / "ties.csv").write_text("source,target\na,b\nb,c\n")
    return tmp_path / "ties.csv"


@pytest.fixture
def held_jobs(jobs, monkeypatch):
    """Long jobs wait until this is called, as they do for a large file."""
    held, start = [], jobs.start_long
    monkeypatch.setattr(jobs, "start_long", held.append)

    def release():
        monkeypatch.setattr(jobs, "start_long", start)
        assert held
        for job in held:
            start(job)

    return release


@pytest.fixture
def other_window(window, jobs):
    other = new_window(jobs, "light")
    other.show()
    yield other
    other.documents.may_discard = lambda: True
    other.close()
    other.deleteLater()


def ring(nodes):
    return Document((Drawing.of(cycle(nodes)),))


def nodes_in(path):
    return load_project(path)[0].node_count


def draw_a_node(window):
    before = window.session.document.node_count
    window.trigger("add-node")
    assert window.session.document.node_count == before + 1


# Saving and exporting


def write(window, action):
    if action == "export-figure":
        dialog = ExportDialog(window)
        dialog.save_button.click()
        dialog.reject()
    else:
        window.trigger(action)


WRITES = [("save-as", ".gnnx"), ("export-embeddings", ".csv"), ("export-graph", ".graphml"), ("export-figure", ".pdf")]


@pytest.mark.parametrize(("action", "suffix"), WRITES)
def test_a_dotted_name_gets_its_suffix_and_the_question_is_about_that_file(
    window, user, settle, tmp_path, action, suffix
):
    old = tmp_path / f"run.v2{suffix}"
    old.write_text("precious")
    user.answers = [tmp_path / "run.v2", CANCEL]
    write(window, action)
    user.answers += [tmp_path / "run.v2", RENAME, tmp_path / "run.v3"]
    write(window, action)
    settle()
    assert old.read_text() == "precious"
    assert (tmp_path / f"run.v3{suffix}").exists()
    user.answers += [tmp_path / "run.v2", REPLACE]
    write(window, action)
    settle()
    assert old.read_bytes() != b"precious"
    assert user.questions == [f"“{old.name}” already exists."] * 3


@pytest.mark.parametrize(("action", "suffix"), WRITES)
def test_a_read_only_file_is_never_replaced(window, user, tmp_path, action, suffix):
    old = tmp_path / f"locked{suffix}"
    old.write_text("precious")
    old.chmod(0o444)
    user.answers = [old, CANCEL]
    write(window, action)
    assert user.questions == [f"“{old.name}” is read-only."]
    assert user.choices == [{RENAME, CANCEL}]


@pytest.mark.parametrize(
    ("action", "name"), [("export-graph", "five.GEXF"), ("export-graph", "five.gexf.gz"), ("export-figure", "five.svg")]
)
def test_another_known_suffix_is_kept(window, user, settle, tmp_path, action, name):
    user.answers = [tmp_path / name]
    write(window, action)
    settle()
    assert (tmp_path / name).exists()


def test_an_export_onto_an_input_says_so(window, user, settle, tmp_path, ties):
    (tmp_path / "people.csv").write_text("id,team\na,x\nb,y\nc,y\n")
    (tmp_path / "rows.csv").write_text("node,h\na,1\nb,2\nc,1\n")
    (tmp_path / "link.csv").hardlink_to(ties)
    window.documents.open([ties])
    settle()
    user.answers = [tmp_path / "people.csv"]
    window.trigger("attributes")
    window.session.change_settings(model=str(tmp_path / "rows.csv"))
    settle()
    for name in ("ties", "link", "people", "rows"):
        user.answers += [tmp_path / name, CANCEL]
        window.trigger("export-embeddings")
        assert user.questions.pop() == f"“{name}.csv” is a file that you opened in this window."


def test_a_second_window_does_not_undo_the_save_of_the_first(window, other_window, user, settle, tmp_path):
    path = tmp_path / "work.gnnx"
    save_project(ring(6), path)
    for each in (window, other_window):
        each.documents.open([path])
        settle()
    for _ in range(2):  # a window's own saves are no change
        draw_a_node(window)
        assert window.documents.save()
    draw_a_node(other_window)
    user.answers = [CANCEL]
    assert not other_window.documents.save()
    assert other_window.isWindowModified()
    user.answers += [RENAME, path, RENAME, tmp_path / "mine"]
    assert other_window.documents.save()
    assert user.questions == ["“work.gnnx” has changed on disk."] * 3
    assert (nodes_in(path), nodes_in(tmp_path / "mine.gnnx")) == (8, 7)
    save_project(ring(3), path)
    user.answers += [REPLACE]
    assert window.documents.save()
    assert nodes_in(path) == 8


def test_a_project_that_became_read_only_or_vanished_is_saved_safely(window, user, tmp_path):
    path = tmp_path / "work.gnnx"
    window.documents.save_to(path)
    draw_a_node(window)
    path.unlink()
    assert window.documents.save()
    path.chmod(0o444)
    draw_a_node(window)
    user.answers = [RENAME, tmp_path / "copy"]
    assert window.documents.save()
    assert (nodes_in(path), nodes_in(tmp_path / "copy.gnnx")) == (6, 7)


# Jobs whose result takes the document's place


def generate(window, side):
    dialog = GeneratorDialog(window, next(each for each in GENERATORS if each.build is grid))
    dialog.place.setCurrentIndex(side)
    dialog.accept()


def open_a_network(window, _):
    window.documents.open_example(next(each for each in all_examples().values() if each.shelf != "Worked examples"))


@pytest.mark.parametrize(
    "start",
    [
        lambda window, ties: window.documents.open([ties]),
        open_a_network,
        lambda window, _: generate(window, 0),
        lambda window, _: window.trigger("cfi"),
        lambda window, _: window.session.show_graphs([], cycle(9)),
    ],
    ids=["file", "example", "generator", "cfi", "collection"],
)
def test_what_is_drawn_during_a_job_stays_and_the_result_is_offered(window, user, settle, held_jobs, ties, start):
    window.session.open(ring(4), "Open")
    start(window, ties)
    draw_a_node(window)
    drawn = window.session.document
    held_jobs()
    settle()
    window.documents.autosave.save()
    settle()
    assert window.session.document is drawn
    assert nodes_in(window.documents.autosave.path) == 5
    user.answers = [CANCEL, DISCARD]
    push(window.banner, "Open it")
    assert window.session.document is drawn
    QApplication.processEvents()
    push(window.banner, "Open it")
    assert window.session.document.node_count != 5


def test_an_offered_result_comes_back_after_a_later_message(window):
    window.session.offer("It is ready.", ("Open it", lambda: None))
    window.session.say("Copied.")
    window.session.say("Pasted.")
    push(window.banner, "×")
    assert window.banner.text.text() == "It is ready."
    push(window.banner, "×")
    assert window.banner.isHidden()


def test_nodes_moved_while_a_table_is_read_stay_where_they_were_put(window, user, settle, held_jobs, tmp_path):
    (tmp_path / "people.csv").write_text("id,team\n1,x\n2,y\n")
    user.answers = [tmp_path / "people.csv"]
    window.trigger("attributes")
    document = window.session.document
    window.session.edit(document.with_drawing(0, Drawing(document.graphs[0], document.positions + 1)), "Move")
    held_jobs()
    settle()
    assert "team" in window.session.document.graphs[0].node_data
    assert (window.session.document.positions == document.positions + 1).all()


def test_leave_to_discard_is_asked_for_once(window, user, settle, ties):
    draw_a_node(window)
    user.answers = [DISCARD]
    window.documents.open([ties])
    settle()
    assert window.session.document.graphs[0].names == ("a", "b", "c")


@pytest.mark.parametrize(("side", "is_kept"), [(0, False), (1, True)])
def test_graph_b_is_kept_if_it_was_edited_while_another_loaded(window, settle, held_jobs, ties, side, is_kept):
    window.session.set_second(Drawing.of(cycle(7)), "Open")
    window.documents.open_second(ties)
    window.session.side = side
    draw_a_node(window)
    held_jobs()
    settle()
    if is_kept:
        assert window.session.document.graphs[1].node_count == 8
        push(window.banner, "Replace graph B")
    assert [graph.node_count for graph in window.session.document.graphs] == [5 if is_kept else 6, 3]


# Autosave and recovery


@pytest.fixture
def killed(window, home):
    """The copy that a killed window left, on offer."""
    copy = home / "autosave" / "killed.gnnx"
    save_project(ring(9), copy)
    window.documents.autosave.offer_recovery()
    QApplication.processEvents()
    return copy


def test_work_is_recovered_after_a_kill_but_not_taken_from_a_living_window(window, other_window, settle, home):
    press(activate(window), "Del")
    window.documents.autosave.timer.timeout.emit()
    settle()
    other_window.documents.autosave.offer_recovery()
    assert other_window.recovery_banner.isHidden()
    shutil.copy(window.documents.autosave.path, home / "autosave" / "killed.gnnx")
    other_window.documents.autosave.offer_recovery()
    window.documents.autosave.offer_recovery()
    assert window.recovery_banner.isHidden()
    push(other_window.recovery_banner, "Recover it")
    settle()
    assert other_window.session.document.graphs[0].names == ("2", "3", "5")
    assert other_window.isWindowModified()
    assert other_window.recovery_banner.isHidden()
    assert nodes_in(other_window.documents.autosave.path) == 3
    assert not (home / "autosave" / "killed.gnnx").exists()


def test_the_offer_outlasts_other_messages_and_the_window(window, killed, other_window, settle, ties):
    window.documents.open([ties])
    settle()
    assert window.banner.text.text().startswith("Read 3 nodes")
    assert "Recover it" in buttons(window.recovery_banner)
    window.close()
    other_window.documents.autosave.offer_recovery()
    assert other_window.recovery_banner.isVisible()


def test_recovering_asks_about_what_was_drawn_before_and_during_it(window, killed, user, settle, held_jobs):
    draw_a_node(window)
    user.answers = [CANCEL, DISCARD]
    push(window.recovery_banner, "Recover it")
    push(window.recovery_banner, "Recover it")
    draw_a_node(window)
    held_jobs()
    settle()
    assert window.session.document.node_count == 7
    assert killed.exists()
    assert window.recovery_banner.isVisible()
    user.answers += [DISCARD]
    push(window.banner, "Open it")
    assert window.session.document.node_count == 9


def test_each_copy_is_offered_in_turn_and_a_damaged_one_can_be_deleted(window, killed, settle):
    damaged = killed.with_name("damaged.gnnx")
    damaged.write_text("PK")
    push(window.recovery_banner, "Delete it")
    assert not killed.exists()
    QApplication.processEvents()
    push(window.recovery_banner, "Recover it")
    settle()
    assert window.banner.notice.is_error
    push(window.recovery_banner, "Delete it")
    assert not damaged.exists()
    assert window.recovery_banner.isHidden()


@pytest.mark.parametrize(
    ("deaths", "messages"), [(1, []), (3, ["Autosave is not working", "Autosave is working again."])]
)
def test_an_autosave_whose_worker_dies_is_tried_again(window, jobs, qtbot, settle, monkeypatch, deaths, messages):
    said, attempts, start = [], [], jobs.start_long
    window.session.noticed.connect(lambda notice: said.append(notice.text.partition(",")[0]))

    def start_and_die(job):
        attempts.append(job)
        if len(attempts) <= deaths:
            job.function, job.arguments = os._exit, (1,)
        return start(job)

    monkeypatch.setattr(jobs, "start_long", start_and_die)
    monkeypatch.setattr(autosave, "_DELAY_MS", 0)
    window.documents.autosave.timer.stop()
    draw_a_node(window)
    qtbot.waitUntil(lambda: len(attempts) > deaths, timeout=PATIENCE_MS)
    settle()
    assert nodes_in(window.documents.autosave.path) == 6
    assert said == messages
