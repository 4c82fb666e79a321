"""Links that tie when scored from their ends alone, and how a model that sees the link itself parts them."""

import numpy as np

from explorer.analysis.pairs import LinkPair, chosen_subject, link_classes, with_reversed
from explorer.analysis.run import Run
from explorer.arrays import Array, by_first_appearance, members_by_class
from explorer.models import Model
from explorer.prose import counted
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.page import NARROW
from explorer.views.base import Context, View
from explorer.views.controls import footnote, headline
from explorer.views.focus import Chip, chips, finished

_MAX_LINKS = 24
_GROUPS_SHOWN = 5
_HINT = "Select two nodes of one graph as a link, whether or not an edge joins them."


def _link(context: Context, classes: Array) -> tuple[int, int] | None:
    """The selected link or, failing that, one from the selected node that ties with another."""
    parts, selection = context.graph.parts, context.selection
    if len(selection) > 1:
        return (selection[0], selection[1]) if parts[selection[0]] == parts[selection[1]] else None
    source = selection[0] if selection else 0
    others = np.flatnonzero((parts == parts[source]) & (np.arange(len(parts)) != source))
    return (source, int(others[np.bincount(classes[others])[classes[others]].argmax()])) if len(others) else None


def _tied(context: Context, link: tuple[int, int], classes: Array) -> tuple[list[tuple[int, int]], bool]:
    """The link and others whose ends have the same classes, and whether those are all."""
    parts, two_way, found = context.graph.parts, context.run.structure.two_way, [link]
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


def build(context: Context) -> Scene:
    run, theme, layer = context.run, context.theme, context.layer
    ends = run.wl.ideal(layer)
    if (link := _link(context, ends)) is None:
        return context.message(_HINT)
    links, complete = _tied(context, link, ends)
    pair = chosen_subject(run, context.selection)
    if isinstance(pair, LinkPair) and (other := (pair.second, pair.second_end)) in links[1:]:
        links.insert(1, links.pop(links.index(other)))
    reader, table = _reader(run), np.array(links)
    reading = run.remembered(("links", *links), lambda: reader.model.read_links(reader, with_reversed(run, table)))
    groups = members_by_class(by_first_appearance(link_classes(reading, reading.refinement.ideal(layer))))
    joint = "–" if run.structure.two_way else "→"
    names = [f"{context.name(u)}{joint}{context.name(v)}" for u, v in links]
    how = "Marking the source (ID-GNN)" if reader.model.name == "idgnn" else reader.label

    page = context.page()
    text = f"At layer {layer}, no other link has ends of the same 1-WL colours as {names[0]}."
    if len(links) > 1:
        tied = f"{'' if complete else 'at least '}{counted(len(links) - 1, 'other link')}"
        parted = len(links) - len(groups[0])
        text = f"Scored from its ends alone, {names[0]} ties with {tied} at layer {layer}. "
        text += f"{how} separates it from {parted or 'none'} of them."
    headline(page, context, text, hint=_HINT * (len(context.selection) < 2))

    def row(title: str, numbers: Array, colour: int | None = None) -> None:
        entries = [
            Chip(names[n], links[n], Action(select=links[n]), outline=theme.accent * (n == 0)) for n in numbers.tolist()
        ]
        chips(page, title, entries, 130 if page.width >= NARROW else 100, colour)

    row("From the ends", np.arange(len(links)))
    if len(links) > 1:
        page.line(page.margin, page.y, page.width - page.margin, page.y)
        page.y += 5
        row("Still tied" if len(groups[0]) > 1 else "Now alone", groups[0], theme.bad if len(groups[0]) > 1 else None)
        for number, group in enumerate(groups[1:_GROUPS_SHOWN], 1):
            row("Separated" * (number == 1), group, theme.good)
    omissions = [f"Only {_MAX_LINKS} links are tried."] * (not complete)
    omissions += [f"{len(groups) - _GROUPS_SHOWN} more classes are not listed."] * (len(groups) > _GROUPS_SHOWN)
    footnote(page, context, ["Links in one row get one score, whatever the weights."] * (len(links) > 1), omissions)
    marks = (
        Highlight(theme.good, "separated from it", links=np.delete(table, groups[0], axis=0), width=1.5, dash=(4, 2)),
        Highlight(theme.bad, "still tied with it", links=table[groups[0][1:]], width=1.5, dash=(1, 1.6)),
        Highlight(theme.accent, f"the link {names[0]}", links=table[:1]),
    )
    shown = tuple(mark for mark in marks if len(mark.links))
    caption = f"The link {names[0]}{', and those that tie with it' * (len(links) > 1)}."
    return finished(page, context, Overlay(highlights=shown, caption=caption))


VIEWS = (
    View(
        "ties",
        "Link ties",
        "Which links tie when they are scored from their ends, and how marking the source separates them.",
        build,
        workspaces=("Compare",),
        rank=66,
    ),
)
