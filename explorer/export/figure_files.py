"""Writes a figure to a file of the format that its name asks for."""

import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from explorer.display import require_qt
from explorer.errors import ExplorerError
from explorer.export.figures import Figure, Sheet, compose
from explorer.export.raster import rasterised
from explorer.export.web_page import figure_page
from explorer.files import PathLike, replacing
from explorer.prose import listed
from explorer.scene.items import Picture, Scene, Texts
from explorer.scene.palette import FIGURE_THEMES
from explorer.scene.svg import to_svg
from explorer.scene.tex import unprintable
from explorer.scene.tikz import to_tikz
from explorer.views import Context

FIGURE_SUFFIXES = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG", ".tex": "TikZ", ".gif": "GIF", ".html": "HTML"}
#: The formats that hold every layer up to the one asked for.
LAYERED_SUFFIXES = (".gif", ".html")
#: The most shapes that stay vectors. Viewers crawl beyond the first two, and TeX runs out of memory beyond the third.
MAX_VECTORS = {".svg": 30_000, ".pdf": 30_000, ".tex": 8_000}
DPI = 300


def figure_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in FIGURE_SUFFIXES:
        raise ExplorerError(f"{path}: a figure's name must end in one of {', '.join(FIGURE_SUFFIXES)}")
    return suffix


def sheet_for(suffix: str, figure: Figure, context: Context) -> Sheet:
    """The figure as a file of that kind holds it."""
    if figure.motion and suffix != ".gif":
        raise ExplorerError("only a .gif can show the messages moving")
    return compose(figure, context, animated=suffix in LAYERED_SUFFIXES)


def check_dpi(dpi: float) -> None:
    if not 18 <= dpi <= 2400:
        raise ExplorerError(f"the resolution must be from 18 to 2,400 dots per inch, not {dpi:g}")


def pixel_scale(sheet: Sheet, dpi: float = DPI) -> float:
    return sheet.scale * (dpi / 72 if sheet.physical else 1)


def vector_scene(sheet: Sheet, suffix: str, dpi: float = DPI, all_vectors: bool = False) -> tuple[Scene, list[str]]:
    """The scene as that format will hold it, and a note on whatever became pixels."""
    most = sys.maxsize if all_vectors else MAX_VECTORS[suffix]
    scene, as_pixels = rasterised(sheet.scenes[-1], most, sheet.scale * dpi / 72)
    if not as_pixels:
        return scene, []
    what = listed([f"{count:,} {kind}" for kind, count in as_pixels.items()])
    return scene, [f"{what} are an image, as {FIGURE_SUFFIXES[suffix]} keeps at most {most:,} shapes as vectors."]


def svg_text(sheet: Sheet, scene: Scene) -> str:
    return to_svg(scene, sheet.scale, "pt" if sheet.physical else "")


def _picture_names(path: Path) -> Iterator[str]:
    """Names for the images beside a TikZ file. Nobody was asked about them, so only its own old ones are used again."""
    stem = re.sub(r"[^A-Za-z0-9-]", "-", path.stem)
    old_figure = path.read_bytes() if path.exists() else b""
    for number in itertools.count(1):
        name = f"{stem}-pixels-{number}.png"
        if not path.with_name(name).exists() or name.encode() in old_figure:
            yield name


def _write_tikz(scene: Scene, scale: float, path: Path, temporary: Path) -> list[str]:
    pictures = [item for item in scene.items if isinstance(item, Picture)]
    names = list(itertools.islice(_picture_names(path), len(pictures)))
    for name, picture in zip(names, pictures, strict=True):
        with replacing(path.with_name(name)) as image:
            image.write_bytes(picture.png)
    temporary.write_text(to_tikz(scene, scale, names), encoding="ascii")
    strings = (string for item in scene.items if isinstance(item, Texts) for string in item.strings)
    missing = sorted(unprintable(" ".join(strings)))
    notes = []
    if names:
        notes.append(f"Keep {listed(names)} beside it.")
    if missing:
        notes.append(f"pdfLaTeX cannot print {listed(missing)}: each is written as its code point.")
    return notes


def _qt_pictures() -> ModuleType:
    """Imported only when it is needed, so that SVG and TikZ work without Qt."""
    require_qt()
    try:
        from explorer.render import pictures
    except ImportError as error:
        raise ExplorerError(f"PDF, PNG and GIF need Qt, which did not load ({error}); .svg and .tex do not") from error
    return pictures


def write_sheet(sheet: Sheet, path: PathLike, dpi: float = DPI, all_vectors: bool = False) -> list[str]:
    """Returns what the user should know about the file."""
    suffix = figure_suffix(path)
    check_dpi(dpi)
    notes = list(sheet.notes)
    with replacing(path) as temporary:
        scene = sheet.scenes[-1]
        if suffix in MAX_VECTORS:
            scene, pixel_notes = vector_scene(sheet, suffix, dpi, all_vectors)
            notes += pixel_notes
        if suffix == ".svg":
            temporary.write_text(svg_text(sheet, scene), encoding="utf-8")
        elif suffix == ".html":
            temporary.write_text(figure_page(sheet.title, sheet.scenes, FIGURE_THEMES[sheet.theme]), encoding="utf-8")
        elif suffix == ".tex":
            notes += _write_tikz(scene, sheet.scale, Path(path), temporary)
        elif suffix == ".pdf":
            _qt_pictures().write_pdf(scene, temporary, sheet.scale)
        elif suffix == ".png":
            _qt_pictures().write_png(scene, temporary, pixel_scale(sheet, dpi), dpi if sheet.physical else None)
        else:
            _qt_pictures().write_gif(sheet.scenes, temporary, pixel_scale(sheet, dpi), sheet.durations)
    return notes


def write_figure(scene: Scene, path: PathLike, scale: float = 1.0) -> list[str]:
    """One scene as it is."""
    return write_sheet(Sheet((scene,), scale, physical=False), path)
