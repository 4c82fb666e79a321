"""What the window asks of its worker for a figure: a preview, a file, or the clipboard's contents.

Painting a large graph takes seconds, so that happens in the worker too.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from explorer import progress
from explorer.api.lesson_page import write_lesson_page
from explorer.export.figure_files import (
    MAX_VECTORS,
    figure_suffix,
    pixel_scale,
    sheet_for,
    svg_text,
    vector_scene,
    write_sheet,
)
from explorer.export.figures import Figure, Sheet, sheet_of
from explorer.lessons.lesson import Lesson
from explorer.prose import counted
from explorer.render.pictures import pixel_size, png_bytes, to_image
from explorer.scene.items import Scene
from explorer.scene.size import POINTS
from explorer.worker.queries import Request, context_of


@dataclass(frozen=True)
class Order:
    #: The window's state or, from a panel that is no view, its finished Scene.
    source: Request | Scene
    figure: Figure
    dpi: float

    def sheet(self, suffix: str) -> Sheet:
        if isinstance(self.source, Scene):
            return sheet_of(self.figure, [self.source])
        return sheet_for(suffix, self.figure, context_of(self.source, (0, 0), {}))


class Preview(NamedTuple):
    #: A PNG of each frame.
    frames: list[bytes]
    size: str
    notes: list[str]
    #: The milliseconds of each frame, where they differ.
    durations: tuple[int, ...]


def preview(order: Order, suffix: str, room: tuple[int, int]) -> Preview:
    """The figure as a file of that kind would hold it, within `room` pixels."""
    sheet = order.sheet(suffix)
    scenes = sheet.scenes
    notes = list(sheet.notes)
    last = scenes[-1]
    sizes = []
    if sheet.physical:
        centimetres = sheet.scale / POINTS["cm"]
        sizes.append(f"{last.width * centimetres:.1f} × {last.height * centimetres:.1f} cm")
    if suffix in MAX_VECTORS:
        scene, pixel_notes = vector_scene(sheet, suffix, order.dpi)
        scenes = (scene,)
        notes += pixel_notes
    if suffix == ".html":
        sizes = [f"One page that needs no network, with {counted(len(scenes), 'picture')} to step through"]
    elif suffix not in MAX_VECTORS or not sheet.physical:
        sizes.append("{:,} × {:,} pixels".format(*pixel_size(last, pixel_scale(sheet, order.dpi), len(scenes))))
    frames = []
    for scene in scenes:
        progress.report("Painting the preview")
        frames.append(png_bytes(to_image(scene, min(room[0] / scene.width, room[1] / scene.height))))
    if suffix == ".gif":
        sizes.append(counted(len(frames), "frame"))
    return Preview(frames, ", ".join(sizes), notes, sheet.durations)


def save(order: Order, path: Path) -> str:
    """Returns a sentence on what was written."""
    return " ".join([f"Wrote {path}.", *write_sheet(order.sheet(figure_suffix(path)), path, order.dpi)])


def save_lesson_page(lesson: Lesson, path: Path) -> str:
    write_lesson_page(lesson, path)
    return f"Wrote {path}."


class Copied(NamedTuple):
    png: bytes
    svg: str


def for_clipboard(order: Order) -> Copied:
    sheet = order.sheet(".png")
    image = to_image(sheet.scenes[0], pixel_scale(sheet, order.dpi))
    svg = svg_text(sheet, vector_scene(sheet, ".svg", order.dpi)[0])
    return Copied(png_bytes(image, order.dpi if sheet.physical else None), svg)
