import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from explorer.formats import ReadOptions, read_graph
from explorer.ui import file_dialogs
from explorer.ui.table_preview import TablePreviewDialog, ask_table_options
from tests.formats.samples import workbook
from tests.ui.gestures import LEFT, PATIENCE_MS, PLAIN, answer_dialog, edges, pick
from tests.wine import needs_rust


@pytest.fixture
def preview(qtbot, window, tmp_path):
    def show(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        dialog = TablePreviewDialog(window, window.session, tmp_path / name, ReadOptions())
        dialog.show()
        return settled(qtbot, dialog)

    return show


def settled(qtbot, dialog):
    qtbot.waitUntil(lambda: dialog.up_to_date, timeout=PATIENCE_MS)
    return dialog


def click(control):
    QTest.mouseClick(control, LEFT, PLAIN, QPoint(8, control.height() // 2))


def first_row(dialog):
    return [dialog.table.item(0, place).text() for place in range(dialog.table.columnCount())]


def test_an_unclear_table_can_be_opened_once_its_columns_are_chosen(qtbot, preview, tmp_path):
    dialog = preview("g.csv", "<b>&;x;b\nc;y;d\n")
    assert first_row(dialog) == ["<b>&", "x", "b"]
    assert not dialog.open_button.isEnabled() and "--" not in dialog.verdict.text()
    pick(dialog.roles["relation"], "column 2")
    assert settled(qtbot, dialog).verdict.text() == "2 rows: 4 nodes, 2 directed edges."
    pick(dialog.roles["source"], "column 3")
    assert settled(qtbot, dialog).roles["target"].currentText() == "column 1"
    assert edges(read_graph(tmp_path / "g.csv", dialog.options)) == ["b-<b>&", "d-c"]


def test_each_correction_shows_in_the_counts(qtbot, preview, tmp_path, monkeypatch):
    dialog = preview("g.txt", "left:right\na:b\nb:a\na:b\n")
    pick(dialog.separator, "colon")
    assert settled(qtbot, dialog).verdict.text() == "4 rows: 4 nodes, 2 edges."
    (tmp_path / "nodes.csv").write_text("id,group\na,1\nb,1\nc,2\n")
    monkeypatch.setattr(file_dialogs, "ask_open", lambda *_: tmp_path / "nodes.csv")
    for control, counts in (
        (dialog.header, "2 nodes, 1 edge"),
        (dialog.directed, "2 nodes, 2 directed edges"),
        (dialog.keep_parallel, "2 nodes, 3 directed edges"),
        (dialog.nodes, "3 nodes, 3 directed edges"),
        (dialog.nodes, "2 nodes, 3 directed edges"),
    ):
        click(control)
        assert settled(qtbot, dialog).verdict.text() == f"3 rows: {counts}."


@needs_rust
def test_a_workbook_offers_its_sheets_in_place_of_a_separator(qtbot, preview):
    dialog = preview("g.xlsx", workbook(Old=[("From", "To"), (1, 2)], New=[("a", "b"), ("b", "c")]))
    assert (first_row(dialog), dialog.separator.isVisible()) == (["1", "2"], False)
    pick(dialog.sheet, "New")
    assert first_row(settled(qtbot, dialog)) == ["a", "b"]


def test_the_window_opens_what_was_chosen_and_escape_cancels(qtbot, window, settle, tmp_path):
    (path := tmp_path / "g.csv").write_text("from,to\nb,a\n")
    answer_dialog(lambda dialog: QTest.keyClick(dialog, Qt.Key.Key_Escape))
    assert ask_table_options(window, window.session, path, ReadOptions()) is None

    def direct_it(dialog):
        click(settled(qtbot, dialog).directed)
        click(dialog.open_button)

    answer_dialog(direct_it)
    window.documents.open_table(path, ReadOptions())
    settle()
    assert edges(window.session.document.graphs[0]) == ["b-a"]


@pytest.mark.parametrize(
    ("names", "encoding", "choice"),
    [(["Москва", "Тверь"], "cp1251", "Cyrillic (Windows)"), (["東京", "人"], "shift_jis", "Japanese (Shift-JIS)")],
)
def test_garbled_or_refused_text_reads_once_its_encoding_is_chosen(qtbot, preview, tmp_path, names, encoding, choice):
    dialog = preview("g.csv", ",".join(names).encode(encoding))
    assert "--" not in dialog.verdict.text() + dialog.notes.text()
    pick(dialog.encoding, choice)
    assert first_row(settled(qtbot, dialog)) == names
    assert list(read_graph(tmp_path / "g.csv", dialog.options).names) == names


@pytest.mark.parametrize(("edge_file", "node_file"), [("cora.cites", "cora.content"), ("my-edges.csv", "my-nodes.csv")])
def test_a_node_table_beside_the_edges_is_offered(window, settle, tmp_path, edge_file, node_file):
    (tmp_path / edge_file).write_text("a,b\nb,c\n")
    (tmp_path / node_file).write_text("id,label\na,red\nb,blue\nc,red\n")
    window.documents.open([tmp_path / edge_file])
    settle()
    [offer] = [each for each in window.banner.findChildren(QPushButton) if each.text() == f"Add {node_file}"]
    QTest.mouseClick(offer, LEFT)
    settle()
    assert list(window.session.document.graphs[0].node_data) == ["label"]
    assert window.banner.notice.text.startswith("Read 3 nodes, 2 edges, with label.")
    assert f"Add {node_file}" not in dict(window.banner.notice.buttons)
