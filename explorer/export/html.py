"""Blocks of HTML for notebooks and reports. Every function escapes the text that it is given.

Styles are inline and take their colour from the page, so the blocks suit light and dark notebooks alike. Nothing has an
id, since many outputs share a page.
"""

from base64 import b64encode
from collections.abc import Collection, Iterable, Sequence
from html import escape

from explorer.scene.items import Scene
from explorer.scene.svg import to_svg

_RULE = "1px solid rgba(128,128,128,.35)"
_SHOW_SLIDER = (
    "const box=this.closest('.gnnx-frames');box.querySelector('label').hidden=false;"
    "box.querySelectorAll('summary').forEach(title=>title.hidden=true)"
)
_SHOW_FRAME = (
    "const frames=this.closest('.gnnx-frames').querySelectorAll('details');"
    "frames.forEach((frame,number)=>frame.open=number==this.value);"
    "this.nextElementSibling.textContent=frames[this.value].firstElementChild.textContent"
)


def card(blocks: Iterable[str]) -> str:
    """One output. The classes keep MathJax from typesetting names that hold dollar signs."""
    style = "font:14px/1.45 system-ui,sans-serif;max-width:780px;overflow-wrap:anywhere"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(blocks)}</div>'


def headline(text: str) -> str:
    return f'<p style="margin:.5em 0;font-size:15px;font-weight:600">{escape(text)}</p>'


def paragraph(text: str) -> str:
    return f'<p style="margin:.4em 0">{escape(text)}</p>'


def note(text: str) -> str:
    return f'<p style="margin:.3em 0;font-size:12.5px;opacity:.75">{escape(text)}</p>'


def _row(tag: str, cells: Sequence[str], numeric: Collection[int]) -> str:
    shown = []
    for column, cell in enumerate(cells):
        side = "right" if column in numeric else "left"
        style = f"padding:.2em .7em;border-bottom:{_RULE};text-align:{side};overflow-wrap:break-word"
        shown.append(f'<{tag} style="{style}">{escape(cell)}</{tag}>')
    return f'<tr style="background:none">{"".join(shown)}</tr>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Collection[int] = ()) -> str:
    """The `numeric` columns are aligned to the right. The header may be empty."""
    head = f"<thead>{_row('th', header, numeric)}</thead>" if header else ""
    body = "".join(_row("td", row, numeric) for row in rows)
    style = "border-collapse:collapse;table-layout:auto;margin:.5em 0;font-size:13px;color:inherit"
    return f'<table style="{style}">{head}<tbody>{body}</tbody></table>'


def folded(title: str, *blocks: str) -> str:
    """Blocks that open on a click."""
    return f'<details><summary style="cursor:pointer">{escape(title)}</summary>{"".join(blocks)}</details>'


def svg_image(svg: str, description: str, attributes: str = "") -> str:
    """As an image, the drawing is out of reach of the page's styles."""
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    style = f"display:block;max-width:100%;height:auto;margin:.4em 0;border:{_RULE};border-radius:6px"
    return f'<img src="{source}" alt="{escape(description)}" style="{style}" {attributes}>'


def picture(scene: Scene, description: str) -> str:
    return svg_image(to_svg(scene), description)


def slider(frames: Sequence[tuple[str, Scene]]) -> str:
    """Titled pictures, of which a slider shows one. It starts at the last.

    Jupyter strips scripts from a notebook that is not trusted. So each picture is a section that opens on a click, and
    the slider takes the place of their titles only where scripts run.
    """
    if len(frames) == 1:
        [(title, scene)] = frames
        return paragraph(title) + picture(scene, title)
    sections = []
    for number, (title, scene) in enumerate(frames, 1):
        is_last = number == len(frames)
        image = svg_image(to_svg(scene), title, f'onload="{_SHOW_SLIDER}"' if is_last else "")
        opening = "<details open>" if is_last else "<details>"
        sections.append(f"{opening}<summary>{escape(title)}</summary>{image}</details>")
    last = len(frames) - 1
    control = (
        f'<label hidden><input type="range" min="0" max="{last}" value="{last}" oninput="{escape(_SHOW_FRAME)}" '
        'autocomplete="off" style="display:inline-block;width:220px;margin-right:1em;vertical-align:middle">'
        f"<span>{escape(frames[-1][0])}</span></label>"
    )
    return f'<div class="gnnx-frames">{control}{"".join(sections)}</div>'
