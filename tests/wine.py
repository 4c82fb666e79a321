"""Windows's Python can run these tests on Linux, under Wine. Nothing here has an effect on Windows itself."""

import ctypes
import ctypes.util
import os
import sys
from importlib.abc import MetaPathFinder

import pytest

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
LACKS_RUST = UNDER_WINE and ctypes.util.find_library("bcryptprimitives") is None
NO_RUST = "this Wine lacks bcryptprimitives.dll, which wheels built from Rust need"
_WAKE_EVERY_MS = 100

#: For a test that loads such a wheel in another process. In its own, the import skips it.
needs_rust = pytest.mark.skipif(LACKS_RUST, reason=NO_RUST)


class SkipAtRustWheels(MetaPathFinder):
    def find_spec(self, name, path=None, target=None):
        if name in ("polars", "pyoxigraph", "python_calamine", "rpds"):
            pytest.skip(NO_RUST)


def prefer_microsofts_cpp_library():
    """With Wine's imitation of it, any error in torch's C++ ends the process."""
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, r"Software\Wine\DllOverrides") as overrides:
        for library in ("msvcp140", "vcruntime140_1"):
            winreg.SetValueEx(overrides, library, 0, winreg.REG_SZ, "native,builtin")


def keep_the_thread_pool_awake():
    """Wine ends a pool's thread after five idle seconds and cancels its reads, which leaves a QProcess deaf."""
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateThreadpoolTimer.restype = ctypes.c_void_p
    does_nothing = kernel.GetTickCount
    timer = ctypes.c_void_p(kernel.CreateThreadpoolTimer(does_nothing, None, None))
    at_once = ctypes.c_int64(-1)
    kernel.SetThreadpoolTimer(timer, ctypes.byref(at_once), _WAKE_EVERY_MS, 0)


def do_without_matrix_tiles():
    """Wine does not ask Linux for a Xeon's AMX registers, so a product in bfloat16 would end the process."""
    os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX512_CORE_BF16"
    os.environ["MKL_ENABLE_INSTRUCTIONS"] = "AVX512"


def prepare():
    """Call it before torch or Qt is loaded."""
    if UNDER_WINE:
        prefer_microsofts_cpp_library()
        keep_the_thread_pool_awake()
        do_without_matrix_tiles()
    if LACKS_RUST:
        sys.meta_path.insert(0, SkipAtRustWheels())
