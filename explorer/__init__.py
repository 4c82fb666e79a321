"""GNN Explorer: what a graph neural network can and cannot tell apart, and why.

Importing this loads neither Qt nor torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

from explorer.version import VERSION

if TYPE_CHECKING:
    from explorer.api.analyze import analyze, refine
    from explorer.api.audit import audit
    from explorer.api.check import check
    from explorer.api.compare import compare
    from explorer.api.embed import embed
    from explorer.api.explain import explain
    from explorer.api.figure import figure
    from explorer.api.find import find
    from explorer.api.info import load
    from explorer.api.ladder import ladder
    from explorer.api.save import save
    from explorer.api.score import score
    from explorer.api.show import show
    from explorer.api.train import train
    from explorer.errors import ExplorerError
    from explorer.formats import from_networkx, from_pyg
    from explorer.graph import Graph

__version__ = VERSION
__all__ = [
    "ExplorerError",
    "Graph",
    "analyze",
    "audit",
    "check",
    "compare",
    "embed",
    "explain",
    "figure",
    "find",
    "from_networkx",
    "from_pyg",
    "ladder",
    "load",
    "refine",
    "save",
    "score",
    "show",
    "train",
]

#: Any other name is in the module of `api` that is named after it.
_MODULES = {
    "ExplorerError": "errors",
    "Graph": "graph",
    "from_networkx": "formats",
    "from_pyg": "formats",
    "load": "api.info",
    "refine": "api.analyze",
}


def __getattr__(name: str) -> Any:
    # Resolved on first use, so that importing one small module does not load them all.
    if name not in __all__:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    module = _MODULES.get(name, f"api.{name}")
    found = getattr(importlib.import_module(f"explorer.{module}"), name)
    if module.startswith("api."):
        from explorer.api.keywords import public

        found = public(found)
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
