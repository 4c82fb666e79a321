"""No command replaces an input or a read-only file, and each refuses before it starts its work."""

import os
from argparse import ArgumentParser
from pathlib import Path

import pytest

from explorer.cli import main
from explorer.cli.command import OUTPUT_ARGUMENTS
from explorer.cli.program import all_commands
from explorer.errors import ExplorerError
from explorer.export import figure_files
from explorer.files import guarding, note_read, replacing, stamp_of
from tests.symbolic_links import skip_unless_linked, try_to_link

FILES = {
    "ties.csv": "source,target\na,b\nb,c\nc,d\n",
    "people.csv": "id,team\na,x\nb,y\nc,y\nd,x\n",
    "rows.csv": "node,h\na,1\nb,2\nc,2\nd,1\n",
    "net.py": "raise SystemExit('the work has started')\n",
    "locked.csv": "precious",
    "locked.svg": "precious",
    "locked.pt": "precious",
}
SYMBOLIC_LINKS = {"soft.csv": "ties.csv", "soft.png": "ties.csv", "net.csv": "net.py"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
        if name.startswith("locked"):
            Path(name).chmod(0o444)
    for name, target in SYMBOLIC_LINKS.items():
        try_to_link(name, target)
    Path("hard.csv").hardlink_to("ties.csv")
    Path("folder.csv").mkdir()
    assert main(["convert", "ties.csv", "work.gnnx"]) == 0
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("embed ties.csv --out ties.csv", "one of the inputs"),
        ("embed ties.csv --out folder.csv/../ties.csv", "one of the inputs"),
        ("embed ties.csv --out soft.csv", "one of the inputs"),
        ("embed soft.csv --out ties.csv", "one of the inputs"),
        ("embed ties.csv --out hard.csv", "one of the inputs"),
        ("embed ties.csv --model rows.csv --out rows.csv", "one of the inputs"),
        ("embed ties.csv --model net.py:Net --out net.csv", "one of the inputs"),
        ("convert ties.csv --nodes people.csv people.csv", "one of the inputs"),
        ("convert work.gnnx work.gnnx", "one of the inputs"),
        ("train work.gnnx --task injective --out work.gnnx", "one of the inputs"),
        ("find work.gnnx --separates gin --not mean --out work.gnnx", "one of the inputs"),
        ("audit ties.csv --nodes people.csv --label team --report people.csv", "one of the inputs"),
        ("figure ties.csv --out soft.png", "one of the inputs"),
        ("ties.csv --screenshot soft.png", "one of the inputs"),
        ("embed ties.csv --model net.py:Net --out locked.csv", "read-only"),
        ("convert ties.csv locked.csv", "read-only"),
        ("figure ties.csv --out locked.svg", "read-only"),
        ("train ties.csv --task injective --out new.gnnx --state-dict locked.pt", "read-only"),
        ("train ties.csv --nodes people.csv --task node --save-predictions people.csv", "one of the inputs"),
        ("audit ties.csv --kernel same.csv --graph-embeddings ./same.csv", "two outputs"),
        ("audit work.gnnx --kernel soft.csv --graph-embeddings hard.csv", "two outputs"),
        ("embed ties.csv --model net.py:Net --out missing/rows.csv", "no folder missing"),
        ("embed ties.csv --model net.py:Net --out folder.csv", "is a folder"),
    ],
)
def test_a_dangerous_output_is_refused_and_no_file_changes(folder, capsys, command, cause):
    for name in SYMBOLIC_LINKS.keys() & command.split():
        skip_unless_linked(name)
    before = contents(folder)
    assert main(command.split()) == 2
    assert cause in capsys.readouterr().err
    assert contents(folder) == before


def test_the_files_read_from_a_folder_are_inputs_and_its_other_files_are_not(folder, capsys):
    Path("facts").mkdir()
    Path("facts/train.tsv").write_text("ann\tknows\tbo\nbo\tlikes\tcy\ncy\tknows\tann\n")
    Path("facts/test.tsv").write_text("ann\tlikes\tcy\n")
    before = contents(folder)
    assert main(["convert", "facts", "facts/test.tsv"]) == 2
    assert "one of the inputs" in capsys.readouterr().err
    assert contents(folder) == before
    for _ in range(2):
        assert main(["convert", "facts", "facts/all.graphml"]) == 0


def test_an_earlier_output_is_replaced(folder):
    assert main(["convert", "ties.csv", "rows.csv"]) == 0
    assert "a,b" in Path("rows.csv").read_text()


def test_every_argument_that_names_an_output_is_guarded():
    for command in all_commands().values():
        parser = ArgumentParser()
        command.configure(parser)
        for action in parser._actions:
            names_a_file = str(action.metavar).startswith(("X", "OUT", "FILE"))
            if names_a_file and (action.help or "").startswith(("write", "save")):
                assert action.dest in OUTPUT_ARGUMENTS, command.name


def test_a_write_that_was_not_announced_still_spares_what_was_read(folder):
    with guarding():
        note_read("ties.csv")
        with pytest.raises(ExplorerError, match="one of the inputs"), replacing("hard.csv"):
            pass
    with replacing("ties.csv") as temporary:
        temporary.write_text("other work")
    assert Path("ties.csv").read_text() == "other work"


def test_a_file_that_changes_during_the_write_is_kept(folder):
    with pytest.raises(ExplorerError, match="changed on disk"), replacing("rows.csv", stamp_of("rows.csv")):
        Path("rows.csv").write_text("theirs")
    assert Path("rows.csv").read_text() == "theirs"
    assert not [name for name in os.listdir() if name.startswith(".")]


def test_the_images_beside_a_tikz_figure_replace_only_its_own(folder, qapp, monkeypatch):
    monkeypatch.setitem(figure_files.MAX_VECTORS, ".tex", 2)
    Path("ties-pixels-1.png").write_text("precious")
    assert main(["figure", "ties.csv", "--out", "ties.tex"]) == 0
    images = sorted(folder.glob("ties-pixels-*"))
    assert main(["figure", "ties.csv", "--out", "ties.tex"]) == 0
    assert sorted(folder.glob("ties-pixels-*")) == images
    assert "ties-pixels-2.png" in Path("ties.tex").read_text()
    assert Path("ties-pixels-1.png").read_text() == "precious"
