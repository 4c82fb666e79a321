import pytest
from PySide6.QtTest import QTest

from explorer.library import all_examples
from tests.reading_scenes import words
from tests.ui.gestures import LEFT, PLAIN, SHIFT, click, drag, pick_model, press, type_into_dialog


def push(window, hint):
    """A button that the open view has drawn."""
    view = window.tabs.page.scene_view
    spot = next(spot for spot in view.scene.hotspots if spot.hint.startswith(hint))
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, view.place_of(spot).center().toPoint())


def open_tab(window, name):
    bar = window.tabs.bar
    QTest.mouseClick(bar.buttons[name], LEFT)


@pytest.fixture
def papers(window):
    """Author 1 writes the papers 3 and 4, and also reviews 4. Author 2 writes 4."""
    canvas, strip = window.stage.canvases[0], window.tool_strip
    press(window, "Ctrl+N", "Ctrl+D", "N")
    QTest.keyClicks(strip.node_type, "author")
    for place in ((200, 60), (400, 60), (200, 190), (400, 190)):
        click(canvas, place)
    press(window, "V")
    click(canvas, "3")
    click(canvas, "4", SHIFT)
    type_into_dialog("paper")
    press(window, "T", "E")
    for relation, pairs in (("writes", ("13", "14", "24")), ("reviews", ("14",))):
        strip.relation.clearEditText()
        QTest.keyClicks(strip.relation, relation)
        for pair in pairs:
            drag(canvas, *pair)
    press(window, "V")
    click(canvas, "3")
    click(canvas, "4", SHIFT)
    return canvas


def test_drawn_relations_reach_the_schema_the_messages_and_the_verdict(window, papers, settle):
    why = window.panel("why")
    pick_model(window, "RGCN")
    settle()
    assert "differ" in why.headline.text()
    assert "reviews 1 1/1 ×" in (text := words(window.tabs.current_scene)) and "writes 1 and 2 1/2 ×" in text

    open_tab(window, "schema")
    settle()
    assert "(author, writes, paper) 3" in words(window.tabs.current_scene)
    push(window, "Keep reviews")
    settle()
    assert "Using hidden relations would separate them" in why.reason.text()
    push(window, "An inverse")
    settle()
    assert window.session.settings.inverses and "collide" in why.headline.text()  # a mean counts no papers either
    pick_model(window, "RGCN (sum)")
    settle()
    assert "differ" in why.headline.text()


def test_the_verdict_is_on_links_only_beside_a_view_of_links(window, settle):
    window.documents.open_example(all_examples()["path-links"])
    settle()
    headline = window.panel("why").headline
    assert "0–2" in headline.text() and "0–3" in headline.text() and "collide" in headline.text()
    open_tab(window, "spectrum")
    settle()
    assert headline.text().startswith("0 and 2 differ")


def test_attention_widens_the_drawn_edges(window, papers, settle):
    pick_model(window, "HGT")
    press(window, "Esc")
    settle()
    widths = {int(edge): mark.width for mark in papers.look.overlay.highlights for edge in mark.edges}
    assert widths[0] > widths[1] == widths[2]  # paper 3 hears one edge, and paper 4 three


def test_the_walk_through_of_links_is_stepped_by_its_buttons(window, papers, settle):
    press(window, "E")
    drag(papers, "2", "3")  # a fourth pair of nodes, since the two edges from 1 to 4 share their role
    window.session.show_tab("links")
    settle()
    sizes = {mark.label: len(mark.edges) for mark in papers.look.overlay.highlights if mark.label}
    assert set(sizes) == {"message", "supervision", "validation", "test"} and sorted(sizes.values()) == [1, 1, 1, 2]
    push(window, "Rank")
    settle()
    assert "has rank" in words(window.tabs.current_scene) and papers.look.overlay.badges
