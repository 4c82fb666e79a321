"""One file per model: its equation, the partition that bounds it, and its torch layer."""

from explorer.models.base import Model, Option
from explorer.models.registry import all_models, find_model
from explorer.models.settings import Settings

__all__ = ["Model", "Option", "Settings", "all_models", "find_model"]
