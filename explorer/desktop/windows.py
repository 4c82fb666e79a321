"""A shortcut in the Start menu, and the project file type in the user's part of the registry."""

# On other systems, mypy does not know the Windows parts of the standard library.
# mypy: disable-error-code="attr-defined"

from __future__ import annotations

import ctypes
import os
import subprocess
import winreg
from contextlib import suppress
from pathlib import Path

from explorer.desktop.common import NAME, PROJECT_KIND, SUMMARY, delete_files, window_command, write_icon
from explorer.desktop.windows_shortcut import write_shortcut
from explorer.version import TITLE
from explorer.workspace.project import SUFFIX

_FILE_TYPE = "GNNExplorer.Project"
_SHCNE_ASSOCCHANGED = 0x08000000


def _command_without_console() -> list[str]:
    python, *arguments = window_command()
    return [str(Path(python).with_name("pythonw.exe")), *arguments]


def _refresh_desktop() -> None:
    ctypes.windll.shell32.SHChangeNotify(_SHCNE_ASSOCCHANGED, 0, None, None)


class WindowsLauncher:
    def __init__(self, application_data: Path, classes_key: str) -> None:
        self._shortcut = application_data / "Microsoft" / "Windows" / "Start Menu" / "Programs" / f"{TITLE}.lnk"
        self._icon = application_data / NAME / f"{NAME}.ico"
        self._classes_key = classes_key

    @classmethod
    def for_this_user(cls) -> WindowsLauncher:
        return cls(Path(os.environ["APPDATA"]), r"Software\Classes")

    def _registry_values(self) -> dict[str, str]:
        """The default value of each key. A key comes before those inside it."""
        file_type = rf"{self._classes_key}\{_FILE_TYPE}"
        return {
            rf"{self._classes_key}\{SUFFIX}": _FILE_TYPE,
            file_type: PROJECT_KIND,
            rf"{file_type}\DefaultIcon": str(self._icon),
            rf"{file_type}\shell": "open",
            rf"{file_type}\shell\open": "",
            rf"{file_type}\shell\open\command": f'{subprocess.list2cmdline(_command_without_console())} "%1"',
        }

    def install(self) -> list[str]:
        write_icon(self._icon)
        program, *arguments = _command_without_console()
        self._shortcut.parent.mkdir(parents=True, exist_ok=True)
        write_shortcut(self._shortcut, program, subprocess.list2cmdline(arguments), self._icon, SUMMARY)
        values = self._registry_values()
        for key, value in values.items():
            winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, value)
        _refresh_desktop()
        return [str(self._shortcut), str(self._icon), *(rf"HKEY_CURRENT_USER\{key}" for key in values)]

    def remove(self) -> list[str]:
        removed = delete_files([self._shortcut, self._icon])
        for key in reversed(self._registry_values()):
            with suppress(OSError):  # it is gone already, or another program has put a key inside it
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
                removed.append(rf"HKEY_CURRENT_USER\{key}")
        _refresh_desktop()
        return removed
