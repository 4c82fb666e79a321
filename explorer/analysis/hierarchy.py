"""The partial order of the models on one input, from the bounds that each declares."""

from collections.abc import Sequence

from explorer.analysis.placement import Placement
from explorer.analysis.run import Run
from explorer.models import Model, Reference, all_models, reference_model
from explorer.models.declarations import Case

#: Each of the first four bounds those before it.
TIERS = ("Below 1-WL", "Equal to 1-WL", "Between 1-WL and 3-WL", "3-WL and above", "Outside the order")
BELOW, EQUAL, BETWEEN, ABOVE, OUTSIDE = TIERS
#: The names of models that separate the same things.
Group = tuple[str, ...]


class Hierarchy:
    """On the run's input, for a `level` of "node", "link" or "graph". Only the run's own model keeps its options."""

    def __init__(self, run: Run, level: str) -> None:
        self._models = {**all_models(), run.model.name: run.model}
        #: Pairs of names, the weaker first, as the models declare them.
        self.arrows: set[tuple[str, str]] = set()
        for name, model in self._models.items():
            settings = run.settings if model is run.model else run.settings.changed(model=name)
            bounds = model.bounds_in(Case(run.structure, settings, level))
            arrows = [*((weaker, name) for weaker in bounds.lower), *((name, stronger) for stronger in bounds.upper)]
            # What others declare about a model holds for its default options.
            if model is not run.model and not run.model.has_default_options(run.settings):
                arrows = [arrow for arrow in arrows if run.model.name not in arrow]
            self.arrows.update(arrows)

    def place(self, name: str, lower: Sequence[str], upper: Sequence[str]) -> None:
        """Add measured bounds of a model that declares none. They never make up an order between other models."""
        consistent = [weaker for weaker in lower if self._bounds_of(weaker).issuperset(upper)]
        self.arrows.update((weaker, name) for weaker in consistent)
        self.arrows.update((name, stronger) for stronger in upper)

    def _bounds_of(self, name: str) -> set[str]:
        reached: set[str] = set()
        frontier = {name}
        while frontier:
            reached |= frontier
            frontier = {head for tail, head in self.arrows if tail in frontier} - reached
        return reached

    def is_at_most(self, weaker: Model, stronger: Model) -> bool:
        """Whether, given enough layers and a sum readout, `stronger` is known to separate whatever `weaker` does."""
        return stronger.name in self._bounds_of(weaker.name)

    def covers(self) -> list[tuple[Group, Group]]:
        """The arrows of the order's diagram, the weaker group first: those that no chain of others implies."""
        bounds = {name: self._bounds_of(name) for name in self._models}
        groups = dict.fromkeys(tuple(other for other in bounds if bounds[other] == bounds[name]) for name in bounds)
        above = {
            group: [other for other in groups if other != group and other[0] in bounds[group[0]]] for group in groups
        }
        return [
            (weaker, stronger)
            for weaker in groups
            for stronger in above[weaker]
            if not any(stronger in above[between] for between in above[weaker])
        ]

    def tier(self, model: Model) -> str:
        """One of `TIERS`."""
        wl = reference_model(Reference.WL_TEST)
        three_wl = reference_model(Reference.THREE_WL_TEST)
        if self.is_at_most(model, wl):
            return EQUAL if self.is_at_most(wl, model) else BELOW
        if self.is_at_most(three_wl, model):
            return ABOVE
        if self.is_at_most(wl, model) and self.is_at_most(model, three_wl):
            return BETWEEN
        return OUTSIDE


def with_own_model(run: Run, level: str, placement: Placement) -> Hierarchy:
    """With the user's model where it was measured to be, among the references that are models of the order."""
    hierarchy = Hierarchy(run, level)
    separated = {pair for pair, seeds in placement.separations.items() if seeds}
    relations = [relation for relation in placement.relations if relation.landmark.name in all_models()]
    lower = [each.landmark.name for each in relations if each.landmark.within(placement.rounds) <= separated]
    upper = [each.landmark.name for each in relations if each.beyond is None]
    hierarchy.place(run.model.name, lower, upper)
    return hierarchy
