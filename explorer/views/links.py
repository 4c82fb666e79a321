"""Link prediction step by step: the split, a negative, the loss, and a query's ranked candidates."""

import numpy as np

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.models import Option
from explorer.prose import counted, short_number, shortened
from explorer.scene.items import Action, Highlight, Overlay, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import SMALL, Page, stroke
from explorer.scene.palette import DASHES, PALETTE
from explorer.training.metrics import HITS
from explorer.training.plan import DECODERS
from explorer.training.scorer import trained_decoder
from explorer.training.splits import SPLIT_TITLES, stream
from explorer.training.walkthrough import Ranking, Walkthrough, walkthrough
from explorer.views.base import Context, View
from explorer.views.controls import Button, footnote, headline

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
_ROW = 17.0
_RANKED = 6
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
    now, x = context.options["step"], page.margin
    steps = [Button(label, Action(options={"step": step}), hint, step == now) for step, (label, hint) in _STEPS.items()]
    for number, button in enumerate([*steps, *more]):
        x += 16 * (number == len(steps))
        if x + text_width(button.label, SMALL + 1) + 16 > page.width - page.margin:
            x, page.y = page.margin, page.y + 24
        x = page.button(x, page.y + 9, *button) + 4
    page.y += 27


def _next(context: Context, option: str, label: str, hint: str = "") -> Button:
    return Button(label, Action(options={option: context.options[option] + 1}), hint)


def _split(page: Page, context: Context, walk: Walkthrough) -> Overlay:
    split = walk.split
    _buttons(page, context)
    headline(
        page, context, "An edge that is being predicted never carries a message, so the edges are split four ways."
    )
    messages = Highlight(context.theme.edge, "message", edges=split.messages("train"), width=2)
    traces = (messages, *(_trace(stage, split.scored(stage)) for stage in _STYLES))
    page.legend([(stroke(trace.colour, trace.dash), f"{trace.label}: {len(trace.edges):,}") for trace in traces])
    rows = [
        [
            SPLIT_TITLES[stage],
            f"{over}: {len(split.messages(stage)):,}",
            f"{_STYLES[stage][0]}: {len(split.scored(stage)):,}",
        ]
        for stage, over in zip(_STYLES, ("message", "message and supervision", "all but test"), strict=True)
    ]
    page.table(["Stage", "Edges that carry messages", "Edges that are predicted"], rows)
    turns = f"The training edges take turns to supervise, in {len(split.supervision)} folds; this is the first."
    footnote(page, context, [turns] * (len(split.supervision) > 1), split.notes)
    everything = _covered(context, np.arange(context.graph.edge_count))
    return Overlay(None, (everything, *traces), _plain(context), caption="The split of the edges.")


def _weights_note(context: Context, walk: Walkthrough) -> str:
    state = "trained" if trained_decoder(context.run) else "not trained on links yet"
    return (
        f"{context.run.label} embeds the nodes over the message edges, and {DECODERS[walk.decoder]} scores a pair; "
        f"the weights are {state}."
    )


def _training_step(page: Page, context: Context, walk: Walkthrough) -> Overlay:
    """The negative and the loss, for one supervision edge."""
    edge, graph = _picked(context, walk.split.scored("train")), context.graph
    found, head, tail = walk.corruption(edge), int(graph.sources[edge]), int(graph.targets[edge])
    _buttons(
        page,
        context,
        _next(context, "edge", "Next edge", "Select a node to see its edges first"),
        _next(context, "draw", "Another negative"),
    )
    traces = (_withheld(context, walk, "train"), _trace("train", np.array([edge])))
    if not len(found.negatives):
        query = _triple(context, edge, "?")
        headline(page, context, f"Every other node is a known tail of {query}, so no negative can be drawn.")
        return Overlay(highlights=traces, fills=_plain(context))
    shuffled = stream(context.run.settings.seed, "walk").permutation(found.negatives)
    negative = int(shuffled[(context.options["draw"] - 1) % len(shuffled)])
    true, false = _triple(context, edge), _triple(context, edge, context.name(negative))
    link = Highlight(
        context.theme.ink, "negative", np.array([negative]), dash=DASHES[1], links=np.array([[head, negative]])
    )
    caption = "A supervision edge, and a negative made from it."
    overlay = Overlay(None, (*traces, link), _plain(context), {tail: "true", negative: "negative"}, caption)
    if context.options["step"] == "negative":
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
        return overlay
    scores = walk.scores("train", edge)
    high, low = float(scores[tail]), float(scores[negative])
    parts = np.logaddexp(0, [-high, low])
    total = short_number(parts.sum(), 3)
    headline(page, context, f"The loss pushes the true edge's score up and the negative's down. Here it is {total}.")
    rows = [
        [true, short_number(high, 3), f"softplus(−f⁺) = {short_number(parts[0], 3)}"],
        [false, short_number(low, 3), f"softplus(f⁻) = {short_number(parts[1], 3)}"],
    ]
    page.table(["Edge", "Score f", "Loss"], rows)
    page.formula(r"f_r(u, v) = h_u^\top W_r\, h_v, \qquad \ell = \mathrm{softplus}(-f^+) + \mathrm{softplus}(f^-)", 15)
    many = "Training takes many negatives at once, and weights the high-scoring ones most."
    loops = "Where u = v, f gains a term that each relation learns."
    footnote(page, context, [_weights_note(context, walk), many, loops])
    return overlay


def _candidates(page: Page, context: Context, ranking: Ranking, answer: int) -> None:
    place = int(np.flatnonzero(ranking.candidates == answer)[0])
    places = sorted({*range(min(_RANKED - (place >= _RANKED), len(ranking.candidates))), place})
    scores = ranking.scores[ranking.candidates]
    low, span = scores.min(), np.ptp(scores) or 1
    for shown in places:
        node, y = int(ranking.candidates[shown]), page.y + _ROW / 2
        page.text(30, y, f"{shown + 1:,}", SMALL, page.theme.muted, "end")
        page.text(38, y, fitted(context.name(node), SMALL, page.width * 0.45 - 44, True), SMALL, bold=node == answer)
        length = (page.width * 0.55 - 56) * (0.04 + 0.96 * (scores[shown] - low) / span)
        page.box((page.width * 0.45, y - 5, length, 10), page.theme.good if node == answer else page.theme.rule)
        page.text(page.width * 0.45 + length + 4, y, short_number(scores[shown], 3), SMALL)
        page.spot((0, page.y, page.width, _ROW), [node], context.graph.names[node])
        page.y += _ROW


def _rank(page: Page, context: Context, walk: Walkthrough) -> Overlay:
    stage = context.options["stage"] if len(walk.split.test) else "valid"
    edge, other = _picked(context, walk.split.scored(stage)), "test" if stage == "valid" else "valid"
    switch = (
        [Button(f"Show {SPLIT_TITLES[other]} edges", Action(options={"stage": other}))] if len(walk.split.test) else []
    )
    if context.graph.directed and context.run.settings.trained is None:
        inverses, hint = context.run.settings.inverses, "Send messages against the arrows too"
        switch.append(Button("Inverse relations", Action(settings={"inverses": not inverses}), hint, inverses))
    _buttons(page, context, _next(context, "edge", "Next query", "Select a node to see its queries first"), *switch)
    ranking, answer = walk.ranking(stage, edge), int(context.graph.targets[edge])
    name, rank = context.name(answer), ranking.rank
    headline(
        page,
        context,
        f"The {SPLIT_TITLES[stage]} query {_triple(context, edge, '?')}: "
        f"the answer {name} has rank {rank:,g} among {counted(len(ranking.candidates), 'candidate')}.",
    )
    left, right = (page.column((page.inner_width - 20) * share) for share in (0.45, 0.55))
    _candidates(left, context, ranking, answer)
    hits = ", ".join(f"Hits@{k} = {int(rank <= k)}" for k in HITS)
    right.paragraph(f"Reciprocal rank {1 / rank:.3g}; {hits}.", SMALL + 1)
    if ranking.tied_with:
        best = ranking.beaten_by + 1
        right.paragraph(
            f"With {counted(ranking.tied_with, 'tie')}, the rank is from {best:,} to {best + ranking.tied_with:,}; "
            "the realistic rank is half-way.",
            SMALL + 1,
        )
    if len(ranking.forced):
        right.paragraph(
            f"{name} shares its ideal class with {context.names(ranking.forced, 4)}: they tie for all weights.",
            SMALL + 1,
            page.theme.bad,
        )
    if len(ranking.filtered):
        right.note(f"Filtered out as other true answers: {context.names(ranking.filtered, 4)}.")
    head = int(context.graph.sources[edge])
    if head != answer and head in ranking.candidates:
        right.note(f"The query's own node {context.name(head)} stays a candidate, as in published scores.")
    page.side_by_side([left, right], 20)
    page.y += 4
    elsewhere = "The timeline and the list of collisions see all the edges, so their classes may be others."
    footnote(page, context, [_weights_note(context, walk), *[elsewhere] * (len(ranking.forced) and not context.figure)])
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
    page, step, model = context.page(), context.options["step"], context.run.model
    if step in ("loss", "rank") and not (model.has_weights and model.has_ideal):
        _buttons(page, context)
        switch = Button("Use RGCN", Action(settings={"model": "rgcn"}))
        headline(page, context, f"{context.run.label} cannot score edges.", [switch])
        return page.scene()
    return page.scene({"split": _split, "rank": _rank}.get(step, _training_step)(page, context, walk))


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
        40,
        button_options=_OPTIONS,
    ),
)
