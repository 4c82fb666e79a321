"""Finds NVIDIA cards without torch, and the build of torch that can use them."""

import shutil
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

#: The release of torch that the tests run on. `CUDA_BUILDS` describes it.
TORCH_VERSION = "2.13.0"
_TORCH_INDEX = "https://download.pytorch.org/whl"
_QUERY = ("--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader")
_QUERY_SECONDS = 20


class Card(NamedTuple):
    name: str
    #: The compute capability, such as 8.6.
    capability: float
    #: The major version of the driver, such as 580.
    driver: int

    def __str__(self) -> str:
        return f"{self.name}, compute capability {self.capability}, driver {self.driver}"


class CudaBuild(NamedTuple):
    tag: str
    oldest_capability: float
    newest_capability: float
    oldest_driver: int

    def has_kernels_for(self, card: Card) -> bool:
        return self.oldest_capability <= card.capability <= self.newest_capability

    @property
    def pip_arguments(self) -> list[str]:
        # Without the tag in the version, pip would be content with the build that is installed.
        return ["install", f"torch=={TORCH_VERSION}+{self.tag}", "--index-url", f"{_TORCH_INDEX}/{self.tag}"]


#: The newest first.
CUDA_BUILDS = (CudaBuild("cu130", 7.5, float("inf"), 580), CudaBuild("cu126", 5.0, 9.0, 528))


def has_nvidia_driver() -> bool:
    return shutil.which("nvidia-smi") is not None


def _ask_driver() -> str:
    return subprocess.run(
        ["nvidia-smi", *_QUERY], capture_output=True, text=True, errors="replace", timeout=_QUERY_SECONDS, check=True
    ).stdout


def find_cards() -> list[Card]:
    """Empty where the driver is absent, does not answer, or is too old to name a compute capability."""
    try:
        rows = [line.rsplit(",", 2) for line in _ask_driver().strip().splitlines()]
        return [Card(name.strip(), float(capability), int(driver.split(".")[0])) for name, capability, driver in rows]
    except (OSError, ValueError, subprocess.SubprocessError):
        return []


def most_capable(cards: Sequence[Card]) -> Card:
    return max(cards, key=lambda card: card.capability)


def build_for(card: Card) -> CudaBuild | None:
    """The newest build that the card's driver can run or, failing that, the one that asks least of the driver."""
    fitting = [build for build in CUDA_BUILDS if build.has_kernels_for(card)]
    if not fitting:
        return None
    return next((build for build in fitting if card.driver >= build.oldest_driver), fitting[-1])
