"""Writes a .lnk file through the Windows shell's own ShellLink object, which the standard library does not wrap."""

# On other systems, mypy does not know the Windows parts of the standard library.
# mypy: disable-error-code="attr-defined"

import ctypes
import uuid
from contextlib import ExitStack
from pathlib import Path

_SHELL_LINK_CLASS = uuid.UUID("00021401-0000-0000-c000-000000000046").bytes_le
_I_SHELL_LINK = uuid.UUID("000214f9-0000-0000-c000-000000000046").bytes_le
_I_PERSIST_FILE = uuid.UUID("0000010b-0000-0000-c000-000000000046").bytes_le
_IN_THIS_PROCESS = 1
#: Each method's place in the table of its COM interface. Save is IPersistFile's, and the setters are IShellLinkW's.
_METHODS = {
    "QueryInterface": 0,
    "Release": 2,
    "Save": 6,
    "SetDescription": 7,
    "SetWorkingDirectory": 9,
    "SetArguments": 11,
    "SetIconLocation": 17,
    "SetPath": 20,
}


def _call(interface: ctypes.c_void_p, method: str, *arguments: object) -> None:
    """Raises an OSError if the method fails."""
    prototype = ctypes.WINFUNCTYPE(ctypes.HRESULT, *[ctypes.c_void_p] * len(arguments))
    prototype(_METHODS[method], method)(interface, *arguments)


def write_shortcut(path: Path, program: str, arguments: str, icon: Path, description: str) -> None:
    com = ctypes.oledll.ole32
    link = ctypes.c_void_p()
    file = ctypes.c_void_p()
    with ExitStack() as cleanup:
        com.CoInitialize(None)
        cleanup.callback(ctypes.windll.ole32.CoUninitialize)
        com.CoCreateInstance(_SHELL_LINK_CLASS, None, _IN_THIS_PROCESS, _I_SHELL_LINK, ctypes.byref(link))
        cleanup.callback(_call, link, "Release")
        _call(link, "SetPath", program)
        _call(link, "SetArguments", arguments)
        _call(link, "SetIconLocation", str(icon), 0)
        _call(link, "SetDescription", description)
        _call(link, "SetWorkingDirectory", str(Path.home()))
        _call(link, "QueryInterface", _I_PERSIST_FILE, ctypes.byref(file))
        cleanup.callback(_call, file, "Release")
        _call(file, "Save", str(path), 1)
