import json
import re
import sys
import tomllib
from pathlib import Path

import pytest
import torch

from explorer.cli import doctor, main
from explorer.models.runtime import nvidia
from tests.stand_in_device import standing_in

ROOT = Path(__file__).parents[2]


@pytest.fixture
def report(monkeypatch, capsys):
    """The report on a machine whose driver gives this answer, and whose torch has no CUDA."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)

    def run(answer):
        monkeypatch.setattr(nvidia, "_ask_driver", lambda: answer)
        monkeypatch.setattr(nvidia, "has_nvidia_driver", lambda: bool(answer))
        assert main(["doctor", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_a_machine_without_a_card_gets_its_versions_and_no_advice(report):
    found = report("")
    assert found["packages"]["torch"].startswith(torch.__version__.split("+")[0])
    assert found["devices"][0] == "cpu" and found["advice"] == [] and found["torch_command"] is None


@pytest.mark.parametrize(
    ("answer", "tag", "needs_driver"),
    [
        ("NVIDIA GeForce RTX 4060 Laptop GPU, 8.9, 581.15\r\n", "cu130", False),
        ("NVIDIA GeForce RTX 3060, 8.6, 550.54.14\n", "cu126", False),
        ("NVIDIA GeForce GTX 1060, 6.1, 581.15\n", "cu126", False),
        ("NVIDIA GeForce RTX 5070, 12.0, 572.70\n", "cu130", True),
        ("Tesla T4, 7.5, 515.65.01\n", "cu126", True),
        ("Quadro P400, 6.1, 580.65.06\nNVIDIA GeForce RTX 5090, 12.0, 580.65.06\n", "cu130", False),
    ],
)
def test_each_card_gets_a_build_that_its_driver_can_run(report, answer, tag, needs_driver):
    found = report(answer)
    assert re.search(rf" -m pip install torch==[\d.]+\+{tag} --index-url \S+/whl/{tag}$", found["torch_command"])
    assert found["advice"][0].startswith("Update NVIDIA's driver") == needs_driver


@pytest.mark.parametrize(
    ("answer", "said"),
    [("Tesla K80, 3.7, 470.256.02", "No build of torch"), ("No devices were found", "names no card")],
)
def test_no_command_is_given_that_would_not_help(report, answer, said):
    found = report(answer)
    assert found["torch_command"] is None and said in found["advice"][0]


def test_a_card_that_works_needs_no_advice(report):
    with standing_in("cuda"):
        found = report("Tesla T4, 7.5, 580.65.06")
    assert found["devices"] == ["cpu", "cuda:0 (stand-in)"] and found["advice"] == []


def test_a_broken_torch_is_reported(report, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    found = report("Tesla T4, 7.5, 580.65.06")
    assert "torch does not load" in found["torch_problem"] and "cu130" in found["torch_command"]


def test_it_takes_no_options_that_it_would_ignore(capsys):
    assert main(["doctor", "--layers", "2"]) == 2
    assert "--layers" in capsys.readouterr().err


def test_it_knows_the_packages_and_the_torch_that_the_project_declares():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert [re.split("[<>=!]", requirement)[0] for requirement in declared] == list(doctor.PACKAGES)
    assert f"torch=={nvidia.TORCH_VERSION}" in (ROOT / "constraints.txt").read_text(encoding="utf-8").split()
