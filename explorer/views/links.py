"""Link prediction step by step: the split, a negative, the loss, and a query's ranked candidates."""

from functools import partial

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.models import Option, TorchNetwork
from explorer.prose import counted, short_number, shortened
from explorer.scene.chart import Chart
from explorer.scene.colouring import by_class
from explorer.scene.drawing import NAMED_NODES
from explorer.scene.empty_state import empty_state
from explorer.scene.items import Action, Anchor, Highlight, Lines, Marks, Overlay, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import CELL, LINE, ROW, SMALL, Button, Page, dot, stroke
from explorer.scene.palette import DASHES, PALETTE
from explorer.scene.panes import Pane, panes
from explorer.scene.table import Cell, Cells, Row, table
from explorer.training.metrics import HITS
from explorer.training.plan import DECODERS
from explorer.training.scorer import trained_decoder
from explorer.training.splits import SPLIT_TITLES, stream
from explorer.training.walkthrough import Ranking, Walkthrough, walkthrough
from explorer.views.base import Context, View
from explorer.views.parts.cells import bar_cell, names_cell, tint
from explorer.views.parts.controls import footnote, headline

_STEPS = {
    "split": ("1 Split", "Which edges carry messages, and which are predicted"),
    "negative": ("2 Negative", "Make a false edge from a true one"),
    "loss": ("3 Loss", "Score both edges"),
    "rank": ("4 Rank", "Rank the answers to a held-out query"),
}
_STYLES = {
    "train": ("supervision", PALETTE["orange"], DASHES[0]),
    "valid": ("validation", PALETTE["green"], DASHES[1]),
    "test": ("test", PALETTE["pink"], DASHES[2]),
}
_LEAST_RANKED = 3
#: The best so many candidates have their scores on the canvas.
_BADGED = 12
_ROLES_WIDTH = 430.0
#: A lower room, as under the training form, gets fewer words.
_LOW_ROOM = 360.0


def _is_low(context: Context) -> bool:
    return context.size[1] < _LOW_ROOM and not context.may_grow


def _trace(stage: str, edges: Array) -> Highlight:
    label, colour, dash = _STYLES[stage]
    return Highlight(colour, label, edges=edges, width=4, dash=dash)


def _covered(context: Context, edges: Array) -> Highlight:
    """Paints out edges, so that neither a relation's colour nor a withheld edge shows."""
    return Highlight(context.theme.background, edges=edges, width=4.5)


def _plain(context: Context) -> Array:
    """The canvas's own classes come from all the edges, and would mislead here."""
    return np.full(context.graph.node_count, context.theme.rule, dtype=np.uint32)


def _withheld(context: Context, walk: Walkthrough, stage: str) -> Highlight:
    return _covered(context, np.setdiff1d(np.arange(context.graph.edge_count), walk.split.messages(stage)))


def _triple(context: Context, edge: int, tail: str | None = None) -> str:
    graph = context.graph
    relation = [shortened(graph.relations.text(edge) or "edge", 30)] if graph.relations is not None else []
    return f"({', '.join([context.name(graph.sources[edge]), *relation, tail or context.name(graph.targets[edge])])})"


def _picked(context: Context, edges: Array) -> int:
    """The option `edge` counts through those that start at the selected node, or else through all."""
    near = edges[np.isin(context.graph.sources[edges], context.selection[:1])]
    edges = near if len(near) else edges
    return int(edges[(context.options["edge"] - 1) % len(edges)])


def _buttons(page: Page, context: Context, *more: Button) -> None:
    if context.figure:
        return
    now = context.options["step"]
    steps = [Button(label, Action(options={"step": step}), hint, step == now) for step, (label, hint) in _STEPS.items()]
    page.buttons([*steps, *more])
    page.y += 2


def _next(context: Context, option: str, label: str, hint: str = "") -> Button:
    return Button(label, Action(options={option: context.options[option] + 1}), hint)


def _draw_roles(traces: tuple[Highlight, ...], page: Page) -> None:
    """How many edges have each role, and what they do in each stage."""
    theme = page.theme
    largest = max(len(trace.edges) for trace in traces)
    rows = []
    for role, trace in enumerate(traces):
        bar = bar_cell(len(trace.edges) / max(largest, 1), trace.colour, f"{len(trace.edges):,}", f"{largest:,}")
        uses = [Cell("messages")] * len(_STYLES)
        if role:  # each stage predicts the edges of one role, which carry messages from the next stage on
            uses[:role] = [*[Cell("hidden", colour=theme.muted)] * (role - 1), Cell("predicted", bold=True)]
        rows.append(Row([Cell(trace.label, symbol=stroke(trace.colour, trace.dash)), bar, *uses]))
    titles = [SPLIT_TITLES[stage] for stage in _STYLES]
    if page.width < _ROLES_WIDTH:
        table(page, ["role", "edges"], [Row(row.cells[:2]) for row in rows], "ll")
    else:
        table(page, ["role", "edges", *titles], rows, "lllll")


def _draw_stages(walk: Walkthrough, traces: tuple[Highlight, ...], page: Page) -> None:
    """A bar of all edges for each stage: filled where they carry messages, and outlined where they are predicted."""
    sizes = np.array([len(trace.edges) for trace in traces])
    widths = page.width * sizes / max(sizes.sum(), 1)
    thickness = float(np.clip(page.room / len(_STYLES) - 2 * LINE, 12, 16 if page.compact else 56))
    for number, stage in enumerate(_STYLES, 1):
        carrying = len(walk.split.messages(stage))
        page.caption(SPLIT_TITLES[stage].title(), f"{carrying:,} carry messages, to predict {sizes[number]:,}")
        page.box((0, page.y, page.width, thickness), page.theme.panel)
        for role, trace in enumerate(traces[: number + 1]):
            area = (widths[:role].sum(), page.y, widths[role], thickness)
            page.box(area, trace.colour if role < number else tint(page, trace.colour), trace.colour)
        page.y += thickness + 12


def _split(page: Page, context: Context, walk: Walkthrough) -> Overlay:
    split = walk.split
    _buttons(page, context)
    headline(
        page, context, "An edge that is being predicted never carries a message, so the edges are split four ways."
    )
    messages = Highlight(context.theme.edge, "message", edges=split.messages("train"), width=2)
    traces = (messages, *(_trace(stage, split.scored(stage)) for stage in _STYLES))
    turns = f"The training edges take turns to supervise, in {len(split.supervision)} folds; this is the first."
    footnote(page, context, [turns] if len(split.supervision) > 1 else [], split.notes)
    parts = [Pane(partial(_draw_roles, traces), _ROLES_WIDTH)]
    if page.room > 280 or page.inner_width > 800 or page.inner_width < _ROLES_WIDTH:
        parts.append(Pane(partial(_draw_stages, walk, traces), 340))
    panes(page, *parts)
    everything = _covered(context, np.arange(context.graph.edge_count))
    return Overlay(None, (everything, *traces), _plain(context), caption="The split of the edges.")


def _weights_note(context: Context, walk: Walkthrough) -> str:
    state = "trained" if trained_decoder(context.run) else "not trained on links yet"
    return (
        f"{context.run.label} embeds the nodes over the message edges, and {DECODERS[walk.decoder]} scores a pair; "
        f"the weights are {state}."
    )


def _draw_tails(context: Context, walk: Walkthrough, edge: int, page: Page) -> None:
    found = walk.corruption(edge)
    kinds = (
        ("possible tails", found.negatives, "Any of these may be drawn"),
        ("rejected", found.rejected, "They would make a training edge"),
        ("hidden positives", found.hidden, "These edges are true but held out, and training must not know it"),
    )
    rows = [
        Row(
            [Cell(title, colour=page.theme.muted), names_cell(context, nodes)],
            nodes,
            f"{reason}: {context.names(nodes)}.",
        )
        for title, nodes, reason in kinds
        if len(nodes)
    ]
    table(page, [], rows, "ll")


def _draw_negative(page: Page, context: Context, walk: Walkthrough, edge: int, negative: int) -> None:
    text = "Corrupting the tail of a supervision edge gives a negative."
    if not _is_low(context):
        false = _triple(context, edge, context.name(negative))
        text = f"Corrupting the tail of the supervision edge {_triple(context, edge)} gives the negative {false}."
    headline(page, context, text)
    notes = [
        "A tail is rejected if it makes a training edge.",
        "A hidden positive is true but held out, and training must not know it.",
        "The head is not drawn: training always adds it as a negative, unless that loop is a training edge.",
    ]
    footnote(page, context, notes)
    corruption = Pane(partial(_draw_corruption, context, edge, negative), 400)
    panes(page, corruption, Pane(partial(_draw_tails, context, walk, edge), 320, stretch=0))


def _draw_corruption(context: Context, edge: int, negative: int, page: Page) -> None:
    """The head, with the true edge to its tail and the false one to the negative, in the canvas's styles."""
    graph = context.graph
    x, y, width, height = page.picture(64, 100 if context.figure else 0.75 * page.width)
    head, tail = int(graph.sources[edge]), int(graph.targets[edge])
    radius = float(np.clip(height / 9, 11, 28))
    names = [text_width(context.name(node), CELL, True) for node in (head, tail, negative)]
    margins = np.clip([names[0], max(names[1:])], 60, None)
    margins = margins * min((width - 4 * radius - 62) / margins.sum(), 1)
    left, right = margins[0] + radius + 6, width - margins[1] - radius - 6
    inset = max(0.15 * height, 15)
    places = np.array([x, y]) + np.array([[left, height / 2], [right, inset], [right, height - inset]])
    page.add(Lines(places[[0, 1]].reshape(1, 4), _STYLES["train"][1], 3))
    page.add(Lines(places[[0, 2]].reshape(1, 4), page.theme.ink, 3, DASHES[1]))
    page.add(Marks(places, radius, page.theme.rule, 0, page.theme.edge))
    roles = ("head", "true", "negative")
    for node, role, (across, down) in zip((head, tail, negative), roles, places, strict=True):
        is_head = role == "head"
        anchor: Anchor = "end" if is_head else "start"
        start = across - radius - 6 if is_head else across + radius + 6
        room = margins[0] if is_head else margins[1]
        page.text(start, down - 7, fitted(context.name(node), CELL, room, True), CELL, None, anchor, True)
        page.text(start, down + 7, role, SMALL, page.theme.muted, anchor)
        page.spot((across - radius, down - radius, 2 * radius, 2 * radius), [node], graph.names[node])


def _draw_loss(page: Page, context: Context, walk: Walkthrough, edge: int, negative: int) -> None:
    scores = walk.scores("train", edge)[[context.graph.targets[edge], negative]].astype(np.float64)
    losses = np.logaddexp(0, scores * [-1, 1])
    colours = (_STYLES["train"][1], page.theme.ink)
    total = short_number(losses.sum(), 3)
    headline(page, context, f"The loss, {total}, pushes the true score up and the negative's down.")
    many = "Training takes many negatives at once, and weights the high-scoring ones most."
    loops = "Where u = v, f gains a term that each relation learns."
    footnote(page, context, [_weights_note(context, walk), many, loops])
    ends = (context.name(context.graph.targets[edge]), context.name(negative))
    names = [_triple(context, edge, end) for end in ends]

    def draw_numbers(pane: Page) -> None:
        pane.formula(r"f_r(u, v) = h_u^\top W_r\, h_v, \qquad \ell = \mathrm{softplus}(-f^+) + \mathrm{softplus}(f^-)")
        rows = []
        terms = ("−f⁺", "f⁻")
        has_room = max(text_width(name, CELL) for name in names) <= pane.width - 250
        for name, end, term, score, loss, colour in zip(names, ends, terms, scores, losses, colours, strict=True):
            label = Cell(name if has_room else end, symbol=dot(colour), is_name=True)
            rows.append(Row([label, short_number(score, 3), f"softplus({term}) = {short_number(loss, 3)}"], hint=name))
        table(pane, ["edge" if has_room else "tail", "score f", "loss"], rows)

    def draw_curves(pane: Page) -> None:
        span = np.linspace(-1, 1, 61) * max(3, 1.3 * np.abs(scores).max())
        chart = Chart(pane, pane.picture(90), span, [0, np.logaddexp(0, span[-1])], "score f", "loss")
        for sign, score, loss, colour in zip((-1, 1), scores, losses, colours, strict=True):
            chart.curve(span, np.logaddexp(0, sign * span), colour)
            chart.dots([score], [loss], colour, 5.5)

    if page.room < 200 and page.inner_width < 700 and not context.may_grow:
        panes(page, Pane(draw_numbers, 420))
    else:
        panes(page, Pane(draw_numbers, 420, stretch=0), Pane(draw_curves))


def _training_step(page: Page, context: Context, walk: Walkthrough) -> Overlay:
    """The negative and the loss, for one supervision edge."""
    edge = _picked(context, walk.split.scored("train"))
    graph = context.graph
    next_edge = _next(context, "edge", "Next edge", "Select a node to see its edges first")
    _buttons(page, context, next_edge, _next(context, "draw", "Redraw", "Draw another negative"))
    negatives = walk.corruption(edge).negatives
    traces = (_withheld(context, walk, "train"), _trace("train", np.array([edge])))
    if not len(negatives):
        query = _triple(context, edge, "?")
        headline(page, context, f"Every other node is a known tail of {query}, so no negative can be drawn.")
        return Overlay(highlights=traces, fills=_plain(context))
    shuffled = stream(context.run.settings.seed, "walk").permutation(negatives)
    negative = int(shuffled[(context.options["draw"] - 1) % len(shuffled)])
    draw = _draw_negative if context.options["step"] == "negative" else _draw_loss
    draw(page, context, walk, edge, negative)
    head, tail = int(graph.sources[edge]), int(graph.targets[edge])
    false_edge = np.array([[head, negative]])
    link = Highlight(context.theme.ink, "negative", np.array([negative]), dash=DASHES[1], links=false_edge)
    caption = "A supervision edge, and a negative made from it."
    lit = np.unique([head, tail, negative]) if graph.node_count > NAMED_NODES else None
    return Overlay(lit, (*traces, link), _plain(context), {tail: "true", negative: "negative"}, caption)


def _draw_candidates(context: Context, ranking: Ranking, answer: int, page: Page) -> None:
    """The best candidates, and the answer however low it is."""
    theme = page.theme
    scores = ranking.scores[ranking.candidates]
    answers_place = int(np.flatnonzero(ranking.candidates == answer)[0])
    places = list(range(min(max(_LEAST_RANKED, int((page.room - LINE - 4) // ROW)), len(scores))))
    if answers_place not in places:
        places[-1] = answers_place
    widest = max((short_number(scores[place], 3) for place in places), key=len) + " "
    rows = []
    for place in places:
        node = int(ranking.candidates[place])
        share = 0.04 + 0.96 * (scores[place] - scores.min()) / (np.ptp(scores) or 1)
        cells: Cells = [
            Cell(f"{place + 1:,}", colour=theme.muted),
            Cell(context.name(node), bold=node == answer, is_name=True),
            bar_cell(share, theme.good if node == answer else theme.edge, short_number(scores[place], 3), widest),
        ]
        rows.append(Row(cells, [node], context.graph.names[node], tint=tint(page, theme.good) if node == answer else 0))
    height = ROW if page.compact else float(np.clip((page.room - LINE - 4) / len(rows), ROW, 72))
    table(page, ["", "candidate", "score"], rows, "rll", height)


def _draw_metrics(context: Context, ranking: Ranking, edge: int, page: Page) -> None:
    answer = int(context.graph.targets[edge])
    hits = ", ".join(f"Hits@{k} = {int(ranking.rank <= k)}" for k in HITS)
    page.paragraph(f"Reciprocal rank {1 / ranking.rank:.3g}; {hits}.", CELL)
    if len(ranking.forced):
        twins = context.names(ranking.forced, 4)
        text = f"{context.name(answer)} shares its ideal class with {twins}: they tie for all weights."
        page.paragraph(text, CELL, page.theme.bad)


def _ranking_notes(context: Context, ranking: Ranking, edge: int) -> list[str]:
    head = int(context.graph.sources[edge])
    notes = []
    if ranking.tied_with:
        best = ranking.beaten_by + 1
        ties = counted(ranking.tied_with, "tie")
        worst = best + ranking.tied_with
        notes.append(f"With {ties}, the rank is from {best:,} to {worst:,}; the realistic rank is half-way.")
    if len(ranking.filtered):
        notes.append(f"Filtered out as other true answers: {context.names(ranking.filtered, 4)}.")
    if head != context.graph.targets[edge] and head in ranking.candidates:
        notes.append(f"The query's own node {context.name(head)} stays a candidate, as in published scores.")
    return notes


def _rank(page: Page, context: Context, walk: Walkthrough) -> Overlay:
    stage = context.options["stage"] if len(walk.split.test) else "valid"
    edge = _picked(context, walk.split.scored(stage))
    buttons = [_next(context, "edge", "Next query", "Select a node to see its queries first")]
    if len(walk.split.test):
        other = "test" if stage == "valid" else "valid"
        buttons.append(
            Button("Test set", Action(options={"stage": other}), "Rank test or validation edges", stage == "test")
        )
    if context.graph.directed and context.run.settings.trained is None:
        inverses = context.run.settings.inverses
        hint = "Send messages against the arrows too"
        buttons.append(Button("Inverses", Action(settings={"inverses": not inverses}), hint, inverses))
    _buttons(page, context, *buttons)
    ranking = walk.ranking(stage, edge)
    answer = int(context.graph.targets[edge])
    query = f"The {SPLIT_TITLES[stage]} query {_triple(context, edge, '?')}"
    candidates = counted(len(ranking.candidates), "candidate")
    headline(
        page, context, f"{query}: the answer {context.name(answer)} has rank {ranking.rank:,g} among {candidates}."
    )
    notes = [*_ranking_notes(context, ranking, edge), _weights_note(context, walk)]
    if len(ranking.forced) and not context.figure:
        notes.append("The timeline and the list of collisions see all the edges, so their classes may be others.")
    footnote(page, context, notes)
    metrics = Pane(partial(_draw_metrics, context, ranking, edge), 220, stretch=0)
    panes(page, Pane(partial(_draw_candidates, context, ranking, answer), 400), metrics)
    badges = {int(node): short_number(ranking.scores[node], 3) for node in ranking.candidates[:_BADGED]}
    traces = (
        _withheld(context, walk, stage),
        _trace(stage, np.array([edge])),
        Highlight(context.theme.good, "answer", np.array([answer])),
    )
    caption = "The best candidates' scores. Nodes of one colour share an ideal class over the message edges."
    fills = by_class(ranking.classes, context.styles, context.theme, chosen=[answer]).fills
    lit = None
    if context.graph.node_count > NAMED_NODES:
        lit = np.union1d(list(badges), [context.graph.sources[edge], answer])
    return Overlay(lit, traces, fills, badges, caption)


def links_scene(context: Context) -> Scene:
    try:
        walk = walkthrough(context.run)
    except ExplorerError as error:
        return context.message(f"{str(error)[:1].upper()}{str(error)[1:]}.")
    page = context.page()
    step = context.options["step"]
    model = context.run.model
    if step in ("loss", "rank") and not isinstance(model, TorchNetwork):
        _buttons(page, context)
        switch = Button("Use RGCN", Action(settings={"model": "rgcn"}), chosen=True)
        if context.figure:
            headline(page, context, f"{context.run.label} cannot score edges.")
        else:
            empty_state(page, "", f"{context.run.label} cannot score edges.", [switch])
        return page.scene()
    draw = {"split": _split, "negative": _training_step, "loss": _training_step, "rank": _rank}[step]
    overlay = draw(page, context, walk)
    return page.scene(overlay)


_OPTIONS = (
    Option("step", "Step", "split", "Which step to show.", tuple(_STEPS)),
    Option("edge", "Edge", 1, "Which supervision edge or query to follow.", least=1, most=1e9),
    Option("draw", "Negative", 1, "Which of the possible negatives to show.", least=1, most=1e9),
    Option("stage", "Queries", "valid", "Rank a validation or a test edge.", ("valid", "test")),
)
VIEWS = (
    View(
        "links",
        "Links",
        "Link prediction step by step: split, negative, loss and rank.",
        links_scene,
        ("Train",),
        rank=40,
        button_options=_OPTIONS,
    ),
)
