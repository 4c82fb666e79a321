"""A Scene as TikZ, in a file that both compiles alone and can be read by \\input."""

from collections.abc import Iterator, Sequence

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
from explorer.scene.palette import channels
from explorer.scene.tex import tex_maths, tex_text
from explorer.scene.transforms import flattened

_OPENING = r"""% Compile this as it is, or \input it in a document that loads tikz, amsmath and amssymb.
\ifdefined\tikzpicture \def\endofgnnfigure{}\else
\documentclass{article}
\usepackage{tikz,amsmath,amssymb}
\usepackage[papersize={PAGE},margin=0pt]{geometry}
\pagestyle{empty}\parindent=0pt \topskip=0pt
\def\endofgnnfigure{\end{document}}
\begin{document}
\fi%
\begin{tikzpicture}[x=1bp, y=-1bp, line join=round, inner sep=0, outer sep=0,
  font=\sffamily\fontsize{10}{12}\selectfont]"""
_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}
#: Text is set at this size and scaled, as not every font comes in every size.
_SET_SIZE = 10


def _point(x: float, y: float) -> str:
    return f"({x:.2f},{y:.2f})"


def _polygon(corners: Array) -> str:
    return " -- ".join([*(_point(x, y) for x, y in corners.tolist()), "cycle"])


class _Writer:
    def __init__(self, picture_files: Sequence[str]) -> None:
        self.colours: dict[int, str] = {}
        self._picture_files = iter(picture_files)

    def _paint(self, role: str, colour: int) -> list[str]:
        alpha = colour >> 24
        if not alpha:
            return []
        name = self.colours.setdefault(colour & 0xFFFFFF, f"gnn{colour & 0xFFFFFF:06X}")
        if alpha < 255:
            return [f"{role}={name}", f"{role} opacity={alpha / 255:.2f}"]
        return [f"{role}={name}"]

    def path(self, outline: str, fill: int, stroke: int = 0, width: float = 0, *others: str) -> str:
        line = [*self._paint("draw", stroke), f"line width={width:.2f}bp"] if stroke >> 24 else []
        return rf"\path[{', '.join([*self._paint('fill', fill), *line, *others])}] {outline};"

    def _node(self, x: float, y: float, anchor: str, size: float, colour: int, text: str) -> str:
        style = ", ".join([f"anchor={anchor}", f"scale={size / _SET_SIZE:.3f}", *self._paint("text", colour)])
        return rf"\node[{style}] at {_point(x, y)} {{{text}}};"

    def _marks(self, marks: Marks) -> Iterator[str]:
        count = len(marks.centres)
        members = zip(marks.centres, per_member(marks.fill, count), per_member(marks.shapes, count), strict=True)
        for centre, fill, shape in members:
            corners = SHAPES[shape]
            circle = f"{_point(*centre)} circle[radius={marks.radius:.2f}bp]"
            outline = circle if corners is None else _polygon(centre + corners * marks.radius)
            yield self.path(outline, fill, marks.stroke, marks.width)

    def _lines(self, lines: Lines) -> Iterator[str]:
        lengths = (f"{'off' if n % 2 else 'on'} {length * lines.width:.2f}bp" for n, length in enumerate(lines.dash))
        dash = [f"dash pattern={' '.join(lengths)}"] if lines.dash else []
        for row in lines.points:
            points = [_point(x, y) for x, y in row.reshape(-1, 2).tolist()]
            outline = " -- ".join(points) if len(points) == 2 else "{} .. controls {} and {} .. {}".format(*points)
            yield self.path(outline, 0, lines.colour, lines.width, *dash)

    def _boxes(self, boxes: Boxes) -> Iterator[str]:
        rounded = [f"rounded corners={boxes.rounding:.2f}bp"] if boxes.rounding else []
        for (x, y, wide, tall), fill in zip(
            boxes.rects.tolist(), per_member(boxes.fill, len(boxes.rects)), strict=True
        ):
            outline = f"{_point(x, y)} rectangle {_point(x + wide, y + tall)}"
            yield self.path(outline, fill, boxes.stroke, boxes.width, *rounded)

    def _texts(self, texts: Texts) -> Iterator[str]:
        colours = per_member(texts.colour, len(texts.strings))
        for (x, y), string, colour in zip(texts.points.tolist(), texts.strings, colours, strict=True):
            if string:
                text = rf"\bfseries {tex_text(string)}" if texts.bold else tex_text(string)
                yield self._node(x, y + BASELINE * texts.size, _ANCHORS[texts.anchor], texts.size, colour, text)

    def commands(self, item: Item) -> Iterator[str]:
        match item:
            case Marks():
                yield from self._marks(item)
            case Lines():
                yield from self._lines(item)
            case Boxes():
                yield from self._boxes(item)
            case Texts():
                yield from self._texts(item)
            case Polygons():
                yield from (self.path(_polygon(corners), item.fill) for corners in item.corners)
            case Formula():
                x, y, _, height = item.rect
                maths = rf"$\displaystyle {tex_maths(item.latex)}$"
                yield self._node(x, y + height / 2, "west", item.size * 0.92, item.colour, maths)
            case Picture():
                x, y, width, height = item.rect
                image = rf"\includegraphics[width={width:.2f}bp, height={height:.2f}bp]{{{next(self._picture_files)}}}"
                yield rf"\node[anchor=north west] at {_point(x, y)} {{{image}}};"


def to_tikz(scene: Scene, scale: float = 1.0, picture_files: Sequence[str] = ()) -> str:
    """`scale` points to the scene's unit. `picture_files` hold the scene's pictures, in order."""
    writer = _Writer(picture_files)
    page = f"(0,0) rectangle {_point(scene.width * scale, scene.height * scale)}"
    body = [rf"\useasboundingbox {page};", writer.path(page, scene.background)]
    body += [command for item in flattened(scene.items, scale=scale) for command in writer.commands(item)]
    colours = (
        r"\definecolor{{{}}}{{RGB}}{{{:.0f},{:.0f},{:.0f}}}".format(name, *channels(colour))
        for colour, name in writer.colours.items()
    )
    opening = _OPENING.replace("PAGE", f"{scene.width * scale + 0.05:.2f}bp,{scene.height * scale + 0.05:.2f}bp")
    return "\n".join([opening, *colours, *body, r"\end{tikzpicture}%", r"\endofgnnfigure", ""])
