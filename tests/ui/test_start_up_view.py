from argparse import Namespace

from explorer.api.options import parse_options
from explorer.cli.window import _set_up
from explorer.library import all_examples
from explorer.workspace.project import save_project


def test_the_view_that_is_asked_for_stays_once_the_file_is_read(window, settle, tmp_path):
    graph = tmp_path / "path.txt"
    graph.write_text("a b\nb c\n")
    table = tmp_path / "rows.csv"
    table.write_text("node,x\na,1\nb,2\nc,1\n")
    arguments = Namespace(files=[graph], view="embeddings", lesson=None)
    _set_up(arguments, parse_options("show", {"model": str(table)}), None, window)
    settle()
    assert window.session.settings.model == str(table)
    assert window.session.tab == "embeddings"


def test_the_view_that_is_asked_for_goes_before_a_projects_saved_tab(window, settle, tmp_path):
    project = tmp_path / "saved.gnnx"
    save_project(window.session.document, project, {"workspace": "Compare", "tab": "histogram"})
    _set_up(Namespace(files=[project], view="embeddings", lesson=None), parse_options("show", {}), None, window)
    settle()
    assert window.documents.name == "saved.gnnx" and window.session.tab == "embeddings"


def test_an_example_does_not_open_on_the_ladder_and_keeps_its_title(window):
    window.session.show_tab("ladder")
    example = all_examples()["mean-fails"]
    window.documents.open_example(example)
    assert (window.session.workspace, window.session.tab) == ("Explore", "trees")
    assert window.documents.title == example.title
