"""The terms in which a model says what it is: its family, its bounds, and the collisions that it remedies."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any, Literal

from explorer.models.model_run import ModelRun
from explorer.models.settings import Settings
from explorer.refinement.structure import Structure

#: "given the draw" holds for arbitrary choices, such as anchors or signs, so two graphs are then not comparable.
#: Under "bound", what the ideal partition merges is certain to collide, but what it separates may collide too.
Verdict = Literal["exact", "bound", "given the draw", "statistical"]
#: How a node combines its messages. "normalised" is a sum, each message divided by √(d_u d_v).
Pooling = Literal["sum", "mean", "max", "attention", "normalised"]
#: Arguments for `Settings.changed`.
Changes = dict[str, Any]
#: A remedy that has not been run yet: what its button would say, and what it changes. No words mean only more layers.
Suggestion = tuple[str, Changes]

#: Weights that reach the ideal partition, unless that is only a bound.
GENERIC_WEIGHTS: Changes = {"init": "seeded", "activation": "gelu", "width": 128, "dtype": "float64", "trained": None}
#: How many further seeds a remedy tries.
RESEEDS = 3
SUMMED_WEIGHTS = "it adds up the edge weights of each colour, so one edge of weight 2 passes for two of weight 1"


class Family(Enum):
    """The groups of the model menus, in their order."""

    MESSAGE_PASSING = ("Message passing", "Each node pools what its neighbours send.")
    RELATIONS = ("Relations", "Message passing with weights for each relation or node type.")
    BEYOND_WL = ("Beyond 1-WL", "Marks or added features reveal what message passing misses.")
    POSITION = ("Position", "Anchors or random numbers can tell even symmetric nodes apart.")
    TESTS = ("Tests", "Exact procedures without weights, which bound the networks.")
    CUSTOM = ("Your own", "A torch module, or embeddings that were computed elsewhere.")

    def __init__(self, title: str, summary: str) -> None:
        self.title = title
        self.summary = summary


class Reference(Enum):
    """What the rest of the program needs some model for, without knowing which. One model serves as each."""

    WL_TEST = auto()
    THREE_WL_TEST = auto()
    ISOMORPHISM_TEST = auto()
    #: A network that reaches 1-WL on one-hot input.
    SUM_NETWORK = auto()
    #: A network that reaches 1-WL whatever its input rows are.
    GENERAL_SUM_NETWORK = auto()
    MEAN_NETWORK = auto()
    MAX_NETWORK = auto()


@dataclass(frozen=True)
class Bounds:
    """Other models by name, given enough layers and a sum readout. What follows by transitivity need not be listed."""

    #: It separates whatever one of these does.
    lower: tuple[str, ...] = ()
    #: Each of these separates whatever it does.
    upper: tuple[str, ...] = ()


NO_BOUNDS = Bounds()
BELOW_WL = Bounds(upper=("wl",))
EQUAL_TO_WL = Bounds(lower=("wl",), upper=("wl",))
BETWEEN_WL_AND_3WL = Bounds(lower=("wl",), upper=("3wl",))


@dataclass(frozen=True)
class Case:
    """What a model's bounds may depend on."""

    structure: Structure
    settings: Settings
    #: What is compared: "node", "link" or "graph".
    level: str


class Cause(StrEnum):
    """Why two items collide."""

    COLLAPSE = "collapse"
    ROUNDING = "rounding"
    INPUT = "input"
    WEIGHTS = "weights"
    READOUT = "readout"
    DEPTH = "depth"
    IGNORED = "ignored"
    ANCHORS = "anchors"
    AGGREGATOR = "aggregator"
    SYMMETRIC = "symmetric"
    BEYOND_WL = "beyond-wl"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Failure:
    """A collision for which models are asked to suggest remedies."""

    run: ModelRun
    #: The name of the model under which it happens.
    model: str
    cause: Cause
    #: The name of the first node, where two nodes collide.
    node: str | None
    #: What another model needs in order to be given the same input.
    same_input: Changes

    def switch_to(self, name: str) -> Changes:
        """The changes that start another model, with seeded weights, on the same input."""
        return {"model": name, "init": "seeded", "trained": None, **self.same_input}
