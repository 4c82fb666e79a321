import json

import pytest

import explorer
from explorer.cli.program import run_program


@pytest.fixture
def answer(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with one table, and returns its JSON."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.csv").write_text("from,to,bond,ring\na,b,1,y\na,b,2,y\na,b,2,n\n")

    def run(*arguments):
        capsys.readouterr()
        assert run_program([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(("names", "edges"), [(["none"], 1), (["bond"], 2), (["RING"], 2), (["bond", "ring"], 3)])
def test_every_edge_feature_keeps_its_edges_apart(answer, names, edges):
    flags = [word for name in names for word in ("--edge-feature", name)]
    assert answer("convert", "g.csv", "out.json", *flags)["edges"] == edges


def test_an_encoding_is_named_on_the_command_line_and_in_python(answer, tmp_path):
    (tmp_path / "j.csv").write_bytes("東京,大阪".encode("shift_jis"))
    answer("convert", "j.csv", "j.json", "--encoding", "shift_jis")
    assert explorer.load("j.json").names == explorer.load("j.csv", encoding="shift_jis").names == ("東京", "大阪")


def test_options_without_effect_are_named(answer):
    assert "--colours has no effect" in " ".join(answer("convert", "g.csv", "g.gnnx", "--colours")["notes"])
    assert "without --colours" in " ".join(answer("convert", "g.csv", "g.json", "--weight", "bond")["notes"])
    notes = answer("convert", "g.gnnx", "h.json", "--separator", ";", "--no-header")["notes"]
    assert "--separator and --no-header have no effect on a project." in notes


def test_a_second_table_of_nodes_does_not_replace_the_first(answer, capsys):
    try:
        status = run_program(["info", "g.csv", "--nodes", "a.csv", "--nodes", "b.csv"])
    except SystemExit as stop:
        status = stop.code
    assert status == 2
    assert "--nodes takes one value" in capsys.readouterr().err
