"""Writes a Scene to a file of the format that its name asks for."""

from pathlib import Path

from explorer.display import require_qt
from explorer.errors import ExplorerError
from explorer.files import PathLike, replacing
from explorer.scene.items import Scene
from explorer.scene.svg import to_svg

FIGURE_SUFFIXES = (".svg", ".pdf", ".png")


def write_figure(scene: Scene, path: PathLike, scale: float = 1.0) -> None:
    suffix = Path(path).suffix.lower()
    if suffix not in FIGURE_SUFFIXES:
        raise ExplorerError(f"{path}: a figure's name must end in one of {', '.join(FIGURE_SUFFIXES)}")
    with replacing(path) as temporary:
        if suffix == ".svg":
            temporary.write_text(to_svg(scene, scale), encoding="utf-8")
        else:
            require_qt()
            from explorer.render import pictures  # only here, so that SVG works without Qt

            (pictures.write_png if suffix == ".png" else pictures.write_pdf)(scene, temporary, scale)
