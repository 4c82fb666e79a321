"""The ladder's arrows, the witness, and the dialogs that score a model and ask what it can count."""

from PySide6.QtCore import Qt

from explorer.graph import generators
from explorer.models import Settings
from explorer.ui import file_dialogs
from explorer.ui.panels.counting import CountingDialog
from explorer.ui.panels.score import ScoreDialog
from explorer.workspace.document import Document, Drawing
from tests import own_models
from tests.reading_scenes import action_of

LEFT = Qt.MouseButton.LeftButton


def column_of(table, column):
    return [table.item(row, column).text() for row in range(table.rowCount())]


def test_an_arrow_of_the_ladder_opens_its_pair_with_the_witness_lit(window, settle):
    session = window.session
    session.show_tab("ladder")
    settle()
    session.perform(action_of(window.tabs.current_scene, "Open a hexagon and two triangles, which SPD-WL"))
    settle()
    found = window.panel("why").verdict.explanation
    assert session.tab == "ladder" and found.collide and found.witness.counts == (0, 2)
    assert sorted(session.overlay.highlights[-1].edges) == list(range(6, 12))


def test_ones_own_model_is_scored_beside_the_references(qtbot, window, settle, monkeypatch, tmp_path):
    (tmp_path / "pairs.g6").write_text("EhEG\nEwCW\nEhEG\nEhEG\n")
    monkeypatch.setattr(file_dialogs, "ask_open", lambda *_: tmp_path / "pairs.g6")
    monkeypatch.setattr(file_dialogs, "ask_save", lambda *_: tmp_path / "scores.md")
    window.session.change_settings(model=f"{own_models.FILE}:Triangles")
    window.trigger("score")
    dialog = window.findChild(ScoreDialog)
    assert not dialog.score.isEnabled()
    qtbot.mouseClick(dialog.add_file, LEFT)
    qtbot.mouseClick(dialog.score, LEFT)
    settle()
    assert column_of(dialog.table, 0)[:3] == ["Pairs", "own_models.py:Triangles", "1-WL"]
    assert column_of(dialog.table, 1)[:3] == ["2", "1", "0"]
    qtbot.mouseClick(dialog.save, LEFT)
    assert "| 1-WL | 0 | 0 |" in (tmp_path / "scores.md").read_text()


def test_a_drawn_pattern_joins_the_table_and_its_proof_opens(qtbot, window, settle):
    window.session.open(Document((Drawing.of(generators.cycle(4)),), Settings()), "Open")
    window.trigger("counting")
    dialog = window.findChild(CountingDialog)
    qtbot.mouseClick(dialog.add_pattern, LEFT)
    settle()
    table = dialog.table
    assert column_of(table, 0)[:2] == ["chordless 4-cycles", "3-cycles"]
    assert all(cell.startswith("cannot") for cell in column_of(table, 1))
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(table.item(0, 1)).center())
    settle()
    assert [graph.node_count for graph in window.session.document.graphs] == [6, 6]
    assert window.panel("why").verdict.explanation.collide
