"""Links that tie when scored from their ends alone, and how a model that sees the link itself parts them."""

from dataclasses import replace
from functools import partial

import numpy as np

from explorer.analysis.pairs import LinkPair, chosen_subject, link_classes, with_reversed
from explorer.analysis.run import Run
from explorer.arrays import Array, by_first_appearance, members_by_class
from explorer.models import Model
from explorer.prose import counted
from explorer.scene.drawing import NAMED_NODES
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.page import CELL, Button, Page
from explorer.scene.panes import Pane, panes
from explorer.views.base import Context, View
from explorer.views.graph import draw_graphs
from explorer.views.parts.chips import CHIP, Chip, chips
from explorer.views.parts.controls import footnote, headline
from explorer.views.parts.focus import finished, small_drawing, small_look
from explorer.views.parts.own_graph import draw_own_graph
from explorer.views.parts.two_sides import draw_two_sides

_MAX_LINKS = 24
_GROUPS_SHOWN = 5
_TITLE_WIDTH = 96.0
_HINT = "Select two nodes of one graph as a link, whether or not an edge joins them."


def _link(context: Context, classes: Array) -> tuple[int, int] | None:
    """The selected link or, failing that, one from the selected node that ties with another."""
    parts = context.graph.parts
    selection = context.selection
    if len(selection) > 1:
        return (selection[0], selection[1]) if parts[selection[0]] == parts[selection[1]] else None
    source = selection[0] if selection else 0
    others = np.flatnonzero((parts == parts[source]) & (np.arange(len(parts)) != source))
    return (source, int(others[np.bincount(classes[others])[classes[others]].argmax()])) if len(others) else None


def _tied(context: Context, link: tuple[int, int], classes: Array) -> tuple[list[tuple[int, int]], bool]:
    """The link and others whose ends have the same classes, and whether those are all."""
    parts = context.graph.parts
    two_way = context.run.structure.two_way
    found = [link]
    sources, targets = (np.flatnonzero(classes == classes[end]) for end in link)
    for source in [link[0], *sources[sources != link[0]].tolist()]:
        for target in targets[(parts[targets] == parts[source]) & (targets != source)].tolist():
            if (source, target) not in found and not (two_way and (target, source) in found):
                if len(found) == _MAX_LINKS:
                    return found, False
                found.append((source, target))
    return found, True


def _reader(run: Run) -> Run:
    """The model itself if it sees a link as more than its ends; otherwise ID-GNN."""
    sees_links = type(run.model).read_links is not Model.read_links and run.verdict == "exact"
    return run if sees_links else run.varied(model="idgnn", init="seeded")


def _link_name(context: Context, link: tuple[int, int]) -> str:
    joint = "–" if context.run.structure.two_way else "→"
    return joint.join(map(context.name, link))


def _link_chips(context: Context, links: list[tuple[int, int]], numbers: Array, width: float, lines: int) -> list[Chip]:
    """As many of those links as fit on so many lines, and the number of the others."""
    entries = []
    for number in numbers.tolist():
        link = links[number]
        entries.append(Chip(_link_name(context, link), link, Action(select=link), number == 0))
    fitting = lines * max(1, int((width + 4) // (max(chip.width for chip in entries) + 4)))
    if len(entries) <= max(fitting, 2):
        return entries
    shown = max(fitting - 1, 1)
    others = np.unique([links[number] for number in numbers[shown:]])
    return [*entries[:shown], Chip(f"and {len(entries) - shown} more", others)]


def _draw_groups(context: Context, links: list[tuple[int, int]], groups: list[Array], page: Page) -> None:
    theme = page.theme
    rows = 1 + min(len(groups), _GROUPS_SHOWN)
    lines = _MAX_LINKS if context.may_grow else int(np.clip(context.size[1] / 3 // (rows * (CHIP + 4)), 1, 3))

    def row(title: str, numbers: Array, colour: int | None = None) -> None:
        entries = _link_chips(context, links, numbers, page.width - _TITLE_WIDTH, lines)
        page.text(0, page.y + CHIP / 2, title, CELL, colour)
        chips(page, entries, indent=_TITLE_WIDTH)

    row("From the ends", np.arange(len(links)))
    if len(links) == 1:
        return
    page.line(0, page.y, page.width, page.y)
    page.y += 5
    if len(groups[0]) > 1:
        row("Still tied", groups[0], theme.bad)
    else:
        row("Now alone", groups[0])
    for number, group in enumerate(groups[1:_GROUPS_SHOWN]):
        row("" if number else "Separated", group, theme.good)


def _draw_ends(context: Context, marks: tuple[Highlight, ...], page: Page) -> None:
    """The links on the 1-WL colours that make them tie, which need not be the colours on the canvas."""
    page.caption("The 1-WL colours of the ends")
    if context.graph.node_count > NAMED_NODES:
        colours = context.styles.fills(context.run.wl.ideal(context.layer))
        draw_two_sides(page, context, marks[::-1], colours)
        return
    area = page.picture(100)
    look = small_look(context, area, context.run.wl.ideal(context.layer), Overlay(highlights=marks))
    ends = np.vstack([mark.links for mark in marks]).ravel()
    if np.ptp(context.graph.parts[ends]):
        small_drawing(page, lambda drawing: draw_graphs(drawing, area, context, look))
    else:
        draw_own_graph(page, area, context, look, int(ends[0]))


def _no_ties(context: Context, link: tuple[int, int]) -> str:
    return f"At layer {context.layer}, no other link has ends of the same 1-WL colours as {_link_name(context, link)}."


def _without_ties(context: Context, link: tuple[int, int], classes: Array) -> Scene:
    """On a large graph, where a link that does tie is hard to find by hand."""
    other = _link(replace(context, selection=link[:1]), classes)
    buttons = []
    if other is not None and len(_tied(context, other, classes)[0]) > 1:
        buttons.append(Button("Show a link that ties", Action(select=other), _link_name(context, other), chosen=True))
    scene = context.message(_no_ties(context, link), *buttons, title="This link ties with no other")
    mark = Highlight(context.theme.accent, links=np.array([link]))
    return replace(scene, overlay=Overlay(highlights=(mark,), caption=f"The link {_link_name(context, link)}."))


def build(context: Context) -> Scene:
    run = context.run
    theme = context.theme
    layer = context.layer
    ends = run.wl.ideal(layer)
    link = _link(context, ends)
    if link is None:
        return context.message(_HINT, title="A link needs two ends in one graph")
    links, complete = _tied(context, link, ends)
    if len(links) == 1 and context.graph.node_count > NAMED_NODES:
        return _without_ties(context, link, ends)
    pair = chosen_subject(run, context.selection)
    if isinstance(pair, LinkPair) and (pair.second, pair.second_end) in links[1:]:
        links.insert(1, links.pop(links.index((pair.second, pair.second_end))))
    reader = _reader(run)
    table = np.array(links)
    name = _link_name(context, link)
    reading = run.remembered(("links", *links), lambda: reader.model.read_links(reader, with_reversed(run, table)))
    groups = members_by_class(by_first_appearance(link_classes(reading, reading.refinement.ideal(layer))))

    page = context.page()
    caption = f"The link {name}."
    notes = []
    omissions = []
    text = _no_ties(context, link)
    if len(links) > 1:
        how = "Marking the source (ID-GNN)" if reader.model.name == "idgnn" else reader.label
        tied = f"{'' if complete else 'at least '}{counted(len(links) - 1, 'other link')}"
        parted = len(links) - len(groups[0])
        text = f"Scored from its ends alone, {name} ties with {tied} at layer {layer}. "
        text += f"{how} separates it from {parted or 'none'} of them."
        caption = f"The link {name}, and those that tie with it."
        notes.append("Links in one row get one score, whatever the weights.")
    if not complete:
        omissions.append(f"Only {_MAX_LINKS} links are tried.")
    if len(groups) > _GROUPS_SHOWN:
        omissions.append(f"{len(groups) - _GROUPS_SHOWN} more classes are not listed.")
    headline(page, context, text, hint=_HINT if len(context.selection) < 2 else "")
    footnote(page, context, notes, omissions)
    marks = (
        Highlight(theme.good, "separated from it", links=np.delete(table, groups[0], axis=0), width=1.5, dash=(4, 2)),
        Highlight(theme.bad, "still tied with it", links=table[groups[0][1:]], width=1.5, dash=(1, 1.6)),
        Highlight(theme.accent, f"the link {name}", links=table[:1]),
    )
    shown = tuple(mark for mark in marks if len(mark.links))
    parts = [Pane(partial(_draw_groups, context, links, groups), 360, stretch=0)]
    if not context.figure:
        parts.append(Pane(partial(_draw_ends, context, shown), 400))
    panes(page, *parts)
    return finished(page, context, Overlay(highlights=shown, caption=caption))


VIEWS = (
    View(
        "ties",
        "Link ties",
        "Which links tie when they are scored from their ends, and how marking the source separates them.",
        build,
        workspaces=("Compare",),
        rank=66,
        uses_positions=True,
    ),
)
