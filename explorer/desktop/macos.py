"""An application bundle whose program is a script that starts this Python."""

from __future__ import annotations

import plistlib
import shlex
from contextlib import suppress
from pathlib import Path

from explorer.desktop.common import NAME, PROJECT_KIND, delete_files, window_command, write_file, write_icon
from explorer.version import TITLE, VERSION
from explorer.workspace.project import SUFFIX

_ICON_FILE = f"{NAME}.icns"
_PROPERTIES = {
    "CFBundlePackageType": "APPL",
    "CFBundleIdentifier": f"local.{NAME}",
    "CFBundleName": TITLE,
    "CFBundleShortVersionString": VERSION,
    "CFBundleExecutable": NAME,
    "CFBundleIconFile": _ICON_FILE,
    "NSHighResolutionCapable": True,
    # macOS cannot tell a script's processor, and would ask for Rosetta.
    "LSArchitecturePriority": ["arm64"],
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": PROJECT_KIND,
            "CFBundleTypeExtensions": [SUFFIX.removeprefix(".")],
            "CFBundleTypeIconFile": _ICON_FILE,
            "CFBundleTypeRole": "Editor",
        }
    ],
}


class MacLauncher:
    def __init__(self, applications_folder: Path) -> None:
        self._bundle = applications_folder / f"{TITLE}.app"
        contents = self._bundle / "Contents"
        self._script = contents / "MacOS" / NAME
        self._icon = contents / "Resources" / _ICON_FILE
        self._properties = contents / "Info.plist"

    @classmethod
    def for_this_user(cls) -> MacLauncher:
        return cls(Path.home() / "Applications")

    def install(self) -> list[str]:
        write_icon(self._icon)
        write_file(self._script, f'#!/bin/sh\nexec {shlex.join(window_command())} "$@"\n'.encode())
        self._script.chmod(0o755)
        write_file(self._properties, plistlib.dumps(_PROPERTIES))
        return [str(self._bundle)]

    def remove(self) -> list[str]:
        removed = delete_files([self._script, self._icon, self._properties])
        for folder in (self._script.parent, self._icon.parent, self._properties.parent, self._bundle):
            with suppress(OSError):  # it is gone already, or holds something that is not ours
                folder.rmdir()
        return [str(self._bundle)] if removed else []
