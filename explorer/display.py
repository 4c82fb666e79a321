"""Says in one line why no window can open, before Qt aborts with a misleading message."""

import ctypes
import os
import sys

from explorer.errors import ExplorerError

#: The system libraries that Qt loads on Linux, with their Debian packages.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages(x11: bool = True) -> list[str]:
    if sys.platform != "linux":
        return []
    libraries = _ALWAYS | _FOR_X11 if x11 else _ALWAYS
    return [package for library, package in libraries.items() if not _loads(library)]


def require_qt(x11: bool = False) -> None:
    if missing := missing_packages(x11):
        raise ExplorerError(f"Qt needs system libraries that are missing; their Debian names are {' '.join(missing)}")


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")))


def require_display() -> None:
    if not has_display():
        raise ExplorerError(
            "the window needs a display, and DISPLAY is not set; the commands work without (see --help)"
        )
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    require_qt(x11=platform == "xcb")
    if sys.platform == "linux" and platform == "xcb" and not _x_server_answers():
        raise ExplorerError(f"the window needs a display, and none answers at DISPLAY={os.environ.get('DISPLAY', '')}")


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed
