"""The example notebook, progress, and figures where there is no Qt."""

import io
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
from PIL import Image

import explorer
from explorer import progress
from explorer.export.raster import rasterised
from explorer.scene.items import Boxes, Lines, Marks, Polygons, Scene

ROOT = Path(__file__).parents[2]
SHOWS_PROGRESS = """
from explorer import progress
progress.DELAY_SECONDS = 0
with progress.displayed():
    progress.report("Reading <a>", 0.5)
"""


def test_the_example_notebook_runs_and_every_result_shows_itself(monkeypatch):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    notebook.cells.append(nbformat.v4.new_code_cell(SHOWS_PROGRESS))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    nbclient.NotebookClient(notebook, timeout=None, startup_timeout=600).execute()
    for cell in cells[1:]:
        assert "text/html" in cell.outputs[-1].data, cell.source
    [cleared_bar] = notebook.cells[-1].outputs
    assert cleared_bar.data["text/html"] == ""


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_shows_on_a_terminal_and_is_wiped_but_stays_out_of_a_log(monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    terminal = Terminal()
    log = io.StringIO()
    for stream in (terminal, log):
        monkeypatch.setattr(sys, "stderr", stream)
        explorer.find(separates="gin", fails="mean")
    assert terminal.getvalue().strip() and terminal.getvalue().endswith(" \r") and not log.getvalue()


def test_svg_and_tikz_need_no_qt_even_where_shapes_become_pixels(tmp_path):
    program = """
import sys
sys.modules["PySide6"] = None
import networkx as nx, explorer
from explorer.export.figure_files import MAX_VECTORS
MAX_VECTORS.update({".svg": 100, ".tex": 100})
figure = explorer.figure(nx.complete_graph(30), view=["graph", "step"], nodes=[0])
print(figure.save("k.svg").notes, figure.save("k.tex").notes)
try:
    figure.save("k.pdf")
except explorer.ExplorerError as error:
    print(error)
"""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "DISPLAY": "", "QT_QPA_PLATFORM": ""}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout.count("are an image") == 2 and "need Qt" in done.stdout, done.stderr
    assert "<image" in (tmp_path / "k.svg").read_text(encoding="utf-8") and (tmp_path / "k-pixels-1.png").exists()
    assert not (tmp_path / "k.pdf").exists()


def test_shapes_become_the_pixels_that_qt_would_paint(qapp):
    from explorer.render.pictures import png_bytes, to_image

    random = np.random.default_rng(0)
    colours = np.array([0xFFFF0000, 0x800000FF, 0xFF00AA00] * 4, dtype=np.uint32)
    items = [
        Lines(random.uniform(0, 100, (12, 4)), 0x80336699, 2),
        Lines(random.uniform(0, 100, (6, 8)), 0xFF000000, 2),
        Polygons(random.uniform(0, 100, (2, 3, 2)), 0xFF884400),
        Marks(random.uniform(0, 100, (12, 2)), 6, colours, np.arange(12) % 7, 0xFF000000),
        Boxes(random.integers(5, 50, (12, 4)).astype(float), colours),
    ]
    for item in items:
        scene = Scene(120, 100, [item], 0)
        [picture] = rasterised(scene, 1, 4)[0].items
        ours, theirs = (
            np.asarray(Image.open(io.BytesIO(png)).convert("RGBA").convert("RGBa"), dtype=float)
            for png in (picture.png, png_bytes(to_image(scene, 4)))
        )
        assert np.abs(ours - theirs).sum() < 0.06 * theirs.sum(), type(item)


def test_a_figure_is_an_svg_in_a_notebook_and_the_same_in_its_file(tmp_path):
    figure = explorer.figure(nx.path_graph(4), view="trees", nodes=[0, 1], size=(600, 400))
    figure.save(tmp_path / "trees.svg")
    assert figure._repr_svg_() == (tmp_path / "trees.svg").read_text(encoding="utf-8")
    assert 'width="600" height="400"' in figure.svg
