"""The model and the view that docs/architecture.md offers as starting points work as they stand."""

import re
from pathlib import Path

import explorer
from explorer.models import all_models
from explorer.ui.session import WORKSPACES
from explorer.views import all_views
from tests.reading_scenes import FIVE, context_for, words

MANUAL = Path(__file__).parents[1] / "docs" / "architecture.md"


def example(list_name):
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    namespace = {}
    exec(next(block for block in blocks if f"{list_name} = " in block), namespace)
    return namespace[list_name][0]


def test_the_example_model_reaches_the_classes_of_wl(monkeypatch):
    model = example("MODELS")
    monkeypatch.setitem(all_models(), model.name, model)
    analysis = explorer.analyze(FIVE, model.name, layers=2)
    assert analysis.classes == [1, 3, 4]
    assert len(set(analysis.actual(2))) == 4


def test_the_example_view_counts_the_largest_class():
    assert "has 3 of the nodes" in words(example("VIEWS").scene(context_for(FIVE, layers=1)))


def test_every_view_can_be_reached_as_a_tab():
    named_by_models = {name for model in all_models().values() for name in model.views}
    assert named_by_models <= set(all_views())
    for view in all_views().values():
        assert set(view.workspaces) <= set(WORKSPACES), view.name
    unreachable = {view.name for view in all_views().values() if not view.workspaces} - named_by_models
    assert unreachable <= {"graph", "checkup"}
