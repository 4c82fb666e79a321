"""Puts the app among the desktop's programs, and makes it open project files. All of it is for one user only."""

import sys
from typing import Protocol

from explorer.errors import ExplorerError


class Launcher(Protocol):
    """Both methods return the files and registry keys that they touched."""

    def install(self) -> list[str]: ...

    def remove(self) -> list[str]: ...


def launcher_for_this_system() -> Launcher:
    if sys.platform == "win32":
        from explorer.desktop.windows import WindowsLauncher

        return WindowsLauncher.for_this_user()
    if sys.platform == "darwin":
        from explorer.desktop.macos import MacLauncher

        return MacLauncher.for_this_user()
    from explorer.desktop.linux import LinuxLauncher

    return LinuxLauncher.for_this_user()


def set_launcher(is_wanted: bool) -> list[str]:
    launcher = launcher_for_this_system()
    try:
        return launcher.install() if is_wanted else launcher.remove()
    except OSError as error:
        raise ExplorerError(f"cannot change the launcher: {error}") from error
