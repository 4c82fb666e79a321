"""What every model declares. What it can compute comes from its roles, in `roles.py`."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models.declarations import NO_BOUNDS, Bounds, Case, Failure, Family, Reference, Suggestion, Verdict
from explorer.models.model_run import ModelRun
from explorer.models.options import Option
from explorer.models.runtime.vocabulary import in_vocabulary
from explorer.models.runtime.weights import with_learned_inputs
from explorer.models.settings import Settings
from explorer.refinement.history import Refinement
from explorer.refinement.structure import Structure, build_structure


class LinkReading(NamedTuple):
    """At each layer, link i has the classes of the items `ends[i]` of the refinement."""

    refinement: Refinement
    ends: Array


class Model:
    """A model's description, its input, its place in the hierarchy and its remedies."""

    name: str
    title: str
    summary: ClassVar[str]
    family: ClassVar[Family]
    #: Orders menus and remedies, cheapest first.
    rank: ClassVar[int]
    options: ClassVar[tuple[Option, ...]] = ()
    #: Menu entries, each with the options it sets. Without any, the title is the one entry.
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    #: For the presets of which `summary` is not true, or not enough.
    preset_summaries: ClassVar[Mapping[str, str]] = {}
    #: The kinds of weights that it can start from.
    inits: ClassVar[tuple[str, ...]] = ("seeded", "textbook")
    #: The views that appear when this model is chosen.
    views: ClassVar[tuple[str, ...]] = ()

    #: Those of the default options on plain input; see `bounds_in`.
    bounds: ClassVar[Bounds] = NO_BOUNDS
    #: The references that it serves as, each with the options that this takes.
    serves_as: ClassVar[Mapping[Reference, Mapping[str, Any]]] = {}
    #: The sets of options with which it is a reference that the user's own model is placed beside.
    landmarks: ClassVar[tuple[Mapping[str, Any], ...]] = ()
    #: That of the default options; see `verdict_for`.
    verdict: ClassVar[Verdict] = "exact"
    reads_relations: ClassVar[bool] = False
    #: Whether even its ideal partition may take long, or need torch: never compute that in the window's process.
    costly: ClassVar[bool] = False
    #: False for a point of reference that a collision's remedy never switches to.
    is_remedy: ClassVar[bool] = True
    #: Whether it runs once for each node, with just that node marked.
    marks_root: ClassVar[bool] = False
    #: For a model that measures distances from chosen nodes: why it confuses two nodes, as a sentence.
    anchor_blind_spot: ClassVar[str | None] = None

    # Short for `isinstance(model, Role)`. Only the roles set these.
    has_ideal: ClassVar[bool] = False
    has_weights: ClassVar[bool] = False
    passes_messages: ClassVar[bool] = False

    # Its description

    def option(self, settings: Settings, name: str) -> Any:
        declared = next(option for option in self.options if option.name == name)
        return declared.checked(settings.options.get(name, declared.default))

    def has_default_options(self, settings: Settings) -> bool:
        return all(self.option(settings, option.name) == option.default for option in self.options)

    def check(self, settings: Settings) -> None:
        """Refuse settings that it cannot run with."""
        for name in settings.options:
            if name not in (option.name for option in self.options):
                raise ExplorerError(f"the model {self.name} has no option {name!r}")
            self.option(settings, name)
        if self.has_weights and settings.init not in self.inits:
            raise ExplorerError(f"the model {self.name} has no {settings.init} weights")

    def label(self, settings: Settings) -> str:
        """The name of the preset that these settings match most closely."""
        matching = [
            (len(values), title)
            for title, values in self.presets.items()
            if all(self.option(settings, name) == value for name, value in values.items())
        ]
        return max(matching)[1] if matching else self.title

    def summary_of(self, preset: str) -> str:
        return self.preset_summaries.get(preset, self.summary)

    def equation(self, settings: Settings) -> str:
        """The layer in the LaTeX that matplotlib's mathtext reads."""
        raise NotImplementedError

    def verdict_for(self, settings: Settings) -> Verdict:
        return self.verdict

    def notes(self, run: ModelRun) -> list[str]:
        """What a reader of this model's verdicts must know."""
        return []

    def provenance(self, structure: Structure, settings: Settings) -> dict[str, Any]:
        """What an export must carry beyond the settings to be repeatable, as plain JSON."""
        return {}

    # Its place in the hierarchy, and its remedies

    def bounds_in(self, case: Case) -> Bounds:
        """The bounds that hold on this input with these options."""
        return self.bounds

    @property
    def beyond_wl(self) -> bool:
        """Whether its ideal partition may separate what stable 1-WL cannot."""
        return self.has_ideal and "wl" not in self.bounds.upper

    def own_remedies(self, failure: Failure) -> Iterator[Suggestion]:
        """What to try first when this model is the one that fails."""
        yield from ()

    def remedies(self, failure: Failure) -> Iterator[Suggestion]:
        """Switches to this model that may end a collision. Each is run before it is offered."""
        yield from ()

    # Its input

    def structure(self, graph: Graph, settings: Settings) -> Structure:
        """The part of the graph that the settings give it."""
        standardise = settings.init != "textbook"
        structure = build_structure(graph, settings, reads_relations=self.reads_relations, standardise=standardise)
        return with_learned_inputs(in_vocabulary(structure, settings.vocabulary), settings.learned_inputs)

    def prepare(self, structure: Structure, settings: Settings) -> Structure:
        """Add what the model adds to its input, such as loops or features. Its roles get the result."""
        return structure

    def input_follows_depth(self, settings: Settings) -> bool:
        """Whether `prepare` adds more with more layers, so that another depth is another refinement."""
        return False

    # Its verdicts on links and graphs

    def stable_depth(self, run: ModelRun) -> int:
        """The number of layers that "stable" stands for."""
        return run.refinement.settle()

    def read_links(self, run: ModelRun, links: Array) -> LinkReading:
        """How links (a row of two nodes each) are told apart: by default, by the classes of their ends."""
        return LinkReading(run.refinement, links)

    def graph_classes(self, run: ModelRun, layer: int) -> Array:
        """A class for each graph of a collection, as `compare` counts them."""
        raise NotImplementedError

    def final_graph_classes(self, run: ModelRun) -> Array:
        """The same at the run's last layer."""
        return self.graph_classes(run, run.depth)
