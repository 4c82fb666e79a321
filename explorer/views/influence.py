"""How much each node's input moves the state of the selected node, which shows over-squashing."""

from functools import partial

import numpy as np

from explorer.analysis.influence import Influence, influence_on
from explorer.arrays import Array
from explorer.models import Reference, reference_model
from explorer.models.roles import MessagePassing
from explorer.prose import counted, short_number
from explorer.refinement.anchors import distances_to
from explorer.scene.empty_state import empty_state
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.page import Button, Page, dot
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Cells, Row, table
from explorer.views.base import TEST_MODEL, Context, View
from explorer.views.parts.cells import bar_cell
from explorer.views.parts.controls import PAGE, footnote, headline, legend, paged_rows
from explorer.views.parts.focus import BADGED_NODES, asks_for, finished, focus, shades

#: The shades span so many powers of ten below the greatest influence.
_DECADES = 2
_BADGED = 30
_LISTED_DISTANCES = 5
_LEAST_LISTED = 6
_ROOMY_ROW = 36.0
_WIDEST_SHARE = "<0.01%"


def _percent(share: float) -> str:
    if not share:
        return "0"
    if share < 1e-4:
        return _WIDEST_SHARE
    return f"{short_number(100 * share, 2 if share < 0.99 else 3)}%"


def _fills(context: Context, relative: Array) -> Array:
    """From influences as shares of the greatest. Any influence at all is darker than none."""
    strength = 1 + np.log10(np.maximum(relative, 10.0**-_DECADES)) / _DECADES
    return np.where(relative > 0, shades(context, 0.1 + 0.9 * strength), context.theme.background).astype(np.uint32)


def _distance_groups(hops: Array, influence: Influence) -> dict[str, Array]:
    """The nodes at each distance. The farthest share a row, as do all that are too far to have any influence."""
    farthest = int(hops.max())
    listed = min(int(hops[influence.norms > 0].max()) + 1, _LISTED_DISTANCES)
    groups = {str(distance): hops == distance for distance in range(listed)}
    if farthest >= listed:
        groups[str(farthest) if farthest == listed else f"{listed}–{farthest}"] = hops >= listed
    groups["no path"] = hops < 0
    return {label: np.flatnonzero(members) for label, members in groups.items() if members.any()}


def _draw_distances(context: Context, influence: Influence, hops: Array, page: Page) -> None:
    rows = []
    for label, nodes in _distance_groups(hops, influence).items():
        share = float(influence.shares[nodes].sum())
        cells: Cells = [label, f"{len(nodes):,}", bar_cell(share, page.theme.accent, _percent(share), _WIDEST_SHARE)]
        rows.append(Row(cells, nodes, context.names(nodes), Action()))
    table(page, ["hops away", "nodes", "their share"], rows, "lrl")


def _draw_nodes(context: Context, influence: Influence, hops: Array, fills: Array, page: Page) -> None:
    shares = influence.shares
    ranked = np.lexsort((np.where(hops < 0, np.inf, hops), -shares.round(12)))
    # A very short list goes on with the nearest nodes that have no influence.
    ranked = ranked[: max(np.count_nonzero(influence.norms), 0 if context.figure else _LEAST_LISTED)]
    rows = []
    for node in ranked[paged_rows(page, context, len(ranked), "Nodes")].tolist():
        cells: Cells = [
            Cell(context.name(node), symbol=dot(int(fills[node]), 0, page.theme.edge), is_name=True),
            "no path" if hops[node] < 0 else str(hops[node]),
            short_number(influence.norms[node], 3),
            bar_cell(float(shares[node] / shares.max()), page.theme.accent, _percent(shares[node]), _WIDEST_SHARE),
        ]
        rows.append(Row(cells, [node], f"Select {context.name(node)}"))
    table(page, ["input of", "hops", "influence", "share"], rows, "lrrl")


def _summary(context: Context, influence: Influence, node: int) -> str:
    subject = f"{context.name(node)} at {context.layer_name}"
    reached = np.flatnonzero(influence.norms)
    if not len(reached):
        return f"No input moves {subject}: every derivative is 0."
    text = f"{subject} depends on {len(reached):,} of {counted(context.graph.node_count, 'input')}."
    weakest = reached[influence.norms[reached].argmin()]
    ratio = influence.norms.max() / influence.norms[weakest]
    if ratio >= 2:
        text += f" The strongest counts {short_number(ratio, 3)} times as much as that of {context.name(weakest)}."
    return f"Node {text}"


def _notes(context: Context, influence: Influence) -> list[str]:
    model = context.run.model
    notes = ["The influence of u on v is the norm of ∂h_v/∂x_u, measured with these weights at this input."]
    if influence.taken_by:
        notes.insert(0, f"The input is whole numbers, so x is {influence.taken_by}.")
    if isinstance(model, MessagePassing) and model.pooling(context.run.settings) == "max":
        notes.append("Where neighbours tie for a maximum, one of them gets all of its derivative.")
    return [*notes, "A small share across a bottleneck is over-squashing."]


def _overlay(context: Context, influence: Influence, node: int, fills: Array) -> Overlay:
    shares = influence.shares
    badged = np.argsort(-shares, kind="stable")[: _BADGED if context.graph.node_count <= BADGED_NODES else 0]
    return Overlay(
        highlights=(Highlight(context.theme.bad, "influenced", np.array([node])),),
        fills=fills,
        badges={int(other): _percent(shares[other]) for other in badged if shares[other]},
        caption=f"Each node's share of the influence on {context.name(node)}. Hollow nodes have none.",
    )


def build(context: Context) -> Scene:
    run = context.run
    if not run.model.has_weights:
        network = reference_model(Reference.SUM_NETWORK).name
        return asks_for(context, network, build, "how much each input moves a node's embedding")
    if not (run.model.has_ideal or run.runs_user_code):
        return context.message(
            "A table of embeddings has no derivatives. Choose a network, or test your model's code.", TEST_MODEL
        )
    [node] = focus(context, 1)
    influence = influence_on(run, context.layer, node)
    [hops] = distances_to(run.structure, np.array([node]))
    fills = _fills(context, influence.norms / (influence.norms.max() or 1))
    page = context.page()
    back = Button("Trace", Action(tab="trace"), "Back to the model's steps")
    headline(page, context, _summary(context, influence, node), [back], "" if context.selection else "Click any node.")
    steps = {"strongest": 1.0, "a tenth": 0.1, "a hundredth or less": 0.01, "none": 0.0}
    step_fills = _fills(context, np.array(list(steps.values()))).tolist()
    legend(page, context, [(dot(fill, 0, page.theme.edge), name) for fill, name in zip(step_fills, steps, strict=True)])
    footnote(page, context, _notes(context, influence))
    if not influence.norms.any() and not context.figure:
        empty_state(page, "", "Its units may be dead, or saturated. Try another node, layer or seed.")
    elif influence.norms.any():
        has_spare_room = _ROOMY_ROW * (np.count_nonzero(influence.norms) + _LISTED_DISTANCES) < page.room
        by_distance = Pane(partial(_draw_distances, context, influence, hops), 240, 0.8 if has_spare_room else 0)
        panes(page, by_distance, Pane(partial(_draw_nodes, context, influence, hops, fills), 360))
    return finished(page, context, _overlay(context, influence, node, fills))


VIEWS = (
    View(
        "influence",
        "Influence",
        "How much each node's input moves the selected node. Over-squashing shows here.",
        build,
        workspaces=("Explore",),
        shares_tab_with="trace",
        rank=48,
        button_options=(PAGE,),
    ),
)
