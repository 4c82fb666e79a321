"""A Scene as SVG: true vectors, with text as text."""

import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape

from explorer.arrays import Array
from explorer.scene.items import (
    BASELINE,
    SHAPES,
    Boxes,
    Formula,
    Item,
    Lines,
    Marks,
    Picture,
    Polygons,
    Scene,
    Texts,
    per_member,
)
from explorer.scene.lettering import FAMILY
from explorer.scene.palette import hex_code

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _paint(role: str, colour: int) -> str:
    alpha = colour >> 24
    if not alpha:
        return f'{role}="none"'
    if alpha < 255:
        return f'{role}="{hex_code(colour)}" {role}-opacity="{alpha / 255:.2f}"'
    return f'{role}="{hex_code(colour)}"'


def _points(points: Array) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points.reshape(-1, 2).tolist())


def _marks(marks: Marks) -> Iterator[str]:
    count = len(marks.centres)
    yield f'<g {_paint("stroke", marks.stroke)} stroke-width="{marks.width:.2f}" stroke-linejoin="round">'
    for centre, fill, shape in zip(
        marks.centres, per_member(marks.fill, count), per_member(marks.shapes, count), strict=True
    ):
        if (outline := SHAPES[shape]) is None:
            yield f'<circle cx="{centre[0]:.2f}" cy="{centre[1]:.2f}" r="{marks.radius:.2f}" {_paint("fill", fill)}/>'
        else:
            yield f'<polygon points="{_points(centre + outline * marks.radius)}" {_paint("fill", fill)}/>'
    yield "</g>"


def _lines(lines: Lines) -> Iterator[str]:
    dash = f' stroke-dasharray="{" ".join(f"{n * lines.width:.2f}" for n in lines.dash)}"' if lines.dash else ""
    yield f'<g fill="none" {_paint("stroke", lines.colour)} stroke-width="{lines.width:.2f}"{dash}>'
    for row in lines.points:
        yield f'<path d="M{_points(row[:2])}{"L" if len(row) == 4 else "C"}{_points(row[2:])}"/>'
    yield "</g>"


def _boxes(boxes: Boxes) -> Iterator[str]:
    corners = ""
    if boxes.rounding:
        corners = f' rx="{boxes.rounding:g}"'
    elif not boxes.stroke:
        corners = ' shape-rendering="crispEdges"'
    yield f'<g {_paint("stroke", boxes.stroke)} stroke-width="{boxes.width:.2f}">'
    for (x, y, width, height), fill in zip(boxes.rects.tolist(), per_member(boxes.fill, len(boxes.rects)), strict=True):
        place = f'x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}"'
        yield f"<rect {place}{corners} {_paint('fill', fill)}/>"
    yield "</g>"


def _texts(texts: Texts) -> Iterator[str]:
    style = f'font-size="{texts.size:.2f}" text-anchor="{texts.anchor}"'
    if texts.bold:
        style += ' font-weight="bold"'
    colours = per_member(texts.colour, len(texts.strings))
    for (x, y), string, colour in zip(texts.points.tolist(), texts.strings, colours, strict=True):
        place = f'x="{x:.2f}" y="{y + BASELINE * texts.size:.2f}"'
        content = escape(_NOT_IN_XML.sub("�", string), quote=False)
        yield f"<text {place} {style} {_paint('fill', colour)}>{content}</text>"


def _elements(item: Item) -> Iterator[str]:
    match item:
        case Marks():
            yield from _marks(item)
        case Lines():
            yield from _lines(item)
        case Boxes():
            yield from _boxes(item)
        case Texts():
            yield from _texts(item)
        case Polygons():
            yield from (f'<polygon points="{_points(row)}" {_paint("fill", item.fill)}/>' for row in item.corners)
        case Formula():
            path = "".join(f"M{_points(outline)}Z" for outline in item.outlines)
            style = f'fill-rule="evenodd" {_paint("fill", item.colour)}'
            yield f'<path aria-label="{escape(item.latex)}" {style} d="{path}"/>'
        case Picture():
            place = 'x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"'.format(*item.rect)
            source = f"data:image/png;base64,{b64encode(item.png).decode()}"
            yield f'<image {place} preserveAspectRatio="none" xlink:href="{source}"/>'
        case _:
            yield f'<g transform="translate({item.x:.2f} {item.y:.2f}) scale({item.scale:.5g})">'
            for member in item.items:
                yield from _elements(member)
            yield "</g>"


def to_svg(scene: Scene, scale: float = 1.0, unit: str = "") -> str:
    """The picture is `scale` times the scene's size, in pixels or in `unit`."""
    size = f'width="{scene.width * scale:.6g}{unit}" height="{scene.height * scale:.6g}{unit}"'
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'{size} viewBox="0 0 {scene.width:.6g} {scene.height:.6g}" '
            f'font-family="{FAMILY}, Verdana, sans-serif">',
            f'<rect width="100%" height="100%" {_paint("fill", scene.background)}/>',
            *(element for item in scene.items for element in _elements(item)),
            "</svg>\n",
        ]
    )
