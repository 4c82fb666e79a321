"""The first promise: a program written against a release keeps working.

`0.1.0/answers.json` is what that release answered to `programs.py`. It is never rewritten.
"""

import json

import pytest

import explorer
from explorer.library import all_examples
from explorer.models import all_models
from explorer.views import all_views
from tests.promises import programs
from tests.promises.comparing import differences

RELEASED = json.loads((programs.RELEASE / "answers.json").read_text(encoding="utf-8"))
#: What a run of training reaches follows from its recipe, which may improve.
TRAINING_OUTCOMES = ("metrics", "ceiling", "best_epoch", "folds", "spread", "sizes", "history", "device")


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch, qapp):
    programs.copy_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_released_command_gives_its_keys_and_answers(command, tmp_path):
    free = TRAINING_OUTCOMES if command.startswith("train") else ()
    assert differences(RELEASED["commands"][command], programs.answer(command), free) == []
    named_files = [word for word in command.split() if word.rpartition(".")[2].isalpha() and "." in word]
    assert [name for name in named_files if not (tmp_path / name).exists()] == []


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_released_flag_is_still_offered(command):
    assert set(RELEASED["flags"][command]) <= set(programs.flags(command))


def test_released_python_calls_give_their_answers():
    assert set(RELEASED["names"]) <= set(explorer.__all__)
    assert differences(RELEASED["python"], programs.python_answers()) == []


def test_released_models_views_and_examples_keep_their_names_and_options():
    for name, options in RELEASED["models"].items():
        assert set(options) <= {option.name for option in all_models()[name].options}
    for name, options in RELEASED["views"].items():
        assert set(options) <= set(all_views()[name].all_options)
    assert set(RELEASED["examples"]) <= set(all_examples())


def test_the_comparison_notices_a_lost_key_a_changed_value_and_a_changed_type():
    released = {"pairs": 2, "results": [True, False], "text": "Two."}
    assert differences(released, {**released, "text": "A pair.", "new": 1}) == []
    assert len(differences(released, {"results": [True, True], "text": 2})) == 3
