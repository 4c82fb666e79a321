"""What the launchers of all systems share: the names, the icon and the command that opens the window."""

import sys
from collections.abc import Iterable
from pathlib import Path

from explorer.files import RESOURCES, replacing

NAME = "gnn-explorer"
SUMMARY = "See what a graph neural network can and cannot tell apart, and why"
PROJECT_KIND = "GNN Explorer project"
ICON = RESOURCES / "icon.png"


def window_command() -> list[str]:
    """This very Python, so that the launcher needs no activated environment."""
    checkout_script = RESOURCES.parent / "main.py"
    if checkout_script.is_file():
        return [sys.executable, str(checkout_script)]
    # Without -P, Python would import the files that lie beside a project that was double-clicked.
    return [sys.executable, "-P", "-m", "explorer"]


def write_file(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(contents)


def write_icon(path: Path) -> None:
    """In the format that the suffix names."""
    from PIL import Image

    path.parent.mkdir(parents=True, exist_ok=True)
    with Image.open(ICON) as image, replacing(path) as temporary:
        image.save(temporary)


def delete_files(paths: Iterable[Path]) -> list[str]:
    """Returns those that were there."""
    present = [path for path in paths if path.exists()]
    for path in present:
        path.unlink()
    return [str(path) for path in present]
