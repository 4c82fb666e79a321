"""Each format, read back by a program that knows nothing of this one."""

import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from explorer.errors import LimitError
from explorer.export import figure_files
from explorer.export.figure_files import write_figure, write_sheet
from explorer.export.figures import Figure, compose
from explorer.graph import Graph, generators
from explorer.models import all_models
from explorer.scene.page import Page
from explorer.scene.palette import LIGHT
from explorer.scene.size import Size
from tests.reading_scenes import FIVE, HOSTILE, context_for, words

pytestmark = pytest.mark.usefixtures("qapp")
SVG = "{http://www.w3.org/2000/svg}"
NAMED = Graph(HOSTILE, np.arange(7), np.arange(1, 8))


def tool(name, *arguments, cwd=None):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    done = subprocess.run([name, *map(str, arguments)], capture_output=True, cwd=cwd, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout.decode(errors="replace")


def compiled(path):
    tool("pdflatex", "-halt-on-error", "-no-shell-escape", path.name, cwd=path.parent)
    return path.with_suffix(".pdf")


def pixels(path, size=None):
    image = Image.open(path).convert("RGB")
    return np.asarray(image.resize(size, Image.Resampling.BOX) if size else image, dtype=float)


def sheet(graph=FIVE, nodes=(), model="wl", layers=2, animated=False, **figure):
    return compose(Figure(**figure), context_for(graph, nodes, model=model, layers=layers), animated)


def test_svg_holds_shapes_and_every_name_as_text(tmp_path):
    write_sheet(sheet(NAMED), tmp_path / "a.svg")
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert set(HOSTILE[:4]) <= {text.text for text in root.iter(f"{SVG}text")}
    assert len(list(root.iter(f"{SVG}path"))) == 7 and not list(root.iter(f"{SVG}image"))


def test_pdf_is_one_page_of_the_size_asked_with_text_and_no_image(tmp_path):
    write_sheet(sheet(NAMED, size=Size.parse("4x3in")), path := tmp_path / "a.pdf")
    assert re.search(r"Pages: +1\n.*Page size: +288 x 216 pts", tool("pdfinfo", path), re.DOTALL)
    assert all(name in tool("pdftotext", path, "-") for name in HOSTILE[:3])
    assert b"/Subtype /Image" not in path.read_bytes()


@pytest.mark.parametrize("suffix", [".svg", ".pdf", ".tex"])
def test_every_vector_format_looks_like_the_png(tmp_path, suffix):
    drawn = sheet(nodes="14", views=("graph", "trees"), size=Size.parse("4x5in"), legend=False)
    write_sheet(drawn, tmp_path / "own.png", dpi=100)
    write_sheet(drawn, path := tmp_path / f"a{suffix}")
    if suffix == ".svg":
        tool("rsvg-convert", "-d", 100, "-p", 100, "-o", tmp_path / "read.png", path)
    else:
        tool(
            "pdftoppm",
            "-r",
            100,
            "-png",
            "-singlefile",
            compiled(path) if suffix == ".tex" else path,
            tmp_path / "read",
        )
    assert Image.open(tmp_path / "read.png").size == pytest.approx((400, 500), abs=1)
    own, read = (pixels(tmp_path / name, (40, 50)) for name in ("own.png", "read.png"))
    assert np.abs(own - read).mean() < 0.25 * np.abs(own - 255).mean()


def test_tikz_prints_any_name_and_reads_into_a_document(tmp_path):
    notes = write_sheet(sheet(NAMED, size=Size.parse("text")), tmp_path / "figure.tex")
    (paper := tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{tikz,amsmath,amssymb}\begin{document}\input{figure} after\end{document}"
    )
    text = tool("pdftotext", compiled(paper), "-")
    assert all(piece in text for piece in ("<b>&", "=1+1", r"\input{x}", "[U+4E2D]", "after"))
    assert notes == ["pdfLaTeX cannot print 中: each is written as its code point."]


def test_every_model_s_equation_compiles(tmp_path):
    page = Page(700, LIGHT)
    for name, model in all_models().items():
        for options in model.presets.values() or [{}]:
            page.formula(model.equation(context_for(FIVE, model=name, **options).run.settings))
    page.paragraph("× → … − ½ 10²⁰ w₃ √ ε λ Σ é ß – ≤")
    assert not write_figure(page.scene(), tmp_path / "a.tex")
    assert "HASH" in tool("pdftotext", compiled(tmp_path / "a.tex"), "-")


def test_a_figure_has_the_same_proportions_at_every_size(tmp_path):
    for width in (400, 4000):
        write_sheet(sheet(generators.cycle(3), size=Size(width, width // 2)), tmp_path / f"{width}.png")
    small, large = (pixels(tmp_path / f"{width}.png", (100, 50)) for width in (400, 4000))
    assert Image.open(tmp_path / "4000.png").size == (4000, 2000)
    assert np.abs(small - large).mean() < 0.15 * np.abs(large - 255).mean()


def test_two_nodes_are_two_dots_and_no_node_is_a_hint(tmp_path):
    write_sheet(sheet(Graph(("a", "b")), legend=False), tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text().count("<circle") == 2
    assert "Draw a graph" in words(sheet(Graph(), rounds=True).scenes[0])


def test_a_length_fixes_the_font_size_and_the_resolution(tmp_path):
    drawn = sheet(views=("step",), size=Size.parse("5in"), font_size=9)
    write_sheet(drawn, tmp_path / "a.tex")
    write_sheet(drawn, tmp_path / "a.png", dpi=200)
    assert re.search(r"scale=0\.900.*Layer 2", (tmp_path / "a.tex").read_text()) and not drawn.notes
    image = Image.open(tmp_path / "a.png")
    assert image.width == 1000 and image.info["dpi"][0] == pytest.approx(200, abs=0.1)
    assert "in place of 20 points" in sheet(size=Size.parse("4cm"), font_size=20).notes[0]


def test_the_grey_theme_has_no_hue(tmp_path):
    write_sheet(sheet(nodes="14", model="gin", views=("graph", "embeddings"), theme="grey"), tmp_path / "a.png")
    assert not np.ptp(pixels(tmp_path / "a.png"), axis=2).any()


def test_a_gif_has_a_frame_for_each_layer(tmp_path):
    write_sheet(sheet(layers=4, animated=True, legend=False, size=Size(300)), tmp_path / "a.gif")
    assert Image.open(tmp_path / "a.gif").n_frames == 5


def test_rounds_stand_in_a_row_and_the_graph_takes_the_overlay_of_the_next_panel():
    assert re.findall(r"Round \d: (\d)", words(sheet(generators.path(5), layers=3, rounds=True).scenes[0])) == list(
        "1233"
    )
    assert "receptive field of 3" in words(sheet(nodes="3", views=("graph", "trees")).scenes[0])


@pytest.mark.parametrize("suffix", [".svg", ".pdf", ".tex"])
def test_too_many_edges_become_an_image_and_the_nodes_stay_vectors(tmp_path, suffix, monkeypatch):
    monkeypatch.setitem(figure_files.MAX_VECTORS, suffix, 300)
    drawn, path = sheet(generators.complete(40), size=Size(300)), tmp_path / f"my 100%{suffix}"
    assert write_sheet(drawn, path)[0].startswith("780 lines are an image")
    if suffix == ".svg":
        assert path.read_text().count("<image") == 1 and path.read_text().count("<circle") >= 40
    else:
        pdf = compiled(path.rename(tmp_path / "a.tex")) if suffix == ".tex" else path
        assert b"/Subtype /Image" in pdf.read_bytes() and "39" in tool("pdftotext", pdf, "-")
    assert not write_sheet(drawn, path, all_vectors=True)


def test_past_a_limit_the_old_file_stays(tmp_path):
    (path := tmp_path / "a.png").write_text("old")
    with pytest.raises(LimitError):
        write_sheet(replace(sheet(), scale=44), path)
    for many in ({"rounds": True}, {"animated": True}):
        with pytest.raises(LimitError):
            sheet(layers=100, **many)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
