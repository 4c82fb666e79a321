"""Asking for paths. Each dialog starts in the folder that was used last."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from explorer.ui import preferences


def filters(kinds: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """Descriptions and suffixes, as Qt wants them."""
    return [f"{title} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for title, suffixes in kinds]


def _ask(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences.remember(folder=str(paths[0].parent))
    return paths


def _dialog(parent: QWidget, title: str, filters: Sequence[str], mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, preferences.recall("folder", str(Path.cwd())))
    dialog.setFileMode(mode)
    dialog.setNameFilters(list(filters))
    return dialog


def ask_open(parent: QWidget, title: str, filters: Sequence[str]) -> Path | None:
    """Filters read as "Tables (*.csv *.tsv)"."""
    return next(iter(_ask(_dialog(parent, title, filters, QFileDialog.FileMode.ExistingFile))), None)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_ask(_dialog(parent, title, (), QFileDialog.FileMode.Directory))), None)


def ask_save(parent: QWidget, title: str, filters: Sequence[str], name: str = "") -> Path | None:
    """A name typed without a suffix gets the chosen filter's."""
    dialog = _dialog(parent, title, filters, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(chosen: str) -> None:
        dialog.setDefaultSuffix(next(iter(re.findall(r"\*\.([\w.]+)", chosen)), ""))

    dialog.filterSelected.connect(follow)
    follow(filters[0])
    dialog.selectFile(re.sub(r"[^\w -]+", "_", name))
    return next(iter(_ask(dialog)), None)
