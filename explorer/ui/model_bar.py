"""The settings that are changed most, in the tool bar: model, layers, input and seed."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from explorer.errors import ExplorerError
from explorer.models import Model, Settings, all_models, find_model
from explorer.models.settings import MAX_LAYERS, STABLE
from explorer.prose import listed, shortened
from explorer.ui.session import Session
from explorer.ui.widgets import Choice, label, row, spin_box, tooltip

_MORE = "more"


def presets() -> dict[str, tuple[Model, Mapping[str, Any]]]:
    """Each entry of the model menu, with its model and options."""
    return {
        title: (model, options)
        for model in all_models().values()
        for title, options in (model.presets or {model.title: {}}).items()
    }


def choose_preset(session: Session, title: str) -> None:
    model, options = presets()[title]
    session.change_settings(f"Choose {title}", model=model.name, options=dict(options))


def model_of(settings: Settings) -> Model | None:
    """None where the settings name a model that cannot be had, or options that it lacks; the Why panel says so."""
    try:
        model = find_model(settings.model)
        model.check(settings)
    except ExplorerError:
        return None
    return model


def chosen_features(session: Session) -> tuple[str, ...]:
    defaults = dict.fromkeys(name for graph in session.document.graphs for name in graph.default_features)
    return tuple(defaults) if session.settings.features is None else session.settings.features


class ModelBar(QWidget):
    def __init__(self, session: Session, show_all_settings: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._show_all_settings = session, show_all_settings
        self.model = Choice(self._pick_model, characters=20)
        self.model.setMinimumWidth(110)  # it gives way before the tool bar hides the workspaces
        self.layers = spin_box(-1, MAX_LAYERS, self._pick_layers, "The depth. One below 0 is “stable”.")
        self.layers.setSpecialValueText(STABLE)
        self.input = Choice(self._pick_input, "The node attributes that the model is given.", 8)
        self.seed = spin_box(0, 2**31 - 1, lambda seed: session.change_settings("Change seed", seed=seed))
        self.seed.setToolTip("The same seed gives the same weights.")
        self.trained = label("trained", "good", wrap=False)
        parts: list[QWidget] = []
        for title, editor in (
            ("Model", self.model),
            ("Layers", self.layers),
            ("Input", self.input),
            ("Seed", self.seed),
        ):
            editor.setAccessibleName(title)
            parts += [label(f" {title}", "muted", wrap=False), editor]
        for box in (self.layers, self.seed):
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("stable") + 30)
        self.setLayout(row(*parts, self.trained))
        session.analysis_changed.connect(self._refresh)
        self._refresh()

    def _pick_model(self, title: str) -> None:
        if title in presets():
            choose_preset(self._session, title)

    def _pick_layers(self, layers: int) -> None:
        self._session.change_settings("Change layers", layers=STABLE if layers < 0 else layers)

    def _pick_input(self, features: tuple[str, ...] | str | None) -> None:
        if features == _MORE:
            self._show_all_settings()
            self._refresh()
        else:
            self._session.change_settings("Change input", features=features)

    def _refresh(self) -> None:
        session, settings = self._session, self._session.settings
        model = model_of(settings)
        current = model.label(settings) if model else Path(settings.model).name
        self.model.offer([(title, title) for title in dict.fromkeys([*presets(), current])], current)
        for index, (offered, _) in enumerate(presets().values()):
            self.model.setItemData(index, tooltip(offered.summary), Qt.ItemDataRole.ToolTipRole)
        self.model.setToolTip(tooltip(model.summary if model else ""))
        chosen = chosen_features(session)
        names = dict.fromkeys(name for graph in session.document.graphs for name in graph.node_data)
        inputs = dict.fromkeys([(), *((name,) for name in list(names)[:20]), chosen])
        titles = [(features, shortened(listed(features), 40) or "constant") for features in inputs]
        learned = [(None, "learned")] * (settings.learned_inputs is not None)
        self.input.offer([*learned, *titles, (_MORE, "more…")], None if learned else chosen)
        with QSignalBlocker(self.layers), QSignalBlocker(self.seed):
            self.layers.setValue(-1 if isinstance(settings.layers, str) else settings.layers)
            self.seed.setValue(settings.seed)
        self.trained.setVisible(settings.trained is not None)
        self.trained.setToolTip(tooltip(settings.trained.description if settings.trained else ""))
