"""Every model's verdict on the selected pair, arranged by what bounds what."""

from dataclasses import replace

import numpy as np

from explorer.analysis.ladder import TIERS, ModelVerdict, compare_models, input_notes, tier_of
from explorer.analysis.pairs import GraphPair, NodePair, Subject, chosen_subject
from explorer.analysis.run import Run
from explorer.errors import ExplorerError
from explorer.models import Model, Option, all_models
from explorer.models.settings import STABLE
from explorer.prose import listed
from explorer.scene.items import Action, Highlight, Overlay, Rect, Scene
from explorer.scene.lettering import fitted, text_width
from explorer.scene.page import SMALL, Page
from explorer.scene.palette import mixed
from explorer.views.base import Context, View
from explorer.views.controls import footnote, headline

_CARD = 29.0
_GAP = 14.0
_NARROWEST = 128.0
_HINT = "Select two nodes to try every model on them, or four for two links. With two graphs open, select none."


def _card(page: Page, context: Context, rect: Rect, model: Model, rung: ModelVerdict | None) -> None:
    theme, (x, y, width, _) = page.theme, rect
    signs = {True: ("✓", theme.good), False: ("✗", theme.bad), None: ("–", theme.muted)}
    sign, colour = signs[rung.separates if rung else None]
    if rung and rung.separates and rung.verdict == "bound":
        sign, colour = "?", theme.muted
    fill = int(mixed(theme.background, theme.good, 0.16)) if rung and rung.separates else theme.panel
    page.box(rect, fill, theme.accent * (model is context.run.model and not context.figure), 4)
    title = context.run.label if model is context.run.model and context.run.settings.options else model.title
    page.text(x + 5, y + 8.5, sign if rung else "…", SMALL, colour, bold=True)
    page.text(x + 18, y + 8.5, fitted(title, SMALL, width - 20, True), SMALL, bold=True)
    if rung is None:
        page.text(x + 18, y + 20, "waiting", SMALL - 1, theme.muted)
        return
    words = rung.outcome.removeprefix("separates, ").replace("does not separate", "never")
    if text_width(f"{words}  {rung.cost}", SMALL - 1) < width - 22:
        page.text(x + width - 4, y + 20, rung.cost, SMALL - 1, theme.muted, "end")
    page.text(x + 18, y + 20, fitted(words, SMALL - 1, width - 20), SMALL - 1)
    layers = context.run.settings.layers
    if rung.layers is not None and (layers == STABLE or rung.layers > int(layers)):
        layers = rung.layers
    action = Action(layer=rung.layers, settings={"model": model.name, "init": "seeded", "layers": layers})
    note = f" ({rung.note})" if rung.note else ""
    page.spot(rect, hint=f"{title}: {rung.outcome}{note}, in {rung.cost}. {model.summary}", action=action)


def _summary(run: Run, subject: Subject, rungs: dict[str, ModelVerdict]) -> str:
    names = subject.names(run)
    sure = [rung for rung in rungs.values() if rung.separates and not rung.note]
    chancy = [rung.label for rung in rungs.values() if rung.separates and rung.verdict not in ("exact", "bound")]
    bounded = [rung.label for rung in rungs.values() if rung.separates and rung.verdict == "bound"]
    if len(rungs) < len(all_models()):
        return f"{names}: {len(rungs)} of {len(all_models())} models tried so far."
    if sure:
        count = len(sure) + len(chancy)
        return f"{names}: {count} of {len(rungs)} models separate them. The cheapest is {sure[0].label}."
    drawn = f" With this draw, {listed(chancy)} can." if chancy else ""
    if bounded:
        drawn += f" {listed(bounded)} may."
    if rungs["exact"].separates is False:
        alike = "isomorphic" if isinstance(subject, GraphPair) else "symmetric"
        return f"{names} are {alike}, so no model that ignores numbering separates them.{drawn}"
    return f"{names}: no model separates them for certain within its limits.{drawn}"


def _scene(context: Context, subject: Subject, rungs: dict[str, ModelVerdict]) -> Scene:
    page, theme = context.page(), context.theme
    headline(page, context, _summary(context.run, subject, rungs))
    across = max(1, min(len(TIERS), int((page.inner_width + _GAP) // (_NARROWEST + _GAP))))
    width = (page.inner_width - _GAP * (across - 1)) / across
    tiers = {model: tier_of(model, context.run, subject) for model in all_models().values()}
    for first in range(0, len(TIERS), across):
        top = page.y
        for number, tier in enumerate(TIERS[first : first + across], first):
            x = page.margin + (number - first) * (width + _GAP)
            page.text(x, top + 6, fitted(tier, SMALL, width), SMALL, theme.muted)
            if 0 < number < len(TIERS) - 1:
                page.text(x - _GAP / 2, top + 6, "<", SMALL, theme.ink, "middle", bold=True)
            y = top + 15
            for place, model in enumerate(model for model, own in tiers.items() if own == tier):
                if place and tier == TIERS[3]:
                    page.text(x + width / 2, y + 5, "∧", SMALL + 2, theme.muted, "middle", bold=True)
                    y += 14
                _card(page, context, (x, y, width, _CARD - 2), model, rungs.get(model.name))
                y += _CARD
            page.y = max(page.y, y + 4)
    reading = [
        "Given enough layers and sum readout, a model separates whatever those before a < or above a ∧ do; no other "
        "order is claimed. Random features are judged statistically, and P-GNN on one draw of anchors."
    ]
    reading += ["Click a model to switch to it."] * (not context.figure)
    stopped = [rung for rung in rungs.values() if rung.separates is None and rung.outcome != "not comparable"]
    limits = [rung.reason for rung in stopped]
    footnote(page, context, reading, [*input_notes(context.run), *limits])
    links = getattr(subject, "links", None)
    return page.scene(
        None if links is None else Overlay(highlights=(Highlight(theme.accent, links=links, dash=(2, 1)),))
    )


def _subject(context: Context) -> Subject | None:
    """One node is tried against a node that it collides with, as in the Why panel."""
    if len(context.selection) == 1:
        node, classes = context.selection[0], context.run.actual(context.layer)
        twins = np.flatnonzero(classes == classes[node])
        if len(twins) > 1:
            return NodePair(node, int(twins[twins != node][0]))
    return chosen_subject(context.run, context.selection[: 2 if len(context.selection) > 4 else 4])


def build(context: Context) -> Scene:
    if (subject := _subject(context)) is None:
        return context.message(_HINT)
    endless = Run(context.graph, replace(context.run.settings, layers=STABLE, trained=None))
    rungs: dict[str, ModelVerdict] = {}
    try:
        for rung in compare_models(
            endless, subject, context.options["seconds"], lambda: context.publish(_scene(context, subject, rungs))
        ):
            rungs[rung.model] = rung
    except ExplorerError as error:
        return context.message(f"{str(error)[:1].upper()}{str(error)[1:]}. {_HINT}")
    return _scene(context, subject, rungs)


VIEWS = (
    View(
        "ladder",
        "Ladder",
        "Which models separate two nodes, two links or two graphs, at what depth and at what cost.",
        build,
        workspaces=("Compare",),
        rank=52,
        options=(Option("seconds", "Time for each model", 20.0, "Seconds before a model is given up.", (), 0, 86400),),
    ),
)
