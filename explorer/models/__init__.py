"""The models. Each file of `builtin` holds one: its equation, its bounds, its ideal partition and its torch layer."""

from explorer.models.base import Model
from explorer.models.declarations import EQUAL_TO_WL, Cause, Family, Reference
from explorer.models.options import Option
from explorer.models.registry import all_models, find_model, models_by_family, reference_changes, reference_model
from explorer.models.roles import ExactRefinement, LayerTrace, MessagePassing, TorchNetwork
from explorer.models.settings import Settings

__all__ = [
    "EQUAL_TO_WL",
    "Cause",
    "ExactRefinement",
    "Family",
    "LayerTrace",
    "MessagePassing",
    "Model",
    "Option",
    "Reference",
    "Settings",
    "TorchNetwork",
    "all_models",
    "find_model",
    "models_by_family",
    "reference_changes",
    "reference_model",
]
