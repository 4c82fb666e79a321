"""Link prediction step by step: the split, a negative, the loss, and a query's ranked candidates."""

from functools import partial

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.models import Option, TorchNetwork
from explorer.prose import counted, short_number, shortened
from explorer.scene.chart import Chart
from explorer.scene.items import Action, Anchor, Highlight, Lines, Marks, Overlay, Scene
from explorer.scene.lettering import fitted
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
from explorer.views.parts.cells import bar_cell, tint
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
_LEAST_RANKED = 5
_BADGED = 100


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


def _draw_shares(traces: tuple[Highlight, ...], page: Page) -> None:
    largest = max(len(trace.edges) for trace in traces)
    rows = []
    for trace in traces:
        bar = bar_cell(len(trace.edges) / max(largest, 1), trace.colour, f"{len(trace.edges):,}", f"{largest:,}")
        rows.append(Row([Cell(trace.label, symbol=stroke(trace.colour, trace.dash)), bar]))
    table(page, ["Role", "Edges"], rows, "ll")


def _draw_stages(walk: Walkthrough, page: Page) -> None:
    rows = []
    for stage, roles in zip(_STYLES, ("message", "message and supervision", "all but test"), strict=True):
        carrying = f"{len(walk.split.messages(stage)):,}"
        predicted = f"{len(walk.split.scored(stage)):,}"
        cells = [Cell(f"{roles}: {carrying}", [carrying]), Cell(f"{_STYLES[stage][0]}: {predicted}", [predicted])]
        rows.append(Row([SPLIT_TITLES[stage], *cells]))
    table(page, ["Stage", "Edges that carry messages", "Predicted"], rows)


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
    panes(page, Pane(partial(_draw_shares, traces), 240), Pane(partial(_draw_stages, walk), 400))
    everything = _covered(context, np.arange(context.graph.edge_count))
    return Overlay(None, (everything, *traces), _plain(context), caption="The split of the edges.")


def _weights_note(context: Context, walk: Walkthrough) -> str:
    state = "trained" if trained_decoder(context.run) else "not trained on links yet"
    return (
        f"{context.run.label} embeds the nodes over the message edges, and {DECODERS[walk.decoder]} scores a pair; "
        f"the weights are {state}."
    )


def _draw_negative(page: Page, context: Context, walk: Walkthrough, edge: int, negative: int) -> None:
    found = walk.corruption(edge)
    true = _triple(context, edge)
    false = _triple(context, edge, context.name(negative))
    headline(page, context, f"Corrupting the tail of the supervision edge {true} gives the negative {false}.")
    page.paragraph(f"Possible new tails: {context.names(found.negatives)}.")
    if len(found.rejected):
        page.paragraph(f"Rejected, because they make a training edge: {context.names(found.rejected)}.")
    if len(found.hidden):
        page.paragraph(
            f"Hidden positive: {context.names(found.hidden)}. That edge is true but held out, and training "
            "must not know it."
        )
    own = "The head is not drawn: training always adds it as a negative, unless that loop is a training edge."
    footnote(page, context, [own])
    _draw_corruption(page, context, edge, negative)


def _draw_corruption(page: Page, context: Context, edge: int, negative: int) -> None:
    """The head, with the true edge to its tail and the false one to the negative, in the canvas's styles."""
    x, y, width, height = page.picture(70, 100 if context.figure else 260)
    head, tail = int(context.graph.sources[edge]), int(context.graph.targets[edge])
    places = np.array([x, y]) + np.array([[0.3, 0.5], [0.65, 0.2], [0.65, 0.8]]) * [width, height]
    page.add(Lines(places[[0, 1]].reshape(1, 4), _STYLES["train"][1], 3))
    page.add(Lines(places[[0, 2]].reshape(1, 4), page.theme.ink, 3, DASHES[1]))
    page.add(Marks(places, 13, page.theme.rule, 0, page.theme.edge))
    for node, role, (across, down) in zip((head, tail, negative), ("head", "true", "negative"), places, strict=True):
        anchor: Anchor = "end" if role == "head" else "start"
        start = across - 19 if role == "head" else across + 19
        page.text(start, down - 7, fitted(context.name(node), CELL, 0.3 * width - 20, True), CELL, None, anchor, True)
        page.text(start, down + 7, role, SMALL, page.theme.muted, anchor)
        page.spot((across - 13, down - 13, 26, 26), [node], context.graph.names[node])


def _draw_loss(page: Page, context: Context, walk: Walkthrough, edge: int, negative: int) -> None:
    scores = walk.scores("train", edge)[[context.graph.targets[edge], negative]].astype(np.float64)
    losses = np.logaddexp(0, scores * [-1, 1])
    colours = (_STYLES["train"][1], page.theme.ink)
    total = short_number(losses.sum(), 3)
    headline(page, context, f"The loss pushes the true edge's score up and the negative's down. Here it is {total}.")
    many = "Training takes many negatives at once, and weights the high-scoring ones most."
    loops = "Where u = v, f gains a term that each relation learns."
    footnote(page, context, [_weights_note(context, walk), many, loops])

    def draw_numbers(pane: Page) -> None:
        pane.formula(r"f_r(u, v) = h_u^\top W_r\, h_v, \qquad \ell = \mathrm{softplus}(-f^+) + \mathrm{softplus}(f^-)")
        names = (_triple(context, edge), _triple(context, edge, context.name(negative)))
        rows = []
        for name, term, score, loss, colour in zip(names, ("−f⁺", "f⁻"), scores, losses, colours, strict=True):
            label = Cell(name, symbol=dot(colour), is_name=True)
            rows.append(Row([label, short_number(score, 3), f"softplus({term}) = {short_number(loss, 3)}"], hint=name))
        table(pane, ["Edge", "Score f", "Loss"], rows)

    def draw_curves(pane: Page) -> None:
        span = np.linspace(-1, 1, 61) * max(3, 1.3 * np.abs(scores).max())
        chart = Chart(pane, pane.picture(), span, [0, np.logaddexp(0, span[-1])], "score f", "loss")
        for sign, score, loss, colour in zip((-1, 1), scores, losses, colours, strict=True):
            chart.curve(span, np.logaddexp(0, sign * span), colour)
            chart.dots([score], [loss], colour, 5.5)

    panes(page, Pane(draw_numbers, 420, stretch=0), Pane(draw_curves))


def _training_step(page: Page, context: Context, walk: Walkthrough) -> Overlay:
    """The negative and the loss, for one supervision edge."""
    edge = _picked(context, walk.split.scored("train"))
    graph = context.graph
    next_edge = _next(context, "edge", "Next edge", "Select a node to see its edges first")
    _buttons(page, context, next_edge, _next(context, "draw", "Another negative"))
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
    return Overlay(None, (*traces, link), _plain(context), {tail: "true", negative: "negative"}, caption)


def _draw_candidates(context: Context, ranking: Ranking, answer: int, page: Page) -> None:
    """The best candidates, and the answer however low it is."""
    theme = page.theme
    scores = ranking.scores[ranking.candidates]
    answers_place = int(np.flatnonzero(ranking.candidates == answer)[0])
    places = list(range(min(max(_LEAST_RANKED, int((page.room - LINE) // ROW)), len(scores))))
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
    table(page, ["", "candidate", "score"], rows, "rll")


def _draw_metrics(context: Context, ranking: Ranking, edge: int, page: Page) -> None:
    head = int(context.graph.sources[edge])
    answer = int(context.graph.targets[edge])
    hits = ", ".join(f"Hits@{k} = {int(ranking.rank <= k)}" for k in HITS)
    page.paragraph(f"Reciprocal rank {1 / ranking.rank:.3g}; {hits}.", CELL)
    if ranking.tied_with:
        best = ranking.beaten_by + 1
        ties = counted(ranking.tied_with, "tie")
        worst = best + ranking.tied_with
        page.paragraph(f"With {ties}, the rank is from {best:,} to {worst:,}; the realistic rank is half-way.", CELL)
    if len(ranking.forced):
        twins = context.names(ranking.forced, 4)
        text = f"{context.name(answer)} shares its ideal class with {twins}: they tie for all weights."
        page.paragraph(text, CELL, page.theme.bad)
    if len(ranking.filtered):
        page.note(f"Filtered out as other true answers: {context.names(ranking.filtered, 4)}.")
    if head != answer and head in ranking.candidates:
        page.note(f"The query's own node {context.name(head)} stays a candidate, as in published scores.")


def _rank(page: Page, context: Context, walk: Walkthrough) -> Overlay:
    stage = context.options["stage"] if len(walk.split.test) else "valid"
    edge = _picked(context, walk.split.scored(stage))
    buttons = [_next(context, "edge", "Next query", "Select a node to see its queries first")]
    if len(walk.split.test):
        other = "test" if stage == "valid" else "valid"
        buttons.append(Button(f"Show {SPLIT_TITLES[other]} edges", Action(options={"stage": other})))
    if context.graph.directed and context.run.settings.trained is None:
        inverses = context.run.settings.inverses
        hint = "Send messages against the arrows too"
        buttons.append(Button("Inverse relations", Action(settings={"inverses": not inverses}), hint, inverses))
    _buttons(page, context, *buttons)
    ranking = walk.ranking(stage, edge)
    answer = int(context.graph.targets[edge])
    query = f"The {SPLIT_TITLES[stage]} query {_triple(context, edge, '?')}"
    candidates = counted(len(ranking.candidates), "candidate")
    headline(
        page, context, f"{query}: the answer {context.name(answer)} has rank {ranking.rank:,g} among {candidates}."
    )
    notes = [_weights_note(context, walk)]
    if len(ranking.forced) and not context.figure:
        notes.append("The timeline and the list of collisions see all the edges, so their classes may be others.")
    footnote(page, context, notes)
    metrics = Pane(partial(_draw_metrics, context, ranking, edge), 320, stretch=0)
    panes(page, Pane(partial(_draw_candidates, context, ranking, answer), 320), metrics)
    badges = {int(node): short_number(ranking.scores[node], 3) for node in ranking.candidates[:_BADGED]}
    traces = (
        _withheld(context, walk, stage),
        _trace(stage, np.array([edge])),
        Highlight(context.theme.good, "answer", np.array([answer])),
    )
    caption = "Each candidate's score. Nodes of one colour share an ideal class over the message edges."
    return Overlay(None, traces, context.styles.fills(ranking.classes), badges, caption)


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
        switch = Button("Use RGCN", Action(settings={"model": "rgcn"}))
        headline(page, context, f"{context.run.label} cannot score edges.", [switch])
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
