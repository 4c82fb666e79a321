"""Unlimited undo: a list of documents that share their unchanged arrays."""

from dataclasses import dataclass, replace
from pathlib import Path

from explorer.files import Stamp
from explorer.workspace.document import Document


@dataclass
class Origin:
    """Where a run of edits started, or was last saved."""

    document: Document | None
    #: The project file, once there is one.
    path: Path | None = None
    #: The version of that file that was read or written here.
    stamp: Stamp | None = None
    #: The name of an example that has several graphs.
    title: str = ""


@dataclass(frozen=True)
class UndoStep:
    document: Document
    #: What led here, as a verb: "Add node".
    label: str
    origin: Origin
    selection: tuple[int, ...] = ()


class History:
    def __init__(self, document: Document) -> None:
        self._steps = [UndoStep(document, "", Origin(document))]
        self._at = 0

    @property
    def current(self) -> UndoStep:
        return self._steps[self._at]

    @property
    def undo_label(self) -> str | None:
        return self.current.label if self._at else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._at + 1].label if self._at + 1 < len(self._steps) else None

    @property
    def unsaved(self) -> bool:
        """Trying other settings on an example or a data file is not work to be lost; on a project it is."""
        now = self.current.document
        origin = self.current.origin
        if origin.document is None:
            return True
        if origin.path is not None:
            return now is not origin.document
        newly_trained = now.settings.trained not in (None, origin.document.settings.trained)
        return now.drawings != origin.document.drawings or newly_trained

    def push(self, document: Document, label: str, selection: tuple[int, ...], origin: Origin | None = None) -> None:
        self._steps[self._at + 1 :] = [UndoStep(document, label, origin or self.current.origin, selection)]
        self._at += 1

    def amend(self, document: Document) -> None:
        """Fold a further change into the current step, as each node of one brush stroke is."""
        self._steps[self._at :] = [replace(self.current, document=document)]

    def restart(self) -> None:
        """Forget all but the current step."""
        self._steps = [self.current]
        self._at = 0

    def select(self, selection: tuple[int, ...]) -> None:
        self._steps[self._at] = replace(self.current, selection=selection)

    def undo(self) -> None:
        self._at = max(self._at - 1, 0)

    def redo(self) -> None:
        self._at = min(self._at + 1, len(self._steps) - 1)
