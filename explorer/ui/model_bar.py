"""The settings that are changed most, in the top bar: model, layers and input."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from explorer.errors import ExplorerError
from explorer.graph.molecules import ATOM_FEATURES
from explorer.models import Model, Settings, find_model
from explorer.models.settings import STABLE
from explorer.prose import counted, listed, shortened
from explorer.ui.model_menu import ModelButton
from explorer.ui.session import Session
from explorer.ui.widgets import Choice, label, row, tooltip

_MORE = "more"
_WITHOUT_EDGES = "without edges"
_USUAL_DEPTHS = (0, 1, 2, 3, 4, 5, 6, 8, 12, 16)
_MAX_INPUTS = 20
_COMBO_PADDING = 38


def model_of(settings: Settings) -> Model | None:
    """None where the settings name a model that cannot be had, or options that it lacks; the verdict says so."""
    try:
        model = find_model(settings.model)
        model.check(settings)
    except ExplorerError:
        return None
    return model


def default_features(session: Session) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for graph in session.document.graphs for name in graph.default_features))


def chosen_features(session: Session) -> tuple[str, ...]:
    return default_features(session) if session.settings.features is None else session.settings.features


def _input_title(features: tuple[str, ...], edge_features: tuple[str, ...]) -> str:
    nodes = "atom features" if features == ATOM_FEATURES else shortened(listed(features), 22) or "constant"
    if not edge_features:
        return f"Input: {nodes}"
    edges = f"edge {shortened(edge_features[0], 10)}" if len(edge_features) == 1 else "edges"
    return f"Input: {shortened(nodes, 13)} + {edges}"


class ModelBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = ModelButton(session)
        self.layers = Choice(self._pick_layers, "How many times the nodes pass messages.", characters=None)
        self.input = Choice(self._pick_input, "The attributes that the model is given.", characters=12)
        self.trained = label("trained", "good", wrap=False)
        self.layers.setAccessibleName("Layers")
        self.input.setAccessibleName("Input")
        self.setLayout(row(self.trained, self.model, self.layers, self.input))
        session.analysis_changed.connect(self._refresh)
        self._refresh()

    def _pick_layers(self, layers: int | str) -> None:
        self._change("Change layers", "layers", layers)

    def _pick_input(self, features: tuple[str, ...] | str | None) -> None:
        if features == _WITHOUT_EDGES:
            self._change("Change input", "edge_feature", ())
        else:
            self._change("Change input", "features", features)

    def _change(self, step: str, name: str, value: object) -> None:
        if value == _MORE:
            self._session.show_settings()
            self._refresh()
        else:
            self._session.change_settings(step, **{name: value})

    def _refresh(self) -> None:
        settings = self._session.settings
        model = model_of(settings)
        self.model.show_title(model.label(settings) if model else Path(settings.model).name)
        self.model.setToolTip(tooltip(model.summary_of(model.label(settings)) if model else ""))
        self._offer_layers(settings.layers)
        self.layers.setHidden(self._session.has_own_model)
        self._offer_inputs()
        self.trained.setVisible(settings.trained is not None)
        self.trained.setToolTip(tooltip(settings.trained.description if settings.trained else ""))

    def _offer_layers(self, current: int | str) -> None:
        depths = set(_USUAL_DEPTHS)
        if isinstance(current, int):
            depths.add(current)
        entries = [(depth, counted(depth, "layer")) for depth in sorted(depths)]
        self.layers.offer([*entries, (STABLE, "until stable"), (_MORE, "more…")], current)

    def _offer_inputs(self) -> None:
        session = self._session
        chosen = chosen_features(session)
        names = list(dict.fromkeys(name for graph in session.document.graphs for name in graph.node_data))
        inputs = dict.fromkeys([(), default_features(session), *((name,) for name in names[:_MAX_INPUTS]), chosen])
        edge_features = session.settings.edge_features
        entries: list[tuple[object, str]] = [(features, _input_title(features, edge_features)) for features in inputs]
        if edge_features:
            entries.append((_WITHOUT_EDGES, "without edge attributes"))
        if session.settings.learned_inputs is None:
            self.input.offer([*entries, (_MORE, "more…")], chosen)
        else:
            self.input.offer([(None, "Input: learned"), *entries, (_MORE, "more…")], None)
        self.input.setMinimumWidth(
            self.input.fontMetrics().horizontalAdvance(self.input.currentText()) + _COMBO_PADDING
        )
