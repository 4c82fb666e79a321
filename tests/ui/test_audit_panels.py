from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from explorer.formats import write_embeddings
from explorer.graph import Column
from explorer.graph.generators import cycle, path
from explorer.graph.parts import part, union
from explorer.models import Settings
from explorer.scene.items import Group, Texts
from explorer.ui.live import PickingVeil
from explorer.ui.panels.find import FindDialog
from explorer.workspace.document import Document, Drawing
from tests.sample_graphs import drawn
from tests.ui.gestures import open_tab

LEFT = Qt.MouseButton.LeftButton


def words(items):
    inner = (
        words(item.items) if isinstance(item, Group) else " ".join(item.strings)
        for item in items
        if isinstance(item, Group | Texts)
    )
    return " ".join(inner)


def shown_text(window):
    return words(window.tabs.current_scene.items)


def click_tab(qtbot, bar, title):
    index = [bar.tabText(number) for number in range(bar.count())].index(title)
    qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())


def click_conflict(qtbot, window, settle, row):
    open_tab(window, "Conflicts")
    table = window.panel("conflicts").list
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center())
    settle()
    return window.panel("why").verdict.explanation


@pytest.fixture
def audited(qtbot, window, settle):
    """The Audit workspace on four labelled graphs, of which one layer confuses the last two."""
    graphs = [cycle(3), cycle(4), path(6), drawn("0-1 1-2 3-4 4-5 5-3")]
    collection = replace(
        union(graphs),
        graph_data={"label": Column.of_text("abab")},
        node_data={"side": Column.of_text("l" * 3 + "r" * 16)},
        title="set",
    )
    window.session.open(Document((Drawing.of(part(collection, 0)),), Settings(layers=1), collection), "Open")
    click_tab(qtbot, window.top_bar.workspaces, "Audit")
    settle()
    return window.panel("audit")


def test_the_workspace_plots_the_ceilings_and_its_button_lifts_them(qtbot, window, settle, audited):
    assert "cannot pass 75.00%" in audited.headline.text() and "Best possible accuracy" in shown_text(window)
    qtbot.mouseClick(audited.advice, LEFT)
    assert not audited.is_current and window.tabs.page.veil.isVisible()
    settle()
    assert window.session.settings.layers == 2 and audited.audit.last.ceiling == 1 and not audited.advice.isVisible()
    qtbot.mouseClick(window.tabs.page.as_table, LEFT)
    settle()
    assert "75.00%" in shown_text(window) and "Near misses" in shown_text(window)


def test_a_click_on_a_group_opens_the_pair_with_its_reason(qtbot, window, settle, audited):
    before = audited.audit
    found = click_conflict(qtbot, window, settle, 0)
    assert [graph.title for graph in window.session.document.graphs] == ["set #2", "set #3"]
    assert (found.collide, found.cause) == (True, "depth") and audited.audit is before


def test_the_old_pair_is_dimmed_until_the_new_one_comes_and_the_tabs_stay_put(qtbot, window, settle, audited):
    place = window.tabs.geometry()
    assert place.height() >= place.top()
    window.session.show_graphs([2, 3])
    assert window.panel("why").findChild(PickingVeil).isVisible()
    assert "open" in [job.key for job in window.session.jobs.views.jobs]
    settle()
    assert not any(veil.isVisible() for veil in window.findChildren(PickingVeil))
    click_conflict(qtbot, window, settle, 0)
    assert window.tabs.geometry() == place


def test_node_labels_of_a_collection_open_the_nodes_graphs(qtbot, window, settle, audited):
    audited.target.setFocus()
    qtbot.keyClick(audited.target, Qt.Key.Key_Down)
    settle()
    assert audited.audit.target.name == "side"
    found = click_conflict(qtbot, window, settle, 0)
    assert [window.session.document.name(node) for node in window.session.selection] == ["A:0", "B:1"]
    assert [graph.node_count for graph in window.session.document.graphs] == [3, 6] and found.cause == "depth"


def test_painted_nodes_are_labels_and_are_hidden_from_the_model_that_explains_them(qtbot, window, settle):
    click_tab(qtbot, window.top_bar.workspaces, "Audit")
    settle()
    assert "An audit needs labels" in window.tabs.page.empty.title.text()
    window.session.open(Document((Drawing.of(drawn("0-1 1-2", x=["a", "a", "b"])),)), "Open")
    settle()
    before = window.panel("audit").audit
    assert click_conflict(qtbot, window, settle, 0).cause == "symmetric"
    assert window.session.selection == (0, 2) and window.panel("audit").audit is before


def test_a_cancelled_audit_says_so_and_runs_again(qtbot, window, settle, audited):
    window.session.change_settings(layers=2)
    next(job for job in window.session.jobs.active if job.key == "audit").cancel()
    settle()
    assert "cancelled" in audited.message.text() and not window.actions_by_name["audit-report"].isEnabled()
    qtbot.mouseClick(audited.again, LEFT)
    settle()
    assert audited.audit.last.layers == 2


def test_the_exports_are_of_the_whole_collection(window, settle, audited, chosen_file, tmp_path):
    for action, name in (("audit-report", "r.html"), ("graph-embeddings", "e.npz"), ("kernel", "k.npz")):
        chosen_file(tmp_path / name)
        window.trigger(action)
        settle()
    assert "cannot pass 75.00%" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert np.load(tmp_path / "e.npz")["embeddings"].shape == (4, 64)
    assert np.load(tmp_path / "k.npz")["kernel"][0].tolist() == [18, 24, 30, 30]


def test_embeddings_are_loaded_as_a_model(window, settle, chosen_file, tmp_path):
    names = window.session.document.graphs[0].names
    write_embeddings(chosen_file(tmp_path / "rows.csv"), names, np.arange(5.0)[:, None], {})
    window.trigger("own-embeddings")
    settle()
    assert "Beyond 1-WL" in shown_text(window) and "a table cannot be run again" in shown_text(window)


@pytest.fixture
def finder(qtbot, window):
    qtbot.keyClick(window, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    return window.findChild(FindDialog)


def test_a_counterexample_opens_on_the_canvas(qtbot, window, settle, finder):
    notices = []
    window.session.noticed.connect(notices.append)
    qtbot.mouseClick(finder.search, LEFT)
    settle()
    assert not finder.isVisible() and [graph.node_count for graph in window.session.document.graphs] == [6, 6]
    assert window.panel("why").verdict.explanation.cause == "beyond-wl" and "None has fewer" in notices[-1].text
    notices[-1].buttons[0][1]()
    settle()
    assert not window.panel("why").verdict.explanation.collide


def test_a_search_that_finds_nothing_says_how_far_it_went(qtbot, window, settle, finder):
    before = window.session.document
    finder.separates.model.setFocus()
    qtbot.keyClicks(finder.separates.model, "1")
    qtbot.mouseClick(finder.search, LEFT)
    settle()
    assert "Every graph of up to 7 nodes was tried" in finder.status.text() and window.session.document is before
    assert "P-GNN" not in [finder.fails.model.itemText(number) for number in range(finder.fails.model.count())]
