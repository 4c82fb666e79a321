"""The command doctor: what is installed, whether a window can open, and which devices torch can use."""

import importlib.metadata
import os
import platform
import shlex
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from explorer import display
from explorer.cli.command import Command, Output
from explorer.errors import ExplorerError
from explorer.models.runtime import devices, nvidia
from explorer.version import VERSION

#: What the app needs at run time, by the names that pip uses.
PACKAGES = (
    "charset-normalizer",
    "defusedxml",
    "matplotlib",
    "networkx",
    "numpy",
    "pillow",
    "psutil",
    "pyoxigraph",
    "PySide6-Essentials",
    "python-calamine",
    "rdkit",
    "scipy",
    "torch",
)


def _installed_version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _pip_command(arguments: list[str]) -> str:
    """For this very Python, as it is typed in this system's shell."""
    python = Path(sys.executable)
    if sys.platform != "win32":
        return shlex.join([str(python), "-m", "pip", *arguments])
    # A path from the current folder seldom needs quotation marks, which PowerShell and cmd read differently.
    is_nearby = python.is_relative_to(Path.cwd())
    program = os.path.join(os.curdir, python.relative_to(Path.cwd())) if is_nearby else str(python)
    return subprocess.list2cmdline([program, "-m", "pip", *arguments])


def _display_problem() -> str | None:
    try:
        display.require_display()
    except ExplorerError as error:
        return str(error)
    return None


def _devices() -> tuple[list[str], str | None]:
    """The devices or, if torch does not load, the reason."""
    try:
        import torch
    except (ImportError, OSError) as error:
        return [], f"torch does not load: {error}"
    return [devices.describe_device(torch.device(name)) for name in devices.usable_devices()], None


def _has_kernels_for_card() -> bool:
    """A build for other cards finds this one too, and fails only when it computes."""
    import torch

    try:
        return torch.ones(2, device="cuda").sum().item() == 2
    except RuntimeError:
        return False


def _advice_on_cards(cards: list[nvidia.Card]) -> tuple[list[str], str | None]:
    """For cards that torch cannot use: what to do, and the command that does it."""
    card = nvidia.most_capable(cards)
    build = nvidia.build_for(card)
    if build is None:
        return [f"No build of torch supports the {card.name}, so the CPU is used."], None
    advice = []
    if card.driver < build.oldest_driver:
        advice.append(f"Update NVIDIA's driver from version {card.driver} to {build.oldest_driver} or newer.")
    command = _pip_command(build.pip_arguments)
    advice.append(f"This torch cannot use the {card.name}. This command gets one that can:\n    {command}")
    if command.startswith('"'):
        advice.append("In PowerShell, type & and a space before that command.")
    return advice, command


def _run(arguments: Namespace) -> Output:
    versions = {package: _installed_version(package) for package in PACKAGES}
    display_problem = _display_problem()
    usable, torch_problem = _devices()
    cards = nvidia.find_cards()

    advice = []
    torch_command = None
    missing = [package for package, version in versions.items() if version is None]
    if missing:
        advice.append(f"Install what is missing:\n    {_pip_command(['install', *missing])}")
    uses_card = torch_problem is None and devices.is_usable("cuda") and _has_kernels_for_card()
    if cards and not uses_card:
        card_advice, torch_command = _advice_on_cards(cards)
        advice += card_advice
    elif not uses_card and nvidia.has_nvidia_driver():
        advice.append("NVIDIA's driver names no card. If there is one, update the driver and run doctor again.")

    rows = {
        "GNN Explorer": VERSION,
        "Python": f"{platform.python_version()} ({sys.executable})",
        "System": platform.platform(),
        **{package: version or "missing" for package, version in versions.items()},
        "Display": display_problem or "found",
        "Devices": torch_problem or ", ".join(usable),
        "NVIDIA cards": "; ".join(map(str, cards)) or "none found",
    }
    width = max(map(len, rows))
    table = "\n".join(f"{name:{width}}  {value}" for name, value in rows.items())
    data = {
        "version": VERSION,
        "python": platform.python_version(),
        "system": platform.platform(),
        "packages": versions,
        "display_problem": display_problem,
        "torch_problem": torch_problem,
        "devices": usable,
        "cards": [card._asdict() for card in cards],
        "torch_command": torch_command,
        "advice": advice,
    }
    return Output(data, "\n\n".join([table, *advice]))


_SUMMARY = "Report the versions, display and devices, and how to get a torch for your GPU."
COMMANDS = (Command("doctor", _SUMMARY, lambda parser: None, _run, 95, takes_shared_options=False),)
