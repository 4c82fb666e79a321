"""Between which references the user's own model lies, on pairs of graphs that tell the references apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from explorer import progress
from explorer.analysis.custom.against_wl import measured_output
from explorer.analysis.custom.baseline import rounds_of
from explorer.analysis.custom.finding import Finding, other_seeds
from explorer.analysis.pairs import GraphPair
from explorer.analysis.run import Run
from explorer.analysis.scoring import FINE_DTYPE
from explorer.errors import ExplorerError
from explorer.graph.parts import union
from explorer.library.separating_pairs import PAIRS, separating_pair
from explorer.models import Settings, all_models
from explorer.models.custom.empirical_partition import Measured
from explorer.models.settings import STABLE
from explorer.prose import counted, listed
from explorer.refinement.readouts import pooled_classes

#: Whatever a reference separates of these pairs, it mostly does within so many rounds.
_MAX_ROUNDS = 3


@dataclass(frozen=True)
class Landmark:
    """A reference, and what it makes of the pairs."""

    #: As `score` and `find` take it, such as "subgraph,sharing=none".
    name: str
    title: str
    #: The rounds that it needs for each pair that it separates.
    rounds: dict[str, int]

    def within(self, rounds: int) -> set[str]:
        return {pair for pair, needed in self.rounds.items() if needed <= rounds}


@dataclass(frozen=True)
class Relation:
    """The model beside one reference. Each witness is the name of a pair, the smallest that will do."""

    landmark: Landmark
    #: The model separates it, and the reference never does.
    beyond: str | None
    #: The reference separates it, and the model did with no seed.
    short: str | None


@dataclass(frozen=True)
class Placement:
    #: For each pair, with how many seeds the model separates it.
    separations: dict[str, int]
    seeds: int
    #: The references had so many rounds, where the model is said to be at least as strong.
    rounds: int
    relations: list[Relation]
    at_least: list[Landmark]
    at_most: list[Landmark]

    @property
    def summary(self) -> str:
        lower = listed([each.title for each in self.at_least])
        upper = listed([each.title for each in self.at_most])
        tried = f"On {counted(len(self.separations), 'pair')} of graphs and {counted(self.seeds, 'seed')}"
        floor = f"separates all that {counted(self.rounds, 'round')} of {lower} can"
        if not lower:
            floor = f"falls short of {self.relations[0].landmark.title}"
        ceiling = f"stays within {upper}" if upper else "stays within none of the references"
        return f"{tried}, it {floor}, and {ceiling}."

    def witnesses(self) -> list[str]:
        """A sentence for each way and pair, with the references that it speaks of."""
        sentences = []
        for pair in self.separations:
            beaten = [each.landmark.title for each in self.relations if each.beyond == pair]
            if beaten:
                sentences.append(f"Unlike {listed(beaten)}, it separates {PAIRS[pair].title}{self._luck(pair)}.")
        for pair in self.separations:
            better = [self._with_depth(each.landmark, pair) for each in self.relations if each.short == pair]
            if better:
                sentences.append(f"Unlike {listed(better)}, it confuses {PAIRS[pair].title}.")
        return sentences

    def _luck(self, pair: str) -> str:
        return "" if self.separations[pair] == self.seeds else f" (with {self.separations[pair]} of the seeds)"

    def _with_depth(self, landmark: Landmark, pair: str) -> str:
        needed = landmark.rounds[pair]
        return landmark.title if needed <= self.rounds else f"{landmark.title} at {needed} rounds"

    @property
    def finding(self) -> Finding:
        return Finding("plain", "Hierarchy", " ".join([self.summary, *self.witnesses()]))


@cache
def landmarks() -> list[Landmark]:
    """The references that the models declare, the cheapest first."""
    found = []
    for model in all_models().values():
        for options in model.landmarks:
            settings = Settings(model=model.name, layers=STABLE, options=options)
            needed = {pair: GraphPair(0, 1).needed_depth(Run(union(separating_pair(pair)), settings)) for pair in PAIRS}
            name = ",".join([model.name, *(f"{option}={value}" for option, value in options.items())])
            rounds = {pair: count for pair, count in needed.items() if count is not None}
            found.append(Landmark(name, model.label(settings), rounds))
    return found


def _separated(measured: Measured, readout: str) -> list[bool]:
    """Without a readout of its own, by the multisets of its rows: a sum of ours could cancel."""
    if measured.level == "graph":
        classes = measured.graph_classes(readout)
    else:
        classes = pooled_classes(measured.graph, measured.node_classes, "sum")
    return list(classes[0::2] != classes[1::2])


def _tightest(gaps: Sequence[tuple[Landmark, set[str]]]) -> list[Landmark]:
    """Each bound comes with the pairs on which it differs from the model. Of two that are alike, the first is kept."""
    tightest: dict[frozenset[str], Landmark] = {}
    for landmark, gap in gaps:
        if not any(other < gap for _, other in gaps):
            tightest.setdefault(frozenset(gap), landmark)
    return list(tightest.values())


def _placed(separations: dict[str, int], seeds: int, rounds: int) -> Placement:
    won = {pair for pair, count in separations.items() if count}
    relations = []
    for landmark in landmarks():
        beyond = [pair for pair in PAIRS if pair in won and pair not in landmark.rounds]
        # A pair that takes the reference few rounds is the better witness: depth cannot excuse it.
        short = [pair for pair in landmark.rounds if pair not in won]
        short.sort(key=lambda pair: max(landmark.rounds[pair], rounds))
        relations.append(Relation(landmark, next(iter(beyond), None), next(iter(short), None)))
    at_least = _tightest([(each, won - each.within(rounds)) for each in landmarks() if each.within(rounds) <= won])
    at_most = _tightest([(each, each.rounds.keys() - won) for each in landmarks() if won <= each.rounds.keys()])
    return Placement(separations, seeds, rounds, relations, at_least, at_most)


def place(settings: Settings, rounds: int | None = None) -> Placement:
    """With its own weights and those of further seeds, in float64. A pair counts if any of them separates it."""
    plain = Settings(model=settings.model, seed=settings.seed, dtype=FINE_DTYPE, device=settings.device)
    trained = settings.trained and replace(settings.trained, record={})
    graphs = union([graph for pair in PAIRS for graph in separating_pair(pair)])
    run = Run(graphs, replace(plain, options=settings.options, trained=trained))
    if measured_output(run).numbering_matters:
        raise ExplorerError("its output depends on the numbering or on chance, and no reference bounds that")
    results = [_separated(run.own.measured, settings.readout)]
    for seed in other_seeds(run):
        progress.report("Placing it in the hierarchy")
        results.append(_separated(run.own.with_seed(seed).measured, settings.readout))
    separations = {pair: int(sum(by_seed)) for pair, *by_seed in zip(PAIRS, *results, strict=True)}
    if rounds is None:
        rounds = min(max(rounds_of(run), 1), _MAX_ROUNDS)
    return _placed(separations, len(results), rounds)


def try_placing(settings: Settings, rounds: int | None = None) -> tuple[Placement | None, Finding]:
    """With the remark that says where it lies, or why it could not be placed."""
    try:
        placement = place(settings, rounds)
    except ExplorerError as error:
        return None, Finding("plain", "Hierarchy", f"Not placed: {error}")
    return placement, placement.finding
