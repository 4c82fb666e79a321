"""A desktop entry, an icon and a MIME type, as freedesktop.org specifies them."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from explorer.desktop.common import (
    NAME,
    PROJECT_KIND,
    SUMMARY,
    delete_files,
    window_command,
    write_file,
    write_icon,
)
from explorer.version import TITLE
from explorer.workspace.project import SUFFIX

MIME_TYPE = "application/x-gnn-explorer-project"
_MIME_PACKAGE = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{MIME_TYPE}">
    <comment>{PROJECT_KIND}</comment>
    <sub-class-of type="application/zip"/>
    <icon name="{NAME}"/>
    <glob pattern="*{SUFFIX}"/>
  </mime-type>
</mime-info>
"""


def _quoted(argument: str) -> str:
    """An Exec line is unescaped twice: as any value of the file, and then as a command."""
    for_command = re.sub(r'(["`$\\])', r"\\\1", argument).replace("%", "%%")
    return '"' + for_command.replace("\\", "\\\\") + '"'


def _desktop_entry() -> str:
    command = " ".join(map(_quoted, window_command()))
    return f"""[Desktop Entry]
Type=Application
Name={TITLE}
Comment={SUMMARY}
Exec={command} %F
Icon={NAME}
Categories=Education;Math;
MimeType={MIME_TYPE};
StartupWMClass={TITLE}
"""


class LinuxLauncher:
    def __init__(self, data_folder: Path) -> None:
        self._data_folder = data_folder
        self._entry = data_folder / "applications" / f"{NAME}.desktop"
        self._icon = data_folder / "icons" / "hicolor" / "512x512" / "apps" / f"{NAME}.png"
        self._mime_package = data_folder / "mime" / "packages" / f"{NAME}.xml"
        self._files = (self._entry, self._icon, self._mime_package)

    @classmethod
    def for_this_user(cls) -> LinuxLauncher:
        return cls(Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"))

    def install(self) -> list[str]:
        write_icon(self._icon)
        write_file(self._mime_package, _MIME_PACKAGE.encode())
        write_file(self._entry, _desktop_entry().encode())
        self._refresh_desktop()
        return [str(path) for path in self._files]

    def remove(self) -> list[str]:
        removed = delete_files(self._files)
        if removed:
            self._refresh_desktop()
        return removed

    def _refresh_desktop(self) -> None:
        for program, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
            if shutil.which(program):
                subprocess.run([program, self._data_folder / folder], capture_output=True, check=False)
