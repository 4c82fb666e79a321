import csv
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt

import explorer
from explorer.graph import Column, Graph
from explorer.graph.generators import cycle, path
from explorer.graph.parts import part, union
from explorer.models import Settings
from explorer.scene.palette import PALETTE
from explorer.workspace.document import Document, Drawing
from tests.ui.gestures import open_tab

LEFT = Qt.MouseButton.LeftButton


def rows_of(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))


def column_of(table, section):
    model = table.model()
    return [model.index(row, section).data() for row in range(model.rowCount())]


def click_row(qtbot, table, row):
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center())


def test_a_collections_table_sorts_finds_and_opens_and_draws_only_what_shows(qtbot, window, settle):
    data = {
        "name": Column.of_text(f"ring {number}" for number in range(500)),
        "y": Column.of_numbers([np.nan, *range(499, 0, -1)]),
    }
    collection = replace(union([cycle(3 + number % 5) for number in range(500)]), graph_data=data, title="set")
    window.session.open(Document((Drawing.of(part(collection, 0)),), Settings(), collection), "Open")
    window.actions_by_name["browse-collection"].trigger()
    tab = window.tabs.page
    qtbot.waitUntil(lambda: 0 in tab.model.pictures, timeout=60_000)
    assert len(tab.model.pictures) < 40 and tab.model.pictures[0].toImage() != tab.model.pictures[1].toImage()
    header = tab.table.horizontalHeader()
    qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(2) + 20, 8))
    assert column_of(tab.table, 2) == [*map(str, range(1, 500)), ""]
    qtbot.keyClicks(tab.search, "RING 47")
    assert column_of(tab.table, 0) == [*map(str, range(479, 469, -1)), "47"]
    click_row(qtbot, tab.table, 1)
    settle()
    assert window.session.document.extras["picked"] == [478] and window.session.document.node_count == 6
    assert window.tabs.page is tab and tab.model.rowCount() == 11


def test_a_typed_query_ranks_as_the_test_did_and_both_export(qtbot, window, settle, chosen_file, tmp_path):
    edges = [(f"n {n}", f"n {(n + step) % 20}") for step in (1, 3) for n in range(20)]
    graph = Graph.from_edges(edges, directed=True, relations=Column.of_text(["next"] * 20 + ["skips_to"] * 20))
    trained = explorer.train(graph, "link", model="rgcn", epochs=5, width=8, save_predictions=tmp_path / "cli.csv")
    window.session.open(Document((Drawing.of(graph),), trained.runs.first), "Open", state={"tab": "training"})
    qtbot.mouseClick(window.panel("train").query, LEFT)
    tab = window.tabs.page

    def ask(text):
        tab.query.clear()
        qtbot.keyClicks(tab.query, text)
        qtbot.keyClick(tab.query, Qt.Key.Key_Return)
        settle()

    tested = rows_of(tmp_path / "cli.csv")
    for row in (tested[0], tested[-1]):
        query = {**row, row["asked"]: "?"}
        ask(f"({query['head'].upper()}, {query['relation']}, {query['tail']})")
        place = int(row["rank"]) - 1
        assert (column_of(tab.table, 1)[place], column_of(tab.table, 3)[place]) == (row[row["asked"]], "test")
    chosen_file(tmp_path / "answers.csv")
    tab.export_answers.trigger()
    chosen_file(tmp_path / "window.csv")
    tab.export_test.trigger()
    settle()
    assert [row["head"] for row in rows_of(tmp_path / "answers.csv")] == column_of(tab.table, 1)
    assert rows_of(tmp_path / "window.csv") == tested
    ask("(n 1, nest, ?)")
    assert "the closest is 'next'" in tab.message.text() and tab.table.model().rowCount() == 0


def test_trained_weights_colour_just_the_test_nodes_that_they_get_wrong(window, settle, tmp_path):
    labels = np.random.default_rng(0).choice(["a", "b"], 60).tolist()
    graph = replace(path(60), node_data={"label": Column.of_text(labels)})
    trained = explorer.train(graph, "node", epochs=3, width=4, save_predictions=tmp_path / "p.csv")
    window.session.open(Document((Drawing.of(graph),), trained.runs.first), "Open", state={"tab": "training"})
    settle()
    open_tab(window, "Errors")
    settle()
    fills = window.session.overlay.fills
    is_wrong = np.isin(fills, [PALETTE[hue] for hue in ("red", "yellow", "indigo")])
    wrong = [int(row["node"]) for row in rows_of(tmp_path / "p.csv") if row["label"] != row["predicted"]]
    assert wrong and np.flatnonzero(is_wrong).tolist() == wrong


def test_the_audit_lists_twins_and_colours_the_errors_of_a_file(qtbot, window, settle, chosen_file, tmp_path):
    data = {"label": Column.of_text("haab"), "split": Column.of_text(["train", "train", "test", "test"])}
    graph = Graph.from_edges(["hx", "hy", "hz"], node_data=data)
    window.session.open(Document((Drawing.of(graph),)), "Open", state={"workspace": "Audit", "tab": "leaks"})
    settle()
    table = window.tabs.page.list
    assert column_of(table, 0) == ["y (label a): its twin in training: x (label a)"]
    click_row(qtbot, table, 0)
    assert window.session.selection == (2, 1)
    chosen_file(tmp_path / "p.csv").write_text("node,predicted\nh,a\nx,a\ny,a\nz,a\n")
    open_tab(window, "Errors")
    assert window.tabs.page.empty.sample.text() == "node, predicted\nh, h\nx, a\ny, a"
    qtbot.mouseClick(window.tabs.page.empty.buttons[0], LEFT)
    settle()
    assert [text.split(" · ")[1] for text in column_of(window.tabs.page.list, 0)] == ["forced", "not forced"]
    assert window.session.overlay.fills.tolist() == [PALETTE[hue] for hue in ("red", "sky", "sky", "indigo")]


def test_a_split_of_links_is_audited_without_a_label(window, settle, chosen_file, tmp_path):
    split = Column.of_text(["train", "train", "test", "test"])
    graph = Graph.from_edges(["ab", "bc", "ba", "ca"], directed=True, edge_data={"split": split})
    window.session.open(Document((Drawing.of(graph),)), "Open", state={"tab": "ceilings"})
    settle()
    assert window.panel("audit").headline.text() == "Of the 2 test edges: 1 reversed in training."
    chosen_file(tmp_path / "leaks.csv")
    window.actions_by_name["audit-leaks"].trigger()
    settle()
    assert [(row["head"], row["tail"]) for row in rows_of(tmp_path / "leaks.csv")] == [("b", "a")]
