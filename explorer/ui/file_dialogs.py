"""Asking for paths. Each dialog starts in the folder that was used last."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog, QHeaderView, QMessageBox, QSplitter, QToolButton, QTreeView, QWidget

from explorer.files import Objection, Stamp, objection_to_writing, real_path, stamp_of
from explorer.prose import shortened
from explorer.ui import preferences

#: Every file that this process's window has read. Undo can bring back any document, so none is forgotten.
inputs: set[Path] = set()

#: Tables may be packed, wherever they are offered.
_PACKED = (".csv", ".tsv")
#: Qt's own dialog has black pictures on these buttons. Plain arrows take the colour of the text, also in the dark.
_ARROWS = {
    "backButton": Qt.ArrowType.LeftArrow,
    "forwardButton": Qt.ArrowType.RightArrow,
    "toParentButton": Qt.ArrowType.UpArrow,
}
_DIALOG_SIZE = QSize(900, 540)
_PLACES_WIDTH = 130
_MAX_SUFFIXES_SHOWN = 8

REPLACE = "Replace it"
RENAME = "Choose another name…"
CANCEL = "Cancel"
#: What follows the file's name, and what would happen.
_WARNINGS = {
    None: ("already exists", "Replacing it loses what it holds now."),
    Objection.NOT_A_FILE: ("is a folder or a device", "It cannot be replaced."),
    Objection.READ_ONLY: ("is read-only", "It will not be replaced."),
    Objection.INPUT: ("is a file that you opened in this window", "Replacing it loses your original."),
    Objection.CHANGED: (
        "has changed on disk",
        "Another window or program saved it since you opened or saved it here. Replacing it loses those changes; "
        "another name keeps both versions.",
    ),
}


def filters(kinds: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """Descriptions and suffixes, as Qt wants them."""
    return [f"{title} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for title, suffixes in kinds]


def _ask(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences.remember(folder=str(paths[0].parent))
    return paths


def _give_room(dialog: QFileDialog) -> None:
    """Qt's own dialog, which shows where the system has none, cuts its columns short."""
    files = dialog.findChild(QTreeView, "treeView")
    splitter = dialog.findChild(QSplitter)
    if files is None or splitter is None:
        return
    dialog.resize(_DIALOG_SIZE)
    splitter.setSizes([_PLACES_WIDTH, _DIALOG_SIZE.width() - _PLACES_WIDTH])
    header = files.header()
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    header.setResizeContentsPrecision(0)  # only the rows in view


def _dialog(parent: QWidget, title: str, filters: Sequence[str], mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, preferences.recall("folder", str(Path.cwd())))
    dialog.setFileMode(mode)
    dialog.setNameFilters(list(filters))
    _give_room(dialog)
    for button in dialog.findChildren(QToolButton):
        if button.objectName() in _ARROWS:
            button.setArrowType(_ARROWS[button.objectName()])
    return dialog


def ask_open(parent: QWidget, title: str, filters: Sequence[str]) -> Path | None:
    """Filters read as "Tables (*.csv *.tsv)"."""
    dialog = _dialog(parent, title, filters, QFileDialog.FileMode.ExistingFile)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails, len(_suffixes(filters[:1])) > _MAX_SUFFIXES_SHOWN)
    paths = _ask(dialog)
    inputs.update(paths)
    return next(iter(paths), None)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_ask(_dialog(parent, title, ("All files (*)",), QFileDialog.FileMode.Directory))), None)


def _suffixes(filters: Iterable[str]) -> list[str]:
    return [suffix for text in filters for suffix in re.findall(r"\*(\.[\w.]+)", text)]


def ask_to_replace(parent: QWidget, path: Path, objection: Objection | None) -> str:
    """Returns REPLACE, RENAME or CANCEL. Enter never replaces."""
    fact, consequence = _WARNINGS[objection]
    box = QMessageBox(QMessageBox.Icon.Warning, "The file exists", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"“{shortened(path.name, 80)}” {fact}.")
    box.setInformativeText(consequence)
    box.setDefaultButton(box.addButton(RENAME, QMessageBox.ButtonRole.AcceptRole))
    box.setEscapeButton(box.addButton(CANCEL, QMessageBox.ButtonRole.RejectRole))
    if objection not in (Objection.READ_ONLY, Objection.NOT_A_FILE):
        box.addButton(REPLACE, QMessageBox.ButtonRole.DestructiveRole)
    box.exec()
    answers = {QMessageBox.ButtonRole.AcceptRole: RENAME, QMessageBox.ButtonRole.DestructiveRole: REPLACE}
    answer = answers.get(box.buttonRole(box.clickedButton()), CANCEL)
    box.deleteLater()
    return answer


def ask_save(
    parent: QWidget,
    title: str,
    filters: Sequence[str],
    name: str = "",
    other_suffixes: Iterable[str] = (),
    versions: Mapping[Path, Stamp | None] | None = None,
) -> Path | None:
    """The very path to write, which the user has agreed to replace if it exists.

    A name that ends in none of the filters' suffixes, nor of `other_suffixes`, gets the chosen filter's. `versions` has
    the file that the contents came from, so that the question can say when that has changed.
    """
    known = [*_suffixes(filters), *other_suffixes]
    known += [f"{suffix}.gz" for suffix in known if suffix in _PACKED]
    name = re.sub(r"[^\w. -]+", "_", name).strip(".")
    chosen_filter = filters[0]
    if name.lower().endswith(tuple(known)):  # as the stem of edges.csv.gz does, which would overrule the filter
        name = name.replace(".", "_")
    while True:
        dialog = _dialog(parent, title, filters, QFileDialog.FileMode.AnyFile)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # Qt would ask about the name as it was typed, and takes "run.v2" to have its suffix already.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.selectNameFilter(chosen_filter)
        dialog.selectFile(name)
        if not (paths := _ask(dialog)):
            return None
        path = paths[0]
        chosen_filter = dialog.selectedNameFilter() or chosen_filter
        if not path.name.lower().endswith(tuple(known)):
            path = path.with_name(path.name.rstrip(".") + _suffixes([chosen_filter])[0])
        if stamp_of(path) is None:
            return path
        read_as = (versions or {}).get(real_path(path))
        objection = objection_to_writing(path, inputs if read_as is None else (), read_as)
        answer = ask_to_replace(parent, path, objection)
        if answer != RENAME:
            return path if answer == REPLACE else None
        name = path.name
