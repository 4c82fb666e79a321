"""Scenes as one web page that steps through the layers. It holds its own pictures, style and script."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from html import escape

from explorer.export.raster import rasterised
from explorer.files import RESOURCES
from explorer.scene.items import Hotspot, Scene
from explorer.scene.palette import Theme, hex_code
from explorer.scene.svg import to_svg
from explorer.scene.terms import explained

#: In one picture. A page holds one for each layer, so this is lower than for an SVG file.
MAX_VECTORS = 10_000
_PIXELS_PER_POINT = 3
_MAX_HOTSPOTS = 2000
_MAX_NODES_IN_HOTSPOT = 200
_THEME_COLOURS = ("background", "panel", "ink", "muted", "rule", "accent", "good", "bad")


def _spot(spot: Hotspot) -> str:
    x, y, width, height = spot.rect
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" rx="5"'
    nodes = " ".join(map(str, spot.nodes[:_MAX_NODES_IN_HOTSPOT]))
    linked = f' data-nodes="{nodes}"' if nodes else ""
    return f'<rect class="spot" {place}{linked}><title>{escape(explained(spot.hint))}</title></rect>'


def inline_svg(scene: Scene) -> str:
    """The picture, with the hints that the window gives under the mouse."""
    drawn, _ = rasterised(scene, MAX_VECTORS, _PIXELS_PER_POINT)
    spots = [spot for spot in scene.hotspots if spot.nodes or spot.action is None]
    opened = to_svg(drawn).removesuffix("</svg>\n")
    return f"{opened}{''.join(map(_spot, spots[:_MAX_HOTSPOTS]))}</svg>"


def layered_figure(layers: Sequence[Sequence[Scene]], shown: int) -> str:
    """The pictures of each layer from 0, with buttons that choose the layer. Pictures that never change need none."""
    frames = ["".join(map(inline_svg, scenes)) for scenes in layers]
    if len(set(frames)) == 1:
        return f'<figure><div class="frame">{frames[0]}</div></figure>'
    buttons = "".join(f'<button class="layer">{layer}</button>' for layer in range(len(frames)))
    parts = [f'<nav><button class="play">Play</button> Layer {buttons}<span class="muted">or ← and →</span></nav>']
    for layer, frame in enumerate(frames):
        hidden = "" if layer == shown else " hidden"
        parts.append(f'<div class="frame"{hidden}>{frame}</div>')
    return f"<figure>{''.join(parts)}</figure>"


def web_page(title: str, body: str, theme: Theme) -> str:
    """`title` is text, and `body` HTML. The page's policy lets the browser fetch nothing, and run only this script."""
    script = (RESOURCES / "web" / "page.js").read_text(encoding="utf-8")
    style = (RESOURCES / "web" / "page.css").read_text(encoding="utf-8")
    colours = "".join(f"--{name}:{hex_code(getattr(theme, name))};" for name in _THEME_COLOURS)
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title)}</title>
<style>:root{{{colours}}}
{style}</style>
</head>
<body>
{body}
<script>{script}</script>
</body>
</html>
"""


def figure_page(title: str, scenes: Sequence[Scene], theme: Theme) -> str:
    """One scene for each layer. The page opens at the last."""
    figure = layered_figure([[scene] for scene in scenes], len(scenes) - 1)
    return web_page(title, f"<h1>{escape(title)}</h1>{figure}", theme)
