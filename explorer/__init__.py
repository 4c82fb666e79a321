"""GNN Explorer: what a graph neural network can and cannot tell apart, and why.

Importing this loads neither Qt nor torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explorer.api import analyze, compare, embed, load, refine, show
    from explorer.errors import ExplorerError
    from explorer.formats import from_networkx, from_pyg
    from explorer.graph import Graph

__version__ = "0.1.0"
__all__ = [
    "ExplorerError",
    "Graph",
    "analyze",
    "compare",
    "embed",
    "from_networkx",
    "from_pyg",
    "load",
    "refine",
    "show",
]

_HOMES = {"ExplorerError": "errors", "Graph": "graph", "from_networkx": "formats", "from_pyg": "formats"}


def __getattr__(name: str) -> Any:
    # Resolved on first use, so that importing one small module does not load them all.
    if name not in __all__:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(importlib.import_module(f"explorer.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
