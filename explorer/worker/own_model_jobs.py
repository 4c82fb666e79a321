"""The first run of the user's own model. It gets a worker of its own, so a crash or an endless loop harms no view."""

from explorer.analysis.run import Run
from explorer.graph import Graph
from explorer.models import Settings
from explorer.workspace.document import joined


def try_model(graphs: tuple[Graph, ...], settings: Settings) -> int:
    """Loads the model and runs it on these graphs. Returns the number of its message-passing layers."""
    return Run(joined(graphs), settings).layer_count
