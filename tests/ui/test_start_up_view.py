from argparse import Namespace

from explorer.api.options import parse_options
from explorer.cli.window import _set_up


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
