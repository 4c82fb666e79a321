import json

import pytest
from PIL import Image

from explorer.cli import main


@pytest.fixture(autouse=True)
def five(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "five.txt").write_text("1 2\n1 5\n2 5\n3 4\n4 5\n")


def figure(arguments):
    return main(["figure", "five.txt", *arguments.split()])


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("PDF", b"%PDF"), ("png", b"\x89PNG"), ("gif", b"GIF8"), ("tex", b"% ")]
)
def test_the_name_picks_the_format(tmp_path, suffix, start):
    assert figure(f"--view trees --node 1 --out a.{suffix}") == 0
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(start)


def test_two_files_panels_and_options(tmp_path, capsys):
    assert figure("five.txt --view graph --view trees --node 5 --node B:5 --set fold=true --out a.svg --json") == 0
    assert json.loads(capsys.readouterr().out)["view"] == "graph,trees"
    text = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert "(b) Trees" in text and "A:5 and B:5 have the same tree" in text and "×2" in text


def test_the_size_is_exact():
    assert figure("--view step --size 500x120 --theme gray --out a.png") == 0
    assert Image.open("a.png").size == (500, 120)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out a.bmp", "must end in"),
        ("--out missing/a.svg", "cannot write"),
        ("--out a.svg --view nothing", "no view"),
        ("--out a.svg --node 9", "no node"),
        ("--out a.svg --layer 7", "no layer 7"),
        ("--out a.svg --size huge", "a size is like"),
        ("--out a.svg --font-size nan", "font size"),
        ("--out a.png --dpi 0", "resolution"),
        ("--out a.svg --set fold=true", "no option"),
        ("--out a.svg --view embeddings --set colour=age", "no node attribute"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, capsys, arguments, cause):
    assert figure(arguments) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line and len(list(tmp_path.iterdir())) == 1
