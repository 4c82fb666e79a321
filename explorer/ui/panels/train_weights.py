"""The trained weights in use: scrub through their epochs, export them or drop them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSlider, QWidget

from explorer.training.record import readable_record
from explorer.ui import file_dialogs
from explorer.ui.flow import Flow
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import button, column, configured, label
from explorer.workspace.checkpoints import STATE_DICT_SUFFIXES, checkpoints, export_state_dict, scrubbed
from explorer.workspace.document import Document

if TYPE_CHECKING:
    from explorer.ui.window import Window

_SCRUB = "Change the epoch"
_STEPPING = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End)


class _Slider(QSlider):
    """While it has the focus, it takes the keys that otherwise step through the layers."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in _STEPPING:
            event.accept()
            return True
        return super().event(event)


class WeightsBox(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session = window.session
        self._scrubbed: Document | None = None
        self._epochs: list[int] = []
        self._kept_epoch: int | None = None
        self.epoch = label(role="small", wrap=False)
        self.epoch.setMinimumWidth(185)  # or the buttons would move while the slider does
        self.slider = configured(_Slider(Qt.Orientation.Horizontal), pageStep=5, accessibleName="Epoch")
        self.slider.valueChanged.connect(lambda place: self._scrub(self._epochs[place]))
        self.kept = button("Kept epoch", self._go_to_kept, "The epoch that scored best.")
        self.export = button("Export…", partial(_export, window), "The weights in use, for torch.load.")
        self.drop = button("Drop", partial(_drop, window), "Go back to the seeded weights.")
        self.setLayout(column(self.slider, Flow(self.epoch, self.kept, self.export, self.drop), gap=2))
        self._session.document_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        record = readable_record(self._session.settings)
        for part in (self.epoch, self.slider, self.kept):
            part.setVisible(record is not None)
        if record is None:
            return
        self._epochs = list(checkpoints(self._session.document))
        self._kept_epoch = record.best_epoch
        is_kept = record.epoch == record.best_epoch
        text = f"Epoch {record.epoch} of {record.planned}"
        self.epoch.setText(f"{text}, the kept one" if is_kept else text)
        self.slider.setVisible(record.epoch in self._epochs and len(self._epochs) > 1)
        self.kept.setVisible(record.best_epoch in self._epochs)
        self.kept.setEnabled(not is_kept)
        if record.epoch in self._epochs:
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, len(self._epochs) - 1)
                self.slider.setValue(self._epochs.index(record.epoch))

    def _go_to_kept(self) -> None:
        if self._kept_epoch is not None:
            self._scrub(self._kept_epoch)

    def _scrub(self, epoch: int) -> None:
        """A whole scrub is one step of undo."""
        session = self._session
        again = session.document is self._scrubbed and session.history.undo_label == _SCRUB
        self._scrubbed = scrubbed(session.document, epoch)
        session.edit(self._scrubbed, _SCRUB, amend=again)


def _is_trained(window: Window) -> bool:
    return window.session.settings.trained is not None


def _drop(window: Window) -> None:
    window.session.change_settings("Drop the trained weights", trained=None)


def _export(window: Window) -> None:
    session, weights = window.session, window.session.settings.trained
    kinds = file_dialogs.filters([("PyTorch", STATE_DICT_SUFFIXES)])
    if (path := file_dialogs.ask_save(window, "Export the state dict", kinds, "weights")) is not None:
        session.start(export_state_dict, weights, str(path), done=session.say, activity="Exporting")


ACTIONS = (
    MenuAction(
        "export-state-dict",
        "Model",
        "Export state dict…",
        _export,
        tip="The trained weights, for torch.load.",
        rank=71,
        enabled=_is_trained,
    ),
    MenuAction("drop-weights", "Model", "Drop the trained weights", _drop, rank=72, enabled=_is_trained),
)
